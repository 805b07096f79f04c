//! Replaces calls to small functions, and to private ones that are called once, by their bodies.
//!
//! On a target without calls it replaces every call, or refuses the program. So it does on one without shuffles,
//! where only a whole kernel shows whether all work items reach an exchange.

use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use tdgen::Description;
use tdgen::model::{CoreOp, Datum};

use crate::ir::{Block, BlockData, Edge, Function, Inst, Mark, Module, Terminator, Value, Visibility};
use crate::{Error, Result};

/// In instructions, constants aside.
const SMALL: usize = 100;
/// What a call takes, beside one instruction for each argument.
const CALL: usize = 2;
const MAX_CALLER: usize = 20_000;
/// Of all the copies in a module, on a target without calls.
const MAX_FORCED: usize = 1_000_000;

pub(super) fn run(description: &Description, module: &mut Module) -> Result<()> {
    let is_forced = description.gpu().is_some_and(|gpu| !gpu.calls || !gpu.shuffles);
    let mut copied = 0;
    let index: FxHashMap<Arc<str>, usize> =
        module.functions.iter().enumerate().map(|(at, it)| (it.name.clone(), at)).collect();
    let mentions_before = mentions(module, &index);
    let callee = |inst: &Inst| {
        index.get(inst.immediates.first()?.text()?).copied().filter(|_| description.is(inst.op, CoreOp::Call))
    };
    // A function has a size here once it is final and may be inlined, so a recursive call finds none.
    let mut sizes: Vec<Option<usize>> = vec![None; module.functions.len()];
    for caller in callees_first(module, callee) {
        let mut function = module.functions[caller].clone();
        let mut size = size_of(description, &function);
        for mut current in function.blocks.keys() {
            for inst in std::mem::take(&mut function.blocks[current].insts) {
                let is_worthwhile = |&(at, added): &(usize, usize)| {
                    let is_only_use =
                        module.functions[at].visibility == Visibility::Private && mentions_before[at] == 1;
                    // Whoever has optimized the caller has left the call for a reason, unless it takes as much code.
                    let pays = match function.keeps_size {
                        true => added <= inst.operands.len() + CALL || is_only_use && added <= SMALL,
                        false => added <= SMALL || is_only_use,
                    };
                    is_forced || pays && size + added <= MAX_CALLER
                };
                match callee(&inst).and_then(|at| Some((at, sizes[at]?))).filter(is_worthwhile) {
                    Some((_, added)) if is_forced && copied + added > MAX_FORCED => {
                        return Err(refusal(&inst, &format!("that makes more than {MAX_FORCED} instructions")));
                    }
                    None if is_forced && inst.is_call(description) && !description.is(inst.op, CoreOp::Assembly) => {
                        let reason = match callee(&inst).map(|at| &module.functions[at]) {
                            Some(it) if it.is_declaration() => format!("`{}` is not defined here", it.name),
                            Some(it) => format!("`{}` is recursive", it.name),
                            None => "this callee is known only at run time".into(),
                        };
                        return Err(refusal(&inst, &reason));
                    }
                    Some((at, added)) => {
                        copied += added;
                        size += added.max(1);
                        current = splice(&mut function, current, &inst, &module.functions[at]);
                    }
                    None => function.blocks[current].insts.push(inst),
                }
            }
        }
        // Stack that a callee takes at run time is given back only when it returns.
        let grows_stack = function.insts().any(|inst| description.is(inst.op, CoreOp::Alloca));
        let is_recursive = function.insts().filter_map(callee).any(|at| at == caller);
        let may_inline = is_forced || !function.no_inline && !grows_stack && !is_recursive;
        sizes[caller] = (!function.is_declaration() && may_inline).then_some(size);
        module.functions[caller] = function;
    }
    let mentions_after = mentions(module, &index);
    let mut counts = mentions_before.iter().zip(&mentions_after);
    module.functions.retain(|function| {
        let is_absorbed = counts.next().is_some_and(|(&before, &after)| (before > 0 || is_forced) && after == 0);
        !is_absorbed || function.visibility == Visibility::Public || function.linkage.has(Mark::Retained)
    });
    Ok(())
}

fn refusal(call: &Inst, reason: &str) -> Error {
    Error::new(&call.location, format!("cannot inline this call: {reason}"))
        .with_note("the target has no calls, so every function is inlined, and recursion is not allowed")
}

fn size_of(description: &Description, function: &Function) -> usize {
    function.insts().filter(|inst| !description.is(inst.op, CoreOp::Const)).count() + function.blocks.len()
}

/// How often each function is called or has its address taken.
fn mentions(module: &Module, index: &FxHashMap<Arc<str>, usize>) -> Vec<usize> {
    let mut counts = vec![0; module.functions.len()];
    let names =
        module.functions.iter().flat_map(Function::insts).flat_map(|inst| &inst.immediates).filter_map(Datum::text);
    let names = names.chain(module.globals.iter().flat_map(|global| &global.relocations).flat_map(|it| it.symbols()));
    names.filter_map(|name| index.get(name)).for_each(|&at| counts[at] += 1);
    counts
}

fn callees_first(module: &Module, callee: impl Fn(&Inst) -> Option<usize>) -> Vec<usize> {
    let mut seen = vec![false; module.functions.len()];
    let mut order = Vec::new();
    let mut pending: Vec<(usize, bool)> = (0..module.functions.len()).rev().map(|at| (at, false)).collect();
    while let Some((at, callees_done)) = pending.pop() {
        if callees_done {
            order.push(at);
        } else if !std::mem::replace(&mut seen[at], true) {
            pending.push((at, true));
            pending.extend(module.functions[at].insts().filter_map(&callee).map(|callee| (callee, false)));
        }
    }
    order
}

/// Ends `block` with a jump into a copy of `callee`, and returns the block where the caller goes on.
fn splice(caller: &mut Function, block: Block, call: &Inst, callee: &Function) -> Block {
    let first = caller.blocks.len() as u32;
    let after = Block::from_u32(first + callee.blocks.len() as u32);
    let mut renamed = SecondaryMap::<Value, Option<Value>>::new();
    for mut copy in callee.blocks.values().cloned() {
        copy.rename_values(|value| *renamed[value].get_or_insert_with(|| caller.values.push(callee.values[value])));
        copy.terminator
            .edges_mut()
            .iter_mut()
            .for_each(|edge| edge.block = Block::from_u32(first + edge.block.as_u32()));
        if let Terminator::Return(arguments) = copy.terminator {
            copy.terminator = Terminator::Jump(Edge { block: after, arguments });
        }
        caller.blocks.push(copy);
    }
    let entry = Terminator::Jump(Edge { block: Block::from_u32(first), arguments: call.operands.to_vec() });
    let terminator = std::mem::replace(&mut caller.blocks[block].terminator, entry);
    let location = caller.blocks[block].location.clone();
    caller.blocks.push(BlockData { parameters: call.results.to_vec(), insts: Vec::new(), terminator, location })
}
