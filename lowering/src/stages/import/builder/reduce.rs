//! Combines lanes. Float sums and products are chains in lane order, which is how upstream rounds them.

use tdgen::model::{CoreOp, Datum, Scalar, Type};

use super::Builder;
use crate::ir::Value;

/// The op that joins two values of a reduction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Combiner(pub CoreOp);

impl Combiner {
    /// By the name of upstream's combining kind.
    pub fn named(name: &str, ty: Type) -> Option<Combiner> {
        use CoreOp::*;
        Some(Combiner(match (name, ty.is_float()) {
            _ if !ty.is_float() && !ty.is_int() => return None,
            ("add", false) => Add,
            ("mul", false) => Mul,
            ("and", false) => And,
            ("or", false) => Or,
            ("xor", false) => Xor,
            ("minui", false) => Umin,
            ("maxui", false) => Umax,
            ("minsi", false) => Smin,
            ("maxsi", false) => Smax,
            ("add", true) => Fadd,
            ("mul", true) => Fmul,
            ("minimumf", true) => Fminimum,
            ("maximumf", true) => Fmaximum,
            ("minnumf", true) => Fminnum,
            ("maxnumf", true) => Fmaxnum,
            _ => return None,
        }))
    }

    /// Whether every order gives the same result.
    pub fn is_associative(self) -> bool {
        !matches!(self.0, CoreOp::Fadd | CoreOp::Fmul)
    }

    fn reduction(self) -> Option<CoreOp> {
        use CoreOp::*;
        [ReduceAdd, ReduceMul, ReduceAnd, ReduceOr, ReduceXor, ReduceUmin, ReduceUmax, ReduceSmin, ReduceSmax]
            .into_iter()
            .find(|reduction| reduction.reduced() == Some(self.0))
    }
}

impl Builder<'_> {
    /// Applies one of the `reduce_` ops.
    pub fn reduce(&mut self, reduction: CoreOp, value: Value) -> Value {
        let ty = self.ty(value);
        if ty.is_vector() { self.op(reduction, &[value], &[], ty.lane()) } else { value }
    }

    /// `start`, if there is one, joined with each lane in turn.
    pub fn combine_lanes(&mut self, combiner: Combiner, start: Option<Value>, value: Value) -> Value {
        let lanes = self.ty(value).lanes;
        let total = match combiner.reduction() {
            Some(reduction) => self.reduce(reduction, value),
            None if combiner.is_associative() => self.combine_halves(combiner, value),
            None => {
                // Upstream starts a sum from +0, which shows when every lane is -0.
                let zero = (combiner.0 == CoreOp::Fadd).then(|| self.constant(self.ty(value).lane(), Datum::Int(0)));
                let mut total = start.or(zero);
                for at in 0..lanes {
                    let lane = self.slice(value, at, 1);
                    total = Some(total.map_or(lane, |total| self.binary(combiner.0, total, lane)));
                }
                return total.unwrap_or(value);
            }
        };
        start.map_or(total, |start| self.binary(combiner.0, start, total))
    }

    /// For a minimum or maximum, so the halves of an odd vector may share its middle lane.
    fn combine_halves(&mut self, combiner: Combiner, mut value: Value) -> Value {
        while self.ty(value).is_vector() {
            let lanes = self.ty(value).lanes;
            let half = lanes.div_ceil(2);
            let (low, high) = (self.slice(value, 0, half), self.slice(value, lanes - half, half));
            value = self.binary(combiner.0, low, high);
        }
        value
    }

    /// `value`, with the lanes that `mask` turns off made such that they change nothing.
    pub fn neutralize(&mut self, combiner: Combiner, mask: Option<Value>, value: Value) -> Value {
        let Some(mask) = mask else { return value };
        let neutral = self.neutral(combiner, self.ty(value));
        self.select(mask, value, neutral)
    }

    fn neutral(&mut self, combiner: Combiner, ty: Type) -> Value {
        let sign = -1i128 << (ty.bits() - 1);
        let infinity = match ty.element {
            Scalar::F16 => 0x7c00,
            Scalar::BF16 => 0x7f80,
            Scalar::F32 => 0x7f80_0000,
            _ => 0x7ff0 << 48,
        };
        let bits = match combiner.0 {
            CoreOp::Mul | CoreOp::Fmul => return self.one(ty),
            CoreOp::And | CoreOp::Umin => -1,
            CoreOp::Smax | CoreOp::Fadd => sign,
            // As a float, this is a quiet NaN.
            CoreOp::Smin | CoreOp::Fminnum | CoreOp::Fmaxnum => !sign,
            CoreOp::Fminimum => infinity,
            CoreOp::Fmaximum => infinity | sign,
            _ => 0,
        };
        self.constant(ty, Datum::Int(bits))
    }
}
