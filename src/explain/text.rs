//! An explanation as text.

use std::fmt::Write;

use itertools::Itertools;
use lowering::explain::{Attempt, Explanation, Line, Subject};
use lowering::ir::Location;
use tdgen::Description;

use super::{Sources, shown};

/// For each rule or instruction that is asked about.
const MAX_ATTEMPTS: usize = 5;
const MAX_PATTERNS: usize = 4;

pub fn code(lines: &[Line], sources: &mut Sources) -> String {
    let mut text = String::new();
    for function in lines.chunk_by(|a, b| a.function == b.function) {
        _ = writeln!(text, "@{}\n", shown(&function[0].function));
        text.extend(function.iter().map(|line| instruction(line, sources) + "\n"));
    }
    text
}

pub fn instruction(line: &Line, sources: &mut Sources) -> String {
    let mut text: String = line.row.text.lines().map(|line| shown(line) + "\n").collect();
    if let Some((own, others)) = line.row.sources.split_first() {
        text += &entry("source", &quoted(own, sources), "");
        let others = others.iter().filter(|it| it.file.is_some() && (&it.file, it.line) != (&own.file, own.line));
        let others = others.map(|it| (it.file.as_ref().filter(|_| it.file != own.file), it.line)).sorted().dedup();
        let places =
            others.map(|(file, line)| file.map_or(format!("line {line}"), |it| format!("{}:{line}", shown(it))));
        text.extend(
            Some(places.collect_vec().join(", ")).filter(|it| !it.is_empty()).map(|it| entry("covers", &it, "")),
        );
    }
    text.extend(line.reasons.iter().map(|reason| entry(reason.stage.into(), &shown(&reason.text), &reason.origin)));
    text
}

pub fn why_not(description: &Description, subjects: &[Subject], found: &Explanation, sources: &mut Sources) -> String {
    let attempts = |subject: Subject| found.attempts.iter().filter(move |attempt| attempt.subject == subject);
    // Of those that share a name, the one that got furthest is most likely the one that is meant.
    let furthest = |subject: &&Subject| std::cmp::Reverse(attempts(**subject).next().map(|attempt| attempt.progress));
    subjects.iter().sorted_by_key(furthest).map(|&it| answer(description, it, attempts(it), sources)).join("\n")
}

fn answer<'a>(
    description: &Description,
    subject: Subject,
    attempts: impl Iterator<Item = &'a Attempt>,
    sources: &mut Sources,
) -> String {
    let ((heading, origin), notation) = (subject.heading(description), subject.notation(description));
    let mut text = format!("{heading:<54}  {origin}\n");
    let patterns =
        subject.patterns(description).into_iter().map(|(term, _)| notation.term(term)).unique().collect_vec();
    text.extend(patterns.iter().take(MAX_PATTERNS).map(|pattern| entry("pattern", &shown(pattern), "")));
    text.extend(subject.obstacle(description).map(|obstacle| entry("never", &obstacle, "")));
    let mut distinct = attempts.unique_by(|&attempt| &attempt.location).peekable();
    if distinct.peek().is_none() {
        let roots = subject.patterns(description).into_iter().filter_map(|(term, _)| Some(term.application()?.op));
        let why = match roots.unique().map(|op| format!("`{}`", description.op_name(op))).join(" or ") {
            _ if patterns.is_empty() => "it has no pattern: only a rule or a sequence can name it".into(),
            roots if roots.is_empty() => {
                "its pattern holds no op: it moves a value between register classes, or branches on one".into()
            }
            roots if matches!(subject, Subject::Instruction(op) if description.ops[op].is_branch()) => {
                format!("shape: by then no branch tests {roots}, where the pattern starts")
            }
            roots => format!("shape: by then the program has no {roots}, where the pattern starts"),
        };
        text += &entry("nowhere", &why, "");
    }
    for attempt in distinct.by_ref().take(MAX_ATTEMPTS) {
        text += &entry(attempt.stage.into(), &quoted(&attempt.location, sources), "");
        text += &entry("", &format!("  {}", shown(&attempt.text)), "");
    }
    if let more @ 1.. = distinct.count() {
        text += &entry("", &format!("and at {more} more, where it gets no further"), "");
    }
    text
}

fn entry(label: &str, text: &str, origin: &str) -> String {
    format!("  {label:<9} {text:<42}  {origin}").trim_end().to_owned() + "\n"
}

fn quoted(location: &Location, sources: &mut Sources) -> String {
    let Some(file) = &location.file else { return "unknown".into() };
    let line = sources.line(location).unwrap_or_default().trim();
    format!("{}:{}:{}  {line}", shown(file), location.line, location.column)
}
