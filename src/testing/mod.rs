//! Tests of a description and of the compiler against a machine: of each instruction, and of random programs.

pub mod fuzz;
pub mod instructions;
pub mod rig;
mod values;
