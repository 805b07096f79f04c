//! Finds rules that grow without end: from such a rule's own left side, the e-graph fills its whole budget.
//!
//! They make no program wrong, but they slow every compilation and crowd out other rules, so they earn a warning.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::search::{Next, Search};
use super::{Claim, Subjects};
use crate::derive::graph_of;
use crate::graph::{Budget, RuleSet, Stop};
use crate::model::{Description, Rule, Statics};

/// A left side has a few nodes, and sound rules make a few dozen of them.
const BUDGET: Budget = Budget { rounds: 24, nodes: 600 };
/// How many choices of types and immediates each rule is tried at.
const SAMPLES: usize = 2;
/// Each costs a whole budget, so the search ends after so many.
const MAX_FOUND: usize = 50;

/// Indices into the description's rules.
pub fn endless_rules(description: &Description, subjects: &Subjects) -> Vec<usize> {
    let claims = subjects.claims.iter().filter_map(|claim| Some((claim.rule.as_ref()?, claim)));
    let claims: FxHashMap<_, _> = claims.map(|((dialect, name), claim)| ((*dialect, name), claim)).collect();
    let mut own_rules = FxHashMap::default();
    let growing = description.rules.iter().enumerate().filter(|(_, rule)| can_feed(rule)).filter_map(|(at, rule)| {
        let claim = claims.get(&(rule.dialect, &rule.name))?;
        let own =
            own_rules.entry(rule.dialect).or_insert_with(|| RuleSet::of(description, |it| it.dialect == rule.dialect));
        let statics = samples(description, claim).into_iter().find(|statics| grows(rule, own, statics))?;
        // The other dialects' rules may undo what this one does.
        let runs_with_it = |other: &Rule| other.dialect == rule.dialect || !description.is_machine(other.dialect);
        let alone = || RuleSet::of(description, |other| std::ptr::eq(other, rule));
        grows(rule, &RuleSet::of(description, runs_with_it), &statics).then(|| (at, grows(rule, &alone(), &statics)))
    });
    // A rule that grows by itself also makes its innocent neighbours seem to.
    let growing = growing.take(MAX_FOUND).collect_vec();
    let has_culprit = growing.iter().any(|&(_, alone)| alone);
    growing.into_iter().filter(|&(_, alone)| alone == has_culprit).map(|(at, _)| at).collect()
}

fn grows(rule: &Rule, rules: &RuleSet, statics: &Statics) -> bool {
    graph_of(rules, &rule.rewrite.pattern, statics).is_some_and(|mut graph| graph.saturate(BUDGET) != Stop::Saturated)
}

/// Endless growth needs a rule that makes a class besides that of its left side.
fn can_feed(rule: &Rule) -> bool {
    rule.rewrite.replacement.applications().len() > 1
}

fn samples(description: &Description, claim: &Claim) -> Vec<Statics> {
    let mut samples = Vec::new();
    Search::new(description, claim).run(&mut |statics| {
        samples.push(statics.clone());
        if samples.len() < SAMPLES { Next::Immediates } else { Next::Stop }
    });
    samples
}
