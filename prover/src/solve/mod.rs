//! Settles queries, by the cheapest means that will do: the cache, trying every value, or z3 over bit-vectors or
//! integers. A solution is believed only once evaluation confirms it.

mod bitvectors;
mod cache;
mod cases;
mod integers;
mod narrowing;
mod polynomial;
mod trials;
mod z3;

use std::io;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use itertools::Itertools;
pub use trials::Values;
#[cfg(test)]
pub use trials::awkward;

use self::cache::{Cache, key};
use self::z3::{Reply, Z3};
use crate::formula::{Binary, Kind, Query};

/// Up to this many bits, trying every value is quicker than asking; up to the second, than asking again.
const FEW_BITS: u32 = 9;
const SOME_BITS: u32 = 19;
/// The values that are tried before the solver is asked, and where it gives no answer.
const FIRST_TRIALS: usize = 24;
const TRIALS: usize = 3_000;
/// The first attempt gets this part of the budget.
const FIRST_SHARE: u64 = 10;

pub enum Answer {
    Impossible,
    Found(Values),
    Unknown,
}

pub struct Solver {
    budget: u64,
    /// By the terms of a query, for this run.
    settled: Cache,
    /// By the text of a query and what became of it, which mean the same to any build.
    stored: Cache,
    idle: Mutex<Vec<Z3>>,
}

impl Solver {
    pub fn new(budget: u64, cache: Option<&Path>) -> Solver {
        let stored = cache.map(Cache::in_file).unwrap_or_default();
        Solver { budget, settled: Cache::default(), stored, idle: Mutex::default() }
    }

    pub fn decide(&self, query: &Query) -> io::Result<Answer> {
        self.settle(query, true)
    }

    /// Without taking it apart into cases, or narrowing it.
    fn decide_plainly(&self, query: &Query) -> io::Result<Answer> {
        self.settle(query, false)
    }

    fn settle(&self, query: &Query, may_split: bool) -> io::Result<Answer> {
        if query.conditions().any(|condition| query.formula.value(condition) == Some(0)) {
            return Ok(Answer::Impossible);
        }
        let content = key((query.formula.nodes().collect_vec(), query.conditions().collect_vec()));
        if self.settled.contains(content) {
            return Ok(Answer::Impossible);
        }
        let answer =
            if can_exhaust(query, FEW_BITS) { exhaust(query) } else { self.recall_or_search(query, may_split)? };
        if matches!(answer, Answer::Impossible) {
            self.settled.insert(content);
        }
        Ok(answer)
    }

    fn recall_or_search(&self, query: &Query, may_split: bool) -> io::Result<Answer> {
        let script = bitvectors::script(query);
        let (impossible, unknown) = (key(&script), key((&script, self.budget, env!("CARGO_PKG_VERSION"))));
        if self.stored.contains(impossible) {
            return Ok(Answer::Impossible);
        }
        if self.stored.contains(unknown) {
            return Ok(Answer::Unknown);
        }
        let answer = self.search(query, &script, may_split)?;
        match answer {
            Answer::Impossible => self.stored.insert(impossible),
            Answer::Unknown => self.stored.insert(unknown),
            Answer::Found(_) => {}
        }
        Ok(answer)
    }

    fn search(&self, query: &Query, script: &str, may_split: bool) -> io::Result<Answer> {
        if let Ok(values) = trials::sample(query, vec![0; query.formula.len()], FIRST_TRIALS) {
            return Ok(Answer::Found(values));
        }
        let first = self.budget / FIRST_SHARE + 1;
        let by_bits = |budget| self.by_bits(query, script, budget);
        let by_integers = || if has_floats(query) { Ok(Answer::Unknown) } else { self.by_integers(query, first) };
        let by_trying = || Ok(if can_exhaust(query, SOME_BITS) { exhaust(query) } else { Answer::Unknown });
        let by_cases = || if may_split { self.by_cases(query) } else { Ok(Answer::Unknown) };
        let by_narrowing = || if may_split { self.by_narrowing(query) } else { Ok(Answer::Unknown) };
        let ways: &[&dyn Fn() -> io::Result<Answer>] = match is_arithmetic(query) {
            true => &[&by_cases, &by_narrowing, &by_integers, &|| by_bits(first), &by_trying, &|| by_bits(self.budget)],
            false => &[&|| by_bits(first), &by_trying, &by_cases, &by_integers, &|| by_bits(self.budget)],
        };
        ways.iter()
            .map(|way| way())
            .find(|answer| !matches!(answer, Ok(Answer::Unknown)))
            .unwrap_or(Ok(Answer::Unknown))
    }

    fn ask(&self, script: &str, tactic: &str, budget: u64, names: &[String]) -> io::Result<Reply> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let mut z3 = idle().pop().unwrap_or_default();
        let reply = z3.check(script, tactic, budget, names);
        idle().push(z3);
        reply
    }

    fn by_bits(&self, query: &Query, script: &str, budget: u64) -> io::Result<Answer> {
        let names = query.variables.iter().map(|&(variable, _)| bitvectors::name(variable)).collect_vec();
        let tactic = if has_floats(query) { "qffpbv" } else { "qfbv" };
        Ok(match self.ask(script, tactic, budget, &names)? {
            Reply::Unsat => Answer::Impossible,
            Reply::Unknown => Answer::Unknown,
            Reply::Sat(found) => {
                let mut values = vec![0; query.formula.len()];
                query.variables.iter().zip(found).for_each(|(&(variable, _), value)| values[variable.index()] = value);
                if trials::is_solution(query, &mut values) { Answer::Found(values) } else { Answer::Unknown }
            }
        })
    }

    fn by_integers(&self, query: &Query, budget: u64) -> io::Result<Answer> {
        let reply = self.ask(&integers::script(query), "(then simplify solve-eqs smt)", budget, &[])?;
        Ok(if matches!(reply, Reply::Unsat) { Answer::Impossible } else { Answer::Unknown })
    }

    /// Tries many values that meet the assumptions. `Err` says whether there were any.
    pub fn test(&self, query: &Query) -> io::Result<Result<Values, bool>> {
        let mut start = vec![0; query.formula.len()];
        if matches!(trials::sample(query, start.clone(), FIRST_TRIALS * 4), Err(0)) {
            let assumed = Query::of_assumptions(&query.formula, &query.assumptions);
            if let Answer::Found(found) = self.decide(&assumed)? {
                start = assumed.in_source(&found, start.len());
            }
        }
        Ok(trials::sample(query, start, TRIALS).map_err(|valid| valid > 0))
    }

    #[cfg(test)]
    pub fn is_impossible_by_bits(&self, query: &Query) -> io::Result<bool> {
        Ok(matches!(self.by_bits(query, &bitvectors::script(query), self.budget)?, Answer::Impossible))
    }

    #[cfg(test)]
    pub fn is_impossible_by_integers(&self, query: &Query) -> io::Result<bool> {
        Ok(matches!(self.by_integers(query, 50_000)?, Answer::Impossible))
    }
}

fn has(query: &Query, test: impl Fn(&Kind) -> bool) -> bool {
    query.formula.nodes().any(|(_, node)| test(&node.kind))
}

fn has_floats(query: &Query) -> bool {
    has(query, |kind| matches!(kind, Kind::Float(..)))
}

/// Whether integers suit it better than bits: it multiplies, or it adds wide numbers and does no logic on them.
fn is_arithmetic(query: &Query) -> bool {
    use Binary::*;
    let uses = |ops: &[Binary], width: u32| {
        query
            .formula
            .nodes()
            .any(|(_, node)| node.width >= width && ops.iter().any(|&op| node.kind == Kind::Binary(op)))
    };
    uses(&[Mul, Umulh, Udiv, Urem], 5) || uses(&[Add, Sub], 32) && !uses(&[And, Or, Xor, Shl, Lshr, Ashr], 16)
}

fn can_exhaust(query: &Query, bits: u32) -> bool {
    query.bits() <= bits && !has(query, |kind| matches!(kind, Kind::Library(..)))
}

fn exhaust(query: &Query) -> Answer {
    trials::exhaust(query).map_or(Answer::Impossible, Answer::Found)
}
