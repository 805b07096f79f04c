//! Handles to the ops, regions, blocks and values of a document.

use std::hash::{Hash, Hasher};
use std::iter::successors;
use std::rc::Rc;

use mlir_sys::*;
use smallvec::SmallVec;

use super::text::{bytes, string_ref};
use super::{Attribute, Document, Type};
use crate::Error;
use crate::ir::Location;

/// Declares a handle that compares by identity.
macro_rules! handle {
    ($name:ident, $raw:ty) => {
        #[derive(Clone, Copy)]
        pub struct $name<'d> {
            pub(super) raw: $raw,
            pub(super) document: &'d Document<'d>,
        }

        impl<'d> $name<'d> {
            pub(super) fn new(raw: $raw, document: &'d Document<'d>) -> Option<Self> {
                (!raw.ptr.is_null()).then_some($name { raw, document })
            }
        }

        impl PartialEq for $name<'_> {
            fn eq(&self, other: &Self) -> bool {
                self.raw.ptr == other.raw.ptr
            }
        }

        impl Eq for $name<'_> {}

        impl Hash for $name<'_> {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.raw.ptr.hash(state);
            }
        }
    };
}
pub(super) use handle;

handle!(Operation, MlirOperation);
handle!(Region, MlirRegion);
handle!(Block, MlirBlock);
handle!(Value, MlirValue);

/// The non-null handles that a count and a getter of the C API give.
macro_rules! children {
    ($parent:ident, $child:ident, $count:ident, $get:ident) => {
        (0..unsafe { $count($parent.raw) })
            .filter_map(|at| $child::new(unsafe { $get($parent.raw, at) }, $parent.document))
            .collect()
    };
}

impl<'d> Operation<'d> {
    /// With its dialect, as in `arith.addi`.
    pub fn name(self) -> &'d str {
        str::from_utf8(unsafe { bytes(mlirIdentifierStr(mlirOperationGetName(self.raw))) }).unwrap_or("?")
    }

    pub fn dialect(self) -> &'d str {
        self.name().split('.').next().unwrap_or_default()
    }

    pub fn location(self) -> Location {
        unsafe { self.document.locations().resolve(mlirOperationGetLocation(self.raw)) }
    }

    /// Whether its location holds debug information, as that of a function with a line table does.
    pub fn has_debug_scope(self) -> bool {
        unsafe {
            let location = mlirOperationGetLocation(self.raw);
            mlirLocationIsAFused(location) && !mlirLocationFusedGetMetadata(location).ptr.is_null()
        }
    }

    pub fn error(self, message: impl Into<String>) -> Error {
        Error::new(&self.location(), message)
    }

    pub fn operands(self) -> SmallVec<[Value<'d>; 4]> {
        children!(self, Value, mlirOperationGetNumOperands, mlirOperationGetOperand)
    }

    /// The operands in the groups that `operandSegmentSizes` gives.
    pub fn operand_groups(self) -> Vec<Vec<Value<'d>>> {
        let sizes = self.attribute("operandSegmentSizes").and_then(Attribute::integers).unwrap_or_default();
        let mut operands = self.operands().into_iter();
        sizes.iter().map(|&size| operands.by_ref().take(size as usize).collect()).collect()
    }

    pub fn results(self) -> SmallVec<[Value<'d>; 2]> {
        children!(self, Value, mlirOperationGetNumResults, mlirOperationGetResult)
    }

    pub fn regions(self) -> SmallVec<[Region<'d>; 2]> {
        children!(self, Region, mlirOperationGetNumRegions, mlirOperationGetRegion)
    }

    pub fn successors(self) -> SmallVec<[Block<'d>; 2]> {
        children!(self, Block, mlirOperationGetNumSuccessors, mlirOperationGetSuccessor)
    }

    pub fn parent(self) -> Option<Operation<'d>> {
        Operation::new(unsafe { mlirOperationGetParentOperation(self.raw) }, self.document)
    }

    /// A property or a discardable attribute.
    pub fn attribute(self, name: &str) -> Option<Attribute<'d>> {
        let raw = unsafe { mlirOperationGetAttributeByName(self.raw, string_ref(name.as_bytes())) };
        Attribute::new(raw, self.document)
    }

    /// The case of an enum attribute, such as `weak` in `#llvm.linkage<weak>`. It is empty without the attribute.
    pub fn keyword(self, attribute: &str) -> String {
        self.attribute(attribute).and_then(|value| value.keywords().pop()).unwrap_or_default()
    }

    /// The ops directly inside this one.
    pub fn children(self) -> impl Iterator<Item = Operation<'d>> {
        self.regions().into_iter().flat_map(Region::blocks).flat_map(Block::operations)
    }

    /// The ops of a module, with those of each nested module in its place.
    pub fn symbols(self) -> Vec<Operation<'d>> {
        let is_module = |op: Operation| matches!(op.name(), "builtin.module" | "gpu.module");
        self.children().flat_map(|op| if is_module(op) { op.symbols() } else { vec![op] }).collect()
    }

    pub fn is_function(self) -> bool {
        matches!(self.name(), "func.func" | "gpu.func" | "llvm.func")
    }

    /// Calls `visit` on this op and on each inside it, parents first.
    pub fn walk(self, visit: &mut impl FnMut(Operation<'d>)) {
        visit(self);
        if unsafe { mlirOperationGetNumRegions(self.raw) } > 0 {
            self.children().for_each(|child| child.walk(visit));
        }
    }
}

impl<'d> Region<'d> {
    pub fn entry(self) -> Option<Block<'d>> {
        Block::new(unsafe { mlirRegionGetFirstBlock(self.raw) }, self.document)
    }

    pub fn blocks(self) -> impl Iterator<Item = Block<'d>> {
        successors(self.entry(), |block| Block::new(unsafe { mlirBlockGetNextInRegion(block.raw) }, block.document))
    }
}

impl<'d> Block<'d> {
    pub fn arguments(self) -> Vec<Value<'d>> {
        children!(self, Value, mlirBlockGetNumArguments, mlirBlockGetArgument)
    }

    /// The terminator is the last of them.
    pub fn operations(self) -> impl Iterator<Item = Operation<'d>> {
        let first = Operation::new(unsafe { mlirBlockGetFirstOperation(self.raw) }, self.document);
        successors(first, |op| Operation::new(unsafe { mlirOperationGetNextInBlock(op.raw) }, op.document))
    }
}

impl<'d> Value<'d> {
    pub fn ty(self) -> Rc<Type> {
        unsafe { self.document.read_type(mlirValueGetType(self.raw)) }
    }

    /// What the source calls a block's argument, or an op's only result.
    pub fn name(self) -> Option<String> {
        let locations = self.document.locations();
        locations.name(&unsafe { locations.resolve(mlirValueGetLocation(self.raw)) })
    }

    /// `None` for a block's argument.
    pub fn definition(self) -> Option<Operation<'d>> {
        let owner = unsafe { mlirValueIsAOpResult(self.raw).then(|| mlirOpResultGetOwner(self.raw)) };
        Operation::new(owner?, self.document)
    }

    /// For a block's argument, the op that holds the block.
    pub fn entered(self) -> Option<Operation<'d>> {
        let block = unsafe { mlirValueIsABlockArgument(self.raw).then(|| mlirBlockArgumentGetOwner(self.raw)) };
        Operation::new(unsafe { mlirBlockGetParentOperation(block?) }, self.document)
    }

    /// One for each use.
    pub fn users(self) -> impl Iterator<Item = Operation<'d>> {
        let present = |operand: MlirOpOperand| (!operand.ptr.is_null()).then_some(operand);
        let first = present(unsafe { mlirValueGetFirstUse(self.raw) });
        successors(first, move |&operand| present(unsafe { mlirOpOperandGetNextUse(operand) }))
            .filter_map(move |operand| Operation::new(unsafe { mlirOpOperandGetOwner(operand) }, self.document))
    }
}
