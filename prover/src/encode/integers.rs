//! The integers of a description's expressions, when they depend on an immediate or a fact.
//!
//! They have 128 bits, and an overflow has no value. Each is kept in only the bits that its bounds need.

use tdgen::model::{Builtin, Type};

use super::{Encoder, Outcome, Stop};
use crate::formula::{Binary, Formula, Id, ones, signed};

#[derive(Clone, Copy, Debug)]
pub struct Int {
    /// Read as signed.
    pub bits: Id,
    pub low: i128,
    pub high: i128,
}

fn width_of(low: i128, high: i128) -> u32 {
    129 - ((low ^ low >> 127) | (high ^ high >> 127)).leading_zeros()
}

impl Int {
    pub fn constant(formula: &mut Formula, value: i128) -> Int {
        Int { bits: formula.constant(width_of(value, value), value as u128), low: value, high: value }
    }

    pub fn signed(formula: &Formula, bits: Id) -> Int {
        let high = ones(formula.width(bits) - 1) as i128;
        Int { bits, low: !high, high }
    }

    /// Needs fewer than 128 bits.
    pub fn unsigned(formula: &mut Formula, bits: Id) -> Int {
        let width = formula.width(bits);
        Int { bits: formula.unsigned_at(bits, width + 1), low: 0, high: ones(width) as i128 }
    }

    /// Of bits that are known to lie within these bounds.
    pub fn within(formula: &mut Formula, bits: Id, low: i128, high: i128) -> Int {
        match formula.value(bits) {
            Some(value) => Int::constant(formula, signed(formula.width(bits), value)),
            None if low >= 0 && high > 0 => {
                let digits = formula.signed_at(bits, width_of(low, high) - 1);
                Int { low, high, ..Int::unsigned(formula, digits) }
            }
            None => Int { bits: formula.signed_at(bits, width_of(low, high)), low, high },
        }
    }

    pub fn choose(formula: &mut Formula, condition: Id, yes: Int, no: Int) -> Int {
        if yes.low.min(no.low) == 0 && yes.high.max(no.high) == 1 {
            let (yes, no) = (yes.is_true(formula), no.is_true(formula));
            let truth = formula.choose(condition, yes, no);
            return Int::unsigned(formula, truth);
        }
        let (a, b) = yes.beside(formula, no, 1);
        let bits = formula.choose(condition, a, b);
        Int::within(formula, bits, yes.low.min(no.low), yes.high.max(no.high))
    }

    pub fn known(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    /// Both in one width, of at least `width`.
    fn beside(self, formula: &mut Formula, other: Int, width: u32) -> (Id, Id) {
        let width = width.max(formula.width(self.bits)).max(formula.width(other.bits));
        (formula.signed_at(self.bits, width), formula.signed_at(other.bits, width))
    }

    pub fn equals(self, formula: &mut Formula, other: Int) -> Id {
        let (a, b) = self.beside(formula, other, 1);
        if self.high < other.low || other.high < self.low {
            formula.truth(false)
        } else {
            formula.binary(Binary::Eq, a, b)
        }
    }

    pub fn is(self, formula: &mut Formula, value: i128) -> Id {
        let value = Int::constant(formula, value);
        self.equals(formula, value)
    }

    pub fn is_true(self, formula: &mut Formula) -> Id {
        let is_zero = if self.low >= 0 && self.high == 1 {
            let bit = formula.extract(self.bits, 0, 1);
            formula.not(bit)
        } else {
            self.is(formula, 0)
        };
        formula.not(is_zero)
    }

    pub fn is_less(self, formula: &mut Formula, other: Int) -> Id {
        let (a, b) = self.beside(formula, other, 1);
        match self.high < other.low || self.low >= other.high {
            true => formula.truth(self.high < other.low),
            false => formula.binary(Binary::Slt, a, b),
        }
    }

    pub fn is_at_most(self, formula: &mut Formula, other: Int) -> Id {
        let is_greater = other.is_less(formula, self);
        formula.not(is_greater)
    }

    pub fn is_between(self, formula: &mut Formula, low: i128, high: i128) -> Id {
        let (low, high) = (Int::constant(formula, low), Int::constant(formula, high));
        let (above, below) = (low.is_at_most(formula, self), self.is_at_most(formula, high));
        formula.and(above, below)
    }
}

impl Encoder<'_> {
    /// The same integer, which has a value only within these bounds.
    pub(super) fn confined(&mut self, a: Int, low: i128, high: i128) -> Outcome<Int> {
        let fits = a.is_between(&mut self.formula, low, high);
        self.require(fits)?;
        let (low, high) = (a.low.max(low), a.high.min(high));
        if low > high { Err(Stop::NoValue) } else { Ok(Int::within(&mut self.formula, a.bits, low, high)) }
    }

    pub(super) fn on_two_integers(&mut self, builtin: Builtin, a: Int, b: Int) -> Outcome<Int> {
        use Builtin::*;
        let formula = &mut self.formula;
        let truth = match builtin {
            Add => return self.exact(Binary::Add, a, b, i128::checked_add),
            Subtract => return self.exact(Binary::Sub, a, b, i128::checked_sub),
            Multiply => return self.exact(Binary::Mul, a, b, i128::checked_mul),
            Divide | Remainder => return self.euclidean(builtin, a, b),
            ShiftLeft | ShiftRight => {
                let amount = self.confined(b, 0, 127)?;
                return match builtin {
                    ShiftLeft => self.exact(Binary::Shl, a, amount, |a, b| Some(a << b).filter(|it| it >> b == a)),
                    _ => self.exact(Binary::Ashr, a, amount, |a, b| Some(a >> b)),
                };
            }
            And => return Ok(logic(formula, Binary::And, a, b)),
            Or => return Ok(logic(formula, Binary::Or, a, b)),
            Xor => return Ok(logic(formula, Binary::Xor, a, b)),
            Min | Max => {
                let is_less = a.is_less(formula, b);
                let (chosen, pick): (Int, fn(i128, i128) -> i128) = match builtin {
                    Min => (Int::choose(formula, is_less, a, b), i128::min),
                    _ => (Int::choose(formula, is_less, b, a), i128::max),
                };
                return Ok(Int::within(formula, chosen.bits, pick(a.low, b.low), pick(a.high, b.high)));
            }
            Less => a.is_less(formula, b),
            LessOrEqual => a.is_at_most(formula, b),
            Greater => b.is_less(formula, a),
            GreaterOrEqual => b.is_at_most(formula, a),
            _ => return Err(Stop::NeedsValues),
        };
        Ok(Int::unsigned(formula, truth))
    }

    /// An operation whose extremes lie at those of its operands.
    fn exact(&mut self, op: Binary, a: Int, b: Int, checked: fn(i128, i128) -> Option<i128>) -> Outcome<Int> {
        let formula = &mut self.formula;
        let corners = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)].map(|(a, b)| checked(a, b));
        let bounds = corners.into_iter().try_fold((i128::MAX, i128::MIN), |(low, high), corner| {
            corner.map(|corner| (low.min(corner), high.max(corner)))
        });
        let (low, high) = bounds.unwrap_or((i128::MIN, i128::MAX));
        let (a, b) = a.beside(formula, b, width_of(low, high));
        let bits = formula.binary(op, a, b);
        if bounds.is_none() {
            let fits = has_not_overflowed(formula, op, a, b, bits);
            self.require(fits)?;
        }
        Ok(Int::within(&mut self.formula, bits, low, high))
    }

    fn euclidean(&mut self, builtin: Builtin, a: Int, b: Int) -> Outcome<Int> {
        let has_divisor = b.is_true(&mut self.formula);
        self.require(has_divisor)?;
        let formula = &mut self.formula;
        let (least, minus_one) = (a.is(formula, i128::MIN), b.is(formula, -1));
        let overflows = formula.and(least, minus_one);
        let fits = formula.not(overflows);
        self.require(fits)?;

        // A negative dividend is `~n`. With n = q * |b| + r, that is ~q * |b| + (|b| + ~r).
        let formula = &mut self.formula;
        let (dividend, divisor) = a.beside(formula, b, (formula.width(a.bits) + 1).min(128));
        let zero = Int::constant(formula, 0);
        let (is_negative, by_negative) = (a.is_less(formula, zero), b.is_less(formula, zero));
        let flip = formula.signed_at(is_negative, formula.width(dividend));
        let (natural, magnitude) =
            (formula.binary(Binary::Xor, dividend, flip), formula.negated_if(by_negative, divisor));
        let most = |it: Int| it.low.saturating_abs().max(it.high.saturating_abs());
        let unsigned =
            formula.binary(if builtin == Builtin::Divide { Binary::Udiv } else { Binary::Urem }, natural, magnitude);
        let flipped = formula.binary(Binary::Xor, unsigned, flip);
        if builtin == Builtin::Remainder {
            let lift = formula.and(magnitude, flip);
            let bits = formula.binary(Binary::Add, flipped, lift);
            return Ok(Int::within(formula, bits, 0, most(b) - i128::from(b.low != i128::MIN)));
        }
        let bits = formula.negated_if(by_negative, flipped);
        Ok(Int::within(formula, bits, if a.low >= 0 && b.low >= 0 { 0 } else { !most(a) }, most(a)))
    }

    pub(super) fn on_integer(&mut self, builtin: Builtin, a: Int) -> Outcome<Int> {
        let a = if builtin == Builtin::Log2 { self.confined(a, 1, i128::MAX)? } else { a };
        let formula = &mut self.formula;
        let width = formula.width(a.bits);
        let (count, most) = match builtin {
            Builtin::IsPow2 => {
                let (below, is_positive) = (formula.with(Binary::Sub, a.bits, 1), a.is_between(formula, 1, i128::MAX));
                let shared = formula.and(a.bits, below);
                let is_alone = formula.with(Binary::Eq, shared, 0);
                (formula.and(is_positive, is_alone), 1)
            }
            Builtin::Log2 => {
                let (top, zeros) = (formula.constant(8, (width - 1).into()), formula.count_zeros(a.bits, true));
                (formula.binary(Binary::Sub, top, zeros), width - 2)
            }
            Builtin::CountOnes => {
                let (count, sign) = (formula.count_ones(a.bits), formula.sign(a.bits));
                let with_extension = formula.with(Binary::Add, count, (128 - width).into());
                (formula.choose(sign, with_extension, count), 128)
            }
            Builtin::TrailingZeros => {
                let (count, all, is_zero) =
                    (formula.count_zeros(a.bits, false), formula.constant(8, 128), a.is(formula, 0));
                (formula.choose(is_zero, all, count), 128)
            }
            _ => return Err(Stop::NeedsValues),
        };
        let bits = formula.unsigned_at(count, 9);
        Ok(Int::within(formula, bits, 0, most.into()))
    }

    /// `signed(T, a)` or `unsigned(T, a)`.
    pub(super) fn in_lane(&mut self, builtin: Builtin, ty: Type, a: Int) -> Outcome<Int> {
        let bits = self.formula.signed_at(a.bits, ty.bits().max(1));
        match builtin {
            Builtin::Signed => Ok(Int::signed(&self.formula, bits)),
            Builtin::Unsigned if ty.bits() == Type::MAX_BITS => self.confined(a, 0, i128::MAX),
            Builtin::Unsigned => Ok(Int::unsigned(&mut self.formula, bits)),
            _ => Err(Stop::NeedsValues),
        }
    }
}

fn logic(formula: &mut Formula, op: Binary, a: Int, b: Int) -> Int {
    let (x, y) = a.beside(formula, b, 1);
    let bits = formula.binary(op, x, y);
    let any = Int::signed(formula, bits);
    let (low, high) = match [a, b].into_iter().filter(|it| it.low >= 0).map(|it| it.high).min() {
        Some(high) if op == Binary::And => (0, high),
        _ if a.low >= 0 && b.low >= 0 => (0, any.high),
        _ => (any.low, any.high),
    };
    Int::within(formula, bits, low, high)
}

fn has_not_overflowed(formula: &mut Formula, op: Binary, a: Id, b: Id, result: Id) -> Id {
    let (found, wanted) = match op {
        Binary::Shl => (formula.binary(Binary::Ashr, result, b), a),
        Binary::Mul => (formula.high_product(a, b, true), formula.with(Binary::Ashr, result, 127)),
        Binary::Add => (formula.binary(Binary::Slt, result, a), formula.sign(b)),
        _ => (formula.binary(Binary::Slt, a, result), formula.sign(b)),
    };
    formula.binary(Binary::Eq, found, wanted)
}
