//! Defines a calling convention.

use std::rc::Rc;

use itertools::Itertools;

use crate::diagnostics::{Outcome, Place, Problem};
use crate::elaborate::Elaborator;
use crate::elaborate::names::Space;
use crate::elaborate::scope::Env;
use crate::elaborate::value::Value;
use crate::model::{Convention, RegisterId, Type};
use crate::syntax::ast;

impl Elaborator<'_> {
    pub fn define_convention(&mut self, env: &Env, written: &ast::Record) -> Outcome<()> {
        let name = self.value_name(env, &written.name)?;
        let mut fields = self.record(env, &name, &written.body);
        let record = &mut fields;
        let arguments = self.required(record, "arguments", Self::distinct_registers);
        let results = self.required(record, "results", Self::distinct_registers);
        let result_area = self.optional(record, "result_area", Self::register);
        let preserved = self.optional(record, "preserved", Self::distinct_registers).unwrap_or_default();
        let preserved_low = self.optional(record, "preserved_low", Self::distinct_registers).unwrap_or_default();
        let low_bits = if preserved_low.is_empty() { Self::optional } else { Self::required };
        let preserved_low_bits = low_bits(self, record, "preserved_low_bits", Self::power_of_two).unwrap_or(0);
        let stack_pointer = self.required(record, "stack_pointer", Self::register);
        let frame_pointer = self.required(record, "frame_pointer", Self::register);
        let return_address = self.required(record, "return_address", Self::register);
        let stack_alignment = self.required(record, "stack_alignment", Self::power_of_two);
        let stack_slot = self.required(record, "stack_slot", Self::power_of_two);
        let aligned_pairs = self.optional(record, "aligned_pairs", Self::known_bool).unwrap_or(false);
        let sign_extended = self.optional(record, "sign_extended", Self::held_integer);
        let floats_as_integers = self.optional(record, "floats_as_integers", Self::known_bool).unwrap_or(false);
        let whole_arrays = self.optional(record, "whole_arrays", Self::known_bool).unwrap_or(false);
        let quad = self.optional(record, "quad", Self::known_type);
        let variadic_saves = self.optional(record, "variadic_saves", Self::listed_types).unwrap_or_default();
        let origin = self.origin(name.span);
        let convention = || {
            Some(Value::Convention(Rc::new(Convention {
                name: name.text.to_string(),
                arguments: arguments?,
                results: results?,
                result_area,
                preserved,
                preserved_low,
                preserved_low_bits,
                stack_pointer: stack_pointer?,
                frame_pointer: frame_pointer?,
                return_address: return_address?,
                stack_alignment: stack_alignment?,
                stack_slot: stack_slot?,
                aligned_pairs,
                sign_extended,
                floats_as_integers,
                whole_arrays,
                quad,
                variadic_saves,
                origin,
            })))
        };
        let value = self.close_record(fields).and_then(|()| convention().ok_or(Problem::SILENT));
        self.define_outcome(Space::Value, env, &name, value)
    }

    fn held_integer(&mut self, value: &Value, place: &Place) -> Outcome<Type> {
        let is_held = |ty: &Type| ty.is_int() && !ty.is_vector() && self.description.default_class(*ty).is_some();
        let ty = value.datum().and_then(|datum| datum.ty()).filter(is_held);
        ty.ok_or_else(|| place.error("expected an integer type that a register class holds"))
    }

    fn listed_types(&mut self, value: &Value, place: &Place) -> Outcome<Vec<Type>> {
        self.elements(value, place)?.iter().map(|ty| self.known_type(ty, place)).collect()
    }

    fn distinct_registers(&mut self, value: &Value, place: &Place) -> Outcome<Vec<RegisterId>> {
        let registers = self.registers_of(value, place)?;
        match registers.iter().duplicates().next() {
            Some(&twice) => Err(place.error(format!("`{}` is listed twice", self.description.registers[twice].name))),
            None => Ok(registers),
        }
    }
}
