//! Copies of single rounds of an innermost loop. They share the loop's values, until SSA is restored.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use tdgen::Description;
use tdgen::model::CoreOp;

use super::{SimpleLoop, size_of};
use crate::ir::{Block, Cfg, Edge, Function, Inst, LoopId, Terminator};

/// A simple loop that holds no other, and whose latch may leave it.
pub(super) struct Body {
    pub simple: SimpleLoop,
    /// In reverse postorder.
    pub blocks: Vec<Block>,
    /// Which of the latch's two edges goes round.
    pub back: usize,
}

impl Body {
    /// A loop comes before those that lead to it, so that their copies lead to what has become of it.
    pub fn all(description: &Description, function: &Function, cfg: &Cfg) -> Vec<Body> {
        let (mut members, mut outer) = (SecondaryMap::<LoopId, Vec<Block>>::new(), EntitySet::new());
        cfg.order
            .iter()
            .for_each(|&block| cfg.innermost_loop(block).into_iter().for_each(|id| members[id].push(block)));
        cfg.loops.values().filter_map(|it| it.parent).for_each(|id| _ = outer.insert(id));
        let may_copy = |inst: &Inst| {
            let op = &description.ops[inst.op];
            !inst.is_call(description) && (!op.effects.allocates || op.core == Some(CoreOp::Freeze))
        };
        let body = |id| {
            let (simple, blocks) = (SimpleLoop::new(cfg, id)?, std::mem::take(&mut members[id]));
            let Terminator::Branch(_, edges) = &function.blocks[simple.latch].terminator else { return None };
            let back = usize::from(edges[1].block == simple.header);
            let can_copy = blocks.iter().flat_map(|&block| &function.blocks[block].insts).all(may_copy);
            (can_copy && !cfg.is_in_loop(edges[1 - back].block, id)).then_some(Body { simple, blocks, back })
        };
        cfg.loops.keys().filter(|&id| !outer.contains(id)).filter_map(body).collect()
    }

    pub fn size(&self, description: &Description, function: &Function) -> usize {
        let insts = self.blocks.iter().flat_map(|&block| &function.blocks[block].insts);
        insts.map(|inst| size_of(description, function, inst)).sum::<usize>() + self.blocks.len()
    }

    /// The latch's edge round the loop, and its edge out.
    pub fn edges(&self, function: &Function) -> [Edge; 2] {
        let edges = function.blocks[self.simple.latch].terminator.edges();
        [edges[self.back].clone(), edges[1 - self.back].clone()]
    }

    /// One round, whose latch ends with `end`. Returns its header and its latch.
    pub fn copy(&self, function: &mut Function, end: Terminator) -> (Block, Block) {
        let copy = |&block: &Block| (block, function.blocks.push(function.blocks[block].clone()));
        let copies: FxHashMap<Block, Block> = self.blocks.iter().map(copy).collect();
        for block in &self.blocks {
            for edge in function.blocks[copies[block]].terminator.edges_mut() {
                edge.block = *copies.get(&edge.block).unwrap_or(&edge.block);
            }
        }
        function.blocks[copies[&self.simple.latch]].terminator = end;
        (copies[&self.simple.header], copies[&self.simple.latch])
    }

    /// So many rounds without their tests, which go on to the header `next`. Returns the first one's header.
    pub fn rounds_before(&self, function: &mut Function, count: u64, next: Block) -> Block {
        let [back, _] = self.edges(function);
        (0..count).fold(next, |block, _| self.copy(function, Terminator::Jump(Edge { block, ..back.clone() })).0)
    }

    pub fn enter_at(&self, function: &mut Function, header: Block) {
        function.redirect(self.simple.entry, self.simple.header, header);
    }

    /// Needs the latch's test to fail first in round number `rounds`.
    pub fn write_out(&self, function: &mut Function, rounds: u64) {
        let first = self.rounds_before(function, rounds - 1, self.simple.header);
        self.enter_at(function, first);
        let [_, out] = self.edges(function);
        function.blocks[self.simple.latch].terminator = Terminator::Jump(out);
    }
}
