//! Gives a function a faster body for calls whose buffers do not overlap, if that saves enough accesses.
//!
//! A test at the entry compares the bytes that the function can reach through each parameter. If they overlap, the
//! body runs as it was before unrolling. Nothing is assumed of a parameter whose offsets have no known bounds.

use std::ops::Range;

use indexmap::IndexMap;
use tdgen::Description;
use tdgen::model::{CoreOp, Type};

use super::super::branches;
use super::super::loops::{Loops, Ranges, size_of};
use super::{Memory, Touch, touch};
use crate::ir::{Aliases, Block, Edge, Editor, Function, Object, Terminator, Value};

/// In instructions, for one pair of parameters.
const TEST_SIZE: u64 = 5;
const MAX_TESTS: usize = 8;

/// The faster body must save at least one instruction in so many.
const LEAST_GAIN: u64 = 25;

/// Of the body that is kept twice.
const MAX_INSTS: usize = 600;
const MAX_EXTENT: i128 = 1 << 40;

/// The offsets of the bytes that are accessed through each parameter.
type Extents = IndexMap<Value, Range<i128>>;

/// Runs the passes on memory over `function`, which is `rolled` with its loops unrolled.
pub(in super::super) fn run(description: &Description, function: &mut Function, rolled: Function) {
    let extents = extents(description, &rolled).filter(|extents| extents.len() > 1);
    let fast = extents.as_ref().map(|_| function.clone());
    let mut plain = Memory::new(description, &[]);
    plain.run_all(function);
    let (Some(extents), Some(mut fast)) = (extents, fast) else { return };
    let parameters: Vec<Value> = extents.keys().copied().collect();
    let mut hopeful = Memory::new(description, &parameters);
    hopeful.run_all(&mut fast);
    let tests = hopeful.relied_on.len();
    let pays = || {
        let (before, after) = (work(&plain, function), work(&hopeful, &fast).saturating_add(TEST_SIZE * tests as u64));
        before.saturating_sub(after) > before / LEAST_GAIN
    };
    if (1..=MAX_TESTS).contains(&tests) && pays() {
        let pairs = hopeful.relied_on.iter().map(|&(a, b)| [a, b].map(|it| (it, extents[&it].clone())));
        join(&mut Editor::new(description, &mut fast), rolled, pairs);
        branches::settle(description, &mut fast);
        *function = fast;
    }
}

/// `None` unless the function has loops, and plain accesses alone, of which some write.
fn extents(description: &Description, function: &Function) -> Option<Extents> {
    let loops = Loops::new(description, function).filter(|_| function.insts().count() <= MAX_INSTS)?;
    let (aliases, ranges) = (Aliases::new(description, function), Ranges::new(description, function, &loops));
    let (mut extents, mut writes) = (Extents::new(), false);
    for inst in function.insts() {
        let access = match touch(&aliases, function, inst) {
            Touch::Nothing => continue,
            Touch::Plain(access) => access,
            Touch::Anything => return None,
        };
        if let Object::Parameter(parameter) = aliases.object(access.address.base) {
            let range = ranges.get(inst.operands[0])?;
            let extent = extents.entry(parameter).or_insert(range.low..range.low);
            *extent = extent.start.min(range.low)..extent.end.max(range.high + access.bytes());
            writes |= access.writes;
        }
    }
    extents.retain(|&it, extent| function.values[it].is_pointer() && extent.end - extent.start <= MAX_EXTENT);
    writes.then_some(extents)
}

/// A guess at the instructions that one call executes.
fn work(memory: &Memory, function: &Function) -> u64 {
    let loops = Loops::new(memory.description, function);
    let of_block = |block: Block| {
        let sizes = function.blocks[block].insts.iter().map(|inst| size_of(memory.description, function, inst) as u64);
        let size = sizes.sum::<u64>().saturating_sub(memory.pairs[block]);
        size.saturating_mul(loops.as_ref().map_or(1, |loops| loops.frequency(block)))
    };
    function.blocks.keys().map(of_block).fold(0, u64::saturating_add)
}

/// Both bodies descend from one function, so a value that both define is a variable.
fn join(editor: &mut Editor, slow: Function, pairs: impl Iterator<Item = [(Value, Range<i128>); 2]>) {
    let blocks = &mut editor.function.blocks;
    let first = blocks.len() as u32;
    for (_, mut data) in slow.blocks {
        data.terminator
            .edges_mut()
            .iter_mut()
            .for_each(|edge| edge.block = Block::from_u32(first + edge.block.as_u32()));
        blocks.push(data);
    }
    let slow = Block::from_u32(first);
    blocks[slow].parameters.clear();
    let mut fast = std::mem::take(&mut blocks[Block::ENTRY]);
    blocks[Block::ENTRY].parameters = std::mem::take(&mut fast.parameters);
    for [(a, of_a), (b, of_b)] in pairs {
        let [a, b] = [a, b].map(|pointer| editor.core(CoreOp::Bitcast, &[pointer], &[], Type::I64));
        // How far the last byte of `a` lies after the first of `b`.
        let distance = editor.core(CoreOp::Sub, &[a, b], &[], Type::I64);
        let distance = editor.with_constant(CoreOp::Add, distance, of_a.end - 1 - of_b.start);
        let most = editor.constant(Type::I64, of_a.end - of_a.start + of_b.end - of_b.start - 1);
        let is_apart = editor.core(CoreOp::Ule, &[most, distance], &[], Type::I1);
        let next = editor.function.add_block(&[]);
        let data = &mut editor.function.blocks[std::mem::replace(&mut editor.block, next)];
        data.terminator = Terminator::Branch(is_apart, [Edge::to(next), Edge::to(slow)]);
        data.location = editor.location.clone();
    }
    editor.function.blocks[editor.block] = fast;
}
