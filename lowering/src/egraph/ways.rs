//! The ways to compute each class that something might need.

use smallvec::SmallVec;
use tdgen::Description;
use tdgen::graph::{Graph, Head, Id, Node, Site};
use tdgen::model::{RegisterClassId, Search, few};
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
    #[inline]
    pub fn new(instruction: Instruction, result: usize, cost: u32) -> Way {
        let operands = few(instruction.operands.iter().map(|&operand| (operand, None)));
        Way { kind: Kind::Compute(instruction, result), operands, register_class: None, site: None, cost }
    }

    pub(super) fn free(kind: Kind, operand: Option<Id>, site: Option<Site>) -> Way {
        let operands = few(operand.map(|operand| (operand, None)));
        Way { kind, operands, register_class: None, site, cost: 0 }
    }

    pub fn classes(&self) -> impl DoubleEndedIterator<Item = Id> {
        self.operands.iter().map(|&(class, _)| class)
    }

    /// The operand that it overwrites.
    pub(super) fn overwritten(&self, description: &Description) -> Option<Id> {
        let results = &description.ops[self.instruction()?.op].signature.results;
        Some(self.operands.get(results.iter().find_map(|result| result.tied)?)?.0)
    }
}

/// What is known of one class. Those past the graph's own stand for branches and groups.
#[derive(Clone, Default)]
pub(super) struct Class {
    pub ways: Vec<Way>,
    /// For each way, the first site at which it could run.
    pub ready: SmallVec<[Site; 4]>,
    /// The site by which the function needs it, if it is one of the function's own values.
    pub due: Option<Site>,
    /// Its place in `Ways::order`.
    pub rank: usize,
    /// Only in a traced graph: the ways that were dropped because another is always as good.
    pub outdone: Vec<Way>,
}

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
    /// `of_class` adds the ways to compute a class. `of_branch`, if it gives any, lists those to branch on one.
    pub fn new(
        graph: &'a Graph<'d>,
        skeleton: &'a Skeleton<'a>,
        mut of_class: impl FnMut(Id, &mut Vec<Way>),
        of_branch: impl Fn(Id) -> Option<Vec<Way>>,
    ) -> Self {
        let (order, terminators, banks) = Default::default();
        // With room for some branches and groups.
        let mut classes = Vec::with_capacity(graph.size() + graph.size() / 4);
        classes.resize_with(graph.size(), Class::default);
        let mut ways = Ways { graph, skeleton, classes, order, terminators, banks };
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
    fn explore(&mut self, of_class: &mut impl FnMut(Id, &mut Vec<Way>)) {
        let mut pending: Vec<Id> = self.demands().map(|(_, class)| class).collect();
        let mut found = Vec::new();
        while let Some(class) = pending.pop() {
            if std::mem::replace(&mut self.at(class).rank, usize::MAX) == usize::MAX {
                continue;
            }
            if usize::from(class) < self.graph.size() {
                for node in self.graph.nodes(class) {
                    if let Head::Opaque(key) = node.head {
                        found.push(Way::free(Kind::Given(Value::from_u32(key)), None, node.site));
                    }
                }
                of_class(class, &mut found);
                found.retain_mut(|way| self.pin(class, way).is_some());
                self.drop_outdone(class, &mut found);
                self.at(class).ways.reserve_exact(found.len());
                self.at(class).ways.append(&mut found);
            }
            let read = self.of(class).ways.iter().flat_map(Way::classes);
            read.filter(|&operand| self.of(operand).rank != usize::MAX).for_each(|operand| pending.push(operand));
        }
    }

    /// What only such ways read, such as a constant that fits the instruction, is then never looked at.
    fn drop_outdone(&mut self, class: Id, ways: &mut Vec<Way>) {
        let description = self.graph.description();
        for at in (0..ways.len()).rev().filter(|_| description.search != Search::Dearest) {
            // Of two that are alike, the first stays.
            let is_outdone =
                |(other, way): (usize, &Way)| (other < at || way.cost < ways[at].cost) && self.outdoes(way, &ways[at]);
            if ways.iter().enumerate().any(is_outdone) {
                let way = ways.remove(at);
                if self.graph.is_traced() {
                    self.at(class).outdone.insert(0, way);
                }
            }
        }
    }

    /// Whether `way` costs no more than `other`, and needs nothing computed that `other` does not.
    fn outdoes(&self, way: &Way, other: &Way) -> bool {
        let is_free = |read: &(Id, Option<RegisterClassId>)| {
            other.operands.contains(read) || way.site.is_some_and(|site| self.is_given(*read, site))
        };
        way.cost <= other.cost
            && (way.site, way.register_class) == (other.site, other.register_class)
            && way.operands.iter().all(is_free)
            && way.instruction().is_some()
            && way.overwritten(self.graph.description()).is_none()
    }

    /// Whether a class is a parameter that lies where it is wanted by then. In a wave that is not known yet.
    fn is_given(&self, (class, wanted): (Id, Option<RegisterClassId>), site: Site) -> bool {
        let (description, sites) = (self.graph.description(), &self.skeleton.sites);
        let [Node { head: Head::Opaque(_), site: Some(given), ty: Some(ty), .. }] = *self.graph.nodes(class) else {
            return false;
        };
        description.execution_mask().is_none()
            && given == sites.start(sites.block(given))
            && sites.dominates(given, site)
            && wanted == description.default_class(ty)
    }

    /// Gives a way that covers ops with effects the site of the last. It may repeat a read, but never a write.
    fn pin(&self, class: Id, way: &mut Way) -> Option<()> {
        way.operands.iter_mut().for_each(|(operand, _)| *operand = self.graph.find(*operand));
        let Kind::Compute(Instruction { sites: covered, .. }, _) = &way.kind else { return Some(()) };
        if !covered.is_empty() {
            let is_own = |site: Site| self.graph.nodes(class).iter().any(|node| node.site == Some(site));
            let repeats_write = covered.iter().any(|&site| self.skeleton.sites.is_observable(site) && !is_own(site));
            way.site = Some(self.skeleton.sites.span(covered).filter(|_| !repeats_write)?.1);
        }
        Some(())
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
