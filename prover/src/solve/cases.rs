//! Takes immediates value by value, where the guards leave few: the amounts of a shift, or the powers of two.
//! Each case then folds to much less than the whole.

use std::io;

use itertools::Itertools;

use super::{Answer, Solver};
use crate::formula::{Binary, Id, Query, Role, Slicer, ones};

/// Of all the immediates together.
const MAX_CASES: usize = 20_000;
/// The greatest amount of a shift.
const SMALL: u128 = 128;

impl Solver {
    pub(super) fn by_cases(&self, query: &Query) -> io::Result<Answer> {
        let slicer = Slicer::new(&query.formula, &query.assumptions);
        let is_immediate = |id: &Id| query.formula.role(*id) == Some(Role::Immediate);
        let guards = slicer.assumptions.iter().filter(|(_, used)| used.iter().all(is_immediate)).collect_vec();
        let (mut split, mut count) = (Vec::new(), 1);
        for variable in query.variables.iter().map(|it| it.0).filter(is_immediate) {
            let own = guards.iter().filter(|(_, used)| *used == [variable]).map(|it| it.0).collect_vec();
            let all = guards.iter().map(|it| it.0).collect_vec();
            if let Some(values) = self.values_of(query, variable, &own, &all)? {
                count *= values.len();
                split.push((variable, values));
            }
            if count > MAX_CASES {
                return Ok(Answer::Unknown);
            }
        }
        if split.is_empty() { Ok(Answer::Unknown) } else { self.each_case(query, &split) }
    }

    /// Some values that are proved to include all that `guards` allow. `own` are the guards of this variable alone.
    fn values_of(&self, query: &Query, variable: Id, own: &[Id], guards: &[Id]) -> io::Result<Option<Vec<u128>>> {
        let (mut formula, width) = (query.formula.clone(), query.formula.width(variable));
        let allowed = formula.all(own.iter().copied());
        let test = Query::new(&formula, allowed, &[variable]);
        let mut values = vec![0; test.formula.len()];
        let mut is_allowed = |&value: &u128| {
            values[test.assumptions[0].index()] = value;
            test.formula.evaluate(&mut values);
            values[test.goal.index()] == 1
        };
        let is_small = formula.is_below(variable, SMALL + 1);
        let [is_power, is_above, is_below] = [0, 1, u128::MAX].map(|offset| {
            let (near, less) = (
                formula.with(Binary::Sub, variable, offset),
                formula.with(Binary::Sub, variable, offset.wrapping_add(1)),
            );
            let shared = formula.and(near, less);
            formula.with(Binary::Eq, shared, 0)
        });
        let is_near_power = formula.any([is_power, is_above, is_below]);
        let powers = (0..width).map(|at| 1_u128 << at).chain([0]).flat_map(|it| [it.wrapping_sub(1), it, it + 1]);
        for (is_listed, listed) in [(is_small, (0..=SMALL).collect_vec()), (is_near_power, powers.collect_vec())] {
            let is_another = formula.not(is_listed);
            if matches!(self.decide_plainly(&Query::new(&formula, is_another, guards))?, Answer::Impossible) {
                return Ok(Some(
                    listed.into_iter().map(|it| it & ones(width)).unique().filter(&mut is_allowed).collect(),
                ));
            }
        }
        Ok(None)
    }

    fn each_case(&self, query: &Query, split: &[(Id, Vec<u128>)]) -> io::Result<Answer> {
        for chosen in
            split.iter().map(|(variable, values)| values.iter().map(|&it| (*variable, it))).multi_cartesian_product()
        {
            let case = query.given(&chosen);
            match self.decide(&case)? {
                Answer::Impossible => {}
                Answer::Unknown => return Ok(Answer::Unknown),
                Answer::Found(found) => {
                    let mut values = case.in_source(&found, query.formula.len());
                    chosen.iter().for_each(|&(variable, value)| values[variable.index()] = value);
                    return Ok(Answer::Found(values));
                }
            }
        }
        Ok(Answer::Impossible)
    }
}
