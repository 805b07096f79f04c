//! The border with MLIR: parses text, bytecode or LLVM IR, runs upstream passes, and reads the result exactly and safely.
//!
//! This is the crate's only place with `unsafe`. Every handle borrows its `Document`, and a pass needs the document
//! mutably, so a handle is never null and outlives its op only where `edit` says so. The readers go to the C API
//! directly, because melior's cut wide integers, quiet NaNs and panic on some strings.
#![allow(unsafe_code)]

mod affine;
mod attribute;
mod described;
mod document;
mod edit;
mod elements;
mod llvm;
mod location;
mod operation;
mod passes;
mod screen;
mod text;
mod types;

pub use attribute::Attribute;
pub use described::Described;
pub use document::{Document, read};
pub use elements::Elements;
pub use llvm::LLVM_TOOLS;
pub use operation::{Block, Operation, Region, Value};
pub use passes::{Edit, check_passes};
pub use types::{MemRefLayout, MemRefType, Type, TypeKind};
