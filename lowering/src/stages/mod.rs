//! The stages, in the order in which they run. Each takes the IR as the one before leaves it, and shares nothing else.

// Upstream MLIR and LLVM IR become `core`.
pub mod import;

// Loops, memory and idioms, at the types as written.
pub mod simplify;

// Each op is fitted to the target's registers.
pub mod legalize;

// Control flow is nested, where the target asks for that.
pub mod structure;

// `core` becomes instructions.
pub mod select;

// Each block is put in order.
pub mod schedule;

// Values get registers.
pub mod allocate;

// Frames, block layout, waits and hazards.
pub mod finalize;

// Assembly text or a SPIR-V module.
pub mod emit;
