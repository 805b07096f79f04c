//! Compiles a program, and tells why it became what it did.
//!
//! The stages run as always, with a `journal`. From a graph's trace, `history` finds the rules behind each instruction,
//! and `why_not` how far a `subject` got. Both lay patterns over the graph with `walk`.

mod conditions;
mod history;
mod journal;
mod listing;
mod subject;
mod walk;
mod why_not;

use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;
pub use journal::Journal;
pub(crate) use journal::TakenRow;
use rustc_hash::FxHashMap;
pub use subject::Subject;
use tdgen::Description;
use tdgen::model::OpId;
pub use why_not::Attempt;

use self::journal::Pages;
use self::listing::{Listed, Maker};
use crate::ir::Location;
use crate::{Error, Hooks, Program, STAGES, Snapshot, Stage, text};

pub struct Explanation {
    /// Empty if there is an error.
    pub code: Vec<Line>,
    /// The input, and the program after each stage that changed it. Empty unless they are asked for.
    pub stages: Vec<(Stage, Vec<Row>)>,
    /// In the order of the functions.
    pub graphs: Vec<Snapshot>,
    /// Those that got furthest come first.
    pub attempts: Vec<Attempt>,
    /// What ended the compilation.
    pub error: Option<Error>,
}

/// An instruction, or a label, which has no reasons.
pub struct Line {
    pub function: Arc<str>,
    pub row: Row,
    pub reasons: Vec<Reason>,
    /// Each graph that its value was in, and its class there. That of `select` comes last.
    pub classes: Vec<(usize, usize)>,
}

pub struct Row {
    pub text: String,
    /// Its own place in the source, then those of the ops that it has absorbed.
    pub sources: Vec<Location>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reason {
    pub stage: Stage,
    pub text: String,
    /// A description's file and line, or nothing.
    pub origin: String,
}

pub fn explain(
    description: &Description,
    mut program: Program,
    subjects: Vec<Subject>,
    keeps_stages: bool,
) -> Explanation {
    let journal = Journal::new(subjects);
    let hooks = Hooks { journal: Some(&journal), ..Hooks::default() };
    let (mut arrivals, mut stages) = (Arrivals::default(), Vec::<(Stage, Vec<Row>)>::new());
    let remaining = STAGES.into_iter().filter(|stage| (program.stage..Stage::Emit).contains(stage)).collect_vec();
    let outcome = remaining.into_iter().try_for_each(|stage| {
        program.advance_with(description, stage, &hooks)?;
        arrivals.add(description, &program);
        if keeps_stages {
            let rows = rows(description, &program, &journal.pages());
            // The first row names the stage.
            let is_same =
                |last: &[Row]| last.iter().skip(1).map(|it| &it.text).eq(rows.iter().skip(1).map(|it| &it.text));
            stages.extend(stages.last().is_none_or(|(_, last)| !is_same(last)).then_some((stage, rows)));
        }
        Ok(())
    });
    let mut pages = std::mem::take(&mut *journal.pages());
    let positions: FxHashMap<&str, usize> = program.module.functions.iter().map(|it| &*it.name).zip(0..).collect();
    // A function that was inlined everywhere is no longer there.
    let position = |name: &Arc<str>| (positions.get(&**name).copied().unwrap_or(usize::MAX), name.clone());
    let (graphs, mut attempts) = (pages.sorted_graphs(position), std::mem::take(&mut pages.attempts));
    let (code, error) = match outcome.and_then(|()| listing::of(description, &program)) {
        Ok(listed) => (listed.into_iter().map(|it| line(description, &pages, &arrivals, it)).collect(), None),
        Err(error) => (Vec::new(), Some(untagged(error, &pages))),
    };
    // What an instruction would match before `legalize` matters only if the program gets no further.
    attempts.retain(|it| match it.subject {
        Subject::Instruction(_) => (it.stage == Stage::Select) == (program.stage >= Stage::Select),
        Subject::Rule(_) => true,
    });
    attempts.iter_mut().for_each(|attempt| attempt.location = pages.source(&attempt.location));
    attempts.sort_by_key(|it| (std::cmp::Reverse(it.progress), it.stage, position(&it.function)));
    Explanation { code, stages, graphs, attempts, error }
}

fn untagged(Error { message, location, notes, internal }: Error, pages: &Pages) -> Error {
    let notes = notes.into_iter().map(|(note, location)| (note, pages.source(&location))).collect();
    Error { message, location: pages.source(&location), notes, internal }
}

fn rows(description: &Description, program: &Program, pages: &Pages) -> Vec<Row> {
    let (text, locations) = text::listing(description, program);
    let row = |line: &str| {
        let (text, number) = line.strip_suffix(')').and_then(|it| it.rsplit_once(" loc(#loc")).unwrap_or((line, ""));
        let location = number.parse().ok().and_then(|number| locations.get_index(number));
        Row { text: text.into(), sources: location.map(|location| pages.sources(location)).unwrap_or_default() }
    };
    text.lines().map(row).collect()
}

/// What the programs between the stages show, beyond the journal.
#[derive(Default)]
struct Arrivals {
    /// The stage that first left an op at a location.
    stages: FxHashMap<(Location, OpId), Stage>,
    /// The input's ops of other dialects than `core`.
    meanings: FxHashMap<Location, IndexSet<Reason>>,
}

impl Arrivals {
    fn add(&mut self, description: &Description, program: &Program) {
        let core = description.ops[description.core(tdgen::model::CoreOp::Const)].dialect;
        for inst in program.module.functions.iter().flat_map(|function| function.insts()) {
            let op = &description.ops[inst.op];
            if program.stage >= Stage::Select {
                self.stages.entry((inst.location.clone(), inst.op)).or_insert(program.stage);
            } else if program.stage == Stage::Import && op.dialect != core {
                let (text, origin) = (format!("reads {}", description.op_name(inst.op)), description.place(op.origin));
                let reason = Reason { stage: Stage::Import, text, origin };
                self.meanings.entry(inst.location.clone()).or_default().insert(reason);
            }
        }
    }
}

fn line(
    description: &Description,
    pages: &Pages,
    arrivals: &Arrivals,
    Listed { function, text, maker }: Listed,
) -> Line {
    let line = |sources, reasons, classes| Line {
        function: function.name.clone(),
        row: Row { text, sources },
        reasons,
        classes,
    };
    let (op, location) = match maker {
        Maker::Label => return line(Vec::new(), Vec::new(), Vec::new()),
        Maker::Terminator(location) => {
            let reason = Reason { stage: Stage::Emit, text: "ends the block".into(), origin: String::new() };
            return line(vec![pages.source(location)], vec![reason], Vec::new());
        }
        Maker::Op(op, location) => (op, location),
    };
    let is_it = |chosen: OpId| {
        description.written(chosen) == description.written(op) || description.ops[chosen].inverse == Some(op)
    };
    let Some(selected) = pages.decision(location).filter(|it| it.stage == Stage::Select && is_it(it.op)) else {
        let stage = arrivals.stages.get(&(location.clone(), op)).copied().unwrap_or(Stage::Finalize);
        let (text, origin) =
            (format!("adds {}", description.op_name(op)), description.place(description.ops[op].origin));
        return line(vec![pages.source(location)], vec![Reason { stage, text, origin }], Vec::new());
    };
    let (sources, ancestry) = (pages.sources(location), pages.ancestry(location));
    let earlier = ancestry.iter().skip(1).filter_map(|covered| pages.decision(covered)).collect_vec();
    let meanings = sources.iter().filter_map(|source| arrivals.meanings.get(source)).flatten().unique();
    let by_graph = earlier.iter().copied().sorted_by_key(|decision| decision.graph).collect_vec();
    let simplified = by_graph.chunk_by(|a, b| a.graph == b.graph).flat_map(|decisions| {
        // An op that `simplify` took as it was, and had no other form of, needs no mention.
        let telling = decisions.iter().filter(|it| !it.rules.is_empty() || it.choice.len() > 1);
        decisions.iter().flat_map(|it| &it.rules).unique().chain(telling.map(|it| &it.choice).unique().flatten())
    });
    let rows = selected.covers.iter().filter_map(|covered| pages.rows.get(covered)).flatten().unique();
    let reasons = meanings.chain(simplified).chain(rows).chain(&selected.rules).chain(&selected.choice);
    let own = earlier.iter().copied().chain([selected]).unique_by(|decision| decision.graph);
    let (reasons, classes) = (reasons.cloned().collect(), own.filter_map(|it| Some((it.graph, it.class?))).collect());
    line(sources, reasons, classes)
}
