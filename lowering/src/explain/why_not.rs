//! Says how far a rule or an instruction gets at each value of one graph.
//!
//! That it fired, or was a way to compute a value, is read from the stage's own records. Only a failure is worked out
//! anew, by `walk` and `conditions`.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tdgen::graph::{Id, exchanged_terms};
use tdgen::model::{CoreOp, OpId, RuleKind, Statics, Term};

use super::Subject;
use super::conditions::{Conditions, unbuilt};
use super::history::History;
use super::walk::Walk;
use crate::Stage;
use crate::egraph::{Extraction, Kind, Way};
use crate::ir::Location;

/// In the order of how far it got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
    /// So many ops of the pattern fit.
    Ops(usize),
    /// All of them do, and so many conditions hold.
    Conditions(usize),
    Matched,
    Outbid,
    Used,
}

#[derive(Clone, Debug)]
pub struct Attempt {
    pub subject: Subject,
    pub stage: Stage,
    pub function: Arc<str>,
    pub location: Location,
    pub progress: Progress,
    pub text: String,
}

type Finding = (Progress, String);

pub struct Inquiry<'i, 'a, 'd> {
    pub stage: Stage,
    pub extraction: &'i mut Extraction<'a, 'd>,
    pub history: &'i History<'a, 'd>,
    /// The firings that the chosen instructions rest on.
    pub used: &'i FxHashSet<usize>,
}

impl Inquiry<'_, '_, '_> {
    pub fn attempts(&mut self, subject: Subject) -> Vec<Attempt> {
        let (graph, description) = (self.history.graph, self.history.graph.description());
        // Each class whose ways count, with the class that the pattern is laid over.
        let places: Vec<(Id, Id)> = match subject {
            Subject::Rule(_) if self.stage < Stage::Select && subject.is_of_machine(description) => Vec::new(),
            Subject::Instruction(op) if description.ops[op].is_branch() => self.extraction.branches().collect(),
            _ => graph.classes().map(|class| (class, class)).collect(),
        };
        let mut firings = self.firings(subject);
        let mut patterns = subject.patterns(description);
        // A move between register classes would fit every value.
        patterns.retain(|(pattern, _)| pattern.application().is_some());
        let mut attempts = Vec::new();
        for (holder, class) in places {
            let recorded = match subject {
                Subject::Rule(_) => firings.remove(&class),
                Subject::Instruction(op) => self.bid(op, holder).map(|finding| (finding, None)),
            };
            let walked = || {
                let walks = patterns.iter().flat_map(|(pattern, instances)| {
                    let walks =
                        self.history.walker(matches!(subject, Subject::Instruction(_))).walks(pattern, class, None);
                    walks.into_iter().map(move |walk| (*pattern, instances, walk))
                });
                let findings = walks.filter_map(|(pattern, instances, walk)| {
                    let finding = match walk.miss {
                        Some(miss) => self.missed(subject, pattern, &walk, miss)?,
                        None => self.tested(subject, instances, &walk, holder),
                    };
                    Some((finding, walk.links.first().and_then(|root| root.member)))
                });
                findings.min_by_key(|((progress, _), _)| std::cmp::Reverse(*progress))
            };
            let Some(((progress, text), root)) = recorded.or_else(walked) else { continue };
            let (function, location) = (&self.extraction.skeleton().function.name, self.history.location(class, root));
            let (stage, function, location) = (self.stage, function.clone(), location.clone());
            attempts.push(Attempt { subject, stage, function, location, progress, text });
        }
        attempts
    }

    /// By class, each with the member that it is about.
    fn firings(&self, subject: Subject) -> FxHashMap<Id, (Finding, Option<Id>)> {
        let (graph, Subject::Rule(rule)) = (self.history.graph, subject) else { return FxHashMap::default() };
        let rule = &graph.description().rules[rule];
        let firings = graph.trace().iter().enumerate().filter(|(_, fired)| std::ptr::eq(fired.rule, rule));
        let findings = firings.map(|(at, fired)| {
            let finding = match fired.result {
                _ if self.is_used(at) => (Progress::Used, "it fires, and what it gives is used".into()),
                Some(_) if fired.is_news => {
                    (Progress::Outbid, format!("cost: it fires, but {}", self.rival(fired.class)))
                }
                Some(_) => (Progress::Matched, "it fires, but gives a form that the value has already".into()),
                None => (Progress::Matched, unbuilt(graph, rule, &fired.environment)),
            };
            (graph.find(fired.class), (finding, self.history.root(at)))
        });
        findings.sorted_by_key(|(_, ((progress, _), _))| *progress).collect()
    }

    /// A firing that does away with an op may leave no instruction to rest on it.
    fn is_used(&self, at: usize) -> bool {
        let (graph, fired) = (self.history.graph, &self.history.graph.trace()[at]);
        let chosen = |class: Id| self.extraction.choice(class).map(|way| &self.extraction.ways_of(class)[way].kind);
        let is_needed = fired.is_news && fired.result.is_some_and(|result| chosen(graph.find(result)).is_some());
        let replaces = match fired.rule.kind {
            RuleKind::Equal => self.history.gives_older(at),
            RuleKind::Refine => matches!(chosen(graph.find(fired.class)), None | Some(Kind::Same)),
        };
        self.used.contains(&at) || is_needed && replaces
    }

    /// How an instruction fared among the ways of a class, if it is one.
    fn bid(&mut self, op: OpId, class: Id) -> Option<Finding> {
        let description = self.history.graph.description();
        let is_it = |way: &Way| way.instruction().is_some_and(|it| description.written(it.op) == op);
        let (ways, choice) = (self.extraction.ways_of(class), self.extraction.choice(class));
        let is_chosen =
            |way: &Way| is_it(way) || matches!(way.kind, Kind::Output(_)) && is_it(self.extraction.behind(way));
        if choice.is_some_and(|choice| is_chosen(&ways[choice])) {
            return Some((Progress::Used, "it is chosen".into()));
        }
        let bids = ways.iter().enumerate().filter(|(_, way)| is_it(way)).map(|(at, way)| (at, way.cost)).collect_vec();
        let outdone = self.extraction.outdone(class).iter().filter(|way| is_it(way)).map(|way| way.cost);
        let (cost, rival) = (bids.iter().map(|&(_, cost)| cost).chain(outdone).min()?, self.rival(class));
        let surcharge = choice.and_then(|_| bids.iter().map(|&(at, _)| self.extraction.surcharge(class, at)).min());
        let change = surcharge.map(|it| format!("; with it the total would change by {it:+}")).unwrap_or_default();
        Some((Progress::Outbid, format!("cost: it matches at cost {cost}, but {rival}{change}")))
    }

    fn rival(&self, class: Id) -> String {
        let graph = self.history.graph;
        let class = if usize::from(class) < graph.size() { graph.find(class) } else { class };
        let Some(choice) = self.extraction.choice(class) else {
            return "nothing that is chosen reads this value".into();
        };
        let way = self.extraction.behind(&self.extraction.ways_of(class)[choice]);
        match way.instruction() {
            Some(it) => format!("`{}` is chosen, at cost {}", graph.description().op_name(it.op), way.cost),
            None => "the value is there already".into(),
        }
    }

    /// `None` if not even the root fits.
    fn missed(&self, subject: Subject, pattern: &Term, walk: &Walk, (term, class): (&Term, Id)) -> Option<Finding> {
        let (graph, description) = (self.history.graph, self.history.graph.description());
        walk.links.iter().find(|link| link.member.is_some())?;
        let (mut all, wanted) = (0, subject.notation(description).term(term));
        pattern.walk(&mut |term| all += usize::from(term.application().is_some()));
        let ops = graph.nodes(class).iter().filter_map(|node| node.op()).unique().take(3);
        let ops = ops.map(|op| format!("`{}`", description.op_name(op))).join(" or ");
        let found = if ops.is_empty() { "a parameter or the result of a call".into() } else { ops };
        let why = match term {
            Term::Value { .. } => format!("`{wanted}` must be the same value each time"),
            Term::Lanes { .. } => format!("`{wanted}` is built lane by lane, which nothing matches"),
            Term::Apply(it) if description.is(it.op, CoreOp::Const) => {
                format!("the constant `{wanted}` is wanted where the program has {found}")
            }
            Term::Apply(_) => format!("`{wanted}` is wanted where the program has {found}"),
        };
        Some((Progress::Ops(walk.fitted), format!("shape: {} of {all} ops fit; {why}", walk.fitted)))
    }

    fn tested(&self, subject: Subject, instances: &[Statics], walk: &Walk, class: Id) -> Finding {
        let (graph, description) = (self.history.graph, self.history.graph.description());
        let (signature, guards) = match subject {
            Subject::Rule(at) => (None, &description.rules[at].rewrite.guards),
            Subject::Instruction(op) => (Some(&description.ops[op].signature), &description.ops[op].signature.guards),
        };
        let conditions = Conditions { graph, notation: &subject.notation(description), walk, signature, guards };
        match conditions.refusal(instances) {
            Some(refusal) => (Progress::Conditions(refusal.passed), refusal.text),
            None => (Progress::Matched, self.unused(subject, walk, class)),
        }
    }

    /// The op of the two like terms, if the rule would only exchange them. The matcher passes over such a match.
    fn exchanged(&self, rule: usize, walk: &Walk) -> Option<OpId> {
        let (graph, description) = (self.history.graph, self.history.graph.description());
        let (slot, op) = exchanged_terms(description, &description.rules[rule].rewrite)?;
        let class = (*walk.environment.values.get(slot)?)?;
        graph.nodes(class).iter().any(|node| node.op() == Some(op)).then_some(op)
    }

    /// Why the stage has no record of something that matches.
    fn unused(&self, subject: Subject, walk: &Walk, class: Id) -> String {
        let (graph, description) = (self.history.graph, self.history.graph.description());
        let has_partners = |op| description.patterns.iter().any(|it| it.op == op && it.outputs.len() > 1);
        let why = match subject {
            _ if subject.obstacle(description).is_some() => "it is not available",
            _ if usize::from(class) < graph.size() && graph.facts(class).constant.is_some() => {
                "the value is a constant"
            }
            Subject::Rule(rule) if let Some(op) = self.exchanged(rule, walk) => {
                &format!("it would only exchange two like terms, each a `{}`", description.op_name(op))
            }
            Subject::Rule(rule)
                if description.rules[rule].takes_shuffles_apart(description)
                    && graph.nodes(class).iter().any(|node| graph.is_plain_shuffle(node)) =>
            {
                "one plain instruction does this shuffle, so it is not taken apart"
            }
            Subject::Rule(_) => "the rules had stopped, at their budget or for want of a change close by",
            Subject::Instruction(_) if self.stage < Stage::Select => "the program did not get through `select`",
            Subject::Instruction(_) if self.extraction.choice(class).is_none() => {
                "nothing that is chosen reads this value"
            }
            Subject::Instruction(op) if has_partners(op) => {
                return format!(
                    "its first output matches, but its others do not, or gain nothing: {}",
                    self.rival(class)
                );
            }
            Subject::Instruction(_) => {
                "an operand has no instruction, comes too late, is not uniform or makes a cycle, or an effect lies between"
            }
        };
        format!("it matches, but {why}")
    }
}
