//! Moves a short test from the top of a loop to its bottom, and puts a copy of it before the loop.
//!
//! A round then takes one branch. In structured code a test at the top would also cost an if in every round.

use tdgen::Description;

use super::super::branches;
use crate::ir::{Block, Cfg, Edge, Function, Inst, LoopId};

/// Of the header, in instructions.
const MAX_SIZE: usize = 32;

pub fn run(description: &Description, function: &mut Function) {
    let cfg = Cfg::new(function);
    let tested_at_top = cfg.loops.keys().filter(|&id| is_worth_it(description, function, &cfg, id));
    let loops: Vec<LoopId> = tested_at_top.collect();
    // Later headers come first, so the copy of an earlier one leads to their copies.
    for &id in &loops {
        let header = cfg.loops[id].header;
        // The next block becomes the header, and must not be that of an inner loop as well.
        for at in 0..2 {
            let next = function.blocks[header].terminator.edges()[at].block;
            if cfg.predecessors[next].len() != 1 {
                function.split_edge(header, at);
            }
        }
        let guard = function.blocks.push(function.blocks[header].clone());
        for &from in cfg.predecessors[header].iter().filter(|&&from| !cfg.dominates(header, from)) {
            function.redirect(from, header, guard);
        }
    }
    if !loops.is_empty() {
        branches::settle(description, function);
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
    exits(header) && !latches.any(exits) && insts.len() <= MAX_SIZE && insts.iter().all(may_copy)
}
