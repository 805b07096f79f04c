//! Checks that a module is one that a stage could have left, so that the stages after it need not.
//!
//! Needs blocks that are all reachable. It changes nothing.

mod form;
mod stage;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tdgen::Description;
use tdgen::model::{AddressSpace, Type};

use crate::ir::{Function, Global, Location, Module};
use crate::{Error, Result, Stage};

const MAX_ALIGNMENT: u64 = 1 << 30;

#[derive(Clone, Copy)]
enum Symbol<'a> {
    Function(&'a Function),
    Global(&'a Global),
}

/// What the checks of one function look at.
struct Verifier<'a> {
    description: &'a Description,
    symbols: &'a FxHashMap<&'a str, Symbol<'a>>,
    function: &'a Function,
    stage: Stage,
}

pub fn verify(description: &Description, module: &Module, stage: Stage) -> Result<()> {
    if stage >= Stage::Legalize && description.target().is_none() {
        return Err(Error::new(&Location::UNKNOWN, format!("a program after `{stage}` needs a target")));
    }
    let symbols = symbols(module)?;
    module.globals.iter().try_for_each(check_global)?;
    let check = |function| {
        let verifier = Verifier { description, symbols: &symbols, function, stage: stage.form(description) };
        verifier.check_form().and_then(|()| verifier.check_stage())
    };
    module.functions.par_iter().map(check).find_first(Result::is_err).unwrap_or(Ok(()))
}

fn symbols(module: &Module) -> Result<FxHashMap<&str, Symbol<'_>>> {
    let globals = module.globals.iter().map(|global| (&global.name, &global.location, Symbol::Global(global)));
    let functions =
        module.functions.iter().map(|function| (&function.name, &function.location, Symbol::Function(function)));
    let mut symbols = FxHashMap::default();
    for (name, location, symbol) in globals.chain(functions) {
        require(symbols.insert(&**name, symbol).is_none(), location, || format!("`{name}` is defined twice"))?;
    }
    Ok(symbols)
}

fn check_global(global: &Global) -> Result<()> {
    let Global { name, alignment, location, .. } = global;
    require(alignment.is_power_of_two() && *alignment <= MAX_ALIGNMENT, location, || {
        format!("the alignment of `{name}` must be a power of two, up to {MAX_ALIGNMENT}")
    })?;
    let is_blank = global.contents.as_ref().is_some_and(Vec::is_empty);
    require(global.space != AddressSpace::Workgroup || is_blank, location, || {
        format!("`{name}` is workgroup memory, so it must be defined, and as zeros")
    })?;
    require(global.space != AddressSpace::Private, location, || "a global cannot lie in private memory".into())?;
    let end = global.relocations.iter().try_fold(0, |end, it| {
        it.offset.checked_add(it.bytes.into()).filter(|_| it.offset >= end && [4, 8].contains(&it.bytes))
    });
    require(end.is_some_and(|end| end <= global.size), location, || {
        format!("the addresses in `{name}` must have 4 or 8 bytes, and lie in order within it")
    })?;
    let held = global.contents.as_ref().map_or(0, Vec::len) as u64;
    require(held <= global.size, location, || format!("`{name}` holds more bytes than its size"))
}

fn require(holds: bool, location: &Location, message: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::new(location, message())) }
}

impl Verifier<'_> {
    fn list(&self, types: &[Type]) -> String {
        format!("({})", itertools::join(types.iter().map(|&ty| self.description.type_name(ty)), ", "))
    }
}
