//! What only a target that runs waves has: its code object, its wait counters and hazards, and the kinds of ops.

use strum::VariantNames;

use crate::diagnostics::{Outcome, Place, either};
use crate::elaborate::Elaborator;
use crate::elaborate::fields::Record;
use crate::elaborate::scope::Env;
use crate::elaborate::value::Value;
use crate::model::{CodeObject, Counter, Hazard, Kinds, Ports};
use crate::syntax::ast;

impl Elaborator<'_> {
    pub fn kinds(&mut self, value: &Value, place: &Place) -> Outcome<Kinds> {
        let mut kinds = Kinds::default();
        for name in self.elements(value, place)?.iter() {
            let name = self.known_text(name, place)?;
            let known = &mut self.description.kinds;
            let at = known.iter().position(|it| *it == name).unwrap_or(known.len());
            if at >= u64::BITS as usize {
                return Err(place.error(format!("a description has at most {} kinds of ops", u64::BITS)));
            }
            known.extend((at == known.len()).then_some(name));
            kinds.0 |= 1 << at;
        }
        Ok(kinds)
    }

    fn ports(&mut self, value: &Value, place: &Place) -> Outcome<Ports> {
        let unknown = |_| place.error(format!("expected {}", either(Ports::VARIANTS)));
        self.known_text(value, place)?.parse().map_err(unknown)
    }

    pub(super) fn code_object(&mut self, record: &mut Record) -> CodeObject {
        let mut number = |field| self.required(record, field, Self::positive).unwrap_or(1);
        CodeObject {
            simds: number("simds"),
            max_waves: number("max_waves"),
            vector_pool: number("vector_pool"),
            vector_granule: number("vector_granule"),
            vector_budget: number("vector_budget"),
            ordinary_scalars: number("ordinary_scalars"),
            workgroup_pool: number("workgroup_pool"),
            workgroup_limit: number("workgroup_limit"),
            private_limit: number("private_limit"),
            scalar_pool: self.optional(record, "scalar_pool", Self::positive),
            special_scalars: self.optional(record, "special_scalars", Self::known_u32).unwrap_or(0),
            least_preloaded: self.optional(record, "least_preloaded", Self::known_u32).unwrap_or(0),
            directives: self.optional(record, "directives", |it, value, place| {
                it.function_of(1, "from the count of vector registers to lines of a descriptor", value, place)
            }),
        }
    }

    pub fn define_counter(&mut self, env: &Env, written: &ast::Record) -> Outcome<()> {
        let name = self.identifier(env, &written.name)?;
        let mut fields = self.record(env, &name, &written.body);
        let record = &mut fields;
        let [ordered, unordered, awaited_by] =
            ["ordered", "unordered", "awaited_by"].map(|it| self.optional(record, it, Self::kinds).unwrap_or_default());
        let requires = self.optional(record, "requires", Self::features).unwrap_or_default();
        let largest = self.required(record, "largest", Self::known_u32).unwrap_or_default();
        self.description.counters.push(Counter { requires, ordered, unordered, largest, awaited_by });
        self.close_record(fields)
    }

    pub fn define_hazard(&mut self, env: &Env, written: &ast::Record) -> Outcome<()> {
        let name = self.identifier(env, &written.name)?;
        let mut fields = self.record(env, &name, &written.body);
        let record = &mut fields;
        let hazard = Hazard {
            requires: self.optional(record, "requires", Self::features).unwrap_or_default(),
            first: self.required(record, "first", Self::kinds).unwrap_or_default(),
            first_ports: self.optional(record, "first_ports", Self::ports).unwrap_or(Ports::Results),
            classes: self.required(record, "classes", Self::register_classes).unwrap_or_default(),
            at_least: self.optional(record, "at_least", Self::known_u32).unwrap_or(1),
            second: self.required(record, "second", Self::kinds).unwrap_or_default(),
            second_ports: self.optional(record, "second_ports", Self::ports).unwrap_or(Ports::Operands),
            except: self.optional(record, "except", Self::kinds).unwrap_or_default(),
            distance: self.required(record, "distance", Self::known_u32).unwrap_or_default(),
            counted: self.optional(record, "counted", Self::kinds),
            hint: self.optional(record, "hint", Self::known_u32),
            cleared_by: self.optional(record, "cleared_by", Self::kinds).unwrap_or_default(),
        };
        self.description.hazards.push(hazard);
        self.close_record(fields)
    }
}
