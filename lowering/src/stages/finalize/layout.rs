//! Orders the blocks so that few jumps run: loops are contiguous and tested at the bottom, and dead ends come last.

use std::mem;

use cranelift_entity::SecondaryMap;
use tdgen::Description;

use crate::ir::{Block, BlockData, Cfg, Edge, Function, LoopId, Terminator};

/// A block of at most this many instructions is copied to where it would be jumped to.
const COPY_LIMIT: usize = 4;

/// Makes edges skip empty blocks, and drops the blocks that are then unreachable. Needs edges without arguments.
pub fn thread_jumps(function: &mut Function) {
    let mut destinations = SecondaryMap::<Block, Option<Block>>::new();
    for start in function.blocks.keys() {
        let (mut path, mut block) = (Vec::new(), start);
        while destinations[block].is_none() {
            // An empty cycle ends where it closes.
            destinations[block] = Some(block);
            path.push(block);
            match &function.blocks[block] {
                BlockData { insts, terminator: Terminator::Jump(edge), .. } if insts.is_empty() => block = edge.block,
                _ => break,
            }
        }
        let destination = destinations[block];
        path.into_iter().for_each(|skipped| destinations[skipped] = destination);
    }
    for data in function.blocks.values_mut() {
        data.terminator
            .edges_mut()
            .iter_mut()
            .for_each(|edge| edge.block = destinations[edge.block].unwrap_or(edge.block));
        if let Terminator::Branch(_, [yes, no]) = &data.terminator
            && yes == no
        {
            data.terminator = Terminator::Jump(yes.clone());
            data.insts.pop();
        }
    }
    function.sort_blocks();
}

pub fn arrange(description: &Description, function: &mut Function) {
    function.reorder_blocks(&order(function, &Cfg::new(function)));
    copy_short_targets(description, function);
    let mut is_reached = SecondaryMap::<Block, bool>::new();
    Cfg::reverse_postorder(function).into_iter().for_each(|block| is_reached[block] = true);
    function.reorder_blocks(&function.blocks.keys().filter(|&block| is_reached[block]).collect::<Vec<_>>());
    for (block, data) in &mut function.blocks {
        if let Terminator::Branch(_, [yes, no]) = &data.terminator {
            // With neither next, the one that goes back is the likelier, and should not need the second jump.
            let (next, goes_back) = (following(block), |edge: &Edge| edge.block <= block);
            if yes.block == next || no.block != next && goes_back(no) && !goes_back(yes) {
                invert(description, data);
            }
        }
    }
}

pub fn following(block: Block) -> Block {
    Block::from_u32(block.as_u32() + 1)
}

/// Exchanges the edges of a branch, if its op has an inverse.
pub fn invert(description: &Description, data: &mut BlockData) -> bool {
    let (Terminator::Branch(_, edges), Some(branch)) = (&mut data.terminator, data.insts.last_mut()) else {
        return false;
    };
    let inverse = description.ops[branch.op].inverse;
    let Some(inverse) = inverse.filter(|&op| description.enabled.includes(description.ops[op].requires)) else {
        return false;
    };
    branch.op = inverse;
    edges.swap(0, 1);
    true
}

fn order(function: &Function, cfg: &Cfg) -> Vec<Block> {
    let is_dead_end =
        |&block: &Block| block != Block::ENTRY && function.blocks[block].terminator == Terminator::Unreachable;
    let (dead_ends, mut order): (Vec<Block>, Vec<Block>) = cfg.nested_order().into_iter().partition(is_dead_end);
    let mut spans = SecondaryMap::<LoopId, (usize, usize)>::with_default((usize::MAX, 0));
    for (at, &block) in order.iter().enumerate() {
        cfg.loops_around(block).for_each(|id| spans[id] = (spans[id].0.min(at), at + 1));
    }
    // Inner loops come first, so the spans of those that are yet to turn still hold.
    for id in cfg.loops.keys() {
        rotate(function, cfg, id, &mut order[spans[id].0..spans[id].1]);
    }
    order.extend(dead_ends);
    order
}

/// If the loop ends with a jump to its header, turns it to end with its last exit instead, which can branch back.
fn rotate(function: &Function, cfg: &Cfg, id: LoopId, blocks: &mut [Block]) {
    let header = cfg.loops[id].header;
    let Some(&latch) = blocks.last() else { return };
    let leaves = |edge: &Edge| {
        function.blocks[edge.block].terminator != Terminator::Unreachable && !cfg.is_in_loop(edge.block, id)
    };
    let is_exit = |&block: &Block| {
        cfg.innermost_loop(block) == Some(id)
            && cfg.dominates(block, latch)
            && function.blocks[block].terminator.edges().iter().any(leaves)
    };
    if function.blocks[latch].terminator == Terminator::Jump(Edge::to(header))
        && let Some(exit) = blocks.iter().rposition(is_exit)
    {
        blocks.rotate_left(exit + 1);
    }
}

/// Replaces a jump by the short block that it leads to, where that ends in a return or a branch of its own.
fn copy_short_targets(description: &Description, function: &mut Function) {
    let limit = if function.keeps_size { 0 } else { COPY_LIMIT };
    let is_short = |data: &BlockData| {
        let mut code = data.insts.iter().filter(|inst| inst.makes_code(description));
        matches!(data.terminator, Terminator::Return(_) | Terminator::Branch(..)) && code.nth(limit).is_none()
    };
    let short: Vec<bool> = function.blocks.values().map(is_short).collect();
    for block in function.blocks.keys() {
        let Terminator::Jump(Edge { block: target, .. }) = function.blocks[block].terminator else { continue };
        if target == following(block) || !short[target.as_u32() as usize] {
            continue;
        }
        let mut copy = function.blocks[target].clone();
        for result in copy.insts.iter_mut().flat_map(|inst| &mut inst.results) {
            let original = mem::replace(result, function.values.push(function.values[*result]));
            if let Terminator::Branch(condition, _) = &mut copy.terminator
                && *condition == original
            {
                *condition = *result;
            }
        }
        let data = &mut function.blocks[block];
        data.insts.append(&mut copy.insts);
        (data.terminator, data.location) = (copy.terminator, copy.location);
    }
}
