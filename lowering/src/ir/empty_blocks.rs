//! Leads edges past the blocks that only jump on.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::{Block, Cfg, Function, Terminator, Value};

impl Function {
    /// Skips those that `may_skip` allows, given the block and its successor. They are left unreachable.
    ///
    /// A header stays: its loop would become one with the next, and lanes would no longer meet between the two.
    pub fn skip_empty_blocks(&mut self, may_skip: impl Fn(&Cfg, Block, Block) -> bool) {
        let (cfg, mut uses) = (Cfg::new(self), self.use_counts());
        let mut is_skipped = SecondaryMap::<Block, bool>::new();
        for (block, data) in &self.blocks {
            let Terminator::Jump(edge) = &data.terminator else { continue };
            edge.arguments.iter().for_each(|&value| uses[value] -= 1);
            let is_read_later = data.parameters.iter().any(|&parameter| uses[parameter] > 0);
            edge.arguments.iter().for_each(|&value| uses[value] += 1);
            let does_nothing = data.insts.is_empty() && !is_read_later && cfg.loop_headed_by(block).is_none();
            is_skipped[block] = does_nothing && may_skip(&cfg, block, edge.block);
        }
        for &block in cfg.order.iter().rev() {
            let mut terminator = self.blocks[block].terminator.clone();
            for edge in terminator.edges_mut().iter_mut().filter(|edge| is_skipped[edge.block]) {
                let skipped = &self.blocks[edge.block];
                let given: FxHashMap<Value, Value> =
                    skipped.parameters.iter().copied().zip(std::mem::take(&mut edge.arguments)).collect();
                edge.clone_from(&skipped.terminator.edges()[0]);
                edge.arguments.iter_mut().for_each(|value| *value = *given.get(value).unwrap_or(value));
            }
            self.blocks[block].terminator = terminator;
        }
    }
}
