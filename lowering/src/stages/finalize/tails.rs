//! Keeps once what several blocks end in, for a function that is not to grow.
//!
//! Needs blocks without parameters, and the extent of the frame before its prologues and epilogues are written.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use tdgen::model::{Datum, OpId, Type};

use super::extent::Extent;
use crate::ir::{Block, BlockData, Edge, Function, Inst, Place, Terminator};

/// The fewest instructions that must go, since one more jump may come and run.
const LEAST_SAVING: usize = 2;

/// Equal for instructions that make the same code.
type Code = (OpId, SmallVec<[Datum; 1]>, SmallVec<[Place; 3]>, SmallVec<[Type; 3]>, SmallVec<[Type; 3]>);

fn code(function: &Function, inst: &Inst) -> Code {
    (
        inst.op,
        inst.immediates.clone(),
        inst.places.clone(),
        function.types(&inst.operands),
        function.types(&inst.results),
    )
}

/// The blocks that will end in a tail call keep epilogues of their own.
pub fn merge(function: &mut Function, extent: &mut Extent, tail_callers: &FxHashSet<Block>) {
    let (own, shared): (Vec<Block>, Vec<Block>) =
        extent.closings.iter().partition(|block| tail_callers.contains(*block));
    if shared.len() > 1 {
        extent.closings = own.into_iter().chain([split_off(function, &shared, 0)]).collect();
    }
    // Blocks that go to the same places have the frame open alike.
    let mut groups = IndexMap::<Vec<Block>, Vec<Block>>::new();
    for (block, data) in function.blocks.iter().filter(|(block, _)| *block != Block::ENTRY) {
        let targets: Vec<Block> = data.terminator.edges().iter().map(|edge| edge.block).collect();
        if !targets.is_empty() {
            groups.entry(targets).or_default().push(block);
        }
    }
    let mut pending: Vec<Vec<Block>> = groups.into_values().collect();
    while let Some(group) = pending.pop() {
        let mut by_last = IndexMap::<Code, Vec<Block>>::new();
        for block in group {
            let last = function.blocks[block].insts.last().map(|last| code(function, last));
            last.into_iter().for_each(|last| by_last.entry(last).or_default().push(block));
        }
        for alike in by_last.into_values().filter(|alike| alike.len() > 1) {
            let shared = shared_length(function, &alike);
            // A branch that is shared leaves a jump in its place.
            let is_branch = matches!(function.blocks[alike[0]].terminator, Terminator::Branch(..));
            if (shared - usize::from(is_branch)) * (alike.len() - 1) >= LEAST_SAVING {
                split_off(function, &alike, shared);
                pending.push(alike);
            }
        }
    }
}

fn shared_length(function: &Function, blocks: &[Block]) -> usize {
    let from_end =
        |block: Block, back: usize| function.blocks[block].insts.iter().nth_back(back).map(|it| code(function, it));
    let is_shared = |&back: &usize| {
        from_end(blocks[0], back)
            .is_some_and(|first| blocks[1..].iter().all(|&it| from_end(it, back).as_ref() == Some(&first)))
    };
    (0..).take_while(is_shared).count()
}

/// Moves the last `length` instructions and the terminator of the blocks to a new one, which they jump to.
fn split_off(function: &mut Function, blocks: &[Block], length: usize) -> Block {
    let tail = function.blocks.next_key();
    let mut ends = blocks.iter().map(|&block| {
        let data = &mut function.blocks[block];
        let insts = data.insts.split_off(data.insts.len() - length);
        let terminator = std::mem::replace(&mut data.terminator, Terminator::Jump(Edge::to(tail)));
        BlockData { parameters: Vec::new(), insts, terminator, location: data.location.clone() }
    });
    let first = ends.next().unwrap_or_default();
    ends.for_each(drop);
    function.blocks.push(first)
}
