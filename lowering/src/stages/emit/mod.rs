//! Writes a finalized module as position-independent ELF assembly.
//!
//! Instructions come from the ops' templates, and calls, jumps and returns from the target's sequences.

mod code;
mod data;
mod lines;
pub mod spirv;
mod symbols;

use rayon::prelude::*;
use tdgen::Description;
use tdgen::model::{AddressSpace, Spellings};

use crate::ir::{Location, Module};
use crate::{Activity, Error, Result, Stage, amdhsa};
use data::Pool;
use lines::Files;
use symbols::Symbols;

/// In inline assembly, it stands for a number that no other statement has.
pub const UNIQUE_NUMBER: &str = "${:uid}";

/// Appends a line to a `String`.
macro_rules! put {
    ($text:expr, $($line:tt)*) => {{
        // Writing to a string cannot fail.
        _ = std::fmt::Write::write_fmt(&mut $text, format_args!($($line)*));
        $text.push('\n');
    }};
}
pub(crate) use put;

pub fn assembly(description: &Description, module: &Module) -> Result<String> {
    let target = description.target().ok_or_else(|| Error::new(&Location::UNKNOWN, "there is no target"))?;
    if target.container == tdgen::model::Container::Spirv {
        return Ok(spirv::Spirv::new(description, module)?.to_string());
    }
    let _activity = Activity::enter_stage(Stage::Emit);
    let symbols = Symbols::new(module);
    let pool = Pool::new(description, module);
    let files = Files::new(module);
    let functions = module.functions.par_iter().enumerate().filter(|(_, function)| !function.is_declaration());
    let write = |spellings: &mut Spellings, (number, it)| {
        code::function(description, &symbols, &pool, &files, spellings, number, it)
    };
    let functions: Vec<_> = functions.map_init(Spellings::default, write).collect();

    let mut text = String::new();
    let is_code_object = target.code_object.is_some();
    if is_code_object {
        text += amdhsa::opening();
    }
    target.preamble.lines().for_each(|line| put!(text, "\t{line}"));
    text += &files.directives();
    if !module.assembly.is_empty() {
        put!(text, "\t.text\n{}", module.assembly.join("\n"));
    }
    put!(text, "\t.text");
    text += &files.around(&symbols, &functions.into_iter().collect::<Result<String>>()?, target.pointer.bytes());
    text += &pool.assembly(&symbols);
    for global in module.globals.iter().filter(|global| global.space != AddressSpace::Workgroup) {
        text += &data::global(&symbols, global)?;
    }
    text += &data::declarations(&symbols, module)?;
    match is_code_object {
        true => text += &amdhsa::metadata(description, module.functions.iter().filter(|it| !it.is_declaration()))?,
        false => put!(text, "\n\t.section .note.GNU-stack,\"\",%progbits"),
    }
    Ok(symbols.finish(text, target.pointer.bytes()))
}
