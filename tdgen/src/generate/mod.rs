//! What a description generates for people and for other tools to read.

mod irdl;
mod legalize;
mod notation;
mod rules;

pub use irdl::{irdl, mlir_type};
pub use legalize::legalize;
pub use notation::{Notation, origin};
pub use rules::rules;
