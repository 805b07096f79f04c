//! The few changes that are made to a document without a pass. Nothing verifies it again.

use mlir_sys::*;

use super::text::string_ref;
use super::{Document, Operation, Value};
use crate::Result;

impl<'d> Document<'d> {
    /// Parses one op, and puts it after `earlier` with the location of `cause`.
    pub fn add_after(&'d self, earlier: Operation, text: &str, cause: Operation) -> Result<Operation<'d>> {
        // The lexer reads a NUL past the end.
        let buffer = [text.as_bytes(), b"\0"].concat();
        unsafe {
            let context = mlirOperationGetContext(earlier.raw);
            let raw = mlirOperationCreateParse(context, string_ref(&buffer[..text.len()]), string_ref(b""));
            let op = Operation::new(raw, self).ok_or_else(|| cause.error("cannot make a function of this op"))?;
            mlirBlockInsertOwnedOperationAfter(mlirOperationGetBlock(earlier.raw), earlier.raw, raw);
            op.walk(&mut |op| mlirOperationSetLocation(op.raw, mlirOperationGetLocation(cause.raw)));
            Ok(op)
        }
    }
}

impl<'d> Operation<'d> {
    pub fn move_before(self, later: Operation) {
        unsafe { mlirOperationMoveBefore(self.raw, later.raw) }
    }

    pub fn copy_before(self, later: Operation) -> Operation<'d> {
        unsafe {
            let raw = mlirOperationClone(self.raw);
            mlirBlockInsertOwnedOperationBefore(mlirOperationGetBlock(later.raw), later.raw, raw);
            Operation { raw, ..self }
        }
    }

    /// Replaces a call by an `scf.execute_region` with a copy of the callee's body, whose returns stay as they are.
    /// The call is destroyed, so its handle must not be used again.
    pub fn replace_by_body(self, callee: Operation) -> Operation<'d> {
        unsafe {
            mlirContextGetOrLoadDialect(mlirOperationGetContext(self.raw), string_ref(b"scf"));
            let (copy, region) = (mlirOperationClone(callee.raw), mlirRegionCreate());
            mlirRegionTakeBody(region, mlirOperationGetRegion(copy, 0));
            mlirOperationDestroy(copy);
            let types: Vec<MlirType> = self.results().iter().map(|result| mlirValueGetType(result.raw)).collect();
            let mut state =
                mlirOperationStateGet(string_ref(b"scf.execute_region"), mlirOperationGetLocation(self.raw));
            mlirOperationStateAddResults(&mut state, types.len() as isize, types.as_ptr());
            mlirOperationStateAddOwnedRegions(&mut state, 1, &region);
            let body = Operation { raw: mlirOperationCreate(&mut state), ..self };
            mlirBlockInsertOwnedOperationBefore(mlirOperationGetBlock(self.raw), self.raw, body.raw);
            let parameters = body.regions()[0].entry().map(|entry| entry.arguments()).unwrap_or_default();
            let passed = parameters.into_iter().zip(self.operands());
            for (old, new) in passed.chain(self.results().into_iter().zip(body.results())) {
                mlirValueReplaceAllUsesOfWith(old.raw, new.raw);
            }
            mlirOperationDestroy(self.raw);
            body
        }
    }

    /// Whether MLIR has loaded the dialect of the op with this name, as it does for any that the document holds.
    pub fn may_meet(self, name: &str) -> bool {
        unsafe { mlirContextIsRegisteredOperation(mlirOperationGetContext(self.raw), string_ref(name.as_bytes())) }
    }

    /// An operand without a replacement stays.
    pub fn replace_operands(self, replacement: impl Fn(Value<'d>) -> Option<Value<'d>>) {
        for (operand, at) in self.operands().into_iter().zip(0..) {
            unsafe { mlirOperationSetOperand(self.raw, at, replacement(operand).unwrap_or(operand).raw) }
        }
    }
}

impl Value<'_> {
    /// Gives a block's argument the location of `other`, and so its name.
    pub fn locate_at(self, other: Value) {
        if self.definition().is_none() {
            unsafe { mlirBlockArgumentSetLocation(self.raw, mlirValueGetLocation(other.raw)) }
        }
    }
}
