//! The operators and functions that every expression may use.

use rustc_apfloat::{Float, ieee};
use serde::{Deserialize, Serialize};

use super::{Datum, Description, Scalar, Type};

/// A variant's spelling is its name in a description, and its `arguments` says how many it takes.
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
pub enum Builtin {
    /// Also joins two lists or two texts.
    #[strum(serialize = "+")]
    Add,
    #[strum(serialize = "-")]
    Subtract,
    #[strum(serialize = "*")]
    Multiply,
    /// Rounds down.
    #[strum(serialize = "/")]
    Divide,
    /// Never negative.
    #[strum(serialize = "%")]
    Remainder,
    #[strum(serialize = "<<")]
    ShiftLeft,
    #[strum(serialize = ">>")]
    ShiftRight,
    #[strum(serialize = "&")]
    And,
    #[strum(serialize = "|")]
    Or,
    #[strum(serialize = "^")]
    Xor,
    #[strum(serialize = "==")]
    Equal,
    #[strum(serialize = "!=")]
    NotEqual,
    #[strum(serialize = "<")]
    Less,
    #[strum(serialize = "<=")]
    LessOrEqual,
    #[strum(serialize = ">")]
    Greater,
    #[strum(serialize = ">=")]
    GreaterOrEqual,
    /// `a..b`, without `b`.
    #[strum(serialize = "..")]
    Range,
    /// `list[i]`. An integer stands for a list of equal lanes.
    #[strum(serialize = "[]")]
    Index,
    Min,
    Max,
    IsPow2,
    /// Rounds down.
    Log2,
    CountOnes,
    TrailingZeros,
    Len,
    Sum,
    All,
    Any,
    /// Whether a constant's lanes are all equal.
    IsSplat,
    /// `signed(T, n)`: the low bits of `n` that fit a lane of `T`, read as signed.
    Signed,
    Unsigned,
    /// `float_bits(T, "1.5")`: the bits of the nearest number.
    FloatBits,
    Bits,
    Lanes,
    Size,
    Bytes,
    IsFloat,
    Element,
    Wider,
    Narrower,
    AsInt,
    /// `with_lanes(T, n)`
    WithLanes,
    /// `with_element(T, E)`
    WithElement,
    /// `with_bits(T, n)`: integer lanes of `n` bits.
    WithBits,
    /// `parameter(T, i)`: a custom type's parameter, or a pointer's address space.
    Parameter,
    Representation,
    /// `ptr(space)`
    Ptr,
    /// `T` with the lanes that the target's registers hold it in.
    Container,
    /// How many registers a value of the type takes.
    Parts,
    /// An integer's digits in base 16.
    Hex,
    /// A register's position in its class.
    Number,
    Name,
    TypeOf,
    /// Whether a feature is on.
    Has,
    /// The lanes of the target's waves.
    WaveSize,
}

impl Builtin {
    /// The longest list that a range may give: every byte of two of the widest vectors.
    pub(crate) const MAX_RANGE: i128 = 32 * Type::MAX_LANES as i128;

    pub fn arguments(self) -> usize {
        use Builtin::*;
        match self {
            IsPow2 | Log2 | CountOnes | TrailingZeros | Len | Sum | All | Any | IsSplat | Bits | Lanes | Size
            | Bytes | IsFloat | Element | Wider | Narrower | AsInt | Representation | Ptr | Container | Parts | Hex
            | Number | Name | TypeOf | Has => 1,
            WaveSize => 0,
            _ => 2,
        }
    }

    pub fn apply(self, description: &Description, arguments: &[Datum]) -> Option<Datum> {
        use Builtin::*;
        Some(match (self, arguments) {
            (Has, [Datum::Int(at @ 0..128)]) => (description.enabled.0 >> at & 1 == 1).into(),
            (WaveSize, []) => description.wave_size()?.into(),
            (Equal, [a, b]) => (a == b).into(),
            (NotEqual, [a, b]) => (a != b).into(),
            (Index, [list, at]) => Datum::Int(list.lane(at.int()?.try_into().ok()?)?),
            (IsSplat, [constant]) => constant.int().is_some().into(),
            (Add, [Datum::List(a), Datum::List(b)]) => a.iter().chain(b.iter()).copied().collect(),
            (Add, [Datum::Text(a), Datum::Text(b)]) => Datum::Text(format!("{a}{b}").into()),
            (Range, [Datum::Int(a), Datum::Int(b)]) if b.checked_sub(*a)? <= Builtin::MAX_RANGE => (*a..*b).collect(),
            (Hex, [Datum::Int(value)]) => Datum::Text(format!("{:x}", u128::try_from(*value).ok()?).into()),
            (Ptr, [Datum::Int(space)]) => Datum::Type(Type::scalar(Scalar::Ptr((*space).try_into().ok()?))),
            (_, [Datum::Int(a), Datum::Int(b)]) => Datum::Int(self.on_two_integers(*a, *b)?),
            (_, [Datum::Int(value)]) => Datum::Int(self.on_integer(*value)?),
            (_, [Datum::List(items)]) => Datum::Int(self.on_list(items)?),
            (_, [Datum::Type(ty)]) => self.on_type(description, *ty)?,
            (_, [Datum::Type(ty), argument]) => self.on_type_and(description, *ty, argument)?,
            (Number, [Datum::Register(register, _)]) => description.registers[*register].number.into(),
            (Name, [Datum::Register(register, _)]) => {
                Datum::Text(description.registers[*register].name.as_str().into())
            }
            (TypeOf, [Datum::Register(_, ty)]) => Datum::Type(*ty),
            _ => return None,
        })
    }

    /// Whether an integer result can only come from two integers, as `on_two_integers` gives it.
    pub(super) fn is_arithmetic(self) -> bool {
        use Builtin::*;
        matches!(self, Add | Subtract | Multiply | Divide | Remainder | ShiftLeft | ShiftRight | And | Or | Xor)
            || matches!(self, Less | LessOrEqual | Greater | GreaterOrEqual | Min | Max)
    }

    #[inline(always)]
    pub(super) fn on_two_integers(self, a: i128, b: i128) -> Option<i128> {
        use Builtin::*;
        // With 128 bits these are many times slower.
        let short = || u32::try_from(a).ok().zip(u32::try_from(b).ok());
        match self {
            Add => a.checked_add(b),
            Subtract => a.checked_sub(b),
            Multiply if let Some((a, b)) = short() => Some((u64::from(a) * u64::from(b)).into()),
            Multiply => a.checked_mul(b),
            Divide if let Some((a, b)) = short() => a.checked_div(b).map(i128::from),
            Remainder if let Some((a, b)) = short() => a.checked_rem(b).map(i128::from),
            Divide => a.checked_div_euclid(b),
            Remainder => a.checked_rem_euclid(b),
            ShiftLeft if let Some((a, b @ ..32)) = short() => Some((u64::from(a) << b).into()),
            ShiftLeft => a.checked_shl(b.try_into().ok()?).filter(|shifted| shifted >> b == a),
            ShiftRight => a.checked_shr(b.try_into().ok()?),
            And => Some(a & b),
            Or => Some(a | b),
            Xor => Some(a ^ b),
            Less => Some((a < b).into()),
            LessOrEqual => Some((a <= b).into()),
            Greater => Some((a > b).into()),
            GreaterOrEqual => Some((a >= b).into()),
            Min => Some(a.min(b)),
            Max => Some(a.max(b)),
            _ => None,
        }
    }

    fn on_integer(self, value: i128) -> Option<i128> {
        match self {
            Builtin::IsPow2 => Some((value > 0 && value.count_ones() == 1).into()),
            Builtin::Log2 => value.checked_ilog2().map(i128::from),
            Builtin::CountOnes => Some(value.count_ones().into()),
            Builtin::TrailingZeros => Some(value.trailing_zeros().into()),
            _ => None,
        }
    }

    fn on_list(self, items: &[i128]) -> Option<i128> {
        match self {
            Builtin::Len => items.len().try_into().ok(),
            Builtin::Sum => items.iter().try_fold(0_i128, |sum, &item| sum.checked_add(item)),
            Builtin::All => Some(items.iter().all(|&item| item != 0).into()),
            Builtin::Any => Some(items.iter().any(|&item| item != 0).into()),
            _ => None,
        }
    }

    fn on_type(self, description: &Description, ty: Type) -> Option<Datum> {
        use Builtin::*;
        Some(match self {
            Bits => ty.bits().into(),
            Lanes => ty.lanes.into(),
            Size => ty.size().into(),
            Bytes => ty.bytes().into(),
            IsFloat => ty.is_float().into(),
            Element => Datum::Type(ty.lane()),
            Wider => Datum::Type(ty.wider()?),
            Narrower => Datum::Type(ty.narrower()?),
            AsInt => Datum::Type(ty.as_int()),
            Representation => Datum::Type(description.representation(ty)?),
            Container => Datum::Type(description.layout(ty)?.container),
            Parts => description.layout(ty)?.parts.into(),
            _ => return None,
        })
    }

    fn on_type_and(self, description: &Description, ty: Type, argument: &Datum) -> Option<Datum> {
        use Builtin::*;
        let count = || u32::try_from(argument.int()?).ok();
        Some(match (self, ty.element) {
            (Signed, _) => Datum::Int(ty.signed(argument.int()?)),
            (Unsigned, _) => Datum::Int(ty.unsigned(argument.int()?).try_into().ok()?),
            (FloatBits, _) => Datum::Int(float_bits(ty.element, argument.text()?)? as i128),
            (WithLanes, _) => Datum::Type(ty.with_lanes(count().filter(|n| (1..=Type::MAX_LANES).contains(n))?)),
            (WithElement, _) => Datum::Type(ty.with_element(argument.ty()?.element)),
            (WithBits, _) => Datum::Type(ty.with_int_bits(count()?)?),
            (Parameter, Scalar::Custom(custom)) => description.type_arguments(custom).nth(count()? as usize)?,
            (Parameter, Scalar::Ptr(space)) if count()? == 0 => Datum::Int(space.into()),
            _ => return None,
        })
    }
}

fn float_bits(element: Scalar, text: &str) -> Option<u128> {
    match element {
        Scalar::F16 => text.parse().ok().map(ieee::Half::to_bits),
        Scalar::BF16 => text.parse().ok().map(ieee::BFloat::to_bits),
        Scalar::F32 => text.parse().ok().map(ieee::Single::to_bits),
        Scalar::F64 => text.parse().ok().map(ieee::Double::to_bits),
        _ => None,
    }
}
