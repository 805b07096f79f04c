//! Goes through the code once, knowing what each register holds, and decides the places of every instruction.
//!
//! A live variable is in one register, or else it can be had from its backing. When a register is needed and none
//! is free, the variable whose next use is furthest gives up its own.

mod call;
mod edge;
mod entry;
mod instruction;

use std::mem;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};
use tdgen::model::RegisterId;

use super::Problem;
use super::homes::Homes;
use super::liveness::{BEYOND_LOOP, Point, STEP};
use super::moves::{self, Move, Source};
use super::variables::{Backing, is_alias};
use super::webs::Webs;
use crate::Result;
use crate::ir::{Block, Inst, LoopId, Place, Terminator, Value};

pub enum Step {
    /// The block's next instruction runs with these places.
    Run(SmallVec<[Place; 3]>),
    Move(Move),
    /// A variable has just been defined. It is stored either here or wherever it is evicted.
    Define(Value, Place),
    Evict(Value, RegisterId),
}

/// Until `rewrite`, a spill slot has the number of the variable that represents its column.
#[derive(Default)]
pub struct Plan {
    pub blocks: SecondaryMap<Block, usize>,
    pub edges: SecondaryMap<Block, SmallVec<[usize; 2]>>,
    /// The steps of a block or an edge, and how often they run.
    pub runs: Vec<(Vec<Step>, u64)>,
}

/// A variable in a register at the start or the end of a block.
#[derive(Clone, Copy)]
struct Resident {
    variable: Value,
    register: RegisterId,
    is_stored: bool,
}

struct Walk<'a> {
    problem: &'a Problem<'a>,
    webs: &'a Webs,
    homes: Homes,
    /// For each column, the place that its last block parameter got.
    lodgings: SecondaryMap<Value, Option<Place>>,
    /// What each loop starts its rounds with in registers.
    loop_residents: FxHashSet<(LoopId, Value)>,
    is_early: SecondaryMap<Block, bool>,
    holders: SecondaryMap<RegisterId, Option<Value>>,
    locations: SecondaryMap<Value, Option<RegisterId>>,
    /// Whether a variable in a register is in its slot too.
    is_stored: SecondaryMap<Value, bool>,
    starts: SecondaryMap<Block, Vec<Resident>>,
    ends: SecondaryMap<Block, Vec<Resident>>,
    here: Point,
    steps: Vec<Step>,
}

pub fn plan(problem: &Problem, webs: &Webs, homes: Homes) -> Result<Plan> {
    let mut walk = Walk {
        problem,
        webs,
        homes,
        lodgings: SecondaryMap::new(),
        loop_residents: FxHashSet::default(),
        is_early: call::early_blocks(problem),
        holders: SecondaryMap::new(),
        locations: problem.function.value_map(),
        is_stored: problem.function.value_map(),
        starts: SecondaryMap::new(),
        ends: SecondaryMap::new(),
        here: Point { block: Block::ENTRY, position: 0 },
        steps: Vec::new(),
    };
    let weights = &problem.liveness.weights;
    let mut plan = Plan::default();
    for block in problem.function.blocks.keys() {
        walk.block(block)?;
        plan.blocks[block] = plan.runs.len();
        plan.runs.push((mem::take(&mut walk.steps), weights[block]));
    }
    for (block, data) in &problem.function.blocks {
        for edge in data.terminator.edges() {
            walk.edge(block, edge);
            plan.edges[block].push(plan.runs.len());
            plan.runs.push((mem::take(&mut walk.steps), weights[block].min(weights[edge.block])));
        }
    }
    Ok(plan)
}

impl Walk<'_> {
    fn block(&mut self, block: Block) -> Result<()> {
        let Problem { description, function, liveness, boundary, .. } = self.problem;
        let data = &function.blocks[block];
        self.here = Point { block, position: liveness.spans[block].start };
        match block {
            Block::ENTRY => self.receive(&data.parameters, &boundary.parameters),
            _ => self.enter(block),
        }
        for inst in &data.insts {
            self.here.position += STEP;
            if is_alias(&description.ops[inst.op]) || self.is_deferred(inst) {
                self.steps.push(Step::Run(smallvec![Place::Nowhere; inst.operands.len() + inst.results.len()]));
            } else if inst.is_call(description) {
                self.call(inst)?;
            } else {
                self.instruction(inst)?;
            }
        }
        if let Terminator::Return(values) = &data.terminator {
            self.shuffle(self.deliveries(values, &boundary.results));
        }
        self.ends[block] = self.residents();
        Ok(())
    }

    /// Whether this is a constant that had better be computed where it is used.
    fn is_deferred(&self, inst: &Inst) -> bool {
        let variables = self.problem.variables;
        let &[result] = &inst.results[..] else { return false };
        variables.is_variable(result)
            && matches!(variables[result].backing, Backing::Recompute { .. })
            && (self.homes.of[result].is_none() || !self.outlives(result))
    }

    fn residents(&self) -> Vec<Resident> {
        let resident = |variable, register| Resident { variable, register, is_stored: self.is_stored[variable] };
        self.holders.iter().filter_map(|(register, holder)| Some(resident((*holder)?, register))).collect()
    }

    fn clear(&mut self) {
        for variable in self.holders.values_mut().filter_map(Option::take) {
            self.locations[variable] = None;
        }
    }

    fn resume_after(&mut self, block: Block) {
        self.clear();
        for &Resident { variable, register, is_stored } in &self.ends[block] {
            self.holders[register] = Some(variable);
            self.locations[variable] = Some(register);
            self.is_stored[variable] = is_stored;
        }
    }

    fn occupy(&mut self, variable: Value, register: RegisterId) {
        self.holders[register] = Some(variable);
        self.locations[variable] = Some(register);
        self.homes.used.insert(register);
    }

    fn release(&mut self, variable: Value) {
        if let Some(register) = self.locations[variable].take() {
            self.holders[register] = None;
        }
    }

    fn define(&mut self, variable: Value, register: RegisterId) {
        if self.outlives(variable) {
            self.occupy(variable, register);
            self.is_stored[variable] = false;
            self.steps.push(Step::Define(variable, Place::Register(register)));
        }
    }

    /// Makes sure that the variable can be had once its register is overwritten.
    fn store(&mut self, variable: Value) {
        let needs_store =
            matches!(self.problem.variables[variable].backing, Backing::Slot) && !self.is_stored[variable];
        if let Some(register) = self.locations[variable].filter(|_| needs_store) {
            self.steps.push(Step::Evict(variable, register));
        }
    }

    /// Whether the variable is live after the present instruction.
    fn outlives(&self, variable: Value) -> bool {
        self.problem.liveness.is_live(variable, self.here.position + STEP)
    }

    fn home(&self, variable: Value) -> Option<RegisterId> {
        self.homes.of[variable].or_else(|| self.lodgings[self.webs.representative[variable]]?.register())
    }

    fn slot(&self, variable: Value) -> Place {
        Place::Spill(self.webs.representative[variable].as_u32())
    }

    /// The move that brings a variable from where it is now.
    fn fetch(&self, variable: Value, to: Place) -> Move {
        let info = &self.problem.variables[variable];
        let mut bits = info.bits;
        let from = match (self.locations[variable].map(Place::Register), &info.backing) {
            (Some(place), _) if place == to || to.register().is_none() => Source::Place(place),
            (_, Backing::Recompute { cheap: true, .. }) | (None, Backing::Recompute { .. }) => {
                Source::Recompute(variable)
            }
            (Some(place), _) => Source::Place(place),
            (None, Backing::Slot) => Source::Place(self.slot(variable)),
            (None, &Backing::Incoming(offset)) => {
                bits = self.problem.function.values[variable].size();
                Source::Place(Place::Incoming(offset))
            }
        };
        Move { from, to, class: info.class, bits }
    }

    /// The moves that put each value in its place, and no more of it than its type has.
    fn deliveries(&self, values: &[Value], places: &[Place]) -> Vec<Move> {
        let delivery = |(&value, &place): (&Value, &Place)| {
            let whole = self.fetch(self.problem.variables.of(value)?, place);
            Some(Move { bits: whole.bits.min(self.problem.function.values[value].size()), ..whole })
        };
        values.iter().zip(places).filter_map(delivery).collect()
    }

    /// Makes all the moves at once. Call it before the registers' holders change.
    fn shuffle(&mut self, moves: Vec<Move>) {
        if moves.iter().any(|it| it.from != Source::Place(it.to)) {
            let ordered = moves::sequence(self.problem.registers, moves, |register| self.holders[register].is_some());
            self.steps.extend(ordered.into_iter().map(Step::Move));
        }
    }

    /// How bad a free register is for a variable: it may be wanted as another's home, or have to be saved.
    fn reluctance(&self, variable: Value, register: RegisterId) -> u32 {
        if self.home(variable) == Some(register) {
            return 0;
        }
        let next_use = self.problem.liveness.use_from(variable, self.here.position + 1);
        let until_use = self.here.position + 1..next_use.unwrap_or(self.here.position + 1) + 1;
        let is_unsaved = self.problem.registers.is_callee_saved(register) && !self.homes.used.contains(register);
        4 + u32::from(self.homes.taken[register].overlaps(&until_use)) + 2 * u32::from(is_unsaved)
    }

    fn best_free(&self, variable: Value, is_allowed: impl Fn(RegisterId) -> bool) -> Option<RegisterId> {
        let usable = self.problem.registers.usable(self.problem.variables[variable].class).iter().copied();
        let free = usable.filter(|&register| self.holders[register].is_none() && is_allowed(register));
        free.min_by_key(|&register| self.reluctance(variable, register))
    }

    /// How little a variable needs its register: by the distance to its next use, and twice that if it needs no store.
    fn dispensability(&self, variable: Value) -> u64 {
        let Problem { liveness, cfg, variables, .. } = self.problem;
        let is_bound_for_slot = matches!(self.lodgings[self.webs.representative[variable]], Some(Place::Spill(_)))
            && liveness.use_from(variable, self.here.position) == Some(liveness.spans[self.here.block].end - STEP);
        if is_bound_for_slot {
            return BEYOND_LOOP;
        }
        let is_awaited =
            cfg.innermost_loop(self.here.block).is_some_and(|id| self.loop_residents.contains(&(id, variable)));
        let distance = liveness.distance(cfg, variable, self.here, is_awaited);
        let is_clean = self.is_stored[variable]
            || !matches!(variables[variable].backing, Backing::Slot)
            || liveness.weights[liveness.definitions[variable].block] < liveness.weights[self.here.block];
        distance << u32::from(is_clean)
    }
}
