//! Settles queries, by the cheapest means that will do: the cache, trying every value, or z3 over bit-vectors or
//! integers. A solution is believed only once evaluation confirms it.

mod bitvectors;
mod cache;
mod cases;
mod integers;
mod linear;
mod order;
mod picks;
mod polynomial;
mod ranges;
mod trials;
mod z3;

use std::io;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use itertools::Itertools;
pub use trials::Values;
#[cfg(test)]
pub use trials::{awkward, exhaust};

use self::cache::{Cache, key};
use self::z3::{Reply, Z3};
use crate::formula::{Binary, Id, Kind, Node, Query, ones};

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

/// When a query is taken value by value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Splits {
    Never,
    Later,
    /// It is a case already, so z3 has found the likes of it hard.
    AtOnce,
}

enum Way {
    /// With so many of z3's steps.
    Bits(u64),
    Trying,
    Order,
    Simple,
    Ranges,
    Cases,
    Picks,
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
        self.settle(query, Splits::Later)
    }

    /// Without taking its variables value by value.
    fn is_plainly_impossible(&self, query: &Query) -> io::Result<bool> {
        Ok(matches!(self.settle(query, Splits::Never)?, Answer::Impossible))
    }

    fn settle(&self, query: &Query, splits: Splits) -> io::Result<Answer> {
        if query.conditions().any(|condition| query.formula.value(condition) == Some(0)) {
            return Ok(Answer::Impossible);
        }
        let content = key((query.formula.nodes().collect_vec(), query.conditions().collect_vec()));
        if self.settled.contains(content) {
            return Ok(Answer::Impossible);
        }
        let answer =
            if can_exhaust(query, FEW_BITS) { by_trying(query) } else { self.recall_or_search(query, splits)? };
        if matches!(answer, Answer::Impossible) {
            self.settled.insert(content);
        }
        Ok(answer)
    }

    fn recall_or_search(&self, query: &Query, splits: Splits) -> io::Result<Answer> {
        let script = bitvectors::script(query);
        let (impossible, unknown) = (key(&script), key((&script, self.budget, env!("CARGO_PKG_VERSION"))));
        if self.stored.contains(impossible) {
            return Ok(Answer::Impossible);
        }
        if self.stored.contains(unknown) {
            return Ok(Answer::Unknown);
        }
        let answer = self.search(query, &script, splits)?;
        match answer {
            Answer::Impossible => self.stored.insert(impossible),
            Answer::Unknown => self.stored.insert(unknown),
            Answer::Found(_) => {}
        }
        Ok(answer)
    }

    fn search(&self, query: &Query, script: &str, splits: Splits) -> io::Result<Answer> {
        if let Ok(values) = trials::sample(query, vec![0; query.formula.len()], FIRST_TRIALS) {
            return Ok(Answer::Found(values));
        }
        use Way::*;
        let first = self.budget / FIRST_SHARE + 1;
        let ways: &[Way] = match () {
            _ if has_floats(query) => &[Order, Bits(first), Trying, Cases, Bits(self.budget)],
            _ if is_arithmetic(query) => &[Simple, Cases, Ranges, Bits(first), Trying, Bits(self.budget)],
            _ => &[Picks, Bits(first), Trying, Cases, Ranges, Bits(self.budget)],
        };
        let at_once = if splits == Splits::AtOnce { self.by_cases(query)? } else { Answer::Unknown };
        if !matches!(at_once, Answer::Unknown) {
            return Ok(at_once);
        }
        for way in ways {
            let answer = match *way {
                Bits(budget) => self.by_bits(query, script, budget)?,
                Trying if can_exhaust(query, SOME_BITS) => by_trying(query),
                Order => self.by_order(query, first)?,
                Simple => self.by_simple_part(query)?,
                Ranges => self.by_ranges(query, first)?,
                Cases if splits == Splits::Later => self.by_cases(query)?,
                Picks if splits != Splits::Never => self.by_picks(query)?,
                _ => Answer::Unknown,
            };
            if !matches!(answer, Answer::Unknown) {
                return Ok(answer);
            }
        }
        Ok(Answer::Unknown)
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

    /// A goal without products seldom needs the assumptions that have some.
    fn by_simple_part(&self, query: &Query) -> io::Result<Answer> {
        let (formula, simple) = (&query.formula, simple_part(query));
        let is_impossible = formula.nodes().any(|(id, _)| formula.is_nonlinear(id))
            && !formula.cone(query.goal, &mut Default::default()).into_iter().any(|id| formula.is_nonlinear(id))
            && self.is_plainly_impossible(&Query::new(formula, query.goal, &simple))?;
        Ok(if is_impossible { Answer::Impossible } else { Answer::Unknown })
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
    pub fn is_impossible_by_lemmas(&self, query: &Query) -> io::Result<bool> {
        let answer = if has_floats(query) { self.by_order(query, 50_000)? } else { self.by_ranges(query, 50_000)? };
        Ok(matches!(answer, Answer::Impossible))
    }
}

/// The conditions, and the parts of the goal, in which nothing is multiplied, divided or shifted by what varies.
fn simple_part(query: &Query) -> Vec<Id> {
    let (formula, mut is_simple) = (&query.formula, Vec::<bool>::new());
    for (id, node) in formula.nodes() {
        let is_hard = formula.is_nonlinear(id) || node.is_shift();
        is_simple.push(!is_hard && node.operands.iter().all(|it| is_simple[it.index()]));
    }
    query.conditions().flat_map(|it| formula.flatten(Binary::And, it)).filter(|it| is_simple[it.index()]).collect()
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
    let formula = &query.formula;
    let is_rounding = |node: &Node| {
        let low_bits = formula.value(node.operands[1]).map(|mask| !mask & ones(node.width));
        node.kind == Kind::Binary(And) && low_bits.is_some_and(|low| low & low.wrapping_add(1) == 0)
    };
    let uses = |ops: &[Binary], width: u32| {
        let is_listed = |node: &Node| node.width >= width && ops.iter().any(|&op| node.kind == Kind::Binary(op));
        formula.nodes().any(|(_, node)| is_listed(node) && !is_rounding(node))
    };
    uses(&[Mul, Umulh, Udiv, Urem], 5) || uses(&[Add, Sub], 32) && !uses(&[And, Or, Xor, Shl, Lshr, Ashr], 16)
}

fn can_exhaust(query: &Query, bits: u32) -> bool {
    query.bits() <= bits && !has(query, |kind| matches!(kind, Kind::Library(..)))
}

fn by_trying(query: &Query) -> Answer {
    trials::exhaust(query).map_or(Answer::Impossible, Answer::Found)
}
