//! Takes the floats out of a query that only compares them, chooses among them, and converts them to integers.
//!
//! Their order is that of their bits. Of a conversion it is known only that it keeps the order, and that a narrow one
//! gives the low bits of a wide one. So only the answer "impossible" means anything.

use std::io;

use itertools::{Itertools, iproduct};
use tdgen::model::{CoreOp, Type};

use super::{Answer, Solver};
use crate::formula::{Binary, Formula, Id, Kind, Node, Query, Role};

const MAX_CONVERSIONS: usize = 6;
/// Through so many choices in a row, a float's rank is that of what was chosen.
const MAX_CHOICES: u32 = 6;

impl Solver {
    pub(super) fn by_order(&self, query: &Query, budget: u64) -> io::Result<Answer> {
        let Some(query) = without_floats(query) else { return Ok(Answer::Unknown) };
        let is_impossible =
            matches!(self.by_ranges(&query, budget)?, Answer::Impossible) || self.is_plainly_impossible(&query)?;
        Ok(if is_impossible { Answer::Impossible } else { Answer::Unknown })
    }
}

fn without_floats(query: &Query) -> Option<Query> {
    let mut source = query.formula.clone();
    let lemmas = of_conversions(&query.formula, &mut source)?;
    let (mut formula, mut copies, mut assumptions) = (Formula::default(), Vec::<Id>::new(), Vec::new());
    for (_, Node { kind, width, operands }) in source.nodes() {
        let operands = operands.iter().map(|it| copies[it.index()]).collect_vec();
        copies.push(match *kind {
            Kind::Variable(_, role) => formula.variable(*width, role),
            Kind::Float(CoreOp::Fptosi | CoreOp::Fptoui, ..) => formula.variable(*width, Role::Input),
            Kind::Float(op, ty, _) => formula.by_bits(op, ty, &operands, &mut assumptions)?,
            Kind::Library(..) => return None,
            _ => formula.apply(kind, *width, &operands),
        });
    }
    assumptions.extend(query.assumptions.iter().chain(&lemmas).map(|it| copies[it.index()]));
    Some(Query::new(&formula, copies[query.goal.index()], &assumptions))
}

/// What is known of the conversions in `old`, as terms of its copy `formula`.
fn of_conversions(old: &Formula, formula: &mut Formula) -> Option<Vec<Id>> {
    let (mut lemmas, mut wide) = (Vec::new(), Vec::new());
    for (id, node) in old.nodes() {
        let (&Kind::Float(op @ (CoreOp::Fptosi | CoreOp::Fptoui), from, to), &[a]) = (&node.kind, &node.operands[..])
        else {
            continue;
        };
        let is_signed = op == CoreOp::Fptosi;
        (to.bits() < from.bits() + u32::from(is_signed)).then_some(())?;
        let whole = formula.float(CoreOp::Fptosi, from, from.as_int(), &[a]);
        let (low, fits) = (formula.extract(whole, 0, to.bits()), formula.fits_integer(is_signed, from, to, a));
        let is_same = formula.binary(Binary::Eq, id, low);
        lemmas.push(formula.implies(fits, is_same));
        wide.push((from, a, whole, formula.fits_integer(true, from, from.as_int(), a)));
    }
    (wide.len() <= MAX_CONVERSIONS).then_some(())?;
    for (&(ty, a, x, a_fits), &(_, b, y, b_fits)) in iproduct!(&wide, &wide).filter(|(a, b)| a.0 == b.0 && a.1 != b.1) {
        let (are_ordered, is_greater) =
            (formula.float(CoreOp::Fle, ty, Type::I1, &[a, b]), formula.binary(Binary::Slt, y, x));
        let is_broken = formula.all([a_fits, b_fits, are_ordered, is_greater]);
        lemmas.push(formula.not(is_broken));
    }
    Some(lemmas)
}

impl Formula {
    /// `None` for an op that computes. A NaN that it gives is a new variable, of which `assumptions` say only that.
    fn by_bits(&mut self, op: CoreOp, ty: Type, operands: &[Id], assumptions: &mut Vec<Id>) -> Option<Id> {
        use CoreOp::*;
        let &[a, b] = operands else { return None };
        let [x, y] = [a, b].map(|bits| self.rank(bits, MAX_CHOICES));
        let (a_is_nan, b_is_nan) = (self.is_beyond(ty, x, f64::INFINITY), self.is_beyond(ty, y, f64::INFINITY));
        let (is_less, is_same, is_unordered) =
            (self.binary(Binary::Slt, x, y), self.binary(Binary::Eq, x, y), self.or(a_is_nan, b_is_nan));
        let are_not_zeros = [x, y].map(|rank| self.is_beyond(ty, rank, 0.0));
        let is_not_zero = self.any(are_not_zeros);
        let are_zeros = self.not(is_not_zero);
        let holds = match op {
            Feq => self.or(is_same, are_zeros),
            Flt => self.and_not(is_less, are_zeros),
            Fle => self.any([is_less, is_same, are_zeros]),
            Fminimum | Fminnum | Fmaximum | Fmaxnum => {
                let takes_a = if matches!(op, Fminimum | Fminnum) { is_less } else { self.not(is_less) };
                let takes_a = self.choose(is_unordered, b_is_nan, takes_a);
                let is_nan =
                    if matches!(op, Fminimum | Fmaximum) { is_unordered } else { self.and(a_is_nan, b_is_nan) };
                let (number, nan) = (self.choose(takes_a, a, b), self.variable(ty.bits(), Role::Input));
                let rank = self.rank(nan, 0);
                assumptions.push(self.is_beyond(ty, rank, f64::INFINITY));
                return Some(self.choose(is_nan, nan, number));
            }
            _ => return None,
        };
        Some(self.and_not(holds, is_unordered))
    }

    /// Whether the float of this rank is a NaN, or is greater in size than `size`.
    fn is_beyond(&mut self, ty: Type, rank: Id, size: f64) -> Id {
        let high = self.float_constant(ty, size);
        let low = self.not(high);
        let (is_above, is_below) = (self.binary(Binary::Slt, high, rank), self.binary(Binary::Slt, rank, low));
        self.or(is_above, is_below)
    }

    /// A signed integer in the order of the floats, with -0 below +0.
    fn rank(&mut self, bits: Id, choices: u32) -> Id {
        if let (Kind::Choose, &[condition, yes, no], 1..) = (&self[bits].kind, &self[bits].operands[..], choices) {
            let [yes, no] = [yes, no].map(|it| self.rank(it, choices - 1));
            return self.choose(condition, yes, no);
        }
        let (width, sign) = (self.width(bits) - 1, self.sign(bits));
        let (magnitude, flip) = (self.extract(bits, 0, width), self.signed_at(sign, width));
        let flipped = self.binary(Binary::Xor, magnitude, flip);
        self.concat(sign, flipped)
    }
}
