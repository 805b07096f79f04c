//! A whole description: some dialects with all that they import, and the target and features in force.

use cranelift_entity::PrimaryMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{
    Binding, CoreOp, CustomType, Datum, Function, FunctionId, LegalizeRow, Op, OpId, Pattern, Register, RegisterClass,
    RegisterClassId, RegisterId, Rule, Scalar, Sequence, Shared, Target, Type, TypeDef, TypeDefId, index,
};

index!(DialectId);

/// Every table is in the order of definition, with a dialect after those that it imports. No order depends on a name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Description {
    /// The paths that an `Origin` refers to.
    pub files: Vec<String>,
    pub dialects: PrimaryMap<DialectId, Dialect>,
    pub features: Vec<Feature>,
    pub types: PrimaryMap<TypeDefId, TypeDef>,
    pub attributes: PrimaryMap<super::AttributeId, super::AttributeDef>,
    pub functions: PrimaryMap<FunctionId, Function>,
    pub ops: Shared<PrimaryMap<OpId, Op>>,
    /// The op for each `CoreOp`, by its discriminant.
    pub core_ops: Vec<OpId>,
    pub rules: Shared<Vec<Rule>>,
    /// The rules that never stop making new terms, so that only a budget ends them. Indices into `rules`.
    pub endless_rules: Vec<usize>,
    pub patterns: Shared<Vec<Pattern>>,
    pub legalize: Shared<Vec<LegalizeRow>>,
    pub bindings: Shared<Vec<Binding>>,
    pub registers: PrimaryMap<RegisterId, Register>,
    pub register_classes: PrimaryMap<RegisterClassId, RegisterClass>,
    pub sequences: Vec<Sequence>,
    /// The names of the kinds of ops.
    pub kinds: Vec<String>,
    pub counters: Vec<super::Counter>,
    pub hazards: Vec<super::Hazard>,
    pub cpus: Vec<super::Cpu>,
    pub targets: Vec<Target>,
    /// An index into `targets`.
    pub chosen_target: usize,
    /// The chosen target's features, with the user's changes.
    pub enabled: FeatureSet,
    pub search: Search,
}

/// What the e-graphs look for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Search {
    #[default]
    Cheapest,
    /// To measure what the e-graphs add: the rules run once, and extraction keeps its first choices.
    Greedy,
    /// For tests: extraction takes the dearest form of each value, so that costs cannot hide a wrong rule.
    Dearest,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dialect {
    pub name: String,
    pub imports: Vec<DialectId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Feature {
    pub name: String,
    pub doc: String,
}

/// One bit for each of `Description::features`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FeatureSet(pub u128);

impl FeatureSet {
    pub fn includes(self, other: FeatureSet) -> bool {
        self.0 & other.0 == other.0
    }
}

/// Where a definition was written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// An index into `Description::files`.
    pub file: u32,
    /// Counted from 1.
    pub line: u32,
}

impl Description {
    pub fn target(&self) -> Option<&Target> {
        self.targets.get(self.chosen_target)
    }

    /// Puts the target of this name in force, with its own features. Without one, nothing changes.
    pub fn choose_target(&mut self, name: &str) {
        if let Some(at) = self.targets.iter().position(|target| target.name == name) {
            self.chosen_target = at;
            self.enabled = self.targets[at].features;
        }
    }

    /// The description under each of its targets: as that is, and with each feature that is not fixed changed in turn.
    /// The first is the description as it stands.
    pub fn variants(&self) -> Vec<Description> {
        let mut choices = vec![(self.chosen_target, self.enabled)];
        for (at, target) in self.targets.iter().enumerate() {
            let free = self.free_features(target);
            choices.extend([0].into_iter().chain(free).map(|changed| (at, FeatureSet(target.features.0 ^ changed))));
        }
        let distinct = choices.into_iter().unique_by(|&(target, enabled)| (target, enabled.0));
        distinct.map(|(chosen_target, enabled)| Description { chosen_target, enabled, ..self.clone() }).collect()
    }

    /// The bit of each feature that `--features` may change.
    pub fn free_features(&self, target: &Target) -> impl Iterator<Item = u128> {
        let fixed = self.cpus.iter().fold(target.fixed_features.0, |all, cpu| all | cpu.feature.0);
        (0..self.features.len()).map(|at| 1 << at).filter(move |bit| fixed & bit == 0)
    }

    /// The names of the features that are on.
    pub fn enabled_features(&self) -> impl Iterator<Item = &str> {
        self.feature_names(self.enabled)
    }

    /// Whether the dialect's ops and rules belong to a machine.
    pub fn is_machine(&self, dialect: DialectId) -> bool {
        self.targets.iter().any(|target| target.dialect == dialect)
    }

    /// Whether the dialect is portable or the chosen target's.
    pub fn is_in_force(&self, dialect: DialectId) -> bool {
        !self.is_machine(dialect) || self.target().is_some_and(|target| target.dialect == dialect)
    }

    /// Whether the chosen target and features have this op.
    pub fn is_available(&self, op: OpId) -> bool {
        self.is_in_force(self.ops[op].dialect) && self.enabled.includes(self.ops[op].requires)
    }

    /// The rows of the `legalize` tables in the order in which they are tried: the target's, then the portable ones.
    pub fn rows_in_force(&self) -> impl Iterator<Item = &LegalizeRow> {
        let rows = self.legalize.iter().filter(|row| self.is_in_force(row.dialect));
        rows.sorted_by_key(|row| !self.is_machine(row.dialect))
    }

    pub fn core(&self, op: CoreOp) -> OpId {
        self.core_ops[op as usize]
    }

    pub fn is(&self, op: OpId, core: CoreOp) -> bool {
        self.core(core) == op
    }

    /// `file:line`
    pub fn place(&self, origin: Origin) -> String {
        format!("{}:{}", self.files.get(origin.file as usize).map_or("?", String::as_str), origin.line)
    }

    /// `dialect.op`, as MLIR spells it.
    pub fn op_name(&self, op: OpId) -> String {
        format!("{}.{}", self.dialects[self.ops[op].dialect].name, self.ops[op].name)
    }

    pub fn type_name(&self, ty: Type) -> String {
        let Scalar::Custom(custom) = ty.element else { return ty.to_string() };
        let def = &self.types[custom.def];
        let argument = |it: Datum| it.ty().map_or(it.int().unwrap_or_default().to_string(), |ty| self.type_name(ty));
        match self.type_arguments(custom).map(argument).join(", ") {
            arguments if arguments.is_empty() => def.name.clone(),
            arguments => format!("{}({arguments})", def.name),
        }
    }

    /// `None` unless each argument is within its parameter's bounds.
    pub fn custom_type(&self, def: TypeDefId, arguments: &[i128]) -> Option<Type> {
        let declared = &self.types[def].parameters;
        if arguments.len() != declared.len() {
            return None;
        }
        let mut parameters = [0; CustomType::MAX_PARAMETERS];
        for ((parameter, &argument), &(_, low, high)) in parameters.iter_mut().zip(arguments).zip(declared) {
            *parameter = i16::try_from(argument).ok().filter(|argument| (low..=high).contains(argument))?;
        }
        Some(Type::scalar(Scalar::Custom(CustomType { def, parameters })))
    }

    /// What represents a custom type, one step down. `None` for any other type.
    pub fn representation(&self, ty: Type) -> Option<Type> {
        let Scalar::Custom(custom) = ty.element else { return None };
        self.types[custom.def].representation.ty(self, &self.type_arguments(custom).collect())
    }
}
