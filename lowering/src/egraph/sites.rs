//! Numbers the positions in a function, and says which comes before which on every path.

use cranelift_entity::SecondaryMap;
use tdgen::Description;
use tdgen::graph::Site;
use tdgen::model::Effects;

use crate::ir::{Block, Cfg, Function};

/// Each block has a site for its parameters, one for each instruction, and one for its terminator.
pub struct Sites {
    pub cfg: Cfg,
    /// With the depth of its loops.
    entries: Vec<(Block, Effects, u32)>,
    bounds: SecondaryMap<Block, (u32, u32)>,
}

impl Sites {
    pub const ENTRY: Site = Site(0);

    /// How far apart the accesses that one instruction stands for may be.
    const MAX_SPAN: u32 = 64;

    pub fn new(description: &Description, function: &Function) -> Sites {
        let cfg = Cfg::new(function);
        let (mut entries, mut bounds) = (Vec::with_capacity(2 * function.values.len()), SecondaryMap::new());
        for &block in &cfg.order {
            let start = entries.len() as u32;
            let effects = function.blocks[block].insts.iter().map(|inst| description.ops[inst.op].effects);
            let none = [Effects::default()];
            entries.extend(
                none.into_iter().chain(effects).chain(none).map(|effects| (block, effects, cfg.loop_depth(block))),
            );
            bounds[block] = (start, entries.len() as u32 - 1);
        }
        Sites { cfg, entries, bounds }
    }

    pub fn start(&self, block: Block) -> Site {
        Site(self.bounds[block].0)
    }

    pub fn end(&self, block: Block) -> Site {
        Site(self.bounds[block].1)
    }

    pub fn block(&self, site: Site) -> Block {
        self.entries[site.0 as usize].0
    }

    pub fn loop_depth(&self, site: Site) -> u32 {
        self.entries[site.0 as usize].2
    }

    pub fn is_observable(&self, site: Site) -> bool {
        self.entries[site.0 as usize].1.is_observable()
    }

    /// A site dominates itself.
    pub fn dominates(&self, above: Site, below: Site) -> bool {
        let (first, second) = (self.block(above), self.block(below));
        above <= below && (first == second || self.cfg.dominates(first, second))
    }

    /// The last site that dominates both.
    pub fn common(&self, a: Site, b: Site) -> Site {
        let (first, second) = (a.min(b), a.max(b));
        match self.dominates(first, second) {
            true => first,
            false => self.end(self.cfg.common_dominator(self.block(a), self.block(b))),
        }
    }

    /// The first and last of `sites`, if nothing between them keeps their accesses from happening together.
    pub fn span(&self, sites: &[Site]) -> Option<(Site, Site)> {
        let (first, last) = (*sites.iter().min()?, *sites.iter().max()?);
        let writes = sites.iter().any(|&site| self.is_observable(site));
        let conflicts = |site: Site| {
            let effects = self.entries[site.0 as usize].1;
            !sites.contains(&site) && (effects.is_observable() || writes && effects.reads)
        };
        let is_near = self.block(first) == self.block(last) && last.0 - first.0 <= Sites::MAX_SPAN;
        (is_near && !(first.0..last.0).map(Site).any(conflicts)).then_some((first, last))
    }
}
