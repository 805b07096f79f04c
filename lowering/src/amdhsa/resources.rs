//! What a kernel takes of a compute unit, and how many of its waves fit there at once.

use std::fmt;

use tdgen::Description;
use tdgen::model::{AddressSpace, CodeObject, CoreOp, Datum, Gpu, RegisterClassId};

use super::Preloads;
use crate::ir::Function;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Resources {
    pub vector_registers: u32,
    /// Without those that have names of their own.
    pub scalar_registers: u32,
    /// For each workgroup.
    pub workgroup_bytes: u64,
    /// For each work item.
    pub private_bytes: u64,
    /// How many waves one SIMD can hold.
    pub occupancy: u32,
}

impl Resources {
    /// The registers are known once they are allocated.
    pub fn of(description: &Description, function: &Function) -> Resources {
        let preloads = Preloads::of(description, function);
        let ids = preloads.numbers.iter().filter(|it| it.0.work_item_dimension().is_some());
        let vector_registers = ids.map(|&(_, number)| number + 1).max().unwrap_or(1);
        let mut used = Resources { vector_registers, scalar_registers: preloads.scalar_count, ..Resources::default() };
        for inst in function.insts() {
            if let (true, &[Datum::Int(space), Datum::Int(size)]) =
                (description.is(inst.op, CoreOp::Reserve), &inst.immediates[..])
            {
                let is_private = space == AddressSpace::Private as i128;
                let bytes = if is_private { &mut used.private_bytes } else { &mut used.workgroup_bytes };
                *bytes = (*bytes).max(size.try_into().unwrap_or(u64::MAX));
            }
            for held in inst.registers(description, function) {
                let (class, end) = (&description.register_classes[held.file], held.numbers.end);
                if class.per_lane {
                    used.vector_registers = used.vector_registers.max(end);
                } else if class.copyable && description.code_object().is_some_and(|it| end <= it.ordinary_scalars) {
                    used.scalar_registers = used.scalar_registers.max(end);
                }
            }
        }
        used.occupancy = description.code_object().map_or(1, |unit| used.waves(unit, waves_of(description, function)));
        used
    }

    fn waves(&self, unit: &CodeObject, waves_of_workgroup: u32) -> u32 {
        let by_vectors = unit.vector_pool / self.vector_registers.next_multiple_of(unit.vector_granule);
        let scalars = (self.scalar_registers + unit.special_scalars).next_multiple_of(SCALAR_GRANULE).max(1);
        let workgroups = u64::from(unit.workgroup_pool) / self.workgroup_bytes.max(1);
        let by_memory = (workgroups * u64::from(waves_of_workgroup)).div_ceil(unit.simds.into());
        let by_scalars = unit.scalar_pool.map_or(u32::MAX, |pool| pool / scalars);
        unit.max_waves.min(by_vectors).min(by_scalars).min(by_memory.try_into().unwrap_or(u32::MAX))
    }

    pub(crate) fn check(&self, description: &Description, function: &Function) -> Result<()> {
        let (Some(unit), Some(target)) = (description.code_object(), description.target()) else { return Ok(()) };
        let needs = [
            (self.workgroup_bytes, unit.workgroup_limit, "workgroup memory (LDS)"),
            (self.private_bytes, unit.private_limit, "private memory (scratch) for each work item"),
        ];
        needs.into_iter().find(|&(bytes, limit, _)| bytes > limit.into()).map_or(Ok(()), |(bytes, limit, what)| {
            let (kernel, chip) = (&function.name, &target.name);
            let message = format!("`{kernel}` needs {bytes} bytes of {what}, but `{chip}` has at most {limit}");
            Err(Error::new(&function.location, message))
        })
    }
}

const SCALAR_GRANULE: u32 = 16;

impl fmt::Display for Resources {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "vector registers {}, scalar registers {}, LDS {} bytes, scratch {} bytes, occupancy {} waves per SIMD",
            self.vector_registers, self.scalar_registers, self.workgroup_bytes, self.private_bytes, self.occupancy
        )
    }
}

/// The most work items that a launch may put in a workgroup.
pub fn workgroup_size(function: &Function) -> u32 {
    let stated = function.kernel.and_then(|kernel| kernel.block_size);
    stated.map_or(Gpu::MAX_WORKGROUP_SIZE, |size| size.into_iter().fold(1, u32::saturating_mul))
}

fn waves_of(description: &Description, function: &Function) -> u32 {
    workgroup_size(function).div_ceil(description.wave_size().unwrap_or(1)).max(1)
}

/// How many of a file's first registers a kernel may take. All waves of a workgroup must fit in one compute unit.
pub fn register_limit(description: &Description, function: &Function, file: RegisterClassId) -> u32 {
    let class = &description.register_classes[file];
    let free = class.members.iter().take_while(|&&it| !description.registers[it].reserved).count() as u32;
    description.code_object().filter(|_| class.per_lane).map_or(free, |unit| {
        let share = unit.vector_pool / waves_of(description, function).div_ceil(unit.simds);
        free.min(share / unit.vector_granule * unit.vector_granule)
    })
}
