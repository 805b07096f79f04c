//! Instructions that no program can come to hold.

use rustc_hash::FxHashSet;

use crate::model::{Action, Description, Op, OpId, Pattern, Term};

/// Those that no usable pattern, rule, row, binding or sequence gives.
pub fn never_selected(description: &Description) -> Vec<OpId> {
    let rows = description.legalize.iter().filter_map(|row| match &row.action {
        Action::Replace(body) => Some(body),
        _ => None,
    });
    let bodies = description.rules.iter().map(|rule| &rule.rewrite.replacement).chain(rows);
    let bodies = bodies.chain(description.bindings.iter().map(|binding| &binding.replacement));
    let steps = description.sequences.iter().flat_map(|sequence| &sequence.steps);
    let patterns = description.patterns.iter().filter(|pattern| can_match(&description.ops[pattern.op], pattern));
    let given: FxHashSet<OpId> = (bodies.flat_map(|body| body.applications()).map(|application| application.op))
        .chain(steps.map(|step| step.op))
        .chain(patterns.map(|pattern| pattern.op))
        .collect();
    // A form goes with its op, and the engine asks for a preloaded register itself.
    let is_own = |op: &Op| op.asm.is_some() && op.forms.original.is_none() && op.preloaded.is_none();
    description.ops.iter().filter(|(id, op)| is_own(op) && !given.contains(id)).map(|(id, _)| id).collect()
}

/// Matching cannot see into a vector that is built lane by lane, and it must find every operand.
fn can_match(op: &Op, pattern: &Pattern) -> bool {
    let (mut operands, mut by_lanes) = (FxHashSet::default(), false);
    for output in &pattern.outputs {
        output.walk(&mut |term| match term {
            Term::Value { slot, .. } => _ = operands.insert(*slot),
            Term::Lanes { .. } => by_lanes = true,
            Term::Apply(_) => {}
        });
    }
    !by_lanes && !pattern.instances.is_empty() && operands.len() == op.signature.operands.len()
}
