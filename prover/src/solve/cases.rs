//! Takes immediates and the amounts of shifts value by value, where the guards leave few: small numbers, or the powers
//! of two. Each case then folds to much less than the whole.

use std::io;

use itertools::Itertools;

use super::{Answer, Solver, Splits, simple_part};
use crate::formula::{Binary, Formula, Id, Query, Role, ones};

/// Of all the variables together.
const MAX_CASES: usize = 20_000;
/// The greatest amount of a shift.
const SMALL: u128 = 128;

impl Solver {
    pub(super) fn by_cases(&self, query: &Query) -> io::Result<Answer> {
        let (formula, simple) = (&query.formula, simple_part(query));
        let shifts = formula.nodes().filter(|(_, node)| node.is_shift());
        let amounts = shifts.flat_map(|(_, node)| formula.variables_in(node.operands[1])).collect_vec();
        let is_input = |id: &Id| formula.role(*id) == Some(Role::Input);
        let is_wanted = |id: &Id| formula.role(*id) == Some(Role::Immediate) || is_input(id) && amounts.contains(id);
        let used = simple.iter().map(|&it| (it, formula.variables_in(it))).collect_vec();
        let mut splits = Vec::new();
        for variable in query.variables.iter().map(|it| it.0).filter(is_wanted) {
            let guards = used.iter().filter(|(_, used)| used.iter().all(|it| *it == variable || !is_input(it)));
            let values = self.values_of(query, variable, &guards.map(|it| it.0).collect_vec())?;
            splits.extend(values.map(|values| (variable, values)));
        }
        // Each case is split again if need be, and by then a guard may leave the next variable far fewer values.
        let count = splits.iter().fold(1_usize, |count, (_, values)| count.saturating_mul(values.len()));
        match splits.into_iter().min_by_key(|(_, values)| values.len()).filter(|_| count <= MAX_CASES) {
            Some((variable, values)) => self.each_case(query, variable, values),
            None => Ok(Answer::Unknown),
        }
    }

    /// Some values that are proved to include all that `guards` allow.
    fn values_of(&self, query: &Query, variable: Id, guards: &[Id]) -> io::Result<Option<Vec<u128>>> {
        let (mut formula, width) = (query.formula.clone(), query.formula.width(variable));
        let (negated, powers) = (formula.negate(variable), (0..width).map(|at| 1_u128 << at).chain([0]));
        let near_powers = powers.flat_map(|it| [it.wrapping_sub(1), it, it + 1]).collect_vec();
        let lists = [
            (formula.is_below(variable, SMALL + 1), (0..=SMALL).collect_vec()),
            (formula.is_below(negated, SMALL + 1), (0..=SMALL).map(u128::wrapping_neg).collect()),
            (is_near_power(&mut formula, variable), near_powers.clone()),
            (is_near_power(&mut formula, negated), near_powers.into_iter().map(u128::wrapping_neg).collect()),
        ];
        for (is_listed, listed) in lists {
            let is_another = formula.not(is_listed);
            if self.is_plainly_impossible(&Query::new(&formula, is_another, guards))? {
                let listed = listed.into_iter().map(|it| it & ones(width)).unique();
                return Ok(Some(allowed_values(query, variable, listed)));
            }
        }
        Ok(None)
    }

    fn each_case(&self, query: &Query, variable: Id, values: Vec<u128>) -> io::Result<Answer> {
        for value in values {
            let case = query.given(variable, value);
            match self.settle(&case, Splits::AtOnce)? {
                Answer::Impossible => {}
                Answer::Unknown => return Ok(Answer::Unknown),
                Answer::Found(found) => {
                    let mut values = case.in_source(&found, query.formula.len());
                    values[variable.index()] = value;
                    return Ok(Answer::Found(values));
                }
            }
        }
        Ok(Answer::Impossible)
    }
}

fn is_near_power(formula: &mut Formula, a: Id) -> Id {
    let each = [0, 1, u128::MAX].map(|offset| {
        let (near, less) = (formula.with(Binary::Sub, a, offset), formula.with(Binary::Sub, a, offset.wrapping_add(1)));
        let shared = formula.and(near, less);
        formula.with(Binary::Eq, shared, 0)
    });
    formula.any(each)
}

/// Those of the values that meet each assumption about this variable alone.
pub fn allowed_values(query: &Query, variable: Id, values: impl Iterator<Item = u128>) -> Vec<u128> {
    let own = query.assumptions.iter().copied().filter(|&it| query.formula.variables_in(it) == [variable]);
    let test = Query::new(&query.formula, variable, &own.collect_vec());
    let mut terms = vec![0; test.formula.len()];
    let is_allowed = |&value: &u128| {
        terms[test.goal.index()] = value;
        test.formula.evaluate(&mut terms);
        test.assumptions.iter().all(|it| terms[it.index()] == 1)
    };
    values.filter(is_allowed).collect()
}
