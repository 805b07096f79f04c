//! What is known of each class: its type, its value if that is constant, and the range of its lanes.

use egg::{Analysis, DidMerge, EGraph, Id};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::node::{Head, ImmediatesId, Node};
use super::ranges::Range;
use crate::model::{CoreOp, Datum, Description, Fact, Gpu, OpId, Type};
use crate::semantics;

#[derive(Clone, Debug, PartialEq)]
pub struct Facts {
    pub ty: Option<Type>,
    pub constant: Option<Datum>,
    /// The id of the class's first node. A program's own values are oldest, in their order.
    pub age: Id,
    range: Option<Range>,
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
}

pub(super) struct Analyses<'d> {
    pub description: &'d Description,
    immediates: IndexSet<Box<[Datum]>, FxBuildHasher>,
}

impl<'d> Analyses<'d> {
    pub fn new(description: &'d Description) -> Self {
        Analyses { description, immediates: IndexSet::default() }
    }

    pub fn intern(&mut self, immediates: &[Datum]) -> ImmediatesId {
        let known = self.immediates.get_index_of(immediates);
        ImmediatesId(known.unwrap_or_else(|| self.immediates.insert_full(immediates.into()).0) as u32)
    }

    pub fn immediates(&self, node: &Node) -> &[Datum] {
        &self.immediates[node.immediates.0 as usize]
    }

    fn fold(&self, op: OpId, node: &Node, operands: &[&Facts]) -> Option<Datum> {
        if self.description.is(op, CoreOp::Const) {
            return self.immediates(node).first().cloned();
        }
        // A machine op on constants is how a constant is built, so it must stay.
        if operands.is_empty() || self.description.is_machine(self.description.ops[op].dialect) {
            return None;
        }
        let constants = operands.iter().map(|facts| Some((facts.ty?, facts.constant.as_ref()?)));
        let constants: SmallVec<[(Type, &Datum); 3]> = constants.collect::<Option<_>>()?;
        semantics::fold(self.description, op, &constants, self.immediates(node), node.ty?)
    }
}

fn is_short_address(description: &Description, op: OpId, ty: Type) -> bool {
    ty == Type::I32
        && description.marks_spaces()
        && matches!(description.ops[op].core, Some(CoreOp::Slot | CoreOp::Address))
}

impl Analysis<Node> for Analyses<'_> {
    type Data = Facts;

    fn make(egraph: &mut EGraph<Node, Self>, node: &Node, id: Id) -> Facts {
        let operands: SmallVec<[&Facts; 3]> = node.operands.iter().map(|&operand| &egraph[operand].data).collect();
        let constant = node.op().and_then(|op| egraph.analysis.fold(op, node, &operands));
        let range = node.ty.and_then(|ty| match (&constant, node.op()) {
            (Some(constant), _) => Range::of_constant(ty, constant),
            (None, Some(op)) if is_short_address(egraph.analysis.description, op, ty) => {
                Range::of_constant(ty, &[0, Gpu::MAX_SHORT_ADDRESS.into()].into_iter().collect())
            }
            (None, Some(op)) if operands.is_empty() => {
                Range::of_source(egraph.analysis.description.ops[op].core, ty, egraph.analysis.immediates(node))
            }
            (None, Some(op)) => {
                let ranges: SmallVec<[Option<Range>; 3]> = operands.iter().map(|facts| facts.range).collect();
                Range::of_op(egraph.analysis.description.ops[op].core, ty, &ranges)
            }
            (None, None) => Range::full(ty),
        });
        Facts { ty: node.ty, constant, age: id, range }
    }

    fn remake(egraph: &mut EGraph<Node, Self>, node: &Node, id: Id) -> Facts {
        Facts { age: egraph[id].data.age, ..Self::make(egraph, node, id) }
    }

    fn merge(&mut self, kept: &mut Facts, other: Facts) -> DidMerge {
        let constant = kept.constant.clone().or_else(|| other.constant.clone());
        let range = kept.range.zip(other.range).map(|(a, b)| a.meet(b));
        let differs = |facts: &Facts| facts.constant != constant || facts.range != range;
        let merged = DidMerge(differs(kept), differs(&other));
        *kept = Facts { ty: kept.ty, constant, age: kept.age.min(other.age), range };
        merged
    }

    fn modify(egraph: &mut EGraph<Node, Self>, id: Id) {
        let Facts { ty: Some(ty), constant: Some(constant), .. } = &egraph[id].data else { return };
        let description = egraph.analysis.description;
        if egraph[id].nodes.iter().any(|node| node.is(description, CoreOp::Const)) {
            return;
        }
        let (ty, constant) = (Some(*ty), constant.clone());
        let (head, immediates) = (Head::Op(description.core(CoreOp::Const)), egraph.analysis.intern(&[constant]));
        let folded = egraph.add(Node { head, ty, site: None, immediates, operands: SmallVec::new() });
        egraph.union(id, folded);
    }
}
