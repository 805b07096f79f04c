//! `gen docs`: a description's reference manual in Markdown: its features, registers and ops, and what is legal.

use itertools::Itertools;

use super::definition::{definition, facts};
use super::legalize::legal_instances;
use super::notation::Notation;
use super::sample::sample_assembly;
use crate::model::{Description, DialectId, Op, OpId, Port, RegisterClass, Statics, Type};
use crate::selection::Coverage;

/// How many of an instruction's choices of types are spelled out.
const MAX_SAMPLES: usize = 16;

pub fn docs(description: &Description) -> String {
    let dialects = description.dialects.keys().rev().collect_vec();
    let title = dialects.first().map_or("", |&id| &description.dialects[id].name);
    let mut parts = vec![format!("# `{title}` reference")];
    parts.extend(features(description));
    parts.extend(registers(description));
    parts.extend(legality(description));
    parts.extend(dialects.into_iter().flat_map(|id| dialect(description, id)));
    parts.extend(functions(description));
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n") + "\n"
}

/// Without rows there is no table, and no heading.
fn table<const N: usize>(heading: &str, columns: [&str; N], rows: impl Iterator<Item = [String; N]>) -> Vec<String> {
    let cell = |text: &String| text.replace('|', "\\|").replace('\n', " ");
    let rows = rows.map(|row| format!("| {} |", row.iter().map(cell).join(" | "))).join("\n");
    match rows.is_empty() {
        true => Vec::new(),
        false => vec![heading.to_owned(), format!("| {} |\n{}|\n{rows}", columns.join(" | "), "|---".repeat(N))],
    }
}

pub(super) fn ticked(names: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).join(", ")
}

fn features(description: &Description) -> Vec<String> {
    let rows = description.features.iter().map(|feature| {
        let has_it = |features| description.feature_names(features).contains(&&*feature.name);
        let targets = description.targets.iter().filter(|target| has_it(target.features));
        [ticked([&feature.name]), ticked(targets.map(|target| &target.name)), feature.doc.clone()]
    });
    table("## Features", ["feature", "on for", "what it is"], rows)
}

fn registers(description: &Description) -> Vec<String> {
    let row = |class: &RegisterClass| {
        let members = class.members.iter().map(|&id| &description.registers[id]);
        let reserved = members.clone().filter(|register| register.reserved);
        let types = ticked(class.types.iter().map(|&ty| description.type_name(ty)));
        [ticked([&class.name]), runs(members.map(|it| &*it.name)), runs(reserved.map(|it| &*it.name)), types]
    };
    table("## Registers", ["class", "registers", "reserved", "types"], description.register_classes.values().map(row))
}

/// `x0..=x30, sp`
fn runs<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let follows = |last: &str, next: &str| {
        let stem = last.trim_end_matches(|c: char| c.is_ascii_digit());
        last[stem.len()..].parse().is_ok_and(|number: u32| next == format!("{stem}{}", u64::from(number) + 1))
    };
    let runs =
        names.map(|name| (name, name)).coalesce(|a, b| if follows(a.1, b.0) { Ok((a.0, b.1)) } else { Err((a, b)) });
    ticked(runs.map(|(first, last)| if first == last { first.to_owned() } else { format!("{first}..={last}") }))
}

fn legality(description: &Description) -> Vec<String> {
    let Some(target) = description.target() else { return Vec::new() };
    let types: Vec<Type> = description.register_types().unique().collect();
    let coverage = Coverage::new(description);
    let fallbacks = description.rows_in_force().into_group_map_by(|row| row.op);
    let portable =
        description.ops.iter().filter(|(_, op)| !description.is_machine(op.dialect) && !op.signature.variadic);
    let rows = portable.filter_map(|(id, op)| {
        let legal = legal_instances(description, &coverage, id, &types);
        let actions = fallbacks.get(&id).into_iter().flatten().map(|row| row.action.name());
        let actions = actions.unique().join(", ");
        let name = format!("[`{}`](#{})", description.op_name(id), anchor(description, id));
        let parameters = op.signature.type_parameters.iter().map(|parameter| &parameter.name).join(" ");
        (!legal.is_empty() || !actions.is_empty()).then(|| [name, parameters, legal.join(", "), actions])
    });
    let heading = format!(
        "## Legality on `{}`\n\nInstructions cover an op at the types listed, which stand for its type parameters. At any \
         others it is legalized as the last column says; `rappel gen legalize` gives those rows in full.",
        target.name
    );
    table(&heading, ["op", "parameters", "legal at", "otherwise"], rows)
}

/// Those that the meanings and texts above may call.
fn functions(description: &Description) -> Vec<String> {
    let lines = description.functions.values().map(|function| {
        let body = Notation::new(description, &function.parameters, &[]).expr(&function.body);
        format!("fn {}({}) = {body};", function.name, function.parameters.join(", "))
    });
    vec!["## Functions".to_owned(), format!("```tdl\n{}\n```", lines.format("\n"))]
}

/// As Markdown renderers derive it from the op's heading.
fn anchor(description: &Description, op: OpId) -> String {
    description.op_name(op).replace('.', "")
}

fn dialect(description: &Description, id: DialectId) -> Vec<String> {
    let dialect = &description.dialects[id];
    let mut parts = vec![format!("## Dialect `{}`", dialect.name)];
    if !dialect.imports.is_empty() {
        parts.push(format!("It imports {}.", ticked(dialect.imports.iter().map(|&it| &description.dialects[it].name))));
    }
    let types = description.types.values().filter(|def| def.dialect == id).map(|def| {
        let names = def.parameters.iter().map(|parameter| parameter.0.clone()).collect_vec();
        let parameters =
            def.parameters.iter().zip(&def.listed).map(|((name, low, high), listed)| match listed.is_empty() {
                true => format!("{name}: imm<{low}..={high}>"),
                false => format!("{name}: {}", listed.iter().map(|&ty| description.type_name(ty)).join(" | ")),
            });
        let representation = Notation::new(description, &names, &[]).expr(&def.representation);
        [ticked([&def.name]), ticked(parameters), ticked([representation])]
    });
    parts.extend(table("", ["type", "parameters", "represented by"], types));
    let attributes = description.attributes.values().filter(|def| def.dialect == id);
    parts.extend(table("", ["attribute", "cases"], attributes.map(|def| [ticked([&def.name]), ticked(&def.cases)])));
    let written = description.ops.iter().filter(|(_, op)| op.dialect == id && op.forms.original.is_none());
    for (id, op) in written {
        parts.extend([format!("### `{}`", description.op_name(id)), op.doc.clone()]);
        parts.extend([format!("```tdl\n{}\n```", definition(description, op)), facts(description, op)]);
        parts.extend(samples(description, op));
    }
    parts
}

fn samples(description: &Description, op: &Op) -> Vec<String> {
    let row = |statics: &Statics| {
        let assembly = sample_assembly(description, op, statics).filter(|text| !text.is_empty())?;
        let types = |ports: &[Port]| {
            ports
                .iter()
                .filter_map(|port| port.ty.ty(description, statics))
                .map(|ty| description.type_name(ty))
                .join(", ")
        };
        let lines = assembly.lines().map(|line| format!("`{}`", line.trim())).join("<br>");
        Some([types(&op.signature.operands), types(&op.signature.results), lines])
    };
    let instances = op.signature.instances(description).unwrap_or_default();
    table("", ["operands", "results", "for example"], instances.iter().filter_map(row).take(MAX_SAMPLES))
}
