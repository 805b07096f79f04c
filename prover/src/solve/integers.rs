//! A query over the integers, for products and quotients too wide to reason about bit by bit.
//!
//! Each term is a polynomial that equals it modulo 2^width. What has no such form is any number. Only what the bounds
//! leave open is looked at, so within narrow ranges of the variables much of a query folds away.

use itertools::Itertools;
use num_bigint::BigInt;
use rustc_hash::FxHashSet;

use super::linear::System;
use super::polynomial::{Bounded, power};
use super::ranges::Range;
use crate::formula::{Binary, Formula, Id, Kind, Node, Query, Role, ones, signed};

/// A mask with more runs of ones is not spelled out.
const MAX_RUNS: u32 = 3;

pub enum Translation {
    /// The bounds alone show it.
    Impossible,
    Script(String),
    /// The amount of a shift varies with this immediate.
    NeedsNarrower(Id),
}

/// Fails with the amount of a shift that is not constant yet.
type Term = Result<Bounded, Id>;

/// What is the same for every choice of ranges.
pub struct Integers<'q> {
    query: &'q Query,
    /// For each term, the only variable in it, if that is an immediate.
    immediates: Vec<Option<Id>>,
    /// The divisions in the goal that are computed ahead. A lemma about them must be at hand for the others.
    reciprocals: Vec<Id>,
    signed_variables: FxHashSet<Id>,
}

impl<'q> Integers<'q> {
    pub fn new(query: &'q Query) -> Self {
        let formula = &query.formula;
        let mut immediates = Vec::<Option<Id>>::new();
        for (id, node) in formula.nodes() {
            let varying = node.operands.iter().filter(|&&it| formula.value(it).is_none());
            let shared = varying.map(|it| immediates[it.index()]).all_equal_value().ok().flatten();
            immediates.push(if formula.role(id) == Some(Role::Immediate) { Some(id) } else { shared });
        }
        let is_reciprocal =
            |id: &Id| formula[*id].kind == Kind::Binary(Binary::Udiv) && immediates[id.index()].is_some();
        let reciprocals = formula.cone(query.goal, &mut Default::default()).into_iter().filter(is_reciprocal).collect();
        let reads_sign = |node: &&Node| match node.kind {
            Kind::Extract(low) => node.width == 1 && low + 1 == formula.width(node.operands[0]),
            _ => matches!(node.kind, Kind::SignExtend | Kind::Binary(Binary::Slt)),
        };
        let signed_terms = formula.nodes().map(|it| it.1).filter(reads_sign).flat_map(|it| it.operands.iter().copied());
        let signed_variables = signed_terms.filter(|&it| formula.role(it).is_some() && formula.width(it) > 1).collect();
        Integers { query, immediates, reciprocals, signed_variables }
    }

    pub fn has_reciprocals(&self) -> bool {
        !self.reciprocals.is_empty()
    }

    pub fn is_signed(&self, variable: Id) -> bool {
        self.signed_variables.contains(&variable)
    }

    /// With some variables confined to a range. The script has only so many of the conditions, the goal first.
    pub fn translate(&self, ranges: &[(Id, Range)], conditions: usize) -> Translation {
        self.script(ranges, conditions).map_or_else(|settled| settled, Translation::Script)
    }

    fn script(&self, ranges: &[(Id, Range)], conditions: usize) -> Result<String, Translation> {
        let (formula, terms) = (&self.query.formula, vec![None; self.query.formula.len()]);
        let mut bounds = Translator { whole: self, formula, ranges, terms, system: System::default() };
        bounds.conditions(usize::MAX)?;
        // The second pass skips what is constant, and so leaves the solver no unknowns that do not matter.
        let terms = bounds.terms.into_iter().map(|it| it.filter(|it| it.as_ref().is_ok_and(|it| it.value().is_some())));
        let mut translator = Translator { terms: terms.collect(), system: System::with_script(), ..bounds };
        for truth in translator.conditions(conditions)?.into_iter().filter(|it| !it.is(1)) {
            translator.system.assert(format_args!("(= {truth} 1)"));
        }
        Ok(translator.system.script())
    }
}

struct Translator<'a> {
    whole: &'a Integers<'a>,
    formula: &'a Formula,
    ranges: &'a [(Id, Range)],
    terms: Vec<Option<Term>>,
    system: System,
}

impl Translator<'_> {
    fn conditions(&mut self, count: usize) -> Result<Vec<Bounded>, Translation> {
        self.whole.reciprocals.iter().for_each(|&id| _ = self.term(id));
        let mut truths = Vec::new();
        for condition in self.whole.query.conditions().take(count) {
            match self.unsigned(condition) {
                Ok(truth) if truth.is(0) => return Err(Translation::Impossible),
                truth => truths.push(truth),
            }
        }
        truths.into_iter().try_collect().map_err(Translation::NeedsNarrower)
    }

    fn term(&mut self, id: Id) -> Term {
        if self.terms[id.index()].is_none() {
            let term = self.translated(id).map(|term| term.value().cloned().map_or(term, Bounded::constant));
            self.terms[id.index()] = Some(term);
        }
        self.terms[id.index()].clone().unwrap_or(Err(id))
    }

    fn any(&mut self, width: u32) -> Bounded {
        self.system.unknown(0.into(), ones(width).into())
    }

    fn unsigned(&mut self, id: Id) -> Term {
        let term = self.term(id)?;
        Ok(self.system.modulo(&term, self.formula.width(id)))
    }

    fn signed(&mut self, id: Id) -> Term {
        let (term, width) = (self.term(id)?, self.formula.width(id));
        if term.low.bits().max(term.high.bits()) < width.into() {
            return Ok(term);
        }
        let half = Bounded::constant(power(width - 1));
        Ok(self.system.modulo(&term.plus(1, &half), width).plus(-1, &half))
    }

    fn variable(&mut self, id: Id, width: u32) -> Bounded {
        let is_signed = self.whole.is_signed(id).then(|| Range::of_width(width));
        let Some(range) = self.ranges.iter().find(|it| it.0 == id).map(|it| it.1).or(is_signed) else {
            return self.any(width);
        };
        let [first, last] = [range.low, range.high].map(|bound| bound >> range.fixed_bits);
        let steps = self.system.unknown(first.into(), last.into());
        Bounded::constant(range.low - (first << range.fixed_bits)).plus(power(range.fixed_bits), &steps)
    }

    fn translated(&mut self, id: Id) -> Term {
        let (formula, node) = (self.formula, &self.formula[id]);
        Ok(match (&node.kind, &node.operands[..]) {
            (Kind::Variable(..), _) => self.variable(id, node.width),
            (&Kind::Constant(value), _) if node.width == 1 => Bounded::constant(value),
            (&Kind::Constant(value), _) => Bounded::constant(signed(node.width, value)),
            (&Kind::Binary(op), &[a, b]) => self.binary(op, a, b)?,
            (Kind::Choose, &[condition, yes, no]) => match self.unsigned(condition)? {
                condition if condition.value().is_some() => self.term(if condition.is(1) { yes } else { no })?,
                condition => {
                    let (yes, no) = (self.term(yes)?, self.term(no)?);
                    let chosen =
                        self.system.unknown((&yes.low).min(&no.low).clone(), (&yes.high).max(&no.high).clone());
                    self.system.assert(format_args!("(= {chosen} (ite (= {condition} 1) {yes} {no}))"));
                    chosen
                }
            },
            (Kind::Extract(0), &[a]) => self.term(a)?,
            (&Kind::Extract(low), &[a]) if node.width == 1 && low + 1 == formula.width(a) => {
                let whole = self.signed(a)?;
                self.system.shifted(&whole, low).scaled(-1)
            }
            (&Kind::Extract(low), &[a]) => {
                let whole = self.term(a)?;
                self.system.shifted(&whole, low)
            }
            (Kind::Concat, &[high, low]) => self.unsigned(low)?.plus(power(formula.width(low)), &self.term(high)?),
            (Kind::SignExtend, &[a]) => self.signed(a)?,
            _ => self.any(node.width),
        })
    }

    fn binary(&mut self, op: Binary, a: Id, b: Id) -> Term {
        use Binary::*;
        let width = self.formula.width(a);
        let (x, y) = match op {
            Shl | Lshr | Ashr => return self.shift(op, a, b),
            And | Or | Xor if width == 1 => return self.connective(op, a, b),
            Add | Sub | Mul | Eq | And | Or | Xor => (self.term(a)?, self.term(b)?),
            Slt => (self.signed(a)?, self.signed(b)?),
            Ult | Umulh | Udiv | Urem => (self.unsigned(a)?, self.unsigned(b)?),
        };
        Ok(match op {
            Add | Sub => self.system.tightened(x.plus(if op == Add { 1 } else { -1 }, &y)),
            Mul => self.system.multiply(x, y),
            Umulh => {
                let product = self.system.multiply(x, y);
                self.system.shifted(&product, width)
            }
            Udiv | Urem => {
                let [quotient, remainder] = self.system.divide(x, y.clone(), width);
                let (most, by_zero) = (BigInt::from(ones(width)), self.is_zero(y, width));
                if op == Udiv { quotient.plus(most.clone(), &by_zero).within(0.into(), most) } else { remainder }
            }
            Eq => self.is_zero(x.plus(-1, &y), width),
            Ult | Slt if x.high < y.low || x.low >= y.high => Bounded::constant(x.high < y.low),
            Ult | Slt => self.system.truth(format_args!("(< {x} {y})")),
            _ => self.logic(op, x, y, width),
        })
    }

    fn is_zero(&mut self, term: Bounded, width: u32) -> Bounded {
        if term.terms.lowest_one().is_some_and(|at| at < width.into()) {
            return Bounded::constant(0);
        }
        let is_short = term.low.bits().max(term.high.bits()) <= width.into();
        let term = if is_short { term } else { self.system.modulo(&term, width) };
        match term.is(0) || term.low > 0.into() || term.high < 0.into() {
            true => Bounded::constant(term.is(0)),
            false => self.system.truth(format_args!("(= {term} 0)")),
        }
    }

    fn shift(&mut self, op: Binary, a: Id, b: Id) -> Term {
        let (amount, width) = (self.unsigned(b)?, self.formula.width(a));
        let known =
            if amount.low >= width.into() { Some(width) } else { amount.value().and_then(|it| it.try_into().ok()) };
        let Some(amount) = known else {
            return self.whole.immediates[b.index()].map_or_else(|| Ok(self.any(width)), Err);
        };
        let shifted = match op {
            Binary::Shl => return Ok(self.term(a)?.scaled(power(amount))),
            Binary::Lshr => self.unsigned(a)?,
            _ => self.signed(a)?,
        };
        Ok(self.system.shifted(&shifted, amount))
    }

    fn connective(&mut self, op: Binary, a: Id, b: Id) -> Term {
        let settles =
            |truth: &Term| op != Binary::Xor && truth.as_ref().is_ok_and(|it| it.is((op == Binary::Or).into()));
        let x = self.unsigned(a);
        let y = if settles(&x) { return x } else { self.unsigned(b) };
        if settles(&y) {
            return y;
        }
        let (x, y) = x.and_then(|x| Ok(if x.value().is_some() { (y?, x) } else { (x, y?) }))?;
        Ok(match op {
            Binary::Xor if y.is(1) => y.plus(-1, &x),
            _ if y.value().is_some() => x,
            Binary::And => self.system.truth(format_args!("(and (= {x} 1) (= {y} 1))")),
            Binary::Or => self.system.truth(format_args!("(or (= {x} 1) (= {y} 1))")),
            _ => self.system.truth(format_args!("(distinct {x} {y})")),
        })
    }

    /// It can be stated where one operand is a constant of few runs, or all ones or all zeros.
    fn logic(&mut self, op: Binary, x: Bounded, y: Bounded, width: u32) -> Bounded {
        let bits = |term: &Bounded| term.value().and_then(|it| u128::try_from(it & BigInt::from(ones(width))).ok());
        let (x, y) = if x.value().is_some() { (y, x) } else { (x, y) };
        let is_mask = |term: &Bounded| term.low >= (-1).into() && term.high <= 0.into();
        let both = match (bits(&x), bits(&y)) {
            (Some(x), Some(y)) => Bounded::constant(x & y),
            (_, Some(0)) => return if op == Binary::And { y } else { x },
            (_, Some(mask)) if mask == ones(width) && op == Binary::Xor => return Bounded::constant(-1).plus(-1, &x),
            // A number and its negation share their lowest one.
            _ if let Some(at) = x.terms.lowest_one().filter(|_| x.plus(1, &y).is(0)) => {
                Bounded::constant(power(at as u32))
            }
            _ if is_mask(&x) || is_mask(&y) => self.system.product(&x, &y).scaled(-1),
            (_, Some(mask)) if (mask & !(mask << 1)).count_ones() <= MAX_RUNS => self.masked(&x, mask),
            _ => return self.any(width),
        };
        if op == Binary::And { both } else { x.plus(1, &y).plus(if op == Binary::Or { -1 } else { -2 }, &both) }
    }

    fn masked(&mut self, term: &Bounded, mut mask: u128) -> Bounded {
        let mut sum = Bounded::constant(0);
        while mask != 0 {
            let low = mask.trailing_zeros();
            let (length, upper) = ((mask >> low).trailing_ones(), self.system.shifted(term, low));
            sum = sum.plus(power(low), &self.system.modulo(&upper, length));
            mask &= !(ones(length) << low);
        }
        sum
    }
}
