//! Lets only some work items run a stretch of code that the whole workgroup gets to.
//!
//! The code is built first, in blocks of its own. What needs no guard is then moved before it. What the rest gives to
//! later code leaves through block parameters for the threads of a parallel region, and through memory for the others.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use tdgen::Description;
use tdgen::model::{Atomicity, CoreOp, Datum, Ordering, Scope};

use super::workspace::Area;
use super::{Place, Runners, survey};
use crate::Result;
use crate::ir::{Block, Function, Inst, Value};
use crate::mlir::{self, Operation};
use crate::stages::import::function::{Importer, Parts};
use crate::stages::import::gpu::SharedArray;

/// What the counter of code that runs once in the grid holds. It starts at 0.
const CLAIMED: i128 = 1;
const DONE: i128 = 2;

/// Code that has been built, and is not yet guarded.
struct Stretch {
    /// Runs before the guard, and has no terminator yet.
    head: Block,
    /// It and all later blocks are guarded.
    entry: Block,
    /// The values that it defines and later code needs, but for those of `steps`.
    exports: Parts,
    /// How to compute the pointers that later code needs, since some targets cannot pass one through memory.
    steps: Vec<Inst>,
}

pub(super) fn blocks_from(function: &Function, first: Block) -> impl Iterator<Item = Block> + use<> {
    (first.as_u32()..function.blocks.len() as u32).map(Block::from_u32)
}

/// For each pointer into stack memory that the blocks from `first` on allocate: the allocation's own result.
pub(super) fn stack_pointers(description: &Description, function: &Function, first: Block) -> FxHashMap<Value, Value> {
    let (mut pending, mut derived) = (Vec::new(), FxHashMap::<Value, Vec<Value>>::default());
    for inst in blocks_from(function, first).flat_map(|block| &function.blocks[block].insts) {
        match description.ops[inst.op].core {
            Some(CoreOp::Slot | CoreOp::Alloca) => pending.push((inst.results[0], inst.results[0])),
            Some(CoreOp::Ptradd | CoreOp::SpaceCast) => {
                derived.entry(inst.operands[0]).or_default().push(inst.results[0])
            }
            _ => {}
        }
    }
    let mut roots = FxHashMap::default();
    while let Some((pointer, root)) = pending.pop() {
        roots.insert(pointer, root);
        pending.extend(derived.remove(&pointer).into_iter().flatten().map(|next| (next, root)));
    }
    roots
}

impl<'d> Importer<'_, 'd> {
    /// Reads ops that the whole workgroup gets to.
    pub fn guarded_ops(&mut self, ops: &[Operation<'d>]) -> Result<()> {
        let is_for_all = if self.omp.place.runners == Runners::Main { survey::forks } else { survey::meets };
        for run in ops.split_inclusive(|&op| is_for_all(op)) {
            let for_all = run.last().copied().filter(|&op| is_for_all(op));
            let run = &run[..run.len() - usize::from(for_all.is_some())];
            let inside = FxHashSet::from_iter(run.iter().copied());
            let is_outside = |user| {
                !std::iter::successors(Some(user), |op: &Operation<'d>| op.parent()).any(|op| inside.contains(&op))
            };
            let results = run.iter().flat_map(|op| op.results());
            let needed: Vec<mlir::Value> = results.filter(|result| result.users().any(is_outside)).collect();
            if !run.is_empty() {
                let parts = self.guarded(|importer| {
                    run.iter().try_for_each(|&op| importer.read_op(op))?;
                    Ok(importer.flattened(&needed))
                })?;
                self.define(&needed, &parts);
            }
            for_all.map_or(Ok(()), |op| self.read_op(op))?;
        }
        Ok(())
    }

    /// Builds `work` for those who should run it here. Each of them may go on using what it gives, and in sequential
    /// code so may the whole workgroup.
    pub(super) fn guarded(&mut self, work: impl FnOnce(&mut Self) -> Result<Parts>) -> Result<Parts> {
        let (place, is_thread) = (self.omp.place, self.is_thread());
        let alone = Place { runners: Runners::Alone, ..place };
        if place.runners != Runners::Main && is_thread.is_none() {
            return self.at(alone, work);
        }
        let (polled, head) = (self.code.poll.take(), self.code.go_on());
        let entry = self.code.go_on();
        let is_once = self.omp.league.is_some_and(|league| !league.is_quiet);
        let area = if is_once { Area::Once } else { place.area };
        let given = self.at(Place { area, ..alone }, work)?;
        if is_thread.is_none() {
            let shared = self.escaping_memory(entry, &given);
            self.relocate(entry, area, true, |memory| shared.contains(&memory));
        }
        let stretch = self.hoist(head, entry, &given);
        let is_idle = self.code.current() == entry && self.code.function().blocks[entry].insts.is_empty();
        let exported = match is_thread {
            _ if is_idle => stretch.exports.clone(),
            Some(is_thread) => self.run_if(&stretch, is_thread),
            None if is_once => self.run_once(&stretch),
            None => self.run_in_main(&stretch),
        };
        self.code.poll = polled;
        Ok(self.recompute(&stretch, &exported, &given))
    }

    /// The same, for work that gives nothing.
    pub(super) fn guarded_effect(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.guarded(|importer| work(importer).map(|()| Parts::new())).map(drop)
    }

    /// In a parallel region that may leave work items out: whether this one is in it.
    pub(super) fn is_thread(&mut self) -> Option<Value> {
        let thread = self.omp.place.thread.filter(|_| self.omp.place.runners == Runners::Threads)?;
        let is_whole = self.code.known(thread.count) == Some(self.code.most_work_items().into());
        (!is_whole).then(|| self.code.compare(CoreOp::Ult, thread.id, thread.count))
    }

    /// The stack memory that other work items could get to know.
    fn escaping_memory(&mut self, entry: Block, given: &[Value]) -> FxHashSet<Value> {
        let (description, function) = (self.context.description, &*self.code.function());
        let roots = stack_pointers(description, function, entry);
        let mut escaping = given.to_vec();
        for block in blocks_from(function, entry).map(|block| &function.blocks[block]) {
            for inst in &block.insts {
                let keeps = |op: CoreOp| op.is_access() || matches!(op, CoreOp::Ptradd | CoreOp::SpaceCast);
                escaping.extend(inst.operands.iter().skip(description.ops[inst.op].core.is_some_and(keeps).into()));
            }
            escaping.extend(block.terminator.uses());
        }
        escaping.iter().filter_map(|pointer| roots.get(pointer).copied()).collect()
    }

    /// Moves to `head` what every work item can compute for itself.
    fn hoist(&mut self, head: Block, entry: Block, given: &[Value]) -> Stretch {
        let (description, function) = (self.context.description, self.code.function());
        let blocks = || blocks_from(function, entry).map(|block| &function.blocks[block]);
        let mut inside: FxHashSet<Value> = blocks().flat_map(|block| block.definitions()).collect();
        let mut pointers = FxHashMap::default();
        for block in blocks_from(function, entry) {
            for inst in std::mem::take(&mut function.blocks[block].insts) {
                use CoreOp::*;
                let op = &description.ops[inst.op];
                if (op.effects.is_pure() || op.core == Some(Slot))
                    && !inst.operands.iter().any(|it| inside.contains(it))
                {
                    inst.results.iter().for_each(|result| _ = inside.remove(result));
                    function.blocks[head].insts.push(inst);
                    continue;
                }
                if matches!(op.core, Some(Ptradd | SpaceCast | Select | Freeze))
                    && function.values[inst.results[0]].is_pointer()
                {
                    pointers.insert(inst.results[0], inst.clone());
                }
                function.blocks[block].insts.push(inst);
            }
        }
        let (mut exports, mut steps) = (IndexSet::new(), Vec::new());
        let mut pending: Vec<(Value, bool)> = given.iter().rev().map(|&value| (value, false)).collect();
        while let Some((value, has_operands)) = pending.pop() {
            match pointers.get(&value) {
                Some(step) if has_operands => steps.push(step.clone()),
                _ if !inside.remove(&value) => {}
                Some(step) => {
                    pending.push((value, true));
                    pending.extend(step.operands.iter().map(|&operand| (operand, false)));
                }
                None => _ = exports.insert(value),
            }
        }
        Stretch { head, entry, exports: exports.into_iter().collect(), steps }
    }

    /// What stands for `given` after the guard, where `exported` stands for the exports.
    fn recompute(&mut self, stretch: &Stretch, exported: &[Value], given: &[Value]) -> Parts {
        let mut renamed: FxHashMap<Value, Value> =
            stretch.exports.iter().copied().zip(exported.iter().copied()).collect();
        for step in &stretch.steps {
            let operands: Parts = step.operands.iter().map(|it| *renamed.get(it).unwrap_or(it)).collect();
            let ty = self.code.ty(step.results[0]);
            renamed.insert(step.results[0], self.code.push(step.op, &operands, &[], &[ty])[0]);
        }
        given.iter().map(|it| *renamed.get(it).unwrap_or(it)).collect()
    }

    fn run_if(&mut self, stretch: &Stretch, condition: Value) -> Parts {
        let types = self.code.function().types(&stretch.exports);
        let join = self.code.new_block(&types);
        self.code.jump(join, &stretch.exports);
        self.code.enter(stretch.head);
        let nothing: Parts = types.iter().map(|&ty| self.code.poison(ty)).collect();
        self.code.branch(condition, (stretch.entry, &[]), (join, &nothing));
        self.code.enter(join)
    }

    fn run_in_main(&mut self, stretch: &Stretch) -> Parts {
        let (types, zero) = (self.code.function().types(&stretch.exports), self.code.word(0));
        if !types.is_empty() {
            let array = self.shared_array(&types, 1);
            self.code.store_shared(array, zero, &stretch.exports);
        }
        let join = self.code.go_on();
        self.code.enter(stretch.head);
        let is_main = self.code.is_first_work_item();
        self.code.branch(is_main, (stretch.entry, &[]), (join, &[]));
        self.code.enter(join);
        self.code.barrier();
        if types.is_empty() {
            return Parts::new();
        }
        let array = self.shared_array(&types, 1);
        let exported = self.code.load_shared(array, zero, &types);
        self.code.barrier();
        exported
    }

    /// The first workgroup to arrive runs it. Any other waits for that one, which is known to have started.
    fn run_once(&mut self, stretch: &Stretch) -> Parts {
        let (types, zero) = (self.code.function().types(&stretch.exports), self.code.word(0));
        let how = |ordering| Atomicity { scope: Scope::Device, ordering }.immediates();
        let last = self.code.current();
        self.code.enter(stretch.head);
        let (counter, ty) = self.new_counter();
        let offset = self.reserve(Area::Once, self.code.shared_bytes(&types), 4);
        let array = SharedArray { base: self.area_address(Area::Once, offset), length: 1 };
        let [free, claimed, done] = [0, CLAIMED, DONE].map(|state| self.code.constant(ty, Datum::Int(state)));
        let [claim, wait, join] = [(); 3].map(|()| self.code.new_block(&[]));
        let is_main = self.code.is_first_work_item();
        self.code.branch(is_main, (claim, &[]), (join, &[]));

        self.code.enter(claim);
        let state = self.code.op(CoreOp::CompareExchange, &[counter, free, claimed], &how(Ordering::Relaxed), ty);
        let is_first = self.code.compare(CoreOp::Eq, state, free);
        self.code.branch(is_first, (stretch.entry, &[]), (wait, &[]));

        self.code.enter(wait);
        let state = self.code.op(CoreOp::AtomicLoad, &[counter], &how(Ordering::Acquire), ty);
        let is_done = self.code.compare(CoreOp::Eq, state, done);
        self.code.branch(is_done, (join, &[]), (wait, &[]));

        self.code.enter(last);
        self.code.store_shared(array, zero, &stretch.exports);
        self.set_counter(counter, done, Ordering::Release);
        self.code.jump(join, &[]);
        self.code.enter(join);
        self.code.barrier();
        self.code.load_shared(array, zero, &types)
    }
}
