//! The shapes that `structure` leaves, and the tree of them, read back from the CFG alone.
//!
//! ```text
//! function = run, whose last block holds the one return
//! run      = block (jump block | if block | loop block)*
//!
//! if:    head: br c, ^yes, ^no         loop:  preheader: br ^header(initial)
//!        yes:  run; br ^merge(a)              header(carried): br ^body
//!        no:   run; br ^merge(b)              body:  run; br ^latch
//!        merge(results):                      latch: br again, ^header(next), ^merge(last)
//!                                             merge(results):
//! ```
//!
//! - One arm of an if, on either side, may be missing. The head's edge then leads to the merge, with arguments.
//! - A loop's first edge goes round again. A loop without inner control flow is one block: its own header and latch.
//!   In any other, the header and the latch are two blocks, and neither is the head or the merge of anything.
//! - No two regions share a merge, and a merge is no header. So an if's merge has two edges into it, and a loop's one.
//!   A merge may be the next head or preheader, and any block may hold instructions.
//! - There is no other way out of a region, and no `Unreachable`. An endless loop has a constant condition.
//! - Only the entry, headers and merges have parameters. What a loop computes is read after it only through the
//!   parameters of its merge, which an e-graph cannot see through. Each lane has there the values of its last round.
//! - A value that only one arm makes reaches the merge with `poison` from the other.
//! - Reverse postorder, in which a stage finds the blocks, is the order written above.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::ir::{Block, Cfg, Edge, Function, Terminator};
use crate::{Error, Result};

/// One step of a run. An `If` or a `Loop` lies between two `Block`s: its head or preheader, and its merge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Region {
    Block(Block),
    If(If),
    Loop(Loop),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct If {
    pub head: Block,
    /// What runs when the condition is true, and when it is false. A missing arm is empty.
    pub arms: [Vec<Region>; 2],
    /// For each arm, the block whose edge enters the merge: its last, or the head if it is missing.
    pub ends: [Block; 2],
    pub merge: Block,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loop {
    pub preheader: Block,
    pub header: Block,
    /// From the header to the latch, with both.
    pub body: Vec<Region>,
    pub latch: Block,
    pub merge: Block,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Regions {
    /// The run that starts at the entry.
    pub body: Vec<Region>,
}

impl Regions {
    /// Needs a function with a body. An error says where its control flow is not structured.
    pub fn new(function: &Function) -> Result<Regions> {
        let mut reader = Reader::new(function);
        let (body, last) = reader.run()?;
        let returns = matches!(function.blocks[last].terminator, Terminator::Return(_));
        reader.require(returns && reader.peek().is_none(), last, "only the last block may end the function")?;
        Ok(Regions { body })
    }

    /// Every region at any depth, in the order of the code. An if or a loop comes before what it holds.
    pub fn iter(&self) -> impl Iterator<Item = &Region> {
        let mut pending: Vec<&Region> = self.body.iter().rev().collect();
        std::iter::from_fn(move || {
            let region = pending.pop()?;
            match region {
                Region::Block(_) => {}
                Region::If(it) => pending.extend(it.arms.iter().flatten().rev()),
                Region::Loop(it) => pending.extend(it.body.iter().rev()),
            }
            Some(region)
        })
    }

    pub fn ifs(&self) -> impl Iterator<Item = &If> {
        self.iter().filter_map(|region| if let Region::If(it) = region { Some(it) } else { None })
    }

    pub fn loops(&self) -> impl Iterator<Item = &Loop> {
        self.iter().filter_map(|region| if let Region::Loop(it) = region { Some(it) } else { None })
    }
}

/// Checks the shapes, and that values leave a loop only through its merge.
pub(crate) fn check(function: &Function) -> Result<()> {
    Regions::new(function)?;
    let cfg = Cfg::new(function);
    let mut homes = SecondaryMap::new();
    for (block, data) in &function.blocks {
        data.definitions().for_each(|value| homes[value] = cfg.innermost_loop(block));
    }
    for (block, data) in &function.blocks {
        if data.uses().filter_map(|value| homes[value]).any(|home| !cfg.is_in_loop(block, home)) {
            let message = "after `structure`, a value must leave a loop as an argument of its exit";
            return Err(Error::new(&data.location, message));
        }
    }
    Ok(())
}

/// Parses the blocks in reverse postorder.
struct Reader<'f> {
    function: &'f Function,
    /// The blocks that are still to be read, the next one last.
    rest: Vec<Block>,
    entries: SecondaryMap<Block, u32>,
    headers: EntitySet<Block>,
    depth: u32,
}

impl<'f> Reader<'f> {
    const MAX_DEPTH: u32 = 10_000;

    fn new(function: &'f Function) -> Self {
        let mut rest = Cfg::reverse_postorder(function);
        let (mut entries, mut headers, mut seen) = (SecondaryMap::new(), EntitySet::new(), EntitySet::new());
        for &block in &rest {
            seen.insert(block);
            for edge in function.blocks[block].terminator.edges() {
                entries[edge.block] += 1;
                if seen.contains(edge.block) {
                    headers.insert(edge.block);
                }
            }
        }
        rest.reverse();
        Reader { function, rest, entries, headers, depth: 0 }
    }

    fn peek(&self) -> Option<Block> {
        self.rest.last().copied()
    }

    fn edges(&self, block: Block) -> &'f [Edge] {
        self.function.blocks[block].terminator.edges()
    }

    fn require(&self, holds: bool, block: Block, rule: &str) -> Result<()> {
        let location = &self.function.blocks[block].location;
        if holds { Ok(()) } else { Err(Error::new(location, format!("this control flow is not structured: {rule}"))) }
    }

    /// Whether `edge` is the only way into the next block, and passes it nothing.
    fn falls_into(&self, edge: &Edge) -> bool {
        self.peek() == Some(edge.block) && self.entries[edge.block] == 1 && edge.arguments.is_empty()
    }

    /// Reads the run that starts at the next block, and gives its last block too.
    fn run(&mut self) -> Result<(Vec<Region>, Block)> {
        let (mut run, mut last) = (Vec::new(), Block::ENTRY);
        self.depth += 1;
        while let Some(block) = self.rest.pop() {
            self.require(self.depth <= Self::MAX_DEPTH, block, "it nests too deeply")?;
            run.push(Region::Block(block));
            last = block;
            match self.edges(block) {
                [edge] if self.falls_into(edge) => {}
                [edge] if self.peek() == Some(edge.block) && self.headers.contains(edge.block) => {
                    run.push(Region::Loop(self.read_loop(block, edge.block)?));
                }
                [yes, no] if !self.headers.contains(yes.block) => run.push(Region::If(self.read_if(block, [yes, no])?)),
                _ => break,
            }
        }
        self.depth -= 1;
        Ok((run, last))
    }

    fn read_if(&mut self, head: Block, edges: [&Edge; 2]) -> Result<If> {
        let (mut arms, mut ends, mut targets) = ([Vec::new(), Vec::new()], [head; 2], edges.map(|it| Some(it.block)));
        for (at, edge) in edges.into_iter().enumerate() {
            if self.falls_into(edge) {
                (arms[at], ends[at]) = self.run()?;
                targets[at] = if let [edge] = self.edges(ends[at]) { Some(edge.block) } else { None };
            }
        }
        let merge = self.peek().unwrap_or(head);
        let is_own = self.entries[merge] == 2 && !self.headers.contains(merge) && ends[0] != ends[1];
        self.require(targets == [Some(merge); 2] && is_own, head, "both arms must meet in a block of their own")?;
        Ok(If { head, arms, ends, merge })
    }

    fn read_loop(&mut self, preheader: Block, header: Block) -> Result<Loop> {
        let (body, latch) = self.run()?;
        let merge = self.peek().unwrap_or(header);
        let closes = matches!(self.edges(latch), [again, out] if again.block == header && out.block == merge);
        let is_own = self.entries[header] == 2 && self.entries[merge] == 1;
        self.require(closes && is_own, latch, "a loop must end in its one branch back or on")?;
        let is_plain = |at: usize| matches!(body.get(at), Some(Region::Block(_)));
        let is_apart = body.len() == 1 || is_plain(1) && is_plain(body.len() - 2);
        self.require(is_apart, header, "a loop's header and latch cannot belong to an inner region")?;
        Ok(Loop { preheader, header, body, latch, merge })
    }
}
