//! A pattern as a list of steps, parents first, with all that the matcher asks of each at hand.

use std::ops::RangeInclusive;

use itertools::Itertools;
use smallvec::SmallVec;

use super::catalog::Source;
use super::node::Ops;
use crate::model::{Application, CoreOp, Description, Expr, OpId, Pattern, Port, Rewrite, RuleKind, Term};

/// How far above a change a pattern's root may be and still be tried again.
pub(super) const PATTERN_DEPTH: usize = 4;

/// Ops for each level below a root, from that of its operands down.
pub(super) type Levels = [Ops; PATTERN_DEPTH];

pub(super) struct Shape<'d> {
    /// `None` for an instruction.
    pub rule: Option<RuleKind>,
    pub steps: Vec<Step<'d>>,
    /// One more than its highest variable.
    pub values: usize,
    /// What it looks at.
    pub levels: Levels,
    /// A variable, and an op that it must not hold: the rule would then only exchange two like terms.
    pub avoids: Option<(usize, OpId)>,
    pub takes_shuffles_apart: bool,
}

pub(super) enum Step<'d> {
    Value {
        slot: usize,
        ty: &'d Expr,
    },
    Apply(Apply<'d>),
    /// A vector that is built lane by lane, which nothing matches.
    Lanes,
}

pub(super) struct Apply<'d> {
    pub pattern: &'d Application,
    pub op: OpId,
    pub core: Option<CoreOp>,
    pub has_immediates: bool,
    /// The step of each operand, and the op that its class must hold.
    pub operands: SmallVec<[(usize, Ops); 3]>,
    /// The step after all those of its operands.
    pub end: usize,
    /// Two operands that are worth trying in both orders.
    pub commutative: Option<(usize, usize)>,
    pub is_optional: bool,
    /// Whether its first operand is an address.
    pub is_access: bool,
    /// The constant, if it adds one.
    pub offset: Option<&'d Expr>,
}

impl<'d> Shape<'d> {
    pub fn new(description: &Description, source: Source<'d>) -> Shape<'d> {
        let rule = if let Source::Rule(rule) = source { Some(rule.kind) } else { None };
        let avoids = if let Source::Rule(rule) = source { exchanged_terms(description, &rule.rewrite) } else { None };
        let takes_shuffles_apart = matches!(source, Source::Rule(rule) if rule.takes_shuffles_apart(description));
        let mut shape =
            Shape { rule, steps: Vec::new(), values: 0, levels: Levels::default(), avoids, takes_shuffles_apart };
        shape.add(description, source.term(), 0..=0);
        if let Source::Output(own, _) = source {
            for step in &mut shape.steps {
                let Step::Apply(Apply { pattern, commutative, .. }) = step else { continue };
                let matters = |&(a, b): &(usize, usize)| {
                    !are_interchangeable(description, own, [&pattern.operands[a], &pattern.operands[b]])
                };
                *commutative = commutative.filter(matters);
            }
        }
        shape
    }

    /// An optional op above may be absent, so a term has a range of depths.
    fn add(&mut self, description: &Description, term: &'d Term, depths: RangeInclusive<usize>) {
        let seen = term.application().map_or(Ops::FACTS, |pattern| Ops::of(pattern.op));
        let levels = self.levels.iter_mut().zip(1..).filter(|(_, depth)| depths.contains(depth));
        levels.for_each(|(level, _)| *level |= seen);
        let at = self.steps.len();
        self.steps.push(Step::Lanes);
        match term {
            Term::Value { slot, ty } => {
                let slot = slot.as_u32() as usize;
                (self.steps[at], self.values) = (Step::Value { slot, ty }, self.values.max(slot + 1));
            }
            Term::Apply(pattern) => {
                let op = &description.ops[pattern.op];
                let mut operands = SmallVec::new();
                for (operand, needed) in pattern.operands.iter().zip(needed_ops(description, pattern)) {
                    operands.push((self.steps.len(), needed));
                    self.add(description, operand, depths.start() + usize::from(!op.optional)..=depths.end() + 1);
                }
                self.steps[at] = Step::Apply(Apply {
                    pattern,
                    op: pattern.op,
                    core: op.core,
                    has_immediates: !pattern.immediates.is_empty(),
                    operands,
                    end: self.steps.len(),
                    commutative: op.commutative,
                    is_optional: op.optional,
                    is_access: is_access(op.core),
                    offset: added_constant(description, pattern),
                });
            }
            Term::Lanes { .. } => {}
        }
    }
}

/// For each operand, the op that its class must hold, if there is one.
pub(super) fn needed_ops(description: &Description, pattern: &Application) -> impl Iterator<Item = Ops> {
    let has_address = is_access(description.ops[pattern.op].core);
    pattern.operands.iter().enumerate().map(move |(at, operand)| match operand.application() {
        // An address may match without its sum.
        Some(sum) if has_address && at == 0 && added_constant(description, sum).is_some() => Ops::NONE,
        Some(below) if !description.ops[below.op].optional => Ops::of(below.op),
        _ => Ops::NONE,
    })
}

/// For a rule that brings a term up to its commutative root in a variable's place: that variable, and the term's op.
/// If the variable holds that op too, the rule would go on to list every order of a long sum.
pub fn exchanged_terms(description: &Description, rewrite: &Rewrite) -> Option<(usize, OpId)> {
    let (old, new) = (rewrite.pattern.application()?, rewrite.replacement.results.first()?.application()?);
    (old.op == new.op && description.ops[old.op].commutative.is_some()).then_some(())?;
    let slot = |term: &Term| if let Term::Value { slot, .. } = term { Some(slot.as_u32() as usize) } else { None };
    let ([variable, Term::Apply(inner)] | [Term::Apply(inner), variable]) = &old.operands[..] else { return None };
    let is_same = |(a, b): &(&Application, &Application)| {
        (a.op, &a.immediates) == (b.op, &b.immediates)
            && a.operands.iter().zip(&b.operands).all(|(a, b)| slot(a).is_some() && slot(a) == slot(b))
    };
    let [before, after] = [inner, new].map(|it| it.operands.iter().filter_map(Term::application));
    let (lifted, _) = before.cartesian_product(after).find(is_same).filter(|_| inner.op == old.op)?;
    Some((slot(variable)?, lifted.op))
}

/// Whether two terms are operands that the instruction treats alike, so that exchanging them gives nothing new.
fn are_interchangeable(description: &Description, pattern: &Pattern, terms: [&Term; 2]) -> bool {
    let op = &description.ops[pattern.op];
    let class = |term: &Term| {
        let Term::Value { slot, .. } = term else { return None };
        let (at, mut uses) = (slot.as_u32() as usize, 0);
        let mut count = |it: &Term| uses += usize::from(matches!(it, Term::Value { slot: own, .. } if own == slot));
        pattern.outputs.iter().for_each(|output| output.walk(&mut count));
        let is_tied = op.signature.results.iter().any(|result| result.tied == Some(at));
        let is_plain = |port: &&Port| uses == 1 && !is_tied && port.fixed.is_none() && port.within.is_empty();
        op.signature.operands.get(at).filter(is_plain).map(|port| port.class)
    };
    let has_places = !op.forms.others.is_empty() || !op.signature.operand_tuples.is_empty();
    !has_places && class(terms[0]).is_some_and(|first| class(terms[1]) == Some(first))
}

fn is_access(core: Option<CoreOp>) -> bool {
    core.is_some_and(|op| op.is_access() || op == CoreOp::PointerTo)
}

fn added_constant<'d>(description: &Description, pattern: &'d Application) -> Option<&'d Expr> {
    let [_, Term::Apply(step)] = &pattern.operands[..] else { return None };
    let is_sum = description.is(pattern.op, CoreOp::Add) && description.is(step.op, CoreOp::Const);
    step.immediates.first().filter(|_| is_sum)
}
