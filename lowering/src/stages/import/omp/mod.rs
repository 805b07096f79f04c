//! The ops of `omp`, with no runtime library. A team is a workgroup, and a thread is a work item.
//!
//! All work items follow the control flow that leads to a construct for which they must meet. Whatever lies between
//! such constructs is guarded, so that only its own threads run it. Without kernels there is one thread, and no guard.

mod atomics;
mod clauses;
mod guard;
mod loops;
mod orphans;
mod outline;
mod private;
mod recipes;
mod reductions;
mod regions;
pub mod survey;
mod teams;
mod workspace;

use tdgen::Description;
use tdgen::model::{CoreOp, Datum, Type};

use self::survey::League;
use self::workspace::{Area, Workspace};
use super::function::Importer;
use super::refuse;
use crate::Result;
use crate::ir::Value;
use crate::mlir::{Document, Operation};

pub use self::reductions::Item;

/// The functions of OpenMP's library that are answered in place.
const QUERIES: [&str; 4] = ["omp_get_thread_num", "omp_get_num_threads", "omp_get_team_num", "omp_get_num_teams"];

/// Brings each construct into the function that must hold it.
pub fn prepare(description: &Description, document: &Document) -> Result<()> {
    if !survey::is_loaded(document.root()) {
        return Ok(());
    }
    if description.gpu().is_some() {
        outline::target_regions(document)?;
    }
    let has_kernels = super::gpu::module::device(description, &document.root().symbols()).is_some();
    orphans::inline(document, has_kernels)
}

/// What the importer knows of OpenMP in the function at hand.
#[derive(Default)]
pub struct State<'d> {
    place: Place,
    /// Whether the module may hold ops of `omp`.
    is_used: bool,
    /// Only a kernel has one.
    workspace: Option<Workspace>,
    /// The `omp.teams` that the workgroups share out, until it is reached.
    league: Option<League<'d>>,
}

/// Where in the nest of constructs an op stands.
#[derive(Clone, Copy, Default)]
struct Place {
    runners: Runners,
    /// `None` is the only one.
    team: Option<Share>,
    thread: Option<Share>,
    thread_limit: Option<Value>,
    /// Where the memory goes that is allocated here and cannot lie on the stack.
    area: Area,
    /// Whether it is a region of `omp.private` or `omp.declare_reduction`.
    is_recipe: bool,
}

/// Who gets to an op, and who should run it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Runners {
    /// Whoever gets here runs it, and can wait for no one.
    #[default]
    Alone,
    /// The whole workgroup gets here, and its first work item runs it.
    Main,
    /// The whole workgroup gets here, and the threads of a parallel region run it.
    Threads,
}

/// One of `count` teams or threads. Both are `i32`.
#[derive(Clone, Copy)]
struct Share {
    id: Value,
    count: Value,
}

impl State<'_> {
    /// Whether work items get here that must not run every op.
    pub fn needs_guards(&self) -> bool {
        self.place.runners != Runners::Alone
    }

    /// Whether what is taken from the heap is given back when the construct ends.
    pub fn is_recipe(&self) -> bool {
        self.place.is_recipe
    }
}

impl<'d> Importer<'_, 'd> {
    /// Before the body of `function` is read.
    pub fn open_openmp(&mut self, function: Operation<'d>) -> Result<()> {
        self.omp.is_used = survey::is_loaded(function);
        if !self.code.launch().has_workspace {
            return Ok(());
        }
        let is_one_group = self.code.launch().grid_size == Some([1; 3]);
        self.omp.league = survey::league(function).filter(|_| !is_one_group);
        self.omp.place.runners = Runners::Main;
        self.open_workspace(function)
    }

    pub fn omp_op(&mut self, op: Operation<'d>) -> Result<()> {
        match op.name() {
            "omp.atomic.read" | "omp.atomic.write" | "omp.atomic.update" | "omp.atomic.capture" => {
                return self.omp_atomic(op);
            }
            "omp.map.bounds" => self.define_results(op, &[]),
            "omp.map.info" => self.define_results(op, &self.parts(op.operands()[0])),
            _ => {
                let polled = self.code.poll.take();
                self.construct(op)?;
                self.code.poll = polled;
            }
        }
        Ok(())
    }

    fn construct(&mut self, op: Operation<'d>) -> Result<()> {
        let run = match op.name() {
            "omp.target" => Self::target,
            "omp.teams" => Self::teams,
            "omp.parallel" => Self::parallel,
            "omp.single" => Self::single,
            "omp.barrier" => Self::omp_barrier,
            "omp.distribute" | "omp.wsloop" | "omp.simd" => Self::shared_loop,
            _ => return Err(refuse(op, "this construct of OpenMP is not supported")),
        };
        if self.context.gpu.is_some() && self.omp.workspace.is_none() && op.name() != "omp.simd" {
            let help = "it must stand in an `omp.target`, or in a public `func.func` with `known_block_size`";
            return Err(refuse(op, "no team of threads is known here").with_note(help));
        }
        run(self, op)
    }

    /// Answers a call that asks OpenMP's library where it is. False for any other op.
    pub fn omp_query(&mut self, op: Operation<'d>) -> Result<bool> {
        let Place { team, thread, .. } = self.omp.place;
        let callee = self.omp.is_used.then(|| op.attribute("callee")?.text()).flatten();
        let asked = QUERIES.iter().position(|&query| Some(query) == callee && op.operands().is_empty());
        let Some(asked) = asked else { return Ok(false) };
        let [thread, team] = [thread, team].map(|share| self.share(share));
        let answer = [thread.id, thread.count, team.id, team.count][asked];
        if self.part_types(op, &op.results())?[..] != [Type::I32] {
            return Err(refuse(op, "this function of OpenMP gives an `i32`"));
        }
        self.define_results(op, &[answer]);
        Ok(true)
    }

    fn share(&mut self, share: Option<Share>) -> Share {
        share.unwrap_or_else(|| Share { id: self.code.word(0), count: self.code.word(1) })
    }

    /// Runs `work` in another place.
    fn at<T>(&mut self, place: Place, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.omp.place, place);
        let done = work(self);
        self.omp.place = outer;
        done
    }

    /// A number of teams or threads, as an `i32` of at least 1.
    fn positive_count(&mut self, count: Value) -> Value {
        let wide = self.code.convert(count, Type::I64);
        let [least, most] = [1, i32::MAX].map(|bound| self.code.constant(Type::I64, Datum::Int(bound.into())));
        let wide = self.code.binary(CoreOp::Smax, wide, least);
        let wide = self.code.binary(CoreOp::Smin, wide, most);
        self.code.convert(wide, Type::I32)
    }
}
