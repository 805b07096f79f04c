//! Changes to the program that leave the allocator more freedom.

use rustc_hash::FxHashMap;
use tdgen::Description;
use tdgen::model::{CoreOp, Datum};

use crate::ir::{BlockData, Edge, Function, Terminator};

/// Turns each `slot` into a `frame_slot`, which may be computed again.
pub fn number_slots(description: &Description, function: &mut Function) {
    let insts = function.blocks.values_mut().flat_map(|block| &mut block.insts);
    for (number, inst) in insts.filter(|inst| description.is(inst.op, CoreOp::Slot)).enumerate() {
        inst.op = description.core(CoreOp::FrameSlot);
        inst.immediates.insert(0, Datum::Int(number as i128));
    }
}

/// Gives each edge to a block that only returns its own copy of it. The paths then need not agree on registers,
/// nor on whether the frame is open. Leaves the shared block unreachable.
pub fn separate_returns(function: &mut Function) {
    for block in function.blocks.keys() {
        let mut terminator = function.blocks[block].terminator.clone();
        for edge in terminator.edges_mut() {
            let target = &function.blocks[edge.block];
            let (Terminator::Return(values), true) = (&target.terminator, target.insts.is_empty()) else { continue };
            let arguments: FxHashMap<_, _> = target.parameters.iter().zip(&edge.arguments).collect();
            let values = values.iter().map(|value| **arguments.get(value).unwrap_or(&value)).collect();
            let copy = BlockData {
                terminator: Terminator::Return(values),
                location: target.location.clone(),
                ..BlockData::default()
            };
            *edge = Edge::to(function.blocks.push(copy));
        }
        function.blocks[block].terminator = terminator;
    }
}
