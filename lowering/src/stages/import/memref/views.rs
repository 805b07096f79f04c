//! The ops that give another descriptor for the same memory.

use std::ops::Range;

use itertools::izip;
use tdgen::model::CoreOp;

use super::{Descriptor, is_unranked, nested_strides, rank, stated_fields};
use crate::Result;
use crate::ir::Value;
use crate::mlir::{self, Operation, TypeKind};
use crate::stages::import::function::{Importer, integers};
use crate::stages::import::types::buffer_shape;

impl<'d> Importer<'_, 'd> {
    pub(super) fn view_op(&mut self, op: Operation<'d>) -> Result<()> {
        let (Some(&source), Some(&result)) = (op.operands().first(), op.results().first()) else {
            return Err(self.unknown(op));
        };
        let view = match op.name() {
            "memref.cast" if is_unranked(source) => self.load_descriptor(source, rank(result)),
            "memref.cast" => self.descriptor(source),
            "memref.subview" => self.subview(op, source, result),
            "memref.reinterpret_cast" => self.reinterpret(op, source),
            "memref.view" => {
                let operands = op.operands();
                let [allocated, aligned] = self.pointers(source);
                let aligned = self.code.offset(aligned, self.value(operands[1]));
                let sizes = self.sizes(result, &operands[2..]);
                Descriptor::dense(&mut self.code, allocated, aligned, sizes)
            }
            "memref.reshape" if is_unranked(result) => return self.reshape_to_unranked(op),
            "memref.reshape" => self.reshape(op, source, result)?,
            "memref.transpose" => {
                let order = op.attribute("permutation").and_then(|map| map.picked_dimensions()).unwrap_or_default();
                let source = self.descriptor(source);
                let permuted = |fields: &[Value]| order.iter().flatten().map(|&axis| fields[axis]).collect();
                Descriptor { sizes: permuted(&source.sizes), strides: permuted(&source.strides), ..source }
            }
            "memref.collapse_shape" => self.collapse(op, source),
            "memref.expand_shape" => self.expand(op, source),
            _ => return Err(self.unknown(op)),
        };
        if is_unranked(result) {
            self.store_descriptor(op, result, &view);
        } else {
            self.define_from_all_parts(result, &view.all_parts());
        }
        Ok(())
    }

    /// The sizes that the type of `memref` states, with each dynamic one taken from `operands`.
    pub(super) fn sizes(&mut self, memref: mlir::Value, operands: &[mlir::Value<'d>]) -> Vec<Value> {
        let mut dynamic = self.flattened(operands).into_iter();
        let stated = stated_fields(memref).into_iter().skip(1).take(rank(memref));
        stated.filter_map(|size| size.map(|size| self.code.index(size)).or_else(|| dynamic.next())).collect()
    }

    fn offsets_sizes_strides(&mut self, op: Operation<'d>) -> [Vec<Value>; 3] {
        let groups = op.operand_groups();
        [("static_offsets", 1), ("static_sizes", 2), ("static_strides", 3)]
            .map(|(attribute, group)| self.mixed_indices(op, attribute, &groups[group]))
    }

    /// On a target that runs waves, `simplify` takes an access through a buffer's own pointer to stay within its
    /// stated size. So a view that might not gets another pointer.
    fn reinterpret(&mut self, op: Operation<'d>, source: mlir::Value<'d>) -> Descriptor {
        let [allocated, mut aligned] = self.pointers(source);
        let [offsets, sizes, strides] = self.offsets_sizes_strides(op);
        let (description, pointer) = (self.context.description, self.code.ty(aligned));
        let known = |value: Value| self.code.known(value).filter(|&number| number >= 0);
        let reach = |last: i128, (&size, &stride)| last.checked_add((known(size)? - 1) * known(stride)?);
        let last = known(offsets[0]).and_then(|offset| sizes.iter().zip(&strides).try_fold(offset, reach));
        let is_inside = last.zip(buffer_length(source)).is_some_and(|(last, length)| last < length);
        if !is_inside && description.execution_mask().is_some() && !description.is_short(pointer) {
            aligned = self.code.op(CoreOp::Freeze, &[aligned], &[], pointer);
        }
        Descriptor { allocated, aligned, offset: offsets[0], sizes, strides }
    }

    fn subview(&mut self, op: Operation<'d>, source: mlir::Value<'d>, result: mlir::Value) -> Descriptor {
        let source = self.descriptor(source);
        let [offsets, sizes, steps] = self.offsets_sizes_strides(op);
        let mut view = Descriptor { sizes: Vec::new(), strides: Vec::new(), ..source };
        let wanted = stated_fields(result);
        let wanted = &wanted[1..=rank(result)];
        for (offset, size, step, &stride, stated) in
            izip!(offsets, sizes, steps, &source.strides, integers(op, "static_sizes"))
        {
            let skipped = self.code.mul(offset, stride);
            view.offset = self.code.add(view.offset, skipped);
            // The result may leave out dimensions of size 1. Which of several makes no difference to any address.
            if stated != 1 || wanted.get(view.sizes.len()) == Some(&Some(1)) {
                view.sizes.push(size);
                view.strides.push(self.code.mul(stride, step));
            }
        }
        view
    }

    fn reshape(&mut self, op: Operation<'d>, source: mlir::Value<'d>, result: mlir::Value) -> Result<Descriptor> {
        let [allocated, aligned] = self.pointers(source);
        let mut sizes = Vec::new();
        for (stated, axis) in stated_fields(result).into_iter().skip(1).take(rank(result)).zip(0u32..) {
            let axis = self.code.index(axis);
            sizes.push(match stated {
                Some(size) => self.code.index(size),
                None => self.size_in_shape(op, axis)?,
            });
        }
        Ok(Descriptor::dense(&mut self.code, allocated, aligned, sizes))
    }

    /// An entry of the shape that a `memref.reshape` is given.
    pub(super) fn size_in_shape(&mut self, op: Operation<'d>, axis: Value) -> Result<Value> {
        let shape = op.operands()[1];
        let element = self.element_of(op, shape)?;
        let address = self.descriptor(shape).address(&mut self.code, &element, &[axis]);
        let size = self.code.load(address, element.ty);
        Ok(self.code.convert(size, tdgen::model::Type::I64))
    }

    fn collapse(&mut self, op: Operation<'d>, source: mlir::Value<'d>) -> Descriptor {
        let source = self.descriptor(source);
        let mut view = Descriptor { sizes: Vec::new(), strides: Vec::new(), ..source };
        let one = self.code.index(1);
        for group in reassociation(op) {
            let (mut size, mut stride) = (one, one);
            for axis in group.rev() {
                // A dimension of size 1 may have any stride, so the innermost larger one decides.
                let undecided = self.code.compare(CoreOp::Eq, size, one);
                stride = self.code.select(undecided, source.strides[axis], stride);
                size = self.code.mul(size, source.sizes[axis]);
            }
            view.sizes.push(size);
            view.strides.push(stride);
        }
        view
    }

    fn expand(&mut self, op: Operation<'d>, source: mlir::Value<'d>) -> Descriptor {
        let source = self.descriptor(source);
        let sizes = self.mixed_indices(op, "static_output_shape", &op.operands()[1..]);
        let mut strides = vec![self.code.index(1); sizes.len()];
        for (group, &stride) in reassociation(op).into_iter().zip(&source.strides) {
            strides[group.clone()].copy_from_slice(&nested_strides(&mut self.code, &sizes[group], stride));
        }
        Descriptor { sizes, strides, ..source }
    }
}

/// In elements, of a memref that is passed as one pointer.
fn buffer_length(memref: mlir::Value) -> Option<i128> {
    let TypeKind::MemRef(memref) = &memref.ty().kind else { return None };
    buffer_shape(memref)?.into_iter().try_fold(1, |length: i128, size| length.checked_mul(size.into()))
}

/// The runs of dimensions that are joined or parted.
fn reassociation(op: Operation) -> Vec<Range<usize>> {
    let groups = op.attribute("reassociation").and_then(|groups| groups.array()).unwrap_or_default();
    let range = |axes: Vec<i128>| Some(*axes.first()? as usize..*axes.last()? as usize + 1);
    groups.into_iter().filter_map(|group| range(group.integers()?)).collect()
}
