//! Formulas over bit-vectors of up to 128 bits, with each distinct term stored once. A truth value has one bit.
//!
//! Every operation is total, as in SMT-LIB. Poison and undefined behaviour are terms of their own.

mod build;
mod evaluate;
mod query;

use std::sync::Arc;

use indexmap::IndexSet;
pub use query::{Query, Slicer};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use tdgen::model::{CoreOp, Type};

/// A term's position. Its operands come before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(u32);

impl Id {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// The bits of a lane.
    Input,
    Poison,
    Immediate,
    /// What an analysis has found of a value.
    Fact,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// The number only tells variables apart.
    Variable(u32, Role),
    Constant(u128),
    Binary(Binary),
    /// Condition, then, else.
    Choose,
    /// The bits from this one upward.
    Extract(u32),
    /// The upper bits, then the lower ones.
    Concat,
    SignExtend,
    /// A primitive from lanes of one type to another, of which one or both are floats.
    Float(CoreOp, Type, Type),
    /// A C function, of which a proof knows only that it is a function.
    Library(Arc<str>, Type),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    /// The upper half of the product, where the whole would be too wide.
    Umulh,
    Udiv,
    Urem,
    And,
    Or,
    Xor,
    Shl,
    Lshr,
    Ashr,
    Eq,
    Ult,
    Slt,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub kind: Kind,
    pub width: u32,
    pub operands: SmallVec<[Id; 3]>,
}

impl Node {
    /// A shift by a constant is made of other terms.
    pub fn is_shift(&self) -> bool {
        matches!(self.kind, Kind::Binary(Binary::Shl | Binary::Lshr | Binary::Ashr))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Formula {
    nodes: IndexSet<Node, FxBuildHasher>,
    variables: u32,
    /// What `extract` has worked out, since it reaches into operands.
    extracted: FxHashMap<(Id, u32, u32), Id>,
}

impl std::ops::Index<Id> for Formula {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.index()]
    }
}

impl Formula {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn nodes(&self) -> impl Iterator<Item = (Id, &Node)> {
        (0..).map(Id).zip(&self.nodes)
    }

    pub fn width(&self, id: Id) -> u32 {
        self[id].width
    }

    pub fn value(&self, id: Id) -> Option<u128> {
        if let Kind::Constant(value) = self[id].kind { Some(value) } else { None }
    }

    pub fn role(&self, id: Id) -> Option<Role> {
        if let Kind::Variable(_, role) = self[id].kind { Some(role) } else { None }
    }

    pub fn variable(&mut self, width: u32, role: Role) -> Id {
        self.variables += 1;
        self.intern(Kind::Variable(self.variables, role), width, &[])
    }

    /// Keeps the bits that fit.
    pub fn constant(&mut self, width: u32, value: u128) -> Id {
        self.intern(Kind::Constant(value & ones(width)), width, &[])
    }

    pub fn truth(&mut self, truth: bool) -> Id {
        self.constant(1, truth.into())
    }

    fn intern(&mut self, kind: Kind, width: u32, operands: &[Id]) -> Id {
        Id(self.nodes.insert_full(Node { kind, width, operands: operands.into() }).0 as u32)
    }

    /// The terms that `root` is built from, with itself, each after its operands. Those in `seen` are left out.
    pub fn cone(&self, root: Id, seen: &mut rustc_hash::FxHashSet<Id>) -> Vec<Id> {
        let (mut order, mut pending) = (Vec::new(), vec![(root, false)]);
        while let Some((id, is_ready)) = pending.pop() {
            if is_ready {
                order.push(id);
            } else if seen.insert(id) {
                pending.push((id, true));
                pending.extend(self[id].operands.iter().rev().map(|&operand| (operand, false)));
            }
        }
        order
    }

    pub fn variables_in(&self, root: Id) -> Vec<Id> {
        self.cone(root, &mut Default::default()).into_iter().filter(|&id| self.role(id).is_some()).collect()
    }

    /// Whether it multiplies or divides by something that varies.
    pub fn is_nonlinear(&self, id: Id) -> bool {
        matches!(self[id].kind, Kind::Binary(Binary::Mul | Binary::Umulh | Binary::Udiv | Binary::Urem))
            && self.value(self[id].operands[1]).is_none()
    }

    /// The operands of nested `and`s or `or`s.
    pub fn flatten(&self, op: Binary, root: Id) -> Vec<Id> {
        let (mut parts, mut pending, mut seen) = (Vec::new(), vec![root], rustc_hash::FxHashSet::default());
        while let Some(id) = pending.pop() {
            match self[id].kind == Kind::Binary(op) {
                _ if !seen.insert(id) => {}
                true => pending.extend(self[id].operands.iter().rev()),
                false => parts.push(id),
            }
        }
        parts
    }
}

pub fn ones(width: u32) -> u128 {
    u128::MAX.checked_shr(128 - width).unwrap_or(0)
}

pub fn signed(width: u32, bits: u128) -> i128 {
    (bits as i128) << (128 - width) >> (128 - width)
}
