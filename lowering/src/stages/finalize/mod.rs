//! Builds the frame, turns moves into instructions, and lays the blocks out.
//!
//! Needs allocated registers, and the target's sequences. Leaves what `ir::place` describes.

mod expand;
mod extent;
mod flow;
mod frame;
mod hazards;
mod layout;
mod pairs;
mod prologue;
mod reach;
mod tail_calls;
mod tails;
mod waits;

use std::mem;

use indexmap::IndexMap;
use tdgen::Description;
use tdgen::model::CoreOp;

pub(crate) use layout::thread_jumps;
pub(crate) use reach::Distances;

use crate::ir::{Block, Function, Place, Terminator};
use crate::{Error, Result};
use expand::Expander;
use extent::Extent;
use frame::Frame;

pub fn run(description: &Description, function: &mut Function) -> Result<()> {
    if function.is_declaration() {
        return Ok(());
    }
    if description.execution_mask().is_some() {
        return finish_waves(description, function);
    }
    let target = description.target().zip(description.convention());
    let target = target.ok_or_else(|| Error::new(&function.location, "there is no target with registers"))?;
    // The program may have been edited since `allocate`.
    crate::stages::allocate::check_places(description, function)?;
    strip(description, function);
    layout::thread_jumps(function);
    let jumps = if function.keeps_size { tail_calls::take(description, target.1, function) } else { Vec::new() };
    let frame = Frame::new(description, target.1, function)?;
    let mut extent = Extent::new(description, &frame, function);
    if function.keeps_size {
        tails::merge(function, &mut extent, &jumps.iter().map(|&(block, _)| block).collect());
    }
    let mut expander = Expander::new(description, target, &frame, function);
    expander.expand_blocks()?;
    expander.open_and_close_frame(&extent)?;
    jumps.into_iter().for_each(|(block, call)| function.blocks[block].insts.push(call));
    if function.keeps_size {
        layout::thread_jumps(function);
    }

    layout::arrange(description, function);
    reach::relax(description, function);
    Expander::new(description, target, &frame, function).restate_frame();
    use_placeholders(description, function);
    Ok(())
}

/// A kernel has no frame, and `allocate` has spelled its moves out.
fn finish_waves(description: &Description, function: &mut Function) -> Result<()> {
    strip(description, function);
    layout::thread_jumps(function);
    layout::arrange(description, function);
    waits::insert(description, function)?;
    hazards::resolve(description, function)?;
    reach::relax(description, function);
    use_placeholders(description, function);
    Ok(())
}

/// Removes what only the SSA form needed.
fn strip(description: &Description, function: &mut Function) {
    for (block, data) in &mut function.blocks {
        if block != Block::ENTRY {
            data.parameters.clear();
        }
        data.insts.retain(|inst| inst.makes_code(description));
        data.terminator.edges_mut().iter_mut().for_each(|edge| edge.arguments.clear());
    }
}

/// Blocks have been copied and values' definitions removed, so every operand gets a value that is always there.
pub(crate) fn use_placeholders(description: &Description, function: &mut Function) {
    let mut placeholders = IndexMap::new();
    let mut blocks = mem::take(&mut function.blocks);
    for data in blocks.values_mut() {
        let returned = if let Terminator::Return(values) = &mut data.terminator { &mut values[..] } else { &mut [] };
        for value in data.insts.iter_mut().flat_map(|inst| &mut inst.operands).chain(returned) {
            let (ty, op) = (function.values[*value], description.core(CoreOp::Placeholder));
            let location = function.location.clone();
            *value =
                placeholders.entry(ty).or_insert_with(|| function.make_inst(op, &[], &[], &[ty], &location)).results[0];
        }
    }
    placeholders.values_mut().for_each(|inst| inst.places.push(Place::Nowhere));
    blocks[Block::ENTRY].insts.splice(0..0, placeholders.into_values());
    function.blocks = blocks;
}
