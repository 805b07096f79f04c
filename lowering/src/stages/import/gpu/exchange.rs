//! Moves values of any type between work items, as 32-bit words: by `read_lane`, or through workgroup memory.

use tdgen::model::{CoreOp, Datum, Gpu, Type};

use crate::Result;
use crate::ir::Value;
use crate::mlir::Operation;
use crate::stages::import::builder::Builder;
use crate::stages::import::function::{Importer, Parts};
use crate::stages::import::refuse;

/// An array of lists in memory that work items share. The first words of all lists lie together, then the second ones.
#[derive(Clone, Copy)]
pub struct SharedArray {
    pub base: Value,
    pub length: u32,
}

#[derive(Clone, Copy)]
struct Place {
    word: usize,
    bit: u32,
}

fn is_small(ty: Type) -> bool {
    !ty.is_vector() && ty.bits() <= 16
}

/// Whether lanes of `ty` share a word.
fn is_packed(ty: Type) -> bool {
    matches!(ty.bits(), 8 | 16) && ty.size().is_multiple_of(32)
}

fn word_count(ty: Type) -> u32 {
    if is_packed(ty) { ty.size() / 32 } else { ty.lanes * ty.bits().div_ceil(32) }
}

impl Builder<'_> {
    fn split_words(&mut self, mut value: Value) -> Vec<Value> {
        let ty = self.ty(value);
        if is_packed(ty) {
            // A poison lane must not spoil those that share its word.
            let frozen = self.op(CoreOp::Freeze, &[value], &[], ty);
            value = self.bitcast(frozen, Type::I32.with_lanes(word_count(ty)));
        }
        let ty = self.ty(value);
        let mut words = Vec::new();
        for at in 0..ty.lanes {
            let lane = self.slice(value, at, 1);
            let lane = self.bitcast(lane, ty.lane().as_int());
            for first in (0..ty.bits()).step_by(32) {
                let low = self.shift(CoreOp::Lshr, lane, first);
                words.push(self.resize(low, Type::I32));
            }
        }
        words
    }

    fn join_words(&mut self, words: &[Value], ty: Type) -> Value {
        let lane = if is_packed(ty) { Type::I32 } else { ty.lane() };
        let mut lanes = Vec::new();
        for words in words.chunks(word_count(lane) as usize) {
            let mut bits = self.resize(words[0], lane.as_int());
            for (&word, at) in words.iter().zip(0..).skip(1) {
                let wide = self.resize(word, lane.as_int());
                let placed = self.shift(CoreOp::Shl, wide, 32 * at);
                bits = self.binary(CoreOp::Or, bits, placed);
            }
            lanes.push(self.bitcast(bits, lane));
        }
        let whole = self.concatenate(&lanes);
        self.bitcast(whole, ty)
    }

    /// Where each value of a list starts among its words, and the count of those. Small scalars share a word.
    fn places(&self, types: &[Type]) -> (Vec<Place>, usize) {
        let (mut open, mut words) = (None::<Place>, 0);
        let place = |&ty: &Type| {
            let ty = self.description.underlying(ty);
            let fitting = open.filter(|open| is_small(ty) && open.bit + ty.bits() <= 32);
            let place = fitting.unwrap_or(Place { word: words, bit: 0 });
            words += if fitting.is_some() { 0 } else { word_count(ty) as usize };
            open = if is_small(ty) { Some(Place { bit: place.bit + ty.bits(), ..place }) } else { open };
            place
        };
        (types.iter().map(place).collect(), words)
    }

    fn pack(&mut self, values: &[Value]) -> Vec<Value> {
        let mut words = Vec::new();
        for (&(mut value), place) in values.iter().zip(self.places(&self.types(values)).0) {
            while let Some(inner) = self.description.representation(self.ty(value)) {
                value = self.op(CoreOp::Unwrap, &[value], &[], inner);
            }
            if values.len() > 1 && is_small(self.ty(value)) {
                value = self.op(CoreOp::Freeze, &[value], &[], self.ty(value));
            }
            let own = self.split_words(value);
            match words.get(place.word) {
                Some(&earlier) => {
                    let placed = self.shift(CoreOp::Shl, own[0], place.bit);
                    words[place.word] = self.binary(CoreOp::Or, earlier, placed);
                }
                None => words.extend(own),
            }
        }
        words
    }

    fn unpack(&mut self, words: &[Value], types: &[Type]) -> Parts {
        let places = self.places(types).0;
        types.iter().zip(places).map(|(&ty, place)| self.value_at(words, place, ty)).collect()
    }

    fn value_at(&mut self, words: &[Value], place: Place, ty: Type) -> Value {
        if let Some(inner) = self.description.representation(ty) {
            let value = self.value_at(words, place, inner);
            return self.op(CoreOp::Wrap, &[value], &[], ty);
        }
        let mut own = words[place.word..][..word_count(ty) as usize].to_vec();
        own[0] = self.shift(CoreOp::Lshr, own[0], place.bit);
        self.join_words(&own, ty)
    }

    /// What one list of these types takes in a `SharedArray`.
    pub fn shared_bytes(&self, types: &[Type]) -> u64 {
        4 * self.places(types).1 as u64
    }

    fn word_addresses(&mut self, array: SharedArray, index: Value, count: usize) -> Vec<Value> {
        let index = self.resize(index, Type::I64);
        let (offset, stride) = (self.scale(index, 4), self.index(4 * array.length));
        let first = self.offset(array.base, offset);
        (0..count as u32).map(|at| self.advance(first, stride, at)).collect()
    }

    pub fn store_shared(&mut self, array: SharedArray, index: Value, values: &[Value]) {
        let words = self.pack(values);
        for (address, word) in self.word_addresses(array, index, words.len()).into_iter().zip(words) {
            self.store(address, word);
        }
    }

    pub fn load_shared(&mut self, array: SharedArray, index: Value, types: &[Type]) -> Parts {
        let addresses = self.word_addresses(array, index, self.places(types).1);
        let words: Parts = addresses.into_iter().map(|at| self.load(at, Type::I32)).collect();
        self.unpack(&words, types)
    }

    /// What the values are in another lane.
    pub(super) fn read_lanes(&mut self, values: &[Value], lane: Value) -> Parts {
        let words = self.pack(values).into_iter();
        let words: Parts = words.map(|word| self.op(CoreOp::ReadLane, &[word, lane], &[], Type::I32)).collect();
        self.unpack(&words, &self.types(values))
    }

    fn read_lane(&mut self, value: Value, lane: Value) -> Value {
        self.read_lanes(&[value], lane)[0]
    }

    /// A bit for each lane that runs this.
    pub(super) fn active_lanes(&mut self, gpu: Gpu) -> Value {
        let (all, is_narrow) = (self.truth(true), gpu.wave_size.is_some_and(|lanes| lanes <= 32));
        self.op(CoreOp::Ballot, &[all], &[], if is_narrow { Type::I32 } else { Type::I64 })
    }

    pub(super) fn lowest_lane(&mut self, lanes: Value) -> Value {
        let lowest = self.op(CoreOp::Cttz, &[lanes], &[], self.ty(lanes));
        self.resize(lowest, Type::I32)
    }
}

impl<'d> Importer<'_, 'd> {
    /// In workgroup memory.
    pub fn shared_array(&mut self, types: &[Type], length: u32) -> SharedArray {
        SharedArray { base: self.exchange_area(self.code.shared_bytes(types) / 4 * u64::from(length)), length }
    }

    pub(super) fn shuffle(&mut self, op: Operation<'d>, gpu: Gpu) -> Result<Parts> {
        let (operands, lane) = (self.flattened(&op.operands()), self.code.subgroup_lane(gpu));
        let (value, offset, width) = (operands[0], operands[1], operands[2]);
        let source = match op.keyword("mode").as_str() {
            "xor" => self.code.binary(CoreOp::Xor, lane, offset),
            "up" => self.code.binary(CoreOp::Sub, lane, offset),
            "down" => self.code.add(lane, offset),
            "idx" => offset,
            _ => return Err(refuse(op, "its mode is not supported")),
        };
        let [takes_part, is_inside] = [lane, source].map(|lane| self.code.compare(CoreOp::Ult, lane, width));
        Ok([self.code.read_lane(value, source), self.code.binary(CoreOp::And, takes_part, is_inside)][..].into())
    }

    pub(super) fn rotate(&mut self, op: Operation<'d>, gpu: Gpu) -> Parts {
        let [offset, width] =
            ["offset", "width"].map(|name| op.attribute(name).and_then(|it| it.integer()).unwrap_or(1));
        let lane = self.code.subgroup_lane(gpu);
        let ahead = self.code.with_word(CoreOp::Add, lane, offset);
        let [within, first] = [(ahead, width - 1), (lane, -width)].map(|(a, b)| self.code.with_word(CoreOp::And, a, b));
        let (source, width) = (self.code.add(first, within), self.code.constant(Type::I32, Datum::Int(width)));
        let value = self.code.read_lane(self.value(op.operands()[0]), source);
        [value, self.code.compare(CoreOp::Ult, lane, width)][..].into()
    }

    pub(super) fn broadcast(&mut self, op: Operation<'d>, gpu: Gpu) -> Result<Parts> {
        let (ty, operands) = (self.result_type(op)?, self.flattened(&op.operands()));
        if !ty.is_int() && !ty.is_float() {
            return Err(refuse(op, "only numbers move between lanes"));
        }
        let lane = match operands.get(1) {
            Some(&lane) => lane,
            None if !gpu.shuffles => self.code.word(0),
            None => {
                let active = self.code.active_lanes(gpu);
                self.code.lowest_lane(active)
            }
        };
        Ok(Parts::from_elem(self.code.read_lane(operands[0], lane), 1))
    }
}
