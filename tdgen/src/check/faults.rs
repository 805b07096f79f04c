//! Tests one demand at concrete types and immediates, and tells how it fails.

use smallvec::SmallVec;

use super::claim::{Demand, Use};
use super::search::evaluate;
use crate::model::{Datum, Description, Expr, ImmediateKind, RegisterClassId, Statics, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Types,
    Immediates,
}

/// A `usize` is a position in the op's signature.
#[derive(Clone, Copy)]
pub enum Fault {
    /// As `wider(i128)`.
    NoSuchType,
    OutsideSet {
        parameter: usize,
        ty: Type,
    },
    /// A `where` over types alone.
    TypeGuard,
    /// The port is `None` when no op is involved.
    Mismatch {
        port: Option<usize>,
        found: Type,
        wanted: Type,
    },
    Class {
        found: RegisterClassId,
        wanted: RegisterClassId,
    },
    /// An immediate overflows or divides by zero.
    NoValue,
    OutOfBounds {
        immediate: usize,
        value: i128,
        low: i128,
        high: i128,
    },
    /// A list where an integer is wanted, or a constant with the wrong number of lanes.
    WrongSort {
        immediate: usize,
    },
    ImmediateGuard,
}

/// Whether a pattern's part could have matched.
pub fn matches(description: &Description, demand: &Demand, statics: &Statics, depth: Depth) -> bool {
    // Matching gives a constant in its one spelling, so 255 is never a lane of `i8`.
    let is_spelt_right = |used: &Use| match (&used.immediates[..], &used.results[..]) {
        ([Expr::Variable(slot)], [ty]) if is_constant(&description.ops[used.op].signature.immediates[0].kind) => {
            let datum = statics.get(*slot);
            datum.zip(ty.ty(description, statics)).and_then(|(datum, ty)| datum.as_constant(ty)).as_ref() == datum
        }
        _ => true,
    };
    test(description, demand, statics, depth).is_ok()
        && !matches!(demand, Demand::Use(used) if depth == Depth::Immediates && !is_spelt_right(used))
}

fn is_constant(kind: &ImmediateKind) -> bool {
    matches!(kind, ImmediateKind::Constant | ImmediateKind::Pool)
}

pub fn test(description: &Description, demand: &Demand, statics: &Statics, depth: Depth) -> Result<(), Fault> {
    let ty = |expr: &Expr| evaluate(description, expr, statics).and_then(|datum| datum.ty()).ok_or(Fault::NoSuchType);
    match demand {
        Demand::Type { found, wanted } => same(None, ty(found)?, ty(wanted)?),
        Demand::Class { found, wanted } => {
            let class = |(expr, class): &(Expr, Option<_>)| Ok(class.or(description.default_class(ty(expr)?)));
            match class(found)?.zip(class(wanted)?) {
                Some((found, wanted)) if found != wanted => Err(Fault::Class { found, wanted }),
                _ => Ok(()),
            }
        }
        Demand::Use(used) => {
            let signature = &description.ops[used.op].signature;
            let ports = used.operands.iter().take(signature.operands.len()).chain(&used.results);
            let types: SmallVec<[Type; 4]> = ports.map(ty).collect::<Result<_, _>>()?;
            let inner = test_types(description, used, &types)?;
            if depth == Depth::Types { Ok(()) } else { test_immediates(description, used, statics, inner) }
        }
    }
}

fn same(port: Option<usize>, found: Type, wanted: Type) -> Result<(), Fault> {
    if found == wanted { Ok(()) } else { Err(Fault::Mismatch { port, found, wanted }) }
}

/// Gives the op's own type arguments.
fn test_types(description: &Description, used: &Use, types: &[Type]) -> Result<Statics, Fault> {
    let signature = &description.ops[used.op].signature;
    let mut inner = Statics::default();
    for (port, &ty) in signature.ports().zip(types) {
        if let Expr::Variable(slot) = port.ty {
            inner.unify(slot, Datum::Type(ty));
        }
    }
    for (parameter, declared) in signature.type_parameters.iter().enumerate() {
        let ty = inner.get(declared.slot).and_then(Datum::ty).ok_or(Fault::NoSuchType)?;
        if !declared.set.contains(ty) {
            return Err(Fault::OutsideSet { parameter, ty });
        }
    }
    for (at, (port, &found)) in signature.ports().zip(types).enumerate() {
        same(Some(at), found, port.ty.ty(description, &inner).ok_or(Fault::NoSuchType)?)?;
    }
    if signature.type_guards().all(|guard| guard.holds(description, &inner)) {
        Ok(inner)
    } else {
        Err(Fault::TypeGuard)
    }
}

fn test_immediates(description: &Description, used: &Use, statics: &Statics, mut inner: Statics) -> Result<(), Fault> {
    let signature = &description.ops[used.op].signature;
    for (immediate, (declared, expr)) in signature.immediates.iter().zip(&used.immediates).enumerate() {
        let datum = evaluate(description, expr, statics).ok_or(Fault::NoValue)?;
        let datum = match &declared.kind {
            ImmediateKind::Int(_) => datum.int().map(Datum::Int),
            ImmediateKind::List => datum.list().is_some().then_some(datum),
            ImmediateKind::Symbol => datum.text().is_some().then_some(datum),
            ImmediateKind::Label => Some(datum),
            ImmediateKind::Constant | ImmediateKind::Pool => {
                used.results.first().and_then(|ty| datum.as_constant(ty.ty(description, statics)?))
            }
        };
        let datum = datum.ok_or(Fault::WrongSort { immediate })?;
        let outside =
            datum.int().zip(declared.bounds(description, &inner)).filter(|(value, bounds)| !bounds.contains(value));
        if let Some((value, bounds)) = outside {
            return Err(Fault::OutOfBounds { immediate, value, low: *bounds.start(), high: *bounds.end() });
        }
        inner.set(declared.slot, datum);
    }
    let holds = used.immediates.is_empty() || signature.guards.iter().all(|guard| guard.holds(description, &inner));
    if holds { Ok(()) } else { Err(Fault::ImmediateGuard) }
}
