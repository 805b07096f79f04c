//! The compiler for Rappel's description language. It knows nothing of MLIR.
//!
//! A description moves through the modules in this order: `syntax`, `elaborate`, `check`, `derive`.
//! The result is a [`Description`], whose parts are in `model`. The rest works on that alone: `generate` writes it out,
//! `semantics` runs its ops, `graph` applies its rules, and `selection` finds what its instructions cover.
//! `authoring` answers an editor's questions.

pub mod authoring;
mod check;
mod compile;
mod derive;
mod diagnostics;
mod elaborate;
pub mod generate;
pub mod graph;
pub mod model;
mod parallel;
pub mod selection;
pub mod semantics;
mod sources;
mod syntax;

pub use compile::compile;
pub use diagnostics::Diagnostics;
pub use model::Description;
pub use sources::{FileSystem, Root, Sources, shipped_dialects};
