//! Runs a function whose registers are allocated, by its places alone, as `ir/place.rs` lays down.

use rustc_hash::FxHashMap;
use tdgen::model::{Convention, CoreOp, RegisterId, Type};
use tdgen::semantics::{Concrete, Fault};

use super::interpreter::{Callee, Interpreter, unreachable};
use super::memory::{Kind, UNWRITTEN};
use super::registers::Bytes;
use super::{address, libc};
use crate::ir::{Block, CallPlaces, Function, Inst, Place, Terminator};
use crate::{Error, Result, Stage};

const STACK_BYTES: u64 = 8 << 20;

/// The places of one call that are no registers, until `finalize` gives them addresses.
type StackPlaces = FxHashMap<Place, Bytes>;

impl<'a> Interpreter<'a> {
    fn convention(&self) -> Result<&'a Convention, Fault> {
        self.description.convention().ok_or(Fault::Unknown("there is no target".into()))
    }

    /// Calls a function whose one parameter is an address.
    pub fn start_in_places(&mut self, index: usize, argument: u64) -> Result<()> {
        let function = self.functions[index];
        let mut stack = StackPlaces::default();
        let mut prepare = || {
            let bottom = self.world.memory.allocate(Kind::Stack, STACK_BYTES)?;
            self.registers.write_value(self.convention()?.stack_pointer, &address(bottom + STACK_BYTES));
            let places = CallPlaces::new(self.description, &function.signature).map(|places| places.parameters);
            places.into_iter().flatten().for_each(|place| self.write(&mut stack, place, &address(argument)));
            Ok(())
        };
        prepare().map_err(|fault| self.explain(fault, &function.location))?;
        self.follow_places(index, stack)
    }

    fn follow_places(&mut self, index: usize, mut stack: StackPlaces) -> Result<()> {
        let function = self.functions[index];
        let at_entry = (self.stage == Stage::Finalize).then(|| self.registers.clone());
        let mut id = Block::ENTRY;
        loop {
            let block = &function.blocks[id];
            let mut taken = false;
            let jumps_away = at_entry.is_some() && block.ends_in_tail_call(self.description);
            for ((number, inst), count) in self.enter(index, id)?.zip(1..) {
                let link = self.description.convention().filter(|_| jumps_away && count == block.insts.len());
                let link = link.map(|it| (it.return_address, self.registers.read(it.return_address).to_vec()));
                taken = self.step(function, number, inst, &mut stack)?;
                // A tail call leaves the return address as it is.
                link.into_iter().for_each(|(register, bytes)| self.registers.write(register, &bytes, 8 * bytes.len()));
            }
            id = match &block.terminator {
                Terminator::Jump(edge) => edge.block,
                Terminator::Branch(_, edges) => edges[usize::from(!taken)].block,
                Terminator::Unreachable => return Err(unreachable(&block.location)),
                Terminator::Return(_) => {
                    let convention = self.convention().map_err(|fault| self.explain(fault, &block.location))?;
                    let link = convention.return_address;
                    let lost = at_entry.and_then(|before| {
                        let link = (self.registers.read(link) != before.read(link)).then_some(link);
                        self.registers.first_changed(&before, convention).or(link)
                    });
                    return lost.map_or(Ok(()), |register| {
                        let (name, register) = (&function.name, &self.description.registers[register].name);
                        Err(Error::new(&block.location, format!("`{name}` returns without restoring `{register}`")))
                    });
                }
            };
        }
    }

    /// Gives whether the instruction is a branch that is taken.
    fn step(&mut self, function: &Function, number: usize, inst: &Inst, stack: &mut StackPlaces) -> Result<bool> {
        let op = &self.description.ops[inst.op];
        match op.core {
            _ if inst.is_call(self.description) => self.call_in_places(function, number, inst, stack)?,
            Some(CoreOp::Move) => {
                let bits = inst.immediates[0].int().unwrap_or_default() as usize;
                let bytes = self.read_bytes(stack, inst.places[0], bits.div_ceil(8));
                self.write_bytes(stack, inst.places[1], bytes, bits);
            }
            Some(CoreOp::Placeholder) => {}
            _ if !inst.makes_code(self.description) => {}
            _ => {
                let (sources, targets) = inst.places.split_at(inst.operands.len());
                let operands = self.read_all(stack, sources, &function.types(&inst.operands));
                let results = self.execute(function, number, operands)?;
                if op.is_branch() {
                    let truth = results[0].defined("the condition of a branch");
                    return Ok(truth.map_err(|fault| self.explain(fault, &inst.location))? != 0);
                }
                targets.iter().zip(&results).for_each(|(&place, value)| self.write(stack, place, value));
            }
        }
        Ok(false)
    }

    fn call_in_places(&mut self, caller: &Function, number: usize, call: &Inst, stack: &mut StackPlaces) -> Result<()> {
        let location = &call.location;
        let convention = self.convention().map_err(|fault| self.explain(fault, location))?;
        let places = CallPlaces::of_call(self.description, caller, call)
            .ok_or_else(|| Error::new(location, "the calling convention has no place for these types"))?;
        let types = caller.types(&call.operands);
        let (address_type, argument_types) = types.split_at(types.len() - places.parameters.len());
        let target = self.read_all(stack, &call.places, address_type).pop();
        let callee = self.callee(call, target).map_err(|fault| self.explain(fault, location))?;
        if self.stage == Stage::Finalize {
            self.fetch_outgoing(convention, &places, argument_types, stack)
                .map_err(|fault| self.explain(fault, location))?;
        }
        self.registers.write_value(convention.return_address, &address(4 * number as u64));
        let before = self.registers.clone();
        match callee {
            Callee::Defined(callee) => {
                let incoming = places.parameters.iter().filter_map(|place| match *place {
                    Place::Outgoing(offset) => Some((Place::Incoming(offset), stack.remove(place)?)),
                    _ => None,
                });
                let incoming = incoming.collect();
                self.nest(caller, call, callee, |this| this.follow_places(callee, incoming))?;
            }
            Callee::Library(name) => {
                let arguments = self.read_all(stack, &places.parameters, argument_types);
                let results =
                    libc::call(self.description, &mut self.world, &name, arguments, &caller.types(&call.results))
                        .map_err(|fault| self.explain(fault, location))?;
                places.results.iter().zip(&results).for_each(|(&place, value)| self.write(stack, place, value));
            }
        }
        let results: Vec<RegisterId> = places.results.iter().filter_map(|place| place.register()).collect();
        self.registers.finish_call(&before, convention, &results);
        Ok(())
    }

    /// Reads a call's arguments from the real stack, which must be aligned.
    fn fetch_outgoing(
        &mut self,
        convention: &Convention,
        places: &CallPlaces,
        types: &[Type],
        stack: &mut StackPlaces,
    ) -> Result<(), Fault> {
        let pointer = self.read_all(stack, &[Place::Register(convention.stack_pointer)], &[Type::I64]);
        let pointer = pointer[0].defined("the stack pointer")? as u64;
        if !pointer.is_multiple_of(convention.stack_alignment.into()) {
            return Err(Fault::Undefined("the stack pointer is not aligned at a call".into()));
        }
        for (&place, ty) in places.parameters.iter().zip(types) {
            if let Place::Outgoing(offset) = place {
                let mut bytes = Bytes::from_elem(Ok(0), ty.bytes() as usize);
                self.world.memory.load(pointer.wrapping_add(offset.into()), &mut bytes)?;
                stack.insert(place, bytes);
            }
        }
        Ok(())
    }

    fn read_bytes(&self, stack: &StackPlaces, place: Place, count: usize) -> Bytes {
        let held = match place {
            Place::Register(register) => self.registers.read(register),
            _ => stack.get(&place).map_or(&[][..], |bytes| bytes),
        };
        held.iter().copied().chain(std::iter::repeat(Err(UNWRITTEN))).take(count).collect()
    }

    fn read_all(&self, stack: &StackPlaces, places: &[Place], types: &[Type]) -> Vec<Concrete> {
        let read =
            |(&place, &ty): (_, &Type)| Concrete::from_bytes(ty, &self.read_bytes(stack, place, ty.bytes() as usize));
        places.iter().zip(types).map(read).collect()
    }

    fn write_bytes(&mut self, stack: &mut StackPlaces, place: Place, bytes: Bytes, bits: usize) {
        match place {
            Place::Register(register) => self.registers.write(register, &bytes, bits),
            Place::Nowhere => {}
            _ => drop(stack.insert(place, bytes)),
        }
    }

    fn write(&mut self, stack: &mut StackPlaces, place: Place, value: &Concrete) {
        self.write_bytes(stack, place, value.to_bytes(), value.ty.size() as usize);
    }
}
