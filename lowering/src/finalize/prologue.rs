//! Opens and closes the frame, with the directives that let an unwinder find the caller from any instruction.

use std::mem;

use tdgen::model::{CoreOp, Datum, RegisterId, SequenceRole};

use super::expand::Expander;
use super::frame::Frame;
use super::pairs::Transfer;
use crate::Result;
use crate::ir::{Block, Terminator};
use crate::sequence::Typed;

impl Expander<'_> {
    pub fn open_and_close_frame(&mut self) -> Result<()> {
        if self.frame.size == 0 && self.frame.outgoing == 0 {
            return Ok(());
        }
        self.location = self.function.location.clone();
        self.prologue()?;
        self.prepend_code(Block::ENTRY);
        for block in self.function.blocks.keys() {
            if let Terminator::Return(_) = self.function.blocks[block].terminator {
                self.location = self.function.blocks[block].location.clone();
                self.epilogue()?;
                self.function.blocks[block].insts.append(&mut self.code);
            }
        }
        Ok(())
    }

    /// Directives hold in the order of the code, so what follows an epilogue must describe the frame again.
    pub fn restate_frame(&mut self) {
        let mut is_closed = false;
        for block in self.function.blocks.keys() {
            if is_closed && self.frame.size + self.frame.outgoing > 0 {
                self.describe_top(self.frame.top());
                self.describe_saves(&self.frame.saved);
                self.prepend_code(block);
            }
            is_closed = matches!(self.function.blocks[block].terminator, Terminator::Return(_));
        }
    }

    fn prepend_code(&mut self, block: Block) {
        self.function.blocks[block].insts.splice(0..0, mem::take(&mut self.code));
    }

    fn prologue(&mut self) -> Result<()> {
        let (frame, convention) = (self.frame, &self.target.convention);
        let stack_pointer = convention.stack_pointer;
        let pushed = self.try_push();
        if pushed == 0 {
            self.offset(stack_pointer, stack_pointer, -frame.size)?;
        }
        self.describe_top((stack_pointer, frame.size));
        self.transfer_saved(&frame.saved[pushed..], true)?;
        self.describe_saves(&frame.saved);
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
        let (frame, stack_pointer) = (self.frame, self.target.convention.stack_pointer);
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
        self.describe_top((stack_pointer, 0));
        for &((register, _), _) in &frame.saved {
            self.directive(CoreOp::UnwindRestored, register, None);
        }
        Ok(())
    }

    /// Opens the frame and saves its first registers in one go. Returns how many, or 0 if the target cannot.
    fn try_push(&mut self) -> usize {
        let (top, size) = ([self.pointer(self.target.convention.stack_pointer)], self.frame.size);
        first_saves(self.frame, |values| {
            let role = if values.len() == 2 { SequenceRole::PushPair } else { SequenceRole::Push };
            self.try_sequence(role, &[values, &top].concat(), &[-size], &top)
        })
    }

    fn try_pop(&mut self) -> usize {
        let (top, size) = ([self.pointer(self.target.convention.stack_pointer)], self.frame.size);
        first_saves(self.frame, |values| {
            let role = if values.len() == 2 { SequenceRole::PopPair } else { SequenceRole::Pop };
            self.try_sequence(role, &top, &[size], &[values, &top].concat())
        })
    }

    fn transfer_saved(&mut self, saved: &[(Typed, i64)], is_store: bool) -> Result<()> {
        let base = self.target.convention.stack_pointer;
        self.transfer_all(saved.iter().map(|&(value, offset)| Transfer { value, base, offset, is_store }))
    }

    fn describe_top(&mut self, (register, offset): (RegisterId, i64)) {
        self.directive(CoreOp::UnwindFrame, register, Some(offset));
    }

    fn describe_saves(&mut self, saved: &[(Typed, i64)]) {
        for &((register, _), offset) in saved {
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
