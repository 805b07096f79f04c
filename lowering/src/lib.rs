//! Rappel's engine: one module for each stage, over one IR. It knows no instruction, register or target by name.

mod activity;
pub mod allocate;
pub mod amdhsa;
mod egraph;
pub mod emit;
mod error;
pub mod eval;
pub mod explain;
mod finalize;
mod hooks;
mod import;
pub mod invoke;
pub mod ir;
mod legalize;
pub mod mlir;
mod pipeline;
mod schedule;
mod select;
mod sequence;
mod simplify;
pub mod steps;
pub mod structure;
pub mod text;
mod verify;

pub use activity::Activity;
pub use egraph::{Snapshot, SnapshotClass, SnapshotNode};
pub use error::{Error, Result};
pub use hooks::{Candidate, CostModel, Extractor, Hooks};
pub use legalize::coverage;
pub use pipeline::{Program, STAGES, Stage, with_threads};
