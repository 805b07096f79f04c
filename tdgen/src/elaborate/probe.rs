//! Watches one place in one file while a description is elaborated, and notes what the name there turns out to mean.
//!
//! A name in a loop or a multiclass is seen once for each expansion. Without a probe, each hook returns at once.

use std::mem::discriminant;
use std::path::PathBuf;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Elaborator;
use super::fold::kinds;
use super::load::Location;
use super::names::Name;
use super::scope::Env;
use super::value::Value;
use crate::diagnostics::Span;
use crate::generate::Notation;
use crate::model::{Expr, OpId, Term};
use crate::syntax::ast::{self, Word};

const MAX_SIGHTINGS: usize = 1000;
/// Of a list's elements.
const MAX_SHOWN: usize = 32;

pub struct Probe {
    /// Canonical.
    file: Location,
    offset: usize,
    /// The ports and pattern variables of the item at hand.
    declared: FxHashMap<Rc<str>, Span>,
    sightings: Vec<Sighting>,
}

pub struct Sighting {
    /// The name.
    pub span: Span,
    pub definition: Option<Span>,
    pub subject: Subject,
    /// What the term that starts with this name gives.
    pub ty: Option<String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Subject {
    Op(OpId),
    File,
    /// Something that its definition's text explains, with its value if that says more.
    Global(Option<String>),
    /// Something that this line explains.
    Described(String),
}

impl Probe {
    pub fn new(file: PathBuf, offset: usize) -> Probe {
        Probe { file: Location::Disk(file), offset, declared: FxHashMap::default(), sightings: Vec::new() }
    }

    pub(super) fn begin_item(&mut self) {
        self.declared.clear();
    }
}

impl Elaborator<'_> {
    fn is_probed(&self, span: Span) -> bool {
        self.probe.as_ref().is_some_and(|probe| {
            (span.range().start..=span.range().end).contains(&probe.offset)
                && probe.sightings.len() < MAX_SIGHTINGS
                && self.loader.location(span.file) == Some(&probe.file)
        })
    }

    fn record_sighting(&mut self, span: Span, definition: Option<Span>, subject: Subject) {
        if let Some(probe) = &mut self.probe {
            probe.sightings.push(Sighting { span, definition, subject, ty: None });
        }
    }

    /// The unit's variables are those of a signature as it was written.
    pub(super) fn note_declarations(&mut self) {
        if let Some(probe) = &mut self.probe {
            probe.declared.extend(self.unit.statics.values().map(|variable| (variable.name.clone(), variable.span)));
        }
    }

    pub(super) fn sight(&mut self, env: &Env, path: &ast::Path, value: &Value) {
        let Some(probe) = &mut self.probe else { return };
        if let Value::Unbound(word) = value {
            probe.declared.entry(word.text.clone()).or_insert(word.span);
        }
        if !self.is_probed(path.span) {
            return;
        }
        let Ok(name) = self.resolve_path(env, path) else { return };
        let text = &name.word.text;
        let local = env.local(text).filter(|local| name.dialect.is_none() && is_same(local, value));
        let (definition, subject) = if local.is_some() || matches!(value, Value::Unbound(_)) {
            let declared = env.declaration(text).or_else(|| self.probe.as_ref()?.declared.get(text).copied());
            (declared, if let Value::Op(op) = value { Subject::Op(*op) } else { self.described(text, value) })
        } else {
            match self.definitions(env, &name).into_iter().find(|(defined, _)| is_same(defined, value)) {
                Some((_, definition)) => (Some(definition), self.global_subject(value)),
                None => (None, self.described(text, value)),
            }
        };
        self.record_sighting(path.span, definition, subject);
    }

    pub(super) fn sight_definition(&mut self, span: Span, value: &Value) {
        if self.is_probed(span) {
            self.record_sighting(span, Some(span), self.global_subject(value));
        }
    }

    pub(super) fn sight_file(&mut self, span: Span, file: usize) {
        if self.is_probed(span) {
            self.record_sighting(span, Some(Span::new(file, 0, 0)), Subject::File);
        }
    }

    /// A fragment's terms all have the place of its use, and the outermost comes last.
    pub(super) fn sight_term(&mut self, span: Span, term: &Term) {
        let Some(ty) = term.ty().filter(|_| self.is_probed(span)) else { return };
        let ty = self.spelled(ty);
        let last = self.probe.as_mut().and_then(|probe| probe.sightings.last_mut());
        if let Some(sighting) = last.filter(|sighting| sighting.span.range().start == span.range().start) {
            sighting.ty = Some(ty);
        }
    }

    /// Text that nothing expands, such as an unused class, is never evaluated. Its names are looked up as global ones.
    pub(super) fn finish_probe(&mut self) -> Vec<Sighting> {
        let word = self.probe.as_ref().filter(|probe| probe.sightings.is_empty()).and_then(|probe| self.word_at(probe));
        if let Some(word) = word.filter(|_| !self.namespaces.is_empty()) {
            let span = word.span;
            let found = self.definitions(&Env::new(self.current), &Name { dialect: None, word }).into_iter().next();
            found.into_iter().for_each(|(value, at)| self.record_sighting(span, Some(at), self.global_subject(&value)));
        }
        self.probe.take().map_or_else(Vec::new, |probe| probe.sightings)
    }

    fn word_at(&self, probe: &Probe) -> Option<Word> {
        let file = (0..).map_while(|file| self.loader.location(file)).position(|location| *location == probe.file)?;
        let (before, after) = self.loader.files.get(file).ok()?.source().split_at_checked(probe.offset)?;
        let is_letter = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let (head, tail) = (before.trim_end_matches(is_letter), after.trim_start_matches(is_letter));
        let line = head.rsplit('\n').next()?;
        let is_code = !line.contains("//") && line.matches('"').count() % 2 == 0;
        let text = [&before[head.len()..], &after[..after.len() - tail.len()]].concat();
        let span = Span::new(file, head.len(), head.len() + text.len());
        // A word before `:` or `=` is being declared.
        (is_code && !tail.trim_start().starts_with([':', '='])).then(|| Word { text: text.into(), span })
    }

    fn global_subject(&self, value: &Value) -> Subject {
        match value {
            Value::Op(op) => Subject::Op(*op),
            Value::Static(..) | Value::Set(_) | Value::List(_) => Subject::Global(Some(self.spelled_value(value))),
            _ => Subject::Global(None),
        }
    }

    fn described(&self, name: &str, value: &Value) -> Subject {
        Subject::Described(match value {
            Value::Port(port) => format!("{name}: {}", self.spelled(&port.ty)),
            Value::Builtin(builtin) => {
                let (parameters, result) = kinds(*builtin);
                let takes = parameters.iter().map(|kind| kind.describe()).join(" and ");
                let takes = if takes.is_empty() { "nothing" } else { &takes };
                format!("{name}  // takes {takes}, and gives {}", result.describe())
            }
            Value::Fact(_) => format!("{name}  // what is proved of every lane of a matched value"),
            Value::Unbound(_) | Value::Variable(_) | Value::Term(_) => name.to_owned(),
            _ => match self.spelled_value(value) {
                spelled if spelled == name => format!("{name}  // {}", self.describe(value)),
                spelled => format!("{name} = {spelled}"),
            },
        })
    }

    fn spelled_value(&self, value: &Value) -> String {
        let each = |items: &[Value]| {
            let shown = items.iter().take(MAX_SHOWN).map(|item| match item {
                Value::List(_) | Value::Tuple(_) => "...".to_owned(),
                _ => self.spelled_value(item),
            });
            shown.chain((items.len() > MAX_SHOWN).then(|| "...".to_owned())).join(", ")
        };
        match value {
            Value::Static(expr, _) => self.spelled(expr),
            Value::Set(set) => Notation::new(&self.description, &[], &[]).set(&set.families),
            Value::List(items) => format!("[{}]", each(items)),
            Value::Tuple(items) => format!("({})", each(items)),
            _ => self.name_of(value).unwrap_or_else(|| self.describe(value).to_owned()),
        }
    }

    fn spelled(&self, expr: &Expr) -> String {
        Notation::new(&self.description, &self.unit.static_names(), &[]).expr(expr)
    }
}

fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Op(a), Value::Op(b)) => a == b,
        (Value::Fragment(a), Value::Fragment(b)) => Rc::ptr_eq(a, b),
        _ => discriminant(a) == discriminant(b),
    }
}
