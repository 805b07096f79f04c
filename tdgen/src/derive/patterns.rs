//! Each instruction's meaning as a pattern: as it is written, and as `simplify` would leave it.

use rustc_hash::FxHashSet;

use super::normal_form::normal_form;
use crate::graph::RuleSet;
use crate::model::{Description, Op, OpId, Pattern};
use crate::parallel;

/// How many instructions are worth a thread.
const SHARE: usize = 50;

pub(super) fn patterns(description: &Description) -> Vec<Pattern> {
    let rules = RuleSet::portable(description);
    // These may touch reserved registers, and say nothing of what else they are good for.
    let in_sequences: FxHashSet<OpId> =
        description.sequences.iter().flat_map(|sequence| &sequence.steps).map(|step| step.op).collect();
    let instructions = description.ops.iter().filter(|(id, op)| op.asm.is_some() && !in_sequences.contains(id));
    let of_instruction = |&(id, op): &(OpId, &Op)| patterns_of(description, &rules, id, op);
    parallel::map(&instructions.collect::<Vec<_>>(), SHARE, of_instruction).into_iter().flatten().collect()
}

fn patterns_of<'d>(description: &'d Description, rules: &RuleSet<'d>, id: OpId, op: &Op) -> Vec<Pattern> {
    let Some(outputs) = op.meaning.as_ref().and_then(|meaning| meaning.outputs()) else { return Vec::new() };
    let instances = op.signature.instances(description).unwrap_or_default();
    let mut normal_forms = Vec::new();
    for statics in &instances {
        let normal: Vec<_> = outputs.iter().map(|output| normal_form(rules, output, statics)).collect();
        if normal.iter().any(Option::is_some) {
            let outputs = normal.into_iter().zip(&outputs).map(|(normal, written)| normal.unwrap_or(written.clone()));
            normal_forms.push(Pattern { op: id, instances: vec![statics.clone()].into(), outputs: outputs.collect() });
        }
    }
    std::iter::once(Pattern { op: id, instances: instances.into(), outputs }).chain(normal_forms).collect()
}
