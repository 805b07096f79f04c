//! Loads and stores: of lanes that lie side by side, of the elements of a memref, and of whole tiles.

use tdgen::model::{AddressSpace, CoreOp, Datum, Type};

use super::{Builder, Direction};
use crate::ir::Value;
use crate::stages::import::types::{Element, stored};

pub const MAX_SLOT_BYTES: i128 = 0x7fff_ffff;
pub const MAX_ALIGNMENT: u64 = 1 << 30;

/// The places in memory of the lanes of a row-major vector.
#[derive(Clone)]
pub struct Tile {
    pub base: Value,
    pub axes: Vec<Axis>,
    /// If given, only the lanes that it turns on are touched.
    pub mask: Option<Value>,
}

#[derive(Clone, Copy)]
pub struct Axis {
    pub length: u32,
    /// In bytes.
    pub stride: Value,
    /// If given, only the coordinates below it are touched. It may be negative, or larger than the length.
    pub bound: Option<Value>,
}

impl Builder<'_> {
    pub fn stack_pointer(&self) -> Type {
        if self.on_gpu { AddressSpace::Private.pointer() } else { Type::PTR }
    }

    /// The same memory through a pointer of type `ty`. Any other value stays as it is.
    pub fn cast_pointer(&mut self, value: Value, ty: Type) -> Value {
        let differs = ty.is_pointer() && self.ty(value) != ty;
        if differs { self.op(CoreOp::SpaceCast, &[value], &[], ty) } else { value }
    }

    pub fn slot(&mut self, size: u64, alignment: u64) -> Value {
        self.op(CoreOp::Slot, &[], &[Datum::Int(size.into()), Datum::Int(alignment.into())], self.stack_pointer())
    }

    pub fn alloca(&mut self, size: Value, alignment: u64) -> Value {
        self.allocas += 1;
        self.op(CoreOp::Alloca, &[size], &[Datum::Int(alignment.into())], self.stack_pointer())
    }

    pub fn offset(&mut self, base: Value, bytes: Value) -> Value {
        if self.known(bytes) == Some(0) { base } else { self.op(CoreOp::Ptradd, &[base, bytes], &[], self.ty(base)) }
    }

    pub fn at(&mut self, address: Value, offset: u64) -> Value {
        let offset = self.index(offset);
        self.offset(address, offset)
    }

    /// `base` plus `count` times the index `stride`.
    pub fn advance(&mut self, base: Value, stride: Value, count: u32) -> Value {
        let bytes = self.scale(stride, count);
        self.offset(base, bytes)
    }

    /// Each lane lies in an integer of its own, which is wider if the lane's width is odd.
    pub fn load(&mut self, address: Value, ty: Type) -> Value {
        let op = if self.is_volatile { CoreOp::VolatileLoad } else { CoreOp::Load };
        let held = self.op(op, &[address], &[], stored(ty));
        self.convert(held, ty)
    }

    pub fn store(&mut self, address: Value, value: Value) {
        let held = self.widen_for_memory(value);
        self.effect(if self.is_volatile { CoreOp::VolatileStore } else { CoreOp::Store }, &[address, held]);
    }

    pub fn widen_for_memory(&mut self, value: Value) -> Value {
        let ty = self.ty(value);
        if stored(ty) == ty { value } else { self.op(CoreOp::Zext, &[value], &[], stored(ty)) }
    }

    pub fn load_element(&mut self, address: Value, element: &Element) -> Value {
        let (row, stride) = (element.ty.with_lanes(element.row_lanes()), self.index(element.row_bytes));
        let load_row = |at| {
            let address = self.advance(address, stride, at);
            if is_packed(row) { self.load_packed(address, row) } else { self.load(address, row) }
        };
        let rows: Vec<Value> = (0..element.ty.lanes / row.lanes).map(load_row).collect();
        self.concatenate(&rows)
    }

    pub fn store_element(&mut self, address: Value, element: &Element, value: Value) {
        let (lanes, stride) = (element.row_lanes(), self.index(element.row_bytes));
        for at in 0..element.ty.lanes / lanes {
            let (address, row) = (self.advance(address, stride, at), self.slice(value, at * lanes, lanes));
            if is_packed(self.ty(row)) { self.store_packed(address, row) } else { self.store(address, row) }
        }
    }

    fn load_packed(&mut self, address: Value, ty: Type) -> Value {
        let padded = ty.with_lanes(ty.lanes.next_multiple_of(8));
        let bytes = self.load(address, Type::I8.with_lanes(ty.bytes()));
        let bytes = self.fill_with_zeros(bytes, padded.bytes());
        let lanes = self.bitcast(bytes, padded);
        self.slice(lanes, 0, ty.lanes)
    }

    fn store_packed(&mut self, address: Value, value: Value) {
        let ty = self.ty(value);
        let padded = self.fill_with_zeros(value, ty.lanes.next_multiple_of(8));
        let bytes = self.bitcast(padded, Type::I8.with_lanes(self.ty(padded).bytes()));
        let bytes = self.slice(bytes, 0, ty.bytes());
        self.store(address, bytes);
    }

    fn fill_with_zeros(&mut self, value: Value, lanes: u32) -> Value {
        let ty = self.ty(value);
        let zeros = self.constant(ty, Datum::Int(0));
        self.shuffle(value, zeros, &(0..lanes).map(|at| at.min(ty.lanes).into()).collect::<Vec<_>>())
    }

    /// Reads or writes every lane, with one access for each run that is contiguous.
    pub(super) fn whole_tile(
        &mut self,
        direction: Direction,
        base: Value,
        axes: &[Axis],
        data: Value,
    ) -> Option<Value> {
        let ty = self.ty(data);
        let mut axes: Vec<Axis> = axes.iter().copied().filter(|axis| axis.length > 1).collect();
        let mut run = 1;
        while let Some(axis) = axes.pop_if(|axis| self.is_contiguous(axis.stride, ty.with_lanes(run))) {
            run *= axis.length;
        }
        let mut starts = vec![base];
        for axis in axes {
            let points = starts.iter().flat_map(|&start| (0..axis.length).map(move |at| (start, at)));
            starts = points.map(|(start, at)| self.advance(start, axis.stride, at)).collect();
        }
        let pieces =
            starts.into_iter().zip(0..).filter_map(|(start, at)| self.run(direction, start, data, at * run, run));
        let pieces: Vec<Value> = pieces.collect();
        self.join(&pieces)
    }

    /// Whether values of `ty` that lie `stride` bytes apart touch.
    pub(super) fn is_contiguous(&self, stride: Value, ty: Type) -> bool {
        self.known(stride) == Some(stored(ty).bytes().into())
    }

    /// Reads or writes some lanes of `data` at `address`.
    pub(super) fn run(
        &mut self,
        direction: Direction,
        address: Value,
        data: Value,
        first: u32,
        lanes: u32,
    ) -> Option<Value> {
        match direction {
            Direction::Read => Some(self.load(address, self.ty(data).with_lanes(lanes))),
            Direction::Write => {
                let piece = self.slice(data, first, lanes);
                self.store(address, piece);
                None
            }
        }
    }

    /// The pieces that were read, if any were.
    pub(super) fn join(&mut self, pieces: &[Value]) -> Option<Value> {
        (!pieces.is_empty()).then(|| self.concatenate(pieces))
    }
}

/// In an element that is a vector, lanes of an odd width follow each other bit by bit.
fn is_packed(row: Type) -> bool {
    row.is_vector() && stored(row) != row
}
