//! Decides where the frame is opened and closed, so that an early return need not pay for it.
//!
//! Once open, it stays open until the function returns.

use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use tdgen::Description;

use super::frame::Frame;
use crate::ir::{Block, BlockData, Edge, Function, Terminator};

/// The most copies of the prologue.
const MAX_OPENINGS: usize = 2;

#[derive(Default)]
pub struct Extent {
    /// The blocks that start with the prologue.
    pub openings: Vec<Block>,
    /// Those that end with the epilogue.
    pub closings: Vec<Block>,
}

impl Extent {
    /// Adds the blocks that open the frame, unless the entry does.
    pub fn new(description: &Description, frame: &Frame, function: &mut Function) -> Extent {
        if frame.is_empty() {
            return Extent::default();
        }
        let is_inside = inside(description, frame, function);
        let returns =
            function.blocks.keys().filter(|&it| matches!(function.blocks[it].terminator, Terminator::Return(_)));
        let (mut closings, spared): (Vec<_>, Vec<_>) = returns.partition(|&block| is_inside[block]);
        let outside: Vec<_> = function.blocks.keys().filter(|&block| !is_inside[block]).collect();
        let entered = outside.iter().flat_map(|&block| function.blocks[block].terminator.edges());
        let mut doors: IndexMap<_, _> =
            entered.filter(|edge| is_inside[edge.block]).map(|it| (it.block, it.block)).collect();
        if spared.is_empty() || doors.len() > MAX_OPENINGS {
            closings.extend(spared);
            return Extent { openings: vec![Block::ENTRY], closings };
        }
        for door in doors.values_mut() {
            let (terminator, location) = (Terminator::Jump(Edge::to(*door)), function.location.clone());
            *door = function.blocks.push(BlockData { terminator, location, ..BlockData::default() });
        }
        for block in outside {
            for edge in function.blocks[block].terminator.edges_mut() {
                edge.block = doors.get(&edge.block).copied().unwrap_or(edge.block);
            }
        }
        Extent { openings: doors.into_values().collect(), closings }
    }
}

/// The blocks that need the frame, and all that they lead to.
fn inside(description: &Description, frame: &Frame, function: &Function) -> SecondaryMap<Block, bool> {
    let needs_frame =
        |&block: &Block| function.blocks[block].insts.iter().any(|it| frame.is_needed_by(description, it));
    let mut pending: Vec<_> = function.blocks.keys().filter(needs_frame).collect();
    let mut is_inside = SecondaryMap::new();
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut is_inside[block], true) {
            pending.extend(function.blocks[block].terminator.edges().iter().map(|edge| edge.block));
        }
    }
    is_inside
}
