//! Writes out every round of a short loop whose count is known.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use tdgen::Description;
use tdgen::model::CoreOp;

use super::super::branches;
use super::copies::Body;
use crate::ir::{Block, Cfg, Constants, Edge, Function, Inst, Terminator};

/// Of all the rounds together, in registers' worth of results.
const MAX_SIZE: usize = 256;
/// A wave issues one instruction at a time, so the counter and the branch of a loop are never hidden.
const MAX_SIZE_IN_WAVE: usize = 1024;
const MAX_NESTING: usize = 3;

/// What is known of each parameter of a block.
type Known = Vec<Option<i128>>;

struct Trial<'a> {
    description: &'a Description,
    function: &'a Function,
    constants: &'a mut Constants,
    size: usize,
}

pub(in super::super) fn run(description: &Description, function: &mut Function) {
    for _ in 0..MAX_NESTING {
        let cfg = Cfg::new(function);
        let mut bodies = Body::all(description, function, &cfg);
        // On a GPU the copies of a branch would each cost a merge.
        bodies.retain(|body| body.blocks.len() == 1 || description.gpu().is_none());
        if bodies.is_empty() {
            return;
        }
        let mut constants = Constants::new(description, function);
        let count = |body: Body| {
            let rounds = Trial { description, function, constants: &mut constants, size: 0 }.rounds(&body);
            let own = body.blocks.iter().flat_map(|&block| function.blocks[block].definitions());
            own.for_each(|value| constants.set(value, None));
            Some((body, rounds?))
        };
        let counted: Vec<(Body, u64)> = bodies.into_iter().filter_map(count).collect();
        if counted.is_empty() {
            return;
        }
        counted.iter().for_each(|(body, rounds)| body.write_out(function, *rounds));
        branches::settle(description, function);
    }
}

impl Trial<'_> {
    /// Runs the loop on what is known, until it leaves or has grown too long.
    fn rounds(&mut self, body: &Body) -> Option<u64> {
        let limit = if self.description.execution_mask().is_some() { MAX_SIZE_IN_WAVE } else { MAX_SIZE };
        let Terminator::Branch(test, edges) = &self.function.blocks[body.simple.latch].terminator else { return None };
        let mut edge = body.simple.edge_from(self.function, body.simple.entry)?;
        for round in 1..=limit as u64 {
            self.round(body, edge)?;
            (self.size <= limit).then_some(())?;
            edge = &edges[usize::from(self.constants.get(*test)? == 0)];
            if edge.block != body.simple.header {
                return Some(round);
            }
        }
        None
    }

    /// Counts only the blocks that can run. `None` if the latch is not among them, or they hold a cycle.
    fn round(&mut self, body: &Body, entry: &Edge) -> Option<()> {
        let (mut reached, mut passed) = (FxHashMap::default(), EntitySet::new());
        self.follow(entry, &mut reached);
        for &block in &body.blocks {
            passed.insert(block);
            let Some(known) = reached.remove(&block) else { continue };
            let data = &self.function.blocks[block];
            data.parameters.iter().zip(known).for_each(|(&parameter, known)| self.constants.set(parameter, known));
            data.insts.iter().for_each(|inst| self.run(inst));
            if block == body.simple.latch {
                return Some(());
            }
            let taken = match &data.terminator {
                Terminator::Branch(test, edges) if let Some(truth) = self.constants.get(*test) => {
                    std::slice::from_ref(&edges[usize::from(truth == 0)])
                }
                terminator => terminator.edges(),
            };
            taken.iter().all(|edge| !passed.contains(edge.block)).then_some(())?;
            self.size += taken.len() / 2;
            taken.iter().for_each(|edge| self.follow(edge, &mut reached));
        }
        None
    }

    fn follow(&self, edge: &Edge, reached: &mut FxHashMap<Block, Known>) {
        let passed: Known = edge.arguments.iter().map(|&argument| self.constants.get(argument)).collect();
        let known = reached.entry(edge.block).or_insert_with(|| passed.clone());
        known.iter_mut().zip(passed).filter(|(old, new)| *old != new).for_each(|(old, _)| *old = None);
    }

    fn run(&mut self, inst: &Inst) {
        let description = self.description;
        self.constants.fold(description, self.function, inst);
        let result = inst.results.first().copied();
        let is_folded = description.gpu().is_none() && result.is_some_and(|it| self.constants.get(it).is_some());
        if !is_folded && !description.is(inst.op, CoreOp::Const) {
            let layout = result.and_then(|result| description.layout(self.function.values[result]));
            self.size += layout.map_or(1, |layout| layout.parts as usize);
        }
    }
}
