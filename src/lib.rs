//! Rappel lowers MLIR to machine code from a description of the target. This crate is its command line.

mod commands;
mod data;
mod failure;
mod findings;
mod input;
mod output;
mod reflect;
mod runner;
mod testing;
mod tools;

use std::process::ExitCode;

use clap::Parser;

/// Runs the command that the process's arguments name. It exits with 0 when done, 1 for faulty input, and 2 for
/// wrong usage.
pub fn main() -> ExitCode {
    commands::Command::parse().run().map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
