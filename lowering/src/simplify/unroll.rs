//! Writes out every round of a short loop whose count is known.

use rustc_hash::FxHashMap;
use tdgen::Description;
use tdgen::model::{CoreOp, Type};

use super::branches;
use crate::ir::{Block, BlockData, Cfg, Constants, Edge, Function, Terminator, Value};

/// Of all the rounds together, in registers' worth of results.
const MAX_SIZE: usize = 256;
/// A wave issues one instruction at a time, so the counter and the branch of a loop are never hidden.
const MAX_SIZE_IN_WAVE: usize = 1024;
const MAX_NESTING: usize = 3;

pub(super) fn run(description: &Description, function: &mut Function) {
    for _ in 0..MAX_NESTING {
        let cfg = Cfg::new(function);
        if cfg.loops.is_empty() {
            return;
        }
        let mut constants = Constants::new(description, function);
        let mut changed = false;
        for block in cfg.loops.values().map(|it| it.header) {
            let [entry, latch] = cfg.predecessors[block][..] else { continue };
            if let Some(rounds) = rounds(description, function, &mut constants, entry, block).filter(|_| latch == block)
            {
                changed |= write_out(function, block, rounds).is_some();
            }
        }
        if !changed {
            return;
        }
        branches::run(description, function);
    }
}

/// Runs a loop of one block on what is known, until it leaves or has grown too long.
fn rounds(
    description: &Description,
    function: &Function,
    constants: &mut Constants,
    entry: Block,
    block: Block,
) -> Option<usize> {
    let body = &function.blocks[block];
    let Terminator::Branch(test, edges) = &body.terminator else { return None };
    let insts = || body.insts.iter().filter(|inst| !description.is(inst.op, CoreOp::Const));
    insts().all(|inst| !description.ops[inst.op].effects.allocates && !inst.is_call(description)).then_some(())?;
    let registers = |ty: Type| description.layout(ty).map_or(1, |layout| layout.parts as usize);
    let size: usize = insts().map(|inst| inst.results.first().map_or(1, |&it| registers(function.values[it]))).sum();

    let mut edge = function.blocks[entry].terminator.edges().iter().find(|edge| edge.block == block)?;
    let limit = if description.execution_mask().is_some() { MAX_SIZE_IN_WAVE } else { MAX_SIZE };
    let mut count = || {
        for round in 1..=limit / size.max(1) {
            let known: Vec<Option<i128>> = edge.arguments.iter().map(|&argument| constants.get(argument)).collect();
            body.parameters.iter().zip(known).for_each(|(&parameter, known)| constants.set(parameter, known));
            body.insts.iter().for_each(|inst| constants.fold(description, function, inst));
            edge = &edges[usize::from(constants.get(*test)? == 0)];
            if edge.block != block {
                return Some(round);
            }
        }
        None
    };
    let rounds = count();
    body.definitions().for_each(|value| constants.set(value, None));
    rounds
}

/// The last round keeps the loop's own values, which is what the code after it reads.
fn write_out(function: &mut Function, block: Block, rounds: usize) -> Option<()> {
    let edges = function.blocks[block].terminator.edges();
    let back = edges.iter().find(|edge| edge.block == block)?.clone();
    let out = edges.iter().find(|edge| edge.block != block)?.clone();
    let body = std::mem::take(&mut function.blocks[block]);
    let mut current = block;
    for _ in 1..rounds {
        let renamed: FxHashMap<Value, Value> =
            body.definitions().map(|it| (it, function.values.push(function.values[it]))).collect();
        let next = Edge { block: function.add_block(&[]), ..back.clone() };
        let round = &mut function.blocks[std::mem::replace(&mut current, next.block)];
        *round = BlockData { terminator: Terminator::Jump(next), ..body.clone() };
        round.rename_values(|value| *renamed.get(&value).unwrap_or(&value));
    }
    function.blocks[current] = BlockData { terminator: Terminator::Jump(out), ..body };
    Some(())
}
