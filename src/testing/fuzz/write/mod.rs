//! Writes a recipe as a function in upstream MLIR that has no undefined behaviour, and whose every bit of output is fixed.
//!
//! This file keeps the values that steps choose their operands from. The others each write some kinds of steps.

mod control;
mod floats;
mod flow;
mod idioms;
mod integers;
mod lanes;
mod memory;

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::rc::Rc;

use fastrand::Rng;
use itertools::Itertools;
pub use memory::{Buffer, DATA, Role};
use tdgen::Description;
use tdgen::model::{CoreOp, Scalar, Type};

use self::memory::{Index, Memory};
use super::recipe::{Kind, Recipe, Step};
use crate::testing::values::{self, Tolerance, one_in, pick};

/// What a program must know of its target to have only one right result there.
pub struct Latitude {
    pub is_gpu: bool,
    /// Whether a buffer may be accessed as several types at no great cost.
    puns: bool,
    flushes: bool,
    /// The ops that some instruction only approximates.
    inexact: Vec<CoreOp>,
}

impl Latitude {
    pub fn of(description: &Description) -> Latitude {
        let ops = description.ops.iter().filter(|&(id, _)| description.is_available(id));
        let root =
            |op: &tdgen::model::Op| description.ops[op.meaning.as_ref()?.results.first()?.application()?.op].core;
        // An instruction that only rules build stands for no op of a program.
        let mut direct = Vec::new();
        for (core, op) in ops.filter_map(|(_, op)| Some((root(op)?, op))) {
            let instances = op.signature.instances(description).into_iter().flatten();
            direct.extend(instances.map(|statics| (core, Tolerance::of(description, op, &statics))));
        }
        Latitude {
            is_gpu: description.gpu().is_some(),
            puns: !description.has_logical_pointers(),
            flushes: direct.iter().any(|(_, tolerance)| tolerance.flushes),
            inexact: direct.iter().filter(|(_, it)| it.ulps.is_some()).map(|&(op, _)| op).unique().collect(),
        }
    }
}

pub struct Written {
    /// Aliases for the types of the buffers, which must stand at the top of the file.
    pub aliases: String,
    /// `@program{seed}`, which takes the buffers, and the functions that it calls.
    pub functions: String,
    pub buffers: Vec<Buffer>,
}

#[derive(Clone)]
struct Value {
    name: Rc<str>,
    ty: Type,
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)
    }
}

struct Kept {
    value: Value,
    /// It stays the same when other steps are taken away.
    id: u64,
    is_used: bool,
}

/// What is in reach at one place of a function.
#[derive(Default)]
struct Scope {
    values: Vec<Kept>,
    indices: Vec<Index>,
    locals: Vec<Memory>,
}

struct Writer<'a> {
    latitude: &'a Latitude,
    recipe: &'a Recipe,
    /// The few lane counts and integers that this program works with, so that its values fit together.
    lanes: [u32; 2],
    widths: [u32; 3],
    reals: [Scalar; 2],
    /// The running step's.
    random: Rng,
    is_alone: bool,
    scope: Scope,
    buffers: BTreeMap<Role, Buffer>,
    /// Those that the function at hand has used.
    used: Vec<Role>,
    text: String,
    functions: String,
    names: u32,
    depth: usize,
    loops: u32,
}

pub fn program(latitude: &Latitude, recipe: &Recipe) -> Written {
    let mut random = Rng::with_seed(!recipe.seed).fork();
    let (most_lanes, most_bits) = if latitude.is_gpu { (16, 160) } else { (32, 640) };
    let counts = [1, 1, 1, 1, 1, 2, 2, 3, 4, 4, 4, 5, 7, 8, 8, 8, 12, 16, 16, 19, 32];
    let lanes = [(); 2].map(|()| pick(&mut random, &counts).min(most_lanes));
    let usual = [8, 8, 8, 16, 16, 16, 32, 32, 32, 32, 64, 64].iter().cycle().take(36);
    let widths = usual.chain(&[1, 1, 2, 7, 13, 24, 33, 48, 65, 100, 127, 128]).copied();
    let most = lanes[0].max(lanes[1]);
    let widths = widths.filter(|&bits| bits * most <= most_bits && (bits <= 64 || most <= 3)).collect_vec();
    let reals = [Scalar::F16, Scalar::BF16, Scalar::F32, Scalar::F32, Scalar::F32, Scalar::F64, Scalar::F64];
    let mut writer = Writer {
        latitude,
        recipe,
        lanes,
        widths: [(); 3].map(|()| pick(&mut random, &widths)),
        reals: [(); 2].map(|()| pick(&mut random, &reals)),
        random,
        is_alone: false,
        scope: Scope::default(),
        buffers: BTreeMap::new(),
        used: Vec::new(),
        text: String::new(),
        functions: String::new(),
        names: 0,
        depth: 1,
        loops: 0,
    };
    writer.region(|writer| writer.steps(&recipe.steps));
    let buffers = writer.buffers.into_values().collect_vec();
    let parameters = buffers.iter().map(|it| format!("{}: {}", it.memory.name, it.memory.ty)).join(", ");
    let head = format!("func.func private @program{}({parameters}) attributes {{no_inline}}", recipe.seed);
    let alias = |it: &Buffer| format!("{} = memref<{}x{}>\n", it.memory.ty, it.len, it.memory.element);
    let functions = format!("{}{head} {{\n{}  return\n}}\n", writer.functions, writer.text);
    Written { aliases: buffers.iter().map(alias).collect(), functions, buffers }
}

/// As MLIR spells it.
fn name(ty: Type) -> String {
    if ty.is_vector() { format!("vector<{}x{}>", ty.lanes, ty.lane()) } else { ty.to_string() }
}

fn with_bits(ty: Type, bits: u32) -> Type {
    ty.with_element(Scalar::Int(bits.clamp(1, Type::MAX_BITS) as u8))
}

impl Writer<'_> {
    fn steps<'s>(&mut self, steps: impl IntoIterator<Item = &'s Step>) {
        for step in steps {
            let was_alone = std::mem::replace(&mut self.is_alone, step.is_alone);
            self.seeded(step.seed, |writer| writer.step(step));
            self.is_alone = was_alone;
        }
    }

    fn step(&mut self, step: &Step) {
        let results = match step.kind {
            Kind::Integer => vec![self.integer()],
            Kind::Division => vec![self.division()],
            Kind::Idiom => vec![self.idiom()],
            Kind::Float => vec![self.float()],
            Kind::Conversion => vec![self.conversion()],
            Kind::Lanes => vec![self.move_lanes()],
            Kind::Load => self.load_step(),
            Kind::Store => self.store_step(),
            Kind::Local => self.local(),
            Kind::Flow => vec![self.flow()],
            Kind::If => self.choice(&step.body),
            Kind::Switch => self.switch(&step.body),
            Kind::For => self.counted_loop(&step.body),
            Kind::While => self.open_loop(&step.body),
            Kind::Call => self.call(&step.body),
        };
        results.into_iter().for_each(|value| self.keep(value));
    }

    /// Runs `write` on other random numbers, so that what follows does not depend on how many it takes.
    fn seeded<T>(&mut self, seed: u64, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.random, Rng::with_seed(seed));
        let result = write(self);
        self.random = outer;
        result
    }

    /// What `write` keeps is out of reach afterwards, and is stored if nothing has used it.
    fn region<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let Scope { values, indices, locals } = &self.scope;
        let before = (values.len(), indices.len(), locals.len());
        let result = write(self);
        for kept in self.scope.values.split_off(before.0) {
            if !kept.is_used || self.recipe.hoards || kept.id.is_multiple_of(4) {
                self.seeded(kept.id, |writer| writer.output(&kept.value));
            }
        }
        self.scope.indices.truncate(before.1);
        self.scope.locals.truncate(before.2);
        result
    }

    fn keep(&mut self, value: Value) {
        self.scope.values.push(Kept { value, id: self.random.u64(..), is_used: false });
    }

    /// Taking other values away does not change which one wins. One that nothing has used is favoured.
    fn choose(&mut self, fits: impl Fn(Type) -> bool) -> Option<Value> {
        let key = self.random.u64(..);
        let score = |kept: &&mut Kept| Rng::with_seed(key ^ kept.id).u64(..) >> if kept.is_used { 1 } else { 0 };
        let kept = self.scope.values.iter_mut().filter(|it| !self.is_alone && fits(it.value.ty)).max_by_key(score)?;
        kept.is_used = true;
        Some(kept.value.clone())
    }

    /// An earlier value, converted if need be, or else one from memory.
    fn operand(&mut self, ty: Type) -> Value {
        let seed = self.random.u64(..);
        self.seeded(seed, |writer| {
            let (is_new, is_converted) = (writer.one_in(5), writer.one_in(2));
            let own = if is_new { None } else { writer.choose(|it| it == ty) };
            let is_near = |it: Type| is_converted && (it.lanes == ty.lanes || !ty.is_vector());
            match own.or_else(|| writer.choose(is_near)) {
                Some(value) if value.ty.lanes != ty.lanes => {
                    let scalar = writer.scalar_of(&value);
                    writer.convert(&scalar, ty)
                }
                Some(value) => writer.convert(&value, ty),
                None => writer.load(ty),
            }
        })
    }

    fn operands<const N: usize>(&mut self, ty: Type) -> [Value; N] {
        [(); N].map(|()| self.operand(ty))
    }

    /// Often a constant, or one number in all lanes.
    fn second(&mut self, ty: Type) -> Value {
        match self.random.u8(..16) {
            0..=4 => self.random_constant(ty, |random| values::lane(random, ty) as i128),
            5 => {
                let scalar = self.operand(ty.lane());
                self.broadcast(&scalar, ty.lanes)
            }
            _ => self.operand(ty),
        }
    }

    fn one_in(&mut self, count: u32) -> bool {
        one_in(&mut self.random, count)
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        pick(&mut self.random, choices)
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        self.pick(&words.split_whitespace().collect_vec())
    }

    fn lane_count(&mut self) -> u32 {
        let is_other = self.one_in(5);
        self.lanes[usize::from(is_other)]
    }

    fn int_type(&mut self) -> Type {
        let [first, second, third] = self.widths;
        let bits = self.pick(&[first, first, first, second, second, third]);
        with_bits(Type::I1.with_lanes(self.lane_count()), bits)
    }

    fn float_type(&mut self) -> Type {
        let [first, second] = self.reals;
        let ty = Type { element: self.pick(&[first, first, second]), lanes: self.lane_count() };
        ty.with_lanes(ty.lanes.min(if self.latitude.is_gpu { 5 } else { 19 }))
    }

    fn any_type(&mut self) -> Type {
        match self.random.u8(..8) {
            0 | 1 => self.float_type(),
            2 => Type::I1.with_lanes(self.lane_count()),
            _ => self.int_type(),
        }
    }

    fn line(&mut self, text: impl fmt::Display) {
        _ = writeln!(self.text, "{:indent$}{text}", "", indent = 2 * self.depth);
    }

    fn fresh(&mut self, ty: Type) -> Value {
        self.names += 1;
        Value { name: format!("%v{}", self.names).into(), ty }
    }

    fn define(&mut self, ty: Type, text: impl fmt::Display) -> Value {
        let value = self.fresh(ty);
        self.line(format_args!("{value} = {text}"));
        value
    }

    /// An op whose operands and result have one type. Without a dialect, it is of `arith`.
    fn op(&mut self, op: &str, operands: &[&Value]) -> Value {
        let (ty, dialect) = (operands[0].ty, if op.contains('.') { "" } else { "arith." });
        self.define(ty, format_args!("{dialect}{op} {} : {}", operands.iter().join(", "), name(ty)))
    }

    fn with_constant(&mut self, op: &str, a: &Value, b: i128) -> Value {
        let b = self.constant(a.ty, b);
        self.op(op, &[a, &b])
    }

    fn cast(&mut self, op: &str, value: &Value, ty: Type) -> Value {
        match value.ty == ty {
            true => value.clone(),
            false => self.define(ty, format_args!("{op} {value} : {} to {}", name(value.ty), name(ty))),
        }
    }

    /// Of a float, the bits.
    fn constant(&mut self, ty: Type, value: i128) -> Value {
        self.constants(ty, &[value])
    }

    fn constants(&mut self, ty: Type, lanes: &[i128]) -> Value {
        let spell = |&lane: &i128| format!("{:#x}", ty.unsigned(lane));
        let lanes = match lanes {
            [lane] if !ty.is_vector() => spell(lane),
            [lane] => format!("dense<{}>", spell(lane)),
            _ => format!("dense<[{}]>", lanes.iter().map(spell).join(", ")),
        };
        self.define(ty, format_args!("arith.constant {lanes} : {}", name(ty)))
    }

    /// Mostly the same in all lanes.
    fn random_constant(&mut self, ty: Type, mut draw: impl FnMut(&mut Rng) -> i128) -> Value {
        let count = if self.one_in(4) { ty.lanes } else { 1 };
        let lanes = (0..count).map(|_| draw(&mut self.random)).collect_vec();
        let constant = self.constants(ty, &lanes);
        self.tidy(constant)
    }

    fn compare(&mut self, predicate: &str, a: &Value, b: &Value) -> Value {
        let op = if a.ty.is_float() { "cmpf" } else { "cmpi" };
        self.define(with_bits(a.ty, 1), format_args!("arith.{op} {predicate}, {a}, {b} : {}", name(a.ty)))
    }

    fn select(&mut self, condition: &Value, yes: &Value, no: &Value) -> Value {
        let types = [condition.ty, yes.ty].map(name);
        self.define(yes.ty, format_args!("arith.select {condition}, {yes}, {no} : {}, {}", types[0], types[1]))
    }

    /// An `i1` for each of so many lanes, which is true about as often as not.
    fn condition(&mut self, lanes: u32) -> Value {
        let ty = if self.one_in(5) { self.float_type() } else { self.int_type() }.with_lanes(lanes);
        if self.one_in(5) {
            return self.operand(with_bits(ty, 1));
        }
        let (a, b) = (self.operand(ty), self.second(ty));
        let predicate = match ty.is_float() {
            true => self.word("oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno"),
            false => self.word("eq ne ult ule ugt uge slt sle sgt sge"),
        };
        let is_test = ty.is_int() && matches!(predicate, "eq" | "ne") && self.one_in(2);
        let bit = 1 << self.random.u32(..ty.bits());
        let (a, b) = if is_test { (self.with_constant("andi", &a, bit), self.constant(ty, 0)) } else { (a, b) };
        let mut truth = self.compare(predicate, &a, &b);
        if self.one_in(4) {
            let (other, op) = (self.condition(lanes), self.word("andi ori xori"));
            truth = self.op(op, &[&truth, &other]);
        }
        truth
    }
}
