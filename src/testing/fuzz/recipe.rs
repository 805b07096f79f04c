//! A random program as a tree of steps, each with a seed of its own.
//!
//! A step makes sense whatever steps come before it, so any part of the tree is a program too. That is how one shrinks.

use fastrand::Rng;

use crate::testing::values::{one_in, pick};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Integer,
    Division,
    Idiom,
    Float,
    Conversion,
    Lanes,
    Load,
    Store,
    Local,
    Flow,
    // These have a body.
    If,
    Switch,
    For,
    While,
    Call,
}

use Kind::*;

const WEIGHTS: [(Kind, usize); 15] = [
    (Integer, 12),
    (Division, 2),
    (Idiom, 12),
    (Float, 6),
    (Conversion, 4),
    (Lanes, 8),
    (Load, 4),
    (Store, 5),
    (Local, 1),
    (Flow, 1),
    (If, 3),
    (Switch, 1),
    (For, 4),
    (While, 1),
    (Call, 1),
];
const MAX_DEPTH: u32 = 3;

#[derive(Clone)]
pub struct Step {
    pub kind: Kind,
    pub seed: u64,
    /// It loads its operands, and so needs no other step.
    pub is_alone: bool,
    pub body: Vec<Step>,
}

#[derive(Clone)]
pub struct Recipe {
    pub seed: u64,
    /// Every value lives to the end, so that registers run short.
    pub hoards: bool,
    pub steps: Vec<Step>,
}

impl Recipe {
    pub fn new(seed: u64) -> Recipe {
        let random = &mut Rng::with_seed(seed).fork();
        // A program that lacks some kinds has more of the others next to each other.
        let mut kinds: Vec<Kind> = vec![pick(random, &[Integer, Idiom, Float, Lanes])];
        WEIGHTS.iter().filter(|_| random.bool()).for_each(|&(kind, weight)| kinds.extend(vec![kind; weight]));
        let hoards = one_in(random, 20);
        let mut budget = if hoards { random.u32(30..50) } else { random.u32(2..12) };
        kinds.extend(vec![Load; if hoards { 2 * kinds.len() } else { 0 }]);
        Recipe { seed, hoards, steps: steps(random, &kinds, &mut budget, 0) }
    }

    /// How many steps it has, at any depth.
    pub fn len(&self) -> usize {
        count(&self.steps)
    }

    /// The simpler recipes that differ from this one in the step with this number, in preorder.
    pub fn simpler_at(&self, number: usize) -> Vec<Recipe> {
        type Edit = fn(Step) -> Option<Vec<Step>>;
        let edits: [Edit; 3] = [
            |_| Some(Vec::new()),
            |step| Some(step.body).filter(|body| !body.is_empty()),
            |step| (!step.is_alone).then(|| vec![Step { is_alone: true, ..step }]),
        ];
        let edited = |edit| Some(Recipe { steps: replace(&self.steps, number, edit)?, ..*self });
        edits.into_iter().filter_map(edited).collect()
    }
}

fn steps(random: &mut Rng, kinds: &[Kind], budget: &mut u32, depth: u32) -> Vec<Step> {
    let mut all = Vec::new();
    while *budget > 0 && (depth == 0 || all.is_empty() || !one_in(random, 3)) {
        *budget -= 1;
        let kind = pick(random, kinds);
        let has_body = matches!(kind, If | Switch | For | While | Call) && depth < MAX_DEPTH;
        let body = if has_body { steps(random, kinds, budget, depth + 1) } else { Vec::new() };
        all.push(Step { kind, seed: random.u64(..), is_alone: false, body });
    }
    all
}

fn count(steps: &[Step]) -> usize {
    steps.iter().map(|step| 1 + count(&step.body)).sum()
}

fn replace(steps: &[Step], mut number: usize, edit: fn(Step) -> Option<Vec<Step>>) -> Option<Vec<Step>> {
    for (at, step) in steps.iter().enumerate() {
        let inside = count(&step.body);
        let new = match number {
            0 => edit(step.clone())?,
            _ if number <= inside => vec![Step { body: replace(&step.body, number - 1, edit)?, ..*step }],
            _ => {
                number -= 1 + inside;
                continue;
            }
        };
        return Some([&steps[..at], &new, &steps[at + 1..]].concat());
    }
    None
}
