//! Keeps apart the instructions that the description's hazards name: by a later one that may go first, or else by padding.
//!
//! Needs allocated registers and waits. A jump is not counted, which errs on the safe side.

use std::collections::{BTreeMap, VecDeque};

use tdgen::Description;
use tdgen::model::{Datum, Hazard, Ports, SequenceRole};

use super::flow::{State, entry_states};
use crate::Result;
use crate::ir::{Block, Function, HeldRegisters, Inst, PhysicalRegister};
use crate::sequence::Request;

/// How far ahead an instruction is looked for to fill a gap.
const WINDOW: usize = 12;

/// For a hazard and a register, how many instructions must still pass.
#[derive(Clone, Default, PartialEq)]
struct Open(BTreeMap<(usize, PhysicalRegister), u32>);

impl State for Open {
    fn join(&mut self, other: &Open) {
        for (&key, &left) in &other.0 {
            let known = self.0.entry(key).or_default();
            *known = left.max(*known);
        }
    }
}

#[derive(Clone, Copy)]
enum Item {
    Inst(usize),
    Pad(u32),
    Drain,
    /// A hazard, and how many instructions it still asks for.
    Hint(usize, u32),
}

struct Hazards<'a> {
    description: &'a Description,
    function: &'a Function,
    table: &'a [&'a Hazard],
}

pub fn resolve(description: &Description, function: &mut Function) -> Result<()> {
    let table: Vec<&Hazard> =
        description.hazards.iter().filter(|hazard| description.enabled.includes(hazard.requires)).collect();
    let hazards = Hazards { description, function, table: &table };
    let mut entries = entry_states(function, |block, open| drop(hazards.through(block, open)));
    let orders: Vec<_> =
        function.blocks.keys().map(|block| (block, hazards.through(block, &mut entries[block]))).collect();
    for (block, items) in orders {
        let (old, location) =
            (std::mem::take(&mut function.blocks[block].insts), function.blocks[block].location.clone());
        for item in items {
            let mut sequence =
                |role, given: &[Datum]| Request::new(role, &[], given, &[]).insts(description, function, &location);
            let insts = match item {
                Item::Inst(at) => vec![old[at].clone()],
                Item::Pad(count) => sequence(SequenceRole::Pad, &[count.into()])?,
                Item::Hint(at, left) => sequence(SequenceRole::Hint, &[hint_code(table[at], left).into()])?,
                Item::Drain => sequence(SequenceRole::Drain, &[])?,
            };
            function.blocks[block].insts.extend(insts);
        }
    }
    Ok(())
}

fn hint_code(hazard: &Hazard, left: u32) -> u32 {
    hazard.hint.unwrap_or(0).saturating_add(hazard.distance - left)
}

fn is_among(held: &HeldRegisters, ports: Ports) -> bool {
    ports == Ports::All || held.is_written == (ports == Ports::Results)
}

impl Hazards<'_> {
    fn through(&self, block: Block, open: &mut Open) -> Vec<Item> {
        let insts = &self.function.blocks[block].insts;
        let (mut rest, mut items): (VecDeque<usize>, _) = ((0..insts.len()).collect(), Vec::new());
        while let Some(&next) = rest.front() {
            let item = match self.remedy(&insts[next], open) {
                Some(pad @ Item::Pad(_)) => {
                    self.filler(insts, &rest, open).and_then(|at| rest.remove(at)).map_or(pad, Item::Inst)
                }
                Some(remedy) => remedy,
                None => rest.pop_front().map_or(Item::Inst(next), Item::Inst),
            };
            match item {
                Item::Inst(at) => self.issue(&insts[at], open),
                Item::Pad(count) => self.pass(open, |hazard| if hazard.counted.is_none() { count } else { 0 }),
                Item::Hint(hazard, left) => open.0.retain(|&(at, _), &mut other| at != hazard || other > left),
                Item::Drain => self.pass(open, |hazard| if hazard.counted.is_some() { u32::MAX } else { 0 }),
            }
            items.push(item);
        }
        items
    }

    /// What must come before `inst`, if anything.
    fn remedy(&self, inst: &Inst, open: &Open) -> Option<Item> {
        let kinds = self.description.ops[inst.op].kinds;
        let applies = |&(&(at, register), _): &(&(usize, PhysicalRegister), &u32)| {
            let hazard = self.table[at];
            let mut named =
                inst.registers(self.description, self.function).filter(|it| is_among(it, hazard.second_ports));
            kinds.meets(hazard.second) && !kinds.meets(hazard.except) && named.any(|held| held.contains(register))
        };
        let (&(at, _), &left) =
            open.0.iter().filter(applies).max_by_key(|&(&(at, _), &left)| (self.table[at].hint.is_none(), left))?;
        Some(match self.table[at] {
            Hazard { hint: Some(_), .. } => Item::Hint(at, left),
            Hazard { counted: Some(_), .. } => Item::Drain,
            _ => Item::Pad(left),
        })
    }

    /// The position in `rest` of a pure instruction that depends on none before it.
    fn filler(&self, insts: &[Inst], rest: &VecDeque<usize>, open: &Open) -> Option<usize> {
        let mut passed: Vec<HeldRegisters> = Vec::new();
        for (position, inst) in rest.iter().take(WINDOW).map(|&at| &insts[at]).enumerate() {
            let op = &self.description.ops[inst.op];
            let named: Vec<HeldRegisters> = inst.touched(self.description, self.function).collect();
            // An instruction of no kind is a wait, a branch or the like.
            if op.kinds == Default::default() || op.is_branch() || inst.sets_execution_mask(self.description) {
                return None;
            }
            let is_counted = self.description.counters.iter().any(|counter| counter.counts(op.kinds));
            let is_free = named.iter().all(|own| passed.iter().all(|other| !own.depends_on(other)));
            if position > 0 && is_free && op.effects.is_pure() && !is_counted && self.remedy(inst, open).is_none() {
                return Some(position);
            }
            passed.extend(named);
        }
        None
    }

    fn pass(&self, open: &mut Open, count: impl Fn(&Hazard) -> u32) {
        open.0.retain(|&(at, _), left| {
            *left = left.saturating_sub(count(self.table[at]));
            *left > 0
        });
    }

    fn issue(&self, inst: &Inst, open: &mut Open) {
        let op = &self.description.ops[inst.op];
        if op.asm.is_none() || op.preloaded.is_some() {
            return;
        }
        let counts = |hazard: &Hazard| u32::from(hazard.counted.is_none_or(|counted| op.kinds.meets(counted)));
        self.pass(open, |hazard| if op.kinds.meets(hazard.cleared_by) { u32::MAX } else { counts(hazard) });
        for (at, hazard) in self.table.iter().enumerate().filter(|(_, it)| op.kinds.meets(it.first) && it.distance > 0)
        {
            let named = inst.registers(self.description, self.function).filter(|held| {
                is_among(held, hazard.first_ports)
                    && hazard.classes.contains(&held.file)
                    && held.numbers.len() >= hazard.at_least as usize
            });
            open.0.extend(named.flat_map(|held| held.each()).map(|register| ((at, register), hazard.distance)));
        }
    }
}
