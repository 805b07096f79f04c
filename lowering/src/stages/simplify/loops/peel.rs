//! Takes the first or last rounds out of a loop, if that decides branches in all the others.
//!
//! So a loop with a masked tail becomes one over whole vectors, followed by a round whose masks are constants.

use cranelift_entity::SecondaryMap;
use tdgen::Description;
use tdgen::model::{CoreOp, Type};

use super::super::branches;
use super::copies::Body;
use super::{CountedLoop, Loops, Ranges};
use crate::ir::{Block, BlockData, Edge, Editor, Function, LoopId, Terminator};

/// How many rounds are tried at the start, and at the end.
const PEELINGS: [(u64, u64); 5] = [(0, 0), (0, 1), (1, 0), (1, 1), (0, 2)];

/// Of one round, with the arms that will go.
const MAX_SIZE: usize = 1500;

pub(in super::super) fn run(description: &Description, function: &mut Function) {
    let Some(loops) = Loops::new(description, function) else { return };
    let mut bodies = Body::all(description, function, &loops.cfg);
    let rounds = |body: &Body| loops.counted[body.simple.id].as_ref().and_then(|it| it.rounds);
    bodies
        .retain(|body| body.blocks.len() > 1 && rounds(body).is_some() && body.size(description, function) <= MAX_SIZE);
    if bodies.is_empty() {
        return decide_branches(description, function, &loops);
    }
    let mut best = SecondaryMap::<LoopId, Option<(usize, (u64, u64))>>::new();
    bodies.iter().for_each(|body| best[body.simple.id] = Some((0, (0, 0))));
    for (first, last) in PEELINGS {
        let ranges = Ranges::within(description, function, &loops, |counted, rounds| match best[counted.simple.id] {
            Some(_) if rounds > first + last => first..rounds - last,
            _ => 0..rounds,
        });
        for body in &bodies {
            let inner = body.blocks.iter().filter(|&&block| block != body.simple.latch);
            let count = inner.filter(|&&block| taken_edge(function, &ranges, block).is_some()).count();
            let best = &mut best[body.simple.id];
            *best = best.filter(|&(most, _)| most >= count).or(Some((count, (first, last))));
        }
    }
    for body in &bodies {
        let (Some(counted), Some((1.., (first, last)))) = (&loops.counted[body.simple.id], best[body.simple.id]) else {
            continue;
        };
        if counted.rounds > Some(first + last) {
            peel(&mut Editor::new(description, function), &loops, body, counted, (first, last));
        }
    }
    branches::settle(description, function);
    if let Some(loops) = Loops::new(description, function) {
        decide_branches(description, function, &loops);
    }
}

fn taken_edge<'f>(function: &'f Function, ranges: &Ranges, block: Block) -> Option<&'f Edge> {
    let Terminator::Branch(condition, edges) = &function.blocks[block].terminator else { return None };
    Some(&edges[usize::from(!ranges.truth(*condition)?)])
}

fn peel(
    editor: &mut Editor,
    loops: &Loops,
    body: &Body,
    counted: &CountedLoop,
    (first, last): (u64, u64),
) -> Option<()> {
    let [back, out] = body.edges(editor.function);
    let kept = i128::from(counted.rounds? - last);
    let final_value = |counter: &super::Counter| {
        Some(loops.definitions.constants.get(counter.start)?.wrapping_add(counter.step.wrapping_mul(kept)))
    };
    let end = final_value(&counted.test.counter)?;
    let head = body.rounds_before(editor.function, first, body.simple.header);
    body.enter_at(editor.function, head);
    (last > 0).then_some(())?;
    let (tail, _) = body.copy(editor.function, Terminator::Jump(out));
    let mut onward = Edge { block: body.rounds_before(editor.function, last - 1, tail), ..back.clone() };
    editor.go_to(body.simple.latch);
    for counter in &counted.counters {
        if let Some(value) = final_value(counter) {
            onward.arguments[counter.position] = editor.constant(editor.ty(counter.value), value);
        }
    }
    let next = back.arguments[counted.test.counter.position];
    let end = editor.constant(editor.ty(next), end);
    let goes_on = editor.core(CoreOp::Ne, &[next, end], &[], Type::I1);
    editor.function.blocks[body.simple.latch].terminator = Terminator::Branch(goes_on, [back, onward]);
    Some(())
}

fn decide_branches(description: &Description, function: &mut Function, loops: &Loops) {
    let is_undecided = |(block, data): (Block, &BlockData)| {
        let around = loops.cfg.innermost_loop(block).and_then(|id| loops.counted[id].as_ref());
        data.terminator.edges().len() == 2 && around.is_none_or(|it| it.simple.latch != block)
    };
    if !function.blocks.iter().any(is_undecided) {
        return;
    }
    let ranges = Ranges::new(description, function, loops);
    for block in function.blocks.keys() {
        if let Some(edge) = taken_edge(function, &ranges, block).cloned() {
            function.blocks[block].terminator = Terminator::Jump(edge);
        }
    }
    branches::run(description, function);
}
