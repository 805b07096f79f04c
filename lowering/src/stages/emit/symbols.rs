//! Spells the user's symbols so that the assembler reads them as names, and makes labels that are none of them.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::put;
use crate::ir::{Linkage, Location, Mark, Module, Visibility};
use crate::{Error, Result};

/// What starts the name of a label that stays out of the symbol table.
const LOCAL_PREFIX: &str = ".L";
/// Stands for a name's line break while text is handled line by line. No name holds it.
const LINE_BREAK: char = '\0';
/// An assembler has one table for symbols and for sections, such as these.
const SECTIONS: &str = ". .text .data .bss .rodata .tdata .tbss .data.rel.ro .eh_frame .note .note.GNU-stack .symtab \
    .strtab .debug_abbrev .debug_info .debug_line .rappel.names";

pub struct Symbols<'a> {
    /// A number for each of the module's private definitions, which gets a label if its name would be a hazard.
    private: FxHashMap<&'a str, usize>,
    /// The public definitions whose names look like labels.
    look_alikes: IndexSet<String>,
    /// The names that the file gives to sections and to kernels' descriptors.
    reserved: FxHashSet<String>,
    /// It starts each of our labels, and no public name.
    label_prefix: String,
    has_line_breaks: bool,
    /// The user's sections that hold something which the program or its loader writes.
    writable: FxHashSet<&'a str>,
}

impl<'a> Symbols<'a> {
    pub fn new(module: &'a Module) -> Self {
        let functions = module.functions.iter().map(|it| (&*it.name, it.visibility, &it.linkage, !it.is_declaration()));
        let globals = module.globals.iter().map(|it| (&*it.name, it.visibility, &it.linkage, it.contents.is_some()));
        let all = functions.chain(globals);
        let defined = |wanted| all.clone().filter(move |it| it.3 && it.1 == wanted).map(|(name, ..)| name);
        let descriptors = module.functions.iter().filter(|it| it.kernel.is_some()).map(|it| descriptor_name(&it.name));
        let public = defined(Visibility::Public).map(str::to_owned).chain(descriptors.clone());
        let look_alikes: IndexSet<String> = public.filter(|name| name.starts_with(LOCAL_PREFIX)).collect();
        let underscores = |name: &String| name[LOCAL_PREFIX.len()..].bytes().take_while(|&byte| byte == b'_').count();
        let padding = look_alikes.iter().map(|name| underscores(name) + 1).max().unwrap_or(0);
        let sections = SECTIONS.split_whitespace().chain(all.clone().filter_map(|it| it.2.section.as_deref()));
        let sections = sections.flat_map(|name| [name.to_owned(), format!(".rela{name}")]);
        let written = module.globals.iter().filter(|it| !it.constant || !it.relocations.is_empty());
        Symbols {
            private: defined(Visibility::Private).zip(0..).collect(),
            look_alikes,
            reserved: sections.chain(descriptors).collect(),
            label_prefix: LOCAL_PREFIX.to_owned() + &"_".repeat(padding),
            has_line_breaks: all.clone().any(|(name, ..)| name.contains('\n')),
            writable: written.filter_map(|it| it.linkage.section.as_deref()).collect(),
        }
    }

    /// What follows `.section`, if the user has named one.
    pub fn section(&self, linkage: &Linkage, is_code: bool, location: &Location) -> Result<Option<String>> {
        let Some(name) = linkage.section.as_deref() else { return Ok(None) };
        if name.is_empty() || name.contains(|it: char| it.is_control() || "\"\\@".contains(it)) {
            return Err(Error::new(location, format!("an assembly file cannot give a section the name {name:?}")));
        }
        let flags = [("w", self.writable.contains(name)), ("x", is_code), ("T", linkage.has(Mark::ThreadLocal))];
        let flags: String = flags.iter().filter(|flag| flag.1).map(|flag| flag.0).collect();
        Ok(Some(format!("\"{name}\",\"a{flags}\"")))
    }

    /// Always in quotes, since only the assembler knows which names are registers or keywords.
    pub fn spell(&self, name: &str, location: &Location) -> Result<Arc<str>> {
        let obstacle = match name {
            _ if name.is_empty() || name.contains(LINE_BREAK) => Some("it is empty or holds a NUL"),
            _ if self.reserved.contains(name) => Some("a section or a kernel's descriptor has that name"),
            _ if name.starts_with(LOCAL_PREFIX) && !self.look_alikes.contains(name) => {
                Some("only the module that defines it can use a name that starts with `.L`")
            }
            _ => None,
        };
        // A linker reads `@` as the start of a version.
        let number = self.private.get(name).filter(|_| obstacle.is_some() || name.contains(['@', '\n']));
        match (number, obstacle) {
            (Some(number), _) => Ok(self.label(format_args!("symbol{number}"))),
            (None, Some(why)) => Err(Error::new(location, format!("a public symbol cannot be named {name:?}: {why}"))),
            (None, None) => Ok(quoted(name).into()),
        }
    }

    pub fn label(&self, suffix: std::fmt::Arguments) -> Arc<str> {
        format!("{}{suffix}", self.label_prefix).into()
    }

    /// The symbol for a kernel's descriptor directive, and the lines that must stand before it. The directive reads
    /// no escapes and exports no label, so for such a name it gets a stand-in, and those lines name the descriptor.
    pub fn descriptor(&self, kernel: &str, number: usize) -> (String, String) {
        if !kernel.contains(['"', '\\']) && !kernel.starts_with(LOCAL_PREFIX) {
            return (quoted(kernel), String::new());
        }
        let (stand_in, name) = (self.label(format_args!("kernel{number}")), quoted(&descriptor_name(kernel)));
        let heading = heading(&name, Visibility::Public, &Linkage::default(), "object");
        (stand_in.to_string(), format!("\t.set {stand_in}, {}\n\t.size {name}, 64\n{heading}", quoted(kernel)))
    }

    /// Completes the text of the whole module.
    pub fn finish(&self, mut text: String, pointer_bytes: u32) -> String {
        if !self.look_alikes.is_empty() {
            // The assembler keeps such a name only for a relocation, and the linker drops this section.
            put!(text, "\n\t.section .rappel.names,\"e\",%progbits");
            self.look_alikes.iter().for_each(|name| put!(text, "\t.{pointer_bytes}byte {}", quoted(name)));
        }
        if self.has_line_breaks && text.contains(LINE_BREAK) {
            // GNU's assembler would take the rest of such a name for code.
            let guard =
                "\t.ifdef .gasversion.\n\t.error \"a name holds a line break: use llvm-mc\"\n\t.end\n\t.endif\n";
            text = guard.to_owned() + &text.replace(LINE_BREAK, "\n");
        }
        text
    }
}

fn descriptor_name(kernel: &str) -> String {
    format!("{kernel}.kd")
}

/// These two are the only escapes that assemblers read in a name.
fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', &LINE_BREAK.to_string()))
}

/// The lines that start the definition of a function or an object.
pub fn heading(name: &str, visibility: Visibility, linkage: &Linkage, kind: &str) -> String {
    format!("{}\t.type {name}, %{kind}\n{name}:\n", binding(name, visibility, linkage))
}

/// The lines that tell the linker who sees a symbol.
pub fn binding(name: &str, visibility: Visibility, linkage: &Linkage) -> String {
    let mut text = String::new();
    if visibility == Visibility::Public && !linkage.has(Mark::Weak) {
        // The assembler refuses `.globl` for what looks like a label.
        let is_look_alike = name.strip_prefix('"').is_some_and(|name| name.starts_with(LOCAL_PREFIX));
        put!(text, "\t.{} {name}", if is_look_alike { "weak" } else { "globl" });
    }
    for mark in [Mark::Weak, Mark::Hidden, Mark::Protected].into_iter().filter(|&mark| linkage.has(mark)) {
        put!(text, "\t.{mark} {name}");
    }
    text
}
