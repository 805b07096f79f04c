//! The types that a register class holds. Every stage asks about them for every value, so the usual ones are bits.

use std::ops::Deref;

use serde::{Deserialize, Serialize};

use super::{Scalar, Type};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TypeList {
    types: Vec<Type>,
    usual: u64,
}

/// `None` unless it has a common kind of lane, and 1, 2, 4 and so on up to 128 of them.
#[inline]
fn bit(ty: Type) -> Option<u32> {
    let kind = match ty.element {
        Scalar::Int(bits @ (1 | 8 | 16 | 32 | 64)) => bits.trailing_zeros(),
        Scalar::F16 => 1,
        Scalar::F32 => 2,
        Scalar::F64 => 7,
        _ => return None,
    };
    (ty.lanes.is_power_of_two() && ty.lanes <= 128).then(|| 8 * ty.lanes.trailing_zeros() + kind)
}

impl TypeList {
    #[inline]
    pub fn contains(&self, ty: &Type) -> bool {
        TypeList::test_for(*ty)(self)
    }

    /// `contains`, to ask of several lists.
    #[inline]
    pub fn test_for(ty: Type) -> impl Fn(&TypeList) -> bool {
        let bit = bit(ty);
        move |list| bit.map_or_else(|| list.types.contains(&ty), |bit| list.usual >> bit & 1 == 1)
    }
}

impl From<Vec<Type>> for TypeList {
    fn from(types: Vec<Type>) -> TypeList {
        let usual = types.iter().filter_map(|&ty| bit(ty)).fold(0, |all, bit| all | 1 << bit);
        TypeList { types, usual }
    }
}

impl Deref for TypeList {
    type Target = [Type];

    fn deref(&self) -> &[Type] {
        &self.types
    }
}
