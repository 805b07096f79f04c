//! Runs a workgroup whose registers are not allocated, by the SSA values of each work item.
//!
//! Of a wave's lanes, those that are least far on run next, together. So lanes that part at a branch meet again where
//! their paths do, and those that leave a loop early wait after it.

use cranelift_entity::SecondaryMap;
use itertools::Itertools;
use tdgen::semantics::{Concrete, World};

use crate::eval::interpreter::{Callee, Interpreter, MAX_DEPTH, unreachable};
use crate::eval::libc;
use crate::eval::values::Bindings;
use crate::eval::world::Frame;
use crate::ir::{Block, Cfg, Function, Inst, Location, Terminator};
use crate::{Error, Result};

/// For each block of a function, the ranks of the headers of the loops around it, outermost first, and then its own.
/// A rank is a position in reverse postorder.
type Ranks = SecondaryMap<Block, Vec<u64>>;

struct Item {
    /// Empty once the kernel has returned.
    calls: Vec<Call>,
    /// How far on it is. Each call adds a rank and a round for each loop, a block's rank, and a position in the block.
    progress: Vec<u64>,
    /// The barrier that it waits at.
    waiting: Option<Location>,
}

struct Call {
    function: usize,
    block: Block,
    bindings: Bindings,
    /// Where this call's part of `progress` starts.
    start: usize,
    /// The stack memory of its caller.
    outer: Frame,
}

fn ranks(function: &Function) -> Ranks {
    let (cfg, mut ranks) = (Cfg::new(function), Ranks::new());
    for (&block, rank) in cfg.order.iter().zip(0..) {
        let loops = std::iter::successors(cfg.innermost_loop(block), |&id| cfg.loops[id].parent);
        let headers = loops.map(|id| ranks[cfg.loops[id].header].last().copied().unwrap_or(rank));
        ranks[block] = headers.collect_vec().into_iter().rev().chain([rank]).collect();
    }
    ranks
}

impl Item {
    fn can_run(&self) -> bool {
        !self.calls.is_empty() && self.waiting.is_none()
    }

    fn call(&mut self) -> &mut Call {
        let last = self.calls.len() - 1;
        &mut self.calls[last]
    }

    /// In its block, of the next instruction.
    fn position(&mut self) -> &mut u64 {
        let last = self.progress.len() - 1;
        &mut self.progress[last]
    }

    fn open_call(&mut self, index: usize, function: &Function, arguments: Vec<Concrete>, outer: Frame) {
        let mut bindings = Bindings::default();
        bindings.set(&function.blocks[Block::ENTRY].parameters, arguments);
        self.calls.push(Call { function: index, block: Block::ENTRY, bindings, start: self.progress.len(), outer });
        self.progress.extend([0, 0]);
    }

    fn move_to(&mut self, ranks: &Ranks, block: Block) {
        let (start, from) = (self.call().start, std::mem::replace(&mut self.call().block, block));
        let (Some((_, left)), Some((&rank, entered))) = (ranks[from].split_last(), ranks[block].split_last()) else {
            return;
        };
        let shared = left.iter().zip(entered).take_while(|(a, b)| a == b).count();
        self.progress.truncate(start + 2 * shared);
        if shared == entered.len() && entered.last() == Some(&rank) {
            self.progress[start + 2 * shared - 1] += 1;
        }
        self.progress.extend(entered[shared..].iter().flat_map(|&header| [header, 0]).chain([rank, 0]));
    }
}

impl Interpreter<'_> {
    pub(super) fn follow_lanes(&mut self, kernel: usize, parameters: &[Concrete]) -> Result<()> {
        let ranks = self.functions.iter().map(|function| ranks(function)).collect_vec();
        let (count, wave_size) = self.world.workgroup.as_ref().map_or((0, 1), |it| (it.work_items(), it.wave_size));
        let start = |_| {
            let mut item = Item { calls: Vec::new(), progress: Vec::new(), waiting: None };
            item.open_call(kernel, self.functions[kernel], parameters.to_vec(), Frame::default());
            item
        };
        let mut items = (0..count).map(start).collect_vec();
        loop {
            // Turns are short, so that a wave which spins on another lets it run.
            while items.iter().any(Item::can_run) {
                for (wave, number) in items.chunks_mut(wave_size as usize).zip(0..) {
                    self.world.workgroup.iter_mut().for_each(|workgroup| workgroup.wave = number);
                    self.take_turn(&ranks, wave)?;
                }
            }
            if !self.pass_barrier(&mut items)? {
                return Ok(());
            }
        }
    }

    /// Once no work item can run. False if all have ended.
    fn pass_barrier(&mut self, items: &mut [Item]) -> Result<bool> {
        let Some((first, Some(barrier))) = items.iter().map(|it| &it.waiting).find_position(|it| it.is_some()) else {
            return Ok(false);
        };
        if let (Some((other, item)), Some(workgroup)) =
            (items.iter().find_position(|item| item.progress != items[first].progress), &self.world.workgroup)
        {
            let [first, other] = [first, other].map(|item| workgroup.name(item as u32));
            let mut error = Error::new(barrier, format!("divergent barrier: {first} waits here for {other}"));
            error.notes.push(match &item.waiting {
                None => ("that one has ended".into(), Location::UNKNOWN),
                Some(same) if same == barrier => {
                    ("that one is here in another round or call".into(), Location::UNKNOWN)
                }
                Some(another) => ("that one waits here".into(), another.clone()),
            });
            return Err(error);
        }
        items.iter_mut().for_each(|item| item.waiting = None);
        self.world.workgroup.iter_mut().for_each(|workgroup| workgroup.races.pass_barrier());
        Ok(true)
    }

    /// Runs some lanes to the end of their block, or to a call or a barrier in it.
    fn take_turn(&mut self, ranks: &[Ranks], wave: &mut [Item]) -> Result<()> {
        let runnable = wave.iter_mut().zip(0u32..).filter(|(item, _)| item.can_run());
        let (mut items, lanes): (Vec<_>, Vec<_>) =
            runnable.min_set_by(|(a, _), (b, _)| a.progress.cmp(&b.progress)).into_iter().unzip();
        let Some(first) = items.first_mut() else { return Ok(()) };
        let (index, block, done) = (first.call().function, first.call().block, *first.position() as usize);
        let function = self.functions[index];
        if done == 0 {
            self.count_steps(&function.blocks[block], lanes.len() as u64)?;
        }
        for (number, inst) in self.numbered(index, block).skip(done) {
            let operands = items.iter_mut().map(|item| item.call().bindings.get(&inst.operands)).collect_vec();
            items.iter_mut().for_each(|item| *item.position() += 1);
            if inst.is_call(self.description) {
                return itertools::izip!(items, lanes, operands).try_for_each(|(item, lane, operands)| {
                    self.world.enter_lane(lane);
                    self.call_in_lane(item, function, inst, operands)
                });
            }
            let results =
                self.with_routine(function, number, |it, world| it.run_in_lockstep(world, &lanes, operands))?;
            items.iter_mut().zip(results).for_each(|(item, results)| item.call().bindings.set(&inst.results, results));
            if self.world.workgroup.as_mut().is_some_and(|workgroup| std::mem::take(&mut workgroup.at_barrier)) {
                items.iter_mut().for_each(|item| item.waiting = Some(inst.location.clone()));
                return Ok(());
            }
        }
        items.into_iter().zip(lanes).try_for_each(|(item, lane)| {
            self.world.enter_lane(lane);
            self.leave_block(item, function, &ranks[index])
        })
    }

    fn call_in_lane(
        &mut self,
        item: &mut Item,
        caller: &Function,
        call: &Inst,
        mut operands: Vec<Concrete>,
    ) -> Result<()> {
        let arguments = operands.split_off(self.description.ops[call.op].signature.operands.len());
        match self.callee(call, operands.pop()).map_err(|fault| self.explain(fault, &call.location))? {
            Callee::Defined(callee) => {
                self.check_call(caller, call, callee, item.calls.len() >= MAX_DEPTH as usize)?;
                item.open_call(callee, self.functions[callee], arguments, std::mem::take(&mut self.world.frame));
            }
            Callee::Library(name) => {
                let results =
                    libc::call(self.description, &mut self.world, &name, arguments, &caller.types(&call.results));
                item.call().bindings.set(&call.results, results.map_err(|fault| self.explain(fault, &call.location))?);
            }
        }
        Ok(())
    }

    fn leave_block(&mut self, item: &mut Item, function: &Function, ranks: &Ranks) -> Result<()> {
        let call = item.call();
        let block = &function.blocks[call.block];
        let edge = match &block.terminator {
            Terminator::Jump(edge) => edge,
            Terminator::Branch(condition, edges) => {
                self.taken_edge(&call.bindings, *condition, edges, &block.location)?
            }
            Terminator::Unreachable => return Err(unreachable(&block.location)),
            Terminator::Return(values) => {
                let (results, start) = (call.bindings.get(values), call.start);
                self.world.leave(std::mem::take(&mut call.outer));
                item.calls.pop();
                item.progress.truncate(start);
                if let (Some(caller), Some(&done)) = (item.calls.last_mut(), item.progress.last()) {
                    let call = &self.functions[caller.function].blocks[caller.block].insts[done as usize - 1];
                    caller.bindings.set(&call.results, results);
                }
                return Ok(());
            }
        };
        let arguments = call.bindings.get(&edge.arguments);
        call.bindings.set(&function.blocks[edge.block].parameters, arguments);
        item.move_to(ranks, edge.block);
        Ok(())
    }
}
