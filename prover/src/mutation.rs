//! Changes one operator, constant or guard of a rule or of an instruction's meaning, to see whether that is noticed.

use itertools::Itertools;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tdgen::Description;
use tdgen::model::{Body, Builtin, Datum, Expr, Op, OpId, Origin, Pattern, Term};

use crate::claims::{Claim, ClaimKind, Subject};

pub struct Mutant {
    pub description: Description,
    /// If this is proved, the mutant is as right as the original: a rule that holds, or a meaning that is the same.
    pub claim: Claim,
    /// The instruction, if its meaning was changed.
    pub instruction: Option<OpId>,
    pub change: String,
}

/// Rules and meanings by turns, until either runs out. None is changed twice.
pub fn mutants(description: &Description, seed: u64) -> impl Iterator<Item = Mutant> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let is_in_force = |&at: &usize| description.is_in_force(description.rules[at].dialect);
    let mut rules = (0..description.rules.len()).filter(is_in_force).collect_vec();
    let is_instruction =
        |&(id, op): &(OpId, &Op)| op.asm.is_some() && op.forms.original.is_none() && description.is_available(id);
    let mut instructions = description.ops.iter().filter(is_instruction).map(|(id, _)| id).collect_vec();
    rules.shuffle(&mut random);
    instructions.shuffle(&mut random);
    let mut other = ChaCha8Rng::from_rng(&mut random);
    let rules = rules.into_iter().filter_map(move |at| of_rule(description, at, &mut random));
    rules.interleave(instructions.into_iter().filter_map(move |op| of_meaning(description, op, &mut other)))
}

fn claim(name: &str, origin: Origin, subject: Subject) -> Claim {
    Claim { kind: ClaimKind::Rule, name: name.to_owned(), origin, dialect: None, subject }
}

fn of_rule(original: &Description, at: usize, random: &mut ChaCha8Rng) -> Option<Mutant> {
    let rule = &original.rules[at];
    let (rewrite, change) = change_one(original, &rule.rewrite, random, |mutator, rewrite| {
        mutator.term(&mut rewrite.pattern);
        mutator.body(&mut rewrite.replacement);
        rewrite.guards.iter_mut().for_each(|guard| mutator.guard(guard));
    })?;
    let mut description = original.clone();
    description.rules[at].rewrite = rewrite;
    Some(Mutant { description, claim: claim(&rule.name, rule.origin, Subject::Rule(at)), instruction: None, change })
}

fn of_meaning(original: &Description, id: OpId, random: &mut ChaCha8Rng) -> Option<Mutant> {
    let (op, mut description) = (&original.ops[id], original.clone());
    let (meaning, change) = change_one(original, op.meaning.as_deref()?, random, Mutator::body)?;
    description.ops[id].meaning = Some(meaning.into());
    // The old meaning, as a pattern, claims that the two give the same values.
    let subject = Subject::Values(description.patterns.len());
    let (instances, outputs) = (op.signature.instances(original)?, op.meaning.as_ref()?.outputs()?);
    description.patterns.push(Pattern { op: id, instances: instances.into(), outputs });
    Some(Mutant {
        description,
        claim: claim(&format!("select {}", op.name), op.origin, subject),
        instruction: Some(id),
        change,
    })
}

/// Walks once to count the places that can change, and again to change one.
fn change_one<'d, T: Clone>(
    description: &'d Description,
    original: &T,
    random: &mut ChaCha8Rng,
    walk: impl Fn(&mut Mutator<'d>, &mut T),
) -> Option<(T, String)> {
    let mut changed = original.clone();
    let mut mutator =
        Mutator { description, random: ChaCha8Rng::from_rng(random), places: 0, chosen: None, change: None };
    walk(&mut mutator, &mut changed);
    mutator.chosen = Some(random.random_range(0..std::mem::take(&mut mutator.places).max(1)));
    walk(&mut mutator, &mut changed);
    Some((changed, mutator.change?))
}

struct Mutator<'d> {
    description: &'d Description,
    random: ChaCha8Rng,
    /// How many places have been passed.
    places: usize,
    chosen: Option<usize>,
    change: Option<String>,
}

impl Mutator<'_> {
    fn is_chosen(&mut self) -> bool {
        self.places += 1;
        self.chosen == Some(self.places - 1)
    }

    fn body(&mut self, body: &mut Body) {
        let statements = body.statements.iter_mut().map(|statement| &mut statement.term);
        statements.chain(&mut body.results).for_each(|term| self.term(term));
    }

    fn term(&mut self, term: &mut Term) {
        match term {
            Term::Value { .. } => {}
            Term::Lanes { lane, .. } => self.term(lane),
            Term::Apply(application) => {
                let ops = &self.description.ops;
                let old = &ops[application.op];
                let others =
                    ops.iter().filter(|&(id, op)| id != application.op && can_stand_for(op, old)).collect_vec();
                if let Some(&(id, new)) = others.choose(&mut self.random).filter(|_| self.is_chosen()) {
                    (application.op, self.change) = (id, Some(format!("`{}` for `{}`", new.name, old.name)));
                }
                application.immediates.iter_mut().for_each(|immediate| self.expr(immediate));
                application.operands.iter_mut().for_each(|operand| self.term(operand));
            }
        }
    }

    /// What only says which types and sorts of constant a rule is for is left alone.
    fn guard(&mut self, guard: &mut Expr) {
        if matches!(guard, Expr::In(..) | Expr::Builtin(Builtin::IsSplat, _)) {
            return;
        }
        if self.is_chosen() {
            (*guard, self.change) = (Expr::Literal(true.into()), Some("one guard less".into()));
        } else {
            self.expr(guard);
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Literal(Datum::Int(value)) if self.is_chosen() => {
                let new = value.wrapping_add(if self.random.random() { 1 } else { -1 });
                self.change = Some(format!("{new} for {value}"));
                *value = new;
            }
            Expr::Builtin(builtin, arguments) => {
                if let Some(new) = neighbour(*builtin).filter(|_| self.is_chosen()) {
                    self.change = Some(format!("`{new}` for `{builtin}`"));
                    *builtin = new;
                }
                arguments.iter_mut().for_each(|argument| self.expr(argument));
            }
            Expr::Call(_, parts) | Expr::List(parts) => parts.iter_mut().for_each(|part| self.expr(part)),
            Expr::If(parts) => parts.iter_mut().for_each(|part| self.expr(part)),
            Expr::For { item, .. } => self.expr(item),
            _ => {}
        }
    }
}

/// Whether a term stays well typed, with the same effects, with one op in the place of the other.
fn can_stand_for(new: &Op, old: &Op) -> bool {
    let (a, b) = (&new.signature, &old.signature);
    (new.dialect, new.effects, new.library.is_some()) == (old.dialect, old.effects, old.library.is_some())
        && new.forms.original.is_none()
        && (a.operands.len(), a.immediates.len(), &a.guards) == (b.operands.len(), b.immediates.len(), &b.guards)
        && !a.operands.is_empty()
        && a.type_parameters.iter().map(|it| &it.set).eq(b.type_parameters.iter().map(|it| &it.set))
        && a.ports().map(|port| &port.ty).eq(b.ports().map(|port| &port.ty))
}

fn neighbour(builtin: Builtin) -> Option<Builtin> {
    use Builtin::*;
    let pairs = [
        (Add, Subtract),
        (Multiply, Divide),
        (ShiftLeft, ShiftRight),
        (And, Or),
        (Equal, NotEqual),
        (Less, LessOrEqual),
        (Greater, GreaterOrEqual),
        (Min, Max),
        (Signed, Unsigned),
    ];
    pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find(|&(from, _)| from == builtin).map(|(_, to)| to)
}
