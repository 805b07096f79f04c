//! The range of each scalar integer, also of one that a loop carries. Needs blocks in reverse postorder.
//!
//! A parameter's range grows until it holds all its arguments, in ever larger steps. A comparison that decides an edge
//! bounds what the edge passes, so the ranges are then drawn in again.

use cranelift_entity::SecondaryMap;
use tdgen::Description;
use tdgen::graph::Range;
use tdgen::model::{CoreOp, Type};

use super::super::loops::Definitions;
use crate::ir::{Block, Cfg, Function, Inst, Terminator, Value};

const EXACT_ROUNDS: usize = 2;
const MAX_ROUNDS: usize = 24;
const SHRINKING_ROUNDS: usize = 3;
/// How many `and`s and `or`s of a condition are looked through.
const MAX_DEPTH: u32 = 4;

/// `None` for a value that is no such integer.
pub(super) type Bounds = SecondaryMap<Value, Option<Range>>;

struct Finder<'a> {
    description: &'a Description,
    function: &'a Function,
    cfg: Cfg,
    definitions: Definitions,
    bounds: Bounds,
}

pub(super) fn find(description: &Description, function: &Function) -> Bounds {
    let (cfg, definitions) = (Cfg::new(function), Definitions::new(description, function));
    let mut finder = Finder { description, function, cfg, definitions, bounds: Bounds::new() };
    let settled = (0..MAX_ROUNDS).any(|round| {
        !finder.round(|old, new| match old {
            Some(old) if round >= EXACT_ROUNDS => old.widened(new),
            _ => old.map_or(new, |old| old.join(new)),
        })
    });
    if !settled {
        finder.round(|_, new| new.unbounded());
    }
    (0..SHRINKING_ROUNDS).for_each(|_| _ = finder.round(|old, new| old.map_or(new, |old| old.meet(new))));
    finder.bounds
}

impl Finder<'_> {
    fn full(&self, value: Value) -> Option<Range> {
        Range::full(Some(self.function.values[value]).filter(|ty| !ty.is_vector())?)
    }

    /// `update` gives a parameter's range from its last one and that of its arguments. Returns whether any changed.
    fn round(&mut self, update: impl Fn(Option<Range>, Range) -> Range) -> bool {
        let mut changed = false;
        for (block, data) in &self.function.blocks {
            for (at, &parameter) in data.parameters.iter().enumerate() {
                let Some(full) = self.full(parameter) else { continue };
                let range = Some(update(self.bounds[parameter], self.passed(block, at).unwrap_or(full)));
                changed |= std::mem::replace(&mut self.bounds[parameter], range) != range;
            }
            for inst in &data.insts {
                inst.results.iter().for_each(|&result| self.bounds[result] = self.of_result(inst, result));
            }
        }
        changed
    }

    fn of_result(&self, inst: &Inst, result: Value) -> Option<Range> {
        let (full, ty, op) = (self.full(result)?, self.function.values[result], self.description.ops[inst.op].core);
        let operands: Vec<Option<Range>> = inst.operands.iter().map(|&operand| self.bounds[operand]).collect();
        let range = match op {
            Some(CoreOp::Const) => Range::of_constant(ty, inst.immediates.first()?),
            _ if operands.is_empty() => Range::of_source(op, ty, &inst.immediates),
            _ => Range::of_op(op, ty, &operands),
        };
        range.or(Some(full))
    }

    /// Of the arguments that have a range yet.
    fn passed(&self, block: Block, at: usize) -> Option<Range> {
        let terminators = self.cfg.predecessors[block].iter().map(|&from| &self.function.blocks[from].terminator);
        let ranges = terminators.flat_map(|terminator| {
            let edges = terminator.edges().iter().enumerate().filter(|(_, edge)| edge.block == block);
            edges.filter_map(move |(side, edge)| {
                let (argument, range) = (edge.arguments[at], self.bounds[edge.arguments[at]]?);
                Some(match terminator {
                    Terminator::Branch(condition, _) => self.given(*condition, side == 0, argument, range, MAX_DEPTH),
                    _ => range,
                })
            })
        });
        ranges.reduce(Range::join)
    }

    /// What is left of the `range` of `value` where `condition` has this `truth`.
    fn given(&self, condition: Value, truth: bool, value: Value, range: Range, depth: u32) -> Range {
        use CoreOp::*;
        let Some(inst) = self.definitions.insts[condition].as_ref().filter(|_| depth > 0) else { return range };
        let both = |a, b| self.given(a, truth, value, self.given(b, truth, value, range, depth - 1), depth - 1);
        let known = |value: Value| self.definitions.constants.get(value);
        match (self.description.ops[inst.op].core, &inst.operands[..]) {
            (Some(And), &[a, b]) if truth => both(a, b),
            (Some(Or), &[a, b]) if !truth => both(a, b),
            (Some(Select), &[a, b, no]) if truth && known(no) == Some(0) => both(a, b),
            (Some(Xor), &[a, b]) if known(b) == Some(-1) => self.given(a, !truth, value, range, depth - 1),
            (Some(op @ (Slt | Sle | Ult | Ule)), &[a, b]) if self.function.values[a] != Type::I1 => {
                let (less, more) = if truth { (a, b) } else { (b, a) };
                let gap = i128::from(matches!(op, Slt | Ult) == truth);
                let (full, is_signed) = (range.unbounded(), matches!(op, Slt | Sle));
                match (self.bounds[less], self.bounds[more]) {
                    (_, Some(limit))
                        if less == value && limit.high - gap >= range.low && (is_signed || limit.low >= 0) =>
                    {
                        range.meet(full.between(if is_signed { full.low } else { 0 }, (limit.high - gap).max(0)))
                    }
                    (Some(limit), _) if more == value && is_signed && limit.low + gap <= range.high => {
                        range.meet(full.between(limit.low + gap, full.high))
                    }
                    _ => range,
                }
            }
            _ => range,
        }
    }
}
