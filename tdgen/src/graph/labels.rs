//! Numbers for the types and immediates of nodes, so that what follows from those alone can be remembered.
//!
//! The numbers outlive a graph, and depend on what the thread compiled before. So nothing may be ordered by them.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::model::{Datum, OpId, Type, index};

index!(
    /// An op with the types of its result and operands.
    Typing
);
index!(ImmediatesId);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Typed {
    /// `None` for an opaque value.
    pub op: Option<OpId>,
    pub result: Option<Type>,
    pub operands: SmallVec<[Option<Type>; 3]>,
}

/// A node's labels, and the constant of each operand.
pub(super) type Folding = (Typing, ImmediatesId, SmallVec<[ImmediatesId; 3]>);

#[derive(Default)]
pub(super) struct Labels {
    typings: IndexSet<Typed, FxBuildHasher>,
    /// From number 1. Most nodes have none, which is number 0.
    immediates: IndexSet<Box<[Datum]>, FxBuildHasher>,
    pub folded: FxHashMap<Folding, Option<ImmediatesId>>,
}

impl Labels {
    pub fn typing(&mut self, typed: Typed) -> Typing {
        Typing::from_u32(self.typings.insert_full(typed).0 as u32)
    }

    pub fn typed(&self, typing: Typing) -> &Typed {
        &self.typings[typing.as_u32() as usize]
    }

    pub fn intern(&mut self, immediates: &[Datum]) -> ImmediatesId {
        if immediates.is_empty() {
            return ImmediatesId::from_u32(0);
        }
        let known = self.immediates.get_index_of(immediates);
        ImmediatesId::from_u32(1 + known.unwrap_or_else(|| self.immediates.insert_full(immediates.into()).0) as u32)
    }

    #[inline]
    pub fn immediates(&self, id: ImmediatesId) -> &[Datum] {
        (id.as_u32() as usize).checked_sub(1).map_or(&[], |at| &self.immediates[at])
    }

    pub fn len(&self) -> usize {
        self.typings.len() + self.immediates.len() + self.folded.len()
    }
}
