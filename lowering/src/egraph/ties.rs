//! Keeps instructions from overwriting an operand that is needed again, which would take a copy.

use itertools::Itertools;
use tdgen::graph::Id;

use super::extract::Extraction;
use super::ways::{Kind, Way, Ways};

const COPY: u32 = 10;

impl Ways<'_, '_> {
    /// A value from outside a loop is needed in every round, so a way that overwrites it pays for a copy.
    pub(super) fn charge_copies(&mut self) {
        for class in (0..self.classes.len()).map(Id::from) {
            for at in 0..self.of(class).ways.len() {
                if self.overwrites_invariant(class, at) == Some(true) {
                    self.at(class).ways[at].cost += COPY;
                }
            }
        }
    }

    fn overwrites_invariant(&self, class: Id, at: usize) -> Option<bool> {
        let overwritten = self.of(class).ways[at].overwritten(self.graph.description())?;
        Some(self.deepest(overwritten)? < self.skeleton.sites.loop_depth(*self.of(class).ready.get(at)?))
    }

    /// The most loops that a class may be computed in.
    fn deepest(&self, class: Id) -> Option<u32> {
        self.of(class).ready.iter().map(|&site| self.skeleton.sites.loop_depth(site)).max()
    }
}

impl Extraction<'_, '_> {
    /// Of instructions that differ only in the operand that they overwrite, chooses one whose operand dies there.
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
        let operand = way.overwritten(self.ways.graph.description())?;
        let dies = reads[usize::from(operand)] == 1 && self.ways.deepest(operand) >= self.ways.deepest(class);
        Some((dies, dies && matches!(self.chosen(operand).kind, Kind::Given(_))))
    }
}
