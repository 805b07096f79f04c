//! Which `core` values stand for a value of each MLIR type, inside a function and at its border.

use smallvec::{SmallVec, smallvec};
use tdgen::model::Type;

use super::Context;
use crate::ir::Argument;
use crate::mlir::{self, MemRefLayout, MemRefType, TypeKind};

pub type Types = SmallVec<[Type; 4]>;

/// How one element of a memref lies in memory. It is LLVM's layout: each size is rounded up to a power of two.
#[derive(Clone, Debug)]
pub struct Element {
    /// A pointer if the element is a memref, which lies in memory as its descriptor.
    pub ty: Type,
    /// Empty for a scalar.
    pub shape: Vec<u64>,
    /// The distance between the innermost rows of a vector. A scalar is one row.
    pub row_bytes: u64,
    pub bytes: u64,
}

impl Element {
    pub fn row_lanes(&self) -> u32 {
        self.shape.last().map_or(1, |&lanes| lanes as u32)
    }
}

/// The integer type that holds each lane of `ty` in memory, or `ty` itself.
pub fn stored(ty: Type) -> Type {
    ty.with_int_bits(ty.bits().next_power_of_two().max(8)).filter(|_| ty.is_int()).unwrap_or(ty)
}

/// The sizes of a memref that is passed as one pointer.
pub fn buffer_shape(memref: &MemRefType) -> Option<Vec<u64>> {
    memref.layout.as_ref().filter(|layout| layout.is_identity)?;
    memref.shape.iter().copied().collect()
}

/// The offset, the sizes and the strides, in the order of a descriptor. `None` is dynamic.
pub fn fields<'t>(memref: &'t MemRefType, layout: &'t MemRefLayout) -> impl Iterator<Item = Option<i64>> + 't {
    let sizes = memref.shape.iter().map(|size| size.map(|size| size as i64));
    std::iter::once(layout.offset).chain(sizes).chain(layout.strides.iter().copied())
}

/// An error is the reason that the type is refused.
impl Context<'_> {
    /// Inside a function, a ranked memref is its two pointers and its dynamic fields. An unranked one is its rank and
    /// the address of its descriptor.
    pub fn parts(&self, ty: &mlir::Type) -> Result<Types, String> {
        match &ty.kind {
            TypeKind::MemRef(memref) => {
                self.element(&memref.element)?;
                let layout = memref.layout.as_ref().ok_or_else(|| format!("the layout of `{ty}` is not strided"))?;
                let dynamic = fields(memref, layout).filter(Option::is_none).map(|_| Type::I64);
                Ok([self.space(ty)?.pointer(); 2].into_iter().chain(dynamic).collect())
            }
            TypeKind::UnrankedMemRef { .. } if self.gpu.is_some() => Err("a kernel has no unranked memrefs".into()),
            TypeKind::UnrankedMemRef { element } => self.element(element).map(|_| smallvec![Type::I64, Type::PTR]),
            TypeKind::Function { .. } => Ok(smallvec![Type::PTR]),
            TypeKind::Tensor { .. } | TypeKind::UnrankedTensor => Err(format!("upstream cannot bufferize its `{ty}`")),
            TypeKind::Struct { .. } | TypeKind::Array { .. } => {
                Ok(self.leaves(ty)?.iter().map(|leaf| leaf.ty).collect())
            }
            _ => Ok(smallvec![self.leaf_type(ty)?]),
        }
    }

    /// In a call, a memref is one pointer or its whole descriptor.
    pub fn passed_parts(&self, ty: &mlir::Type) -> Result<Types, String> {
        let parts = self.parts(ty)?;
        Ok(match &ty.kind {
            TypeKind::MemRef(memref) if buffer_shape(memref).is_some() => smallvec![parts[0]],
            TypeKind::MemRef(memref) => {
                [parts[0]; 2].into_iter().chain(std::iter::repeat_n(Type::I64, 1 + 2 * memref.shape.len())).collect()
            }
            _ => parts,
        })
    }

    pub fn element(&self, ty: &mlir::Type) -> Result<Element, String> {
        let fields = match &ty.kind {
            TypeKind::MemRef(memref) => Some(3 + 2 * memref.shape.len() as u64),
            TypeKind::UnrankedMemRef { .. } => Some(2),
            _ => None,
        };
        if fields.is_some() && self.gpu.is_some() {
            return Err("a kernel has no memrefs of memrefs".into());
        } else if let Some(fields) = fields {
            return Ok(Element { ty: Type::PTR, shape: Vec::new(), row_bytes: 8, bytes: 8 * fields });
        }
        let mut element =
            Element { ty: self.described.ty(ty)?, shape: ty.vector_shape().to_vec(), row_bytes: 0, bytes: 0 };
        element.row_bytes = element.ty.with_lanes(element.row_lanes()).bytes().next_power_of_two().into();
        if element.ty != stored(element.ty) && element.row_bytes > Type::MAX_LANES.into() {
            return Err(format!("a row of `{ty}` is packed, and may have at most {} bytes", Type::MAX_LANES));
        }
        element.bytes = element.row_bytes * u64::from(element.ty.lanes / element.row_lanes());
        Ok(element)
    }

    pub fn argument(&self, ty: &mlir::Type) -> Argument {
        let TypeKind::MemRef(memref) = &ty.kind else {
            return self.described.ty(ty).map_or(Argument::Opaque, Argument::Value);
        };
        let (Ok(element), Some(layout)) = (self.element(&memref.element), &memref.layout) else {
            return Argument::Opaque;
        };
        // A runner lays lanes side by side, so it cannot supply vectors that are padded or packed.
        let is_plain = element.ty == stored(element.ty) && u64::from(element.ty.bytes()) == element.bytes;
        match (element.ty, buffer_shape(memref)) {
            (ty, _) if ty.is_pointer() || (ty.is_vector() && !is_plain) => Argument::Opaque,
            (element, Some(shape)) => Argument::Buffer { element, shape },
            (element, None) => Argument::Descriptor {
                element,
                shape: memref.shape.clone(),
                strides: layout.strides.clone(),
                offset: layout.offset,
            },
        }
    }
}
