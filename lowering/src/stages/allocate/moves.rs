//! Orders moves that should happen at once, so that none overwrites what another has yet to read.

use rustc_hash::{FxHashMap, FxHashSet};
use tdgen::model::{RegisterClassId, RegisterId};

use super::registers::RegisterFile;
use crate::ir::{Place, Value};

/// Spill slots for when no register is free: one breaks a cycle, and one keeps a borrowed register.
pub const SCRATCH_SLOTS: [u32; 2] = [u32::MAX - 1, u32::MAX];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Source {
    Place(Place),
    /// The variable's instruction runs again.
    Recompute(Value),
}

#[derive(Clone, Copy)]
pub struct Move {
    pub from: Source,
    pub to: Place,
    pub class: RegisterClassId,
    pub bits: u32,
}

/// No two of `moves` have one target. `is_busy` says which other registers hold something that must last.
/// In the result, only a register is recomputed, and each move has a register at one end.
pub fn sequence(registers: &RegisterFile, moves: Vec<Move>, is_busy: impl Fn(RegisterId) -> bool) -> Vec<Move> {
    let (idle, mut moves): (Vec<_>, Vec<_>) = moves.into_iter().partition(|it| it.from == Source::Place(it.to));
    // Stores go first, while the registers that will be written are still free to help.
    moves.sort_by_key(|it| it.to.register().is_some());
    let mut sequencer = Sequencer {
        registers,
        is_busy,
        readers: FxHashMap::default(),
        written: idle.iter().map(|it| it.to).collect(),
        waiting: moves.iter().map(|it| (it.to, *it)).collect(),
        ordered: Vec::with_capacity(moves.len()),
    };
    moves.iter().for_each(|it| *sequencer.readers.entry(it.from).or_default() += 1);
    moves.iter().for_each(|it| sequencer.run_chain(it.to));
    moves.iter().for_each(|it| sequencer.break_cycle(it.to));
    sequencer.ordered
}

struct Sequencer<'a, F> {
    registers: &'a RegisterFile<'a>,
    is_busy: F,
    /// How many waiting moves read each source.
    readers: FxHashMap<Source, u32>,
    written: FxHashSet<Place>,
    /// By their targets.
    waiting: FxHashMap<Place, Move>,
    ordered: Vec<Move>,
}

impl<F: Fn(RegisterId) -> bool> Sequencer<'_, F> {
    fn is_read(&self, place: Place) -> bool {
        self.readers.get(&Source::Place(place)).is_some_and(|&count| count > 0)
    }

    /// Runs the move to `target` if it is ready, and then each that this makes ready.
    fn run_chain(&mut self, mut target: Place) {
        while !self.is_read(target)
            && let Some(next) = self.waiting.remove(&target)
        {
            self.emit(next);
            self.written.insert(target);
            self.readers.entry(next.from).and_modify(|count| *count -= 1);
            let Source::Place(freed) = next.from else { return };
            target = freed;
        }
    }

    /// Once the chains have run, every waiting move is part of a cycle.
    fn break_cycle(&mut self, target: Place) {
        let Some(&blocked @ Move { from: Source::Place(source), .. }) = self.waiting.get(&target) else { return };
        let aside = self.free_register(blocked.class).map_or(Place::Spill(SCRATCH_SLOTS[0]), Place::Register);
        self.emit(Move { to: aside, ..blocked });
        self.waiting.insert(target, Move { from: Source::Place(aside), ..blocked });
        self.readers.insert(Source::Place(aside), 1);
        self.readers.remove(&blocked.from);
        self.run_chain(source);
    }

    fn free_register(&self, class: RegisterClassId) -> Option<RegisterId> {
        self.registers.usable(class).iter().copied().find(|&register| {
            let place = Place::Register(register);
            !(self.is_busy)(register) && !self.written.contains(&place) && !self.is_read(place)
        })
    }

    fn emit(&mut self, next: Move) {
        if matches!(next.from, Source::Place(Place::Register(_))) || next.to.register().is_some() {
            return self.ordered.push(next);
        }
        let through = |register: Place| [Move { to: register, ..next }, Move { from: Source::Place(register), ..next }];
        if let Some(free) = self.free_register(next.class) {
            self.ordered.extend(through(Place::Register(free)));
        } else if let Some(&borrowed) = self.registers.usable(next.class).first() {
            let (register, kept) = (Place::Register(borrowed), Place::Spill(SCRATCH_SLOTS[1]));
            let whole =
                |from, to| Move { from: Source::Place(from), to, bits: self.registers.bits(next.class), ..next };
            let [load, store] = through(register);
            self.ordered.extend([whole(register, kept), load, store, whole(kept, register)]);
        }
    }
}
