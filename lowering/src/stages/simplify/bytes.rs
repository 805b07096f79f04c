//! Loads a number at once that the program puts together from neighbouring bytes, in either order.
//!
//! Needs memory that may be read at any alignment. The narrow loads stay for as long as something else uses them.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdgen::Description;
use tdgen::model::{CoreOp, Type};

use crate::ir::{Constants, Editor, Function, Inst, Value};

/// A byte of memory, as it was after so many writes and blocks.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Byte {
    base: Value,
    offset: i128,
    moment: u32,
}

/// Where each byte of a value comes from, lowest first. `None` is zero.
type Bytes = SmallVec<[Option<Byte>; 8]>;

struct Tracer {
    constants: Constants,
    addresses: FxHashMap<Value, (Value, i128)>,
    sources: FxHashMap<Value, Bytes>,
    moment: u32,
}

pub(super) fn run(description: &Description, function: &mut Function) {
    let is_swap = |op| description.is(op, CoreOp::ByteSwap);
    let mut meanings = description.patterns.iter().filter(|it| description.is_available(it.op));
    let can_swap = meanings.any(|it| it.outputs.iter().filter_map(|term| term.application()).any(|it| is_swap(it.op)));
    let (constants, (addresses, sources)) = (Constants::new(description, function), Default::default());
    let mut tracer = Tracer { constants, addresses, sources, moment: 0 };
    let mut editor = Editor::new(description, function);
    for block in editor.function.blocks.keys() {
        tracer.moment += 1;
        for inst in editor.open(block) {
            tracer.moment += u32::from(description.ops[inst.op].effects.writes);
            let bytes = tracer.trace(&editor, &inst);
            let joins = matches!(description.ops[inst.op].core, Some(CoreOp::Or | CoreOp::Add));
            match bytes.as_ref().filter(|_| joins).and_then(|bytes| run_of(bytes, tracer.moment)) {
                Some(run) if can_swap || !run.is_reversed => load_whole(&mut editor, &inst, run),
                _ => editor.push(inst.clone()),
            }
            tracer.sources.extend(bytes.map(|bytes| (inst.results[0], bytes)));
        }
    }
}

impl Tracer {
    fn trace(&mut self, editor: &Editor, inst: &Inst) -> Option<Bytes> {
        let (op, &[result]) = (editor.description.ops[inst.op].core?, &inst.results[..]) else { return None };
        let place = |address| self.addresses.get(&address).copied().unwrap_or((address, 0));
        if let (CoreOp::Ptradd, &[address, step]) = (op, &inst.operands[..]) {
            let (base, offset) = place(address);
            self.addresses.insert(result, (base, offset + self.constants.get(step)?));
            return None;
        }
        let ty = Some(editor.ty(result))
            .filter(|ty| ty.is_int() && !ty.is_vector() && [8, 16, 32, 64].contains(&ty.bits()))?;
        let of = |value: Value| self.sources.get(&value).map(|bytes| bytes.iter().copied());
        let mut bytes: Bytes = match (op, &inst.operands[..]) {
            (CoreOp::Load, &[address]) if editor.ty(address).is_pointer() => {
                let (base, offset) = place(address);
                (0..ty.bytes())
                    .map(|at| Some(Byte { base, offset: offset + i128::from(at), moment: self.moment }))
                    .collect()
            }
            (CoreOp::Zext, &[a]) => of(a)?.collect(),
            (CoreOp::Shl, &[a, by]) => {
                let by = self.constants.get(by).filter(|by| by % 8 == 0 && (0..ty.bits().into()).contains(by))?;
                std::iter::repeat_n(None, by as usize / 8).chain(of(a)?).collect()
            }
            (CoreOp::Or | CoreOp::Add, &[a, b]) => {
                of(a)?.zip(of(b)?).map(|(a, b)| a.zip(b).is_none().then(|| a.or(b))).collect::<Option<_>>()?
            }
            _ => return None,
        };
        bytes.resize(ty.bytes() as usize, None);
        Some(bytes)
    }
}

/// Neighbouring bytes of memory, above some zeros.
struct Run {
    first: Byte,
    ty: Type,
    zeros: usize,
    is_reversed: bool,
}

fn run_of(bytes: &Bytes, moment: u32) -> Option<Run> {
    let zeros = bytes.iter().position(Option::is_some)?;
    let loaded: SmallVec<[Byte; 8]> = bytes[zeros..].iter().map_while(|&byte| byte).collect();
    let is_whole = [2, 4, 8].contains(&loaded.len()) && bytes.iter().flatten().count() == loaded.len();
    let is_reversed = loaded.get(1).filter(|_| is_whole)?.offset < loaded[0].offset;
    let first = if is_reversed { loaded[loaded.len() - 1] } else { loaded[0] };
    let expected = |at: usize| {
        let step = if is_reversed { loaded.len() - 1 - at } else { at };
        Byte { base: first.base, offset: first.offset + step as i128, moment }
    };
    let ty = Type::int(8 * loaded.len() as u32)?;
    loaded.iter().enumerate().all(|(at, &byte)| byte == expected(at)).then_some(Run { first, ty, zeros, is_reversed })
}

fn load_whole(editor: &mut Editor, inst: &Inst, Run { first, ty, zeros, is_reversed }: Run) {
    editor.location = inst.location.clone();
    let (offset, wanted) = (editor.constant(Type::I64, first.offset), editor.ty(inst.results[0]));
    let address = editor.core(CoreOp::Ptradd, &[first.base, offset], &[], editor.ty(first.base));
    let mut value = editor.core(CoreOp::Load, &[if first.offset == 0 { first.base } else { address }], &[], ty);
    if is_reversed {
        value = editor.core(CoreOp::ByteSwap, &[value], &[], ty);
    }
    if wanted != ty {
        value = editor.core(CoreOp::Zext, &[value], &[], wanted);
    }
    if zeros > 0 {
        value = editor.with_constant(CoreOp::Shl, value, 8 * zeros as i128);
    }
    editor.define(inst.results[0], CoreOp::Bitcast, &[value]);
}
