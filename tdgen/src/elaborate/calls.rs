//! Calls: of an op, which makes a term; of a fragment, which is pasted; and of a function, which is static.

use std::rc::Rc;

use itertools::Itertools;

use super::Elaborator;
use super::names::{Name, Space};
use super::operators::Argument;
use super::scope::Env;
use super::unit::NodeKind;
use super::value::{Closure, Kind, Value};
use crate::diagnostics::{Outcome, Place, Problem, Span, counted};
use crate::model::{Builtin, Expr, Fact};
use crate::syntax::ast::{self, ExprKind};

impl Elaborator<'_> {
    pub(super) fn call(
        &mut self,
        env: &Env,
        callee: &ast::Expr,
        ty: Option<&ast::Expr>,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Outcome<Value> {
        let (first, second) = self.callees(env, callee)?;
        let ty = ty.map(|ty| self.static_expr(env, ty, Kind::Type)).transpose()?;
        let mut arguments: Vec<Argument> =
            arguments.iter().map(|argument| self.argument(env, argument)).try_collect()?;
        let given_value = ty.is_some() || arguments.iter().any(|(value, _)| self.is_term(value));
        let place = env.place(span);
        let called = second.filter(|_| !given_value).unwrap_or(first);
        if let ExprKind::Path(path) = &*callee.kind {
            self.sight(env, path, &called);
            self.refuse_namesake(env, path, &called)?;
        }
        match called {
            Value::Op(op) => {
                arguments.iter_mut().for_each(|(_, place)| *place = env.blame(place.span));
                self.apply_in_turn(op, ty, &arguments, env.blame(span))
            }
            Value::Fragment(fragment) => self.paste(env, &fragment, ty, arguments, span),
            Value::Faulty => Err(Problem::SILENT),
            _ if ty.is_some() => Err(place.error("only an op or a fragment takes a type in `< >`")),
            Value::Region(slot, region) => self.call_region(slot, &region, &arguments, env.blame(span)),
            function => self.call_function(env, &function, &arguments, &place),
        }
    }

    /// What the callee means, and what it means instead when it is given no run-time value.
    pub(super) fn callees(&mut self, env: &Env, callee: &ast::Expr) -> Outcome<(Value, Option<Value>)> {
        let mut name = match &*callee.kind {
            ExprKind::Path(path) => self.resolve_path(env, path)?,
            _ => return Ok((self.evaluate(env, callee)?, None)),
        };
        let local = env.local(&name.word.text).filter(|_| name.dialect.is_none());
        match local {
            Some(value) if value.is_callable() => return Ok((value.clone(), None)),
            Some(Value::Unbound(word)) => name = Name { dialect: None, word: word.clone() },
            _ => {}
        }
        self.refuse_clash(env, &name, &[Space::Op, Space::Function, Space::Value])?;
        match (self.op_or_fragment(env, &name), self.function(env, &name)) {
            (Some(op), function) => Ok((op, function)),
            (None, Some(function)) => Ok((function, None)),
            (None, None) => match local.cloned().or_else(|| self.global(env, Space::Value, &name)) {
                Some(value) if !matches!(value, Value::Unbound(_)) => Ok((value, None)),
                _ => Err(self.unknown(env, &name, "op or function", &[Space::Op, Space::Function])),
            },
        }
    }

    fn paste(
        &mut self,
        env: &Env,
        fragment: &Closure<ast::Function>,
        ty: Option<Expr>,
        arguments: Vec<Argument>,
        span: Span,
    ) -> Outcome<Value> {
        let definition = &fragment.definition;
        let name = definition.name.plain().map_or("fragment", |name| name);
        expect_count(name, definition.parameters.len(), arguments.len(), &env.place(span))?;
        let mut inner = env.enter(&fragment.env, name, span)?;
        inner.pasted_at = Some(Rc::new(env.blame(span)));
        for (parameter, (value, _)) in definition.parameters.iter().zip(arguments) {
            inner.declare(parameter, value);
        }
        let value = self.evaluate(&inner, &definition.body)?;
        let Some(ty) = ty else { return Ok(value) };
        let node = self.operand(&value, &env.blame(span))?;
        self.ascribe(node, ty);
        Ok(Value::Term(node))
    }

    fn call_function(&mut self, env: &Env, function: &Value, arguments: &[Argument], place: &Place) -> Outcome<Value> {
        let (name, count) = match function {
            Value::Builtin(builtin) => (builtin.to_string(), builtin.arguments()),
            Value::Fact(fact) => (fact.to_string(), 1),
            Value::Function(id) => {
                let function = &self.description.functions[*id];
                (function.name.clone(), function.parameters.len())
            }
            Value::TypeDef(id) => {
                (self.description.types[*id].name.clone(), self.description.types[*id].parameters.len())
            }
            _ => return Err(self.expected("an op or a function", function, place)),
        };
        expect_count(&name, count, arguments.len(), place)?;
        let mut statics = |kind| -> Outcome<Vec<Expr>> {
            arguments.iter().map(|(value, place)| self.static_of(value, kind, place)).collect()
        };
        match (function, arguments) {
            (Value::Function(id), _) => {
                let call = Expr::Call(*id, statics(Kind::Unknown)?);
                self.folded(call, self.functions[*id].result, place)
            }
            (Value::TypeDef(id), _) => {
                let kind = |listed: &Vec<_>| if listed.is_empty() { Kind::Int } else { Kind::Type };
                let kinds = self.description.types[*id].listed.iter().map(kind).collect_vec();
                let given =
                    arguments.iter().zip(kinds).map(|((value, place), kind)| self.static_of(value, kind, place));
                let ty = Expr::Custom(*id, given.try_collect()?);
                self.folded(ty, Kind::Type, place)
            }
            (Value::Fact(fact), [argument]) => self.fact(*fact, argument),
            (Value::Builtin(Builtin::Has), [(Value::Feature(at), place)]) => {
                self.builtin(Builtin::Has, &[(Value::int(*at as i128), place.clone())], place)
            }
            (Value::Builtin(Builtin::Has), [(other, place)]) => Err(self.expected("a feature", other, place)),
            (Value::Builtin(Builtin::Len), [(Value::List(items), _)]) => Ok(Value::int(items.len() as i128)),
            (Value::Builtin(Builtin::TypeOf), [(Value::Port(port), _)]) => {
                Ok(Value::Static(port.ty.clone(), Kind::Type))
            }
            (Value::Builtin(Builtin::TypeOf), [(value, place)]) if self.is_term(value) => {
                let node = self.operand(value, place)?;
                Ok(Value::Static(self.type_so_far(node, &env.blame(place.span))?, Kind::Type))
            }
            (Value::Builtin(builtin), _) => self.builtin(*builtin, arguments, place),
            _ => Err(self.expected("an op or a function", function, place)),
        }
    }

    fn fact(&mut self, fact: Fact, (value, place): &Argument) -> Outcome<Value> {
        if !self.unit.allows_facts {
            return Err(place.error(format!("only a rule's guard or right side may ask for `{fact}`")));
        }
        let slot = match value {
            Value::Variable(slot) => Some(*slot),
            Value::Term(node) => match self.unit.nodes[*node].kind {
                NodeKind::Value(slot) => Some(slot),
                _ => None,
            },
            _ => None,
        };
        let is_matched =
            |slot: &_| self.unit.matched.values().any(|other| matches!(other, Value::Variable(it) if it == slot));
        let wrong = || place.error(format!("`{fact}` takes the name of a value that the left side matches"));
        Ok(Value::Static(Expr::Fact(fact, slot.filter(is_matched).ok_or_else(wrong)?), Kind::Int))
    }
}

pub fn expect_count(name: &str, wanted: usize, given: usize, place: &Place) -> Outcome<()> {
    match wanted == given {
        true => Ok(()),
        false => Err(place
            .error(format!("`{name}` takes {}, but is given {given}", counted(wanted, "argument")))
            .help(format_args!("give it {wanted}, or put something in its place that takes {given}"))),
    }
}
