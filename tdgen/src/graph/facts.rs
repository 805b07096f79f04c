//! What is known of each class: its type, its value if that is constant, and the range of its lanes.

use smallvec::SmallVec;

use super::labels::ImmediatesId;
use super::ranges::Range;
use super::{Graph, Id, Node};
use crate::model::{CoreOp, Datum, Description, Fact, Gpu, OpId, Type};
use crate::semantics;

#[derive(Clone, Debug, PartialEq)]
pub struct Facts {
    pub ty: Option<Type>,
    pub constant: Option<Datum>,
    /// The lowest id that the class has had.
    pub age: Id,
    pub(super) range: Option<Range>,
}

impl Facts {
    /// The value of every lane, if they are one constant.
    pub fn splat(&self) -> Option<i128> {
        self.constant.as_ref()?.int()
    }

    pub fn get(&self, fact: Fact) -> Option<i128> {
        let range = self.range.as_ref()?;
        match fact {
            Fact::SignedLow => Some(range.low),
            Fact::SignedHigh => Some(range.high),
            Fact::UnsignedHigh => Some(range.unsigned_high),
            Fact::KnownZeros => Some(range.zeros),
        }
    }

    /// Takes in another range of the same value, and says whether that told anything new.
    pub(super) fn narrow(&mut self, other: Option<Range>) -> bool {
        let Some((own, other)) = self.range.zip(other).filter(|(own, other)| own != other) else { return false };
        self.range = Some(own.meet(other));
        self.range != Some(own)
    }
}

impl Graph<'_> {
    /// What one node tells of its class.
    pub(super) fn range_of(&self, node: &Node) -> Option<Range> {
        let (description, ty) = (self.description, node.ty.filter(|ty| ty.is_int())?);
        let Some(op) = node.op() else { return Range::full(ty) };
        let core = description.ops[op].core;
        let range = |operand: Id| self.facts(operand).range;
        match node.operands[..] {
            [] if core == Some(CoreOp::Const) => Range::of_constant(ty, self.immediates(node).first()?),
            _ if is_short_address(description, op, ty) => {
                Range::of_constant(ty, &[0, Gpu::MAX_SHORT_ADDRESS.into()].into_iter().collect())
            }
            [] => Range::of_source(core, ty, self.immediates(node)),
            [a] => Range::of_op(core, ty, &[range(a)]),
            [a, b] => Range::of_op(core, ty, &[range(a), range(b)]),
            [a, b, c] => Range::of_op(core, ty, &[range(a), range(b), range(c)]),
            _ => Range::full(ty),
        }
    }

    /// The immediates of the `const` that a node on constants comes to.
    pub(super) fn fold(&mut self, node: &Node) -> Option<ImmediatesId> {
        let is_constant = |&operand: &Id| self.facts(operand).constant.is_some();
        (!node.operands.is_empty() && node.operands.iter().all(is_constant)).then_some(())?;
        // A machine op on constants is how a constant is built, so it must stay.
        let op = node.op().filter(|&op| !self.description.is_machine(self.description.ops[op].dialect))?;
        let key =
            (node.typing, node.immediates, node.operands.iter().map(|&it| self.nodes(it)[0].immediates).collect());
        if let Some(&known) = self.labels.folded.get(&key) {
            return known;
        }
        let operands = node.operands.iter().map(|&operand| self.facts(operand));
        let operands = operands.map(|facts| Some((facts.ty?, facts.constant.as_ref()?)));
        let operands: SmallVec<[(Type, &Datum); 3]> = operands.collect::<Option<_>>()?;
        let folded = semantics::fold(self.description, op, &operands, self.immediates(node), node.ty?);
        drop(operands);
        let folded = folded.map(|constant| self.labels.intern(&[constant]));
        self.labels.folded.insert(key, folded);
        folded
    }
}

fn is_short_address(description: &Description, op: OpId, ty: Type) -> bool {
    ty == Type::I32
        && matches!(description.ops[op].core, Some(CoreOp::Slot | CoreOp::Address))
        && description.marks_spaces()
}
