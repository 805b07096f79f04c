//! Terms: trees of ops over run-time values. A meaning is written in them, and so are both sides of a rule.

use serde::{Deserialize, Serialize};

use super::{Expr, OpId, Slot, index};

/// A meaning whose `let`s unfold to more than this is no pattern.
const MAX_PATTERN_TERMS: u32 = 200;

index!(
    /// A run-time variable of one meaning or rule. An op's operands are its first ones, in order.
    ValueSlot
);

/// Every term carries its type. In a pattern, a type or immediate that is a bare variable is bound by matching;
/// any other expression is checked once the match has bound its variables.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Term {
    Value {
        slot: ValueSlot,
        ty: Expr,
    },
    /// A constant is an application of `core.const`.
    Apply(Application),
    /// `[lane for index in 0..lanes(ty)]`
    Lanes {
        index: Slot,
        lane: Box<Term>,
        ty: Expr,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Application {
    pub op: OpId,
    pub operands: Vec<Term>,
    pub immediates: Vec<Expr>,
    /// `None` for an op without a result, such as a store.
    pub ty: Option<Expr>,
}

/// `let slot = term;`, or a term that is there for its effect.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Statement {
    pub slot: Option<ValueSlot>,
    pub term: Term,
}

/// The statements run in order, and then the results are computed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Body {
    pub statements: Vec<Statement>,
    pub results: Vec<Term>,
}

impl Term {
    pub fn ty(&self) -> Option<&Expr> {
        match self {
            Term::Value { ty, .. } | Term::Lanes { ty, .. } => Some(ty),
            Term::Apply(application) => application.ty.as_ref(),
        }
    }

    pub fn application(&self) -> Option<&Application> {
        if let Term::Apply(application) = self { Some(application) } else { None }
    }

    /// `None` if the result would have more than `room` terms.
    fn with_values(&self, defined: &[(ValueSlot, Term)], room: &mut u32) -> Option<Term> {
        *room = room.checked_sub(1)?;
        match self {
            Term::Value { slot, .. } => match defined.iter().rfind(|(name, _)| name == slot) {
                Some((_, term)) => term.with_values(&[], room),
                None => Some(self.clone()),
            },
            Term::Apply(application) => {
                let operands = application.operands.iter().map(|operand| operand.with_values(defined, room));
                Some(Term::Apply(Application { operands: operands.collect::<Option<_>>()?, ..application.clone() }))
            }
            Term::Lanes { index, lane, ty } => {
                Some(Term::Lanes { index: *index, lane: Box::new(lane.with_values(defined, room)?), ty: ty.clone() })
            }
        }
    }

    /// Calls `visit` on this term and on each inside it, parents first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Term)) {
        visit(self);
        match self {
            Term::Value { .. } => {}
            Term::Apply(application) => application.operands.iter().for_each(|operand| operand.walk(visit)),
            Term::Lanes { lane, .. } => lane.walk(visit),
        }
    }
}

impl Body {
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.statements.iter().map(|statement| &statement.term).chain(&self.results)
    }

    /// The results, then the statements that are there for their effect, each as one tree with no `let`.
    pub fn outputs(&self) -> Option<Vec<Term>> {
        let mut defined: Vec<(ValueSlot, Term)> = Vec::new();
        let mut effects = Vec::new();
        for Statement { slot, term } in &self.statements {
            let term = term.with_values(&defined, &mut { MAX_PATTERN_TERMS })?;
            match slot {
                Some(slot) => defined.push((*slot, term)),
                None => effects.push(Some(term)),
            }
        }
        self.results.iter().map(|term| term.with_values(&defined, &mut { MAX_PATTERN_TERMS })).chain(effects).collect()
    }

    /// Every application in the body, parents first.
    pub fn applications(&self) -> Vec<&Application> {
        let mut found = Vec::new();
        self.terms().for_each(|term| term.walk(&mut |term| found.extend(term.application())));
        found
    }
}
