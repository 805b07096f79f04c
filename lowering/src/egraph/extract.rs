//! Chooses one way for each class that the function needs.
//!
//! The seed shares each value's cost among its users. Then each choice is tried against the others with exact
//! counts, so that a value with several users is paid for once and one in a loop is paid for often.

use itertools::Itertools;
use smallvec::SmallVec;
use tdgen::graph::{Id, Site};
use tdgen::model::{RegisterClassId, Search};

use super::ways::{Class, Kind, Way, Ways};

/// How many times a loop is taken to run, and how deep a nest is counted.
const LOOP_WEIGHT: u64 = 8;
const MAX_LOOP_DEPTH: u32 = 6;

const IMPROVEMENT_PASSES: usize = 2;

/// Of a value that is tried to be done without.
const MAX_READERS: usize = 64;

type Read = (Id, Option<RegisterClassId>);

#[derive(Clone, Default)]
pub(super) struct Choice {
    pub way: usize,
    /// Of that way: how often it runs, what it costs in all, and where it leaves its result.
    weight: u64,
    cost: u64,
    held: Option<RegisterClassId>,
    readers: u32,
    /// How often the class is read in each register class.
    reads: SmallVec<[(Option<RegisterClassId>, u32); 2]>,
}

pub struct Extraction<'a, 'd> {
    pub(super) ways: Ways<'a, 'd>,
    pub(super) choices: Vec<Choice>,
    /// Of everything that is needed.
    pub(super) cost: u64,
    /// The reads that `count` has yet to take.
    pending: Vec<Read>,
}

impl<'a, 'd> Extraction<'a, 'd> {
    /// `None` if the function needs a class that has no way.
    pub fn new(mut ways: Ways<'a, 'd>) -> Option<Self> {
        ways.first_stuck().is_none().then_some(())?;
        ways.charge_copies();
        let mut choices = Vec::with_capacity(ways.classes.capacity());
        choices.resize_with(ways.classes.len(), Choice::default);
        let mut extraction = Extraction { choices, ways, cost: 0, pending: Vec::new() };
        extraction.seed();
        let demands = extraction.ways.demands().zip(extraction.ways.demanded_classes());
        let read = |((_, class), wanted): ((Site, Id), Option<_>)| (class, wanted.or(extraction.usual_class(class)));
        extraction.pending = demands.map(read).collect();
        extraction.count(true);
        let description = extraction.ways.graph.description();
        for _ in 0..if description.search == Search::Cheapest { IMPROVEMENT_PASSES } else { 0 } {
            let before = extraction.cost;
            extraction.improve();
            extraction.do_without();
            if extraction.cost == before {
                break;
            }
        }
        Some(extraction)
    }

    /// Adds a class with its one way. It is not needed yet.
    pub(super) fn add_class(&mut self, way: Way, ready: Site) -> Id {
        let class = self.ways.add_class(Class { ways: vec![way], ready: [ready][..].into(), ..Class::default() });
        self.choices.push(Choice::default());
        self.settle_on(class, 0);
        class
    }

    fn usual_class(&self, class: Id) -> Option<RegisterClassId> {
        self.ways.graph.description().default_class(self.ways.type_of(class)?)
    }

    pub(super) fn chosen(&self, class: Id) -> &Way {
        &self.ways.of(class).ways[self.choices[usize::from(class)].way]
    }

    pub(super) fn is_needed(&self, class: Id) -> bool {
        self.choices[usize::from(class)].readers > 0
    }

    pub(super) fn weight(&self, class: Id, way: usize) -> u64 {
        let class = self.ways.of(class);
        let depth = |site: Site| self.ways.skeleton.sites.loop_depth(site);
        let depth = depth(class.ready[way]).min(class.due.map_or(u32::MAX, depth));
        1 << (LOOP_WEIGHT.ilog2() * depth.min(MAX_LOOP_DEPTH))
    }

    #[inline]
    fn transfer_cost(&self, (class, wanted): Read) -> u64 {
        let Choice { held, weight, .. } = self.choices[usize::from(class)];
        let moved = held.zip(wanted).filter(|(held, wanted)| held != wanted);
        moved.map_or(0, |(held, wanted)| weight * self.ways.banks.transfer_cost(self.ways.type_of(class), held, wanted))
    }

    /// What it would add to have the operands of `way` where it wants them.
    pub(super) fn moves_for(&self, way: &Way) -> u64 {
        let added = |&read: &Read| match self.is_needed(read.0) {
            true if self.choices[usize::from(read.0)].reads.iter().any(|it| it.0 == read.1 && it.1 > 0) => 0,
            true => self.transfer_cost(read),
            false => self.transfer_cost(read) + u64::from(self.chosen(read.0).cost),
        };
        way.operands.iter().map(|read| if self.ways.of(read.0).ways.is_empty() { 0 } else { added(read) }).sum()
    }

    fn seed(&mut self) {
        let mut users = vec![0_u32; self.choices.len()];
        let skeleton = self.ways.skeleton;
        for value in skeleton.sites.cfg.order.iter().flat_map(|&block| skeleton.function.blocks[block].uses()) {
            users[usize::from(self.ways.graph.find(skeleton.class(value)))] += 1;
        }
        let mut share = vec![0.0; self.choices.len()];
        for rank in 0..self.ways.order.len() {
            let class = self.ways.order[rank];
            let cost = |(at, way): (usize, &Way)| {
                let read = |&read: &Read| share[usize::from(read.0)] + self.transfer_cost(read) as f64;
                (at, (u64::from(way.cost) * self.weight(class, at)) as f64 + way.operands.iter().map(read).sum::<f64>())
            };
            let sign = if self.ways.graph.description().search == Search::Dearest { -1.0 } else { 1.0 };
            let costs = self.ways.of(class).ways.iter().enumerate().map(cost);
            let best = costs.min_by(|a, b| (sign * a.1).total_cmp(&(sign * b.1)));
            if let Some((way, cost)) = best {
                self.settle_on(class, way);
                share[usize::from(class)] = cost / f64::from(users[usize::from(class)].max(1));
            }
        }
    }

    fn improve(&mut self) {
        for at in (0..self.ways.order.len()).rev() {
            let class = self.ways.order[at];
            if !self.is_needed(class) {
                continue;
            }
            for way in 0..self.ways.of(class).ways.len() {
                let (kept, cost) = (self.choices[usize::from(class)].way, self.cost);
                if way != kept {
                    self.choose(class, way);
                    if self.cost >= cost {
                        self.choose(class, kept);
                    }
                }
            }
        }
    }

    /// A value that each of its readers could absorb looks free to each, as long as the others keep it.
    fn do_without(&mut self) {
        let mut readers = self.choices.iter().map(|_| SmallVec::<[Id; 4]>::new()).collect_vec();
        for &class in self.ways.order.iter().filter(|&&class| self.is_needed(class)) {
            self.chosen(class).classes().for_each(|operand| readers[usize::from(operand)].push(class));
        }
        for at in (0..self.ways.order.len()).rev() {
            let class = self.ways.order[at];
            let readers = &readers[usize::from(class)];
            let can_avoid = |&reader: &Id| self.ways.of(reader).ways.iter().any(|way| !way.classes().contains(&class));
            if !self.is_needed(class) || !(2..=MAX_READERS).contains(&readers.len()) || !readers.iter().all(can_avoid) {
                continue;
            }
            let cost = self.cost;
            let kept: Vec<usize> = readers.iter().map(|&reader| self.choices[usize::from(reader)].way).collect();
            readers.iter().for_each(|&reader| self.avoid(reader, class));
            if self.cost >= cost {
                readers.iter().zip(kept).for_each(|(&reader, way)| self.choose(reader, way));
            }
        }
    }

    /// Takes the best way for `reader` that does not read `class`, nor anything that is there only to read it.
    fn avoid(&mut self, reader: Id, class: Id) {
        let count = |it: &Self| it.choices[usize::from(class)].readers;
        let (before, kept) = (count(self), self.choices[usize::from(reader)].way);
        let tried = (0..self.ways.of(reader).ways.len()).filter_map(|way| {
            self.choose(reader, way);
            (count(self) < before).then_some((self.cost, way))
        });
        let best = tried.min().map_or(kept, |(_, way)| way);
        self.choose(reader, best);
    }

    /// The new operands are counted before the old ones are let go, so the work stops where the two ways meet.
    pub(super) fn choose(&mut self, class: Id, way: usize) {
        let (old, is_needed) = (self.choices[usize::from(class)].way, self.is_needed(class));
        self.cost -= self.own_cost(class);
        self.settle_on(class, way);
        self.cost += self.own_cost(class);
        for (way, add) in [(way, true), (old, false)].into_iter().filter(|_| is_needed) {
            self.ways.of(class).ways[way].operands.iter().for_each(|&read| self.pending.push(read));
            self.count(add);
        }
    }

    fn settle_on(&mut self, class: Id, at: usize) {
        let (way, weight) = (&self.ways.of(class).ways[at], self.weight(class, at));
        let held = match way.kind {
            Kind::Given(value) => self.ways.banks.homes[value].or_else(|| self.usual_class(class)),
            _ => way.register_class,
        };
        let choice = &mut self.choices[usize::from(class)];
        (choice.way, choice.weight, choice.cost, choice.held) = (at, weight, u64::from(way.cost) * weight, held);
    }

    fn own_cost(&self, class: Id) -> u64 {
        let choice = &self.choices[usize::from(class)];
        let reads = choice.reads.iter().filter(|&&(_, count)| count > 0);
        let transfers: u64 = reads.map(|&(wanted, _)| self.transfer_cost((class, wanted))).sum();
        if choice.readers > 0 { choice.cost + transfers } else { 0 }
    }

    /// Adds or removes the pending reads, and those of every class that this makes needed or unneeded.
    fn count(&mut self, add: bool) {
        // Says whether the count has left zero or come to it.
        let step = |count: &mut u32| {
            *count = if add { *count + 1 } else { *count - 1 };
            *count == u32::from(add)
        };
        while let Some((class, wanted)) = self.pending.pop() {
            let choice = &mut self.choices[usize::from(class)];
            let at = choice.reads.iter().position(|&(known, _)| known == wanted).unwrap_or_else(|| {
                choice.reads.push((wanted, 0));
                choice.reads.len() - 1
            });
            let (moves, mut change) = (step(&mut choice.reads[at].1), 0);
            if step(&mut choice.readers) {
                change += choice.cost;
                self.ways.of(class).ways[choice.way].operands.iter().for_each(|&read| self.pending.push(read));
            }
            change += if moves { self.transfer_cost((class, wanted)) } else { 0 };
            self.cost = if add { self.cost + change } else { self.cost - change };
        }
    }
}
