//! The edges that lanes have taken, at some point of the structured code, to blocks that are not placed yet.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Not;

use crate::ir::Value;

/// A value, which if it is an `i1` may stand for its opposite.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Literal {
    pub value: Value,
    pub negated: bool,
}

impl From<Value> for Literal {
    fn from(value: Value) -> Literal {
        Literal { value, negated: false }
    }
}

impl Not for Literal {
    type Output = Literal;

    fn not(self) -> Literal {
        Literal { negated: !self.negated, ..self }
    }
}

/// A block to be placed. Those of the innermost loop come first, in reverse postorder.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Target {
    /// The loops around it, without the one that it is the header of.
    pub level: Reverse<u32>,
    pub position: u32,
    /// The edges into it, without those that go round a loop.
    pub entries: u32,
}

impl Target {
    /// It takes the function's results, and is never complete.
    pub const RETURN: Target = Target { level: Reverse(0), position: u32::MAX, entries: u32::MAX };
}

/// All the edges that lead to one target.
pub(super) struct Arrival {
    /// True in just the lanes that took one of them.
    pub taken: Literal,
    pub arguments: Vec<Value>,
    pub edges: u32,
}

/// Each active lane is bound for exactly one of the targets.
#[derive(Default)]
pub(super) struct Pending {
    arrivals: BTreeMap<Target, Arrival>,
    /// The targets that no further edge leads to.
    complete: BTreeSet<Target>,
}

impl Pending {
    pub fn one(target: Target, arrival: Arrival) -> Pending {
        let mut pending = Pending::default();
        pending.insert(target, arrival);
        pending
    }

    pub fn len(&self) -> usize {
        self.arrivals.len()
    }

    pub fn insert(&mut self, target: Target, arrival: Arrival) {
        self.complete.extend((arrival.edges == target.entries).then_some(target));
        self.arrivals.insert(target, arrival);
    }

    pub fn remove(&mut self, target: Target) -> Option<Arrival> {
        self.complete.remove(&target);
        self.arrivals.remove(&target)
    }

    pub fn targets(&self) -> impl Iterator<Item = Target> {
        self.arrivals.keys().copied()
    }

    /// Takes the next target that can be placed within `level` loops.
    pub fn take_ready(&mut self, level: u32) -> Option<(Target, Arrival)> {
        let target = *self.complete.first().filter(|target| target.level.0 == level)?;
        Some((target, self.remove(target)?))
    }

    /// A sole target needs no test.
    pub fn settle(&mut self, truth: Value) {
        if self.len() == 1 {
            self.arrivals.values_mut().for_each(|arrival| arrival.taken = truth.into());
        }
    }
}
