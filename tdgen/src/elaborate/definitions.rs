//! The small definitions: constants, sets, functions, fragments, features and types.

use std::rc::Rc;

use super::Elaborator;
use super::fold::FunctionSummary;
use super::names::{Space, built_in_constant};
use super::scope::Env;
use super::value::{Closure, Kind, Value};
use crate::diagnostics::Outcome;
use crate::model::{CustomType, Datum, Expr, Feature, Function, ImmediateKind, TypeDef};
use crate::syntax::ast::{self, Item, ItemKind, Word};

impl Elaborator<'_> {
    pub(super) fn value_name(&mut self, env: &Env, name: &ast::Template) -> Outcome<Word> {
        let name = self.identifier(env, name)?;
        match built_in_constant(&name.text) {
            Some(_) => Err(env.error(name.span, format!("`{}` is built in, and cannot be defined again", name.text))),
            None => Ok(name),
        }
    }

    /// The value of a `let` or a `typeset`.
    pub(super) fn constant(&mut self, env: &Env, item: &Item, assignment: &ast::Assignment) -> Outcome<Value> {
        let (value, place) = self.argument(env, &assignment.value)?;
        match (&item.kind, &value) {
            (ItemKind::Typeset(_), _) => Ok(Value::Set(Rc::new(self.set_of(&value, &place)?))),
            (_, Value::Static(..)) => self.known(&value, Kind::Unknown, &place, |_| Some(value.clone())),
            _ => Ok(value),
        }
    }

    pub(super) fn define_function(&mut self, env: &Env, function: &ast::Function) -> Outcome<()> {
        let name = self.identifier(env, &function.name)?;
        let value = self.function_value(env, &name, function);
        self.define_outcome(Space::Function, env, &name, value)
    }

    fn function_value(&mut self, env: &Env, name: &Word, function: &ast::Function) -> Outcome<Value> {
        distinct(env, &function.parameters)?;
        let mut inner = env.clone();
        for parameter in &function.parameters {
            let slot = self.unit.new_static(&parameter.text, Kind::Unknown, parameter.span);
            inner.declare(parameter, self.unit.static_value(slot));
        }
        let (value, place) = self.argument(&inner, &function.body)?;
        let (body, result) = self.static_with_kind(&value, Kind::Unknown, &place)?;
        self.functions.push(FunctionSummary { result, extent: self.extent(&body) });
        let parameters = function.parameters.iter().map(|parameter| parameter.text.to_string()).collect();
        Ok(Value::Function(self.description.functions.push(Function { name: name.text.to_string(), parameters, body })))
    }

    pub(super) fn define_fragment(&mut self, env: &Env, fragment: &Rc<ast::Function>) -> Outcome<()> {
        let name = self.identifier(env, &fragment.name)?;
        let closure = Rc::new(Closure { definition: fragment.clone(), env: env.clone() });
        self.define_outcome(
            Space::Op,
            env,
            &name,
            distinct(env, &fragment.parameters).map(|()| Value::Fragment(closure)),
        )
    }

    pub(super) fn define_feature(&mut self, env: &Env, name: &ast::Template, doc: &str) -> Outcome<()> {
        let name = self.value_name(env, name)?;
        let namesake = self.description.features.iter().position(|feature| *feature.name == *name.text);
        if let Some(other) = namesake.filter(|_| !self.loader.is_shipped(name.span.file)) {
            let problem = env.error(name.span, format!("there are two features named `{}`", name.text));
            return Err(problem.also(self.feature_spans[other], "the other one"));
        }
        let features = &mut self.description.features;
        if features.len() >= u128::BITS as usize {
            let problem = env.error(name.span, format!("a description may have at most {} features", u128::BITS));
            return self.define_outcome(Space::Value, env, &name, Err(problem));
        }
        features.push(Feature { name: name.text.to_string(), doc: doc.to_owned() });
        self.feature_spans.push(name.span);
        let value = Value::Feature(features.len() - 1);
        self.define_outcome(Space::Value, env, &name, Ok(value))
    }

    pub(super) fn define_type(
        &mut self,
        env: &Env,
        name: &ast::Template,
        parameters: &ast::Ports,
        represents: &ast::Expr,
    ) -> Outcome<()> {
        let name = self.value_name(env, name)?;
        let value = self.type_value(env, &name, parameters, represents);
        self.define_outcome(Space::Value, env, &name, value)
    }

    fn type_value(&mut self, env: &Env, name: &Word, ports: &ast::Ports, represents: &ast::Expr) -> Outcome<Value> {
        if let Some(extra) = ports.ports.get(CustomType::MAX_PARAMETERS) {
            return Err(
                env.error(extra.name.span, format!("a type has at most {} parameters", CustomType::MAX_PARAMETERS))
            );
        }
        distinct(env, ports.ports.iter().map(|port| &port.name))?;
        plain_list(env, ports)?;
        let mut inner = env.clone();
        let (mut parameters, mut listed) = (Vec::new(), Vec::new());
        for port in &ports.ports {
            let types = self.parameter_types(env, port)?;
            parameters.push(match types.len() {
                0 => self.type_parameter_bounds(env, port)?,
                count => (port.name.text.to_string(), 0, count as i16 - 1),
            });
            listed.push(types);
        }
        // Bounds may use slots of their own, and the parameters must have the first ones.
        self.unit = Default::default();
        for (port, types) in ports.ports.iter().zip(&listed) {
            let kind = if types.is_empty() { Kind::Int } else { Kind::Type };
            let slot = self.unit.new_static(&port.name.text, kind, port.name.span);
            inner.declare(&port.name, self.unit.static_value(slot));
        }
        let representation = self.static_expr(&inner, represents, Kind::Type)?;
        let origin = self.origin(name.span);
        let def =
            TypeDef { dialect: self.current, name: name.text.to_string(), parameters, listed, representation, origin };
        let id = self.description.types.push(def);
        self.subjects.types.push((id, env.place(name.span)));
        Ok(self.description.custom_type(id, &[]).map_or(Value::TypeDef(id), Value::ty))
    }

    fn type_parameter_bounds(&mut self, env: &Env, port: &ast::Port) -> Outcome<(String, i16, i16)> {
        let kind = port.annotation.as_ref().map(|annotation| self.immediate_kind(env, annotation)).transpose()?;
        let small =
            |bound: &Expr| if let Expr::Literal(Datum::Int(bound)) = bound { i16::try_from(*bound).ok() } else { None };
        let bounds = match kind.flatten() {
            Some(ImmediateKind::Int(Some((low, high)))) => {
                small(&low).zip(small(&high)).filter(|(low, high)| low <= high)
            }
            _ => None,
        };
        let message =
            "a type's parameter is a set of types, or an `imm<low..=high>` with bounds that fit in 16 signed bits";
        let (low, high) = bounds.ok_or_else(|| env.error(port.name.span, message))?;
        Ok((port.name.text.to_string(), low, high))
    }
}

pub fn distinct<'a>(env: &Env, names: impl IntoIterator<Item = &'a Word>) -> Outcome<()> {
    let mut seen = rustc_hash::FxHashMap::default();
    for name in names {
        if let Some(first) = seen.insert(&name.text, name.span) {
            return Err(env
                .error(name.span, format!("`{}` is declared twice", name.text))
                .also(first, "first declared here")
                .help("rename or remove one of them"));
        }
    }
    Ok(())
}

/// Refuses what only the ports of an op or a sequence may have.
pub fn plain_list(env: &Env, ports: &ast::Ports) -> Outcome<()> {
    let in_tuple = ports.tuples.first().map(|tuple| &ports.ports[tuple.start]);
    let marked = ports.ports.iter().find(|port| port.early || port.tied.is_some());
    match in_tuple.or(marked).map(|port| port.name.span).or(ports.variadic) {
        Some(span) => Err(env.error(span, "only an op has tuples, ties, `early` and `...`")),
        None => Ok(()),
    }
}
