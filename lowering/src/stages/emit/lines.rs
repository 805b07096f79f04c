//! The `.file` and `.loc` directives, from which the assembler builds a line table.

use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;

use super::put;
use super::symbols::Symbols;
use crate::ir::{Location, Module};

/// Abbreviation 1 is a unit without children. It has the offset of its line table, two addresses that bound its code,
/// and a name.
const UNIT_FORM: [u8; 14] = [1, 0x11, 0, 0x10, 0x17, 0x11, 0x01, 0x12, 0x01, 0x03, 0x08, 0, 0, 0];

/// The source files, in the order of their numbers. There are none unless the input had a line table.
pub struct Files(IndexSet<Arc<String>>);

impl Files {
    pub fn new(module: &Module) -> Files {
        let blocks = module.functions.iter().filter(|_| module.has_line_table).flat_map(|it| it.blocks.values());
        let locations = blocks.flat_map(|block| block.insts.iter().map(|inst| &inst.location).chain([&block.location]));
        Files(locations.filter_map(|location| location.file.clone()).collect())
    }

    pub fn directives(&self) -> String {
        self.0.iter().zip(1..).map(|(name, number)| format!("\t.file {number} {}\n", quoted(name))).collect()
    }

    /// Puts the code of `.text` in a compilation unit of DWARF 4, without which a debugger finds no line table.
    pub fn around(&self, symbols: &Symbols, code: &str, pointer_bytes: u32) -> String {
        let Some(name) = self.0.first() else { return code.into() };
        let [start, end, forms, lines, unit, unit_end] = ["code", "code_end", "forms", "lines", "unit", "unit_end"]
            .map(|name| symbols.label(format_args!("{name}")));
        let mut text = format!("{start}:\n{code}{end}:\n");
        put!(text, "\n\t.section .debug_abbrev,\"\",%progbits\n{forms}:\n\t.byte {}", UNIT_FORM.iter().join(", "));
        put!(text, "\t.section .debug_info,\"\",%progbits\n\t.4byte {unit_end} - {unit}\n{unit}:");
        put!(text, "\t.2byte 4\n\t.4byte {forms}\n\t.byte {pointer_bytes}, 1\n\t.4byte {lines}");
        put!(text, "\t.{pointer_bytes}byte {start}, {end}\n\t.asciz {}\n{unit_end}:", quoted(name));
        put!(text, "\t.section .debug_line,\"\",%progbits\n{lines}:");
        text
    }

    pub fn directive(&self, location: &Location) -> Option<String> {
        let number = self.0.get_index_of(location.file.as_ref()?)? + 1;
        Some(format!(".loc {number} {} {}", location.line, location.column))
    }
}

fn quoted(text: &str) -> String {
    let escaped = |byte: u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(escaped).join(""))
}
