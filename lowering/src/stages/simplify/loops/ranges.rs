//! The range of each integer where counters run through known rounds, and of each pointer's offset in its object.
//!
//! Needs blocks in reverse postorder.

use std::ops;

use cranelift_entity::SecondaryMap;
use tdgen::Description;
use tdgen::graph::Range;
use tdgen::model::{CoreOp, Datum, Type};

use super::{CountedLoop, Loops};
use crate::ir::{Block, Function, Inst, Value};

pub(in super::super) struct Ranges(SecondaryMap<Value, Option<Range>>);

impl Ranges {
    pub fn new(description: &Description, function: &Function, loops: &Loops) -> Ranges {
        Ranges::within(description, function, loops, |_, rounds| 0..rounds)
    }

    /// As if each loop with so many rounds ran only those that `chosen` gives.
    pub fn within(
        description: &Description,
        function: &Function,
        loops: &Loops,
        chosen: impl Fn(&CountedLoop, u64) -> ops::Range<u64>,
    ) -> Ranges {
        let mut ranges = Ranges(function.value_map());
        for (block, data) in &function.blocks {
            for (at, &parameter) in data.parameters.iter().enumerate() {
                let passed = ranges.passed(function, loops, block, at);
                ranges.0[parameter] = passed.or(Range::full(counted_as(function.values[parameter])));
            }
            let counted = loops.cfg.loop_headed_by(block).and_then(|id| loops.counted[id].as_ref());
            if let Some((counted, rounds)) = counted.and_then(|it| Some((it, chosen(it, it.rounds?)))) {
                for counter in &counted.counters {
                    let ty = counted_as(function.values[counter.value]);
                    let moved = |round: u64| counter.step.checked_mul(round.into()).filter(|&it| ty.signed(it) == it);
                    let ends = moved(rounds.start).zip(moved(rounds.end - 1));
                    let moves = ends.and_then(|(a, b)| Some(Range::full(ty)?.between(a.min(b), a.max(b))));
                    ranges.0[counter.value] = Range::of_op(Some(CoreOp::Add), ty, &[ranges.0[counter.start], moves]);
                }
            }
            for inst in &data.insts {
                for &result in &inst.results {
                    let ty = counted_as(function.values[result]);
                    let op = description.ops[loops.definitions.insts[result].as_ref().map_or(inst.op, |it| it.op)].core;
                    ranges.0[result] = op.and_then(|op| ranges.of_result(function, op, inst, ty)).or(Range::full(ty));
                }
            }
        }
        ranges
    }

    pub fn get(&self, value: Value) -> Option<Range> {
        self.0[value]
    }

    /// Of an `i1`, if it is always the same.
    pub fn truth(&self, value: Value) -> Option<bool> {
        self.0[value].filter(|range| range.low == range.high).map(|range| range.low != 0)
    }

    fn passed(&self, function: &Function, loops: &Loops, block: Block, at: usize) -> Option<Range> {
        if block == Block::ENTRY {
            let parameter = function.blocks[block].parameters[at];
            return Range::of_constant(Type::I64, &Datum::Int(0)).filter(|_| function.values[parameter].is_pointer());
        }
        let sources = &loops.cfg.predecessors[block];
        sources.iter().all(|&from| from < block).then_some(())?;
        let edges = sources.iter().flat_map(|&from| function.blocks[from].terminator.edges());
        let arguments = edges.filter(|edge| edge.block == block).map(|edge| self.0[edge.arguments[at]]);
        arguments.reduce(|a, b| Some(a?.join(b?)))?
    }

    fn of_result(&self, function: &Function, op: CoreOp, inst: &Inst, ty: Type) -> Option<Range> {
        use CoreOp::*;
        let operands: smallvec::SmallVec<[Option<Range>; 3]> = inst.operands.iter().map(|&it| self.0[it]).collect();
        let has_pointer = inst.operands.iter().chain(&inst.results).any(|&it| function.values[it].is_pointer());
        let exactly = |value: i128| Range::of_constant(ty, &Datum::Int(value));
        match (op, &operands[..]) {
            (Ptradd, _) => Range::of_op(Some(Add), ty, &operands),
            _ if has_pointer => None,
            (Const, _) => Range::of_constant(ty, inst.immediates.first()?),
            (op @ (Eq | Ne | Slt | Sle | Ult | Ule), &[Some(a), Some(b)]) => exactly(-i128::from(compare(op, a, b)?)),
            (Bitcast | ReduceAnd | ReduceOr, &[Some(a)]) if a.low == a.high && (-1..=0).contains(&a.low) => {
                exactly(a.low)
            }
            (And, &[Some(a), Some(b)]) if a.low == a.high && b.low == b.high => exactly(a.low & b.low),
            (Or, &[Some(a), Some(b)]) if a.low == a.high && b.low == b.high => exactly(a.low | b.low),
            (op, _) => Range::of_op(Some(op), ty, &operands),
        }
    }
}

fn counted_as(ty: Type) -> Type {
    if ty.is_pointer() { Type::I64 } else { ty }
}

/// `None` if it depends on the values.
fn compare(op: CoreOp, a: Range, b: Range) -> Option<bool> {
    use CoreOp::*;
    let decide = |holds: bool, fails: bool| (holds || fails).then_some(holds);
    match op {
        Eq => decide(a.low == a.high && (b.low, b.high) == (a.low, a.high), a.high < b.low || b.high < a.low),
        Ne => compare(Eq, a, b).map(|is_equal| !is_equal),
        Ult | Ule if a.low < 0 || b.low < 0 => None,
        Slt | Ult => decide(a.high < b.low, a.low >= b.high),
        _ => decide(a.high <= b.low, a.low > b.high),
    }
}
