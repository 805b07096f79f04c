//! Branches, loops and calls around the steps of a body. Every loop ends within a few rounds.

use itertools::Itertools;
use tdgen::model::Type;

use super::memory::{DATA, Index, Role};
use super::{Value, Writer, flow, name, with_bits};
use crate::testing::fuzz::recipe::Step;

fn type_list(types: &[Type]) -> String {
    types.iter().map(|&ty| name(ty)).join(", ")
}

/// `%a, %b : i8, i16`, or nothing.
fn typed(values: &[Value]) -> String {
    let types = values.iter().map(|it| name(it.ty)).join(", ");
    if values.is_empty() { types } else { format!("{} : {types}", values.iter().join(", ")) }
}

impl Writer<'_> {
    fn types(&mut self, most: u32) -> Vec<Type> {
        (0..self.random.u32(..=most)).map(|_| self.any_type()).collect()
    }

    fn fresh_values(&mut self, types: &[Type]) -> Vec<Value> {
        types.iter().map(|&ty| self.fresh(ty)).collect()
    }

    /// Writes the first line of an op, and gives its results.
    fn open(&mut self, types: &[Type], text: &str) -> Vec<Value> {
        let results = self.fresh_values(types);
        let names = if results.is_empty() { String::new() } else { format!("{} = ", results.iter().join(", ")) };
        self.line(format_args!("{names}{text}"));
        results
    }

    /// The lines of a region. `write` gives its terminator.
    fn block(&mut self, closing: &str, write: impl FnOnce(&mut Self) -> String) {
        self.depth += 1;
        let terminator = self.region(write);
        self.line(terminator);
        self.depth -= 1;
        self.line(closing);
    }

    /// Of the steps, those that fall to arm `which` of so many.
    fn arm(&mut self, body: &[Step], (which, arms): (u64, u64), types: &[Type], closing: &str) {
        self.block(closing, |writer| {
            writer.steps(body.iter().filter(|step| step.seed % arms == which));
            format!("scf.yield {}", typed(&types.iter().map(|&ty| writer.second(ty)).collect_vec()))
        });
    }

    pub(super) fn choice(&mut self, body: &[Step]) -> Vec<Value> {
        let (types, condition) = (self.types(2), self.condition(1));
        let results = self.open(&types, &format!("scf.if {condition} -> ({}) {{", type_list(&types)));
        let arms = self.random.u64(1..=2);
        self.arm(body, (0, arms), &types, "} else {");
        self.arm(body, (1, arms), &types, "}");
        results
    }

    pub(super) fn switch(&mut self, body: &[Step]) -> Vec<Value> {
        let (types, key) = (self.types(2), self.data_index(7));
        let gives = if types.is_empty() { String::new() } else { format!(" -> {}", type_list(&types)) };
        let results = self.open(&types, &format!("scf.index_switch {key}{gives}"));
        let (cases, stride) = (self.random.u64(1..6), self.random.u64(1..3));
        for which in 0..=cases {
            self.line(if which < cases { format!("case {} {{", which * stride) } else { "default {".into() });
            self.arm(body, (which, cases + 1), &types, "}");
        }
        results
    }

    /// Runs the body of a loop, and gives what the next round starts with. That often builds on this round's.
    fn round(&mut self, body: &[Step], carried: &[Value]) -> Vec<Value> {
        self.loops += 1;
        carried.iter().for_each(|value| self.keep(value.clone()));
        self.steps(body);
        let next = |value: &Value| {
            let new = self.second(value.ty);
            let op = if value.ty.is_float() { "addf" } else { self.word("addi addi subi xori maxsi minui ori") };
            let joined = if self.one_in(3) { new } else { self.op(op, &[value, &new]) };
            self.tidy(joined)
        };
        let next = carried.iter().map(next).collect();
        self.loops -= 1;
        next
    }

    /// Makes a counter of type `ty`, or else an `index`, an operand for the steps.
    fn keep_counter(&mut self, counter: &Value, ty: Option<Type>) {
        let wanted = self.int_type();
        let number = match ty {
            Some(_) => self.convert(counter, wanted.lane()),
            None => self.define(wanted.lane(), format_args!("arith.index_cast {counter} : index to {}", wanted.lane())),
        };
        let number = self.broadcast(&number, wanted.lanes);
        self.keep(number);
    }

    /// The first value, the limit and the step of a counter, with the most that it reaches.
    fn index_bounds(&mut self) -> ([Value; 3], u32) {
        let (first, step) = (self.pick(&[0, 0, 0, 1, 3]), self.pick(&[1, 1, 1, 2, 3, 4]));
        let most_rounds = if self.loops == 0 && self.one_in(6) { 20 } else { 6 - self.loops.min(3) };
        let limit = (first + self.random.u32(..=most_rounds * step)).min(DATA - 1);
        let bound = if self.one_in(2) { self.data_index(limit) } else { self.index_constant(limit) };
        ([self.index_constant(first), bound, self.index_constant(step)], limit.saturating_sub(1))
    }

    /// They may lie at the ends of the type's range, but the counter does not wrap.
    fn integer_bounds(&mut self, ty: Type) -> [Value; 3] {
        let (step, end) = (self.random.i128(1..4), 1 << (ty.bits() - 1));
        let first = self.pick(&[0, 0, 1, -3, -end, end - 8 - step]);
        let (length, first) = (self.second(ty), self.constant(ty, first));
        let length = self.with_constant("andi", &length, 7);
        let limit = self.op("addi", &[&first, &length]);
        [first, limit, self.constant(ty, step)]
    }

    pub(super) fn counted_loop(&mut self, body: &[Step]) -> Vec<Value> {
        let types = self.types(3);
        let starts = types.iter().map(|&ty| self.second(ty)).collect_vec();
        let ty = Some(with_bits(Type::I1, self.pick(&[8, 16, 32, 32, 64]))).filter(|_| self.one_in(4));
        let ([first, limit, step], most) = match ty {
            Some(ty) => (self.integer_bounds(ty), None),
            None => {
                let (bounds, most) = self.index_bounds();
                (bounds, Some(most))
            }
        };
        let (counter, carried) = (self.fresh(ty.unwrap_or(Type::I64)), self.fresh_values(&types));
        let pairs = carried.iter().zip(&starts).map(|(name, start)| format!("{name} = {start}")).join(", ");
        let carries = if types.is_empty() { pairs } else { format!(" iter_args({pairs}) -> ({})", type_list(&types)) };
        let suffix = ty.map(|ty| format!(" : {ty}")).unwrap_or_default();
        let results =
            self.open(&types, &format!("scf.for {counter} = {first} to {limit} step {step}{carries}{suffix} {{"));
        self.block("}", |writer| {
            writer.scope.indices.extend(most.map(|most| Index { value: counter.clone(), most }));
            if writer.one_in(2) {
                writer.keep_counter(&counter, ty);
            }
            format!("scf.yield {}", typed(&writer.round(body, &carried)))
        });
        results
    }

    /// It ends by its data or when its fuel is spent, and has steps on both sides of its test.
    pub(super) fn open_loop(&mut self, body: &[Step]) -> Vec<Value> {
        let types = [vec![Type::I32], self.types(2)].concat();
        let fuel = self.random.i128(1..6);
        let mut starts = vec![self.constant(Type::I32, fuel)];
        starts.extend(types[1..].iter().map(|&ty| self.second(ty)));
        let (before, after, list) = (self.fresh_values(&types), self.fresh_values(&types), type_list(&types));
        let pairs = before.iter().zip(&starts).map(|(name, start)| format!("{name} = {start}")).join(", ");
        let results = self.open(&types, &format!("scf.while ({pairs}) : ({list}) -> ({list}) {{"));
        let (early, late): (Vec<Step>, Vec<Step>) = body.iter().cloned().partition(|step| step.seed.is_multiple_of(2));
        self.block("} do {", |writer| {
            let passed =
                [vec![writer.with_constant("subi", &before[0], 1)], writer.round(&early, &before[1..])].concat();
            let zero = writer.constant(Type::I32, 0);
            let tests = [writer.compare("sgt", &before[0], &zero), writer.condition(1)];
            format!("scf.condition({}) {}", writer.op("andi", &[&tests[0], &tests[1]]), typed(&passed))
        });
        self.line(format_args!("^bb0({}):", after.iter().map(|it| format!("{it}: {}", name(it.ty))).join(", ")));
        self.block("}", |writer| {
            let carried = if late.is_empty() { after[1..].to_vec() } else { writer.round(&late, &after[1..]) };
            format!("scf.yield {}", typed(&[&after[..1], &carried].concat()))
        });
        results
    }

    /// The body becomes a function of its own, which takes the buffers that it uses.
    pub(super) fn call(&mut self, body: &[Step]) -> Vec<Value> {
        let most = self.pick(&[3, 3, if self.latitude.is_gpu { 3 } else { 14 }]);
        let (parameters, results) = (self.types(most), self.types(3));
        let arguments = parameters.iter().map(|&ty| self.second(ty)).collect_vec();
        let (parameters, callee) = (self.fresh_values(&parameters), format!("@callee{}", self.random.u64(..)));
        let attributes = if self.one_in(3) { "" } else { " attributes {no_inline}" };

        let caller = (std::mem::take(&mut self.text), std::mem::take(&mut self.scope), std::mem::take(&mut self.used));
        let depth = std::mem::replace(&mut self.depth, 0);
        self.block("}", |writer| {
            parameters.iter().for_each(|value| writer.keep(value.clone()));
            writer.steps(body);
            format!("return {}", typed(&results.iter().map(|&ty| writer.operand(ty)).collect_vec()))
        });
        let (text, used) = (std::mem::take(&mut self.text), std::mem::take(&mut self.used));
        (self.text, self.scope, self.used) = caller;
        self.depth = depth;
        self.used = self.used.iter().chain(&used).copied().sorted().dedup().collect();

        let buffers = used.iter().map(|role| &self.buffers[role].memory).map(|it| (it.name.clone(), it.ty.clone()));
        let with_buffers = |values: &[Value]| {
            values.iter().map(|it| (it.to_string(), name(it.ty))).chain(buffers.clone()).collect_vec()
        };
        let declared = with_buffers(&parameters).iter().map(|(name, ty)| format!("{name}: {ty}")).join(", ");
        let (names, types): (Vec<_>, Vec<_>) = with_buffers(&arguments).into_iter().unzip();
        let gives = type_list(&results);
        self.functions += &format!("func.func private {callee}({declared}) -> ({gives}){attributes} {{\n{text}");
        self.open(&results, &format!("func.call {callee}({}) : ({}) -> ({gives})", names.join(", "), types.join(", ")))
    }

    /// A call of a function whose control flow has no structure.
    pub(super) fn flow(&mut self) -> Value {
        let (seed, trace) = (self.random.u64(..), self.buffer(Role::Own(Type::I32), Type::I32));
        let (input, at) = (self.operand(Type::I32), self.index(DATA - 1));
        self.functions += &flow::function(seed, &trace.ty);
        let types = format!("(i32, {}, index) -> i32", trace.ty);
        self.define(Type::I32, format_args!("func.call @case{seed}({input}, {}, {at}) : {types}", trace.name))
    }
}
