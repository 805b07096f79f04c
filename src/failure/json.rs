//! A diagnostic as one line of JSON. docs/build-systems.md describes the form.

use codespan_reporting::diagnostic::{Diagnostic, Label, LabelStyle, Severity};
use codespan_reporting::files::{Files, SimpleFiles};
use lowering::ir::Location;
use serde::Serialize;

#[derive(Serialize)]
struct Message<'a> {
    severity: &'static str,
    message: &'a str,
    location: Option<Place<'a>>,
    notes: Vec<Note<'a>>,
}

#[derive(Serialize)]
struct Note<'a> {
    message: &'a str,
    location: Option<Place<'a>>,
}

/// Both count from 1, and the column counts bytes, as MLIR's does.
#[derive(Serialize)]
struct Place<'a> {
    file: &'a str,
    line: usize,
    column: usize,
}

impl Message<'_> {
    fn line(&self) -> String {
        // Only a map with odd keys has no JSON.
        serde_json::to_string(self).unwrap_or_default()
    }
}

pub fn of_error(error: &lowering::Error) -> String {
    fn place(location: &Location) -> Option<Place<'_>> {
        Some(Place { file: location.file.as_deref()?, line: location.line as usize, column: location.column as usize })
    }
    let notes = error.notes.iter().map(|(message, location)| Note { message, location: place(location) }).collect();
    Message { severity: "error", message: &error.message, location: place(&error.location), notes }.line()
}

pub fn of_diagnostic(files: &SimpleFiles<String, String>, diagnostic: &Diagnostic<usize>) -> String {
    let place = |label: &Label<usize>| {
        let line = files.line_index(label.file_id, label.range.start).ok()?;
        let column = label.range.start - files.line_range(label.file_id, line).ok()?.start;
        Some(Place { file: files.get(label.file_id).ok()?.name(), line: line + 1, column: column + 1 })
    };
    let severity = match diagnostic.severity {
        Severity::Bug | Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note | Severity::Help => "note",
    };
    let location = diagnostic.labels.iter().find(|label| label.style == LabelStyle::Primary).and_then(place);
    let labels = diagnostic.labels.iter().filter(|label| !label.message.is_empty());
    let labels = labels.map(|label| Note { message: &label.message, location: place(label) });
    let notes = labels.chain(diagnostic.notes.iter().map(|message| Note { message, location: None })).collect();
    Message { severity, message: &diagnostic.message, location, notes }.line()
}
