//! Tells the ids and sizes that were inlined into a kernel what the kernel states about its launch.

use smallvec::smallvec;
use tdgen::Description;
use tdgen::model::{CoreOp, Datum};

use crate::ir::Function;

pub(super) fn run(description: &Description, function: &mut Function) {
    let Some(kernel) = function.kernel else { return };
    for inst in function.blocks.values_mut().flat_map(|block| &mut block.insts) {
        let Some(&Datum::Int(axis @ 0..3)) = inst.immediates.first() else { continue };
        let axis = axis as usize;
        let mut tighten = |bound: u32| {
            inst.immediates[1] = inst.immediates[1].clone().min(bound.into());
            (inst.immediates[1] == Datum::Int(1)).then_some(0)
        };
        let known = match description.ops[inst.op].core {
            Some(CoreOp::WorkItemId) => tighten(kernel.work_item_bound(axis)),
            Some(CoreOp::WorkgroupId) => tighten(kernel.workgroup_bound(axis)),
            Some(CoreOp::WorkgroupSize) => kernel.block_size.map(|sizes| sizes[axis]),
            Some(CoreOp::WorkgroupCount) => kernel.grid_size.map(|sizes| sizes[axis]),
            _ => None,
        };
        if let Some(known) = known {
            (inst.op, inst.immediates) = (description.core(CoreOp::Const), smallvec![known.into()]);
        }
    }
}
