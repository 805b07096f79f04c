//! Stores registers on the stack and loads them back, two at a time where the target can.

use tdgen::model::{CoreOp, RegisterId, SequenceRole};

use super::expand::Expander;
use crate::Result;
use crate::ir::{Inst, Place};
use crate::sequence::Typed;

#[derive(Clone, Copy)]
pub struct Transfer {
    pub value: Typed,
    pub base: RegisterId,
    pub offset: i64,
    pub is_store: bool,
}

impl Transfer {
    fn is_followed_by(&self, next: &Transfer) -> bool {
        (self.is_store, self.base, self.value.1) == (next.is_store, next.base, next.value.1)
            && self.offset + i64::from(self.value.1.bytes()) == next.offset
            && (self.is_store || self.value.0 != next.value.0)
    }
}

impl Expander<'_> {
    /// `None` unless `inst` is a move between a register and the stack.
    pub fn transfer_of(&self, inst: &Inst) -> Option<Transfer> {
        let (register, stack, is_store) = match inst.places[..] {
            _ if !self.description.is(inst.op, CoreOp::Move) => return None,
            [Place::Register(register), to] => (register, to, true),
            [from, Place::Register(register)] => (register, from, false),
            _ => return None,
        };
        let (base, offset) = self.frame.address(stack)?;
        Some(Transfer {
            value: (register, self.frame.moved_type(self.description, inst).ok()?),
            base,
            offset,
            is_store,
        })
    }

    pub fn transfer(&mut self, Transfer { value, base, offset, is_store }: Transfer) -> Result<()> {
        match is_store {
            true => self.sequence(SequenceRole::Spill, &[value, self.pointer(base)], &[offset], &[]),
            false => self.sequence(SequenceRole::Reload, &[self.pointer(base)], &[offset], &[value]),
        }
    }

    pub fn try_paired_moves(&mut self, first: &Inst, second: &Inst) -> bool {
        self.transfer_of(first)
            .zip(self.transfer_of(second))
            .is_some_and(|(first, second)| self.try_pair(first, second))
    }

    fn try_pair(&mut self, first: Transfer, second: Transfer) -> bool {
        let (low, high) = if first.offset < second.offset { (first, second) } else { (second, first) };
        let base = self.pointer(low.base);
        low.is_followed_by(&high)
            && match low.is_store {
                true => self.try_sequence(SequenceRole::SpillPair, &[low.value, high.value, base], &[low.offset], &[]),
                false => self.try_sequence(SequenceRole::ReloadPair, &[base], &[low.offset], &[low.value, high.value]),
            }
    }

    pub fn transfer_all(&mut self, transfers: impl IntoIterator<Item = Transfer>) -> Result<()> {
        let mut transfers = transfers.into_iter().peekable();
        while let Some(transfer) = transfers.next() {
            if transfers.next_if(|&next| self.try_pair(transfer, next)).is_none() {
                self.transfer(transfer)?;
            }
        }
        Ok(())
    }
}
