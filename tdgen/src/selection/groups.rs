//! Instructions that compute several classes at once, such as a load that also advances its pointer.

use smallvec::SmallVec;

use super::{Entry, Instruction, Selector};
use crate::graph::{Graph, Id, Match};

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
        graph.nodes(class).iter().any(|node| node.op().is_some_and(|op| self.grouped.contains_key(&(op, node.ty))))
    }

    /// The groups whose first output is `class`. The others are among `nearby`, or use one of the same operands.
    pub fn groups(&self, graph: &Graph<'d>, class: Id, nearby: &[Id], is_needed: impl Fn(Id) -> bool) -> Vec<Group> {
        let mut groups = Vec::new();
        for node in graph.nodes(class) {
            for entry in node.op().and_then(|op| self.grouped.get(&(op, node.ty))).into_iter().flatten() {
                let Some(root) = entry.pattern.outputs[0].application() else { continue };
                for found in self.matcher(graph, entry, Match::new(entry.statics.clone())).at_node(root, node, class) {
                    let operands = found.environment.values.iter().flatten();
                    let users = operands.flat_map(|&operand| graph.users(operand).take(MAX_USERS));
                    let others: Vec<Id> = nearby.iter().copied().chain(users).filter(|&it| is_needed(it)).collect();
                    groups.extend(self.complete(graph, entry, found, SmallVec::from_slice(&[class]), &others));
                }
            }
        }
        groups
    }

    fn complete(
        &self,
        graph: &Graph<'d>,
        entry: &Entry<'d>,
        found: Match,
        outputs: SmallVec<[Id; 4]>,
        others: &[Id],
    ) -> Option<Group> {
        let Some(next) = entry.pattern.outputs.get(outputs.len()) else {
            return Some(Group { instruction: self.instruction(entry, found)?, outputs });
        };
        let root = next.application()?.op;
        let could_match = |other: &&Id| graph.nodes(**other).iter().any(|node| node.op() == Some(root));
        others.iter().filter(|other| !outputs.contains(other)).filter(could_match).find_map(|&other| {
            let outputs: SmallVec<[Id; 4]> = outputs.iter().copied().chain([other]).collect();
            let mut matches = self.matcher(graph, entry, found.clone()).in_class(next, other).into_iter();
            matches.find_map(|found| self.complete(graph, entry, found, outputs.clone(), others))
        })
    }
}
