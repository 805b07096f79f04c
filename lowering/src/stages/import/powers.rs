//! Powers with an integer exponent, by squaring. Floats are multiplied in the order of compiler-rt's `__powisf2`.

use tdgen::model::{CoreOp, Datum, Scalar, Type};

use super::builder::Builder;
use super::function::Importer;
use crate::ir::Value;
use crate::mlir::Operation;

impl<'d> Importer<'_, 'd> {
    pub fn power(&mut self, op: Operation<'d>) {
        let operands = self.flattened(&op.operands());
        let (base, exponent) = (operands[0], operands[1]);
        let code = &mut self.code;
        let result = if code.ty(base).is_float() {
            code.float_power(base, exponent)
        } else {
            code.integer_power(base, exponent)
        };
        self.define_results(op, &[result]);
    }
}

impl Builder<'_> {
    pub fn float_power(&mut self, base: Value, exponent: Value) -> Value {
        let ty = self.ty(base);
        let wide = if ty.bits() < 32 { ty.with_element(Scalar::F32) } else { ty };
        let base = self.convert(base, wide);
        let (power, negative) = self.power_of_magnitude(base, exponent, CoreOp::Fmul);
        let one = self.one(wide);
        let reciprocal = self.binary(CoreOp::Fdiv, one, power);
        let result = self.select(negative, reciprocal, power);
        self.convert(result, ty)
    }

    /// A negative power of anything but 1 and -1 rounds to zero.
    fn integer_power(&mut self, base: Value, exponent: Value) -> Value {
        let ty = self.ty(base);
        let (power, negative) = self.power_of_magnitude(base, exponent, CoreOp::Mul);
        let [zero, one, minus_one] = [0, 1, -1].map(|number| self.constant(ty, Datum::Int(number)));
        let [not_one, not_minus_one] = [one, minus_one].map(|unit| self.compare(CoreOp::Ne, base, unit));
        let is_large = self.binary(CoreOp::And, not_one, not_minus_one);
        let vanishes = self.binary(CoreOp::And, negative, is_large);
        self.select(vanishes, zero, power)
    }

    /// `base` to the absolute value of `exponent`, and whether that was negative.
    fn power_of_magnitude(&mut self, base: Value, exponent: Value, multiply: CoreOp) -> (Value, Value) {
        let (ty, exponent_type) = (self.ty(base), self.ty(exponent));
        let zero = self.constant(exponent_type, Datum::Int(0));
        let negative = self.compare(CoreOp::Slt, exponent, zero);
        let negated = self.binary(CoreOp::Sub, zero, exponent);
        let magnitude = self.select(negative, negated, exponent);
        // One bit cannot be shifted.
        let magnitude = if exponent_type.bits() == 1 {
            self.op(CoreOp::Zext, &[magnitude], &[], Type::I8.with_lanes(ty.lanes))
        } else {
            magnitude
        };
        let counter = self.ty(magnitude);
        let (body, exit) = (self.new_block(&[ty, ty, counter]), self.new_block(&[ty]));
        let initial = self.one(ty);
        self.jump(body, &[initial, base, magnitude]);

        let state = self.enter(body);
        let (product, square, bits) = (state[0], state[1], state[2]);
        let [zero, one] = [0, 1].map(|number| self.constant(counter, Datum::Int(number)));
        let low_bit = self.binary(CoreOp::And, bits, one);
        let is_odd = self.compare(CoreOp::Ne, low_bit, zero);
        let larger = self.binary(multiply, product, square);
        let product = self.select(is_odd, larger, product);
        let (square, bits) = (self.binary(multiply, square, square), self.binary(CoreOp::Lshr, bits, one));
        let unfinished = self.compare(CoreOp::Ne, bits, zero);
        let any_unfinished = self.reduce(CoreOp::ReduceOr, unfinished);
        self.branch(any_unfinished, (body, &[product, square, bits]), (exit, &[product]));
        (self.enter(exit)[0], negative)
    }
}
