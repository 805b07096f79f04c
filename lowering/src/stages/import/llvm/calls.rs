//! Calls, returns and a function's entry, where values change between their own form and the one that is passed.

use tdgen::model::{CoreOp, Datum, Type};

use super::convention::{Form, Passage, Port, WORD_BYTES};
use super::intrinsics;
use super::memory::integer;
use super::symbols::{has_passed_through, plan_of, ports};
use crate::Result;
use crate::ir::{Terminator, Value};
use crate::mlir::{self, Operation, TypeKind};
use crate::stages::import::builder::Builder;
use crate::stages::import::function::{Importer, Parts};
use crate::stages::import::refuse;
use crate::stages::import::symbols::is_defined;

impl<'d> Importer<'_, 'd> {
    /// Defines the arguments of an `llvm.func`.
    pub fn llvm_entry(&mut self, function: Operation<'d>, arguments: &[mlir::Value<'d>]) -> Result<()> {
        let (plan, areas) = plan_of(self.context, function)?;
        let mut parameters = &self.code.parameters()[..];
        for (passage, &argument) in plan.arguments.iter().zip(arguments) {
            let (own, rest) = parameters[passage.padding.len()..].split_at(passage.passed.len());
            let parts = self.code.received(passage, own);
            self.define(&[argument], &parts);
            parameters = rest;
        }
        self.saved_arguments = areas.map(|areas| self.code.save_arguments(&areas, parameters));
        Ok(())
    }

    pub fn llvm_return(&mut self, op: Operation<'d>) -> Result<()> {
        let attributes = op.parent().and_then(|function| function.attribute("res_attrs"));
        let result = ports(op.operands().iter().map(|value| value.ty()), attributes).pop();
        let plan = self.context.plan(&[], result.as_ref()).map_err(|why| refuse(op, why))?;
        let parts = self.flattened(&op.operands());
        let passed = plan.result.map_or(Parts::new(), |passage| self.code.passed(&passage, &parts));
        self.code.terminate(Terminator::Return(passed.into_vec()));
        Ok(())
    }

    pub(super) fn llvm_call(&mut self, op: Operation<'d>) -> Result<Parts> {
        let callee = op.attribute("callee").map(|_| self.symbols.referred(op, "callee")).transpose()?;
        let callee = callee.map(|symbol| (symbol.op, symbol.name.clone(), symbol.interface.clone()));
        if let Some((declaration, name, _)) = &callee
            && self.context.gpu.is_some()
            && !is_defined(*declaration)
            && let Some(results) = self.built_in(op, name)?
        {
            return Ok(results);
        }
        if callee.as_ref().is_some_and(|callee| has_passed_through(callee.0, "returns_twice")) {
            self.code.mark_reentered();
        }
        if op.keyword("TailCallKind") == "musttail" && op.attribute("var_callee_type").is_some() {
            return Err(refuse(op, "a `musttail` call cannot pass on variadic arguments"));
        }
        let operands = intrinsics::arguments(op);
        let (address, arguments) = operands.split_at(usize::from(callee.is_none()));
        // A call that was written by hand may leave the attributes to its callee.
        let attributes = |name| op.attribute(name).or_else(|| callee.as_ref()?.0.attribute(name));
        let result: Option<Port> = ports(op.results().iter().map(|it| it.ty()), attributes("res_attrs")).pop();
        let given = ports(arguments.iter().map(|it| it.ty()), attributes("arg_attrs"));
        let mut plan = self.context.plan(&given, result.as_ref()).map_err(|why| refuse(op, why))?;
        plan.signature.trim_passing();
        self.pass_unnamed(op, &mut plan.arguments)?;

        let mut values = self.flattened(address);
        let mut immediates = vec![plan.signature.passing.iter().map(|&code| code as i128).collect()];
        match callee {
            Some((_, _, Some(interface))) if interface.kernel.is_some() => {
                return Err(refuse(op, "a kernel cannot be called"));
            }
            Some((function, name, Some(it))) if it.signature == plan.signature || !is_defined(function) => {
                immediates.insert(0, Datum::Text(name))
            }
            Some(_) => values.push(self.address_of(op, "callee")?),
            None => {}
        }
        for (passage, &argument) in plan.arguments.iter().zip(arguments) {
            values.extend(passage.padding.iter().map(|&ty| self.code.poison(ty)));
            values.extend(self.code.passed(passage, &self.parts(argument)));
        }
        let call =
            self.context.description.core(if immediates.len() == 2 { CoreOp::Call } else { CoreOp::CallIndirect });
        let results = self.code.push(call, &values, &immediates, &plan.signature.results);
        Ok(plan.result.map_or(results.clone(), |passage| self.code.received(&passage, &results)))
    }

    /// Where the convention asks for it, the variadic floats of a call are passed as integers.
    fn pass_unnamed(&self, op: Operation, arguments: &mut [Passage]) -> Result<()> {
        let is_wanted = self.context.description.convention().is_some_and(|it| it.floats_as_integers);
        let callee = op.attribute("var_callee_type").filter(|_| is_wanted).and_then(|ty| ty.held_type());
        let Some(TypeKind::LlvmFunction { inputs, .. }) = callee.as_deref().map(|ty| &ty.kind) else { return Ok(()) };
        for ty in arguments.iter_mut().skip(inputs.len()).flat_map(|passage| &mut passage.passed) {
            if ty.bits() > Type::I64.bits() {
                return Err(refuse(op, "the target does not say where a variadic argument of 128 bits lies"));
            }
            *ty = if ty.is_float() { ty.as_int() } else { *ty };
        }
        Ok(())
    }
}

impl Builder<'_> {
    fn passed(&mut self, passage: &Passage, parts: &[Value]) -> Parts {
        match passage.form {
            Form::Parts => parts.iter().zip(&passage.passed).map(|(&part, &ty)| self.bitcast(part, ty)).collect(),
            Form::Extended(extend) => Parts::from_elem(self.op(extend, parts, &[], Type::I32), 1),
            Form::Packed => {
                let bits = passage.parts[0].bits();
                let pack = |lanes: &[Value]| {
                    let zero = self.index(0);
                    lanes.iter().zip(0..).fold(zero, |word, (&lane, at)| {
                        let lane = self.bitcast(lane, integer(bits));
                        let lane = self.resize(lane, Type::I64);
                        let lane = self.shift(CoreOp::Shl, lane, at * bits);
                        self.binary(CoreOp::Or, word, lane)
                    })
                };
                parts.chunks((64 / bits) as usize).map(pack).collect()
            }
            Form::Words { size, .. } => {
                let word = |offset| {
                    let address = self.at(parts[0], offset);
                    let bits = self.load_exactly(address, integer(8 * (size - offset).min(WORD_BYTES) as u32), 1);
                    self.resize(bits, Type::I64)
                };
                (0..size).step_by(WORD_BYTES as usize).map(word).collect()
            }
            Form::Copy { size, alignment } => {
                let copy = self.slot(size, alignment);
                self.copy_object(copy, parts[0], size, alignment);
                Parts::from_elem(self.cast_pointer(copy, passage.passed[0]), 1)
            }
        }
    }

    fn received(&mut self, passage: &Passage, passed: &[Value]) -> Parts {
        match passage.form {
            Form::Parts | Form::Copy { .. } => {
                let own = |(&value, &ty): (&Value, &Type)| {
                    // A kernel takes a generic pointer as a global one.
                    if ty.is_pointer() { self.cast_pointer(value, ty) } else { self.bitcast(value, ty) }
                };
                passed.iter().zip(&passage.parts).map(own).collect()
            }
            Form::Extended(_) => Parts::from_elem(self.convert(passed[0], passage.parts[0]), 1),
            Form::Packed => {
                let unpack = |(&ty, at): (&Type, u32)| {
                    let lane = self.shift(CoreOp::Lshr, passed[(at * ty.bits() / 64) as usize], at * ty.bits() % 64);
                    let lane = self.resize(lane, ty.as_int());
                    self.bitcast(lane, ty)
                };
                passage.parts.iter().zip(0..).map(unpack).collect()
            }
            Form::Words { size, alignment } => {
                let copy = self.slot(size.next_multiple_of(WORD_BYTES), alignment.max(WORD_BYTES));
                for (&word, offset) in passed.iter().zip((0..).step_by(WORD_BYTES as usize)) {
                    let address = self.at(copy, offset);
                    self.store(address, word);
                }
                Parts::from_elem(copy, 1)
            }
        }
    }
}
