//! Rules that can never fire, for reasons that need no solver to see.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Action, CoreOp, Description, OpId, Rule, Term};

/// Each with the reason.
pub fn never_firing(description: &Description) -> Vec<(&Rule, String)> {
    let rows = description
        .legalize
        .iter()
        .filter_map(|row| if let Action::Replace(body) = &row.action { Some(body) } else { None });
    let rules = description.rules.iter().map(|rule| &rule.rewrite.replacement);
    let bodies = rules.chain(rows).chain(description.bindings.iter().map(|binding| &binding.replacement));
    let built: FxHashSet<OpId> =
        bodies.flat_map(|body| body.applications()).map(|application| application.op).collect();
    let mut earlier = FxHashMap::default();
    let mut found = Vec::new();
    for rule in &description.rules {
        let rewrite = &rule.rewrite;
        let first = earlier
            .entry((&rewrite.pattern, &rewrite.guards, &*rewrite.replacement, rule.requires.0))
            .or_insert(&rule.name);
        let repeats = (*first != &rule.name).then(|| format!("`{first}` says the same before it"));
        let reason = repeats
            .or_else(|| lacks_target(description, rule))
            .or_else(|| cannot_match(description, &rewrite.pattern, &built));
        found.extend(reason.map(|reason| (rule, reason)));
    }
    found
}

fn lacks_target(description: &Description, rule: &Rule) -> Option<String> {
    let ops = rule.rewrite.replacement.applications();
    let needed = ops.iter().fold(rule.requires.0, |all, it| all | description.ops[it.op].requires.0);
    let mut targets = description.targets.iter().filter(|target| target.dialect == rule.dialect).peekable();
    let is_lacking =
        targets.peek().is_some() && targets.all(|target| needed & target.fixed_features.0 & !target.features.0 != 0);
    is_lacking.then(|| "no target can have all the features that it needs".into())
}

fn cannot_match(description: &Description, pattern: &Term, built: &FxHashSet<OpId>) -> Option<String> {
    let is_constant = |term: &Term| term.application().is_some_and(|it| description.is(it.op, CoreOp::Const));
    let root = pattern.application()?;
    let op = &description.ops[root.op];
    let folds = !description.is_machine(op.dialect) && op.effects.is_pure() && op.library.is_none() && op.lanewise;
    if folds && !root.operands.is_empty() && root.operands.iter().all(is_constant) {
        return Some("its left side is a constant, which is folded before any rule is tried".into());
    }
    // A meaning is matched against the program, and never becomes part of it.
    let mut missing = None;
    pattern.walk(&mut |term| {
        let is_missing = |op: &OpId| {
            description.is_machine(description.ops[*op].dialect)
                && !description.ops[*op].optional
                && !built.contains(op)
        };
        missing = missing.or(term.application().map(|it| it.op).filter(is_missing));
    });
    missing.map(|op| format!("its left side holds `{}`, which no rule, row or binding gives", description.op_name(op)))
}
