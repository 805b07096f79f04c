//! Moves a short test from the top of a loop to its bottom, and puts a copy of it before the loop.
//!
//! A structured loop can end only at its bottom, so a test at the top would cost an if in every round.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use tdgen::Description;

use super::tidy::split_edge;
use crate::ir::{Block, Cfg, Edge, Function, Inst, LoopId, Value};

const MAX_COPIED_INSTS: usize = 24;

/// For a header that is to be copied, a block of its own at the end of each of its edges.
type Sides = SecondaryMap<Block, Option<[Block; 2]>>;

pub(super) fn run(description: &Description, function: &mut Function) {
    let cfg = Cfg::new(function);
    let tested_at_top = cfg.loops.keys().filter(|&id| is_worth_it(description, function, &cfg, id));
    let headers: Vec<Block> = tested_at_top.map(|id| cfg.loops[id].header).collect();
    if headers.is_empty() {
        return;
    }
    let mut sides = Sides::new();
    headers.iter().for_each(|&header| sides[header] = Some([0, 1].map(|at| split_edge(function, header, at))));
    let cfg = Cfg::new(function);
    pass_values_on(function, &cfg, &mut sides);
    for header in headers.into_iter().filter(|&header| sides[header].is_some()) {
        let guard = copy_block(function, header);
        for &from in cfg.predecessors[header].iter().filter(|&&from| !cfg.dominates(header, from)) {
            let edges = function.blocks[from].terminator.edges_mut().iter_mut();
            edges.filter(|edge| edge.block == header).for_each(|edge| edge.block = guard);
        }
    }
}

fn is_worth_it(description: &Description, function: &Function, cfg: &Cfg, id: LoopId) -> bool {
    let header = cfg.loops[id].header;
    let leaves = |edge: &Edge| !cfg.is_in_loop(edge.block, id);
    let exits = |block: Block| function.blocks[block].terminator.edges().iter().any(leaves);
    let may_copy = |inst: &Inst| {
        let effects = description.ops[inst.op].effects;
        !effects.convergent && !effects.allocates && !inst.is_call(description)
    };
    let insts = &function.blocks[header].insts;
    let mut latches = cfg.predecessors[header].iter().copied().filter(|&from| cfg.dominates(header, from));
    exits(header) && !latches.any(exits) && insts.len() <= MAX_COPIED_INSTS && insts.iter().all(may_copy)
}

/// Makes other blocks read a header's values through the parameters of its sides.
/// Gives up a header of which a value is read where both sides lead.
fn pass_values_on(function: &mut Function, cfg: &Cfg, sides: &mut Sides) {
    let mut homes = SecondaryMap::<Value, Option<Block>>::new();
    for (header, data) in function.blocks.iter().filter(|(block, _)| sides[*block].is_some()) {
        data.definitions().for_each(|value| homes[value] = Some(header));
    }
    let home = |value: Value, user: Block| homes[value].filter(|&header| header != user);
    let side = |pair: Option<[Block; 2]>, user: Block| pair?.into_iter().find(|&side| cfg.dominates(side, user));
    for &user in &cfg.order {
        for header in function.blocks[user].uses().filter_map(|value| home(value, user)) {
            sides[header] = side(sides[header], user).and(sides[header]);
        }
    }
    let (mut parameters, mut added) = (FxHashMap::default(), Vec::new());
    for &user in &cfg.order {
        for value in function.blocks[user].uses_mut() {
            let Some((header, side)) = home(*value, user).and_then(|it| Some((it, side(sides[it], user)?))) else {
                continue;
            };
            *value = *parameters.entry((side, *value)).or_insert_with(|| {
                let parameter = function.values.push(function.values[*value]);
                added.push((header, *value, side, parameter));
                parameter
            });
        }
    }
    for (header, value, side, parameter) in added {
        function.blocks[side].parameters.push(parameter);
        let edges = function.blocks[header].terminator.edges_mut().iter_mut();
        edges.filter(|edge| edge.block == side).for_each(|edge| edge.arguments.push(value));
    }
}

fn copy_block(function: &mut Function, block: Block) -> Block {
    let mut copy = function.blocks[block].clone();
    let copies: FxHashMap<Value, Value> =
        copy.definitions().map(|value| (value, function.values.push(function.values[value]))).collect();
    copy.rename_values(|value| *copies.get(&value).unwrap_or(&value));
    function.blocks.push(copy)
}
