//! Opens and closes the frame, with the directives that let an unwinder find the caller from any instruction.

use std::mem;

use cranelift_entity::SecondaryMap;
use itertools::Itertools;
use tdgen::model::{CoreOp, Datum, RegisterId, SequenceRole};

use super::expand::Expander;
use super::extent::Extent;
use super::frame::{Frame, immediate};
use super::pairs::Transfer;
use crate::Result;
use crate::ir::{Block, Cfg};
use crate::sequence::Typed;

impl Expander<'_> {
    pub fn open_and_close_frame(&mut self, extent: &Extent) -> Result<()> {
        self.location = self.function.location.clone();
        for &block in &extent.openings {
            self.prologue()?;
            self.prepend_code(block);
        }
        for &block in &extent.closings {
            self.location = self.function.blocks[block].location.clone();
            self.epilogue()?;
            self.function.blocks[block].insts.append(&mut self.code);
        }
        Ok(())
    }

    /// Directives hold in the order of the code, so a block that starts otherwise than the one above it ends says so.
    pub fn restate_frame(&mut self) {
        let mut starts_open = SecondaryMap::<Block, bool>::new();
        let mut ends_open = starts_open.clone();
        for block in Cfg::reverse_postorder(self.function) {
            let data = &self.function.blocks[block];
            let last = data.insts.iter().rfind(|inst| self.description.is(inst.op, CoreOp::UnwindFrame));
            ends_open[block] = last.map_or(starts_open[block], |directive| immediate(directive, 1) != 0);
            data.terminator.edges().iter().for_each(|edge| starts_open[edge.block] = ends_open[block]);
        }
        for (above, block) in self.function.blocks.keys().tuple_windows() {
            match (ends_open[above], starts_open[block]) {
                (false, true) => {
                    self.describe_top(self.frame.top());
                    self.describe_saves();
                }
                (true, false) => self.describe_closed(),
                _ => continue,
            }
            self.prepend_code(block);
        }
    }

    fn prepend_code(&mut self, block: Block) {
        self.function.blocks[block].insts.splice(0..0, mem::take(&mut self.code));
    }

    fn prologue(&mut self) -> Result<()> {
        let (frame, convention) = (self.frame, self.convention);
        let stack_pointer = convention.stack_pointer;
        let pushed = self.try_push();
        if pushed == 0 {
            self.offset(stack_pointer, stack_pointer, -frame.size)?;
        }
        self.describe_top((stack_pointer, frame.size));
        self.transfer_saved(&frame.saved[pushed..], true)?;
        self.describe_saves();
        if frame.is_dynamic {
            self.offset(convention.frame_pointer, stack_pointer, 0)?;
        }
        self.offset(stack_pointer, stack_pointer, -frame.outgoing)?;
        if frame.top() != (stack_pointer, frame.size) {
            self.describe_top(frame.top());
        }
        Ok(())
    }

    fn epilogue(&mut self) -> Result<()> {
        let (frame, stack_pointer) = (self.frame, self.convention.stack_pointer);
        // The pop comes last, but decides which registers are left to load before it.
        let popped = self.try_pop();
        let pop = mem::take(&mut self.code);
        let (base, top) = frame.top();
        if frame.top() != (stack_pointer, frame.size) {
            self.offset(stack_pointer, base, top - frame.size)?;
            self.describe_top((stack_pointer, frame.size));
        }
        self.transfer_saved(&frame.saved[popped..], false)?;
        self.code.extend(pop);
        if popped == 0 {
            self.offset(stack_pointer, stack_pointer, frame.size)?;
        }
        self.describe_closed();
        Ok(())
    }

    /// Opens the frame and saves its first registers in one go. Returns how many, or 0 if the target cannot.
    fn try_push(&mut self) -> usize {
        let (top, size) = ([self.pointer(self.convention.stack_pointer)], self.frame.size);
        first_saves(self.frame, |values| {
            let role = if values.len() == 2 { SequenceRole::PushPair } else { SequenceRole::Push };
            self.try_sequence(role, &[values, &top].concat(), &[-size], &top)
        })
    }

    fn try_pop(&mut self) -> usize {
        let (top, size) = ([self.pointer(self.convention.stack_pointer)], self.frame.size);
        first_saves(self.frame, |values| {
            let role = if values.len() == 2 { SequenceRole::PopPair } else { SequenceRole::Pop };
            self.try_sequence(role, &top, &[size], &[values, &top].concat())
        })
    }

    fn transfer_saved(&mut self, saved: &[(Typed, i64)], is_store: bool) -> Result<()> {
        let base = self.convention.stack_pointer;
        self.transfer_all(saved.iter().map(|&(value, offset)| Transfer { value, base, offset, is_store }))
    }

    fn describe_top(&mut self, (register, offset): (RegisterId, i64)) {
        self.directive(CoreOp::UnwindFrame, register, Some(offset));
    }

    fn describe_closed(&mut self) {
        self.describe_top((self.convention.stack_pointer, 0));
        for &((register, _), _) in &self.frame.saved {
            self.directive(CoreOp::UnwindRestored, register, None);
        }
    }

    fn describe_saves(&mut self) {
        for &((register, _), offset) in &self.frame.saved {
            self.directive(CoreOp::UnwindSaved, register, Some(offset - self.frame.size));
        }
    }

    /// A class without DWARF numbers gets none.
    fn directive(&mut self, op: CoreOp, register: RegisterId, offset: Option<i64>) {
        let register = &self.description.registers[register];
        let Some(first) = self.description.register_classes[register.class].dwarf else { return };
        let numbers = [Some(i64::from(first) + i64::from(register.number)), offset];
        let immediates: Vec<Datum> = numbers.into_iter().flatten().map(|number| Datum::Int(number.into())).collect();
        self.code.push(self.function.make_inst(self.description.core(op), &[], &immediates, &[], &self.location));
    }
}

/// Offers the first two saved registers, and then the first alone. Returns how many were accepted.
fn first_saves(frame: &Frame, mut accept: impl FnMut(&[Typed]) -> bool) -> usize {
    let values: Vec<Typed> = frame.saved.iter().take(2).map(|&(value, _)| value).collect();
    (1..=values.len()).rev().find(|&count| accept(&values[..count])).unwrap_or(0)
}
