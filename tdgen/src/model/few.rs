//! Gathers the one to three operands, immediates or results that an op usually has.

use smallvec::{Array, SmallVec};

/// `collect`, `into` and `clone` prepare a `SmallVec` for long input, which takes longer than pushing a few items.
#[inline(always)]
pub fn few<A: Array>(items: impl IntoIterator<Item = A::Item>) -> SmallVec<A> {
    let mut all = SmallVec::new();
    for item in items {
        all.push(item);
    }
    all
}

/// The same for clones of `items`.
#[inline(always)]
pub fn few_cloned<A: Array<Item: Clone>>(items: &[A::Item]) -> SmallVec<A> {
    few(items.iter().cloned())
}
