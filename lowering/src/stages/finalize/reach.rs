//! Lets a conditional branch go further than its op reaches, by way of a jump.
//!
//! Distances are upper bounds that hold whichever branches and jumps take their long forms, so one pass is enough.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use tdgen::Description;
use tdgen::model::{CoreOp, SequenceRole};

use super::layout::{following, invert};
use crate::ir::{Block, BlockData, Edge, Function, Terminator};

pub struct Distances {
    /// From the function's start, in bytes.
    spans: SecondaryMap<Block, Range<u64>>,
    /// The most that a block's branch and jumps take.
    tail: u64,
}

impl Distances {
    pub fn new(description: &Description, function: &Function) -> Distances {
        let size = |op| u64::from(description.ops[op].size);
        let longest = |role| {
            let sequences = description.sequences.iter().filter(|sequence| sequence.role == role);
            sequences.map(|sequence| sequence.steps.iter().map(|step| size(step.op)).sum()).max().unwrap_or(0)
        };
        let [jump, call, call_indirect, trap, leave] = [
            SequenceRole::Jump,
            SequenceRole::Call,
            SequenceRole::CallIndirect,
            SequenceRole::Trap,
            SequenceRole::Return,
        ]
        .map(longest);
        let mut distances = Distances { spans: SecondaryMap::new(), tail: 0 };
        let mut position = 0;
        for (block, data) in &function.blocks {
            let code = data.insts.iter().filter(|inst| inst.makes_code(description));
            let body = code.map(|inst| match description.ops[inst.op].core {
                Some(CoreOp::Call) => call,
                Some(CoreOp::CallIndirect) => call_indirect,
                Some(CoreOp::Trap) => trap,
                // An instruction takes no more bytes than its text has.
                Some(CoreOp::Assembly) => inst.immediates[0].text().map_or(0, |text| text.len() as u64 + 1),
                _ => size(inst.op),
            });
            let end = match &data.terminator {
                Terminator::Jump(_) => jump,
                Terminator::Branch(..) => 2 * jump,
                Terminator::Return(_) => leave,
                Terminator::Unreachable => trap,
            };
            if let (Terminator::Branch(..), Some(branch)) = (&data.terminator, data.insts.last()) {
                distances.tail = distances.tail.max(end + size(branch.op));
            }
            distances.tail = distances.tail.max(jump);
            let start = position;
            position += body.sum::<u64>() + end;
            distances.spans[block] = start..position;
        }
        distances
    }

    /// Whether an op with this reach gets from the end of one block to the start of another.
    pub fn is_within(&self, reach: Option<u32>, from: Block, to: Block) -> bool {
        let (end, start) = (self.spans[from].end, self.spans[to].start);
        reach.is_none_or(|reach| if start < end { end - start } else { start - end + self.tail } < reach.into())
    }
}

pub fn relax(description: &Description, function: &mut Function) {
    let distances = Distances::new(description, function);
    let mut order = Vec::with_capacity(function.blocks.len());
    for block in function.blocks.keys() {
        order.push(block);
        let relay = function.blocks.next_key();
        let data = &mut function.blocks[block];
        let reaches = |data: &BlockData| {
            let reach = data.insts.last().and_then(|branch| description.ops[branch.op].reach);
            distances.is_within(reach, block, data.terminator.edges()[0].block)
        };
        if !matches!(data.terminator, Terminator::Branch(..)) || reaches(data) {
            continue;
        }
        if invert(description, data) && (reaches(data) || data.terminator.edges()[0].block == following(block)) {
            continue;
        }
        let far = std::mem::replace(&mut data.terminator.edges_mut()[0], Edge::to(relay));
        let location = data.location.clone();
        order.push(function.blocks.push(BlockData {
            terminator: Terminator::Jump(far),
            location,
            ..BlockData::default()
        }));
    }
    function.reorder_blocks(&order);
}
