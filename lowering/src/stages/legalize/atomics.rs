//! Spells out the atomic accesses that a target lacks, as loops around a `compare_exchange` that it has.
//!
//! Runs before the other ops are made legal, because it adds blocks. A narrow value is changed inside its 32-bit word.

use rustc_hash::FxHashMap;
use tdgen::model::{Atomicity, CoreOp, Datum, OpId, Ordering, Type};

use super::legalizer::{Legalizer, Parts, Tables};
use crate::ir::{Block, Edge, Editor, Function, Inst, Terminator, Value};

struct Expander<'a, 'd> {
    editor: Editor<'a>,
    /// Only asked; what it builds is dropped.
    trial: Legalizer<'a, 'd>,
    answers: FxHashMap<(OpId, Type, Type, [Datum; 2]), bool>,
}

/// The memory that is exchanged, and where in it the value lies.
#[derive(Clone, Copy)]
struct Word {
    address: Value,
    ty: Type,
    shift: Option<Value>,
}

pub(super) fn expand(tables: &Tables, function: &mut Function) {
    let description = tables.description();
    let atomic = |inst: &Inst| description.ops[inst.op].core.filter(|op| op.is_atomic());
    if function.insts().all(|inst| atomic(inst).is_none()) {
        return;
    }
    let trial = Legalizer::new(tables, function);
    let mut expander = Expander { editor: Editor::new(description, function), trial, answers: FxHashMap::default() };
    for block in expander.editor.function.blocks.keys() {
        let insts = expander.editor.open(block);
        let end = expander.editor.function.blocks[block].clone();
        for inst in insts {
            if atomic(&inst).and_then(|op| expander.replace(op, &inst)).is_none() {
                expander.editor.push(inst);
            }
        }
        let last = &mut expander.editor.function.blocks[expander.editor.block];
        (last.terminator, last.location) = (end.terminator, end.location);
    }
}

impl Expander<'_, '_> {
    fn has(&mut self, op: CoreOp, address: Value, ty: Type, how: Atomicity) -> bool {
        let (id, pointer) = (self.editor.description.core(op), self.editor.ty(address));
        let Expander { editor, trial, answers } = self;
        *answers.entry((id, pointer, ty, how.immediates())).or_insert_with(|| {
            let values = trial.description.ops[id].signature.operands.len() - 1;
            let types = std::iter::once(pointer).chain(std::iter::repeat_n(ty, values));
            let Ok(operands) = types.map(|ty| trial.fresh(ty)).collect::<Result<Vec<Parts>, _>>() else { return false };
            let result = Some(ty).filter(|_| op != CoreOp::AtomicStore);
            let inst =
                editor.function.make_inst(id, &[address], &how.immediates(), result.as_slice(), &editor.location);
            let marked = trial.in_spaces(editor.function, &inst, &operands);
            marked.unwrap_or_else(|| trial.apply(id, &operands, &inst.immediates, result)).is_ok()
        })
    }

    /// `None`, with nothing changed, if the target has the op or has no way to do it.
    fn replace(&mut self, op: CoreOp, inst: &Inst) -> Option<()> {
        let (address, how) = (inst.operands[0], Atomicity::of(&inst.immediates)?);
        let ty = self.editor.ty(*inst.results.first().or(inst.operands.get(1))?);
        if self.has(op, address, ty, how) {
            return None;
        }
        let mut widths = [ty.as_int(), Type::I32].into_iter().filter(|word| word.bits() >= ty.bits());
        let width = widths.find(|&word| self.has(CoreOp::CompareExchange, address, word, how))?;
        self.editor.location = inst.location.clone();
        let word = self.word_around(address, ty, width);
        let held = match op {
            CoreOp::AtomicLoad => self.load(word, how),
            _ => self.exchange_in_loop(word, how, |expander, held| {
                let old = expander.take_out(word, held, ty);
                let new = expander.updated(op, old, &inst.operands[1..]);
                expander.put_in(word, held, new)
            }),
        };
        if let Some(&result) = inst.results.first() {
            let old = self.take_out(word, held, ty);
            self.editor.define(result, CoreOp::Bitcast, &[old]);
        }
        Some(())
    }

    fn updated(&mut self, op: CoreOp, old: Value, operands: &[Value]) -> Value {
        let ty = self.editor.ty(old);
        match (op.atomic_update(), operands) {
            (Some(update), _) => self.editor.core(update, &[old, operands[0]], &[], ty),
            (None, &[expected, value]) => {
                let matches = self.editor.core(CoreOp::Eq, &[old, expected], &[], Type::I1);
                self.editor.core(CoreOp::Select, &[matches, value, old], &[], ty)
            }
            (None, _) => operands[0],
        }
    }

    fn word_around(&mut self, address: Value, ty: Type, width: Type) -> Word {
        if width.bits() == ty.bits() {
            return Word { address, ty: width, shift: None };
        }
        let editor = &mut self.editor;
        let number = editor.core(CoreOp::Bitcast, &[address], &[], Type::I64);
        let low = editor.core(CoreOp::Trunc, &[number], &[], width);
        let bytes = editor.with_constant(CoreOp::And, low, 3);
        let wide = editor.core(CoreOp::Zext, &[bytes], &[], Type::I64);
        let back = editor.with_constant(CoreOp::Mul, wide, -1);
        let shift = Some(editor.with_constant(CoreOp::Shl, bytes, 3));
        let step = if editor.ty(address).is_pointer() { CoreOp::Ptradd } else { CoreOp::Add };
        Word { address: editor.core(step, &[address, back], &[], editor.ty(address)), ty: width, shift }
    }

    fn take_out(&mut self, word: Word, mut held: Value, ty: Type) -> Value {
        if let Some(shift) = word.shift {
            held = self.editor.core(CoreOp::Lshr, &[held, shift], &[], word.ty);
            held = self.editor.core(CoreOp::Trunc, &[held], &[], ty.as_int());
        }
        self.editor.core(CoreOp::Bitcast, &[held], &[], ty)
    }

    fn put_in(&mut self, word: Word, held: Value, value: Value) -> Value {
        let (editor, ty) = (&mut self.editor, word.ty);
        let narrow = editor.ty(value).as_int();
        let bits = editor.core(CoreOp::Bitcast, &[value], &[], narrow);
        let Some(shift) = word.shift else { return bits };
        let fields = [editor.core(CoreOp::Zext, &[bits], &[], ty), editor.constant(ty, (1 << narrow.bits()) - 1)];
        let [bits, mask] = fields.map(|field| editor.core(CoreOp::Shl, &[field, shift], &[], ty));
        let others = editor.with_constant(CoreOp::Xor, mask, -1);
        let kept = editor.core(CoreOp::And, &[held, others], &[], ty);
        editor.core(CoreOp::Or, &[kept, bits], &[], ty)
    }

    /// To put zero for zero changes nothing, and gives what memory holds.
    fn load(&mut self, word: Word, how: Atomicity) -> Value {
        if self.has(CoreOp::AtomicLoad, word.address, word.ty, how) {
            return self.editor.core(CoreOp::AtomicLoad, &[word.address], &how.immediates(), word.ty);
        }
        let zero = self.editor.constant(word.ty, 0);
        self.editor.core(CoreOp::CompareExchange, &[word.address, zero, zero], &how.immediates(), word.ty)
    }

    /// Gives the word that was replaced.
    fn exchange_in_loop(&mut self, word: Word, how: Atomicity, update: impl Fn(&mut Self, Value) -> Value) -> Value {
        let first = self.load(word, Atomicity { ordering: Ordering::Relaxed, ..how });
        let (attempt, exit) = (self.editor.function.add_block(&[word.ty]), self.editor.function.add_block(&[]));
        let again = |held| Edge { block: attempt, arguments: vec![held] };
        self.go_on(Terminator::Jump(again(first)), attempt);
        let held = self.editor.function.blocks[attempt].parameters[0];
        let new = update(self, held);
        let found = self.editor.core(CoreOp::CompareExchange, &[word.address, held, new], &how.immediates(), word.ty);
        let succeeded = self.editor.core(CoreOp::Eq, &[found, held], &[], Type::I1);
        self.go_on(Terminator::Branch(succeeded, [Edge::to(exit), again(found)]), exit);
        held
    }

    fn go_on(&mut self, terminator: Terminator, next: Block) {
        let block = &mut self.editor.function.blocks[self.editor.block];
        (block.terminator, block.location) = (terminator, self.editor.location.clone());
        self.editor.block = next;
    }
}
