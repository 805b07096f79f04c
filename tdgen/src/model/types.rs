//! The types of values, and sets of them.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{DialectId, Expr, Origin, index};

index!(TypeDefId);

/// What one lane holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Scalar {
    /// 1 to 128 bits, with no sign of its own.
    Int(u8),
    F16,
    BF16,
    F32,
    F64,
    /// A pointer into an address space.
    Ptr(u8),
    Custom(CustomType),
}

/// A dialect's own type, such as `q<15>`. Unused parameters are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CustomType {
    pub def: TypeDefId,
    pub parameters: [i16; CustomType::MAX_PARAMETERS],
}

impl CustomType {
    pub const MAX_PARAMETERS: usize = 2;
}

/// A scalar or a flat vector. A vector of one lane is its scalar. Pointers and custom types have one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Type {
    pub element: Scalar,
    pub lanes: u32,
}

impl Type {
    pub const MAX_BITS: u32 = 128;
    pub const MAX_LANES: u32 = 16_384;
    pub const I1: Type = Type::scalar(Scalar::Int(1));
    pub const I8: Type = Type::scalar(Scalar::Int(8));
    pub const I32: Type = Type::scalar(Scalar::Int(32));
    pub const I64: Type = Type::scalar(Scalar::Int(64));
    pub const F32: Type = Type::scalar(Scalar::F32);
    pub const F64: Type = Type::scalar(Scalar::F64);
    pub const PTR: Type = Type::scalar(Scalar::Ptr(0));

    pub const fn scalar(element: Scalar) -> Type {
        Type { element, lanes: 1 }
    }

    pub fn int(bits: u32) -> Option<Type> {
        Type::I1.with_int_bits(bits)
    }

    /// The bits of one lane. A custom type has none until it is lowered to what represents it.
    pub fn bits(self) -> u32 {
        match self.element {
            Scalar::Int(bits) => bits.into(),
            Scalar::F16 | Scalar::BF16 => 16,
            Scalar::F32 => 32,
            Scalar::F64 | Scalar::Ptr(_) => 64,
            Scalar::Custom(_) => 0,
        }
    }

    /// The bits of all lanes.
    pub fn size(self) -> u32 {
        self.bits() * self.lanes
    }

    pub fn bytes(self) -> u32 {
        self.size().div_ceil(8)
    }

    pub fn is_vector(self) -> bool {
        self.lanes > 1
    }

    pub fn is_int(self) -> bool {
        matches!(self.element, Scalar::Int(_))
    }

    pub fn is_float(self) -> bool {
        matches!(self.element, Scalar::F16 | Scalar::BF16 | Scalar::F32 | Scalar::F64)
    }

    pub fn is_pointer(self) -> bool {
        matches!(self.element, Scalar::Ptr(_))
    }

    /// Whether this is a vector of `i1`.
    pub fn is_mask(self) -> bool {
        self.is_vector() && self.element == Scalar::Int(1)
    }

    pub fn lane(self) -> Type {
        Type::scalar(self.element)
    }

    pub fn with_lanes(self, lanes: u32) -> Type {
        Type { lanes, ..self }
    }

    pub fn with_element(self, element: Scalar) -> Type {
        Type { element, ..self }
    }

    pub fn with_int_bits(self, bits: u32) -> Option<Type> {
        (1..=Type::MAX_BITS).contains(&bits).then(|| self.with_element(Scalar::Int(bits as u8)))
    }

    /// Integer lanes of the same width.
    pub fn as_int(self) -> Type {
        self.with_int_bits(self.bits()).unwrap_or(self)
    }

    /// Lanes of twice the width.
    pub fn wider(self) -> Option<Type> {
        match self.element {
            Scalar::Int(_) => self.with_int_bits(self.bits() * 2),
            Scalar::F16 | Scalar::BF16 => Some(self.with_element(Scalar::F32)),
            Scalar::F32 => Some(self.with_element(Scalar::F64)),
            _ => None,
        }
    }

    /// Lanes of half the width.
    pub fn narrower(self) -> Option<Type> {
        match self.element {
            Scalar::Int(bits) if bits % 2 == 0 => self.with_int_bits(self.bits() / 2),
            Scalar::F32 => Some(self.with_element(Scalar::F16)),
            Scalar::F64 => Some(self.with_element(Scalar::F32)),
            _ => None,
        }
    }

    /// The low bits of `value` that fit a lane, read as signed.
    pub fn signed(self, value: i128) -> i128 {
        let unused = Type::MAX_BITS - self.bits().max(1);
        value << unused >> unused
    }

    /// The low bits of `value` that fit a lane, read as unsigned.
    pub fn unsigned(self, value: i128) -> u128 {
        let unused = Type::MAX_BITS - self.bits().max(1);
        (value as u128) << unused >> unused
    }
}

/// The spelling in a description. `Description::type_name` also knows the names of custom types.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_vector() {
            write!(f, "v{}", self.lanes)?;
        }
        match self.element {
            Scalar::Int(bits) => write!(f, "i{bits}"),
            Scalar::BF16 => f.write_str("bf16"),
            Scalar::F16 | Scalar::F32 | Scalar::F64 => write!(f, "f{}", self.bits()),
            Scalar::Ptr(0) => f.write_str("ptr"),
            Scalar::Ptr(space) => write!(f, "ptr({space})"),
            Scalar::Custom(_) => f.write_str("a dialect's type"),
        }
    }
}

/// `type q(fraction: imm<0..=31>) represents i32;`
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TypeDef {
    pub dialect: DialectId,
    pub name: String,
    /// Each parameter's name and inclusive bounds.
    pub parameters: Vec<(String, i16, i16)>,
    /// For each parameter that is a type, the types that it takes. An instance holds a position among them.
    pub listed: Vec<Vec<Type>>,
    /// Reads the parameters from slots 0 and 1.
    pub representation: Expr,
    pub origin: Origin,
}

/// One member of a type set. The open families take any lane count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TypeFamily {
    Exactly(Type),
    Int,
    Float,
    Pointer,
    Custom(TypeDefId),
    Any,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TypeSet(pub Vec<TypeFamily>);

impl TypeSet {
    pub fn contains(&self, ty: Type) -> bool {
        self.0.iter().any(|family| match *family {
            TypeFamily::Exactly(member) => member == ty,
            TypeFamily::Int => ty.is_int(),
            TypeFamily::Float => ty.is_float(),
            TypeFamily::Pointer => ty.is_pointer(),
            TypeFamily::Custom(def) => matches!(ty.element, Scalar::Custom(custom) if custom.def == def),
            TypeFamily::Any => true,
        })
    }

    /// Every member, unless the set holds an open family.
    pub fn members(&self) -> Option<Vec<Type>> {
        let exact = |family: &TypeFamily| match *family {
            TypeFamily::Exactly(ty) => Some(ty),
            _ => None,
        };
        self.0.iter().map(exact).collect()
    }
}
