//! Takes from a value what its place asks for, or says what was wanted and what was found.

use std::rc::Rc;

use itertools::Itertools;

use super::scope::Env;
use super::value::{Kind, Set, Value};
use super::{Elaborator, advice};
use crate::diagnostics::{Outcome, Place, Problem};
use crate::model::{Datum, Expr, FeatureSet, FunctionId, Type, TypeFamily, TypeSet};
use crate::syntax::ast;

impl Elaborator<'_> {
    pub(super) fn expected(&self, wanted: &str, found: &Value, place: &Place) -> Problem {
        let problem = place.error(format!("expected {wanted}, found {}", self.describe(found)));
        match found {
            Value::Faulty => Problem::SILENT,
            Value::Variable(slot) if self.unit.allows_facts && wanted == Kind::Int.describe() => {
                problem.help(format!("match a constant with `{}: imm`", self.unit.values[*slot].name))
            }
            Value::Term(_) | Value::Variable(_) | Value::Port(_) if wanted == Kind::Type.describe() => {
                problem.help("`type_of` gives the type of a value")
            }
            _ => advice::on_sort(wanted, found).into_iter().fold(problem, Problem::help),
        }
    }

    pub(super) fn static_expr(&mut self, env: &Env, expr: &ast::Expr, kind: Kind) -> Outcome<Expr> {
        let value = self.evaluate(env, expr)?;
        self.static_of(&value, kind, &env.place(expr.span))
    }

    pub(super) fn static_of(&mut self, value: &Value, kind: Kind, place: &Place) -> Outcome<Expr> {
        Ok(self.static_with_kind(value, kind, place)?.0)
    }

    pub(super) fn static_with_kind(&mut self, value: &Value, wanted: Kind, place: &Place) -> Outcome<(Expr, Kind)> {
        Ok(match value {
            Value::Static(expr, kind) if kind.fits(wanted) => (expr.clone(), *kind),
            Value::List(items) if Kind::List.fits(wanted) => {
                self.spend(items.len(), || place.clone())?;
                let items: Vec<Expr> = items.iter().map(|item| self.static_of(item, Kind::Int, place)).try_collect()?;
                let known = |item: &Expr| if let Expr::Literal(datum) = item { datum.int() } else { None };
                match items.iter().map(known).collect() {
                    Some(datum) => (Expr::Literal(datum), Kind::List),
                    None => (self.fold(Expr::List(items), place)?, Kind::List),
                }
            }
            Value::Port(port) if self.unit.ports_are_registers && Kind::Register.fits(wanted) => {
                (Expr::Variable(port.slot), Kind::Register)
            }
            Value::Register(register) if Kind::Register.fits(wanted) => {
                (Expr::Literal(Datum::Register(*register, self.widest_type(*register))), Kind::Register)
            }
            Value::Unbound(name) => {
                let value = self.matched_static(name, wanted);
                return self.static_with_kind(&value, wanted, place);
            }
            _ => return Err(self.expected(wanted.describe(), value, place)),
        })
    }

    /// A value that must be known now.
    pub(super) fn known<T>(
        &mut self,
        value: &Value,
        kind: Kind,
        place: &Place,
        take: impl Fn(&Datum) -> Option<T>,
    ) -> Outcome<T> {
        match self.static_of(value, kind, place)? {
            Expr::Literal(datum) => take(&datum).ok_or_else(|| self.expected(kind.describe(), value, place)),
            expr if expr.free_slots().is_empty() => Err(place.error("this has no value").note(advice::no_value(&expr))),
            _ => Err(place
                .error("this must be a constant, but it depends on a type parameter or an immediate")
                .help("define one op for each case, as in `foreach T in Set { def name_{T}(...) ... }`")),
        }
    }

    pub(super) fn known_bool(&mut self, value: &Value, place: &Place) -> Outcome<bool> {
        Ok(self.known(value, Kind::Int, place, Datum::int)? != 0)
    }

    pub(super) fn known_u32(&mut self, value: &Value, place: &Place) -> Outcome<u32> {
        let value = self.known(value, Kind::Int, place, Datum::int)?;
        value.try_into().map_err(|_| place.error(format!("expected a number from 0 to {}, found {value}", u32::MAX)))
    }

    pub(super) fn known_text(&mut self, value: &Value, place: &Place) -> Outcome<String> {
        self.known(value, Kind::Text, place, |datum| datum.text().map(|text| text.to_string()))
    }

    pub(super) fn known_type(&mut self, value: &Value, place: &Place) -> Outcome<Type> {
        self.known(value, Kind::Type, place, Datum::ty)
    }

    pub(super) fn positive(&mut self, value: &Value, place: &Place) -> Outcome<u32> {
        Some(self.known_u32(value, place)?).filter(|&it| it > 0).ok_or_else(|| place.error("this cannot be zero"))
    }

    pub(super) fn power_of_two(&mut self, value: &Value, place: &Place) -> Outcome<u32> {
        let number = self.known_u32(value, place)?;
        if number.is_power_of_two() {
            Ok(number)
        } else {
            Err(place.error(format!("expected a power of two, found {number}")))
        }
    }

    pub(super) fn finite_types(&mut self, value: &Value, place: &Place) -> Outcome<Vec<Type>> {
        self.set_of(value, place)?
            .families
            .members()
            .ok_or_else(|| place.error("these types must be listed one by one"))
    }

    /// `what` tells what it takes and gives.
    pub(super) fn function_of(
        &self,
        parameters: usize,
        what: &str,
        value: &Value,
        place: &Place,
    ) -> Outcome<FunctionId> {
        match *value {
            Value::Function(id) if self.description.functions[id].parameters.len() == parameters => Ok(id),
            _ => Err(place.error(format!("expected a function {what}"))),
        }
    }

    /// The elements of a list or of a finite set, if they are known one by one.
    pub(super) fn known_elements(&mut self, value: &Value, place: &Place) -> Outcome<Option<Rc<[Value]>>> {
        let elements: Rc<[Value]> = match value {
            Value::List(items) => items.clone(),
            Value::Static(Expr::Literal(Datum::List(items)), _) => items.iter().map(|&item| Value::int(item)).collect(),
            Value::Set(set) => match set.families.members().filter(|_| set.dependent.is_empty()) {
                Some(members) => members.into_iter().map(Value::ty).collect(),
                None => return Err(place.error("the members of this set cannot be listed")),
            },
            _ => return Ok(None),
        };
        self.spend(elements.len(), || place.clone())?;
        Ok(Some(elements))
    }

    pub(super) fn elements(&mut self, value: &Value, place: &Place) -> Outcome<Rc<[Value]>> {
        match self.known_elements(value, place)? {
            Some(elements) => Ok(elements),
            // A set of one type is written as that type.
            None if matches!(value.datum(), Some(Datum::Type(_))) => Ok(Rc::new([value.clone()])),
            None if matches!(value, Value::Static(_, Kind::List | Kind::Unknown)) => {
                self.known(value, Kind::List, place, |_| None)
            }
            None => Err(self.expected("a list", value, place)),
        }
    }

    /// One thing, or lists of them nested in any way.
    pub(super) fn each_of<T>(
        &mut self,
        value: &Value,
        what: &str,
        place: &Place,
        take: fn(&Value) -> Option<T>,
    ) -> Outcome<Vec<T>> {
        let (mut found, mut pending) = (Vec::new(), vec![value]);
        while let Some(value) = pending.pop() {
            self.spend(1, || place.clone())?;
            match value {
                Value::List(items) => pending.extend(items.iter().rev()),
                _ => found.push(take(value).ok_or_else(|| self.expected(what, value, place))?),
            }
        }
        Ok(found)
    }

    pub(super) fn features(&mut self, value: &Value, place: &Place) -> Outcome<FeatureSet> {
        let bit = |value: &Value| if let Value::Feature(at) = value { Some(1_u128 << at) } else { None };
        Ok(FeatureSet(self.each_of(value, "a feature", place, bit)?.into_iter().fold(0, |all, bit| all | bit)))
    }

    pub(super) fn set_of(&mut self, value: &Value, place: &Place) -> Outcome<Set> {
        let mut set = Set::default();
        let members = self.each_of(value, "a set of types", place, |member| Some(member.clone()))?;
        for member in &members {
            match member {
                Value::Set(other) => {
                    self.spend(other.families.0.len() + other.dependent.len(), || place.clone())?;
                    set.families.0.extend(&other.families.0);
                    set.dependent.extend(other.dependent.iter().cloned());
                }
                Value::TypeDef(def) => set.families.0.push(TypeFamily::Custom(*def)),
                Value::Static(Expr::Literal(Datum::Type(ty)), _) => set.families.0.push(TypeFamily::Exactly(*ty)),
                Value::Static(ty, Kind::Type | Kind::Unknown) if !ty.free_slots().is_empty() => {
                    set.dependent.push(ty.clone());
                }
                Value::Static(_, Kind::Type) => return self.known(member, Kind::Type, place, |_| None),
                _ => return Err(self.expected("a set of types", member, place)),
            }
        }
        set.families = TypeSet(set.families.0.into_iter().unique().collect());
        Ok(set)
    }
}
