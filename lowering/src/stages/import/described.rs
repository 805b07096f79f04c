//! Imports the ops of the description's own dialects. A variadic use becomes a chain of plain ones.

use tdgen::model::{OpId, Type};

use super::function::{Importer, Parts};
use super::refuse;
use crate::Result;
use crate::ir::Value;
use crate::mlir::{self, Operation, TypeKind};

impl<'d> Importer<'_, 'd> {
    pub fn described_op(&mut self, op: Operation<'d>, id: OpId) -> Result<()> {
        let operands = op.operands().into_iter().map(|value| self.described_operand(op, id, value));
        let (operands, types) = (operands.collect::<Result<Parts>>()?, self.plain_types(op, &op.results())?);
        let results = match self.context.description.ops[id].signature.repeated {
            0 => self.plain_use(op, id, &operands, &types)?,
            _ => self.variadic_use(op, id, &operands, &types)?,
        };
        self.define_results(op, &results);
        Ok(())
    }

    /// To an op of a portable dialect above `core`, a memref is the address of its first element.
    fn described_operand(&self, op: Operation<'d>, id: OpId, value: mlir::Value<'d>) -> Result<Value> {
        let description = self.context.description;
        let takes_memrefs = description.is_above_core(description.ops[id].dialect);
        match &value.ty().kind {
            TypeKind::MemRef(memref) if takes_memrefs => match memref.layout.as_ref().filter(|it| it.is_identity) {
                Some(_) => Ok(self.parts(value)[1]),
                None => Err(refuse(op, "a memref that stands for a pointer must have the identity layout")),
            },
            _ => self.plain_types(op, &[value]).map(|_| self.value(value)),
        }
    }

    fn plain_use(&mut self, op: Operation<'d>, id: OpId, operands: &[Value], results: &[Type]) -> Result<Parts> {
        let immediates = self.context.described.immediates_and_regions(op, id, &self.code.types(operands), results)?;
        match op.regions().is_empty() {
            true => Ok(self.code.push(id, operands, &immediates, results)),
            false => self.op_with_regions(op, id, operands, &immediates, results),
        }
    }

    fn variadic_use(&mut self, op: Operation<'d>, id: OpId, operands: &[Value], results: &[Type]) -> Result<Parts> {
        let (signature, types) = (&self.context.description.ops[id].signature, self.code.types(operands));
        let split = operands.split_at_checked(signature.operands.len() - signature.repeated);
        let is_whole = |(_, rest): &(&[Value], &[Value])| {
            rest.len().is_multiple_of(signature.repeated)
                && results.len() == signature.results.len()
                && types.starts_with(results)
        };
        let (first, rest) =
            split.filter(is_whole).ok_or_else(|| self.context.described.no_form(op, &types, results))?;
        let mut first = first.to_vec();
        for group in rest.chunks(signature.repeated) {
            let carried = self.plain_use(op, id, &[&first, group].concat(), results)?;
            first[..carried.len()].copy_from_slice(&carried);
        }
        Ok(first[..results.len()].into())
    }
}
