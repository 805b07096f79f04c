//! Spells the user's symbols so that the assembler reads them as names, and makes labels that are none of them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::put;
use crate::ir::{Location, Module, Visibility};
use crate::{Error, Result};

pub struct Symbols<'a> {
    /// No symbol of the module starts with it.
    prefix: String,
    /// The module's private definitions. One whose name cannot be written gets a label instead.
    private: FxHashMap<&'a str, usize>,
}

impl<'a> Symbols<'a> {
    pub fn new(module: &'a Module) -> Self {
        let functions = module.functions.iter().map(|it| (&*it.name, it.visibility, !it.is_declaration()));
        let all = functions.chain(module.globals.iter().map(|it| (&*it.name, it.visibility, it.contents.is_some())));
        let underscores =
            |name: &str| Some(name.strip_prefix(".L")?.bytes().take_while(|&byte| byte == b'_').count() + 1);
        let length = all.clone().filter_map(|(name, ..)| underscores(name)).max().unwrap_or(0);
        let private = all.filter(|&(_, visibility, is_defined)| visibility == Visibility::Private && is_defined);
        Symbols {
            prefix: format!(".L{}", "_".repeat(length)),
            private: private.map(|(name, ..)| name).zip(0..).collect(),
        }
    }

    pub fn label(&self, suffix: std::fmt::Arguments) -> Arc<str> {
        format!("{}{suffix}", self.prefix).into()
    }

    /// Always in quotes, since only the assembler knows which names are registers or keywords.
    pub fn spell(&self, name: &str, location: &Location) -> Result<Arc<str>> {
        if is_writable(name) {
            return Ok(format!("\"{name}\"").into());
        }
        let label = self.private.get(name).map(|number| self.label(format_args!("symbol{number}")));
        label.ok_or_else(|| Error::new(location, format!("an assembly file cannot name a symbol {name:?}")))
    }

    /// The lines that start the definition of a function or an object.
    pub fn open(name: &str, visibility: Visibility, kind: &str) -> String {
        let mut text = String::new();
        if visibility == Visibility::Public {
            put!(text, "\t.globl {name}");
        }
        put!(text, "\t.type {name}, %{kind}\n{name}:");
        text
    }
}

/// Assemblers disagree on escapes, read `@` as a version, and keep the names of sections for themselves.
fn is_writable(name: &str) -> bool {
    !["", ".", ".text", ".data", ".bss", ".rodata", ".eh_frame", ".note.GNU-stack"].contains(&name)
        && !name.contains(|character: char| character.is_control() || "\"\\@".contains(character))
}
