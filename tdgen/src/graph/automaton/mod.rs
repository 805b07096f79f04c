//! Remembers what the types and immediates met so far mean for a pattern.
//!
//! A state is a pattern, the variables that are bound, and the checks that still wait. What the matcher sees next leads
//! to another state, or to none. Each such move is worked out in `binding` the first time, and is a lookup after that.

mod binding;

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(super) use self::binding::Binding;
pub use self::binding::{MAX_GUESSES, Wanted, can_guess};
use super::catalog::{Catalog, EntryId, Purpose};
use super::labels::{ImmediatesId, Labels, Typing};
use super::matcher::Scratch;
use super::node::Ops;
use super::plan::Plan;
use super::shape::Step;
use crate::model::{Datum, Description, Type, index};

index!(StateId);

/// What the matcher finds at one step.
#[derive(Clone, Copy)]
pub(super) enum Seen {
    Node(Typing, ImmediatesId, Reading),
    /// A value whose type no node above has told. It is the result of this.
    Value(Typing),
    /// An optional op is not there.
    Absent,
    /// An address is this far from its base.
    Offset(i64),
}

/// A state and what was seen in it, in few bytes, since the table of moves is the matcher's main use of the cache.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Move([u32; 3]);

impl Move {
    #[inline]
    fn new(state: StateId, seen: Seen) -> Move {
        let (kind, first, second) = match seen {
            Seen::Node(typing, immediates, reading) => (reading as u32, typing.as_u32(), immediates.as_u32()),
            Seen::Value(typing) => (4, typing.as_u32(), 0),
            Seen::Absent => (5, 0, 0),
            Seen::Offset(by) => (6, by as u32, (by >> 32) as u32),
        };
        // Memory runs out long before there are 2^29 states.
        Move([state.as_u32() << 3 | kind, first, second])
    }
}

impl Hash for Move {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(u64::from(self.0[0]) << 32 | u64::from(self.0[1]));
        hasher.write_u32(self.0[2]);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    Plain,
    /// Of a negative constant.
    Unsigned,
    /// Of a shuffle whose operands are one vector.
    Wrapped,
    /// Of a shuffle whose operands are taken the other way round.
    Flipped,
}

/// The immediates and the result types of an instruction.
pub(super) type Particulars = (SmallVec<[Datum; 1]>, SmallVec<[Type; 1]>);

/// Each `Option` around a field is `None` until it is asked for.
pub(super) struct State<'d> {
    /// Apart from the rest, which is read far more often.
    pub binding: Box<Binding<'d>>,
    /// For an instruction, the state once an output has matched.
    ended: Option<Option<StateId>>,
    particulars: Option<Option<Box<Particulars>>>,
    pub plan: Option<Option<Arc<Plan>>>,
}

#[derive(Default)]
pub(super) struct Automaton<'d> {
    pub states: PrimaryMap<StateId, State<'d>>,
    moves: FxHashMap<Move, PackedOption<StateId>>,
    /// Runs of entries, each with a state to start from.
    pub starts: Vec<(EntryId, StateId)>,
    /// The instances of an entry that fit a root, or all of them.
    of_entry: FxHashMap<(EntryId, Option<Typing>), Range<usize>>,
    /// Those of all entries that fit a root with these ops below it.
    of_root: FxHashMap<(Purpose, Typing, Ops), Range<usize>>,
    picks: binding::GuessedPicks,
    pub scratch: Scratch,
}

impl<'d> Automaton<'d> {
    pub fn len(&self) -> usize {
        self.moves.len() + self.starts.len() + self.of_entry.len() + self.of_root.len()
    }

    fn add(&mut self, binding: Binding<'d>) -> StateId {
        self.states.push(State { binding: binding.into(), ended: None, particulars: None, plan: None })
    }

    /// The part of `starts` that is worth trying at a node.
    #[inline(always)]
    pub fn at_root(&mut self, catalog: &Catalog<'d>, labels: &Labels, key: (Purpose, Typing, Ops)) -> Range<usize> {
        self.of_root.get(&key).cloned().unwrap_or_else(|| self.add_root(catalog, labels, key))
    }

    #[cold]
    fn add_root(&mut self, catalog: &Catalog<'d>, labels: &Labels, key: (Purpose, Typing, Ops)) -> Range<usize> {
        let (purpose, typing, below) = key;
        let rooted = labels.typed(typing).op.map_or(&[][..], |op| catalog.rooted_at(purpose, op));
        let possible = rooted.iter().filter(|&&entry| below.includes(catalog.entries[entry].below));
        let runs: Vec<_> = possible.map(|&entry| self.instances(catalog, labels, entry, Some(typing))).collect();
        let first = self.starts.len();
        runs.into_iter().for_each(|run| self.starts.extend_from_within(run));
        self.of_root.insert(key, first..self.starts.len());
        first..self.starts.len()
    }

    /// The part of `starts` for one entry. With a `root`, its states have seen the types of that.
    pub fn instances(
        &mut self,
        catalog: &Catalog<'d>,
        labels: &Labels,
        entry: EntryId,
        root: Option<Typing>,
    ) -> Range<usize> {
        if let Some(known) = self.of_entry.get(&(entry, root)) {
            return known.clone();
        }
        let first = self.starts.len();
        let source = catalog.entries[entry].source;
        for binding in Binding::instances(catalog.description, source, root.map(|typing| labels.typed(typing))) {
            let state = self.add(binding);
            self.starts.push((entry, state));
        }
        self.of_entry.insert((entry, root), first..self.starts.len());
        first..self.starts.len()
    }

    #[inline(always)]
    pub fn advance(
        &mut self,
        description: &Description,
        labels: &Labels,
        (state, step): (StateId, &Step<'d>),
        seen: Seen,
    ) -> Option<StateId> {
        match self.moves.get(&Move::new(state, seen)) {
            Some(known) => known.expand(),
            None => self.add_move(description, labels, (state, step), seen),
        }
    }

    #[cold]
    fn add_move(
        &mut self,
        description: &Description,
        labels: &Labels,
        (state, step): (StateId, &Step<'d>),
        seen: Seen,
    ) -> Option<StateId> {
        let next = self.states[state].binding.after(description, labels, step, seen).map(|next| self.add(next));
        self.moves.insert(Move::new(state, seen), next.into());
        next
    }

    /// The state in which an instruction's output has matched, with the immediates that had to be guessed.
    #[inline]
    pub fn end(&mut self, description: &Description, state: StateId) -> Option<StateId> {
        self.states[state].ended.unwrap_or_else(|| self.add_end(description, state))
    }

    #[cold]
    fn add_end(&mut self, description: &Description, state: StateId) -> Option<StateId> {
        let binding = &self.states[state].binding;
        let ended = match binding.is_settled() {
            true => binding.may_admit(description).then_some(state),
            false => binding.guessed(description, &mut self.picks).map(|settled| self.add(settled)),
        };
        *self.states[state].ended.insert(ended)
    }

    /// `None` unless every immediate is bound and allowed.
    pub fn particulars(&mut self, description: &Description, state: StateId) -> Option<&Particulars> {
        let State { binding, particulars, .. } = &mut self.states[state];
        particulars.get_or_insert_with(|| binding.particulars(description).map(Box::new)).as_deref()
    }
}
