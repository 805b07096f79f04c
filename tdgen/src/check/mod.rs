//! Checks what only shows once a description is whole and its types are concrete. Each check has its own file.

mod claim;
mod names;

pub use claim::{Claim, Demand, Domain, Requirement, Role, Use};
pub use names::dialect_name;

use crate::diagnostics::{Place, Problem, Span};
use crate::model::{Description, OpId, RegisterClassId, TypeDefId};

/// What elaboration leaves to be checked, with where each thing was written.
#[derive(Default)]
pub struct Subjects {
    /// Elaboration met no error, so what a target lacks is really missing.
    pub complete: bool,
    pub ops: Vec<(OpId, OpSubject)>,
    pub types: Vec<(TypeDefId, Place)>,
    pub classes: Vec<(RegisterClassId, Place)>,
    /// In the order of `Description::targets`.
    pub targets: Vec<Place>,
    /// In the order of `Description::sequences`, each with the places of its steps.
    pub sequences: Vec<(Place, Vec<Place>)>,
    pub claims: Vec<(Place, Claim)>,
}

pub struct OpSubject {
    pub place: Place,
    /// Each port and immediate by its name.
    pub ports: Vec<(String, Span)>,
    pub asm: Option<Place>,
    pub meaning: Option<Claim>,
}

pub fn check(_description: &Description, _subjects: &Subjects) -> Vec<Problem> {
    Vec::new()
}
