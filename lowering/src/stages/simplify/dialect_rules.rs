//! Applies the rules of the dialects above `core` while their ops are still there.
//!
//! Of the forms that the rules find, the one is kept whose meanings unfold to the least.

use cranelift_entity::{EntitySet, SecondaryMap};
use tdgen::Description;
use tdgen::graph::RuleSet;
use tdgen::model::{CoreOp, DialectId, Op, OpId, Rule};

use super::rewrite;
use crate::Hooks;
use crate::ir::Function;

const PRIMITIVE: u32 = 10;
/// Keeps sums of costs far from overflowing.
const MAX_COST: u32 = 1 << 16;

pub(super) struct DialectRules<'d> {
    description: &'d Description,
    rules: RuleSet<'d>,
    /// The ops above `core` that the left side of some rule holds.
    matched: EntitySet<OpId>,
    costs: SecondaryMap<OpId, u32>,
}

impl<'d> DialectRules<'d> {
    /// `None` if no rule matches an op above `core`.
    pub fn new(description: &'d Description, hooks: &Hooks) -> Option<Self> {
        let mut matched = EntitySet::new();
        let is_taken = |rule: &Rule| description.is_above_core(rule.dialect);
        for rule in description.rules.iter().filter(|rule| is_taken(rule)) {
            rule.rewrite.pattern.walk(&mut |term| {
                let op = term.application().map(|it| it.op);
                if let Some(op) = op.filter(|&op| description.is_above_core(description.ops[op].dialect)) {
                    matched.insert(op);
                }
            });
        }
        matched.iter().next()?;
        let mut rules = RuleSet::of(description, is_taken);
        rules.is_traced = hooks.journal.is_some();
        Some(DialectRules { description, rules, matched, costs: costs(description) })
    }

    /// Those with an op that some rule matches, each after what it imports.
    pub fn dialects(&self) -> impl Iterator<Item = DialectId> {
        let owns_one = |&dialect: &DialectId| self.matched.iter().any(|op| self.description.ops[op].dialect == dialect);
        self.description.dialects.keys().filter(owns_one)
    }

    pub fn apply(&self, function: &mut Function, hooks: &Hooks) {
        if function.insts().any(|inst| self.matched.contains(inst.op)) {
            rewrite(&self.rules, function, hooks, |_, _, node| node.op().map_or(0, |op| self.costs[op]));
        }
    }
}

pub(super) fn costs(description: &Description) -> SecondaryMap<OpId, u32> {
    let mut costs = SecondaryMap::new();
    // A meaning only uses earlier ops.
    for (id, op) in &description.ops {
        costs[id] = cost(description, op, &costs);
    }
    costs
}

/// An op costs a little less than its meaning, so that it wins against the same spelt out.
fn cost(description: &Description, op: &Op, earlier: &SecondaryMap<OpId, u32>) -> u32 {
    match op.core {
        Some(CoreOp::Const | CoreOp::Poison | CoreOp::Wrap | CoreOp::Unwrap) => 1,
        _ if !description.is_above_core(op.dialect) => PRIMITIVE,
        _ => {
            let used = op.meanings().map(|body| body.applications().iter().map(|it| u64::from(earlier[it.op])).sum());
            used.max().unwrap_or(u64::MAX).clamp(2, MAX_COST.into()) as u32 - 1
        }
    }
}
