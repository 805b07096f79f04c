//! Replaces moves, and the ops that use the stack, by the target's sequences.

use std::mem;

use rustc_hash::FxHashMap;
use tdgen::Description;
use tdgen::model::{Convention, CoreOp, Datum, RegisterId, SequenceRole, Target, Type};

use super::frame::{Frame, immediate};
use crate::ir::{Function, Inst, Location, Place, Value};
use crate::sequence::{Request, Typed};
use crate::{Error, Result};

/// Collects instructions in `code`.
pub struct Expander<'a> {
    pub description: &'a Description,
    pub target: &'a Target,
    pub convention: &'a Convention,
    pub frame: &'a Frame,
    pub function: &'a mut Function,
    pub code: Vec<Inst>,
    pub location: Location,
    /// An operand's value only gives its type, so one serves for each.
    operands: FxHashMap<Type, Value>,
}

impl<'a> Expander<'a> {
    pub fn new(
        description: &'a Description,
        (target, convention): (&'a Target, &'a Convention),
        frame: &'a Frame,
        function: &'a mut Function,
    ) -> Self {
        let location = function.location.clone();
        Expander {
            description,
            target,
            convention,
            frame,
            function,
            code: Vec::new(),
            location,
            operands: FxHashMap::default(),
        }
    }

    pub fn expand_blocks(&mut self) -> Result<()> {
        for block in self.function.blocks.keys() {
            let mut insts = mem::take(&mut self.function.blocks[block].insts).into_iter().peekable();
            self.code.reserve(insts.len());
            while let Some(inst) = insts.next() {
                self.location = inst.location.clone();
                if insts.next_if(|next| self.try_paired_moves(&inst, next)).is_none() {
                    self.expand(inst)?;
                }
            }
            self.function.blocks[block].insts = mem::take(&mut self.code);
        }
        Ok(())
    }

    fn expand(&mut self, inst: Inst) -> Result<()> {
        use Place::Register;
        let stack_pointer = self.convention.stack_pointer;
        let stack_alignment = i64::from(self.convention.stack_alignment);
        match (self.description.ops[inst.op].core, &inst.places[..]) {
            (Some(CoreOp::Move), &[Register(from), Register(to)]) => {
                let ty = self.frame.moved_type(self.description, &inst)?;
                self.sequence(SequenceRole::Copy, &[(from, ty)], &[], &[(to, ty)])
            }
            (Some(CoreOp::Move), _) => self.transfer(self.transfer_of(&inst).ok_or_else(|| self.misplaced(&inst))?),
            (Some(CoreOp::FrameSlot), &[Register(address)]) => {
                let (base, offset) =
                    self.frame.slot_address(immediate(&inst, 0)).ok_or_else(|| self.misplaced(&inst))?;
                self.offset(address, base, offset)?;
                let alignment = immediate(&inst, 2);
                if alignment > stack_alignment { self.align(address, alignment) } else { Ok(()) }
            }
            (Some(CoreOp::Alloca), &[Register(size), Register(address)]) => {
                let operands = [self.pointer(stack_pointer), (size, self.function.values[inst.operands[0]])];
                self.sequence(SequenceRole::Reserve, &operands, &[], &[self.pointer(address)])?;
                self.align(address, immediate(&inst, 0).max(stack_alignment))?;
                self.offset(stack_pointer, address, -self.frame.outgoing)
            }
            (Some(CoreOp::StackSave), &[Register(saved)]) => self.offset(saved, stack_pointer, 0),
            (Some(CoreOp::StackArguments), &[Register(address)]) => {
                let (base, offset) = self.frame.top();
                self.offset(address, base, offset)
            }
            (Some(CoreOp::StackRestore), &[Register(saved)]) => self.offset(stack_pointer, saved, 0),
            (None | Some(CoreOp::Call | CoreOp::CallIndirect | CoreOp::Assembly | CoreOp::Trap), _) => {
                self.code.push(inst);
                Ok(())
            }
            _ => Err(self.misplaced(&inst)),
        }
    }

    fn misplaced(&self, inst: &Inst) -> Error {
        let name = self.description.op_name(inst.op);
        Error::new(&inst.location, format!("`{name}` is not as `allocate` would have left it"))
    }

    pub fn pointer(&self, register: RegisterId) -> Typed {
        (register, self.target.pointer)
    }

    pub fn offset(&mut self, sum: RegisterId, base: RegisterId, offset: i64) -> Result<()> {
        if sum == base && offset == 0 {
            return Ok(());
        }
        self.sequence(SequenceRole::Offset, &[self.pointer(base)], &[offset], &[self.pointer(sum)])
    }

    fn align(&mut self, address: RegisterId, alignment: i64) -> Result<()> {
        if alignment.count_ones() != 1 {
            return Err(Error::new(&self.location, format!("the alignment {alignment} is not a power of two")));
        }
        self.sequence(SequenceRole::Align, &[self.pointer(address)], &[alignment], &[self.pointer(address)])
    }

    pub fn sequence(
        &mut self,
        role: SequenceRole,
        operands: &[Typed],
        immediates: &[i64],
        results: &[Typed],
    ) -> Result<()> {
        if self.try_sequence(role, operands, immediates, results) {
            return Ok(());
        }
        let immediates: Vec<Datum> = immediates.iter().map(|&value| Datum::Int(value.into())).collect();
        Err(Request::new(role, operands, &immediates, results).missing(self.description, &self.location))
    }

    pub fn try_sequence(
        &mut self,
        role: SequenceRole,
        operands: &[Typed],
        immediates: &[i64],
        results: &[Typed],
    ) -> bool {
        let immediates: Vec<Datum> = immediates.iter().map(|&value| Datum::Int(value.into())).collect();
        let Some(steps) = Request::new(role, operands, &immediates, results).expand(self.description) else {
            return false;
        };
        for step in steps {
            let values = &mut self.function.values;
            self.code.push(Inst {
                op: step.op,
                operands: step
                    .operands
                    .iter()
                    .map(|&(_, ty)| *self.operands.entry(ty).or_insert_with(|| values.push(ty)))
                    .collect(),
                results: step.results.iter().map(|&(_, ty)| values.push(ty)).collect(),
                places: step
                    .operands
                    .iter()
                    .chain(&step.results)
                    .map(|&(register, _)| Place::Register(register))
                    .collect(),
                immediates: step.immediates,
                location: self.location.clone(),
            });
        }
        true
    }
}
