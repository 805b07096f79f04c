//! Expressions over types, immediates and text: guards, computed constants, dependent types and `asm` templates.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Builtin, Datum, TypeDefId, TypeSet, ValueSlot, few_cloned, index};

index!(
    /// A compile-time variable of one op, rule, sequence or function.
    Slot
);
index!(FunctionId);

/// `fn name(a, b) = expr;` The arguments are in the first slots. It calls only earlier functions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    pub parameters: Vec<String>,
    pub body: Expr,
}

/// What the analyses have proved of every lane of a value. A guard should only ask that a fact be strong enough.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::Display,
    strum::VariantNames,
)]
#[strum(serialize_all = "snake_case")]
pub enum Fact {
    SignedLow,
    SignedHigh,
    UnsignedHigh,
    KnownZeros,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Expr {
    Literal(Datum),
    Variable(Slot),
    Builtin(Builtin, Vec<Expr>),
    Call(FunctionId, Vec<Expr>),
    /// Condition, then, else. Also `&&` and `||`, which evaluate only what they need.
    If(Box<[Expr; 3]>),
    List(Vec<Expr>),
    /// `[item for variable in source]`
    For {
        variable: Slot,
        source: Box<Expr>,
        item: Box<Expr>,
    },
    /// A string's pieces. A register is written as its class spells it.
    Text(Vec<Expr>),
    In(Box<Expr>, TypeSet),
    Custom(TypeDefId, Vec<Expr>),
    Fact(Fact, ValueSlot),
}

/// The compile-time variables bound so far.
#[derive(Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Statics(pub(super) SmallVec<[Option<Datum>; 4]>);

impl Statics {
    #[inline]
    pub fn get(&self, slot: Slot) -> Option<&Datum> {
        self.0.get(slot.as_u32() as usize)?.as_ref()
    }

    #[inline]
    pub fn set(&mut self, slot: Slot, datum: Datum) {
        let at = slot.as_u32() as usize;
        while self.0.len() <= at {
            self.0.push(None);
        }
        self.0[at] = Some(datum);
    }

    pub fn unset(&mut self, slot: Slot) {
        if let Some(entry) = self.0.get_mut(slot.as_u32() as usize) {
            *entry = None;
        }
    }

    /// Binds `slot`, or checks that it is bound to the same already.
    pub fn unify(&mut self, slot: Slot, datum: Datum) -> bool {
        match self.get(slot) {
            Some(bound) => *bound == datum,
            None => {
                self.set(slot, datum);
                true
            }
        }
    }
}

impl Clone for Statics {
    fn clone(&self) -> Statics {
        Statics(few_cloned(&self.0))
    }
}

impl FromIterator<Datum> for Statics {
    fn from_iter<I: IntoIterator<Item = Datum>>(data: I) -> Statics {
        Statics(data.into_iter().map(Some).collect())
    }
}

impl Expr {
    /// The expressions directly inside this one.
    pub fn children(&self) -> impl Iterator<Item = &Expr> {
        let (first, second, rest): (Option<&Expr>, Option<&Expr>, &[Expr]) = match self {
            Expr::Literal(_) | Expr::Variable(_) | Expr::Fact(..) => (None, None, &[]),
            Expr::Builtin(_, all) | Expr::Call(_, all) | Expr::List(all) | Expr::Text(all) | Expr::Custom(_, all) => {
                (None, None, all)
            }
            Expr::If(parts) => (None, None, &parts[..]),
            Expr::For { source, item, .. } => (Some(source), Some(item), &[]),
            Expr::In(ty, _) => (Some(ty), None, &[]),
        };
        first.into_iter().chain(second).chain(rest)
    }

    /// The variables that evaluation may read from its caller, with repeats.
    pub fn free_slots(&self) -> Vec<Slot> {
        match self {
            Expr::Variable(slot) => vec![*slot],
            Expr::For { variable, source, item } => source
                .free_slots()
                .into_iter()
                .chain(item.free_slots().into_iter().filter(|slot| slot != variable))
                .collect(),
            _ => self.children().flat_map(Expr::free_slots).collect(),
        }
    }

    pub fn mentions(&self, slot: Slot) -> bool {
        *self == Expr::Variable(slot) || self.children().any(|child| child.mentions(slot))
    }
}
