//! Ops that move lanes: shuffles in the usual patterns and in none, inserts, extracts, bitcasts and reductions.

use itertools::Itertools;
use tdgen::model::Type;

use super::{Value, Writer, name, with_bits};

impl Writer<'_> {
    pub(super) fn move_lanes(&mut self) -> Value {
        let ty = self.any_type();
        let ty = if ty.is_vector() { ty } else { ty.with_lanes(self.pick(&[2, 3, 4])) };
        let (a, vector) = (self.operand(ty), name(ty));
        match self.random.u8(..16) {
            0 | 1 => self.scalar_of(&a),
            2 => {
                let lane = self.extract(&a);
                self.broadcast(&lane, ty.lanes)
            }
            3 | 4 => {
                let (scalar, lane) = (self.second(ty.lane()), self.lane_index(ty));
                self.define(ty, format_args!("vector.insert {scalar}, {a}[{lane}] : {} into {vector}", ty.lane()))
            }
            5 if ty.lanes <= 8 => {
                let lanes = (0..ty.lanes).map(|_| self.second(ty.lane())).join(", ");
                self.define(ty, format_args!("vector.from_elements {lanes} : {vector}"))
            }
            6 | 7 if ty.is_int() => self.as_other_lanes(&a),
            8 => self.transposed(&a),
            _ => {
                let b = if self.one_in(3) { a.clone() } else { self.second(ty) };
                let picks = self.picks(ty.lanes);
                self.shuffle(&a, &b, picks)
            }
        }
    }

    /// At least two lanes of two vectors with `count` each.
    fn picks(&mut self, count: u32) -> Vec<u32> {
        let other = self.lane_count();
        let length = self.pick(&[count, count, count, count, count / 2, (2 * count).min(32), other]).max(2);
        let (half, start, group) = (self.random.u32(..2), self.random.u32(..count), self.pick(&[1, 1, 2, 4]));
        let (pattern, stride) = (self.random.u8(..9), self.pick(&[2, 2, 3, 4]));
        let pieces = count.div_ceil(group);
        let piece = |writer: &mut Self, at: u32| match pattern {
            0 => at % 2 * pieces + (half * pieces + at) / 2,
            1 => at * stride + start % stride,
            2 => at % 2 * pieces + at - at % 2 + half,
            3 => at + start,
            4 => at ^ (stride - 1),
            5 => pieces - 1 - at % pieces,
            6 => start,
            7 => at + pieces * writer.random.u32(..2),
            _ => writer.random.u32(..2 * pieces),
        };
        let starts = (0..length.div_ceil(group)).map(|at| piece(self, at) * group).collect_vec();
        let mut picks = (0..length).map(|at| (starts[(at / group) as usize] + at % group) % (2 * count)).collect_vec();
        if self.one_in(6) {
            picks[self.random.usize(..length as usize)] = self.random.u32(..2 * count);
        }
        picks
    }

    pub(super) fn shuffle(&mut self, a: &Value, b: &Value, picks: Vec<u32>) -> Value {
        let (ty, vector) = (a.ty.with_lanes(picks.len() as u32), name(a.ty));
        self.define(ty, format_args!("vector.shuffle {a}, {b} {picks:?} : {vector}, {vector}"))
    }

    /// Reads the bits as lanes of another width, and perhaps moves those and goes back.
    fn as_other_lanes(&mut self, a: &Value) -> Value {
        let size = a.ty.size();
        let fits = |bits: &u32| size.is_multiple_of(*bits) && (2..=32).contains(&(size / bits));
        let widths = (1..=128).chain([8, 16, 32, 64].repeat(3)).filter(fits).collect_vec();
        let bits = self.pick(&widths);
        let other = self.cast("vector.bitcast", a, with_bits(a.ty, bits).with_lanes(size / bits));
        if self.one_in(2) {
            return other;
        }
        let picks = self.picks(other.ty.lanes).into_iter().cycle().take(other.ty.lanes as usize).collect();
        let moved = self.shuffle(&other, &other, picks);
        self.cast("vector.bitcast", &moved, a.ty)
    }

    fn transposed(&mut self, a: &Value) -> Value {
        let (count, flat) = (a.ty.lanes, name(a.ty));
        let rows = self.pick(&(2..=count).filter(|&rows| count.is_multiple_of(rows)).collect_vec());
        let [before, after] = [rows, count / rows].map(|it| format!("vector<{it}x{}x{}>", count / it, a.ty.lane()));
        let matrix = self.define(a.ty, format_args!("vector.shape_cast {a} : {flat} to {before}"));
        let turned = self.define(a.ty, format_args!("vector.transpose {matrix}, [1, 0] : {before} to {after}"));
        self.define(a.ty, format_args!("vector.shape_cast {turned} : {after} to {flat}"))
    }

    fn lane_index(&mut self, ty: Type) -> String {
        if self.one_in(4) { self.index(ty.lanes - 1).to_string() } else { self.random.u32(..ty.lanes).to_string() }
    }

    fn extract(&mut self, a: &Value) -> Value {
        let lane = self.lane_index(a.ty);
        self.define(a.ty.lane(), format_args!("vector.extract {a}[{lane}] : {} from {}", a.ty.lane(), name(a.ty)))
    }

    /// One lane of a vector, or all of them combined.
    pub(super) fn scalar_of(&mut self, a: &Value) -> Value {
        let kind = match a.ty.is_float() {
            _ if self.one_in(2) => return self.extract(a),
            true if self.latitude.flushes => self.word("minimumf maximumf"),
            true => self.word("add mul minimumf maximumf"),
            false => self.word("add add mul and or xor minui maxui minsi maxsi"),
        };
        self.reduce(kind, a)
    }

    pub(super) fn reduce(&mut self, kind: &str, a: &Value) -> Value {
        self.define(a.ty.lane(), format_args!("vector.reduction <{kind}>, {a} : {} into {}", name(a.ty), a.ty.lane()))
    }

    pub(super) fn broadcast(&mut self, scalar: &Value, lanes: u32) -> Value {
        self.cast("vector.broadcast", scalar, scalar.ty.with_lanes(lanes))
    }
}
