//! Gives blocks and values the numbers that printing and reading the function would give them.

use std::mem;

use cranelift_entity::{PrimaryMap, SecondaryMap};

use super::{Block, Cfg, Function};

impl Function {
    /// Keeps the blocks in `order`, which starts with the entry and holds the target of each of their edges.
    pub fn reorder_blocks(&mut self, order: &[Block]) {
        if order.iter().copied().eq(self.blocks.keys()) {
            return;
        }
        let mut old = mem::replace(&mut self.blocks, PrimaryMap::with_capacity(order.len()));
        let mut renamed = SecondaryMap::with_default(Block::ENTRY);
        for &block in order {
            renamed[block] = self.blocks.push(mem::take(&mut old[block]));
        }
        for edge in self.blocks.values_mut().flat_map(|block| block.terminator.edges_mut()) {
            edge.block = renamed[edge.block];
        }
    }

    /// Drops unreachable blocks and puts the rest in reverse postorder, where a definition precedes its uses.
    pub fn sort_blocks(&mut self) {
        if !self.is_declaration() {
            self.reorder_blocks(&Cfg::reverse_postorder(self));
        }
    }

    /// Numbers the values in the order of their definitions, so that no later stage sees how they came to be.
    pub fn renumber_values(&mut self) {
        let (mut renamed, old) = (self.value_map::<Option<_>>(), mem::take(&mut self.values));
        self.values.reserve(old.len());
        for block in self.blocks.values_mut() {
            for value in block.parameters.iter_mut().chain(block.insts.iter_mut().flat_map(|inst| &mut inst.results)) {
                *value = *renamed[*value].insert(self.values.push(old[*value]));
            }
        }
        // A use without a definition keeps a value of its own, which the verifier then reports.
        for value in self.blocks.values_mut().flat_map(|block| block.uses_mut()) {
            *value = *renamed[*value].get_or_insert_with(|| self.values.push(old[*value]));
        }
    }
}
