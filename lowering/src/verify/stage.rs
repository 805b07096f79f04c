//! What each stage has taken out of a program and put into it: ops, types, branches and places.
//!
//! Needs a function whose form is checked. Whether the places compute the right thing is for the allocator's checker.

use tdgen::model::{CoreOp, ImmediateKind, Op, Type};

use super::{Verifier, require};
use crate::ir::{BlockData, CallPlaces, Inst, Location, Place, Terminator, Value};
use crate::stages::structure;
use crate::{Result, Stage};

impl Verifier<'_> {
    pub(super) fn check_stage(&self) -> Result<()> {
        let function = self.function;
        if self.stage >= Stage::Legalize && !function.is_declaration() {
            self.check_convention(CallPlaces::new(self.description, &function.signature), &function.location)?;
        }
        if self.stage == Stage::Structure && structure::is_wanted(self.description) && !function.is_declaration() {
            structure::check(function)?;
        }
        for block in function.blocks.values() {
            self.check_held(&block.parameters, &block.location)?;
            self.check_branch(block)?;
            for inst in &block.insts {
                self.check_op(inst)?;
                self.check_places(inst)?;
            }
        }
        Ok(())
    }

    fn check_convention(&self, places: Option<CallPlaces>, location: &Location) -> Result<()> {
        require(places.is_some() || self.description.values().is_some(), location, || {
            format!("after `{}`, the calling convention must hold each parameter and result", self.stage)
        })
    }

    fn check_held(&self, values: &[Value], location: &Location) -> Result<()> {
        let is_held = |ty: Type| ty == Type::I1 || self.description.holds(ty);
        values.iter().map(|&value| self.function.values[value]).try_for_each(|ty| {
            require(self.stage < Stage::Legalize || is_held(ty), location, || {
                format!("no register holds `{}`, so it cannot follow `legalize`", self.description.type_name(ty))
            })
        })
    }

    fn check_op(&self, inst: &Inst) -> Result<()> {
        let description = self.description;
        require(
            may_follow(&description.ops[inst.op], self.stage)
                || self.stage == Stage::Allocate
                    && description.execution_mask().is_some()
                    && description.is(inst.op, CoreOp::Placeholder)
                || description.is_given(inst.op),
            &inst.location,
            || format!("`{}` cannot be in a program after `{}`", description.op_name(inst.op), self.stage),
        )?;
        if self.stage >= Stage::Legalize && inst.is_call(description) {
            self.check_convention(CallPlaces::of_call(description, self.function, inst), &inst.location)?;
        }
        let is_mark = description.is(inst.op, CoreOp::PointerTo);
        self.check_held(if is_mark { &[] } else { &inst.results }, &inst.location)
    }

    fn check_branch(&self, block: &BlockData) -> Result<()> {
        let is_branch = |inst: &&Inst| self.description.ops[inst.op].is_branch();
        let mut others = &block.insts[..];
        let has_branches = self.stage >= Stage::Select && self.description.values().is_none();
        if let (Terminator::Branch(condition, _), true) = (&block.terminator, has_branches) {
            let gives_it = block.insts.last().filter(is_branch).is_some_and(|last| last.results[..] == [*condition]);
            require(gives_it, &block.location, || {
                "after `select`, a condition must come from a branch instruction right before its use".into()
            })?;
            others = &others[..others.len() - 1];
        }
        others.iter().find(is_branch).map_or(Ok(()), |stray| {
            require(false, &stray.location, || {
                "a branch instruction must give the condition that ends its block".into()
            })
        })
    }

    fn check_places(&self, inst: &Inst) -> Result<()> {
        let description = self.description;
        let op = &description.ops[inst.op];
        let wanted = match op.core {
            _ if self.stage < Stage::Allocate => 0,
            Some(CoreOp::Move) => 2,
            Some(CoreOp::Placeholder) if inst.places.is_empty() => 0,
            _ => inst.operands.len() + inst.results.len(),
        };
        let name = || description.op_name(inst.op);
        require(inst.places.len() == wanted, &inst.location, || {
            format!("after `{}`, this `{}` needs {wanted} places, but has {}", self.stage, name(), inst.places.len())
        })?;
        if op.core == Some(CoreOp::Move) {
            let fits = inst.places.iter().any(|place| place.register().is_some());
            return require(fits && !inst.places.contains(&Place::Nowhere), &inst.location, || {
                "a move needs two places, of which one is a register".into()
            });
        }
        if op.signature.variadic || !inst.makes_code(description) {
            return Ok(());
        }
        let values = inst.operands.iter().chain(if op.is_branch() { &[][..] } else { &inst.results });
        for ((port, &value), place) in op.signature.ports().zip(values).zip(&inst.places) {
            let class = description.port_class(port, self.function.values[value]);
            let held = place.register().map(|register| description.registers[register].class);
            require(held.is_some() && held == class, &inst.location, || {
                let class = class.map_or("its class", |class| &description.register_classes[class].name);
                format!("`{}` of `{}` must be in a register of `{class}`", port.name, name())
            })?;
        }
        Ok(())
    }
}

fn may_follow(op: &Op, stage: Stage) -> bool {
    use CoreOp::*;
    let has_label = op.signature.immediates.iter().any(|immediate| matches!(immediate.kind, ImmediateKind::Label));
    match op.core {
        Some(Call | CallIndirect | Assembly | Trap | Reserve) => true,
        Some(Poison | Alloca | StackArguments | StackSave | StackRestore) => stage < Stage::Finalize,
        Some(Slot | Address) => stage < Stage::Allocate,
        Some(Move | FrameSlot) => stage == Stage::Allocate,
        Some(Placeholder | UnwindFrame | UnwindSaved | UnwindRestored) => stage == Stage::Finalize,
        _ if has_label => op.is_branch() && stage >= Stage::Select,
        _ => op.asm.is_some() || stage < Stage::Select,
    }
}
