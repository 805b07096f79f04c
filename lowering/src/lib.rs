//! Rappel's engine: `pipeline` runs the `stages` over one `ir`. It knows no instruction, register or target by name.

pub mod amdhsa;
mod egraph;
mod error;
pub mod eval;
pub mod explain;
pub mod invoke;
pub mod ir;
pub mod mlir;
mod pipeline;
mod sequence;
mod stages;
pub mod text;
mod threads;
mod verify;

pub use egraph::{Snapshot, SnapshotClass, SnapshotNode};
pub use error::{Error, Result};
pub use pipeline::activity::Activity;
pub use pipeline::hooks::{Candidate, CostModel, Extractor, Hooks};
pub use pipeline::{Program, STAGES, Stage, steps};
pub use stages::legalize::coverage;
pub use stages::{allocate, emit, structure};
pub use threads::with_threads;
