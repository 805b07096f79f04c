//! Accesses that touch only some lanes, and never a byte of any other.
//!
//! A constant mask leaves no test. Otherwise one test finds the usual case that every lane is on.

use itertools::Itertools;
use tdgen::model::{CoreOp, Datum, Type};

use super::{Axis, Builder, Tile};
use crate::ir::Value;
use crate::stages::import::types::stored;

/// So many lanes at most pass through the branches of a lane-by-lane read together.
const CHUNK_LANES: u32 = 16;

/// A mask with so many lanes is tested as an integer.
const PACKED_LANES: std::ops::RangeInclusive<u32> = 4..=64;

/// A write stores its data and gives nothing. A read gives its data with the lanes that were touched replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Read,
    Write,
}

impl Direction {
    /// The result of an access that touches nothing.
    fn skipped(self, data: Value) -> Option<Value> {
        (self == Direction::Read).then_some(data)
    }
}

impl Builder<'_> {
    pub fn access_tile(&mut self, direction: Direction, tile: &Tile, data: Value) -> Option<Value> {
        let mut all_on = self.all_on(tile.mask);
        for axis in &tile.axes {
            if let Some(bound) = axis.bound {
                let length = self.index(axis.length);
                let covers = self.compare(CoreOp::Sle, length, bound);
                all_on = self.binary(CoreOp::And, all_on, covers);
            }
        }
        let whole = |code: &mut Self| code.whole_tile(direction, tile.base, &tile.axes, data);
        self.either(all_on, whole, |code| match tile.axes[..] {
            [] => direction.skipped(data),
            [axis] => code.partial_row(direction, tile, axis, data),
            [outer, ..] => code.row_by_row(direction, tile, outer, data),
        })
    }

    fn all_on(&mut self, mask: Option<Value>) -> Value {
        match mask {
            None => self.truth(true),
            Some(mask) if self.known[mask].is_some() => self.truth(self.known(mask).is_some_and(|lanes| lanes != 0)),
            Some(mask) if let Some(bits) = self.packed(mask) => {
                let ones = self.constant(self.ty(bits), Datum::Int(-1));
                self.compare(CoreOp::Eq, bits, ones)
            }
            Some(mask) => self.reduce(CoreOp::ReduceAnd, mask),
        }
    }

    /// The mask as the bits of an integer, which a CPU tests without a move from its vector unit for each.
    fn packed(&mut self, mask: Value) -> Option<Value> {
        let lanes = self.ty(mask).lanes;
        let ty =
            Type::int(lanes).filter(|_| PACKED_LANES.contains(&lanes) && !self.on_gpu && self.known[mask].is_none())?;
        Some(self.bitcast(mask, ty))
    }

    /// `bits` is the mask, if it is packed.
    fn is_on(&mut self, mask: Value, bits: Option<Value>, lane: u32) -> Value {
        let Some(bits) = bits else { return self.slice(mask, lane, 1) };
        let word = if self.ty(bits).bits() > 32 { Type::I64 } else { Type::I32 };
        let bits = if self.ty(bits) == word { bits } else { self.op(CoreOp::Zext, &[bits], &[], word) };
        let [own, zero] = [1 << lane, 0].map(|it| self.constant(word, Datum::Int(it)));
        let bit = self.binary(CoreOp::And, bits, own);
        self.compare(CoreOp::Ne, bit, zero)
    }

    fn row_by_row(&mut self, direction: Direction, tile: &Tile, outer: Axis, data: Value) -> Option<Value> {
        let lanes = self.ty(data).lanes / outer.length;
        let mut pieces = Vec::new();
        for at in 0..outer.length {
            let row = Tile {
                base: self.advance(tile.base, outer.stride, at),
                axes: tile.axes[1..].to_vec(),
                mask: tile.mask.map(|mask| self.slice(mask, at * lanes, lanes)),
            };
            let (data, coordinate) = (self.slice(data, at * lanes, lanes), self.index(at));
            let inside = match outer.bound {
                Some(bound) => self.compare(CoreOp::Slt, coordinate, bound),
                None => self.truth(true),
            };
            pieces.extend(self.either(
                inside,
                |code| code.access_tile(direction, &row, data),
                |_| direction.skipped(data),
            ));
        }
        self.join(&pieces)
    }

    fn partial_row(&mut self, direction: Direction, tile: &Tile, axis: Axis, data: Value) -> Option<Value> {
        let is_contiguous = self.is_contiguous(axis.stride, self.ty(data).lane());
        let mask = match (tile.mask, axis.bound) {
            (None, Some(count)) if is_contiguous && self.known(count).is_none() => {
                return self.prefix(direction, tile.base, count, data);
            }
            (mask, Some(bound)) => {
                let inside = self.mask_below(&[axis.length.into()], 0, bound);
                mask.map_or(inside, |mask| self.binary(CoreOp::And, mask, inside))
            }
            (mask, None) => mask?,
        };
        if is_contiguous && self.known[mask].is_some() {
            return self.constant_runs(direction, tile.base, axis.stride, mask, data);
        }
        self.lane_by_lane(direction, Some(mask), data, &mut |code, at| code.advance(tile.base, axis.stride, at))
    }

    fn constant_runs(
        &mut self,
        direction: Direction,
        base: Value,
        stride: Value,
        mask: Value,
        data: Value,
    ) -> Option<Value> {
        let lanes = self.known[mask].clone()?;
        let is_on = (0..self.ty(data).lanes).map(|at| lanes.lane(at as usize) != Some(0));
        let (mut pieces, mut first) = (Vec::new(), 0);
        for (count, is_on) in is_on.dedup_with_count() {
            let count = count as u32;
            if is_on {
                let address = self.advance(base, stride, first);
                pieces.extend(self.run(direction, address, data, first, count));
            } else if direction == Direction::Read {
                pieces.push(self.slice(data, first, count));
            }
            first += count;
        }
        self.join(&pieces)
    }

    /// The first `count` lanes, which are fewer than all. They pass through a slot, a piece for each bit of `count`.
    fn prefix(&mut self, direction: Direction, base: Value, count: Value, data: Value) -> Option<Value> {
        let ty = self.ty(data);
        if !ty.is_vector() {
            return direction.skipped(data);
        }
        let held = stored(ty);
        let slot = self.slot(held.bytes().into(), held.bytes().next_power_of_two().min(16).into());
        self.store(slot, data);
        let mut ends = if direction == Direction::Read { [base, slot] } else { [slot, base] }.to_vec();
        let zero = self.index(0);
        let count = self.binary(CoreOp::Smax, count, zero);
        for lanes in (0..=(ty.lanes - 1).ilog2()).rev().map(|bit| 1u32 << bit) {
            let [bit, higher_bits] = [i128::from(lanes), -2 * i128::from(lanes)].map(|bits| self.index(bits));
            let bit = self.binary(CoreOp::And, count, bit);
            let (present, piece) = (self.compare(CoreOp::Ne, bit, zero), held.with_lanes(lanes));
            ends = self.update_if(present, &ends, |code, ends| match code.on_gpu {
                // There, a pointer that depends on a branch is dear.
                true => {
                    let done = code.binary(CoreOp::And, count, higher_bits);
                    let offset = code.scale(done, held.lane().bytes());
                    let (from, to) = (code.offset(ends[0], offset), code.offset(ends[1], offset));
                    code.copy_piece(from, to, piece);
                    ends.to_vec()
                }
                false => {
                    code.copy_piece(ends[0], ends[1], piece);
                    let step = code.index(piece.bytes());
                    ends.iter().map(|&end| code.offset(end, step)).collect()
                }
            });
        }
        (direction == Direction::Read).then(|| self.load(slot, ty))
    }

    /// A small piece moves as one integer, which every CPU loads at once.
    pub fn copy_piece(&mut self, from: Value, to: Value, ty: Type) {
        let as_integer =
            Type::int(ty.size()).filter(|_| !self.on_gpu && ty.size() <= 64 && ty.size().is_power_of_two());
        let piece = self.load(from, as_integer.unwrap_or(ty));
        self.store(to, piece);
    }

    /// Each lane at an address of its own. `address` is called for the lanes in order.
    pub fn access_lanes(
        &mut self,
        direction: Direction,
        mask: Value,
        data: Value,
        address: impl Fn(&mut Self, u32) -> Value,
    ) -> Option<Value> {
        let all_on = self.all_on(Some(mask));
        let whole = |code: &mut Self| code.lane_by_lane(direction, None, data, &mut &address);
        self.either(all_on, whole, |code| code.lane_by_lane(direction, Some(mask), data, &mut &address))
    }

    /// The lanes that are on lie one after another from `base`.
    pub fn access_compressed(
        &mut self,
        direction: Direction,
        base: Value,
        stride: Value,
        mask: Value,
        data: Value,
    ) -> Option<Value> {
        let all_on = self.all_on(Some(mask));
        let axis = Axis { length: self.ty(data).lanes, stride, bound: None };
        let mut next = base;
        let mut address = |code: &mut Self, at| {
            let (is_on, zero) = (code.slice(mask, at, 1), code.index(0));
            let step = code.select(is_on, stride, zero);
            let following = code.offset(next, step);
            std::mem::replace(&mut next, following)
        };
        let whole = |code: &mut Self| code.whole_tile(direction, base, &[axis], data);
        self.either(all_on, whole, |code| match code.packed(mask) {
            Some(bits) => code.advancing(direction, [base, stride], [mask, bits], data),
            None => code.lane_by_lane(direction, Some(mask), data, &mut address),
        })
    }

    /// The pointer moves on where a lane is touched, so that one instruction can do both.
    fn advancing(
        &mut self,
        direction: Direction,
        [mut next, stride]: [Value; 2],
        [mask, bits]: [Value; 2],
        mut data: Value,
    ) -> Option<Value> {
        for at in 0..self.ty(data).lanes {
            let is_on = self.is_on(mask, Some(bits), at);
            let touched = self.update_if(is_on, &[next, data], |code, _| {
                let lane = code.run(direction, next, data, at, 1);
                vec![code.offset(next, stride), lane.map_or(data, |lane| code.replace(data, lane, &[at.into()]))]
            });
            (next, data) = (touched[0], touched[1]);
        }
        direction.skipped(data)
    }

    fn lane_by_lane(
        &mut self,
        direction: Direction,
        mask: Option<Value>,
        data: Value,
        address: &mut dyn FnMut(&mut Self, u32) -> Value,
    ) -> Option<Value> {
        let (total, bits) = (self.ty(data).lanes, mask.and_then(|mask| self.packed(mask)));
        let mut pieces = Vec::new();
        for first in (0..total).step_by(CHUNK_LANES as usize) {
            let lanes = CHUNK_LANES.min(total - first);
            let mut chunk = match (direction, mask) {
                (Direction::Read, None) => self.poison(self.ty(data).with_lanes(lanes)),
                _ => self.slice(data, first, lanes),
            };
            for at in 0..lanes {
                let address = address(self, first + at);
                let is_on = match mask {
                    Some(mask) => self.is_on(mask, bits, first + at),
                    None => self.truth(true),
                };
                let touch = |code: &mut Self| {
                    let lane = code.run(direction, address, chunk, at, 1)?;
                    Some(code.replace(chunk, lane, &[at.into()]))
                };
                chunk = self.either(is_on, touch, |_| direction.skipped(chunk)).unwrap_or(chunk);
            }
            pieces.extend(direction.skipped(chunk));
        }
        self.join(&pieces)
    }
}
