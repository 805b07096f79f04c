//! Copies between memrefs: loops over the outer dimensions, around the longest run that is contiguous in both.

use tdgen::model::Type;

use super::{is_unranked, product, rank};
use crate::Result;
use crate::ir::Value;
use crate::mlir::{self, Operation, TypeKind};
use crate::stages::import::function::Importer;
use crate::stages::import::refuse;

/// A known number of bytes up to this is copied without a call.
const INLINE_BYTES: i128 = 128;

impl<'d> Importer<'_, 'd> {
    pub(super) fn copy(&mut self, op: Operation<'d>) -> Result<()> {
        let operands = op.operands();
        let Some(rank) = operands.iter().find(|&&memref| !is_unranked(memref)).map(|&memref| rank(memref)) else {
            return self.copy_unranked(op);
        };
        let [from, to] = [operands[0], operands[1]].map(|memref| {
            if is_unranked(memref) { self.load_descriptor(memref, rank) } else { self.descriptor(memref) }
        });
        let element = self.element_of(op, operands[0])?;
        let sizes: Vec<Value> = (from.sizes.iter().zip(&to.sizes))
            .map(|(&size, &other)| if self.code.known(size).is_some() { size } else { other })
            .collect();

        let mut outer = rank;
        while let Some(axis) = outer.checked_sub(1).filter(|_| self.context.gpu.is_none()) {
            let run = sizes[outer..].iter().try_fold(1i128, |run, &size| run.checked_mul(self.code.known(size)?));
            let continues = |memref, stride| is_row_major(memref) || (run.is_some() && self.code.known(stride) == run);
            let both = continues(operands[0], from.strides[axis]) && continues(operands[1], to.strides[axis]);
            if !both && self.code.known(sizes[axis]) != Some(1) {
                break;
            }
            outer = axis;
        }
        let run = product(&mut self.code, &sizes[outer..]);
        let bytes = self.code.scale(run, element.bytes);

        let mut loops = Vec::new();
        for &size in &sizes[..outer] {
            let range = self.code.range_to(size);
            loops.push(self.code.open_loop(range, &[]));
        }
        let indices: Vec<Value> = loops.iter().map(|open| open.counter).collect();
        let [from, to] = [from, to].map(|side| side.address(&mut self.code, &element, &indices));
        if self.context.gpu.is_some() {
            let value = self.code.load_element(from, &element);
            self.code.store_element(to, &element, value);
        } else {
            self.copy_bytes(op, from, to, bytes)?;
        }
        for open in loops.into_iter().rev() {
            self.code.close_loop(open, &[]);
        }
        Ok(())
    }

    pub(super) fn copy_bytes(&mut self, op: Operation, from: Value, to: Value, bytes: Value) -> Result<()> {
        let Some(total @ 0..=INLINE_BYTES) = self.code.known(bytes).filter(|_| self.context.gpu.is_none()) else {
            return self.call_library(op, "memcpy", &[to, from, bytes], &[Type::PTR]).map(drop);
        };
        let mut done = 0;
        while done < total {
            let (piece, offset) = (1u32 << (total - done).ilog2(), self.code.index(done));
            let (from, to) = (self.code.offset(from, offset), self.code.offset(to, offset));
            self.code.copy_piece(from, to, Type::I8.with_lanes(piece));
            done += i128::from(piece);
        }
        Ok(())
    }

    /// The operands are the source and the target, each with its indices, the count, and the tag with its indices.
    pub(super) fn dma_start(&mut self, op: Operation<'d>) -> Result<()> {
        let operands = op.operands();
        let target = 1 + rank(operands[0]);
        let count = target + 1 + rank(operands[target]);
        if operands.len() > count + 2 + rank(operands[count + 1]) {
            return Err(refuse(op, "a transfer with a stride is not supported"));
        }
        let (from, element) = self.element_address(op, &operands)?;
        let (to, _) = self.element_address(op, &operands[target..])?;
        let bytes = self.code.scale(self.value(operands[count]), element.bytes);
        self.copy_bytes(op, from, to, bytes)
    }
}

fn is_row_major(memref: mlir::Value) -> bool {
    matches!(&memref.ty().kind, TypeKind::MemRef(memref) if memref.layout.as_ref().is_some_and(|it| it.is_identity))
}
