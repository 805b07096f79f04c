//! Turns terms into formulas, by spelling each op out through its meaning down to the primitives.
//!
//! Needs concrete types. Immediates, facts and operands are variables.

mod arithmetic;
mod effects;
mod expressions;
mod integers;
mod primitives;

pub use effects::Event;
pub use expressions::{Scope, Static};
use indexmap::IndexMap;
pub use integers::Int;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use tdgen::Description;
use tdgen::model::{Body, CoreOp, Datum, Fact, ImmediateKind, OpId, Signature, Term, Type};
use tdgen::semantics::CFunction;

use crate::formula::{Formula, Id};

/// How many expressions and ops one instance may be spelled out in, and how many terms they may make.
const MAX_STEPS: usize = 2_000_000;

/// Why there is no formula.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// A type or a number does not exist, or a guard fails: the claim does not apply here.
    NoValue,
    /// A type or the length of a list depends on an immediate.
    NeedsValues,
    Unsupported(String),
}

pub type Outcome<T> = Result<T, Stop>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lane {
    pub bits: Id,
    pub poison: Id,
}

/// One of a dialect's own types has the lanes of what represents it.
#[derive(Clone, Debug)]
pub struct Value {
    pub ty: Type,
    pub lanes: Vec<Lane>,
}

/// All that one side of a claim does.
#[derive(Clone, Debug, Default)]
pub struct Side {
    pub results: Vec<Value>,
    /// If any holds, its behaviour is undefined.
    pub undefined: Vec<Id>,
    /// What it takes to be true: the bounds of ids, and that each meaning in it exists.
    pub promises: Vec<Id>,
    pub events: Vec<Event>,
    /// How many events there were after the last that was no load.
    last_change: usize,
    /// Then a NaN among its results may be any NaN.
    pub computes_floats: bool,
    pub calls_library: bool,
}

pub struct Encoder<'d> {
    pub description: &'d Description,
    pub formula: Formula,
    /// The claim applies where all of these hold.
    pub assumptions: Vec<Id>,
    pub facts: IndexMap<(Fact, Id), Id>,
    /// What memory and the launch give, by a name for messages.
    pub answers: IndexMap<String, Value>,
    side: Side,
    frozen: FxHashMap<Lane, Id>,
    /// When the expression at hand is evaluated at all.
    path: Id,
    /// Whether the term at hand is part of an op's meaning, rather than of the claim.
    is_in_meaning: bool,
    steps: usize,
}

impl<'d> Encoder<'d> {
    pub fn new(description: &'d Description) -> Self {
        let mut formula = Formula::default();
        let path = formula.truth(true);
        let (assumptions, facts, answers, side, frozen) = Default::default();
        Encoder {
            description,
            formula,
            assumptions,
            facts,
            answers,
            side,
            frozen,
            path,
            is_in_meaning: false,
            steps: 0,
        }
    }

    /// What has been encoded since the last side ended.
    pub fn end_side(&mut self, results: Vec<Value>) -> Side {
        Side { results, ..std::mem::take(&mut self.side) }
    }

    /// Nothing at hand has a value unless `truth` holds.
    pub fn require(&mut self, truth: Id) -> Outcome<()> {
        if self.formula.value(truth) == Some(0) {
            return Err(Stop::NoValue);
        }
        let condition = self.formula.implies(self.path, truth);
        if self.formula.value(condition) != Some(1) {
            if self.is_in_meaning { &mut self.side.promises } else { &mut self.assumptions }.push(condition);
        }
        Ok(())
    }

    fn spend(&mut self) -> Outcome<()> {
        self.steps += 1;
        match self.steps.max(self.formula.len()) > MAX_STEPS {
            true => Err(Stop::Unsupported("it is too large to spell out".into())),
            false => Ok(()),
        }
    }

    pub fn body(&mut self, body: &Body, mut scope: Scope) -> Outcome<Vec<Value>> {
        for statement in &body.statements {
            if let (Some(value), Some(slot)) = (self.term(&statement.term, &mut scope)?, statement.slot) {
                scope.set_value(slot, value);
            }
        }
        body.results.iter().map(|result| self.value(result, &mut scope)).collect()
    }

    fn value(&mut self, term: &Term, scope: &mut Scope) -> Outcome<Value> {
        self.term(term, scope)?.ok_or(Stop::NoValue)
    }

    pub fn term(&mut self, term: &Term, scope: &mut Scope) -> Outcome<Option<Value>> {
        match term {
            Term::Value { slot, .. } => scope.value(*slot).cloned().map(Some).ok_or(Stop::NoValue),
            Term::Apply(application) => {
                let operands: Vec<_> = application.operands.iter().map(|it| self.value(it, scope)).try_collect()?;
                let immediates: Vec<_> =
                    application.immediates.iter().map(|it| self.evaluate(it, scope)).try_collect()?;
                let ty = application.ty.as_ref().map(|ty| self.ty(ty, scope)).transpose()?;
                Ok(self.apply(application.op, &operands, &immediates, ty.as_slice())?.pop())
            }
            Term::Lanes { index, lane, ty } => {
                let (ty, mut lanes) = (self.ty(ty, scope)?, Vec::new());
                for at in 0..ty.lanes {
                    scope.set(*index, Static::Known(at.into()));
                    let value = Some(self.value(lane, scope)?).filter(|value| value.ty == ty.lane());
                    lanes.extend(value.ok_or(Stop::NoValue)?.lanes);
                }
                Ok(Some(Value { ty, lanes }))
            }
        }
    }

    pub fn core(&mut self, op: CoreOp, operand: &Value, result: Type) -> Outcome<Value> {
        self.apply(self.description.core(op), std::slice::from_ref(operand), &[], &[result])?.pop().ok_or(Stop::NoValue)
    }

    pub fn apply(
        &mut self,
        id: OpId,
        operands: &[Value],
        immediates: &[Static],
        results: &[Type],
    ) -> Outcome<Vec<Value>> {
        self.spend()?;
        let description = self.description;
        let op = &description.ops[id];
        let scope = self.bind(&op.signature, operands, immediates, results)?;
        if let Some(meaning) = self.meaning(op, &scope)? {
            let was_in_meaning = std::mem::replace(&mut self.is_in_meaning, true);
            let values = self.body(meaning, scope);
            self.is_in_meaning = was_in_meaning;
            return values;
        }
        let held = results.first().map(|&ty| description.underlying(ty));
        let library = op
            .library
            .as_deref()
            .filter(|&name| CFunction::named(name).is_some_and(|it| it.arguments() == operands.len()));
        let lanes = match (op.core, library, held) {
            (Some(core), _, Some(ty)) if let Some(lanes) = self.compute(core, operands, immediates, ty)? => Some(lanes),
            (Some(core), ..) if results.len() <= 1 => self.perform(core, operands, immediates, held)?,
            (_, Some(name), Some(ty)) if ty.is_float() && operands.iter().all(|operand| operand.ty == ty) => {
                Some(self.library(name, operands, ty))
            }
            _ => return Err(Stop::Unsupported(format!("`{}` has no meaning", description.op_name(id)))),
        };
        Ok(results.iter().zip(lanes).map(|(&ty, lanes)| Value { ty, lanes }).collect())
    }

    /// The variables of a use of an op, which must be one that its signature admits.
    fn bind(
        &mut self,
        signature: &Signature,
        operands: &[Value],
        immediates: &[Static],
        results: &[Type],
    ) -> Outcome<Scope> {
        let types = operands.iter().map(|operand| operand.ty).collect_vec();
        let statics = signature.bind_types(self.description, &types, results).ok_or(Stop::NoValue)?;
        let mut scope = Scope::of(&statics, signature.type_parameters.iter().map(|it| it.slot), operands);
        for (declared, given) in signature.immediates.iter().zip(immediates) {
            scope.set(declared.slot, given.clone());
            match &declared.kind {
                ImmediateKind::Int(Some((low, high))) => {
                    let (given, low, high) =
                        (self.int(given)?, self.integer(low, &scope)?, self.integer(high, &scope)?);
                    let fits = [low.is_at_most(&mut self.formula, given), given.is_at_most(&mut self.formula, high)];
                    fits.into_iter().try_for_each(|truth| self.require(truth))?;
                }
                ImmediateKind::Int(None) if !given.is_int() => return Err(Stop::NoValue),
                ImmediateKind::List if !given.is_list() => return Err(Stop::NoValue),
                ImmediateKind::Symbol if !matches!(given, Static::Known(Datum::Text(_))) => return Err(Stop::NoValue),
                _ => {}
            }
        }
        signature.guards.iter().try_for_each(|guard| self.guard(guard, &scope))?;
        Ok(scope)
    }
}
