//! The ops that only move bits: members of aggregates, lanes of vectors, and casts.

use tdgen::model::{CoreOp, Datum, Type};

use crate::Result;
use crate::ir::Value;
use crate::mlir::{self, Operation};
use crate::stages::import::builder::Builder;
use crate::stages::import::function::{Importer, Parts, integers};
use crate::stages::import::refuse;

impl<'d> Importer<'_, 'd> {
    pub(super) fn member(&mut self, op: Operation<'d>) -> Result<Parts> {
        let operands = op.operands();
        let (mut parts, ty) = (self.parts(operands[0]), operands[0].ty());
        let member =
            self.context.layout.nested_member(&ty, &integers(op, "position")).map_err(|why| refuse(op, why))?;
        let first = member.first_leaf as usize;
        let Some(&inserted) = operands.get(1) else {
            return Ok(parts[first..first + self.part_types(op, &op.results())?.len()].into());
        };
        let inserted = self.parts(inserted);
        parts[first..first + inserted.len()].copy_from_slice(&inserted);
        Ok(parts)
    }

    pub(super) fn lane(&mut self, op: Operation<'d>) -> Result<Value> {
        let (operands, result) = (self.flattened(&op.operands()), self.result_type(op)?);
        let (vector, position) = (operands[0], operands[operands.len() - 1]);
        let ty = self.code.ty(vector);
        let known = self.code.known(position).map(|lane| self.code.ty(position).unsigned(lane));
        let known = if ty.is_vector() { known } else { Some(0) };
        if known.is_some_and(|lane| lane >= ty.lanes.into()) {
            return Ok(self.code.poison(result));
        }
        let [_, piece, _] = operands[..] else {
            let lane = match known {
                Some(lane) => self.code.slice(vector, lane as u32, 1),
                None => self.code.op(CoreOp::ExtractAt, &operands, &[], ty.lane()),
            };
            return Ok(self.code.bitcast(lane, result));
        };
        let piece = self.code.bitcast(piece, ty.lane());
        Ok(match known {
            Some(_) if is_defined_by(op.operands()[1], "llvm.mlir.poison") => vector,
            Some(lane) => self.code.with_lane(vector, piece, lane as u32),
            None => self.code.op(CoreOp::InsertAt, &[vector, piece, position], &[], ty),
        })
    }

    pub(super) fn shuffle_vector(&mut self, op: Operation<'d>) -> Value {
        let (operands, picks) = (op.operands(), integers(op, "mask"));
        let [a, b] = [operands[0], operands[1]].map(|operand| self.value(operand));
        // This is how LLVM spells a splat.
        if let Some(insert) = operands[0].definition().filter(|it| it.name() == "llvm.insertelement")
            && let [_, piece, position] = self.flattened(&insert.operands())[..]
            && let Some(lane) =
                self.code.known(position).filter(|lane| (0..self.code.ty(a).lanes.into()).contains(lane))
            && picks.iter().all(|&pick| pick == lane || pick < 0)
        {
            let piece = self.code.bitcast(piece, self.code.ty(a).lane());
            return self.code.repeat(piece, picks.len() as u32);
        }
        self.code.shuffle(a, b, &picks)
    }

    pub(super) fn llvm_cast(&mut self, op: Operation<'d>) -> Result<Value> {
        let (value, ty) = (self.value(op.operands()[0]), self.result_type(op)?);
        let from = self.code.ty(value);
        Ok(match op.name() {
            "llvm.ptrtoint" | "llvm.inttoptr" => {
                let number = self.code.bitcast(value, from.as_int());
                let number = self.code.resize(number, ty.as_int());
                self.code.bitcast(number, ty)
            }
            "llvm.addrspacecast" if self.code.known(value) == Some(0) => self.code.constant(ty, Datum::Int(0)),
            "llvm.addrspacecast" if ty.is_pointer() => self.code.cast_pointer(value, ty),
            "llvm.addrspacecast" if self.context.gpu.is_some() => return Err(refuse(op, "it casts a vector")),
            _ if from.size() == ty.size() => self.code.bitcast(value, ty),
            _ => return Err(refuse(op, "its types differ in size")),
        })
    }

    /// A `select` or a `freeze`.
    pub(super) fn part_by_part(&mut self, op: Operation<'d>) -> Parts {
        match op.operands()[..] {
            [condition, yes, no] => {
                let (condition, yes, no) = (self.value(condition), self.parts(yes), self.parts(no));
                yes.iter().zip(&no).map(|(&yes, &no)| self.code.select(condition, yes, no)).collect()
            }
            ref operands => {
                let parts = self.flattened(operands);
                parts.iter().map(|&part| self.code.op(CoreOp::Freeze, &[part], &[], self.code.ty(part))).collect()
            }
        }
    }
}

fn is_defined_by(value: mlir::Value, name: &str) -> bool {
    value.definition().is_some_and(|op| op.name() == name)
}

impl Builder<'_> {
    /// A constant with undefined lanes arrives lane by lane, and becomes one constant again here.
    fn with_lane(&mut self, vector: Value, piece: Value, lane: u32) -> Value {
        let ty: Type = self.ty(vector);
        let Some((lanes, new)) = self.known_lanes(vector).zip(self.known(piece)) else {
            return self.replace(vector, piece, &[lane.into()]);
        };
        let lanes =
            (0..ty.lanes).map(|at| if at == lane { new } else { lanes.lane(at as usize).unwrap_or(0) }).collect();
        self.constant(ty, lanes)
    }
}
