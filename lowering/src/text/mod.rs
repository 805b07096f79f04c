//! A program between two stages as MLIR text, which stock `mlir-opt` verifies given the description's IRDL.
//!
//! Reading a printed program gives the same program. docs/command-line.md describes the form.

mod linkage;
mod print;
mod read;
pub(crate) mod spelling;

pub use print::{listing, print};
pub use read::{Header, edit, read};

/// The names of the attributes that hold what upstream's ops have no place for.
mod key {
    pub const STAGE: &str = "rappel.stage";
    pub const TARGET: &str = "rappel.target";
    pub const FEATURES: &str = "rappel.features";
    pub const SOURCE: &str = "rappel.source";
    pub const NAMES: &str = "rappel.names";
    pub const PASSING: &str = "rappel.passing";
    pub const KEEPS_SIZE: &str = "rappel.keeps_size";
    pub const UNALIASED: &str = "rappel.unaliased";
    pub const PUBLIC: &str = "rappel.public";
    pub const SIZE: &str = "rappel.size";
    pub const PLACES: &str = "rappel.at";
    pub const KERNEL: &str = "rappel.kernel";
    pub const BLOCK_SIZE: &str = "rappel.block_size";
    pub const GRID_SIZE: &str = "rappel.grid_size";
    pub const WORKSPACE: &str = "rappel.workspace";
    pub const SPACE: &str = "rappel.space";
    pub const ELEMENT: &str = "rappel.element";
    pub const REENTERED: &str = "rappel.reentered";
    pub const LINKAGE: &str = "rappel.linkage";
    pub const SECTION: &str = "rappel.section";
    pub const CODE_ALIGNMENT: &str = "rappel.code_alignment";
    pub const RELOCATIONS: &str = "rappel.relocations";
    pub const ASSEMBLY: &str = "rappel.assembly";
    pub const LINE_TABLE: &str = "rappel.line_table";
    pub const OP: &str = "rappel.op";
    pub const CALLEE: &str = "rappel.callee";
}

/// Gives a function type to a callee that is an address, a variadic op, or a name that the module does not declare
/// with that type.
const CAST: &str = "builtin.unrealized_conversion_cast";
