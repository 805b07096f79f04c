//! Replaces a counter that only ends its loop by one that runs down to zero, which needs no comparison.

use cranelift_entity::SecondaryMap;
use tdgen::Description;
use tdgen::model::{CoreOp, Type};

use super::rounds::{Relation, Test};
use super::{CountedLoop, Loops};
use crate::ir::{Editor, Function, Terminator, Value};

pub(in super::super) fn run(description: &Description, function: &mut Function) {
    let Some(loops) = Loops::new(description, function) else { return };
    let uses = function.use_counts();
    let mut editor = Editor::new(description, function);
    let counted = loops.counted.values().flatten();
    if counted.filter(|counted| replace(&mut editor, &loops, &uses, counted).is_some()).count() > 0 {
        function.remove_unused(description);
    }
}

fn replace(editor: &mut Editor, loops: &Loops, uses: &SecondaryMap<Value, u32>, counted: &CountedLoop) -> Option<()> {
    let (simple, Test { counter, offset, limit, .. }) = (counted.simple, counted.test);
    let Terminator::Branch(condition, mut edges) = editor.function.blocks[simple.latch].terminator.clone() else {
        return None;
    };
    edges.sort_by_key(|edge| edge.block != simple.header);
    let next = edges[0].arguments[counter.position];
    let is_only_tested = uses[counter.value] + uses[next] == 3 && uses[condition] == 1;
    let is_direct = loops.definitions.insts[next].as_ref()?.operands.contains(&counter.value);
    (is_only_tested && is_direct && loops.definitions.constants.get(limit) != Some(0)).then_some(())?;

    editor.go_to(simple.entry);
    let (first, step) = match counted.rounds {
        Some(rounds) => (editor.constant(Type::I64, rounds.into()), 1),
        None if offset == counter.step && reaches_limit(editor, loops, counted) => {
            (editor.core(CoreOp::Sub, &[limit, counter.start], &[], editor.ty(limit)), counter.step)
        }
        None => return None,
    };
    let left = editor.function.values.push(editor.ty(first));
    editor.function.blocks[simple.header].parameters.push(left);
    let entries = editor.function.blocks[simple.entry].terminator.edges_mut().iter_mut();
    entries.filter(|edge| edge.block == simple.header).for_each(|edge| edge.arguments.push(first));
    editor.go_to(simple.latch);
    let (left, zero) = (editor.with_constant(CoreOp::Add, left, -step), editor.constant(editor.ty(first), 0));
    edges[0].arguments.push(left);
    let goes_on = editor.core(CoreOp::Ne, &[left, zero], &[], Type::I1);
    editor.function.blocks[simple.latch].terminator = Terminator::Branch(goes_on, edges);
    Some(())
}

/// Whether the loop ends exactly when the counter equals a limit that exists before it.
fn reaches_limit(editor: &Editor, loops: &Loops, counted: &CountedLoop) -> bool {
    let (simple, Test { counter, relation, limit, .. }) = (counted.simple, counted.test);
    let same = |a: Value, b: Value| {
        let known = |value| loops.definitions.constants.get(value);
        a == b || known(a).is_some() && known(a) == known(b)
    };
    let starts_short_of_it = || {
        let Terminator::Branch(guard, edges) = &editor.function.blocks[simple.entry].terminator else { return false };
        let readings = Relation::of(editor.description, &loops.definitions, *guard, edges[0].block == simple.header);
        readings.into_iter().flatten().any(|(a, held, b)| held == relation && same(a, counter.start) && same(b, limit))
    };
    loops.definitions.is_invariant(&loops.cfg, simple.id, limit)
        && match relation {
            Relation::Differs => true,
            Relation::Ordered { is_below, or_equal, .. } => {
                !or_equal && counter.step == if is_below { 1 } else { -1 } && starts_short_of_it()
            }
        }
}
