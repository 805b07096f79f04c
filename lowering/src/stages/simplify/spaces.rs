//! Gives each generic pointer the address space that it always points into, where there is one.
//!
//! Needs blocks in reverse postorder. Leaves a cast to the generic space only where a use needs that type.

use cranelift_entity::SecondaryMap;
use tdgen::Description;
use tdgen::model::{AddressSpace, CoreOp, Type};

use crate::ir::{Block, Editor, Function, Inst, Module, Terminator, Value};

pub(super) fn infer(description: &Description, function: &mut Function) {
    if !function.insts().any(|inst| description.is(inst.op, CoreOp::SpaceCast)) {
        return;
    }
    let (before, found) = (function.values.clone(), spaces(description, function));
    function.values.iter_mut().for_each(|(value, ty)| *ty = found[value].unwrap_or(*ty));
    let mut editor = Editor::new(description, function);
    for block in editor.function.blocks.keys() {
        for mut inst in editor.open(block) {
            editor.location = inst.location.clone();
            let result = inst.results.first().map(|&result| editor.ty(result));
            let op = description.ops[inst.op].core;
            for (at, operand) in inst.operands.iter_mut().enumerate() {
                let wanted = match (op, at) {
                    (Some(CoreOp::Ptradd | CoreOp::Freeze), 0) | (Some(CoreOp::Select), 1..) => result,
                    (Some(CoreOp::SpaceCast), _) if result == Some(editor.ty(*operand)) => None,
                    (Some(op), 0) if op.is_access() => None,
                    _ => Some(before[*operand]),
                };
                *operand = wanted.map_or(*operand, |ty| cast(&mut editor, *operand, ty));
            }
            editor.push(inst);
        }
        let mut terminator = std::mem::take(&mut editor.function.blocks[block].terminator);
        if let Terminator::Return(values) = &mut terminator {
            values.iter_mut().for_each(|value| *value = cast(&mut editor, *value, before[*value]));
        }
        for edge in terminator.edges_mut() {
            let types = editor.function.types(&editor.function.blocks[edge.block].parameters);
            edge.arguments.iter_mut().zip(types).for_each(|(value, ty)| *value = cast(&mut editor, *value, ty));
        }
        editor.function.blocks[block].terminator = terminator;
    }
    remove_idle_casts(description, function);
}

/// No generic pointer reaches constant memory. So if one still must, the module's constants go to global memory.
pub(super) fn settle_constants(description: &Description, module: &mut Module) {
    let (constant, global) = (AddressSpace::Constant.pointer(), AddressSpace::Global.pointer());
    let escapes = |function: &Function| {
        let is_cast = |inst: &&Inst| description.is(inst.op, CoreOp::SpaceCast);
        function.insts().filter(is_cast).any(|cast| function.values[cast.operands[0]] == constant)
    };
    if !module.functions.iter().any(escapes) {
        return;
    }
    let constants = module.globals.iter_mut().filter(|it| it.space == AddressSpace::Constant);
    constants.for_each(|it| it.space = AddressSpace::Global);
    for function in &mut module.functions {
        let signature = function.signature.parameters.iter_mut().chain(&mut function.signature.results);
        signature.chain(function.values.values_mut()).filter(|ty| **ty == constant).for_each(|ty| *ty = global);
        if !function.is_declaration() {
            remove_idle_casts(description, function);
            infer(description, function);
        }
    }
}

fn cast(editor: &mut Editor, value: Value, ty: Type) -> Value {
    if editor.ty(value) == ty { value } else { editor.core(CoreOp::SpaceCast, &[value], &[], ty) }
}

fn remove_idle_casts(description: &Description, function: &mut Function) {
    let mut same = SecondaryMap::<Value, Option<Value>>::new();
    for inst in function.insts().filter(|inst| description.is(inst.op, CoreOp::SpaceCast)) {
        let (from, to) = (inst.operands[0], inst.results[0]);
        same[to] = (function.values[from] == function.values[to]).then(|| same[from].unwrap_or(from));
    }
    function.replace_uses(|value| same[value].unwrap_or(value));
    function.remove_unused(description);
}

/// The type that each pointer can have. Each starts open, takes the first space that reaches it, and is generic once
/// a second does.
fn spaces(description: &Description, function: &Function) -> SecondaryMap<Value, Option<Type>> {
    let mut flows = SecondaryMap::<Value, Vec<Value>>::new();
    let mut is_derived = SecondaryMap::<Value, bool>::new();
    let mut flow = |from: Value, to: Value| {
        if function.values[to] == Type::PTR && function.values[from].is_pointer() {
            flows[from].push(to);
            is_derived[to] = true;
        }
    };
    let mut poisons = Vec::new();
    for block in function.blocks.values() {
        for inst in &block.insts {
            match description.ops[inst.op].core {
                Some(CoreOp::SpaceCast | CoreOp::Ptradd | CoreOp::Select | CoreOp::Freeze) => {
                    inst.operands.iter().for_each(|&operand| flow(operand, inst.results[0]));
                }
                Some(CoreOp::Poison) => poisons.push(inst.results[0]),
                _ => {}
            }
        }
        for edge in block.terminator.edges().iter().filter(|edge| edge.block != Block::ENTRY) {
            edge.arguments.iter().zip(&function.blocks[edge.block].parameters).for_each(|(&from, &to)| flow(from, to));
        }
    }
    poisons.into_iter().for_each(|poison| is_derived[poison] = true);
    let sources = function.values.iter().filter(|&(value, ty)| ty.is_pointer() && !is_derived[value]);
    let mut pending: Vec<(Value, Type)> = sources.map(|(value, &ty)| (value, ty)).collect();
    let mut found = SecondaryMap::<Value, Option<Type>>::new();
    while let Some((value, ty)) = pending.pop() {
        let joined = if found[value].is_none_or(|known| known == ty) { ty } else { Type::PTR };
        if found[value].replace(joined) != Some(joined) {
            pending.extend(flows[value].iter().map(|&next| (next, joined)));
        }
    }
    found
}
