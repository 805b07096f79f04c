//! Rappel lowers MLIR to machine code from a description of the target. This crate is its library and its command line.
//!
//! Load a [`Description`], put a [`Pipeline`] together, and run it on a [`melior`] module in a [`context`].
//! `docs/library.md` shows how, and `examples/library` has a pass and an extractor.
//!
//! The items documented here are all of the Rust that later versions keep. The crates `rappel-*` are Rappel's parts,
//! and may change in any way.
#![deny(missing_docs)]

mod commands;
mod data;
mod explain;
mod failure;
mod files_read;
mod findings;
mod input;
mod library;
mod output;
mod reflect;
mod runner;
mod testing;
mod tools;

use std::process::ExitCode;

pub use library::{Candidate, Description, EGraph, Error, Node, Pipeline, Stage, context};
/// The version of melior that the library's modules are of.
pub use melior;

/// Runs the command that the process's arguments name. It exits with 0 when done, 1 for faulty input, 2 for
/// wrong usage, and 3 for a fault of its own.
#[doc(hidden)]
pub fn main() -> ExitCode {
    commands::main()
}
