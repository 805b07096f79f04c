//! Tells `simplify` how many legal ops one op will become, by legalizing it on its own.

use std::sync::{PoisonError, RwLock};

use rustc_hash::FxHashMap;
use tdgen::model::{CoreOp, Datum, Type};
use tdgen::selection::Use;

use super::legalizer::{Legalizer, Outcome, Parts, Tables};
use crate::ir::{Function, Inst};

/// What a call to a library counts for.
const CALL: u32 = 10;

pub struct Estimator<'a, 'd> {
    tables: &'a Tables<'d>,
    counts: RwLock<FxHashMap<Use, Option<u32>>>,
}

impl<'a, 'd> Estimator<'a, 'd> {
    pub fn new(tables: &'a Tables<'d>) -> Self {
        Estimator { tables, counts: RwLock::default() }
    }

    /// `None` if the op cannot be made legal. The answer does not depend on the function that it stands in.
    pub fn count(&self, function: &Function, used: Use) -> Option<u32> {
        if let Some(&known) = self.counts.read().unwrap_or_else(PoisonError::into_inner).get(&used) {
            return known;
        }
        let count = self.legalize(function, &used).ok().map(|insts| insts.iter().map(|inst| self.weight(inst)).sum());
        self.counts.write().unwrap_or_else(PoisonError::into_inner).insert(used, count);
        count
    }

    fn legalize(&self, function: &Function, used: &Use) -> Outcome<Vec<Inst>> {
        let mut legalizer = Legalizer::new(self.tables, function);
        let operand = |(ty, constant): &(Type, Option<Datum>)| match constant {
            Some(constant) => legalizer.constant(*ty, constant.clone()),
            None => legalizer.fresh(*ty),
        };
        let operands: Vec<Parts> = used.operands.iter().map(operand).collect::<Outcome<_>>()?;
        legalizer.take_insts();
        legalizer.apply(used.op, &operands, &used.immediates, used.result)?;
        Ok(legalizer.take_insts())
    }

    /// Constants leave loops, and the halves that a split takes and joins disappear into the instructions around them.
    fn weight(&self, inst: &Inst) -> u32 {
        let is_run = |picks: &[i128]| picks.windows(2).all(|pair| pair[1] == pair[0] + 1 || pair[1] < 0);
        match self.tables.description().ops[inst.op].core {
            Some(CoreOp::Const | CoreOp::Poison | CoreOp::Bitcast) => 0,
            Some(CoreOp::Shuffle) if inst.immediates.first().and_then(Datum::list).is_some_and(is_run) => 0,
            Some(CoreOp::Call) => CALL,
            _ => 1,
        }
    }
}
