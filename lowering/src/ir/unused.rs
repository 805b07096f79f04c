//! Removes what no effect, branch or result depends on.

use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;
use tdgen::Description;

use super::{Block, Function, Inst, Terminator, Value};

impl Function {
    /// Removes instructions and block parameters, also those that only feed each other around a loop.
    pub fn remove_unused(&mut self, description: &Description) {
        let must_run = |inst: &Inst| description.ops[inst.op].effects.is_observable();
        let mut inputs = SecondaryMap::<Value, SmallVec<[Value; 3]>>::with_capacity(self.values.len());
        let mut pending: Vec<Value> = self.blocks.get(Block::ENTRY).map(|it| it.parameters.clone()).unwrap_or_default();
        for block in self.blocks.values() {
            for inst in &block.insts {
                inst.results.iter().for_each(|&result| inputs[result] = inst.operands.clone());
                pending.extend(inst.operands.iter().filter(|_| must_run(inst)));
            }
            match &block.terminator {
                Terminator::Branch(condition, _) => pending.push(*condition),
                Terminator::Return(values) => pending.extend(values),
                Terminator::Jump(_) | Terminator::Unreachable => {}
            }
            for edge in block.terminator.edges() {
                let parameters = &self.blocks[edge.block].parameters;
                parameters
                    .iter()
                    .zip(&edge.arguments)
                    .for_each(|(&parameter, &argument)| inputs[parameter].push(argument));
            }
        }
        let mut used = EntitySet::with_capacity(self.values.len());
        while let Some(value) = pending.pop() {
            if used.insert(value) {
                pending.extend(&inputs[value]);
            }
        }
        for block in self.blocks.values_mut() {
            block.insts.retain(|inst| must_run(inst) || inst.results.iter().any(|&result| used.contains(result)));
        }
        self.retain_parameters(|parameter| used.contains(parameter));
    }

    /// Removes the other block parameters, with their arguments.
    pub fn retain_parameters(&mut self, keep: impl Fn(Value) -> bool) {
        let kept: Vec<Vec<bool>> =
            self.blocks.values().map(|it| it.parameters.iter().map(|&it| keep(it)).collect()).collect();
        for block in self.blocks.values_mut() {
            block.parameters.retain(|&parameter| keep(parameter));
            for edge in block.terminator.edges_mut() {
                let mut kept = kept[edge.block.as_u32() as usize].iter();
                edge.arguments.retain(|_| kept.next() == Some(&true));
            }
        }
    }
}
