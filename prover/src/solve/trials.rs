//! Answers a query by trying values: all of them, or edge values and random ones.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::formula::{Id, Query, Role, ones, signed};

/// The value of each term of a query.
pub type Values = Vec<u128>;

pub fn is_solution(query: &Query, values: &mut Values) -> bool {
    query.formula.evaluate(values);
    query.conditions().all(|condition| values[condition.index()] == 1)
}

pub fn exhaust(query: &Query) -> Option<Values> {
    let mut values = vec![0; query.formula.len()];
    let mut passes = |mut bits: u128| {
        for &(variable, _) in &query.variables {
            values[variable.index()] = bits & ones(query.formula.width(variable));
            bits >>= query.formula.width(variable);
        }
        is_solution(query, &mut values)
    };
    (0..1 << query.bits()).any(&mut passes).then_some(values)
}

/// Walks from `start`. Each step changes some variables, and is undone if it breaks more assumptions, since few
/// values meet a guard by chance. Gives a solution, or else how many steps met every assumption.
pub fn sample(query: &Query, start: Values, steps: usize) -> Result<Values, usize> {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let (mut current, mut broken, mut valid) = (start, usize::MAX, 0);
    for step in 0..steps {
        let mut values = current.clone();
        let changes = if step == 0 { 0 } else { random.random_range(1..=query.variables.len().max(1)) };
        for &(variable, _) in query.variables.choose_multiple(&mut random, changes) {
            values[variable.index()] = draw(query, variable, &values, &mut random);
        }
        if is_solution(query, &mut values) {
            return Ok(values);
        }
        let count = query.assumptions.iter().filter(|assumption| values[assumption.index()] == 0).count();
        valid += usize::from(count == 0);
        if count <= broken {
            (current, broken) = (values, count);
        }
    }
    Err(valid)
}

fn draw(query: &Query, variable: Id, values: &Values, random: &mut ChaCha8Rng) -> u128 {
    let (formula, width) = (&query.formula, query.formula.width(variable));
    if formula.role(variable) == Some(Role::Poison) {
        return random.random_ratio(1, 8).into();
    }
    let nudge = [0, 0, 1, u128::MAX][random.random_range(0..4)];
    let value = match random.random_range(0..8) {
        0 => query
            .variables
            .choose(random)
            .map_or(0, |&(other, _)| signed(formula.width(other), values[other.index()]) as u128)
            .wrapping_add(nudge),
        1 => formula
            .nodes()
            .nth(random.random_range(0..formula.len()))
            .map_or(0, |(id, _)| values[id.index()])
            .wrapping_add(nudge),
        _ => awkward(width, random),
    };
    value & ones(width)
}

/// Bits that are an edge case, as an integer or as a float, more often than not.
pub fn awkward(width: u32, random: &mut ChaCha8Rng) -> u128 {
    let (any, at) = (random.random::<u128>() & ones(width), random.random_range(0..width));
    let fraction = match width {
        16 => 10,
        32 => 23,
        64 => 52,
        _ => 0,
    };
    let (one, infinity) =
        (ones(width.saturating_sub(fraction + 2)) << fraction, ones(width - fraction - 1) << fraction);
    let value = match random.random_range(0..10) {
        0 => random.random_range(0..=width).into(),
        1 => (1 << at) + random.random_range(0..3_u128) - 1,
        2 => [0, 1, ones(width - 1), 1 << (width - 1), infinity, one][random.random_range(0..6)],
        3 | 4 => any >> at,
        5..=7 if fraction > 0 => {
            let scale = random.random_range(-8..=if random.clone().random() { 8 } else { 66_i128 }) << fraction;
            one.wrapping_add_signed(scale) | (any & ones(fraction)) >> at.min(fraction) << at.min(fraction)
        }
        _ => any,
    };
    [value, value, value.wrapping_neg(), value ^ 1 << (width - 1)][random.random_range(0..4)] & ones(width)
}
