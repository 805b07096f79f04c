//! The ways to compute each class, cut down to those that make no cycle and read only what is available.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use smallvec::SmallVec;
use tdgen::graph::{Graph, Head, Id, Site};
use tdgen::model::RegisterClassId;
use tdgen::selection::Instruction;

use super::Skeleton;
use super::banks::Banks;
use super::sites::Sites;
use crate::ir::{Block, Terminator, Value};

#[derive(Clone, Debug)]
pub struct Way {
    pub kind: Kind,
    /// Each class that it reads, and the register class that it reads it in.
    pub operands: SmallVec<[(Id, Option<RegisterClassId>); 3]>,
    /// Where it leaves its result.
    pub register_class: Option<RegisterClassId>,
    /// Where it must run. Without one it floats.
    pub site: Option<Site>,
    pub cost: u32,
}

#[derive(Clone, Debug)]
pub enum Kind {
    /// A block parameter, or a result of a call.
    Given(Value),
    /// Its one operand stands in for it.
    Same,
    /// This result of an instruction.
    Compute(Instruction, usize),
    /// This output of its one operand, which is a group.
    Output(usize),
}

impl Way {
    /// A way that does not care about registers.
    pub fn new(instruction: Instruction, result: usize, cost: u32) -> Way {
        let operands = instruction.operands.iter().map(|&operand| (operand, None)).collect();
        Way { kind: Kind::Compute(instruction, result), operands, register_class: None, site: None, cost }
    }

    pub(super) fn free(kind: Kind, operand: Option<Id>, site: Option<Site>) -> Way {
        let operands = operand.map(|operand| (operand, None)).into_iter().collect();
        Way { kind, operands, register_class: None, site, cost: 0 }
    }

    pub fn classes(&self) -> impl DoubleEndedIterator<Item = Id> {
        self.operands.iter().map(|&(class, _)| class)
    }
}

/// What is known of one class. Those past the graph's own stand for branches and groups.
#[derive(Clone, Default)]
pub(super) struct Class {
    pub ways: Vec<Way>,
    /// For each way, the first site at which it could run.
    pub ready: SmallVec<[Site; 2]>,
    /// The site by which the function needs it, if it is one of the function's own values.
    pub due: Option<Site>,
    /// Its place in `Ways::order`.
    pub rank: usize,
}

/// The ways that read a class, each as its own class and its position there.
type Readers = Vec<(Id, usize)>;

/// For each way of a class, how many of its operands it still waits for.
type Missing = SmallVec<[usize; 4]>;

pub struct Ways<'a, 'd> {
    pub(super) graph: &'a Graph<'d>,
    pub(super) skeleton: &'a Skeleton<'a>,
    pub(super) classes: Vec<Class>,
    /// The classes that can be computed, each after all that any of its ways reads.
    pub(super) order: Vec<Id>,
    /// What each block's terminator reads, in the order of its uses.
    pub(super) terminators: Vec<(Block, Vec<Id>)>,
    pub(super) banks: Banks,
}

impl<'a, 'd> Ways<'a, 'd> {
    /// `of_class` lists the ways to compute a class. `of_branch`, if it gives any, lists those to branch on one.
    pub fn new(
        graph: &'a Graph<'d>,
        skeleton: &'a Skeleton<'a>,
        mut of_class: impl FnMut(Id) -> Vec<Way>,
        of_branch: impl Fn(Id) -> Option<Vec<Way>>,
    ) -> Self {
        let (order, terminators, banks) = Default::default();
        let mut ways =
            Ways { graph, skeleton, classes: vec![Class::default(); graph.size()], order, terminators, banks };
        for (class, refined) in graph.refinements() {
            ways.at(class).ways.push(Way::free(Kind::Same, Some(refined), None));
        }
        for &block in &skeleton.sites.cfg.order {
            ways.add_terminator(block, &of_branch);
        }
        for &(class, site) in skeleton.values.values().flatten() {
            let due = &mut ways.at(graph.find(class)).due;
            *due = Some(due.map_or(site, |due| skeleton.sites.common(due, site)));
        }
        ways.explore(&mut of_class);
        ways.drop_impossible();
        ways.sort();
        ways
    }

    /// The classes that the function needs, each with the site that needs it.
    pub(super) fn demands(&self) -> impl Iterator<Item = (Site, Id)> {
        let roots = self.skeleton.roots.iter().map(|&(site, class)| (site, self.graph.find(class)));
        let end = |block| self.skeleton.sites.end(block);
        roots
            .chain(self.terminators.iter().flat_map(move |(block, uses)| uses.iter().map(move |&it| (end(*block), it))))
    }

    /// The first site whose demand cannot be met.
    pub fn first_stuck(&self) -> Option<Site> {
        let stuck = |class: Id| self.of(class).ways.is_empty();
        let demanded = self.demands().filter(|&(_, class)| stuck(class)).map(|(site, _)| site).min()?;
        let own = self.graph.classes().filter(|&class| stuck(class) && self.of(class).rank == usize::MAX);
        Some(own.filter_map(|class| self.skeleton.origin(self.graph, class)).fold(demanded, Site::min))
    }

    /// The classes of the graph that have no way.
    pub fn stuck(&self) -> Vec<Id> {
        self.graph.classes().filter(|&class| self.of(class).ways.is_empty()).collect()
    }

    pub(super) fn of(&self, class: Id) -> &Class {
        &self.classes[usize::from(class)]
    }

    pub(super) fn at(&mut self, class: Id) -> &mut Class {
        &mut self.classes[usize::from(class)]
    }

    pub(super) fn add_class(&mut self, class: Class) -> Id {
        self.classes.push(class);
        Id::from(self.classes.len() - 1)
    }

    fn add_terminator(&mut self, block: Block, of_branch: &impl Fn(Id) -> Option<Vec<Way>>) {
        let terminator = &self.skeleton.function.blocks[block].terminator;
        let mut uses: Vec<Id> = terminator.uses().map(|value| self.graph.find(self.skeleton.class(value))).collect();
        if let Terminator::Branch(..) = terminator
            && let Some(mut ways) = of_branch(uses[0])
        {
            let site = Some(self.skeleton.sites.end(block));
            ways.retain(|way| matches!(&way.kind, Kind::Compute(instruction, _) if instruction.sites.is_empty()));
            ways.iter_mut().for_each(|way| way.site = site);
            uses[0] = self.add_class(Class { ways, ..Class::default() });
        }
        self.terminators.push((block, uses));
    }

    /// Asks only for the classes that something might need.
    fn explore(&mut self, of_class: &mut impl FnMut(Id) -> Vec<Way>) {
        let mut pending: Vec<Id> = self.demands().map(|(_, class)| class).collect();
        while let Some(class) = pending.pop() {
            if std::mem::replace(&mut self.at(class).rank, usize::MAX) == usize::MAX {
                continue;
            }
            if usize::from(class) < self.graph.size() {
                let nodes = self.graph.nodes(class);
                let given = nodes.iter().filter_map(|node| match node.head {
                    Head::Opaque(key) => Some(Way::free(Kind::Given(Value::from_u32(key)), None, node.site)),
                    Head::Op(_) => None,
                });
                let found: Vec<Way> =
                    given.chain(of_class(class).into_iter().filter_map(|way| self.pin(class, way))).collect();
                self.at(class).ways.extend(found);
            }
            pending.extend(self.of(class).ways.iter().flat_map(Way::classes));
        }
    }

    /// Gives a way that covers ops with effects the site of the last. It may repeat a read, but never a write.
    fn pin(&self, class: Id, mut way: Way) -> Option<Way> {
        way.operands.iter_mut().for_each(|(operand, _)| *operand = self.graph.find(*operand));
        let Kind::Compute(Instruction { sites: covered, .. }, _) = &way.kind else { return Some(way) };
        if !covered.is_empty() {
            let is_own = |site: Site| self.graph.nodes(class).iter().any(|node| node.site == Some(site));
            let repeats_write = covered.iter().any(|&site| self.skeleton.sites.is_observable(site) && !is_own(site));
            way.site = Some(self.skeleton.sites.span(covered).filter(|_| !repeats_write)?.1);
        }
        Some(way)
    }

    /// Both by class.
    fn readers(&self) -> (Vec<Readers>, Vec<Missing>) {
        let mut readers = vec![Vec::new(); self.classes.len()];
        for (class, Class { ways, .. }) in self.classes.iter().enumerate() {
            for (at, way) in ways.iter().enumerate() {
                way.classes().for_each(|operand| readers[usize::from(operand)].push((Id::from(class), at)));
            }
        }
        (readers, self.classes.iter().map(|class| class.ways.iter().map(|way| way.operands.len()).collect()).collect())
    }

    fn drop_impossible(&mut self) {
        let (readers, mut missing) = self.readers();
        let mut possible: Vec<bool> = missing.iter().map(|ways| ways.contains(&0)).collect();
        let mut pending: Vec<usize> = (0..possible.len()).filter(|&class| possible[class]).collect();
        while let Some(class) = pending.pop() {
            for &(reader, at) in &readers[class] {
                let reader = usize::from(reader);
                missing[reader][at] -= 1;
                if missing[reader][at] == 0 && !std::mem::replace(&mut possible[reader], true) {
                    pending.push(reader);
                }
            }
        }
        for class in &mut self.classes {
            class.ways.retain(|way| way.classes().all(|operand| possible[usize::from(operand)]));
        }
    }

    /// A class takes its turn once all its ways are ready. In a cycle, the class that is cheapest to reach gives up
    /// those that are not. One that only waits for a cycle gives up nothing.
    fn sort(&mut self) {
        let (readers, mut missing) = self.readers();
        let mut done = vec![false; self.classes.len()];
        let components = super::cycles::components(&self.classes, &readers);
        // The cost of the cheapest chain of ways that reaches each class.
        let mut chains = vec![u64::MAX; self.classes.len()];
        let turn = |ways: &Self, chains: &mut [u64], class: Id, at: usize, missing: &[usize]| {
            let (way, index) = (&ways.of(class).ways[at], usize::from(class));
            let chain = way.classes().map(|it| chains[usize::from(it)]).max().unwrap_or(0) + u64::from(way.cost);
            chains[index] = chains[index].min(chain);
            let is_ready = missing.iter().all(|&count| count == 0);
            // One of the function's own values waits for a way like the one that it came with, which is available.
            let is_safe = ways.of(class).due.is_none() || way.classes().all(|it| ways.age(it) < ways.age(class));
            let cost = Some(Reverse(chains[index])).filter(|_| is_safe && !is_ready);
            (is_ready, if is_ready { 0 } else { components[index] }, cost, Reverse(ways.age(class)), class)
        };
        let mut queue = BinaryHeap::new();
        for (class, counts) in missing.iter().enumerate() {
            let leaves = counts.iter().positions(|&count| count == 0);
            queue.extend(leaves.map(|at| turn(self, &mut chains, class.into(), at, counts)));
        }
        while let Some((.., class)) = queue.pop() {
            let index = usize::from(class);
            if std::mem::replace(&mut done[index], true) {
                continue;
            }
            let mut counts = missing[index].iter();
            self.at(class).ways.retain(|_| counts.next() == Some(&0));
            self.keep_available(class);
            self.at(class).rank = self.order.len();
            self.order.push(class);
            for &(reader, at) in readers[index].iter().filter(|(reader, _)| !done[usize::from(*reader)]) {
                let counts = &mut missing[usize::from(reader)];
                counts[at] -= 1;
                queue.extend((counts[at] == 0).then(|| turn(self, &mut chains, reader, at, counts)));
            }
        }
    }

    fn age(&self, class: Id) -> Id {
        if usize::from(class) < self.graph.size() { self.graph.facts(class).age } else { class }
    }

    /// A rule that drops an operand leaves ways that mention values which do not exist wherever the class is needed.
    fn keep_available(&mut self, class: Id) {
        let sites = &self.skeleton.sites;
        let ways = std::mem::take(&mut self.at(class).ways);
        let timed: Vec<(Way, Site)> = ways.into_iter().filter_map(|way| self.ready(&way).map(|at| (way, at))).collect();
        let earliest = timed.iter().map(|&(_, ready)| ready).reduce(|a, b| sites.common(a, b));
        let Some(due) = self.of(class).due.or(earliest) else { return };
        let class = self.at(class);
        (class.ways, class.ready) = timed.into_iter().filter(|&(_, ready)| sites.dominates(ready, due)).unzip();
    }

    /// The first site at which `way` can run, however its operands are computed.
    pub(super) fn ready(&self, way: &Way) -> Option<Site> {
        let sites = &self.skeleton.sites;
        let mut latest = Sites::ENTRY;
        for operand in way.classes() {
            let operand = *self.of(operand).ready.iter().max()?;
            sites.dominates(latest.min(operand), latest.max(operand)).then_some(())?;
            latest = latest.max(operand);
        }
        way.site.map_or(Some(latest), |site| sites.dominates(latest, site).then_some(site))
    }
}
