//! The integer primitives, on one lane. `ty` is the operands' type, and the caller cuts a result to its width.

use super::Fault;
use crate::model::{CoreOp, Type};

pub fn unary(op: CoreOp, ty: Type, a: u128) -> Option<u128> {
    Some(match op {
        CoreOp::Ctlz => (a.leading_zeros() - (Type::MAX_BITS - ty.bits())).into(),
        CoreOp::Cttz => a.trailing_zeros().min(ty.bits()).into(),
        CoreOp::Ctpop => a.count_ones().into(),
        CoreOp::Zext | CoreOp::Trunc => a,
        CoreOp::Sext => ty.signed(a as i128) as u128,
        _ => return None,
    })
}

/// `None` is poison.
pub fn binary(op: CoreOp, ty: Type, a: u128, b: u128) -> Option<u128> {
    use CoreOp::*;
    let signed = |bits: u128| ty.signed(bits as i128);
    let shift = (b < ty.bits().into()).then_some(b as u32);
    Some(match op {
        Add | Ptradd => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        Umulh => high_product(ty, a, b),
        // Reading a negative factor as unsigned adds the other factor to the upper half.
        Smulh => {
            let excess = |factor, other| if signed(factor) < 0 { other } else { 0 };
            high_product(ty, a, b).wrapping_sub(excess(a, b)).wrapping_sub(excess(b, a))
        }
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Shl => a << shift?,
        Lshr => a >> shift?,
        Ashr => (signed(a) >> shift?) as u128,
        Eq => (a == b).into(),
        Ne => (a != b).into(),
        Ult => (a < b).into(),
        Ule => (a <= b).into(),
        Slt => (signed(a) < signed(b)).into(),
        Sle => (signed(a) <= signed(b)).into(),
        Umin => a.min(b),
        Umax => a.max(b),
        Smin => signed(a).min(signed(b)) as u128,
        Smax => signed(a).max(signed(b)) as u128,
        _ => return None,
    })
}

pub fn divide(op: CoreOp, ty: Type, a: u128, b: u128) -> Result<u128, Fault> {
    let (signed_a, signed_b) = (ty.signed(a as i128), ty.signed(b as i128));
    match op {
        _ if b == 0 => Err(Fault::Undefined("division by zero".into())),
        CoreOp::Udiv => Ok(a / b),
        CoreOp::Urem => Ok(a % b),
        _ if a == 1 << (ty.bits() - 1) && signed_b == -1 => {
            Err(Fault::Undefined(format!("dividing {signed_a} by -1 overflows `{}`", ty.lane())))
        }
        CoreOp::Sdiv => Ok((signed_a / signed_b) as u128),
        _ => Ok((signed_a % signed_b) as u128),
    }
}

fn high_product(ty: Type, a: u128, b: u128) -> u128 {
    let (low, high) = a.carrying_mul(b, 0);
    low.checked_shr(ty.bits()).unwrap_or(0) | high << (Type::MAX_BITS - ty.bits())
}
