//! Loads and stores, always in bounds: to buffers, to one that overlaps another, and to memory on the stack.
//!
//! A buffer starts with data that steps read and overwrite. After that, each result that is stored has its own place.

use fastrand::Rng;
use tdgen::model::{Scalar, Type};

use super::{Value, Writer, name, with_bits};
use crate::testing::values::pick;

/// How many elements of a buffer hold data at first.
pub const DATA: u32 = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Each run of the program has its own.
    Own(Type),
    /// All runs read the same one, so on a GPU its values are uniform.
    Shared,
    /// It lies inside the data of that other one, so many bytes on.
    Within(Type, u32),
}

#[derive(Clone)]
pub struct Memory {
    pub name: String,
    pub ty: String,
    pub element: Type,
    /// How many elements the steps may access.
    reach: u32,
}

pub struct Buffer {
    pub role: Role,
    pub memory: Memory,
    pub len: u32,
}

/// A loop's counter.
#[derive(Clone)]
pub struct Index {
    pub value: Value,
    pub most: u32,
}

/// What memory holds in place of `ty`. An integer beyond 64 bits takes two.
fn stored(ty: Type) -> Type {
    match ty.element {
        Scalar::Int(_) => with_bits(ty, ty.bits().next_power_of_two().clamp(8, 64)),
        Scalar::BF16 => ty.with_element(Scalar::F32),
        _ => ty,
    }
}

impl Writer<'_> {
    pub(super) fn buffer(&mut self, role: Role, element: Type) -> Memory {
        let (name, reach) = match role {
            Role::Own(_) => (element.to_string(), DATA),
            Role::Shared => ("shared".into(), DATA),
            Role::Within(host, bytes) => {
                self.buffer(Role::Own(host), host);
                ("within".into(), (DATA * host.bytes() - bytes) / element.bytes())
            }
        };
        let memory = Memory { name: format!("%{name}"), ty: format!("!{name}_{}", self.recipe.seed), element, reach };
        self.used.extend((!self.used.contains(&role)).then_some(role));
        self.buffers.entry(role).or_insert(Buffer { role, memory, len: reach }).memory.clone()
    }

    /// The one buffer of this program that overlaps another, and the type of its elements.
    fn overlap(&self) -> (Role, Type) {
        let random = &mut Rng::with_seed(self.recipe.seed);
        let [host, other] = [0, 1].map(|at| stored(with_bits(Type::I1, self.widths[at])));
        let element = if self.latitude.puns { pick(random, &[host, host, other]) } else { host };
        (Role::Within(host, random.u32(..4) * host.bytes().max(element.bytes())), element)
    }

    /// Memory with room for the lanes of `ty`, which is a stored type.
    fn memory(&mut self, ty: Type, is_written: bool) -> Memory {
        let (choice, element, (within, punned)) = (self.random.u8(..8), ty.lane(), self.overlap());
        let local = self.scope.locals.iter().rfind(|it| it.element == element && it.reach >= ty.lanes).cloned();
        let other = match choice {
            _ if choice < 4 && local.is_some() => local,
            0..=2 if punned == element => Some(self.buffer(within, element)),
            3..=5 if element == Type::I32 && !is_written => Some(self.buffer(Role::Shared, element)),
            _ => None,
        };
        other.filter(|it| it.reach >= ty.lanes).unwrap_or_else(|| self.buffer(Role::Own(element), element))
    }

    pub(super) fn index_constant(&mut self, number: u32) -> Value {
        self.define(Type::I64, format_args!("arith.constant {number} : index"))
    }

    fn index_op(&mut self, op: &str, a: &Value, b: u32) -> Value {
        let b = self.index_constant(b);
        self.define(Type::I64, format_args!("arith.{op} {a}, {b} : index"))
    }

    /// An `index` of up to `most`: a constant, a function of a loop's counter, or one that depends on the data.
    pub(super) fn index(&mut self, most: u32) -> Value {
        let (choice, stride, which) = (self.random.u8(..12), self.pick(&[1, 1, 1, 2, 3, 4, 8]), self.random.usize(..3));
        // Few places, so that accesses meet.
        let offset = self.pick(&[0, 0, 1, 2, 3, 4, 4, 8, 8, 16, 21, DATA]);
        let counter = self.scope.indices.iter().rev().nth(which / 2).filter(|it| it.most * stride <= most).cloned();
        match (choice, counter) {
            (0, _) => self.data_index(most),
            (1..=8, Some(Index { value, most: last })) => {
                let scaled = if stride == 1 { value } else { self.index_op("muli", &value, stride) };
                if choice > 1 {
                    return self.index_op("addi", &scaled, offset.min(most - last * stride));
                }
                let end = self.index_constant(most.min(last * stride + offset));
                self.define(Type::I64, format_args!("arith.subi {end}, {scaled} : index"))
            }
            _ => self.index_constant(offset.min(most)),
        }
    }

    pub(super) fn data_index(&mut self, most: u32) -> Value {
        let ty = with_bits(Type::I1, self.pick(&[8, 32, 32, 64]));
        let number = self.operand(ty);
        let bounded = self.with_constant("andi", &number, (1 << (most + 1).ilog2()) - 1);
        let op = self.word("index_cast index_castui");
        self.define(Type::I64, format_args!("arith.{op} {bounded} : {ty} to index"))
    }

    fn read(&mut self, memory: &Memory, index: &Value, ty: Type) -> Value {
        let place = format!("{}[{index}] : {}", memory.name, memory.ty);
        let value = match ty.is_vector() {
            true => self.define(ty, format_args!("vector.load {place}, {}", name(ty))),
            false => self.define(ty, format_args!("memref.load {place}")),
        };
        self.tidy(value)
    }

    fn write(&mut self, memory: &Memory, index: &Value, value: &Value) {
        let place = format!("{}[{index}] : {}", memory.name, memory.ty);
        match value.ty.is_vector() {
            true => self.line(format_args!("vector.store {value}, {place}, {}", name(value.ty))),
            false => self.line(format_args!("memref.store {value}, {place}")),
        }
    }

    pub(super) fn load(&mut self, ty: Type) -> Value {
        let memory = self.memory(stored(ty), false);
        let index = self.index(memory.reach - ty.lanes);
        let low = self.read(&memory, &index, stored(ty));
        let low = self.convert(&low, ty);
        if ty.bits() <= 64 {
            return low;
        }
        let high = self.load(stored(ty));
        let high = self.resize(&high, ty.bits(), false);
        let high = self.with_constant("shli", &high, 64);
        self.op("xori", &[&low, &high])
    }

    /// Stores a value where nothing else does. In a loop, an integer may be added to what the rounds before have left.
    pub(super) fn output(&mut self, value: &Value) {
        if value.ty.bits() > 64 {
            let high = self.with_constant("shrui", value, 64);
            let high = self.resize(&high, 64, false);
            self.output(&high);
        }
        let mut value = self.convert(value, stored(value.ty));
        let (role, element) = (Role::Own(value.ty.lane()), value.ty.lane());
        let memory = self.buffer(role, element);
        let start = self.buffers[&role].len;
        self.buffers.entry(role).and_modify(|buffer| buffer.len += value.ty.lanes);
        let index = self.index_constant(start);
        if self.loops > 0 && element.is_int() && !self.one_in(3) {
            let before = self.read(&memory, &index, value.ty);
            value = self.op("subi", &[&value, &before]);
        }
        self.write(&memory, &index, &value);
    }

    /// A type, and the indices of some neighbours of that type in one memory.
    fn run_of_accesses(&mut self, is_written: bool) -> (Type, Memory, Vec<Value>) {
        let ty = stored(self.any_type());
        let memory = self.memory(ty, is_written);
        let count = self.pick(&[1, 1, 2, 2, 3, 4]).min(memory.reach / ty.lanes);
        let first = self.index(memory.reach - count * ty.lanes);
        // Some overlap.
        let step = if self.one_in(6) { ty.lanes / 2 } else { ty.lanes };
        let mut indices: Vec<Value> = (0..count).map(|at| self.index_op("addi", &first, at * step)).collect();
        if self.one_in(4) {
            self.random.shuffle(&mut indices);
        }
        (ty, memory, indices)
    }

    fn mask(&mut self, lanes: u32) -> Value {
        let ty = Type::I1.with_lanes(lanes);
        if !self.one_in(3) {
            return self.condition(lanes);
        }
        let count = self.index(lanes);
        self.define(ty, format_args!("vector.create_mask {count} : {}", name(ty)))
    }

    pub(super) fn load_step(&mut self) -> Vec<Value> {
        let (ty, memory, indices) = self.run_of_accesses(false);
        let (place, vector) = (format!("{}[{}]", memory.name, indices[0]), name(ty));
        let is_special = ty.is_vector() && ty.lanes <= 8 && self.one_in(3);
        if !is_special {
            return indices.iter().map(|index| self.read(&memory, index, ty)).collect();
        }
        let (mask, other) = (self.mask(ty.lanes), self.second(ty));
        let types = format!("{}, {vector} into {vector}", name(mask.ty));
        let value = if self.one_in(3) {
            let (offsets, start) = (self.operand(with_bits(ty, 32)), self.index_constant(0));
            let offsets = self.with_constant("andi", &offsets, (1 << memory.reach.ilog2()) - 1);
            let operands = format!("{}[{start}][{offsets}], {mask}, {other}", memory.name);
            self.define(ty, format_args!("vector.gather {operands} : {}, {}, {types}", memory.ty, name(offsets.ty)))
        } else {
            let op = self.word("maskedload maskedload maskedload expandload");
            self.define(ty, format_args!("vector.{op} {place}, {mask}, {other} : {}, {types}", memory.ty))
        };
        vec![self.tidy(value)]
    }

    pub(super) fn store_step(&mut self) -> Vec<Value> {
        let (ty, memory, indices) = self.run_of_accesses(true);
        let place = format!("{}[{}]", memory.name, indices[0]);
        if ty.is_vector() && ty.lanes <= 8 && self.one_in(3) {
            let (mask, value, op) =
                (self.mask(ty.lanes), self.second(ty), self.word("maskedstore maskedstore compressstore"));
            self.line(format_args!(
                "vector.{op} {place}, {mask}, {value} : {}, {}, {}",
                memory.ty,
                name(mask.ty),
                name(ty)
            ));
        } else if ty.is_int() && !ty.is_vector() && memory.name == format!("%{ty}") && ty.bits() >= 32 && self.one_in(4)
        {
            let (value, kind) = (self.second(ty), self.word("addi andi ori assign mins maxu muli"));
            let types = format!("({ty}, {}) -> {ty}", memory.ty);
            return vec![self.define(ty, format_args!("memref.atomic_rmw {kind} {value}, {place} : {types}"))];
        } else {
            for index in &indices {
                let value = self.second(ty);
                self.write(&memory, index, &value);
            }
        }
        Vec::new()
    }

    /// Memory on the stack, filled at once, for the steps that follow. One of integers is seen as two types.
    pub(super) fn local(&mut self) -> Vec<Value> {
        let [ty, other] = [self.any_type(), self.int_type()].map(stored);
        let count = self.random.u32(1..=3).min(DATA / ty.lanes);
        let bytes = count * ty.bytes();
        let view = |writer: &mut Self, raw: Option<&Value>, element: Type| {
            let reach = bytes / element.bytes();
            let ty = format!("memref<{reach}x{element}>");
            let text = raw.map_or(format!("memref.alloca() {{alignment = 8}} : {ty}"), |raw| {
                format!("memref.view {raw}[{}][] : memref<{bytes}xi8> to {ty}", writer.index_constant(0))
            });
            let memory = Memory { name: writer.define(Type::PTR, text).to_string(), ty, element, reach };
            writer.scope.locals.push(memory.clone());
            memory
        };
        let is_punned = ty.is_int() && bytes >= other.lane().bytes() && self.one_in(2);
        let text = format!("memref.alloca() {{alignment = 8}} : memref<{bytes}xi8>");
        let values: Vec<Value> = (0..count).map(|_| self.second(ty)).collect();
        let raw = is_punned.then(|| self.define(Type::PTR, text));
        let memory = view(self, raw.as_ref(), ty.lane());
        for (at, value) in (0..).zip(&values) {
            let index = self.index_constant(at * ty.lanes);
            self.write(&memory, &index, value);
        }
        let last = if is_punned { view(self, raw.as_ref(), other.lane()) } else { memory };
        let index = self.index(last.reach - 1);
        vec![self.read(&last, &index, last.element)]
    }
}
