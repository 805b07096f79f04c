//! How the module's types lie in memory, and what its address spaces are.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tdgen::model::{AddressSpace, Scalar, Type};

use crate::Result;
use crate::mlir::{self, Operation, TypeKind};
use crate::stages::import::Context;

pub const I128: Type = Type::scalar(Scalar::Int(128));
/// Of a struct or an array that is one value. One that only lies in memory may have any number.
const MAX_LEAVES: u64 = 16_384;
const MAX_BYTES: u64 = 1 << 60;

/// What the module's data layout and triple say. Where they are silent, a type is aligned to its size.
#[derive(Default)]
pub struct DataLayout {
    /// In bytes, by the bits of an integer.
    integer_alignments: BTreeMap<u32, u64>,
    /// By address space, for those that have not 8 bytes.
    pointer_bytes: FxHashMap<u32, u64>,
    /// SPIR numbers its address spaces in its own way. All others number them as `core` does.
    is_spir: bool,
    /// By the address of the type, which its document keeps.
    shapes: RefCell<FxHashMap<usize, Rc<Shape>>>,
}

#[derive(Default)]
pub struct Shape {
    /// With the padding that it has in an array.
    pub size: u64,
    pub alignment: u64,
    pub leaves: u64,
    /// For each field of a struct: its offset, and how many leaves come before it.
    fields: Vec<(u64, u64)>,
}

/// A scalar or a vector inside a value.
pub struct Leaf<'t> {
    pub offset: u64,
    pub ty: Type,
    pub source: &'t mlir::Type,
}

/// A field of a struct or an element of an array.
pub struct Member<'t> {
    pub ty: &'t mlir::Type,
    pub offset: u64,
    pub first_leaf: u64,
}

impl DataLayout {
    pub fn of(module: Operation) -> Result<DataLayout> {
        let triple = module.attribute("llvm.target_triple").and_then(|triple| triple.text()).unwrap_or_default();
        let mut layout = DataLayout { is_spir: triple.starts_with("spir"), ..DataLayout::default() };
        // The C API can only print it: `i64 = dense<[32, 64]> : vector<2xi64>, !llvm.ptr<3> = dense<32> : ...`.
        let text = module.attribute("dlti.dl_spec").map(|spec| spec.to_string()).unwrap_or_default();
        let pieces: Vec<&str> = text.trim_start_matches("#dlti.dl_spec<").split(" = dense<").collect();
        for pair in pieces.windows(2) {
            let key = pair[0].rsplit(' ').next().unwrap_or_default();
            let bits =
                pair[1].trim_start_matches('[').split([',', '>', ']']).next().and_then(|it| it.parse::<u32>().ok());
            let Some(bytes) = bits.map(|bits| u64::from(bits / 8).max(1)) else { continue };
            if let Some(width) = key.strip_prefix('i').and_then(|width| width.parse().ok()) {
                layout.integer_alignments.insert(width, bytes.next_power_of_two());
            } else if let Some(space) = key.strip_prefix("!llvm.ptr") {
                layout.pointer_bytes.insert(space.trim_matches(['<', '>']).parse().unwrap_or(0), bytes);
            }
        }
        if layout.pointer_bytes(0) != 8 || text.contains("endianness\" = \"big") {
            return Err(module.error("the module must be for a little-endian machine with pointers of 64 bits"));
        }
        Ok(layout)
    }

    fn pointer_bytes(&self, space: u32) -> u64 {
        self.pointer_bytes.get(&space).copied().unwrap_or(8)
    }

    /// An integer is aligned as the next wider one that is listed, or as the widest.
    fn integer_alignment(&self, bits: u32) -> Option<u64> {
        let listed = self.integer_alignments.range(bits..).next().or(self.integer_alignments.last_key_value());
        listed.map(|(_, &alignment)| alignment)
    }

    pub fn shape(&self, ty: &mlir::Type) -> Result<Rc<Shape>, String> {
        let key = std::ptr::from_ref(ty) as usize;
        if let Some(known) = self.shapes.borrow().get(&key) {
            return Ok(known.clone());
        }
        let shape = Rc::new(self.measure(ty)?);
        if shape.size > MAX_BYTES {
            return Err(format!("`{ty}` has more than {MAX_BYTES} bytes"));
        }
        self.shapes.borrow_mut().insert(key, shape.clone());
        Ok(shape)
    }

    fn measure(&self, ty: &mlir::Type) -> Result<Shape, String> {
        match &ty.kind {
            TypeKind::Array { length, element } => {
                let one = self.shape(element)?;
                let [size, leaves] = [one.size, one.leaves].map(|each| each.saturating_mul(*length));
                Ok(Shape { size, leaves, alignment: one.alignment, fields: Vec::new() })
            }
            TypeKind::Struct { fields, is_packed } => {
                let mut all = Shape { alignment: 1, ..Shape::default() };
                for field in fields {
                    let one = self.shape(field)?;
                    let alignment = if *is_packed { 1 } else { one.alignment };
                    let offset = all.size.next_multiple_of(alignment);
                    all.fields.push((offset, all.leaves));
                    all.size = (offset + one.size).min(MAX_BYTES + 1);
                    (all.alignment, all.leaves) = (all.alignment.max(alignment), all.leaves.saturating_add(one.leaves));
                }
                Ok(Shape { size: all.size.next_multiple_of(all.alignment), ..all })
            }
            kind => {
                let bytes = self.bits(ty).ok_or_else(|| format!("the type `{ty}` is not supported"))?.div_ceil(8);
                let stated = if let TypeKind::Integer(bits) = kind { self.integer_alignment(*bits) } else { None };
                let alignment = stated.unwrap_or(bytes.next_power_of_two());
                Ok(Shape { size: bytes.next_multiple_of(alignment), alignment, leaves: 1, fields: Vec::new() })
            }
        }
    }

    fn bits(&self, ty: &mlir::Type) -> Option<u64> {
        Some(match &ty.kind {
            TypeKind::Integer(bits) => (*bits).into(),
            TypeKind::Index => 64,
            TypeKind::Float(format) => Type::scalar(*format).bits().into(),
            TypeKind::Quad => 128,
            TypeKind::Pointer(space) => 8 * self.pointer_bytes(*space),
            TypeKind::Vector { shape, element } if shape.len() == 1 => {
                shape[0].checked_mul(self.bits(element)?).filter(|&bits| bits <= MAX_BYTES)?
            }
            _ => return None,
        })
    }

    pub fn member<'t>(&self, ty: &'t mlir::Type, index: i128) -> Result<Member<'t>, String> {
        let missing = || format!("`{ty}` has no member {index}");
        let at = u64::try_from(index).map_err(|_| missing())?;
        match &ty.kind {
            TypeKind::Struct { fields, .. } => {
                let (offset, first_leaf) = *self.shape(ty)?.fields.get(at as usize).ok_or_else(missing)?;
                Ok(Member { ty: &fields[at as usize], offset, first_leaf })
            }
            TypeKind::Array { length, element } if at < *length => {
                let (_, one) = (self.shape(ty)?, self.shape(element)?);
                Ok(Member { ty: element, offset: at * one.size, first_leaf: at.saturating_mul(one.leaves) })
            }
            _ => Err(missing()),
        }
    }

    /// The member of a member, and so on.
    pub fn nested_member<'t>(&self, ty: &'t mlir::Type, path: &[i128]) -> Result<Member<'t>, String> {
        path.iter().try_fold(Member { ty, offset: 0, first_leaf: 0 }, |outer, &index| {
            let Member { ty, offset, first_leaf } = self.member(outer.ty, index)?;
            Ok(Member { ty, offset: outer.offset + offset, first_leaf: outer.first_leaf.saturating_add(first_leaf) })
        })
    }
}

/// `None` for a type that is no struct and no array.
pub fn member_count(ty: &mlir::Type) -> Option<u64> {
    match &ty.kind {
        TypeKind::Struct { fields, .. } => Some(fields.len() as u64),
        TypeKind::Array { length, .. } => Some(*length),
        _ => None,
    }
}

/// An error is the reason that the type is refused.
impl Context<'_> {
    /// A target without kernels has only one space.
    pub fn llvm_space(&self, number: u32) -> Result<AddressSpace, String> {
        use AddressSpace::*;
        let known = match self.layout.is_spir {
            _ if self.gpu.is_none() => Some(Generic).filter(|_| self.layout.pointer_bytes(number) == 8),
            true => [Private, Global, Constant, Workgroup, Generic, Device, Host].get(number as usize).copied(),
            false => [Generic, Global, Workgroup, Constant, Private].into_iter().find(|&space| space as u32 == number),
        };
        known.ok_or_else(|| format!("the address space {number} is not supported"))
    }

    /// What stands for a scalar or a vector.
    pub fn leaf_type(&self, ty: &mlir::Type) -> Result<Type, String> {
        match &ty.kind {
            TypeKind::Quad => Ok(I128),
            TypeKind::Pointer(space) => Ok(self.llvm_space(*space)?.pointer()),
            TypeKind::Vector { shape, element } if matches!(element.kind, TypeKind::Pointer(_)) => match shape[..] {
                [lanes] if lanes <= Type::MAX_LANES.into() && self.layout.bits(element) == Some(64) => {
                    Ok(Type::I64.with_lanes(lanes as u32))
                }
                _ => Err(format!("the type `{ty}` is not supported")),
            },
            _ => self.described.ty(ty),
        }
    }

    pub fn leaves<'t>(&self, ty: &'t mlir::Type) -> Result<Vec<Leaf<'t>>, String> {
        if member_count(ty).is_some() && self.layout.shape(ty)?.leaves > MAX_LEAVES {
            return Err(format!("a value has at most {MAX_LEAVES} scalars and vectors, and `{ty}` has more"));
        }
        let mut leaves = Vec::new();
        self.collect_leaves(ty, 0, &mut leaves).map(|()| leaves)
    }

    fn collect_leaves<'t>(&self, ty: &'t mlir::Type, offset: u64, leaves: &mut Vec<Leaf<'t>>) -> Result<(), String> {
        match member_count(ty) {
            None => leaves.push(Leaf { offset, ty: self.leaf_type(ty)?, source: ty }),
            Some(_) if self.layout.shape(ty)?.leaves == 0 => {}
            Some(count) => {
                for index in 0..count {
                    let member = self.layout.member(ty, index.into())?;
                    self.collect_leaves(member.ty, offset + member.offset, leaves)?;
                }
            }
        }
        Ok(())
    }
}
