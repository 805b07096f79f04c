//! Brings the control flow into the form that `routes` needs.
//!
//! Leaves one block that returns, one back edge for each loop from a block that does nothing else, and no arguments
//! on the edges of a uniform branch.

use tdgen::Description;

use super::Classes;
use crate::ir::{Block, BlockData, Cfg, Edge, Function, Terminator, Value};

pub fn run(description: &Description, function: &mut Function, classes: &mut Classes) {
    merge_exits(function);
    function.sort_blocks();
    // Lanes that met in a block which does nothing would only part again.
    function.skip_empty_blocks(|cfg, block, next| next > block && cfg.loop_headed_by(next).is_none());
    function.sort_blocks();
    add_latches(function, classes);
    for block in function.blocks.keys() {
        let data = &function.blocks[block];
        let Terminator::Branch(_, edges) = data.terminator.clone() else { continue };
        let is_divergent = ends_divergently(description, data);
        for (at, edge) in edges.iter().enumerate() {
            if at == 1 && edge.block == edges[0].block || !is_divergent && !edge.arguments.is_empty() {
                function.split_edge(block, at);
            }
        }
    }
    function.sort_blocks();
}

pub fn ends_divergently(description: &Description, block: &BlockData) -> bool {
    block.insts.last().is_some_and(|inst| description.is_divergent_branch(&description.ops[inst.op]))
}

fn add_block(function: &mut Function, like: Block, parameters: Vec<Value>, terminator: Terminator) -> Block {
    let location = function.blocks[like].location.clone();
    function.blocks.push(BlockData { parameters, insts: Vec::new(), terminator, location })
}

/// A lane that is done waits there for the others.
fn merge_exits(function: &mut Function) {
    let exit = function.blocks.next_key();
    let ends = function.blocks.values_mut().filter(|block| block.terminator.edges().is_empty());
    ends.for_each(|block| block.terminator = Terminator::Jump(Edge::to(exit)));
    add_block(function, Block::ENTRY, Vec::new(), Terminator::Return(Vec::new()));
}

fn add_latches(function: &mut Function, classes: &mut Classes) {
    let cfg = Cfg::new(function);
    for header in cfg.loops.values().map(|it| it.header) {
        let mut back_edges = Vec::new();
        for &from in cfg.predecessors[header].iter().filter(|&&from| cfg.dominates(header, from)) {
            let edges = function.blocks[from].terminator.edges().iter().enumerate();
            back_edges.extend(edges.filter(|(_, edge)| edge.block == header).map(|(at, _)| (from, at)));
        }
        if let [(from, at)] = back_edges[..] {
            function.split_edge(from, at);
            continue;
        }
        let types = function.types(&function.blocks[header].parameters);
        let parameters: Vec<Value> = types.into_iter().map(|ty| function.values.push(ty)).collect();
        parameters.iter().zip(&function.blocks[header].parameters).for_each(|(&new, &old)| classes[new] = classes[old]);
        let again = Terminator::Jump(Edge { block: header, arguments: parameters.clone() });
        let latch = add_block(function, header, parameters, again);
        back_edges.into_iter().for_each(|(from, at)| function.blocks[from].terminator.edges_mut()[at].block = latch);
    }
}
