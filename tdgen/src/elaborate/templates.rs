//! The parameters of classes and multiclasses, and how a use's arguments are matched to them.

use std::rc::Rc;

use strum::VariantNames;

use super::Elaborator;
use super::definitions::distinct;
use super::names::Space;
use super::operators::Argument;
use super::scope::Env;
use super::value::{Kind, Value};
use crate::diagnostics::{Outcome, Problem, counted, either};
use crate::syntax::ast::{Parent, TemplateParameter, Word};

#[derive(Clone, Copy, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
enum ParameterKind {
    Int,
    Bool,
    String,
    Type,
    Typeset,
    Op,
    List,
}

fn parameter_kind(env: &Env, kind: &Word) -> Outcome<ParameterKind> {
    kind.text.parse().map_err(|_| {
        let problem = env.error(kind.span, format!("unknown kind `{}`", kind.text));
        problem.help(format!("use {}", either(ParameterKind::VARIANTS)))
    })
}

impl Elaborator<'_> {
    pub(super) fn define_template(
        &mut self,
        env: &Env,
        name: &Word,
        parameters: &[TemplateParameter],
        template: Value,
    ) -> Outcome<()> {
        let checked = distinct(env, parameters.iter().map(|parameter| &parameter.name))
            .and_then(|()| parameters.iter().try_for_each(|parameter| parameter_kind(env, &parameter.kind).map(drop)));
        self.define_outcome(Space::Template, env, name, checked.map(|()| template))
    }

    pub(super) fn template(&mut self, env: &Env, parent: &Parent, what: &str) -> Outcome<Value> {
        let name = self.resolve_path(env, &parent.path)?;
        self.refuse_clash(env, &name, &[Space::Template])?;
        let template = self.global(env, Space::Template, &name);
        template.iter().for_each(|template| self.sight(env, &parent.path, template));
        template.ok_or_else(|| self.unknown(env, &name, what, &[Space::Template]))
    }

    /// Evaluates the arguments in `outer`, and the defaults in `inner`, which then holds them all.
    pub(super) fn bind_arguments(
        &mut self,
        outer: &Env,
        inner: &mut Env,
        parameters: &[TemplateParameter],
        parent: &Parent,
    ) -> Outcome<()> {
        self.spend(parameters.len() * (1 + parent.arguments.len()), || outer.place(parent.path.span))?;
        let mut given: Vec<Option<Argument>> = vec![None; parameters.len()];
        for (position, (name, expr)) in parent.arguments.iter().enumerate() {
            let at = name.as_ref().map_or(Ok(position), |name| position_of(outer, parameters, name))?;
            let too_many = || {
                let message = format!("this takes only {}", counted(parameters.len(), "argument"));
                outer.error(expr.span, message).help("remove this one")
            };
            let argument = self.argument(outer, expr)?;
            if given.get_mut(at).ok_or_else(too_many)?.replace(argument).is_some() {
                return Err(outer.error(expr.span, format!("`{}` is given twice", parameters[at].name.text)));
            }
        }
        for (parameter, given) in parameters.iter().zip(given) {
            let argument = match (given, &parameter.default) {
                (Some(argument), _) => argument,
                (None, Some(default)) => self.argument(inner, default)?,
                (None, None) => {
                    let problem = outer.error(parent.path.span, format!("`{}` is not given", parameter.name.text));
                    let advice = format!("add it in `< >`, by position or as `{} = ...`", parameter.name.text);
                    return Err(problem.also(parameter.name.span, "it has no default").help(advice));
                }
            };
            let value = self.of_kind(parameter_kind(inner, &parameter.kind)?, argument);
            let advised = |problem: Problem| {
                let advice = format!("give `{}` a value of kind `{}`", parameter.name.text, parameter.kind.text);
                problem.also(parameter.kind.span, "as declared here").or_help(advice)
            };
            inner.declare(&parameter.name, value.map_err(advised)?);
        }
        Ok(())
    }

    fn of_kind(&mut self, kind: ParameterKind, (value, place): Argument) -> Outcome<Value> {
        let wanted = match (kind, &value) {
            (ParameterKind::Int | ParameterKind::Bool, _) => Kind::Int,
            (ParameterKind::String, _) => Kind::Text,
            (ParameterKind::Type, _) => Kind::Type,
            (ParameterKind::Typeset, _) => return Ok(Value::Set(Rc::new(self.set_of(&value, &place)?))),
            (ParameterKind::Op, Value::Op(_) | Value::Fragment(_)) => return Ok(value),
            (ParameterKind::Op, _) => return Err(self.expected("an op", &value, &place)),
            (ParameterKind::List, Value::List(_) | Value::Set(_) | Value::Static(_, Kind::List | Kind::Unknown)) => {
                return Ok(value);
            }
            (ParameterKind::List, _) => return Err(self.expected("a list", &value, &place)),
        };
        Ok(Value::Static(self.static_of(&value, wanted, &place)?, wanted))
    }
}

fn position_of(env: &Env, parameters: &[TemplateParameter], name: &Word) -> Result<usize, Problem> {
    let names = || parameters.iter().map(|parameter| &*parameter.name.text);
    let unknown = || env.error(name.span, format!("unknown parameter `{}`", name.text)).suggest(&name.text, names());
    names().position(|other| other == &*name.text).ok_or_else(unknown)
}
