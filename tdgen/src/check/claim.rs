//! A claim: whatever its variables are, if its guards and what is given hold, then so does what it requires.

use crate::diagnostics::{Place, Span};
use crate::model::{DialectId, Expr, ImmediateKind, OpId, RegisterClassId, Signature, Slot, TypeSet};

pub struct Claim {
    pub role: Role,
    /// Of each slot, for messages.
    pub names: Vec<String>,
    pub variables: Vec<(Slot, Domain)>,
    pub guards: Vec<Expr>,
    /// That a pattern matched.
    pub given: Vec<Requirement>,
    pub required: Vec<Requirement>,
    /// The dialect and name of the rule that makes it, if that is the author's to change.
    pub rule: Option<(DialectId, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Meaning,
    Rule,
    Row,
    Binding,
    Sequence,
}

pub enum Domain {
    Types(TypeSet),
    /// With inclusive bounds, if it has them.
    Integers(Option<(Expr, Expr)>),
    Lists,
    Symbols,
}

pub struct Requirement {
    pub demand: Demand,
    /// The index and the vector type of each comprehension around it.
    pub lanes: Vec<(Slot, Expr)>,
    pub place: Place,
}

pub enum Demand {
    /// The op's signature admits this use.
    Use(Use),
    Type {
        found: Expr,
        wanted: Expr,
    },
    /// Two registers are of one class. Each is told by a type, and by a class where it is not that type's usual one.
    Class {
        found: (Expr, Option<RegisterClassId>),
        wanted: (Expr, Option<RegisterClassId>),
    },
}

pub struct Use {
    pub op: OpId,
    pub operands: Vec<Expr>,
    pub immediates: Vec<Expr>,
    pub results: Vec<Expr>,
    /// Of the operands, and then of the immediates.
    pub spans: Vec<Span>,
}

impl Claim {
    /// The claim that `required` holds for every use that the signature admits.
    pub fn over(signature: &Signature, names: Vec<String>, required: Vec<Requirement>) -> Claim {
        let types =
            signature.type_parameters.iter().map(|parameter| (parameter.slot, Domain::Types(parameter.set.clone())));
        let immediates = signature.immediates.iter().map(|immediate| {
            let domain = match &immediate.kind {
                ImmediateKind::Int(bounds) => Domain::Integers(bounds.clone()),
                ImmediateKind::List => Domain::Lists,
                ImmediateKind::Symbol => Domain::Symbols,
                ImmediateKind::Constant | ImmediateKind::Pool | ImmediateKind::Label => Domain::Integers(None),
            };
            (immediate.slot, domain)
        });
        // A type that exists is not the integer 0, so as a guard it holds.
        let ports_exist =
            signature.ports().map(|port| &port.ty).filter(|ty| !matches!(ty, Expr::Variable(_) | Expr::Literal(_)));
        let guards = ports_exist.chain(&signature.guards).cloned().collect();
        Claim {
            role: Role::Meaning,
            names,
            variables: types.chain(immediates).collect(),
            guards,
            given: Vec::new(),
            required,
            rule: None,
        }
    }
}

impl Demand {
    /// The types that it is about, and the immediates.
    pub fn exprs(&self) -> (Vec<&Expr>, &[Expr]) {
        match self {
            Demand::Use(used) => (used.operands.iter().chain(&used.results).collect(), &used.immediates),
            Demand::Type { found, wanted } | Demand::Class { found: (found, _), wanted: (wanted, _) } => {
                (vec![found, wanted], &[])
            }
        }
    }
}
