//! Checks what only shows once a description is whole and its types are concrete. Each check has its own file.

mod claim;
mod faults;
mod growth;
mod instructions;
mod names;
mod registers;
mod remedy;
mod representation;
mod search;
mod sequences;
mod typing;

pub use claim::{Claim, Demand, Domain, Requirement, Role, Use};
pub use growth::endless_rules;
pub use names::{dialect_name, is_upstream, loadable};

use crate::diagnostics::{Place, Problem, Span};
use crate::model::{Description, OpId, RegisterClassId, TypeDefId};
use crate::parallel;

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
    pub claims: Vec<Claim>,
}

pub struct OpSubject {
    pub place: Place,
    /// Each port and immediate by its name.
    pub ports: Vec<(String, Span)>,
    pub asm: Option<Place>,
    /// One for each case of its meaning.
    pub meaning: Vec<Claim>,
}

impl OpSubject {
    fn port_place(&self, name: &str) -> Place {
        let span = self.ports.iter().find(|port| port.0 == name).map_or(self.place.span, |port| port.1);
        Place { span, ..self.place.clone() }
    }
}

pub fn check(description: &Description, subjects: &Subjects) -> Vec<Problem> {
    /// How many ops or claims are worth a thread.
    const SHARE: usize = 100;
    let of_op = |(id, subject): &(OpId, OpSubject)| {
        let op = &description.ops[*id];
        let mut outcomes = vec![names::op(op, subject)];
        outcomes.extend(subject.meaning.iter().map(|claim| typing::check(description, claim)));
        outcomes.push(instructions::form(description, op, subject));
        if subjects.complete && description.is_machine(op.dialect) {
            outcomes.push(instructions::at_each_type(description, op, subject));
        }
        outcomes
    };
    let mut outcomes: Vec<_> = parallel::map(&subjects.ops, SHARE, of_op).into_iter().flatten().collect();
    outcomes.extend(parallel::map(&subjects.claims, SHARE, |claim| typing::check(description, claim)));
    for (id, place) in &subjects.types {
        outcomes.push(names::custom_type(&description.types[*id], place));
        outcomes.push(representation::check(description, *id, place));
    }
    for (sequence, (place, steps)) in description.sequences.iter().zip(&subjects.sequences) {
        outcomes.push(sequences::shape(sequence, place));
        outcomes.push(sequences::steps(description, sequence, place, steps));
    }
    if subjects.complete {
        outcomes.extend(subjects.classes.iter().map(|(id, place)| registers::class(description, *id, place)));
        let targets = description.targets.iter().zip(&subjects.targets);
        outcomes.extend(targets.map(|(target, place)| registers::target(description, target, place)));
    }
    outcomes.into_iter().filter_map(Result::err).chain(names::forms(description, subjects)).collect()
}
