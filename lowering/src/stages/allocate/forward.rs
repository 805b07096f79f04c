//! Within a block, drops a move whose target already holds the value, and lets one that copies a copy read the
//! original. `prune` can then remove the copy.

use rustc_hash::FxHashMap;
use tdgen::Description;
use tdgen::model::CoreOp;

use crate::ir::{Function, Inst, Place};

/// The low `bits` of what `origin` held in its `version`.
#[derive(Clone, Copy)]
struct Content {
    origin: Place,
    version: usize,
    bits: i128,
}

/// Knows only the places that the block's moves have named since its last call.
#[derive(Default)]
struct Copies {
    contents: FxHashMap<Place, Content>,
    versions: usize,
}

pub fn forward_copies(description: &Description, function: &mut Function) {
    for block in function.blocks.values_mut() {
        let mut copies = Copies::default();
        block.insts.retain_mut(|inst| {
            if description.is(inst.op, CoreOp::Move) {
                return copies.is_needed(inst);
            }
            if inst.is_call(description) {
                copies = Copies::default();
            }
            inst.places[inst.operands.len()..].iter().for_each(|written| _ = copies.contents.remove(written));
            true
        });
    }
}

impl Copies {
    fn is_needed(&mut self, inst: &mut Inst) -> bool {
        let (&[from, to], Some(bits)) = (&inst.places[..], inst.immediates[0].int()) else { return true };
        self.versions += 1;
        let source =
            *self.contents.entry(from).or_insert(Content { origin: from, version: self.versions, bits: i128::MAX });
        let moved = Content { bits: bits.min(source.bits), ..source };
        let holds =
            |place| self.contents.get(&place).is_some_and(|it| it.version == moved.version && it.bits >= moved.bits);
        if holds(to) {
            return false;
        }
        if moved.origin.register().is_some() && holds(moved.origin) {
            inst.places[0] = moved.origin;
        }
        self.contents.insert(to, moved);
        true
    }
}
