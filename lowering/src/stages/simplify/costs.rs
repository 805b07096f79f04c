//! Roughly what an op will cost on the target, once it is legal.

use itertools::Itertools;
use tdgen::Description;
use tdgen::graph::{Graph, Id, Node};
use tdgen::model::{CoreOp, OpId, Type};
use tdgen::selection::Use;

use crate::ir::Function;
use crate::stages::legalize::{Estimator, Tables};

const INSTRUCTION: u32 = 10;
const MULTIPLICATION: u32 = 15;
const DIVISION: u32 = 100;

/// For what usually disappears into another instruction: a constant, or a constant offset.
const NEARLY_FREE: u32 = 1;

pub(super) struct Costs<'a, 'd> {
    description: &'d Description,
    /// Without a target, every idiom is welcome.
    estimator: Option<Estimator<'a, 'd>>,
}

impl<'a, 'd> Costs<'a, 'd> {
    pub fn new(tables: &'a Tables<'d>) -> Self {
        let description = tables.description();
        Costs { description, estimator: description.target().map(|_| Estimator::new(tables)) }
    }

    pub fn of_node(&self, function: &Function, graph: &Graph, node: &Node) -> u32 {
        use CoreOp::*;
        let Some(id) = node.op() else { return 0 };
        let op = &self.description.ops[id];
        let types = || node.operands.iter().filter_map(|&operand| graph.facts(operand).ty).chain(node.ty);
        let widest = types().dedup().map(|ty| self.registers(ty)).max().unwrap_or(1);
        let is_vector = types().any(Type::is_vector);
        let has_mask = types().any(Type::is_mask);
        let is_zero = |operand: &Id| graph.facts(*operand).splat() == Some(0);
        let legal_ops = || self.legal_ops(function, graph, node, id, widest);
        match op.core {
            Some(Const | Poison) => NEARLY_FREE,
            Some(Ptradd) if graph.facts(node.operands[1]).constant.is_some() => NEARLY_FREE,
            Some(Udiv | Sdiv | Urem | Srem) => DIVISION * node.ty.map_or(1, |ty| ty.lanes),
            Some(Mul | Umulh | Smulh) => MULTIPLICATION * if is_vector { legal_ops() } else { widest },
            Some(Extract | Insert | Splat) => INSTRUCTION,
            Some(Shuffle) => INSTRUCTION * node.ty.map_or(1, |ty| self.registers(ty)),
            // Packing a mask takes a step for each halving of its lanes.
            Some(Bitcast) if has_mask => INSTRUCTION * (2 * widest + types().map(|ty| ty.lanes.ilog2()).sum::<u32>()),
            Some(Bitcast) if types().all(Type::is_vector) => NEARLY_FREE,
            // A mask already has the lanes of its comparison.
            Some(Sext) if has_mask => INSTRUCTION * (widest - 1) + NEARLY_FREE,
            Some(Select) if node.operands[1..].iter().any(is_zero) => INSTRUCTION * widest - NEARLY_FREE,
            _ if has_mask => INSTRUCTION * widest,
            // An idiom that the target lacks costs more than its meaning, which can still be improved.
            // One that it has wins a tie: it reads fewer values, which may then not be needed at all.
            _ if op.idiom => match legal_ops() {
                count if count <= widest => INSTRUCTION * count.max(1) - NEARLY_FREE,
                count => INSTRUCTION * count + NEARLY_FREE,
            },
            Some(Trunc) if is_vector => INSTRUCTION * legal_ops().max(1) - 2 * NEARLY_FREE,
            Some(Trunc) => NEARLY_FREE,
            Some(Zext | Sext | Ctlz | Cttz | Ctpop) if is_vector => INSTRUCTION * legal_ops().max(1),
            Some(core) if core.reduced().is_some() => INSTRUCTION * legal_ops(),
            _ => INSTRUCTION * widest,
        }
    }

    fn registers(&self, ty: Type) -> u32 {
        self.description.layout(ty).map_or(1, |layout| layout.parts)
    }

    fn legal_ops(&self, function: &Function, graph: &Graph, node: &Node, op: OpId, widest: u32) -> u32 {
        let Some(estimator) = &self.estimator else { return widest };
        let count = |with_constants: bool| {
            let facts = node.operands.iter().map(|&operand| graph.facts(operand));
            let operands = facts.filter_map(|it| Some((it.ty?, it.constant.clone().filter(|_| with_constants))));
            let used =
                Use { op, operands: operands.collect(), immediates: graph.immediates(node).into(), result: node.ty };
            estimator.count(function, used)
        };
        // Constants seldom repeat, so they are only asked about where they can help.
        let general = count(false);
        let has_constant = node.operands.iter().any(|&operand| graph.facts(operand).constant.is_some());
        let count = if has_constant && general.is_none_or(|count| count > widest) { count(true) } else { general };
        count.unwrap_or(DIVISION * widest)
    }
}
