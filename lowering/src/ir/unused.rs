//! Removes what no effect, branch or result depends on.

use cranelift_entity::EntitySet;
use tdgen::Description;

use super::{Block, Function, Inst, Terminator, Value};

impl Function {
    /// Removes instructions and block parameters, also those that only feed each other around a loop.
    pub fn remove_unused(&mut self, description: &Description) {
        let must_run = |inst: &Inst| description.ops[inst.op].effects.is_observable();
        let (mut operands, mut arguments) = (self.value_map::<&[Value]>(), Vec::new());
        let mut pending: Vec<Value> = self.blocks.get(Block::ENTRY).map(|it| it.parameters.clone()).unwrap_or_default();
        for block in self.blocks.values() {
            for inst in &block.insts {
                inst.results.iter().for_each(|&result| operands[result] = &inst.operands);
                if must_run(inst) {
                    pending.extend_from_slice(&inst.operands);
                }
            }
            match &block.terminator {
                Terminator::Branch(condition, _) => pending.push(*condition),
                Terminator::Return(values) => pending.extend(values),
                Terminator::Jump(_) | Terminator::Unreachable => {}
            }
            for edge in block.terminator.edges() {
                arguments
                    .extend(self.blocks[edge.block].parameters.iter().copied().zip(edge.arguments.iter().copied()));
            }
        }
        arguments.sort_unstable();
        let (parameters, arguments): (Vec<Value>, Vec<Value>) = arguments.into_iter().unzip();
        let mut passed = self.value_map::<(u32, u32)>();
        for (&parameter, at) in parameters.iter().zip(0..) {
            let (first, count) = passed[parameter];
            passed[parameter] = (if count == 0 { at } else { first }, count + 1);
        }
        let mut used = EntitySet::with_capacity(self.values.len());
        while let Some(value) = pending.pop() {
            if used.insert(value) {
                let (first, count) = passed[value];
                operands[value]
                    .iter()
                    .chain(&arguments[first as usize..][..count as usize])
                    .for_each(|&it| pending.push(it));
            }
        }
        for block in self.blocks.values_mut() {
            block.insts.retain(|inst| must_run(inst) || inst.results.iter().any(|&result| used.contains(result)));
        }
        self.retain_parameters(|parameter| used.contains(parameter));
    }

    /// Removes the other block parameters, with their arguments.
    pub fn retain_parameters(&mut self, keep: impl Fn(Value) -> bool) {
        if self.blocks.values().flat_map(|block| &block.parameters).all(|&parameter| keep(parameter)) {
            return;
        }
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
