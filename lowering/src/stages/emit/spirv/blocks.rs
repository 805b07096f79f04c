//! Writes a kernel's blocks: a phi for each parameter, and the merge that each if and loop must announce.

use cranelift_entity::SecondaryMap;
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{LoopControl, Op, SelectionControl, Word};
use rustc_hash::FxHashSet;

use super::declarations::ids;
use super::kernel::KernelWriter;
use super::volatile;
use crate::ir::{Block, Inst, Terminator};
use crate::stages::structure::{Region, Regions};
use crate::{Error, Result};

/// SPIR-V's own limit on how deep ifs and loops nest.
const MAX_DEPTH: u32 = 1023;

type Labels = SecondaryMap<Block, Word>;

impl KernelWriter<'_, '_> {
    /// The entry block starts with the code that has been written so far.
    pub fn blocks(&mut self) -> Result<Vec<dr::Block>> {
        let function = self.function;
        let mut labels = Labels::new();
        function.blocks.keys().for_each(|block| labels[block] = self.declarations.fresh());
        let mut merges = SecondaryMap::new();
        self.find_merges(&Regions::new(function)?.body, &labels, &mut merges, 0)?;
        let crossing = volatile::crossing(self.declarations.description, function);
        let mut written = Vec::new();
        for (id, block) in &function.blocks {
            for &parameter in block.parameters.iter().filter(|_| id != Block::ENTRY) {
                let phi = self.compute(Op::Phi, function.values[parameter], Vec::new());
                self.ids[parameter] = phi.map_err(|message| Error::new(&block.location, message))?;
            }
            for inst in &block.insts {
                let start = self.code.len();
                self.inst(inst).map_err(|message| Error::new(&inst.location, message))?;
                if inst.results.iter().any(|&result| crossing.contains(result)) {
                    volatile::mark(&mut self.code[start..]);
                }
            }
            self.name_results(&block.insts);
            let targets = block.terminator.edges().iter().map(|edge| labels[edge.block]);
            let (op, condition) = match block.terminator {
                Terminator::Jump(_) => (Op::Branch, None),
                Terminator::Branch(condition, _) => (Op::BranchConditional, Some(self.ids[condition])),
                Terminator::Return(_) => (Op::Return, None),
                Terminator::Unreachable => (Op::Unreachable, None),
            };
            self.code.extend(merges[id].take());
            self.code.push(Instruction::new(op, None, None, ids(condition.into_iter().chain(targets))));
            let label = Some(Instruction::new(Op::Label, None, Some(labels[id]), Vec::new()));
            written.push(dr::Block { label, instructions: std::mem::take(&mut self.code) });
        }
        for (id, block) in &function.blocks {
            for edge in block.terminator.edges() {
                for (phi, &argument) in
                    written[edge.block.as_u32() as usize].instructions.iter_mut().zip(&edge.arguments)
                {
                    phi.operands.extend(ids([self.ids[argument], labels[id]]));
                }
            }
        }
        Ok(written)
    }

    /// Of the instructions that one op of the source has become, the last gives its value.
    fn name_results(&mut self, insts: &[Inst]) {
        let mut named = FxHashSet::default();
        for inst in insts.iter().rev().filter(|inst| self.declarations.description.ops[inst.op].asm.is_some()) {
            if let (Some(name), &[result]) = (&inst.location.name, &inst.results[..])
                && !self.function.values[result].is_pointer()
                && named.insert(&inst.location)
            {
                self.declarations.name(self.ids[result], name);
            }
        }
    }

    fn find_merges(
        &self,
        run: &[Region],
        labels: &Labels,
        merges: &mut SecondaryMap<Block, Option<Instruction>>,
        depth: u32,
    ) -> Result<()> {
        let label = |block: Block| Operand::IdRef(labels[block]);
        for region in run {
            let (block, op, operands, inner) = match region {
                Region::Block(_) => continue,
                Region::If(it) => {
                    (it.head, Op::SelectionMerge, vec![label(it.merge), SelectionControl::NONE.into()], &it.arms[..])
                }
                Region::Loop(it) => {
                    let operands = vec![label(it.merge), label(it.latch), LoopControl::NONE.into()];
                    (it.header, Op::LoopMerge, operands, std::slice::from_ref(&it.body))
                }
            };
            if depth == MAX_DEPTH {
                let message = format!("SPIR-V nests ifs and loops at most {MAX_DEPTH} deep");
                return Err(Error::new(&self.function.blocks[block].location, message));
            }
            merges[block] = Some(Instruction::new(op, None, None, operands));
            inner.iter().try_for_each(|run| self.find_merges(run, labels, merges, depth + 1))?;
        }
        Ok(())
    }
}
