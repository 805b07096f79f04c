//! Spares a shuffle that one plain instruction does the target's ways to take shuffles apart.
//!
//! Those must cover any picks, so they apply to every shuffle, and again to each that they make. They were half of a
//! graph.

use super::catalog::{Purpose, Source};
use super::matcher::Matcher;
use super::{Graph, Match, Node};
use crate::model::{CoreOp, Description, Op, Rule, RuleKind};

impl Rule {
    /// Whether it is a target's `refine` rule for a shuffle of any operands.
    pub fn takes_shuffles_apart(&self, description: &Description) -> bool {
        let of_any = self.rewrite.pattern.application().is_some_and(|root| {
            description.is(root.op, CoreOp::Shuffle) && root.operands.iter().all(|it| it.application().is_none())
        });
        of_any && self.kind == RuleKind::Refine && description.is_machine(self.dialect)
    }
}

impl Matcher<'_, '_> {
    /// Whether an instruction of no more than the usual cost does the shuffle on its operands as they are.
    #[inline]
    pub fn is_plain_shuffle(&mut self, node: &Node) -> bool {
        let description = self.graph.description;
        // In a wave, the instruction may be there only for uniform operands.
        node.is(description, CoreOp::Shuffle) && description.execution_mask().is_none() && self.has_instruction(node)
    }

    fn has_instruction(&mut self, node: &Node) -> bool {
        let (graph, description, first) = (self.graph, self.graph.description, self.found());
        self.at_node(Purpose::Single, node, |_| true);
        self.found.drain(first..).any(|Match { entry, state, values, .. }| {
            let Source::Output(pattern, _) = graph.catalog.entries[entry].source else { return false };
            let op = &description.ops[pattern.op];
            let is_operand = |class| node.operands.iter().any(|&operand| graph.find(operand) == class);
            op.cost <= Op::USUAL_COST
                && values.len() == op.signature.operands.len()
                && values.iter().all(|value| value.is_some_and(is_operand))
                && self.automaton.particulars(description, state).is_some()
        })
    }
}

impl Graph<'_> {
    /// Whether the rules that take shuffles apart leave this node alone.
    pub fn is_plain_shuffle(&self, node: &Node) -> bool {
        Matcher::new(self, &mut Vec::new()).is_plain_shuffle(node)
    }
}
