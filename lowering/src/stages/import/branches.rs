//! Regions of several blocks, and the terminators that join them.

use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};

use super::function::{Importer, Parts, integers};
use crate::Result;
use crate::ir::{Block, Terminator};
use crate::mlir::{self, Operation, Region};

type Blocks<'d> = FxHashMap<mlir::Block<'d>, Block>;

impl<'d> Importer<'_, 'd> {
    /// Reads a region whose entry goes on in the current block, and whose entry arguments are defined.
    /// Its `scf.yield`s jump to `exit`.
    pub fn region(&mut self, region: Region<'d>, exit: Option<Block>) -> Result<()> {
        let order = reverse_postorder(region);
        let mut blocks = Blocks::default();
        for &block in order.iter().skip(1) {
            let arguments = block.arguments();
            let types = match block.operations().next() {
                Some(first) => self.part_types(first, &arguments)?,
                None => Default::default(),
            };
            blocks.insert(block, self.code.new_block(&types));
        }
        let repeats = self.repeats;
        for block in order {
            if let Some(&target) = blocks.get(&block) {
                let parameters = self.code.enter(target);
                self.define(&block.arguments(), &parameters);
                self.repeats = true;
            }
            let terminator = self.block_body(block)?;
            self.terminator(terminator, &blocks, exit)?;
        }
        self.repeats = repeats;
        Ok(())
    }

    fn terminator(&mut self, op: Operation<'d>, blocks: &Blocks<'d>, exit: Option<Block>) -> Result<()> {
        let targets: Vec<Block> = op.successors().iter().map(|successor| blocks[successor]).collect();
        match (op.name(), exit) {
            ("func.return" | "llvm.return", Some(exit)) => self.code.jump(exit, &self.flattened(&op.operands())),
            ("func.return" | "gpu.return", _) => self.return_op(op)?,
            ("llvm.return", _) => self.llvm_return(op)?,
            ("llvm.indirectbr", _) => self.computed_jump(op, &targets),
            ("llvm.invoke" | "llvm.resume", _) => return Err(super::refuse(op, super::llvm::NO_EXCEPTIONS)),
            ("ub.unreachable" | "llvm.unreachable", _) => self.code.terminate(Terminator::Unreachable),
            ("scf.yield" | "gpu.yield" | "omp.yield" | "omp.terminator" | "memref.alloca_scope.return", Some(exit)) => {
                self.code.jump(exit, &self.flattened(&op.operands()))
            }
            ("cf.br" | "llvm.br", _) => self.code.jump(targets[0], &self.flattened(&op.operands())),
            ("cf.cond_br" | "llvm.cond_br", _) => {
                let groups: Vec<Parts> = op.operand_groups().iter().map(|group| self.flattened(group)).collect();
                self.code.branch(groups[0][0], (targets[0], &groups[1]), (targets[1], &groups[2]));
            }
            ("cf.switch" | "llvm.switch", _) => self.switch(op, &targets),
            _ => return Err(self.unknown(op)),
        }
        Ok(())
    }

    fn switch(&mut self, op: Operation<'d>, targets: &[Block]) {
        let mut groups = op.operand_groups();
        let mut rest = mem::take(&mut groups[2]).into_iter();
        let keys = op.attribute("case_values").and_then(|keys| keys.elements());
        let mut cases = Vec::new();
        for (at, count) in integers(op, "case_operand_segments").into_iter().enumerate() {
            let arguments: Vec<_> = rest.by_ref().take(count as usize).collect();
            let key = keys.as_ref().map_or(0, |keys| keys.get(at as u64));
            cases.extend(targets.get(at + 1).map(|&target| (key, target, self.flattened(&arguments))));
        }
        self.code.switch(self.value(groups[0][0]), cases, (targets[0], &self.flattened(&groups[1])));
    }
}

/// The reachable blocks, each after those that dominate it.
fn reverse_postorder(region: Region) -> Vec<mlir::Block> {
    let Some(entry) = region.entry() else { return Vec::new() };
    let successors = |block| mlir::Block::operations(block).last().map(Operation::successors).unwrap_or_default();
    let mut seen = FxHashSet::from_iter([entry]);
    let (mut stack, mut order) = (vec![(entry, successors(entry))], Vec::new());
    while let Some((block, pending)) = stack.last_mut() {
        match pending.pop() {
            Some(next) if seen.insert(next) => stack.push((next, successors(next))),
            Some(_) => {}
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}
