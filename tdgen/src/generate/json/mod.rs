//! `gen json`: the elaborated records, for other programs to read.
//!
//! The structs of this folder are the format, which docs/generators.md states. They name everything, and share no
//! layout with the model, so that the model can change. A key may be added; any other change needs a new `VERSION`.

mod machine;
mod ops;
mod rewrites;

use itertools::Itertools;
use serde::Serialize;

use super::notation::Notation;
use crate::model::{self, Description, FeatureSet};

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Records {
    version: u32,
    dialects: Vec<Dialect>,
    features: Vec<Feature>,
    types: Vec<TypeDef>,
    attributes: Vec<Attribute>,
    functions: Vec<Function>,
    ops: Vec<ops::Op>,
    rules: Vec<rewrites::Rule>,
    legalize: Vec<rewrites::Row>,
    bindings: Vec<rewrites::Binding>,
    #[serde(flatten)]
    machine: machine::Machine,
}

#[derive(Serialize)]
struct Dialect {
    name: String,
    imports: Vec<String>,
}

#[derive(Serialize)]
struct Feature {
    name: String,
    doc: String,
}

#[derive(Serialize)]
struct TypeDef {
    name: String,
    dialect: String,
    parameters: Vec<TypeDefParameter>,
    represents: String,
    origin: Origin,
}

#[derive(Serialize)]
struct TypeDefParameter {
    name: String,
    low: Option<i16>,
    high: Option<i16>,
    types: Option<Vec<String>>,
}

#[derive(Serialize)]
struct Attribute {
    name: String,
    dialect: String,
    cases: Vec<String>,
}

#[derive(Serialize)]
struct Function {
    name: String,
    parameters: Vec<String>,
    body: String,
}

#[derive(Serialize)]
struct Origin {
    file: String,
    line: u32,
}

/// Makes the records of one description.
#[derive(Clone, Copy)]
struct Writer<'a>(&'a Description);

pub fn json(description: &Description) -> impl Serialize + use<> {
    let writer = Writer(description);
    let dialect = |it: &model::Dialect| Dialect {
        name: it.name.clone(),
        imports: it.imports.iter().map(|&id| writer.dialect(id)).collect(),
    };
    let attribute = |it: &model::AttributeDef| Attribute {
        name: it.name.clone(),
        dialect: writer.dialect(it.dialect),
        cases: it.cases.clone(),
    };
    let function = |it: &model::Function| Function {
        name: it.name.clone(),
        parameters: it.parameters.clone(),
        body: Notation::new(description, &it.parameters, &[]).expr(&it.body),
    };
    Records {
        version: VERSION,
        dialects: description.dialects.values().map(dialect).collect(),
        features: description
            .features
            .iter()
            .map(|it| Feature { name: it.name.clone(), doc: it.doc.clone() })
            .collect(),
        types: description.types.values().map(|it| writer.type_def(it)).collect(),
        attributes: description.attributes.values().map(attribute).collect(),
        functions: description.functions.values().map(function).collect(),
        ops: description.ops.values().map(|it| writer.op(it)).collect(),
        rules: description.rules.iter().map(|it| writer.rule(it)).collect(),
        legalize: description.legalize.iter().map(|it| writer.row(it)).collect(),
        bindings: description.bindings.iter().map(|it| writer.binding(it)).collect(),
        machine: writer.machine(),
    }
}

impl Writer<'_> {
    fn type_def(self, def: &model::TypeDef) -> TypeDef {
        let names = def.parameters.iter().map(|parameter| parameter.0.clone()).collect_vec();
        let parameter = |((name, low, high), listed): (&(String, i16, i16), &Vec<model::Type>)| {
            let types = (!listed.is_empty()).then(|| listed.iter().map(|&ty| self.0.type_name(ty)).collect());
            let (low, high) = listed.is_empty().then_some((*low, *high)).unzip();
            TypeDefParameter { name: name.clone(), low, high, types }
        };
        TypeDef {
            name: def.name.clone(),
            dialect: self.dialect(def.dialect),
            parameters: def.parameters.iter().zip(&def.listed).map(parameter).collect(),
            represents: Notation::new(self.0, &names, &[]).expr(&def.representation),
            origin: self.origin(def.origin),
        }
    }

    fn dialect(self, id: model::DialectId) -> String {
        self.0.dialects[id].name.clone()
    }

    fn origin(self, origin: model::Origin) -> Origin {
        Origin { file: self.0.files.get(origin.file as usize).cloned().unwrap_or_default(), line: origin.line }
    }

    fn features(self, features: FeatureSet) -> Vec<String> {
        self.0.feature_names(features).map_into().collect()
    }

    fn kinds(self, kinds: model::Kinds) -> Vec<String> {
        self.0.kinds.iter().enumerate().filter(|(at, _)| kinds.0 >> at & 1 == 1).map(|(_, name)| name.clone()).collect()
    }

    fn registers(self, ids: &[model::RegisterId]) -> Vec<String> {
        ids.iter().map(|&id| self.register(id)).collect()
    }

    fn register(self, id: model::RegisterId) -> String {
        self.0.registers[id].name.clone()
    }

    fn class(self, id: model::RegisterClassId) -> String {
        self.0.register_classes[id].name.clone()
    }
}
