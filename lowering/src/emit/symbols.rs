//! Spells the user's symbols so that the assembler reads them as names, and makes labels that are none of them.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::put;
use crate::ir::{Linkage, Location, Mark, Module, Visibility};
use crate::{Error, Result};

/// What starts the name of a label that stays out of the symbol table.
const LOCAL_PREFIX: &str = ".L";

pub struct Symbols<'a> {
    /// A number for each of the module's private definitions, which gets a label if its name cannot be written.
    private: FxHashMap<&'a str, usize>,
    /// The user's sections that hold something which the program or its loader writes.
    writable: FxHashSet<&'a str>,
}

impl<'a> Symbols<'a> {
    pub fn new(module: &'a Module) -> Self {
        let functions = module.functions.iter().filter(|it| !it.is_declaration()).map(|it| (&*it.name, it.visibility));
        let globals = module.globals.iter().filter(|it| it.contents.is_some()).map(|it| (&*it.name, it.visibility));
        let private = functions.chain(globals).filter(|&(_, visibility)| visibility == Visibility::Private);
        let written = module.globals.iter().filter(|it| !it.constant || !it.relocations.is_empty());
        let writable = written.filter_map(|it| it.linkage.section.as_deref()).collect();
        Symbols { private: private.map(|(name, _)| name).zip(0..).collect(), writable }
    }

    /// What follows `.section`, if the user has named one.
    pub fn section(&self, linkage: &Linkage, is_code: bool, location: &Location) -> Result<Option<String>> {
        let Some(name) = linkage.section.as_deref() else { return Ok(None) };
        if name.is_empty() || name.contains(is_special) {
            return Err(Error::new(location, format!("an assembly file cannot give a section the name {name:?}")));
        }
        let flags = [("w", self.writable.contains(name)), ("x", is_code), ("T", linkage.has(Mark::ThreadLocal))];
        let flags: String = flags.iter().filter(|flag| flag.1).map(|flag| flag.0).collect();
        Ok(Some(format!("\"{name}\",\"a{flags}\"")))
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
pub fn heading(name: &str, visibility: Visibility, linkage: &Linkage, kind: &str) -> String {
    format!("{}\t.type {name}, %{kind}\n{name}:\n", binding(name, visibility, linkage))
}

/// The lines that tell the linker who sees a symbol.
pub fn binding(name: &str, visibility: Visibility, linkage: &Linkage) -> String {
    let mut text = String::new();
    if visibility == Visibility::Public && !linkage.has(Mark::Weak) {
        put!(text, "\t.globl {name}");
    }
    for mark in [Mark::Weak, Mark::Hidden, Mark::Protected].into_iter().filter(|&mark| linkage.has(mark)) {
        put!(text, "\t.{mark} {name}");
    }
    text
}

/// Assemblers disagree on escapes and keep some names for themselves, and the linker reads `@` as a version.
fn is_writable(name: &str) -> bool {
    !["", ".", ".text", ".data", ".bss", ".rodata", ".eh_frame", ".note.GNU-stack"].contains(&name)
        && !name.starts_with(LOCAL_PREFIX)
        && !name.contains(is_special)
}

fn is_special(character: char) -> bool {
    character.is_control() || "\"\\@".contains(character)
}
