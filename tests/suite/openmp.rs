//! Reduces an array of bytes over teams and threads, at seeded sizes, and checks it against a sum made here.
//!
//! The first cases are the ends of each range. `RAPPEL_SEEDS=500` tries more.

use std::{env, fs};

use itertools::Itertools;
use libtest_mimic::{Failed, Trial};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::shell::{self, quoted};

const TARGETS: [&str; 6] = ["vulkan", "opencl", "gfx900", "gfx942", "gfx1100", "neon"];
const ITERATIONS: u32 = 2500;

#[derive(Clone, Copy, Debug)]
enum Form {
    /// An `!llvm.array`, by value.
    Value,
    /// A static memref, by reference.
    Static,
    /// A memref of a run-time size.
    Dynamic,
}

#[derive(Clone, Copy, Debug)]
struct Case {
    target: &'static str,
    form: Form,
    bytes: u32,
    block: u32,
    /// Of the work items of a workgroup.
    threads: u32,
    teams: u32,
    slots: u32,
}

const ENDS: [Case; 4] = [
    Case { target: "gfx1100", form: Form::Value, bytes: 1, block: 1, threads: 1, teams: 5, slots: 2 },
    Case { target: "opencl", form: Form::Static, bytes: 67, block: 1024, threads: 1024, teams: 3, slots: 2 },
    Case { target: "vulkan", form: Form::Value, bytes: 67, block: 1024, threads: 1021, teams: 2, slots: 2 },
    Case { target: "vulkan", form: Form::Dynamic, bytes: 2, block: 3, threads: 3, teams: 1500, slots: 1024 },
];

pub fn trials() -> Vec<Trial> {
    let count = env::var("RAPPEL_SEEDS").ok().and_then(|count| count.parse().ok()).unwrap_or(5);
    let trial = |(at, case): (usize, Case)| Trial::test(format!("openmp/seeded/{at}"), move || case.check());
    ENDS.into_iter()
        .chain((0..count).map(Case::random))
        .enumerate()
        .map(|it| trial(it).with_kind("generated"))
        .collect()
}

impl Case {
    fn random(seed: u64) -> Case {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let target = TARGETS[seed as usize % TARGETS.len()];
        // Waves are interpreted, which is slow, so they get small sizes more often.
        let mut up_to = |most: u32| match target.starts_with("gfx") && random.random_bool(0.9) {
            true => random.random_range(1..=most.div_ceil(7)),
            false => random.random_range(1..=most),
        };
        let (bytes, block, teams) = (up_to(67), up_to(1024), 1 + up_to(8));
        let form = [Form::Value, Form::Static, Form::Dynamic][random.random_range(0..3)];
        let threads = if random.random_bool(0.5) { block } else { random.random_range(1..=block) };
        Case { target, form, bytes, block, threads, teams, slots: random.random_range(1..=teams) }
    }

    fn check(self) -> Result<(), Failed> {
        let (_, path) = tempfile::Builder::new().suffix(".mlir").tempfile()?.keep()?;
        fs::write(&path, self.recipe() + &self.kernel())?;
        let Case { target, bytes, .. } = self;
        let output = shell::run(&format!("rappel run {} --target {target} --arg 1:{bytes}", quoted(&path)))?;
        let sum = |at: u32| (at..self.iterations()).step_by(bytes as usize).fold(1_u32, |sum, i| sum + i / 3) as i8;
        let expected = format!("arg0: {bytes}xi8 = [{}]", (0..bytes).map(sum).join(", "));
        if output.split_whitespace().ne(expected.split_whitespace()) {
            return Err(format!("{self:?} in {} gives\n{output}and not\n{expected}", path.display()).into());
        }
        Ok(fs::remove_file(path)?)
    }

    /// Some work items get none where there are many.
    fn iterations(&self) -> u32 {
        (self.threads * self.teams + self.bytes).min(ITERATIONS)
    }

    fn variable_type(&self) -> String {
        match self.form {
            Form::Value => "!llvm.ptr".into(),
            Form::Static => format!("memref<{}xi8>", self.bytes),
            Form::Dynamic => "memref<?xi8>".into(),
        }
    }

    fn recipe(&self) -> String {
        if let Form::Value = self.form {
            let ty = format!("!llvm.array<{} x i8>", self.bytes);
            let add = |at: u32| {
                format!(
                    "%a{at} = llvm.extractvalue %a[{at}] : {ty}\n%b{at} = llvm.extractvalue %b[{at}] : {ty}
                     %c{at} = arith.addi %a{at}, %b{at} : i8\n%r{} = llvm.insertvalue %c{at}, %r{at}[{at}] : {ty}\n",
                    at + 1
                )
            };
            let (steps, last): (String, _) = ((0..self.bytes).map(add).collect(), self.bytes);
            return format!(
                "omp.declare_reduction @add : {ty} init {{
                 ^bb0(%original: {ty}):\n%zero = llvm.mlir.zero : {ty}\nomp.yield(%zero : {ty})
                 }} combiner {{
                 ^bb0(%a: {ty}, %b: {ty}):\n%r0 = llvm.mlir.poison : {ty}\n{steps}omp.yield(%r{last} : {ty})\n}}\n"
            );
        }
        let (ty, size) = (self.variable_type(), if let Form::Static = self.form { "" } else { "%length" });
        let start = format!(
            "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n%length = memref.dim %a, %c0 : {ty}"
        );
        format!(
            "omp.declare_reduction @add : {ty} init {{
             ^bb0(%a: {ty}):\n{start}\n%zero = arith.constant 0 : i8\n%copy = memref.alloc({size}) : {ty}
               scf.for %i = %c0 to %length step %c1 {{ memref.store %zero, %copy[%i] : {ty} }}
               omp.yield(%copy : {ty})
             }} combiner {{
             ^bb0(%a: {ty}, %b: {ty}):\n{start}
               scf.for %i = %c0 to %length step %c1 {{
                 %x = memref.load %a[%i] : {ty}\n%y = memref.load %b[%i] : {ty}\n%z = arith.addi %x, %y : i8
                 memref.store %z, %a[%i] : {ty}
               }}
               omp.yield(%a : {ty})
             }} cleanup {{
             ^bb0(%a: {ty}):\nmemref.dealloc %a : {ty}\nomp.yield\n}}\n"
        )
    }

    /// Iteration i adds i / 3 to the byte i % bytes.
    fn kernel(&self) -> String {
        let Case { bytes, block, threads, teams, slots, .. } = self;
        let (ty, iterations) = (self.variable_type(), self.iterations());
        let address = "%wide = arith.index_cast %at : index to i64
                       %p = llvm.getelementptr VARIABLE[%wide] : (!llvm.ptr, i64) -> !llvm.ptr, i8";
        let [before, update, after] = match self.form {
            Form::Value => {
                let each = |step: &str| {
                    format!(
                        "scf.for %at = %c0 to %bytes step %c1 {{\n{}\n{step}\n}}",
                        address.replace("VARIABLE", "%total")
                    )
                };
                [
                    format!(
                        "%count = arith.constant {bytes} : i32\n%total = llvm.alloca %count x i8 : (i32) -> !llvm.ptr\n"
                    ) + &each("%x = memref.load %out[%at] : !out\nllvm.store %x, %p : i8, !llvm.ptr"),
                    address.replace("VARIABLE", "%mine")
                        + "\n%old = llvm.load %p : !llvm.ptr -> i8\n%new = arith.addi %old, %x : i8
                           llvm.store %new, %p : i8, !llvm.ptr",
                    each("%x = llvm.load %p : !llvm.ptr -> i8\nmemref.store %x, %out[%at] : !out"),
                ]
            }
            _ => [
                format!("%total = memref.cast %out : !out to {ty}"),
                format!(
                    "%old = memref.load %mine[%at] : {ty}\n%new = arith.addi %old, %x : i8\nmemref.store %new, %mine[%at] : {ty}"
                ),
                String::new(),
            ],
        };
        let by = if let Form::Value = self.form { "" } else { "byref" };
        format!(
            "!out = memref<{bytes}xi8>
             func.func @kernel(%out: !out) attributes {{known_block_size = array<i32: {block}, 1, 1>,
                 known_grid_size = array<i32: {teams}, 1, 1>, rappel.team_slots = {slots}, rappel.item_bytes = 67}} {{
               %c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n%c3 = arith.constant 3 : index
               %bytes = arith.constant {bytes} : index\n%end = arith.constant {iterations} : index
               %threads = arith.constant {threads} : i32\n{before}
               omp.teams reduction({by} @add %total -> %ours : {ty}) {{
                 omp.parallel num_threads(%threads : i32) {{
                   omp.distribute {{
                     omp.wsloop reduction({by} @add %ours -> %mine : {ty}) {{
                       omp.loop_nest (%i) : index = (%c0) to (%end) step (%c1) {{
                         %at = arith.remui %i, %bytes : index\n%third = arith.divui %i, %c3 : index
                         %x = arith.index_cast %third : index to i8\n{update}
                         omp.yield
                       }}
                     }} {{omp.composite}}
                   }} {{omp.composite}}
                   omp.terminator
                 }} {{omp.composite}}
                 omp.terminator
               }}\n{after}
               return\n}}\n"
        )
    }
}
