//! Floats and conversions. No integer comes to depend on the bits of a NaN, or on what the target leaves open.

use tdgen::model::{CoreOp, Scalar, Type};

use super::{Value, Writer, name};
use crate::testing::values::from_f64;

/// Each with the op of `core` that a target may only approximate.
const OPS: [(&str, usize, CoreOp); 17] = [
    ("addf", 2, CoreOp::Fadd),
    ("subf", 2, CoreOp::Fsub),
    ("mulf", 2, CoreOp::Fmul),
    ("divf", 2, CoreOp::Fdiv),
    ("minimumf", 2, CoreOp::Fminimum),
    ("maximumf", 2, CoreOp::Fmaximum),
    ("minnumf", 2, CoreOp::Fminnum),
    ("maxnumf", 2, CoreOp::Fmaxnum),
    ("math.fma", 3, CoreOp::Fma),
    ("math.sqrt", 1, CoreOp::Sqrt),
    ("math.floor", 1, CoreOp::Floor),
    ("math.ceil", 1, CoreOp::Ceil),
    ("math.trunc", 1, CoreOp::Ftrunc),
    ("math.round", 1, CoreOp::Round),
    ("math.roundeven", 1, CoreOp::Roundeven),
    ("math.absf", 1, CoreOp::And),
    ("negf", 1, CoreOp::Xor),
];

impl Writer<'_> {
    pub(super) fn float(&mut self) -> Value {
        let ty = self.float_type();
        let (a, b) = (self.signed_operand(ty), self.second(ty));
        let result = match self.random.u8(..12) {
            0 => {
                let sign = self.without_nan(&b);
                self.op("math.copysign", &[&a, &sign])
            }
            1 => {
                let predicate = self.word("olt ole ogt oge ult ugt");
                let holds = if self.one_in(2) { self.compare(predicate, &a, &b) } else { self.condition(ty.lanes) };
                self.select(&holds, &a, &b)
            }
            2 => {
                let (product, c, op) = (self.op("mulf", &[&a, &b]), self.signed_operand(ty), self.word("addf subf"));
                let product = self.tidy(product);
                self.op(op, &[&c, &product])
            }
            _ => self.float_op(a, b),
        };
        self.tidy(result)
    }

    fn float_op(&mut self, a: Value, b: Value) -> Value {
        let (op, count, core) = self.pick(&OPS);
        let mut operands = vec![a, b];
        operands.extend((count == 3).then(|| self.signed_operand(operands[0].ty)));
        let operands: Vec<&Value> = operands.iter().take(count).collect();
        match (self.latitude.inexact.contains(&core), core) {
            (false, _) => self.op(op, &operands),
            // Only the sign of a zero is open.
            (true, CoreOp::Fminnum | CoreOp::Fmaxnum) => {
                let either = self.op(op, &operands);
                self.with_constant("addf", &either, 0)
            }
            (true, _) => self.op("mulf", &[operands[0], operands[count - 1]]),
        }
    }

    /// Instructions absorb a change of sign.
    fn signed_operand(&mut self, ty: Type) -> Value {
        let value = self.operand(ty);
        match self.random.u8(..8) {
            0 => self.op("negf", &[&value]),
            1 => self.op("math.absf", &[&value]),
            _ => value,
        }
    }

    fn number(&mut self, ty: Type, number: f64) -> Value {
        self.constant(ty, from_f64(ty, number) as i128)
    }

    pub(super) fn without_nan(&mut self, value: &Value) -> Value {
        let (is_nan, one) = (self.compare("uno", value, value), self.number(value.ty, 1.0));
        self.select(&is_nan, &one, value)
    }

    /// Where denormals may count as zero, makes anything near them zero.
    pub(super) fn tidy(&mut self, value: Value) -> Value {
        if !value.ty.is_float() || !self.latitude.flushes {
            return value;
        }
        let least = 2.0_f64.powi(if value.ty.element == Scalar::F16 { -13 } else { -100 });
        let (size, least) = (self.op("math.absf", &[&value]), self.number(value.ty, least));
        let (is_tiny, zero) = (self.compare("olt", &size, &least), self.constant(value.ty, 0));
        self.select(&is_tiny, &zero, &value)
    }

    pub(super) fn conversion(&mut self) -> Value {
        let (from, to) = (self.any_type(), self.any_type());
        let lanes = from.lanes.min(to.lanes);
        let value = self.operand(from.with_lanes(lanes));
        match self.random.u8(..8) {
            0 if from.is_float() => {
                let plain = self.without_nan(&value);
                self.cast("arith.bitcast", &plain, value.ty.as_int())
            }
            0 if from.is_int() && to.is_float() => {
                let bits = self.resize(&value, to.bits(), false);
                let real = self.cast("arith.bitcast", &bits, to.with_lanes(lanes));
                let real = self.without_nan(&real);
                self.tidy(real)
            }
            _ => self.convert(&value, to.with_lanes(lanes)),
        }
    }

    /// To any type with as many lanes.
    pub(super) fn convert(&mut self, value: &Value, to: Type) -> Value {
        let (from, is_signed) = (value.ty, self.one_in(2));
        match (from.is_float(), to.is_float()) {
            _ if from == to => value.clone(),
            (false, false) => self.resize(value, to.bits(), is_signed),
            (false, true) => self.cast(if is_signed { "arith.sitofp" } else { "arith.uitofp" }, value, to),
            (true, false) => self.whole(value, to, is_signed),
            _ if from.bits() < to.bits() => self.cast("arith.extf", value, to),
            _ => {
                let single = to.with_element(Scalar::F32);
                let wide =
                    if from.bits() == to.bits() { self.cast("arith.extf", value, single) } else { value.clone() };
                let narrow = self.cast("arith.truncf", &wide, to);
                self.tidy(narrow)
            }
        }
    }

    /// A number that does not fit becomes zero first.
    fn whole(&mut self, value: &Value, to: Type, is_signed: bool) -> Value {
        let size = self.op("math.absf", &[value]);
        let limit = self.number(value.ty, 2.0_f64.powi((to.bits() - u32::from(is_signed)) as i32));
        let (fits, zero) = (self.compare("olt", &size, &limit), self.constant(value.ty, 0));
        let safe = self.select(&fits, if is_signed { value } else { &size }, &zero);
        let op = if is_signed { "fptosi" } else { "fptoui" };
        self.define(to, format_args!("arith.{op} {safe} : {} to {}", name(value.ty), name(to)))
    }
}
