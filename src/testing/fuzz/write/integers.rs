//! Single ops on integers, with their operands kept where the result is defined.

use super::{Value, Writer, name, with_bits};
use crate::testing::values::{self, one_in};

impl Writer<'_> {
    pub(super) fn integer(&mut self) -> Value {
        let ty = if self.one_in(12) { with_bits(self.int_type(), 1) } else { self.int_type() };
        let a = self.operand(ty);
        let op = self.word(
            "addi addi subi subi muli muli andi andi ori xori minui maxui minsi maxsi shli shli shrui shrui shrsi shrsi \
             select select select extend mului_extended mulsi_extended addui_extended absi ctlz cttz ctpop",
        );
        match op {
            "absi" | "ctlz" | "cttz" | "ctpop" => self.op(&format!("math.{op}"), &[&a]),
            "shli" | "shrui" | "shrsi" => {
                let count = self.shift_count(&a);
                self.op(op, &[&a, &count])
            }
            "select" => {
                let lanes = if self.one_in(5) { 1 } else { ty.lanes };
                let (condition, b) = (self.condition(lanes), self.second(ty));
                if self.one_in(2) { self.select(&condition, &a, &b) } else { self.select(&condition, &b, &a) }
            }
            "extend" => {
                let (condition, is_signed, op) =
                    (self.condition(ty.lanes), self.one_in(2), self.word("addi subi andi"));
                let extended = self.resize(&condition, ty.bits(), is_signed);
                self.op(op, &[&a, &extended])
            }
            _ if op.ends_with("_extended") => {
                let (b, carry) = (self.second(ty), Some(with_bits(ty, 1)).filter(|_| op == "addui_extended"));
                let (low, high) = (self.fresh(ty), self.fresh(carry.unwrap_or(ty)));
                let carry = carry.map(|ty| format!(", {}", name(ty))).unwrap_or_default();
                self.line(format_args!("{low}, {high} = arith.{op} {a}, {b} : {}{carry}", name(ty)));
                if self.one_in(2) {
                    self.keep(low);
                }
                high
            }
            _ => {
                let b = self.second(ty);
                if self.one_in(4) { self.op(op, &[&b, &a]) } else { self.op(op, &[&a, &b]) }
            }
        }
    }

    /// Less than the width of `a`.
    pub(super) fn shift_count(&mut self, a: &Value) -> Value {
        let bits = i128::from(a.ty.bits());
        if self.one_in(2) {
            return self.random_constant(a.ty, |random| random.i128(0..bits));
        }
        let (count, op) = (self.second(a.ty), self.word("andi andi minui"));
        self.with_constant(op, &count, bits - 1)
    }

    pub(super) fn division(&mut self) -> Value {
        let ty = self.int_type();
        let ty = with_bits(ty, ty.bits().max(3)).with_lanes(ty.lanes.min(if self.latitude.is_gpu { 2 } else { 8 }));
        let op = self.word("divui divui divsi divsi remui remui remsi remsi ceildivui ceildivsi floordivsi");
        let mut a = self.operand(ty);
        // Operands that are known to be small are divided in other ways.
        if self.one_in(4) {
            let (shift, count) = (self.word("shrui shrsi"), self.random.i128(1..ty.bits().into()));
            a = self.with_constant(shift, &a, count);
        }
        let is_bad = |divisor: i128| divisor == 0 || divisor == -1 && op.ends_with("si");
        let divisor = if self.one_in(3) {
            let b = self.operand(ty);
            let [zero, one, ones] = [0, 1, -1].map(|value| self.constant(ty, value));
            let [is_zero, is_ones] = [zero, ones].map(|bad| self.compare("eq", &b, &bad));
            let is_bad = if is_bad(-1) { self.op("ori", &[&is_zero, &is_ones]) } else { is_zero };
            self.select(&is_bad, &one, &b)
        } else {
            self.random_constant(ty, |random| {
                let any = if one_in(random, 3) { random.i128(-20..300) } else { values::integer(random, ty.bits()) };
                Some(ty.signed(any)).filter(|&it| !is_bad(it)).unwrap_or(3)
            })
        };
        self.op(op, &[&a, &divisor])
    }

    pub(super) fn resize(&mut self, value: &Value, bits: u32, is_signed: bool) -> Value {
        let extend = if is_signed { "arith.extsi" } else { "arith.extui" };
        self.cast(if bits < value.ty.bits() { "arith.trunci" } else { extend }, value, with_bits(value.ty, bits))
    }
}
