//! Where a work item is in its launch, as `i32`. What the kernel or the target states is a constant.

use tdgen::model::{CoreOp, Gpu, Type};

use crate::ir::Value;
use crate::stages::import::builder::Builder;

impl Builder<'_> {
    /// `op(a, b)` on `i32`.
    pub(super) fn with_word(&mut self, op: CoreOp, a: Value, b: impl Into<i128>) -> Value {
        let b = self.word(b);
        self.binary(op, a, b)
    }

    fn bounded_id(&mut self, op: CoreOp, axis: usize, bound: u32) -> Value {
        if bound == 1 { self.word(0) } else { self.op(op, &[], &[(axis as u32).into(), bound.into()], Type::I32) }
    }

    fn size(&mut self, op: CoreOp, axis: usize, stated: Option<[u32; 3]>) -> Value {
        match stated {
            Some(sizes) => self.word(sizes[axis]),
            None => self.op(op, &[], &[(axis as u32).into()], Type::I32),
        }
    }

    pub(super) fn work_item_id(&mut self, axis: usize, promised: u32) -> Value {
        self.bounded_id(CoreOp::WorkItemId, axis, self.launch().work_item_bound(axis).min(promised))
    }

    pub(super) fn workgroup_id(&mut self, axis: usize, promised: u32) -> Value {
        self.bounded_id(CoreOp::WorkgroupId, axis, self.launch().workgroup_bound(axis).min(promised))
    }

    pub(super) fn workgroup_size(&mut self, axis: usize) -> Value {
        self.size(CoreOp::WorkgroupSize, axis, self.launch().block_size)
    }

    pub(super) fn workgroup_count(&mut self, axis: usize) -> Value {
        self.size(CoreOp::WorkgroupCount, axis, self.launch().grid_size)
    }

    /// As an index, since it may not fit an `i32`.
    pub(super) fn global_id(&mut self, axis: usize) -> Value {
        let fits = self.launch().work_item_bound(axis).checked_mul(self.launch().workgroup_bound(axis)).is_some();
        let parts = [self.workgroup_id(axis, u32::MAX), self.workgroup_size(axis), self.work_item_id(axis, u32::MAX)];
        let [group, size, item] = parts.map(|part| self.resize(part, if fits { Type::I32 } else { Type::I64 }));
        let first = self.mul(group, size);
        let id = self.add(first, item);
        self.resize(id, Type::I64)
    }

    /// The work item's number in its workgroup.
    pub fn linear_id(&mut self) -> Value {
        let zero = self.word(0);
        (0..3).rev().fold(zero, |outer, axis| {
            let (size, id) = (self.workgroup_size(axis), self.work_item_id(axis, u32::MAX));
            let first = self.mul(outer, size);
            self.add(first, id)
        })
    }

    pub fn is_first_work_item(&mut self) -> Value {
        let (id, zero) = (self.linear_id(), self.word(0));
        self.compare(CoreOp::Eq, id, zero)
    }

    /// The workgroup's number in the grid, and how many there are, as indices.
    pub fn linear_workgroup(&mut self) -> (Value, Value) {
        let start = (self.index(0), self.index(1));
        (0..3).rev().fold(start, |(outer, all), axis| {
            let parts = [self.workgroup_id(axis, u32::MAX), self.workgroup_count(axis)];
            let [id, count] = parts.map(|part| self.resize(part, Type::I64));
            let first = self.mul(outer, count);
            (self.add(first, id), self.mul(all, count))
        })
    }

    /// The work items of a workgroup.
    pub fn work_items(&mut self) -> Value {
        let [x, y, z] = [0, 1, 2].map(|axis| self.workgroup_size(axis));
        let plane = self.mul(x, y);
        self.mul(plane, z)
    }

    /// The most that `work_items` can be.
    pub fn most_work_items(&self) -> u32 {
        self.launch().block_size.map_or(Gpu::MAX_WORKGROUP_SIZE, |sizes| sizes.iter().product())
    }

    pub(super) fn subgroup_lane(&mut self, gpu: Gpu) -> Value {
        match gpu.wave_size {
            _ if !gpu.shuffles => self.linear_id(),
            Some(lanes) if self.most_work_items() <= lanes => self.linear_id(),
            Some(lanes) => {
                let id = self.linear_id();
                self.with_word(CoreOp::And, id, lanes - 1)
            }
            None => self.op(CoreOp::SubgroupLane, &[], &[], Type::I32),
        }
    }

    pub(super) fn subgroup_id(&mut self, gpu: Gpu) -> Value {
        match gpu.wave_size {
            _ if !gpu.shuffles => self.word(0),
            Some(lanes) if self.most_work_items() <= lanes => self.word(0),
            Some(lanes) => {
                let id = self.linear_id();
                self.with_word(CoreOp::Lshr, id, lanes.ilog2())
            }
            None => self.op(CoreOp::SubgroupId, &[], &[], Type::I32),
        }
    }

    pub(super) fn subgroup_size(&mut self, gpu: Gpu) -> Value {
        match (gpu.shuffles, gpu.wave_size, self.launch().block_size) {
            (true, Some(lanes), _) => self.word(lanes),
            (true, None, _) => self.op(CoreOp::SubgroupSize, &[], &[], Type::I32),
            (false, _, Some(_)) => self.word(self.most_work_items().next_power_of_two()),
            (false, _, None) => {
                let (count, one, width) = (self.work_items(), self.word(1), self.word(32));
                let last = self.binary(CoreOp::Sub, count, one);
                let zeros = self.op(CoreOp::Ctlz, &[last], &[], Type::I32);
                let bits = self.binary(CoreOp::Sub, width, zeros);
                self.binary(CoreOp::Shl, one, bits)
            }
        }
    }

    pub(super) fn subgroup_count(&mut self, gpu: Gpu) -> Value {
        let count = self.work_items();
        self.subgroups_of(gpu, count)
    }

    /// How many subgroups the first `count` work items are in.
    pub(super) fn subgroups_of(&mut self, gpu: Gpu, count: Value) -> Value {
        if !gpu.shuffles {
            return self.word(1);
        }
        let size = self.subgroup_size(gpu);
        if let (Some(count), Some(size)) = (self.known(count), self.known(size)) {
            return self.word((count + size - 1) / size);
        }
        let last = self.with_word(CoreOp::Sub, count, 1);
        let last = self.binary(CoreOp::Udiv, last, size);
        self.with_word(CoreOp::Add, last, 1)
    }

    /// How many of the first `count` work items this subgroup has, unless each that has any is full.
    pub(super) fn partial_lanes(&mut self, gpu: Gpu, count: Value) -> Option<Value> {
        let size = self.subgroup_size(gpu);
        if self.known(count).zip(self.known(size)).is_some_and(|(count, size)| count % size == 0) {
            return None;
        }
        let id = self.subgroup_id(gpu);
        let before = self.mul(id, size);
        let rest = self.binary(CoreOp::Sub, count, before);
        Some(self.binary(CoreOp::Smin, rest, size))
    }
}
