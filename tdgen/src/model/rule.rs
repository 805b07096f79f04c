//! What a description says about replacing ops: rules, legalization tables and import bindings.

use serde::{Deserialize, Serialize};

use super::{Body, DialectId, Expr, FeatureSet, Lazy, OpId, Origin, Slot, Statics, Term};

/// `pattern => replacement when guard`. A set that bounds a type variable is one of the guards.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rewrite {
    /// Always a `Term::Apply`.
    pub pattern: Term,
    pub guards: Vec<Expr>,
    pub replacement: Lazy<Body>,
    /// For printing: the name of each `Slot`, empty for a type that the author did not name.
    pub static_names: Vec<String>,
    /// For printing: the name of each `ValueSlot`.
    pub value_names: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RuleKind {
    /// `rule`: both sides are equal, poison included, so their classes may be united.
    Equal,
    /// `refine`: the right side may be defined where the left is not, so it may only replace it.
    Refine,
}

/// The rules of a dialect that has a target run in `select`. All others run in `simplify`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rule {
    pub dialect: DialectId,
    pub name: String,
    pub kind: RuleKind,
    pub rewrite: Rewrite,
    pub requires: FeatureSet,
    pub origin: Origin,
}

/// A selection pattern, derived from an instruction's meaning. Its variables are the instruction's own.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pattern {
    pub op: OpId,
    /// The type arguments at which it applies.
    pub instances: Lazy<Vec<Statics>>,
    /// Each result, then each effect.
    pub outputs: Vec<Term>,
}

/// One line of a `legalize` table, for one op. The first row whose action reaches legal ops is taken.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LegalizeRow {
    /// The dialect that states the row. A target's rows are tried before those of `core`.
    pub dialect: DialectId,
    pub op: OpId,
    /// Over the op's own type parameters and immediates.
    pub guard: Option<Expr>,
    pub action: Action,
    pub origin: Origin,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Action {
    /// Compute in the next wider lanes. It applies to the op's first type parameter.
    Promote(Extension),
    /// Fill the register with lanes that nothing reads.
    Widen,
    /// Compute fewer lanes at a time.
    Split,
    Scalarize,
    /// Use the op's meaning, or call its library function.
    Expand,
    /// Call the function that this text names.
    Call(Expr),
    /// `=> body`: over the op's own variables, as its meaning is.
    Replace(Lazy<Body>),
}

impl Action {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Action::Promote(_) => "promote",
            Action::Widen => "widen",
            Action::Split => "split",
            Action::Scalarize => "scalarize",
            Action::Expand => "expand",
            Action::Call(_) => "call",
            Action::Replace(_) => "replace",
        }
    }
}

/// How a promoted operand gets its upper bits. Floats are always converted.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::EnumString, strum::Display, strum::VariantNames,
)]
#[strum(serialize_all = "snake_case")]
pub enum Extension {
    Any,
    Zext,
    Sext,
    Fpext,
}

/// `bind "arith.cmpi"(a, b, predicate: imm) => slt(a, b) when predicate == 2;`
///
/// The first binding of an upstream op that fits and whose guards hold is taken.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Binding {
    pub upstream: String,
    /// The type of each operand, which is the `ValueSlot` of its position. Types match as in a pattern.
    pub operands: Vec<Expr>,
    /// Integer and enum attributes by name. One that is absent reads as 0, and a unit attribute as 1.
    pub attributes: Vec<(String, Slot)>,
    /// Where each of `attributes` stands among the parameters. An intrinsic has a constant operand there instead.
    pub attribute_positions: Vec<usize>,
    pub guards: Vec<Expr>,
    /// The types of its results match the upstream op's, as in a pattern.
    pub replacement: Lazy<Body>,
    pub origin: Origin,
}
