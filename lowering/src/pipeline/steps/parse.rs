//! Reads a pipeline in the spelling of `mlir-opt --pass-pipeline`, in which the stages and `rules` are passes too.

use itertools::Itertools;

use super::Step;
use crate::{STAGES, mlir};

/// Upstream's parser recurses.
const MAX_DEPTH: usize = 100;

/// An error says what is wrong with the text.
pub fn parse(text: &str) -> Result<Vec<Step<'static>>, String> {
    let mut steps = Vec::new();
    for element in elements(text)? {
        match element.strip_prefix("builtin.module(").and_then(|rest| rest.strip_suffix(')')) {
            // The outermost anchor is the module itself, and may be left out.
            Some(inner) if element == text.trim() => {
                steps = elements(inner)?.into_iter().map(step).try_collect()?;
            }
            _ => steps.push(step(element)?),
        }
    }
    Ok(steps)
}

/// The pieces between the commas that no bracket or quote holds.
fn elements(text: &str) -> Result<Vec<&str>, String> {
    let unbalanced = || format!("the brackets or quotes of the pipeline `{text}` do not match");
    let (mut open, mut pieces, mut start) = (Vec::new(), Vec::new(), 0);
    for (at, character) in text.char_indices() {
        match (character, open.last()) {
            (_, Some(&closer)) if character == closer => _ = open.pop(),
            (_, Some('"' | '\'')) => {}
            ('"' | '\'', _) => open.push(character),
            ('(', _) => open.push(')'),
            ('{', _) => open.push('}'),
            (')' | '}', _) => return Err(unbalanced()),
            (',', None) => pieces.push(text[std::mem::replace(&mut start, at + 1)..at].trim()),
            _ => {}
        }
        if open.len() > MAX_DEPTH {
            return Err(format!("the pipeline is nested more than {MAX_DEPTH} deep"));
        }
    }
    pieces.extend((!text.trim().is_empty()).then(|| text[start..].trim()));
    if open.is_empty() { Ok(pieces) } else { Err(unbalanced()) }
}

fn step(element: &str) -> Result<Step<'static>, String> {
    let (name, options) = element.split_at(element.find(['{', '(']).unwrap_or(element.len()));
    match (name.trim_end(), name.trim_end().parse()) {
        ("", _) => Err("a step of the pipeline has no name".into()),
        (_, Ok(stage)) if options.is_empty() => Ok(Step::Stage(stage)),
        (name, Ok(_)) => Err(format!("the stage `{name}` takes no options")),
        ("rules", _) => {
            let dialect = || options.strip_prefix('{')?.strip_suffix('}')?.trim().strip_prefix("dialect=");
            dialect().map(|name| Step::Rules(name.to_owned())).ok_or("write `rules{dialect=NAME}`".into())
        }
        _ => mlir::check_passes(element).map(|()| Step::Upstream(element.to_owned())).map_err(|why| {
            let own = STAGES.iter().join(", ");
            format!("cannot run `{element}`: {why}\nRappel's own steps, which cannot be nested, are {own} and rules")
        }),
    }
}
