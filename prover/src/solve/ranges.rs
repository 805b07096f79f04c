//! Asks over the integers, range by range: factors by their signs, and an immediate by its highest and lowest one
//! where a shift depends on those. That takes every divisor of 64 bits in a few thousand cases.

use std::io;

use itertools::Itertools;

use super::integers::{Integers, Translation};
use super::z3::Reply;
use super::{Answer, Solver, simple_part};
use crate::formula::{Binary, Id, Query, Role, ones};

const MAX_CASES: usize = 30_000;
/// Of those, how many may go to z3.
const MAX_SCRIPTS: usize = 600;
/// Whether a search ends soon is partly luck, so one that does not is begun again in another way.
const BRANCHES_PER_CUT: [u32; 3] = [2, 3, 8];
const MAX_SIGNS: usize = 4;
/// The translation recurses through the terms.
const MAX_TERMS: usize = 20_000;

/// The signed numbers from `low` to `high` that have the same lowest bits as those two.
#[derive(Clone, Copy, Debug)]
pub struct Range {
    pub low: i128,
    pub high: i128,
    pub fixed_bits: u32,
}

type Case = Vec<(Id, Range)>;

impl Range {
    pub fn of_width(width: u32) -> Range {
        let high = ones(width - 1) as i128;
        Range { low: !high, high, fixed_bits: 0 }
    }

    /// By the sign, else at the powers of two, else by the next bit. Needs two numbers or more.
    pub fn split(self) -> Vec<Range> {
        let Range { low, high, fixed_bits } = self;
        if low < 0 && high >= 0 {
            return vec![Range { high: -1, ..self }, Range { low: 0, ..self }];
        }
        let powers = (0..127).flat_map(|at| [1 << at, -1 << at]).flat_map(|power: i128| [power, power + 1]);
        let starts = powers.filter(|&it| fixed_bits == 0 && low < it && it <= high).sorted().dedup().collect_vec();
        if !starts.is_empty() {
            let ends = starts.iter().map(|start| start - 1).chain([high]);
            return [low].iter().chain(&starts).zip(ends).map(|(&low, high)| Range { low, high, fixed_bits }).collect();
        }
        let step = 1 << fixed_bits;
        let half = |low: i128| Range { low, high: high - ((high - low) & step), fixed_bits: fixed_bits + 1 };
        vec![half(low), half(low + step)]
    }
}

impl Solver {
    pub(super) fn by_ranges(&self, query: &Query, budget: u64) -> io::Result<Answer> {
        if query.formula.len() > MAX_TERMS {
            return Ok(Answer::Unknown);
        }
        let integers = Integers::new(query);
        let mut is_impossible =
            !integers.has_reciprocals() && self.rules_out(query, &integers, vec![vec![]], budget)?;
        let factors = factors(query).into_iter().filter(|&it| integers.is_signed(it)).collect_vec();
        if !is_impossible && (1..=MAX_SIGNS).contains(&factors.len()) {
            let signs =
                |&it: &Id| Range::of_width(query.formula.width(it)).split().into_iter().map(move |sign| (it, sign));
            let mut cases = Vec::new();
            for case in factors.iter().map(signs).multi_cartesian_product() {
                if !integers.has_reciprocals() || self.may_have_signs(query, &case)? {
                    cases.push(case);
                }
            }
            is_impossible = self.rules_out(query, &integers, cases, budget)?;
        }
        Ok(if is_impossible { Answer::Impossible } else { Answer::Unknown })
    }

    /// One question here spares thousands of cases.
    fn may_have_signs(&self, query: &Query, case: &Case) -> io::Result<bool> {
        let mut formula = query.formula.clone();
        let has_sign = |(variable, range): &(Id, Range)| {
            let sign = formula.sign(*variable);
            formula.with(Binary::Eq, sign, (range.low < 0).into())
        };
        let signs = case.iter().map(has_sign).collect_vec();
        let signs = formula.all(signs);
        Ok(!self.is_plainly_impossible(&Query::new(&formula, signs, &simple_part(query)))?)
    }

    /// z3's newer solver for arithmetic can work for minutes on large coefficients without counting a step.
    fn is_unsatisfiable(&self, script: &str, budget: u64) -> io::Result<bool> {
        for ratio in BRANCHES_PER_CUT {
            let options = format!(":arith.solver 2 :arith.branch_cut_ratio {ratio} :random_seed {ratio}");
            match self.ask(script, &format!("(then simplify solve-eqs (using-params smt {options}))"), budget, &[])? {
                Reply::Unknown => {}
                reply => return Ok(matches!(reply, Reply::Unsat)),
            }
        }
        Ok(false)
    }

    fn rules_out(&self, query: &Query, integers: &Integers, mut cases: Vec<Case>, budget: u64) -> io::Result<bool> {
        // Many reciprocals are exact whatever the guards say, and the goal alone is far quicker to ask.
        let (mut scripts, mut conditions) = (0, if integers.has_reciprocals() { 1 } else { usize::MAX });
        for _ in 0..MAX_CASES {
            let Some(mut case) = cases.pop() else { return Ok(true) };
            match integers.translate(&case, conditions) {
                Translation::Impossible => {}
                Translation::Script(script) => {
                    scripts += 1;
                    if scripts > MAX_SCRIPTS || !self.is_unsatisfiable(&script, budget)? {
                        if std::mem::replace(&mut conditions, usize::MAX) == usize::MAX {
                            return Ok(false);
                        }
                        cases.push(case);
                    }
                }
                Translation::NeedsNarrower(variable) => {
                    let old = case.iter().position(|it| it.0 == variable).map(|at| case.remove(at).1);
                    let old = old.unwrap_or(Range::of_width(query.formula.width(variable)));
                    if old.low == old.high {
                        return Ok(false);
                    }
                    cases.extend(old.split().into_iter().map(|range| [&case[..], &[(variable, range)]].concat()));
                }
            }
        }
        Ok(false)
    }
}

/// The operands and immediates that are multiplied or divided by something that varies.
fn factors(query: &Query) -> Vec<Id> {
    let (formula, mut seen) = (&query.formula, Default::default());
    let terms =
        formula.nodes().filter(|&(id, _)| formula.is_nonlinear(id)).flat_map(|it| formula.cone(it.0, &mut seen));
    terms.filter(|&id| matches!(formula.role(id), Some(Role::Input | Role::Immediate))).collect()
}
