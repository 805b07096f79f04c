//! What a caller can put into the stages: a cost model, an extractor, and a journal of what they decide.
//!
//! Without any, each method here does just what the stage would do alone.

use tdgen::Description;
use tdgen::graph::Graph;
use tdgen::model::{OpId, Type};

use crate::Stage;
use crate::egraph::{Extraction, Kind, Snapshot, Way, Ways};
use crate::explain::Journal;
use crate::ir::Function;

/// Sums of costs, weighted by loops, stay far from overflow.
const MAX_COST: u32 = 1_000_000;

/// An op that could compute a value, and what the stage takes it to cost.
#[derive(Clone, Debug)]
pub struct Candidate<'a> {
    pub description: &'a Description,
    pub stage: Stage,
    pub op: OpId,
    pub operands: Vec<Type>,
    pub results: &'a [Type],
    pub cost: u32,
}

pub type CostModel<'h> = dyn Fn(&Candidate) -> u32 + Sync + 'h;

/// Gives the position of a node for each class. `None` keeps the snapshot's own choices.
pub type Extractor<'h> = dyn Fn(&Snapshot) -> Option<Vec<usize>> + Sync + 'h;

#[derive(Clone, Copy, Default)]
pub struct Hooks<'h> {
    pub cost_model: Option<&'h CostModel<'h>>,
    pub extractor: Option<&'h Extractor<'h>>,
    pub journal: Option<&'h Journal>,
}

impl Hooks<'_> {
    pub(crate) fn priced(&self, stage: Stage, graph: &Graph, mut way: Way) -> Way {
        if let (Some(model), Kind::Compute(instruction, _)) = (self.cost_model, &way.kind) {
            let operands = instruction.operands.iter().filter_map(|&operand| graph.facts(operand).ty).collect();
            let (description, op, results) = (graph.description(), instruction.op, &instruction.results[..]);
            way.cost = model(&Candidate { description, stage, op, operands, results, cost: way.cost }).min(MAX_COST);
        }
        way
    }

    pub(crate) fn extract<'a, 'd>(&self, stage: Stage, ways: Ways<'a, 'd>) -> Option<Extraction<'a, 'd>> {
        let mut extraction = Extraction::new(ways)?;
        if let Some(extractor) = self.extractor {
            let snapshot = extraction.snapshot(stage);
            extractor(&snapshot).into_iter().for_each(|choices| extraction.adopt(&snapshot, &choices));
        }
        Some(extraction)
    }

    pub(crate) fn place(&self, stage: Stage, extraction: Extraction) -> Option<Function> {
        match self.journal {
            Some(journal) => journal.place(stage, extraction),
            None => extraction.place(|_, _| {}),
        }
    }
}
