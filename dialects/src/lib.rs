//! The descriptions that ship with Rappel, as text and precompiled. `build.rs` finds them, so a new one needs no Rust.

use tdgen::{Description, Diagnostics, FileSystem, Root, Sources};

struct Precompiled {
    dialect: &'static str,
    targets: &'static [&'static str],
    bytes: &'static [u8],
}

include!(concat!(env!("OUT_DIR"), "/shipped.rs"));

/// Serves the shipped files from memory and all others from the disk.
pub fn sources() -> FileSystem {
    FileSystem { shipped: FILES.iter().map(|&(path, text)| (path.to_owned(), text.to_owned())).collect() }
}

pub fn dialect_names() -> impl Iterator<Item = &'static str> {
    PRECOMPILED.iter().map(|entry| entry.dialect)
}

pub fn target_names() -> impl Iterator<Item = &'static str> {
    PRECOMPILED.iter().flat_map(|entry| entry.targets.iter().copied())
}

/// The precompiled description of a shipped dialect or target.
pub fn shipped(name: &str) -> Option<Description> {
    let mut description: Description = postcard::from_bytes(find(name)?.bytes).ok()?;
    description.choose_target(name);
    Some(description)
}

/// One description of all the roots. A shipped root may be a target's name, and a lone one is not compiled again.
pub fn load(roots: &[Root]) -> Result<Description, Diagnostics> {
    load_from(roots, sources)
}

/// The same, with the text from other sources, which are made only if they are needed.
pub fn load_from<S: Sources>(roots: &[Root], sources: impl FnOnce() -> S) -> Result<Description, Diagnostics> {
    let precompiled = match roots {
        [] => shipped("core"),
        [Root::Shipped(name)] => shipped(name),
        _ => None,
    };
    if let Some(description) = precompiled {
        return Ok(description);
    }
    let to_dialect = |root: &Root| match root {
        Root::Shipped(name) => Root::Shipped(find(name).map_or(name.as_str(), |entry| entry.dialect).to_owned()),
        Root::File(_) => root.clone(),
    };
    let mut description = tdgen::compile(&roots.iter().map(to_dialect).collect::<Vec<_>>(), &sources())?;
    if let Some(Root::Shipped(name)) = roots.first() {
        description.choose_target(name);
    }
    Ok(description)
}

fn find(name: &str) -> Option<&'static Precompiled> {
    PRECOMPILED.iter().find(|entry| entry.dialect == name || entry.targets.contains(&name))
}
