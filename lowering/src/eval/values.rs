//! Runs a function whose registers are not allocated, by its SSA values.

use cranelift_entity::SecondaryMap;
use tdgen::semantics::{Concrete, Values};

use super::interpreter::{Callee, Interpreter, unreachable};
use super::libc;
use crate::Result;
use crate::ir::{Block, Edge, Function, Inst, Location, Terminator, Value};

#[derive(Default)]
pub struct Bindings(SecondaryMap<Value, Option<Concrete>>);

impl Bindings {
    /// The verifier has seen to it that each value is defined before it is used.
    pub fn get(&self, values: &[Value]) -> Vec<Concrete> {
        values.iter().filter_map(|&value| self.0[value].clone()).collect()
    }

    pub fn set(&mut self, values: &[Value], contents: impl IntoIterator<Item = Concrete>) {
        values.iter().zip(contents).for_each(|(&value, content)| self.0[value] = Some(content));
    }
}

impl Interpreter<'_> {
    pub fn follow_values(&mut self, index: usize, mut arguments: Vec<Concrete>) -> Result<Values> {
        let function = self.functions[index];
        let (mut bindings, mut id) = (Bindings::default(), Block::ENTRY);
        loop {
            let block = &function.blocks[id];
            bindings.set(&block.parameters, arguments);
            for (number, inst) in self.enter(index, id)? {
                let operands = bindings.get(&inst.operands);
                let results = match inst.is_call(self.description) {
                    true => self.call_with_values(function, inst, operands)?,
                    false => self.execute(function, number, operands)?,
                };
                bindings.set(&inst.results, results);
            }
            let edge = match &block.terminator {
                Terminator::Jump(edge) => edge,
                Terminator::Branch(condition, edges) => {
                    self.taken_edge(&bindings, *condition, edges, &block.location)?
                }
                Terminator::Return(values) => return Ok(bindings.get(values).into()),
                Terminator::Unreachable => return Err(unreachable(&block.location)),
            };
            (id, arguments) = (edge.block, bindings.get(&edge.arguments));
        }
    }

    pub fn taken_edge<'e>(
        &self,
        bindings: &Bindings,
        condition: Value,
        edges: &'e [Edge; 2],
        location: &Location,
    ) -> Result<&'e Edge> {
        let truth = bindings.get(&[condition])[0].defined("the condition of a branch");
        Ok(&edges[usize::from(truth.map_err(|fault| self.explain(fault, location))? == 0)])
    }

    fn call_with_values(&mut self, caller: &Function, call: &Inst, mut operands: Vec<Concrete>) -> Result<Values> {
        let arguments = operands.split_off(self.description.ops[call.op].signature.operands.len());
        match self.callee(call, operands.pop()).map_err(|fault| self.explain(fault, &call.location))? {
            Callee::Defined(callee) => self.nest(caller, call, callee, |this| this.follow_values(callee, arguments)),
            Callee::Library(name) => {
                libc::call(self.description, &mut self.world, &name, arguments, &caller.types(&call.results))
                    .map_err(|fault| self.explain(fault, &call.location))
            }
        }
    }
}
