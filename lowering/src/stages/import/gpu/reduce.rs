//! Reductions over a subgroup and over a workgroup, of a list of values at once. They need no neutral element.
//!
//! Neighbours are combined first, then neighbouring pairs, and so on, with the lower on the left. That tree is the same
//! for every wave size, so all work items and all targets get the same bits.

use tdgen::model::{CoreOp, Gpu, Type};

use super::exchange::SharedArray;
use crate::Result;
use crate::ir::Value;
use crate::mlir::Operation;
use crate::stages::import::builder::{Combiner, Range};
use crate::stages::import::function::{Importer, Parts};
use crate::stages::import::omp::Item;
use crate::stages::import::refuse;

/// Up to this many results of subgroups are read by every work item, which saves barriers.
const FEW: i128 = 4;
/// The steps for a longer list are a loop.
const MAX_UNROLLED_VALUES: usize = 4;
/// Of workgroup memory. Results that do not fit at once go through it in turns.
const MAX_SHARED_BYTES: u64 = 16 << 10;

#[derive(Clone, Copy)]
pub enum Combine<'i, 'd> {
    With(CoreOp),
    /// The region of this op.
    Region(Operation<'d>),
    /// Those of OpenMP. Combining in place has effects, so only one work item may do each step.
    Items {
        items: &'i [Item<'d>],
        is_in_place: bool,
    },
}

/// The lanes that take part.
#[derive(Clone, Copy)]
enum Lanes {
    All,
    /// So many of the first.
    First(Value),
    /// Those with a bit.
    Marked(Value),
}

/// The lanes below `end` that are `stride` apart, and likewise in each further run of `end` lanes.
#[derive(Clone, Copy)]
struct Cluster {
    stride: u32,
    end: Value,
    lanes: Lanes,
}

/// The work items that hold a value each: whether this is one, which one, how many there are, and how many at most.
#[derive(Clone, Copy)]
struct Holders {
    is_one: Value,
    index: Value,
    count: Value,
    most: u32,
}

impl<'d> Importer<'_, 'd> {
    pub(super) fn subgroup_reduce(&mut self, op: Operation<'d>, gpu: Gpu) -> Result<Parts> {
        let number = |name| op.attribute(name).and_then(|number| u32::try_from(number.integer()?).ok());
        let (stride, mut end) = (number("cluster_stride").unwrap_or(1), self.code.subgroup_size(gpu));
        if let Some(size) = number("cluster_size") {
            let most = gpu.wave_size.filter(|_| gpu.shuffles).unwrap_or(Gpu::MAX_WORKGROUP_SIZE);
            let span = size.checked_mul(stride).filter(|&span| span <= most);
            let span =
                span.ok_or_else(|| refuse(op, format!("a cluster must lie within a subgroup of {most} lanes")))?;
            end = self.code.with_word(CoreOp::Smin, end, span);
        }
        let lanes = match op.attribute("uniform") {
            None if gpu.shuffles => Lanes::Marked(self.code.active_lanes(gpu)),
            _ => {
                let count = self.code.work_items();
                self.existing_lanes(gpu, count)
            }
        };
        let combine = self.combiner(op)?;
        self.reduce_lanes(gpu, combine, Cluster { stride, end, lanes }, self.parts(op.operands()[0]))
    }

    pub(super) fn all_reduce(&mut self, op: Operation<'d>, gpu: Gpu) -> Result<Parts> {
        let (combine, count) = (self.combiner(op)?, self.code.work_items());
        self.reduce_workgroup(gpu, combine, count, self.parts(op.operands()[0]))
    }

    /// Combines the values of the first `count` work items, each of which gets the total. All must get here.
    pub fn reduce_workgroup(
        &mut self,
        gpu: Gpu,
        combine: Combine<'_, 'd>,
        count: Value,
        values: Parts,
    ) -> Result<Parts> {
        let (id, most) = (self.code.linear_id(), self.code.most_work_items());
        let is_whole = self.code.known(count) == Some(most.into()) || self.code.launch().block_size.is_none();
        let takes_part = if is_whole { self.code.truth(true) } else { self.code.compare(CoreOp::Ult, id, count) };
        if !gpu.shuffles {
            return self.reduce_holders(combine, Holders { is_one: takes_part, index: id, count, most }, &values);
        }
        let size = self.code.subgroup_size(gpu);
        let (end, lanes) = (self.code.binary(CoreOp::Smin, size, count), self.existing_lanes(gpu, count));
        let cluster = Cluster { stride: 1, end, lanes };
        let values =
            self.changed_if(takes_part, &values, |it| it.reduce_lanes(gpu, combine, cluster, values.clone()))?;
        let count = self.code.subgroups_of(gpu, count);
        if self.code.known(count) == Some(1) {
            return Ok(values);
        }
        let (lane, zero, index) = (self.code.subgroup_lane(gpu), self.code.word(0), self.code.subgroup_id(gpu));
        let is_first = self.code.compare(CoreOp::Eq, lane, zero);
        let is_one = self.code.binary(CoreOp::And, is_first, takes_part);
        let most = most.div_ceil(gpu.wave_size.unwrap_or(1));
        self.reduce_holders(combine, Holders { is_one, index, count, most }, &values)
    }

    /// Through workgroup memory.
    fn reduce_holders(&mut self, combine: Combine<'_, 'd>, holders: Holders, values: &[Value]) -> Result<Parts> {
        let types = self.code.types(values);
        let room = (MAX_SHARED_BYTES / self.code.shared_bytes(&types)).max(2);
        let length = if room >= holders.most.into() { holders.most } else { 1 << room.ilog2() };
        let array = self.shared_array(&types, length);
        if length == holders.most {
            return self.reduce_at_once(combine, array, holders, values);
        }
        let (start, step) = (self.code.word(0), self.code.word(length));
        let open = self.code.open_loop(Range { start, end: holders.count, step, unsigned: true }, values);
        let [index, left] = [holders.index, holders.count].map(|it| self.code.binary(CoreOp::Sub, it, open.counter));
        let is_due = self.code.compare(CoreOp::Ult, index, step);
        let (is_one, count) =
            (self.code.binary(CoreOp::And, holders.is_one, is_due), self.code.binary(CoreOp::Smin, left, step));
        let part = self.reduce_at_once(combine, array, Holders { is_one, index, count, most: length }, values)?;
        let is_later = self.code.compare(CoreOp::Ne, open.counter, start);
        let total = self.changed_if(is_later, &part, |importer| importer.combine(combine, &open.carried, &part))?;
        Ok(self.code.close_loop(open, &total))
    }

    fn reduce_at_once(
        &mut self,
        combine: Combine<'_, 'd>,
        array: SharedArray,
        holders: Holders,
        values: &[Value],
    ) -> Result<Parts> {
        self.only_if(holders.is_one, |importer| {
            importer.code.store_shared(array, holders.index, values);
            Ok(())
        })?;
        self.code.barrier();
        let types = self.code.types(values);
        let is_cheap =
            values.len() <= MAX_UNROLLED_VALUES && !matches!(combine, Combine::Items { is_in_place: true, .. });
        let total = match self.code.known(holders.count) {
            Some(count @ ..=FEW) if is_cheap => self.reduce_few(combine, array, &types, 0..count as u32)?,
            _ => self.reduce_shared(combine, array, &types, holders.count, is_cheap)?,
        };
        self.code.barrier();
        Ok(total)
    }

    /// Of the first `count` work items.
    fn existing_lanes(&mut self, gpu: Gpu, count: Value) -> Lanes {
        self.code.partial_lanes(gpu, count).map_or(Lanes::All, Lanes::First)
    }

    fn combiner(&self, op: Operation<'d>) -> Result<Combine<'d, 'd>> {
        if op.attribute("op").is_none() {
            return Ok(Combine::Region(op));
        }
        let combiner = Combiner::named(&op.keyword("op"), self.result_type(op)?);
        Ok(Combine::With(combiner.ok_or_else(|| refuse(op, "its kind does not fit its type"))?.0))
    }

    fn combine(&mut self, combine: Combine<'_, 'd>, low: &[Value], high: &[Value]) -> Result<Parts> {
        let op = match combine {
            Combine::With(op) => return Ok(Parts::from_elem(self.code.binary(op, low[0], high[0]), 1)),
            Combine::Items { items, .. } => return self.combine_items(items, low, high),
            Combine::Region(op) => op,
        };
        let arguments = op.regions()[0].entry().map(|entry| entry.arguments()).unwrap_or_default();
        self.define(&arguments, &[low, high].concat());
        let total = self.inline_region(op)?;
        self.code.location = op.location();
        Ok(total)
    }

    fn reduce_lanes(&mut self, gpu: Gpu, combine: Combine<'_, 'd>, cluster: Cluster, values: Parts) -> Result<Parts> {
        let (lane, unrolls) = (self.code.subgroup_lane(gpu), values.len() <= MAX_UNROLLED_VALUES);
        self.doubling(cluster.stride, cluster.end, unrolls, values, |importer, distance, own| {
            let (partner, exists) = importer.partner(cluster, lane, distance);
            let partner = importer.code.select(exists, partner, lane);
            let other = importer.code.read_lanes(&own, partner);
            let (low, high) = match combine {
                // Which of two zeros these give is open, so their order shows.
                Combine::Region(_) | Combine::With(CoreOp::Fminnum | CoreOp::Fmaxnum) => {
                    let is_low = importer.code.compare(CoreOp::Ult, lane, partner);
                    (importer.chosen(is_low, &own, &other), importer.chosen(is_low, &other, &own))
                }
                // Only the first lane's total is used of OpenMP's, and all that leads to it has the lower on the left.
                Combine::With(_) | Combine::Items { .. } => (own.clone(), other),
            };
            if !unrolls {
                return importer.changed_if(exists, &own, |importer| importer.combine(combine, &low, &high));
            }
            let both = importer.combine(combine, &low, &high)?;
            Ok(importer.chosen(exists, &both, &own))
        })
    }

    fn chosen(&mut self, condition: Value, yes: &[Value], no: &[Value]) -> Parts {
        yes.iter().zip(no).map(|(&yes, &no)| self.code.select(condition, yes, no)).collect()
    }

    /// A lane of the neighbouring run of `distance` lanes, all of which hold that run's total, and whether there is one.
    fn partner(&mut self, cluster: Cluster, lane: Value, distance: Value) -> (Value, Value) {
        let code = &mut self.code;
        let opposite = code.binary(CoreOp::Xor, lane, distance);
        let below_stride = code.word(cluster.stride - 1);
        let kept = code.binary(CoreOp::Sub, below_stride, distance);
        let first = code.binary(CoreOp::And, opposite, kept);
        match cluster.lanes {
            Lanes::All => (opposite, code.truth(true)),
            Lanes::First(count) => (first, code.compare(CoreOp::Ult, first, count)),
            Lanes::Marked(marks) => {
                let ty = code.ty(marks);
                let comb = (0..ty.bits()).step_by(cluster.stride as usize).map(|bit| 1i128 << bit).sum();
                let [zero, one, comb] = [0, 1, comb].map(|bits| code.constant(ty, tdgen::model::Datum::Int(bits)));
                let [start, length] = [first, distance].map(|number| code.resize(number, ty));
                let past = code.binary(CoreOp::Shl, one, length);
                let run = code.binary(CoreOp::Sub, past, one);
                let run = code.binary(CoreOp::And, run, comb);
                let marks = code.binary(CoreOp::Lshr, marks, start);
                let marks = code.binary(CoreOp::And, marks, run);
                let lowest = code.lowest_lane(marks);
                (code.add(first, lowest), code.compare(CoreOp::Ne, marks, zero))
            }
        }
    }

    fn reduce_few(
        &mut self,
        combine: Combine<'_, 'd>,
        array: SharedArray,
        types: &[Type],
        run: std::ops::Range<u32>,
    ) -> Result<Parts> {
        if run.len() == 1 {
            let index = self.code.word(run.start);
            return Ok(self.code.load_shared(array, index, types));
        }
        let middle = run.start + (run.len() as u32).next_power_of_two() / 2;
        let low = self.reduce_few(combine, array, types, run.start..middle)?;
        let high = self.reduce_few(combine, array, types, middle..run.end)?;
        self.combine(combine, &low, &high)
    }

    /// Gathers the first `count` elements in the first.
    fn reduce_shared(
        &mut self,
        combine: Combine<'_, 'd>,
        array: SharedArray,
        types: &[Type],
        count: Value,
        unrolls: bool,
    ) -> Result<Parts> {
        let (id, zero) = (self.code.linear_id(), self.code.word(0));
        self.doubling(1, count, unrolls, Parts::new(), |importer, distance, nothing| {
            let pair = importer.code.add(distance, distance);
            let left = importer.code.mul(id, pair);
            let right = importer.code.add(left, distance);
            let exists = importer.code.compare(CoreOp::Ult, right, count);
            importer.only_if(exists, |importer| {
                let [low, high] = [left, right].map(|index| importer.code.load_shared(array, index, types));
                let both = importer.combine(combine, &low, &high)?;
                importer.code.store_shared(array, left, &both);
                Ok(())
            })?;
            importer.code.barrier();
            Ok(nothing)
        })?;
        Ok(self.code.load_shared(array, zero, types))
    }

    /// Applies `step` at each distance below `end`, doubling from `first`. It is a loop unless `end` is known.
    fn doubling(
        &mut self,
        first: u32,
        end: Value,
        unrolls: bool,
        values: Parts,
        mut step: impl FnMut(&mut Self, Value, Parts) -> Result<Parts>,
    ) -> Result<Parts> {
        if let Some(end) = self.code.known(end).filter(|&end| unrolls || end <= 2) {
            let mut distances = (0..).map(|round| i128::from(first) << round).take_while(|&distance| distance < end);
            return distances.try_fold(values, |values, distance| {
                let distance = self.code.word(distance);
                step(self, distance, values)
            });
        }
        let first = [&[self.code.word(first)], &values[..]].concat();
        let (test, body, exit) =
            (self.code.new_block(&self.code.types(&first)), self.code.new_block(&[]), self.code.new_block(&[]));
        self.code.jump(test, &first);
        let mut carried = self.code.enter(test);
        let distance = carried.remove(0);
        let goes_on = self.code.compare(CoreOp::Ult, distance, end);
        self.code.branch(goes_on, (body, &[]), (exit, &[]));
        self.code.enter(body);
        let next = [&[self.code.add(distance, distance)], &step(self, distance, carried.clone())?[..]].concat();
        self.code.jump(test, &next);
        self.code.enter(exit);
        Ok(carried)
    }

    /// What `then` gives where the condition holds, and elsewhere `values`.
    fn changed_if(
        &mut self,
        condition: Value,
        values: &[Value],
        then: impl FnOnce(&mut Self) -> Result<Parts>,
    ) -> Result<Parts> {
        let (body, exit) = (self.code.new_block(&[]), self.code.new_block(&self.code.types(values)));
        self.code.branch(condition, (body, &[]), (exit, values));
        self.code.enter(body);
        let changed = then(self)?;
        self.code.jump(exit, &changed);
        Ok(self.code.enter(exit))
    }

    pub fn only_if(&mut self, condition: Value, then: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.changed_if(condition, &[], |importer| then(importer).map(|()| Parts::new())).map(drop)
    }
}
