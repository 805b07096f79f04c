//! An integer as a constant and a sum of scaled values, which is how the passes that respell addresses see an offset.

use std::collections::BTreeMap;

use smallvec::{SmallVec, smallvec};
use tdgen::model::{CoreOp, Type};

use super::loops::Definitions;
use crate::ir::{Editor, Value};

/// How many ops of one address are looked through.
pub const MAX_OPS: u32 = 40;

/// The factor of each value.
pub type Terms = BTreeMap<Value, i64>;

/// All of it wraps at 64 bits.
pub struct Sum {
    pub terms: Terms,
    pub constant: i64,
    /// Only its low 32 bits matter.
    pub is_short: bool,
    /// How many more ops may be looked through.
    pub room: u32,
}

impl Sum {
    pub fn of_constant(constant: i64) -> Sum {
        Sum { terms: Terms::new(), constant, is_short: false, room: MAX_OPS }
    }

    pub fn add(&mut self, editor: &Editor, definitions: &Definitions, value: Value, factor: i64) {
        use CoreOp::*;
        let known = |value: Value| definitions.constants.get(value).map(|known| known as i64);
        if let Some(known) = known(value) {
            self.constant = self.constant.wrapping_add(known.wrapping_mul(factor));
            return;
        }
        let parts = definitions.insts[value].as_ref().filter(|_| self.room > 0).and_then(|inst| {
            let parts: SmallVec<[_; 2]> = match (editor.description.ops[inst.op].core?, &inst.operands[..]) {
                (Add, &[a, b]) => smallvec![(a, 1), (b, 1)],
                (Sub, &[a, b]) => smallvec![(a, 1), (b, -1)],
                (Mul, &[a, b]) => smallvec![known(b).map(|b| (a, b)).or(known(a).map(|a| (b, a)))?],
                (Shl, &[a, b]) => smallvec![(a, 1_i64.checked_shl(known(b)?.try_into().ok()?)?)],
                (Zext | Sext, &[a]) if self.is_short && editor.ty(a) == Type::I32 => smallvec![(a, 1)],
                _ => return None,
            };
            Some(parts)
        });
        let Some(parts) = parts else {
            self.terms.entry(value).and_modify(|it| *it = it.wrapping_add(factor)).or_insert(factor);
            return;
        };
        self.room -= 1;
        parts.into_iter().for_each(|(part, scale)| self.add(editor, definitions, part, factor.wrapping_mul(scale)));
    }
}
