//! The ops of `scf`, as branches. Parallel loops run in order, with the last dimension innermost.

use std::mem;

use itertools::izip;

use super::builder::Range;
use super::function::{Importer, Parts, integers};
use crate::Result;
use crate::ir::{Block, Value};
use crate::mlir::{self, Operation, Region};

impl<'d> Importer<'_, 'd> {
    pub fn structured_op(&mut self, op: Operation<'d>) -> Result<()> {
        let results = match op.name() {
            "scf.execute_region" => self.inline_region(op)?,
            "scf.if" => self.if_op(op)?,
            "scf.index_switch" => self.index_switch(op)?,
            _ => {
                let repeats = mem::replace(&mut self.repeats, true);
                let results = self.loop_op(op)?;
                self.repeats = repeats;
                results
            }
        };
        self.define_results(op, &results);
        Ok(())
    }

    /// Runs the one region of `op`, and gives what it yields.
    pub fn inline_region(&mut self, op: Operation<'d>) -> Result<Parts> {
        let exit = self.code.new_block(&self.part_types(op, &op.results())?);
        self.region(op.regions()[0], Some(exit))?;
        Ok(self.code.enter(exit))
    }

    fn if_op(&mut self, op: Operation<'d>) -> Result<Parts> {
        let (arms, exit) = self.arm_blocks(op)?;
        self.code.branch(self.value(op.operands()[0]), (arms[0], &[]), (arms[1], &[]));
        self.fill_arms(op, &arms, exit)
    }

    fn index_switch(&mut self, op: Operation<'d>) -> Result<Parts> {
        let (arms, exit) = self.arm_blocks(op)?;
        let cases = integers(op, "cases").into_iter().zip(&arms[1..]).map(|(key, &arm)| (key, arm, Parts::new()));
        self.code.switch(self.value(op.operands()[0]), cases.collect(), (arms[0], &[]));
        self.fill_arms(op, &arms, exit)
    }

    /// Where each region starts, and where all end. An empty region starts at the end.
    fn arm_blocks(&mut self, op: Operation<'d>) -> Result<(Vec<Block>, Block)> {
        let exit = self.code.new_block(&self.part_types(op, &op.results())?);
        let start = |region: &Region| region.entry().map_or(exit, |_| self.code.new_block(&[]));
        Ok((op.regions().iter().map(start).collect(), exit))
    }

    fn fill_arms(&mut self, op: Operation<'d>, arms: &[Block], exit: Block) -> Result<Parts> {
        for (region, &arm) in op.regions().into_iter().zip(arms).filter(|(_, arm)| **arm != exit) {
            self.code.enter(arm);
            self.region(region, Some(exit))?;
        }
        Ok(self.code.enter(exit))
    }

    fn loop_op(&mut self, op: Operation<'d>) -> Result<Parts> {
        let unsigned = op.attribute("unsignedCmp").is_some();
        let ranges = |[starts, ends, steps]: [&[Value]; 3]| -> Vec<Range> {
            izip!(starts, ends, steps).map(|(&start, &end, &step)| Range { start, end, step, unsigned }).collect()
        };
        match op.name() {
            "scf.while" => self.while_op(op),
            "scf.for" => {
                let operands = self.flattened(&op.operands());
                self.loop_nest(op, &ranges([&operands[..1], &operands[1..2], &operands[2..3]]), &operands[3..])
            }
            "scf.parallel" => {
                let groups: Vec<Parts> = op.operand_groups().iter().map(|group| self.flattened(group)).collect();
                self.loop_nest(op, &ranges([&groups[0], &groups[1], &groups[2]]), &groups[3])
            }
            "scf.forall" => {
                let groups = op.operand_groups();
                let starts = self.mixed_indices(op, "staticLowerBound", &groups[0]);
                let ends = self.mixed_indices(op, "staticUpperBound", &groups[1]);
                let steps = self.mixed_indices(op, "staticStep", &groups[2]);
                self.loop_nest(op, &ranges([&starts, &ends, &steps]), &[])
            }
            _ => Err(self.unknown(op)),
        }
    }

    fn loop_nest(&mut self, op: Operation<'d>, ranges: &[Range], initial: &[Value]) -> Result<Parts> {
        let mut carried = Parts::from(initial);
        let mut loops = Vec::new();
        for &range in ranges {
            let open = self.code.open_loop(range, &carried);
            carried = open.carried.clone();
            loops.push(open);
        }
        let mut arguments: Parts = loops.iter().map(|open| open.counter).collect();
        if op.name() == "scf.for" {
            arguments.extend_from_slice(&carried);
        }
        let terminator = self.single_block(op, 0, &arguments)?;
        carried = match terminator.name() {
            "scf.reduce" => self.reduce(terminator, &carried)?,
            "scf.yield" | "scf.forall.in_parallel" => self.flattened(&terminator.operands()),
            _ => return Err(self.unknown(terminator)),
        };
        self.code.location = op.location();
        Ok(loops.into_iter().rev().fold(carried, |carried, open| self.code.close_loop(open, &carried)))
    }

    fn reduce(&mut self, op: Operation<'d>, mut totals: &[Value]) -> Result<Parts> {
        let mut reduced = Parts::new();
        for (at, operand) in op.operands().into_iter().enumerate() {
            let operand = self.parts(operand);
            let (total, rest) = totals.split_at(operand.len());
            totals = rest;
            let terminator = self.single_block(op, at, &[total, &operand].concat())?;
            reduced.extend(self.flattened(&terminator.operands()));
        }
        Ok(reduced)
    }

    fn while_op(&mut self, op: Operation<'d>) -> Result<Parts> {
        let result_types = self.part_types(op, &op.results())?;
        let test = self.code.new_block(&self.part_types(op, &op.operands())?);
        let (body, exit) = (self.code.new_block(&result_types), self.code.new_block(&result_types));
        self.code.jump(test, &self.flattened(&op.operands()));

        let parameters = self.code.enter(test);
        let condition = self.single_block(op, 0, &parameters)?;
        let passed = self.flattened(&condition.operands());
        self.code.branch(passed[0], (body, &passed[1..]), (exit, &passed[1..]));

        let parameters = self.code.enter(body);
        let terminator = self.single_block(op, 1, &parameters)?;
        self.code.jump(test, &self.flattened(&terminator.operands()));
        Ok(self.code.enter(exit))
    }

    /// Reads the one block of a region of `op` with these arguments, and gives back its terminator.
    pub fn single_block(&mut self, op: Operation<'d>, region: usize, arguments: &[Value]) -> Result<Operation<'d>> {
        let block: Option<mlir::Block> = op.regions().get(region).and_then(|region| region.entry());
        let block = block.ok_or_else(|| super::refuse(op, "its region is empty"))?;
        self.define(&block.arguments(), arguments);
        self.block_body(block)
    }
}
