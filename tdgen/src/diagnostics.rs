//! The errors of a description, with the files that they point into.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use codespan_reporting::diagnostic::{Diagnostic, Label, LabelStyle};
use codespan_reporting::files::SimpleFiles;
use codespan_reporting::term::{self, termcolor::Buffer};
use itertools::Itertools;

/// The most errors that one run shows.
pub(crate) const MAX_ERRORS: usize = 100;

/// Why a description was refused. It displays as `render(false)`.
pub struct Diagnostics {
    pub files: SimpleFiles<String, String>,
    pub errors: Vec<Diagnostic<usize>>,
}

impl Diagnostics {
    /// Keeps one problem for each place, because a loop or a class repeats its faults.
    pub(crate) fn new(files: SimpleFiles<String, String>, problems: Vec<Problem>) -> Diagnostics {
        let shown = problems.into_iter().filter_map(|problem| problem.0.map(|diagnostic| *diagnostic));
        let key = |error: &Diagnostic<usize>| match error.labels.first() {
            Some(label) => Ok((label.file_id, label.range.clone())),
            None => Err(error.message.clone()),
        };
        let mut errors: Vec<_> = shown.unique_by(key).take(MAX_ERRORS + 1).collect();
        if let Some(extra) = errors.get_mut(MAX_ERRORS) {
            *extra = Diagnostic::note().with_message(format!("only the first {MAX_ERRORS} errors are shown"));
        }
        Diagnostics { files, errors }
    }

    /// Every error with its source lines, as a terminal shows it.
    pub fn render(&self, color: bool) -> String {
        let mut buffer = if color { Buffer::ansi() } else { Buffer::no_color() };
        for error in &self.errors {
            if term::emit_to_write_style(&mut buffer, &term::Config::default(), &self.files, error).is_err() {
                return format!("error: {}\n", error.message);
            }
        }
        String::from_utf8_lossy(buffer.as_slice()).into_owned()
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Diagnostics {}

/// Some bytes of one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub file: usize,
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(file: usize, start: usize, end: usize) -> Span {
        Span { file, start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }
}

/// One step of the way to a line: a `defm`, a turn of a `foreach`, a class, a fragment or an `include`.
#[derive(Debug)]
pub(crate) struct Expansion {
    pub what: String,
    pub place: Place,
}

/// A span, with the expansions that led to it.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub span: Span,
    pub chain: Option<Arc<Expansion>>,
}

impl Place {
    /// From the innermost outward.
    pub fn expansions(&self) -> impl Iterator<Item = &Expansion> {
        std::iter::successors(self.chain.as_deref(), |expansion| expansion.place.chain.as_deref())
    }

    pub fn error(&self, message: impl fmt::Display) -> Problem {
        const MAX_SHOWN: usize = 8;
        let add = |problem: Problem, step: &Expansion| problem.also(step.place.span, &step.what);
        let steps = self.expansions().filter(|step| step.place.span != self.span);
        steps.take(MAX_SHOWN).fold(Problem::new(self.span, message), add)
    }
}

/// One error. It is silent when it only follows from another that is reported already.
#[derive(Debug)]
pub(crate) struct Problem(Option<Box<Diagnostic<usize>>>);

pub(crate) type Outcome<T> = Result<T, Problem>;

impl Problem {
    pub const SILENT: Problem = Problem(None);

    pub fn new(span: Span, message: impl fmt::Display) -> Problem {
        Problem::unplaced(message).edit(|error| error.labels.push(Label::primary(span.file, span.range())))
    }

    pub fn unplaced(message: impl fmt::Display) -> Problem {
        Problem(Some(Box::new(Diagnostic::error().with_message(message))))
    }

    pub fn is_silent(&self) -> bool {
        self.0.is_none()
    }

    fn edit(mut self, change: impl FnOnce(&mut Diagnostic<usize>)) -> Problem {
        self.0.as_deref_mut().map(change);
        self
    }

    /// Words under the place of the error.
    pub fn label(self, text: impl fmt::Display) -> Problem {
        self.edit(|error| error.labels.iter_mut().take(1).for_each(|label| label.message = text.to_string()))
    }

    pub fn also(self, span: Span, text: impl fmt::Display) -> Problem {
        self.edit(|error| error.labels.push(Label::secondary(span.file, span.range()).with_message(text)))
    }

    pub fn note(self, text: impl fmt::Display) -> Problem {
        self.edit(|error| error.notes.push(text.to_string()))
    }

    pub fn help(self, text: impl fmt::Display) -> Problem {
        self.note(format_args!("help: {text}"))
    }

    /// The same, unless it has help already.
    pub fn or_help(self, text: impl fmt::Display) -> Problem {
        let has_help = self.0.iter().flat_map(|error| &error.notes).any(|note| note.starts_with("help: "));
        if has_help { self } else { self.help(text) }
    }

    /// Names the candidates that are nearest to a misspelt name, if any are near.
    pub fn suggest<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Problem {
        let reach = (name.len() / 3).clamp(1, 3);
        let similar =
            candidates.into_iter().filter(|other| *other != name && other.len().abs_diff(name.len()) <= reach);
        let distance = |other: &str| strsim::osa_distance(&name.to_lowercase(), &other.to_lowercase());
        let near = similar.take_while(|_| name.len() < 100).map(|other| (distance(other), other));
        let nearest =
            near.filter(|&(distance, _)| distance <= reach && distance < name.len()).min_set_by_key(|it| it.0);
        match &nearest.into_iter().map(|(_, other)| format!("`{other}`")).unique().take(3).collect_vec()[..] {
            [] => self,
            nearest => self.help(format_args!("did you mean {}?", either(nearest))),
        }
    }

    /// An author cannot change a shipped file, so a fault that shows there is that of the line which led to it.
    pub fn blame_author(self, is_shipped: impl Fn(usize) -> bool) -> Problem {
        self.edit(|error| {
            let Some(own @ 1..) = error.labels.iter().position(|label| !is_shipped(label.file_id)) else { return };
            error.labels[..=own].rotate_right(1);
            (error.labels[0].style, error.labels[1].style) = (LabelStyle::Primary, LabelStyle::Secondary);
            if error.labels[1].message.is_empty() {
                error.labels[1].message = "it shows here".into();
            }
        })
    }
}

/// `a, b or c`
pub(crate) fn either(choices: &[impl fmt::Display]) -> String {
    match choices {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.iter().join(", ")),
        _ => choices.iter().join(""),
    }
}

/// `1 operand`, `2 operands`, `no operands`
pub(crate) fn counted(count: usize, noun: &str) -> String {
    match count {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{count} {noun}s"),
    }
}
