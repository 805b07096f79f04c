//! The registers that an allocated instruction reads and writes, where values may span several and classes may overlap.

use std::ops::Range;

use tdgen::Description;
use tdgen::model::RegisterClassId;

use super::{Function, Inst};

/// A register file, and a number in it.
pub type PhysicalRegister = (RegisterClassId, u32);

/// Those of one port.
#[derive(Clone, Debug)]
pub struct HeldRegisters {
    pub file: RegisterClassId,
    pub numbers: Range<u32>,
    pub is_written: bool,
}

impl HeldRegisters {
    pub fn each(&self) -> impl Iterator<Item = PhysicalRegister> + use<> {
        let file = self.file;
        self.numbers.clone().map(move |number| (file, number))
    }

    pub fn contains(&self, (file, number): PhysicalRegister) -> bool {
        file == self.file && self.numbers.contains(&number)
    }

    /// Whether the order of the two accesses matters.
    pub fn depends_on(&self, other: &HeldRegisters) -> bool {
        (self.is_written || other.is_written) && self.each().any(|register| other.contains(register))
    }
}

impl Inst {
    /// Of each operand, and then of each result.
    pub fn registers(&self, description: &Description, function: &Function) -> impl Iterator<Item = HeldRegisters> {
        let values = self.operands.iter().map(|it| (it, false)).chain(self.results.iter().map(|it| (it, true)));
        values.zip(&self.places).filter_map(|((&value, is_written), place)| {
            let register = &description.registers[place.register()?];
            let numbers = register.number..register.number + description.span(register.class, function.values[value]);
            Some(HeldRegisters { file: description.register_file(register.class), numbers, is_written })
        })
    }

    /// The same, with the flags that it overwrites in passing.
    pub fn touched(&self, description: &Description, function: &Function) -> impl Iterator<Item = HeldRegisters> {
        let clobbered = description.ops[self.op].clobbers.iter();
        let clobbered = clobbered.map(|&file| HeldRegisters { file, numbers: 0..1, is_written: true });
        self.registers(description, function).chain(clobbered)
    }

    pub fn sets_execution_mask(&self, description: &Description) -> bool {
        let mut written = self.places.iter().skip(self.operands.len()).filter_map(|place| place.register());
        written.any(|register| Some(register) == description.execution_mask())
    }
}
