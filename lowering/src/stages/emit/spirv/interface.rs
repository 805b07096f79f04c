//! What the host must know to launch a kernel: where each argument goes, and the size of a workgroup.

use tdgen::Description;
use tdgen::model::{AddressSpace, Type};

use crate::ir::{Argument, Function};
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interface {
    pub local_size: Option<[u32; 3]>,
    /// One for each parameter that `legalize` leaves. Where pointers are physical, these are the kernel's arguments.
    pub parameters: Vec<Parameter>,
    /// The values that are no buffers, as the fields of a C struct. Where pointers are logical, it is the push constants.
    pub scalars: Vec<Scalar>,
    /// The size of that struct, as a multiple of 4.
    pub scalar_bytes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// The memory of the source's argument at this position, which is also its binding. A descriptor has it twice.
    Buffer { argument: usize },
    /// A value of type `ty` from this offset in the struct, where its lanes lie `stride` bytes apart.
    /// Only the first `lanes` lie there; the others, and the upper bits of a wider lane, may hold anything.
    Value { argument: usize, ty: Type, offset: u32, stride: u32, lanes: u32 },
}

/// An argument that is a value, or one number of a descriptor: its offset, then its sizes, then its strides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    pub argument: usize,
    pub ty: Type,
    /// Each lane takes whole bytes, a power of two of them, and is aligned to those.
    pub offset: u32,
}

impl Interface {
    /// Needs a kernel after `legalize`.
    pub fn new(description: &Description, kernel: &Function) -> Result<Interface> {
        let refuse = |message: &str| Error::new(&kernel.location, message);
        let local_size = kernel.kernel.and_then(|kernel| kernel.block_size);
        if local_size.is_none() && description.has_logical_pointers() {
            return Err(refuse("a shader states the size of its workgroups, so this kernel needs `known_block_size`"));
        }
        let mut interface = Interface { local_size, parameters: Vec::new(), scalars: Vec::new(), scalar_bytes: 0 };
        for (argument, source) in kernel.source_arguments.iter().enumerate() {
            let (buffers, values) = match source {
                Argument::Value(ty) if !ty.is_pointer() => (0, vec![*ty]),
                Argument::Descriptor { shape, .. } => (2, vec![Type::I64; 1 + 2 * shape.len()]),
                _ => (1, Vec::new()),
            };
            interface.parameters.extend(std::iter::repeat_n(Parameter::Buffer { argument }, buffers));
            values.into_iter().for_each(|ty| _ = interface.add_scalar(description, argument, ty));
        }
        interface.scalar_bytes = interface.scalar_bytes.next_multiple_of(4);
        let (listed, actual) = (&interface.parameters, &kernel.signature.parameters);
        let agrees = |(parameter, &actual): (&Parameter, &Type)| match *parameter {
            Parameter::Value { ty, .. } => ty == actual,
            Parameter::Buffer { .. } => {
                AddressSpace::of(actual).is_some_and(|it| it != AddressSpace::Private && it != AddressSpace::Generic)
            }
        };
        if listed.len() != actual.len()
            || !listed.iter().zip(actual).all(agrees)
            || !kernel.signature.results.is_empty()
        {
            return Err(refuse(
                "a kernel takes only numbers, and ranked memrefs that the host can reach, and returns nothing",
            ));
        }
        Ok(interface)
    }

    fn add_scalar(&mut self, description: &Description, argument: usize, ty: Type) -> Option<()> {
        let (layout, stride) = (description.layout(ty)?, ty.lane().bytes().next_power_of_two());
        let start = self.scalar_bytes.next_multiple_of(stride);
        self.scalar_bytes = start + stride * ty.lanes;
        self.scalars.push(Scalar { argument, ty, offset: start });
        // A wide lane is several parts.
        let (part, stride) = (layout.part, stride.min(layout.part.lane().bytes()));
        for offset in (start..).step_by((stride * part.lanes) as usize).take(layout.parts as usize) {
            let lanes = part.lanes.min((self.scalar_bytes - offset) / stride);
            self.parameters.push(Parameter::Value { argument, ty: part, offset, stride, lanes });
        }
        Some(())
    }
}
