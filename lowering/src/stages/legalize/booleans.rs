//! Passes each `i1` argument and result as a byte that is 0 or 1, which is what C's `bool` is.

use tdgen::Description;
use tdgen::model::{CoreOp, Type};

use crate::ir::{Block, Editor, Function, Terminator, Value};

pub(super) fn pass_as_bytes(description: &Description, function: &mut Function) {
    if description.target().is_none_or(|target| target.convention.is_none() || target.gpu.is_some()) {
        return;
    }
    let signature = &mut function.signature;
    signature
        .parameters
        .iter_mut()
        .chain(&mut signature.results)
        .filter(|ty| **ty == Type::I1)
        .for_each(|ty| *ty = Type::I8);
    let mut editor = Editor::new(description, function);
    for block in editor.function.blocks.keys() {
        let insts = editor.open(block);
        if block == Block::ENTRY {
            let mut parameters = std::mem::take(&mut editor.function.blocks[block].parameters);
            let received = replace(&mut editor, &mut parameters);
            editor.function.blocks[block].parameters = parameters;
            narrow(&mut editor, received);
        }
        for mut inst in insts {
            let mut received = Vec::new();
            if inst.is_call(description) {
                editor.location = inst.location.clone();
                widen(&mut editor, &mut inst.operands);
                received = replace(&mut editor, &mut inst.results);
            }
            editor.push(inst);
            narrow(&mut editor, received);
        }
        if let Terminator::Return(mut results) = editor.function.blocks[block].terminator.clone() {
            widen(&mut editor, &mut results);
            editor.function.blocks[block].terminator = Terminator::Return(results);
        }
    }
}

fn widen(editor: &mut Editor, values: &mut [Value]) {
    for value in values {
        if editor.ty(*value) == Type::I1 {
            *value = editor.core(CoreOp::Zext, &[*value], &[], Type::I8);
        }
    }
}

/// Defines a byte in the place of each `i1`, and returns each `i1` with its byte.
fn replace(editor: &mut Editor, definitions: &mut [Value]) -> Vec<(Value, Value)> {
    let values = &mut editor.function.values;
    let mut replace = |value: &mut Value| {
        (values[*value] == Type::I1).then(|| (std::mem::replace(value, values.push(Type::I8)), *value))
    };
    definitions.iter_mut().filter_map(&mut replace).collect()
}

fn narrow(editor: &mut Editor, received: Vec<(Value, Value)>) {
    received.into_iter().for_each(|(bit, byte)| editor.define(bit, CoreOp::Trunc, &[byte]));
}
