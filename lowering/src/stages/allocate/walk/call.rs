//! Calls, and values that arrive where the convention puts them.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use tdgen::model::RegisterId;

use super::{Resident, Step, Walk};
use crate::ir::{Block, Inst, Place, Terminator, Value};
use crate::stages::allocate::Problem;
use crate::stages::allocate::moves::Source;
use crate::{Error, Result};

impl Walk<'_> {
    pub(super) fn call(&mut self, call: &Inst) -> Result<()> {
        let convention = self.problem.call_places(call)?;
        let mut places = SmallVec::<[Place; 3]>::new();
        if call.operands.len() > convention.parameters.len() {
            let register = self.callee_register(call.operands[0], &convention.parameters);
            let crowded = || Error::new(&call.location, "no register is left for the address that is called");
            places.push(Place::Register(register.ok_or_else(crowded)?));
        }
        places.extend(convention.parameters.iter().copied());
        let mut moves = self.deliveries(&call.operands, &places);
        places.extend(convention.results.iter().copied());

        // A callee's address that is called where it lies may stay there.
        let written = moves.iter().filter(|it| it.from != Source::Place(it.to)).map(|it| &it.to);
        let passed: Vec<_> = written.chain(&convention.results).filter_map(|place| place.register()).collect();
        let mut kept = Vec::new();
        for Resident { variable, register, .. } in self.residents() {
            if !self.outlives(variable) {
                continue;
            }
            let survives = |at: &RegisterId| {
                let is_passed = passed.contains(at);
                self.problem.registers.survives_calls(*at, self.problem.variables[variable].bits) && !is_passed
            };
            let is_free = |at: &RegisterId| self.holders[*at].is_none() && kept.iter().all(|(_, taken)| taken != at);
            match Some(register).filter(survives).or(self.homes.of[variable].filter(survives).filter(is_free)) {
                Some(refuge) => {
                    moves.push(self.fetch(variable, Place::Register(refuge)));
                    kept.push((variable, refuge));
                }
                None => self.store(variable),
            }
        }
        // The moves now name everything that must last, so any other register may help them.
        self.clear();
        self.shuffle(moves);
        kept.into_iter().for_each(|(variable, register)| self.occupy(variable, register));
        self.steps.push(Step::Run(places));
        self.receive(&call.results, &convention.results);
        Ok(())
    }

    fn callee_register(&self, callee: Value, arguments: &[Place]) -> Option<RegisterId> {
        let class = self.problem.description.default_class(self.problem.function.values[callee])?;
        let present = self.problem.variables.of(callee).and_then(|variable| self.locations[variable]);
        let mut candidates = present.into_iter().chain(self.problem.registers.usable(class).iter().copied());
        candidates.find(|&register| !arguments.contains(&Place::Register(register)))
    }

    /// Defines parameters, or the results of a call.
    pub(super) fn receive(&mut self, values: &[Value], places: &[Place]) {
        for (&value, place) in values.iter().zip(places) {
            if let (Some(variable), Some(register)) = (self.problem.variables.of(value), place.register()) {
                self.define(variable, register);
            }
        }
        self.send_home(values);
    }

    /// Moves each value that is in a register to its home, if that is free. On a path that may yet return without a
    /// frame, a home that would have to be saved waits.
    pub(super) fn send_home(&mut self, values: &[Value]) {
        let away: SmallVec<[Value; 8]> = values.iter().copied().filter(|&it| self.locations[it].is_some()).collect();
        let is_early = self.is_early[self.here.block];
        let is_open = |walk: &Self, home| {
            walk.holders[home].is_none() && !(is_early && walk.problem.registers.is_callee_saved(home))
        };
        let free_home = |walk: &Self, variable| walk.homes.of[variable].filter(|&home| is_open(walk, home));
        while let Some((variable, home)) = away.iter().find_map(|&it| Some((it, free_home(self, it)?))) {
            self.steps.push(Step::Move(self.fetch(variable, Place::Register(home))));
            self.release(variable);
            self.occupy(variable, home);
        }
    }
}

/// The blocks that only one path leads to, which has no call, and from which such a path leads to a return.
pub(super) fn early_blocks(problem: &Problem) -> SecondaryMap<Block, bool> {
    let Problem { function, cfg, liveness, .. } = problem;
    let mut is_early = SecondaryMap::<Block, bool>::new();
    for block in function.blocks.keys() {
        let follows_early = match cfg.predecessors[block][..] {
            [only] => is_early[only],
            _ => block == Block::ENTRY,
        };
        is_early[block] = follows_early && !liveness.has_call(&liveness.spans[block]);
    }
    for (block, data) in function.blocks.iter().rev() {
        let leads_on = data.terminator.edges().iter().any(|edge| is_early[edge.block]);
        is_early[block] &= leads_on || matches!(data.terminator, Terminator::Return(_));
    }
    is_early
}
