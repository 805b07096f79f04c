//! Reductions over a subgroup and over a workgroup. They need no neutral element.
//!
//! Neighbours are combined first, then neighbouring pairs, and so on, with the lower on the left. That tree is the same
//! for every wave size, so all work items and all targets get the same bits.

use tdgen::model::{CoreOp, Gpu, Type};

use super::exchange::SharedArray;
use super::keyword;
use crate::Result;
use crate::import::builder::Combiner;
use crate::import::function::Importer;
use crate::import::refuse;
use crate::ir::Value;
use crate::mlir::Operation;

/// Up to this many results of subgroups are read by every work item, which saves barriers.
const FEW: i128 = 4;

#[derive(Clone, Copy)]
enum Combine<'d> {
    With(CoreOp),
    /// The region of this op.
    Region(Operation<'d>),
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

impl<'d> Importer<'_, 'd> {
    pub(super) fn subgroup_reduce(&mut self, op: Operation<'d>, gpu: Gpu) -> Result<Value> {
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
            _ => self.existing_lanes(gpu),
        };
        let combine = self.combiner(op)?;
        self.reduce_lanes(gpu, combine, Cluster { stride, end, lanes }, self.value(op.operands()[0]))
    }

    pub(super) fn all_reduce(&mut self, op: Operation<'d>, gpu: Gpu) -> Result<Value> {
        let (combine, mut value) = (self.combiner(op)?, self.value(op.operands()[0]));
        let (ty, most) = (self.code.ty(value), self.code.most_work_items());
        let (array, count);
        if gpu.shuffles {
            let (size, work_items) = (self.code.subgroup_size(gpu), self.code.work_items());
            let end = self.code.binary(CoreOp::Smin, size, work_items);
            let cluster = Cluster { stride: 1, end, lanes: self.existing_lanes(gpu) };
            (value, count) = (self.reduce_lanes(gpu, combine, cluster, value)?, self.code.subgroup_count(gpu));
            if self.code.known(count) == Some(1) {
                return Ok(value);
            }
            array = self.shared_array(ty, most.div_ceil(gpu.wave_size.unwrap_or(1)));
            let (lane, zero, id) = (self.code.subgroup_lane(gpu), self.code.word(0), self.code.subgroup_id(gpu));
            let is_first = self.code.compare(CoreOp::Eq, lane, zero);
            self.only_if(is_first, |importer| {
                importer.code.store_shared(array, id, value);
                Ok(())
            })?;
        } else {
            (array, count) = (self.shared_array(ty, most), self.code.work_items());
            let id = self.code.linear_id();
            self.code.store_shared(array, id, value);
        }
        self.code.effect(CoreOp::Barrier, &[]);
        let total = match self.code.known(count) {
            Some(count @ ..=FEW) => self.reduce_few(combine, array, 0..count as u32)?,
            _ => self.reduce_shared(combine, array, count)?,
        };
        self.code.effect(CoreOp::Barrier, &[]);
        Ok(total)
    }

    fn existing_lanes(&mut self, gpu: Gpu) -> Lanes {
        self.code.partial_lanes(gpu).map_or(Lanes::All, Lanes::First)
    }

    fn combiner(&self, op: Operation<'d>) -> Result<Combine<'d>> {
        if op.attribute("op").is_none() {
            return Ok(Combine::Region(op));
        }
        let combiner = Combiner::named(&keyword(op, "op"), self.result_type(op)?);
        Ok(Combine::With(combiner.ok_or_else(|| refuse(op, "its kind does not fit its type"))?.0))
    }

    fn combine(&mut self, combine: Combine<'d>, low: Value, high: Value) -> Result<Value> {
        let op = match combine {
            Combine::With(op) => return Ok(self.code.binary(op, low, high)),
            Combine::Region(op) => op,
        };
        let arguments = op.regions()[0].entry().map(|entry| entry.arguments()).unwrap_or_default();
        self.define(&arguments, &[low, high]);
        let total = self.inline_region(op)?[0];
        self.code.location = op.location();
        Ok(total)
    }

    fn reduce_lanes(&mut self, gpu: Gpu, combine: Combine<'d>, cluster: Cluster, value: Value) -> Result<Value> {
        let lane = self.code.subgroup_lane(gpu);
        self.doubling(cluster.stride, cluster.end, value, |importer, distance, own| {
            let (partner, exists) = importer.partner(cluster, lane, distance);
            let partner = importer.code.select(exists, partner, lane);
            let other = importer.code.read_lane(own, partner);
            let (low, high) = match combine {
                // Which of two zeros these give is open, so their order shows.
                Combine::Region(_) | Combine::With(CoreOp::Fminnum | CoreOp::Fmaxnum) => {
                    let is_low = importer.code.compare(CoreOp::Ult, lane, partner);
                    (importer.code.select(is_low, own, other), importer.code.select(is_low, other, own))
                }
                Combine::With(_) => (own, other),
            };
            let both = importer.combine(combine, low, high)?;
            Ok(importer.code.select(exists, both, own))
        })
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

    fn reduce_few(&mut self, combine: Combine<'d>, array: SharedArray, run: std::ops::Range<u32>) -> Result<Value> {
        if run.len() == 1 {
            let index = self.code.word(run.start);
            return Ok(self.code.load_shared(array, index));
        }
        let middle = run.start + (run.len() as u32).next_power_of_two() / 2;
        let low = self.reduce_few(combine, array, run.start..middle)?;
        let high = self.reduce_few(combine, array, middle..run.end)?;
        self.combine(combine, low, high)
    }

    /// Gathers the first `count` elements in the first.
    fn reduce_shared(&mut self, combine: Combine<'d>, array: SharedArray, count: Value) -> Result<Value> {
        let (id, zero) = (self.code.linear_id(), self.code.word(0));
        self.doubling(1, count, zero, |importer, distance, unchanged| {
            let pair = importer.code.add(distance, distance);
            let left = importer.code.mul(id, pair);
            let right = importer.code.add(left, distance);
            let exists = importer.code.compare(CoreOp::Ult, right, count);
            importer.only_if(exists, |importer| {
                let [low, high] = [left, right].map(|index| importer.code.load_shared(array, index));
                let both = importer.combine(combine, low, high)?;
                importer.code.store_shared(array, left, both);
                Ok(())
            })?;
            importer.code.effect(CoreOp::Barrier, &[]);
            Ok(unchanged)
        })?;
        Ok(self.code.load_shared(array, zero))
    }

    /// Applies `step` at each distance below `end`, doubling from `first`. It is a loop unless `end` is known.
    fn doubling(
        &mut self,
        first: u32,
        end: Value,
        value: Value,
        mut step: impl FnMut(&mut Self, Value, Value) -> Result<Value>,
    ) -> Result<Value> {
        if let Some(end) = self.code.known(end) {
            let mut distances = (0..).map(|round| i128::from(first) << round).take_while(|&distance| distance < end);
            return distances.try_fold(value, |value, distance| {
                let distance = self.code.word(distance);
                step(self, distance, value)
            });
        }
        let (test, first) = (self.code.new_block(&[Type::I32, self.code.ty(value)]), self.code.word(first));
        let (body, exit) = (self.code.new_block(&[]), self.code.new_block(&[]));
        self.code.jump(test, &[first, value]);
        let carried = self.code.enter(test);
        let goes_on = self.code.compare(CoreOp::Ult, carried[0], end);
        self.code.branch(goes_on, (body, &[]), (exit, &[]));
        self.code.enter(body);
        let next = [self.code.add(carried[0], carried[0]), step(self, carried[0], carried[1])?];
        self.code.jump(test, &next);
        self.code.enter(exit);
        Ok(carried[1])
    }

    fn only_if(&mut self, condition: Value, then: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (body, exit) = (self.code.new_block(&[]), self.code.new_block(&[]));
        self.code.branch(condition, (body, &[]), (exit, &[]));
        self.code.enter(body);
        then(self)?;
        self.code.jump(exit, &[]);
        self.code.enter(exit);
        Ok(())
    }
}
