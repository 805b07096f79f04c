//! Writes the wave's code as a function of the target's instructions on physical registers.
//!
//! A spilled unit passes through a temporary around each step that names it. One of a `per_lane` file lies in scratch
//! memory, where a store under a partial mask leaves the other lanes as they were. Any other lies in one lane of a
//! carrier, which is written whatever the mask.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use tdgen::Description;
use tdgen::model::{AddressSpace, CoreOp, Datum, RegisterClassId, SequenceRole, Type};

use super::assign::{Assignment, FIRST_SPILLED, MAX_ALIGNMENT};
use super::code::{Action, Code, Leg, Port, Step, Variable};
use super::moves::{Move, in_order};
use crate::amdhsa::Resources;
use crate::ir::{Block, BlockData, Edge, Function, Inst, Location, Terminator};
use crate::sequence::{Instruction, Request, Typed};
use crate::{Error, Result};

struct Writer<'c, 'a> {
    description: &'a Description,
    code: &'c Code<'a>,
    assignment: &'c Assignment,
    function: Function,
    insts: Vec<Inst>,
    location: Location,
    /// Where the spilled units start in scratch memory.
    spill_area: u64,
}

pub fn run(code: &Code, source: &Function, assignment: &Assignment) -> Result<Function> {
    let (description, location) = (code.description, source.location.clone());
    let spill_area = Resources::of(description, source).private_bytes.next_multiple_of(4);
    let function = source.without_blocks();
    let mut writer = Writer { description, code, assignment, function, insts: Vec::new(), location, spill_area };
    writer.reserve_spill_area();
    for leg in code.legs.values() {
        leg.steps.iter().try_for_each(|step| writer.step(step))?;
        let edge = |leg: Leg| Edge::to(Block::new(leg.index()));
        let condition = writer.insts.last().and_then(|branch| branch.results.first().copied());
        let terminator = match (&leg.next[..], condition) {
            (&[taken, other], Some(condition)) => Terminator::Branch(condition, [edge(taken), edge(other)]),
            (&[.., next], _) => Terminator::Jump(edge(next)),
            ([], _) => Terminator::Return(Vec::new()),
        };
        let (insts, location) = (std::mem::take(&mut writer.insts), source.blocks[leg.block].location.clone());
        writer.function.blocks.push(BlockData { parameters: Vec::new(), insts, terminator, location });
    }
    writer.function.blocks[Block::ENTRY].parameters = source.blocks[Block::ENTRY].parameters.clone();
    Ok(writer.function)
}

impl Writer<'_, '_> {
    fn reserve_spill_area(&mut self) {
        let files = self.assignment.spills.iter().filter(|&(file, _)| self.description.register_classes[file].per_lane);
        let count: u64 = files.map(|(_, spills)| u64::from(spills.count)).sum();
        if count > 0 {
            let immediates = [AddressSpace::Private as i128, (self.spill_area + 4 * count).into()].map(Datum::Int);
            let op = self.description.core(CoreOp::Reserve);
            self.insts.push(self.function.make_inst(op, &[], &immediates, &[], &self.location));
        }
    }

    fn register(&self, class: RegisterClassId, number: u32, ty: Type) -> Result<Typed> {
        let class = &self.description.register_classes[class];
        let missing = || Error::new(&self.location, format!("`{}` has no register {number}", class.name));
        Ok((*class.members.get(number as usize).ok_or_else(missing)?, ty))
    }

    fn push(&mut self, instruction: Instruction) {
        self.insts.push(instruction.into_inst(self.description, &mut self.function, &self.location));
    }

    fn sequence(&mut self, request: Request) -> Result<()> {
        self.insts.extend(request.insts(self.description, &mut self.function, &self.location)?);
        Ok(())
    }

    fn step(&mut self, step: &Step) -> Result<()> {
        self.location = step.location.clone();
        match step.action {
            Action::Forget => Ok(()),
            Action::Copy => self.description.register_classes.keys().try_for_each(|file| self.copy(step, file)),
            Action::Op(_) | Action::Sequence(_) => self.instruction(step),
        }
    }

    fn instruction(&mut self, step: &Step) -> Result<()> {
        let mut borrowed = Vec::new();
        let mut name = |ports: &[Port]| -> Vec<(Port, u32)> {
            ports.iter().map(|&port| (port, self.number_in_step(port, &mut borrowed))).collect()
        };
        let (read, written) = (name(&step.operands), name(&step.results));
        self.exchange_with_spills(&read, |spilled, temporary| (spilled, temporary))?;
        let typed = |named: &[(Port, u32)]| -> Result<SmallVec<[Typed; 3]>> {
            named.iter().map(|&(port, number)| self.register(self.code.class(port), number, port.ty)).collect()
        };
        let (operands, results) = (typed(&read)?, typed(&written)?);
        match step.action {
            Action::Sequence(role) => self.sequence(Request::new(role, &operands, &step.immediates, &results))?,
            Action::Op(op) => self.push(Instruction {
                op,
                operands,
                immediates: step.immediates.clone(),
                results: results[..].into(),
            }),
            Action::Copy | Action::Forget => {}
        }
        self.exchange_with_spills(&written, |spilled, temporary| (temporary, spilled))
    }

    /// The port's first register. A spilled variable borrows temporaries for the step.
    fn number_in_step(&self, port: Port, borrowed: &mut Vec<Variable>) -> u32 {
        let (code, number) = (self.code, self.assignment.number(self.code, port.first));
        if number < FIRST_SPILLED {
            return number;
        }
        let (variable, file) = (code.units[port.first].variable, code.file(port.first));
        borrowed.extend((!borrowed.contains(&variable)).then_some(variable));
        let earlier = borrowed.iter().take_while(|&&other| other != variable).map(|&other| &code.variables[other]);
        let taken = earlier.filter(|it| code.file(it.first) == file).map(|it| it.span.next_multiple_of(MAX_ALIGNMENT));
        self.assignment.spills[file].temporaries.start + taken.sum::<u32>() + code.offset(port.first)
    }

    fn exchange_with_spills(&mut self, named: &[(Port, u32)], direction: fn(u32, u32) -> (u32, u32)) -> Result<()> {
        for (unit, temporary) in named.iter().flat_map(|&(port, first)| port.units().zip(first..)) {
            let number = self.assignment.number(self.code, unit);
            if number >= FIRST_SPILLED && self.code.is_tracked(unit) {
                let (from, to) = direction(number, temporary);
                self.move_unit(self.code.file(unit), from, to)?;
            }
        }
        Ok(())
    }

    fn copy(&mut self, step: &Step, file: RegisterClassId) -> Result<()> {
        let number = |unit| self.assignment.number(self.code, unit);
        let pairs = step.pairs().filter(|&(_, to)| self.code.file(to) == file);
        let mut moves = in_order(pairs.map(|(from, to)| (number(from), number(to)))).into_iter().peekable();
        while let Some(first) = moves.next() {
            if moves.next_if(|&second| self.try_double_move(file, first, second)).is_some() {
                continue;
            }
            match first {
                Move::Copy { from, to } => self.move_unit(file, from, to)?,
                Move::Swap(a, b) if a.max(b) < FIRST_SPILLED => {
                    let both = [self.register(file, a, Type::I32)?, self.register(file, b, Type::I32)?];
                    self.sequence(Request::new(SequenceRole::Swap, &both, &[], &both))?;
                }
                Move::Swap(a, b) => {
                    let aside = self.assignment.spills[file].temporaries.start + 1;
                    [(a, aside), (b, a), (aside, b)]
                        .into_iter()
                        .try_for_each(|(from, to)| self.move_unit(file, from, to))?;
                }
            }
        }
        Ok(())
    }

    fn try_double_move(&mut self, file: RegisterClassId, first: Move, second: Move) -> bool {
        let (Move::Copy { from, to }, Move::Copy { from: next_from, to: next_to }) = (first, second) else {
            return false;
        };
        let alignment = self.description.alignment(file, 2).max(2);
        let are_halves = (next_from, next_to) == (from + 1, to + 1) && from % alignment == 0 && to % alignment == 0;
        match [from, to].map(|number| self.register(file, number, Type::I64)) {
            [Ok(from), Ok(to)] if are_halves => {
                self.sequence(Request::new(SequenceRole::Copy, &[from], &[], &[to])).is_ok()
            }
            _ => false,
        }
    }

    fn move_unit(&mut self, file: RegisterClassId, from: u32, to: u32) -> Result<()> {
        let word = |number| self.register(file, number, Type::I32);
        match (from.checked_sub(FIRST_SPILLED), to.checked_sub(FIRST_SPILLED)) {
            (None, None) => self.sequence(Request::new(SequenceRole::Copy, &[word(from)?], &[], &[word(to)?])),
            (None, Some(slot)) => self.access_spill(file, slot, &[word(from)?], &[]),
            (Some(slot), None) => self.access_spill(file, slot, &[], &[word(to)?]),
            (Some(_), Some(_)) => {
                let temporary = self.assignment.spills[file].temporaries.start;
                self.move_unit(file, from, temporary).and_then(|()| self.move_unit(file, temporary, to))
            }
        }
    }

    /// Stores `stored`, or loads `loaded`.
    fn access_spill(&mut self, file: RegisterClassId, slot: u32, stored: &[Typed], loaded: &[Typed]) -> Result<()> {
        let lanes = self.description.wave_size().unwrap_or(1);
        let Some(&carrier) = self.assignment.spills[file].carriers.get((slot / lanes) as usize) else {
            let offset = [Datum::Int((self.spill_area + 4 * u64::from(slot)).into())];
            let role = if loaded.is_empty() { SequenceRole::SpillToScratch } else { SequenceRole::ReloadFromScratch };
            return self.sequence(Request::new(role, stored, &offset, loaded));
        };
        let (carrier, lane) = ((carrier, Type::I32), [Datum::from(slot % lanes)]);
        match stored {
            &[value] => self.sequence(Request::new(SequenceRole::SpillToLane, &[carrier, value], &lane, &[carrier])),
            _ => self.sequence(Request::new(SequenceRole::ReloadFromLane, &[carrier], &lane, loaded)),
        }
    }
}
