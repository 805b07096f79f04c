//! What an expression is worth while a description is elaborated. Only `Static` and `Term` last beyond that.

use std::rc::Rc;

use super::Elaborator;
use super::scope::Env;
use super::unit::NodeId;
use crate::model::{
    Builtin, Convention, Datum, Expr, Fact, FunctionId, OpId, RegisterClassId, RegisterId, Slot, Type, TypeDefId,
    TypeFamily, TypeSet, ValueSlot,
};
use crate::syntax::ast::{self, Word};

#[derive(Clone)]
pub enum Value {
    /// A literal once it is known. Until then it depends on type parameters or immediates.
    Static(Expr, Kind),
    /// A number with a fraction, whose bits depend on the type that it is used at.
    Float(Rc<str>),
    List(Rc<[Value]>),
    Tuple(Rc<[Value]>),
    Set(Rc<Set>),
    Op(OpId),
    Fragment(Rc<Closure<ast::Function>>),
    Function(FunctionId),
    Builtin(Builtin),
    Fact(Fact),
    /// A type with parameters: a set when it stands alone, and one type when it is called.
    TypeDef(TypeDefId),
    Attribute(crate::model::AttributeId),
    /// A region of the op at hand, and the slot of its immediate.
    Region(Slot, Rc<crate::model::Region>),
    Class(Rc<Closure<ast::Class>>),
    Multiclass(Rc<Closure<ast::Multiclass>>),
    Feature(usize),
    Effect(Effect),
    Register(RegisterId),
    RegisterClass(RegisterClassId),
    Source(Rc<crate::model::Source>),
    Convention(Rc<Convention>),
    /// A register in an `asm` template, and a run-time value in a meaning.
    Port(Rc<PortValue>),
    /// A named run-time value.
    Variable(ValueSlot),
    Term(NodeId),
    /// A new name in a pattern. Its first use tells whether it is a value, an immediate or a type.
    Unbound(Word),
    /// A name that only takes up its place, as a rule's does.
    Reserved,
    /// What a faulty definition leaves, so that its uses raise no further errors.
    Faulty,
}

/// What sort of datum a static expression gives. A truth value is an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Int,
    List,
    Text,
    Type,
    Register,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Effect {
    Reads,
    Writes,
    Traps,
    Allocates,
    Convergent,
}

#[derive(Clone, Default)]
pub struct Set {
    pub families: TypeSet,
    /// Members that depend on a type parameter.
    pub dependent: Vec<Expr>,
}

pub struct Closure<T> {
    pub definition: Rc<T>,
    pub env: Env,
}

pub struct PortValue {
    pub slot: Slot,
    pub ty: Expr,
    pub class: Option<RegisterClassId>,
    /// `None` for a result.
    pub operand: Option<ValueSlot>,
}

impl Kind {
    pub fn of(datum: &Datum) -> Kind {
        match datum {
            Datum::Int(_) => Kind::Int,
            Datum::List(_) => Kind::List,
            Datum::Text(_) => Kind::Text,
            Datum::Type(_) => Kind::Type,
            Datum::Register(..) => Kind::Register,
        }
    }

    pub fn fits(self, other: Kind) -> bool {
        self == other || self == Kind::Unknown || other == Kind::Unknown
    }

    pub fn describe(self) -> &'static str {
        match self {
            Kind::Int => "an integer",
            Kind::List => "a list of integers",
            Kind::Text => "a string",
            Kind::Type => "a type",
            Kind::Register => "a register",
            Kind::Unknown => "a compile-time value",
        }
    }
}

impl Value {
    pub fn known(datum: Datum) -> Value {
        let kind = Kind::of(&datum);
        Value::Static(Expr::Literal(datum), kind)
    }

    pub fn int(value: i128) -> Value {
        Value::known(Datum::Int(value))
    }

    pub fn ty(ty: Type) -> Value {
        Value::known(Datum::Type(ty))
    }

    pub fn family(family: TypeFamily) -> Value {
        Value::Set(Rc::new(Set { families: TypeSet(vec![family]), dependent: Vec::new() }))
    }

    pub fn datum(&self) -> Option<&Datum> {
        if let Value::Static(Expr::Literal(datum), _) = self { Some(datum) } else { None }
    }

    pub fn is_callable(&self) -> bool {
        use Value::*;
        matches!(self, Op(_) | Fragment(_) | Function(_) | Builtin(_) | Fact(_) | TypeDef(_) | Region(..) | Faulty)
    }
}

pub fn int(value: i128) -> Expr {
    Expr::Literal(Datum::Int(value))
}

impl Elaborator<'_> {
    /// What sort of thing the value is, for a message.
    pub(super) fn describe(&self, value: &Value) -> &'static str {
        match value {
            Value::Static(_, kind) => kind.describe(),
            Value::Float(_) => "a float",
            Value::List(_) => "a list",
            Value::Tuple(_) => "a tuple",
            Value::Set(_) | Value::TypeDef(_) => "a set of types",
            Value::Op(_) => "an op",
            Value::Fragment(_) => "a fragment",
            Value::Function(_) | Value::Builtin(_) | Value::Fact(_) => "a function",
            Value::Attribute(_) => "an attribute",
            Value::Region(..) => "a region",
            Value::Class(_) => "a class",
            Value::Multiclass(_) => "a multiclass",
            Value::Feature(_) => "a feature",
            Value::Effect(_) => "an effect",
            Value::Register(_) => "a register",
            Value::Port(_) if self.unit.ports_are_registers => "a register",
            Value::RegisterClass(_) => "a register class",
            Value::Source(_) => "a source",
            Value::Convention(_) => "a convention",
            Value::Port(_) | Value::Variable(_) | Value::Term(_) => "a run-time value",
            Value::Unbound(_) | Value::Reserved | Value::Faulty => "a name",
        }
    }

    /// The text that stands for a named thing in a name or a string.
    pub(super) fn name_of(&self, value: &Value) -> Option<String> {
        let description = &self.description;
        Some(match value {
            Value::Op(op) => description.ops[*op].name.clone(),
            Value::Fragment(fragment) => fragment.definition.name.plain()?.to_string(),
            Value::Function(function) => description.functions[*function].name.clone(),
            Value::Feature(feature) => description.features[*feature].name.clone(),
            Value::Register(register) => description.registers[*register].name.clone(),
            Value::Float(text) => text.to_string(),
            _ => return None,
        })
    }

    /// A short spelling, to tell the turns of a loop apart.
    pub(super) fn show(&self, value: &Value) -> String {
        match value.datum() {
            Some(Datum::Int(value)) => value.to_string(),
            Some(Datum::Text(text)) if text.len() < 40 => format!("{text:?}"),
            Some(Datum::Type(ty)) => self.description.type_name(*ty),
            _ => self.name_of(value).unwrap_or_else(|| "...".to_owned()),
        }
    }
}
