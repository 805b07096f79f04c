//! Lowers the dialects above a given one: each op becomes its meaning, and each type what represents it.
//!
//! The highest goes first. Before a dialect goes, the rules that match its ops get their turn.

use cranelift_entity::{EntitySet, SecondaryMap};
use tdgen::Description;
use tdgen::model::{Builder, CoreOp, Datum, DialectId, Environment, IllTyped, OpId, Scalar, Type};

use super::dialect_rules::DialectRules;
use crate::ir::{Argument, Editor, Function, Inst, Module, Value};
use crate::pipeline::each_function;
use crate::{Error, Hooks, Result};

/// Meanings may use each other, so one op could otherwise unfold without any useful bound.
const MAX_EXPANSION: usize = 1 << 20;

/// Leaves only `to` and the dialects that it imports.
pub fn lower_dialects(description: &Description, module: &mut Module, to: DialectId) -> Result<()> {
    lower_all(description, module, to, false, &Hooks::default())
}

/// Leaves `core`, and the target's pure instructions: selection need not find its way back from a long meaning.
pub(super) fn lower_to_target(description: &Description, module: &mut Module, hooks: &Hooks) -> Result<()> {
    lower_all(description, module, description.ops[description.core(CoreOp::Const)].dialect, true, hooks)
}

fn lower_all(
    description: &Description,
    module: &mut Module,
    to: DialectId,
    keeps_instructions: bool,
    hooks: &Hooks,
) -> Result<()> {
    let mut kept = EntitySet::new();
    let mut pending = vec![to, description.ops[description.core(CoreOp::Const)].dialect];
    while let Some(dialect) = pending.pop() {
        if kept.insert(dialect) {
            pending.extend(&description.dialects[dialect].imports);
        }
    }
    if let Some(rules) = DialectRules::new(description, hooks) {
        let ruled: Vec<DialectId> = rules.dialects().filter(|&dialect| !kept.contains(dialect)).collect();
        for highest in ruled.into_iter().rev() {
            let mut left = kept.clone();
            description.dialects.keys().take_while(|&it| it <= highest).for_each(|it| _ = left.insert(it));
            each_function(module, |function| {
                lower(description, function, &left, keeps_instructions).map(|()| rules.apply(function, hooks))
            })?;
        }
    }
    module.functions.iter_mut().try_for_each(|function| lower(description, function, &kept, keeps_instructions))
}

fn lower(
    description: &Description,
    function: &mut Function,
    kept: &EntitySet<DialectId>,
    keeps_instructions: bool,
) -> Result<()> {
    let mut lowerer = Lowerer {
        editor: Editor::new(description, function),
        kept,
        keeps_instructions,
        replaced: SecondaryMap::new(),
        room: 0,
    };
    for block in lowerer.editor.function.blocks.keys() {
        for inst in lowerer.editor.open(block) {
            (lowerer.editor.location, lowerer.room) = (inst.location.clone(), MAX_EXPANSION);
            let op = inst.op;
            lowerer.inst(inst).map_err(|_| {
                let message = format!("cannot lower `{}` by its meaning", description.op_name(op));
                let note =
                    format!("it needs a `means` that holds at these types and unfolds to at most {MAX_EXPANSION} ops");
                Error::new(&lowerer.editor.location, message).with_note(note)
            })?;
        }
    }
    let replaced = lowerer.replaced;
    function.forward_uses(&replaced);

    let Function { values, signature, source_arguments, source_results, .. } = function;
    let declared = source_arguments.iter_mut().chain(source_results).filter_map(|argument| match argument {
        Argument::Value(ty) | Argument::Buffer { element: ty, .. } | Argument::Descriptor { element: ty, .. } => {
            Some(ty)
        }
        Argument::Opaque => None,
    });
    for ty in values.values_mut().chain(&mut signature.parameters).chain(&mut signature.results).chain(declared) {
        *ty = represented(description, kept, *ty);
    }
    Ok(())
}

fn represented(description: &Description, kept: &EntitySet<DialectId>, ty: Type) -> Type {
    match (ty.element, description.representation(ty)) {
        (Scalar::Custom(custom), Some(lower)) if !kept.contains(description.types[custom.def].dialect) => {
            represented(description, kept, lower)
        }
        _ => ty,
    }
}

struct Lowerer<'a> {
    editor: Editor<'a>,
    kept: &'a EntitySet<DialectId>,
    keeps_instructions: bool,
    replaced: SecondaryMap<Value, Option<Value>>,
    room: usize,
}

impl Lowerer<'_> {
    /// Whether it is an instruction that the stages before `select` can treat as any other pure op.
    fn can_stay(&self, inst: &Inst) -> bool {
        let description = self.editor.description;
        let op = &description.ops[inst.op];
        let is_whole = |&value: &Value| {
            let ty = self.editor.ty(value);
            ty.bits() > 1 && description.layout(ty).is_some_and(|layout| layout.part == ty)
        };
        op.asm.is_some()
            && description.is_available(inst.op)
            && op.effects.is_pure()
            && op.forms.original.is_none()
            && inst.results.len() == 1
            && inst.operands.iter().chain(&inst.results).all(is_whole)
    }

    fn inst(&mut self, inst: Inst) -> Result<(), IllTyped> {
        let description = self.editor.description;
        let op = &description.ops[inst.op];
        self.room = self.room.checked_sub(1).ok_or(IllTyped)?;
        let lowered = |value: Value| represented(description, self.kept, self.editor.ty(value));
        let results = match (op.core, &inst.operands[..], &inst.results[..]) {
            (Some(CoreOp::Wrap | CoreOp::Unwrap), &[from], &[to]) if lowered(from) == lowered(to) => [from].into(),
            _ if self.kept.contains(op.dialect) || self.keeps_instructions && self.can_stay(&inst) => {
                self.editor.push(inst);
                return Ok(());
            }
            _ => {
                let statics = self.editor.function.bind(description, &inst).ok_or(IllTyped)?;
                let meaning = op.meaning_at(description, &statics).ok_or(IllTyped)?;
                meaning.instantiate(description, Environment::new(statics, &inst.operands), self)?
            }
        };
        inst.results.iter().zip(results).for_each(|(&result, value)| self.replaced[result] = Some(value));
        Ok(())
    }
}

impl Builder for Lowerer<'_> {
    type Value = Value;
    type Error = IllTyped;

    fn build(
        &mut self,
        op: OpId,
        operands: &[Value],
        immediates: &[Datum],
        ty: Option<Type>,
    ) -> Result<Option<Value>, IllTyped> {
        let inst = self.editor.function.make_inst(op, operands, immediates, ty.as_slice(), &self.editor.location);
        self.editor.function.bind(self.editor.description, &inst).ok_or(IllTyped)?;
        let result = inst.results.first().copied();
        self.inst(inst).map(|()| result)
    }
}
