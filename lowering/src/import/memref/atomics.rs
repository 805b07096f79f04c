//! Atomic updates, as loops around `compare_exchange`. Each gives the value that it replaced.

use tdgen::model::{Atomicity, CoreOp, Ordering, Scope};

use crate::Result;
use crate::import::function::Importer;
use crate::import::refuse;
use crate::import::types::stored;
use crate::ir::Value;
use crate::mlir::Operation;

/// By upstream's numbers for the kinds of `memref.atomic_rmw`. `None` assigns.
const KINDS: [Option<CoreOp>; 16] = {
    use CoreOp::*;
    [
        Some(Fadd),
        Some(Add),
        Some(And),
        None,
        Some(Fmaximum),
        Some(Fmaxnum),
        Some(Smax),
        Some(Umax),
        Some(Fminimum),
        Some(Fminnum),
        Some(Smin),
        Some(Umin),
        Some(Fmul),
        Some(Mul),
        Some(Or),
        Some(Xor),
    ]
};

impl<'d> Importer<'_, 'd> {
    pub(super) fn atomic(&mut self, op: Operation<'d>) -> Result<()> {
        let is_generic = !op.regions().is_empty();
        let (address, element) = self.element_address(op, &op.operands()[usize::from(!is_generic)..])?;
        let held = stored(element.ty);
        let bits = held.as_int();
        if held.is_vector() || held.is_pointer() || held.bits() > 64 {
            return Err(refuse(op, "an atomic element is a scalar of up to 64 bits"));
        }
        let (attempt, exit) = (self.code.new_block(&[bits]), self.code.new_block(&[]));
        let first = self.code.load(address, bits);
        self.code.jump(attempt, &[first]);

        let expected = self.code.enter(attempt)[0];
        let old = self.code.bitcast(expected, held);
        let old = self.code.convert(old, element.ty);
        let new = if is_generic { self.generic_update(op, old)? } else { self.update(op, old)? };
        let new = self.code.widen_for_memory(new);
        let new = self.code.bitcast(new, bits);
        let how = Atomicity { scope: Scope::System, ordering: Ordering::SeqCst }.immediates();
        let found = self.code.op(CoreOp::CompareExchange, &[address, expected, new], &how, bits);
        let succeeded = self.code.compare(CoreOp::Eq, found, expected);
        self.code.branch(succeeded, (exit, &[]), (attempt, &[found]));

        self.code.enter(exit);
        self.define_results(op, &[old]);
        Ok(())
    }

    fn update(&mut self, op: Operation<'d>, old: Value) -> Result<Value> {
        let kind = op.attribute("kind").and_then(|kind| KINDS.get(usize::try_from(kind.integer()?).ok()?));
        let operand = self.value(op.operands()[0]);
        let kind = kind.ok_or_else(|| refuse(op, "its kind is not supported"))?;
        Ok(kind.map_or(operand, |combine| self.code.binary(combine, old, operand)))
    }

    fn generic_update(&mut self, op: Operation<'d>, old: Value) -> Result<Value> {
        let terminator = self.single_block(op, 0, &[old])?;
        self.code.location = op.location();
        Ok(self.value(terminator.operands()[0]))
    }
}
