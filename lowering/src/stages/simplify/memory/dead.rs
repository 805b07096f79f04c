//! Removes a store that a later one in its block overwrites unread, and each store to a slot that nothing reads.

use cranelift_entity::EntitySet;

use super::{Touch, touch};
use crate::ir::{Access, Aliases, Editor, Object};

/// How many later stores are remembered.
const MAX_LATER: usize = 32;

/// Returns whether it removed any.
pub(super) fn run(aliases: &Aliases, editor: &mut Editor) -> bool {
    let slot_of = |access: Access| match aliases.object(access.address.base) {
        Object::Slot(slot) if aliases.is_private(access) => Some(slot),
        _ => None,
    };
    let mut read = EntitySet::new();
    for inst in editor.function.insts() {
        if let Touch::Plain(access @ Access { writes: false, .. }) = touch(aliases, editor.function, inst) {
            slot_of(access).into_iter().for_each(|slot| _ = read.insert(slot));
        }
    }
    let mut changed = false;
    for block in editor.function.blocks.keys() {
        let (mut insts, mut later) = (editor.open(block), Vec::<Access>::new());
        let count = insts.len();
        insts.reverse();
        insts.retain(|inst| {
            match touch(aliases, editor.function, inst) {
                Touch::Nothing => {}
                Touch::Anything => later.retain(|&store| aliases.is_private(store)),
                Touch::Plain(load) if !load.writes => later.retain(|&store| !aliases.conflict(store, load)),
                Touch::Plain(store) if slot_of(store).is_some_and(|slot| !read.contains(slot)) => return false,
                Touch::Plain(store) if later.iter().any(|it| it.covers(store)) => return false,
                Touch::Plain(store) => {
                    later.drain(..usize::from(later.len() == MAX_LATER));
                    later.push(store);
                }
            }
            true
        });
        changed |= insts.len() < count;
        insts.reverse();
        editor.function.blocks[block].insts = insts;
    }
    changed
}
