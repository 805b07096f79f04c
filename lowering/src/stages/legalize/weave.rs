//! Gathers one register from many by interleaving them, or by taking them apart, again and again.
//!
//! Any transpose of powers of two is such a tree. Each step moves every lane, whether this register needs it or not,
//! so the registers of one result share their steps.

use smallvec::{SmallVec, smallvec};
use tdgen::model::{CoreOp, Datum, Type};

use super::lanes::Lane;
use super::legalizer::{Legalizer, Outcome, Parts};
use crate::ir::Value;

#[derive(Clone, Copy)]
struct Step {
    interleaves: bool,
    /// How many lanes move as one.
    span: usize,
}

enum Tree {
    Unused,
    Register(Value),
    /// One half of a step.
    Shuffle(Step, usize, Box<[Tree; 2]>),
}

impl Step {
    /// The picks for one half of what two registers of `lanes` give.
    fn picks(self, half: usize, lanes: usize) -> impl Iterator<Item = usize> {
        let count = lanes / self.span;
        let source =
            move |at: usize| if self.interleaves { at % 2 * count + (half * count + at) / 2 } else { 2 * at + half };
        (0..lanes).map(move |lane| source(lane / self.span) * self.span + lane % self.span)
    }
}

impl Legalizer<'_, '_> {
    /// `None` if no tree of about the least depth for so many `sources` gives these lanes.
    pub fn weave(&mut self, lanes: &[Lane], sources: usize, part: Type) -> Option<Outcome> {
        let (least, levels) = (sources.next_power_of_two().ilog2(), part.lanes.ilog2());
        let steps =
            (0..levels).flat_map(|level| [true, false].map(|interleaves| Step { interleaves, span: 1 << level }));
        let mut choices = itertools::iproduct!(least..=least + 1, steps).filter(|_| part.lanes.is_power_of_two());
        let tree = choices.find_map(|(depth, step)| self.plan(lanes, step, depth, part))?;
        Some(self.grow(&tree, part))
    }

    fn plan(&self, lanes: &[Lane], step: Step, depth: u32, part: Type) -> Option<Tree> {
        if lanes.iter().all(Option::is_none) {
            return Some(Tree::Unused);
        }
        let (count, below) = (part.lanes as usize, depth.checked_sub(1));
        let by_half = |half: usize| {
            let (depth, mut operands): (_, SmallVec<[Lane; 32]>) = (below?, smallvec![None; 2 * count]);
            lanes.iter().zip(step.picks(half, count)).for_each(|(&lane, pick)| operands[pick] = lane);
            let (a, b) = operands.split_at(count);
            let operands = [self.plan(a, step, depth, part)?, self.plan(b, step, depth, part)?];
            Some(Tree::Shuffle(step, half, Box::new(operands)))
        };
        self.in_place(lanes, part).map(Tree::Register).or_else(|| (0..2).find_map(by_half))
    }

    fn grow(&mut self, tree: &Tree, part: Type) -> Outcome<Parts> {
        match tree {
            Tree::Unused => self.poison(part),
            Tree::Register(value) => Ok(self.whole(*value)),
            Tree::Shuffle(step, half, operands) => {
                let operands = [self.grow(&operands[0], part)?, self.grow(&operands[1], part)?];
                let picks: Datum = step.picks(*half, part.lanes as usize).map(|pick| pick as i128).collect();
                self.core(CoreOp::Shuffle, &operands, &[picks], part)
            }
        }
    }
}
