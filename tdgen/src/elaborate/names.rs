//! The names that each dialect defines, and what a name means where it is used.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use strum::VariantNames;

use super::scope::Env;
use super::value::{Effect, Value};
use super::{Elaborator, advice};
use crate::diagnostics::{MAX_ERRORS, Outcome, Place, Problem, Span};
use crate::model::{Builtin, DialectId, Fact, Scalar, Type, TypeFamily};
use crate::syntax::ast::{Path, Word};

/// Names in different spaces do not clash.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    /// Constants, types, sets, features, registers and their classes, conventions.
    Value,
    /// Ops and fragments.
    Op,
    Function,
    /// Classes and multiclasses.
    Template,
    Rule,
    Target,
}

pub struct Namespace {
    pub declared: Span,
    /// What it imports, directly or not, in the order of loading.
    pub visible: Vec<DialectId>,
    /// The names of the dialects that it includes, which their text goes on calling it by.
    pub extends: Vec<Rc<str>>,
    spaces: [IndexMap<Rc<str>, (Value, Span), FxBuildHasher>; Space::Target as usize + 1],
}

impl Namespace {
    pub fn new(declared: Span, visible: Vec<DialectId>) -> Namespace {
        Namespace { declared, visible, extends: Vec::new(), spaces: Default::default() }
    }

    /// With where it is defined.
    pub fn get(&self, space: Space, name: &str) -> Option<&(Value, Span)> {
        self.spaces[space as usize].get(name)
    }
}

/// A name with its holes filled.
pub struct Name {
    pub dialect: Option<DialectId>,
    pub word: Word,
}

const SETS: [(&str, TypeFamily); 4] = [
    ("int", TypeFamily::Int),
    ("float", TypeFamily::Float),
    ("pointer", TypeFamily::Pointer),
    ("any", TypeFamily::Any),
];

impl Elaborator<'_> {
    pub(super) fn define(&mut self, space: Space, name: &Rc<str>, place: &Place, value: Value) -> Outcome<()> {
        self.sight_definition(place.span, &value);
        let table = &mut self.namespaces[self.current].spaces[space as usize];
        match table.get(name) {
            Some((_, first)) if *first == place.span => {
                let problem =
                    place.error(format!("`{name}` is defined twice")).label("this is expanded more than once");
                Err(problem
                    .help("give each expansion its own name: by a hole, as in `add_{x}`, or by the `defm`'s prefix"))
            }
            Some((_, first)) => {
                let advice = match space {
                    Space::Op => "rename one; or let one op take both types, as in `<T: i32 | i64>`",
                    _ => "rename one of them",
                };
                Err(place.error(format!("`{name}` is defined twice")).also(*first, "first defined here").help(advice))
            }
            None => {
                table.insert(name.clone(), (value, place.span));
                Ok(())
            }
        }
    }

    /// Defines the name even if its value is faulty, so that only the fault itself is reported.
    pub(super) fn define_outcome(
        &mut self,
        space: Space,
        env: &Env,
        name: &Word,
        value: Outcome<Value>,
    ) -> Outcome<()> {
        let value = self.report(value).unwrap_or(Value::Faulty);
        self.define(space, &name.text, &env.place(name.span), value)
    }

    pub(super) fn resolve_path(&mut self, env: &Env, path: &Path) -> Outcome<Name> {
        let word = Word { span: path.span, ..self.identifier(env, &path.name)? };
        let Some(dialect) = &path.dialect else { return Ok(Name { dialect: None, word }) };
        let dialect = self.identifier(env, dialect)?;
        let name_of = |id: DialectId| self.description.dialects[id].name.as_str();
        let is_named =
            |&id: &DialectId| name_of(id) == &*dialect.text || self.namespaces[id].extends.contains(&dialect.text);
        match self.search_order(env, Space::Value).find(is_named) {
            Some(id) => Ok(Name { dialect: Some(id), word }),
            None if self.incomplete => Err(Problem::SILENT),
            None => Err(env
                .error(dialect.span, format!("no dialect named `{}` is imported", dialect.text))
                .suggest(&dialect.text, self.search_order(env, Space::Value).map(name_of))
                .or_help(match crate::check::is_upstream(&dialect.text) {
                    true => "MLIR's own ops cannot stand in a term: use those of `core`, as in `add(a, b)`".to_owned(),
                    false => format!("add `import {};`", dialect.text),
                })),
        }
    }

    /// The last is the dialect that a multiclass from another one is expanded in.
    pub(super) fn search_order(&self, env: &Env, space: Space) -> impl Iterator<Item = DialectId> {
        let own_first = space != Space::Op || self.unit.own_ops_first;
        let first = own_first.then_some(if space == Space::Op { self.current } else { env.dialect });
        first.into_iter().chain(self.namespaces[env.dialect].visible.iter().copied()).chain([env.dialect, self.current])
    }

    pub(super) fn global(&self, env: &Env, space: Space, name: &Name) -> Option<Value> {
        let find = |id: DialectId| Some(self.namespaces[id].get(space, &name.word.text)?.0.clone());
        name.dialect.map_or_else(|| self.search_order(env, space).find_map(find), find)
    }

    /// Each thing of this name in any space, with where it is defined, in the order of search.
    pub(super) fn definitions(&self, env: &Env, name: &Name) -> Vec<(Value, Span)> {
        let dialects = self.search_order(env, Space::Value).filter(|&id| name.dialect.is_none_or(|named| named == id));
        let tables = dialects.flat_map(|id| &self.namespaces[id].spaces);
        tables.filter_map(|table| table.get(&name.word.text).cloned()).collect()
    }

    /// What a called name means as an op. The dialect's own fragment hides whatever is imported, and its own function
    /// an imported fragment, so that a new one in `core` breaks no description.
    pub(super) fn op_or_fragment(&self, env: &Env, name: &Name) -> Option<Value> {
        let own = |space| self.namespaces[env.dialect].get(space, &name.word.text).filter(|_| name.dialect.is_none());
        match (own(Space::Op), self.global(env, Space::Op, name)?) {
            (Some((fragment @ Value::Fragment(_), _)), _) => Some(fragment.clone()),
            (_, Value::Fragment(_)) if own(Space::Function).is_some() => None,
            (_, found) => Some(found),
        }
    }

    /// What a name means when it is not called.
    pub(super) fn look_up(&self, env: &Env, name: &Name) -> Outcome<Value> {
        let text = &*name.word.text;
        let bare = name.dialect.is_none();
        if let Some(value) = env.local(text).cloned().or_else(|| built_in_constant(text)).filter(|_| bare) {
            return Ok(value);
        }
        let spaces: &[Space] =
            if env.in_pattern { &[Space::Value] } else { &[Space::Value, Space::Op, Space::Function] };
        self.refuse_clash(env, name, spaces)?;
        let set = || SETS.iter().find(|set| bare && set.0 == text).map(|set| Value::family(set.1));
        let value = self.global(env, Space::Value, name).or_else(set);
        if env.in_pattern && bare {
            let constant = value.filter(|value| !matches!(value, Value::Register(_) | Value::Feature(_)));
            return Ok(constant.unwrap_or_else(|| Value::Unbound(name.word.clone())));
        }
        let value = value.or_else(|| self.op_or_fragment(env, name)).or_else(|| self.function(env, name));
        let value = value.or_else(|| text.parse().ok().filter(|_| bare).map(Value::Effect));
        value.ok_or_else(|| self.unknown(env, name, "name", &[Space::Value, Space::Op, Space::Function]))
    }

    /// What a called name means, if it is not an op.
    pub(super) fn function(&self, env: &Env, name: &Name) -> Option<Value> {
        let text = &name.word.text;
        let built_in = || text.parse().map(Value::Builtin).or_else(|_| text.parse().map(Value::Fact)).ok();
        self.global(env, Space::Function, name)
            .or_else(|| self.global(env, Space::Value, name).filter(Value::is_callable))
            .or_else(|| built_in().filter(|_| name.dialect.is_none()))
    }

    pub(super) fn unknown(&self, env: &Env, name: &Name, what: &str, spaces: &[Space]) -> Problem {
        if self.incomplete {
            return Problem::SILENT;
        }
        let Word { text, span } = &name.word;
        let problem = env.error(*span, format!("unknown {what} `{text}`"));
        if self.problems.len() > 10 * MAX_ERRORS {
            return problem;
        }
        let tables = |id: DialectId| spaces.iter().map(move |&space| &self.namespaces[id].spaces[space as usize]);
        let searched: Vec<DialectId> = match name.dialect {
            Some(dialect) => vec![dialect],
            None => self.search_order(env, Space::Value).collect(),
        };
        let mut elsewhere = self.description.dialects.iter().filter(|(id, _)| !searched.contains(id));
        if let Some((_, other)) = elsewhere.find(|(id, _)| tables(*id).any(|table| table.contains_key(text))) {
            return problem.help(match name.dialect {
                Some(_) => format!("did you mean `{}.{text}`?", other.name),
                None => format!("add `import {};`", other.name),
            });
        }
        if let Some(advice) = advice::on_type_name(text) {
            return problem.help(advice);
        }
        let source = self.loader.files.get(span.file).ok().filter(|_| self.problems.len() <= MAX_ERRORS);
        if let Some(later) = source.and_then(|source| advice::later_definition(source.source(), &name.word)) {
            return problem.also(later, "it is defined only here").help("move the definition above its first use");
        }
        let mut candidates: Vec<&str> = env.local_names().collect();
        candidates.extend(searched.into_iter().flat_map(tables).flat_map(|table| table.keys().map(|key| &**key)));
        if spaces.contains(&Space::Function) {
            candidates.extend(Builtin::VARIANTS.iter().chain(Fact::VARIANTS));
        }
        if spaces.contains(&Space::Value) {
            candidates.extend(Effect::VARIANTS.iter().chain(&["true", "false"]).copied().chain(SETS.map(|set| set.0)));
        }
        problem.suggest(text, candidates).or_help(advice::on_unknown(env, text, spaces))
    }
}

pub fn built_in_constant(name: &str) -> Option<Value> {
    match name {
        "true" => Some(Value::int(1)),
        "false" => Some(Value::int(0)),
        "ptr" => Some(Value::ty(Type::PTR)),
        _ => built_in_type(name).map(Value::ty),
    }
}

fn built_in_type(name: &str) -> Option<Type> {
    let (lanes, element) = match name.strip_prefix('v') {
        Some(rest) => rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?),
        None => ("1", Some(name).filter(|name| name.ends_with(|c: char| c.is_ascii_digit()))?),
    };
    let lanes = lanes.parse().ok().filter(|lanes| (1..=Type::MAX_LANES).contains(lanes))?;
    let element = match element {
        "f16" => Scalar::F16,
        "bf16" => Scalar::BF16,
        "f32" => Scalar::F32,
        "f64" => Scalar::F64,
        _ => Type::int(element.strip_prefix('i')?.parse().ok()?)?.element,
    };
    Some(Type { element, lanes })
}
