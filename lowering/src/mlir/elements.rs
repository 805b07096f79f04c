//! The exact bits of dense, sparse and resource elements.

use std::borrow::Cow;

use mlir_sys::*;

use super::Attribute;
use super::text::{printed, string_ref};

/// Numbers of up to 128 bits, in row-major order.
pub struct Elements<'d> {
    count: u64,
    storage: Storage<'d>,
}

enum Storage<'d> {
    Splat(i128),
    /// Eight to a byte.
    Bits(&'d [u8]),
    /// Little-endian, with this many bytes each.
    Bytes(Cow<'d, [u8]>, usize),
    /// Those that are not zero, sorted by position.
    Sparse(Vec<(u64, i128)>),
}

impl Elements<'_> {
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The value of all elements, if MLIR stores it once.
    pub fn splat(&self) -> Option<i128> {
        if let Storage::Splat(value) = self.storage { Some(value) } else { None }
    }

    /// The bits of an element, zero-extended. Zero past the end.
    pub fn get(&self, index: u64) -> i128 {
        let at = index as usize;
        match &self.storage {
            Storage::Splat(value) => *value,
            Storage::Bits(bytes) => bytes.get(at / 8).map_or(0, |byte| byte >> (at % 8) & 1).into(),
            Storage::Bytes(bytes, width) => bytes.get(at * width..(at + 1) * width).map_or(0, little_endian),
            Storage::Sparse(entries) => {
                entries.binary_search_by_key(&index, |entry| entry.0).map_or(0, |found| entries[found].1)
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = i128> {
        (0..self.count).map(|index| self.get(index))
    }
}

fn little_endian(bytes: &[u8]) -> i128 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | i128::from(byte))
}

impl<'d> Attribute<'d> {
    /// `None` unless these are integers or floats of up to 128 bits whose data is present.
    pub fn elements(self) -> Option<Elements<'d>> {
        unsafe {
            let ty = mlirAttributeIsAElements(self.raw).then(|| mlirAttributeGetType(self.raw))?;
            let bits = lane_bits(mlirShapedTypeGetElementType(ty)).filter(|bits| (1..=128).contains(bits))?;
            let count = mlirShapedTypeHasStaticShape(ty).then(|| mlirElementsAttrGetNumElements(self.raw))?;
            let (count, width) = (usize::try_from(count).ok()?, bits.div_ceil(8) as usize);
            let storage = if mlirAttributeIsADenseElements(self.raw) {
                self.dense(count, bits)
            } else if mlirAttributeIsASparseElements(self.raw) {
                Storage::Sparse(self.sparse(ty)?)
            } else if mlirAttributeIsADenseResourceElements(self.raw) {
                Storage::Bytes(self.blob().filter(|blob| Some(blob.len()) == count.checked_mul(width))?.into(), width)
            } else {
                return None;
            };
            Some(Elements { count: count as u64, storage })
        }
    }

    unsafe fn dense(self, count: usize, bits: u32) -> Storage<'d> {
        unsafe {
            let width = bits.div_ceil(8) as usize;
            let data = |length| std::slice::from_raw_parts(mlirDenseElementsAttrGetRawData(self.raw).cast(), length);
            match (count, mlirDenseElementsAttrIsSplat(self.raw), bits) {
                (0, ..) => Storage::Splat(0),
                (_, true, 1) => Storage::Splat(little_endian(data(1)) & 1),
                (_, true, _) => Storage::Splat(little_endian(data(width))),
                (_, false, 1) => Storage::Bits(data(count.div_ceil(8))),
                (_, false, _) => Storage::Bytes(data(count * width).into(), width),
            }
        }
    }

    unsafe fn sparse(self, ty: MlirType) -> Option<Vec<(u64, i128)>> {
        unsafe {
            let indices = Attribute::new(mlirSparseElementsAttrGetIndices(self.raw), self.document)?.elements()?;
            let values = Attribute::new(mlirSparseElementsAttrGetValues(self.raw), self.document)?.elements()?;
            let rank = mlirShapedTypeGetRank(ty) as u64;
            let position = |entry: u64| {
                (0..rank).fold(0u64, |position, axis| {
                    let size = mlirShapedTypeGetDimSize(ty, axis as isize) as u64;
                    position.wrapping_mul(size).wrapping_add(indices.get(entry * rank + axis) as u64)
                })
            };
            let mut entries: Vec<_> = (0..values.count).map(|entry| (position(entry), values.get(entry))).collect();
            entries.sort_by_key(|entry| entry.0);
            entries.dedup_by_key(|entry| entry.0);
            Some(entries)
        }
    }

    /// The C API's readers crash on a resource that is missing or short, so this prints an op that refers to it.
    unsafe fn blob(self) -> Option<Vec<u8>> {
        let text = unsafe {
            let context = mlirAttributeGetContext(self.raw);
            let mut state = mlirOperationStateGet(string_ref(b"resource.holder"), mlirLocationUnknownGet(context));
            let named = mlirNamedAttributeGet(mlirIdentifierGet(context, string_ref(b"value")), self.raw);
            mlirOperationStateAddAttributes(&mut state, 1, &named);
            let holder = mlirOperationCreate(&mut state);
            let text = printed(|callback, text| mlirOperationPrint(holder, callback, text));
            mlirOperationDestroy(holder);
            text
        };
        let (_, resources) = text.rsplit_once("dialect_resources: {\n")?;
        let digits = resources.rsplit_once(": \"0x")?.1.split('"').next()?;
        // The first four bytes are the alignment.
        (4..digits.len() / 2).map(|at| u8::from_str_radix(digits.get(2 * at..2 * at + 2)?, 16).ok()).collect()
    }
}

unsafe fn lane_bits(ty: MlirType) -> Option<u32> {
    unsafe {
        if mlirTypeIsAInteger(ty) {
            Some(mlirIntegerTypeGetWidth(ty))
        } else if mlirTypeIsAFloat(ty) {
            Some(mlirFloatTypeGetWidth(ty))
        } else {
            mlirTypeIsAIndex(ty).then_some(64)
        }
    }
}
