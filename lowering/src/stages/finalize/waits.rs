//! Inserts a wait before the first use of each register whose value arrives late.
//!
//! Needs allocated registers. The counters, and the kinds of ops that raise them, come from the description.

use std::collections::{BTreeMap, BTreeSet};

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use tdgen::Description;
use tdgen::model::{Counter, Datum, SequenceRole};

use super::flow::{State, entry_states};
use crate::Result;
use crate::ir::{Block, Cfg, Function, Inst, LoopId, PhysicalRegister, Terminator};
use crate::sequence::Request;

/// A wait also covers what this many further instructions need, since a second one would cost more than it hides.
const FORESIGHT: usize = 24;

/// For each counter, how far it must fall.
type Counts = SmallVec<[u32; 4]>;

/// What is under way on one counter.
#[derive(Clone, Default, PartialEq)]
struct Queue {
    /// For each register that is awaited, the count at which it has surely arrived, and whether it comes in order.
    awaited: BTreeMap<PhysicalRegister, (u32, bool)>,
    is_busy: bool,
}

#[derive(Clone, Default, PartialEq)]
struct Queues(Vec<Queue>);

impl State for Queues {
    fn join(&mut self, other: &Queues) {
        self.0.resize(self.0.len().max(other.0.len()), Queue::default());
        for (own, other) in self.0.iter_mut().zip(&other.0) {
            own.is_busy |= other.is_busy;
            for (&register, &(count, in_order)) in &other.awaited {
                let known = own.awaited.entry(register).or_insert((count, in_order));
                *known = (known.0.min(count), known.1 && in_order);
            }
        }
    }
}

struct Waits<'a> {
    description: &'a Description,
    function: &'a Function,
    counters: Vec<&'a Counter>,
    cfg: Cfg,
    /// The registers that each loop names. Waiting for them before it saves a wait in every round.
    named: SecondaryMap<LoopId, BTreeSet<PhysicalRegister>>,
}

pub fn insert(description: &Description, function: &mut Function) -> Result<()> {
    let counters = description.counters.iter().filter(|counter| description.enabled.includes(counter.requires));
    let (counters, cfg) = (counters.collect(), Cfg::new(function));
    let mut named = SecondaryMap::<LoopId, BTreeSet<_>>::new();
    for (block, data) in &function.blocks {
        let registers: Vec<_> =
            data.insts.iter().flat_map(|it| it.registers(description, function)).flat_map(|it| it.each()).collect();
        cfg.loops_around(block).for_each(|id| named[id].extend(&registers));
    }
    let waits = Waits { description, function, counters, cfg, named };
    let mut entries = entry_states(function, |block, queues| drop(waits.through(block, queues)));
    let found: Vec<_> =
        function.blocks.keys().map(|block| (block, waits.through(block, &mut entries[block]))).collect();
    for (block, waits) in found {
        let mut waits = waits.into_iter().peekable();
        let insts = std::mem::take(&mut function.blocks[block].insts).into_iter().map(Some);
        for (at, inst) in insts.chain([None]).enumerate() {
            while let Some((_, counts)) = waits.next_if(|it| it.0 == at) {
                let location = inst.as_ref().map_or(&function.blocks[block].location, |it| &it.location).clone();
                let counts = [counts.into_iter().map(i128::from).collect::<Datum>()];
                let wait =
                    Request::new(SequenceRole::Wait, &[], &counts, &[]).insts(description, function, &location)?;
                function.blocks[block].insts.extend(wait);
            }
            function.blocks[block].insts.extend(inst);
        }
    }
    Ok(())
}

impl Waits<'_> {
    fn no_wait(&self) -> Counts {
        self.counters.iter().map(|counter| counter.largest).collect()
    }

    fn is_counted(&self, inst: &Inst) -> bool {
        self.counters.iter().any(|counter| counter.counts(self.description.ops[inst.op].kinds))
    }

    /// Each wait of the block, with the instruction that it goes before.
    fn through(&self, block: Block, queues: &mut Queues) -> Vec<(usize, Counts)> {
        queues.0.resize(self.counters.len(), Queue::default());
        let data = &self.function.blocks[block];
        let end = data.insts.len() - usize::from(matches!(data.terminator, Terminator::Branch(..)));
        let mut waits = Vec::new();
        for at in 0..=data.insts.len() {
            let mut counts = self.no_wait();
            data.insts.get(at).into_iter().for_each(|inst| self.lower_for(inst, queues, &mut counts));
            if at == end {
                self.lower_for_loops(block, queues, &mut counts);
            }
            if counts != self.no_wait() {
                self.look_ahead(block, at, queues, &mut counts);
                for ((queue, &count), counter) in queues.0.iter_mut().zip(&counts).zip(&self.counters) {
                    queue.awaited.retain(|_, &mut (needed, _)| needed < count || count == counter.largest);
                    queue.is_busy &= count > 0;
                }
                waits.push((at, counts));
            }
            data.insts.get(at).into_iter().for_each(|inst| self.issue(inst, queues));
        }
        waits
    }

    /// It stops at the next load, which should start as early as it can.
    fn look_ahead(&self, block: Block, at: usize, queues: &Queues, counts: &mut Counts) {
        for inst in self.function.blocks[block].insts[at..].iter().take(FORESIGHT) {
            self.lower_for(inst, queues, counts);
            if self.is_counted(inst) && !inst.results.is_empty() {
                return;
            }
        }
    }

    fn lower_for(&self, inst: &Inst, queues: &Queues, counts: &mut Counts) {
        let kinds = self.description.ops[inst.op].kinds;
        for ((counter, queue), count) in self.counters.iter().zip(&queues.0).zip(counts) {
            if queue.is_busy && kinds.meets(counter.awaited_by) {
                *count = 0;
            }
            for held in inst.registers(self.description, self.function).filter(|_| !queue.awaited.is_empty()) {
                // Results that arrive in order may overwrite each other.
                let follows = held.is_written && kinds.meets(counter.ordered);
                let awaited = held.each().filter_map(|register| queue.awaited.get(&register));
                awaited.filter(|it| !(follows && it.1)).for_each(|it| *count = it.0.min(*count));
            }
        }
    }

    fn lower_for_loops(&self, block: Block, queues: &Queues, counts: &mut Counts) {
        let targets = self.function.blocks[block].terminator.edges().iter();
        let entered = targets.filter_map(|edge| self.cfg.loop_headed_by(edge.block));
        for id in entered.filter(|&id| !self.cfg.is_in_loop(block, id)) {
            for (queue, count) in queues.0.iter().zip(counts.iter_mut()) {
                let needed = queue.awaited.iter().filter(|(register, _)| self.named[id].contains(register));
                needed.for_each(|(_, it)| *count = it.0.min(*count));
            }
        }
    }

    fn issue(&self, inst: &Inst, queues: &mut Queues) {
        let kinds = self.description.ops[inst.op].kinds;
        for (counter, queue) in self.counters.iter().zip(&mut queues.0).filter(|it| it.0.counts(kinds)) {
            let in_order = kinds.meets(counter.ordered);
            queue.is_busy = true;
            for (count, _) in queue.awaited.values_mut().filter(|it| it.1 && in_order) {
                *count = (*count + 1).min(counter.largest.saturating_sub(1));
            }
            let written = inst.registers(self.description, self.function).filter(|held| held.is_written);
            queue.awaited.extend(written.flat_map(|held| held.each()).map(|register| (register, (0, in_order))));
        }
    }
}
