//! List scheduling, from the end of the block to its start.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::graph::Graph;
use super::pressure::Pressure;

/// How many ready instructions of each kind are compared, so that a wide block takes linear time.
const WINDOW: usize = 12;

/// With fewer free registers than this, pressure goes before latency. Some go to what the count does not see.
const SLACK: i32 = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// Keeps results away from their uses, until registers run short.
    Latency,
    /// Keeps the order, but for what saves a copy.
    Source,
    /// Finishes one expression before it starts the next.
    Pressure,
}

pub struct Schedule {
    /// The last instruction first.
    pub order: Vec<usize>,
    /// `Pressure::excess`, summed over the instructions.
    pub excess: u64,
}

#[derive(Clone, Default)]
struct Progress {
    /// Unscheduled instructions that need this one.
    dependents: u32,
    /// Unscheduled instructions that would like to come after this one.
    overwriters: u32,
    /// The step from which it stalls none of its users.
    earliest: u64,
    /// The step at which it became ready.
    readied: u64,
}

/// Ready instructions, by their index and by when they became ready.
#[derive(Default)]
struct Queue {
    by_index: BTreeSet<usize>,
    by_age: BTreeSet<(u64, usize)>,
}

struct Scheduler<'a> {
    graph: &'a Graph,
    pressure: Pressure,
    progress: Vec<Progress>,
    ready: Queue,
    /// Those that are ready, but wait for an overwriter.
    held: Queue,
    step: u64,
    /// The step at which each pipe was last given an instruction.
    pipes: Vec<Option<u64>>,
}

pub fn schedule(graph: &Graph, pressure: Pressure, goal: Goal) -> Schedule {
    let mut progress = vec![Progress::default(); graph.nodes.len()];
    for node in &graph.nodes {
        node.needs.iter().for_each(|&(earlier, _)| progress[earlier].dependents += 1);
        node.outlasts.iter().for_each(|&reader| progress[reader].overwriters += 1);
    }
    let last_pipe = graph.nodes.iter().filter_map(|node| node.pipe).max();
    let (pipes, (ready, held)) = (vec![None; last_pipe.map_or(0, |(pipe, _)| pipe + 1)], Default::default());
    let mut scheduler = Scheduler { graph, pressure, progress, ready, held, step: 0, pipes };
    (0..graph.nodes.len()).for_each(|at| scheduler.offer(at));
    let mut schedule = Schedule { order: Vec::with_capacity(graph.nodes.len()), excess: 0 };
    while let Some(next) = scheduler.pick(goal) {
        scheduler.place(next);
        schedule.order.push(next);
        schedule.excess += scheduler.pressure.excess();
    }
    schedule
}

impl Queue {
    fn insert(&mut self, at: usize, progress: &Progress) {
        self.by_index.insert(at);
        self.by_age.insert((progress.readied, at));
    }

    fn remove(&mut self, at: usize, progress: &Progress) -> bool {
        self.by_age.remove(&(progress.readied, at));
        self.by_index.remove(&at)
    }

    fn window(&self) -> impl Iterator<Item = usize> {
        let newest = self.by_age.iter().rev().map(|&(_, at)| at);
        let more = if self.by_index.len() > WINDOW { WINDOW } else { 0 };
        self.by_index.iter().rev().copied().take(WINDOW).chain(newest.take(more))
    }
}

impl Scheduler<'_> {
    fn offer(&mut self, at: usize) {
        let progress = &mut self.progress[at];
        if progress.dependents == 0 {
            progress.readied = self.step;
            if progress.overwriters == 0 { &mut self.ready } else { &mut self.held }.insert(at, progress);
        }
    }

    /// The first step at which it stalls neither its users nor a later instruction on its pipe.
    fn earliest(&self, at: usize) -> u64 {
        let free = self.graph.nodes[at].pipe.and_then(|(pipe, steps)| Some(self.pipes[pipe]? + u64::from(steps)));
        self.progress[at].earliest.max(free.unwrap_or(0))
    }

    fn pick(&self, goal: Goal) -> Option<usize> {
        let queue = if self.ready.by_index.is_empty() { &self.held } else { &self.ready };
        let stall = |at: usize| self.earliest(at).saturating_sub(self.step);
        match goal {
            Goal::Source => queue.by_index.last().copied(),
            Goal::Latency => queue.window().min_by_key(|&at| {
                (self.pressure.growth(at, SLACK), stall(at), Reverse(self.graph.nodes[at].depth), Reverse(at))
            }),
            Goal::Pressure => queue.window().min_by_key(|&at| {
                (
                    self.pressure.growth(at, i32::MAX).min(1),
                    Reverse(self.progress[at].readied),
                    self.graph.nodes[at].depth,
                    Reverse(at),
                )
            }),
        }
    }

    fn place(&mut self, at: usize) {
        if !self.ready.remove(at, &self.progress[at]) {
            self.held.remove(at, &self.progress[at]);
        }
        self.pressure.step_above(at);
        let (node, issued) = (&self.graph.nodes[at], self.step.max(self.earliest(at)));
        self.step = if node.is_view { self.step } else { issued + 1 };
        node.pipe.into_iter().for_each(|(pipe, _)| self.pipes[pipe] = Some(issued));
        for &reader in &node.outlasts {
            let progress = &mut self.progress[reader];
            progress.overwriters -= 1;
            if progress.overwriters == 0 && self.held.remove(reader, progress) {
                self.ready.insert(reader, progress);
            }
        }
        for &(earlier, latency) in &node.needs {
            let progress = &mut self.progress[earlier];
            progress.earliest = progress.earliest.max(issued + u64::from(self.graph.issue_width) * u64::from(latency));
            progress.dependents -= 1;
            self.offer(earlier);
        }
    }
}
