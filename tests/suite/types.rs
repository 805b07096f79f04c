//! Seeded programs that apply every arithmetic op at one element type and lane count. The interpreter is the oracle.

use std::env;

use itertools::{Itertools, iproduct};
use libtest_mimic::{Failed, Trial};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::execution::{self, Expectation};

/// One of each way in which a type can lie in registers.
const SAMPLE: [(&str, u32); 10] = [
    ("i1", 11),
    ("i8", 3),
    ("i13", 1),
    ("i13", 5),
    ("i16", 12),
    ("i64", 3),
    ("i100", 1),
    ("f16", 5),
    ("bf16", 3),
    ("f32", 7),
];

const WIDTHS: [u32; 14] = [1, 2, 7, 8, 13, 16, 24, 32, 33, 64, 65, 100, 127, 128];
const FLOATS: [&str; 4] = ["f16", "bf16", "f32", "f64"];
const LANES: [u32; 8] = [1, 2, 3, 4, 7, 8, 16, 19];

/// `RAPPEL_ALL_TYPES=SEED` takes every width and lane count above.
pub fn trials() -> Vec<Trial> {
    let seed = env::var("RAPPEL_ALL_TYPES").ok().and_then(|seed| seed.parse().ok());
    let elements = WIDTHS.map(|bits| format!("i{bits}")).into_iter().chain(FLOATS.map(String::from));
    let types: Vec<(String, u32)> = match seed {
        Some(_) => iproduct!(elements, LANES).collect(),
        None => SAMPLE.map(|(element, lanes)| (element.into(), lanes)).into(),
    };
    let trial = |(element, lanes): (String, u32)| {
        Trial::test(format!("types/{lanes}x{element}"), move || run(&element, lanes, seed.unwrap_or(0)))
            .with_kind("execution")
    };
    types.into_iter().map(trial).collect()
}

fn run(element: &str, lanes: u32, seed: u64) -> Result<(), Failed> {
    let random =
        ChaCha8Rng::seed_from_u64(seed << 32 | u64::from(lanes << 16) | element.bytes().map(u64::from).sum::<u64>());
    let mut program = Program { random, lanes, lines: Vec::new(), inputs: 0, outputs: 0 };
    match element.strip_prefix('i') {
        Some(bits) => program.integers(bits.parse()?),
        None => program.floats(element),
    }
    let Program { lines, inputs, outputs, .. } = program;
    let memory = |rows, element| format!("memref<{rows}x{lanes}x{element}>");
    let text = format!(
        "// CALL: --seed 1\n// CALL: --seed 2\n!in = {}\n!out = {}\n!real = {}\n\
         func.func @kernel(%in: !in, %out: !out, %real: !real) {{\n{}\nreturn\n}}\n",
        memory(inputs, "i64"),
        memory(outputs, "i64"),
        memory(outputs, "f64"),
        lines.join("\n"),
    );
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{lanes}x{element}.mlir"));
    std::fs::write(&path, &text)?;
    execution::run(&path, &text, Expectation::FromInterpreter)
}

struct Program {
    random: ChaCha8Rng,
    lanes: u32,
    lines: Vec<String>,
    inputs: u32,
    outputs: u32,
}

impl Program {
    fn ty(&self, element: &str) -> String {
        format!("vector<{}x{element}>", self.lanes)
    }

    fn int(&self, bits: u32) -> String {
        self.ty(&format!("i{bits}"))
    }

    fn define(&mut self, text: String) -> String {
        let name = format!("%v{}", self.lines.len());
        self.lines.push(format!("{name} = {text}"));
        name
    }

    fn op(&mut self, name: &str, operands: &[&str], ty: &str) -> String {
        self.define(format!("{name} {} : {ty}", operands.join(", ")))
    }

    fn cast(&mut self, name: &str, value: &str, from: &str, to: &str) -> String {
        if from == to { value.into() } else { self.define(format!("{name} {value} : {from} to {to}")) }
    }

    fn resize(&mut self, value: &str, from: u32, to: u32, extend: &str) -> String {
        self.cast(if to < from { "arith.trunci" } else { extend }, value, &self.int(from), &self.int(to))
    }

    fn constant(&mut self, value: i128, bits: u32) -> String {
        let unsigned = (value as u128) << (128 - bits) >> (128 - bits);
        self.define(format!("arith.constant dense<{unsigned}> : {}", self.int(bits)))
    }

    fn select(&mut self, condition: &str, yes: &str, no: &str, ty: &str) -> String {
        self.op("arith.select", &[condition, yes, no], &format!("{}, {ty}", self.int(1)))
    }

    fn row(&mut self, buffer: &str, row: u32) -> String {
        let [row, first] = [row, 0].map(|index| self.define(format!("arith.constant {index} : index")));
        format!("%{buffer}[{row}, {first}] : !{buffer}")
    }

    fn input(&mut self, bits: u32) -> String {
        let row = self.row("in", self.inputs);
        self.inputs += 1;
        let low = self.define(format!("vector.load {row}, {}", self.int(64)));
        if bits <= 64 {
            return self.resize(&low, 64, bits, "");
        }
        let (low, high) = (self.resize(&low, 64, bits, "arith.extsi"), self.input(64));
        let (high, shift) = (self.resize(&high, 64, bits, "arith.extui"), self.constant(64, bits));
        let high = self.op("arith.shli", &[&high, &shift], &self.int(bits));
        self.op("arith.xori", &[&low, &high], &self.int(bits))
    }

    fn store(&mut self, buffer: &str, value: &str, element: &str) {
        let (row, ty) = (self.row(buffer, self.outputs), self.ty(element));
        self.outputs += 1;
        self.lines.push(format!("vector.store {value}, {row}, {ty}"));
    }

    fn output(&mut self, value: &str, bits: u32) {
        let extend = self.pick(&["arith.extui", "arith.extsi"]);
        let low = self.resize(value, bits, 64, extend);
        self.store("out", &low, "i64");
        if bits > 64 {
            let shift = self.constant(64, bits);
            let high = self.op("arith.shrui", &[value, &shift], &self.int(bits));
            self.output_low(&high, bits);
        }
    }

    fn output_low(&mut self, value: &str, bits: u32) {
        let low = self.resize(value, bits, 64, "");
        self.store("out", &low, "i64");
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices.choose(&mut self.random).expect("there is a choice").clone()
    }

    fn edge(&mut self, bits: u32) -> i128 {
        let (bit, any) = (1_i128 << self.random.random_range(0..bits), self.random.random());
        self.pick(&[0, 1, -1, bit, bit.wrapping_sub(1), bit.wrapping_neg(), -1 << (bits - 1), !(-1 << (bits - 1)), any])
    }

    fn integers(&mut self, bits: u32) {
        let arithmetic = "addi subi muli andi ori xori minui maxui minsi maxsi shli shrui shrsi divui remui divsi remsi \
                          mului_extended mulsi_extended";
        let others = "absi ctlz cttz ctpop eq ne ult ule slt sle through move";
        let reductions = "add mul and or xor minui maxui minsi maxsi";
        let inputs: Vec<String> = (0..3).map(|_| self.input(bits)).collect();
        let mut values = inputs.clone();
        for name in
            [arithmetic, others, arithmetic, others, reductions].iter().flat_map(|names| names.split_whitespace())
        {
            // Recent values make the nests that rules match, and inputs keep them from all going to zero.
            let pool = [&inputs[..], &values[values.len() - 3..]].concat();
            let (a, edge) = (self.pick(&pool), self.edge(bits));
            let b = if self.random.random_bool(0.4) { self.constant(edge, bits) } else { self.pick(&pool) };
            let is_reduction =
                values.len() >= inputs.len() + 2 * [arithmetic, others].join(" ").split_whitespace().count();
            let result =
                if is_reduction { self.reduction(name, &a, bits) } else { self.integer_op(name, &a, &b, bits) };
            self.output(&result, bits);
            values.push(result);
        }
    }

    fn reduction(&mut self, kind: &str, a: &str, bits: u32) -> String {
        let scalar = self.define(format!("vector.reduction <{kind}>, {a} : {} into i{bits}", self.int(bits)));
        self.cast("vector.broadcast", &scalar, &format!("i{bits}"), &self.int(bits))
    }

    fn integer_op(&mut self, name: &str, a: &str, b: &str, bits: u32) -> String {
        let (ty, arith) = (self.int(bits), format!("arith.{name}"));
        match name {
            "absi" | "ctlz" | "cttz" | "ctpop" => self.op(&format!("math.{name}"), &[a], &ty),
            "eq" | "ne" | "ult" | "ule" | "slt" | "sle" => {
                let condition = self.op("arith.cmpi", &[name, a, b], &ty);
                self.output(&condition, 1);
                self.select(&condition, b, a, &ty)
            }
            "shli" | "shrui" | "shrsi" => {
                let (width, zero) = (self.constant((bits - 1).into(), bits), self.constant(0, bits));
                let amount = self.op("arith.andi", &[b, if bits == 1 { &zero } else { &width }], &ty);
                self.op(&arith, &[a, &amount], &ty)
            }
            "divsi" | "remsi" if bits == 1 => a.into(),
            "divui" | "remui" | "divsi" | "remsi" => {
                let [zero, one, ones] = [0, 1, -1].map(|value| self.constant(value, bits));
                let [is_zero, is_ones] = [zero, ones].map(|bad| self.op("arith.cmpi", &["eq", b, &bad], &ty));
                let is_bad = self.op("arith.ori", &[&is_zero, &is_ones], &self.int(1));
                let divisor = self.select(&is_bad, &one, b, &ty);
                self.op(&arith, &[a, &divisor], &ty)
            }
            "mului_extended" | "mulsi_extended" => {
                let high = format!("%v{}", self.lines.len());
                self.lines.push(format!("{high}_low, {high} = {arith} {a}, {b} : {ty}"));
                high
            }
            "through" => {
                let (other, extend) = (self.pick(&WIDTHS), self.pick(&["arith.extui", "arith.extsi"]));
                let there = self.resize(a, bits, other, extend);
                self.resize(&there, other, bits, extend)
            }
            "move" => self.moved(a, b, bits),
            _ => self.op(&arith, &[a, b], &ty),
        }
    }

    /// Shuffles two vectors as lanes of another width.
    fn moved(&mut self, a: &str, b: &str, bits: u32) -> String {
        let size = bits * self.lanes;
        let width =
            self.pick(&(1..=128).filter(|width| size.is_multiple_of(*width) && size / width <= 64).collect_vec());
        let (ty, lanes, other) = (self.int(bits), size / width, format!("vector<{}xi{width}>", size / width));
        let [a, b] = [a, b].map(|value| self.cast("vector.bitcast", value, &ty, &other));
        let picks = (0..lanes).map(|_| self.random.random_range(0..2 * lanes)).join(", ");
        let shuffled = self.define(format!("vector.shuffle {a}, {b} [{picks}] : {other}, {other}"));
        self.cast("vector.bitcast", &shuffled, &other, &ty)
    }

    fn floats(&mut self, element: &str) {
        let (ty, wide) = (self.ty(element), self.ty("f64"));
        let mut inputs = Vec::new();
        for (bits, convert) in iproduct!([3, 8, 32, 64, 100], ["arith.sitofp", "arith.uitofp"]) {
            let integer = self.input(bits);
            inputs.push(self.cast(convert, &integer, &self.int(bits), &ty));
        }
        let mut values = inputs.clone();
        let small = &inputs[..4];
        let thirds = self.op("arith.constant", &["dense<0.3333>"], &wide);
        for (input, (bits, convert)) in
            iproduct!(small, [(9, "arith.fptosi"), (64, "arith.fptoui"), (128, "arith.fptosi")])
        {
            let exact = self.cast("arith.extf", input, &ty, &wide);
            let third = self.op("arith.mulf", &[&exact, &thirds], &wide);
            values.push(self.cast("arith.truncf", &third, &wide, &ty));
            let positive = self.op("math.absf", &[&values[values.len() - 1]], &ty);
            let whole = self.cast(convert, &positive, &ty, &self.int(bits));
            self.output(&whole, bits);
        }
        let binary = "addf subf mulf divf remf minimumf maximumf minnumf maxnumf"
            .split(' ')
            .map(|name| (format!("arith.{name}"), 2));
        let unary = "absf sqrt floor ceil trunc round roundeven".split(' ').map(|name| (format!("math.{name}"), 1));
        for (name, count) in
            binary.chain(unary).chain([("math.fma".into(), 3), ("arith.negf".into(), 1)]).cycle().take(36)
        {
            let operands: Vec<String> = (0..count).map(|_| self.pick(&values)).collect();
            values.push(self.op(&name, &operands.iter().map(String::as_str).collect_vec(), &ty));
        }
        for predicate in "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno".split(' ') {
            let (a, b, sign) = (self.pick(&values), self.pick(&values), self.pick(&inputs));
            let condition = self.op("arith.cmpf", &[predicate, &a, &b], &ty);
            let signed = self.op("math.copysign", &[&b, &sign], &ty);
            values.push(self.select(&condition, &a, &signed, &ty));
        }
        for value in values {
            let exact = self.cast("arith.extf", &value, &ty, &wide);
            self.store("real", &exact, "f64");
        }
    }
}
