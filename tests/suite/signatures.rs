//! Objects from Rappel and from clang call each other, over random C signatures.
//!
//! Each side checks every scalar that it is given. `RAPPEL_SEEDS=500` tries more signatures.

use std::{env, fs};

use itertools::Itertools;
use libtest_mimic::{Failed, Trial};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::shell::{self, quoted};

const FUNCTIONS_IN_FILE: u64 = 12;
/// These are passed as they are to a variadic function too.
const PROMOTED: [&str; 6] = ["int", "long", "__int128", "double", "long double", "char *"];
const NARROW: [&str; 6] = ["_Bool", "signed char", "unsigned short", "float", "_Float16", "float"];
const FLOATS: [&str; 5] = ["_Float16", "float", "float", "double", "long double"];
const VECTORS: [(&str, u32); 7] =
    [("char", 8), ("short", 8), ("int", 2), ("long", 1), ("float", 4), ("double", 1), ("int", 8)];

const PRELUDE: &str = "#include <stdarg.h>
#include <stdio.h>
extern int checks;
#define CHECK(holds) ((holds) ? checks++ : printf(\"%s: %s\\n\", __func__, #holds))
";

pub fn trials() -> Vec<Trial> {
    let count: u64 =
        env::var("RAPPEL_SEEDS").ok().and_then(|count| count.parse().ok()).unwrap_or(2 * FUNCTIONS_IN_FILE);
    let trial = |seed| Trial::test(format!("signatures/{seed}"), move || check(seed)).with_kind("generated");
    (0..count.div_ceil(FUNCTIONS_IN_FILE)).map(trial).collect()
}

fn check(seed: u64) -> Result<(), Failed> {
    let mut program = Program::new(seed);
    (0..FUNCTIONS_IN_FILE).for_each(|number| program.add_function(number));
    let folder = tempfile::tempdir()?.keep();
    let Program { declarations, callees, callers, checks, .. } = program;
    let calls = (0..FUNCTIONS_IN_FILE).map(|number| format!("call{number}();")).join(" ");
    let main = format!("int checks;\nint main(void) {{ {calls} printf(\"%d\\n\", checks); }}\n");
    fs::write(folder.join("callees.c"), format!("{PRELUDE}{declarations}{callees}"))?;
    fs::write(folder.join("callers.c"), format!("{PRELUDE}{declarations}{callers}{main}"))?;
    let clang = format!("clang --target=aarch64-linux-gnu -march=armv8.2-a+fp16 -w -O{}", [2, 0][seed as usize % 2]);
    for (ours, theirs) in [("callees", "callers"), ("callers", "callees")] {
        let printed = shell::run(&format!(
            "cd {}; {clang} -c {theirs}.c; {clang} -S -emit-llvm {ours}.c; rappel compile {ours}.ll --target neon -o {ours}.o
             aarch64-linux-gnu-gcc -static callers.o callees.o -o program; qemu-aarch64 program",
            quoted(&folder)
        ))?;
        if printed != format!("{checks}\n") {
            return Err(format!("with Rappel's {ours}, in {}, of {checks} checks:\n{printed}", folder.display()).into());
        }
    }
    Ok(fs::remove_dir_all(folder)?)
}

/// A type's name, and the way to each of its scalars with that scalar's type.
#[derive(Clone)]
struct CType {
    name: String,
    scalars: Vec<(String, &'static str)>,
}

/// The declaration of a variable with values of its own, and the checks that a variable of that name has them.
struct Variable {
    ty: String,
    definition: String,
    checks: String,
}

struct Program {
    random: ChaCha8Rng,
    declarations: String,
    callees: String,
    callers: String,
    types: u32,
    checks: u32,
}

impl Program {
    fn new(seed: u64) -> Program {
        let (declarations, callees, callers) = Default::default();
        Program { random: ChaCha8Rng::seed_from_u64(seed), declarations, callees, callers, types: 0, checks: 0 }
    }

    fn scalar(&mut self, names: &[&'static str]) -> CType {
        let name = *names.choose(&mut self.random).expect("there are names");
        CType { name: name.into(), scalars: vec![(String::new(), name)] }
    }

    fn define(&mut self, before: &str, after: &str, scalars: Vec<(String, &'static str)>) -> CType {
        self.types += 1;
        self.declarations += &format!("typedef {before} T{} {after};\n", self.types);
        CType { name: format!("T{}", self.types), scalars }
    }

    fn vector(&mut self) -> CType {
        let (lane, lanes) = *VECTORS.choose(&mut self.random).expect("there are vectors");
        let scalars = (0..lanes).map(|at| (format!("[{at}]"), lane)).collect();
        self.define(lane, &format!("__attribute__((vector_size({lanes} * sizeof({lane}))))"), scalars)
    }

    fn structure(&mut self, fields: &[CType]) -> CType {
        let first = if self.random.random_ratio(1, 6) { "__attribute__((aligned(16))) " } else { "" };
        let members = fields.iter().enumerate().map(|(at, field)| format!("{} m{at};", field.name)).join(" ");
        let scalars = fields
            .iter()
            .enumerate()
            .flat_map(|(at, field)| field.scalars.iter().map(move |(way, scalar)| (format!(".m{at}{way}"), *scalar)));
        self.define(&format!("struct {{ {first}{members} }}"), "", scalars.collect())
    }

    fn any_type(&mut self, is_named: bool) -> CType {
        let count = self.random.random_range(1..=5);
        match self.random.random_range(0..10) {
            0 | 1 if is_named => self.scalar(&NARROW),
            0..=3 => self.scalar(&PROMOTED),
            4 => self.vector(),
            5..=7 => {
                let field = if self.random.random_ratio(1, 4) { self.vector() } else { self.scalar(&FLOATS) };
                self.structure(&vec![field; count])
            }
            _ => {
                let fields = (0..count.min(3)).map(|_| self.scalar(&[PROMOTED, NARROW].concat())).collect_vec();
                self.structure(&fields)
            }
        }
    }

    fn variable(&mut self, name: &str, is_named: bool) -> Variable {
        let ty = self.any_type(is_named);
        let (mut definition, mut checks) = (format!("  {} {name} = {{}};", ty.name), String::new());
        for (way, scalar) in &ty.scalars {
            let value = match *scalar {
                "_Bool" => self.random.random_range(0..2).to_string(),
                "__int128" => format!("(__int128){} << 60", self.random.random::<i64>() / 2),
                _ if FLOATS.contains(scalar) => format!("{}.25", self.random.random_range(-200..200)),
                _ => (self.random.random::<i64>() / 2).to_string(),
            };
            definition += &format!(" {name}{way} = ({scalar})({value});");
            checks += &format!("  CHECK({name}{way} == ({scalar})({value}));\n");
            self.checks += 1;
        }
        Variable { ty: ty.name, definition: definition + "\n", checks }
    }

    fn add_function(&mut self, number: u64) {
        let count = self.random.random_range(1..=14);
        let named = if self.random.random_ratio(1, 3) { self.random.random_range(1..=count) } else { count };
        let arguments =
            (0..count).map(|at| self.variable(&format!("a{at}"), at + 1 < named || named == count)).collect_vec();
        let result = self.variable("result", true);
        let mut parameters =
            arguments[..named].iter().enumerate().map(|(at, it)| format!("{} a{at}", it.ty)).join(", ");
        let mut unnamed = String::new();
        if named < count {
            parameters += ", ...";
            unnamed = format!("  va_list list; va_start(list, a{});\n", named - 1);
            unnamed.extend((named..count).map(|at| format!("  {0} a{at} = va_arg(list, {0});\n", arguments[at].ty)));
        }
        let head = format!("{} callee{number}({parameters})", result.ty);
        let checks = arguments.iter().map(|it| &it.checks).join("");
        let definitions = arguments.iter().map(|it| &it.definition).join("");
        let call =
            format!("  {} result = callee{number}({});\n", result.ty, (0..count).map(|at| format!("a{at}")).join(", "));
        self.declarations += &format!("{head};\n");
        self.callees += &format!("{head} {{\n{unnamed}{checks}{}  return result;\n}}\n", result.definition);
        self.callers +=
            &format!("__attribute__((noinline)) void call{number}(void) {{\n{definitions}{call}{}}}\n", result.checks);
    }
}
