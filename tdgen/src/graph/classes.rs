//! Keeps the classes: adds nodes to them, unites them, and then unites the users that this has made equal.

use std::collections::hash_map::Entry;

use smallvec::SmallVec;

use super::labels::{ImmediatesId, Typed, Typing};
use super::node::Ops;
use super::{Facts, Graph, Head, Id, Node};
use crate::model::{CoreOp, Datum, Type, few, few_cloned};

pub(super) struct Class {
    /// The `const` of a constant class is the first.
    pub nodes: SmallVec<[Node; 1]>,
    pub users: SmallVec<[Id; 4]>,
    /// What it has gained since the rules last ran.
    pub news: Ops,
    pub facts: Facts,
}

/// What makes two nodes the same: labels, operands, and the site or the key of an opaque value.
pub(super) type Key = (Typing, ImmediatesId, u32, SmallVec<[Id; 3]>);

fn key(node: &Node) -> Key {
    let mark = match node.head {
        Head::Opaque(key) => key,
        Head::Op(_) => node.site.map_or(u32::MAX, |site| site.0),
    };
    (node.typing, node.immediates, mark, few_cloned(&node.operands))
}

impl Graph<'_> {
    #[inline]
    pub(super) fn class(&self, id: Id) -> &Class {
        &self.classes[usize::from(self.find(id))]
    }

    /// The class of `node`. If no other has it, that is `home`, or else a new one.
    pub(super) fn insert(&mut self, mut node: Node, home: Option<Id>) -> Id {
        self.normalize(&mut node);
        let key = key(&node);
        if let Some(&known) = self.table.get(&key) {
            return self.find(known);
        }
        let (home, range) = (self.folded(&node).or(home), self.range_of(&node));
        let id = home.map_or(Id::from(self.classes.len()), |home| self.find(home));
        self.table.insert(key, id);
        node.operands.iter().for_each(|&operand| self.classes[usize::from(operand)].users.push(id));
        let (ops, own) = (Ops::of_node(&node), Id::from(self.classes.len()));
        if home.is_none() || self.trace.is_some() {
            let is_constant = node.is(self.description, CoreOp::Const);
            let constant = self.immediates(&node).first().filter(|_| is_constant).cloned();
            let (facts, nodes, users) =
                (Facts { ty: node.ty, constant, age: own, range }, SmallVec::new(), SmallVec::new());
            self.classes.push(Class { nodes, users, news: Ops::NONE, facts });
            self.leaders.push(id);
            self.ops.push(ops);
            self.trace.iter_mut().for_each(|trace| trace.nodes.push(node.clone()));
        }
        let class = &mut self.classes[usize::from(id)];
        class.nodes.push(node);
        self.ops[usize::from(id)] |= ops;
        if class.facts.narrow(range) {
            self.tell_users(id);
        }
        self.node_count += 1;
        self.announce(id, ops);
        if self.trace.is_some() { own } else { id }
    }

    fn folded(&mut self, node: &Node) -> Option<Id> {
        let (immediates, op) = (self.fold(node)?, self.description.core(CoreOp::Const));
        let typing = self.labels.typing(Typed { op: Some(op), result: node.ty, operands: SmallVec::new() });
        let (head, operands) = (Head::Op(op), SmallVec::new());
        Some(self.insert(Node { head, ty: node.ty, site: None, operands, typing, immediates, is_fresh: true }, None))
    }

    /// Gives a node the one spelling that it has among its equals.
    fn normalize(&mut self, node: &mut Node) {
        node.operands.iter_mut().for_each(|operand| *operand = self.find(*operand));
        let Some(op) = node.op().map(|op| &self.description.ops[op]) else { return };
        if let Some((a, b)) = op.commutative {
            // Constants go last, as people write them.
            let key = |id: Id| (self.facts(id).constant.is_some(), id);
            if key(node.operands[a]) > key(node.operands[b]) {
                node.operands.swap(a, b);
            }
        }
        if op.core == Some(CoreOp::Shuffle) {
            self.name_only_source(node);
        }
    }

    /// A shuffle that reads one vector is spelled with that vector twice, and picks from the first.
    fn name_only_source(&mut self, node: &mut Node) -> Option<()> {
        let lanes = i128::from(self.facts(node.operands[0]).ty?.lanes);
        let picks = self.immediates(node).first()?.list()?;
        let reads_first = picks.iter().any(|pick| (0..lanes).contains(pick));
        let reads_second = picks.iter().any(|&pick| pick >= lanes);
        (reads_first != reads_second || node.operands[0] == node.operands[1]).then_some(())?;
        let source = node.operands[usize::from(reads_second)];
        node.operands.fill(source);
        if reads_second {
            let picks: Datum = picks.iter().map(|&pick| if pick >= lanes { pick - lanes } else { pick }).collect();
            node.immediates = self.labels.intern(&[picks]);
        }
        Some(())
    }

    /// Needs a `rebuild` before the graph is searched.
    pub(super) fn union(&mut self, a: Id, b: Id) {
        let (a, b) = (self.find(a), self.find(b));
        let weight = |id: Id| (self.class(id).users.len(), std::cmp::Reverse(id));
        let (id, absorbed) = if weight(a) > weight(b) { (a, b) } else { (b, a) };
        let Ok([kept, gone]) = self.classes.get_disjoint_mut([id.into(), usize::from(absorbed)]) else { return };
        self.leaders[usize::from(absorbed)] = id;
        let mut has_learned = kept.facts.narrow(gone.facts.range);
        let becomes_constant = kept.facts.constant.is_none() && gone.facts.constant.is_some();
        if becomes_constant {
            (kept.facts.constant, has_learned) = (gone.facts.constant.take(), true);
        }
        // The nodes stay in the order of their age, which breaks ties.
        if becomes_constant || kept.facts.constant.is_none() && gone.facts.age < kept.facts.age {
            std::mem::swap(&mut kept.nodes, &mut gone.nodes);
        }
        kept.facts.age = kept.facts.age.min(gone.facts.age);
        kept.nodes.append(&mut gone.nodes);
        self.stale.extend(&gone.users);
        kept.users.append(&mut gone.users);
        let ops = self.ops[usize::from(absorbed)];
        self.ops[usize::from(id)] |= ops;
        self.announce(id, ops);
        if has_learned {
            self.tell_users(id);
        }
    }

    fn announce(&mut self, id: Id, news: Ops) {
        let class = &mut self.classes[usize::from(id)];
        if class.news == Ops::NONE {
            self.changed.push(id);
        }
        class.news |= news;
    }

    fn tell_users(&mut self, id: Id) {
        self.stale.extend(&self.classes[usize::from(id)].users);
        self.announce(id, Ops::FACTS);
    }

    /// Brings the users of united classes, and of those with new facts, up to date.
    pub(super) fn rebuild(&mut self) {
        while !self.stale.is_empty() {
            let mut stale = std::mem::take(&mut self.stale);
            stale.iter_mut().for_each(|class| *class = self.find(*class));
            stale.sort_unstable();
            stale.dedup();
            stale.into_iter().for_each(|class| self.repair(self.find(class)));
        }
    }

    fn repair(&mut self, id: Id) {
        let mut equals = SmallVec::<[Id; 2]>::new();
        let mut at = 0;
        while let Some(node) = self.classes[usize::from(id)].nodes.get(at) {
            let has_moved = node.operands.iter().any(|&operand| self.find(operand) != operand);
            if !has_moved && self.facts(id).constant.is_some() {
                at += 1;
                continue;
            }
            let mut node = node.clone();
            if has_moved {
                self.normalize(&mut node);
                match self.table.entry(key(&node)) {
                    Entry::Occupied(twin) => {
                        equals.push(*twin.get());
                        self.classes[usize::from(id)].nodes.remove(at);
                        continue;
                    }
                    Entry::Vacant(place) => _ = place.insert(id),
                }
                self.classes[usize::from(id)].nodes[at] = Node { is_fresh: true, ..node.clone() };
                self.announce(id, Ops::of_node(&node));
            }
            equals.extend(self.folded(&node));
            let range = self.range_of(&node);
            if self.classes[usize::from(id)].facts.narrow(range) {
                self.tell_users(id);
            }
            at += 1;
        }
        equals.into_iter().for_each(|equal| self.union(id, equal));
    }

    pub(super) fn labelled(&mut self, head: Head, operands: &[Id], immediates: &[Datum], ty: Option<Type>) -> Node {
        let op = if let Head::Op(op) = head { Some(op) } else { None };
        let types = few(operands.iter().map(|&operand| self.facts(operand).ty));
        let typing = self.labels.typing(Typed { op, result: ty, operands: types });
        let (immediates, operands) = (self.labels.intern(immediates), few_cloned(operands));
        Node { head, ty, site: None, operands, typing, immediates, is_fresh: true }
    }
}
