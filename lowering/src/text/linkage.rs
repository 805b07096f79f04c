//! The attributes that hold a symbol's linkage and a global's relocations, in both directions.

use itertools::Itertools;

use super::read::attribute;
use super::{key, spelling};
use crate::Result;
use crate::ir::{Linkage, Relocation};
use crate::mlir::{Attribute, Operation};

pub fn print(linkage: &Linkage, relocations: &[Relocation]) -> Vec<String> {
    let relocation = |it: &Relocation| {
        let symbols = it.symbols().map(|name| spelling::string(name)).join(", ");
        format!("[{}, {}, {}, {symbols}]", it.offset, it.bytes, it.addend)
    };
    let marks = linkage.marks.iter().map(|mark| format!("\"{mark}\"")).join(", ");
    let lists = [(key::LINKAGE, marks), (key::RELOCATIONS, relocations.iter().map(relocation).join(", "))];
    let lists = lists.iter().filter(|(_, items)| !items.is_empty()).map(|(key, items)| format!("{key} = [{items}]"));
    let section = linkage.section.as_ref().map(|name| format!("{} = {}", key::SECTION, spelling::string(name)));
    let alignment = (linkage.alignment > 0).then(|| format!("{} = {}", key::CODE_ALIGNMENT, linkage.alignment));
    lists.chain(section).chain(alignment).collect()
}

pub fn read(op: Operation) -> Result<Linkage> {
    let marks = |all: Attribute| all.array()?.iter().map(|mark| mark.text()?.parse().ok()).collect();
    let alignment = |it: Attribute| u32::try_from(it.integer()?).ok().filter(|it| it.is_power_of_two()).map(u64::from);
    Ok(Linkage {
        marks: attribute(op, key::LINKAGE, "an array of words such as \"weak\"", marks)?.unwrap_or_default(),
        section: attribute(op, key::SECTION, "a string", Attribute::text)?.map(Into::into),
        alignment: attribute(op, key::CODE_ALIGNMENT, "a power of two", alignment)?.unwrap_or_default(),
    })
}

pub fn relocations(op: Operation) -> Result<Vec<Relocation>> {
    let one = |fields: &Attribute| {
        let [offset, bytes, addend, symbol, ref origin @ ..] = fields.array()?[..] else { return None };
        Some(Relocation {
            offset: offset.integer()?.try_into().ok()?,
            bytes: bytes.integer()?.try_into().ok()?,
            addend: addend.integer()?.try_into().ok()?,
            symbol: symbol.text()?.into(),
            origin: origin.iter().at_most_one().ok()?.map_or(Some(None), |it| Some(Some(it.text()?.into())))?,
        })
    };
    let wanted = "an array of [offset, bytes, addend, symbol], each perhaps with a symbol to subtract";
    Ok(attribute(op, key::RELOCATIONS, wanted, |all| all.array()?.iter().map(one).collect())?.unwrap_or_default())
}
