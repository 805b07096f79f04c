//! Where a kernel's arguments lie in its segment: in order, each aligned to its size, as the fields of a C struct.

use tdgen::Description;
use tdgen::model::{AddressSpace, Type};

use crate::ir::{Argument, Function};
use crate::{Error, Result};

/// The hidden arguments that the runtime fills in, each with its size. They follow each other.
pub const HIDDEN: [(&str, u32); 6] = [
    ("hidden_block_count_x", 4),
    ("hidden_block_count_y", 4),
    ("hidden_block_count_z", 4),
    ("hidden_group_size_x", 2),
    ("hidden_group_size_y", 2),
    ("hidden_group_size_z", 2),
];

/// An argument as the host passes it.
pub struct Field {
    pub offset: u32,
    pub size: u32,
    pub is_buffer: bool,
}

pub struct Arguments {
    pub fields: Vec<Field>,
    /// The offset of each parameter. `legalize` may have made several of one field.
    pub parameters: Vec<u32>,
    pub size: u32,
    /// The offset of the hidden arguments.
    pub hidden: u32,
}

impl Arguments {
    pub fn of(description: &Description, function: &Function) -> Result<Arguments> {
        let unfit = |what: &str| Error::new(&function.location, format!("`{}` cannot be given {what}", function.name));
        let mut arguments = Arguments { fields: Vec::new(), parameters: Vec::new(), size: 0, hidden: 0 };
        for argument in &function.source_arguments {
            for ty in field_types(argument).ok_or_else(|| unfit("an argument without a fixed layout"))? {
                arguments.add(description, ty).ok_or_else(|| unfit(&format!("a `{ty}` by value")))?;
            }
        }
        if arguments.parameters.len() != function.signature.parameters.len() {
            return Err(unfit("parameters that differ from those of its source"));
        }
        arguments.hidden = arguments.size.next_multiple_of(8);
        Ok(arguments)
    }

    /// The hidden arguments are always there, so that a wide load of the last real ones stays inside the segment.
    pub fn segment_size(&self) -> u32 {
        (self.hidden + HIDDEN.iter().map(|it| it.1).sum::<u32>()).next_multiple_of(8)
    }

    fn add(&mut self, description: &Description, ty: Type) -> Option<()> {
        let layout = description.layout(ty)?;
        let lane = if ty.is_pointer() { layout.part.bytes() } else { ty.lane().bytes().next_power_of_two() };
        let is_packed = layout.container.lane().bytes() == lane && ty.bits() != 1;
        if ty.is_vector() && !is_packed {
            return None;
        }
        let size = (lane * ty.lanes).next_power_of_two();
        let offset = self.size.next_multiple_of(size.min(16));
        self.parameters.extend((0..layout.parts).map(|part| offset + part * layout.part.bytes()));
        self.fields.push(Field { offset, size, is_buffer: ty.is_pointer() && size == 8 });
        self.size = offset.checked_add(size)?;
        Some(())
    }
}

fn field_types(argument: &Argument) -> Option<Vec<Type>> {
    let pointer = AddressSpace::Global.pointer();
    match argument {
        Argument::Value(ty) => Some(vec![*ty]),
        Argument::Buffer { .. } => Some(vec![pointer]),
        Argument::Descriptor { shape, .. } => Some([vec![pointer; 2], vec![Type::I64; 1 + 2 * shape.len()]].concat()),
        Argument::Opaque => None,
    }
}
