//! Carries what is under way at the end of each block to the blocks after it, until nothing more is learned.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;

use crate::ir::{Block, Function};

pub trait State: Clone + Default + PartialEq {
    /// Adds what holds on another way into the same block.
    fn join(&mut self, other: &Self);
}

/// The state at the start of each block. `through` turns it into that at the block's end.
pub fn entry_states<S: State>(function: &Function, mut through: impl FnMut(Block, &mut S)) -> SecondaryMap<Block, S> {
    let mut entries = SecondaryMap::<Block, S>::new();
    let mut pending: BTreeSet<Block> = function.blocks.keys().collect();
    while let Some(block) = pending.pop_first() {
        let mut state = entries[block].clone();
        through(block, &mut state);
        for next in function.blocks[block].terminator.edges().iter().map(|edge| edge.block) {
            let before = entries[next].clone();
            entries[next].join(&state);
            pending.extend((entries[next] != before).then_some(next));
        }
    }
    entries
}
