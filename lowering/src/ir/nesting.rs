//! An order of the blocks in which each loop is contiguous.

use cranelift_entity::SecondaryMap;

use super::{Block, Cfg, LoopId};

impl Cfg {
    /// The loop of which `block` is the header.
    pub fn loop_headed_by(&self, block: Block) -> Option<LoopId> {
        self.innermost_loop(block).filter(|&id| self.loops[id].header == block)
    }

    /// The loops that hold `block`, innermost first.
    pub fn loops_around(&self, block: Block) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.innermost_loop(block), |&inner| self.loops[inner].parent)
    }

    /// Reverse postorder, but with the blocks of a loop right after its header. A block still follows its dominators.
    pub fn nested_order(&self) -> Vec<Block> {
        let mut members = SecondaryMap::<LoopId, Vec<Block>>::new();
        let mut pending = Vec::new();
        for &block in self.order.iter().rev() {
            match self.loop_headed_by(block).map_or(self.innermost_loop(block), |id| self.loops[id].parent) {
                Some(id) => members[id].push(block),
                None => pending.push(block),
            }
        }
        let mut order = Vec::with_capacity(self.order.len());
        while let Some(block) = pending.pop() {
            order.push(block);
            if let Some(id) = self.loop_headed_by(block) {
                pending.append(&mut members[id]);
            }
        }
        order
    }
}
