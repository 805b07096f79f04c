//! Finds the firings that an instruction rests on, and the function's own ops that they started from.
//!
//! Needs a traced graph. A node rests on the firing that made it, a firing on the nodes that it matched, and a step from
//! an operand to another member of its class on the firings that united the two.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashMap;
use tdgen::graph::{Fired, Graph, Id, Site};
use tdgen::model::{CoreOp, RuleKind};
use tdgen::selection::Instruction;

use super::walk::{Link, Walk, Walker};
use crate::egraph::Skeleton;
use crate::ir::Location;

/// Keeps the work for a long chain of dependent values from growing with its square.
const MAX_FIRINGS: usize = 500;

/// The id at its other end, and the firing that united the two, unless their operands did.
type Union = (Id, Option<usize>);

pub struct History<'a, 'd> {
    pub graph: &'a Graph<'d>,
    skeleton: &'a Skeleton<'a>,
    members: Vec<Vec<Id>>,
    /// By id, the firing that made it.
    makers: Vec<Option<usize>>,
    /// By firing, what it matched.
    matches: Vec<Vec<Link>>,
    /// By id, the next step toward the oldest member of its class.
    parents: Vec<Option<Union>>,
}

#[derive(Default)]
pub struct Derivation {
    /// Positions in the graph's trace.
    pub firings: BTreeSet<usize>,
    pub sites: BTreeSet<Site>,
}

impl<'a, 'd> History<'a, 'd> {
    pub fn new(graph: &'a Graph<'d>, skeleton: &'a Skeleton<'a>) -> Self {
        let (mut members, mut makers) = (vec![Vec::new(); graph.size()], vec![None; graph.size()]);
        (0..graph.size()).map(Id::from).for_each(|id| members[usize::from(graph.find(id))].push(id));
        graph.trace().iter().enumerate().for_each(|(at, fired)| makers[fired.made.clone()].fill(Some(at)));
        let mut history = History { graph, skeleton, members, makers, matches: Vec::new(), parents: Vec::new() };
        history.matches = graph.trace().iter().map(|fired| history.matched(fired).unwrap_or_default()).collect();
        history.parents = history.forest();
        history
    }

    pub fn walker(&self, is_instruction: bool) -> Walker<'_, 'd> {
        Walker { graph: self.graph, members: &self.members, before: usize::MAX, is_instruction }
    }

    /// That of a member, or else of the class's oldest. For one that a rule made, that of the value which the rule rewrote.
    pub fn location(&self, class: Id, member: Option<Id>) -> &'a Location {
        let rewritten = |&id: &Id| Some(self.age(self.graph.trace()[self.makers[usize::from(id)]?].class));
        let site =
            std::iter::successors(member.or(Some(self.age(class))), rewritten).find_map(|id| self.skeleton.maker(id));
        site.map_or(&self.skeleton.function.location, |site| self.skeleton.location(site))
    }

    /// `outputs` are the classes that the instruction computes, each after its position.
    pub fn derivation(&self, instruction: &Instruction, outputs: &[(usize, Id)]) -> Derivation {
        let mut pending = Vec::new();
        for &(at, class) in outputs {
            let mut links = self.as_node(instruction, class).or_else(|| self.as_pattern(instruction, at, class));
            let links = links.get_or_insert_default();
            let root = links.first().filter(|link| link.reader.is_none()).and_then(|link| link.member);
            pending.push(Link { reader: None, operand: self.age(class), member: root.or(Some(self.age(class))) });
            pending.extend(links.iter().filter(|link| link.reader.is_some()));
        }
        let mut derivation = Derivation::default();
        while let Some(link) = pending.pop().filter(|_| derivation.firings.len() < MAX_FIRINGS) {
            let maker = link.member.and_then(|member| self.makers[usize::from(member)]);
            let original = link.member.filter(|&member| maker.is_none() && self.is_op(member));
            derivation.sites.extend(original.and_then(|member| self.skeleton.maker(member)));
            let made = maker.filter(|&at| self.graph.trace()[at].result.is_some());
            for at in made.into_iter().chain(self.unions(link)) {
                if derivation.firings.insert(at) {
                    pending.extend(&self.matches[at]);
                }
            }
        }
        derivation
    }

    /// The member at which a firing matched, if it gave anything new.
    pub fn root(&self, firing: usize) -> Option<Id> {
        self.matches[firing].first()?.member
    }

    /// Whether a firing found one of the function's own ops to equal an earlier value.
    pub fn gives_older(&self, firing: usize) -> bool {
        let (root, result) = (self.root(firing), self.graph.trace()[firing].result);
        root.zip(result).is_some_and(|(root, result)| result < root && self.skeleton.maker(root).is_some())
    }

    fn age(&self, class: Id) -> Id {
        self.graph.facts(class).age
    }

    fn is_op(&self, member: Id) -> bool {
        self.graph.made(member).op().is_some_and(|op| !self.graph.description().is(op, CoreOp::Const))
    }

    fn matched(&self, fired: &Fired) -> Option<Vec<Link>> {
        fired.is_news.then_some(())?;
        let walker = Walker { before: fired.made.start, ..self.walker(false) };
        let walks = walker.walks(&fired.rule.rewrite.pattern, fired.class, Some(&fired.environment));
        let mut links = walks.into_iter().find(|walk| walk.miss.is_none())?.links;
        // How the root came into its class is no part of the match.
        links.iter_mut().filter(|it| it.reader.is_none()).for_each(|it| it.operand = it.member.unwrap_or(it.operand));
        Some(links)
    }

    /// The instruction may be a node of the graph as it stands, or another form of one.
    fn as_node(&self, instruction: &Instruction, class: Id) -> Option<Vec<Link>> {
        let graph = self.graph;
        let written = graph.description().written(instruction.op);
        let is_it = |&&member: &&Id| {
            let node = graph.made(member);
            let is_read = |&operand: &Id| node.operands.iter().any(|&it| graph.find(it) == graph.find(operand));
            node.op().is_some_and(|op| op == instruction.op || op == written)
                && instruction.immediates.starts_with(graph.immediates(node))
                && instruction.operands.iter().all(is_read)
        };
        let member = *self.members[usize::from(class)].iter().find(is_it)?;
        let leaves = graph.made(member).operands.iter();
        let leaves = leaves.map(|&operand| Link { reader: Some(member), operand, member: None });
        Some([Link { reader: None, operand: member, member: Some(member) }].into_iter().chain(leaves).collect())
    }

    fn as_pattern(&self, instruction: &Instruction, output: usize, class: Id) -> Option<Vec<Link>> {
        let (graph, description) = (self.graph, self.graph.description());
        let is_read = |&leaf: &Id| instruction.operands.iter().any(|&operand| graph.find(operand) == leaf);
        let is_it = |walk: &Walk| {
            let mut leaves = walk.environment.values.iter().flatten();
            walk.miss.is_none() && leaves.all(|leaf| is_read(leaf) || graph.facts(*leaf).constant.is_some())
        };
        let patterns = description.patterns.iter().filter(|it| it.op == description.written(instruction.op));
        let terms = patterns.filter_map(|pattern| pattern.outputs.get(output));
        Some(terms.flat_map(|term| self.walker(true).walks(term, class, None)).find(is_it)?.links)
    }

    /// A tree for each class, whose root is its oldest member.
    fn forest(&self) -> Vec<Option<Union>> {
        let graph = self.graph;
        let mut unions: Vec<Vec<Union>> = vec![Vec::new(); graph.size()];
        let mut unite = |a: Id, b: Id, firing| {
            unions[usize::from(a)].push((b, firing));
            unions[usize::from(b)].push((a, firing));
        };
        for (at, (fired, links)) in graph.trace().iter().zip(&self.matches).enumerate() {
            let root = links.first().and_then(|link| link.member);
            if let (RuleKind::Equal, Some(root), Some(result)) = (fired.rule.kind, root, fired.result) {
                unite(root, result, Some(at));
            }
        }
        let mut likes = FxHashMap::default();
        for id in (0..graph.size()).map(Id::from) {
            let node = graph.made(id);
            let operands: Vec<Id> = node.operands.iter().map(|&operand| graph.find(operand)).collect();
            let key = (graph.find(id), node.head, graph.immediates(node), operands);
            unite(*likes.entry(key).or_insert(id), id, None);
        }
        let mut parents = vec![None; graph.size()];
        let mut pending: VecDeque<Id> = graph.classes().map(|class| self.age(class)).collect();
        while let Some(id) = pending.pop_front() {
            for &(other, firing) in &unions[usize::from(id)] {
                if other != self.age(other) && parents[usize::from(other)].is_none() {
                    parents[usize::from(other)] = Some((id, firing));
                    pending.push_back(other);
                }
            }
        }
        parents
    }

    /// The firings that lead from the operand to the member, or for a leaf to the value as it first was. Those from before
    /// the reader was made did nothing for it.
    fn unions(&self, Link { reader, operand, member }: Link) -> Vec<usize> {
        let to_root = |id: Id| -> Vec<(Id, Option<usize>)> {
            let step = |id: Id| self.parents[usize::from(id)];
            let ids = std::iter::successors(Some(id), |&id| Some(step(id)?.0));
            ids.map(|id| (id, step(id).and_then(|(_, firing)| firing))).collect()
        };
        let (mut from, mut to) = (to_root(operand), to_root(member.unwrap_or(self.age(operand))));
        while !from.is_empty() && from.last() == to.last() {
            (_, _) = (from.pop(), to.pop());
        }
        let is_later = |&at: &usize| reader.is_none_or(|it| self.graph.trace()[at].made.start > usize::from(it));
        from.into_iter().chain(to).filter_map(|(_, firing)| firing).filter(is_later).collect()
    }
}
