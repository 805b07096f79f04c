//! Instructions that compute several classes at once, such as a load that also advances its pointer.

use std::cell::OnceCell;

use smallvec::SmallVec;

use super::{Instruction, Selector};
use crate::graph::{EntryId, Graph, Id, Match, Purpose};
use crate::model::{CoreOp, Description, Term, Type};

/// How many users of an operand are tried as further outputs.
const MAX_USERS: usize = 16;

#[derive(Clone, Debug)]
pub struct Group {
    pub instruction: Instruction,
    /// The class of each result, then of each effect.
    pub outputs: SmallVec<[Id; 4]>,
}

/// A class that is tried as a further output.
struct Other {
    class: Id,
    ty: Option<Type>,
    /// The base and offset, if it is one access. Most are never asked.
    address: OnceCell<Option<(Id, i128)>>,
}

impl Other {
    fn address(&self, graph: &Graph) -> Option<(Id, i128)> {
        let is_access = |op| graph.description().ops[op].core.is_some_and(CoreOp::is_access);
        *self.address.get_or_init(|| match graph.nodes(self.class) {
            [node] if node.op().is_some_and(is_access) => node.operands.first().map(|&it| graph.base_and_offset(it)),
            _ => None,
        })
    }
}

/// The output that a search starts from. An access tells the instruction's types, and the pointer beside it does not.
pub(super) fn leader(description: &Description, outputs: &[Term]) -> usize {
    let has_effect = |output: &Term| {
        let mut found = false;
        output
            .walk(&mut |term| found |= term.application().is_some_and(|it| !description.ops[it.op].effects.is_pure()));
        found
    };
    if outputs.len() > 1 { outputs.iter().position(has_effect).unwrap_or(0) } else { 0 }
}

impl<'d> Selector<'d> {
    pub fn may_lead_group(&self, graph: &Graph, class: Id) -> bool {
        graph.nodes(class).iter().any(|node| graph.may_match(Purpose::Group, node))
    }

    /// The groups whose leader is `class`. The others are among `nearby`, or use one of the same operands.
    pub fn groups(&self, graph: &Graph<'d>, class: Id, nearby: &[Id], is_needed: impl Fn(Id) -> bool) -> Vec<Group> {
        let mut matches = Vec::new();
        graph.nodes(class).iter().for_each(|node| graph.matches_at(Purpose::Group, node, &mut matches));
        let (mut others, mut listed_for) = (Vec::<Other>::new(), None);
        let mut groups = Vec::new();
        for found in &matches {
            if listed_for.replace(&found.values) != Some(&found.values) {
                let users = found.values.iter().flatten().flat_map(|&operand| graph.users(operand).take(MAX_USERS));
                others.clear();
                for other in nearby.iter().copied().chain(users) {
                    if others.iter().all(|it| it.class != other) && is_needed(other) {
                        others.push(Other { class: other, ty: graph.facts(other).ty, address: OnceCell::new() });
                    }
                }
            }
            groups.extend(self.complete(graph, found, &mut SmallVec::from_slice(&[class]), &others));
        }
        groups
    }

    fn complete(
        &self,
        graph: &Graph<'d>,
        found: &Match,
        outputs: &mut SmallVec<[Id; 4]>,
        others: &[Other],
    ) -> Option<Group> {
        let (pattern, last) = self.output(found)?;
        let next = (last + 1) % pattern.outputs.len();
        if outputs.len() == pattern.outputs.len() {
            let mut outputs = outputs.clone();
            outputs.rotate_right(next);
            return Some(Group { instruction: self.instruction(graph, found)?, outputs });
        }
        let root = pattern.outputs[next].application()?.op;
        let ty = graph.type_in(found, &pattern.outputs[next]);
        // The outputs of a pattern are filed in turn, from its leader on.
        let entry = EntryId::from_u32(found.entry.as_u32() + 1);
        let address = graph.address_after(entry, found);
        let could_match = |other: &&Other| {
            ty.is_none_or(|ty| other.ty == Some(ty))
                && graph.nodes(other.class).iter().any(|node| node.op() == Some(root))
                && address.is_none_or(|wanted| other.address(graph).is_none_or(|own| own == wanted))
        };
        let mut matches = Vec::new();
        others.iter().filter(could_match).find_map(|&Other { class: other, .. }| {
            (!outputs.contains(&other)).then_some(())?;
            graph.matches_in(entry, Some(found), other, &mut matches);
            outputs.push(other);
            let group = matches.drain(..).find_map(|found| self.complete(graph, &found, outputs, others));
            outputs.pop();
            group
        })
    }
}
