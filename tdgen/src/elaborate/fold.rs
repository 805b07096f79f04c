//! Builds static expressions: it computes what is known already, and keeps the rest small enough to evaluate.

use super::Elaborator;
use super::value::{Kind, Value};
use crate::diagnostics::{Outcome, Place};
use crate::model::{Builtin, Datum, Expr};

/// Of one expression, with the functions that it calls written out.
const MAX_SIZE: usize = 10_000;
pub const MAX_DEPTH: usize = 200;

pub struct FunctionSummary {
    pub result: Kind,
    pub extent: Extent,
}

#[derive(Clone, Copy, Default)]
pub struct Extent {
    size: usize,
    depth: usize,
    /// It asks about registers, which may be defined later.
    needs_target: bool,
}

impl Elaborator<'_> {
    pub(super) fn extent(&self, expr: &Expr) -> Extent {
        let own = match expr {
            Expr::Call(function, _) => self.functions[*function].extent,
            Expr::Builtin(Builtin::Container | Builtin::Parts | Builtin::Has | Builtin::WaveSize, _) => {
                Extent { needs_target: true, ..Extent::default() }
            }
            _ => Extent::default(),
        };
        let inner = expr.children().map(|child| self.extent(child)).fold(own, |all, child| Extent {
            size: all.size + child.size,
            depth: all.depth.max(child.depth),
            needs_target: all.needs_target || child.needs_target,
        });
        Extent { size: inner.size + 1, depth: inner.depth + 1, ..inner }
    }

    /// Folds an expression whose parts are folded. One without a value stays as it is, and what holds it does not apply.
    pub(super) fn fold(&mut self, expr: Expr, place: &Place) -> Outcome<Expr> {
        let extent = self.extent(&expr);
        if extent.size > MAX_SIZE || extent.depth > MAX_DEPTH {
            let limits = format!("it may have {MAX_SIZE} parts, {MAX_DEPTH} deep, counting those of its functions");
            return Err(place.error("this expression is too large").note(limits));
        }
        let is_known = !extent.needs_target && expr.children().all(|child| matches!(child, Expr::Literal(_)));
        let datum = is_known.then(|| expr.evaluate(&self.description, &Default::default())).flatten();
        let length = match &datum {
            Some(Datum::List(items)) => items.len(),
            Some(Datum::Text(text)) => text.len(),
            _ => 0,
        };
        self.spend(extent.size / 4 + length / 16, || place.clone())?;
        Ok(datum.map_or(expr, Expr::Literal))
    }

    pub(super) fn folded(&mut self, expr: Expr, kind: Kind, place: &Place) -> Outcome<Value> {
        Ok(match self.fold(expr, place)? {
            Expr::Literal(datum) => Value::known(datum),
            expr => Value::Static(expr, kind),
        })
    }
}

/// The conditions that `a && b && ...` joins, without those that are known to hold.
pub fn conjuncts(condition: Expr) -> Vec<Expr> {
    match condition {
        Expr::If(parts) if parts[2] == Expr::Literal(Datum::Int(0)) => {
            let [first, second, _] = *parts;
            [first, second].into_iter().flat_map(conjuncts).collect()
        }
        Expr::Literal(Datum::Int(truth)) if truth != 0 => Vec::new(),
        _ => vec![condition],
    }
}

pub fn both(first: Expr, second: Expr) -> Expr {
    Expr::If(Box::new([first, second, Expr::Literal(false.into())]))
}

pub fn one_of(first: Expr, second: Expr) -> Expr {
    Expr::If(Box::new([first, Expr::Literal(true.into()), second]))
}

/// The kinds that a function takes, and the kind that it gives.
pub fn kinds(builtin: Builtin) -> (&'static [Kind], Kind) {
    use Builtin::*;
    use Kind::{Int, List, Register, Text, Type, Unknown};
    match builtin {
        Add => (&[Unknown, Unknown], Unknown),
        Equal | NotEqual => (&[Unknown, Unknown], Int),
        Range => (&[Int, Int], List),
        Index => (&[Unknown, Int], Int),
        IsSplat => (&[Unknown], Int),
        IsPow2 | Log2 | CountOnes | TrailingZeros | Has => (&[Int], Int),
        WaveSize => (&[], Int),
        Len | Sum | All | Any => (&[List], Int),
        Signed | Unsigned => (&[Type, Int], Int),
        Parameter => (&[Type, Int], Unknown),
        FloatBits => (&[Type, Text], Int),
        Bits | Lanes | Size | Bytes | IsFloat | Parts => (&[Type], Int),
        Element | Wider | Narrower | AsInt | Representation | Container => (&[Type], Type),
        WithLanes | WithBits => (&[Type, Int], Type),
        WithElement => (&[Type, Type], Type),
        Hex => (&[Int], Text),
        Ptr => (&[Int], Type),
        Number => (&[Register], Int),
        Name => (&[Register], Text),
        TypeOf => (&[Register], Type),
        Subtract | Multiply | Divide | Remainder | ShiftLeft | ShiftRight | And | Or | Xor | Less | LessOrEqual
        | Greater | GreaterOrEqual | Min | Max => (&[Int, Int], Int),
    }
}
