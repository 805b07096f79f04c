//! `gen rules`: every rewrite of a description, written or derived, with where it comes from.

use itertools::Itertools;

use super::notation::Notation;
use crate::model::{Description, Parameter, Pattern, Rule, RuleKind, Statics};

pub fn rules(description: &Description) -> String {
    let mut text = String::new();
    for (id, dialect) in &description.dialects {
        let stage = if description.is_machine(id) { "`select`" } else { "`simplify` and `select`" };
        text += &format!("// The rules of `{}`, which run in {stage}.\n", dialect.name);
        text += "// One named `means_OP` is derived from the meaning of that idiom.\n\n";
        text.extend(description.rules.iter().filter(|rule| rule.dialect == id).map(|it| rule(description, it)));
        let mut patterns =
            description.patterns.iter().filter(|pattern| description.ops[pattern.op].dialect == id).peekable();
        if patterns.peek().is_some() {
            text += &format!("// The selection patterns of `{}`, derived from the meanings.\n", dialect.name);
            text += "// Where an instruction has several, the first is as written and the others are normal forms.\n\n";
            text.extend(patterns.map(|it| pattern(description, it)));
        }
    }
    text
}

fn rule(description: &Description, rule: &Rule) -> String {
    let rewrite = &rule.rewrite;
    let notation = Notation::new(description, &rewrite.static_names, &rewrite.value_names);
    let keyword = if rule.kind == RuleKind::Equal { "rule" } else { "refine" };
    let (pattern, replacement) = (notation.term(&rewrite.pattern), notation.body(&rewrite.replacement));
    let clauses = [
        clause("with", notation.named_types(&rewrite.pattern), ", "),
        clause("when", rewrite.guards.iter().map(|guard| notation.conjunct(guard)).collect(), " && "),
        clause("requires", description.feature_names(rule.requires).map_into().collect(), ", "),
    ];
    format!(
        "{keyword} {}  // {}\n  {pattern} => {replacement}\n{}\n",
        rule.name,
        description.place(rule.origin),
        clauses.concat()
    )
}

fn pattern(description: &Description, pattern: &Pattern) -> String {
    let op = &description.ops[pattern.op];
    let (notation, signature) = (Notation::of_op(description, op), &op.signature);
    let parameter = |parameter: &Parameter| match *parameter {
        Parameter::Operand(at) => &signature.operands[at].name,
        Parameter::Immediate(at) => &signature.immediates[at].name,
    };
    let instance = |statics: &Statics| {
        let types = signature.type_parameters.iter().filter_map(|parameter| statics.get(parameter.slot));
        types.map(|ty| notation.datum(ty)).join(" ")
    };
    let names = signature.type_parameters.iter().map(|parameter| &parameter.name).join(" ");
    let instances =
        (!names.is_empty()).then(|| format!("{names} = {}", pattern.instances.iter().map(instance).join(", ")));
    let bounds = signature.immediates.iter().filter_map(|immediate| match &immediate.kind {
        crate::model::ImmediateKind::Int(Some((low, high))) => {
            Some(format!("{} <= {} <= {}", notation.expr(low), immediate.name, notation.expr(high)))
        }
        _ => None,
    });
    let clauses = [
        clause("for", instances.into_iter().collect(), ""),
        clause("when", bounds.chain(signature.guards.iter().map(|guard| notation.conjunct(guard))).collect(), " && "),
        clause("requires", description.feature_names(op.requires).map_into().collect(), ", "),
    ];
    format!(
        "select {}, cost {}  // {}\n  {} => {}({})\n{}\n",
        op.name,
        op.cost,
        description.place(op.origin),
        notation.terms(&pattern.outputs),
        description.op_name(pattern.op),
        signature.order.iter().map(parameter).join(", "),
        clauses.concat(),
    )
}

fn clause(keyword: &str, items: Vec<String>, separator: &str) -> String {
    if items.is_empty() { String::new() } else { format!("  {keyword} {}\n", items.join(separator)) }
}
