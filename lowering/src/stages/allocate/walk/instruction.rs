//! Chooses the registers of one instruction, and makes room for them.
//!
//! Its ports form units: a tuple, or a single port, with the results that are tied to it. Each unit claims the
//! consecutive registers that cost least. One shuffle then fetches the operands and moves the displaced aside.

use std::cmp::Reverse;
use std::ops::Range;

use itertools::Itertools;
use smallvec::{SmallVec, smallvec};
use tdgen::model::{Port, RegisterClassId, RegisterId, few};

use super::{Step, Walk};
use crate::ir::{Inst, Place, Value};
use crate::{Error, Result};

/// The cost of one more instruction, beside which `Walk::reluctance` only breaks ties.
const MOVE: u32 = 64;

/// What an instruction does with one register.
#[derive(Clone, Copy, Default)]
struct Seat {
    /// Indices into the instruction's places.
    operand: Option<usize>,
    result: Option<usize>,
    /// `None` for an operand that is poison.
    input: Option<Value>,
    output: Option<Value>,
    /// No other port may share the register.
    is_exclusive: bool,
}

struct Unit<'d> {
    /// The first of its ports.
    port: &'d Port,
    class: RegisterClassId,
    seats: SmallVec<[Seat; 1]>,
}

type Claims = SmallVec<[(RegisterId, Seat); 4]>;

impl Seat {
    fn conflicts_with(&self, other: &Seat) -> bool {
        self.is_exclusive
            || other.is_exclusive
            || self.result.is_some() && other.result.is_some()
            || self.operand.is_some() && other.operand.is_some() && self.input != other.input
    }
}

impl<'a> Walk<'a> {
    pub(super) fn instruction(&mut self, inst: &Inst) -> Result<()> {
        let mut places: SmallVec<[Place; 3]> = smallvec![Place::Nowhere; inst.operands.len() + inst.results.len()];
        let mut units = self.units(inst, &mut places);
        units.sort_by_key(|unit| self.urgency(unit));
        // The cheapest registers for one tuple may leave no room for the next.
        let claims = self.claim_all(&units, Walk::cheapest).or_else(|| self.claim_all(&units, Walk::lowest));
        let claims = claims.ok_or_else(|| {
            let name = self.problem.description.op_name(inst.op);
            Error::new(&inst.location, format!("`{name}` needs more registers than the target has"))
        })?;
        for &(register, seat) in &claims {
            seat.operand.into_iter().chain(seat.result).for_each(|at| places[at] = Place::Register(register));
        }
        self.prepare(&claims);
        self.steps.push(Step::Run(places));
        for &(register, seat) in &claims {
            seat.output.into_iter().for_each(|variable| self.define(variable, register));
        }
        Ok(())
    }

    /// Flags need no choice, and go straight into `places`.
    fn units(&self, inst: &Inst, places: &mut [Place]) -> SmallVec<[Unit<'a>; 4]> {
        let (description, variables) = (self.problem.description, self.problem.variables);
        let op = &description.ops[inst.op];
        let (signature, first_result) = (&op.signature, inst.operands.len());
        let results = if op.is_branch() { &[][..] } else { &signature.results };
        let written = |at: usize| Seat {
            result: Some(first_result + at),
            output: variables.of(inst.results[at]),
            // An address that is written back may not also be what is stored.
            is_exclusive: results[at].early || results[at].tied.is_some() && !op.effects.is_pure(),
            ..Seat::default()
        };
        let read = |at: usize| {
            let tied = results.iter().position(|port| port.tied == Some(at)).map(written).unwrap_or_default();
            Seat { operand: Some(at), input: variables.of(inst.operands[at]), ..tied }
        };
        let operand_runs = runs(signature.operands.len(), &signature.operand_tuples)
            .map(|run| (&signature.operands[run.start], inst.operands[run.start], few(run.map(read))));
        let result_runs = runs(results.len(), &signature.result_tuples).filter(|run| results[run.start].tied.is_none());
        let result_runs = result_runs.map(|run| (&results[run.start], inst.results[run.start], few(run.map(written))));

        let mut units = SmallVec::new();
        for (port, value, seats) in operand_runs.chain(result_runs) {
            let known = variables.of(value).map(|variable| variables[variable].class);
            let Some(class) = known.or_else(|| description.port_class(port, self.problem.function.values[value]))
            else {
                continue;
            };
            let data = &description.register_classes[class];
            if data.copyable {
                units.push(Unit { port, class, seats });
                continue;
            }
            for (seat, &register) in seats.iter().zip(&data.members) {
                seat.operand.into_iter().chain(seat.result).for_each(|at| places[at] = Place::Register(register));
            }
        }
        units
    }

    /// Operands go before results, so that a result can take a register that an operand leaves. Tuples are the
    /// hardest to place, and an operand that is already in a register should keep it.
    fn urgency(&self, unit: &Unit) -> impl Ord + use<> {
        let seat = unit.seats[0];
        let is_absent = seat.input.is_none_or(|variable| self.locations[variable].is_none());
        let goes_last = seat.operand.is_none() && unit.seats.len() == 1 || seat.operand.is_none() && !seat.is_exclusive;
        (goes_last, Reverse(unit.seats.len()), is_absent, seat.result.is_some())
    }

    fn claim_all(&self, units: &[Unit], choose: fn(&Self, &Unit, &Claims) -> Option<RegisterId>) -> Option<Claims> {
        let mut claims = Claims::new();
        for unit in units {
            let base = choose(self, unit, &claims)?;
            self.fits(unit, base, &claims).then_some(())?;
            self.seating(unit, base).for_each(|claim| claims.push(claim));
        }
        Some(claims)
    }

    /// The unit's claims if it starts at `base`, as far as there are registers.
    fn seating(&self, unit: &Unit, base: RegisterId) -> impl Iterator<Item = (RegisterId, Seat)> {
        let registers = self.problem.registers;
        (0..).zip(&unit.seats).map_while(move |(distance, &seat)| Some((registers.neighbour(base, distance)?, seat)))
    }

    fn fits(&self, unit: &Unit, base: RegisterId, claims: &Claims) -> bool {
        let is_open = |(register, seat): &(RegisterId, Seat)| {
            !claims.iter().any(|(claimed, other)| claimed == register && seat.conflicts_with(other))
        };
        unit.port.allows(base) && self.seating(unit, base).take_while(is_open).count() == unit.seats.len()
    }

    fn lowest(&self, unit: &Unit, claims: &Claims) -> Option<RegisterId> {
        let usable = self.problem.registers.usable(unit.class).iter().copied();
        usable.filter(|&base| self.fits(unit, base, claims)).min()
    }

    fn cheapest(&self, unit: &Unit, claims: &Claims) -> Option<RegisterId> {
        let first = unit.seats[0];
        let present = first.input.and_then(|variable| self.locations[variable]);
        let obvious = present.or_else(|| self.home(first.output.or(first.input)?));
        let is_ideal = |(register, seat): (RegisterId, Seat)| {
            let stays = seat.input.is_none_or(|variable| self.locations[variable].is_none_or(|at| at == register));
            stays && self.victim(register, &seat, claims).is_none()
        };
        if obvious.is_some_and(|base| self.fits(unit, base, claims) && self.seating(unit, base).all(is_ideal)) {
            return obvious;
        }
        let usable = self.problem.registers.usable(unit.class).iter().copied();
        let cost = |&base: &_| self.seating(unit, base).map(|(at, seat)| self.cost(at, &seat, claims)).sum::<u32>();
        let harm = |&base: &_| {
            let victims = self.seating(unit, base).filter_map(|(register, seat)| self.victim(register, &seat, claims));
            Reverse(victims.map(|victim| self.dispensability(victim)).min())
        };
        usable.filter(|&base| self.fits(unit, base, claims)).min_set_by_key(cost).into_iter().min_by_key(harm)
    }

    fn cost(&self, register: RegisterId, seat: &Seat, claims: &Claims) -> u32 {
        let fetches = seat.input.is_some_and(|variable| self.locations[variable] != Some(register));
        let wanted = seat.output.or(seat.input);
        let rest = match self.victim(register, seat, claims) {
            // A tied operand that lives on may as well be the one that moves, if the result belongs here.
            Some(victim) if seat.input == Some(victim) && wanted.and_then(|it| self.home(it)) == Some(register) => MOVE,
            Some(_) => MOVE + MOVE / 2,
            None => wanted.map_or(0, |variable| self.reluctance(variable, register)),
        };
        u32::from(fetches) * MOVE + rest
    }

    /// The variable that would have to leave `register` for `seat`.
    fn victim(&self, register: RegisterId, seat: &Seat, claims: &Claims) -> Option<Value> {
        let fetched = claims.iter().find(|(claimed, other)| *claimed == register && other.operand.is_some());
        let holder = fetched.map_or(self.holders[register], |(_, other)| other.input)?;
        let is_replaced =
            seat.is_exclusive && seat.operand.is_none() || seat.operand.is_some() && seat.input != Some(holder);
        (is_replaced || seat.result.is_some() && self.outlives(holder)).then_some(holder)
    }

    /// Fetches the operands, and leaves in each register what will be there after the instruction, but for its results.
    fn prepare(&mut self, claims: &Claims) {
        let is_changed = |(register, seat): &(RegisterId, Seat)| {
            let holder = self.holders[*register];
            seat.input.is_some() && holder != seat.input
                || holder.is_some_and(|it| seat.result.is_some() && self.outlives(it))
        };
        if claims.iter().any(is_changed) {
            self.rearrange(claims);
        }
        for variable in claims.iter().filter_map(|(_, seat)| seat.input) {
            if !self.outlives(variable) {
                self.release(variable);
            }
        }
    }

    fn rearrange(&mut self, claims: &Claims) {
        let inputs = || claims.iter().filter_map(|(register, seat)| Some((seat.input?, *register))).unique();
        let is_written = |register| claims.iter().any(|(claimed, seat)| *claimed == register && seat.result.is_some());
        let keeps = |variable, register| {
            !is_written(register) && inputs().all(|(input, claimed)| claimed != register || input == variable)
        };
        let mut moves: Vec<_> =
            inputs().map(|(input, register)| self.fetch(input, Place::Register(register))).collect();
        let holders = claims.iter().filter_map(|(register, _)| self.holders[*register]);
        let affected: SmallVec<[Value; 8]> = inputs().map(|(input, _)| input).chain(holders).unique().collect();

        let mut settled = SmallVec::<[(Value, RegisterId); 8]>::new();
        for &variable in &affected {
            if !self.outlives(variable) {
                continue;
            }
            let fetched = inputs().filter(|&(input, _)| input == variable).map(|(_, register)| register);
            let copies = self.locations[variable].into_iter().chain(fetched).filter(|&at| keeps(variable, at));
            if let Some(register) = copies.min_by_key(|&register| self.home(variable) != Some(register)) {
                settled.push((variable, register));
                continue;
            }
            let is_open = |at| claims.iter().all(|claim| claim.0 != at) && settled.iter().all(|taken| taken.1 != at);
            let is_worth_moving = self.locations[variable].is_some() && !self.problem.variables.is_cheap(variable);
            match self.best_free(variable, is_open).filter(|_| is_worth_moving) {
                Some(register) => {
                    moves.push(self.fetch(variable, Place::Register(register)));
                    settled.push((variable, register));
                }
                None => self.store(variable),
            }
        }
        self.shuffle(moves);
        for &variable in &affected {
            self.is_stored[variable] |= self.locations[variable].is_none();
            self.release(variable);
        }
        settled.into_iter().for_each(|(variable, register)| self.occupy(variable, register));
    }
}

/// Cuts `0..count` into the tuples and the single ports between them.
fn runs(count: usize, tuples: &[Range<usize>]) -> impl Iterator<Item = Range<usize>> {
    (0..count).filter_map(|at| match tuples.iter().find(|tuple| tuple.contains(&at)) {
        Some(tuple) => (tuple.start == at).then(|| tuple.clone()),
        None => Some(at..at + 1),
    })
}
