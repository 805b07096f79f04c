//! The float primitives, on one lane's bits. They are computed in software, so no result depends on the host.

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round as Rounding};

use crate::model::{CoreOp, Scalar, Type};

/// Evaluates `$body` with `$format` naming the format of `$ty`'s lanes.
macro_rules! with_format {
    ($ty:expr, $format:ident => $body:expr) => {
        match $ty.element {
            Scalar::F16 => {
                type $format = Half;
                $body
            }
            Scalar::BF16 => {
                type $format = BFloat;
                $body
            }
            Scalar::F32 => {
                type $format = Single;
                $body
            }
            _ => {
                type $format = Double;
                $body
            }
        }
    };
}

pub fn is_nan(ty: Type, bits: u128) -> bool {
    ty.is_float() && with_format!(ty, F => F::from_bits(bits).is_nan())
}

/// Rounds once.
pub fn convert(from: Type, to: Type, bits: u128) -> u128 {
    with_format!(from, F => with_format!(to, T => {
        FloatConvert::<T>::convert(F::from_bits(bits), &mut false).value.to_bits()
    }))
}

pub fn from_integer(op: CoreOp, from: Type, to: Type, bits: u128) -> u128 {
    with_format!(to, F => match op {
        CoreOp::Sitofp => F::from_i128(from.signed(bits as i128)).value.to_bits(),
        _ => F::from_u128(bits).value.to_bits(),
    })
}

/// `None` is poison.
pub fn to_integer(op: CoreOp, from: Type, to: Type, bits: u128) -> Option<u128> {
    let number = f64::from_bits(convert(from, Type::F64, bits) as u64).trunc();
    let signed = matches!(op, CoreOp::Fptosi | CoreOp::FptosiSat);
    let magnitude_bits = to.bits() - u32::from(signed);
    let limit = f64::from_bits(u64::from(1023 + magnitude_bits) << 52);
    let greatest = u128::MAX.checked_shr(Type::MAX_BITS - magnitude_bits).unwrap_or(0);
    let (lowest, least) = if signed { (-limit, !greatest) } else { (0.0, 0) };
    match op {
        _ if (lowest..limit).contains(&number) => Some(if signed { number as i128 as u128 } else { number as u128 }),
        CoreOp::Fptosi | CoreOp::Fptoui => None,
        _ if number.is_nan() => Some(0),
        _ => Some(if number < 0.0 { least } else { greatest }),
    }
}

/// The ops whose operands all have the type `ty`. Those that an op does not take are ignored.
pub fn arithmetic(op: CoreOp, ty: Type, operands: [u128; 3]) -> Option<u128> {
    if op == CoreOp::Sqrt {
        return Some(square_root(ty, operands[0]));
    }
    with_format!(ty, F => compute(op, operands.map(F::from_bits)))
}

/// IEEE 754 fixes the host's result, and `f64` is precise enough that rounding it again to a narrower type is exact.
fn square_root(ty: Type, bits: u128) -> u128 {
    let root = f64::from_bits(convert(ty, Type::F64, bits) as u64).sqrt();
    convert(Type::F64, ty, if root.is_nan() { Double::NAN.to_bits() } else { root.to_bits().into() })
}

fn compute<F: Float>(op: CoreOp, [a, b, c]: [F; 3]) -> Option<u128> {
    use CoreOp::*;
    let integral = |round| a.round_to_integral(round).value;
    let a_is_less = || a < b || (a == b && a.is_negative());
    let result = match op {
        Fadd => (a + b).value,
        Fsub => (a - b).value,
        Fmul => (a * b).value,
        Fdiv => (a / b).value,
        Fma => a.mul_add(b, c).value,
        Floor => integral(Rounding::TowardNegative),
        Ceil => integral(Rounding::TowardPositive),
        Ftrunc => integral(Rounding::TowardZero),
        Round => integral(Rounding::NearestTiesToAway),
        Roundeven => integral(Rounding::NearestTiesToEven),
        Fminnum | Fmaxnum if a.is_nan() && !b.is_nan() => b,
        Fminnum | Fmaxnum if b.is_nan() && !a.is_nan() => a,
        Fminimum | Fmaximum | Fminnum | Fmaxnum if a.is_nan() || b.is_nan() => (a + b).value,
        Fminimum | Fminnum => [b, a][usize::from(a_is_less())],
        Fmaximum | Fmaxnum => [a, b][usize::from(a_is_less())],
        Feq => return Some((a == b).into()),
        Flt => return Some((a < b).into()),
        Fle => return Some((a <= b).into()),
        _ => return None,
    };
    Some(result.to_bits())
}
