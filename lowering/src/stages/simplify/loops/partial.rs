//! Runs several rounds of a small loop for each test, as far as the processor's `loop_size` allows.
//!
//! It runs after the e-graph, which has then seen each round only once, and has brought it near its final size.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use tdgen::Description;
use tdgen::model::{CoreOp, Type};

use super::super::{addresses, branches};
use super::copies::Body;
use super::rounds::{Relation, Test};
use super::{CountedLoop, Definition, Loops};
use crate::ir::{Block, Edge, Editor, Function, Inst, Terminator, Value};

const MAX_FACTOR: u64 = 16;
/// Where the count is not known, a short run pays for the attempt and the loop stays for the remainder.
const OPEN_FACTOR: u64 = 4;
const MAX_NESTING: usize = 2;

pub(in super::super) fn run(description: &Description, function: &mut Function) {
    let Some(room) = description.cpu().map(|cpu| u64::from(cpu.loop_size)).filter(|&room| room > 0) else { return };
    // Only a loop that has just lost its inner ones is new in a later pass, and it may only be written out.
    for pass in 0..MAX_NESTING {
        let Some(loops) = Loops::new(description, function) else { return };
        let blocks = function.blocks.len();
        let mut is_gone = false;
        for body in Body::all(description, function, &loops.cfg) {
            let Some(counted) = &loops.counted[body.simple.id] else { continue };
            let size = body.size(description, function).saturating_sub(overhead(function, counted)).max(1) as u64;
            match counted.rounds {
                Some(rounds) if rounds.saturating_mul(size) <= room + room / 2 => {
                    body.write_out(function, rounds);
                    is_gone = true;
                }
                _ if pass > 0 => {}
                Some(rounds) => repeat(function, &body, rounds, room / size),
                None if body.blocks.len() == 1 && size * (OPEN_FACTOR + 1) <= room => {
                    put_faster_loop_before(&mut Editor::new(description, function), &loops, &body, counted.test);
                }
                None => {}
            }
        }
        if is_gone || function.blocks.len() > blocks {
            branches::settle(description, function);
            gather_offsets(description, function);
            if fold_low_bits(description, function) {
                addresses::run(description, function);
            }
        }
        if !is_gone {
            return;
        }
    }
}

/// What a copy does not need: the steps of its counters, the comparison and the branch.
fn overhead(function: &Function, counted: &CountedLoop) -> usize {
    2 + counted.counters.iter().filter(|counter| !function.values[counter.value].is_pointer()).count()
}

/// The rounds that are left over run before the loop.
fn repeat(function: &mut Function, body: &Body, rounds: u64, most_copies: u64) {
    // An even factor lets accesses pair up.
    let factors = (2..=MAX_FACTOR.min(rounds / 2)).filter(|factor| factor + rounds % factor <= most_copies);
    let Some(factor) = factors.min_by_key(|factor| (rounds / factor * (1 + factor % 2), factor + rounds % factor))
    else {
        return;
    };
    let top = body.rounds_before(function, factor - 1, body.simple.header);
    let first = body.rounds_before(function, rounds % factor, top);
    body.enter_at(function, first);
    function.redirect(body.simple.latch, body.simple.header, top);
}

/// The new loop runs while its counter is so far from the limit that the tests between its rounds would all pass.
fn put_faster_loop_before(editor: &mut Editor, loops: &Loops, body: &Body, test: Test) -> Option<()> {
    let Test { counter, offset, relation, limit } = test;
    let (is_below, is_signed) = match relation {
        Relation::Differs => (counter.step > 0, true),
        Relation::Ordered { is_below, is_signed, .. } => (is_below, is_signed),
    };
    let (ty, margin) = (editor.ty(limit), counter.step * i128::from(OPEN_FACTOR - 1));
    let is_available = loops.definitions.is_invariant(&loops.cfg, body.simple.id, limit);
    (is_available && offset == counter.step && is_below == (counter.step > 0) && ty.signed(margin) == margin)
        .then_some(())?;
    let precedes = |editor: &mut Editor, a, b| {
        let operands = if is_below { [a, b] } else { [b, a] };
        editor.core(if is_signed { CoreOp::Slt } else { CoreOp::Ult }, &operands, &[], Type::I1)
    };
    let enter = body.simple.edge_from(editor.function, body.simple.entry)?.clone();
    let [back, _] = body.edges(editor.function);
    let (opening, location) =
        (editor.function.add_block(&[]), editor.function.blocks[body.simple.latch].location.clone());
    let own_test = editor.function.blocks[body.simple.latch].terminator.clone();
    let closing = editor.function.add_block(&[]);
    let (last, latch) = body.copy(editor.function, Terminator::Unreachable);
    let top = body.rounds_before(editor.function, OPEN_FACTOR - 1, last);
    let end = |editor: &mut Editor, block: Block, terminator: Terminator| {
        let data = &mut editor.function.blocks[block];
        (data.terminator, data.location) = (terminator, location.clone());
    };

    (editor.block, editor.location) = (opening, location.clone());
    let bound = editor.with_constant(CoreOp::Add, limit, -margin);
    let (has_not_wrapped, is_far) = (precedes(editor, bound, limit), precedes(editor, counter.start, bound));
    let starts = editor.core(CoreOp::And, &[has_not_wrapped, is_far], &[], Type::I1);
    end(editor, opening, Terminator::Branch(starts, [Edge { block: top, ..enter.clone() }, enter]));
    editor.block = latch;
    let is_far = precedes(editor, back.arguments[counter.position], bound);
    end(editor, latch, Terminator::Branch(is_far, [Edge { block: top, ..back }, Edge::to(closing)]));
    end(editor, closing, own_test);
    let edges = editor.function.blocks[body.simple.entry].terminator.edges_mut().iter_mut();
    edges.filter(|edge| edge.block == body.simple.header).for_each(|edge| *edge = Edge::to(opening));
    Some(())
}

/// Makes each copy of a counter or pointer an offset from the first, so that only the last step remains.
fn gather_offsets(description: &Description, function: &mut Function) {
    let mut definitions = super::Definitions::new(description, function);
    let mut editor = Editor::new(description, function);
    for block in editor.function.blocks.keys() {
        for mut inst in editor.open(block) {
            if let (Some(CoreOp::Add | CoreOp::Ptradd), &[result]) = (description.ops[inst.op].core, &inst.results[..])
            {
                let (base, offset) = definitions.split(description, result);
                let is_worth_it = definitions.insts[base].is_none() || editor.ty(base).is_pointer();
                if is_worth_it && base != result && !inst.operands.contains(&base) {
                    let ty = if editor.ty(base).is_pointer() { Type::I64 } else { editor.ty(base) };
                    let step = editor.constant(ty, offset);
                    definitions.constants.set(step, Some(ty.signed(offset)));
                    inst = Inst { operands: [base, step][..].into(), ..inst };
                    definitions.insts[result] = Some(Definition::of(&inst));
                }
            }
            editor.push(inst);
        }
    }
    function.remove_unused(description);
}

/// A counter that now steps by a power of two keeps its low bits, so each copy knows its own. Returns whether one did.
fn fold_low_bits(description: &Description, function: &mut Function) -> bool {
    let Some(Loops { definitions, counted, .. }) = Loops::new(description, function) else { return false };
    let mut zeros = SecondaryMap::<Value, u32>::new();
    for counter in counted.values().flatten().flat_map(|it| &it.counters) {
        zeros[counter.value] =
            definitions.constants.get(counter.start).map_or(0, |it| (it | counter.step).trailing_zeros());
    }
    // A mask sees only the low bits.
    let untruncated = |value: Value, reader: &Inst| match &definitions.insts[value] {
        Some(it) if description.is(it.op, CoreOp::Trunc) && description.is(reader.op, CoreOp::And) => it.operands[0],
        _ => value,
    };
    let (mut editor, mut changed) = (Editor::new(description, function), false);
    for block in editor.function.blocks.keys() {
        let mut shifted = FxHashMap::default();
        for inst in editor.open(block) {
            let known = inst.operands.get(1).and_then(|&operand| definitions.constants.get(operand));
            let split = known.map(|_| definitions.split(description, untruncated(inst.operands[0], &inst)));
            let split = split.filter(|&(counter, low)| (1..64).contains(&zeros[counter]) && low >> zeros[counter] == 0);
            let value = match (description.ops[inst.op].core, split, known) {
                (Some(CoreOp::And), Some((counter, low)), Some(mask)) if mask >> zeros[counter] == 0 => {
                    editor.constant(editor.ty(inst.results[0]), low & mask)
                }
                (Some(CoreOp::Lshr), Some((counter, low)), Some(by)) if (0..=zeros[counter].into()).contains(&by) => {
                    let high = *shifted
                        .entry((counter, by))
                        .or_insert_with(|| editor.with_constant(CoreOp::Lshr, counter, by));
                    editor.with_constant(CoreOp::Add, high, low >> by)
                }
                _ => {
                    editor.push(inst);
                    continue;
                }
            };
            editor.define(inst.results[0], CoreOp::Bitcast, &[value]);
            changed = true;
        }
    }
    if changed {
        branches::settle(description, function);
    }
    changed
}
