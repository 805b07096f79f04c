//! Roughly what an op will cost on the target, once it is legal.

use tdgen::Description;
use tdgen::graph::{Graph, Node};
use tdgen::model::{Builder, CoreOp, Datum, Environment, IllTyped, OpId, Type};
use tdgen::selection::{Coverage, Use};

const INSTRUCTION: u32 = 10;
const MULTIPLICATION: u32 = 15;
const DIVISION: u32 = 100;

/// For what usually disappears into another instruction: a constant, or a constant offset.
const NEARLY_FREE: u32 = 1;

pub(super) struct Costs<'d>(Coverage<'d>);

impl<'d> Costs<'d> {
    pub fn new(description: &'d Description) -> Self {
        Costs(Coverage::new(description))
    }

    pub fn of_node(&self, graph: &Graph, node: &Node) -> u32 {
        let Some(op) = node.op() else { return 0 };
        if node.is(graph.description(), CoreOp::Ptradd) && graph.facts(node.operands[1]).constant.is_some() {
            return NEARLY_FREE;
        }
        let operands: smallvec::SmallVec<[Type; 3]> =
            node.operands.iter().filter_map(|&it| graph.facts(it).ty).collect();
        self.of(op, &operands, graph.immediates(node), node.ty)
    }

    fn of(&self, id: OpId, operands: &[Type], immediates: &[Datum], result: Option<Type>) -> u32 {
        let description = self.0.selector.description;
        let op = &description.ops[id];
        let registers = |ty: Type| description.layout(ty).map_or(1, |layout| layout.parts);
        let widest = operands.iter().copied().chain(result).map(registers).max().unwrap_or(1);
        match op.core {
            Some(CoreOp::Const | CoreOp::Poison) => NEARLY_FREE,
            Some(CoreOp::Mul | CoreOp::Umulh | CoreOp::Smulh) => MULTIPLICATION * widest,
            Some(CoreOp::Udiv | CoreOp::Sdiv | CoreOp::Urem | CoreOp::Srem) => {
                DIVISION * result.map_or(1, |ty| ty.lanes)
            }
            Some(CoreOp::Extract | CoreOp::Insert | CoreOp::Splat) => INSTRUCTION,
            Some(CoreOp::Shuffle) => INSTRUCTION * result.map_or(1, registers),
            _ if op.idiom && !self.target_has(id, operands, immediates, result) => {
                self.of_meaning(id, operands, immediates, result).unwrap_or(DIVISION * widest) + NEARLY_FREE
            }
            _ => INSTRUCTION * widest,
        }
    }

    /// Whether the op is legal on one register's worth of lanes. Without a target, every idiom is welcome.
    fn target_has(&self, op: OpId, operands: &[Type], immediates: &[Datum], result: Option<Type>) -> bool {
        let description = self.0.selector.description;
        let types = || operands.iter().copied().chain(result);
        let Some(lanes) = types().filter_map(|ty| Some(description.layout(ty)?.part.lanes)).min() else { return true };
        let operands = operands.iter().map(|ty| (ty.with_lanes(lanes), None)).collect();
        self.0.is_legal(&Use {
            op,
            operands,
            immediates: immediates.into(),
            result: result.map(|ty| ty.with_lanes(lanes)),
        })
    }

    fn of_meaning(&self, op: OpId, operands: &[Type], immediates: &[Datum], result: Option<Type>) -> Option<u32> {
        let description = self.0.selector.description;
        let statics = description.ops[op].signature.bind(description, operands, immediates, result.as_slice())?;
        let mut sum = Sum { costs: self, total: 0 };
        description.ops[op]
            .meaning
            .as_ref()?
            .instantiate(description, Environment::new(statics, operands), &mut sum)
            .ok()?;
        Some(sum.total)
    }
}

struct Sum<'a, 'd> {
    costs: &'a Costs<'d>,
    total: u32,
}

impl Builder for Sum<'_, '_> {
    type Value = Type;
    type Error = IllTyped;

    fn build(
        &mut self,
        op: OpId,
        operands: &[Type],
        immediates: &[Datum],
        result: Option<Type>,
    ) -> Result<Option<Type>, IllTyped> {
        self.total = self.total.saturating_add(self.costs.of(op, operands, immediates, result));
        Ok(result)
    }
}
