//! The order in which a wave visits the blocks: every edge but a loop's one back edge leads forward, and each loop,
//! like everything that a block dominates, lies in one piece.

use cranelift_entity::SecondaryMap;

use crate::ir::{Block, Cfg, Function};
use crate::{Error, Result};

pub struct Order {
    pub cfg: Cfg,
    /// An earlier block, run once for each time that this one is, all of whose lanes and no others come here.
    pub twin: SecondaryMap<Block, Option<Block>>,
}

impl Order {
    /// Renumbers the blocks, so that they compare as they are visited.
    pub fn impose(function: &mut Function) -> Result<Order> {
        function.sort_blocks();
        let cfg = Cfg::new(function);
        let mut children = SecondaryMap::<Block, Vec<Block>>::new();
        for (block, data) in &function.blocks {
            if data.terminator.edges().iter().any(|edge| edge.block <= block && !cfg.dominates(edge.block, block)) {
                return Err(Error::new(&data.location, "this cycle has two entries, so a wave cannot follow it"));
            }
            children[parent(&cfg, block)].extend((block != Block::ENTRY).then_some(block));
        }
        let (mut order, mut pending) = (Vec::new(), vec![Block::ENTRY]);
        while let Some(block) = pending.pop() {
            order.push(block);
            pending.extend(children[block].iter().rev());
        }
        function.reorder_blocks(&order);
        let cfg = Cfg::new(function);
        Ok(Order { twin: twins(function, &cfg), cfg })
    }
}

/// The nearest dominator that is in no loop which `block` is outside of.
fn parent(cfg: &Cfg, block: Block) -> Block {
    let mut above = cfg.immediate_dominator(block);
    while let Some(id) = cfg.innermost_loop(above).filter(|&id| !cfg.is_in_loop(block, id)) {
        above = cfg.immediate_dominator(cfg.loops[id].header);
    }
    above
}

fn twins(function: &Function, cfg: &Cfg) -> SecondaryMap<Block, Option<Block>> {
    // A latch stands for the later rounds of its loop, so it leads wherever the loop does.
    let mut onward = SecondaryMap::<Block, Vec<Block>>::new();
    let mut latches = SecondaryMap::<Block, Option<Block>>::new();
    for (block, data) in function.blocks.iter().rev() {
        for to in data.terminator.edges().iter().map(|edge| edge.block) {
            if to <= block {
                latches[to] = Some(block);
                continue;
            }
            onward[block].push(to);
            for id in cfg.loops_around(block).take_while(|&id| !cfg.is_in_loop(to, id)) {
                latches[cfg.loops[id].header].into_iter().for_each(|latch| onward[latch].push(to));
            }
        }
    }
    let beyond = function.blocks.next_key();
    let mut postdominator = SecondaryMap::with_default(beyond);
    for block in function.blocks.keys().rev() {
        let meet = |mut a: Block, mut b: Block| {
            while a != b {
                let earlier = if a < b { &mut a } else { &mut b };
                *earlier = postdominator[*earlier];
            }
            a
        };
        postdominator[block] = onward[block].iter().copied().reduce(meet).unwrap_or(beyond);
    }
    let mut twins = SecondaryMap::new();
    for block in function.blocks.keys().skip(1) {
        let above = parent(cfg, block);
        let mut chain = std::iter::successors(Some(above), |&it| Some(postdominator[it]));
        twins[block] = (chain.find(|&it| it >= block) == Some(block)).then_some(above);
    }
    twins
}
