//! `omp.target`, `omp.parallel`, `omp.single` and `omp.barrier`, and what the bodies of all constructs share.

use tdgen::model::CoreOp;

use super::clauses::{Clause, Clauses, says};
use super::reductions::Item;
use super::workspace::Area;
use super::{Place, Runners, Share};
use crate::Result;
use crate::ir::Value;
use crate::mlir::Operation;
use crate::stages::import::builder::Poll;
use crate::stages::import::function::{Importer, Parts};
use crate::stages::import::refuse;

impl<'d> Importer<'_, 'd> {
    /// Runs `body` between the making and the merging of the private copies that the construct asks for.
    pub(super) fn with_copies(
        &mut self,
        clauses: &Clauses<'d>,
        mut items: Vec<Item<'d>>,
        body: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.privatize(clauses)?;
        self.copy_items(&mut items)?;
        let copies: Parts = items.iter().flat_map(|item| item.copy.clone()).collect();
        self.define(&clauses.arguments(Clause::Reduction), &copies);
        body(self)?;
        self.code.location = clauses.op.location();
        match self.omp.place.runners {
            Runners::Threads if clauses.op.name() != "omp.simd" => self.merge_threads(&items)?,
            _ => self.merge_alone(&items)?,
        }
        self.release_items(&items)?;
        self.release_privates(clauses)
    }

    /// Reads the construct's region, whose arguments are defined. Stack memory lasts until it ends.
    pub(super) fn construct_body(&mut self, op: Operation<'d>) -> Result<()> {
        if self.is_thread().is_some() {
            self.code.poll = Some(Poll { word: self.exchange_area(1) });
        }
        let repeats = std::mem::replace(&mut self.repeats, false);
        self.inline_region(op)?;
        (self.repeats, self.code.poll, self.code.location) = (repeats, None, op.location());
        Ok(())
    }

    /// The device is where the code runs already, so a mapped variable is the variable itself.
    pub(super) fn target(&mut self, op: Operation<'d>) -> Result<()> {
        let clauses = Clauses::of(op)?;
        for clause in [Clause::HasDeviceAddr, Clause::HostEval, Clause::Map] {
            self.define(&clauses.arguments(clause), &self.flattened(clauses.operands(clause)));
        }
        let maps = clauses.operands(Clause::Map).iter().zip(clauses.arguments(Clause::Map));
        let maps = maps.filter_map(|(map, argument)| Some((map.definition()?, argument)));
        let (copied, arguments): (Vec<_>, Vec<_>) =
            maps.filter(|&(map, _)| says(map, "map_capture_type", "ByCopy")).unzip();
        if !copied.is_empty() {
            let copies = self.guarded(|importer| {
                copied.iter().try_fold(Parts::new(), |all, &map| Ok([all, importer.mapped_copy(map)?].concat().into()))
            })?;
            self.define(&arguments, &copies);
        }
        let place = Place { thread_limit: self.thread_limit(&clauses), ..self.omp.place };
        self.at(place, |importer| importer.with_copies(&clauses, Vec::new(), |importer| importer.construct_body(op)))
    }

    pub(super) fn thread_limit(&mut self, clauses: &Clauses<'d>) -> Option<Value> {
        let own = clauses.operand(Clause::ThreadLimit).map(|limit| self.positive_count(self.value(limit)));
        own.into_iter().chain(self.omp.place.thread_limit).reduce(|a, b| self.code.binary(CoreOp::Smin, a, b))
    }

    /// `count`, or 1 where the construct's `if` clause is false.
    pub(super) fn unless_disabled(&mut self, clauses: &Clauses<'d>, count: Value) -> Value {
        let one = self.code.word(1);
        clauses.operand(Clause::If).map_or(count, |condition| self.code.select(self.value(condition), count, one))
    }

    /// A region inside another has one thread.
    pub(super) fn parallel(&mut self, op: Operation<'d>) -> Result<()> {
        let (clauses, outer) = (Clauses::of(op)?, self.omp.place);
        let mut place = Place { thread: None, ..outer };
        if outer.runners == Runners::Main {
            let asked = clauses.operand(Clause::NumThreads).map(|count| self.positive_count(self.value(count)));
            let most = self.code.work_items();
            let count =
                asked.into_iter().chain(outer.thread_limit).fold(most, |a, b| self.code.binary(CoreOp::Smin, a, b));
            let thread = Share { id: self.code.linear_id(), count: self.unless_disabled(&clauses, count) };
            place = Place { runners: Runners::Threads, thread: Some(thread), area: Area::Thread, ..outer };
        }
        self.at(place, |importer| {
            let items = importer.items(&clauses)?;
            importer.with_copies(&clauses, items, |importer| importer.construct_body(op))?;
            importer.omp_barrier(op)
        })
    }

    pub(super) fn single(&mut self, op: Operation<'d>) -> Result<()> {
        let clauses = Clauses::of(op)?;
        self.check_nesting(op)?;
        let run = |importer: &mut Self| importer.with_copies(&clauses, Vec::new(), |it| it.construct_body(op));
        if self.omp.place.runners != Runners::Threads {
            return run(self);
        }
        self.in_first_thread(run)?;
        self.wait_unless_told(op)
    }

    pub(super) fn in_first_thread(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (is_first, alone) = (self.code.is_first_work_item(), Place { runners: Runners::Alone, ..self.omp.place });
        self.only_if(is_first, |importer| importer.at(alone, work))
    }

    pub(super) fn omp_barrier(&mut self, op: Operation<'d>) -> Result<()> {
        self.check_nesting(op)?;
        if self.omp.place.runners == Runners::Threads {
            self.code.barrier();
        }
        Ok(())
    }

    /// The barrier at the end of a construct that shares out work.
    pub(super) fn wait_unless_told(&mut self, op: Operation<'d>) -> Result<()> {
        if op.attribute("nowait").is_some() { Ok(()) } else { self.omp_barrier(op) }
    }

    /// All threads of a region must get to `op`.
    pub(super) fn check_nesting(&self, op: Operation) -> Result<()> {
        match self.omp.place {
            Place { runners: Runners::Alone, thread: Some(_), .. } => {
                Err(refuse(op, "it needs all threads of the region, and the construct around it parts them"))
            }
            _ => Ok(()),
        }
    }
}
