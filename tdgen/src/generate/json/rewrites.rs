//! The records of rules, legalization rows and import bindings.

use cranelift_entity::EntityRef;
use serde::Serialize;

use super::ops::{Body, Term};
use super::{Notation, Origin, Writer};
use crate::model::{self, Action, RuleKind, ValueSlot};

#[derive(Serialize)]
pub struct Rule {
    name: String,
    dialect: String,
    kind: &'static str,
    pattern: Term,
    replacement: Body,
    conditions: Vec<String>,
    requires: Vec<String>,
    origin: Origin,
}

#[derive(Serialize)]
pub struct Row {
    op: String,
    dialect: String,
    action: &'static str,
    extension: Option<String>,
    callee: Option<String>,
    replacement: Option<Body>,
    conditions: Vec<String>,
    origin: Origin,
}

#[derive(Serialize)]
pub struct Binding {
    upstream: String,
    operands: Vec<Term>,
    attributes: Vec<String>,
    replacement: Body,
    conditions: Vec<String>,
    origin: Origin,
}

impl Writer<'_> {
    pub(super) fn rule(self, rule: &model::Rule) -> Rule {
        let rewrite = &rule.rewrite;
        let notation = Notation::new(self.0, &rewrite.static_names, &rewrite.value_names);
        Rule {
            name: rule.name.clone(),
            dialect: self.dialect(rule.dialect),
            kind: if rule.kind == RuleKind::Equal { "rule" } else { "refine" },
            pattern: self.term(&notation, &rewrite.pattern),
            replacement: self.body(&notation, &rewrite.replacement),
            conditions: notation.exprs(&rewrite.guards),
            requires: self.features(rule.requires),
            origin: self.origin(rule.origin),
        }
    }

    pub(super) fn row(self, row: &model::LegalizeRow) -> Row {
        let notation = Notation::of_op(self.0, &self.0.ops[row.op]);
        Row {
            op: self.0.op_name(row.op),
            dialect: self.dialect(row.dialect),
            action: row.action.name(),
            extension: if let Action::Promote(extension) = row.action { Some(extension.to_string()) } else { None },
            callee: if let Action::Call(callee) = &row.action { Some(notation.template(callee)) } else { None },
            replacement: if let Action::Replace(body) = &row.action { Some(self.body(&notation, body)) } else { None },
            conditions: notation.exprs(row.guard.as_slice()),
            origin: self.origin(row.origin),
        }
    }

    pub(super) fn binding(self, binding: &model::Binding) -> Binding {
        let notation =
            Notation::new(self.0, &[], &[]).naming(binding.attributes.iter().map(|(name, slot)| (name, *slot)));
        let operand = |(at, ty): (usize, &model::Expr)| model::Term::Value { slot: ValueSlot::new(at), ty: ty.clone() };
        Binding {
            upstream: binding.upstream.clone(),
            operands: binding.operands.iter().enumerate().map(|it| self.term(&notation, &operand(it))).collect(),
            attributes: binding.attributes.iter().map(|(name, _)| name.clone()).collect(),
            replacement: self.body(&notation, &binding.replacement),
            conditions: notation.exprs(&binding.guards),
            origin: self.origin(binding.origin),
        }
    }
}
