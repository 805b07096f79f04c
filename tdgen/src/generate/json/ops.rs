//! The records of ops, their signatures, and the terms of their meanings.

use std::ops::Range;

use itertools::Itertools;
use serde::Serialize;

use super::{Notation, Origin, Writer};
use crate::model::{self, ImmediateKind, Parameter, Statics, TypeSet};

#[derive(Serialize)]
pub struct Op {
    name: String,
    dialect: String,
    doc: String,
    #[serde(flatten)]
    signature: Signature,
    instances: Option<Vec<Types>>,
    meanings: Vec<Meaning>,
    asm: Option<String>,
    commutative: Option<[String; 2]>,
    effects: Vec<&'static str>,
    requires: Vec<String>,
    cost: u32,
    latency: u32,
    size: u32,
    kinds: Vec<String>,
    clobbers: Vec<String>,
    lanewise: bool,
    idiom: bool,
    library: Option<String>,
    reach: Option<u32>,
    inverse: Option<String>,
    form_of: Option<String>,
    origin: Origin,
}

#[derive(Serialize)]
pub struct Signature {
    type_parameters: Vec<TypeParameter>,
    parameters: Vec<String>,
    operands: Vec<Port>,
    immediates: Vec<Immediate>,
    results: Vec<Port>,
    tuples: Vec<Vec<String>>,
    variadic: bool,
    repeated: Vec<String>,
    conditions: Vec<String>,
}

#[derive(Serialize)]
struct TypeParameter {
    name: String,
    types: Vec<String>,
}

#[derive(Serialize)]
struct Port {
    name: String,
    r#type: String,
    class: Option<String>,
    registers: Option<Vec<String>>,
    tied: Option<String>,
    early: bool,
}

#[derive(Serialize)]
struct Immediate {
    name: String,
    kind: &'static str,
    low: Option<String>,
    high: Option<String>,
    attribute: Option<String>,
    region: Option<Types>,
}

#[derive(Serialize)]
struct Types {
    operands: Vec<String>,
    results: Vec<String>,
}

#[derive(Serialize)]
struct Meaning {
    conditions: Vec<String>,
    #[serde(flatten)]
    body: Body,
}

#[derive(Serialize)]
pub struct Body {
    statements: Vec<Statement>,
    results: Vec<Term>,
}

#[derive(Serialize)]
struct Statement {
    name: Option<String>,
    term: Term,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Term {
    Value { value: String, r#type: String },
    Application { op: String, operands: Vec<Term>, immediates: Vec<String>, r#type: Option<String> },
    Lanes { lane: Box<Term>, index: String, r#type: String },
}

impl Writer<'_> {
    pub(super) fn op(self, op: &model::Op) -> Op {
        let (signature, notation) = (&op.signature, Notation::of_op(self.0, op));
        let instance = |statics: &Statics| {
            let types = |ports: &[model::Port]| {
                ports.iter().filter_map(|port| port.ty.ty(self.0, statics)).map(|ty| self.0.type_name(ty)).collect()
            };
            Types { operands: types(&signature.operands), results: types(&signature.results) }
        };
        let meaning = |guards: &[model::Expr], body: &model::Body| Meaning {
            conditions: notation.exprs(guards),
            body: self.body(&notation, body),
        };
        Op {
            name: op.name.clone(),
            dialect: self.dialect(op.dialect),
            doc: op.doc.clone(),
            signature: self.signature(signature),
            instances: signature.instances(self.0).map(|instances| instances.iter().map(instance).collect()),
            meanings: op
                .meaning
                .iter()
                .map(|body| meaning(&[], body))
                .chain(op.cases.iter().map(|(guards, body)| meaning(guards, body)))
                .collect(),
            asm: op.asm.as_ref().map(|asm| notation.template(asm)),
            commutative: op.commutative.map(|(a, b)| [a, b].map(|at| signature.operands[at].name.clone())),
            effects: op.effects.names(),
            requires: self.features(op.requires),
            cost: op.cost,
            latency: op.latency,
            size: op.size,
            kinds: self.kinds(op.kinds),
            clobbers: op.clobbers.iter().map(|&class| self.class(class)).collect(),
            lanewise: op.lanewise,
            idiom: op.idiom,
            library: op.library.clone(),
            reach: op.reach,
            inverse: op.inverse.map(|other| self.0.op_name(other)),
            form_of: op.forms.original.map(|other| self.0.op_name(other)),
            origin: self.origin(op.origin),
        }
    }

    pub(super) fn signature(self, signature: &model::Signature) -> Signature {
        let notation = Notation::of_signature(self.0, signature);
        let type_parameter = |it: &model::TypeParameter| TypeParameter {
            name: it.name.clone(),
            types: it.set.0.iter().map(|&family| notation.set(&TypeSet(vec![family]))).collect(),
        };
        let parameter = |parameter: &Parameter| match *parameter {
            Parameter::Operand(at) => signature.operands[at].name.clone(),
            Parameter::Immediate(at) => signature.immediates[at].name.clone(),
        };
        let port = |port: &model::Port| Port {
            name: port.name.clone(),
            r#type: notation.expr(&port.ty),
            class: port.class.map(|class| self.class(class)),
            registers: Some(self.registers(&[port.fixed.as_slice(), &port.within].concat()))
                .filter(|it| !it.is_empty()),
            tied: port.tied.map(|at| signature.operands[at].name.clone()),
            early: port.early,
        };
        let tuples = |ports: &[model::Port], tuples: &[Range<usize>]| -> Vec<Vec<String>> {
            tuples.iter().map(|tuple| ports[tuple.clone()].iter().map(|port| port.name.clone()).collect()).collect()
        };
        let operand_tuples = tuples(&signature.operands, &signature.operand_tuples);
        Signature {
            type_parameters: signature.type_parameters.iter().map(type_parameter).collect(),
            parameters: signature.order.iter().map(parameter).collect(),
            operands: signature.operands.iter().map(port).collect(),
            immediates: (0..signature.immediates.len()).map(|at| self.immediate(&notation, signature, at)).collect(),
            results: signature.results.iter().map(port).collect(),
            tuples: [operand_tuples, tuples(&signature.results, &signature.result_tuples)].concat(),
            variadic: signature.variadic,
            repeated: signature.operands.iter().tail(signature.repeated).map(|port| port.name.clone()).collect(),
            conditions: notation.exprs(&signature.guards),
        }
    }

    fn immediate(self, notation: &Notation, signature: &model::Signature, at: usize) -> Immediate {
        let model::Immediate { name, kind, .. } = &signature.immediates[at];
        let attribute = signature.attribute(at).map(|id| &self.0.attributes[id]);
        let attribute = attribute.map(|def| format!("{}.{}", self.dialect(def.dialect), def.name));
        let region = signature.region(at).map(|region| Types {
            operands: notation.exprs(&region.arguments),
            results: notation.exprs(region.result.as_slice()),
        });
        let (kind, bounds) = match kind {
            _ if attribute.is_some() => ("attribute", None),
            _ if region.is_some() => ("region", None),
            ImmediateKind::Int(bounds) => (kind.name(), bounds.as_ref()),
            _ => (kind.name(), None),
        };
        let (low, high) = bounds.map(|(low, high)| (notation.expr(low), notation.expr(high))).unzip();
        Immediate { name: name.clone(), kind, low, high, attribute, region }
    }

    pub(super) fn body(self, notation: &Notation, body: &model::Body) -> Body {
        let statement = |it: &model::Statement| Statement {
            name: it.slot.map(|slot| notation.value(slot)),
            term: self.term(notation, &it.term),
        };
        Body {
            statements: body.statements.iter().map(statement).collect(),
            results: body.results.iter().map(|term| self.term(notation, term)).collect(),
        }
    }

    pub(super) fn term(self, notation: &Notation, term: &model::Term) -> Term {
        match term {
            model::Term::Value { slot, ty } => Term::Value { value: notation.value(*slot), r#type: notation.expr(ty) },
            model::Term::Apply(application) => Term::Application {
                op: self.0.op_name(application.op),
                operands: application.operands.iter().map(|operand| self.term(notation, operand)).collect(),
                immediates: notation.exprs(&application.immediates),
                r#type: application.ty.as_ref().map(|ty| notation.expr(ty)),
            },
            model::Term::Lanes { index, lane, ty } => Term::Lanes {
                lane: Box::new(self.term(notation, lane)),
                index: notation.expr(&model::Expr::Variable(*index)),
                r#type: notation.expr(ty),
            },
        }
    }
}
