//! Holds the ways that split a query or lean on lemmas against trying every value, at widths that allow it.

use itertools::iproduct;

use crate::formula::{Binary, Formula, Query, Role};
use crate::solve::{Solver, exhaust};

const WIDTH: u32 = 7;

/// Can a quotient differ from a product with a reciprocal of `WIDTH + log2(k) + extra` bits, where a guard bounds the
/// error by `slack` times the power of two?
fn by_reciprocal(is_signed: bool, extra: i8, slack: u128) -> Query {
    let mut formula = Formula::default();
    let (a, k) = (formula.variable(WIDTH, Role::Input), formula.variable(WIDTH, Role::Immediate));
    let (wide, divisor, one) = (formula.resized(a, 32, is_signed), formula.signed_at(k, 32), formula.constant(32, 1));
    let (zeros, top) = (formula.count_zeros(k, true), formula.constant(8, (2 * WIDTH as i8 - 1 + extra) as u128));
    let shift = formula.binary(Binary::Sub, top, zeros);
    let shift = formula.unsigned_at(shift, 32);
    let power = formula.binary(Binary::Shl, one, shift);
    let below = formula.binary(Binary::Udiv, power, divisor);
    let factor = formula.with(Binary::Add, below, 1);
    let (product, sign) = (formula.binary(Binary::Mul, wide, factor), formula.sign(wide));
    let (rounded, back) = (formula.binary(Binary::Ashr, product, shift), formula.unsigned_at(sign, 32));
    let (found, size) = (formula.binary(Binary::Add, rounded, back), formula.negated_if(sign, wide));
    let quotient = formula.binary(Binary::Udiv, size, divisor);
    let wanted = formula.negated_if(sign, quotient);
    let above = formula.binary(Binary::Mul, factor, divisor);
    let excess = formula.binary(Binary::Sub, above, power);
    let (error, bound) = (formula.binary(Binary::Mul, excess, size), formula.with(Binary::Mul, power, slack));
    let guards = [formula.binary(Binary::Slt, one, divisor), formula.binary(Binary::Ult, error, bound)];
    let goal = formula.differ(found, wanted);
    Query::new(&formula, goal, &guards)
}

#[test]
fn a_reciprocal_is_proved_exact_just_where_it_is() {
    let solver = Solver::new(1_000_000, None);
    for (is_signed, extra, slack) in iproduct!([false, true], -2..=1, [1, 2, 1000]) {
        let query = by_reciprocal(is_signed, extra, slack);
        let (is_exact, is_proved) = (exhaust(&query).is_none(), solver.is_impossible_by_lemmas(&query).unwrap());
        assert!(is_exact || !is_proved, "a wrong one is proved: {is_signed}, {extra}, {slack}");
        assert!(is_proved || slack > 1 && extra < 1, "a right one is not proved: {is_signed}, {extra}, {slack}");
    }
}
