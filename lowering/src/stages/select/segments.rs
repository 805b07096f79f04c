//! Gives each slot, and each global in workgroup memory, a constant address in its segment.
//!
//! Leaves `const` for them, which instructions can take as offsets, and a `reserve` at the entry for each segment that a kernel uses.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tdgen::Description;
use tdgen::model::{AddressSpace, CoreOp, Datum};

use crate::Result;
use crate::amdhsa::Resources;
use crate::ir::{Block, Function, Global, Module};

#[derive(Default)]
struct Segment {
    size: u64,
}

impl Segment {
    /// Even an empty object has an address of its own.
    fn add(&mut self, size: u64, alignment: u64) -> u64 {
        let start = self.size.checked_next_multiple_of(alignment.max(1)).unwrap_or(u64::MAX);
        self.size = start.saturating_add(size.max(1));
        start
    }
}

pub(super) fn lay_out(description: &Description, module: &mut Module) -> Result<()> {
    let shared = module.globals.iter().filter(|global| global.space == AddressSpace::Workgroup);
    let shared: FxHashMap<&Arc<str>, &Global> = shared.map(|global| (&global.name, global)).collect();
    for function in module.functions.iter_mut().filter(|function| !function.is_declaration()) {
        lay_out_kernel(description, &shared, function);
        Resources::of(description, function).check(description, function)?;
    }
    Ok(())
}

fn lay_out_kernel(description: &Description, shared: &FxHashMap<&Arc<str>, &Global>, function: &mut Function) {
    let reserved = Resources::of(description, function);
    let mut workgroup = Segment { size: reserved.workgroup_bytes };
    let mut private = Segment { size: reserved.private_bytes };
    let mut placed = FxHashMap::default();
    for inst in function.blocks.values_mut().flat_map(|block| &mut block.insts) {
        let address = match (description.ops[inst.op].core, &inst.immediates[..]) {
            (Some(CoreOp::Slot), &[Datum::Int(size), Datum::Int(alignment)]) => {
                private.add(size as u64, alignment as u64)
            }
            (Some(CoreOp::Address), [Datum::Text(name)]) => match shared.get(name) {
                Some(it) => *placed.entry(&it.name).or_insert_with(|| workgroup.add(it.size, it.alignment)),
                None => continue,
            },
            _ => continue,
        };
        let address = function.values[inst.results[0]].signed(address.into());
        (inst.op, inst.immediates) = (description.core(CoreOp::Const), [Datum::Int(address)].into());
    }
    let grown = [
        (AddressSpace::Private, private.size, reserved.private_bytes),
        (AddressSpace::Workgroup, workgroup.size, reserved.workgroup_bytes),
    ];
    for (space, size, _) in grown.into_iter().filter(|&(_, size, before)| size > before) {
        let immediates = [Datum::Int(space as i128), Datum::Int(size.into())];
        let location = function.location.clone();
        let inst = function.make_inst(description.core(CoreOp::Reserve), &[], &immediates, &[], &location);
        function.blocks[Block::ENTRY].insts.insert(0, inst);
    }
}
