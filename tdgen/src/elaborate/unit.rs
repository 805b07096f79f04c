//! The variables and the untyped terms of the one op, rule, row or sequence that is being elaborated.

use std::rc::Rc;

use cranelift_entity::PrimaryMap;
use indexmap::IndexMap;

use super::infer::{Solver, TypeVariable};
use super::value::{Kind, Value};
use crate::diagnostics::{Place, Span};
use crate::model::{Expr, OpId, Slot, TypeSet, ValueSlot, index};

index!(NodeId);

#[derive(Default)]
pub struct Unit {
    pub statics: PrimaryMap<Slot, StaticVariable>,
    pub values: PrimaryMap<ValueSlot, ValueVariable>,
    pub nodes: PrimaryMap<NodeId, Node>,
    pub solver: Solver,
    /// The names that a pattern has brought in.
    pub matched: IndexMap<Rc<str>, Value>,
    /// What annotations such as `k: imm` ask.
    pub guards: Vec<Expr>,
    /// What `a: Set` asks, once the type of `a` has an expression.
    pub bounded: Vec<(TypeVariable, TypeSet)>,
    /// The last term of each `[a, b, ...]`, and how many lanes it was given.
    pub lane_counts: IndexMap<NodeId, usize>,
    pub allows_terms: bool,
    pub allows_facts: bool,
    pub ports_are_registers: bool,
    pub own_ops_first: bool,
    pub in_def: bool,
}

pub struct StaticVariable {
    /// Empty for a type that the author did not name.
    pub name: Rc<str>,
    pub kind: Kind,
    pub span: Span,
}

pub struct ValueVariable {
    pub name: Rc<str>,
    pub ty: TypeVariable,
}

/// A term whose type may not be known yet.
#[derive(Clone)]
pub struct Node {
    pub kind: NodeKind,
    /// `None` for an op without a result.
    pub ty: Option<TypeVariable>,
    pub place: Place,
}

#[derive(Clone)]
pub enum NodeKind {
    Value(ValueSlot),
    Apply { op: OpId, operands: Vec<NodeId>, immediates: Vec<(Value, Span)> },
    Lanes { index: Slot, lane: NodeId, count: Expr },
}

impl Unit {
    pub fn new_static(&mut self, name: &Rc<str>, kind: Kind, span: Span) -> Slot {
        self.statics.push(StaticVariable { name: name.clone(), kind, span })
    }

    pub fn static_value(&self, slot: Slot) -> Value {
        Value::Static(Expr::Variable(slot), self.statics[slot].kind)
    }

    pub fn new_value(&mut self, name: &Rc<str>, ty: Option<Expr>) -> ValueSlot {
        let ty = self.solver.variable(ty);
        self.values.push(ValueVariable { name: name.clone(), ty })
    }

    pub fn static_names(&self) -> Vec<String> {
        self.statics.values().map(|variable| variable.name.to_string()).collect()
    }
}
