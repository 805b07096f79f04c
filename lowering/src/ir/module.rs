//! A module's symbols, and how its functions are called.

use std::sync::Arc;

use tdgen::model::{AddressSpace, Gpu, Type};

use super::{Function, Linkage, Relocation};

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub functions: Vec<Function>,
    pub globals: Vec<Global>,
    /// Lines of the user's own assembly, outside any function.
    pub assembly: Vec<String>,
    /// Whether locations are those of a line table, which the output is to keep.
    pub has_line_table: bool,
}

impl Module {
    pub fn function(&self, name: &str) -> Option<&Function> {
        self.functions.iter().find(|function| &*function.name == name)
    }
}

/// A place in the user's source. Lines and columns count from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: Option<Arc<String>>,
    pub line: u32,
    pub column: u32,
    /// What the source calls the value that is defined there.
    pub name: Option<Arc<String>>,
}

impl Location {
    pub const UNKNOWN: Location = Location { file: None, line: 0, column: 0, name: None };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Public,
    Private,
}

#[derive(Clone, Debug)]
pub struct Global {
    pub name: Arc<str>,
    pub visibility: Visibility,
    pub size: u64,
    pub alignment: u64,
    pub constant: bool,
    /// Generic, unless the target has kernels. Workgroup memory has empty `contents`, and starts undefined.
    pub space: AddressSpace,
    /// The scalar that it is an array of.
    pub element: Type,
    /// The first bytes; the rest are zero. `None` when another module defines it.
    pub contents: Option<Vec<u8>>,
    /// The addresses among the contents, which are zero there. They are in order and do not overlap.
    pub relocations: Vec<Relocation>,
    pub linkage: Linkage,
    pub location: Location,
}

/// What makes a function the entry point of a launch. Its `source_arguments` give the elements of its buffers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kernel {
    /// The work items of a workgroup along x, y and z, if every launch has the same.
    pub block_size: Option<[u32; 3]>,
    /// Likewise, the workgroups of the grid.
    pub grid_size: Option<[u32; 3]>,
    /// Whether its last argument is a buffer that the source does not have, and that the host fills with zeros once.
    pub has_workspace: bool,
}

impl Kernel {
    /// A workspace opens with counters, which a launch leaves at zero. Only an allocation that is too large does not:
    /// the first word then has its bytes.
    pub const COUNTER_BYTES: usize = 64;

    /// What each work item's id on this axis is less than.
    pub fn work_item_bound(&self, axis: usize) -> u32 {
        self.block_size.map_or(Gpu::MAX_WORKGROUP_SIZE, |sizes| sizes[axis])
    }

    pub fn workgroup_bound(&self, axis: usize) -> u32 {
        self.grid_size.map_or(Gpu::MAX_GRID_SIZE, |sizes| sizes[axis])
    }

    /// An error names the limit that the sizes break.
    pub fn check(&self) -> Result<(), String> {
        let work_items: u128 = self.block_size.iter().flatten().map(|&size| u128::from(size)).product();
        if !(1..=Gpu::MAX_WORKGROUP_SIZE.into()).contains(&work_items) {
            Err(format!("a workgroup has 1 to {} work items, not {work_items}", Gpu::MAX_WORKGROUP_SIZE))
        } else if self.grid_size.iter().flatten().any(|size| !(1..=Gpu::MAX_GRID_SIZE).contains(size)) {
            Err(format!("a grid has 1 to {} workgroups along each dimension", Gpu::MAX_GRID_SIZE))
        } else {
            Ok(())
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    pub parameters: Vec<Type>,
    pub results: Vec<Type>,
    /// One for each parameter, or empty when all are plain. A call states the same.
    pub passing: Vec<Passing>,
}

/// What a parameter needs of the calling convention beyond its type. The discriminant is its code in a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(u8)]
pub enum Passing {
    Plain = 0,
    /// The low half of an integer whose high half is the next parameter.
    PairStart = 1,
    /// The address of memory for results that do not fit in registers.
    ResultArea = 2,
    /// On the stack, even if a register is left.
    Stacked = 3,
}

/// An argument or result as the source declared it. It survives every stage, so that a function can be run at any.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    Value(Type),
    /// A statically shaped memref with the identity layout, passed as one pointer.
    Buffer {
        element: Type,
        shape: Vec<u64>,
    },
    /// Any other ranked memref, passed as its descriptor: two pointers, the offset, the sizes and the strides.
    /// `None` is a dynamic size, stride or offset.
    Descriptor {
        element: Type,
        shape: Vec<Option<u64>>,
        strides: Vec<Option<i64>>,
        offset: Option<i64>,
    },
    /// Something that `run` and `eval` cannot supply, such as an unranked memref.
    Opaque,
}
