//! Reads the ops and types that a description defines from MLIR, which knows them only by their spelling.
//!
//! An op is in generic syntax, with each immediate as the attribute of its name. A pointer is `!core.ptr<3>`, or
//! `!core.ptr` in space 0, and a dialect's own type is `!fixed.q<15>`.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdgen::Description;
use tdgen::model::{self, Datum, Immediate, ImmediateKind, OpId, Scalar};

use super::{Attribute, Operation, Type, TypeKind};
use crate::Result;

pub struct Described<'a> {
    description: &'a Description,
    ops: FxHashMap<(&'a str, &'a str), OpId>,
}

impl<'a> Described<'a> {
    pub fn new(description: &'a Description) -> Self {
        let named = |(id, op): (OpId, &'a model::Op)| ((&*description.dialects[op.dialect].name, &*op.name), id);
        Described { description, ops: description.ops.iter().map(named).collect() }
    }

    /// The op that is spelt `dialect.op`.
    pub fn op(&self, name: &str) -> Option<OpId> {
        self.ops.get(&name.split_once('.')?).copied()
    }

    /// The type of a number, a vector (flattened), a pointer or a dialect's own value. An error says why there is none.
    pub fn ty(&self, ty: &Type) -> Result<model::Type, String> {
        match &ty.kind {
            TypeKind::Integer(bits) => model::Type::int(*bits)
                .ok_or_else(|| format!("`{ty}` is not supported: integers have 1 to {} bits", model::Type::MAX_BITS)),
            TypeKind::Index => Ok(model::Type::I64),
            TypeKind::Float(format) => Ok(model::Type::scalar(*format)),
            TypeKind::Vector { shape, element } => {
                let lane = self.ty(element)?;
                let lanes = shape.iter().fold(1u64, |lanes, &size| lanes.saturating_mul(size));
                if lanes > model::Type::MAX_LANES.into() {
                    Err(format!("`{ty}` is not supported: vectors have at most {} lanes", model::Type::MAX_LANES))
                } else if lane.is_int() || lane.is_float() {
                    Ok(lane.with_lanes(lanes as u32))
                } else {
                    Err(format!("`{ty}` is not supported: the lanes of a vector are numbers"))
                }
            }
            TypeKind::Unregistered { dialect, body } => {
                self.unregistered_type(dialect, body).ok_or_else(|| format!("no loaded dialect has the type `{ty}`"))
            }
            _ => Err(format!("the type `{ty}` is not supported")),
        }
    }

    fn unregistered_type(&self, dialect: &str, body: &str) -> Option<model::Type> {
        let (name, arguments) = match body.split_once('<') {
            Some((name, rest)) => {
                (name, rest.strip_suffix('>')?.split(',').map(integer_argument).collect::<Option<_>>()?)
            }
            None => (body, Vec::new()),
        };
        match (dialect, name, &arguments[..]) {
            ("core", "ptr", []) => return Some(model::Type::PTR),
            ("core", "ptr", &[space]) => return Some(model::Type::scalar(Scalar::Ptr(space.try_into().ok()?))),
            _ => {}
        }
        let dialects = &self.description.dialects;
        let mut types = self.description.types.iter();
        let (def, _) = types.find(|(_, def)| def.name == name && dialects[def.dialect].name == dialect)?;
        self.description.custom_type(def, &arguments)
    }

    /// The immediates of `op`, a use of `id`, once it is checked to fit the signature with these types.
    pub fn immediates(
        &self,
        op: Operation,
        id: OpId,
        operands: &[model::Type],
        results: &[model::Type],
    ) -> Result<SmallVec<[Datum; 1]>> {
        let signature = &self.description.ops[id].signature;
        let name = op.name();
        if !op.regions().is_empty() || !op.successors().is_empty() {
            return Err(op.error(format!("`{name}` takes no regions and no successors")));
        }
        if signature.bind_types(self.description, operands, results).is_none() {
            let list =
                |types: &[model::Type]| itertools::join(types.iter().map(|&ty| self.description.type_name(ty)), ", ");
            return Err(op.error(format!("`{name}` has no form ({}) -> ({})", list(operands), list(results))));
        }
        let read = |immediate: &Immediate| {
            datum(&immediate.kind, op.attribute(&immediate.name), results.first()).ok_or_else(|| {
                op.error(format!("`{name}` needs {} as its attribute `{}`", expected(&immediate.kind), immediate.name))
            })
        };
        let immediates: SmallVec<[Datum; 1]> = signature.immediates.iter().map(read).collect::<Result<_>>()?;
        match signature.bind(self.description, operands, &immediates, results) {
            Some(_) => Ok(immediates),
            None => Err(op.error(format!("`{name}` does not allow these types and attributes together"))),
        }
    }
}

/// `15`, or `15 : i64` as MLIR prints it once it knows the dialect.
fn integer_argument(text: &str) -> Option<i128> {
    text.split(':').next()?.trim().parse().ok()
}

fn datum(kind: &ImmediateKind, attribute: Option<Attribute>, result: Option<&model::Type>) -> Option<Datum> {
    match kind {
        ImmediateKind::Label => Some(Datum::Int(0)),
        ImmediateKind::Int(_) => attribute?.integer().map(Datum::Int),
        ImmediateKind::List => Some(attribute?.integers()?.into_iter().collect()),
        ImmediateKind::Symbol => Some(Datum::Text(attribute?.text()?.into())),
        ImmediateKind::Constant | ImmediateKind::Pool => attribute?.constant(*result?),
    }
}

fn expected(kind: &ImmediateKind) -> &'static str {
    match kind {
        ImmediateKind::Int(_) | ImmediateKind::Label => "an integer",
        ImmediateKind::List => "an array of integers",
        ImmediateKind::Symbol => "a symbol",
        ImmediateKind::Constant | ImmediateKind::Pool => "a constant of its result's type",
    }
}

impl Attribute<'_> {
    /// A number for all lanes of `ty`, or elements or an array with one for each.
    pub fn constant(self, ty: model::Type) -> Option<Datum> {
        let lanes = if let Some(value) = self.integer().or_else(|| self.float_bits()) {
            Datum::Int(value)
        } else if let Some(elements) = self.elements() {
            let fits = elements.count() == u64::from(ty.lanes);
            fits.then(|| elements.splat().map_or_else(|| elements.iter().collect(), Datum::Int))?
        } else {
            self.integers()?.into_iter().collect()
        };
        lanes.as_constant(ty)
    }
}
