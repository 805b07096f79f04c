//! Orders the instructions of each block: for latency while registers are plenty, and for pressure when they are not.
//!
//! Needs machine instructions. Nothing passes a call or a write, flags keep their order, and a branch stays last.

mod graph;
mod list;
mod pressure;

use std::mem;

use tdgen::Description;

use crate::Result;
use crate::ir::Function;
use graph::Graph;
use list::Goal;
use pressure::{Footprints, Pressure};

pub fn run(description: &Description, function: &mut Function) -> Result<()> {
    if function.is_declaration() {
        return Ok(());
    }
    let footprints = Footprints::new(description, function);
    for (block, data) in &mut function.blocks {
        if data.insts.len() < 2 {
            continue;
        }
        let graph = Graph::new(description, &footprints, block, data);
        let order = best_order(&graph, &Pressure::new(description, &footprints, block, data));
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
