//! Proves a description's rules, legalization rows and import bindings against the meanings of their ops.
//!
//! A claim moves through the modules in this order: `claims` takes it apart into instances, `encode` makes a `formula`
//! of each, `solve` looks for inputs that refute it, and `verdict` sums up.

mod claims;
mod encode;
mod formula;
mod mutation;
mod solve;
#[cfg(test)]
mod tests;
mod verdict;

use std::io;
use std::path::Path;

pub use claims::{Claim, ClaimKind};
use itertools::Itertools;
pub use mutation::{Mutant, mutants};
use rand::SeedableRng;
use rand::seq::index;
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashSet;
use tdgen::Description;
pub use verdict::Verdict;

use crate::claims::{Reading, Subject, Types};
use crate::solve::Solver;
use crate::verdict::Judge;

pub struct Options<'a> {
    /// The solver's steps for one query.
    pub budget: u64,
    /// The file that keeps settled queries between runs.
    pub cache: Option<&'a Path>,
    /// Tries integers of each width from 1 to 128, instead of the usual ones.
    pub every_width: bool,
}

impl Options<'_> {
    /// About a second.
    pub const DEFAULT_BUDGET: u64 = 4_000_000;
}

/// Up to `count` of the items, in their order.
pub fn sample<T>(items: Vec<T>, count: usize, seed: u64) -> Vec<T> {
    let drawn = index::sample(&mut ChaCha8Rng::seed_from_u64(seed), items.len(), count.min(items.len()));
    let drawn: FxHashSet<usize> = drawn.into_iter().collect();
    items.into_iter().enumerate().filter(|(at, _)| drawn.contains(at)).map(|(_, item)| item).collect()
}

pub struct Prover {
    solver: Solver,
    types: Types,
    upstream: Description,
}

/// A description under each target and set of features that its claims must hold for.
pub struct Contexts {
    /// The first is the one whose claims are proved.
    variants: Vec<Variant>,
}

struct Variant {
    description: Description,
    claims: Vec<Claim>,
    /// No variant before it has the same registers.
    has_own_layout: bool,
}

impl Contexts {
    /// `with_targets` is the same description together with some targets, for one that has none of its own.
    pub fn new(description: &Description, with_targets: &[Description]) -> Contexts {
        let mut layouts = Vec::new();
        let mut variants = Vec::new();
        for whole in std::iter::once(description).chain(with_targets) {
            let claims = claims::claims(whole);
            for description in whole.variants() {
                let layout = (description.register_types().collect_vec(), description.wave_size());
                variants.push(Variant {
                    description,
                    claims: claims.clone(),
                    has_own_layout: !layouts.contains(&layout),
                });
                layouts.push(layout);
            }
        }
        Contexts { variants }
    }

    pub fn claims(&self) -> &[Claim] {
        &self.variants[0].claims
    }
}

impl Variant {
    /// The claims that stand on the same line as `claim` of `other` and have its name, in order.
    fn namesakes<'a>(&'a self, other: &'a Variant, claim: &'a Claim) -> impl Iterator<Item = Subject> {
        let file = |variant: &'a Variant, claim: &Claim| variant.description.files.get(claim.origin.file as usize);
        let is_alike = move |it: &&Claim| {
            it.origin.line == claim.origin.line && it.name == claim.name && file(self, it) == file(other, claim)
        };
        self.claims.iter().filter(is_alike).map(|it| it.subject)
    }
}

impl Prover {
    /// `upstream` states the meanings of the upstream ops, each as an op named like `mlir_arith_addi`.
    pub fn new(options: &Options, upstream: Description) -> Prover {
        let types = if options.every_width { Types::EveryWidth } else { Types::Usual };
        Prover { solver: Solver::new(options.budget, options.cache), types, upstream }
    }

    /// Needs one of the contexts' claims. It fails only if the solver does.
    pub fn judge(&self, contexts: &Contexts, claim: &Claim) -> io::Result<Verdict> {
        let first = &contexts.variants[0];
        let own =
            Reading { description: &first.description, subject: claim.subject, upstream: &self.upstream, statement: 0 };
        let is_binding = claim.kind == ClaimKind::Binding;
        let is_stated = |&statement: &usize| Reading { statement, ..own }.source_op().is_some();
        let statements = if is_binding { (0..).take_while(is_stated).count() } else { 1 };
        if statements == 0 {
            return Ok(Verdict::Unchecked("nothing states what the upstream op means".into()));
        }
        let (shape, mut judge) = (own.shape(), Judge::new(&self.solver));
        let ordinal = first.namesakes(first, claim).position(|subject| subject == claim.subject).unwrap_or(0);
        let matters =
            |(at, it): &(usize, &Variant)| *at == 0 || shape.asks_features || shape.asks_target && it.has_own_layout;
        // A guard is not said never to hold before more types have been tried.
        for types in [self.types, Types::MoreLanes, Types::EveryWidth] {
            for (at, variant) in contexts.variants.iter().enumerate().filter(matters) {
                // A mutant's claim is in no list.
                let unlisted = matches!(claim.subject, Subject::Values(_)).then_some(claim.subject);
                let Some(subject) = unlisted.or(variant.namesakes(first, claim).nth(ordinal)) else { continue };
                for statement in 0..statements {
                    let reading = Reading { description: &variant.description, subject, statement, ..own };
                    judge.read(&reading, &reading.shape(), at, types)?;
                }
            }
            let is_portable = claim.dialect.is_none_or(|dialect| !first.description.is_machine(dialect));
            match judge.verdict() {
                Some(verdict) => return Ok(verdict),
                None if shape.asks_target && is_portable || own.is_idle() => return Ok(Verdict::NotForTarget),
                None if is_binding && types == Types::MoreLanes => break,
                None => {}
            }
        }
        Ok(match claim.kind {
            ClaimKind::Binding => Verdict::Unchecked("it fits no use that the statement of the upstream op has".into()),
            _ => Verdict::NeverApplies,
        })
    }
}
