//! Moves values between the lanes of flat vectors, with as few shuffles as it can.

use tdgen::model::{CoreOp, Datum, Type};

use super::Builder;
use crate::ir::Value;

/// A pick for a lane that does not matter.
const ANY: i128 = -1;

pub fn row_major_strides(shape: &[u64]) -> Vec<u64> {
    (0..shape.len()).map(|axis| shape[axis + 1..].iter().product()).collect()
}

/// `first + Σ coordinate × stride` for each point of `shape`, in row-major order.
pub fn positions(first: u64, shape: &[u64], strides: &[u64]) -> Vec<i128> {
    shape.iter().zip(strides).fold(vec![first.into()], |outer, (&length, &stride)| {
        outer.iter().flat_map(|&start| (0..length).map(move |at| start + i128::from(at * stride))).collect()
    })
}

impl Builder<'_> {
    /// The lanes of `value` that `picks` names. -1 gives poison.
    pub fn pick(&mut self, value: Value, picks: &[i128]) -> Value {
        let from = self.ty(value);
        let ty = from.with_lanes(picks.len() as u32);
        match (self.known[value].clone(), picks) {
            _ if from == ty && picks.iter().zip(0..).all(|(&pick, at)| pick == at) => value,
            (Some(lanes), _) => {
                self.constant(ty, picks.iter().map(|&pick| lanes.lane(pick.max(0) as usize).unwrap_or(0)).collect())
            }
            (None, [ANY]) => self.poison(ty),
            (None, &[lane]) => self.op(CoreOp::Extract, &[value], &[Datum::Int(lane)], ty),
            (None, _) if !from.is_vector() => self.op(CoreOp::Splat, &[value], &[], ty),
            (None, _) => self.op(CoreOp::Shuffle, &[value, value], &[Datum::List(picks.into())], ty),
        }
    }

    /// Picks from the lanes of `a` followed by those of `b`, which may have fewer or more.
    pub fn shuffle(&mut self, a: Value, b: Value, picks: &[i128]) -> Value {
        let (a_lanes, b_lanes) = (i128::from(self.ty(a).lanes), i128::from(self.ty(b).lanes));
        if picks.iter().all(|&pick| pick < a_lanes) {
            return self.pick(a, picks);
        } else if picks.iter().all(|&pick| pick == ANY || pick >= a_lanes) {
            return self.pick(b, &picks.iter().map(|&pick| (pick - a_lanes).max(ANY)).collect::<Vec<_>>());
        }
        let lanes = a_lanes.max(b_lanes).max(2);
        let operands = [self.pad(a, lanes), self.pad(b, lanes)];
        let moved = picks.iter().map(|&pick| if pick < a_lanes { pick } else { pick - a_lanes + lanes });
        self.op(CoreOp::Shuffle, &operands, &[moved.collect()], self.ty(a).with_lanes(picks.len() as u32))
    }

    fn pad(&mut self, value: Value, lanes: i128) -> Value {
        let own = self.ty(value).lanes.into();
        self.pick(value, &(0..lanes).map(|at| if at < own { at } else { ANY }).collect::<Vec<_>>())
    }

    pub fn slice(&mut self, value: Value, first: u32, lanes: u32) -> Value {
        self.pick(value, &positions(first.into(), &[lanes.into()], &[1]))
    }

    /// `value` over and over, until there are `lanes` lanes.
    pub fn repeat(&mut self, value: Value, lanes: u32) -> Value {
        let own = self.ty(value).lanes;
        self.pick(value, &(0..lanes).map(|at| (at % own).into()).collect::<Vec<_>>())
    }

    /// `into`, with the lanes of `piece` at `places`.
    pub fn replace(&mut self, into: Value, piece: Value, places: &[i128]) -> Value {
        let ty = self.ty(into);
        if let (&[lane], true) = (places, ty.is_vector()) {
            return self.op(CoreOp::Insert, &[into, piece], &[Datum::Int(lane)], ty);
        }
        let mut picks: Vec<i128> = (0..ty.lanes.into()).collect();
        for (&place, pick) in places.iter().zip(i128::from(ty.lanes)..) {
            picks[place as usize] = pick;
        }
        self.shuffle(into, piece, &picks)
    }

    /// The lanes of all pieces, of which there is at least one.
    pub fn concatenate(&mut self, pieces: &[Value]) -> Value {
        let lanes: u32 = pieces.iter().map(|&piece| self.ty(piece).lanes).sum();
        match pieces {
            [only] => *only,
            [first, ..] if lanes as usize == pieces.len() => {
                let empty = self.poison(self.ty(*first).with_lanes(lanes));
                pieces.iter().zip(0..).fold(empty, |vector, (&piece, at)| self.replace(vector, piece, &[at]))
            }
            _ => {
                let (low, high) = pieces.split_at(pieces.len().next_power_of_two() / 2);
                let (low, high) = (self.concatenate(low), self.concatenate(high));
                self.shuffle(low, high, &positions(0, &[lanes.into()], &[1]))
            }
        }
    }

    /// The mask of the points of `shape` whose coordinate on `axis` is less than the index `bound`.
    pub fn mask_below(&mut self, shape: &[u64], axis: usize, bound: Value) -> Value {
        let unit: Vec<u64> = (0..shape.len()).map(|at| (at == axis).into()).collect();
        let coordinates = positions(0, shape, &unit);
        let lanes = coordinates.len() as u32;
        if let Some(bound) = self.known(bound) {
            let below = coordinates.iter().map(|&coordinate| i128::from(coordinate < bound));
            return self.constant(Type::I1.with_lanes(lanes), below.collect());
        }
        let (zero, length) = (self.index(0), self.index(shape[axis]));
        let bound = self.binary(CoreOp::Smin, bound, length);
        let bound = self.binary(CoreOp::Smax, bound, zero);
        let lane = if shape[axis] < 128 { Type::I8 } else { Type::scalar(tdgen::model::Scalar::Int(16)) };
        let bound = self.convert(bound, lane);
        let bounds = self.repeat(bound, lanes);
        let coordinates = self.constant(lane.with_lanes(lanes), coordinates.into_iter().collect());
        self.compare(CoreOp::Slt, coordinates, bounds)
    }
}
