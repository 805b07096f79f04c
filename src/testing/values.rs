//! Seeded numbers that favour the edges at which arithmetic goes wrong, and when two floats count as equal.

use fastrand::Rng;
use tdgen::Description;
use tdgen::model::{Expr, Op, Statics, Type};
use tdgen::semantics::convert_float;

/// Needs at least one choice.
pub fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.u32(..choices.len() as u32) as usize].clone()
}

pub fn one_in(random: &mut Rng, count: u32) -> bool {
    random.u32(..count) == 0
}

/// The bits of one lane. A NaN is always quiet, since a signalling one may be treated as either.
pub fn lane(random: &mut Rng, ty: Type) -> u128 {
    if ty.is_float() { float(random, ty.lane()) } else { ty.unsigned(integer(random, ty.bits())) }
}

pub fn integer(random: &mut Rng, bits: u32) -> i128 {
    let power = |exponent: u32| 1_i128 << exponent;
    let signed = |random: &mut Rng, value: i128| if random.bool() { value.wrapping_neg() } else { value };
    match random.u8(..16) {
        0..=2 => pick(random, &[0, 1, -1, power(bits - 1), power(bits - 1).wrapping_sub(1)]),
        3 | 4 => random.i128(0..=i128::from(bits) + 1),
        5 => -random.i128(0..=i128::from(bits) + 1),
        // The ends of the range of a narrower type, or of this one.
        6 | 7 => {
            let width = pick(random, &[8, 16, 32, bits.div_ceil(2), bits]).min(bits).min(127);
            let end = power(width - u32::from(random.bool()));
            signed(random, end).wrapping_add(random.i128(-2..=1))
        }
        8 => {
            let bit = power(random.u32(..bits));
            signed(random, bit).wrapping_add(random.i128(-1..=1))
        }
        9 | 10 => random.i128(..) >> (128 - random.u32(1..=bits)),
        _ => random.i128(..),
    }
}

struct Format {
    fraction: u32,
    sign: u128,
    infinity: u128,
}

fn format(ty: Type) -> Format {
    let infinity = from_f64(ty, f64::INFINITY);
    Format { fraction: infinity.trailing_zeros(), sign: 1 << (ty.bits() - 1), infinity }
}

pub fn from_f64(ty: Type, number: f64) -> u128 {
    convert_float(Type::F64, ty.lane(), number.to_bits().into())
}

pub fn to_f64(ty: Type, bits: u128) -> f64 {
    f64::from_bits(convert_float(ty.lane(), Type::F64, bits) as u64)
}

fn float(random: &mut Rng, ty: Type) -> u128 {
    let Format { fraction, sign, infinity } = format(ty);
    let magnitude = match random.u8(..16) {
        0 | 1 => pick(random, &[0, 0, 1, (1 << fraction) - 1, 1 << fraction, infinity - 1, infinity, infinity + 1]),
        2..=4 => from_f64(ty, f64::from(random.u8(..20)) / 2.0),
        5 | 6 => {
            let any = random.i32(-30..70);
            let exponent = pick(random, &[-1, 7, 8, 15, 16, 23, 24, 31, 32, 52, 63, 64, any, any, any]);
            (from_f64(ty, 2.0_f64.powi(exponent)) + random.u128(..3)).saturating_sub(1)
        }
        7..=9 => random.u128(..sign),
        10 | 11 => from_f64(ty, random.f64() * 2.0_f64.powi(random.i32(-20..40))),
        _ => from_f64(ty, random.f64() * 4.0),
    };
    let quiet = if magnitude > infinity { 1 << (fraction - 1) } else { 0 };
    magnitude | quiet | if random.bool() { sign } else { 0 }
}

pub fn is_denormal(ty: Type, bits: u128) -> bool {
    ty.is_float() && {
        let Format { fraction, sign, .. } = format(ty);
        (1..1 << fraction).contains(&(bits & !sign))
    }
}

/// An op's tolerance at one choice of types and immediates.
#[derive(Clone, Copy, Default)]
pub struct Tolerance {
    pub ulps: Option<u32>,
    pub flushes: bool,
    pub operands_up_to: Option<u32>,
}

impl Tolerance {
    pub fn of(description: &Description, op: &Op, statics: &Statics) -> Tolerance {
        let number = |expr: &Option<Expr>| expr.as_ref()?.evaluate(description, statics)?.int()?.try_into().ok();
        let flushes = number(&op.tolerance.flushes).is_some_and(|truth| truth != 0);
        Tolerance { ulps: number(&op.tolerance.ulps), flushes, operands_up_to: op.tolerance.operands_up_to }
    }
}

/// Whether the machine may give the lane `given` where the meaning gives `meant`. Any NaN stands for any other.
pub fn agree(ty: Type, meant: u128, given: u128, tolerance: Tolerance) -> bool {
    if meant == given || !ty.is_float() {
        return meant == given;
    }
    let (exact, near) = (to_f64(ty, meant), to_f64(ty, given));
    if exact.is_nan() || near.is_nan() {
        return exact.is_nan() && near.is_nan();
    }
    let Format { fraction, sign, .. } = format(ty);
    let rank = |bits: u128| (bits & !sign) as i128 * if bits & sign == 0 { 1 } else { -1 };
    let is_within = |ulps: u32| match tolerance.operands_up_to {
        Some(_) if exact.abs() < 1.0 => (exact - near).abs() <= f64::from(ulps) / 2.0_f64.powi(fraction as i32),
        _ => rank(meant).abs_diff(rank(given)) <= ulps.into(),
    };
    tolerance.flushes && near == 0.0 && is_denormal(ty, meant) || tolerance.ulps.is_some_and(is_within)
}
