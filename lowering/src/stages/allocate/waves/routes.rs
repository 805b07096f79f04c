//! Finds the wave's way through the blocks.
//!
//! The wave always runs the first block that any lane needs. Lanes that need a later one *wait* for it. A block has a
//! *gate*, where they become active again, and which the wave leaves at once if it then has no lane. Which blocks may
//! have lanes waiting is known at each point, so each of these moves has a fixed destination.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use tdgen::Description;

use super::Classes;
use super::order::Order;
use super::prepare::ends_divergently;
use crate::ir::{Block, BlockData, Function, Inst, Terminator, Value};

/// A block of up to this many harmless instructions runs without lanes, since a branch around it would cost as much.
const UNSKIPPED: usize = 3;

pub type Waiting = BTreeSet<Block>;

/// What the execution mask holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lanes {
    Some,
    PerhapsNone,
    /// Lanes that have begun to wait, and are no longer meant to run.
    Stale,
}

/// How a gate finds the lanes that wait for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Join {
    /// They only end, so nothing needs them.
    Exit,
    /// They are all those of this earlier block.
    Restore(Block),
    /// They are one side of the divergent branch that ends this block.
    Side(Block),
    /// Each edge adds its own to a mask.
    Gather,
}

#[derive(Clone)]
pub struct Arrival {
    pub block: Block,
    pub at_gate: bool,
    pub waiting: Waiting,
    pub lanes: Lanes,
}

#[derive(Clone, Default, PartialEq)]
pub struct Route {
    pub has_gate: bool,
    pub waiting_at_gate: Waiting,
    pub waiting_in_body: Waiting,
    /// Some lanes reach the gate without having waited.
    pub is_walked_into: bool,
    pub may_be_empty: bool,
}

pub struct Routes {
    pub of: SecondaryMap<Block, Route>,
    joins: SecondaryMap<Block, Option<Join>>,
    is_harmless: SecondaryMap<Block, bool>,
    changed: bool,
}

impl Routes {
    pub fn new(description: &Description, function: &Function, order: &Order, classes: &Classes) -> Routes {
        let (of, joins) = Default::default();
        let mut routes = Routes { of, joins, is_harmless: SecondaryMap::new(), changed: true };
        for (block, data) in &function.blocks {
            routes.joins[block] = Some(join_of(description, function, order, block));
            routes.is_harmless[block] =
                order.cfg.loop_headed_by(block).is_none() && is_harmless(description, block, data, classes);
        }
        while std::mem::take(&mut routes.changed) {
            function.blocks.iter().for_each(|(block, data)| routes.follow(description, block, data));
        }
        routes
    }

    /// `None` if no lane ever waits for the block.
    pub fn join(&self, block: Block) -> Option<Join> {
        self.joins[block].filter(|_| self.of[block].waiting_at_gate.contains(&block))
    }

    /// Who may still wait once the gate has let its own lanes in.
    pub fn waiting_after_gate(&self, block: Block) -> Waiting {
        self.of[block].waiting_at_gate.iter().copied().filter(|&other| other != block).collect()
    }

    fn may_be_empty_after_gate(&self, block: Block) -> bool {
        self.of[block].waiting_at_gate.last().is_some_and(|&last| last != block)
            && match self.join(block) {
                Some(Join::Restore(twin)) => self.of[twin].may_be_empty,
                _ => true,
            }
    }

    /// Where the gate sends a wave without lanes, if it tests for that.
    pub fn skip(&self, block: Block) -> Option<Arrival> {
        let tests = self.may_be_empty_after_gate(block) && !self.is_harmless[block];
        tests.then(|| onward(self.waiting_after_gate(block), Lanes::PerhapsNone)).flatten()
    }

    pub fn lanes_in_body(&self, block: Block) -> Lanes {
        if self.of[block].may_be_empty { Lanes::PerhapsNone } else { Lanes::Some }
    }

    fn follow(&mut self, description: &Description, block: Block, data: &BlockData) {
        if self.of[block].has_gate {
            let is_empty = self.may_be_empty_after_gate(block) && self.is_harmless[block];
            self.of[block].may_be_empty |= is_empty;
            let waiting = self.waiting_after_gate(block);
            self.arrive(Arrival { block, at_gate: false, waiting, lanes: Lanes::Some });
            self.skip(block).into_iter().for_each(|arrival| self.arrive(arrival));
        }
        let (mut waiting, mut lanes) = (self.of[block].waiting_in_body.clone(), self.lanes_in_body(block));
        let mut targets: Vec<Block> = data.terminator.edges().iter().map(|edge| edge.block).collect();
        if ends_divergently(description, data) {
            targets.sort();
            waiting.extend(targets.pop());
            lanes = Lanes::PerhapsNone;
        }
        for target in targets {
            let arrival = take(block, target, waiting.clone(), lanes);
            self.of[target].is_walked_into |= arrival.block == target && arrival.at_gate;
            self.arrive(arrival);
            if target <= block && lanes == Lanes::PerhapsNone {
                onward(waiting.clone(), lanes).into_iter().for_each(|arrival| self.arrive(arrival));
            }
        }
    }

    fn arrive(&mut self, arrival: Arrival) {
        let route = &mut self.of[arrival.block];
        route.has_gate |= arrival.at_gate;
        let known = if arrival.at_gate { &mut route.waiting_at_gate } else { &mut route.waiting_in_body };
        let before = known.len();
        known.extend(arrival.waiting);
        self.changed |= known.len() > before;
    }
}

/// Where the wave goes when all its active lanes take an edge. If that is another block, they wait.
pub fn take(from: Block, to: Block, mut waiting: Waiting, lanes: Lanes) -> Arrival {
    match waiting.first() {
        _ if to <= from => Arrival { block: to, at_gate: false, waiting, lanes: Lanes::Some },
        Some(&first) if first < to => {
            waiting.insert(to);
            Arrival { block: first, at_gate: true, waiting, lanes: Lanes::Stale }
        }
        first => Arrival { block: to, at_gate: first == Some(&to) || lanes != Lanes::Some, waiting, lanes },
    }
}

/// Where the wave goes when it has no lane left.
pub fn onward(waiting: Waiting, lanes: Lanes) -> Option<Arrival> {
    Some(Arrival { block: *waiting.first()?, at_gate: true, waiting, lanes })
}

fn join_of(description: &Description, function: &Function, order: &Order, block: Block) -> Join {
    let data = &function.blocks[block];
    match (order.twin[block], &order.cfg.predecessors[block][..]) {
        _ if data.insts.is_empty() && data.terminator.edges().is_empty() => Join::Exit,
        (Some(twin), _) => Join::Restore(twin),
        (None, &[head])
            if ends_divergently(description, &function.blocks[head])
                && order.cfg.innermost_loop(head) == order.cfg.innermost_loop(block) =>
        {
            Join::Side(head)
        }
        _ => Join::Gather,
    }
}

/// Whether the block is short, and changes nothing that matters when no lane is active.
fn is_harmless(description: &Description, block: Block, data: &BlockData, classes: &Classes) -> bool {
    let op = |inst: &Inst| &description.ops[inst.op];
    let is_quiet = |inst: &Inst| {
        let is_counted = description.counters.iter().any(|counter| counter.counts(op(inst).kinds));
        op(inst).effects.is_pure() && !is_counted && (!op(inst).is_branch() || op(inst).only_regroups())
    };
    let is_shared = |&value: &Value| classes[value].is_some_and(|class| !description.varies_by_lane(class));
    let mut passed_on = data.terminator.edges().iter().filter(|edge| edge.block > block).flat_map(|it| &it.arguments);
    let code = data.insts.iter().filter(|inst| op(inst).asm.is_some() && !op(inst).only_regroups());
    let limit = match &data.terminator {
        // A latch is without lanes only once for all the rounds of its loop.
        Terminator::Jump(edge) if edge.block <= block => usize::MAX,
        Terminator::Jump(_) => UNSKIPPED,
        _ => 1,
    };
    data.insts.iter().all(is_quiet) && code.count() <= limit && !passed_on.any(is_shared)
}
