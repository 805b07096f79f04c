//! Descriptors that lie in memory: as the elements of a memref, and behind an unranked memref.
//!
//! An unranked memref is its rank and the address of a descriptor on the stack. A function that returns one moves the
//! descriptor to the heap, and its caller moves it back.

use tdgen::model::{CoreOp, Type};

use super::{Descriptor, is_unranked, rank};
use crate::Result;
use crate::ir::Value;
use crate::mlir::{self, Operation};
use crate::stages::import::builder::Builder;
use crate::stages::import::function::{Importer, Parts};

const FIELD_BYTES: u64 = 8;
/// The two pointers and the offset come before the sizes.
const FIRST_SIZE: u64 = 3;

impl Builder<'_> {
    /// The address of field number `first + more`.
    fn field(&mut self, descriptor: Value, first: u64, more: &[Value]) -> Value {
        let first = self.index(first);
        let number = more.iter().fold(first, |number, &more| self.add(number, more));
        let offset = self.scale(number, FIELD_BYTES);
        self.offset(descriptor, offset)
    }

    fn load_field(&mut self, descriptor: Value, number: u64) -> Value {
        let address = self.field(descriptor, number, &[]);
        self.load(address, if number < 2 { Type::PTR } else { Type::I64 })
    }

    fn load_fields(&mut self, descriptor: Value, rank: usize) -> Parts {
        (0..FIRST_SIZE + 2 * rank as u64).map(|number| self.load_field(descriptor, number)).collect()
    }

    /// The size and the stride of one dimension.
    fn load_dimension(&mut self, descriptor: Value, rank: Value, axis: Value) -> [Value; 2] {
        [&[axis][..], &[rank, axis]].map(|place| {
            let address = self.field(descriptor, FIRST_SIZE, place);
            self.load(address, Type::I64)
        })
    }

    fn store_fields(&mut self, descriptor: Value, fields: &[Value]) {
        for (&field, number) in fields.iter().zip(0..) {
            let address = self.field(descriptor, number, &[]);
            self.store(address, field);
        }
    }

    fn descriptor_bytes(&mut self, rank: Value) -> Value {
        let (varying, fixed) = (self.scale(rank, 2 * FIELD_BYTES), self.index(FIRST_SIZE * FIELD_BYTES));
        self.add(varying, fixed)
    }
}

impl<'d> Importer<'_, 'd> {
    /// The allocated and the aligned pointer of any memref.
    pub(super) fn pointers(&mut self, memref: mlir::Value<'d>) -> [Value; 2] {
        let parts = self.parts(memref);
        if is_unranked(memref) {
            [0, 1].map(|number| self.code.load_field(parts[1], number))
        } else {
            [parts[0], parts[1]]
        }
    }

    pub(super) fn unranked_size(&mut self, memref: mlir::Value<'d>, axis: Value) -> Value {
        let parts = self.parts(memref);
        self.code.load_dimension(parts[1], parts[0], axis)[0]
    }

    pub(super) fn load_descriptor(&mut self, memref: mlir::Value<'d>, rank: usize) -> Descriptor {
        Descriptor::from_all_parts(&self.code.load_fields(self.parts(memref)[1], rank))
    }

    pub(super) fn load_memref(&mut self, address: Value, memref: mlir::Value<'d>) {
        if is_unranked(memref) {
            let parts = [self.code.load(address, Type::I64), self.code.load_field(address, 1)];
            self.define(&[memref], &parts);
        } else {
            let parts = self.code.load_fields(address, rank(memref));
            self.define_from_all_parts(memref, &parts);
        }
    }

    pub(super) fn store_memref(&mut self, address: Value, memref: mlir::Value<'d>) {
        let parts = if is_unranked(memref) { self.parts(memref) } else { self.descriptor(memref).all_parts() };
        self.code.store_fields(address, &parts);
    }

    /// One element at a time, with its indices worked out from its number.
    pub(super) fn copy_unranked(&mut self, op: Operation<'d>) -> Result<()> {
        let (parts, element) = (self.flattened(&op.operands()), self.element_of(op, op.operands()[0])?);
        let (rank, sides, code) = (parts[0], [parts[1], parts[3]], &mut self.code);
        let (axes, one) = (code.range_to(rank), code.index(1));
        let counting = code.open_loop(axes, &[one]);
        let [size, _] = code.load_dimension(sides[0], rank, counting.counter);
        let count = code.mul(counting.carried[0], size);
        let count = code.close_loop(counting, &[count])[0];

        let (numbers, offsets) = (code.range_to(count), sides.map(|side| code.load_field(side, 2)));
        let each = code.open_loop(numbers, &[]);
        let locating = code.open_loop(axes, &[each.counter, offsets[0], offsets[1]]);
        let [[size, from_stride], [_, to_stride]] = sides.map(|side| code.load_dimension(side, rank, locating.counter));
        let [rest, index] = [CoreOp::Udiv, CoreOp::Urem].map(|op| code.binary(op, locating.carried[0], size));
        let steps = [from_stride, to_stride].map(|stride| code.mul(index, stride));
        let offsets = [0, 1].map(|side| code.add(locating.carried[1 + side], steps[side]));
        let located = code.close_loop(locating, &[rest, offsets[0], offsets[1]]);
        let [from, to] = [0, 1].map(|side| {
            let (aligned, bytes) = (code.load_field(sides[side], 1), code.scale(located[1 + side], element.bytes));
            code.offset(aligned, bytes)
        });
        let bytes = code.index(element.bytes);
        self.copy_bytes(op, from, to, bytes)?;
        self.code.close_loop(each, &[]);
        Ok(())
    }

    pub(super) fn store_descriptor(&mut self, op: Operation<'d>, memref: mlir::Value<'d>, descriptor: &Descriptor) {
        let rank = self.code.index(descriptor.sizes.len() as u64);
        let address = self.descriptor_memory(memref, rank);
        self.code.store_fields(address, &descriptor.all_parts());
        self.define_results(op, &[rank, address]);
    }

    fn descriptor_memory(&mut self, memref: mlir::Value, rank: Value) -> Value {
        let bytes = self.code.descriptor_bytes(rank);
        self.stack_memory(memref, bytes, FIELD_BYTES)
    }

    pub(super) fn reshape_to_unranked(&mut self, op: Operation<'d>) -> Result<()> {
        let operands = op.operands();
        let ([allocated, aligned], rank) = (self.pointers(operands[0]), self.descriptor(operands[1]).sizes[0]);
        let address = self.descriptor_memory(op.results()[0], rank);
        let (zero, one) = (self.code.index(0), self.code.index(1));
        self.code.store_fields(address, &[allocated, aligned, zero]);

        let (last, range) = (self.code.binary(CoreOp::Sub, rank, one), self.code.range_to(rank));
        let open = self.code.open_loop(range, &[one]);
        let (axis, stride) = (self.code.binary(CoreOp::Sub, last, open.counter), open.carried[0]);
        let size = self.size_in_shape(op, axis)?;
        for (place, field) in [(&[axis][..], size), (&[rank, axis], stride)] {
            let place = self.code.field(address, FIRST_SIZE, place);
            self.code.store(place, field);
        }
        let outer_stride = self.code.mul(stride, size);
        self.code.close_loop(open, &[outer_stride]);
        self.define_results(op, &[rank, address]);
        Ok(())
    }

    pub fn unranked_to_heap(&mut self, op: Operation, memref: mlir::Value<'d>) -> Result<[Value; 2]> {
        let parts = self.parts(memref);
        let bytes = self.code.descriptor_bytes(parts[0]);
        let copy = self.heap_memory(op, bytes, FIELD_BYTES)?;
        self.copy_bytes(op, parts[1], copy, bytes)?;
        Ok([parts[0], copy])
    }

    pub fn unranked_from_heap(&mut self, op: Operation, memref: mlir::Value<'d>) -> Result<()> {
        let parts = self.parts(memref);
        let (bytes, copy) = (self.code.descriptor_bytes(parts[0]), self.descriptor_memory(memref, parts[0]));
        self.copy_bytes(op, parts[1], copy, bytes)?;
        self.call_library(op, "free", &[parts[1]], &[])?;
        self.define(&[memref], &[parts[0], copy]);
        Ok(())
    }
}
