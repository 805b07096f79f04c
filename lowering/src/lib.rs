//! Rappel's engine: one module for each stage, over one IR. It knows no instruction, register or target by name.

mod error;
pub mod ir;
pub mod mlir;

pub use error::{Error, Result};
