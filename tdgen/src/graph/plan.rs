//! A rule's right side with its types and immediates worked out, so that each firing only has to add nodes.

use std::sync::Arc;

use smallvec::SmallVec;

use super::labels::{Labels, Typed};
use super::{Graph, Head, Id, Match, Node};
use crate::model::{Builder, Datum, Description, Environment, IllTyped, OpId, Rule, RuleKind, Type, few};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operand {
    /// The variable in this slot of the match.
    Bound(usize),
    Made(usize),
}

pub(super) struct Plan {
    /// Each without its operands and site.
    nodes: Vec<(Node, SmallVec<[Operand; 3]>)>,
    /// The one that takes the place of the op with effects that the left side matched.
    pinned: Option<usize>,
    result: Operand,
}

impl<'d> Graph<'d> {
    pub(super) fn add_right_side(&mut self, rule: &Rule, class: Id, found: &Match) -> Option<Id> {
        let plan = match &self.automaton.get_mut().states[found.state].plan {
            Some(known) => known.clone(),
            None => {
                let plan = self.plan(rule, class, found).map(Arc::new);
                self.automaton.get_mut().states[found.state].plan.insert(plan).clone()
            }
        }?;
        (plan.pinned.is_none() || found.sites.len() == 1).then_some(())?;
        let mut made = SmallVec::<[Id; 8]>::new();
        let class_of = |operand: Operand, made: &[Id]| match operand {
            Operand::Bound(slot) => found.values[slot],
            Operand::Made(at) => Some(made[at]),
        };
        for (at, (blank, operands)) in plan.nodes.iter().enumerate() {
            let site = found.sites.first().copied().filter(|_| plan.pinned == Some(at));
            let mut node = Node { site, operands: SmallVec::new(), ..*blank };
            for &operand in operands {
                node.operands.push(class_of(operand, &made)?);
            }
            // A constant starts a class, since its facts are those of the class.
            let joins = rule.kind == RuleKind::Equal && plan.result == Operand::Made(at) && !operands.is_empty();
            made.push(self.insert(node, joins.then_some(class)));
        }
        class_of(plan.result, &made)
    }

    /// `None` if the right side does not exist at these types, or has another type than the class.
    fn plan(&mut self, rule: &Rule, class: Id, found: &Match) -> Option<Plan> {
        let typed = |(slot, value): (usize, &Option<Id>)| Some((Operand::Bound(slot), self.facts((*value)?).ty?));
        let (values, ty) = (found.values.iter().enumerate().map(typed).collect(), self.facts(class).ty);
        let statics = self.automaton.get_mut().states[found.state].binding.statics.clone();
        let (description, keeps_to_registers) = (self.description, self.catalog.keeps_to_registers);
        let (labels, nodes) = (&mut self.labels, Vec::new());
        let mut planner = Planner { description, labels, keeps_to_registers, nodes, pinned: None };
        let results = rule.rewrite.replacement.instantiate(description, Environment { statics, values }, &mut planner);
        let Planner { nodes, pinned, .. } = planner;
        let last = || Some((Operand::Made(nodes.len().checked_sub(1)?), nodes.last()?.0.ty));
        let (result, result_type) = results.ok()?.first().map(|&(result, ty)| (result, Some(ty))).or_else(last)?;
        (result_type == ty).then_some(Plan { nodes, pinned, result })
    }
}

struct Planner<'a> {
    description: &'a Description,
    labels: &'a mut Labels,
    keeps_to_registers: bool,
    nodes: Vec<(Node, SmallVec<[Operand; 3]>)>,
    pinned: Option<usize>,
}

impl Builder for Planner<'_> {
    type Value = (Operand, Type);
    type Error = IllTyped;

    fn build(
        &mut self,
        op: OpId,
        operands: &[(Operand, Type)],
        immediates: &[Datum],
        ty: Option<Type>,
    ) -> Result<Option<(Operand, Type)>, IllTyped> {
        let (description, at) = (self.description, self.nodes.len());
        let is_spread = |ty: Type| !description.holds(ty) && description.layout(ty).is_some_and(|it| it.part != ty);
        if self.keeps_to_registers && ty.is_some_and(|ty| ty.is_vector() && !ty.is_mask() && is_spread(ty)) {
            return Err(IllTyped);
        }
        let types: SmallVec<[Type; 3]> = few(operands.iter().map(|&(_, ty)| ty));
        description.ops[op].signature.bind(description, &types, immediates, ty.as_slice()).ok_or(IllTyped)?;
        if !description.ops[op].effects.is_pure() && self.pinned.replace(at).is_some() {
            return Err(IllTyped);
        }
        let typing = self.labels.typing(Typed { op: Some(op), result: ty, operands: few(types.into_iter().map(Some)) });
        let (head, immediates) = (Head::Op(op), self.labels.intern(immediates));
        let blank = Node { head, ty, site: None, operands: SmallVec::new(), typing, immediates, is_fresh: true };
        self.nodes.push((blank, few(operands.iter().map(|&(operand, _)| operand))));
        Ok(ty.map(|ty| (Operand::Made(at), ty)))
    }
}
