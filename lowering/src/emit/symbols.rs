//! Spells the user's symbols so that the assembler reads them as names, and makes labels that are none of them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::put;
use crate::ir::{Location, Module, Visibility};
use crate::{Error, Result};

/// What starts the name of a label that stays out of the symbol table.
const LOCAL_PREFIX: &str = ".L";

pub struct Symbols<'a> {
    /// A number for each of the module's private definitions, which gets a label if its name cannot be written.
    private: FxHashMap<&'a str, usize>,
}

impl<'a> Symbols<'a> {
    pub fn new(module: &'a Module) -> Self {
        let functions = module.functions.iter().filter(|it| !it.is_declaration()).map(|it| (&*it.name, it.visibility));
        let globals = module.globals.iter().filter(|it| it.contents.is_some()).map(|it| (&*it.name, it.visibility));
        let private = functions.chain(globals).filter(|&(_, visibility)| visibility == Visibility::Private);
        Symbols { private: private.map(|(name, _)| name).zip(0..).collect() }
    }

    /// Always in quotes, since only the assembler knows which names are registers or keywords.
    pub fn spell(&self, name: &str, location: &Location) -> Result<Arc<str>> {
        if is_writable(name) {
            return Ok(format!("\"{name}\"").into());
        }
        let label = self.private.get(name).map(|number| label(format_args!("symbol{number}")));
        label.ok_or_else(|| {
            Error::new(location, format!("an assembly file cannot give a public symbol the name {name:?}"))
        })
    }
}

pub fn label(suffix: std::fmt::Arguments) -> Arc<str> {
    format!("{LOCAL_PREFIX}{suffix}").into()
}

/// The lines that start the definition of a function or an object.
pub fn heading(name: &str, visibility: Visibility, kind: &str) -> String {
    let mut text = String::new();
    if visibility == Visibility::Public {
        put!(text, "\t.globl {name}");
    }
    put!(text, "\t.type {name}, %{kind}\n{name}:");
    text
}

/// Assemblers disagree on escapes and keep some names for themselves, and the linker reads `@` as a version.
fn is_writable(name: &str) -> bool {
    !["", ".", ".text", ".data", ".bss", ".rodata", ".eh_frame", ".note.GNU-stack"].contains(&name)
        && !name.starts_with(LOCAL_PREFIX)
        && !name.contains(|character: char| character.is_control() || "\"\\@".contains(character))
}
