//! Rappel's engine: one module for each stage, over one IR. It knows no instruction, register or target by name.

pub mod allocate;
pub mod emit;
mod error;
pub mod finalize;
pub mod import;
pub mod ir;
pub mod mlir;
pub mod schedule;
mod sequence;

pub use error::{Error, Result};
