//! Decides what the registers hold at the start of a block.
//!
//! A loop starts with what it uses in registers, so that reloads happen before it, and without what it would only
//! have to evict, so that spills do too. Any other block starts as its most frequent predecessor ends.

use std::cmp::Reverse;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use tdgen::model::{RegisterClassId, RegisterId};

use super::{Step, Walk};
use crate::ir::{Block, LoopId, Place, Value};
use crate::stages::allocate::Problem;
use crate::stages::allocate::liveness::{BEYOND_LOOP, LoopSummary};
use crate::stages::allocate::variables::Backing;

/// For each class, the registers that a loop leaves free. It is negative where the loop must spill.
type Room = SecondaryMap<RegisterClassId, i64>;

/// A variable that should start the block in a register.
#[derive(Clone, Copy)]
struct Candidate {
    variable: Value,
    /// Where the predecessor leaves it, or its argument.
    present: Option<RegisterId>,
    preferred: Option<RegisterId>,
    distance: u64,
}

impl Walk<'_> {
    pub(super) fn enter(&mut self, block: Block) {
        let Problem { function, cfg, liveness, variables, .. } = self.problem;
        let walked = cfg.predecessors[block].iter().copied().filter(|&from| from < block);
        let primary = walked.max_by_key(|&from| (liveness.weights[from], from)).unwrap_or(Block::ENTRY);
        self.resume_after(primary);
        let parameters = &function.blocks[block].parameters;
        let mut candidates = self.parameter_candidates(primary, block);
        for resident in self.residents() {
            if !liveness.flows_into(resident.variable, block) {
                self.release(resident.variable);
            }
        }
        if cfg.predecessors[block].len() > 1 || !parameters.is_empty() {
            match cfg.loop_headed_by(block) {
                Some(id) => self.start_loop(id, candidates),
                None => {
                    candidates.extend(self.merged_candidates(block));
                    self.seat(candidates);
                }
            }
        }
        for variable in parameters.iter().filter_map(|&parameter| variables.of(parameter)) {
            let place = self.locations[variable].map_or(self.slot(variable), Place::Register);
            self.lodgings[self.webs.representative[variable]] = Some(place);
            self.steps.push(Step::Define(variable, place));
        }
        self.starts[block] = self.residents();
        if self.is_early[primary] && cfg.loop_depth(block) == 0 {
            self.send_home(&function.blocks[Block::ENTRY].parameters);
        }
    }

    fn candidate(&self, variable: Value, present: Option<RegisterId>) -> Candidate {
        let distance = self.problem.liveness.distance(self.problem.cfg, variable, self.here, true);
        Candidate { variable, present, preferred: self.home(variable), distance }
    }

    fn parameter_candidates(&self, from: Block, block: Block) -> Vec<Candidate> {
        let Problem { function, cfg, variables, .. } = self.problem;
        let edge = function.blocks[from].terminator.edges().iter().find(|edge| edge.block == block);
        let arguments = edge.iter().flat_map(|edge| &edge.arguments);
        let candidate = |(&parameter, &argument): (&Value, &Value)| {
            let variable = variables.of(parameter).filter(|&variable| self.outlives(variable))?;
            let argument = variables.of(argument);
            let present = argument.and_then(|argument| self.locations[argument]);
            let is_in_slot = present.is_none()
                && argument.is_some_and(|it| {
                    matches!(variables[it].backing, Backing::Slot) && self.slot(it) == self.slot(variable)
                });
            (!is_in_slot || cfg.loop_headed_by(block).is_some()).then(|| self.candidate(variable, present))
        };
        function.blocks[block].parameters.iter().zip(arguments).filter_map(candidate).collect()
    }

    /// A variable that some predecessor has evicted is reloaded there only if the loop around will use it.
    fn merged_candidates(&self, block: Block) -> Vec<Candidate> {
        let cfg = self.problem.cfg;
        let walked = || cfg.predecessors[block].iter().filter(|&&from| from < block);
        let mut seen = FxHashMap::<Value, (usize, bool)>::default();
        for resident in walked().flat_map(|&from| &self.ends[from]) {
            let (count, at_home) = seen.entry(resident.variable).or_default();
            *count += 1;
            *at_home |= self.home(resident.variable) == Some(resident.register);
        }
        let (everywhere, in_loop) = (walked().count(), cfg.loop_depth(block) > 0);
        let candidates = self.residents().into_iter().filter_map(|resident| {
            let &(count, at_home) = seen.get(&resident.variable)?;
            let candidate = self.candidate(resident.variable, Some(resident.register));
            let preferred = if at_home { candidate.preferred } else { candidate.present };
            (count == everywhere || in_loop && candidate.distance < BEYOND_LOOP)
                .then_some(Candidate { preferred, ..candidate })
        });
        candidates.collect()
    }

    fn start_loop(&mut self, id: LoopId, mut candidates: Vec<Candidate>) {
        let Problem { description, registers, liveness, .. } = self.problem;
        let summary = &liveness.loops[id];
        let mut room = Room::new();
        for class in description.register_classes.keys() {
            room[class] = registers.usable(class).len() as i64 - i64::from(summary.pressure[class]);
        }
        candidates
            .extend(summary.invariants.iter().map(|&variable| self.candidate(variable, self.locations[variable])));
        self.leave_out_excess(&mut candidates, room.clone());

        let residents = self.residents().into_iter();
        let mut unused: Vec<_> = residents.map(|it| self.candidate(it.variable, Some(it.register))).collect();
        unused.retain(|candidate| candidate.distance >= BEYOND_LOOP);
        unused.sort_by_key(|candidate| candidate.distance);
        self.seat(candidates);
        unused.into_iter().for_each(|candidate| self.keep_through(summary, candidate, &mut room));
        self.loop_residents.extend(self.holders.values().flatten().map(|&variable| (id, variable)));
    }

    /// What a crowded loop would evict in every round had better stay in memory. An invariant costs only a reload.
    fn leave_out_excess(&self, candidates: &mut Vec<Candidate>, mut room: Room) {
        let Problem { variables, liveness, .. } = self.problem;
        // One more register is needed for what is reloaded.
        room.values_mut().for_each(|room| *room -= i64::from(*room < 0));
        candidates.sort_by_key(|&Candidate { variable, distance, .. }| {
            let is_parameter = liveness.definitions[variable].block == self.here.block;
            (is_parameter, self.homes.of[variable].is_some(), Reverse(distance))
        });
        candidates.retain(|candidate| {
            let room = &mut room[variables[candidate.variable].class];
            *room += 1;
            *room > 0
        });
    }

    /// Leaves a variable that the loop does not use in a register, if nothing in the loop will evict it.
    fn keep_through(&mut self, summary: &LoopSummary, Candidate { variable, present, .. }: Candidate, room: &mut Room) {
        let Problem { registers, variables, liveness, .. } = self.problem;
        let (class, bits) = (variables[variable].class, variables[variable].bits);
        let is_undisturbed = |&register: &RegisterId| {
            self.holders[register].is_none()
                && (!liveness.has_call(&summary.span) || registers.survives_calls(register, bits))
                && (self.homes.of[variable] == Some(register) || !self.homes.taken[register].overlaps(&summary.span))
        };
        let register = present.into_iter().chain(self.homes.of[variable]).find(is_undisturbed);
        if let Some(register) = register.filter(|_| room[class] > 0) {
            room[class] -= 1;
            self.occupy(variable, register);
            self.is_stored[variable] = false;
        }
    }

    /// Empties the registers, and gives them to as many candidates as fit, the soonest used first.
    fn seat(&mut self, mut candidates: Vec<Candidate>) {
        let Problem { registers, variables, .. } = self.problem;
        self.clear();
        candidates.sort_by_key(|candidate| candidate.distance);
        let mut counts = SecondaryMap::<RegisterClassId, usize>::new();
        candidates.retain(|candidate| {
            let class = variables[candidate.variable].class;
            counts[class] += 1;
            counts[class] <= registers.usable(class).len()
        });
        let choices: [fn(&Self, &Candidate) -> Option<RegisterId>; 4] = [
            |_, candidate| candidate.present.filter(|_| candidate.present == candidate.preferred),
            |_, candidate| candidate.preferred,
            |_, candidate| candidate.present,
            |walk, candidate| walk.best_free(candidate.variable, |_| true),
        ];
        for choose in choices {
            candidates.retain(|candidate| {
                let register = choose(self, candidate).filter(|&register| self.holders[register].is_none());
                register.into_iter().for_each(|register| self.occupy(candidate.variable, register));
                self.is_stored[candidate.variable] = false;
                register.is_none()
            });
        }
    }
}
