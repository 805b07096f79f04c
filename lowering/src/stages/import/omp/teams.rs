//! `omp.teams`. The workgroups share out the teams of a kernel's league, and the last to finish goes on alone.
//!
//! No workgroup waits for one that may not have started. So one workgroup runs all the teams of any later construct.

use tdgen::model::{Atomicity, CoreOp, Datum, Ordering, Scope, Type};

use super::clauses::{Clause, Clauses};
use super::reductions::Item;
use super::workspace::{Area, Workspace};
use super::{Place, Runners, Share};
use crate::Result;
use crate::ir::{Terminator, Value};
use crate::mlir::Operation;
use crate::stages::import::builder::Range;
use crate::stages::import::function::{Importer, Parts};
use crate::stages::import::gpu::SharedArray;
use crate::stages::import::refuse;

impl<'d> Importer<'_, 'd> {
    pub(super) fn teams(&mut self, op: Operation<'d>) -> Result<()> {
        let clauses = Clauses::of(op)?;
        if self.omp.place.team.is_some() || self.omp.place.thread.is_some() {
            return Err(refuse(op, "it cannot stand inside a team or a parallel region"));
        }
        let mut items = self.items(&clauses)?;
        let Some(league) = self.omp.league.take_if(|league| league.op == op) else {
            let alone = self.share(None);
            return self.run_teams(&clauses, items, alone, alone.count);
        };
        // The teams of a workgroup merge into one copy, which stands in for the variable.
        let Workspace { group, groups, grid, .. } = *self.workspace();
        self.copy_items(&mut items)?;
        let own = items.iter().map(Item::merging_into_copy).collect();
        self.run_teams(&clauses, own, Share { id: group, count: groups }, grid)?;
        if league.is_last && items.is_empty() && !self.has_counters() {
            return Ok(());
        }
        let offset = self.leave_unless_last(&items)?;
        self.merge_slots(&items, offset)?;
        self.release_items(&items)
    }

    /// `usual` is the number of teams unless a clause gives one.
    fn run_teams(&mut self, clauses: &Clauses<'d>, items: Vec<Item<'d>>, share: Share, usual: Value) -> Result<()> {
        let count = clauses.operand(Clause::NumTeams).map_or(usual, |count| self.positive_count(self.value(count)));
        let (count, thread_limit) = (self.unless_disabled(clauses, count), self.thread_limit(clauses));
        let run = |importer: &mut Self, id| {
            let place = Place { team: Some(Share { id, count }), thread_limit, ..importer.omp.place };
            importer.at(place, |it| it.with_copies(clauses, items, |it| it.construct_body(clauses.op)))
        };
        if count == share.count {
            return run(self, share.id);
        }
        let open = self.code.open_loop(Range { start: share.id, end: count, step: share.count, unsigned: true }, &[]);
        run(self, open.counter)?;
        self.code.close_loop(open, &[]);
        Ok(())
    }

    /// Puts the workgroup's part of each item in its slot, at the offset that it gives. The last workgroup sees all
    /// that the others have done, and leaves the counters ready for the next launch.
    fn leave_unless_last(&mut self, items: &[Item<'d>]) -> Result<u64> {
        let (types, zero) = (self.state_types(items), self.code.word(0));
        let offset = self.reserve(Area::Team, self.code.shared_bytes(&types), 4);
        let is_last = self.guarded(|importer| {
            let (state, base) = (importer.state(items), importer.area_address(Area::Team, offset));
            importer.code.store_shared(SharedArray { base, length: 1 }, zero, &state);
            let ((counter, ty), groups) = (importer.new_counter(), importer.workspace().groups);
            let (one, how) = (
                importer.code.constant(ty, Datum::Int(1)),
                Atomicity { scope: Scope::Device, ordering: Ordering::AcqRel },
            );
            let earlier = importer.code.op(CoreOp::AtomicAdd, &[counter, one], &how.immediates(), ty);
            let finished = importer.code.add(earlier, one);
            let finished = importer.code.resize(finished, Type::I32);
            let is_last = importer.code.compare(CoreOp::Eq, finished, groups);
            importer.only_if(is_last, |importer| {
                importer.clear_counters();
                Ok(())
            })?;
            Ok(Parts::from_elem(is_last, 1))
        })?;
        let [stays, leaves] = [(); 2].map(|()| self.code.new_block(&[]));
        self.code.branch(is_last[0], (stays, &[]), (leaves, &[]));
        self.code.enter(leaves);
        self.code.terminate(Terminator::Return(Vec::new()));
        self.code.enter(stays);
        Ok(offset)
    }

    /// Each work item combines some of the slots, and then they combine as the threads of a region do.
    fn merge_slots(&mut self, items: &[Item<'d>], offset: u64) -> Result<()> {
        if items.is_empty() {
            return Ok(());
        }
        let (groups, work_items, id) = (self.workspace().groups, self.code.work_items(), self.code.linear_id());
        let thread = Share { id, count: self.code.binary(CoreOp::Smin, groups, work_items) };
        let (types, zero) = (self.state_types(items), self.code.word(0));
        let read = |importer: &mut Self, group| {
            let base = importer.slot_address(group, offset);
            importer.code.load_shared(SharedArray { base, length: 1 }, zero, &types)
        };
        self.at(Place { runners: Runners::Threads, thread: Some(thread), ..self.omp.place }, |importer| {
            let state = importer.guarded(|importer| {
                let (first, start) = (read(importer, id), importer.code.add(id, work_items));
                let open =
                    importer.code.open_loop(Range { start, end: groups, step: work_items, unsigned: true }, &first);
                let next = read(importer, open.counter);
                let both = importer.combine_items(items, &open.carried, &next)?;
                Ok(importer.code.close_loop(open, &both))
            })?;
            importer.merge_states(items, &state)
        })
    }
}
