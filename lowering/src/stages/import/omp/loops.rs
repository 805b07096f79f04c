//! `omp.distribute`, `omp.wsloop` and `omp.simd` around an `omp.loop_nest`.
//!
//! The iterations of the collapsed loops are numbered from 0. Each wrapper deals chunks of those numbers out in turn.

use itertools::izip;
use tdgen::model::{CoreOp, Datum, Type};

use super::clauses::{Clause, Clauses, says};
use super::{Runners, Share};
use crate::Result;
use crate::ir::Value;
use crate::mlir::Operation;
use crate::stages::import::builder::{Builder, Range};
use crate::stages::import::function::{Importer, Parts};
use crate::stages::import::refuse;

/// How one wrapper shares out its iterations.
#[derive(Clone, Copy)]
struct Deal {
    share: Share,
    chunk: Chunk,
}

#[derive(Clone, Copy)]
enum Chunk {
    /// Neighbouring work items get neighbouring iterations.
    Any,
    /// One for each.
    Even,
    Of(Value),
}

/// One loop of the nest.
struct Dimension {
    first: Value,
    step: Value,
    /// An `i64`, as all numbers of iterations are.
    trips: Value,
}

impl<'d> Importer<'_, 'd> {
    pub(super) fn shared_loop(&mut self, op: Operation<'d>) -> Result<()> {
        self.wrapper(op, Vec::new())
    }

    fn wrapper(&mut self, op: Operation<'d>, mut deals: Vec<Deal>) -> Result<()> {
        let (clauses, place) = (Clauses::of(op)?, self.omp.place);
        let (share, is_static) = match op.name() {
            "omp.distribute" => (place.team, op.attribute("dist_schedule_static").is_some()),
            "omp.wsloop" => self.check_nesting(op).map(|()| (place.thread, says(op, "schedule_kind", "static")))?,
            "omp.simd" => (None, false),
            "omp.loop_nest" if place.runners == Runners::Threads => {
                return self.guarded_effect(|importer| importer.omp_loop_nest(op, &deals));
            }
            "omp.loop_nest" => return self.omp_loop_nest(op, &deals),
            _ => return self.omp_op(op),
        };
        let chunk = match clauses.operand(Clause::Chunk).map(|chunk| self.value(chunk)) {
            Some(chunk) if !self.code.ty(chunk).is_int() || self.code.ty(chunk).is_vector() => {
                return Err(refuse(op, "its chunk size must be an integer"));
            }
            Some(chunk) => Chunk::Of(chunk),
            None if is_static => Chunk::Even,
            None => Chunk::Any,
        };
        deals.extend(share.map(|share| Deal { share, chunk }));
        let (inner, items) =
            (op.children().next().ok_or_else(|| refuse(op, "it holds no loop"))?, self.items(&clauses)?);
        self.with_copies(&clauses, items, |importer| importer.wrapper(inner, deals))?;
        if op.name() == "omp.wsloop" { self.wait_unless_told(op) } else { Ok(()) }
    }

    fn omp_loop_nest(&mut self, op: Operation<'d>, deals: &[Deal]) -> Result<()> {
        if op.attribute("tile_sizes").is_some() {
            return Err(refuse(op, "its `tiles` clause is not supported"));
        }
        self.code.location = op.location();
        let (bounds, is_inclusive) = (self.flattened(&op.operands()), op.attribute("loop_inclusive").is_some());
        if bounds.iter().any(|&bound| self.code.ty(bound).bits() > 64) {
            return Err(refuse(op, "a loop counts in at most 64 bits"));
        }
        let depth = bounds.len() / 3;
        let dimensions: Vec<Dimension> = izip!(&bounds[..depth], &bounds[depth..], &bounds[2 * depth..])
            .map(|(&first, &end, &step)| Dimension::new(&mut self.code, [first, end, step], is_inclusive))
            .collect();
        let collapsed = op.attribute("collapse_num_loops").and_then(|count| count.integer()).unwrap_or(1);
        let (shared, inner) = dimensions.split_at((collapsed as usize).clamp(1, depth));

        let code = &mut self.code;
        let one = code.index(1);
        let total = shared.iter().fold(one, |total, dimension| code.mul(total, dimension.trips));
        let (mut range, mut loops) = (code.range_to(total), Vec::new());
        for (at, deal) in deals.iter().enumerate() {
            let (own, size) = deal.chunks(code, range, deals.get(at + 1));
            range = own;
            if let Some(size) = size {
                let open = code.open_loop(own, &[]);
                let end = code.add(open.counter, size);
                range = Range { start: open.counter, end: code.binary(CoreOp::Smin, end, own.end), step: one, ..own };
                loops.push(open);
            }
        }
        let open = code.open_loop(range, &[]);
        let mut numbers = coordinates(code, open.counter, shared);
        loops.push(open);
        for dimension in inner {
            let range = code.range_to(dimension.trips);
            let open = code.open_loop(range, &[]);
            numbers.push(open.counter);
            loops.push(open);
        }
        let counters: Parts =
            dimensions.iter().zip(numbers).map(|(dimension, number)| dimension.at(code, number)).collect();
        self.define(&op.regions()[0].entry().map(|entry| entry.arguments()).unwrap_or_default(), &counters);
        self.construct_body(op)?;
        loops.into_iter().rev().for_each(|open| _ = self.code.close_loop(open, &[]));
        Ok(())
    }
}

impl Deal {
    /// Where this one's chunks of `range` start, and their size if a loop must run through each. Teams and threads that
    /// ask for no chunk need none: together they take every so many iterations.
    fn chunks(&self, code: &mut Builder, range: Range, next: Option<&Deal>) -> (Range, Option<Value>) {
        let [id, count] = [self.share.id, self.share.count].map(|number| code.resize(number, Type::I64));
        let one = code.index(1);
        let (size, needs_loop) = match (self.chunk, next) {
            (Chunk::Any, None) => (one, false),
            (Chunk::Any, Some(Deal { chunk: Chunk::Any, share })) => (code.resize(share.count, Type::I64), false),
            (Chunk::Of(size), _) => {
                let size = code.convert(size, Type::I64);
                (code.binary(CoreOp::Smin, size, range.end), true)
            }
            (Chunk::Any | Chunk::Even, _) => {
                let [length, spare] =
                    [(range.end, range.start), (count, one)].map(|(a, b)| code.binary(CoreOp::Sub, a, b));
                let rounded = code.add(length, spare);
                (quotient(code, rounded, count), true)
            }
        };
        let size = if needs_loop { code.binary(CoreOp::Smax, size, one) } else { size };
        let [skipped, round] = [id, count].map(|number| code.mul(number, size));
        let step = if range.step == one { round } else { range.step };
        (Range { start: code.add(range.start, skipped), step, ..range }, needs_loop.then_some(size))
    }
}

impl Dimension {
    fn new(code: &mut Builder, [first, end, step]: [Value; 3], is_inclusive: bool) -> Dimension {
        let [from, to, stride] = [first, end, step].map(|bound| code.convert(bound, Type::I64));
        let [zero, one] = [0, 1].map(|number| code.index(number));
        let (is_down, back) = (code.compare(CoreOp::Slt, stride, zero), code.binary(CoreOp::Sub, zero, stride));
        let [low, high, stride] =
            [(to, from), (from, to), (back, stride)].map(|(down, up)| code.select(is_down, down, up));
        let runs = code.compare(if is_inclusive { CoreOp::Sle } else { CoreOp::Slt }, low, high);
        let span = code.binary(CoreOp::Sub, high, low);
        let span = code.binary(CoreOp::Sub, span, if is_inclusive { zero } else { one });
        let later = quotient(code, span, stride);
        let trips = code.add(later, one);
        Dimension { first, step, trips: code.select(runs, trips, zero) }
    }

    fn at(&self, code: &mut Builder, number: Value) -> Value {
        let number = code.convert(number, code.ty(self.first));
        let distance = code.mul(number, self.step);
        code.add(self.first, distance)
    }
}

/// The iteration of each loop, with the last varying fastest.
fn coordinates(code: &mut Builder, mut number: Value, dimensions: &[Dimension]) -> Vec<Value> {
    let mut numbers = vec![number; dimensions.len()];
    for (at, dimension) in dimensions.iter().enumerate().skip(1).rev() {
        let outer = quotient(code, number, dimension.trips);
        let whole = code.mul(outer, dimension.trips);
        (numbers[at], number) = (code.binary(CoreOp::Sub, number, whole), outer);
    }
    numbers[0] = number;
    numbers
}

fn quotient(code: &mut Builder, a: Value, b: Value) -> Value {
    match (code.known(a), code.known(b)) {
        (_, Some(1)) => a,
        (Some(a), Some(b)) if b != 0 => code.constant(Type::I64, Datum::Int((a as u64 / b as u64).into())),
        _ => code.binary(CoreOp::Udiv, a, b),
    }
}
