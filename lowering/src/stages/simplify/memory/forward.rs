//! Replaces a load by the value that an earlier load or store has shown memory to hold. Leaves copies.

use cranelift_entity::SecondaryMap;
use tdgen::model::CoreOp;

use super::{Touch, pieces, touch};
use crate::ir::{Access, Aliases, Block, Cfg, Editor, Inst, Value};

/// How many accesses are remembered, which also bounds how many values are kept longer.
const MAX_KNOWN: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Known {
    pub access: Access,
    pub value: Value,
    /// A later store, which is remembered for at least as long, has overwritten some of it.
    is_stale: bool,
}

/// Returns whether it replaced any.
pub(super) fn run(aliases: &Aliases, editor: &mut Editor) -> bool {
    let cfg = Cfg::new(editor.function);
    let (mut at_end, mut changed) = (SecondaryMap::<Block, Vec<Known>>::new(), false);
    for &block in &cfg.order {
        // Nothing is known at the end of a block that is yet to come, so nothing is kept through a loop.
        let mut known = cfg.predecessors[block].first().map_or(Vec::new(), |&from| at_end[from].clone());
        for &from in cfg.predecessors[block].iter().skip(1) {
            known.retain(|it| !it.is_stale && at_end[from].contains(it));
        }
        for inst in editor.open(block) {
            match touch(aliases, editor.function, &inst) {
                Touch::Nothing => {}
                Touch::Anything => known.retain(|it| aliases.is_private(it.access)),
                Touch::Plain(access) if access.writes => {
                    forget(aliases, &mut known, access);
                    remember(&mut known, access, inst.operands[1]);
                }
                Touch::Plain(access) if let Some(value) = recall(aliases, editor, &known, access, &inst) => {
                    editor.define(inst.results[0], CoreOp::Bitcast, &[value]);
                    changed = true;
                    continue;
                }
                Touch::Plain(access) => remember(&mut known, access, inst.results[0]),
            }
            editor.push(inst);
        }
        at_end[block] = known;
    }
    changed
}

fn forget(aliases: &Aliases, known: &mut Vec<Known>, store: Access) {
    known.retain_mut(|it| {
        it.is_stale |= store.overlaps(it.access);
        if store.overlaps(it.access) { !store.covers(it.access) } else { !aliases.conflict(store, it.access) }
    });
}

fn remember(known: &mut Vec<Known>, access: Access, value: Value) {
    if known.len() == MAX_KNOWN {
        known.remove(0);
    }
    known.push(Known { access, value, is_stale: false });
}

/// A value with the bits that `load` would give.
fn recall(aliases: &Aliases, editor: &mut Editor, known: &[Known], load: Access, inst: &Inst) -> Option<Value> {
    editor.location = inst.location.clone();
    let same = known.iter().rfind(|it| !it.is_stale && it.access.address == load.address && it.access.ty == load.ty);
    // Putting a value together costs more than loading it, and pays only if the stores go as well.
    same.map(|it| it.value).or_else(|| aliases.is_private(load).then(|| pieces::assemble(editor, known, load))?)
}
