//! What holds of any input: it is accepted or refused with a place, and never panics, even in the generators.
//! `MUTATIONS=10000` in the environment makes a longer run.

use std::fs;

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rappel_tdgen::generate;

use crate::{compile_text, folder};

pub fn rounds() -> usize {
    std::env::var("MUTATIONS").map_or(20, |count| count.parse().unwrap())
}

/// Whether it is accepted.
pub fn survives(text: &[u8]) -> bool {
    let outcome = std::panic::catch_unwind(|| match compile_text(text) {
        Ok(description) => {
            let generated = [
                generate::irdl(&description),
                generate::rules(&description),
                generate::legalize(&description),
                generate::docs(&description),
            ];
            drop(generate::json(&description));
            generated.iter().all(|text| !text.is_empty())
        }
        Err(errors) => {
            assert!(
                errors.render(false).contains("┌─") || rappel_tdgen::authoring::decode(text).is_err(),
                "an error has no place:\n{errors}"
            );
            false
        }
    });
    outcome.unwrap_or_else(|_| panic!("on this input:\n{}", String::from_utf8_lossy(text)))
}

#[test]
fn damaged_files_are_accepted_or_refused() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let files = ["language", "machines"].map(|name| fs::read(folder().join(format!("accepted/{name}.tdl"))).unwrap());
    for round in 0..rounds() {
        let mut bytes = files[round % 2].clone();
        for _ in 0..1 + round % 3 {
            let (start, other) = (random.random_range(0..=bytes.len()), random.random_range(0..=bytes.len()));
            let end = bytes.len().min(start + random.random_range(0..200));
            match random.random_range(0..8) {
                0 => bytes.truncate(start),
                1 => bytes.insert(start, random.random()),
                2..5 => drop(bytes.drain(start..end)),
                _ => drop(bytes.splice(other..other, bytes[start..end].to_vec())),
            }
        }
        survives(&bytes);
    }
}

/// Each `$name` stands for one of the forms with that name. The first of each ends the recursion.
const GRAMMAR: &[(&str, &[&str])] = &[
    (
        "n",
        &[
            "1",
            "0",
            "-1",
            "7",
            "64",
            "128",
            "(1 << 126)",
            "bits(T)",
            "lanes(T)",
            "k",
            "($n $op $n)",
            "$f($n)",
            "signed($ty, $n)",
            "unsigned($ty, $n)",
            "size($ty)",
            "parts($ty)",
            "len($list)",
            "sum($list)",
            "$list[$n]",
            "(if $n $cmp $n then $n else $n)",
        ],
    ),
    ("op", &["+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^"]),
    ("cmp", &["<", "<=", "==", "!=", ">"]),
    ("f", &["log2", "count_ones", "trailing_zeros", "is_pow2", "-", "~"]),
    ("list", &["[0, 1]", "[]", "[$n, $n]", "($n..$n)", "[$n + i for i in 0..lanes(T)]", "($list + $list)"]),
    (
        "ty",
        &[
            "T",
            "T",
            "T",
            "i1",
            "i128",
            "v4f32",
            "ptr",
            "wider($ty)",
            "narrower($ty)",
            "element($ty)",
            "as_int($ty)",
            "with_lanes($ty, $n)",
            "with_bits($ty, $n)",
        ],
    ),
    ("set", &["int", "int", "i32 | v4i16", "i1 | i128", "v2i64", "any", "float"]),
    ("two", &["add", "sub", "mul", "and", "shl", "ashr", "udiv", "srem", "umin", "uadd_sat", "umulh"]),
    (
        "term",
        &[
            "a",
            "a",
            "$two($term, $term)",
            "$two($term, $term)",
            "$two($term, $n)",
            "ctlz($term)",
            "trunc(zext<$ty>($term))",
            "select(ult($term, $term), $term, $term)",
            "bitcast(bitcast<$ty>($term))",
            "shuffle($term, $term, $list)",
            "splat(extract($term, $n))",
            "insert($term, $n, $n)",
            "[extract($term, i) for i in 0..lanes(T)]",
        ],
    ),
    (
        "item",
        &[
            "def x#<T: $set>(a: T, k: imm<$n..=$n>) -> (d: T) { where $n $cmp $n; means $term; }",
            "def x#<T: $set>(a: T, k: imm) -> (d: T) : Idiom { means $two($term, k); }",
            "def x#<T: i32 | v4i16>(a: T, k: imm) -> (d: T) { means $term; asm \"x {$n}\"; }",
            "rule r#<T: $set>: $two(a: T, k: imm) => $term when $n $cmp $n;",
            "refine r#<T: $set>: $two($two(a: T, k: imm), $term) => $term when signed_low(a) $cmp $n;",
            "foreach k in [$n] { legalize $two { => $term when $n $cmp $n; } }",
            "bind \"toy.x\"(a: T, k: imm) => $term when $n $cmp $n;",
        ],
    ),
];

fn expand(form: &str, depth: u32, random: &mut ChaCha8Rng) -> String {
    let mut pieces = form.split('$');
    let first = pieces.next().unwrap().to_owned();
    pieces.fold(first, |text, piece| {
        let (name, rest) = piece.split_at(piece.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(piece.len()));
        let forms = GRAMMAR.iter().find(|rule| rule.0 == name).unwrap().1;
        let form = if depth == 0 { forms[0] } else { forms.choose(random).unwrap() };
        text + &expand(form, depth.saturating_sub(1), random) + rest
    })
}

/// Errors do not stop the checks, so a long description tries many items. Only short ones get as far as `derive`.
#[test]
fn generated_descriptions_are_accepted_or_refused() {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    let mut description = |round: usize| {
        let (count, depth) = if round.is_multiple_of(4) { (40, 5) } else { (1, 3) };
        let items = (0..count).map(|at| expand("$item", depth, &mut random).replace('#', &at.to_string())).join("\n");
        format!("dialect toy; import core;\n{items}")
    };
    let accepted = (0..rounds()).filter(|&round| survives(description(round).as_bytes())).count();
    assert!(accepted > 0 && accepted < rounds(), "{accepted} were accepted");
}
