//! What a description says, once every class, loop and name is resolved. Plain data, and the queries on it.

mod builtin;
mod composed;
mod core_op;
mod cpu;
mod datum;
mod description;
mod evaluate;
mod expr;
mod few;
mod gpu;
mod instantiate;
mod layout;
mod lazy;
mod machine;
mod op;
mod rule;
mod sequence;
mod shared;
mod source;
mod term;
mod type_list;
mod types;
mod values;
mod waves;

pub use builtin::Builtin;
pub use composed::{AttributeDef, AttributeId, Region};
pub use core_op::CoreOp;
pub use cpu::{Cpu, Pipe, Timing};
pub use datum::Datum;
pub use description::{Description, Dialect, DialectId, Feature, FeatureSet, Origin, Search};
pub(crate) use evaluate::MAX_ELEMENTS;
pub use evaluate::Spellings;
pub use expr::{Expr, Fact, Function, FunctionId, Slot, Statics};
pub use few::{few, few_cloned};
pub use gpu::{AddressSpace, Api, Atomicity, Gpu, Ordering, Scope};
pub use instantiate::{Builder, Environment, IllTyped};
pub use layout::Layout;
pub use lazy::Lazy;
pub use machine::{Container, Convention, Register, RegisterClass, RegisterClassId, RegisterId, Target};
pub use op::{Effects, Immediate, ImmediateKind, Op, OpId, Parameter, Port, Signature, Tolerance, TypeParameter};
pub use rule::{Action, Binding, Extension, LegalizeRow, Pattern, Rewrite, Rule, RuleKind};
pub use sequence::{Sequence, SequenceRole, Step, StepPort};
pub use shared::Shared;
pub use source::{Form, Forms, Source, Supply};
pub use term::{Application, Body, Statement, Term, ValueSlot};
pub use type_list::TypeList;
pub use types::{CustomType, Scalar, Type, TypeDef, TypeDefId, TypeFamily, TypeSet};
pub use values::Values;
pub use waves::{CodeObject, Counter, Hazard, Kinds, Ports, Regrouping};

/// Declares a typed index into one of the description's tables.
macro_rules! index {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub struct $name(u32);
        cranelift_entity::entity_impl!($name);
    };
}
pub(crate) use index;
