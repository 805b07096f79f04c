//! Runs a call as an executable: the program, its caller and `harness.c`, linked and started as the target says.
//!
//! A kernel that a driver takes goes to `device` instead.

pub mod device;

use std::collections::HashSet;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use lowering::Program;
use lowering::invoke::{Array, Invocation, Output};
use lowering::ir::Module;
use tdgen::Description;
use tdgen::model::{CoreOp, Datum, Target};

use crate::failure::{Failure, Result};
use crate::tools::{self, Scratch};

/// What a symbol that the program defines is called in the executable, so that it cannot clash with `main` or with
/// the C library. A linker would read an `@` as the start of a version.
pub fn linked_name(name: &str) -> String {
    format!("program.{}", name.replace('%', "%25").replace('@', "%40"))
}

/// `runner` starts the executable in place of the target's `run` command.
pub fn execute(
    description: &Description,
    mut program: Program,
    call: &Invocation,
    runner: Option<Command>,
    limit: Option<Duration>,
) -> Result<Vec<Array>> {
    let target = description.target().ok_or_else(|| Failure::Usage("`run` needs `--target`".into()))?;
    rename_definitions(description, &mut program.module);
    let scratch = Scratch::new()?;
    let objects = [
        scratch.assemble(target, &program.assembly(description)?, "program.o")?,
        scratch.assemble(target, &call.caller.clone().assembly(description)?, "caller.o")?,
    ];
    let harness = scratch.write("harness.c", include_bytes!("harness.c"))?;
    let mut link = tools::command(target, "link", &target.link)?;
    tools::finish(link.arg(harness).args(objects).args(["-lm", "-o"]).arg(scratch.path("executable")))?;
    scratch.write("request", &request(call))?;
    start(target, &scratch, runner, limit)?;
    let answer = scratch.read("answer")?;
    let mut rest = &answer[..];
    let read = |output| {
        read_output(output, &mut rest).ok_or_else(|| Failure::new(format!("`{}` has too many elements", output.name)))
    };
    call.outputs.iter().map(read).collect()
}

fn rename_definitions(description: &Description, module: &mut Module) {
    let functions = module.functions.iter_mut().filter(|it| !it.is_declaration()).map(|function| &mut function.name);
    let globals = module.globals.iter_mut().filter(|it| it.contents.is_some()).map(|global| &mut global.name);
    let rename = |name: &mut Arc<str>| std::mem::replace(name, linked_name(name).into());
    let defined: HashSet<Arc<str>> = functions.chain(globals).map(rename).collect();
    let relocations = module.globals.iter_mut().flat_map(|global| &mut global.relocations);
    let mentioned = relocations.flat_map(|it| std::iter::once(&mut it.symbol).chain(&mut it.origin));
    mentioned.filter(|name| defined.contains(*name)).for_each(|name| _ = rename(name));
    let blocks = module.functions.iter_mut().flat_map(|function| function.blocks.values_mut());
    // The text of inline assembly is no name, though it may read as one.
    let insts = blocks.flat_map(|block| &mut block.insts).filter(|inst| !description.is(inst.op, CoreOp::Assembly));
    for immediate in insts.flat_map(|inst| &mut inst.immediates) {
        if let Datum::Text(name) = immediate
            && defined.contains(name)
        {
            rename(name);
        }
    }
}

fn start(target: &Target, scratch: &Scratch, runner: Option<Command>, limit: Option<Duration>) -> Result<()> {
    let executable = scratch.path("executable");
    let mut command = Command::new(&executable);
    if runner.is_some() || target.architecture != std::env::consts::ARCH {
        command = runner.map_or_else(|| tools::command(target, "run", &target.run), Ok)?;
        command.arg(&executable);
    }
    // The program shares our output, so that what it prints is seen.
    match tools::status(command.args([scratch.path("request"), scratch.path("answer")]), limit)? {
        Some(status) if status.success() => Ok(()),
        Some(status) => Err(Failure::new(format!("the program failed ({status}); `rappel eval` may say where"))),
        None => Err(Failure::new("the program did not end in time. `--timeout` allows more")),
    }
}

/// In the form that `harness.c` reads.
fn request(call: &Invocation) -> Vec<u8> {
    let word = |number: usize| (number as u64).to_le_bytes();
    let mut bytes = word(call.regions.len()).to_vec();
    for region in &call.regions {
        bytes.extend(word(region.bytes.len()));
        bytes.extend(&region.bytes);
    }
    bytes.extend(word(call.outputs.len()));
    bytes.extend(call.outputs.iter().flat_map(|output| [output.rank, output.element_bytes()]).flat_map(word));
    bytes
}

fn read_output(output: &Output, answer: &mut &[u8]) -> Option<Array> {
    let words = answer.split_off(..8 * output.record_words())?.as_chunks().0;
    let record: Vec<i64> = words.iter().map(|&word| i64::from_le_bytes(word)).collect();
    output.array(&record, answer.split_off(..output.addresses(&record)?.count() * output.element_bytes())?)
}
