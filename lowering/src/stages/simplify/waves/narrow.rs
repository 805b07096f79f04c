//! Computes an `i64` in 32 bits where its range fits them, and extends the result for whoever still wants 64.
//!
//! The e-graph then cancels each extension against the truncation that follows it.

use tdgen::Description;
use tdgen::model::{CoreOp, Type};

use super::bounds::Bounds;
use crate::ir::{Block, Editor, Function, Inst, Value};

pub(super) fn run(description: &Description, function: &mut Function, bounds: &Bounds) {
    let positions: Vec<Vec<usize>> = (function.blocks.iter())
        .map(|(block, data)| {
            let is_narrow = |&at: &usize| block != Block::ENTRY && is_narrow(function, bounds, data.parameters[at]);
            (0..data.parameters.len()).filter(is_narrow).collect()
        })
        .collect();
    let mut editor = Editor::new(description, function);
    for block in editor.function.blocks.keys() {
        let insts = editor.open(block);
        for &at in &positions[block.as_u32() as usize] {
            let short = editor.function.values.push(Type::I32);
            let long = std::mem::replace(&mut editor.function.blocks[block].parameters[at], short);
            extend(&mut editor, bounds, long, short);
        }
        for inst in insts {
            editor.location = inst.location.clone();
            match division_type(&editor, bounds, &inst).or(can_narrow(&editor, bounds, &inst).then_some(Type::I32)) {
                Some(ty) => narrow(&mut editor, bounds, &inst, ty),
                None => editor.push(inst),
            }
        }
        let mut terminator = std::mem::take(&mut editor.function.blocks[block].terminator);
        for edge in terminator.edges_mut() {
            for &at in &positions[edge.block.as_u32() as usize] {
                edge.arguments[at] = editor.core(CoreOp::Trunc, &[edge.arguments[at]], &[], Type::I32);
            }
        }
        editor.function.blocks[block].terminator = terminator;
    }
}

fn is_within(bounds: &Bounds, value: Value, low: i32, high: i32) -> bool {
    bounds[value].is_some_and(|range| range.low >= low.into() && range.high <= high.into())
}

fn is_narrow(function: &Function, bounds: &Bounds, value: Value) -> bool {
    function.values[value] == Type::I64 && is_within(bounds, value, i32::MIN, i32::MAX)
}

fn can_narrow(editor: &Editor, bounds: &Bounds, inst: &Inst) -> bool {
    use CoreOp::*;
    let fits = |value: Value| is_narrow(editor.function, bounds, value);
    let is_natural = |value: Value| fits(value) && is_within(bounds, value, 0, i32::MAX);
    let is_count = |value: Value| is_within(bounds, value, 0, 31);
    match (editor.description.ops[inst.op].core, &inst.operands[..], &inst.results[..]) {
        (Some(Add | Sub | Mul | And | Or | Xor | Select), _, &[result]) => fits(result),
        (Some(Shl), &[_, count], &[result]) => fits(result) && is_count(count),
        (Some(Lshr), &[a, count], _) => is_natural(a) && is_count(count),
        (Some(Ashr), &[a, count], _) => fits(a) && is_count(count),
        (Some(Eq | Ne | Slt | Sle | Ult | Ule | Smin | Smax | Umin | Umax), &[a, b], _) => fits(a) && fits(b),
        (Some(Udiv | Urem | Sdiv | Srem), &[a, b], _) => is_natural(a) && is_natural(b),
        _ => false,
    }
}

/// A division is much shorter where `f32` holds its operands exactly. Only a type can tell `legalize` so.
fn division_type(editor: &Editor, bounds: &Bounds, inst: &Inst) -> Option<Type> {
    let bits = match editor.description.ops[inst.op].core? {
        CoreOp::Udiv | CoreOp::Urem => f32::MANTISSA_DIGITS,
        CoreOp::Sdiv | CoreOp::Srem => f32::MANTISSA_DIGITS - 1,
        _ => return None,
    };
    let fits = |&value: &Value| editor.ty(value).bits() >= 32 && is_within(bounds, value, 0, (1 << bits) - 1);
    let is_constant = bounds[inst.operands[1]].is_some_and(|divisor| divisor.low == divisor.high);
    Type::int(f32::MANTISSA_DIGITS).filter(|_| inst.operands.iter().all(fits) && !is_constant)
}

fn narrow(editor: &mut Editor, bounds: &Bounds, inst: &Inst, ty: Type) {
    let mut short = |&value: &Value| match editor.ty(value) {
        Type::I1 => value,
        _ => editor.core(CoreOp::Trunc, &[value], &[], ty),
    };
    let operands = inst.operands.iter().map(&mut short).collect();
    let long = inst.results[0];
    let result = if editor.ty(long) == Type::I1 { long } else { editor.function.values.push(ty) };
    editor.push(Inst { operands, results: [result].into(), ..inst.clone() });
    match ty {
        _ if result == long => {}
        Type::I32 => extend(editor, bounds, long, result),
        _ => editor.define(long, CoreOp::Zext, &[result]),
    }
}

fn extend(editor: &mut Editor, bounds: &Bounds, long: Value, short: Value) {
    editor.define(long, if is_within(bounds, long, 0, i32::MAX) { CoreOp::Zext } else { CoreOp::Sext }, &[short]);
}
