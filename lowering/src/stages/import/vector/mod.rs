//! The ops of `vector`, on flat row-major vectors. The shapes come from the MLIR types and end here.

mod access;
mod contraction;
mod reductions;
mod shapes;

use super::function::Importer;
use crate::Result;
use crate::ir::Value;
use crate::mlir::{self, Operation};

fn shape(value: mlir::Value) -> Vec<u64> {
    value.ty().vector_shape().to_vec()
}

impl<'d> Importer<'_, 'd> {
    /// `mask` is that of the `vector.mask` around the op.
    pub fn vector_op(&mut self, op: Operation<'d>, mask: Option<mlir::Value<'d>>) -> Result<()> {
        let lanes_on = mask.map(|mask| self.value(mask)).filter(|&mask| self.code.known(mask) != Some(-1));
        let results: Vec<Value> = match op.name() {
            "vector.mask" => return self.mask_op(op),
            "vector.type_cast" => self.parts(op.operands()[0])[..2].to_vec(),
            "vector.load" | "vector.store" | "vector.maskedload" | "vector.maskedstore" => {
                self.plain_access(op)?.into_iter().collect()
            }
            "vector.transfer_read" | "vector.transfer_write" => self.transfer(op, mask)?.into_iter().collect(),
            "vector.gather" | "vector.scatter" | "vector.expandload" | "vector.compressstore" => {
                self.lane_access(op, lanes_on)?.into_iter().collect()
            }
            "vector.reduction" => vec![self.reduction(op, lanes_on)?],
            "vector.multi_reduction" => vec![self.multi_reduction(op, lanes_on)?],
            "vector.scan" => self.scan(op)?.into(),
            "vector.contract" => vec![self.contract(op, lanes_on)?],
            "vector.outerproduct" => vec![self.outer_product(op, lanes_on)?],
            _ => self.shape_op(op)?,
        };
        self.define_results(op, &results);
        Ok(())
    }

    fn mask_op(&mut self, op: Operation<'d>) -> Result<()> {
        let operands = op.operands();
        let mut results = Default::default();
        for inner in op.children() {
            self.code.location = inner.location();
            self.part_types(inner, &inner.results())?;
            match inner.name() {
                "vector.yield" => results = self.flattened(&inner.operands()),
                _ => self.vector_op(inner, Some(operands[0]))?,
            }
        }
        if let (Some(&passthru), Some(result)) = (operands.get(1), results.first_mut()) {
            let (mask, passthru) = (self.value(operands[0]), self.value(passthru));
            if self.code.ty(mask).lanes != self.code.ty(passthru).lanes {
                return Err(super::refuse(op, "its mask and its passthru have different shapes"));
            }
            *result = self.code.select(mask, *result, passthru);
        }
        self.define_results(op, &results);
        Ok(())
    }
}
