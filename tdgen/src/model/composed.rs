//! What the ops and types of a user's dialect may have, and instructions do not: types as parameters of types,
//! attributes with named cases, regions, and meanings that depend on types.

use serde::{Deserialize, Serialize};

use super::{Body, CustomType, Datum, Description, DialectId, Expr, Op, Signature, Statics, Type, TypeDefId, index};

index!(AttributeId);

/// `attribute rounding = down, nearest;`. An immediate holds the position of its case.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AttributeDef {
    pub dialect: DialectId,
    pub name: String,
    pub cases: Vec<String>,
}

/// `body: region(i64, T) -> T`. It is an immediate, which holds the position of a region of the op being imported.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Region {
    /// An index into `Signature::immediates`.
    pub immediate: usize,
    pub arguments: Vec<Expr>,
    pub result: Option<Expr>,
}

impl Signature {
    /// The region that the immediate at this position stands for.
    pub fn region(&self, immediate: usize) -> Option<&Region> {
        self.regions.iter().find(|region| region.immediate == immediate)
    }

    /// The attribute whose cases the immediate at this position takes.
    pub fn attribute(&self, immediate: usize) -> Option<AttributeId> {
        self.attributes.iter().find(|(at, _)| *at == immediate).map(|&(_, attribute)| attribute)
    }
}

impl Op {
    /// The meaning of a use with these variables.
    pub fn meaning_at(&self, description: &Description, statics: &Statics) -> Option<&Body> {
        let case = || self.cases.iter().find(|(guards, _)| guards.iter().all(|it| it.holds(description, statics)));
        self.meaning.as_deref().or_else(|| Some(&case()?.1))
    }

    /// Its one meaning, or that of each case.
    pub fn meanings(&self) -> impl Iterator<Item = &Body> {
        self.meaning.as_deref().into_iter().chain(self.cases.iter().map(|(_, body)| body))
    }
}

impl Description {
    /// Whether the dialect is neither `core` nor a machine's.
    pub fn is_above_core(&self, dialect: DialectId) -> bool {
        dialect != self.ops[self.core(super::CoreOp::Const)].dialect && !self.is_machine(dialect)
    }

    /// Each case of the attribute, as MLIR spells it.
    pub fn cases(&self, attribute: AttributeId) -> Vec<String> {
        let AttributeDef { dialect, name, cases } = &self.attributes[attribute];
        cases.iter().map(|case| format!("#{}.{name}<\"{case}\">", self.dialects[*dialect].name)).collect()
    }

    /// Each is an integer or a type.
    pub fn type_arguments(&self, custom: CustomType) -> impl Iterator<Item = Datum> {
        let argument = |(listed, held): (&Vec<Type>, i16)| {
            listed.get(held as usize).map_or(Datum::Int(held.into()), |&ty| Datum::Type(ty))
        };
        self.types[custom.def].listed.iter().zip(custom.parameters).map(argument)
    }

    /// `None` unless each argument is one that its parameter takes.
    pub fn type_with(&self, def: TypeDefId, arguments: &[Datum]) -> Option<Type> {
        let held = |(at, argument): (usize, &Datum)| match self.types[def].listed.get(at)? {
            listed if listed.is_empty() => argument.int(),
            listed => listed.iter().position(|&ty| Some(ty) == argument.ty()).map(|at| at as i128),
        };
        self.custom_type(def, &arguments.iter().enumerate().map(held).collect::<Option<Vec<_>>>()?)
    }

    /// The instances with each integer at an end of its range, and with each type that is listed.
    pub fn sample_instances(&self, id: TypeDefId) -> impl Iterator<Item = Type> {
        let def = &self.types[id];
        let values = def.parameters.iter().zip(&def.listed).map(|(&(_, low, high), listed)| match listed.is_empty() {
            true => vec![i128::from(high), low.into()],
            false => (low.into()..=high.into()).collect(),
        });
        itertools::Itertools::multi_cartesian_product(values).filter_map(move |held| self.custom_type(id, &held))
    }
}
