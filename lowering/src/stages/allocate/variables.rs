//! Which values need a register, of what class and width, and where each can be had when it is in none.
//!
//! A view is not a variable of its own: its uses are uses of the value that it views.

use cranelift_entity::SecondaryMap;
use tdgen::Description;
use tdgen::model::{CoreOp, Op, Port, RegisterClassId, SequenceRole};

use crate::ir::{Block, CallPlaces, Function, Inst, Location, Place, Terminator, Value};
use crate::{Error, Result};

#[derive(Clone)]
pub enum Backing {
    /// A spill slot, once it has been stored there.
    Slot,
    /// The caller's stack.
    Incoming(u32),
    /// Its instruction. A cheap one is no larger than a copy, so it takes the place of one.
    Recompute { inst: Box<Inst>, cheap: bool },
}

#[derive(Clone)]
pub struct Variable {
    pub class: RegisterClassId,
    /// Of the widest type that it is viewed as.
    pub bits: u32,
    pub backing: Backing,
}

#[derive(Clone, Default)]
enum Role {
    /// A branch's condition.
    #[default]
    Unplaced,
    Poison,
    Flags(RegisterClassId),
    ViewOf(Value),
    Variable(Variable),
}

pub struct Variables(SecondaryMap<Value, Role>);

impl std::ops::Index<Value> for Variables {
    type Output = Variable;

    fn index(&self, variable: Value) -> &Variable {
        match &self.0[variable] {
            Role::Variable(variable) => variable,
            _ => unreachable!("only what `Variables::of` gives is an index"),
        }
    }
}

impl Variables {
    /// Needs each block after its dominators. Refuses a program that `select` could not have left.
    pub fn new(description: &Description, function: &Function, boundary: &CallPlaces) -> Result<Variables> {
        let mut finder = Finder { description, function, variables: Variables(function.value_map()) };
        for block in function.blocks.values() {
            for &parameter in &block.parameters {
                finder.define(parameter, None, Backing::Slot, &block.location)?;
            }
            block.insts.iter().try_for_each(|inst| finder.visit(inst))?;
            let passed = block.terminator.uses().skip(matches!(block.terminator, Terminator::Branch(..)).into());
            passed.into_iter().try_for_each(|value| finder.expect_class(value, None, &block.location))?;
        }
        let mut variables = finder.variables;
        for (&parameter, place) in function.blocks[Block::ENTRY].parameters.iter().zip(&boundary.parameters) {
            if let (Role::Variable(variable), Place::Incoming(offset)) = (&mut variables.0[parameter], place) {
                variable.backing = Backing::Incoming(*offset);
            }
        }
        Ok(variables)
    }

    /// The variable that a use of `value` reads. `None` for poison, flags and conditions.
    pub fn of(&self, value: Value) -> Option<Value> {
        match self.0[value] {
            Role::ViewOf(variable) => Some(variable),
            Role::Variable(_) => Some(value),
            Role::Unplaced | Role::Poison | Role::Flags(_) => None,
        }
    }

    pub fn is_variable(&self, value: Value) -> bool {
        self.of(value) == Some(value)
    }

    pub fn is_poison(&self, value: Value) -> bool {
        matches!(self.0[value], Role::Poison)
    }

    pub fn is_cheap(&self, variable: Value) -> bool {
        matches!(self[variable].backing, Backing::Recompute { cheap: true, .. })
    }

    /// As `of`, for a use that needs a copy of its own: a cheap constant is computed there, and not read.
    pub fn copied(&self, value: Value) -> Option<Value> {
        self.of(value).filter(|&variable| !self.is_cheap(variable))
    }
}

/// Whether the instruction only gives a name to a register that it does not write.
pub fn is_alias(op: &Op) -> bool {
    op.is_view() || op.core == Some(CoreOp::Poison)
}

/// Whether the instruction gives the same result wherever it runs, and does nothing else.
pub fn is_constant(description: &Description, inst: &Inst) -> bool {
    let op = &description.ops[inst.op];
    inst.operands.is_empty() && inst.results.len() == 1 && op.effects.is_pure() && !op.is_branch()
}

struct Finder<'a> {
    description: &'a Description,
    function: &'a Function,
    variables: Variables,
}

impl Finder<'_> {
    fn visit(&mut self, inst: &Inst) -> Result<()> {
        use CoreOp::*;
        let op = &self.description.ops[inst.op];
        let kept =
            [Call, CallIndirect, Assembly, Trap, FrameSlot, Alloca, StackArguments, StackSave, StackRestore, Poison];
        if op.asm.is_none() && !op.core.is_some_and(|core| kept.contains(&core)) {
            let name = self.description.op_name(inst.op);
            return Err(Error::new(&inst.location, format!("`{name}` is not an instruction, so it has no registers")));
        }
        for (at, &operand) in inst.operands.iter().enumerate() {
            self.expect_class(operand, op.signature.operands.get(at), &inst.location)?;
        }
        match (&inst.operands[..], &inst.results[..]) {
            (_, [_]) if op.is_branch() => {}
            _ if op.is_branch() => return Err(Error::new(&inst.location, "a branch can give only its condition")),
            (_, &[result]) if op.core == Some(Poison) => self.variables.0[result] = Role::Poison,
            (&[operand], &[result]) if op.is_view() => self.view(operand, result),
            (_, results) => {
                for (at, &result) in results.iter().enumerate() {
                    self.define(result, op.signature.results.get(at), self.backing(inst), &inst.location)?;
                }
            }
        }
        Ok(())
    }

    fn view(&mut self, operand: Value, result: Value) {
        let Some(viewed) = self.variables.of(operand) else {
            return self.variables.0[result] = self.variables.0[operand].clone();
        };
        if let Role::Variable(variable) = &mut self.variables.0[viewed] {
            variable.bits = variable.bits.max(self.function.values[result].size());
        }
        self.variables.0[result] = Role::ViewOf(viewed);
    }

    fn backing(&self, inst: &Inst) -> Backing {
        if !is_constant(self.description, inst) {
            return Backing::Slot;
        }
        let ops = &self.description.ops;
        let copy = self.description.sequences.iter().find(|sequence| sequence.role == SequenceRole::Copy);
        let copy_size = copy.map_or(0, |copy| copy.steps.iter().map(|step| ops[step.op].size).sum());
        Backing::Recompute { inst: Box::new(inst.clone()), cheap: ops[inst.op].size <= copy_size }
    }

    fn define(&mut self, value: Value, port: Option<&Port>, backing: Backing, location: &Location) -> Result<()> {
        let class = self.class(value, port, location)?;
        self.variables.0[value] = match self.description.register_classes[class].copyable {
            true => Role::Variable(Variable { class, bits: self.function.values[value].size(), backing }),
            false => Role::Flags(class),
        };
        Ok(())
    }

    fn class(&self, value: Value, port: Option<&Port>, location: &Location) -> Result<RegisterClassId> {
        let ty = self.function.values[value];
        port.and_then(|port| port.class).or_else(|| self.description.default_class(ty)).ok_or_else(|| {
            Error::new(location, format!("no register holds a value of type `{}`", self.description.type_name(ty)))
        })
    }

    fn expect_class(&self, value: Value, port: Option<&Port>, location: &Location) -> Result<()> {
        let wanted = self.class(value, port, location)?;
        let fits = match (&self.variables.0[value], self.variables.of(value)) {
            (_, Some(variable)) => self.variables[variable].class == wanted,
            (Role::Flags(class), _) => *class == wanted && port.is_some(),
            (role, _) => matches!(role, Role::Poison),
        };
        let name = &self.description.register_classes[wanted].name;
        fits.then_some(()).ok_or_else(|| Error::new(location, format!("a value is not in `{name}`, where it is read")))
    }
}
