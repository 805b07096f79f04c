//! Globals, and the pool of constants that instructions load.

use indexmap::IndexSet;
use itertools::Itertools;
use tdgen::Description;
use tdgen::model::{Datum, ImmediateKind, Type};

use super::put;
use super::symbols::{Symbols, binding, heading};
use crate::Result;
use crate::ir::{Global, Location, Mark, Module, Relocation, Visibility};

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

    pub fn label(&self, symbols: &Symbols, constant: &Datum, ty: Type) -> Option<Datum> {
        let number = self.0.get_index_of(&bytes(constant, ty))?;
        Some(Datum::Text(symbols.label(format_args!("constant{number}"))))
    }

    pub fn assembly(&self, symbols: &Symbols) -> String {
        let mut text = String::new();
        if !self.0.is_empty() {
            put!(text, "\n\t.section .rodata");
        }
        for (number, entry) in self.0.iter().enumerate() {
            put!(text, "\t.balign {}", entry.len().next_power_of_two());
            put!(text, "{}:", symbols.label(format_args!("constant{number}")));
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
    let Global { linkage, location, visibility, size, .. } = global;
    let mut text = String::new();
    let Some(given) = &global.contents else { return Ok(text) };
    let given = &given[..given.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    let (name, alignment) = (symbols.spell(&global.name, location)?, global.alignment.max(1));
    if let (true, [target]) = (linkage.has(Mark::Alias), &global.relocations[..]) {
        put!(text, "\n{}\t.set {name}, {}", binding(&name, *visibility, linkage), address(symbols, target, location)?);
        return Ok(text);
    } else if linkage.has(Mark::Common) {
        put!(text, "\n{}\t.comm {name}, {}, {alignment}", binding(&name, *visibility, linkage), size.max(&1));
        return Ok(text);
    }
    let has_addresses = !global.relocations.is_empty();
    let usual = match (global.constant, given.is_empty() && !has_addresses) {
        (_, true) if linkage.has(Mark::ThreadLocal) => ".tbss,\"awT\",%nobits",
        (_, false) if linkage.has(Mark::ThreadLocal) => ".tdata,\"awT\",%progbits",
        (true, _) if has_addresses => ".data.rel.ro,\"aw\",%progbits",
        (true, _) => ".rodata",
        (false, false) => ".data",
        (false, true) => ".bss",
    };
    let section = symbols.section(linkage, false, location)?;
    put!(text, "\n\t.section {}\n\t.balign {alignment}", section.as_deref().unwrap_or(usual));
    text += &heading(&name, *visibility, linkage, "object");
    let mut done = 0;
    for relocation in &global.relocations {
        text += &stretch(given, done, relocation.offset);
        put!(text, "\t.{}byte {}", relocation.bytes, address(symbols, relocation, location)?);
        done = relocation.offset + u64::from(relocation.bytes);
    }
    // Even an empty global has an address of its own.
    text += &stretch(given, done, *size.max(&1));
    put!(text, "\t.size {name}, {size}");
    Ok(text)
}

/// The bytes from `start` to `end`, which are zero beyond those that are given.
fn stretch(given: &[u8], start: u64, end: u64) -> String {
    let [first, last] = [start, end].map(|at| at.min(given.len() as u64) as usize);
    let (mut text, zeros) = (contents(&given[first..last]), end - start - (last - first) as u64);
    if zeros > 0 {
        put!(text, "\t.zero {zeros}");
    }
    text
}

fn address(symbols: &Symbols, relocation: &Relocation, location: &Location) -> Result<String> {
    let names: Vec<_> = relocation.symbols().map(|name| symbols.spell(name, location)).try_collect()?;
    let addend = if relocation.addend == 0 { String::new() } else { format!("{:+}", relocation.addend) };
    Ok(names.join("-") + &addend)
}

/// What the linker must know of the symbols that other modules define.
pub fn declarations(symbols: &Symbols, module: &Module) -> Result<String> {
    let functions =
        module.functions.iter().filter(|it| it.is_declaration()).map(|it| (&it.name, &it.linkage, &it.location));
    let globals =
        module.globals.iter().filter(|it| it.contents.is_none()).map(|it| (&it.name, &it.linkage, &it.location));
    let marked = functions.chain(globals).filter(|(_, linkage, _)| !linkage.marks.is_empty());
    marked
        .map(|(name, linkage, location)| Ok(binding(&symbols.spell(name, location)?, Visibility::Private, linkage)))
        .collect()
}
