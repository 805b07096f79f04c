//! What surrounds an expression or an item: its local names, and the expansions that led to it.

use std::fmt::Display;
use std::rc::Rc;
use std::sync::Arc;

use super::fields::Field;
use super::value::Value;
use crate::diagnostics::{Expansion, Outcome, Place, Problem, Span};
use crate::model::DialectId;
use crate::syntax::ast::Word;

const MAX_EXPANSION_DEPTH: usize = 64;

pub struct Local {
    name: Rc<str>,
    value: Value,
    /// Unless the item at hand declares it, as it does a port.
    declared: Option<Span>,
    outer: Option<Rc<Local>>,
}

#[derive(Clone)]
pub struct Env {
    pub locals: Option<Rc<Local>>,
    pub chain: Option<Arc<Expansion>>,
    /// Where the text was written, which decides what its names mean.
    pub dialect: DialectId,
    /// Inside a loop or a multiclass, where a `let` is seen only by the items after it.
    pub repeated: bool,
    /// In a pattern, where a new name is a variable.
    pub in_pattern: bool,
    /// Inside a fragment, the use that its terms are blamed on.
    pub pasted_at: Option<Rc<Place>>,
    /// From the `defm`s around.
    pub prefix: Rc<str>,
    /// From the nearest loop or `defm` that has one, for an op without its own.
    pub doc: Rc<str>,
    /// From the `let ... in`s around, outermost first.
    pub overrides: Rc<[Field]>,
}

impl Env {
    pub fn new(dialect: DialectId) -> Env {
        Env {
            locals: None,
            chain: None,
            dialect,
            repeated: false,
            in_pattern: false,
            pasted_at: None,
            prefix: "".into(),
            doc: "".into(),
            overrides: Rc::new([]),
        }
    }

    pub fn documented(self, doc: &str) -> Env {
        if doc.is_empty() { self } else { Env { doc: doc.into(), ..self } }
    }

    pub fn bind(&mut self, name: &Rc<str>, value: Value) {
        self.locals = Some(Rc::new(Local { name: name.clone(), value, declared: None, outer: self.locals.take() }));
    }

    pub fn declare(&mut self, name: &Word, value: Value) {
        let local = Local { name: name.text.clone(), value, declared: Some(name.span), outer: self.locals.take() };
        self.locals = Some(Rc::new(local));
    }

    pub fn declaration(&self, name: &str) -> Option<Span> {
        self.locals().find(|local| &*local.name == name)?.declared
    }

    fn locals(&self) -> impl Iterator<Item = &Local> {
        std::iter::successors(self.locals.as_deref(), |local| local.outer.as_deref())
    }

    pub fn local(&self, name: &str) -> Option<&Value> {
        self.locals().find(|local| &*local.name == name).map(|local| &local.value)
    }

    pub fn local_names(&self) -> impl Iterator<Item = &str> {
        self.locals().map(|local| &*local.name)
    }

    pub fn place(&self, span: Span) -> Place {
        Place { span, chain: self.chain.clone() }
    }

    /// Where to point for a fault in the types of a term.
    pub fn blame(&self, span: Span) -> Place {
        self.pasted_at.as_deref().cloned().unwrap_or_else(|| self.place(span))
    }

    pub fn error(&self, span: Span, message: impl Display) -> Problem {
        self.place(span).error(message)
    }

    /// The same surroundings, one expansion further in.
    pub fn expanded(&self, span: Span, what: String) -> Outcome<Env> {
        let place = self.place(span);
        if place.expansions().count() >= MAX_EXPANSION_DEPTH {
            return Err(place.error(format!("expansions nest more than {MAX_EXPANSION_DEPTH} deep")));
        }
        Ok(Env { chain: Some(Arc::new(Expansion { what, place })), ..self.clone() })
    }

    /// The surroundings of the body of `name`, which was defined in `definition` and is used at `span`.
    pub fn enter(&self, definition: &Env, name: &str, span: Span) -> Outcome<Env> {
        if self.place(span).expansions().any(|expansion| expansion.place.span == span) {
            let problem = self.error(span, format!("`{name}` expands to itself"));
            return Err(problem.help("remove this use; to repeat something, use `foreach` or `[... for i in list]`"));
        }
        let inner = self.expanded(span, format!("in this use of `{name}`"))?;
        Ok(Env { locals: definition.locals.clone(), dialect: definition.dialect, in_pattern: false, ..inner })
    }
}
