//! Decides when both arms of an if should run, with a `select` for each result, because the branch would cost more.

use tdgen::Description;
use tdgen::model::{CoreOp, Type};
use tdgen::selection::{Coverage, Use};

use crate::ir::Inst;

/// In both arms together: about what it takes to part the lanes and to bring them together again.
const MAX_INSTS: usize = 6;

pub(super) fn is_cheap(description: &Description, arms: [&[Inst]; 2]) -> bool {
    let is_simple = |inst: &Inst| {
        use CoreOp::*;
        description.ops[inst.op].core.is_some_and(|op| {
            matches!(op, Add | Sub | Mul | And | Or | Xor | Shl | Lshr | Ashr | Umin | Umax | Smin | Smax)
                || matches!(op, Eq | Ne | Ult | Ule | Slt | Sle | Feq | Flt | Fle | Fadd | Fsub | Fmul | Fma)
                || matches!(op, Select | Bitcast | Zext | Sext | Trunc)
        })
    };
    arms[0].len() + arms[1].len() <= MAX_INSTS && arms.into_iter().flatten().all(is_simple)
}

/// A pointer is left to its merge, since not every target may hold one that is chosen at run time.
pub(super) fn can_select(coverage: &Coverage, ty: Type) -> bool {
    let op = coverage.selector.description.core(CoreOp::Select);
    let operands = [Type::I1, ty, ty].map(|ty| (ty, None)).into();
    !ty.is_pointer() && coverage.is_legal(&Use { op, operands, immediates: Default::default(), result: Some(ty) })
}
