//! Tidies control flow: folds known branches, drops parameters that never differ, and joins straight runs of blocks.
//!
//! Leaves the blocks in reverse postorder, with nothing unused.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdgen::Description;
use tdgen::model::CoreOp;

use crate::ir::{Constants, Function, Inst, Terminator, Value};

/// Each round settles one level of loop nesting.
const MAX_ROUNDS: usize = 16;

pub fn run(description: &Description, function: &mut Function) {
    for _ in 0..MAX_ROUNDS {
        fold_branches(description, function);
        function.sort_blocks();
        if !drop_constant_parameters(function) {
            break;
        }
    }
    join_blocks(function);
    function.sort_blocks();
    function.remove_unused(description);
}

/// For a pass that leaves variables, or copies in the form of a `bitcast` to the same type.
pub(super) fn settle(description: &Description, function: &mut Function) {
    function.restore_ssa(description);
    let mut originals = function.value_map::<Option<Value>>();
    let is_copy = |inst: &&Inst| {
        description.is(inst.op, CoreOp::Bitcast)
            && function.values[inst.operands[0]] == function.values[inst.results[0]]
    };
    for copy in function.insts().filter(is_copy) {
        originals[copy.results[0]] = originals[copy.operands[0]].or(Some(copy.operands[0]));
    }
    function.replace_uses(|value| originals[value].unwrap_or(value));
    run(description, function);
}

fn fold_branches(description: &Description, function: &mut Function) {
    if function.blocks.len() == 1 {
        return;
    }
    let constants = Constants::new(description, function);
    for block in function.blocks.values_mut() {
        let Terminator::Branch(condition, [yes, no]) = &block.terminator else { continue };
        if let Some(truth) = constants.get(*condition).or((yes == no).then_some(0)) {
            block.terminator = Terminator::Jump(if truth == 0 { no } else { yes }.clone());
        }
    }
}

/// A parameter that gets one value from every edge, or itself, is that value. Returns whether there was one.
fn drop_constant_parameters(function: &mut Function) -> bool {
    let mut incoming = FxHashMap::<Value, SmallVec<[Value; 2]>>::default();
    for edge in function.blocks.values().flat_map(|block| block.terminator.edges()) {
        let parameters = &function.blocks[edge.block].parameters;
        parameters
            .iter()
            .zip(&edge.arguments)
            .for_each(|(&parameter, &argument)| incoming.entry(parameter).or_default().push(argument));
    }
    let mut replaced = function.value_map::<Option<Value>>();
    let resolve = |replaced: &SecondaryMap<Value, Option<Value>>, value: Value| {
        std::iter::successors(Some(value), |&value| replaced[value]).last().unwrap_or(value)
    };
    let mut found = false;
    for &parameter in function.blocks.values().flat_map(|block| &block.parameters) {
        let mut others = incoming
            .get(&parameter)
            .into_iter()
            .flatten()
            .map(|&it| resolve(&replaced, it))
            .filter(|&it| it != parameter);
        let only = others.next().filter(|&first| others.all(|other| other == first));
        replaced[parameter] = only;
        found |= only.is_some();
    }
    if found {
        function.retain_parameters(|parameter| replaced[parameter].is_none());
        function.forward_uses(&replaced);
    }
    found
}

fn join_blocks(function: &mut Function) {
    let entries = function.entry_counts();
    for block in function.blocks.keys() {
        while let Terminator::Jump(edge) = &function.blocks[block].terminator
            && entries[edge.block] == 1
            && edge.block != block
            && edge.arguments.is_empty()
        {
            let next = edge.block;
            let next = std::mem::take(&mut function.blocks[next]);
            let joined = &mut function.blocks[block];
            joined.insts.extend(next.insts);
            (joined.terminator, joined.location) = (next.terminator, next.location);
        }
    }
}
