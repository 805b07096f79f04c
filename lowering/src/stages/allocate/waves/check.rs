//! Checks that every step finds its operands in their registers. It shares no logic with `ranges` or `assign`.
//!
//! It follows one lane through the logical control flow, and notes which units each register holds. While that lane
//! waits, it loses whatever the wave may write to the registers that all lanes share.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use tdgen::model::RegisterClassId;

use super::assign::Assignment;
use super::code::{Action, Code, LegData, Role, Step, Unit};
use crate::ir::{Block, Function};
use crate::{Error, Result};

type Register = (RegisterClassId, u32);

/// The units that a register holds.
#[derive(Clone, Default, PartialEq)]
struct Contents(FxHashMap<Register, BTreeSet<Unit>>);

struct Checker<'c, 'a> {
    code: &'c Code<'a>,
    assignment: &'c Assignment,
}

pub fn run(code: &Code, function: &Function, assignment: &Assignment) -> Result<()> {
    let checker = Checker { code, assignment };
    let mut legs = SecondaryMap::<Block, Vec<&LegData>>::new();
    let mut overwritten = SecondaryMap::<Block, FxHashMap<Register, FxHashSet<Unit>>>::new();
    for leg in code.legs.values() {
        legs[leg.block].extend((leg.role != Role::Link).then_some(leg));
        for unit in leg.steps.iter().flat_map(|step| checker.changed(step)).filter(|&unit| !code.is_per_lane(unit)) {
            leg.waiting
                .iter()
                .for_each(|&it| _ = overwritten[it].entry(checker.register(unit)).or_default().insert(unit));
        }
    }
    let mut entries = SecondaryMap::<Block, Option<Contents>>::new();
    entries[Block::ENTRY] = Some(Contents::default());
    let mut pending = BTreeSet::from([Block::ENTRY]);
    while let Some(block) = pending.pop_first() {
        let mut contents = entries[block].clone().unwrap_or_default();
        legs[block].iter().flat_map(|leg| &leg.steps).try_for_each(|step| checker.step(step, &mut contents))?;
        for next in function.blocks[block].terminator.edges().iter().map(|edge| edge.block) {
            let mut passed = contents.clone();
            for (register, writers) in overwritten[next].iter().filter(|_| next > block) {
                let survives = |&unit: &Unit| checker.is_written_for_all(unit) && writers.iter().all(|&it| it == unit);
                passed.0.entry(*register).or_default().retain(survives);
            }
            if let Some(known) = &entries[next] {
                passed.0.retain(|register, units| {
                    units.retain(|unit| known.0.get(register).is_some_and(|it| it.contains(unit)));
                    !units.is_empty()
                });
            }
            if entries[next].as_ref() != Some(&passed) {
                entries[next] = Some(passed);
                pending.insert(next);
            }
        }
    }
    Ok(())
}

impl Checker<'_, '_> {
    fn register(&self, unit: Unit) -> Register {
        (self.code.file(unit), self.assignment.number(self.code, unit))
    }

    /// Whether a write to the unit leaves it right for a lane that waits: it is uniform, or keeps that lane's bit.
    fn is_written_for_all(&self, unit: Unit) -> bool {
        self.code.data(unit).is_gathered || !self.code.description.varies_by_lane(self.code.data(unit).class)
    }

    /// The units whose registers get new bits.
    fn changed(&self, step: &Step) -> Vec<Unit> {
        let origin = |unit: Unit| self.code.units[unit].origin;
        let moves = |&(from, to): &(Unit, Unit)| self.register(from) != self.register(to) && origin(from) != origin(to);
        match step.action {
            Action::Copy => step.pairs().filter(moves).map(|(_, to)| to).collect(),
            Action::Forget => Vec::new(),
            _ => step.writes().filter(|&unit| self.code.is_tracked(unit)).collect(),
        }
    }

    fn step(&self, step: &Step, contents: &mut Contents) -> Result<()> {
        let is_needed = |&unit: &Unit| {
            self.code.is_tracked(unit) && (step.action == Action::Copy || !self.code.data(unit).is_gathered)
        };
        let holds = |unit: Unit| contents.0.get(&self.register(unit)).is_some_and(|units| units.contains(&unit));
        if !step.reads().filter(is_needed).all(holds) {
            let error = Error::new(&step.location, "an operand is no longer in the register that it was given");
            return Err(error.blame_rappel());
        }
        if step.action == Action::Copy {
            // A register that is given what it holds already loses nothing.
            let origins = |units: &BTreeSet<Unit>, from: Unit| {
                units.iter().any(|&unit| self.code.units[unit].origin == self.code.units[from].origin)
            };
            let keeps = |&(from, to): &(Unit, Unit)| {
                self.register(from) == self.register(to)
                    || contents.0.get(&self.register(to)).is_some_and(|units| origins(units, from))
            };
            let replaced: Vec<Unit> = step.pairs().filter(|pair| !keeps(pair)).map(|(_, to)| to).collect();
            replaced.into_iter().for_each(|unit| _ = contents.0.remove(&self.register(unit)));
        } else {
            self.changed(step).into_iter().for_each(|unit| _ = contents.0.remove(&self.register(unit)));
        }
        step.writes().for_each(|unit| _ = contents.0.entry(self.register(unit)).or_default().insert(unit));
        Ok(())
    }
}
