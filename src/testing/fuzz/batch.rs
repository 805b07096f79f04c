//! Joins programs into one module, whose entry runs each on several sets of data, and says which ones differ afterwards.
//!
//! On a GPU each work item has its own set. The entry takes a buffer of bytes for each type of element, and gives
//! each run a view of its own part.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use fastrand::Rng;
use itertools::Itertools;
use tdgen::model::Type;

use super::recipe::Recipe;
use super::write::{self, Buffer, DATA, Latitude, Role, Written};
use crate::data::literal::show;
use crate::testing::rig::array_of;
use crate::testing::values::{self, Tolerance, agree};

pub const ENTRY: &str = "kernel";
pub const RUNS: u32 = 4;
const ALIGNMENT: usize = 16;

/// What one program has of one argument.
struct Part {
    program: usize,
    argument: usize,
    element: Type,
    bytes: Range<usize>,
}

pub struct Batch {
    pub text: String,
    pub arguments: Vec<Vec<u8>>,
    parts: Vec<Part>,
}

/// Where the runs of a program have a buffer: the argument, the first run's offset, and the step to the next run's.
type Window = (usize, usize, usize);

impl Batch {
    pub fn new(latitude: &Latitude, recipes: &[Recipe]) -> Batch {
        let programs = recipes.iter().map(|recipe| write::program(latitude, recipe)).collect_vec();
        let roles = programs.iter().flat_map(|it| &it.buffers).map(|it| it.role);
        let roles = roles.filter(|role| !matches!(role, Role::Within(..))).chain([Role::Shared]).sorted().dedup();
        let arguments: BTreeMap<Role, usize> = roles.zip(0..).collect();
        let mut batch =
            Batch { text: String::new(), arguments: vec![vec![0; ALIGNMENT]; arguments.len()], parts: Vec::new() };
        let mut calls = String::new();
        for (number, (recipe, program)) in recipes.iter().zip(&programs).enumerate() {
            let mut windows = BTreeMap::<Role, Window>::new();
            for buffer in &program.buffers {
                let window = match buffer.role {
                    Role::Within(host, bytes) => {
                        let (argument, start, step) = windows[&Role::Own(host)];
                        (argument, start + bytes as usize, step)
                    }
                    role => batch.provide(number, recipe.seed, arguments[&role], buffer),
                };
                windows.insert(buffer.role, window);
            }
            calls += &call(recipe.seed, program, &windows);
        }
        batch.text = module(latitude, &programs, &batch.arguments, &calls);
        batch
    }

    /// The data depend on nothing but the seed and the type, so they stay the same while a program shrinks.
    fn provide(&mut self, program: usize, seed: u64, argument: usize, buffer: &Buffer) -> Window {
        let (element, is_shared) = (buffer.memory.element, buffer.role == Role::Shared);
        let stream = u64::from(element.bits()) + u64::from(element.is_float()) + 2 * u64::from(is_shared);
        let random = &mut Rng::with_seed(seed << 8 ^ stream).fork();
        let bytes = &mut self.arguments[argument];
        let (start, size) = (bytes.len(), ((buffer.len * element.bytes()) as usize).next_multiple_of(ALIGNMENT));
        for _ in 0..if is_shared { 1 } else { RUNS } {
            let end = bytes.len() + size;
            (0..DATA)
                .for_each(|_| bytes.extend(&values::lane(random, element).to_le_bytes()[..element.bytes() as usize]));
            bytes.resize(end, 0);
        }
        self.parts.push(Part { program, argument, element, bytes: start..bytes.len() });
        (argument, start, if is_shared { 0 } else { size })
    }

    /// Each program whose buffers differ, with its first difference.
    pub fn differences(&self, meant: &[Vec<u8>], given: &[Vec<u8>]) -> Vec<(usize, String)> {
        let difference = |&Part { program, argument, element, ref bytes }: &Part| {
            let [meant, given] = [meant, given].map(|all| &all[argument][bytes.clone()]);
            let [meant, given] = (meant != given).then(|| [meant, given].map(|bytes| array_of(element, bytes).bits))?;
            let at = meant.iter().zip(&given).position(|(&a, &b)| !agree(element, a, b, Tolerance::default()))?;
            let (run, index) = (at / (meant.len() / RUNS as usize), at % (meant.len() / RUNS as usize));
            let [meant, given] = [meant[at], given[at]].map(|bits| show(element, bits));
            Some((program, format!("in run {run}, `%{element}[{index}]` is {given}, but should be {meant}")))
        };
        self.parts.iter().filter_map(difference).unique_by(|&(program, _)| program).collect()
    }
}

fn call(seed: u64, program: &Written, windows: &BTreeMap<Role, Window>) -> String {
    let mut text = String::new();
    let view = |buffer: &Buffer| format!("{}_{seed}", buffer.memory.name);
    for buffer in &program.buffers {
        let ((argument, start, step), view, ty) = (windows[&buffer.role], view(buffer), &buffer.memory.ty);
        _ = write!(
            text,
            "    {view}_start = arith.constant {start} : index
    {view}_step = arith.constant {step} : index
    {view}_skipped = arith.muli %run, {view}_step : index
    {view}_offset = arith.addi {view}_skipped, {view}_start : index
    {view} = memref.view %arg{argument}[{view}_offset][] : !arg{argument} to {ty}\n"
        );
    }
    let (views, types) = (program.buffers.iter().map(view), program.buffers.iter().map(|it| &it.memory.ty));
    text + &format!("    func.call @program{seed}({}) : ({}) -> ()\n", { views }.join(", "), { types }.join(", "))
}

fn module(latitude: &Latitude, programs: &[Written], arguments: &[Vec<u8>], calls: &str) -> String {
    let own = arguments.iter().enumerate().map(|(at, bytes)| format!("!arg{at} = memref<{}xi8>\n", bytes.len()));
    let aliases: String = own.chain(programs.iter().map(|it| it.aliases.clone())).collect();
    let functions: String = programs.iter().map(|it| &it.functions[..]).collect();
    let parameters = (0..arguments.len()).map(|at| format!("%arg{at}: !arg{at}")).join(", ");
    if latitude.is_gpu {
        return format!(
            "{aliases}gpu.module @kernels {{
{functions}gpu.func @{ENTRY}({parameters}) kernel
    attributes {{known_block_size = array<i32: {RUNS}, 1, 1>, known_grid_size = array<i32: 1, 1, 1>}} {{
    %run = gpu.thread_id x
{calls}    gpu.return
}}
}}
"
        );
    }
    format!(
        "{aliases}{functions}func.func @{ENTRY}({parameters}) {{
  %first = arith.constant 0 : index
  %step = arith.constant 1 : index
  %runs = arith.constant {RUNS} : index
  scf.for %run = %first to %runs step %step {{
{calls}  }}
  return
}}
"
    )
}
