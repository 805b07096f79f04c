//! The forms in which an instruction can take its operands, and which of those must be the same in every lane.

use smallvec::SmallVec;

use super::{Instruction, Selector};
use crate::graph::{Graph, Id};
use crate::model::{Form, Supply, Type};

impl Selector<'_> {
    /// Gives `take` the instruction and its other forms, where they read only `is_uniform` classes once for the wave.
    pub fn forms(
        &self,
        graph: &Graph,
        instruction: Instruction,
        is_uniform: &dyn Fn(Id) -> bool,
        take: &mut dyn FnMut(Instruction),
    ) {
        let op = &self.description.ops[instruction.op];
        if op.forms.others.is_empty() && self.description.execution_mask().is_none() {
            return take(instruction);
        }
        let mut orders = vec![instruction.operands.clone()];
        if let Some((a, b)) = op.commutative.filter(|_| !op.forms.others.is_empty()) {
            orders.push(instruction.operands.clone());
            orders[1].swap(a, b);
        }
        let others = orders.iter().flat_map(|operands| op.forms.others.iter().map(move |form| (form, operands)));
        let others = others.filter_map(|(form, operands)| in_form(graph, &instruction, form, operands));
        let is_possible = |it: &Instruction| self.shared_operands(graph, it).all(is_uniform);
        let others = others.filter(|it| is_possible(it) && self.is_admitted(graph, it));
        is_possible(&instruction).then(|| instruction.clone()).into_iter().chain(others).for_each(take);
    }

    /// The operands that lie in a register which all the lanes of a wave share.
    pub(super) fn shared_operands(&self, graph: &Graph, instruction: &Instruction) -> impl Iterator<Item = Id> {
        let description = self.description;
        let ports = description.ops[instruction.op].signature.operands.iter().zip(&instruction.operands);
        let shared = ports.filter(move |&(port, &operand)| {
            let class = graph.facts(operand).ty.and_then(|ty| description.port_class(port, ty));
            class.is_some_and(|class| description.is_shared(class))
        });
        shared.map(|(_, &operand)| operand)
    }

    fn is_admitted(&self, graph: &Graph, Instruction { op, operands, immediates, results, .. }: &Instruction) -> bool {
        let types: SmallVec<[Type; 3]> = operands.iter().filter_map(|&operand| graph.facts(operand).ty).collect();
        self.description.ops[*op].signature.bind(self.description, &types, immediates, results).is_some()
    }
}

fn in_form(graph: &Graph, instruction: &Instruction, form: &Form, operands: &[Id]) -> Option<Instruction> {
    let supplied = || operands.iter().zip(&form.operands);
    let constants = supplied().filter(|(_, supply)| **supply == Supply::Constant);
    let constants: SmallVec<[i128; 2]> = constants.map(|(&it, _)| graph.facts(it).splat()).collect::<Option<_>>()?;
    let operands = supplied().filter(|(_, supply)| **supply != Supply::Constant).map(|(&it, _)| it).collect();
    let mut instruction = Instruction { op: form.op, operands, ..instruction.clone() };
    instruction.immediates.extend(constants.into_iter().map(crate::model::Datum::Int));
    Some(instruction)
}
