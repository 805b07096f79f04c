//! Terms: trees of ops over run-time values. A meaning is written in them, and so are both sides of a rule.

use serde::{Deserialize, Serialize};

use super::{Expr, OpId, Slot, index};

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

    /// Every application in the body, parents first.
    pub fn applications(&self) -> Vec<&Application> {
        let mut found = Vec::new();
        self.terms().for_each(|term| term.walk(&mut |term| found.extend(term.application())));
        found
    }
}
