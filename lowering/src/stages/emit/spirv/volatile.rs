//! Finds the loads that a target with `volatile_across_barriers` must not let a driver repeat after a barrier.

use cranelift_entity::{EntitySet, SecondaryMap};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{MemoryAccess, Op};
use tdgen::Description;

use crate::ir::{Function, Inst, Value};

/// The values that may be needed after a barrier, themselves or for what is computed from them.
/// In a function with barriers, any edge is taken to pass one.
pub fn crossing(description: &Description, function: &Function) -> EntitySet<Value> {
    let effects = |inst: &Inst| description.ops[inst.op].effects;
    let is_barrier = |inst: &Inst| effects(inst).convergent && effects(inst).writes;
    let mut crossing = EntitySet::new();
    if !description.values().is_some_and(|values| values.volatile_across_barriers) || !function.insts().any(is_barrier)
    {
        return crossing;
    }
    let (mut stretches, mut stretch) = (SecondaryMap::<Value, u32>::new(), 0);
    let (mut inputs, mut pending) = (SecondaryMap::<Value, &[Value]>::new(), Vec::new());
    for block in function.blocks.values() {
        stretch += 1;
        for inst in &block.insts {
            pending.extend(inst.operands.iter().filter(|&&operand| stretches[operand] != stretch));
            inst.results.iter().for_each(|&result| (stretches[result], inputs[result]) = (stretch, &inst.operands));
            stretch += u32::from(is_barrier(inst));
        }
        pending.extend(block.terminator.uses());
    }
    while let Some(value) = pending.pop() {
        if crossing.insert(value) {
            pending.extend(inputs[value]);
        }
    }
    crossing
}

/// Makes volatile each load that states how it accesses memory.
pub fn mark(code: &mut [Instruction]) {
    for operand in code.iter_mut().filter(|it| it.class.opcode == Op::Load).flat_map(|it| &mut it.operands) {
        if let Operand::MemoryAccess(access) = operand {
            *access |= MemoryAccess::VOLATILE;
        }
    }
}
