//! The C library's mathematical functions. They are the host's where Rust reaches them, so the last bit may differ
//! from another machine's.

use super::float;
use crate::model::Type;

/// A function for `f64`, and its namesake with an `f` for `f32`.
#[derive(Clone, Copy, Debug)]
pub enum CFunction {
    Unary(fn(f64) -> f64, fn(f32) -> f32),
    Binary(fn(f64, f64) -> f64, fn(f32, f32) -> f32),
}

impl CFunction {
    /// Takes the name of the `f64` function.
    pub fn named(name: &str) -> Option<CFunction> {
        use CFunction::{Binary, Unary};
        Some(match name {
            "exp" => Unary(f64::exp, f32::exp),
            "exp2" => Unary(f64::exp2, f32::exp2),
            "exp10" => Unary(libm::exp10, libm::exp10f),
            "expm1" => Unary(f64::exp_m1, f32::exp_m1),
            "log" => Unary(f64::ln, f32::ln),
            "log2" => Unary(f64::log2, f32::log2),
            "log10" => Unary(f64::log10, f32::log10),
            "log1p" => Unary(f64::ln_1p, f32::ln_1p),
            "cbrt" => Unary(f64::cbrt, f32::cbrt),
            "erf" => Unary(libm::erf, libm::erff),
            "erfc" => Unary(libm::erfc, libm::erfcf),
            "lgamma" => Unary(libm::lgamma, libm::lgammaf),
            "tgamma" => Unary(libm::tgamma, libm::tgammaf),
            "sin" => Unary(f64::sin, f32::sin),
            "cos" => Unary(f64::cos, f32::cos),
            "tan" => Unary(f64::tan, f32::tan),
            "asin" => Unary(f64::asin, f32::asin),
            "acos" => Unary(f64::acos, f32::acos),
            "atan" => Unary(f64::atan, f32::atan),
            "sinh" => Unary(f64::sinh, f32::sinh),
            "cosh" => Unary(f64::cosh, f32::cosh),
            "tanh" => Unary(f64::tanh, f32::tanh),
            "asinh" => Unary(libm::asinh, libm::asinhf),
            // Below 1 there is no value, but `libm` gives one for large negative numbers.
            "acosh" => {
                Unary(|a| libm::acosh(if a < 1.0 { 0.0 } else { a }), |a| libm::acoshf(if a < 1.0 { 0.0 } else { a }))
            }
            "atanh" => Unary(libm::atanh, libm::atanhf),
            "fabs" => Unary(f64::abs, f32::abs),
            "rint" | "nearbyint" => Unary(f64::round_ties_even, f32::round_ties_even),
            "pow" => Binary(f64::powf, f32::powf),
            "atan2" => Binary(f64::atan2, f32::atan2),
            "hypot" => Binary(f64::hypot, f32::hypot),
            "fmod" => Binary(libm::fmod, libm::fmodf),
            "remainder" => Binary(libm::remainder, libm::remainderf),
            "copysign" => Binary(f64::copysign, f32::copysign),
            _ => return None,
        })
    }

    pub fn arguments(self) -> usize {
        match self {
            CFunction::Unary(..) => 1,
            CFunction::Binary(..) => 2,
        }
    }

    /// On one lane of type `ty`. A unary function ignores `b`.
    pub fn apply(self, ty: Type, a: u128, b: u128) -> u128 {
        let double = |bits: u128| f64::from_bits(bits as u64);
        let single = |bits: u128| f32::from_bits(float::convert(ty, Type::F32, bits) as u32);
        let rounded = |number: f32| float::convert(Type::F32, ty, number.to_bits().into());
        match (self, ty.bits() == 64) {
            (CFunction::Unary(function, _), true) => function(double(a)).to_bits().into(),
            (CFunction::Binary(function, _), true) => function(double(a), double(b)).to_bits().into(),
            (CFunction::Unary(_, function), false) => rounded(function(single(a))),
            (CFunction::Binary(_, function), false) => rounded(function(single(a), single(b))),
        }
    }
}
