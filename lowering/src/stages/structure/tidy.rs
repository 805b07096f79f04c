//! Removes the blocks that would cost a flag or an arm and do nothing.
//!
//! Leaves constants in the entry block, where no merge has to pass them on, and no branch with one target twice.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use tdgen::Description;
use tdgen::model::CoreOp;

use crate::ir::{Block, Cfg, Edge, Function, Inst, Terminator, Value};
use crate::stages::simplify::tidy_branches;

pub(super) fn run(description: &Description, function: &mut Function) {
    hoist_constants(description, function);
    drop_impossible_edges(function);
    tidy_branches(description, function);
    function.skip_empty_blocks(|_, _, _| true);
    for block in function.blocks.keys() {
        if matches!(function.blocks[block].terminator.edges(), [yes, no] if yes.block == no.block) {
            function.split_edge(block, 0);
        }
    }
    function.sort_blocks();
}

fn hoist_constants(description: &Description, function: &mut Function) {
    let is_constant = |inst: &mut Inst| {
        let op = &description.ops[inst.op];
        inst.operands.is_empty() && inst.results.len() == 1 && (op.effects.is_pure() || op.core == Some(CoreOp::Slot))
    };
    let mut hoisted = Vec::new();
    function.blocks.values_mut().for_each(|block| hoisted.extend(block.insts.extract_if(.., is_constant)));
    let (mut first, mut replaced) = (FxHashMap::default(), SecondaryMap::<Value, Option<Value>>::new());
    for inst in hoisted.iter().filter(|inst| description.ops[inst.op].effects.is_pure()) {
        let value = inst.results[0];
        replaced[value] = Some(*first.entry((inst.op, &inst.immediates, function.values[value])).or_insert(value));
    }
    function.replace_uses(|value| replaced[value].unwrap_or(value));
    function.blocks[Block::ENTRY].insts.splice(0..0, hoisted);
}

fn drop_impossible_edges(function: &mut Function) {
    for block in Cfg::reverse_postorder(function).into_iter().rev() {
        let is_impossible = |edge: &Edge| {
            let target = &function.blocks[edge.block];
            target.insts.is_empty() && target.terminator == Terminator::Unreachable
        };
        function.blocks[block].terminator = match function.blocks[block].terminator.edges() {
            edges @ [_, ..] if edges.iter().all(is_impossible) => Terminator::Unreachable,
            [never, other] | [other, never] if is_impossible(never) => Terminator::Jump(other.clone()),
            _ => continue,
        };
    }
}
