//! Reads a `memref.global`, with its contents laid out as in memory.

use tdgen::model::AddressSpace;

use super::symbols::{Symbol, visibility};
use super::types::{Element, buffer_shape};
use super::{Context, refuse};
use crate::Result;
use crate::ir::{Global, Visibility};
use crate::mlir::{Attribute, Operation, TypeKind};

pub const MAX_BYTES: u64 = 1 << 40;
/// Of the globals that are not all zeros, each and together, since their bytes are written out.
pub const MAX_INITIALIZED_BYTES: u64 = 1 << 30;

pub fn import(context: &Context, symbol: &Symbol) -> Result<Global> {
    let op = symbol.op;
    let ty = op.attribute("type").and_then(Attribute::held_type);
    let Some(TypeKind::MemRef(memref)) = ty.as_deref().map(|ty| &ty.kind) else {
        return Err(refuse(op, "it is not a memref"));
    };
    let element = context.element(&memref.element).map_err(|reason| refuse(op, reason))?;
    let shape = buffer_shape(memref).ok_or_else(|| refuse(op, "a global must have the default layout"))?;
    let size = shape.iter().fold(element.bytes, |size, &length| size.saturating_mul(length));
    if size > MAX_BYTES {
        return Err(refuse(op, format!("a global has at most {MAX_BYTES} bytes")));
    }
    let is_shared = symbol.space == AddressSpace::Workgroup;
    let value = op.attribute("initial_value");
    if is_shared && value.is_some_and(|value| !value.is_unit()) {
        return Err(refuse(op, "workgroup memory has no initial value"));
    }
    let contents = value.map(|value| contents(op, value, &element, size)).transpose()?;
    Ok(Global {
        name: symbol.name.clone(),
        visibility: if is_shared { Visibility::Private } else { visibility(op) },
        size,
        alignment: super::memref::alignment(op, &element)?,
        constant: op.attribute("constant").is_some(),
        space: symbol.space,
        element: super::types::stored(element.ty).lane(),
        contents: contents.or(is_shared.then(Vec::new)),
        relocations: Vec::new(),
        linkage: Default::default(),
        location: op.location(),
    })
}

/// Where the global lies. On a GPU that is never the generic space.
pub fn space(context: &Context, op: Operation) -> Result<AddressSpace> {
    let ty = op.attribute("type").and_then(Attribute::held_type);
    match ty.map_or(Ok(AddressSpace::Generic), |ty| context.space(&ty)).map_err(|reason| refuse(op, reason))? {
        AddressSpace::Generic if context.gpu.is_none() => Ok(AddressSpace::Generic),
        AddressSpace::Generic if op.attribute("constant").is_some() => Ok(AddressSpace::Constant),
        AddressSpace::Generic => Ok(AddressSpace::Global),
        AddressSpace::Private => Err(refuse(op, "a global cannot lie in private memory")),
        space => Ok(space),
    }
}

fn contents(op: Operation, value: Attribute, element: &Element, size: u64) -> Result<Vec<u8>> {
    if value.is_unit() {
        return Ok(Vec::new());
    }
    let elements = value.elements().ok_or_else(|| refuse(op, "the data of its initial value is missing"))?;
    if elements.splat() == Some(0) {
        return Ok(Vec::new());
    } else if size > MAX_INITIALIZED_BYTES {
        return Err(refuse(op, format!("a global that is not all zeros has at most {MAX_INITIALIZED_BYTES} bytes")));
    }
    let stored = |value| element.ty.unsigned(value).to_le_bytes().into_iter().take(element.bytes as usize);
    let mut bytes: Vec<u8> = match elements.splat() {
        Some(value) => stored(value).collect::<Vec<_>>().repeat((size / element.bytes) as usize),
        None => elements.iter().flat_map(stored).collect(),
    };
    bytes.truncate(bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
    Ok(bytes)
}
