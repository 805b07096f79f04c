//! Moves two accesses to neighbouring bytes next to each other, so that `select` can make one instruction of them.
//!
//! A load moves up to its partner, and a store down.

use cranelift_entity::SecondaryMap;

use super::{Touch, spell, touch};
use crate::ir::{Access, Aliases, Block, Editor, Inst};

/// How many accesses one may pass.
const MAX_DISTANCE: usize = 24;

/// No machine pairs narrower ones.
const LEAST_BYTES: u32 = 4;

#[derive(Clone, Copy)]
struct Earlier {
    access: Access,
    position: usize,
    is_paired: bool,
}

/// Returns the number of pairs in each block.
pub(super) fn run(aliases: &Aliases, editor: &mut Editor) -> SecondaryMap<Block, u64> {
    let mut counts = SecondaryMap::new();
    for block in editor.function.blocks.keys() {
        let pairs = pairs(aliases, editor, &editor.function.blocks[block].insts);
        counts[block] = pairs.len() as u64;
        if pairs.is_empty() {
            continue;
        }
        let mut insts: Vec<Option<Inst>> = editor.open(block).into_iter().map(Some).collect();
        let mut guests: Vec<Option<(Box<Inst>, Access)>> = vec![None; insts.len()];
        for (stays, moves, access) in pairs {
            guests[stays] = insts[moves].take().map(|inst| (Box::new(inst), access));
        }
        for (inst, guest) in insts.into_iter().zip(guests) {
            let guest = guest.map(|(mut guest, access)| {
                guest.operands[0] = spell(editor, access.address);
                guest
            });
            inst.into_iter().for_each(|inst| editor.push(inst));
            guest.into_iter().for_each(|guest| editor.push(*guest));
        }
    }
    counts
}

/// The position of the one that stays and of the one that moves, and the latter's access.
fn pairs(aliases: &Aliases, editor: &Editor, insts: &[Inst]) -> Vec<(usize, usize, Access)> {
    let (mut pairs, mut earlier) = (Vec::new(), Vec::<Earlier>::new());
    for (position, inst) in insts.iter().enumerate() {
        let access = match touch(aliases, editor.function, inst) {
            Touch::Nothing => continue,
            Touch::Anything => {
                earlier.clear();
                continue;
            }
            Touch::Plain(access) => access,
        };
        let layout = editor.description.layout(access.ty);
        let can_pair = layout.is_some_and(|it| it.part.size() == access.ty.size()) && access.ty.bytes() >= LEAST_BYTES;
        // A pair's offset counts in whole accesses.
        let can_pair = can_pair && i128::from(access.address.offset) % access.bytes() == 0;
        let partner = can_pair.then(|| partner(aliases, &earlier, access)).flatten();
        let own = Earlier { access, position, is_paired: partner.is_some() };
        // `earlier` is kept in the order in which the accesses will run.
        match partner {
            Some(at) if access.writes => {
                let moved = Earlier { is_paired: true, ..earlier.remove(at) };
                pairs.push((position, moved.position, moved.access));
                earlier.extend([own, moved]);
            }
            Some(at) => {
                earlier[at].is_paired = true;
                pairs.push((earlier[at].position, position, access));
                earlier.insert(at + 1, own);
            }
            None => earlier.push(own),
        }
        earlier.drain(..earlier.len().saturating_sub(MAX_DISTANCE));
    }
    pairs
}

fn partner(aliases: &Aliases, earlier: &[Earlier], access: Access) -> Option<usize> {
    let is_neighbour = |it: &Earlier| {
        let touches = access.span_of(it.access).is_some_and(|span| span.end == 0 || span.start == access.bytes());
        touches && !it.is_paired && (it.access.ty, it.access.writes) == (access.ty, access.writes)
    };
    let at = earlier.iter().rposition(is_neighbour)?;
    let moving = if access.writes { earlier[at].access } else { access };
    earlier[at + 1..].iter().all(|it| !aliases.conflict(moving, it.access)).then_some(at)
}
