//! One op applied to classes.

use egg::{Id, Language};
use smallvec::SmallVec;

use crate::model::{CoreOp, Description, OpId, Type};

/// A position in a function. An op with effects is pinned to one, and an opaque value appears at one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Head {
    Op(OpId),
    Opaque(u32),
}

/// An entry in the graph's table of immediates, which keeps nodes small.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct ImmediatesId(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node {
    pub head: Head,
    /// `None` unless the op has exactly one result.
    pub ty: Option<Type>,
    pub site: Option<Site>,
    pub(super) immediates: ImmediatesId,
    pub operands: SmallVec<[Id; 3]>,
}

impl Node {
    pub fn op(&self) -> Option<OpId> {
        if let Head::Op(op) = self.head { Some(op) } else { None }
    }

    pub fn is(&self, description: &Description, op: CoreOp) -> bool {
        self.head == Head::Op(description.core(op))
    }
}

impl Language for Node {
    type Discriminant = Head;

    fn discriminant(&self) -> Head {
        self.head
    }

    fn matches(&self, other: &Node) -> bool {
        let key = |node: &Node| (node.head, node.ty, node.site, node.immediates, node.operands.len());
        key(self) == key(other)
    }

    fn children(&self) -> &[Id] {
        &self.operands
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.operands
    }
}
