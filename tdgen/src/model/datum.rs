//! Values known at compile time: immediates, type arguments, and what expressions compute from them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{RegisterId, Type};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Datum {
    /// Also a truth value, 0 or 1.
    Int(i128),
    List(Arc<[i128]>),
    Text(Arc<str>),
    Type(Type),
    /// A register that holds a value of this type, in an `asm` template or a sequence.
    Register(RegisterId, Type),
}

impl Datum {
    pub fn int(&self) -> Option<i128> {
        if let Datum::Int(value) = *self { Some(value) } else { None }
    }

    pub fn list(&self) -> Option<&[i128]> {
        if let Datum::List(items) = self { Some(items) } else { None }
    }

    pub fn text(&self) -> Option<&Arc<str>> {
        if let Datum::Text(text) = self { Some(text) } else { None }
    }

    pub fn ty(&self) -> Option<Type> {
        if let Datum::Type(ty) = *self { Some(ty) } else { None }
    }

    /// Lane `index` of a constant, which is an integer when all its lanes are equal.
    pub fn lane(&self, index: usize) -> Option<i128> {
        self.int().or_else(|| self.list()?.get(index).copied())
    }

    /// The one spelling of a constant of type `ty`: each lane's bits read as signed, and equal lanes said once.
    pub fn as_constant(&self, ty: Type) -> Option<Datum> {
        match self {
            Datum::Int(value) => Some(Datum::Int(ty.signed(*value))),
            Datum::List(lanes) if lanes.len() == ty.lanes as usize => {
                let lanes: Vec<i128> = lanes.iter().map(|&lane| ty.signed(lane)).collect();
                let uniform = lanes.iter().all(|&lane| lane == lanes[0]);
                Some(if uniform { Datum::Int(lanes[0]) } else { Datum::List(lanes.into()) })
            }
            _ => None,
        }
    }
}

impl From<bool> for Datum {
    fn from(truth: bool) -> Datum {
        Datum::Int(truth.into())
    }
}

impl From<u32> for Datum {
    fn from(value: u32) -> Datum {
        Datum::Int(value.into())
    }
}

impl FromIterator<i128> for Datum {
    fn from_iter<I: IntoIterator<Item = i128>>(items: I) -> Datum {
        Datum::List(items.into_iter().collect())
    }
}
