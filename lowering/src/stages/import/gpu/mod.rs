//! The ops of `gpu` inside a kernel or a device function.

mod exchange;
mod ids;
mod memory;
pub mod module;
mod reduce;

use tdgen::model::{AddressSpace, CoreOp, Datum, Gpu, Type};

pub use self::exchange::SharedArray;
pub use self::reduce::Combine;
use super::function::{Importer, Parts};
use super::refuse;
use crate::Result;
use crate::ir::{Global, Value};
use crate::mlir::Operation;

impl<'d> Importer<'_, 'd> {
    pub fn gpu_op(&mut self, op: Operation<'d>) -> Result<()> {
        let Some(gpu) = self.context.gpu else { return Err(refuse(op, module::NO_KERNELS)) };
        let results = match op.name() {
            "gpu.barrier" => {
                self.code.effect(CoreOp::Barrier, &[]);
                Parts::new()
            }
            "gpu.printf" => self.printf(op),
            "gpu.shuffle" => self.shuffle(op, gpu)?,
            "gpu.rotate" => self.rotate(op, gpu),
            "gpu.subgroup_broadcast" => self.broadcast(op, gpu)?,
            "gpu.subgroup_reduce" => self.subgroup_reduce(op, gpu)?,
            "gpu.all_reduce" => self.all_reduce(op, gpu)?,
            _ => Parts::from_elem(self.id(op, gpu)?, 1),
        };
        self.define_results(op, &results);
        Ok(())
    }

    fn id(&mut self, op: Operation<'d>, gpu: Gpu) -> Result<Value> {
        let axis = ["x", "y", "z"].iter().position(|&name| op.keyword("dimension") == name).unwrap_or(0);
        let promised = op.attribute("upper_bound").and_then(|bound| u32::try_from(bound.integer()?).ok());
        let promised = promised.filter(|&bound| bound > 0).unwrap_or(u32::MAX);
        let id = match op.name() {
            "gpu.thread_id" => self.code.work_item_id(axis, promised),
            "gpu.block_id" => self.code.workgroup_id(axis, promised),
            "gpu.block_dim" => self.code.workgroup_size(axis),
            "gpu.grid_dim" => self.code.workgroup_count(axis),
            "gpu.global_id" => return Ok(self.code.global_id(axis)),
            "gpu.lane_id" => self.code.subgroup_lane(gpu),
            "gpu.subgroup_id" => self.code.subgroup_id(gpu),
            "gpu.subgroup_size" => self.code.subgroup_size(gpu),
            "gpu.num_subgroups" => self.code.subgroup_count(gpu),
            _ => return Err(self.unknown(op)),
        };
        Ok(self.code.resize(id, Type::I64))
    }

    fn printf(&mut self, op: Operation<'d>) -> Parts {
        let text = op.attribute("format").and_then(|format| format.string()).unwrap_or_default();
        let format = Global {
            constant: true,
            contents: Some(text.to_vec()),
            ..self.own_global("format", AddressSpace::Constant, Type::I8, text.len() as u64 + 1)
        };
        let format = self.symbols.add_global(format).name.clone();
        let operands = self.flattened(&op.operands());
        let promote = |value: Value| match self.code.ty(value) {
            Type::I1 => self.code.resize(value, Type::I32),
            ty if ty.is_float() => self.code.convert(value, if ty == Type::F64 { ty } else { Type::F32 }),
            ty => self.code.convert(value, if ty.bits() <= 32 { Type::I32 } else { Type::I64 }),
        };
        let operands: Parts = operands.into_iter().map(promote).collect();
        self.code.push(self.context.description.core(CoreOp::Printf), &operands, &[Datum::Text(format)], &[])
    }
}
