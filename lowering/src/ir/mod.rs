//! The one IR that every stage reads and leaves: SSA with block parameters, whose ops all come from the description.

mod accesses;
mod aliases;
mod cfg;
mod constants;
mod editor;
mod empty_blocks;
mod function;
mod linkage;
mod module;
mod nesting;
mod physical;
mod place;
mod renumber;
mod unused;
mod variables;
mod waves;

pub use accesses::{Access, Address, Addresses};
pub use aliases::{Aliases, Object};
pub use cfg::{Cfg, Loop, LoopId};
pub use constants::Constants;
pub use editor::Editor;
pub use function::{Block, BlockData, Edge, Function, Inst, Terminator, Value};
pub use linkage::{Linkage, Mark, Relocation};
pub use module::{Argument, Global, Kernel, Location, Module, Passing, Signature, Visibility};
pub use physical::{HeldRegisters, PhysicalRegister};
pub use place::{CallPlaces, Place};
pub use waves::argument_class;
