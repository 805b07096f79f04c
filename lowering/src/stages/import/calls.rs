//! Calls and returns, where values change between their form inside a function and their form at its border.

use tdgen::model::{CoreOp, Datum, Type};

use super::function::{Importer, Parts};
use super::refuse;
use super::types::{Types, buffer_shape};
use crate::Result;
use crate::ir::{Signature, Terminator, Value};
use crate::mlir::{self, Operation, TypeKind};

impl<'d> Importer<'_, 'd> {
    pub fn func_op(&mut self, op: Operation<'d>) -> Result<()> {
        let operands = op.operands();
        match op.name() {
            "func.call" => {
                let symbol = self.symbols.referred(op, "callee")?;
                let (name, interface) = (symbol.name.clone(), symbol.interface.clone().unwrap_or_default());
                if interface.kernel.is_some() {
                    return Err(refuse(op, "a kernel cannot be called"));
                }
                let arguments = self.pass(&operands, &interface.argument_extensions);
                let results = self.code.call(&name, &arguments, &interface.signature.results);
                self.receive_results(op, &results, &interface.result_extensions)
            }
            "func.call_indirect" => {
                let arguments = self.pass(&operands[1..], &[]);
                let types = op.results().iter().map(|result| self.context.passed_parts(&result.ty())).collect();
                let types: Vec<Types> = Result::map_err(types, |reason: String| refuse(op, reason))?;
                let callee = self.value(operands[0]);
                let results =
                    self.code.call_indirect(callee, &arguments, &types.iter().flatten().copied().collect::<Types>());
                self.receive_results(op, &results, &[])
            }
            "func.constant" => {
                let address = self.symbol_address(op, "value")?;
                self.define_results(op, &[address]);
                Ok(())
            }
            _ => Err(self.unknown(op)),
        }
    }

    pub fn return_op(&mut self, op: Operation<'d>) -> Result<()> {
        let mut results = Parts::new();
        for (at, value) in op.operands().into_iter().enumerate() {
            if let TypeKind::UnrankedMemRef { .. } = value.ty().kind {
                results.extend(self.unranked_to_heap(op, value)?);
            } else {
                let extension = self.interface.result_extensions.get(at).copied().flatten();
                results.extend(self.pass(&[value], &[extension]));
            }
        }
        self.code.terminate(Terminator::Return(results.into_vec()));
        Ok(())
    }

    pub fn symbol_address(&mut self, op: Operation<'d>, attribute: &str) -> Result<Value> {
        let address = self.address_of(op, attribute)?;
        Ok(self.code.cast_pointer(address, self.part_types(op, &op.results())?[0]))
    }

    /// In the symbol's own space.
    pub fn address_of(&mut self, op: Operation<'d>, attribute: &str) -> Result<Value> {
        let symbol = self.symbols.referred(op, attribute)?;
        Ok(self.code.op(symbol.address_op(), &[], &[Datum::Text(symbol.name.clone())], symbol.space.pointer()))
    }

    /// Calls the C library for `op`.
    pub fn call_library(&mut self, op: Operation, name: &str, arguments: &[Value], results: &[Type]) -> Result<Parts> {
        if self.context.gpu.is_some() {
            return match (name, arguments) {
                ("malloc", &[bytes]) if self.omp.is_recipe() => {
                    let known = self.code.known(bytes).and_then(|bytes| i32::try_from(bytes).ok()?.try_into().ok());
                    let memory = match known {
                        Some(bytes) if !self.repeats => self.code.slot(bytes, 16),
                        _ => self.code.alloca(bytes, 16),
                    };
                    Ok(Parts::from_elem(memory, 1))
                }
                ("free", _) if self.omp.is_recipe() => Ok(Parts::new()),
                _ => Err(refuse(op, format!("it needs `{name}`, and a kernel has no C library"))),
            };
        }
        let parameters = arguments.iter().map(|&argument| self.code.ty(argument)).collect();
        let signature = Signature { parameters, results: results.to_vec(), passing: Vec::new() };
        if self.symbols.declare_library(op, name, signature)? {
            return Ok(self.code.call(name, arguments, results));
        }
        let callee = self.code.op(CoreOp::ExternAddress, &[], &[Datum::Text(name.into())], Type::PTR);
        Ok(self.code.call_indirect(callee, arguments, results))
    }

    fn pass(&mut self, values: &[mlir::Value<'d>], extensions: &[Option<CoreOp>]) -> Parts {
        let mut passed = Parts::new();
        for (at, &value) in values.iter().enumerate() {
            let parts = self.parts(value);
            match (&value.ty().kind, extensions.get(at)) {
                (_, Some(&Some(extend))) => passed.push(self.code.op(extend, &parts, &[], Type::I32)),
                (TypeKind::MemRef(memref), _) if buffer_shape(memref).is_some() => passed.push(parts[1]),
                (TypeKind::MemRef(_), _) => passed.extend(self.descriptor(value).all_parts()),
                _ => passed.extend(parts),
            }
        }
        passed
    }

    /// Defines `values` from what was passed for them.
    pub fn receive(&mut self, values: &[mlir::Value<'d>], mut passed: &[Value], extensions: &[Option<CoreOp>]) {
        for (at, &value) in values.iter().enumerate() {
            let ty = value.ty();
            let types = self.context.passed_parts(&ty).unwrap_or_default();
            let (own, rest) = passed.split_at(types.len());
            passed = rest;
            let own: &Parts = &own.iter().zip(&types).map(|(&part, &ty)| self.code.cast_pointer(part, ty)).collect();
            match (&ty.kind, extensions.get(at)) {
                (_, Some(Some(_))) => {
                    let narrow = self.code.op(CoreOp::Trunc, own, &[], types[0]);
                    self.define(&[value], &[narrow]);
                }
                (TypeKind::MemRef(memref), _) if buffer_shape(memref).is_some() => self.define(&[value], &[own[0]; 2]),
                (TypeKind::MemRef(_), _) => self.define_from_all_parts(value, own),
                _ => self.define(&[value], own),
            }
        }
    }

    fn receive_results(&mut self, op: Operation<'d>, passed: &[Value], extensions: &[Option<CoreOp>]) -> Result<()> {
        let results = op.results();
        self.receive(&results, passed, extensions);
        let mut unranked = results.iter().filter(|result| matches!(result.ty().kind, TypeKind::UnrankedMemRef { .. }));
        unranked.try_for_each(|&result| self.unranked_from_heap(op, result))
    }
}
