//! Finds the ways in which a pattern matches a class.
//!
//! It knows three things that no rule has to say: commutative operands may be exchanged, a shuffle is the same
//! whichever way round its operands are, and constant offsets from one base add up.

use std::cell::RefMut;

use smallvec::SmallVec;

use super::automaton::{Automaton, Particulars, Reading, Seen, StateId};
use super::catalog::{EntryId, Purpose};
use super::node::Ops;
use super::shape::{Apply, Shape, Step};
use super::{Graph, Head, Id, Node, Site};
use crate::model::{CoreOp, Fact, OpId, Term, Type, ValueSlot, few_cloned};

/// Stops a pattern from trying every member of a large class at every level.
const MAX_STEPS: u32 = 2_000;

#[derive(Clone, Debug)]
pub(crate) struct Match {
    pub entry: EntryId,
    pub(super) state: StateId,
    /// By `ValueSlot`.
    pub values: SmallVec<[Option<Id>; 4]>,
    /// Of the ops with effects that the pattern covers.
    pub sites: SmallVec<[Site; 2]>,
}

/// What one step has to match.
#[derive(Clone, Copy)]
enum Goal {
    /// Nothing: the op above is absent.
    Skipped,
    Class {
        class: Id,
        is_address: bool,
        /// Whether the state has seen its type.
        is_typed: bool,
    },
}

/// The match so far. One matcher hands its room on to the next.
#[derive(Default)]
pub(super) struct Scratch {
    /// For each step.
    goals: Vec<Goal>,
    values: Vec<Option<Id>>,
    /// The slots of `values` in the order in which they were bound.
    bound: Vec<usize>,
    sites: Vec<Site>,
}

pub(super) struct Matcher<'a, 'd> {
    pub graph: &'a Graph<'d>,
    pub automaton: RefMut<'a, Automaton<'d>>,
    steps: &'a [Step<'d>],
    is_instruction: bool,
    avoids: Option<(usize, OpId)>,
    own: Scratch,
    entry: EntryId,
    fuel: u32,
    pub found: &'a mut Vec<Match>,
}

impl<'d> Graph<'d> {
    /// Adds the matches at a node of each entry for `purpose`.
    pub(crate) fn matches_at(&self, purpose: Purpose, node: &Node, found: &mut Vec<Match>) {
        Matcher::new(self, found).at_node(purpose, node, |_| true);
    }

    /// Whether any entry for `purpose` fits the types of the node and the ops below it.
    pub(crate) fn may_match(&self, purpose: Purpose, node: &Node) -> bool {
        let key = (purpose, node.typing, self.ops_below(node));
        !self.automaton.borrow_mut().at_root(&self.catalog, &self.labels, key).is_empty()
    }

    /// Adds the matches of one entry anywhere in a class. With `earlier` outputs, it goes on from their match.
    pub(crate) fn matches_in(&self, entry: EntryId, earlier: Option<&Match>, class: Id, found: &mut Vec<Match>) {
        let mut matcher = Matcher::new(self, found);
        let goal = Goal::Class { class: self.find(class), is_address: false, is_typed: false };
        let run = |matcher: &mut Matcher<'_, 'd>, state| {
            matcher.own.goals[0] = goal;
            matcher.step(0, state);
        };
        if let Some(earlier) = earlier {
            matcher.own.values.extend_from_slice(&earlier.values);
            matcher.own.sites.extend_from_slice(&earlier.sites);
            matcher.begin(entry, self.catalog.shape(entry));
            return run(&mut matcher, earlier.state);
        }
        for at in matcher.automaton.instances(&self.catalog, &self.labels, entry, None) {
            matcher.begin(entry, self.catalog.shape(entry));
            let (_, state) = matcher.automaton.starts[at];
            run(&mut matcher, state);
        }
    }

    /// The immediates and result types of the instruction that has matched, if it is allowed to have them.
    pub(crate) fn particulars(&self, found: &Match) -> Option<Particulars> {
        let mut automaton = self.automaton.borrow_mut();
        let (immediates, results) = automaton.particulars(self.description, found.state)?;
        Some((few_cloned(immediates), few_cloned(results)))
    }

    /// The type of a term of the pattern that has matched, if that is known by now.
    pub(crate) fn type_in(&self, found: &Match, term: &Term) -> Option<Type> {
        term.ty()?.ty(self.description, &self.automaton.borrow().states[found.state].binding.statics)
    }

    /// The base and offset at which one entry must find its access, if the match of `earlier` outputs fixes them.
    pub(crate) fn address_after(&self, entry: EntryId, earlier: &Match) -> Option<(Id, i128)> {
        let [Step::Apply(access), Step::Apply(sum), Step::Value { slot, .. }, ..] =
            &self.catalog.shape(entry).steps[..]
        else {
            return None;
        };
        let statics = &self.automaton.borrow().states[earlier.state].binding.statics;
        let distance = sum.offset.filter(|_| access.is_access)?.evaluate(self.description, statics)?.int()?;
        let (base, offset) = self.base_and_offset((*earlier.values.get(*slot)?)?);
        Some((base, offset.wrapping_add(distance)))
    }

    fn ops_below(&self, node: &Node) -> Ops {
        node.operands.iter().fold(Ops::NONE, |ops, &operand| ops | self.ops[usize::from(self.find(operand))])
    }
}

impl<'a, 'd> Matcher<'a, 'd> {
    pub fn new(graph: &'a Graph<'d>, found: &'a mut Vec<Match>) -> Self {
        let (mut automaton, entry) = (graph.automaton.borrow_mut(), EntryId::from_u32(0));
        let mut own = std::mem::take(&mut automaton.scratch);
        own.values.clear();
        own.sites.clear();
        Matcher { graph, automaton, steps: &[], is_instruction: false, avoids: None, own, entry, fuel: 0, found }
    }

    pub fn found(&self) -> usize {
        self.found.len()
    }

    pub fn at_node(&mut self, purpose: Purpose, node: &Node, is_worth_trying: impl Fn(&Shape) -> bool) {
        let Graph { catalog, labels, .. } = self.graph;
        for at in self.automaton.at_root(catalog, labels, (purpose, node.typing, self.graph.ops_below(node))) {
            let (entry, state) = self.automaton.starts[at];
            let shape = catalog.shape(entry);
            if let Step::Apply(root) = &shape.steps[0]
                && is_worth_trying(shape)
            {
                self.begin(entry, shape);
                self.apply(0, root, node, state, !root.has_immediates);
            }
        }
    }

    #[inline]
    fn begin(&mut self, entry: EntryId, shape: &'a Shape<'d>) {
        (self.is_instruction, self.avoids) = (shape.rule.is_none(), shape.avoids);
        (self.entry, self.steps, self.fuel) = (entry, &shape.steps, MAX_STEPS);
        if self.own.goals.len() < shape.steps.len() {
            self.own.goals.resize(shape.steps.len(), Goal::Skipped);
        }
        while self.own.values.len() < shape.values {
            self.own.values.push(None);
        }
    }

    #[inline(always)]
    fn see(&mut self, at: usize, state: StateId, seen: Seen) -> Option<StateId> {
        self.automaton.advance(self.graph.description, &self.graph.labels, (state, &self.steps[at]), seen)
    }

    /// Matches the steps from `at` on, in every way.
    fn step(&mut self, at: usize, state: StateId) {
        let bound = self.own.bound.len();
        self.walk(at, state);
        while self.own.bound.len() > bound
            && let Some(slot) = self.own.bound.pop()
        {
            self.own.values[slot] = None;
        }
    }

    /// Takes the steps that leave no choice, and then each choice of the next.
    #[inline(always)]
    fn walk(&mut self, mut at: usize, mut state: StateId) -> Option<()> {
        loop {
            self.fuel = self.fuel.checked_sub(1)?;
            let Some(step) = self.steps.get(at) else { return self.finish(state) };
            at = match (step, self.own.goals[at]) {
                (Step::Apply(apply), Goal::Skipped) => apply.end,
                (_, Goal::Skipped) => at + 1,
                (&Step::Value { slot, .. }, Goal::Class { class, .. }) if let Some(bound) = self.own.values[slot] => {
                    (bound == class).then_some(at + 1)?
                }
                (&Step::Value { slot, .. }, Goal::Class { class, is_typed, .. }) => {
                    if !is_typed {
                        state = self.see(at, state, Seen::Value(self.graph.nodes(class).first()?.typing))?;
                    }
                    self.own.values[slot] = Some(class);
                    self.own.bound.push(slot);
                    at + 1
                }
                (Step::Apply(apply), Goal::Class { class, is_address, .. }) => {
                    self.choose_node(at, apply, (class, is_address), state);
                    return Some(());
                }
                (Step::Lanes, _) => return None,
            };
        }
    }

    #[inline(never)]
    fn choose_node(&mut self, at: usize, apply: &Apply, (class, is_address): (Id, bool), state: StateId) {
        let is_offset = is_address && self.is_instruction && apply.offset.is_some();
        if is_offset && self.offset(at, apply, class, state) {
            return;
        }
        if apply.is_optional {
            self.pass_down(at, apply, (class, is_address), state, Seen::Absent);
        }
        let is_constant = apply.core == Some(CoreOp::Const);
        let nodes = if is_constant { self.graph.useful_nodes(class) } else { self.graph.nodes(class) };
        for node in nodes.iter().filter(|node| node.head == Head::Op(apply.op)) {
            self.apply(at, apply, node, state, false);
        }
    }

    /// Matches `add(base, constant)` by arithmetic. Returns whether that settles the step.
    fn offset(&mut self, at: usize, apply: &Apply, class: Id, state: StateId) -> bool {
        let bound = if let Step::Value { slot, .. } = self.steps[at + 1] { self.own.values[slot] } else { None };
        let Some(bound) = bound else {
            self.pass_down(at, apply, (class, true), state, Seen::Offset(0));
            return false;
        };
        let ((from, start), (to, end)) = (self.graph.base_and_offset(bound), self.graph.base_and_offset(class));
        let Some(distance) = i64::try_from(end.wrapping_sub(start)).ok().filter(|_| from == to) else { return false };
        if let Some(state) = self.see(at, state, Seen::Offset(distance)) {
            self.step(apply.end, state);
        }
        true
    }

    /// Leaves the op out, so that its first operand has to match the class.
    fn pass_down(&mut self, at: usize, apply: &Apply, (class, is_address): (Id, bool), state: StateId, seen: Seen) {
        let Some(state) = self.see(at, state, seen).filter(|_| !apply.operands.is_empty()) else { return };
        apply.operands.iter().for_each(|&(operand, _)| self.own.goals[operand] = Goal::Skipped);
        self.own.goals[at + 1] = Goal::Class { class, is_address, is_typed: false };
        self.step(at + 1, state);
    }

    fn apply(&mut self, at: usize, apply: &Apply, node: &Node, state: StateId, is_seen: bool) {
        let operands = &node.operands[..];
        let attempt = |matcher: &mut Self, (a, b): (usize, usize), reading: Reading| {
            let graph = matcher.graph;
            for (position, (&(step, needed), &operand)) in apply.operands.iter().zip(operands).enumerate() {
                let operand = match position {
                    _ if a == b => operand,
                    _ if position == a => operands[b],
                    _ if position == b => operands[a],
                    _ => operand,
                };
                let class = graph.find(operand);
                if needed != Ops::NONE && !graph.ops[usize::from(class)].includes(needed) {
                    return;
                }
                let is_address = apply.is_access && position == 0;
                matcher.own.goals[step] = Goal::Class { class, is_address, is_typed: true };
            }
            let seen = Seen::Node(node.typing, node.immediates, reading);
            if let Some(state) = if is_seen { Some(state) } else { matcher.see(at, state, seen) } {
                matcher.step(at + 1, state);
            }
        };
        if apply.operands.len() != operands.len() {
            return;
        }
        if let Some(site) = node.site {
            self.own.sites.push(site);
        }
        let found = self.found.len();
        match (apply.core, operands) {
            (Some(CoreOp::Shuffle), [a, b]) if a == b => attempt(self, (0, 0), Reading::Wrapped),
            (Some(CoreOp::Shuffle), [_, _]) => {
                attempt(self, (0, 0), Reading::Plain);
                attempt(self, (0, 1), Reading::Flipped);
            }
            (core, operands) => {
                attempt(self, (0, 0), Reading::Plain);
                if let Some(exchanged) = apply.commutative.filter(|&(a, b)| operands[a] != operands[b]) {
                    attempt(self, exchanged, Reading::Plain);
                }
                // An instruction's bounds decide whether it reads the bits as signed.
                let is_negative =
                    || self.graph.immediates(node).first().and_then(|it| it.int()).is_some_and(|it| it < 0);
                if core == Some(CoreOp::Const) && self.is_instruction && self.found.len() == found && is_negative() {
                    attempt(self, (0, 0), Reading::Unsigned);
                }
            }
        }
        if node.site.is_some() {
            self.own.sites.pop();
        }
    }

    #[inline(never)]
    fn finish(&mut self, state: StateId) -> Option<()> {
        let (graph, Scratch { values, sites, .. }) = (self.graph, &self.own);
        if let Some((slot, op)) = self.avoids
            && values[slot].is_some_and(|class| graph.nodes(class).iter().any(|node| node.op() == Some(op)))
        {
            return None;
        }
        let facts = |fact: Fact, slot: ValueSlot| graph.facts((*values.get(slot.as_u32() as usize)?)?).get(fact);
        let state = match self.is_instruction {
            true => self.automaton.end(graph.description, state)?,
            false => self.automaton.states[state].binding.holds(graph.description, &facts).then_some(state)?,
        };
        let bound = values.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        self.found.push(Match {
            entry: self.entry,
            state,
            values: few_cloned(&values[..bound]),
            sites: few_cloned(sites),
        });
        Some(())
    }
}

impl Drop for Matcher<'_, '_> {
    fn drop(&mut self) {
        self.automaton.scratch = std::mem::take(&mut self.own);
    }
}
