//! Tries values for a claim's variables: every member of a finite set, and samples of the rest.
//!
//! Only values that meet the guards and what is given come out, so a fault found with them is a real one.

use std::ops::ControlFlow;

use itertools::Itertools;

use super::claim::{Claim, Demand, Domain, Requirement};
use super::faults::{self, Depth};
use crate::model::{Datum, Description, Expr, Fact, Scalar, Slot, Statics, Type, TypeSet};

/// How many values are tried, beyond one for each choice from finite sets.
const TYPE_TRIES: usize = 400;
/// How many immediates are tried at one choice of types.
const IMMEDIATE_TRIES: usize = 60;

const SAMPLE_TYPES: [(u32, Scalar); 14] = [
    (1, Scalar::Int(32)),
    (1, Scalar::Int(8)),
    (1, Scalar::Int(64)),
    (1, Scalar::Int(1)),
    (4, Scalar::Int(32)),
    (4, Scalar::Int(16)),
    (4, Scalar::Int(1)),
    (1, Scalar::F32),
    (1, Scalar::F64),
    (4, Scalar::F32),
    (1, Scalar::Ptr(0)),
    (1, Scalar::Int(13)),
    (1, Scalar::Int(128)),
    (1, Scalar::F16),
];
const SAMPLE_INTEGERS: [i128; 12] = [1, 0, 2, -1, 7, 8, 16, 32, 64, 255, 4096, 1 << 32];

enum Condition<'a> {
    Guard(&'a Expr),
    Given(&'a Requirement, Depth),
}

pub struct Search<'a> {
    description: &'a Description,
    /// Types first.
    variables: Vec<(Slot, &'a Domain)>,
    /// For each type variable.
    types: Vec<Vec<Type>>,
    /// What can be tested once so many variables have values.
    conditions: Vec<Vec<Condition<'a>>>,
    statics: Statics,
    /// For types, and for immediates.
    tries: [usize; 2],
    /// Every type variable ranges over a finite set.
    pub is_finite: bool,
}

/// What to do after one choice of values.
pub enum Next {
    Immediates,
    Types,
    Stop,
}

/// Evaluates as if every matched value were zero, of which every fact is as strong as it can be.
pub fn evaluate(description: &Description, expr: &Expr, statics: &Statics) -> Option<Datum> {
    expr.evaluate_with(description, statics, &|fact, _| Some(if fact == Fact::KnownZeros { -1 } else { 0 }))
}

impl<'a> Search<'a> {
    pub fn new(description: &'a Description, claim: &'a Claim) -> Self {
        let variables = claim.variables.iter().map(|(slot, domain)| (*slot, domain));
        let variables = variables.sorted_by_key(|(_, domain)| !matches!(domain, Domain::Types(_))).collect_vec();
        let sets = || {
            variables.iter().filter_map(|(_, domain)| if let Domain::Types(set) = domain { Some(set) } else { None })
        };
        let types = sets().map(|set| set.members().unwrap_or_else(|| samples(description, claim, set))).collect_vec();
        let is_finite = sets().all(|set| set.members().is_some());
        let choices = if is_finite { types.iter().map(Vec::len).fold(2, usize::saturating_mul).min(20_000) } else { 0 };

        let level = |exprs: &mut dyn Iterator<Item = &Expr>| {
            let position = |slot| variables.iter().position(|variable| variable.0 == slot).map(|at| at + 1);
            exprs.flat_map(Expr::free_slots).filter_map(position).max().unwrap_or(0)
        };
        let mut conditions = (0..=variables.len()).map(|_| Vec::new()).collect_vec();
        for guard in &claim.guards {
            conditions[level(&mut [guard].into_iter())].push(Condition::Guard(guard));
        }
        for given in &claim.given {
            let (types, immediates) = given.demand.exprs();
            let typed = level(&mut types.iter().copied());
            conditions[typed].push(Condition::Given(given, Depth::Types));
            if !immediates.is_empty() {
                conditions[typed.max(level(&mut immediates.iter()))].push(Condition::Given(given, Depth::Immediates));
            }
        }
        let tries = [TYPE_TRIES + choices, 0];
        Search { description, variables, types, conditions, statics: Statics::default(), tries, is_finite }
    }

    /// True if it went through every choice of types.
    pub fn run(&mut self, visit: &mut dyn FnMut(&Statics) -> Next) -> bool {
        self.descend(0, visit).is_continue() && self.tries[0] > 0
    }

    fn descend(&mut self, level: usize, visit: &mut dyn FnMut(&Statics) -> Next) -> ControlFlow<Next> {
        if !self.conditions[level].iter().all(|condition| self.holds(condition)) {
            return ControlFlow::Continue(());
        }
        if level == self.types.len() {
            self.tries[1] = IMMEDIATE_TRIES;
        }
        let flow = match self.variables.get(level) {
            Some(&(slot, domain)) => self.candidates(level, domain).into_iter().try_for_each(|datum| {
                let tries = &mut self.tries[usize::from(level >= self.types.len())];
                *tries = tries.checked_sub(1).map_or(ControlFlow::Break(Next::Types), ControlFlow::Continue)?;
                self.statics.set(slot, datum);
                self.descend(level + 1, visit)
            }),
            None => ControlFlow::Break(visit(&self.statics)),
        };
        match flow {
            ControlFlow::Break(Next::Immediates) => ControlFlow::Continue(()),
            ControlFlow::Break(Next::Types) if level == self.types.len() => ControlFlow::Continue(()),
            flow => flow,
        }
    }

    fn holds(&self, condition: &Condition) -> bool {
        match condition {
            Condition::Guard(guard) => {
                evaluate(self.description, guard, &self.statics).is_some_and(|truth| truth != Datum::Int(0))
            }
            Condition::Given(given, depth) => faults::matches(self.description, &given.demand, &self.statics, *depth),
        }
    }

    fn candidates(&self, level: usize, domain: &Domain) -> Vec<Datum> {
        let bound = |expr| evaluate(self.description, expr, &self.statics)?.int();
        match domain {
            Domain::Types(_) => self.types[level].iter().copied().map(Datum::Type).collect(),
            Domain::Integers(None) => SAMPLE_INTEGERS.map(Datum::Int).into(),
            Domain::Integers(Some((low, high))) => {
                let Some((low, high)) = bound(low).zip(bound(high)) else { return Vec::new() };
                let values =
                    [low, high].into_iter().chain(SAMPLE_INTEGERS).filter(|value| (low..=high).contains(value));
                values.unique().take(4).map(Datum::Int).collect()
            }
            Domain::Lists => {
                let types = self.variables.iter().filter_map(|(slot, _)| self.statics.get(*slot)?.ty());
                types.map(|ty| ty.lanes).chain([4]).unique().map(|lanes| (0..i128::from(lanes)).collect()).collect()
            }
            Domain::Symbols => vec![Datum::Text("f".into())],
        }
    }
}

/// Types of an open set: those that the claim's ops list, then some of every sort.
fn samples(description: &Description, claim: &Claim, set: &TypeSet) -> Vec<Type> {
    let mut listed = Vec::new();
    for requirement in claim.given.iter().chain(&claim.required) {
        if let Demand::Use(used) = &requirement.demand {
            let signature = &description.ops[used.op].signature;
            listed.extend(signature.type_parameters.iter().filter_map(|parameter| parameter.set.members()).flatten());
            listed.extend(signature.ports().filter_map(|port| port.ty.ty(description, &Statics::default())));
        }
    }
    let custom = description.types.keys().flat_map(|id| description.sample_instances(id));
    let general = SAMPLE_TYPES.map(|(lanes, element)| Type { element, lanes });
    listed.into_iter().chain(general).chain(custom).filter(|&ty| set.contains(ty)).unique().collect()
}
