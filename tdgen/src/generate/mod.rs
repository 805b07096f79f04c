//! What a description generates for people and for other tools to read.

mod irdl;

pub use irdl::{irdl, mlir_type};
