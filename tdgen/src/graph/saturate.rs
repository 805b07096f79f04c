//! Applies rules to the graph in rounds, until nothing changes or the budget is spent.
//!
//! After the first round, a rule is tried at a node only if the node is new, or if the rule looks at something below it
//! that is.

use super::catalog::{Purpose, Source};
use super::matcher::Matcher;
use super::node::Ops;
use super::shape::{Levels, PATTERN_DEPTH, Shape};
use super::{Graph, Id, Match, Node};
use crate::model::{Rule, RuleKind, Search};

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub rounds: u32,
    /// How many nodes the rules may add.
    pub nodes: usize,
}

impl Budget {
    /// Enough for what rules normally do to a graph of this size.
    pub fn for_graph(graph: &Graph) -> Budget {
        let rounds = if graph.description().search == Search::Greedy { 1 } else { 32 };
        Budget { rounds, nodes: 2_000 + 12 * graph.node_count() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Saturated,
    OutOfRounds,
    OutOfNodes,
}

/// The matches of rules, and the class of each.
#[derive(Default)]
struct Firings {
    matches: Vec<Match>,
    classes: Vec<Id>,
}

impl<'d> Graph<'d> {
    pub fn saturate(&mut self, budget: Budget) -> Stop {
        let limit = self.node_count + budget.nodes;
        let mut pending: Vec<Id> = self.classes().collect();
        // For each class, the news of itself and of the levels below it.
        let mut news: Vec<Levels> = Vec::new();
        for _ in 0..budget.rounds {
            let firings = self.search(&pending, |node| {
                let mut below = if node.is_fresh { [Ops::ALL; PATTERN_DEPTH] } else { Levels::default() };
                for news in node.operands.iter().filter_map(|&operand| news.get(usize::from(operand))) {
                    below.iter_mut().zip(news).for_each(|(all, &news)| *all |= news);
                }
                let is_fresh = node.is_fresh;
                let meets =
                    move |shape: &Shape| below.iter().zip(&shape.levels).any(|(news, &level)| news.meets(level));
                (below != Levels::default()).then_some(move |shape: &Shape| is_fresh || meets(shape))
            });
            for class in pending.drain(..).map(usize::from) {
                self.classes[class].nodes.iter_mut().for_each(|node| node.is_fresh = false);
                news.get_mut(class).into_iter().for_each(|news| *news = Levels::default());
            }
            self.fire(firings, limit);
            if self.node_count > limit {
                return Stop::OutOfNodes;
            }
            if self.changed.is_empty() {
                return Stop::Saturated;
            }
            self.spread_news(&mut news, &mut pending);
        }
        Stop::OutOfRounds
    }

    /// Applies every rule that matches one of `classes`, whatever it costs. Returns whether that changed the graph.
    pub fn rewrite_once(&mut self, classes: &[Id]) -> bool {
        let refinements = self.refinements.len();
        self.fire(self.search(classes, |_| Some(|_: &Shape| true)), usize::MAX);
        !self.changed.is_empty() || self.refinements.len() > refinements
    }

    /// What the first `refine` rule that matches gives for `class`. The caller may use it in the class's place.
    pub fn refined(&mut self, class: Id) -> Option<Id> {
        let firings = self.search(&[self.find(class)], |_| Some(|shape: &Shape| shape.rule == Some(RuleKind::Refine)));
        firings.matches.iter().find_map(|found| self.replacement(self.rule(found)?, class, found))
    }

    fn rule(&self, found: &Match) -> Option<&'d Rule> {
        if let Source::Rule(rule) = self.catalog.entries[found.entry].source { Some(rule) } else { None }
    }

    /// `worth_trying` tells for a node which rules are, unless none is.
    fn search<F: Fn(&Shape) -> bool>(&self, classes: &[Id], worth_trying: impl Fn(&Node) -> Option<F>) -> Firings {
        let mut firings = Firings::default();
        let mut matcher = Matcher::new(self, &mut firings.matches);
        for &class in classes {
            for node in self.useful_nodes(class) {
                let Some(is_worth_trying) = worth_trying(node) else { continue };
                let is_plain = matcher.is_plain_shuffle(node);
                matcher.at_node(Purpose::Rewrite, node, |it| {
                    !(is_plain && it.takes_shuffles_apart) && is_worth_trying(it)
                });
            }
            firings.classes.resize(matcher.found(), class);
        }
        drop(matcher);
        firings
    }

    /// Leaves in `changed` the classes that these firings have changed.
    fn fire(&mut self, Firings { matches, classes }: Firings, limit: usize) {
        self.changed.drain(..).for_each(|class| self.classes[usize::from(class)].news = Ops::NONE);
        for (found, class) in matches.iter().zip(classes) {
            let Some(rule) = self.rule(found).filter(|_| self.node_count <= limit) else { break };
            match (self.replacement(rule, class, found), rule.kind) {
                (Some(equal), RuleKind::Equal) => self.union(class, equal),
                (Some(refined), RuleKind::Refine) => _ = self.refinements.insert((self.find(class), refined)),
                (None, _) => {}
            }
        }
        self.rebuild();
    }

    /// Lists the changed classes and those near above them, in the order of their ids.
    fn spread_news(&self, news: &mut Vec<Levels>, pending: &mut Vec<Id>) {
        news.resize(self.size(), Levels::default());
        let mut frontier: Vec<Id> = self.changed.iter().copied().filter(|&class| self.find(class) == class).collect();
        frontier.iter().for_each(|&class| news[usize::from(class)][0] = self.class(class).news);
        for level in 1..=PATTERN_DEPTH {
            let below = std::mem::take(&mut frontier);
            for (class, user) in below.iter().flat_map(|&class| self.users(class).map(move |user| (class, user))) {
                let ops = news[usize::from(class)][level - 1];
                match news[usize::from(user)].get_mut(level) {
                    Some(known) if *known != Ops::NONE => *known |= ops,
                    known => {
                        known.into_iter().for_each(|known| *known = ops);
                        frontier.push(user);
                    }
                }
            }
            pending.extend(below);
        }
        pending.extend(frontier);
        pending.sort_unstable();
        pending.dedup();
    }
}
