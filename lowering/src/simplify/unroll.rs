//! Writes out every round of a short loop whose count is known.

use rustc_hash::FxHashMap;
use tdgen::Description;
use tdgen::model::{CoreOp, Datum, Type};
use tdgen::semantics::fold;

use super::branches;
use super::loops::{Counter, Definitions, SimpleLoop};
use crate::ir::{Cfg, Edge, Function, Terminator, Value};

/// Of all the rounds together, in registers' worth of results.
const MAX_SIZE: usize = 200;
const MAX_NESTING: usize = 3;

pub(super) fn run(description: &Description, function: &mut Function) {
    for _ in 0..MAX_NESTING {
        let cfg = Cfg::new(function);
        if cfg.loops.is_empty() {
            return;
        }
        let definitions = Definitions::new(description, function);
        let simple = cfg.loops.keys().filter_map(|id| SimpleLoop::new(&cfg, id));
        let short: Vec<_> =
            simple.filter_map(|it| Some((it, rounds(description, function, &cfg, &definitions, it)?))).collect();
        if short.is_empty() {
            return;
        }
        short.into_iter().for_each(|(simple, rounds)| _ = write_out(function, simple, rounds));
        branches::run(description, function);
    }
}

/// For a loop of two blocks, a header that tests a counter and a body, if it is short enough.
fn rounds(
    description: &Description,
    function: &Function,
    cfg: &Cfg,
    definitions: &Definitions,
    simple: SimpleLoop,
) -> Option<usize> {
    let (header, body) = (&function.blocks[simple.header], &function.blocks[simple.latch]);
    let (Terminator::Branch(test, [inside, _]), Terminator::Jump(_)) = (&header.terminator, &body.terminator) else {
        return None;
    };
    (inside.block == simple.latch && cfg.predecessors[simple.latch].len() == 1).then_some(())?;
    let insts = || header.insts.iter().chain(&body.insts).filter(|inst| !description.is(inst.op, CoreOp::Const));
    insts().all(|inst| !description.ops[inst.op].effects.allocates && !inst.is_call(description)).then_some(())?;
    let registers = |ty: Type| description.layout(ty).map_or(1, |layout| layout.parts as usize);
    let size: usize = insts().map(|inst| inst.results.first().map_or(1, |&it| registers(function.values[it]))).sum();

    let test = definitions.insts[*test].as_ref()?;
    let counters = simple.counters(description, function, definitions);
    let in_round = |value: Value, round: usize| {
        let ty = function.values[value];
        let counted = |counter: &Counter| {
            definitions.constants[counter.start]?.checked_add(counter.step.checked_mul(round as i128)?)
        };
        let known =
            counters.iter().find(|counter| counter.value == value).map_or(definitions.constants[value], counted)?;
        Some((ty, Datum::Int(ty.signed(known))))
    };
    for round in 0..=MAX_SIZE / size.max(1) {
        let operands: Vec<(Type, Datum)> =
            test.operands.iter().map(|&it| in_round(it, round)).collect::<Option<_>>()?;
        let operands: Vec<(Type, &Datum)> = operands.iter().map(|(ty, datum)| (*ty, datum)).collect();
        if fold(description, test.op, &operands, &test.immediates, Type::I1)? == Datum::Int(0) {
            return Some(round);
        }
    }
    None
}

/// Puts the rounds in a new block before the header, which then runs once and leaves.
fn write_out(function: &mut Function, simple: SimpleLoop, rounds: usize) -> Option<()> {
    let (header, body) = (function.blocks[simple.header].clone(), function.blocks[simple.latch].clone());
    let Terminator::Branch(_, [inside, outside]) = &header.terminator else { return None };
    let back = simple.edge_from(function, simple.latch)?.arguments.clone();
    let mut carried = simple.edge_from(function, simple.entry)?.arguments.clone();
    let straight = function.add_block(&[]);
    for _ in 0..rounds {
        let mut renamed: FxHashMap<Value, Value> = header.parameters.iter().copied().zip(carried).collect();
        let rename = |renamed: &FxHashMap<Value, Value>, values: &[Value]| -> Vec<Value> {
            values.iter().map(|value| *renamed.get(value).unwrap_or(value)).collect()
        };
        for (insts, parameters, arguments) in
            [(&header.insts, &[][..], &[][..]), (&body.insts, &body.parameters, &inside.arguments)]
        {
            renamed.extend(parameters.iter().copied().zip(rename(&renamed, arguments)));
            for inst in insts {
                let (operands, types) = (rename(&renamed, &inst.operands), function.types(&inst.results));
                let copy = function.make_inst(inst.op, &operands, &inst.immediates, &types, &inst.location);
                renamed.extend(inst.results.iter().copied().zip(copy.results.clone()));
                function.blocks[straight].insts.push(copy);
            }
        }
        carried = rename(&renamed, &back);
    }
    function.blocks[straight].terminator = Terminator::Jump(Edge { block: simple.header, arguments: carried });
    *function.blocks[simple.entry].terminator.edges_mut().iter_mut().find(|it| it.block == simple.header)? =
        Edge::to(straight);
    function.blocks[simple.header].terminator = Terminator::Jump(outside.clone());
    Some(())
}
