//! What the linker is told of a symbol beyond its visibility, and the addresses that it fills in.

use std::sync::Arc;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linkage {
    pub marks: Vec<Mark>,
    /// Where a definition goes, if not to the usual section.
    pub section: Option<Arc<str>>,
    /// What a function's code must be aligned to, or zero.
    pub alignment: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Mark {
    /// Another definition takes the place of this one. A weak declaration that nothing defines is null.
    Weak,
    /// Zeros, which the linker merges with the other definitions of the name.
    Common,
    /// Not seen outside the linked program or library.
    Hidden,
    /// Seen outside, but never replaced from there.
    Protected,
    ThreadLocal,
    /// Kept, although nothing that the compiler can read may use it.
    Retained,
    /// A global that has no memory, but is another name for the address in its one relocation.
    Alias,
}

impl Linkage {
    pub fn has(&self, mark: Mark) -> bool {
        self.marks.contains(&mark)
    }
}

/// `symbol - origin + addend`, as `bytes` bytes at `offset` in a global.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u64,
    pub bytes: u8,
    pub symbol: Arc<str>,
    pub origin: Option<Arc<str>>,
    pub addend: i64,
}

impl Relocation {
    pub fn symbols(&self) -> impl Iterator<Item = &Arc<str>> {
        std::iter::once(&self.symbol).chain(&self.origin)
    }
}
