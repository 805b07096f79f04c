//! Joins the scalar loads, or stores, of neighbouring memory in one block into one access of a vector.
//!
//! Needs each address to be a pointer plus a constant. A load moves up to the first of its run, a store down to the last.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tdgen::Description;
use tdgen::model::{AddressSpace, CoreOp, Type};

use super::super::loops::Definitions;
use crate::ir::{Editor, Function, Inst, Value};

const MAX_BYTES: u32 = 16;
/// How many accesses may be waiting for partners, which also bounds how far one moves.
const MAX_OPEN: usize = 64;

#[derive(Clone, Copy)]
struct Access {
    position: usize,
    is_store: bool,
    base: Value,
    offset: i128,
    ty: Type,
    space: Option<AddressSpace>,
}

impl Access {
    fn end(self) -> i128 {
        self.offset + i128::from(self.ty.bytes())
    }

    fn conflicts(self, other: Access) -> bool {
        let is_own = |access: Access| matches!(access.space, Some(AddressSpace::Workgroup | AddressSpace::Private));
        let is_generic = |access: Access| matches!(access.space, None | Some(AddressSpace::Generic));
        let other_memory =
            self.space != other.space && (is_own(self) || is_own(other)) && !is_generic(self) && !is_generic(other);
        let other_bytes = self.base == other.base && (self.end() <= other.offset || other.end() <= self.offset);
        (self.is_store || other.is_store) && !other_memory && !other_bytes
    }
}

pub(in super::super) fn run(description: &Description, function: &mut Function) {
    let definitions = Definitions::new(description, function);
    let mut editor = Editor::new(description, function);
    for block in editor.function.blocks.keys() {
        let insts = editor.open(block);
        let runs = runs(&editor, &definitions, &insts);
        let members = runs.iter().flat_map(|run| run.iter().map(move |access| (access.position, run)));
        let members: FxHashMap<usize, &Vec<Access>> = members.collect();
        for (position, inst) in insts.iter().enumerate() {
            let Some(run) = members.get(&position) else {
                editor.push(inst.clone());
                continue;
            };
            if run.iter().all(|it| if it.is_store { it.position <= position } else { it.position >= position }) {
                editor.location = inst.location.clone();
                join(&mut editor, &insts, run);
            }
        }
    }
    function.remove_unused(description);
}

fn access(editor: &Editor, definitions: &Definitions, position: usize, inst: &Inst) -> Option<Access> {
    let (is_store, value) = match editor.description.ops[inst.op].core? {
        CoreOp::Load => (false, inst.results[0]),
        CoreOp::Store => (true, inst.operands[1]),
        _ => return None,
    };
    let address = inst.operands[0];
    let step = definitions.insts[address].as_ref().filter(|step| editor.description.is(step.op, CoreOp::Ptradd));
    let split = step.and_then(|step| Some((step.operands[0], definitions.constants.get(step.operands[1])?)));
    let (base, offset) = split.unwrap_or((address, 0));
    Some(Access { position, is_store, base, offset, ty: editor.ty(value), space: AddressSpace::of(editor.ty(address)) })
}

/// Within a stretch no two accesses conflict, so they may happen in any order.
fn runs(editor: &Editor, definitions: &Definitions, insts: &[Inst]) -> Vec<Vec<Access>> {
    let (mut runs, mut stretch) = (Vec::new(), Vec::<Access>::new());
    for (position, inst) in insts.iter().enumerate() {
        let effects = editor.description.ops[inst.op].effects;
        let access = access(editor, definitions, position, inst);
        let ends = match access {
            Some(access) => stretch.len() >= MAX_OPEN || stretch.iter().any(|earlier| earlier.conflicts(access)),
            None => effects.reads || effects.writes,
        };
        if ends {
            runs.extend(neighbours(std::mem::take(&mut stretch)));
        }
        stretch.extend(access);
    }
    runs.extend(neighbours(stretch));
    runs
}

fn neighbours(mut stretch: Vec<Access>) -> Vec<Vec<Access>> {
    // Putting narrower lanes together would cost as much as storing them.
    let can_join = |it: &Access| !it.ty.is_vector() && !it.ty.is_pointer() && (!it.is_store || it.ty.bits() >= 32);
    stretch.retain(|it| can_join(it) && it.space.is_some() && it.ty.bytes() < MAX_BYTES);
    stretch.sort_by_key(|it| (it.is_store, it.base, it.ty, it.offset));
    let follows = |a: &Access, b: &Access| (a.is_store, a.base, a.ty, a.end()) == (b.is_store, b.base, b.ty, b.offset);
    let mut runs = Vec::new();
    for mut rest in stretch.chunk_by(follows) {
        while rest.len() > 1 {
            let most = rest.len().min((MAX_BYTES / rest[0].ty.bytes()) as usize);
            let count = if rest[0].ty.bits() == 32 { most } else { 1 << most.ilog2() };
            runs.extend((count as u32 * rest[0].ty.bytes() >= 4).then(|| rest[..count].to_vec()));
            rest = &rest[count..];
        }
    }
    runs
}

fn join(editor: &mut Editor, insts: &[Inst], run: &[Access]) {
    let Access { base, offset, ty, is_store, .. } = run[0];
    let wide = ty.with_lanes(run.len() as u32);
    let offset = editor.constant(Type::I64, offset);
    let address = editor.core(CoreOp::Ptradd, &[base, offset], &[], editor.ty(base));
    let members = run.iter().map(|access| &insts[access.position]).zip(0_u32..).collect_vec();
    if is_store {
        let mut vector = editor.core(CoreOp::Poison, &[], &[], wide);
        for &(inst, lane) in &members {
            vector = editor.core(CoreOp::Insert, &[vector, inst.operands[1]], &[lane.into()], wide);
        }
        return editor.push(Inst { operands: [address, vector][..].into(), ..members[0].0.clone() });
    }
    let (vector, extract) =
        (editor.core(CoreOp::Load, &[address], &[], wide), editor.description.core(CoreOp::Extract));
    for (inst, lane) in members {
        editor.push(Inst {
            op: extract,
            operands: [vector][..].into(),
            immediates: [lane.into()].into(),
            ..inst.clone()
        });
    }
}
