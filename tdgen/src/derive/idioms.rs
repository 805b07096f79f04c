//! An idiom's meaning, read from right to left, is the rule that finds it.

use cranelift_entity::EntityRef;

use crate::model::{Application, Body, Description, Expr, Op, OpId, Rewrite, Rule, RuleKind, Term, ValueSlot};

pub(super) fn rules(description: &Description) -> Vec<Rule> {
    description.ops.iter().filter(|(_, op)| op.idiom).filter_map(|(id, op)| lifting(id, op)).collect()
}

fn lifting(id: OpId, op: &Op) -> Option<Rule> {
    let [pattern @ Term::Apply(_)] = &op.meaning.as_ref()?.outputs()?[..] else { return None };
    let signature = &op.signature;
    let operands = signature.operands.iter().enumerate();
    let application = Application {
        op: id,
        operands: operands.map(|(at, port)| Term::Value { slot: ValueSlot::new(at), ty: port.ty.clone() }).collect(),
        immediates: signature.immediates.iter().map(|immediate| Expr::Variable(immediate.slot)).collect(),
        ty: Some(signature.results.first()?.ty.clone()),
    };
    let rewrite = Rewrite {
        pattern: pattern.clone(),
        // The op's signature is the guard: a right side that breaks it is not built.
        guards: Vec::new(),
        replacement: Body { statements: Vec::new(), results: vec![Term::Apply(application)] }.into(),
        static_names: signature.static_names(),
        value_names: signature.operands.iter().map(|port| port.name.clone()).collect(),
    };
    let name = format!("means_{}", op.name);
    Some(Rule { dialect: op.dialect, name, kind: RuleKind::Equal, rewrite, requires: op.requires, origin: op.origin })
}
