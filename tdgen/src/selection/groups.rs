//! Instructions that compute several classes at once, such as a load that also advances its pointer.

use smallvec::SmallVec;

use super::{Instruction, Selector};
use crate::graph::{EntryId, Graph, Id, Match, Purpose};

/// How many users of an operand are tried as further outputs.
const MAX_USERS: usize = 16;

#[derive(Clone, Debug)]
pub struct Group {
    pub instruction: Instruction,
    /// The class of each result, then of each effect.
    pub outputs: SmallVec<[Id; 4]>,
}

impl<'d> Selector<'d> {
    pub fn may_lead_group(&self, graph: &Graph, class: Id) -> bool {
        graph.nodes(class).iter().any(|node| graph.may_match(Purpose::Group, node))
    }

    /// The groups whose first output is `class`. The others are among `nearby`, or use one of the same operands.
    pub fn groups(&self, graph: &Graph<'d>, class: Id, nearby: &[Id], is_needed: impl Fn(Id) -> bool) -> Vec<Group> {
        let mut matches = Vec::new();
        graph.nodes(class).iter().for_each(|node| graph.matches_at(Purpose::Group, node, &mut matches));
        let (mut others, mut listed_for) = (Vec::new(), None);
        let mut groups = Vec::new();
        for found in &matches {
            if listed_for.replace(&found.values) != Some(&found.values) {
                let users = found.values.iter().flatten().flat_map(|&operand| graph.users(operand).take(MAX_USERS));
                others.clear();
                for other in nearby.iter().copied().chain(users) {
                    others.extend((!others.contains(&other) && is_needed(other)).then_some(other));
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
        others: &[Id],
    ) -> Option<Group> {
        let Some(next) = self.output(found)?.0.outputs.get(outputs.len()) else {
            return Some(Group { instruction: self.instruction(graph, found)?, outputs: outputs.clone() });
        };
        let root = next.application()?.op;
        let could_match = |other: &&Id| graph.nodes(**other).iter().any(|node| node.op() == Some(root));
        let mut matches = Vec::new();
        others.iter().filter(could_match).find_map(|&other| {
            (!outputs.contains(&other)).then_some(())?;
            // The outputs of a pattern are filed in their order.
            graph.matches_in(EntryId::from_u32(found.entry.as_u32() + 1), Some(found), other, &mut matches);
            outputs.push(other);
            let group = matches.drain(..).find_map(|found| self.complete(graph, &found, outputs, others));
            outputs.pop();
            group
        })
    }
}
