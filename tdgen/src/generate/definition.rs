//! One op as the reference and an editor show it: as a `def`, with its classes, loops and fragments written out.

use std::ops::Range;

use itertools::{Itertools, Position};

use super::docs::ticked;
use super::notation::Notation;
use crate::model::{Description, Op, Parameter, Port, Signature};

pub fn definition(description: &Description, op: &Op) -> String {
    let (signature, notation) = (&op.signature, Notation::of_op(description, op));
    let mut lines = signature.guards.iter().map(|guard| format!("where {};", notation.expr(guard))).collect_vec();
    lines.extend(op.meaning.iter().map(|meaning| format!("means {}", notation.block(meaning))));
    lines.extend(op.cases.iter().with_position().map(|(position, (guards, meaning))| {
        let test = guards.iter().map(|guard| notation.conjunct(guard)).join(" && ");
        let opening = match position {
            Position::First | Position::Only => format!("if {test}"),
            Position::Middle => format!("else if {test}"),
            Position::Last => "else".to_owned(),
        };
        format!("{opening} {{\n  means {}\n}}", notation.block(meaning).replace('\n', "\n  "))
    }));
    lines.extend(op.asm.iter().map(|asm| format!("asm   {};", notation.expr(asm))));
    let operand = |at: usize| &signature.operands[at].name;
    lines.extend(op.commutative.map(|(a, b)| format!("commutative {}, {};", operand(a), operand(b))));
    let body = match lines.is_empty() {
        true => ";".to_owned(),
        false => format!(" {{\n  {}\n}}", lines.join("\n").replace('\n', "\n  ")),
    };
    format!("def {}{}{body}", op.name, header(description, &notation, signature))
}

fn header(description: &Description, notation: &Notation, signature: &Signature) -> String {
    let in_tuples = |ports: &[Port], tuples: &[Range<usize>], at: usize| {
        let opens = if tuples.iter().any(|tuple| tuple.start == at) { "[" } else { "" };
        let closes = if tuples.iter().any(|tuple| tuple.end == at + 1) { "]" } else { "" };
        format!("{opens}{}{closes}", port(description, notation, signature, &ports[at]))
    };
    let count = signature.operands.len();
    let repeated = (signature.repeated > 1).then(|| count - signature.repeated..count);
    let operand_tuples = signature.operand_tuples.iter().cloned().chain(repeated).collect_vec();
    let parameters = signature.order.iter().map(|parameter| match *parameter {
        Parameter::Operand(at) => in_tuples(&signature.operands, &operand_tuples, at),
        Parameter::Immediate(at) => format!("{}: {}", signature.immediates[at].name, notation.kind(signature, at)),
    });
    let parameters = parameters.chain(signature.variadic.then(|| "...".to_owned())).join(", ");
    let repeats = if signature.repeated > 0 { "..." } else { "" };
    let types = signature.type_parameters.iter().map(|it| format!("{}: {}", it.name, notation.set(&it.set))).join(", ");
    let types = if types.is_empty() { types } else { format!("<{types}>") };
    let results = (0..signature.results.len()).map(|at| in_tuples(&signature.results, &signature.result_tuples, at));
    let results = if signature.results.is_empty() { String::new() } else { format!(" -> ({})", results.format(", ")) };
    format!("{types}({parameters}{repeats}){results}")
}

fn port(description: &Description, notation: &Notation, signature: &Signature, port: &Port) -> String {
    let early = if port.early { "early " } else { "" };
    let place = match (port.fixed, port.class) {
        (Some(register), _) => format!(" in {}", description.registers[register].name),
        (None, Some(class)) => format!(" in {}", description.register_classes[class].name),
        (None, None) => String::new(),
    };
    let tie = port.tied.map(|at| format!(" = {}", signature.operands[at].name)).unwrap_or_default();
    format!("{early}{}: {}{place}{tie}", port.name, notation.expr(&port.ty))
}

/// A few sentences on what its `definition` leaves out.
pub fn facts(description: &Description, op: &Op) -> String {
    let timing = || format!("Cost {}, latency {}, {} bytes.", op.cost, description.latency(op), op.size);
    let listed = |words: &str, list: String| (!list.is_empty()).then(|| format!("{words} {list}."));
    let forms = op.forms.others.iter().map(|form| &description.ops[form.op].name);
    let is_primitive = op.core.is_some() && op.meaning.is_none() && op.library.is_none();
    let sentences = [
        is_primitive.then(|| "Its meaning is built in.".to_owned()),
        listed("It is the C library's", ticked(&op.library)),
        op.asm.is_some().then(timing),
        listed("It requires", ticked(description.feature_names(op.requires))),
        listed("Effects:", op.effects.names().join(", ")),
        listed("Other forms:", ticked(forms)),
        Some(format!("From `{}`.", description.place(op.origin))),
    ];
    sentences.into_iter().flatten().join(" ")
}
