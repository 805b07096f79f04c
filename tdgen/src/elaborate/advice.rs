//! What to do about the faults that newcomers and TableGen's users make most.

use itertools::Itertools;

use super::names::Space;
use super::scope::Env;
use super::value::Value;
use crate::diagnostics::{Place, Problem, Span};
use crate::model::{Builtin, Expr, MAX_ELEMENTS, Type};
use crate::syntax::ast::{self, ExprKind, Unary, Word};

const DEFINING_KEYWORDS: &str =
    "def class multiclass typeset fn fragment feature type attribute registers source convention";
const BANG_OPERATORS: &str = "add sub mul div shl sra srl and or xor not eq ne lt le gt ge strconcat listconcat cond";

/// For a value of the wrong sort.
pub fn on_sort(wanted: &str, found: &Value) -> Option<&'static str> {
    let is_text = found.datum().is_some_and(|datum| datum.text().is_some());
    Some(match (wanted, found) {
        ("a class", Value::Multiclass(_)) => "a multiclass is expanded with `defm : Name<...>;`",
        ("a multiclass", Value::Class(_)) => "a class is a part of one op: write `def name(...) : Class<...>;`",
        ("an op" | "a type" | "a feature" | "an effect" | "a register", _) if is_text => "remove the quotes",
        ("a string", Value::Op(_) | Value::Fragment(_) | Value::Register(_)) => "put it in quotes",
        ("a value", Value::Op(_) | Value::Fragment(_)) => "apply it to its operands, as in `add(a, b)`",
        ("a list", _) => "write a list, as in `[a, b]`, or a range, as in `0..4`",
        _ => return None,
    })
}

/// For `a + b` on run-time values.
pub fn on_operator(problem: Problem, operator: Builtin) -> Problem {
    let ops = match operator {
        Builtin::Add => "`add(a, b)` or `fadd(a, b)`",
        Builtin::Subtract => "`sub(a, b)` or `fsub(a, b)`",
        Builtin::Multiply => "`mul(a, b)` or `fmul(a, b)`",
        Builtin::Divide => "`udiv(a, b)`, `sdiv(a, b)` or `fdiv(a, b)`",
        Builtin::Remainder => "`urem(a, b)` or `srem(a, b)`",
        Builtin::ShiftLeft => "`shl(a, b)`",
        Builtin::ShiftRight => "`lshr(a, b)` or `ashr(a, b)`",
        Builtin::And | Builtin::Or | Builtin::Xor => "`and(a, b)`, `or(a, b)` or `xor(a, b)`",
        Builtin::Index => "`extract(v, lane)`",
        _ => "a comparison such as `eq(a, b)`, `ult(a, b)` or `slt(a, b)`",
    };
    problem.help(format_args!("operators work at compile time; on run-time values, use {ops}"))
}

/// Puts a better problem in place of that which `!add(a, b)` has raised.
pub fn on_bang(problem: Problem, operator: Unary, operand: &ast::Expr, place: &Place) -> Problem {
    let (Unary::Not, ExprKind::Call { callee, .. }) = (operator, &*operand.kind) else { return problem };
    match callee.word().filter(|name| BANG_OPERATORS.split(' ').contains(&&*name.text) && !problem.is_silent()) {
        Some(name) => place
            .error(format!("there is no operator `!{}`", name.text))
            .help("numbers, strings and lists take infix operators, as in `a + b` and `a == b`; an op takes no `!`"),
        None => problem,
    }
}

/// For a field of TableGen's instructions.
pub fn on_field(name: &str) -> Option<&'static str> {
    Some(match name {
        "isCommutable" | "commutative" => "write `commutative a, b;`",
        "AsmString" | "asm" => "write `asm \"add {d}, {a}, {b}\";`",
        "Pattern" | "means" => "write `means add(a, b);`, which is also the selection pattern",
        "mayLoad" | "mayStore" | "hasSideEffects" => {
            "remove it, as the meaning tells the effects; or write `let effects = [reads, writes];`"
        }
        "Predicates" => "write `let requires = [feature];`",
        "Constraints" => "tie a result in the signature, as in `-> (d: T = a)`, or mark it `early`",
        "AddedComplexity" => "give the op that should win a lower `let cost`",
        "Inst" | "Opcode" | "opcode" | "encoding" => "remove it: the assembler encodes the `asm` text",
        "isBranch" | "isTerminator" => "remove it: an op with a `label` and an `i1` result is a branch",
        _ => return None,
    })
}

/// For a name that looks like a type.
pub fn on_type_name(name: &str) -> Option<String> {
    let (stem, rest) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
    let (most_bits, most_lanes) = (Type::MAX_BITS, Type::MAX_LANES);
    Some(match (stem, rest.trim_end_matches("_t")) {
        ("u" | "ui" | "si" | "int" | "uint" | "I", bits @ ("8" | "16" | "32" | "64")) => {
            format!("write `i{bits}`: a type has no sign, but ops such as `udiv` and `sdiv` have")
        }
        ("bool" | "bit", "") => "write `i1`".to_owned(),
        ("double", "") => "write `f64`".to_owned(),
        ("index" | "iPTR", "") => "write the target's own integer, such as `i64`".to_owned(),
        ("i" | "v", rest) if !rest.is_empty() && name.contains(['i', 'f']) => format!(
            "use an integer of 1 to {most_bits} bits, or f16, bf16, f32 or f64; a vector has 1 to {most_lanes} lanes"
        ),
        _ => return None,
    })
}

/// For a name that is like no other.
pub fn on_unknown(env: &Env, name: &str, spaces: &[Space]) -> String {
    const MAX_LISTED: usize = 12;
    let mut locals = env.local_names().unique().take(MAX_LISTED).map(|name| format!("`{name}`")).collect_vec();
    locals.reverse();
    match spaces {
        [Space::Template] => "define it above this line, or import the dialect that has it".to_owned(),
        [Space::Op, ..] => "`rappel gen docs core` lists the ops of `core`; any other must be defined above".to_owned(),
        _ if name.len() == 1 && name.starts_with(|c: char| c.is_ascii_uppercase()) => {
            format!("declare the type parameter after the name, as in `name<{name}: i32 | i64>`")
        }
        _ if locals.is_empty() => "define it above this line".to_owned(),
        _ => format!("define it first, or use one of the names here: {}", locals.join(", ")),
    }
}

/// Where the text defines the name, if that is after this use.
pub fn later_definition(text: &str, used: &Word) -> Option<Span> {
    let (after, name) = (used.span.range().end, &*used.text);
    let mut starts = text.get(after..)?.match_indices(name).map(|(at, _)| after + at);
    let start = starts.find(|&start| {
        let Some(before) = text[..start].strip_suffix(' ') else { return false };
        let ends_in = |keyword| before.strip_suffix(keyword).is_some_and(|it| it.trim_end_matches(' ').ends_with('\n'));
        (DEFINING_KEYWORDS.split(' ').any(ends_in) || before.ends_with("\nlet"))
            && !text[start + name.len()..].starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_' || c == '{')
    })?;
    Some(Span::new(used.span.file, start, start + name.len()))
}

/// Why an expression without variables has no value.
pub fn no_value(expr: &Expr) -> String {
    match expr {
        Expr::Builtin(Builtin::Range, _) => format!("a range has at most {} elements", Builtin::MAX_RANGE),
        Expr::Builtin(Builtin::WithLanes, _) => format!("a vector has 1 to {} lanes", Type::MAX_LANES),
        Expr::Builtin(Builtin::WithBits | Builtin::Wider, _) => {
            format!("an integer has 1 to {} bits, and a float 16 to 64", Type::MAX_BITS)
        }
        _ => format!(
            "it overflows, divides by zero, asks for what does not exist, or takes more than {MAX_ELEMENTS} elements or characters"
        ),
    }
}
