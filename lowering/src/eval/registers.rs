//! A target's registers as bytes, and what its convention says of them across a call.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use tdgen::Description;
use tdgen::model::{Convention, RegisterId};
use tdgen::semantics::{Byte, Concrete, Poison};

/// Marks what a call need not keep.
pub const CLOBBERED: Poison = Poison(1);

pub type Bytes = SmallVec<[Byte; 16]>;

#[derive(Clone)]
pub struct Registers {
    contents: SecondaryMap<RegisterId, Bytes>,
}

/// Stands for arbitrary bits. They are neither zeros nor ones, so that code which relies on either goes wrong.
fn noise(register: RegisterId, at: usize) -> u8 {
    0xa5 ^ (register.as_u32() as u8).wrapping_mul(2).wrapping_add((at as u8).wrapping_mul(0x34)) & 0x7e
}

/// Each register that a callee keeps, with how many of its low bytes.
fn kept(convention: &Convention) -> impl Iterator<Item = (RegisterId, usize)> {
    let whole = convention.preserved.iter().chain([&convention.stack_pointer, &convention.frame_pointer]);
    let low = convention.preserved_low.iter().map(|&register| (register, convention.preserved_low_bits as usize / 8));
    whole.map(|&register| (register, usize::MAX)).chain(low)
}

impl Registers {
    pub fn new(description: &Description) -> Registers {
        let mut contents = SecondaryMap::new();
        for (id, register) in &description.registers {
            let types = &description.register_classes[register.class].types;
            let width = types.iter().map(|ty| ty.bytes() as usize).max().unwrap_or(0);
            contents[id] = (0..width).map(|at| Ok(noise(id, at))).collect();
        }
        Registers { contents }
    }

    pub fn read(&self, register: RegisterId) -> &[Byte] {
        &self.contents[register]
    }

    /// Sets the low `bits`, and leaves the others arbitrary.
    pub fn write(&mut self, register: RegisterId, bytes: &[Byte], bits: usize) {
        for (at, byte) in self.contents[register].iter_mut().enumerate() {
            let mask = (0xff_u16 >> (8 - bits.saturating_sub(8 * at).min(8))) as u8;
            let given = bytes.get(at).filter(|_| mask != 0).copied().unwrap_or(Ok(0));
            *byte = given.map(|given| given & mask | noise(register, at) & !mask);
        }
    }

    pub fn write_value(&mut self, register: RegisterId, value: &Concrete) {
        self.write(register, &value.to_bytes(), value.ty.size() as usize);
    }

    /// The first register that a callee should have kept as it was `before`, but has not.
    pub fn first_changed(&self, before: &Registers, convention: &Convention) -> Option<RegisterId> {
        let differs =
            |&(id, count): &(_, usize)| !self.read(id).iter().take(count).eq(before.read(id).iter().take(count));
        kept(convention).find(differs).map(|(register, _)| register)
    }

    /// Leaves what a caller may rely on after a call: the `results`, and the kept registers as they were `before`.
    pub fn finish_call(&mut self, before: &Registers, convention: &Convention, results: &[RegisterId]) {
        for (_, bytes) in self.contents.iter_mut().filter(|(register, _)| !results.contains(register)) {
            bytes.fill(Err(CLOBBERED));
        }
        for (register, count) in kept(convention).filter(|(register, _)| !results.contains(register)) {
            self.contents[register]
                .iter_mut()
                .zip(before.read(register))
                .take(count)
                .for_each(|(to, from)| *to = *from);
        }
    }
}
