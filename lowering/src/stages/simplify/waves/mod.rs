//! What `simplify` does only for a target that runs waves, where branches and 64-bit arithmetic are dear, and an
//! access wants a base for the whole wave with a 32-bit offset for each lane.

mod bounds;
mod flags;
mod merge;
mod narrow;
mod offsets;

pub(super) use merge::run as merge_accesses;
use tdgen::Description;
use tdgen::model::{CoreOp, Datum};

use super::loops::rotate;
use super::{branches, speculate};
use crate::ir::Function;

/// Leaves fewer branches, and loops that test at the bottom.
pub(super) fn straighten(description: &Description, function: &mut Function) {
    speculate::run(description, function);
    flags::run(description, function);
    branches::run(description, function);
    rotate::run(description, function);
    speculate::run(description, function);
}

/// Computes in 32 bits whatever fits them.
pub(super) fn shorten(description: &Description, function: &mut Function) {
    let bounds = bounds::find(description, function);
    offsets::run(description, function, &bounds);
    narrow::run(description, function, &bounds);
    function.remove_unused(description);
    use_launch(description, function);
}

fn use_launch(description: &Description, function: &mut Function) {
    let Some([x, y, z]) = function.kernel.and_then(|kernel| kernel.block_size) else { return };
    let is_one_wave = description.wave_size().is_some_and(|lanes| x.saturating_mul(y).saturating_mul(z) <= lanes);
    for inst in function.blocks.values_mut().flat_map(|block| &mut block.insts) {
        match description.ops[inst.op].core {
            Some(CoreOp::Barrier) if is_one_wave => inst.op = description.core(CoreOp::SoleWaveBarrier),
            Some(CoreOp::WorkItemId) if (y, z) == (1, 1) && inst.immediates[0] == Datum::Int(0) => {
                inst.op = description.core(CoreOp::SoleWorkItemId);
                inst.immediates.remove(0);
            }
            _ => {}
        }
    }
}
