//! The test at the bottom of a loop, and the number of rounds that follows from it.

use tdgen::Description;
use tdgen::model::{CoreOp, Type};

use super::{Counter, Definitions, SimpleLoop};
use crate::ir::{Cfg, Function, Terminator, Value};

/// How a value stands to a limit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Relation {
    Differs,
    Ordered { is_below: bool, is_signed: bool, or_equal: bool },
}

/// The loop goes round while `counter + offset` has this relation to `limit`, which it does not change.
#[derive(Clone, Copy)]
pub(super) struct Test {
    pub counter: Counter,
    pub offset: i128,
    pub relation: Relation,
    pub limit: Value,
}

impl Relation {
    /// What holds between two values where `condition` has this `truth`, read from the first and from the second.
    pub fn of(
        description: &Description,
        definitions: &Definitions,
        condition: Value,
        truth: bool,
    ) -> Option<[(Value, Relation, Value); 2]> {
        use CoreOp::*;
        let inst = definitions.insts[condition].as_ref()?;
        let (op, &[a, b]) = (description.ops[inst.op].core?, &inst.operands[..]) else { return None };
        let relation = |is_first: bool| match (op, truth) {
            (Ne, true) | (Eq, false) => Some(Relation::Differs),
            (Slt | Sle | Ult | Ule, _) => Some(Relation::Ordered {
                is_below: is_first == truth,
                is_signed: matches!(op, Slt | Sle),
                or_equal: matches!(op, Sle | Ule) == truth,
            }),
            _ => None,
        };
        Some([(a, relation(true)?, b), (b, relation(false)?, a)])
    }
}

impl Test {
    pub fn new(
        description: &Description,
        function: &Function,
        cfg: &Cfg,
        definitions: &Definitions,
        simple: SimpleLoop,
        counters: &[Counter],
    ) -> Option<Test> {
        let Terminator::Branch(condition, edges) = &function.blocks[simple.latch].terminator else { return None };
        edges.iter().any(|edge| !cfg.is_in_loop(edge.block, simple.id)).then_some(())?;
        let readings = Relation::of(description, definitions, *condition, edges[0].block == simple.header)?;
        readings.into_iter().find_map(|(tested, relation, limit)| {
            let ((own, offset), ty) = (definitions.split(description, tested), function.values[tested]);
            let counter = *counters.iter().find(|counter| counter.value == own)?;
            let is_fixed =
                definitions.is_invariant(cfg, simple.id, limit) || definitions.constants.get(limit).is_some();
            let fits = ty.is_int() && (2..=Type::I64.bits()).contains(&ty.bits());
            (is_fixed && fits).then(|| Test { counter, offset: ty.signed(offset), relation, limit })
        })
    }

    /// `None` also if the counter would wrap before the loop ends.
    pub fn rounds(&self, function: &Function, definitions: &Definitions) -> Option<u64> {
        let (ty, step) = (function.values[self.limit], self.counter.step);
        let first = definitions.constants.get(self.counter.start)? + self.offset;
        let limit = definitions.constants.get(self.limit)?;
        let passes = match self.relation {
            Relation::Differs => Some(ty.signed(limit - first)).filter(|distance| distance % step == 0)? / step,
            Relation::Ordered { is_below, is_signed, or_equal } => {
                let read = |value: i128| if is_signed { ty.signed(value) } else { ty.unsigned(value) as i128 };
                let distance = (read(limit) - read(first)) * if is_below { 1 } else { -1 } + i128::from(or_equal);
                let passes = (distance.max(0) + step.abs() - 1) / step.abs();
                let last = read(first) + passes * step;
                (is_below == (step > 0) && read(last) == last).then_some(passes)?
            }
        };
        u64::try_from(passes).ok()?.checked_add(1)
    }
}
