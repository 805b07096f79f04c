//! Binds a pattern's types and immediates to what the matcher sees, and decides each check as soon as it can.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::super::catalog::Source;
use super::super::labels::{Labels, Typed};
use super::super::shape::Step;
use super::{Particulars, Reading, Seen};
use crate::model::{
    Application, CoreOp, Datum, Description, Expr, Fact, ImmediateKind, Signature, Statics, Type, ValueSlot,
};

/// An immediate that matching does not bind is tried at each of its values, if it has no more than these.
pub const MAX_GUESSES: i128 = 256;

pub fn can_guess(bounds: &RangeInclusive<i128>) -> bool {
    bounds.end().saturating_sub(*bounds.start()) < MAX_GUESSES
}

/// What an expression must come to, once the variables in it are bound.
#[derive(Clone)]
pub enum Wanted {
    Truth,
    Equal(Datum),
    Constant(Type, Datum),
    /// With the lane count if both operands are one vector.
    Picks(Datum, Option<i128>),
}

impl Wanted {
    /// `None` while `expr` has no value.
    pub fn is_met(
        &self,
        description: &Description,
        expr: &Expr,
        statics: &Statics,
        is_instruction: bool,
    ) -> Option<bool> {
        match self {
            Wanted::Truth => expr.decide(description, statics, &|_, _| None),
            Wanted::Equal(actual) => Some(expr.evaluate(description, statics)? == *actual),
            Wanted::Constant(ty, actual) => {
                Some(expr.evaluate(description, statics)?.as_constant(*ty).as_ref() == Some(actual))
            }
            Wanted::Picks(picks, wrap) => {
                let agrees = |expected: i128, pick: i128| {
                    let expected = wrap.filter(|&lanes| expected >= lanes).map_or(expected, |lanes| expected - lanes);
                    expected == pick || pick < 0 && is_instruction
                };
                expr.agrees_with(description, statics, picks.list()?, agrees)
            }
        }
    }
}

/// The picks that an instruction's meaning gives for a guess, by the address of their expression. Every shuffle of a
/// type is compared with the same few.
#[derive(Default)]
pub(super) struct GuessedPicks(FxHashMap<usize, FxHashMap<Statics, Option<Expr>>>);

impl GuessedPicks {
    fn of(&mut self, description: &Description, picks: &Expr, guess: &Statics) -> Option<&Expr> {
        let known = self.0.entry(std::ptr::from_ref(picks).addr()).or_default();
        if !known.contains_key(guess) {
            known.insert(guess.clone(), picks.evaluate(description, guess).map(Expr::Literal));
        }
        known[guess].as_ref()
    }
}

#[derive(Clone)]
pub(in crate::graph) struct Binding<'d> {
    pub statics: Statics,
    checks: Vec<(&'d Expr, Wanted)>,
    /// When an instruction is being selected: its immediates may be guessed, and it may define more than it must.
    instruction: Option<&'d Signature>,
}

impl<'d> Binding<'d> {
    /// One for each choice of type arguments that fits `root`.
    pub fn instances(description: &'d Description, source: Source<'d>, root: Option<&Typed>) -> Vec<Self> {
        let pattern = source.term().application();
        let start = |statics: Statics, instruction, guards: &'d [Expr]| {
            let mut binding = Binding { statics, checks: Vec::new(), instruction };
            pattern.zip(root).map_or(Some(()), |(pattern, root)| binding.types(description, pattern, root))?;
            binding.retry(description, guards.iter().map(|guard| (guard, Wanted::Truth)))?;
            Some(binding)
        };
        match source {
            Source::Rule(rule) => start(Statics::default(), None, &rule.rewrite.guards).into_iter().collect(),
            Source::Output(own, _) => {
                let signature = &description.ops[own.op].signature;
                let result = pattern.and_then(|it| it.ty.as_ref());
                let fits =
                    |it: &&Statics| root.is_none_or(|root| result.and_then(|ty| ty.ty(description, it)) == root.result);
                let usable = own.instances.iter().filter(fits).filter(|it| description.can_hold(signature, it));
                usable.filter_map(|statics| start(statics.clone(), Some(signature), &[])).collect()
            }
        }
    }

    #[cold]
    pub fn after(&self, description: &Description, labels: &Labels, step: &Step<'d>, seen: Seen) -> Option<Self> {
        let mut next = Binding { statics: self.statics.clone(), checks: Vec::new(), instruction: self.instruction };
        match (step, seen) {
            (Step::Value { ty, .. }, Seen::Value(actual)) => {
                next.expect(description, ty, Datum::Type(labels.typed(actual).result?))?
            }
            (Step::Apply(apply), Seen::Absent) => {
                apply.pattern.immediates.iter().try_for_each(|it| next.expect(description, it, Datum::Int(0)))?
            }
            (Step::Apply(apply), Seen::Offset(by)) => next.expect(description, apply.offset?, Datum::Int(by.into()))?,
            (Step::Apply(apply), Seen::Node(typing, immediates, reading)) => {
                let (typed, immediates) = (labels.typed(typing), labels.immediates(immediates));
                next.types(description, apply.pattern, typed)?;
                for (expected, actual) in apply.pattern.immediates.iter().zip(immediates) {
                    match apply.core {
                        Some(CoreOp::Const) => next.constant(description, expected, actual, typed.result?, reading)?,
                        Some(CoreOp::Shuffle) => next.picks(description, expected, actual, typed, reading)?,
                        _ => next.expect(description, expected, actual.clone())?,
                    }
                }
            }
            _ => return None,
        }
        next.retry(description, self.checks.iter().cloned())?;
        Some(next)
    }

    /// Of the result and the operands.
    fn types(&mut self, description: &Description, pattern: &'d Application, typed: &Typed) -> Option<()> {
        (pattern.operands.len() == typed.operands.len()).then_some(())?;
        if let Some((ty, actual)) = pattern.ty.as_ref().zip(typed.result) {
            self.expect(description, ty, Datum::Type(actual))?;
        }
        let mut operands = pattern.operands.iter().zip(&typed.operands);
        operands.try_for_each(|(operand, &actual)| self.expect(description, operand.ty()?, Datum::Type(actual?)))
    }

    fn constant(
        &mut self,
        description: &Description,
        expected: &'d Expr,
        actual: &Datum,
        ty: Type,
        reading: Reading,
    ) -> Option<()> {
        match (self.is_unbound(expected), reading) {
            (true, Reading::Unsigned) => {
                self.expect(description, expected, Datum::Int(ty.unsigned(actual.int()?).try_into().ok()?))
            }
            (true, _) => self.expect(description, expected, actual.clone()),
            (false, Reading::Unsigned) => None,
            (false, _) => self.check(description, expected, Wanted::Constant(ty, actual.clone())),
        }
    }

    fn picks(
        &mut self,
        description: &Description,
        expected: &'d Expr,
        picks: &Datum,
        typed: &Typed,
        reading: Reading,
    ) -> Option<()> {
        let lanes = i128::from((*typed.operands.first()?)?.lanes);
        let wanted = match (self.is_unbound(expected), reading) {
            (true, Reading::Flipped) => return None,
            (true, _) => return self.expect(description, expected, picks.clone()),
            (false, Reading::Flipped) => {
                let other = |&pick: &i128| {
                    if pick < 0 {
                        pick
                    } else if pick < lanes {
                        pick + lanes
                    } else {
                        pick - lanes
                    }
                };
                Wanted::Picks(picks.list()?.iter().map(other).collect(), None)
            }
            (false, _) => Wanted::Picks(picks.clone(), (reading == Reading::Wrapped).then_some(lanes)),
        };
        self.check(description, expected, wanted)
    }

    fn is_unbound(&self, expr: &Expr) -> bool {
        matches!(expr, Expr::Variable(slot) if self.statics.get(*slot).is_none())
    }

    fn expect(&mut self, description: &Description, expected: &'d Expr, actual: Datum) -> Option<()> {
        match *expected {
            Expr::Variable(slot) => self.statics.unify(slot, actual).then_some(()),
            _ => self.check(description, expected, Wanted::Equal(actual)),
        }
    }

    /// Decides a check now if its variables are bound, and otherwise keeps it.
    fn check(&mut self, description: &Description, expr: &'d Expr, wanted: Wanted) -> Option<()> {
        let passes = self.passes(description, expr, &wanted);
        self.checks.extend(passes.is_none().then_some((expr, wanted)));
        (passes != Some(false)).then_some(())
    }

    /// Tries its own checks again, and then `more`.
    fn retry(&mut self, description: &Description, more: impl Iterator<Item = (&'d Expr, Wanted)>) -> Option<()> {
        let own = std::mem::take(&mut self.checks);
        own.into_iter().chain(more).try_for_each(|(expr, wanted)| self.check(description, expr, wanted))
    }

    fn passes(&self, description: &Description, expr: &Expr, wanted: &Wanted) -> Option<bool> {
        wanted.is_met(description, expr, &self.statics, self.instruction.is_some())
    }

    pub fn is_settled(&self) -> bool {
        self.checks.is_empty()
    }

    /// At the end of a rule's pattern, whether what is left are guards that hold for these facts.
    pub fn holds(&self, description: &Description, facts: &dyn Fn(Fact, ValueSlot) -> Option<i128>) -> bool {
        self.checks.iter().all(|(guard, wanted)| {
            matches!(wanted, Wanted::Truth) && guard.decide(description, &self.statics, facts) == Some(true)
        })
    }

    pub fn may_admit(&self, description: &Description) -> bool {
        self.instruction.is_none_or(|signature| signature.may_admit(description, &self.statics))
    }

    /// With the first values of the instruction's unbound immediates that pass every check.
    pub(super) fn guessed(&self, description: &Description, picks: &mut GuessedPicks) -> Option<Self> {
        let mut guess = Binding { statics: self.statics.clone(), checks: Vec::new(), instruction: self.instruction };
        guess.guess_from(description, 0, &self.checks, picks).then_some(guess)
    }

    fn guess_from(
        &mut self,
        description: &Description,
        next: usize,
        checks: &[(&Expr, Wanted)],
        picks: &mut GuessedPicks,
    ) -> bool {
        let Some(immediate) = self.instruction.and_then(|signature| signature.immediates.get(next)) else {
            let passes = |(expr, wanted): &(&Expr, Wanted)| {
                let is_picks = matches!(wanted, Wanted::Picks(..));
                let expr = if is_picks { picks.of(description, expr, &self.statics) } else { Some(*expr) };
                expr.is_some_and(|expr| self.passes(description, expr, wanted) == Some(true))
            };
            return checks.iter().all(passes) && self.may_admit(description);
        };
        let slot = immediate.slot;
        if self.statics.get(slot).is_some() || !checks.iter().any(|(expr, _)| expr.mentions(slot)) {
            return self.guess_from(description, next + 1, checks, picks);
        }
        for guess in immediate.bounds(description, &self.statics).filter(can_guess).into_iter().flatten() {
            self.statics.set(slot, Datum::Int(guess));
            if self.guess_from(description, next + 1, checks, picks) {
                return true;
            }
        }
        self.statics.unset(slot);
        false
    }

    pub fn particulars(&self, description: &Description) -> Option<Particulars> {
        let (signature, mut statics) = (self.instruction?, self.statics.clone());
        for label in signature.immediates.iter().filter(|immediate| matches!(immediate.kind, ImmediateKind::Label)) {
            statics.set(label.slot, Datum::Int(0));
        }
        signature.admits(description, &statics).then_some(())?;
        let immediates = signature.immediates.iter().map(|it| statics.get(it.slot).cloned()).collect::<Option<_>>()?;
        Some((
            immediates,
            signature.results.iter().map(|port| port.ty.ty(description, &statics)).collect::<Option<_>>()?,
        ))
    }
}
