//! Lets an edge skip a branch whose outcome its arguments decide, by way of a copy of the short block between.

use tdgen::Description;
use tdgen::model::CoreOp;

use super::branches;
use crate::ir::{Block, BlockData, Cfg, Constants, Edge, Function, Inst, Terminator};

/// Of the block that is copied, in instructions. Most of them compute only the condition, and go.
const MAX_SIZE: usize = 6;

pub(super) fn run(description: &Description, function: &mut Function) {
    let cfg = Cfg::new(function);
    let is_candidate = |&block: &Block| {
        let data = &function.blocks[block];
        let mut insts = data.insts.iter().map(|inst| description.ops[inst.op].effects);
        let is_short = data.insts.len() <= MAX_SIZE && insts.all(|effects| effects.is_pure());
        // A way past a header would be a second way into its loop.
        let is_header = cfg.predecessors[block].iter().any(|&from| from >= block);
        block != Block::ENTRY
            && is_short
            && !is_header
            && !data.parameters.is_empty()
            && data.terminator.edges().len() == 2
    };
    // Later blocks go first, so the copy of an earlier one leads past them too.
    let candidates: Vec<Block> = cfg.order.iter().rev().copied().filter(is_candidate).collect();
    if candidates.is_empty() {
        return;
    }
    let (mut constants, blocks) = (Constants::new(description, function), function.blocks.len());
    for block in candidates {
        for &from in &cfg.predecessors[block] {
            for at in 0..function.blocks[from].terminator.edges().len() {
                let edge = &function.blocks[from].terminator.edges()[at];
                let onward =
                    (edge.block == block).then(|| decide(description, function, &mut constants, edge)).flatten();
                // A loop keeps its one way round.
                if let Some(onward) = onward.filter(|onward| onward.block > block) {
                    let copy = BlockData { terminator: Terminator::Jump(onward), ..function.blocks[block].clone() };
                    function.blocks[from].terminator.edges_mut()[at].block = function.blocks.push(copy);
                }
            }
        }
    }
    if function.blocks.len() > blocks {
        branches::settle(description, function);
    }
}

/// The edge by which the block is left when it is entered by `edge`.
fn decide(description: &Description, function: &Function, constants: &mut Constants, edge: &Edge) -> Option<Edge> {
    let data = &function.blocks[edge.block];
    let Terminator::Branch(condition, edges) = &data.terminator else { return None };
    let given: Vec<Option<i128>> = edge.arguments.iter().map(|&argument| constants.get(argument)).collect();
    given.iter().any(Option::is_some).then_some(())?;
    data.parameters.iter().zip(given).for_each(|(&parameter, known)| constants.set(parameter, known));
    data.insts.iter().for_each(|inst| fold(description, function, constants, inst));
    let truth = constants.get(*condition);
    data.parameters.iter().for_each(|&parameter| constants.set(parameter, None));
    data.insts.iter().for_each(|inst| constants.fold(description, function, inst));
    Some(edges[usize::from(truth? == 0)].clone())
}

/// One operand decides an `and` or an `or`. Were the other poison, the branch on it would be undefined.
fn fold(description: &Description, function: &Function, constants: &mut Constants, inst: &Inst) {
    let has = |known: i128| inst.operands.iter().any(|&operand| constants.get(operand) == Some(known));
    match description.ops[inst.op].core {
        Some(CoreOp::And) if has(0) => constants.set(inst.results[0], Some(0)),
        Some(CoreOp::Or) if has(-1) => constants.set(inst.results[0], Some(-1)),
        _ => constants.fold(description, function, inst),
    }
}
