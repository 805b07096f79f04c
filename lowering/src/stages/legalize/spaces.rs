//! On a GPU with registers a pointer becomes an integer, but an access must still say which memory it means.
//!
//! So the address of an access keeps its pointer type while rows and splitting work on it, and reaches the access
//! through `pointer_to`. The null of a short pointer is all ones, because its memory starts at zero.

use tdgen::model::{AddressSpace, CoreOp, Datum, Type};

use super::legalizer::{Legalizer, Outcome, Parts, Request};
use crate::ir::{Function, Inst, Value};

impl Legalizer<'_, '_> {
    /// Applies an op of the source that cares what its pointers point into. `None` for any other.
    pub fn in_spaces(&mut self, source: &Function, inst: &Inst, operands: &[Parts]) -> Option<Outcome<Option<Parts>>> {
        let op = self.description.ops[inst.op].core.filter(|_| self.description.marks_spaces())?;
        let result = inst.results.first().map(|&value| source.values[value]);
        let mut operands = operands.to_vec();
        if let Some((first, &value)) = operands.first_mut().zip(inst.operands.first()) {
            first.ty = match AddressSpace::of(source.values[value]) {
                Some(AddressSpace::Device | AddressSpace::Host) if op.is_access() => AddressSpace::Global.pointer(),
                _ => source.values[value],
            };
        }
        let held = result.map(|ty| self.without_pointer(ty));
        let applied = match (op, result) {
            (CoreOp::SpaceCast | CoreOp::Bitcast, _) => self.apply(inst.op, &operands, &[], result),
            (CoreOp::Const, Some(ty)) if self.description.is_short(ty) && inst.immediates[..] == [Datum::Int(0)] => {
                self.constant(self.without_pointer(ty), Datum::Int(-1)).map(Some)
            }
            _ if op.is_access() => self.apply(inst.op, &operands, &inst.immediates, held),
            _ => return None,
        };
        Some(applied.map(|parts| parts.zip(held).map(|(parts, ty)| parts.relabelled(ty))))
    }

    /// A bitcast from or to a pointer that has kept its type.
    pub fn cast_pointer(&mut self, value: &Parts, ty: Type) -> Outcome {
        let (from, to) = (self.without_pointer(value.ty), self.without_pointer(ty));
        let mut number = value.relabelled(from);
        if from.size() < to.size() {
            number = self.convert(&number, Type::I64)?;
        }
        let cast = match number.ty.size() > to.size() {
            true => self.core(CoreOp::Bitcast, &[number], &[], Type::I64).and_then(|it| self.convert(&it, to)),
            false => self.core(CoreOp::Bitcast, &[number], &[], to),
        };
        Ok(cast?.relabelled(ty))
    }

    /// Whether the first operand is an address that has kept its pointer type.
    pub fn is_marked(&self, request: Request) -> bool {
        self.description.marks_spaces()
            && self.description.ops[request.op].core.is_some_and(CoreOp::is_access)
            && request.operands[0].ty.is_pointer()
    }

    pub fn pointer_to(&mut self, address: &Parts) -> Value {
        self.emit(self.description.core(CoreOp::PointerTo), &address.values, &[], &[address.ty])[0]
    }

    /// Only the address of a slot that `legalize` made comes without a space.
    pub fn with_space(&self, address: Parts) -> Parts {
        let is_slot = self.description.marks_spaces() && !address.ty.is_pointer();
        if is_slot { address.relabelled(AddressSpace::Private.pointer()) } else { address }
    }
}
