//! Suggests a register, its home, for each variable: one that no other variable has while it is live.
//!
//! The webs of inner loops choose first. One that finds no register has no home, and `walk` keeps it in memory
//! wherever registers are short.

use std::cmp::Reverse;

use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;
use tdgen::model::{Port, RegisterId};

use super::Problem;
use super::ranges::RangeSet;
use super::variables::Backing;
use super::webs::{Web, Webs};
use crate::ir::{Block, Place, Terminator, Value};

#[derive(Default)]
pub struct Homes {
    pub of: SecondaryMap<Value, Option<RegisterId>>,
    /// Where each register is the home of a live variable.
    pub taken: SecondaryMap<RegisterId, RangeSet>,
    pub used: EntitySet<RegisterId>,
}

/// The registers in which the convention passes a variable, each with how often.
type Hints = SecondaryMap<Value, SmallVec<[(RegisterId, u64); 1]>>;

pub fn choose(problem: &Problem, webs: &Webs) -> Homes {
    let hints = hints(problem);
    let mut wished = SecondaryMap::<RegisterId, RangeSet>::new();
    for (variable, hints) in hints.iter().filter(|&(variable, _)| !problem.liveness.crosses_call(variable)) {
        hints.iter().take(2).for_each(|&(register, _)| wished[register].add(&problem.liveness.ranges[variable]));
    }
    let mut chooser = Chooser { problem, hints, wished, limits: limits(problem), homes: Homes::default() };
    let mut order: Vec<&Web> = webs.all.iter().collect();
    let is_limited = |web: &Web| web.iter().any(|&(member, _)| chooser.limits[member].is_some());
    order.sort_by_cached_key(|web| priority(problem, web, is_limited(web)));
    order.into_iter().for_each(|web| chooser.settle(web));
    chooser.homes
}

/// For a variable that some instruction reads from only a part of its class, that port.
fn limits<'a>(problem: &Problem<'a>) -> SecondaryMap<Value, Option<&'a Port>> {
    let mut limits = SecondaryMap::new();
    for inst in problem.function.insts() {
        let ports = problem.description.ops[inst.op].signature.operands.iter().zip(&inst.operands);
        for (port, &operand) in ports.filter(|(port, _)| !port.within.is_empty()) {
            problem.variables.of(operand).into_iter().for_each(|variable| limits[variable] = Some(port));
        }
    }
    limits
}

fn hints(problem: &Problem) -> Hints {
    let mut hints = Hints::new();
    let mut add = |block: Block, values: &[Value], places: &[Place]| {
        for (&value, place) in values.iter().zip(places) {
            if let (Some(variable), Some(register)) = (problem.variables.copied(value), place.register()) {
                hints[variable].push((register, problem.liveness.weights[block]));
            }
        }
    };
    add(Block::ENTRY, &problem.function.blocks[Block::ENTRY].parameters, &problem.boundary.parameters);
    for (block, data) in &problem.function.blocks {
        for call in data.insts.iter().filter(|inst| inst.is_call(problem.description)) {
            if let Ok(places) = problem.call_places(call) {
                add(block, &call.operands[call.operands.len() - places.parameters.len()..], &places.parameters);
                add(block, &call.results, &places.results);
            }
        }
        if let Terminator::Return(values) = &data.terminator {
            add(block, values, &problem.boundary.results);
        }
    }
    hints
}

/// The least chooses first. Within one loop, what the loop does not write is the cheapest to leave in memory.
fn priority(problem: &Problem, web: &Web, is_limited: bool) -> impl Ord + use<> {
    let liveness = problem.liveness;
    let members = || web.iter().map(|&(member, _)| member);
    let reads = || members().flat_map(|member| &liveness.uses[member]).map(|point| liveness.weights[point.block]);
    let written = members().map(|member| liveness.weights[liveness.definitions[member].block]).max();
    let read = reads().max();
    let is_invariant = read > written;
    let is_constant = members().all(|member| matches!(problem.variables[member].backing, Backing::Recompute { .. }));
    let width = web.iter().map(|&(_, column)| column).max();
    let start = members().map(|member| liveness.definitions[member].position).min();
    let savings = if is_invariant { reads().sum() } else { 0_u64 };
    (
        Reverse(read.max(written)),
        !is_limited,
        Reverse(width),
        is_invariant,
        Reverse(savings),
        is_constant,
        web.len() == 1,
        start,
    )
}

struct Chooser<'a> {
    problem: &'a Problem<'a>,
    hints: Hints,
    /// Where each register is hinted for a live variable.
    wished: SecondaryMap<RegisterId, RangeSet>,
    limits: SecondaryMap<Value, Option<&'a Port>>,
    homes: Homes,
}

impl Chooser<'_> {
    fn settle(&mut self, web: &Web) {
        let Problem { liveness, variables, registers, .. } = self.problem;
        let crossing: Web = web.iter().copied().filter(|&(member, _)| liveness.crosses_call(member)).collect();
        let survives =
            |base| self.all_seats(&crossing, base, |member, at| registers.survives_calls(at, variables[member].bits));
        let kept = (!crossing.is_empty() && self.is_worth_keeping(web)).then(|| self.find(web, survives)).flatten();
        // A web that no register keeps across calls still has a home between them.
        let Some(base) = kept.or_else(|| self.find(web, |_| true)) else { return };
        for &(member, column) in web {
            let Some(register) = registers.neighbour(base, column) else { continue };
            self.homes.of[member] = Some(register);
            self.homes.taken[register].add(&liveness.ranges[member]);
            self.homes.used.insert(register);
        }
    }

    /// Saving a register costs about as much as computing a constant twice.
    fn is_worth_keeping(&self, web: &Web) -> bool {
        let Problem { liveness, variables, .. } = self.problem;
        let [(only, _)] = web[..] else { return true };
        let reads: u64 = liveness.uses[only].iter().map(|point| liveness.weights[point.block]).sum();
        matches!(variables[only].backing, Backing::Slot) || reads > 3 * liveness.weights[Block::ENTRY]
    }

    /// The best register for the web's first column, of those that are `suitable`.
    fn find(&self, web: &Web, suitable: impl Fn(RegisterId) -> bool) -> Option<RegisterId> {
        let Problem { liveness, variables, registers, .. } = self.problem;
        let is_clear = |sets: &SecondaryMap<RegisterId, RangeSet>, base| {
            self.all_seats(web, base, |member, register| !sets[register].overlaps_any(&liveness.ranges[member]))
        };
        let is_named = |member: Value, register| self.limits[member].is_none_or(|port| port.allows(register));
        let is_open = |base: &RegisterId| {
            suitable(*base) && self.all_seats(web, *base, is_named) && is_clear(&self.homes.taken, *base)
        };
        if let Some(hinted) = self.hinted(web).into_iter().find(is_open) {
            return Some(hinted);
        }
        let mut best: Option<(u32, RegisterId)> = None;
        for base in registers.usable(variables[web.first()?.0].class).iter().copied().filter(is_open) {
            let is_free = |_, register| !registers.is_callee_saved(register) || self.homes.used.contains(register);
            let cost = 2 * u32::from(!self.all_seats(web, base, is_free)) + u32::from(!is_clear(&self.wished, base));
            if cost == 0 {
                return Some(base);
            }
            best = best.filter(|&(least, _)| least <= cost).or(Some((cost, base)));
        }
        best.map(|(_, base)| base)
    }

    /// The registers for the first column that would save moves, the best first.
    fn hinted(&self, web: &Web) -> SmallVec<[RegisterId; 2]> {
        let registers = self.problem.registers;
        let mut totals = SmallVec::<[(RegisterId, u64); 2]>::new();
        for &(member, column) in web {
            let usable = registers.usable(self.problem.variables[member].class);
            for &(register, weight) in &self.hints[member] {
                let Some(base) = registers.neighbour(register, -column).filter(|base| usable.contains(base)) else {
                    continue;
                };
                match totals.iter_mut().find(|(known, _)| *known == base) {
                    Some((_, total)) => *total += weight,
                    None => totals.push((base, weight)),
                }
            }
        }
        totals.sort_by_key(|&(_, total)| Reverse(total));
        totals.into_iter().map(|(base, _)| base).collect()
    }

    fn all_seats(&self, web: &Web, base: RegisterId, test: impl Fn(Value, RegisterId) -> bool) -> bool {
        let register = |column| self.problem.registers.neighbour(base, column);
        web.iter().all(|&(member, column)| register(column).is_some_and(|register| test(member, register)))
    }
}
