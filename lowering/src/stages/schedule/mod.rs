//! Orders the instructions of each block: for latency while registers are plenty, and for pressure when they are not.
//!
//! Needs machine instructions. Nothing passes a call, flags keep their order, and a branch stays last. An access passes
//! a write only if the two are known to be apart, and never on a GPU.

mod graph;
mod list;
mod memory;
mod pressure;

use std::mem;

use tdgen::Description;

use crate::Result;
use crate::ir::{Aliases, Function};
use graph::Graph;
use list::Goal;
use memory::Memory;
use pressure::{Footprints, Pressure};

pub fn run(description: &Description, function: &mut Function) -> Result<()> {
    if function.is_declaration() {
        return Ok(());
    }
    let footprints = Footprints::new(description, function);
    let aliases = description.gpu().is_none().then(|| Aliases::new(description, function));
    for block in function.blocks.keys() {
        let data = &function.blocks[block];
        if data.insts.len() < 2 {
            continue;
        }
        let graph =
            Graph::new(description, &footprints, block, data, Memory::new(description, function, aliases.as_ref()));
        let order = best_order(&graph, &Pressure::new(description, &footprints, block, data));
        let data = &mut function.blocks[block];
        let mut insts: Vec<_> = mem::take(&mut data.insts).into_iter().map(Some).collect();
        data.insts = order.into_iter().rev().filter_map(|at| insts[at].take()).collect();
    }
    Ok(())
}

/// From the last instruction to the first. A goal is tried only if the ones before need too many registers.
fn best_order(graph: &Graph, pressure: &Pressure) -> Vec<usize> {
    let mut best = list::schedule(graph, pressure.clone(), Goal::Latency);
    for goal in [Goal::Source, Goal::Pressure] {
        if best.excess > 0 {
            best = std::cmp::min_by_key(best, list::schedule(graph, pressure.clone(), goal), |it| it.excess);
        }
    }
    best.order
}
