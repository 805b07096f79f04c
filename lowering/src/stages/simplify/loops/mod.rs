//! The passes over loops, and what they share: loops with one way in and one way round, and their counters.

mod copies;
pub(super) mod count_down;
pub(super) mod invariants;
pub(super) mod partial;
pub(super) mod peel;
mod ranges;
pub(super) mod rotate;
mod rounds;
pub(super) mod unroll;

use cranelift_entity::SecondaryMap;
use itertools::Itertools;
pub(super) use ranges::Ranges;
use rounds::Test;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdgen::Description;
use tdgen::model::{CoreOp, Datum, OpId, Rewrite, Rule, few_cloned};

use crate::ir::{Block, Cfg, Constants, Edge, Function, Inst, LoopId, Value};

/// How many added constants are looked through.
const MAX_STEPS: usize = 8;

/// How many times a loop is taken to run if nothing says.
const USUAL_ROUNDS: u64 = 8;

#[derive(Clone, Copy)]
pub(super) struct SimpleLoop {
    pub id: LoopId,
    pub header: Block,
    /// The block outside that leads to the header, and the one inside that does.
    pub entry: Block,
    pub latch: Block,
}

/// A parameter of the header that grows by a constant each time round.
#[derive(Clone, Copy)]
pub(super) struct Counter {
    pub value: Value,
    /// Among the header's parameters.
    pub position: usize,
    pub start: Value,
    pub step: i128,
}

/// An instruction with one result.
#[derive(Clone)]
pub(super) struct Definition {
    /// Without its promises, such as `nsw`.
    pub op: OpId,
    pub operands: SmallVec<[Value; 3]>,
    pub immediates: SmallVec<[Datum; 1]>,
}

impl Definition {
    fn of(inst: &Inst) -> Definition {
        Definition { op: inst.op, operands: few_cloned(&inst.operands), immediates: few_cloned(&inst.immediates) }
    }
}

/// Where each value is defined, and which are constants.
pub(super) struct Definitions {
    pub blocks: SecondaryMap<Value, Option<Block>>,
    pub insts: SecondaryMap<Value, Option<Definition>>,
    pub constants: Constants,
}

impl Definitions {
    pub fn new(description: &Description, function: &Function) -> Definitions {
        let constants = Constants::new(description, function);
        let mut definitions = Definitions { blocks: function.value_map(), insts: function.value_map(), constants };
        let mut plain = FxHashMap::default();
        for (block, data) in &function.blocks {
            data.definitions().for_each(|value| definitions.blocks[value] = Some(block));
            for inst in data.insts.iter().filter(|inst| inst.results.len() == 1) {
                let op = match description.ops[inst.op].core {
                    Some(_) => inst.op,
                    None => *plain.entry(inst.op).or_insert_with(|| without_promise(description, inst.op)),
                };
                definitions.insts[inst.results[0]] = Some(Definition { op, ..Definition::of(inst) });
            }
        }
        definitions
    }

    /// The value as another plus a constant, which wraps at the value's width.
    pub fn split(&self, description: &Description, mut value: Value) -> (Value, i128) {
        let mut total = 0_i128;
        for _ in 0..MAX_STEPS {
            let Some(inst) = &self.insts[value] else { break };
            let (inner, step) = match (description.ops[inst.op].core, &inst.operands[..]) {
                (Some(CoreOp::Add | CoreOp::Ptradd), &[a, b]) if let Some(step) = self.constants.get(b) => (a, step),
                (Some(CoreOp::Add), &[a, b]) if let Some(step) = self.constants.get(a) => (b, step),
                (Some(CoreOp::Sub), &[a, b]) if let Some(step) = self.constants.get(b) => (a, step.wrapping_neg()),
                _ => break,
            };
            (value, total) = (inner, total.wrapping_add(step));
        }
        (value, total)
    }

    pub fn is_invariant(&self, cfg: &Cfg, id: LoopId, value: Value) -> bool {
        self.blocks[value].is_some_and(|home| !cfg.is_in_loop(home, id))
    }
}

/// The op that a rule always puts in the place of `op`, as `add` in that of `add_nsw`, or else `op`.
fn without_promise(description: &Description, op: OpId) -> OpId {
    let replacement = |rule: &Rule| {
        let Rewrite { pattern, guards, replacement, .. } = &rule.rewrite;
        let (old, new) = (pattern.application()?, replacement.results.first()?.application()?);
        let is_general = guards.is_empty() && old.operands.iter().all(|it| it.application().is_none());
        let is_alike = old.operands == new.operands && old.immediates == new.immediates;
        (is_general && is_alike && replacement.statements.is_empty() && old.operands.iter().all_unique())
            .then_some(new.op)
    };
    let is_of_op = |rule: &&Rule| rule.rewrite.pattern.application().is_some_and(|it| it.op == op);
    let mut rules = description.rules.iter().filter(is_of_op).filter(|rule| !description.is_machine(rule.dialect));
    rules.find_map(replacement).unwrap_or(op)
}

impl SimpleLoop {
    pub fn new(cfg: &Cfg, id: LoopId) -> Option<SimpleLoop> {
        let header = cfg.loops[id].header;
        let [entry, latch] = cfg.predecessors[header][..] else { return None };
        (!cfg.is_in_loop(entry, id)).then_some(SimpleLoop { id, header, entry, latch })
    }

    pub fn edge_from<'f>(&self, function: &'f Function, block: Block) -> Option<&'f Edge> {
        function.blocks[block].terminator.edges().iter().find(|edge| edge.block == self.header)
    }

    pub fn counters(&self, description: &Description, function: &Function, definitions: &Definitions) -> Vec<Counter> {
        let counter = |(position, &value): (usize, &Value)| {
            let (own, step) = definitions.split(description, self.edge_from(function, self.latch)?.arguments[position]);
            let (start, ty) = (self.edge_from(function, self.entry)?.arguments[position], function.values[value]);
            let step = if ty.is_pointer() { (step as i64).into() } else { ty.signed(step) };
            (own == value && step != 0).then_some(Counter { value, position, start, step })
        };
        function.blocks[self.header].parameters.iter().enumerate().filter_map(counter).collect()
    }
}

/// A simple loop, with what advances in it and what ends it.
#[derive(Clone)]
pub(super) struct CountedLoop {
    pub simple: SimpleLoop,
    pub counters: Vec<Counter>,
    test: Test,
    /// How often the header runs unless the loop is left early, if that is known.
    pub rounds: Option<u64>,
}

/// The loops of a function that has any.
pub(super) struct Loops {
    pub cfg: Cfg,
    pub definitions: Definitions,
    pub counted: SecondaryMap<LoopId, Option<CountedLoop>>,
}

impl Loops {
    pub fn new(description: &Description, function: &Function) -> Option<Loops> {
        let cfg = (function.blocks.len() > 1).then(|| Cfg::new(function)).filter(|cfg| !cfg.loops.is_empty())?;
        let (definitions, mut counted) = (Definitions::new(description, function), SecondaryMap::new());
        for simple in cfg.loops.keys().filter_map(|id| SimpleLoop::new(&cfg, id)) {
            let counters = simple.counters(description, function, &definitions);
            let Some(test) = Test::new(description, function, &cfg, &definitions, simple, &counters) else { continue };
            let rounds = test.rounds(function, &definitions);
            counted[simple.id] = Some(CountedLoop { simple, counters, test, rounds });
        }
        Some(Loops { cfg, definitions, counted })
    }

    /// A guess at how often the block runs in one call.
    pub fn frequency(&self, block: Block) -> u64 {
        let rounds = |id| self.counted[id].as_ref().and_then(|it| it.rounds).unwrap_or(USUAL_ROUNDS);
        self.cfg.loops_around(block).map(rounds).fold(1, u64::saturating_mul)
    }
}

/// Roughly how many instructions the op becomes: one for each register of its widest value.
pub(super) fn size_of(description: &Description, function: &Function, inst: &Inst) -> usize {
    let (ty, registers) =
        (|&value: &Value| function.values[value], |ty| description.layout(ty).map_or(1, |it| it.parts as usize));
    match description.ops[inst.op].core {
        Some(CoreOp::Const | CoreOp::Poison | CoreOp::Ptradd | CoreOp::Bitcast | CoreOp::Freeze) => 0,
        Some(CoreOp::Extract | CoreOp::Insert | CoreOp::Splat) => 1,
        Some(CoreOp::Shuffle) => inst.results.iter().map(ty).map(registers).sum(),
        _ => inst.operands.iter().chain(&inst.results).map(ty).dedup().map(registers).max().unwrap_or(1),
    }
}
