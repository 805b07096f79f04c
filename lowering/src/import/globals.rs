//! Reads a `memref.global`, with its contents laid out as in memory.

use tdgen::model::AddressSpace;

use super::symbols::{name_of, visibility};
use super::types::{Element, buffer_shape};
use super::{Context, refuse};
use crate::Result;
use crate::ir::Global;
use crate::mlir::{Attribute, Operation, TypeKind};

const MAX_BYTES: u64 = 1 << 40;
/// Of a global that is not all zeros, since its bytes are written out.
const MAX_INITIALIZED_BYTES: u64 = 1 << 30;

pub fn import(context: &Context, op: Operation) -> Result<Global> {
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
    Ok(Global {
        name: name_of(op)?.into(),
        visibility: visibility(op),
        size,
        alignment: super::memref::alignment(op, &element)?,
        constant: op.attribute("constant").is_some(),
        space: AddressSpace::Generic,
        element: super::types::stored(element.ty).lane(),
        contents: op.attribute("initial_value").map(|value| contents(op, value, &element, size)).transpose()?,
        location: op.location(),
    })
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
    let mut bytes = Vec::with_capacity(size as usize);
    for value in elements.iter() {
        bytes.extend(element.ty.unsigned(value).to_le_bytes().into_iter().take(element.bytes as usize));
    }
    bytes.truncate(bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
    Ok(bytes)
}
