//! Why a command failed, and how the user is told.

mod internal;
mod json;
mod reproducer;

use std::collections::HashMap;
use std::fs;
use std::io::{IsTerminal, Write, stderr};
use std::process::ExitCode;
use std::sync::OnceLock;

use codespan_reporting::diagnostic::{Diagnostic, Label, Severity};
use codespan_reporting::files::{Files, SimpleFiles};
use lowering::ir::Location;
use tdgen::Diagnostics;

pub use self::internal::guarded;

/// A longer line, such as one that holds a large constant, is named but not shown.
const MAX_SHOWN_LINE: usize = 1000;
/// A message can quote a type or a constant of any length.
const MAX_SHOWN_MESSAGE: usize = 4000;
const MAX_SHOWN_FILE: u64 = 256 << 20;

/// The name and bytes of the input, which may be a pipe that cannot be read again.
pub static INPUT: OnceLock<(String, Vec<u8>)> = OnceLock::new();

static FORMAT: OnceLock<Format> = OnceLock::new();

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people, with the lines of the source
    #[default]
    Text,
    /// For programs: an object on each line
    Json,
}

impl Format {
    pub fn choose(self) {
        FORMAT.get_or_init(|| self);
    }

    pub fn chosen() -> Format {
        FORMAT.get().copied().unwrap_or_default()
    }
}

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Debug)]
pub enum Failure {
    /// The command line is at fault.
    Usage(String),
    Program(lowering::Error),
    Description(Diagnostics),
}

impl From<lowering::Error> for Failure {
    fn from(error: lowering::Error) -> Failure {
        Failure::Program(error)
    }
}

impl From<Diagnostics> for Failure {
    fn from(diagnostics: Diagnostics) -> Failure {
        Failure::Description(diagnostics)
    }
}

impl Failure {
    /// One that has no place in a source.
    pub fn new(message: impl Into<String>) -> Failure {
        lowering::Error::new(&Location::UNKNOWN, message).into()
    }

    /// What went wrong, without the source around it.
    pub fn summary(&self) -> String {
        match self {
            Failure::Usage(message) => message.clone(),
            Failure::Program(error) => error.notes.iter().fold(error.to_string(), |all, (note, _)| all + "\n" + note),
            Failure::Description(diagnostics) => diagnostics.render(false),
        }
    }

    pub fn report(self) -> ExitCode {
        let (failure, status) = match self {
            Failure::Program(error) if error.internal.is_some() => (internal::explain(error).into(), internal::STATUS),
            Failure::Usage(message) => (Failure::new(message), 2),
            failure => (failure, 1),
        };
        failure.show();
        ExitCode::from(status)
    }

    fn show(self) {
        match (self, Format::chosen()) {
            (Failure::Usage(message), _) => Failure::new(message).show(),
            (Failure::Program(error), Format::Text) => show(&diagnose(&error)),
            (Failure::Program(error), Format::Json) => say(&json::of_error(&error)),
            (Failure::Description(diagnostics), _) => show(&diagnostics),
        }
    }
}

/// Tells the user something that is no failure.
pub fn note(message: impl ToString) {
    remark(Severity::Note, "note", message.to_string());
}

pub fn warn(message: impl ToString) {
    remark(Severity::Warning, "warning", message.to_string());
}

fn remark(severity: Severity, word: &str, message: String) {
    match Format::chosen() {
        Format::Text => say(&format!("{word}: {}", harmless(&message))),
        Format::Json => {
            say(&json::of_diagnostic(&SimpleFiles::new(), &Diagnostic::new(severity).with_message(message)))
        }
    }
}

fn show(diagnostics: &Diagnostics) {
    let is_set = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty());
    let color = stderr().is_terminal() && is_set("NO_COLOR").is_none() && is_set("TERM") != Some("dumb".into());
    match Format::chosen() {
        Format::Text => say(diagnostics.render(color).trim_end()),
        Format::Json => diagnostics.errors.iter().for_each(|it| say(&json::of_diagnostic(&diagnostics.files, it))),
    }
}

fn say(text: &str) {
    // With standard error closed, the status is all that can be said.
    _ = stderr().write_all(format!("{text}\n").as_bytes());
}

fn diagnose(error: &lowering::Error) -> Diagnostics {
    let mut sources = Sources { files: SimpleFiles::new(), ids: HashMap::new() };
    let mut diagnostic = Diagnostic::error().with_message(shortened(&error.message));
    match sources.find(&error.location) {
        Some((file, span)) => diagnostic.labels.push(Label::primary(file, span)),
        None => diagnostic.message = shortened(&error.to_string()),
    }
    for (note, location) in &error.notes {
        match sources.find(location) {
            Some((file, span)) => diagnostic.labels.push(Label::secondary(file, span).with_message(shortened(note))),
            None => diagnostic.notes.push(shortened(&lowering::Error::new(location, note).to_string())),
        }
    }
    Diagnostics { files: sources.files, errors: vec![diagnostic] }
}

struct Sources {
    files: SimpleFiles<String, String>,
    ids: HashMap<String, Option<usize>>,
}

impl Sources {
    /// The file, and the word that starts at `location`.
    fn find(&mut self, location: &Location) -> Option<(usize, std::ops::Range<usize>)> {
        let name = location.file.as_deref()?;
        let open = || source_text(name).map(|text| self.files.add(name.clone(), text));
        let file = (*self.ids.entry(name.clone()).or_insert_with(open))?;
        let line = self.files.line_range(file, location.line.checked_sub(1)? as usize).ok()?;
        let start = line.start + location.column.saturating_sub(1) as usize;
        let rest = self.files.source(file).ok()?.get(start..line.end).filter(|_| line.len() <= MAX_SHOWN_LINE)?;
        Some((file, start..start + rest.find([' ', '(', '<', '\r', '\n']).unwrap_or(rest.len())))
    }
}

/// Without the characters that command a terminal. Every other one keeps its place.
fn harmless(text: &str) -> String {
    text.replace(|it: char| it.is_ascii_control() && !it.is_ascii_whitespace(), "?")
}

fn shortened(message: &str) -> String {
    let end = message.floor_char_boundary(MAX_SHOWN_MESSAGE);
    harmless(&message[..end]) + if end < message.len() { "..." } else { "" }
}

pub fn source_text(name: &str) -> Option<String> {
    let bytes = match INPUT.get() {
        Some((input, bytes)) if input == name => bytes.clone(),
        // A location can name anything, such as a device that never ends.
        _ if fs::metadata(name).is_ok_and(|file| file.is_file() && file.len() <= MAX_SHOWN_FILE) => {
            fs::read(name).ok()?
        }
        _ => return None,
    };
    Some(harmless(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}')))
}
