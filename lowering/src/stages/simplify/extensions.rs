//! Moves the extension of a narrow block parameter to the loads and constants that it comes from, where it is free.

use cranelift_entity::{EntitySet, SecondaryMap};
use tdgen::Description;
use tdgen::model::{CoreOp, Type};

use crate::ir::{Block, Editor, Function, Inst, Value};

const WIDE: Type = Type::I32;

fn needs_zeros(description: &Description, inst: &Inst) -> bool {
    use CoreOp::*;
    matches!(description.ops[inst.op].core, Some(Zext | Eq | Ne | Ult | Ule))
}

pub(super) fn run(description: &Description, function: &mut Function) {
    let mut wide = SecondaryMap::<Value, Option<Value>>::new();
    let chosen = choose(description, function);
    if chosen.is_empty() {
        return;
    }
    chosen.into_iter().for_each(|parameter| wide[parameter] = Some(function.values.push(WIDE)));
    let parameters: Vec<Vec<Value>> = function.blocks.values().map(|block| block.parameters.clone()).collect();
    let mut editor = Editor::new(description, function);
    let extend = |editor: &mut Editor, value: Value| {
        wide[value].unwrap_or_else(|| editor.core(CoreOp::Zext, &[value], &[], WIDE))
    };
    for block in editor.function.blocks.keys() {
        let insts = editor.open(block);
        for (at, &narrow) in parameters[block.as_u32() as usize].iter().enumerate() {
            let Some(parameter) = wide[narrow] else { continue };
            editor.function.blocks[block].parameters[at] = parameter;
            editor.define(narrow, CoreOp::Trunc, &[parameter]);
        }
        for mut inst in insts {
            if needs_zeros(description, &inst) && inst.operands.iter().any(|&operand| wide[operand].is_some()) {
                inst.operands = inst.operands.iter().map(|&operand| extend(&mut editor, operand)).collect();
                match editor.ty(inst.results[0]).bits() {
                    _ if inst.operands.len() > 1 => {}
                    32 => inst.op = description.core(CoreOp::Bitcast),
                    ..32 => inst.op = description.core(CoreOp::Trunc),
                    _ => {}
                }
            }
            editor.push(inst);
        }
        let mut terminator = editor.function.blocks[block].terminator.clone();
        for edge in terminator.edges_mut() {
            let passed = edge.arguments.iter_mut().zip(&parameters[edge.block.as_u32() as usize]);
            passed
                .filter(|(_, to)| wide[**to].is_some())
                .for_each(|(argument, _)| *argument = extend(&mut editor, *argument));
        }
        editor.function.blocks[block].terminator = terminator;
    }
}

/// The parameters that something extends or compares, and those that feed them, unless a computed value does.
fn choose(description: &Description, function: &Function) -> Vec<Value> {
    let is_narrow = |value: Value| [8, 16].into_iter().any(|bits| Type::int(bits) == Some(function.values[value]));
    let (mut inputs, mut fed) = (SecondaryMap::<Value, Vec<Value>>::new(), SecondaryMap::<Value, Vec<Value>>::new());
    for edge in function.blocks.values().flat_map(|block| block.terminator.edges()) {
        let passed = edge.arguments.iter().zip(&function.blocks[edge.block].parameters);
        for (&argument, &parameter) in passed.filter(|(argument, _)| is_narrow(**argument)) {
            inputs[parameter].push(argument);
            fed[argument].push(parameter);
        }
    }
    let is_free =
        |inst: &Inst| matches!(description.ops[inst.op].core, Some(CoreOp::Load | CoreOp::Const | CoreOp::Poison));
    let computed = function.insts().filter(|inst| !is_free(inst)).flat_map(|inst| &inst.results);
    let mut pending: Vec<Value> = computed.chain(&function.blocks[Block::ENTRY].parameters).copied().collect();
    let mut settled = EntitySet::new();
    while let Some(value) = pending.pop() {
        pending.extend(fed[value].iter().filter(|&&parameter| settled.insert(parameter)));
    }
    pending.extend(function.insts().filter(|inst| needs_zeros(description, inst)).flat_map(|inst| &inst.operands));
    let mut chosen = Vec::new();
    while let Some(value) = pending.pop() {
        if !inputs[value].is_empty() && settled.insert(value) {
            chosen.push(value);
            pending.extend(&inputs[value]);
        }
    }
    chosen
}
