//! What a target with kernels states about itself, and the numbers that `gpu.tdl` and `atomics.tdl` of `core` name.

use serde::{Deserialize, Serialize};

use super::{Datum, Description, Scalar, Type};

/// Of a target that says `let kernels = true`. Each field is a `let` of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gpu {
    /// The lanes of a subgroup, unless they are known only at run time.
    pub wave_size: Option<u32>,
    /// Whether it has `read_lane`, as by default. Without it, a workgroup is one subgroup.
    pub shuffles: bool,
    /// Whether it has calls, as by default. Without them, every function is inlined.
    pub calls: bool,
    /// What `rappel run` launches its kernels through.
    pub runner: Option<Api>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
pub enum Api {
    Vulkan,
    #[strum(to_string = "OpenCL")]
    OpenCl,
}

impl Gpu {
    /// In work items.
    pub const MAX_WORKGROUP_SIZE: u32 = 1024;
    /// No workgroup and no work item has more memory of its own.
    pub const MAX_SHORT_ADDRESS: u32 = 0x3fff_ffff;
    /// In workgroups, along one dimension.
    pub const MAX_GRID_SIZE: u32 = 0x7fff_ffff;
}

impl Description {
    pub fn gpu(&self) -> Option<Gpu> {
        self.target()?.gpu
    }

    /// Whether pointers become integers, and accesses are told their address space by `pointer_to`.
    pub fn marks_spaces(&self) -> bool {
        self.gpu().is_some() && self.values().is_none()
    }

    /// Whether this is a pointer that becomes an `i32`: an offset into a workgroup's or a work item's own memory.
    pub fn is_short(&self, ty: Type) -> bool {
        self.marks_spaces() && matches!(AddressSpace::of(ty), Some(AddressSpace::Workgroup | AddressSpace::Private))
    }

    /// The integer that a pointer becomes.
    pub fn pointer_integer(&self, pointer: Type) -> Option<Type> {
        Some(if self.is_short(pointer) { Type::I32 } else { self.target()?.pointer })
    }
}

/// The discriminant is the `n` of `ptr(n)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::FromRepr, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
#[repr(u8)]
pub enum AddressSpace {
    #[default]
    Generic = 0,
    Global = 1,
    Workgroup = 3,
    Constant = 4,
    Private = 5,
    Device = 6,
    Host = 7,
}

impl AddressSpace {
    pub const fn pointer(self) -> Type {
        Type::scalar(Scalar::Ptr(self as u8))
    }

    /// The space that a value of this type points into.
    pub fn of(ty: Type) -> Option<AddressSpace> {
        if let Scalar::Ptr(number) = ty.element { AddressSpace::from_repr(number) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::FromRepr, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
#[repr(u8)]
pub enum Scope {
    WorkItem,
    Subgroup,
    Workgroup,
    Device,
    System,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
#[repr(u8)]
pub enum Ordering {
    Relaxed,
    Acquire,
    Release,
    AcqRel,
    SeqCst,
}

/// The two immediates of an atomic access or a fence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Atomicity {
    pub scope: Scope,
    pub ordering: Ordering,
}

impl Atomicity {
    pub fn of(immediates: &[Datum]) -> Option<Atomicity> {
        let code = |at: usize| u8::try_from(immediates.get(at)?.int()?).ok();
        Some(Atomicity { scope: Scope::from_repr(code(0)?)?, ordering: Ordering::from_repr(code(1)?)? })
    }

    pub fn immediates(self) -> [Datum; 2] {
        [Datum::Int(self.scope as i128), Datum::Int(self.ordering as i128)]
    }

    pub fn acquires(self) -> bool {
        !matches!(self.ordering, Ordering::Relaxed | Ordering::Release)
    }

    pub fn releases(self) -> bool {
        !matches!(self.ordering, Ordering::Relaxed | Ordering::Acquire)
    }
}
