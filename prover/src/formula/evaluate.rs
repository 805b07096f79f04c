//! The value of a term, given those of its operands. Floats are the interpreter's.

use tdgen::semantics::{CFunction, compute_lane};

use super::{Binary, Formula, Id, Kind, ones, signed};

impl Formula {
    /// `values` has an entry for each term. Those of the variables are read, and all others are written.
    pub fn evaluate(&self, values: &mut [u128]) {
        for (id, node) in self.nodes().filter(|(_, node)| !matches!(node.kind, Kind::Variable(..))) {
            values[id.index()] = self.compute(&node.kind, node.width, &node.operands, |it| values[it.index()]);
        }
    }

    pub(super) fn compute(&self, kind: &Kind, width: u32, operands: &[Id], value: impl Fn(Id) -> u128) -> u128 {
        let at = |position: usize| operands.get(position).map_or(0, |&operand| value(operand));
        let result = match kind {
            Kind::Variable(..) => 0,
            Kind::Constant(constant) => *constant,
            Kind::Binary(op) => binary(*op, self.width(operands[0]), at(0), at(1)),
            Kind::Choose => at(if at(0) == 1 { 1 } else { 2 }),
            Kind::Extract(low) => at(0) >> low,
            Kind::Concat => at(0) << self.width(operands[1]) | at(1),
            Kind::SignExtend => signed(self.width(operands[0]), at(0)) as u128,
            Kind::Float(op, from, to) => compute_lane(*op, *from, *to, [at(0), at(1), at(2)]).unwrap_or(0),
            Kind::Library(name, ty) => CFunction::named(name).map_or(0, |function| function.apply(*ty, at(0), at(1))),
        };
        result & ones(width)
    }
}

fn binary(op: Binary, width: u32, a: u128, b: u128) -> u128 {
    let amount = b.min(128) as u32;
    match op {
        Binary::Add => a.wrapping_add(b),
        Binary::Sub => a.wrapping_sub(b),
        Binary::Mul => a.wrapping_mul(b),
        Binary::Umulh => {
            let (low, high) = a.carrying_mul(b, 0);
            low.checked_shr(width).unwrap_or(0) | high << (128 - width)
        }
        Binary::Udiv => a.checked_div(b).unwrap_or(u128::MAX),
        Binary::Urem => a.checked_rem(b).unwrap_or(a),
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::Shl => a.checked_shl(amount).unwrap_or(0),
        Binary::Lshr => a.checked_shr(amount).unwrap_or(0),
        Binary::Ashr => (signed(width, a) >> amount.min(127)) as u128,
        Binary::Eq => (a == b).into(),
        Binary::Ult => (a < b).into(),
        Binary::Slt => (signed(width, a) < signed(width, b)).into(),
    }
}
