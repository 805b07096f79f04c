//! MLIR's types as plain data, each read once.

use std::fmt;
use std::rc::Rc;

use mlir_sys::*;
use tdgen::model::Scalar;

use super::text::{bytes, printed};
use super::{Attribute, Document};

/// It displays as MLIR spells it.
#[derive(Debug)]
pub struct Type {
    pub kind: TypeKind,
    text: String,
}

#[derive(Debug)]
pub enum TypeKind {
    /// Of this many bits, whatever its signedness.
    Integer(u32),
    Index,
    /// One of the four formats that `core` has.
    Float(Scalar),
    /// Never scalable.
    Vector {
        shape: Vec<u64>,
        element: Rc<Type>,
    },
    /// A ranked one. `None` is a dynamic size.
    Tensor {
        shape: Vec<Option<u64>>,
        element: Rc<Type>,
    },
    UnrankedTensor,
    MemRef(MemRefType),
    UnrankedMemRef {
        element: Rc<Type>,
    },
    Function {
        inputs: Vec<Rc<Type>>,
        results: Vec<Rc<Type>>,
    },
    /// Of a dialect that MLIR does not know: `!fixed.q<15>` has the dialect `fixed` and the body `q<15>`.
    Unregistered {
        dialect: String,
        body: String,
    },
    /// A float of 128 bits.
    Quad,
    /// This and the next three are the `llvm` dialect's. It holds the number of its address space.
    Pointer(u32),
    Struct {
        fields: Vec<Rc<Type>>,
        is_packed: bool,
    },
    Array {
        length: u64,
        element: Rc<Type>,
    },
    /// It has one result or none.
    LlvmFunction {
        inputs: Vec<Rc<Type>>,
        results: Vec<Rc<Type>>,
        is_variadic: bool,
    },
    Other,
}

#[derive(Debug)]
pub struct MemRefType {
    /// `None` is a dynamic size.
    pub shape: Vec<Option<u64>>,
    pub element: Rc<Type>,
    /// `None` for a map that no strides express.
    pub layout: Option<MemRefLayout>,
    /// As MLIR spells it, unless it is the default. A number has no type.
    pub space: Option<String>,
}

/// In elements. `None` is dynamic.
#[derive(Debug)]
pub struct MemRefLayout {
    pub offset: Option<i64>,
    pub strides: Vec<Option<i64>>,
    /// Whether the type has the default, row-major layout.
    pub is_identity: bool,
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Type {
    /// A vector's shape. Any other type's is empty.
    pub fn vector_shape(&self) -> &[u64] {
        if let TypeKind::Vector { shape, .. } = &self.kind { shape } else { &[] }
    }
}

impl Document<'_> {
    /// # Safety
    /// `raw` must be a type of this document's context.
    pub(super) unsafe fn read_type(&self, raw: MlirType) -> Rc<Type> {
        if let Some(known) = self.types.borrow().get(&(raw.ptr as usize)) {
            return known.clone();
        }
        let text = printed(|callback, text| unsafe { mlirTypePrint(raw, callback, text) });
        // A struct that holds itself finds this.
        self.types.borrow_mut().insert(raw.ptr as usize, Rc::new(Type { kind: TypeKind::Other, text: text.clone() }));
        let kind = unsafe { self.read_llvm_kind(raw, &text).unwrap_or_else(|| self.read_kind(raw)) };
        let ty = Rc::new(Type { kind, text });
        self.types.borrow_mut().insert(raw.ptr as usize, ty.clone());
        ty
    }

    /// The C API tells neither which of these a type is, nor an array's length.
    unsafe fn read_llvm_kind(&self, raw: MlirType, text: &str) -> Option<TypeKind> {
        unsafe {
            Some(if text == "f128" {
                TypeKind::Quad
            } else if text == "!llvm.void" {
                TypeKind::Struct { fields: Vec::new(), is_packed: false }
            } else if mlirTypeIsALLVMPointerType(raw) {
                TypeKind::Pointer(mlirLLVMPointerTypeGetAddressSpace(raw))
            } else if mlirTypeIsALLVMStructType(raw) && !mlirLLVMStructTypeIsOpaque(raw) {
                let field = |at| self.read_type(mlirLLVMStructTypeGetElementType(raw, at));
                let fields = (0..mlirLLVMStructTypeGetNumElementTypes(raw)).map(field).collect();
                TypeKind::Struct { fields, is_packed: mlirLLVMStructTypeIsPacked(raw) }
            } else if let Some(rest) = text.strip_prefix("!llvm.array<") {
                let length = rest.split(' ').next()?.parse().ok()?;
                TypeKind::Array { length, element: self.read_type(mlirLLVMArrayTypeGetElementType(raw)) }
            } else {
                text.strip_prefix("!llvm.func<")?;
                let input = |at| self.read_type(mlirLLVMFunctionTypeGetInput(raw, at));
                let result = self.read_type(mlirLLVMFunctionTypeGetReturnType(raw));
                TypeKind::LlvmFunction {
                    inputs: (0..mlirLLVMFunctionTypeGetNumInputs(raw)).map(input).collect(),
                    results: (result.text != "!llvm.void").then_some(result).into_iter().collect(),
                    is_variadic: text.ends_with("...)>"),
                }
            })
        }
    }

    unsafe fn read_kind(&self, raw: MlirType) -> TypeKind {
        unsafe {
            let element = || self.read_type(mlirShapedTypeGetElementType(raw));
            let text = |string| String::from_utf8_lossy(bytes(string)).into_owned();
            if mlirTypeIsAInteger(raw) {
                TypeKind::Integer(mlirIntegerTypeGetWidth(raw))
            } else if mlirTypeIsAIndex(raw) {
                TypeKind::Index
            } else if let Some(format) = float_format(raw) {
                TypeKind::Float(format)
            } else if mlirTypeIsAVector(raw) && !mlirVectorTypeIsScalable(raw) {
                TypeKind::Vector { shape: shape(raw).into_iter().flatten().collect(), element: element() }
            } else if mlirTypeIsARankedTensor(raw) {
                TypeKind::Tensor { shape: shape(raw), element: element() }
            } else if mlirTypeIsAUnrankedTensor(raw) {
                TypeKind::UnrankedTensor
            } else if mlirTypeIsAMemRef(raw) {
                let space = Attribute::new(mlirMemRefTypeGetMemorySpace(raw), self);
                let space = space.map(|space| space.integer().map_or_else(|| space.to_string(), |it| it.to_string()));
                TypeKind::MemRef(MemRefType { shape: shape(raw), element: element(), layout: layout(raw), space })
            } else if mlirTypeIsAUnrankedMemRef(raw) {
                TypeKind::UnrankedMemRef { element: element() }
            } else if mlirTypeIsAFunction(raw) {
                let input = |at| self.read_type(mlirFunctionTypeGetInput(raw, at));
                let result = |at| self.read_type(mlirFunctionTypeGetResult(raw, at));
                TypeKind::Function {
                    inputs: (0..mlirFunctionTypeGetNumInputs(raw)).map(input).collect(),
                    results: (0..mlirFunctionTypeGetNumResults(raw)).map(result).collect(),
                }
            } else if mlirTypeIsAOpaque(raw) {
                let dialect = text(mlirOpaqueTypeGetDialectNamespace(raw));
                TypeKind::Unregistered { dialect, body: text(mlirOpaqueTypeGetData(raw)) }
            } else {
                TypeKind::Other
            }
        }
    }
}

unsafe fn float_format(raw: MlirType) -> Option<Scalar> {
    let formats: [(unsafe extern "C" fn(MlirType) -> bool, Scalar); 4] = [
        (mlirTypeIsAF16, Scalar::F16),
        (mlirTypeIsABF16, Scalar::BF16),
        (mlirTypeIsAF32, Scalar::F32),
        (mlirTypeIsAF64, Scalar::F64),
    ];
    formats.into_iter().find(|(is_format, _)| unsafe { is_format(raw) }).map(|(_, format)| format)
}

unsafe fn shape(raw: MlirType) -> Vec<Option<u64>> {
    unsafe {
        (0..mlirShapedTypeGetRank(raw)).map(|at| mlirShapedTypeGetDimSize(raw, at as isize).try_into().ok()).collect()
    }
}

unsafe fn layout(raw: MlirType) -> Option<MemRefLayout> {
    unsafe {
        let attribute = mlirMemRefTypeGetLayout(raw);
        if mlirAttributeIsAAffineMap(attribute) && mlirAffineMapIsIdentity(mlirAffineMapAttrGetValue(attribute)) {
            return Some(row_major(&shape(raw)));
        }
        let (mut strides, mut offset) = (vec![0; mlirShapedTypeGetRank(raw) as usize], 0);
        let known = |value: i64| (!mlirShapedTypeIsDynamicStrideOrOffset(value)).then_some(value);
        let is_strided = mlirMemRefTypeGetStridesAndOffset(raw, strides.as_mut_ptr(), &mut offset).value != 0;
        let strides = strides.into_iter().map(known).collect();
        is_strided.then(|| MemRefLayout { offset: known(offset), strides, is_identity: false })
    }
}

/// MLIR's own answer calls the strides outside a size of zero dynamic, although the type is static.
fn row_major(shape: &[Option<u64>]) -> MemRefLayout {
    let mut strides = vec![Some(1i64); shape.len()];
    for axis in (1..shape.len()).rev() {
        strides[axis - 1] = strides[axis].zip(shape[axis]).map(|(stride, size)| stride.wrapping_mul(size as i64));
    }
    MemRefLayout { offset: Some(0), strides, is_identity: true }
}
