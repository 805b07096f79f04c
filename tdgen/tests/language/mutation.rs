//! Descriptions with words exchanged for others have the properties that any input must.

use std::fs;

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::folder;
use crate::properties::{rounds, survives};

const ODD_WORDS: [&str; 10] =
    ["0", "i128", "v16384i1", "170141183460469231731687303715884105727", "[]", "()", "1.5", "\"\"", "é", "\0"];

fn tokens(text: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let chunks = text.split_inclusive(|c| !is_word(c));
    chunks
        .flat_map(|chunk| <[&str; 2]>::from(chunk.split_at(chunk.trim_end_matches(|c| !is_word(c)).len())))
        .filter(|it| !it.is_empty())
        .collect()
}

#[test]
fn mutated_descriptions_are_accepted_or_refused() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for name in ["language", "machines"] {
        let text = fs::read_to_string(folder().join(format!("accepted/{name}.tdl"))).unwrap();
        let original = tokens(&text);
        let words = original.iter().positions(|token| token.starts_with(char::is_alphanumeric)).collect_vec();
        for round in 0..rounds() {
            let mut mutated = original.clone();
            // Errors do not stop elaboration, so one run tries many faults. Most keep the syntax, to reach further.
            for _ in 0..1 + round % 30 {
                let (at, other) = (*words.choose(&mut random).unwrap(), *words.choose(&mut random).unwrap());
                match random.random_range(0..12) {
                    0 if round % 3 == 0 => mutated[at + 1] = original[other + 1],
                    1 if round % 3 == 0 => mutated[at + 1] = "",
                    2 | 3 => {
                        mutated[at] = ODD_WORDS[..if round % 3 == 0 { 10 } else { 8 }].choose(&mut random).unwrap()
                    }
                    _ => mutated[at] = original[words[(words.binary_search(&at).unwrap() + other % 20) % words.len()]],
                }
            }
            survives(mutated.concat().as_bytes());
        }
    }
}
