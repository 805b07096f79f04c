//! The e-graph that `simplify` and `select` share, and that meanings are normalised in.
//!
//! A union is an exact equality, poison included. What only refines a class is kept beside it, as a directed edge.
//!
//! A match has two halves. `matcher` walks a `shape` over the classes. All that depends only on types and immediates,
//! from most guards to the right side of a rule, is worked out once in `automaton` and then looked up by `labels`.

mod automaton;
mod catalog;
mod classes;
mod facts;
mod labels;
mod matcher;
mod node;
mod plan;
mod ranges;
mod saturate;
mod shape;
mod shuffles;
mod trace;

use std::cell::RefCell;
use std::sync::Arc;

pub use automaton::{MAX_GUESSES, Wanted, can_guess};
pub use catalog::RuleSet;
pub(crate) use catalog::{EntryId, Purpose, Source};
pub use facts::Facts;
use indexmap::IndexSet;
pub(crate) use matcher::Match;
pub use node::{Head, Id, Node, Site};
pub use ranges::Range;
use rustc_hash::{FxBuildHasher, FxHashMap};
pub use saturate::{Budget, Stop};
pub use shape::exchanged_terms;
pub use trace::Fired;

use crate::model::{CoreOp, Datum, Description, OpId, Type};

pub struct Graph<'d> {
    description: &'d Description,
    catalog: Arc<catalog::Catalog<'d>>,
    labels: labels::Labels,
    automaton: RefCell<automaton::Automaton<'d>>,
    classes: Vec<classes::Class>,
    /// For each id, itself or a class that it was united with.
    leaders: Vec<Id>,
    /// For each class, those of its nodes. The matcher asks for nothing as often.
    ops: Vec<node::Ops>,
    table: FxHashMap<classes::Key, Id>,
    node_count: usize,
    /// The classes that wait for `rebuild`.
    stale: Vec<Id>,
    /// The classes that have news.
    changed: Vec<Id>,
    /// The second class may stand in for the first.
    refinements: IndexSet<(Id, Id), FxBuildHasher>,
    trace: Option<trace::Trace<'d>>,
}

impl<'d> Graph<'d> {
    /// An empty graph, with room for about `classes` of them.
    pub fn new(rules: &RuleSet<'d>, classes: usize) -> Graph<'d> {
        let catalog = Arc::clone(&rules.catalog);
        let (labels, automaton) = catalog.borrow_memory();
        Graph {
            description: catalog.description,
            catalog,
            labels,
            automaton: RefCell::new(automaton),
            classes: Vec::with_capacity(classes),
            leaders: Vec::with_capacity(classes),
            ops: Vec::with_capacity(classes),
            table: FxHashMap::with_capacity_and_hasher(classes, FxBuildHasher),
            node_count: 0,
            stale: Vec::new(),
            changed: Vec::with_capacity(classes),
            refinements: IndexSet::default(),
            trace: rules.is_traced.then(Default::default),
        }
    }

    #[inline]
    pub fn description(&self) -> &'d Description {
        self.description
    }

    /// A value that the graph knows nothing about.
    pub fn add_opaque(&mut self, key: u32, ty: Type, site: Option<Site>) -> Id {
        let node = self.labelled(Head::Opaque(key), &[], &[], Some(ty));
        self.insert(Node { site, ..node }, None)
    }

    /// An op with effects needs a `site`, which keeps it apart from its likes.
    pub fn add(&mut self, op: OpId, operands: &[Id], immediates: &[Datum], ty: Option<Type>, site: Option<Site>) -> Id {
        let node = self.labelled(Head::Op(op), operands, immediates, ty);
        self.insert(Node { site, ..node }, None)
    }

    pub fn add_constant(&mut self, value: Datum, ty: Type) -> Id {
        self.add(self.description().core(CoreOp::Const), &[], &[value], Some(ty), None)
    }

    #[inline]
    pub fn find(&self, mut id: Id) -> Id {
        while self.leaders[usize::from(id)] != id {
            id = self.leaders[usize::from(id)];
        }
        id
    }

    #[inline]
    pub fn facts(&self, class: Id) -> &Facts {
        &self.class(class).facts
    }

    #[inline]
    pub fn nodes(&self, class: Id) -> &[Node] {
        &self.class(class).nodes
    }

    /// The nodes that are worth computing or rewriting: of a constant, only its `const`.
    #[inline]
    pub fn useful_nodes(&self, class: Id) -> &[Node] {
        let class = self.class(class);
        if class.facts.constant.is_some() { &class.nodes[..1] } else { &class.nodes }
    }

    #[inline]
    pub fn immediates(&self, node: &Node) -> &[Datum] {
        self.labels.immediates(node.immediates)
    }

    /// One more than the highest `Id`.
    #[inline]
    pub fn size(&self) -> usize {
        self.classes.len()
    }

    /// How many nodes have been made.
    pub fn node_count(&self) -> usize {
        self.node_count
    }

    /// In the order of their ids.
    pub fn classes(&self) -> impl Iterator<Item = Id> {
        (0..self.size()).map(Id::from).filter(|&id| self.leaders[usize::from(id)] == id)
    }

    /// The classes with a node that reads `class`, some more than once.
    pub fn users(&self, class: Id) -> impl Iterator<Item = Id> {
        self.class(class).users.iter().map(|&user| self.find(user))
    }

    /// Each class with one that may stand in for it.
    pub fn refinements(&self) -> impl Iterator<Item = (Id, Id)> {
        self.refinements.iter().map(|&(from, to)| (self.find(from), self.find(to))).filter(|(from, to)| from != to)
    }

    /// A class as another plus a constant, so that addresses can be compared.
    pub fn base_and_offset(&self, class: Id) -> (Id, i128) {
        let sums = [CoreOp::Add, CoreOp::Ptradd].map(|op| Head::Op(self.description.core(op)));
        let (mut base, mut offset) = (self.find(class), 0_i128);
        // Bounded, because classes can refer to each other in a cycle.
        for _ in 0..4 {
            let class = &self.classes[usize::from(base)];
            let with_constant = |inner: Id, step: Id| {
                let step = self.facts(step).splat()?;
                (self.facts(inner).age < class.facts.age).then_some((inner, step))
            };
            let split = |node: &Node| match node.operands[..] {
                [a, b] if sums.contains(&node.head) => with_constant(a, b).or_else(|| with_constant(b, a)),
                _ => None,
            };
            let Some((inner, step)) = class.nodes.iter().find_map(split) else { break };
            (base, offset) = (self.find(inner), offset.wrapping_add(step));
        }
        (base, offset)
    }
}

impl Drop for Graph<'_> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.catalog.return_memory(std::mem::take(&mut self.labels), self.automaton.take());
        }
    }
}
