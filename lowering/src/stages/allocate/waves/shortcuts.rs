//! Takes out the detours that `structure` adds, which a wave does not need: a lane that is known to take one side of
//! a branch goes there at once. That saves the masks in which it would carry its choice.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use tdgen::Description;
use tdgen::model::{Datum, Type};
use tdgen::semantics::fold;

use super::Classes;
use super::prepare::ends_divergently;
use crate::ir::{Block, BlockData, Cfg, Edge, Function, Inst, Terminator, Value};

/// Each round lets a lane leave one more level of nested regions.
const ROUNDS: usize = 4;
/// A longer block is not searched for its outcome.
const MAX_INSTS: usize = 32;

pub fn run(description: &Description, function: &mut Function, classes: &Classes) {
    for _ in 0..ROUNDS {
        join_straight_runs(function);
        if !bypass_blocks(description, function, classes) {
            break;
        }
    }
    join_straight_runs(function);
    function.remove_unused(description);
}

/// Appends each block to its only predecessor, if that only jumps to it. Leaves the blocks in reverse postorder.
fn join_straight_runs(function: &mut Function) {
    function.sort_blocks();
    let (cfg, mut given) = (Cfg::new(function), SecondaryMap::<Value, Option<Value>>::new());
    for block in function.blocks.keys() {
        while let Terminator::Jump(edge) = function.blocks[block].terminator.clone()
            && cfg.predecessors[edge.block].len() == 1
        {
            let BlockData { parameters, insts, terminator, location } =
                std::mem::take(&mut function.blocks[edge.block]);
            for (parameter, argument) in parameters.into_iter().zip(edge.arguments) {
                given[parameter] = Some(argument);
            }
            let data = &mut function.blocks[block];
            data.insts.extend(insts);
            (data.terminator, data.location) = (terminator, location);
        }
    }
    function.forward_uses(&given);
    function.sort_blocks();
}

/// Gives whether any edge has changed.
fn bypass_blocks(description: &Description, function: &mut Function, classes: &Classes) -> bool {
    let (cfg, mut known, mut changed) = (Cfg::new(function), FxHashMap::default(), false);
    function.insts().for_each(|inst| learn(description, function, inst, &mut known));
    let mut homes = SecondaryMap::<Value, Option<Block>>::new();
    function.blocks.iter().for_each(|(block, data)| data.definitions().for_each(|it| homes[it] = Some(block)));
    let used_elsewhere = function.blocks.iter().flat_map(|(block, data)| data.uses().map(move |it| (block, it)));
    let needed: FxHashSet<Block> =
        used_elsewhere.filter_map(|(user, it)| homes[it].filter(|&home| home != user)).collect();
    for block in function.blocks.keys().rev().filter(|&it| !needed.contains(&it) && cfg.loop_headed_by(it).is_none()) {
        if !may_be_bypassed(description, &function.blocks[block], classes) {
            continue;
        }
        for (&from, at) in cfg.predecessors[block].iter().flat_map(|from| [(from, 0), (from, 1)]) {
            let edge = function.blocks[from].terminator.edges().get(at).filter(|edge| edge.block == block);
            if let Some(onward) = edge.and_then(|edge| onward(description, function, edge, &known)) {
                (function.blocks[from].terminator.edges_mut()[at], changed) = (onward, true);
            }
        }
    }
    changed
}

/// A parameter that the wave shares is right only if all lanes that part at the branch have first met in the block.
fn may_be_bypassed(description: &Description, data: &BlockData, classes: &Classes) -> bool {
    let is_shared = |&value: &Value| classes[value].is_some_and(|class| description.is_shared(class));
    data.insts.len() <= MAX_INSTS
        && data.insts.iter().all(|inst| description.ops[inst.op].effects.is_pure())
        && !(ends_divergently(description, data) && data.parameters.iter().any(is_shared))
}

/// Notes the result of `inst` if it is a truth value that follows from those known.
fn learn(description: &Description, function: &Function, inst: &Inst, known: &mut FxHashMap<Value, Datum>) {
    let &[result] = &inst.results[..] else { return };
    let operands = inst.operands.iter().map(|value| Some((Type::I1, known.get(value)?)));
    let operands = operands.collect::<Option<Vec<_>>>().filter(|_| function.values[result] == Type::I1);
    let truth = operands.and_then(|operands| fold(description, inst.op, &operands, &inst.immediates, Type::I1));
    known.extend(truth.map(|truth| (result, truth)));
}

/// The edge by which a lane that comes by `edge` leaves again, if it needs nothing that the block computes.
fn onward(
    description: &Description,
    function: &Function,
    edge: &Edge,
    known: &FxHashMap<Value, Datum>,
) -> Option<Edge> {
    let data = &function.blocks[edge.block];
    let Terminator::Branch(condition, edges) = &data.terminator else { return None };
    let given: FxHashMap<Value, Value> = data.parameters.iter().copied().zip(edge.arguments.iter().copied()).collect();
    let passed = |value: &Value| *given.get(value).unwrap_or(value);
    let read = data.insts.iter().flat_map(|inst| &inst.operands);
    let mut local = read.filter_map(|value| Some((*value, known.get(&passed(value))?.clone()))).collect();
    data.insts.iter().for_each(|inst| learn(description, function, inst, &mut local));
    let taken = &edges[usize::from(local.get(condition)?.int()? == 0)];
    let is_computed = |value: &Value| data.insts.iter().any(|inst| inst.results.contains(value));
    let arguments = taken.arguments.iter().map(|value| (!is_computed(value)).then(|| passed(value)));
    Some(Edge { block: taken.block, arguments: arguments.collect::<Option<_>>()? })
}
