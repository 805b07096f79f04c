//! The registers that the allocator may use, and what a call does to each.

use cranelift_entity::SecondaryMap;
use tdgen::Description;
use tdgen::model::{RegisterClassId, RegisterId};

pub struct RegisterFile<'a> {
    description: &'a Description,
    usable: SecondaryMap<RegisterClassId, Vec<RegisterId>>,
    preserved_bits: SecondaryMap<RegisterId, u32>,
}

impl<'a> RegisterFile<'a> {
    pub fn new(description: &'a Description) -> Option<Self> {
        let convention = description.convention()?;
        let mut preserved_bits = SecondaryMap::new();
        convention.preserved_low.iter().for_each(|&id| preserved_bits[id] = convention.preserved_low_bits);
        convention.preserved.iter().for_each(|&id| preserved_bits[id] = u32::MAX);
        let special = [convention.stack_pointer, convention.frame_pointer, convention.return_address];
        let mut usable = SecondaryMap::<_, Vec<_>>::new();
        for (id, class) in &description.register_classes {
            let is_usable = |id: &RegisterId| !description.registers[*id].reserved && !special.contains(id);
            usable[id] = class.members.iter().copied().filter(is_usable).collect();
            usable[id].sort_by_key(|&id| preserved_bits[id] > 0);
        }
        Some(RegisterFile { description, usable, preserved_bits })
    }

    /// Those that cost nothing to use come first.
    pub fn usable(&self, class: RegisterClassId) -> &[RegisterId] {
        &self.usable[class]
    }

    /// Whether the function must save the register before it writes it.
    pub fn is_callee_saved(&self, register: RegisterId) -> bool {
        self.preserved_bits[register] > 0
    }

    pub fn survives_calls(&self, register: RegisterId, bits: u32) -> bool {
        self.preserved_bits[register] >= bits
    }

    /// The register whose number is `distance` higher, if it is usable.
    pub fn neighbour(&self, register: RegisterId, distance: i32) -> Option<RegisterId> {
        if distance == 0 {
            return Some(register);
        }
        let register = &self.description.registers[register];
        let members = &self.description.register_classes[register.class].members;
        let found = members.get(register.number.checked_add_signed(distance)? as usize)?;
        self.usable[register.class].contains(found).then_some(*found)
    }

    /// The size of the class's widest type.
    pub fn bits(&self, class: RegisterClassId) -> u32 {
        self.description.register_classes[class].types.iter().map(|ty| ty.size()).max().unwrap_or(0)
    }
}
