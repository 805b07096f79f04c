//! The e-graph that `simplify` and `select` share, and that meanings are normalised in.
//!
//! A union is an exact equality, poison included. What only refines a class is kept beside it, as a directed edge.

mod facts;
mod matcher;
mod node;
mod ranges;
mod saturate;

use egg::EGraph;
pub use egg::Id;
pub use facts::Facts;
use indexmap::IndexSet;
pub(crate) use matcher::{Match, Matcher};
pub use node::{Head, Node, Site};
pub use ranges::Range;
use rustc_hash::FxBuildHasher;
pub use saturate::{Budget, RuleSet, Stop};
use smallvec::SmallVec;

use crate::model::{CoreOp, Datum, Description, OpId, Type};

pub struct Graph<'d> {
    egraph: EGraph<Node, facts::Analyses<'d>>,
    /// The second class may stand in for the first.
    refinements: IndexSet<(Id, Id), FxBuildHasher>,
}

impl<'d> Graph<'d> {
    pub fn new(description: &'d Description) -> Graph<'d> {
        Graph { egraph: EGraph::new(facts::Analyses::new(description)), refinements: IndexSet::default() }
    }

    pub fn description(&self) -> &'d Description {
        self.egraph.analysis.description
    }

    /// A value that the graph knows nothing about.
    pub fn add_opaque(&mut self, key: u32, ty: Type, site: Option<Site>) -> Id {
        let immediates = self.egraph.analysis.intern(&[]);
        self.egraph.add(Node { head: Head::Opaque(key), ty: Some(ty), site, immediates, operands: SmallVec::new() })
    }

    /// An op with effects needs a `site`, which keeps it apart from its likes.
    pub fn add(&mut self, op: OpId, operands: &[Id], immediates: &[Datum], ty: Option<Type>, site: Option<Site>) -> Id {
        let mut operands: SmallVec<[Id; 3]> = operands.iter().map(|&operand| self.find(operand)).collect();
        let description = self.description();
        if let Some((a, b)) = description.ops[op].commutative {
            // Constants go last, as people write them.
            let key = |id: Id| (self.facts(id).constant.is_some(), id);
            if key(operands[a]) > key(operands[b]) {
                operands.swap(a, b);
            }
        }
        let one_source = description.is(op, CoreOp::Shuffle).then(|| self.only_source(&operands, immediates)).flatten();
        let immediates = match one_source {
            Some((source, picks)) => {
                operands.fill(source);
                self.egraph.analysis.intern(&[picks])
            }
            None => self.egraph.analysis.intern(immediates),
        };
        self.egraph.add(Node { head: Head::Op(op), ty, site, immediates, operands })
    }

    pub fn add_constant(&mut self, value: Datum, ty: Type) -> Id {
        self.add(self.description().core(CoreOp::Const), &[], &[value], Some(ty), None)
    }

    /// A shuffle that reads one vector is spelled with that vector twice, and picks from the first.
    fn only_source(&self, operands: &[Id], immediates: &[Datum]) -> Option<(Id, Datum)> {
        let lanes = i128::from(self.facts(operands[0]).ty?.lanes);
        let picks = immediates.first()?.list()?;
        let mut sources = picks.iter().filter(|&&pick| pick >= 0).map(|&pick| operands[usize::from(pick >= lanes)]);
        let source = sources.next()?;
        let local = |&pick: &i128| if pick >= lanes { pick - lanes } else { pick };
        sources.all(|other| other == source).then(|| (source, picks.iter().map(local).collect()))
    }

    pub fn find(&self, id: Id) -> Id {
        self.egraph.find(id)
    }

    pub fn facts(&self, class: Id) -> &Facts {
        &self.egraph[class].data
    }

    pub fn nodes(&self, class: Id) -> &[Node] {
        &self.egraph[class].nodes
    }

    pub fn immediates(&self, node: &Node) -> &[Datum] {
        self.egraph.analysis.immediates(node)
    }

    /// One more than the highest `Id`.
    pub fn size(&self) -> usize {
        self.egraph.nodes().len()
    }

    /// In the order of their ids.
    pub fn classes(&self) -> impl Iterator<Item = Id> {
        (0..self.size()).map(Id::from).filter(|&id| self.find(id) == id)
    }

    /// The classes with a node that reads `class`, some more than once.
    pub fn users(&self, class: Id) -> impl Iterator<Item = Id> {
        self.egraph[class].parents().map(|user| self.find(user))
    }

    /// Each class with one that may stand in for it.
    pub fn refinements(&self) -> impl Iterator<Item = (Id, Id)> {
        self.refinements.iter().map(|&(from, to)| (self.find(from), self.find(to))).filter(|(from, to)| from != to)
    }

    /// A class as another plus a constant, so that addresses can be compared.
    pub fn base_and_offset(&self, class: Id) -> (Id, i128) {
        let description = self.description();
        let is_sum = |node: &&Node| node.is(description, CoreOp::Add) || node.is(description, CoreOp::Ptradd);
        let (mut base, mut offset) = (self.find(class), 0_i128);
        // Bounded, because classes can refer to each other in a cycle.
        for _ in 0..4 {
            let older = |id: Id| self.facts(id).age < self.facts(base).age;
            let split = |node: &Node| {
                let with_constant =
                    |(a, b): (usize, usize)| Some((node.operands[a], self.facts(node.operands[b]).splat()?));
                [(0, 1), (1, 0)].into_iter().filter_map(with_constant).find(|&(inner, _)| older(inner))
            };
            let Some((inner, step)) = self.nodes(base).iter().filter(is_sum).find_map(split) else { break };
            (base, offset) = (self.find(inner), offset.wrapping_add(step));
        }
        (base, offset)
    }

    fn rebuild(&mut self) {
        // egg times its rebuilds, and calibrating a real clock can take a tenth of a second.
        quanta::with_clock(&quanta::Clock::mock().0, || self.egraph.rebuild());
    }
}
