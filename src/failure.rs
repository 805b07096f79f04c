//! Why a command failed, and how the user is told.

use std::collections::HashMap;
use std::fs;
use std::io::{IsTerminal, Write, stderr};
use std::process::ExitCode;
use std::sync::OnceLock;

use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::{Files, SimpleFiles};
use lowering::ir::Location;
use tdgen::Diagnostics;

/// A longer line, such as one that holds a large constant, is named but not shown.
const MAX_SHOWN_LINE: usize = 1000;
const MAX_SHOWN_FILE: u64 = 256 << 20;

/// The name and bytes of the input, which may be a pipe that cannot be read again.
pub static INPUT: OnceLock<(String, Vec<u8>)> = OnceLock::new();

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
        let (diagnostics, status) = match self {
            Failure::Usage(message) => (diagnose(&lowering::Error::new(&Location::UNKNOWN, message)), 2),
            Failure::Program(error) => (diagnose(&error), 1),
            Failure::Description(diagnostics) => (diagnostics, 1),
        };
        let color = stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        // With standard error closed, the status is all that can be said.
        _ = writeln!(stderr(), "{}", diagnostics.render(color).trim_end());
        ExitCode::from(status)
    }
}

fn diagnose(error: &lowering::Error) -> Diagnostics {
    let mut sources = Sources { files: SimpleFiles::new(), ids: HashMap::new() };
    let mut diagnostic = Diagnostic::error().with_message(&error.message);
    match sources.find(&error.location) {
        Some((file, span)) => diagnostic.labels.push(Label::primary(file, span)),
        None => diagnostic.message = error.to_string(),
    }
    for (note, location) in &error.notes {
        match sources.find(location) {
            Some((file, span)) => diagnostic.labels.push(Label::secondary(file, span).with_message(note)),
            None => diagnostic.notes.push(lowering::Error::new(location, note).to_string()),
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

pub fn source_text(name: &str) -> Option<String> {
    let bytes = match INPUT.get() {
        Some((input, bytes)) if input == name => bytes.clone(),
        // A location can name anything, such as a device that never ends.
        _ if fs::metadata(name).is_ok_and(|file| file.is_file() && file.len() <= MAX_SHOWN_FILE) => {
            fs::read(name).ok()?
        }
        _ => return None,
    };
    Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
}
