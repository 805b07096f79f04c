//! The items that describe a machine: its registers, conventions, processors and sequences, and the target itself.

mod conventions;
mod cpus;
mod guests;
mod overrides;
mod registers;
mod sequences;
mod sources;
mod targets;
mod waves;
mod without_registers;

pub use guests::Host;
