//! Decides where spilled variables are stored and in which slots, and writes the plan into the function.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::mem;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::smallvec;
use tdgen::Description;
use tdgen::model::CoreOp;

use super::Problem;
use super::liveness::STEP;
use super::moves::{Move, SCRATCH_SLOTS, Source};
use super::ranges::Position;
use super::variables::{Backing, Variables};
use super::walk::{Plan, Step};
use super::webs::Webs;
use crate::ir::{BlockData, Edge, Function, Inst, Location, Place, Terminator, Value};

pub struct Spills {
    /// Those that are stored once, where they are defined. Any other is stored wherever it is evicted.
    stored_at_once: SecondaryMap<Value, bool>,
    representative: SecondaryMap<Value, Value>,
    /// The final number of each slot of the plan.
    numbers: FxHashMap<u32, u32>,
}

impl Spills {
    pub fn decide(problem: &Problem, webs: &Webs, plan: &Plan) -> Spills {
        let mut defined = SecondaryMap::<Value, u64>::new();
        let mut evicted = SecondaryMap::<Value, u64>::new();
        let mut slots = Vec::new();
        for (steps, weight) in &plan.runs {
            for step in steps {
                match *step {
                    Step::Define(variable, Place::Register(_)) => defined[variable] = *weight,
                    Step::Evict(variable, _) => {
                        evicted[variable] += weight;
                        slots.push(Place::Spill(webs.representative[variable].as_u32()));
                    }
                    Step::Move(Move { from: Source::Place(from), to, .. }) => slots.extend([from, to]),
                    _ => {}
                }
            }
        }
        let mut stored_at_once = SecondaryMap::new();
        evicted.iter().for_each(|(variable, &weight)| stored_at_once[variable] = weight > defined[variable]);
        let slots =
            slots.into_iter().filter_map(|place| if let Place::Spill(slot) = place { Some(slot) } else { None });
        let numbers = share_slots(lifetimes(problem, webs, slots));
        Spills { stored_at_once, representative: webs.representative.clone(), numbers }
    }

    fn renumber(&self, place: Place) -> Place {
        if let Place::Spill(slot) = place { Place::Spill(self.numbers[&slot]) } else { place }
    }
}

/// From the first position at which each slot may be written to the last at which it may be read.
fn lifetimes(problem: &Problem, webs: &Webs, slots: impl Iterator<Item = u32>) -> BTreeMap<u32, Range<Position>> {
    let liveness = problem.liveness;
    // When a call returns again, what was live at its first return must still be there.
    let is_kept = |slot| problem.function.is_reentered || SCRATCH_SLOTS.contains(&slot);
    let lifetime = |slot| if is_kept(slot) { (0, Position::MAX) } else { (Position::MAX, 0) };
    let mut found: BTreeMap<u32, (Position, Position)> = slots.map(|slot| (slot, lifetime(slot))).collect();
    for &(variable, _) in webs.all.iter().flatten() {
        let Some((start, end)) = found.get_mut(&webs.representative[variable].as_u32()) else { continue };
        let definition = liveness.definitions[variable];
        // A parameter is written at the end of each predecessor.
        let is_parameter = definition.position == liveness.spans[definition.block].start;
        let sources = problem.cfg.predecessors[definition.block].iter().take_while(|_| is_parameter);
        let on_edges = sources.map(|&from| liveness.spans[from].end - STEP..liveness.spans[from].end);
        for range in liveness.ranges[variable].iter().cloned().chain(on_edges) {
            (*start, *end) = (range.start.min(*start), range.end.max(*end));
        }
    }
    found.into_iter().map(|(slot, (start, end))| (slot, start..end)).collect()
}

fn share_slots(lifetimes: BTreeMap<u32, Range<Position>>) -> FxHashMap<u32, u32> {
    let mut ends = BinaryHeap::<Reverse<(Position, u32)>>::new();
    let mut numbers = FxHashMap::default();
    for (slot, lifetime) in lifetimes.into_iter().sorted_by_key(|(_, lifetime)| lifetime.start) {
        let is_over = ends.peek().is_some_and(|Reverse((end, _))| *end < lifetime.start);
        let number = is_over.then(|| ends.pop()).flatten().map_or(ends.len() as u32, |Reverse((_, number))| number);
        ends.push(Reverse((lifetime.end, number)));
        numbers.insert(slot, number);
    }
    numbers
}

pub fn apply(
    description: &Description,
    function: &mut Function,
    variables: &Variables,
    mut plan: Plan,
    spills: &Spills,
) {
    for block in function.blocks.keys() {
        let mut data = mem::take(&mut function.blocks[block]);
        let mut writer = Writer { description, function, variables, spills, location: data.location.clone() };
        data.insts = writer.write(mem::take(&mut plan.runs[plan.blocks[block]].0), data.insts);
        let is_jump = matches!(data.terminator, Terminator::Jump(_));
        for (edge, &run) in data.terminator.edges_mut().iter_mut().zip(&plan.edges[block]) {
            let insts = writer.write(mem::take(&mut plan.runs[run].0), Vec::new());
            if is_jump {
                data.insts.extend(insts);
            } else if !insts.is_empty() {
                let terminator = Terminator::Jump(mem::replace(edge, Edge::to(writer.function.blocks.next_key())));
                let location = data.location.clone();
                writer.function.blocks.push(BlockData { parameters: Vec::new(), insts, terminator, location });
            }
        }
        function.blocks[block] = data;
    }
}

struct Writer<'a> {
    description: &'a Description,
    function: &'a mut Function,
    variables: &'a Variables,
    spills: &'a Spills,
    location: Location,
}

impl Writer<'_> {
    fn write(&mut self, steps: Vec<Step>, insts: Vec<Inst>) -> Vec<Inst> {
        let mut written = Vec::with_capacity(insts.len());
        let mut insts = insts.into_iter();
        for step in steps {
            let at_once = |variable| self.spills.stored_at_once[variable];
            written.extend(match step {
                Step::Run(places) => insts.next().map(|inst| Inst { places, ..inst }),
                Step::Move(Move { from: Source::Place(from), to, bits, .. }) => Some(self.copy(from, to, bits)),
                Step::Move(Move { from: Source::Recompute(variable), to, .. }) => self.recompute(variable, to),
                Step::Define(variable, from @ Place::Register(_)) if at_once(variable) => {
                    Some(self.store(variable, from))
                }
                Step::Evict(variable, from) if !at_once(variable) => Some(self.store(variable, Place::Register(from))),
                Step::Define(..) | Step::Evict(..) => None,
            });
        }
        written
    }

    fn store(&mut self, variable: Value, from: Place) -> Inst {
        self.copy(from, Place::Spill(self.spills.representative[variable].as_u32()), self.variables[variable].bits)
    }

    fn copy(&mut self, from: Place, to: Place, bits: u32) -> Inst {
        let inst =
            self.function.make_inst(self.description.core(CoreOp::Move), &[], &[bits.into()], &[], &self.location);
        Inst { places: smallvec![self.spills.renumber(from), self.spills.renumber(to)], ..inst }
    }

    fn recompute(&mut self, variable: Value, to: Place) -> Option<Inst> {
        let Backing::Recompute { inst, .. } = &self.variables[variable].backing else { return None };
        let result = self.function.values.push(self.function.values[variable]);
        Some(Inst { results: smallvec![result], places: smallvec![to], ..Inst::clone(inst) })
    }
}
