//! Turns the items of each dialect into the tables of a `Description`: it follows imports and includes, expands
//! classes and loops, resolves names, folds constants and infers the type of every term.
//!
//! It goes on after an error, and leaves what must hold at concrete types to `check`.
//!
//! `load` reads the files, and `items` hands each item to the module that defines it: `definitions`, `templates`, `ops`,
//! `rules`, `legalize`, `bindings`, or one in `machine`. Those `evaluate` its expressions to a `value`, with `names`
//! for what is global and `scope` for what is local. A term is built by `terms`, typed by `infer`, and written out by
//! `lower`.

mod advice;
mod bindings;
mod calls;
mod clashes;
mod composed;
mod convert;
mod definitions;
mod evaluate;
mod fields;
mod fold;
mod infer;
mod items;
mod legalize;
mod lists;
mod load;
mod lower;
mod machine;
mod names;
mod operators;
mod ops;
mod probe;
mod rules;
mod scope;
mod signature;
mod templates;
mod terms;
mod unit;
mod value;

use codespan_reporting::files::{Files, SimpleFiles};
use cranelift_entity::{PrimaryMap, SecondaryMap};
pub use probe::{Probe, Sighting, Subject};

use crate::check::Subjects;
use crate::diagnostics::{Outcome, Place, Problem, Span};
use crate::model::{Description, DialectId, Expr, FunctionId, OpId, Origin, Slot};
use crate::syntax::ast::Word;
use crate::{Root, Sources};

/// How much work a description may ask for. An expression costs one step, and an item `ITEM_STEPS`.
const MAX_STEPS: usize = 2_000_000;
const ITEM_STEPS: usize = 25;

pub struct Elaborated {
    /// Incomplete if there are problems.
    pub description: Description,
    pub subjects: Subjects,
    pub files: SimpleFiles<String, String>,
    /// Which of them ship with Rappel.
    pub shipped: Vec<bool>,
    pub problems: Vec<Problem>,
    /// What the probe has seen.
    pub sightings: Vec<Sighting>,
}

pub fn elaborate(roots: &[Root], sources: &dyn Sources, probe: Option<Probe>) -> Elaborated {
    let mut elaborator = Elaborator {
        loader: load::Loader::new(roots, sources),
        description: Description::default(),
        namespaces: PrimaryMap::new(),
        current: DialectId::from_u32(0),
        functions: PrimaryMap::new(),
        type_defaults: SecondaryMap::new(),
        inverses: Vec::new(),
        bare_ops: Vec::new(),
        overridden_target: None,
        feature_spans: Vec::new(),
        unit: unit::Unit::default(),
        subjects: Subjects::default(),
        problems: Vec::new(),
        incomplete: false,
        steps: 0,
        depth: 0,
        probe,
    };
    elaborator.load_roots();
    let sightings = elaborator.finish_probe();
    let Elaborator { loader, description, mut subjects, problems, incomplete, steps, .. } = elaborator;
    subjects.complete = problems.is_empty();
    if incomplete || steps > MAX_STEPS {
        subjects = Subjects::default();
    }
    let shipped = (0..description.files.len()).map(|file| loader.is_shipped(file)).collect();
    Elaborated { description, subjects, files: loader.files, shipped, problems, sightings }
}

struct Elaborator<'a> {
    loader: load::Loader<'a>,
    description: Description,
    namespaces: PrimaryMap<DialectId, names::Namespace>,
    /// The dialect that new definitions belong to.
    current: DialectId,
    functions: PrimaryMap<FunctionId, fold::FunctionSummary>,
    /// The `= type` of each op's type parameters.
    type_defaults: SecondaryMap<OpId, Vec<(Slot, Expr)>>,
    /// `let inverse` may name a later op, so it waits for the end of its dialect.
    inverses: Vec<(OpId, ops::Inverse)>,
    /// The unqualified ops in the rules, rows and bindings of the dialect at hand.
    bare_ops: Vec<(scope::Env, Word)>,
    /// The last target that an `override` has named.
    overridden_target: Option<usize>,
    /// Where each feature is defined.
    feature_spans: Vec<Span>,
    /// The variables and terms of the item at hand.
    unit: unit::Unit,
    subjects: Subjects,
    problems: Vec<Problem>,
    /// Some text could not be read, so a name that is missing may well be defined there.
    incomplete: bool,
    steps: usize,
    /// Of expressions inside expressions, fragments included.
    depth: usize,
    probe: Option<Probe>,
}

impl Elaborator<'_> {
    fn report<T>(&mut self, outcome: Outcome<T>) -> Option<T> {
        outcome.map_err(|problem| self.problems.extend((!problem.is_silent()).then_some(problem))).ok()
    }

    /// Fails, and from then on keeps failing, once the description has asked for too much work.
    fn spend(&mut self, steps: usize, place: impl FnOnce() -> Place) -> Outcome<()> {
        let was_exhausted = self.is_exhausted();
        self.steps = self.steps.saturating_add(steps);
        if self.is_exhausted() && !was_exhausted {
            let problem = place().error(format!("expanding this description takes more than {MAX_STEPS} steps"));
            let costs =
                format!("each item that a `foreach` or a `defm` repeats takes {ITEM_STEPS}, and an expression 1");
            self.problems
                .push(problem.note(costs).help("let one op cover many cases, by an immediate or a type parameter"));
        }
        if self.is_exhausted() { Err(Problem::SILENT) } else { Ok(()) }
    }

    fn is_exhausted(&self) -> bool {
        self.steps > MAX_STEPS
    }

    fn origin(&self, span: Span) -> Origin {
        let line = self.loader.files.line_index(span.file, span.range().start).unwrap_or(0);
        Origin { file: span.file as u32, line: line as u32 + 1 }
    }
}
