//! Lets a call whose results are only returned run after the epilogue, as a jump.
//!
//! Any other call is followed by the epilogue. So in finalized code, a call right before a return is such a jump.

use rustc_hash::FxHashSet;
use tdgen::Description;
use tdgen::model::{Convention, CoreOp, SequenceRole};

use crate::ir::{Block, BlockData, Cfg, Function, Inst, Place, Terminator};

/// Takes these calls out of their blocks, so that the frame is planned without them.
pub fn take(description: &Description, convention: &Convention, function: &mut Function) -> Vec<(Block, Inst)> {
    use CoreOp::*;
    let core = |inst: &Inst| description.ops[inst.op].core;
    // A callee may have been given the address of anything in the frame.
    let lends_frame = function.insts().any(|inst| matches!(core(inst), Some(FrameSlot | Alloca | StackArguments)));
    if lends_frame || function.is_reentered {
        return Vec::new();
    }
    let has = |role| description.sequences.iter().any(|sequence| sequence.role == role);
    let outlasts_epilogue = |place: &Place| place.register().is_some_and(|id| !convention.preserved.contains(&id));
    let can_jump = |call: &&Inst| {
        let role = match core(call) {
            Some(Call) => SequenceRole::TailCall,
            Some(CallIndirect) => SequenceRole::TailCallIndirect,
            _ => return false,
        };
        has(role) && call.places.iter().all(outlasts_epilogue)
    };
    let exit = |(block, data): (Block, &BlockData)| {
        data.insts.last().filter(can_jump)?;
        let end = match &data.terminator {
            Terminator::Jump(edge) if function.blocks[edge.block].insts.is_empty() => &function.blocks[edge.block],
            _ => data,
        };
        matches!(end.terminator, Terminator::Return(_)).then(|| (block, end.terminator.clone()))
    };
    let exits: Vec<_> = function.blocks.iter().filter_map(exit).collect();
    let take_call = |(block, end): (Block, Terminator)| {
        let data = &mut function.blocks[block];
        data.terminator = end;
        Some((block, data.insts.pop()?))
    };
    let calls = exits.into_iter().filter_map(take_call).collect();
    // A return that nothing leads to any more would look like one that is reached without the frame.
    let reached: FxHashSet<Block> = Cfg::reverse_postorder(function).into_iter().collect();
    let orphans = function.blocks.iter_mut().filter(|(block, _)| !reached.contains(block));
    orphans.for_each(|(_, data)| data.terminator = Terminator::Unreachable);
    calls
}
