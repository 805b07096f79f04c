//! `fp128`, which is C's `long double`. Its arithmetic is that of the compiler's runtime library and of the C library.

use tdgen::model::{CoreOp, Datum, Scalar, Type};

use super::layout::I128;
use super::number;
use crate::Result;
use crate::ir::Value;
use crate::mlir::{Operation, TypeKind};
use crate::stages::import::function::{Importer, Parts};
use crate::stages::import::refuse;

/// Intrinsics that are the C function of their name with an `l` after it.
const SAME_NAME: [&str; 31] = [
    "acos",
    "asin",
    "atan",
    "atan2",
    "ceil",
    "cos",
    "cosh",
    "exp",
    "exp10",
    "exp2",
    "floor",
    "fma",
    "ldexp",
    "llrint",
    "llround",
    "log",
    "log10",
    "log2",
    "lrint",
    "lround",
    "nearbyint",
    "pow",
    "rint",
    "round",
    "roundeven",
    "sin",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
    "trunc",
];

pub fn is_involved(op: Operation) -> bool {
    op.operands().iter().chain(&op.results()).any(|value| matches!(value.ty().kind, TypeKind::Quad))
}

/// How the runtime library names a type.
fn mode(ty: Type) -> &'static str {
    match ty.element {
        Scalar::F16 => "hf",
        Scalar::BF16 => "bf",
        Scalar::F32 => "sf",
        Scalar::F64 => "df",
        Scalar::Int(..=64) => "di",
        _ => "ti",
    }
}

/// An operand or a result of a library function.
#[derive(Clone, Copy)]
enum Kind {
    Quad,
    Plain(Type),
}

impl<'d> Importer<'_, 'd> {
    pub(super) fn quad_op(&mut self, op: Operation<'d>, name: &str) -> Result<Value> {
        let (operands, result) = (self.flattened(&op.operands()), self.result_type(op)?);
        let (first, from) = operands.first().map(|&it| (it, self.code.ty(it))).ok_or_else(|| self.unknown(op))?;
        let whole = |ty: Type| if ty.bits() <= 64 { Type::I64 } else { I128 };
        match name {
            "fadd" | "fsub" | "fmul" | "fdiv" => {
                self.call_quad(op, &format!("__{}tf3", &name[1..]), &operands, &[], Kind::Quad)
            }
            "frem" => self.call_quad(op, "fmodl", &operands, &[], Kind::Quad),
            "fneg" => Ok(self.with_bits(CoreOp::Xor, first, i128::MIN)),
            "fcmp" => self.compare_quads(op, &operands),
            "fpext" => {
                let value = self.code.convert(first, Type::F64);
                self.call_quad(op, "__extenddftf2", &[], &[value], Kind::Quad)
            }
            "fptrunc" => {
                self.call_quad(op, &format!("__trunctf{}2", mode(result)), &operands, &[], Kind::Plain(result))
            }
            "sitofp" => {
                let value = self.code.convert(first, whole(from));
                self.call_quad(op, &format!("__float{}tf", mode(from)), &[], &[value], Kind::Quad)
            }
            "uitofp" => {
                let value = self.code.resize(first, whole(from));
                self.call_quad(op, &format!("__floatun{}tf", mode(from)), &[], &[value], Kind::Quad)
            }
            "fptosi" | "fptoui" => {
                let function = format!("__fix{}tf{}", if name == "fptoui" { "uns" } else { "" }, mode(result));
                let value = self.call_quad(op, &function, &operands, &[], Kind::Plain(whole(result)))?;
                Ok(self.code.convert(value, result))
            }
            _ => Err(refuse(op, "it is not supported on `fp128`")),
        }
    }

    pub(super) fn quad_intrinsic(&mut self, op: Operation<'d>, name: &str) -> Result<Parts> {
        let is_quad = |value: &crate::mlir::Value| matches!(value.ty().kind, TypeKind::Quad);
        let (quads, others): (Vec<_>, Vec<_>) = op.operands().into_iter().partition(is_quad);
        let (quads, others) = (self.flattened(&quads), self.flattened(&others));
        let result = match (name, &quads[..]) {
            ("fabs", &[a]) => self.with_bits(CoreOp::And, a, i128::MAX),
            ("copysign", &[a, b]) => {
                let (size, sign) =
                    (self.with_bits(CoreOp::And, a, i128::MAX), self.with_bits(CoreOp::And, b, i128::MIN));
                self.code.binary(CoreOp::Or, size, sign)
            }
            ("fmuladd", &[a, b, c]) => {
                let product = self.call_quad(op, "__multf3", &[a, b], &[], Kind::Quad)?;
                self.call_quad(op, "__addtf3", &[product, c], &[], Kind::Quad)?
            }
            ("is.fpclass", &[a]) => self.classify_quad(a, number(op, "bit").unwrap_or(0)),
            ("is.constant", _) => self.code.truth(false),
            ("powi", _) => self.call_quad(op, "__powitf2", &quads, &others, Kind::Quad)?,
            ("minnum" | "maxnum", _) => self.call_quad(op, &format!("f{}l", &name[..3]), &quads, &[], Kind::Quad)?,
            _ if SAME_NAME.contains(&name) => {
                let (ty, gives_quad) = (self.result_type(op)?, op.results().iter().any(is_quad));
                let kind = if gives_quad { Kind::Quad } else { Kind::Plain(Type::I64) };
                let value = self.call_quad(op, &format!("{name}l"), &quads, &others, kind)?;
                self.code.convert(value, ty)
            }
            _ => return Err(refuse(op, "it is not supported on `fp128`")),
        };
        Ok(Parts::from_elem(result, 1))
    }

    fn call_quad(
        &mut self,
        op: Operation<'d>,
        name: &str,
        quads: &[Value],
        others: &[Value],
        result: Kind,
    ) -> Result<Value> {
        let passed = self.context.quad_type();
        let arguments: Parts =
            quads.iter().map(|&quad| self.code.bitcast(quad, passed)).chain(others.iter().copied()).collect();
        let (returned, own) = if let Kind::Plain(ty) = result { (ty, ty) } else { (passed, I128) };
        let value = self.call_library(op, name, &arguments, &[returned])?[0];
        Ok(self.code.bitcast(value, own))
    }

    fn with_bits(&mut self, op: CoreOp, a: Value, bits: i128) -> Value {
        let bits = self.code.constant(I128, Datum::Int(bits));
        self.code.binary(op, a, bits)
    }

    /// Each function gives a number that stands to zero as its operands do to each other, unless one is a NaN.
    fn compare_quads(&mut self, op: Operation<'d>, operands: &[Value]) -> Result<Value> {
        // By upstream's numbers. Each predicate that holds for a NaN is the negation of one that does not.
        let code = number(op, "predicate").unwrap_or(0);
        let (ordered, is_negated) = match code {
            8 => (6, true),
            9..=13 => (14 - code, true),
            14 | 15 => (7 * (15 - code), true),
            _ => (code, false),
        };
        let tests: &[(&str, CoreOp, bool)] = match ordered {
            1 => &[("eq", CoreOp::Eq, false)],
            2 => &[("gt", CoreOp::Slt, true)],
            3 => &[("ge", CoreOp::Sle, true)],
            4 => &[("lt", CoreOp::Slt, false)],
            5 => &[("le", CoreOp::Sle, false)],
            6 => &[("lt", CoreOp::Slt, false), ("gt", CoreOp::Slt, true)],
            7 => &[("unord", CoreOp::Eq, false)],
            _ => &[],
        };
        let (zero, mut holds) = (self.code.constant(Type::I32, Datum::Int(0)), self.code.truth(is_negated));
        for &(name, compare, is_mirrored) in tests {
            let order = self.call_quad(op, &format!("__{name}tf2"), operands, &[], Kind::Plain(Type::I32))?;
            let (a, b) = if is_mirrored { (zero, order) } else { (order, zero) };
            let passes = self.code.compare(compare, a, b);
            holds = self.code.binary(CoreOp::Xor, holds, passes);
        }
        Ok(holds)
    }

    /// `classes` has a bit for each of: signalling and quiet NaNs, and then the classes from -infinity up to +infinity.
    fn classify_quad(&mut self, value: Value, classes: i128) -> Value {
        let (normal, infinity) = (1 << 112, 0x7fff << 112);
        let sizes = [(0, 0), (1, normal - 1), (normal, infinity - 1), (infinity, infinity)];
        let size = self.with_bits(CoreOp::And, value, i128::MAX);
        let nans = [(0, size, infinity + 1, infinity + normal / 2 - 1), (1, size, infinity + normal / 2, i128::MAX)];
        let signed = sizes.into_iter().zip(0..).flat_map(|((low, high), at)| {
            [(6 + at, value, low, high), (5 - at, value, low | i128::MIN, high | i128::MIN)]
        });
        let none = self.code.truth(false);
        nans.into_iter().chain(signed).filter(|class| classes >> class.0 & 1 == 1).fold(
            none,
            |holds, (_, bits, low, high)| {
                let (above, span) =
                    (self.with_bits(CoreOp::Sub, bits, low), self.code.constant(I128, Datum::Int(high - low)));
                let is_within = self.code.compare(CoreOp::Ule, above, span);
                self.code.binary(CoreOp::Or, holds, is_within)
            },
        )
    }
}
