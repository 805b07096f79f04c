//! Lays a pattern over a finished graph, op by op, and says where it fits and where it stops.
//!
//! It takes the matcher's liberties with commutative operands, shuffles, optional ops and addresses, and decides
//! nothing about the program. Types and constants are only noted here, for `conditions` to test.

use tdgen::graph::{Graph, Id};
use tdgen::model::{Application, CoreOp, Datum, Environment, Expr, Statics, Term, Type};

const MAX_STEPS: usize = 2_000;

#[derive(Clone, Copy)]
pub struct Walker<'a, 'd> {
    pub graph: &'a Graph<'d>,
    /// For each class its ids, oldest first.
    pub members: &'a [Vec<Id>],
    /// Only the ids below this are looked at.
    pub before: usize,
    pub is_instruction: bool,
}

/// One way to lay the pattern, as far as it goes.
#[derive(Clone)]
pub struct Walk<'t> {
    goals: Vec<Goal<'t>>,
    pub environment: Environment<Id>,
    /// The root's comes first.
    pub links: Vec<Link>,
    pub demands: Vec<Demand<'t>>,
    /// How many ops and constants of the pattern fit.
    pub fitted: usize,
    /// The term that does not, and the class in its place.
    pub miss: Option<(&'t Term, Id)>,
}

#[derive(Clone, Copy)]
struct Goal<'t> {
    term: &'t Term,
    link: Link,
    is_address: bool,
}

/// A node's operand as the node was made, and the member of that class which the pattern took, if it looked inside.
#[derive(Clone, Copy)]
pub struct Link {
    pub reader: Option<Id>,
    pub operand: Id,
    pub member: Option<Id>,
}

#[derive(Clone)]
pub struct Demand<'t> {
    pub term: &'t Term,
    pub expected: &'t Expr,
    pub actual: Actual,
}

#[derive(Clone)]
pub enum Actual {
    Type(Type),
    Immediate(Datum),
    Constant(Type, Datum),
    /// With the lane count, if both operands are one vector.
    Picks(Datum, Option<i128>),
}

impl<'t> Walk<'t> {
    fn demand(&mut self, term: &'t Term, expected: &'t Expr, actual: Actual) {
        self.demands.push(Demand { term, expected, actual });
    }

    fn then(mut self, goal: Goal<'t>) -> Self {
        self.goals.push(goal);
        self
    }
}

impl Walker<'_, '_> {
    /// `bound` holds the classes that the pattern's variables must be.
    pub fn walks<'t>(&self, pattern: &'t Term, class: Id, bound: Option<&Environment<Id>>) -> Vec<Walk<'t>> {
        let root = Goal { term: pattern, link: Link { reader: None, operand: class, member: None }, is_address: false };
        let environment = bound.cloned().unwrap_or_else(|| Environment::new(Statics::default(), &[]));
        let start = Walk { goals: vec![root], environment, links: vec![], demands: vec![], fitted: 0, miss: None };
        let (mut pending, mut ended) = (vec![start], Vec::new());
        for _ in 0..MAX_STEPS {
            let Some(mut walk) = pending.pop() else { break };
            let Some(goal) = walk.goals.pop() else {
                ended.push(walk);
                continue;
            };
            match self.steps(&walk, goal) {
                next if next.is_empty() => ended.push(Walk { miss: Some((goal.term, goal.link.operand)), ..walk }),
                next => pending.extend(next.into_iter().rev()),
            }
        }
        ended
    }

    fn steps<'t>(&self, walk: &Walk<'t>, goal: Goal<'t>) -> Vec<Walk<'t>> {
        let class = self.graph.find(goal.link.operand);
        let Term::Apply(pattern) = goal.term else { return self.leaf(walk.clone(), goal).into_iter().collect() };
        if self.graph.description().is(pattern.op, CoreOp::Const) {
            return self.constant(walk.clone(), goal, pattern).into_iter().collect();
        }
        let fits = |&&member: &&Id| {
            let node = self.graph.made(member);
            usize::from(member) < self.before
                && node.op() == Some(pattern.op)
                && node.operands.len() == pattern.operands.len()
        };
        let members = self.members[usize::from(class)].iter().filter(fits);
        let present = members.flat_map(|&member| self.member(walk.clone(), goal, pattern, member));
        present.chain(self.absent(walk, goal, pattern)).collect()
    }

    fn leaf<'t>(&self, mut walk: Walk<'t>, goal: Goal<'t>) -> Option<Walk<'t>> {
        let (Term::Value { slot, ty }, class) = (goal.term, self.graph.find(goal.link.operand)) else { return None };
        walk.environment.value(*slot).is_none_or(|&bound| self.graph.find(bound) == class).then_some(())?;
        walk.environment.set_value(*slot, Some(class));
        walk.demand(goal.term, ty, Actual::Type(self.graph.facts(class).ty?));
        walk.links.push(goal.link);
        Some(walk)
    }

    fn constant<'t>(&self, mut walk: Walk<'t>, goal: Goal<'t>, pattern: &'t Application) -> Option<Walk<'t>> {
        let facts = self.graph.facts(goal.link.operand);
        walk.demand(goal.term, pattern.ty.as_ref()?, Actual::Type(facts.ty?));
        walk.demand(goal.term, pattern.immediates.first()?, Actual::Constant(facts.ty?, facts.constant.clone()?));
        walk.fitted += 1;
        Some(walk)
    }

    /// An optional op, or the offset of an address, also fits where there is none.
    fn absent<'t>(&self, walk: &Walk<'t>, goal: Goal<'t>, pattern: &'t Application) -> Option<Walk<'t>> {
        let description = self.graph.description();
        let is_offset = self.is_instruction && goal.is_address && description.is(pattern.op, CoreOp::Add);
        let (zeros, parts) = match &pattern.operands[..] {
            _ if description.ops[pattern.op].optional => (&pattern.immediates, 1),
            [_, Term::Apply(step)] if is_offset && description.is(step.op, CoreOp::Const) => (&step.immediates, 2),
            _ => return None,
        };
        let mut walk = Walk { fitted: walk.fitted + parts, ..walk.clone() };
        zeros.iter().for_each(|zero| walk.demand(goal.term, zero, Actual::Immediate(Datum::Int(0))));
        Some(walk.then(Goal { term: pattern.operands.first()?, ..goal }))
    }

    fn member<'t>(&self, mut walk: Walk<'t>, goal: Goal<'t>, pattern: &'t Application, member: Id) -> Vec<Walk<'t>> {
        let (node, op) = (self.graph.made(member), &self.graph.description().ops[pattern.op]);
        walk.fitted += 1;
        walk.links.push(Link { member: Some(member), ..goal.link });
        pattern.ty.iter().zip(node.ty).for_each(|(expected, ty)| walk.demand(goal.term, expected, Actual::Type(ty)));
        let touches_memory = op.core.is_some_and(|op| op.is_access() || op == CoreOp::PointerTo);
        let descend = |(operands, immediates): (Vec<Id>, Vec<Actual>)| {
            let mut walk = walk.clone();
            pattern.immediates.iter().zip(immediates).for_each(|(it, actual)| walk.demand(goal.term, it, actual));
            pattern.operands.iter().zip(operands).enumerate().rev().fold(walk, |walk, (at, (term, operand))| {
                let link = Link { reader: Some(member), operand, member: None };
                walk.then(Goal { term, link, is_address: touches_memory && at == 0 })
            })
        };
        self.spellings(member, pattern).into_iter().map(descend).collect()
    }

    /// The operands and immediates of a node, in each order that means the same.
    fn spellings(&self, member: Id, pattern: &Application) -> Vec<(Vec<Id>, Vec<Actual>)> {
        let (node, op) = (self.graph.made(member), &self.graph.description().ops[pattern.op]);
        if let (Some(CoreOp::Shuffle), &[a, b], [picks]) = (op.core, &node.operands[..], self.graph.immediates(node)) {
            let lanes = self.graph.facts(a).ty.map_or(1, |ty| i128::from(ty.lanes));
            let wrap = (self.graph.find(a) == self.graph.find(b)).then_some(lanes);
            let other = |&pick: &i128| if pick < 0 { pick } else { (pick + lanes) % (2 * lanes) };
            let exchanged = picks.list().unwrap_or_default().iter().map(other).collect();
            let both = [(vec![a, b], picks.clone()), (vec![b, a], exchanged)].into_iter();
            let distinct = both.take(if wrap.is_some() { 1 } else { 2 });
            return distinct.map(|(operands, picks)| (operands, vec![Actual::Picks(picks, wrap)])).collect();
        }
        let immediates = self.graph.immediates(node).iter().cloned().map(Actual::Immediate).collect();
        let mut spellings: Vec<(Vec<Id>, Vec<Actual>)> = vec![(node.operands.to_vec(), immediates)];
        if let Some((a, b)) = op.commutative {
            spellings.push(spellings[0].clone());
            spellings[1].0.swap(a, b);
        }
        spellings
    }
}
