//! Finds the ways in which a term matches a class.
//!
//! It knows three things that no rule has to say: commutative operands may be exchanged, a shuffle is the same
//! whichever way round its operands are, and constant offsets from one base add up.

use smallvec::SmallVec;

use super::{Graph, Head, Id, Node, Site};
use crate::model::{Application, CoreOp, Datum, Environment, Expr, Signature, Statics, Term};

/// Stops a pattern from trying every member of a large class at every level.
const MAX_STEPS: u32 = 2_000;

/// An immediate that matching does not bind is tried at each of its values, if it has no more than these.
const MAX_GUESSES: i128 = 256;

#[derive(Clone, Debug)]
pub(crate) struct Match {
    pub environment: Environment<Id>,
    /// Of the ops with effects that the pattern covers.
    pub sites: SmallVec<[Site; 2]>,
}

impl Match {
    pub fn new(statics: Statics) -> Match {
        Match { environment: Environment::new(statics, &[]), sites: SmallVec::new() }
    }
}

#[derive(Clone, Copy)]
struct Goal<'a> {
    term: &'a Term,
    class: Id,
    is_address: bool,
}

/// What an expression must come to, once the variables in it are bound.
enum Check<'a> {
    Equal(&'a Expr, Datum),
    Constant(&'a Expr, Id),
    /// `wrap` is the lane count if both operands are one vector.
    Picks {
        expected: &'a Expr,
        picks: Datum,
        wrap: Option<i128>,
    },
}

pub(crate) struct Matcher<'a, 'd> {
    graph: &'a Graph<'d>,
    /// When an instruction is being selected: its immediates may be guessed, and it may define more than it must.
    instruction: Option<&'a Signature>,
    state: Match,
    goals: SmallVec<[Goal<'a>; 8]>,
    checks: Vec<Check<'a>>,
    steps: u32,
    found: Vec<Match>,
}

impl<'a, 'd> Matcher<'a, 'd> {
    pub fn new(graph: &'a Graph<'d>, start: Match, instruction: Option<&'a Signature>) -> Self {
        let (goals, checks, found) = Default::default();
        Matcher { graph, instruction, state: start, goals, checks, steps: 0, found }
    }

    pub fn in_class(mut self, term: &'a Term, class: Id) -> Vec<Match> {
        self.pursue(Goal { term, class, is_address: false });
        self.found
    }

    pub fn at_node(mut self, pattern: &'a Application, node: &'a Node, class: Id) -> Vec<Match> {
        self.apply(pattern, node, class);
        self.found
    }

    fn proceed(&mut self) {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return;
        }
        match self.goals.pop() {
            Some(goal) => {
                self.pursue(goal);
                self.goals.push(goal);
            }
            None => self.finish(0),
        }
    }

    fn pursue(&mut self, goal: Goal<'a>) {
        let graph = self.graph;
        let class = graph.find(goal.class);
        match goal.term {
            Term::Value { slot, ty } => match self.state.environment.value(*slot) {
                Some(&bound) if graph.find(bound) == class => self.proceed(),
                Some(_) => {}
                None => {
                    let Some(actual) = graph.facts(class).ty else { return };
                    self.state.environment.set_value(*slot, Some(class));
                    self.expect(ty, Datum::Type(actual), &mut Self::proceed);
                    self.state.environment.set_value(*slot, None);
                }
            },
            Term::Apply(pattern) => {
                if self.instruction.is_some() && self.offset(pattern, goal) {
                    return;
                }
                if let Some(operand) = pattern.operands.first().filter(|_| graph.description().ops[pattern.op].optional)
                {
                    let zeros = vec![Datum::Int(0); pattern.immediates.len()];
                    self.immediates(&pattern.immediates, &zeros, &mut |it| it.pursue(Goal { term: operand, ..goal }));
                }
                for node in graph.nodes(class).iter().filter(|node| node.head == Head::Op(pattern.op)) {
                    self.apply(pattern, node, class);
                }
            }
            Term::Lanes { .. } => {}
        }
    }

    /// Matches `add(base, constant)` by arithmetic. Returns whether that settles the goal.
    fn offset(&mut self, pattern: &'a Application, goal: Goal<'a>) -> bool {
        let (graph, description) = (self.graph, self.graph.description());
        let [base, Term::Apply(step)] = &pattern.operands[..] else { return false };
        if !description.is(pattern.op, CoreOp::Add) || !description.is(step.op, CoreOp::Const) || !goal.is_address {
            return false;
        }
        let Some(step) = step.immediates.first() else { return false };
        let bound = if let Term::Value { slot, .. } = base { self.state.environment.value(*slot) } else { None };
        let Some(&bound) = bound else {
            self.expect(step, Datum::Int(0), &mut |matcher| matcher.pursue(Goal { term: base, ..goal }));
            return false;
        };
        let ((from, start), (to, end)) = (graph.base_and_offset(bound), graph.base_and_offset(goal.class));
        if from == to {
            self.expect(step, Datum::Int(end.wrapping_sub(start)), &mut Self::proceed);
        }
        from == to
    }

    fn apply(&mut self, pattern: &'a Application, node: &'a Node, class: Id) {
        if pattern.operands.len() != node.operands.len() || !self.has_the_ops(pattern, node) {
            return;
        }
        self.state.sites.extend(node.site);
        match pattern.ty.as_ref().zip(node.ty) {
            Some((ty, actual)) => self.expect(ty, Datum::Type(actual), &mut |next| next.parts(pattern, node, class)),
            None => self.parts(pattern, node, class),
        }
        if node.site.is_some() {
            self.state.sites.pop();
        }
    }

    /// A quick test that most patterns fail: each op just below the root is in some operand's class.
    fn has_the_ops(&self, pattern: &Application, node: &Node) -> bool {
        let op = &self.graph.description().ops[pattern.op];
        // An address may match without its sum.
        let is_address = |at: usize| at == 0 && (!op.effects.is_pure() || op.core == Some(CoreOp::PointerTo));
        let below = pattern.operands.iter().enumerate().filter(|&(at, _)| !is_address(at));
        let below = below.filter_map(|(_, term)| term.application());
        below.filter(|wanted| !self.graph.description().ops[wanted.op].optional).all(|wanted| {
            node.operands.iter().any(|&class| self.graph.nodes(class).iter().any(|it| it.head == Head::Op(wanted.op)))
        })
    }

    fn parts(&mut self, pattern: &'a Application, node: &'a Node, class: Id) {
        let op = &self.graph.description().ops[pattern.op];
        match (op.core, &pattern.immediates[..]) {
            (Some(CoreOp::Const), [expected]) => self.constant(expected, class),
            (Some(CoreOp::Shuffle), [expected]) => self.shuffle(pattern, expected, node),
            _ => self.immediates(&pattern.immediates, self.graph.immediates(node), &mut |matcher| {
                matcher.operands(pattern, &node.operands);
                if let Some((a, b)) = op.commutative.filter(|&(a, b)| node.operands[a] != node.operands[b]) {
                    let mut exchanged = node.operands.clone();
                    exchanged.swap(a, b);
                    matcher.operands(pattern, &exchanged);
                }
            }),
        }
    }

    fn operands(&mut self, pattern: &'a Application, classes: &[Id]) {
        let depth = self.goals.len();
        let core = self.graph.description().ops[pattern.op].core;
        let touches_memory = core.is_some_and(|op| op.is_access() || op == CoreOp::PointerTo);
        for (at, (term, &class)) in pattern.operands.iter().zip(classes).enumerate().rev() {
            self.goals.push(Goal { term, class, is_address: touches_memory && at == 0 });
        }
        self.proceed();
        self.goals.truncate(depth);
    }

    fn immediates(&mut self, expected: &'a [Expr], actual: &[Datum], then: &mut dyn FnMut(&mut Self)) {
        match expected.split_first().zip(actual.split_first()) {
            Some(((first, expected), (datum, actual))) => {
                self.expect(first, datum.clone(), &mut |matcher| matcher.immediates(expected, actual, then));
            }
            None => then(self),
        }
    }

    fn constant(&mut self, expected: &'a Expr, class: Id) {
        let facts = self.graph.facts(class);
        let (Some(ty), Some(constant)) = (facts.ty, &facts.constant) else { return };
        if !self.is_unbound(expected) {
            return self.check(Check::Constant(expected, class), &mut Self::proceed);
        }
        // An instruction's bounds decide whether it reads the bits as signed.
        let found = self.found.len();
        self.expect(expected, constant.clone(), &mut Self::proceed);
        let negative = constant.int().filter(|&value| value < 0 && self.instruction.is_some());
        if let Some(Ok(unsigned)) = negative.map(|value| i128::try_from(ty.unsigned(value)))
            && self.found.len() == found
        {
            self.expect(expected, Datum::Int(unsigned), &mut Self::proceed);
        }
    }

    fn shuffle(&mut self, pattern: &'a Application, expected: &'a Expr, node: &'a Node) {
        let graph = self.graph;
        let (&[a, b], [picks]) = (&node.operands[..], graph.immediates(node)) else { return };
        if self.is_unbound(expected) {
            return self.expect(expected, picks.clone(), &mut |matcher| matcher.operands(pattern, &[a, b]));
        }
        let lanes = graph.facts(a).ty.map_or(1, |ty| i128::from(ty.lanes));
        let wrap = (graph.find(a) == graph.find(b)).then_some(lanes);
        self.check(Check::Picks { expected, picks: picks.clone(), wrap }, &mut |next| next.operands(pattern, &[a, b]));
        if wrap.is_none() {
            let other = |&pick: &i128| if pick < 0 { pick } else { (pick + lanes) % (2 * lanes) };
            let picks = picks.list().unwrap_or_default().iter().map(other).collect();
            self.check(Check::Picks { expected, picks, wrap }, &mut |next| next.operands(pattern, &[b, a]));
        }
    }

    fn is_unbound(&self, expr: &Expr) -> bool {
        matches!(expr, Expr::Variable(slot) if self.state.environment.statics.get(*slot).is_none())
    }

    fn expect(&mut self, expected: &'a Expr, actual: Datum, then: &mut dyn FnMut(&mut Self)) {
        match *expected {
            Expr::Variable(slot) if self.is_unbound(expected) => {
                self.state.environment.statics.set(slot, actual);
                then(self);
                self.state.environment.statics.unset(slot);
            }
            _ => self.check(Check::Equal(expected, actual), then),
        }
    }

    /// Decides `check` now if its variables are bound, and otherwise when the match is complete.
    fn check(&mut self, check: Check<'a>, then: &mut dyn FnMut(&mut Self)) {
        match self.passes(&check) {
            Some(true) => then(self),
            Some(false) => {}
            None => {
                self.checks.push(check);
                then(self);
                self.checks.pop();
            }
        }
    }

    fn passes(&self, check: &Check) -> Option<bool> {
        let (description, statics) = (self.graph.description(), &self.state.environment.statics);
        match check {
            Check::Equal(expected, actual) => Some(expected.evaluate(description, statics)? == *actual),
            Check::Constant(expected, class) => {
                let facts = self.graph.facts(*class);
                Some(expected.evaluate(description, statics)?.as_constant(facts.ty?) == facts.constant)
            }
            Check::Picks { expected, picks, wrap } => {
                let agrees = |expected: i128, pick: i128| {
                    let expected = wrap.filter(|_| expected >= 0).map_or(expected, |lanes| expected % lanes);
                    expected == pick || pick < 0 && self.instruction.is_some()
                };
                expected.agrees_with(description, statics, picks.list()?, agrees)
            }
        }
    }

    /// Guesses the instruction's unbound immediates from the `next` one on, then makes the checks that had to wait.
    fn finish(&mut self, next: usize) {
        let description = self.graph.description();
        let Some(immediate) = self.instruction.and_then(|signature| signature.immediates.get(next)) else {
            let statics = &self.state.environment.statics;
            if self.instruction.is_none_or(|signature| signature.may_admit(description, statics))
                && self.checks.iter().all(|check| self.passes(check) == Some(true))
            {
                self.found.push(self.state.clone());
            }
            return;
        };
        let statics = &self.state.environment.statics;
        let awaited = |check: &Check| {
            let (Check::Equal(expr, _) | Check::Constant(expr, _) | Check::Picks { expected: expr, .. }) = check;
            expr.mentions(immediate.slot)
        };
        if statics.get(immediate.slot).is_some() || !self.checks.iter().any(awaited) {
            return self.finish(next + 1);
        }
        let few = |bounds: &std::ops::RangeInclusive<i128>| bounds.end().saturating_sub(*bounds.start()) < MAX_GUESSES;
        let found = self.found.len();
        for guess in immediate.bounds(description, statics).filter(few).into_iter().flatten() {
            self.state.environment.statics.set(immediate.slot, Datum::Int(guess));
            self.finish(next + 1);
            if self.found.len() > found {
                break;
            }
        }
        self.state.environment.statics.unset(immediate.slot);
    }
}
