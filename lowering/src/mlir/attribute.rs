//! Handles to attributes. Each reader gives `None` for an attribute of another kind.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use mlir_sys::*;

use super::operation::handle;
use super::text::{bytes, printed, string_ref};
use super::{Document, Type};

handle!(Attribute, MlirAttribute);

/// As MLIR spells it.
impl fmt::Display for Attribute<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&printed(|callback, text| unsafe { mlirAttributePrint(self.raw, callback, text) }))
    }
}

impl<'d> Attribute<'d> {
    /// Equal for equal attributes of one document, and only for them.
    pub fn identity(self) -> usize {
        self.raw.ptr as usize
    }

    pub fn is_unit(self) -> bool {
        unsafe { mlirAttributeIsAUnit(self.raw) }
    }

    /// An integer of up to 128 bits. `true` is 1, and only an unsigned type's value is never negative.
    pub fn integer(self) -> Option<i128> {
        unsafe {
            let ty = mlirAttributeIsAInteger(self.raw).then(|| mlirAttributeGetType(self.raw))?;
            let bits = if mlirTypeIsAInteger(ty) { mlirIntegerTypeGetWidth(ty) } else { 64 };
            let unsigned = bits == 1 || (mlirTypeIsAInteger(ty) && mlirIntegerTypeIsUnsigned(ty));
            match bits {
                1..=64 if unsigned => Some(mlirIntegerAttrGetValueUInt(self.raw).into()),
                1..=64 => Some(mlirIntegerAttrGetValueSInt(self.raw).into()),
                65..=128 if unsigned => self.scalar_bits(),
                65..=128 => Some(self.scalar_bits()? << (128 - bits) >> (128 - bits)),
                _ => None,
            }
        }
    }

    /// The bits of a float, a NaN's included.
    pub fn float_bits(self) -> Option<i128> {
        unsafe { mlirAttributeIsAFloat(self.raw).then(|| self.scalar_bits())? }
    }

    /// The C API gives the exact bits only of dense elements, so this makes the number one.
    ///
    /// # Safety
    /// The attribute must be an integer or a float.
    unsafe fn scalar_bits(self) -> Option<i128> {
        unsafe {
            let ty = mlirRankedTensorTypeGet(1, &1, mlirAttributeGetType(self.raw), mlirAttributeGetNull());
            Some(Attribute::new(mlirDenseElementsAttrSplatGet(ty, self.raw), self.document)?.elements()?.get(0))
        }
    }

    pub fn string(self) -> Option<&'d [u8]> {
        unsafe { mlirAttributeIsAString(self.raw).then(|| bytes(mlirStringAttrGetValue(self.raw))) }
    }

    /// The name in a flat symbol reference.
    pub fn symbol(self) -> Option<&'d [u8]> {
        unsafe { mlirAttributeIsAFlatSymbolRef(self.raw).then(|| bytes(mlirFlatSymbolRefAttrGetValue(self.raw))) }
    }

    /// A string or a symbol's name, if it is UTF-8.
    pub fn text(self) -> Option<&'d str> {
        str::from_utf8(self.string().or_else(|| self.symbol())?).ok()
    }

    /// The type that a type attribute holds.
    pub fn held_type(self) -> Option<Rc<Type>> {
        unsafe { mlirAttributeIsAType(self.raw).then(|| self.document.read_type(mlirTypeAttrGetValue(self.raw))) }
    }

    pub fn array(self) -> Option<Vec<Attribute<'d>>> {
        unsafe {
            let count = mlirAttributeIsAArray(self.raw).then(|| mlirArrayAttrGetNumElements(self.raw))?;
            (0..count).map(|at| Attribute::new(mlirArrayAttrGetElement(self.raw, at), self.document)).collect()
        }
    }

    /// An array of integers, or a dense array of `i1`, `i32` or `i64`.
    pub fn integers(self) -> Option<Vec<i128>> {
        unsafe {
            let each = || 0..mlirDenseArrayGetNumElements(self.raw);
            if mlirAttributeIsADenseI64Array(self.raw) {
                Some(each().map(|at| mlirDenseI64ArrayGetElement(self.raw, at).into()).collect())
            } else if mlirAttributeIsADenseI32Array(self.raw) {
                Some(each().map(|at| mlirDenseI32ArrayGetElement(self.raw, at).into()).collect())
            } else if mlirAttributeIsADenseBoolArray(self.raw) {
                Some(each().map(|at| mlirDenseBoolArrayGetElement(self.raw, at).into()).collect())
            } else {
                self.array()?.into_iter().map(Attribute::integer).collect()
            }
        }
    }

    /// A dictionary's entry.
    pub fn entry(self, name: &str) -> Option<Attribute<'d>> {
        let name = string_ref(name.as_bytes());
        let raw =
            unsafe { mlirAttributeIsADictionary(self.raw).then(|| mlirDictionaryAttrGetElementByName(self.raw, name)) };
        Attribute::new(raw?, self.document)
    }

    /// The last words of a dialect's enum: `nsw` and `nuw` for `#arith.overflow<nsw, nuw>`.
    pub fn keywords(self) -> Vec<String> {
        let text = self.to_string();
        let inside = text.split_once('<').map_or("", |(_, rest)| rest.trim_end_matches('>'));
        inside.split(',').filter_map(|item| item.split_whitespace().last()).map(str::to_owned).collect()
    }
}
