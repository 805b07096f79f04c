//! What a running op can touch: memory, symbols, and the stack memory of the function that it is in.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tdgen::model::{AddressSpace, Atomicity, CoreOp, Datum, Type};
use tdgen::semantics::{Byte, Concrete, Fault, Poison, World};

use super::kernel::Workgroup;
use super::memory::{Kind, Memory, UNWRITTEN};

pub struct ProgramWorld {
    pub memory: Memory,
    pub symbols: FxHashMap<Arc<str>, u64>,
    /// Stands for the running instruction.
    pub mark: Poison,
    pub frame: Frame,
    /// The program's standard output.
    pub printed: Vec<u8>,
    /// Set while a kernel runs.
    pub workgroup: Option<Workgroup>,
}

/// The stack memory of one call.
#[derive(Default)]
pub struct Frame {
    slots: FxHashMap<i128, u64>,
    allocas: Vec<u64>,
}

impl ProgramWorld {
    pub fn new() -> Self {
        ProgramWorld {
            memory: Memory::default(),
            symbols: FxHashMap::default(),
            mark: UNWRITTEN,
            frame: Frame::default(),
            printed: Vec::new(),
            workgroup: None,
        }
    }

    /// Frees the running function's stack memory, and goes back to its caller's.
    pub fn leave(&mut self, caller: Frame) {
        let Frame { slots, allocas } = std::mem::replace(&mut self.frame, caller);
        slots.into_values().chain(allocas).for_each(|address| self.memory.free(address));
    }

    pub fn symbol(&mut self, name: &Arc<str>) -> Result<u64, Fault> {
        if let Some(&address) = self.symbols.get(name) {
            return Ok(address);
        }
        let address = self.memory.allocate(Kind::Extern(name.clone()), 0)?;
        self.symbols.insert(name.clone(), address);
        Ok(address)
    }

    fn slot(&mut self, key: i128, size: i128) -> Result<u64, Fault> {
        if let Some(&address) = self.frame.slots.get(&key) {
            return Ok(address);
        }
        let address = self.memory.allocate(Kind::Stack, size as u64)?;
        self.frame.slots.insert(key, address);
        Ok(address)
    }

    fn alloca(&mut self, size: &Concrete) -> Result<u64, Fault> {
        let address = self.memory.allocate(Kind::Stack, size.defined("a size")?.try_into().unwrap_or(u64::MAX))?;
        self.frame.allocas.push(address);
        Ok(address)
    }

    /// A saved stack is the count of the allocations that it holds.
    fn restore(&mut self, saved: &Concrete) -> Result<(), Fault> {
        let kept =
            usize::try_from(saved.defined("a saved stack")?).ok().filter(|&kept| kept <= self.frame.allocas.len());
        let kept = kept.ok_or_else(|| Fault::Undefined("this is no saved stack, or one that is gone".into()))?;
        self.frame.allocas.drain(kept..).for_each(|address| self.memory.free(address));
        Ok(())
    }
}

impl World for ProgramWorld {
    fn poison(&self) -> Poison {
        self.mark
    }

    fn load(&mut self, address: u64, bytes: &mut [Byte]) -> Result<(), Fault> {
        let address = self.workgroup.as_ref().map_or(address, |workgroup| workgroup.resolve(address));
        self.memory.load(address, bytes)?;
        self.watch(address, bytes.len(), false)
    }

    fn store(&mut self, address: u64, bytes: &[Byte]) -> Result<(), Fault> {
        let address = self.workgroup.as_ref().map_or(address, |workgroup| workgroup.resolve(address));
        self.memory.store(address, bytes)?;
        self.watch(address, bytes.len(), true)
    }

    fn atomically(&mut self, how: Option<Atomicity>) {
        self.workgroup.iter_mut().for_each(|workgroup| workgroup.atomicity = how);
    }

    fn aperture(&self, space: AddressSpace) -> u64 {
        self.workgroup.as_ref().map_or(0, |workgroup| workgroup.segments.aperture(space))
    }

    fn enter_lane(&mut self, lane: u32) {
        self.workgroup.iter_mut().for_each(|workgroup| workgroup.enter_lane(lane, &mut self.frame));
    }

    fn perform(
        &mut self,
        op: CoreOp,
        operands: &[&Concrete],
        immediates: &[Datum],
        result: Option<Type>,
    ) -> Result<Option<Concrete>, Fault> {
        let address = match (op, operands, immediates) {
            (CoreOp::Address | CoreOp::ExternAddress | CoreOp::ThreadAddress, _, [Datum::Text(name)]) => {
                self.symbol(name)?
            }
            (CoreOp::Slot, _, [Datum::Int(size), _]) => self.slot(self.mark.0.into(), *size)?,
            (CoreOp::FrameSlot, _, [Datum::Int(number), Datum::Int(size), _]) => self.slot(*number, *size)?,
            (CoreOp::Alloca, [size], _) => self.alloca(size)?,
            (CoreOp::StackArguments, ..) => {
                return Err(Fault::Unknown("the interpreter cannot read variadic arguments".into()));
            }
            (CoreOp::StackSave, ..) => self.frame.allocas.len() as u64,
            (CoreOp::StackRestore, [saved], _) => return self.restore(saved).map(|()| None),
            _ => return self.perform_in_kernel(op, operands, immediates, result),
        };
        Ok(result.map(|ty| Concrete::from_bits(ty, address.into())))
    }
}
