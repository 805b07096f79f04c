//! The compiler for Rappel's description language. It knows nothing of MLIR.
//!
//! A description moves through the modules in this order: `syntax`, `elaborate`, `check`, `derive`.
//! The result is a [`Description`], which `generate`, `semantics` and the engine read.

pub mod model;

pub use model::Description;
