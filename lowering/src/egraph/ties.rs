//! Of instructions that differ only in the operand that they overwrite, chooses one whose operand is not needed again.

use itertools::Itertools;
use tdgen::graph::Id;

use super::extract::Extraction;
use super::ways::{Kind, Way};

impl Extraction<'_, '_> {
    pub fn avoid_copies(&mut self) {
        let needed: Vec<Id> = self.ways.order.iter().copied().filter(|&class| self.is_needed(class)).collect();
        let mut reads = vec![0_u32; self.choices.len()];
        let operands = needed.iter().flat_map(|&class| self.chosen(class).classes());
        operands.chain(self.ways.demands().map(|(_, class)| class)).for_each(|class| reads[usize::from(class)] += 1);
        for class in needed {
            let chosen = self.chosen(class);
            let Some(present) = self.ease(class, chosen, &reads) else { continue };
            let is_like = |way: &Way| {
                (way.cost, way.site, way.register_class) == (chosen.cost, chosen.site, chosen.register_class)
                    && way.operands.iter().sorted().eq(chosen.operands.iter().sorted())
            };
            let ways = self.ways.of(class).ways.iter().enumerate().filter(|(_, way)| is_like(way));
            let eased = ways.filter_map(|(at, way)| Some((self.ease(class, way, &reads)?, at)));
            if let Some((_, way)) = eased.filter(|&(ease, _)| ease > present).max() {
                self.choose(class, way);
            }
        }
    }

    /// Whether the overwritten operand dies here, and then whether it is a block's parameter, which the result may
    /// well replace in the next round. `None` without a tie.
    fn ease(&self, class: Id, way: &Way, reads: &[u32]) -> Option<(bool, bool)> {
        let Kind::Compute(instruction, result) = &way.kind else { return None };
        let port = self.ways.graph.description().ops[instruction.op].signature.results.get(*result)?;
        let (operand, _) = way.operands[port.tied?];
        let depth =
            |class: Id| self.ways.of(class).ready.iter().map(|&it| self.ways.skeleton.sites.loop_depth(it)).max();
        let dies = reads[usize::from(operand)] == 1 && depth(operand) >= depth(class);
        Some((dies, dies && matches!(self.chosen(operand).kind, Kind::Given(_))))
    }
}
