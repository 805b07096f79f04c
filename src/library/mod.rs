//! The library's public items. None of them shows a type of the inner crates.

mod description;
mod egraph;
mod pipeline;

use std::fmt;

pub use description::Description;
pub use egraph::{Candidate, EGraph, Node};
use melior::Context;
use melior::dialect::DialectRegistry;
pub use pipeline::Pipeline;

use crate::failure::Failure;

/// A context that has loaded all upstream dialects, and that accepts the ops and types of any description.
pub fn context() -> Context {
    let registry = DialectRegistry::new();
    melior::utility::register_all_dialects(&registry);
    let context = Context::new_with_registry(&registry, false);
    context.load_all_available_dialects();
    context.set_allow_unregistered_dialects(true);
    context
}

/// A stage after which the program is MLIR. They are ordered as they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Turns upstream dialects into `core`.
    Import,
    /// Lowers other dialects by their meanings, improves loops, and lifts idioms in an e-graph.
    Simplify,
    /// Rewrites each op until the target has instructions for it.
    Legalize,
    /// Nests the control flow, where the target asks for that.
    Structure,
    /// Chooses instructions in an e-graph.
    Select,
    /// Orders each block.
    Schedule,
    /// Gives each value a register.
    Allocate,
    /// Lays out frames and blocks.
    Finalize,
}

impl Stage {
    fn inner(self) -> lowering::Stage {
        lowering::STAGES[self as usize]
    }

    /// Of the two that have an e-graph.
    fn of_graph(stage: lowering::Stage) -> Stage {
        if stage == lowering::Stage::Select { Stage::Select } else { Stage::Simplify }
    }
}

/// Its name on the command line.
impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.inner().into())
    }
}

/// What is wrong with a description, a pipeline or a program. Its text names the file and line, where there is one.
#[derive(Clone)]
pub struct Error(String);

impl Error {
    fn of(failure: impl Into<Failure>) -> Error {
        Error(failure.into().summary())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The same text, since that is what `main` and `unwrap` show.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
