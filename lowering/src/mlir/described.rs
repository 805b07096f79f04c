//! Reads the ops and types that a description defines from MLIR, which knows them only by their spelling.
//!
//! An op is in generic syntax, with each immediate as the attribute of its name. A pointer is `!core.ptr<3>`, or
//! `!core.ptr` in space 0. A dialect's own type is `!fixed.q<15>`, and a case of its attribute `#fixed.rounding<"down">`.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdgen::Description;
use tdgen::generate::mlir_type;
use tdgen::model::{self, CoreOp, Datum, Immediate, ImmediateKind, OpId, Scalar};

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
            Some((name, rest)) => (name, split_arguments(rest.strip_suffix('>')?)),
            None => (body, Vec::new()),
        };
        match (dialect, name, &arguments[..]) {
            ("core", "ptr", []) => return Some(model::Type::PTR),
            ("core", "ptr", [space]) => return Some(model::Type::scalar(Scalar::Ptr(integer_argument(space)?))),
            _ => {}
        }
        let dialects = &self.description.dialects;
        let mut types = self.description.types.iter();
        let (id, def) = types.find(|(_, def)| def.name == name && dialects[def.dialect].name == dialect)?;
        let argument = |(at, text): (usize, &&str)| match &def.listed.get(at)?[..] {
            [] => integer_argument(text).map(Datum::Int),
            listed => self.type_argument(text, listed).map(Datum::Type),
        };
        self.description.type_with(id, &arguments.iter().enumerate().map(argument).collect::<Option<Vec<_>>>()?)
    }

    fn type_argument(&self, text: &str, listed: &[model::Type]) -> Option<model::Type> {
        // A type only lists earlier ones, so this ends however deep the text nests.
        let is_listed = |&(dialect, body): &(&str, &str)| {
            let start = format!("!{dialect}.{}", body.split('<').next().unwrap_or(body));
            listed.iter().any(|&ty| mlir_type(self.description, ty).split('<').next() == Some(&start))
        };
        match text.strip_prefix('!').and_then(|text| text.split_once('.')) {
            Some(own) => is_listed(&own).then(|| self.unregistered_type(own.0, own.1))?,
            None => listed.iter().copied().find(|&ty| mlir_type(self.description, ty) == text),
        }
    }

    /// The immediates of `op`, a use of `id`, once it is checked to fit the signature with these types.
    pub fn immediates(
        &self,
        op: Operation,
        id: OpId,
        operands: &[model::Type],
        results: &[model::Type],
    ) -> Result<SmallVec<[Datum; 1]>> {
        let (described, name) = (&self.description.ops[id], op.name());
        if !described.signature.regions.is_empty() {
            return Err(op.error(format!("`{name}` has regions, which no stage leaves")));
        }
        self.immediates_and_regions(op, id, operands, results)
    }

    /// The same for `import`. The immediate of a region is its position.
    pub fn immediates_and_regions(
        &self,
        op: Operation,
        id: OpId,
        operands: &[model::Type],
        results: &[model::Type],
    ) -> Result<SmallVec<[Datum; 1]>> {
        let (signature, name) = (&self.description.ops[id].signature, op.name());
        if matches!(self.description.ops[id].core, Some(CoreOp::Yield | CoreOp::RegionCall)) {
            return Err(op.error(format!("`{name}` cannot stand here")));
        }
        if op.regions().len() != signature.regions.len() || !op.successors().is_empty() {
            let regions = match signature.regions.len() {
                0 => "no regions".into(),
                1 => "one region".into(),
                count => format!("{count} regions"),
            };
            return Err(op.error(format!("`{name}` takes {regions} and no successors")));
        }
        if signature.bind_types(self.description, operands, results).is_none() {
            return Err(self.no_form(op, operands, results));
        }
        let read = |(at, immediate): (usize, &Immediate)| {
            let attribute = op.attribute(&immediate.name);
            let needs = |what: &str| op.error(format!("`{name}` needs {what} as its attribute `{}`", immediate.name));
            match (signature.regions.iter().position(|region| region.immediate == at), signature.attribute(at)) {
                (Some(position), _) => Ok(Datum::Int(position as i128)),
                (_, Some(id)) => {
                    let (cases, given) = (self.description.cases(id), attribute.map(|it| it.to_string()));
                    let position = cases.iter().position(|case| Some(case) == given.as_ref());
                    position.map(|it| Datum::Int(it as i128)).ok_or_else(|| needs(&cases.join(" or ")))
                }
                _ => {
                    let result = results.first().map(|&ty| self.description.underlying(ty));
                    datum(&immediate.kind, attribute, result.as_ref()).ok_or_else(|| needs(expected(&immediate.kind)))
                }
            }
        };
        let immediates = signature.immediates.iter().enumerate().map(read).collect::<Result<SmallVec<[Datum; 1]>>>()?;
        match signature.bind(self.description, operands, &immediates, results) {
            Some(_) => Ok(immediates),
            None => Err(op.error(format!("`{name}` does not allow these types and attributes together"))),
        }
    }

    /// The refusal of a use with these types.
    pub fn no_form(&self, op: Operation, operands: &[model::Type], results: &[model::Type]) -> crate::Error {
        let list =
            |types: &[model::Type]| itertools::join(types.iter().map(|&ty| self.description.type_name(ty)), ", ");
        op.error(format!("`{}` has no form ({}) -> ({})", op.name(), list(operands), list(results)))
    }
}

/// Parts a type's arguments at the commas outside any `< >`.
fn split_arguments(text: &str) -> Vec<&str> {
    let mut depth = 0_isize;
    let is_outer_comma = |character| {
        depth += isize::from(character == '<') - isize::from(character == '>');
        character == ',' && depth == 0
    };
    text.split(is_outer_comma).map(str::trim).collect()
}

/// `15`, or `15 : i64` as MLIR prints it once it knows the dialect.
fn integer_argument<T: std::str::FromStr>(text: &str) -> Option<T> {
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
