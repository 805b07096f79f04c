//! Holds the statements of `dialects/upstream` against MLIR's own constant folder, wherever they define a result.

use std::fmt::Write as _;
use std::io::Write as _;
use std::process::Command;

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tdgen::model::{Datum, Immediate, OpId, Scalar, Statics, Type};
use tdgen::semantics::{Concrete, Nowhere, Routine, compute_lane, convert_float};

use super::UPSTREAM;
use crate::formula::ones;
use crate::solve::awkward;

const INDEX_PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const ROUNDS: usize = 150;

struct Case {
    name: String,
    /// A function that returns the bits of one result.
    text: String,
    ty: Type,
    expected: u128,
}

/// The folder takes no notice of flags, so they stay off.
fn attribute(immediate: &Immediate, random: &mut ChaCha8Rng) -> (i128, String) {
    let value = random.random_range(immediate.bounds(&UPSTREAM, &Statics::default()).unwrap());
    match &*immediate.name {
        "predicate" => (value, format!("predicate = {value} : i64")),
        "roundingmode" => (value, format!("roundingmode = {value} : i32")),
        "pred" => (value, format!("pred = #index<cmp_predicate {}>", INDEX_PREDICATES[value as usize])),
        _ => (0, String::new()),
    }
}

fn case(op: OpId, name: &str, random: &mut ChaCha8Rng) -> Option<Case> {
    let (signature, mut statics) = (&UPSTREAM.ops[op].signature, Statics::default());
    let types =
        [Scalar::Int(1), Scalar::Int(8), Scalar::Int(32), Scalar::Int(64), Scalar::F16, Scalar::F32, Scalar::F64];
    for parameter in &signature.type_parameters {
        let fitting = types.map(Type::scalar).into_iter().filter(|&ty| parameter.set.contains(ty)).collect_vec();
        statics.set(parameter.slot, Datum::Type(*fitting.choose(random)?));
    }
    let types: Vec<Type> = signature.ports().map(|port| port.ty.ty(&UPSTREAM, &statics)).collect::<Option<_>>()?;
    let (operands, results) = types.split_at(signature.operands.len());
    let is_cast = name.starts_with("arith.index_cast") || name.starts_with("index.cast");
    let is_index = |at: usize| {
        types[at] == Type::I64 && if is_cast { at == 0 || types[0] != Type::I64 } else { name.starts_with("index.") }
    };
    let spelled =
        (0..types.len()).map(|at| if is_index(at) { "index".to_owned() } else { types[at].to_string() }).collect_vec();
    // An `index` folds only where its width makes no difference.
    let mut draw = |(at, ty): (usize, &Type)| {
        if is_index(at) { Type::I8.signed(awkward(8, random) as i128) as u128 } else { awkward(ty.bits(), random) }
    };
    let values = operands.iter().enumerate().map(|it| Concrete::from_bits(*it.1, draw(it))).collect_vec();
    // What a signalling NaN gives is left open, and the folder takes the angle of the origin for a NaN.
    let magnitude = |value: &Concrete| value.lanes[0].map_or(0, |bits| bits & ones(value.ty.bits() - 1));
    let is_signalling = |value: &Concrete| {
        let quiet = convert_float(Type::F64, value.ty, f64::NAN.to_bits().into()) & ones(value.ty.bits() - 1);
        let infinity = convert_float(Type::F64, value.ty, f64::INFINITY.to_bits().into());
        value.ty.is_float() && (infinity + 1..quiet).contains(&magnitude(value))
    };
    if values.iter().any(is_signalling) || name == "math.atan2" && values.iter().all(|it| magnitude(it) == 0) {
        return None;
    }
    let (immediates, attributes): (Vec<_>, Vec<_>) =
        signature.immediates.iter().map(|it| attribute(it, random)).unzip();
    let routine =
        Routine::new(&UPSTREAM, op, operands, &immediates.into_iter().map(Datum::Int).collect_vec(), results).ok()?;
    let at = random.random_range(0..results.len());
    let (ty, expected) = (results[at], routine.run(&mut Nowhere, values.clone()).ok()?[at].lanes[0].ok()?);

    let (inputs, outputs) = spelled.split_at(operands.len());
    let bits_type = if ty.is_float() { ty.as_int().to_string() } else { outputs[at].clone() };
    let mut text = format!("() -> {bits_type} {{\n");
    for (at, value) in values.iter().enumerate() {
        let bits = value.lanes[0].ok()?;
        let literal =
            if value.ty.is_float() { format!("{bits:#x}") } else { value.ty.signed(bits as i128).to_string() };
        writeln!(text, "%a{at} = arith.constant {literal} : {}", inputs[at]).unwrap();
    }
    let (names, attributes) = ((0..values.len()).map(|at| format!("%a{at}")).join(", "), attributes.concat());
    let types = format!("({}) -> ({})", inputs.join(", "), outputs.join(", "));
    writeln!(text, "%r:{} = \"{name}\"({names}) {{{attributes}}} : {types}", results.len()).unwrap();
    text += &match ty.is_float() {
        true => format!("%bits = arith.bitcast %r#{at} : {ty} to {bits_type}\nreturn %bits : {bits_type}\n}}\n"),
        false => format!("return %r#{at} : {bits_type}\n}}\n"),
    };
    Some(Case { name: name.to_owned(), text, ty, expected })
}

/// The constant of a function that holds nothing else.
fn folded(function: &str) -> Option<i128> {
    let [line] = function.lines().filter(|line| line.contains(" = ")).collect_vec()[..] else { return None };
    let word = line.split_once(".constant ")?.1.split(' ').next()?;
    word.parse().ok().or(word.parse::<bool>().ok().map(i128::from))
}

#[test]
fn the_statements_agree_with_the_folder() {
    let mut random = ChaCha8Rng::seed_from_u64(4);
    let names =
        UPSTREAM.ops.iter().filter_map(|(id, op)| Some((id, op.name.strip_prefix("mlir_")?.replacen('_', ".", 1))));
    let names =
        names.filter(|(_, name)| ["arith.", "index.", "math."].iter().any(|it| name.starts_with(it))).collect_vec();
    let cases =
        names.iter().flat_map(|it| [it; ROUNDS]).filter_map(|(op, name)| case(*op, name, &mut random)).collect_vec();
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(
        cases.iter().enumerate().map(|(at, case)| format!("func.func @f{at}{}", case.text)).join("").as_bytes(),
    )
    .unwrap();
    let mut folder = Command::new(concat!(env!("MLIR_SYS_220_PREFIX"), "/bin/mlir-opt"));
    let output = folder.arg("--canonicalize").arg(file.path()).output().unwrap();
    assert!(output.status.success(), "{:.2000}", String::from_utf8_lossy(&output.stderr));

    let text = String::from_utf8(output.stdout).unwrap();
    let results = cases
        .iter()
        .zip_eq(text.split("func.func").skip(1))
        .filter_map(|(case, it)| Some((case, case.ty.unsigned(folded(it)?))));
    let results = results.collect_vec();
    let agrees = |case: &Case, found: u128| {
        let is_nan = |bits| {
            case.ty.is_float() && compute_lane(tdgen::model::CoreOp::Feq, case.ty, Type::I1, [bits; 3]) == Some(0)
        };
        // Two libraries may differ in the last bit.
        let slack = u128::from(
            case.ty.is_float()
                && UPSTREAM
                    .ops
                    .values()
                    .any(|op| case.name.strip_prefix("math.") == op.library.as_deref() && op.library.is_some()),
        );
        found.abs_diff(case.expected) <= slack || is_nan(found) && is_nan(case.expected)
    };
    let wrong = results.iter().filter(|(case, found)| !agrees(case, *found)).unique_by(|(case, _)| &case.name);
    let wrong =
        wrong.map(|(case, found)| format!("{}gives {found:#x}, not {:#x}", case.text, case.expected)).join("\n");
    assert!(wrong.is_empty(), "{wrong}");
    let unfolded = names.iter().map(|it| &*it.1).filter(|name| results.iter().all(|(case, _)| case.name != *name));
    let unfolded = unfolded.collect_vec();
    assert!(unfolded.len() * 10 < names.len(), "upstream folds too few ops, and none of {unfolded:?}");
    println!("never folded: {unfolded:?}");
}
