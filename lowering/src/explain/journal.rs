//! Records what `simplify`, `legalize` and `select` decide.
//!
//! Stages keep no side tables, but every op keeps its location. So each op that leaves an e-graph gets a made-up
//! location, whose line is the number of its decision, and whatever later stages make of it can be traced back.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cranelift_entity::SecondaryMap;
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tdgen::Description;
use tdgen::graph::{Graph, Id};
use tdgen::model::{Action, LegalizeRow, OpId, RuleKind, Type};

use super::history::{Derivation, History};
use super::why_not::{Attempt, Inquiry};
use super::{Reason, Subject};
use crate::Stage;
use crate::egraph::{Extraction, Kind, Snapshot, Way};
use crate::ir::{Block, Function, Location};

/// The file of the made-up locations. No path holds a NUL.
const TAG: &str = "\0";

const MAX_ALTERNATIVES: usize = 4;

pub struct Journal {
    subjects: Vec<Subject>,
    pages: Mutex<Pages>,
}

/// Functions are entered in any order, and the graphs of each as they are made.
#[derive(Default)]
pub struct Pages {
    decisions: Vec<Decision>,
    /// By the location of the op that they were applied to.
    pub rows: FxHashMap<Location, IndexSet<Reason>>,
    graphs: Vec<Snapshot>,
    pub attempts: Vec<Attempt>,
}

/// Why one op left an e-graph.
pub struct Decision {
    pub stage: Stage,
    pub op: OpId,
    /// The locations of the stage's input that it stands for, its own first.
    pub covers: Vec<Location>,
    /// The rules, in the order of their firing.
    pub rules: Vec<Reason>,
    /// The op with its cost, then the alternatives.
    pub choice: Vec<Reason>,
    /// A position in `Pages::graphs`.
    pub graph: usize,
    /// Its position in that snapshot.
    pub class: Option<usize>,
}

pub struct TakenRow<'d> {
    pub row: &'d LegalizeRow,
    pub ty: Option<Type>,
    pub location: Location,
}

pub fn tag(number: usize, name: Option<Arc<String>>) -> Location {
    Location { file: Some(Arc::new(TAG.into())), line: number as u32 + 1, column: 0, name }
}

impl Pages {
    pub fn decision(&self, location: &Location) -> Option<&Decision> {
        location.file.as_ref().filter(|file| file.as_str() == TAG)?;
        self.decisions.get((location.line as usize).checked_sub(1)?)
    }

    /// The location, those that its decision covers, and so on back to the source. Each comes before what it covers.
    pub fn ancestry<'p>(&'p self, location: &'p Location) -> IndexSet<&'p Location> {
        let (mut found, mut pending) = (IndexSet::new(), vec![location]);
        while let Some(location) = pending.pop() {
            if found.insert(location) {
                pending.extend(self.decision(location).iter().flat_map(|decision| decision.covers.iter().rev()));
            }
        }
        found
    }

    /// The places in the source that a location stands for, its own first.
    pub fn sources(&self, location: &Location) -> Vec<Location> {
        self.ancestry(location).into_iter().filter(|it| self.decision(it).is_none()).cloned().collect()
    }

    /// Takes the graphs out, in the order of their functions, by which decisions then know them.
    pub fn sorted_graphs<K: Ord>(&mut self, position: impl Fn(&Arc<str>) -> K) -> Vec<Snapshot> {
        let graphs = std::mem::take(&mut self.graphs).into_iter().enumerate();
        let (former, graphs): (Vec<usize>, _) = graphs.sorted_by_key(|(_, graph)| position(&graph.function)).unzip();
        let moved: FxHashMap<usize, usize> = former.into_iter().zip(0..).collect();
        self.decisions.iter_mut().for_each(|decision| decision.graph = moved[&decision.graph]);
        graphs
    }

    pub fn source(&self, location: &Location) -> Location {
        self.sources(location).into_iter().next().unwrap_or_default()
    }
}

impl Journal {
    pub(super) fn new(subjects: Vec<Subject>) -> Journal {
        Journal { subjects, pages: Mutex::default() }
    }

    pub(super) fn pages(&self) -> MutexGuard<'_, Pages> {
        self.pages.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn add_rows(&self, description: &Description, rows: Vec<TakenRow>) {
        let mut pages = self.pages();
        for TakenRow { row, ty, location } in rows {
            let ty = ty.map(|ty| format!(" at {}", description.type_name(ty))).unwrap_or_default();
            let text = format!("{} {}{ty}", verb(&row.action), description.op_name(row.op));
            let reason = Reason { stage: Stage::Legalize, text, origin: description.place(row.origin) };
            pages.rows.entry(location).or_default().insert(reason);
        }
    }

    /// Places the extraction, and tags each instruction.
    pub(crate) fn place(&self, stage: Stage, mut extraction: Extraction) -> Option<Function> {
        let mut placed = SecondaryMap::<Block, Vec<Id>>::new();
        let mut function = extraction.place(|block, class| placed[block].push(class))?;
        let (history, snapshot) = (History::new(extraction.graph(), extraction.skeleton()), extraction.snapshot(stage));
        let mut recorder = Recorder::new(stage, &mut extraction, &history, &snapshot);
        let classes = function.blocks.keys().flat_map(|block| &placed[block]);
        let decided = function.insts().zip(classes).map(|(inst, &class)| recorder.decision(class, &inst.location));
        let decisions: Vec<Decision> = decided.collect::<Option<_>>()?;
        let used = recorder.used;
        let mut inquiry = Inquiry { stage, extraction: &mut extraction, history: &history, used: &used };
        let attempts = self.subjects.iter().flat_map(|&subject| inquiry.attempts(subject)).collect_vec();

        let mut pages = self.pages();
        let insts = function.blocks.values_mut().flat_map(|block| &mut block.insts);
        insts.zip(pages.decisions.len()..).for_each(|(inst, at)| inst.location = tag(at, inst.location.name.take()));
        let graph = pages.graphs.len();
        pages.decisions.extend(decisions.into_iter().map(|decision| Decision { graph, ..decision }));
        pages.graphs.push(snapshot);
        pages.attempts.extend(attempts);
        Some(function)
    }
}

fn verb(action: &Action) -> &'static str {
    match action {
        Action::Promote(_) => "promotes",
        Action::Widen => "widens",
        Action::Split => "splits",
        Action::Scalarize => "scalarizes",
        Action::Expand => "expands",
        Action::Call(_) => "calls a function for",
        Action::Replace(_) => "replaces",
    }
}

/// How an alternative compares with what was chosen.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    /// It gives one output of a group.
    Partial,
    /// What it would add to the function's cost.
    Total(i128),
    /// Another way reads no more and costs no more.
    Outdone,
}

struct Recorder<'r, 'a, 'd> {
    stage: Stage,
    extraction: &'r mut Extraction<'a, 'd>,
    history: &'r History<'a, 'd>,
    positions: FxHashMap<Id, usize>,
    /// For a group or a branch, the classes of the graph that it computes, each after its position.
    outputs: FxHashMap<Id, Vec<(usize, Id)>>,
    /// For a class, those that it stands in for.
    refined: FxHashMap<Id, Vec<Id>>,
    used: FxHashSet<usize>,
}

impl<'r, 'a, 'd> Recorder<'r, 'a, 'd> {
    fn new(
        stage: Stage,
        extraction: &'r mut Extraction<'a, 'd>,
        history: &'r History<'a, 'd>,
        snapshot: &Snapshot,
    ) -> Self {
        let mut outputs: FxHashMap<Id, Vec<_>> =
            extraction.branches().map(|(it, test)| (it, vec![(0, test)])).collect();
        let mut refined = FxHashMap::<Id, Vec<Id>>::default();
        for class in extraction.graph().classes() {
            let Some(way) = extraction.choice(class).map(|choice| &extraction.ways_of(class)[choice]) else { continue };
            match (&way.kind, way.classes().next()) {
                (Kind::Output(at), Some(group)) => outputs.entry(group).or_default().push((*at, class)),
                (Kind::Same, Some(other)) => refined.entry(other).or_default().push(class),
                _ => {}
            }
        }
        let positions = snapshot.classes.iter().map(|class| class.id).zip(0..).collect();
        Recorder { stage, extraction, history, positions, outputs, refined, used: FxHashSet::default() }
    }

    /// Needs a class that is computed by an instruction.
    fn decision(&mut self, class: Id, location: &Location) -> Option<Decision> {
        let (stage, graph, skeleton) = (self.stage, self.extraction.graph(), self.extraction.skeleton());
        let way = self.extraction.ways_of(class)[self.extraction.choice(class)?].clone();
        let Kind::Compute(instruction, result) = &way.kind else { return None };
        let own = Some((*result, class)).filter(|_| usize::from(class) < graph.size());
        let outputs = own.into_iter().chain(self.outputs.get(&class).into_iter().flatten().copied()).collect_vec();
        let derivation = self.history.derivation(instruction, &outputs);
        self.used.extend(&derivation.firings);
        let covered = derivation.sites.iter().map(|&site| skeleton.location(site));
        let (op, immediates) = way.spelling(graph.description());
        let text = format!("chooses {op}{immediates}, cost {}", way.cost);
        let origin = graph.description().place(graph.description().ops[instruction.op].origin);
        let position = |class: &Id| self.positions.get(class).copied();
        Some(Decision {
            stage,
            op: instruction.op,
            graph: 0,
            covers: [location].into_iter().chain(covered).unique().cloned().collect(),
            rules: rules(stage, graph, &derivation),
            class: position(&class).or_else(|| position(&outputs.first()?.1)),
            choice: [Reason { stage, text, origin }].into_iter().chain(self.alternatives(class, &outputs)).collect(),
        })
    }

    /// The best of them, with what each would do to the function's total. Those of a group would each replace a part.
    fn alternatives(&mut self, class: Id, outputs: &[(usize, Id)]) -> Vec<Reason> {
        let description = self.extraction.graph().description();
        let is_group = !self.positions.contains_key(&class);
        let rivals = match is_group {
            true => outputs.iter().map(|&(_, output)| output).collect_vec(),
            false => [class].into_iter().chain(self.refined.get(&class).into_iter().flatten().copied()).collect(),
        };
        let listed = |verdict: Verdict, way: &Way| {
            let origin = way.instruction().map(|it| description.place(description.ops[it.op].origin));
            (verdict, way.cost, way.spelling(description), origin.unwrap_or_default())
        };
        let mut found = Vec::new();
        for rival in rivals {
            let choice = self.extraction.choice(rival);
            for at in (0..self.extraction.ways_of(rival).len()).filter(|&at| Some(at) != choice) {
                let verdict =
                    if is_group { Verdict::Partial } else { Verdict::Total(self.extraction.surcharge(rival, at)) };
                let way = self.extraction.behind(&self.extraction.ways_of(rival)[at]);
                found.push(listed(verdict, way));
            }
            found.extend(
                self.extraction
                    .outdone(rival)
                    .iter()
                    .map(|way| listed(if is_group { Verdict::Partial } else { Verdict::Outdone }, way)),
            );
        }
        found.sort_by_key(|it| (it.0, it.1));
        // The same instruction with its operands exchanged is no alternative.
        let ways = self.extraction.ways_of(class);
        let chosen = self.extraction.choice(class).map(|choice| ways[choice].spelling(description));
        let distinct = found.into_iter().filter(|it| Some(&it.2) != chosen.as_ref()).unique_by(|it| it.2.clone());
        let reasons = distinct.map(|(verdict, cost, (op, immediates), origin)| {
            let change = match verdict {
                Verdict::Partial => "for one output".into(),
                Verdict::Total(surcharge) => format!("total {surcharge:+}"),
                Verdict::Outdone => "never better".into(),
            };
            Reason { stage: self.stage, text: format!("  over {op}{immediates}, cost {cost}, {change}"), origin }
        });
        let mut reasons = reasons.collect_vec();
        if let more @ 2.. = reasons.len().saturating_sub(MAX_ALTERNATIVES) {
            reasons.truncate(MAX_ALTERNATIVES);
            reasons.push(Reason { stage: self.stage, text: format!("  and {more} more"), origin: String::new() });
        }
        reasons
    }
}

fn rules(stage: Stage, graph: &Graph, derivation: &Derivation) -> Vec<Reason> {
    let reasons = derivation.firings.iter().map(|&at| {
        let rule = graph.trace()[at].rule;
        let keyword = if rule.kind == RuleKind::Equal { "rule" } else { "refine" };
        Reason { stage, text: format!("{keyword} {}", rule.name), origin: graph.description().place(rule.origin) }
    });
    reasons.unique().collect()
}
