//! The record of which rule fired where, which is kept only for a traced `RuleSet`.

use std::ops::Range;

use super::{Graph, Id, Match, Node};
use crate::model::{Environment, Rule};

/// A match whose guards held.
#[derive(Clone, Debug)]
pub struct Fired<'d> {
    pub rule: &'d Rule,
    pub class: Id,
    pub environment: Environment<Id>,
    /// The ids that its right side added to the graph.
    pub made: Range<usize>,
    /// `None` if the right side does not exist at these types.
    pub result: Option<Id>,
    /// Whether the result was not yet in the class.
    pub is_news: bool,
}

/// While a graph has one, each node gets an id of its own, even if it joins a class at once.
#[derive(Default)]
pub(super) struct Trace<'d> {
    firings: Vec<Fired<'d>>,
    /// By id.
    pub nodes: Vec<Node>,
}

impl<'d> Graph<'d> {
    pub fn is_traced(&self) -> bool {
        self.trace.is_some()
    }

    /// In the order of firing.
    pub fn trace(&self) -> &[Fired<'d>] {
        self.trace.as_ref().map_or(&[], |trace| &trace.firings)
    }

    /// The node that `id` was made for, with its operands as they were then.
    pub fn made(&self, id: Id) -> &Node {
        self.trace.as_ref().map_or(&self.nodes(id)[0], |trace| &trace.nodes[usize::from(id)])
    }

    /// Adds the right side of a rule that has matched `class`. The caller has yet to relate the two.
    pub(super) fn replacement(&mut self, rule: &'d Rule, class: Id, found: &Match) -> Option<Id> {
        let start = self.size();
        let result = self.add_right_side(rule, class, found);
        if self.trace.is_some() {
            let statics = self.automaton.get_mut().states[found.state].binding.statics.clone();
            let environment = Environment { statics, values: found.values.clone() };
            let is_news = result.is_some_and(|it| usize::from(it) >= start || self.find(it) != self.find(class));
            let fired = Fired { rule, class, environment, made: start..self.size(), result, is_news };
            self.trace.as_mut()?.firings.push(fired);
        }
        result
    }
}
