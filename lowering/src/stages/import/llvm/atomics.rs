//! Atomic accesses and fences, with their scopes and orderings.

use tdgen::model::{Atomicity, CoreOp, Datum, Ordering, Scope};

use super::number;
use crate::Result;
use crate::ir::Value;
use crate::mlir::Operation;
use crate::stages::import::builder::Builder;
use crate::stages::import::function::{Importer, Parts};
use crate::stages::import::memref::atomics::Cell;
use crate::stages::import::refuse;

/// The kinds of `atomicrmw`, by upstream's numbers.
#[derive(Clone, Copy, strum::FromRepr)]
enum Update {
    Exchange,
    Add,
    Sub,
    And,
    Nand,
    Or,
    Xor,
    Smax,
    Smin,
    Umax,
    Umin,
    Fadd,
    Fsub,
    Fmaxnum,
    Fminnum,
    IncrementAndWrap,
    DecrementAndWrap,
    SubIfEnough,
    SubSaturating,
    Fmaximum,
    Fminimum,
}

pub fn is_atomic(op: Operation) -> bool {
    number(op, "ordering").is_some_and(|ordering| ordering != 0)
}

/// A compare-exchange gets an ordering that is as strong as both of its own.
fn atomicity(op: Operation) -> Result<Atomicity> {
    let stated = ["ordering", "success_ordering", "failure_ordering"].map(|name| number(op, name));
    let has = |code| stated.contains(&Some(code));
    let ordering = match (has(4) || has(6), has(5) || has(6)) {
        _ if has(7) => Ordering::SeqCst,
        (true, true) => Ordering::AcqRel,
        (true, false) => Ordering::Acquire,
        (false, true) => Ordering::Release,
        (false, false) => Ordering::Relaxed,
    };
    let name = op.attribute("syncscope").and_then(|name| name.text()).unwrap_or_default();
    let scope = match name.trim_end_matches("one-as").trim_end_matches('-') {
        "singlethread" => Scope::WorkItem,
        "wavefront" | "subgroup" => Scope::Subgroup,
        "workgroup" => Scope::Workgroup,
        "cluster" | "agent" | "device" => Scope::Device,
        "" => Scope::System,
        _ => return Err(refuse(op, format!("the scope {name:?} is not supported"))),
    };
    Ok(Atomicity { scope, ordering })
}

impl<'d> Importer<'_, 'd> {
    pub(super) fn llvm_atomic(&mut self, op: Operation<'d>) -> Result<Parts> {
        let (operands, how) = (self.flattened(&op.operands()), atomicity(op)?);
        let description = self.context.description;
        let (address, ty) = match (op.name(), &operands[..]) {
            (_, []) => return Ok(self.code.push(description.core(CoreOp::Fence), &[], &how.immediates(), &[])),
            ("llvm.store", &[value, address]) | (_, &[address, value, ..]) => (address, self.code.ty(value)),
            (_, &[address]) => (address, self.result_type(op)?),
        };
        let is_aligned = number(op, "alignment").is_none_or(|alignment| alignment >= ty.bytes().into());
        let bits = super::memory::integer(ty.size());
        if ![8, 16, 32, 64].contains(&ty.size()) || !is_aligned || description.is_short(ty) {
            return Err(refuse(op, "an atomic value has 8, 16, 32 or 64 bits, and is aligned to its size"));
        }
        let cell = Cell { address, ty, bits, how };
        let mut bits_of = |at: usize| self.code.bitcast(operands[at], bits);
        let (old, succeeded) = match op.name() {
            "llvm.store" => {
                let operands = [address, bits_of(0)];
                return Ok(self.code.push(description.core(CoreOp::AtomicStore), &operands, &how.immediates(), &[]));
            }
            "llvm.load" => (self.access(CoreOp::AtomicLoad, cell, &[]), None),
            "llvm.cmpxchg" => {
                let values = [bits_of(1), bits_of(2)];
                let old = self.access(CoreOp::CompareExchange, cell, &values);
                (old, Some(self.code.compare(CoreOp::Eq, old, values[0])))
            }
            _ => (self.llvm_update(op, cell, operands[1])?, None),
        };
        Ok(std::iter::once(self.code.bitcast(old, ty)).chain(succeeded).collect())
    }

    fn llvm_update(&mut self, op: Operation<'d>, cell: Cell, operand: Value) -> Result<Value> {
        let kind = number(op, "bin_op").and_then(|kind| Update::from_repr(kind.try_into().ok()?));
        let kind = kind.ok_or_else(|| refuse(op, "its kind is not supported"))?;
        let (update, operand) = match kind {
            Update::Exchange => (Some(CoreOp::AtomicExchange), self.code.bitcast(operand, cell.bits)),
            Update::Sub => {
                let zero = self.code.constant(cell.ty, Datum::Int(0));
                (Some(CoreOp::AtomicAdd), self.code.binary(CoreOp::Sub, zero, operand))
            }
            _ => (kind.plain().and_then(CoreOp::as_atomic_update).filter(|_| !cell.ty.is_vector()), operand),
        };
        match update {
            Some(update) => Ok(self.access(update, cell, &[operand])),
            None => self.update_in_loop(cell, |importer, old| Ok(kind.apply(&mut importer.code, old, operand))),
        }
    }
}

impl Update {
    fn plain(self) -> Option<CoreOp> {
        Some(match self {
            Update::Add => CoreOp::Add,
            Update::And => CoreOp::And,
            Update::Or => CoreOp::Or,
            Update::Xor => CoreOp::Xor,
            Update::Smax => CoreOp::Smax,
            Update::Smin => CoreOp::Smin,
            Update::Umax => CoreOp::Umax,
            Update::Umin => CoreOp::Umin,
            Update::Fadd => CoreOp::Fadd,
            Update::Fsub => CoreOp::Fsub,
            Update::Fmaxnum => CoreOp::Fmaxnum,
            Update::Fminnum => CoreOp::Fminnum,
            Update::Fmaximum => CoreOp::Fmaximum,
            Update::Fminimum => CoreOp::Fminimum,
            _ => return None,
        })
    }

    fn apply(self, code: &mut Builder, old: Value, operand: Value) -> Value {
        if let Some(op) = self.plain() {
            return code.binary(op, old, operand);
        }
        let [zero, one, ones] = [0, 1, -1].map(|number| code.constant(code.ty(old), Datum::Int(number)));
        let (is_short, otherwise, usual) = match self {
            Update::Nand => {
                let both = code.binary(CoreOp::And, old, operand);
                return code.binary(CoreOp::Xor, both, ones);
            }
            Update::IncrementAndWrap => (code.compare(CoreOp::Ule, operand, old), zero, code.add(old, one)),
            Update::DecrementAndWrap => {
                let less = code.add(old, ones);
                (code.compare(CoreOp::Ule, operand, less), operand, less)
            }
            _ => {
                let floor = if matches!(self, Update::SubIfEnough) { old } else { zero };
                (code.compare(CoreOp::Ult, old, operand), floor, code.binary(CoreOp::Sub, old, operand))
            }
        };
        code.select(is_short, otherwise, usual)
    }
}
