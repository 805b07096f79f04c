//! Globals, and the pool of constants that instructions load.

use indexmap::IndexSet;
use itertools::Itertools;
use tdgen::Description;
use tdgen::model::{Datum, ImmediateKind, Type};

use super::put;
use super::symbols::{Symbols, heading, label};
use crate::Result;
use crate::ir::{Global, Module};

/// The distinct byte strings of the module's `pool` immediates.
pub struct Pool(IndexSet<Vec<u8>>);

impl Pool {
    pub fn new(description: &Description, module: &Module) -> Pool {
        let mut entries = IndexSet::new();
        for function in &module.functions {
            for inst in function.insts() {
                let immediates = description.ops[inst.op].signature.immediates.iter().zip(&inst.immediates);
                let pooled = immediates.filter(|(immediate, _)| matches!(immediate.kind, ImmediateKind::Pool));
                entries.extend(pooled.filter_map(|(_, it)| Some(bytes(it, function.values[*inst.results.first()?]))));
            }
        }
        Pool(entries)
    }

    pub fn label(&self, constant: &Datum, ty: Type) -> Option<Datum> {
        let number = self.0.get_index_of(&bytes(constant, ty))?;
        Some(Datum::Text(label(format_args!("constant{number}"))))
    }

    pub fn assembly(&self) -> String {
        let mut text = String::new();
        if !self.0.is_empty() {
            put!(text, "\n\t.section .rodata");
        }
        for (number, entry) in self.0.iter().enumerate() {
            put!(text, "\t.balign {}", entry.len().next_power_of_two());
            put!(text, "{}:", label(format_args!("constant{number}")));
            text += &contents(entry);
        }
        text
    }
}

fn bytes(constant: &Datum, ty: Type) -> Vec<u8> {
    let lanes = (0..ty.lanes as usize).map(|lane| ty.unsigned(constant.lane(lane).unwrap_or(0)));
    lanes.flat_map(|lane| lane.to_le_bytes().into_iter().take(ty.lane().bytes() as usize)).collect()
}

fn contents(bytes: &[u8]) -> String {
    bytes.chunks(16).map(|line| format!("\t.byte {}\n", line.iter().join(", "))).collect()
}

pub fn global(symbols: &Symbols, global: &Global) -> Result<String> {
    let mut text = String::new();
    let Some(given) = &global.contents else { return Ok(text) };
    let given = &given[..given.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    let section = match (global.constant, given.is_empty()) {
        (true, _) => ".rodata",
        (false, false) => ".data",
        (false, true) => ".bss",
    };
    let name = symbols.spell(&global.name, &global.location)?;
    put!(text, "\n\t.section {section}\n\t.balign {}", global.alignment.max(1));
    text += &heading(&name, global.visibility, "object");
    text += &contents(given);
    // Even an empty global has an address of its own.
    let zeros = global.size.max(1).saturating_sub(given.len() as u64);
    if zeros > 0 {
        put!(text, "\t.zero {zeros}");
    }
    put!(text, "\t.size {name}, {}", global.size);
    Ok(text)
}
