//! The `.file` and `.loc` directives, from which the assembler builds a line table.

use std::sync::Arc;

use indexmap::IndexSet;

use crate::ir::{Location, Module};

/// The source files, in the order of their numbers. There are none unless the input had a line table.
pub struct Files(IndexSet<Arc<String>>);

impl Files {
    pub fn new(module: &Module) -> Files {
        let blocks = module.functions.iter().filter(|_| module.has_line_table).flat_map(|it| it.blocks.values());
        let locations = blocks.flat_map(|block| block.insts.iter().map(|inst| &inst.location).chain([&block.location]));
        Files(locations.filter_map(|location| location.file.clone()).collect())
    }

    pub fn directives(&self) -> String {
        let escaped = |byte: u8| match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
            _ => format!("\\{byte:03o}"),
        };
        let directive = |(name, number): (&Arc<String>, usize)| {
            format!("\t.file {number} \"{}\"\n", name.bytes().map(escaped).collect::<String>())
        };
        self.0.iter().zip(1..).map(directive).collect()
    }

    pub fn directive(&self, location: &Location) -> Option<String> {
        let number = self.0.get_index_of(location.file.as_ref()?)? + 1;
        Some(format!(".loc {number} {} {}", location.line, location.column))
    }
}
