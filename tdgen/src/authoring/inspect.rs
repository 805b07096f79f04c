//! Tells what the name at one place means, in Markdown, and where it is defined.

use std::ops::Range;
use std::path::Path;

use itertools::Itertools;

use crate::compile::on_large_stack;
use crate::diagnostics::Span;
use crate::elaborate::{Elaborated, Probe, Sighting, Subject, elaborate};
use crate::generate::{definition, facts};
use crate::{Root, Sources, syntax};

/// How many of a name's meanings are shown, where a loop gives it several.
const MAX_MEANINGS: usize = 6;
/// Of a definition that is quoted.
const MAX_LINES: usize = 16;
/// Of a value that is spelled out.
const MAX_CHARACTERS: usize = 1000;

pub struct Inspection {
    /// The name.
    pub range: Range<usize>,
    pub markdown: String,
    pub definitions: Vec<Definition>,
}

pub struct Definition {
    /// As diagnostics name it: a shipped file's starts with `dialects/`.
    pub file: String,
    pub text: String,
    pub range: Range<usize>,
}

/// `file` is a canonical path, which `root` leads to.
pub fn inspect(root: &Root, sources: &dyn Sources, file: &Path, offset: usize) -> Option<Inspection> {
    let probed = || elaborate(std::slice::from_ref(root), sources, Some(Probe::new(file.to_owned(), offset)));
    on_large_stack(|| Ok(inspection(&probed()))).ok()?
}

fn inspection(elaborated: &Elaborated) -> Option<Inspection> {
    // In `{sign}_sum`, the place lies in two names.
    let sightings = elaborated.sightings.iter().min_set_by_key(|sighting| sighting.span.range().len());
    let meanings = sightings.iter().map(|sighting| meaning(elaborated, sighting)).unique().collect_vec();
    let mut parts = meanings.iter().take(MAX_MEANINGS).cloned().collect_vec();
    parts.extend((meanings.len() > MAX_MEANINGS).then(|| format!("And {} more.", meanings.len() - MAX_MEANINGS)));
    let is_port = |sighting: &&&Sighting| matches!(&sighting.subject, Subject::Described(line) if line.contains(": "));
    // A type that nobody named has a name that starts with `_`.
    let types = sightings.iter().filter(|it| !is_port(it)).filter_map(|sighting| sighting.ty.as_ref());
    let types = types.filter(|ty| !ty.starts_with('_') && !ty.contains("(_")).unique().map(|ty| format!("`{ty}`"));
    let types = types.take(MAX_MEANINGS).join(" or ");
    parts.extend((!types.is_empty()).then(|| format!("Here it has type {types}.")));
    let definitions = sightings.iter().filter_map(|sighting| sighting.definition).unique_by(|it| (it.file, it.range()));
    let definitions = definitions.filter_map(|span| {
        let file = elaborated.files.get(span.file).ok()?;
        Some(Definition { file: file.name().clone(), text: file.source().clone(), range: span.range() })
    });
    let range = sightings.first()?.span.range();
    Some(Inspection { range, markdown: parts.join("\n\n"), definitions: definitions.take(MAX_MEANINGS).collect() })
}

fn meaning(elaborated: &Elaborated, sighting: &Sighting) -> String {
    let description = &elaborated.description;
    let source = |span: Span| Some((elaborated.files.get(span.file).ok()?.source().as_str(), span.range().start));
    let (text, at) = sighting.definition.and_then(source).unwrap_or_default();
    let parts = match &sighting.subject {
        Subject::Op(id) => match description.ops.get(*id) {
            Some(op) => vec![code(&definition(description, op)), op.doc.clone(), facts(description, op)],
            None => Vec::new(),
        },
        Subject::File => vec![text.lines().map_while(|line| line.strip_prefix("//")).map(str::trim).join("\n")],
        Subject::Described(line) => vec![code(&shortened(line))],
        Subject::Global(value) => {
            let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
            let quoted = statement_at(&text[start..]);
            let value = value.iter().filter(|value| !quoted.contains(*value));
            let value = value.map(|value| format!("It is `{}`.", shortened(value))).collect();
            vec![code(&quoted), syntax::doc_above(&text[..start]), value]
        }
    };
    parts.iter().filter(|part| !part.is_empty()).join("\n\n")
}

/// The first line, with those after it that are indented further or close it.
fn statement_at(text: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_ascii_start().len();
    let mut lines = text.lines();
    let first = lines.next().unwrap_or_default();
    let inside = lines.take_while_ref(|line| line.is_empty() || indent(line) > indent(first)).collect_vec();
    let closer = lines.next().filter(|line| indent(line) == indent(first) && line.trim_start().starts_with(['}', ']']));
    let mut all = [first].into_iter().chain(inside).chain(closer).map(|line| line.get(indent(first)..).unwrap_or(""));
    let shown = all.by_ref().take(MAX_LINES).map(shortened).join("\n");
    if all.any(|line| !line.is_empty()) { format!("{shown}\n  ...") } else { shown.trim_end().to_owned() }
}

fn shortened(text: &str) -> String {
    text.char_indices().nth(MAX_CHARACTERS).map_or_else(|| text.to_owned(), |(end, _)| format!("{}...", &text[..end]))
}

fn code(text: &str) -> String {
    format!("```tdl\n{text}\n```")
}
