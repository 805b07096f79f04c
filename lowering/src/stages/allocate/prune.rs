//! Removes the moves, reloads and constants whose registers nothing reads.
//!
//! `walk` does not look ahead: it computes a constant that it may later evict unused, and reloads for a loop what
//! the loop may evict before it reads it.

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::{SmallVec, smallvec};
use tdgen::Description;
use tdgen::model::{CoreOp, RegisterId};

use super::variables::{Variables, is_constant};
use crate::ir::{Block, BlockData, CallPlaces, Cfg, Function, Inst, Place, Terminator};

#[derive(Clone, PartialEq)]
struct Live(SmallVec<[u128; 1]>);

impl Live {
    fn contains(&self, register: RegisterId) -> bool {
        self.0[register.index() / 128] >> (register.index() % 128) & 1 == 1
    }

    fn set(&mut self, place: Place, is_live: bool) {
        if let Place::Register(register) = place {
            let (word, bit) = (&mut self.0[register.index() / 128], register.index() % 128);
            *word = *word & !(1 << bit) | u128::from(is_live) << bit;
        }
    }
}

struct Pruner<'a> {
    description: &'a Description,
    variables: &'a Variables,
    boundary: &'a CallPlaces,
    none: Live,
    starts: SecondaryMap<Block, Live>,
}

pub fn remove_dead_writes(
    description: &Description,
    function: &mut Function,
    variables: &Variables,
    boundary: &CallPlaces,
) {
    let none = Live(smallvec![0; description.registers.len().div_ceil(128)]);
    let mut pruner =
        Pruner { description, variables, boundary, starts: SecondaryMap::with_default(none.clone()), none };
    let order = Cfg::reverse_postorder(function);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in order.iter().rev() {
            let mut live = pruner.at_end(&function.blocks[block]);
            for inst in function.blocks[block].insts.iter().rev() {
                pruner.step_back(inst, &mut live);
            }
            changed |= pruner.starts[block] != live;
            pruner.starts[block] = live;
        }
    }
    function.blocks.values_mut().for_each(|block| pruner.prune(block));
}

impl Pruner<'_> {
    fn at_end(&self, block: &BlockData) -> Live {
        let mut live = self.none.clone();
        for edge in block.terminator.edges() {
            live.0.iter_mut().zip(&self.starts[edge.block].0).for_each(|(word, other)| *word |= other);
        }
        if let Terminator::Return(_) = block.terminator {
            self.boundary.results.iter().for_each(|&place| live.set(place, true));
        }
        live
    }

    /// Returns whether the instruction is needed.
    fn step_back(&self, inst: &Inst, live: &mut Live) -> bool {
        let is_move = self.description.is(inst.op, CoreOp::Move);
        let (read, written) = inst.places.split_at(if is_move { 1 } else { inst.operands.len() });
        if let [Place::Register(register)] = *written
            && !live.contains(register)
            && (is_move || is_constant(self.description, inst))
        {
            return false;
        }
        written.iter().for_each(|&place| live.set(place, false));
        for (at, &place) in read.iter().enumerate() {
            if is_move || !self.variables.is_poison(inst.operands[at]) {
                live.set(place, true);
            }
        }
        true
    }

    fn prune(&self, block: &mut BlockData) {
        let mut live = self.at_end(block);
        block.insts.reverse();
        block.insts.retain_mut(|inst| {
            if self.step_back(inst, &mut live) {
                return true;
            }
            // The program's own constant stays, since its uses name it.
            inst.places.fill(Place::Nowhere);
            inst.results.iter().any(|&result| self.variables.is_variable(result))
        });
        block.insts.reverse();
    }
}
