//! The immediates that a claim holds for. One with few values is taken value by value, and any other is a variable.

use itertools::Itertools;
use tdgen::Description;
use tdgen::model::{CoreOp, Datum, Expr, Immediate, ImmediateKind, Slot, Statics, Term, Type};

use super::types::types_of_use;
use super::{Reading, Subject};
use crate::encode::{Encoder, Int, Outcome, Static, Stop};
use crate::formula::Role;

#[derive(Clone, Debug)]
pub enum Domain {
    Known(Datum),
    /// Both bounds are included.
    Range(i128, i128),
    /// So many integers, each within these bounds.
    List(u32, i128, i128),
    /// The lanes of a constant that are not all equal.
    Uneven(Type),
}

pub type Immediates = Vec<(Slot, Domain)>;

impl Reading<'_> {
    /// Each way to give the immediates a domain, with ranges of up to `few` values spelled out.
    pub fn immediates(&self, types: &Statics, few: i128) -> Outcome<Vec<Immediates>> {
        let mut found: Vec<(Slot, Vec<Domain>)> = Vec::new();
        if let Some((description, op)) = self.source_op() {
            let signature = &description.ops[op].signature;
            let result = signature.results.first().and_then(|port| port.ty.ty(description, types));
            for immediate in &signature.immediates {
                found.push((immediate.slot, domains(description, immediate, types, result, few)?));
            }
        } else if let Subject::Rule(at) = self.subject {
            self.of_pattern(&self.description.rules[at].rewrite.pattern, types, few, &mut found)?;
        }
        let each = found.into_iter().map(|(slot, domains)| domains.into_iter().map(move |domain| (slot, domain)));
        Ok(each.multi_cartesian_product().collect())
    }

    /// As in matching, the first place where a variable stands alone binds it.
    fn of_pattern(&self, term: &Term, types: &Statics, few: i128, found: &mut Vec<(Slot, Vec<Domain>)>) -> Outcome<()> {
        let (description, Term::Apply(used)) = (self.description, term) else { return Ok(()) };
        let op = &description.ops[used.op];
        for (declared, given) in op.signature.immediates.iter().zip(&used.immediates) {
            let &Expr::Variable(slot) = given else { continue };
            if found.iter().any(|(bound, _)| *bound == slot) {
                continue;
            }
            let own = types_of_use(description, used, types);
            let result = used.ty.as_ref().and_then(|ty| ty.ty(description, types));
            let picked = used.operands.first().and_then(|it| it.ty()?.ty(description, types));
            found.push(match (op.core, picked.zip(result)) {
                (Some(CoreOp::Shuffle), Some((picked, result))) => {
                    (slot, vec![Domain::List(result.lanes, -1, (2 * picked.lanes - 1).into())])
                }
                _ => (slot, domains(description, declared, &own.ok_or(Stop::NoValue)?, result, few)?),
            });
        }
        used.operands.iter().try_for_each(|operand| self.of_pattern(operand, types, few, found))
    }
}

fn domains(
    description: &Description,
    immediate: &Immediate,
    types: &Statics,
    result: Option<Type>,
    few: i128,
) -> Outcome<Vec<Domain>> {
    let range = |low: i128, high: i128| match high.saturating_sub(low) < few {
        true => (low..=high).map(|value| Domain::Known(Datum::Int(value))).collect(),
        false => vec![Domain::Range(low, high)],
    };
    Ok(match immediate.kind {
        ImmediateKind::Int(_) => {
            let bounds = immediate.bounds(description, types).unwrap_or(i128::MIN..=i128::MAX);
            range(*bounds.start(), *bounds.end())
        }
        ImmediateKind::Constant | ImmediateKind::Pool => {
            let ty = result.ok_or(Stop::NoValue)?;
            let least = least_of(ty);
            range(least, !least).into_iter().chain(ty.is_vector().then_some(Domain::Uneven(ty))).collect()
        }
        // As the picks of a shuffle are.
        ImmediateKind::List => {
            vec![Domain::List(result.ok_or(Stop::NeedsValues)?.lanes, i16::MIN.into(), i16::MAX.into())]
        }
        ImmediateKind::Symbol => vec![Domain::Known(Datum::Text(immediate.name.as_str().into()))],
        ImmediateKind::Label => vec![Domain::Known(Datum::Int(0))],
    })
}

fn least_of(ty: Type) -> i128 {
    -1 << (ty.bits().max(1) - 1)
}

impl Encoder<'_> {
    pub(super) fn immediate(&mut self, domain: &Domain) -> Static {
        let mut list = |length, low, high| (0..length).map(|_| self.integer_between(low, high)).collect_vec();
        match *domain {
            Domain::Known(ref datum) => Static::Known(datum.clone()),
            Domain::Range(low, high) => Static::Int(self.integer_between(low, high)),
            Domain::List(length, low, high) => Static::List(list(length, low, high)),
            Domain::Uneven(ty) => Static::List(list(ty.lanes, least_of(ty), !least_of(ty))),
        }
    }

    fn integer_between(&mut self, low: i128, high: i128) -> Int {
        let width =
            [low, high].map(|bound| Int::constant(&mut self.formula, bound).bits).map(|it| self.formula.width(it));
        let bits = self.formula.variable(width[0].max(width[1]), Role::Immediate);
        self.assumptions.push(Int::signed(&self.formula, bits).is_between(&mut self.formula, low, high));
        Int { bits, low, high }
    }
}
