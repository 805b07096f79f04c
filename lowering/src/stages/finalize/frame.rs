//! Lays out a function's frame. From high addresses to low:
//!
//! ```text
//! incoming arguments      <- the stack pointer at the entry
//! frame slots
//! spill slots
//! saved registers         <- the base; the frame pointer too, if there is one
//! what `alloca` gives
//! outgoing arguments      <- the stack pointer
//! ```
//!
//! With the saved registers lowest, one instruction can open the frame and save the first two.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use tdgen::Description;
use tdgen::model::{Convention, CoreOp, RegisterId, Type};

use crate::ir::{Function, Inst, Place};
use crate::sequence::{Carriers, Typed};
use crate::{Error, Result};

pub struct Frame {
    pub carriers: Carriers,
    /// Each with its offset from the base.
    pub saved: Vec<(Typed, i64)>,
    /// From the base to the stack pointer of the entry.
    pub size: i64,
    pub outgoing: i64,
    /// Whether the stack pointer moves in the body, so that the frame pointer must hold the base.
    pub is_dynamic: bool,
    spills: BTreeMap<u32, i64>,
    slots: BTreeMap<i64, i64>,
    stack_pointer: RegisterId,
    frame_pointer: RegisterId,
}

/// What the body asks of the frame.
#[derive(Default)]
struct Needs {
    written: BTreeSet<RegisterId>,
    spills: BTreeMap<u32, i64>,
    /// The size and alignment of each.
    slots: BTreeMap<i64, (i64, i64)>,
    outgoing: i64,
    calls: bool,
    is_dynamic: bool,
}

/// An immediate that the op's signature bounds.
pub fn immediate(inst: &Inst, at: usize) -> i64 {
    inst.immediates.get(at).and_then(|datum| datum.int()?.try_into().ok()).unwrap_or(1)
}

fn align(offset: i64, alignment: i64) -> i64 {
    (offset as u64).next_multiple_of(alignment.max(1) as u64) as i64
}

impl Frame {
    pub fn new(description: &Description, convention: &Convention, function: &Function) -> Result<Frame> {
        let mut frame = Frame {
            carriers: Carriers::new(description),
            saved: Vec::new(),
            size: 0,
            outgoing: 0,
            is_dynamic: false,
            spills: BTreeMap::new(),
            slots: BTreeMap::new(),
            stack_pointer: convention.stack_pointer,
            frame_pointer: convention.frame_pointer,
        };
        let mut needs = Needs::default();
        function.insts().try_for_each(|inst| frame.note(description, function, inst, &mut needs))?;
        let stack_alignment = i64::from(convention.stack_alignment);

        for (register, bits) in registers_to_save(description, convention, &needs) {
            let ty = frame.carrier(description, register, bits).map_err(|text| Error::new(&function.location, text))?;
            let offset = frame.take(ty.bytes().into(), ty.bytes().into());
            frame.saved.push(((register, ty), offset));
        }
        for (&number, &size) in needs.spills.iter().sorted_by_key(|&(_, size)| size) {
            let offset = frame.take(size, size.min(stack_alignment));
            frame.spills.insert(number, offset);
        }
        for (&number, &(size, alignment)) in needs.slots.iter().sorted_by_key(|&(_, slot)| slot) {
            // The address of an over-aligned slot is rounded down, into the padding below it.
            let padding = (alignment - stack_alignment).max(0);
            let offset = frame.take(size.max(1) + padding, alignment.min(stack_alignment));
            frame.slots.insert(number, offset + padding);
        }
        frame.size = align(frame.size, stack_alignment);
        frame.outgoing = align(needs.outgoing, stack_alignment);
        frame.is_dynamic = needs.is_dynamic;
        Ok(frame)
    }

    fn take(&mut self, size: i64, alignment: i64) -> i64 {
        let offset = align(self.size, alignment);
        self.size = offset + size;
        offset
    }

    fn note(&self, description: &Description, function: &Function, inst: &Inst, needs: &mut Needs) -> Result<()> {
        let core = description.ops[inst.op].core;
        let first_written = if core == Some(CoreOp::Move) { 1 } else { inst.operands.len() };
        needs.written.extend(inst.places.iter().skip(first_written).filter_map(|place| place.register()));
        match core {
            Some(CoreOp::Move) => {
                let size = i64::from(self.moved_type(description, inst)?.bytes());
                for place in &inst.places {
                    match *place {
                        Place::Spill(number) => {
                            _ = needs.spills.entry(number).and_modify(|it| *it = size.max(*it)).or_insert(size)
                        }
                        Place::Outgoing(offset) => needs.outgoing = needs.outgoing.max(i64::from(offset) + size),
                        _ => {}
                    }
                }
            }
            Some(CoreOp::Call | CoreOp::CallIndirect | CoreOp::Assembly) => {
                needs.calls = true;
                // An argument that is poison has no move, but the callee still owns its place.
                for (&operand, place) in inst.operands.iter().zip(&inst.places) {
                    if let Place::Outgoing(offset) = *place {
                        needs.outgoing = needs.outgoing.max((offset + function.values[operand].bytes()).into());
                    }
                }
            }
            Some(CoreOp::FrameSlot) => {
                _ = needs.slots.insert(immediate(inst, 0), (immediate(inst, 1), immediate(inst, 2)))
            }
            Some(CoreOp::Alloca | CoreOp::StackRestore) => needs.is_dynamic = true,
            _ => {}
        }
        Ok(())
    }

    /// Whether the instruction can run only while the frame is open.
    pub fn is_needed_by(&self, description: &Description, inst: &Inst) -> bool {
        let is_in_frame = |place: &Place| match place {
            Place::Register(register) => self.saved.iter().any(|((saved, _), _)| saved == register),
            _ => *place != Place::Nowhere,
        };
        let uses_stack = !matches!(description.ops[inst.op].core, None | Some(CoreOp::Move | CoreOp::Trap));
        uses_stack || inst.places.iter().any(is_in_frame)
    }

    pub fn is_empty(&self) -> bool {
        self.size + self.outgoing == 0
    }

    fn carrier(&self, description: &Description, register: RegisterId, bits: u32) -> Result<Type, String> {
        let class = description.registers[register].class;
        let name = &description.register_classes[class].name;
        self.carriers
            .of(class, bits)
            .ok_or_else(|| format!("the target has no `spill` sequence for {bits} bits of `{name}`"))
    }

    /// The type that a `move` is made as.
    pub fn moved_type(&self, description: &Description, inst: &Inst) -> Result<Type> {
        let register = inst.places.iter().find_map(|place| place.register()).unwrap_or(self.stack_pointer);
        self.carrier(description, register, immediate(inst, 0) as u32).map_err(|text| Error::new(&inst.location, text))
    }

    /// The register and offset that reach `offset` from the base, in the body.
    fn reach(&self, offset: i64) -> (RegisterId, i64) {
        if self.is_dynamic { (self.frame_pointer, offset) } else { (self.stack_pointer, offset + self.outgoing) }
    }

    pub fn address(&self, place: Place) -> Option<(RegisterId, i64)> {
        match place {
            Place::Spill(number) => Some(self.reach(*self.spills.get(&number)?)),
            Place::Incoming(offset) => Some(self.reach(self.size + i64::from(offset))),
            Place::Outgoing(offset) => Some((self.stack_pointer, offset.into())),
            Place::Register(_) | Place::Nowhere => None,
        }
    }

    pub fn slot_address(&self, number: i64) -> Option<(RegisterId, i64)> {
        Some(self.reach(*self.slots.get(&number)?))
    }

    /// The register and offset that give the stack pointer of the entry, in the body.
    pub fn top(&self) -> (RegisterId, i64) {
        self.reach(self.size)
    }
}

/// Each with the bits to save. A frame pointer and the return address come first, and make the frame record.
fn registers_to_save(description: &Description, convention: &Convention, needs: &Needs) -> Vec<(RegisterId, u32)> {
    let whole = |register: RegisterId| {
        let types = &description.register_classes[description.registers[register].class].types;
        (register, types.iter().map(|ty| ty.size()).max().unwrap_or(0))
    };
    let is_written = |register: &&RegisterId| needs.written.contains(register);
    let record =
        [(convention.frame_pointer, needs.is_dynamic), (convention.return_address, needs.is_dynamic || needs.calls)];
    let record = record.into_iter().filter_map(|(register, is_needed)| is_needed.then_some(register));
    let low = convention.preserved_low.iter().filter(is_written).map(|&it| (it, convention.preserved_low_bits));
    record.chain(convention.preserved.iter().filter(is_written).copied()).map(whole).chain(low).collect()
}
