//! Runs a meaning through the rules of `simplify`, since that is the form in which a program will hold it.

use rustc_hash::FxHashMap;

use crate::graph::{Budget, Graph, Head, Id, Node, RuleSet, Site};
use crate::model::{Application, CoreOp, Datum, Expr, Statics, Term};

/// The smallest term that equals `term` at these type arguments, if it is smaller.
pub(super) fn normal_form(rules: &RuleSet, term: &Term, statics: &Statics) -> Option<Term> {
    let nested = term.application()?.operands.iter().any(|operand| operand.application().is_some());
    let mut meaning = nested.then(|| Meaning { graph: Graph::new(rules, 16), statics, leaves: Vec::new() })?;
    let (root, written_size) = meaning.add(term)?;
    meaning.graph.saturate(Budget::for_graph(&meaning.graph));
    let smallest = smallest_nodes(&meaning.graph);
    let root = meaning.graph.find(root);
    (smallest.get(&root)?.0 < written_size).then(|| meaning.term(&smallest, root))
}

/// A graph that holds only `term`.
pub(crate) fn graph_of<'d>(rules: &RuleSet<'d>, term: &Term, statics: &Statics) -> Option<Graph<'d>> {
    let mut meaning = Meaning { graph: Graph::new(rules, 16), statics, leaves: Vec::new() };
    meaning.add(term).map(|_| meaning.graph)
}

struct Meaning<'a, 'd> {
    graph: Graph<'d>,
    statics: &'a Statics,
    /// Operands, and the parts that depend on an immediate.
    leaves: Vec<&'a Term>,
}

impl<'a> Meaning<'a, '_> {
    /// Returns the term's class and its size.
    fn add(&mut self, term: &'a Term) -> Option<(Id, u32)> {
        let description = self.graph.description();
        let ty = match term.ty() {
            Some(ty) => Some(ty.ty(description, self.statics)?),
            None => None,
        };
        let immediates = |application: &Application| -> Option<Vec<Datum>> {
            application.immediates.iter().map(|immediate| immediate.evaluate(description, self.statics)).collect()
        };
        let Some((application, immediates)) = term.application().and_then(|it| Some((it, immediates(it)?))) else {
            let known = self.leaves.iter().position(|&leaf| leaf == term);
            let key = known.unwrap_or(self.leaves.len());
            self.leaves.extend(known.is_none().then_some(term));
            return Some((self.graph.add_opaque(key as u32, ty?, None), 0));
        };
        if description.is(application.op, CoreOp::Const) {
            return Some((self.graph.add_constant(immediates.first()?.as_constant(ty?)?, ty?), 1));
        }
        let operands: Vec<(Id, u32)> = application.operands.iter().map(|term| self.add(term)).collect::<Option<_>>()?;
        let (operands, sizes): (Vec<Id>, Vec<u32>) = operands.into_iter().unzip();
        let site = (!description.ops[application.op].effects.is_pure()).then_some(Site(0));
        Some((self.graph.add(application.op, &operands, &immediates, ty, site), 1 + sizes.iter().sum::<u32>()))
    }

    fn term(&self, smallest: &FxHashMap<Id, (u32, &Node)>, class: Id) -> Term {
        let node = smallest[&class].1;
        match node.head {
            Head::Opaque(key) => self.leaves[key as usize].clone(),
            Head::Op(op) => Term::Apply(Application {
                op,
                operands: node.operands.iter().map(|&operand| self.term(smallest, operand)).collect(),
                immediates: self.graph.immediates(node).iter().cloned().map(Expr::Literal).collect(),
                ty: node.ty.map(|ty| Expr::Literal(Datum::Type(ty))),
            }),
        }
    }
}

/// For each class, the node at the top of its smallest tree, and that tree's size.
fn smallest_nodes<'g>(graph: &'g Graph) -> FxHashMap<Id, (u32, &'g Node)> {
    let mut smallest: FxHashMap<Id, (u32, &Node)> = FxHashMap::default();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (class, node) in graph.classes().flat_map(|class| graph.nodes(class).iter().map(move |node| (class, node)))
        {
            let below: Option<u32> = node.operands.iter().map(|operand| Some(smallest.get(operand)?.0)).sum();
            let Some(size) = below.map(|below| below + u32::from(node.op().is_some())) else { continue };
            if smallest.get(&class).is_none_or(|best| size < best.0) {
                smallest.insert(class, (size, node));
                changed = true;
            }
        }
    }
    smallest
}
