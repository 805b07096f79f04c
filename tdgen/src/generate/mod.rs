//! What a description generates for people and for other tools to read.

mod definition;
mod docs;
mod irdl;
mod json;
mod legalize;
mod notation;
mod rules;
mod rust;
mod sample;

pub(crate) use definition::{definition, facts};
pub use docs::docs;
pub use irdl::{irdl, mlir_type};
pub use json::json;
pub use legalize::legalize;
pub use notation::Notation;
pub use rules::rules;
pub use rust::rust;
