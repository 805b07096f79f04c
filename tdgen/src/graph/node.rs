//! One op applied to classes.

use smallvec::SmallVec;

use super::labels::{ImmediatesId, Typing};
use crate::model::{CoreOp, Description, OpId, Type};

/// A class of equal values. The classes of a program's own values have the lowest ids, in their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(u32);

impl From<usize> for Id {
    #[inline]
    fn from(index: usize) -> Id {
        Id(index as u32)
    }
}

impl From<Id> for usize {
    #[inline]
    fn from(id: Id) -> usize {
        id.0 as usize
    }
}

impl std::fmt::Display for Id {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// A position in a function. An op with effects is pinned to one, and an opaque value appears at one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Head {
    Op(OpId),
    Opaque(u32),
}

#[derive(Clone, Debug)]
pub struct Node {
    pub head: Head,
    /// `None` unless the op has exactly one result.
    pub ty: Option<Type>,
    pub site: Option<Site>,
    pub operands: SmallVec<[Id; 3]>,
    pub(super) typing: Typing,
    pub(super) immediates: ImmediatesId,
    /// Whether the rules have yet to see it as it is now.
    pub(super) is_fresh: bool,
}

impl Node {
    #[inline]
    pub fn op(&self) -> Option<OpId> {
        if let Head::Op(op) = self.head { Some(op) } else { None }
    }

    #[inline]
    pub fn is(&self, description: &Description, op: CoreOp) -> bool {
        self.head == Head::Op(description.core(op))
    }
}

/// A set of ops that may hold too many, and so is quick to test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Ops(u128);

impl Ops {
    pub const NONE: Ops = Ops(0);
    pub const ALL: Ops = Ops(u128::MAX);
    /// Stands for what a variable of a pattern can see of a class: its facts.
    pub const FACTS: Ops = Ops(1 << 127);

    pub fn of(op: OpId) -> Ops {
        Ops(1 << (op.as_u32() % 127))
    }

    pub fn of_node(node: &Node) -> Ops {
        node.op().map_or(Ops::NONE, Ops::of)
    }

    pub fn includes(self, other: Ops) -> bool {
        other.0 & !self.0 == 0
    }

    pub fn meets(self, other: Ops) -> bool {
        self.0 & other.0 != 0
    }
}

impl std::ops::BitOr for Ops {
    type Output = Ops;

    fn bitor(self, other: Ops) -> Ops {
        Ops(self.0 | other.0)
    }
}

impl std::ops::BitOrAssign for Ops {
    fn bitor_assign(&mut self, other: Ops) {
        self.0 |= other.0;
    }
}
