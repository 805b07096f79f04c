//! The control flow of a function: predecessors, dominators and natural loops.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;

use super::{Block, Function};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LoopId(u32);
entity_impl!(LoopId);

/// A cycle whose header dominates it. An irreducible cycle is no loop.
#[derive(Clone, Debug)]
pub struct Loop {
    pub header: Block,
    pub parent: Option<LoopId>,
    /// 1 for an outermost loop.
    pub depth: u32,
}

/// It speaks only of reachable blocks.
pub struct Cfg {
    /// Reverse postorder.
    pub order: Vec<Block>,
    /// One entry for each edge.
    pub predecessors: SecondaryMap<Block, SmallVec<[Block; 2]>>,
    /// A loop comes before those around it.
    pub loops: PrimaryMap<LoopId, Loop>,
    position: SecondaryMap<Block, u32>,
    dominator: SecondaryMap<Block, Block>,
    /// The first number of each subtree in a preorder of the dominator tree, and its size.
    subtree: SecondaryMap<Block, (u32, u32)>,
    innermost: SecondaryMap<Block, Option<LoopId>>,
}

impl Cfg {
    /// Needs a function with a body.
    pub fn new(function: &Function) -> Cfg {
        let mut cfg = Cfg {
            order: Cfg::reverse_postorder(function),
            predecessors: SecondaryMap::new(),
            loops: PrimaryMap::new(),
            position: SecondaryMap::new(),
            dominator: SecondaryMap::with_default(Block::ENTRY),
            subtree: SecondaryMap::with_default((0, 1)),
            innermost: SecondaryMap::new(),
        };
        let count = function.blocks.len();
        cfg.predecessors.resize(count);
        cfg.position.resize(count);
        cfg.dominator.resize(count);
        cfg.subtree.resize(count);
        for (position, &block) in cfg.order.iter().enumerate() {
            cfg.position[block] = position as u32;
            for edge in function.blocks[block].terminator.edges() {
                cfg.predecessors[edge.block].push(block);
            }
        }
        cfg.find_dominators();
        cfg.number_dominator_tree();
        cfg.find_loops();
        cfg
    }

    /// Where it has the choice, a branch's first target comes before its second.
    pub fn reverse_postorder(function: &Function) -> Vec<Block> {
        let mut seen = SecondaryMap::<Block, bool>::new();
        seen.resize(function.blocks.len());
        let mut order = Vec::with_capacity(function.blocks.len());
        let successors = |block: Block| function.blocks[block].terminator.edges().iter();
        let mut stack = vec![(Block::ENTRY, successors(Block::ENTRY))];
        seen[Block::ENTRY] = true;
        while let Some((block, edges)) = stack.last_mut() {
            match edges.next_back() {
                Some(edge) if std::mem::replace(&mut seen[edge.block], true) => {}
                Some(edge) => stack.push((edge.block, successors(edge.block))),
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();
        order
    }

    /// The entry is its own.
    pub fn immediate_dominator(&self, block: Block) -> Block {
        self.dominator[block]
    }

    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let (first, size) = self.subtree[above];
        (first..first + size).contains(&self.subtree[below].0)
    }

    pub fn common_dominator(&self, a: Block, b: Block) -> Block {
        let (mut above, below) = if self.position[a] < self.position[b] { (a, b) } else { (b, a) };
        while !self.dominates(above, below) {
            above = self.dominator[above];
        }
        above
    }

    /// The same, while the tree is not numbered yet.
    fn meeting_point(&self, mut a: Block, mut b: Block) -> Block {
        while a != b {
            let later = if self.position[a] > self.position[b] { &mut a } else { &mut b };
            *later = self.dominator[*later];
        }
        a
    }

    pub fn innermost_loop(&self, block: Block) -> Option<LoopId> {
        self.innermost[block]
    }

    pub fn loop_depth(&self, block: Block) -> u32 {
        self.innermost[block].map_or(0, |id| self.loops[id].depth)
    }

    pub fn is_in_loop(&self, block: Block, id: LoopId) -> bool {
        std::iter::successors(self.innermost[block], |&inner| self.loops[inner].parent).any(|around| around == id)
    }

    /// The iteration of Cooper, Harvey and Kennedy.
    fn find_dominators(&mut self) {
        let (mut first_round, mut changed) = (true, true);
        while std::mem::take(&mut changed) {
            for at in 1..self.order.len() {
                let block = self.order[at];
                let visited = |from: &Block| !first_round || self.position[*from] < at as u32;
                // From the last one up, so that many exits from one chain climb it only once.
                let sources = self.predecessors[block].iter().rev().copied().filter(visited);
                let dominator = sources.reduce(|a, b| self.meeting_point(a, b)).unwrap_or(Block::ENTRY);
                changed |= first_round || dominator != self.dominator[block];
                self.dominator[block] = dominator;
            }
            first_round = false;
        }
    }

    fn number_dominator_tree(&mut self) {
        for &block in self.order[1..].iter().rev() {
            self.subtree[self.dominator[block]].1 += self.subtree[block].1;
        }
        let mut taken = SecondaryMap::<Block, u32>::with_default(1);
        for &block in &self.order[1..] {
            let parent = self.dominator[block];
            self.subtree[block].0 = self.subtree[parent].0 + taken[parent];
            taken[parent] += self.subtree[block].1;
        }
    }

    fn find_loops(&mut self) {
        for &header in self.order.iter().rev() {
            let mut pending: Vec<Block> = self.predecessors[header].to_vec();
            pending.retain(|&latch| self.dominates(header, latch));
            if pending.is_empty() {
                continue;
            }
            let id = self.loops.push(Loop { header, parent: None, depth: 1 });
            self.innermost[header] = Some(id);
            while let Some(block) = pending.pop() {
                match std::iter::successors(self.innermost[block], |&inner| self.loops[inner].parent).last() {
                    Some(outermost) if outermost == id => {}
                    Some(nested) => {
                        self.loops[nested].parent = Some(id);
                        pending.extend(&self.predecessors[self.loops[nested].header]);
                    }
                    None => {
                        self.innermost[block] = Some(id);
                        pending.extend(&self.predecessors[block]);
                    }
                }
            }
        }
        for id in self.loops.keys().rev() {
            self.loops[id].depth = self.loops[id].parent.map_or(1, |parent| self.loops[parent].depth + 1);
        }
    }
}
