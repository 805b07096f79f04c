//! What a description claims: that one computation may stand for another.
//!
//! `types` finds the types at which a claim applies, `sides` encodes it at one choice of them, and `instance` says
//! what would refute it there.

mod immediates;
mod instance;
mod sides;
mod types;

pub use instance::Instance;
pub use sides::Reading;
use tdgen::Description;
use tdgen::model::{Action, DialectId, Op, OpId, Origin};
pub use types::{Shape, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ClaimKind {
    /// Written, or derived from a meaning.
    Rule,
    /// What an op says of itself: that it is commutative, or optional.
    Property,
    Row,
    Binding,
}

#[derive(Clone, Debug)]
pub struct Claim {
    pub kind: ClaimKind,
    pub name: String,
    pub origin: Origin,
    pub(crate) dialect: Option<DialectId>,
    pub(crate) subject: Subject,
}

/// A `usize` is a position in the description's table of that name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Rule(usize),
    Pattern(usize),
    /// The same, of operands that are not poison: all that a machine can tell apart.
    Values(usize),
    Commutes(OpId),
    Optional(OpId),
    Row(usize),
    Binding(usize),
}

/// Every claim of the description and of what it imports.
pub fn claims(description: &Description) -> Vec<Claim> {
    let claim = |kind, name, origin, dialect, subject| Claim { kind, name, origin, dialect, subject };
    let of_op = |kind, word: &str, op: &Op, subject| {
        claim(kind, format!("{word} {}", op.name), op.origin, Some(op.dialect), subject)
    };
    let mut all = Vec::new();
    for (at, rule) in description.rules.iter().enumerate() {
        all.push(claim(ClaimKind::Rule, rule.name.clone(), rule.origin, Some(rule.dialect), Subject::Rule(at)));
    }
    for (at, pattern) in description.patterns.iter().enumerate() {
        let op = &description.ops[pattern.op];
        // A pattern that is the meaning as written claims nothing.
        if op.meaning.as_ref().and_then(|meaning| meaning.outputs()).as_ref() != Some(&pattern.outputs) {
            all.push(of_op(ClaimKind::Rule, "select", op, Subject::Pattern(at)));
        }
    }
    for (id, op) in description.ops.iter().filter(|(_, op)| op.forms.original.is_none()) {
        all.extend(op.commutative.map(|_| of_op(ClaimKind::Property, "commutative", op, Subject::Commutes(id))));
        all.extend(op.optional.then(|| of_op(ClaimKind::Property, "optional", op, Subject::Optional(id))));
    }
    for (at, row) in description.legalize.iter().enumerate() {
        let word = match row.action {
            Action::Promote(_) => "promote",
            Action::Widen => "widen",
            Action::Split => "split",
            Action::Scalarize => "scalarize",
            Action::Expand => "expand",
            Action::Call(_) => "call for",
            Action::Replace(_) => "legalize",
        };
        let name = format!("{word} {}", description.ops[row.op].name);
        all.push(claim(ClaimKind::Row, name, row.origin, Some(row.dialect), Subject::Row(at)));
    }
    for (at, binding) in description.bindings.iter().enumerate() {
        all.push(claim(ClaimKind::Binding, binding.upstream.clone(), binding.origin, None, Subject::Binding(at)));
    }
    all
}
