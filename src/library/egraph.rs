//! What a cost model and an extractor see.

use std::fmt;

use lowering::{Snapshot, SnapshotNode};
use tdgen::generate::mlir_type;

use super::Stage;

/// An op that could compute some value, for [a cost model](crate::Pipeline::cost_model) to price.
#[derive(Clone, Copy)]
pub struct Candidate<'a>(pub(super) &'a lowering::Candidate<'a>);

impl Candidate<'_> {
    /// [`Stage::Simplify`] for a portable op, which a rule set's step also asks about, or [`Stage::Select`].
    pub fn stage(&self) -> Stage {
        Stage::of_graph(self.0.stage)
    }

    /// As MLIR spells it: `core.mul`, `neon.madd`.
    pub fn op(&self) -> String {
        self.0.description.op_name(self.0.op)
    }

    /// As MLIR spells them: `i32`, `vector<16xi8>`.
    pub fn operand_types(&self) -> Vec<String> {
        self.0.operands.iter().map(|&ty| mlir_type(self.0.description, ty)).collect()
    }

    /// As MLIR spells them.
    pub fn result_types(&self) -> Vec<String> {
        self.0.results.iter().map(|&ty| mlir_type(self.0.description, ty)).collect()
    }

    /// What Rappel takes it to cost. A plain instruction costs 10.
    pub fn cost(&self) -> u32 {
        self.0.cost
    }
}

impl fmt::Debug for Candidate<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}({}) -> ({})", self.op(), self.operand_types().join(", "), self.result_types().join(", "))
    }
}

/// The ways to compute the values of one function, for [an extractor](crate::Pipeline::extractor) to choose among.
///
/// Classes are numbered from 0, and each has at least one node. A node reads only classes with lower numbers, so no choice
/// makes a cycle, and every choice computes the same.
#[derive(Clone, Copy)]
pub struct EGraph<'a>(pub(super) &'a Snapshot);

impl<'a> EGraph<'a> {
    /// The function's name.
    pub fn function(&self) -> &'a str {
        &self.0.function
    }

    /// [`Stage::Simplify`], also for a rule set's step, or [`Stage::Select`].
    pub fn stage(&self) -> Stage {
        Stage::of_graph(self.0.stage)
    }

    /// How many classes it has.
    pub fn class_count(&self) -> usize {
        self.0.classes.len()
    }

    /// The nodes of a class. A choice is a position among them.
    ///
    /// # Panics
    /// If there is no such class.
    pub fn nodes(&self, class: usize) -> impl ExactSizeIterator<Item = Node<'a>> + use<'a> {
        self.0.classes[class].nodes.iter().map(Node)
    }

    /// The classes that the function needs: its effects, its branches, and the values that blocks pass on.
    pub fn roots(&self) -> &'a [usize] {
        &self.0.roots
    }

    /// What Rappel's own extractor has chosen, for each class.
    pub fn choices(&self) -> &'a [usize] {
        &self.0.choices
    }

    /// The sum of the costs of the chosen nodes that the roots need, each counted once.
    /// `None` unless `choices` names a node of each class.
    pub fn cost(&self, choices: &[usize]) -> Option<u64> {
        (choices.len() == self.class_count()).then_some(())?;
        let (mut is_needed, mut total) = (vec![false; choices.len()], 0);
        self.roots().iter().for_each(|&root| is_needed[root] = true);
        for (class, &choice) in choices.iter().enumerate().rev() {
            let node = self.nodes(class).nth(choice)?;
            if is_needed[class] {
                total += node.cost();
                node.children().iter().for_each(|&child| is_needed[child] = true);
            }
        }
        Some(total)
    }

    /// The graph in the JSON format of the crate `egraph-serialize`. Node `n` of class `c` has the id `"c.n"`.
    pub fn to_json(&self) -> String {
        crate::explain::egraph_json(self.0)
    }
}

impl fmt::Debug for EGraph<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("EGraph")
            .field("function", &self.function())
            .field("stage", &self.stage())
            .finish_non_exhaustive()
    }
}

/// One way to compute a class of an [`EGraph`].
#[derive(Clone, Copy)]
pub struct Node<'a>(&'a SnapshotNode);

impl<'a> Node<'a> {
    /// An op as MLIR spells it; `given` for a parameter or a call's result; or `same` where its one child may stand in.
    pub fn op(&self) -> &'a str {
        &self.0.op
    }

    /// Its own cost, multiplied for each loop that it would run in.
    pub fn cost(&self) -> u64 {
        self.0.cost
    }

    /// The classes that it reads.
    pub fn children(&self) -> &'a [usize] {
        &self.0.children
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}{:?}", self.op(), self.0.immediates, self.children())
    }
}
