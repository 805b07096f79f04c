//! Computes an offset in bytes as a 32-bit count of larger steps, without computing the bytes first.

use cranelift_entity::SecondaryMap;
use tdgen::Description;
use tdgen::model::{CoreOp, Type};

use super::variables::Variables;
use crate::ir::{Constants, Editor, Function, Inst, Value};

/// No element has more than `1 << MAX_SHIFT` bytes.
const MAX_SHIFT: u32 = 3;

/// How many ops of one offset are looked through.
const MAX_OPS: u32 = 40;

pub(super) struct Alignments {
    /// The low bits that are zero in an integer, or in a pointer's offset from its variable.
    zeros: SecondaryMap<Value, u32>,
    constants: Constants,
    /// The op and operands of each `i64` that has two.
    definitions: SecondaryMap<Value, Option<(CoreOp, Value, Value)>>,
}

impl Alignments {
    /// Starts from the best, and lowers what the program disproves until nothing changes.
    pub fn new(description: &Description, function: &Function, variables: &Variables) -> Alignments {
        let (zeros, constants) = (SecondaryMap::with_default(MAX_SHIFT), Constants::new(description, function));
        let mut alignments = Alignments { zeros, constants, definitions: SecondaryMap::new() };
        let mut readers = SecondaryMap::<Value, Vec<&Inst>>::new();
        for inst in function.insts() {
            inst.operands.iter().for_each(|&operand| readers[operand].push(inst));
            if let (Some(op), &[a, b], &[result]) =
                (description.ops[inst.op].core, &inst.operands[..], &inst.results[..])
            {
                alignments.definitions[result] = Some((op, a, b));
            }
        }
        let mut receivers = SecondaryMap::<Value, Vec<Value>>::new();
        for edge in function.blocks.values().flat_map(|block| block.terminator.edges()) {
            let passed = edge.arguments.iter().zip(&function.blocks[edge.block].parameters);
            passed.for_each(|(&argument, &parameter)| receivers[argument].push(parameter));
        }
        let results = |it: &Alignments, inst: &Inst| {
            let zeros = it.of_result(description, function, inst);
            inst.results.iter().map(|&result| (result, zeros)).collect::<Vec<_>>()
        };
        let parameters = function.blocks.values().take(1).flat_map(|entry| &entry.parameters);
        let mut pending: Vec<(Value, u32)> =
            parameters.filter(|&&it| !function.values[it].is_pointer()).map(|&it| (it, 0)).collect();
        pending.extend(function.insts().flat_map(|inst| results(&alignments, inst)));
        for (pointer, targets) in variables.targets.iter() {
            pending.extend(targets.iter().map(|&number| (pointer, variables.all[number].element.bytes().ilog2())));
        }
        while let Some((value, zeros)) = pending.pop() {
            if zeros < alignments.zeros[value] {
                alignments.zeros[value] = zeros;
                pending.extend(receivers[value].iter().map(|&parameter| (parameter, zeros)));
                pending.extend(readers[value].iter().flat_map(|inst| results(&alignments, inst)));
            }
        }
        alignments
    }

    pub fn of(&self, value: Value) -> u32 {
        self.zeros[value]
    }

    fn of_result(&self, description: &Description, function: &Function, inst: &Inst) -> u32 {
        use CoreOp::*;
        let &[result] = &inst.results[..] else { return 0 };
        if let Some(known) = self.constants.get(result) {
            return known.trailing_zeros().min(MAX_SHIFT);
        }
        let zeros = match (description.ops[inst.op].core, &inst.operands[..]) {
            (Some(Add | Sub | Or | Xor | Ptradd), &[a, b]) | (Some(Select), &[_, a, b]) => self.of(a).min(self.of(b)),
            (Some(Mul), &[a, b]) => self.of(a) + self.of(b),
            (Some(And), &[a, b]) => self.of(a).max(self.of(b)),
            (Some(Shl), &[a, b]) => self.of(a) + self.shift_by(b).unwrap_or(0),
            (Some(Zext | Sext | Trunc), &[a]) => self.of(a),
            (_, operands) if function.values[result].is_pointer() => {
                operands.first().map_or(MAX_SHIFT, |&a| self.of(a))
            }
            _ => 0,
        };
        zeros.min(MAX_SHIFT)
    }

    fn shift_by(&self, amount: Value) -> Option<u32> {
        u32::try_from(self.constants.get(amount)?).ok().filter(|&amount| amount < 32)
    }

    /// The low 32 bits of `bytes >> shift`, for an `i64` with that many zeros.
    pub fn steps(&self, editor: &mut Editor, bytes: Value, shift: u32) -> Value {
        self.narrow(editor, bytes, shift, &mut { MAX_OPS })
    }

    fn narrow(&self, editor: &mut Editor, value: Value, shift: u32, room: &mut u32) -> Value {
        use CoreOp::*;
        if let Some(known) = self.constants.get(value) {
            return editor.constant(Type::I32, known >> shift);
        }
        *room = room.saturating_sub(1);
        let (op, shifted) = match self.definitions[value].filter(|_| *room > 0) {
            Some((op @ (Add | Sub | Or | Xor | And), a, b)) if self.of(a).min(self.of(b)) >= shift => {
                (op, [(a, shift), (b, shift)])
            }
            Some((Mul, a, b)) => (Mul, [(a, shift.saturating_sub(self.of(b))), (b, shift.min(self.of(b)))]),
            Some((Shl, a, b)) if let Some(by) = self.shift_by(b) => {
                let narrow = self.narrow(editor, a, shift.saturating_sub(by), room);
                return editor.with_constant(Shl, narrow, by.saturating_sub(shift).into());
            }
            _ => {
                let wide = if shift == 0 { value } else { editor.with_constant(Lshr, value, shift.into()) };
                return editor.core(Trunc, &[wide], &[], Type::I32);
            }
        };
        let operands = shifted.map(|(operand, shift)| self.narrow(editor, operand, shift, room));
        editor.core(op, &operands, &[], Type::I32)
    }
}
