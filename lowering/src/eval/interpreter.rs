//! What both ways of running share: the linked program, single ops, callees, the limits, and messages.

use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use itertools::Itertools;
use tdgen::Description;
use tdgen::model::{AddressSpace, CoreOp};
use tdgen::semantics::{Concrete, Fault, Poison, Routine, Values};

use super::memory::{Kind, UNWRITTEN};
use super::registers::{CLOBBERED, Registers};
use super::world::ProgramWorld;
use crate::invoke::CALLER;
use crate::ir::{Block, BlockData, Function, Global, Inst, Location, Mark, Module};
use crate::{Error, Program, Result, Stage};

pub const MAX_DEPTH: u32 = 10_000;
/// The marks below are `UNWRITTEN` and `CLOBBERED`. Each further one is an instruction's.
const FIRST_MARK: u32 = 2;
const MAX_NOTES: usize = 4;

pub struct Interpreter<'a> {
    pub description: &'a Description,
    pub stage: Stage,
    /// Those with a body.
    pub functions: Vec<&'a Function>,
    pub world: ProgramWorld,
    pub registers: Registers,
    /// Every instruction, with its routine once it has run. Its position is its number.
    insts: Vec<(&'a Inst, Option<Routine>)>,
    /// For each function, the number of each block's first instruction.
    first_insts: Vec<SecondaryMap<Block, usize>>,
    step_limit: u64,
    steps: u64,
    depth: u32,
}

pub enum Callee {
    Defined(usize),
    Library(Arc<str>),
}

impl<'a> Interpreter<'a> {
    pub fn new(
        description: &'a Description,
        program: &'a Program,
        caller: &'a Module,
        step_limit: u64,
    ) -> Result<Self> {
        let mut interpreter = Interpreter {
            description,
            stage: program.stage,
            functions: Vec::new(),
            world: ProgramWorld::new(),
            registers: Registers::new(description),
            insts: Vec::new(),
            first_insts: Vec::new(),
            step_limit,
            steps: 0,
            depth: 0,
        };
        for module in [caller, &program.module] {
            for global in &module.globals {
                interpreter.add_global(global).map_err(|fault| interpreter.explain(fault, &global.location))?;
            }
            for function in module.functions.iter().filter(|function| !function.is_declaration()) {
                interpreter.add_function(function).map_err(|fault| interpreter.explain(fault, &function.location))?;
            }
        }
        for global in program.module.globals.iter().sorted_by_key(|global| !global.linkage.has(Mark::Alias)) {
            interpreter.relocate(global).map_err(|fault| interpreter.explain(fault, &global.location))?;
        }
        Ok(interpreter)
    }

    fn add_global(&mut self, global: &Global) -> Result<(), Fault> {
        let Some(contents) = global.contents.as_ref().filter(|_| global.space != AddressSpace::Workgroup) else {
            return Ok(());
        };
        let kind = if global.constant { Kind::Constant } else { Kind::Global };
        let address = self.world.memory.allocate_with(kind(global.name.clone()), global.size, contents)?;
        self.world.symbols.insert(global.name.clone(), address);
        Ok(())
    }

    fn relocate(&mut self, global: &Global) -> Result<(), Fault> {
        for relocation in &global.relocations {
            let origin = relocation.origin.as_ref().map_or(Ok(0), |origin| self.world.symbol(origin))?;
            let address =
                self.world.symbol(&relocation.symbol)?.wrapping_add_signed(relocation.addend).wrapping_sub(origin);
            if global.linkage.has(Mark::Alias) {
                self.world.symbols.insert(global.name.clone(), address);
            } else {
                let start = self.world.symbol(&global.name)? + relocation.offset;
                self.world.memory.initialize(start, &address.to_le_bytes()[..relocation.bytes.into()])?;
            }
        }
        Ok(())
    }

    fn add_function(&mut self, function: &'a Function) -> Result<(), Fault> {
        let address = self.world.memory.allocate(Kind::Code(self.functions.len()), 0)?;
        self.world.symbols.insert(function.name.clone(), address);
        self.functions.push(function);
        let mut first_insts = SecondaryMap::new();
        for (id, block) in &function.blocks {
            first_insts[id] = self.insts.len();
            self.insts.extend(block.insts.iter().map(|inst| (inst, None)));
        }
        self.first_insts.push(first_insts);
        Ok(())
    }

    pub fn caller(&self) -> Result<usize> {
        let found = self.functions.iter().position(|function| &*function.name == CALLER);
        found.ok_or_else(|| Error::new(&Location::UNKNOWN, "the invocation has no caller"))
    }

    /// Counts a block's steps, and gives each of its instructions with its number.
    pub fn enter(&mut self, function: usize, id: Block) -> Result<impl Iterator<Item = (usize, &'a Inst)> + use<'a>> {
        self.count_steps(&self.functions[function].blocks[id], 1)?;
        Ok(self.numbered(function, id))
    }

    pub fn numbered(&self, function: usize, id: Block) -> impl Iterator<Item = (usize, &'a Inst)> + use<'a> {
        (self.first_insts[function][id]..).zip(&self.functions[function].blocks[id].insts)
    }

    pub fn count_steps(&mut self, block: &BlockData, times: u64) -> Result<()> {
        self.steps += times * (block.insts.len() as u64 + 1);
        if self.steps > self.step_limit {
            let message = format!("the program has not ended after {} steps", self.step_limit);
            return Err(Error::new(&block.location, message).with_note("`--steps` raises the limit"));
        }
        Ok(())
    }

    pub fn execute(&mut self, function: &Function, number: usize, operands: Vec<Concrete>) -> Result<Values> {
        self.with_routine(function, number, |routine, world| routine.run(world, operands))
    }

    /// Gives `run` the routine of the instruction with this number.
    pub fn with_routine<T>(
        &mut self,
        function: &Function,
        number: usize,
        run: impl FnOnce(&Routine, &mut ProgramWorld) -> Result<T, Fault>,
    ) -> Result<T> {
        let (inst, routine) = &mut self.insts[number];
        let inst = *inst;
        self.world.mark = Poison(FIRST_MARK + number as u32);
        let routine = match routine {
            Some(routine) => Ok(routine),
            None => {
                let (operands, results) = (function.types(&inst.operands), function.types(&inst.results));
                Routine::new(self.description, inst.op, &operands, &inst.immediates, &results)
                    .map(|it| routine.insert(it))
            }
        };
        let results = routine.and_then(|routine| run(routine, &mut self.world));
        results.map_err(|fault| {
            let mut error = self.explain(fault, &inst.location);
            let Some(workgroup) = &self.world.workgroup else { return error };
            let earlier = workgroup.raced_with.map(|Poison(mark)| self.insts[(mark - FIRST_MARK) as usize].0);
            error.notes.extend(earlier.map(|inst| ("that access is here".into(), inst.location.clone())));
            error.with_note(format!("in {}", workgroup.running()))
        })
    }

    /// `address` is the operand of a `call_indirect`.
    pub fn callee(&mut self, call: &Inst, address: Option<Concrete>) -> Result<Callee, Fault> {
        if self.description.is(call.op, CoreOp::Assembly) {
            return Err(Fault::Unknown("the interpreter cannot run inline assembly".into()));
        }
        let address = match (call.immediates.first().and_then(|name| name.text()), address) {
            (Some(name), _) => self.world.symbol(name)?,
            (None, address) => address.map_or(Ok(0), |address| address.defined("a callee"))? as u64,
        };
        match self.world.memory.starting_at(address) {
            Some((Kind::Code(function), _)) => Ok(Callee::Defined(*function)),
            Some((Kind::Extern(name), _)) => Ok(Callee::Library(name.clone())),
            _ => Err(Fault::Undefined(format!("a call of {address:#x}, which is no function"))),
        }
    }

    pub fn check_call(&self, caller: &Function, call: &Inst, callee: usize, is_too_deep: bool) -> Result<()> {
        let callee = self.functions[callee];
        let arguments = &call.operands[self.description.ops[call.op].signature.operands.len()..];
        let signature = &callee.signature;
        if caller.types(arguments)[..] != signature.parameters || caller.types(&call.results)[..] != signature.results {
            return Err(Error::new(
                &call.location,
                format!("`{}` is called with other types than its own", callee.name),
            ));
        }
        if is_too_deep {
            return Err(Error::new(&call.location, format!("calls are nested more than {MAX_DEPTH} deep")));
        }
        Ok(())
    }

    /// Runs `body` as the function that `call` calls, in a frame of its own.
    pub fn nest<T>(
        &mut self,
        caller: &Function,
        call: &Inst,
        callee: usize,
        body: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.check_call(caller, call, callee, self.depth == MAX_DEPTH)?;
        let frame = std::mem::take(&mut self.world.frame);
        self.depth += 1;
        let result = body(self);
        self.depth -= 1;
        self.world.leave(frame);
        result.map_err(|mut error| {
            let is_new = error.location != call.location && error.notes.iter().all(|(_, at)| *at != call.location);
            if self.depth > 0 && is_new && error.notes.len() < MAX_NOTES {
                error.notes.push(("called from here".into(), call.location.clone()));
            }
            error
        })
    }

    pub fn explain(&self, fault: Fault, location: &Location) -> Error {
        let (role, poison) = match fault {
            Fault::Undefined(message) | Fault::Unknown(message) => return Error::new(location, message),
            Fault::Poisoned(role, poison) => (role, poison),
        };
        let mut error = Error::new(location, format!("poison is used as {role}"));
        error.notes.push(match poison {
            UNWRITTEN => ("it comes from memory that nothing has written".into(), Location::UNKNOWN),
            CLOBBERED => ("it comes from a register that a call has overwritten".into(), Location::UNKNOWN),
            Poison(mark) => {
                let (inst, _) = self.insts[(mark - FIRST_MARK) as usize];
                (format!("it comes from this `{}`", self.description.op_name(inst.op)), inst.location.clone())
            }
        });
        error
    }
}

pub fn unreachable(location: &Location) -> Error {
    Error::new(location, "the program reached a place that it says is unreachable")
}
