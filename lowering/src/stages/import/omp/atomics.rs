//! `omp.atomic.read`, `write`, `update` and `capture`. Each is atomic for the whole device, and relaxed unless it says more.

use tdgen::model::{Atomicity, CoreOp, Datum, Ordering, Scope};

use super::clauses::says;
use super::recipes::held_type;
use crate::Result;
use crate::ir::Value;
use crate::mlir::{self, Operation, TypeKind};
use crate::stages::import::function::Importer;
use crate::stages::import::memref::atomics::Cell;
use crate::stages::import::refuse;
use crate::stages::import::types::stored;

impl<'d> Importer<'_, 'd> {
    pub(super) fn omp_atomic(&mut self, op: Operation<'d>) -> Result<()> {
        let steps: Vec<Operation> = match op.name() {
            "omp.atomic.capture" => op.children().filter(|step| step.name() != "omp.terminator").collect(),
            _ => vec![op],
        };
        let is_read = |step: &Operation| step.name() == "omp.atomic.read";
        let (read, change) = (steps.iter().copied().find(is_read), steps.iter().copied().find(|step| !is_read(step)));
        let gives_new = read.is_some() && steps.first() == change.as_ref();
        let cell = self.omp_cell(op, change.or(read).ok_or_else(|| refuse(op, "it is empty"))?)?;
        let old = match change {
            None => self.access(CoreOp::AtomicLoad, cell, &[]),
            Some(write) if write.name() == "omp.atomic.write" => {
                let bits = self.bits_of(cell, self.value(write.operands()[1]));
                if read.is_none() {
                    let store = self.context.description.core(CoreOp::AtomicStore);
                    self.code.push(store, &[cell.address, bits], &cell.how.immediates(), &[]);
                    return Ok(());
                }
                self.access(CoreOp::AtomicExchange, cell, &[bits])
            }
            Some(update) => match self.simple_update(update, cell)? {
                Some((kind, operand)) => self.access(kind, cell, &[operand]),
                None => self.update_in_loop(cell, |importer, old| importer.updated(update, old))?,
            },
        };
        let Some(read) = read else { return Ok(()) };
        let mut value = self.value_of(cell, old);
        if let Some(update) = change.filter(|_| gives_new) {
            value = self.updated(update, value)?;
        }
        let target = self.first_element(op, read.operands()[1])?;
        self.code.store(target, value);
        Ok(())
    }

    /// What `step` accesses, with the ordering of `op`.
    fn omp_cell(&mut self, op: Operation<'d>, step: Operation<'d>) -> Result<Cell> {
        let operands = step.operands();
        let source = match step.name() {
            "omp.atomic.read" => held_type(step, "element_type")?,
            "omp.atomic.write" => operands[1].ty(),
            _ => super::survey::updated_value(step).ok_or_else(|| refuse(step, "its region has no argument"))?.ty(),
        };
        let ty = self.context.leaf_type(&source).map_err(|why| refuse(step, why))?;
        if ty.is_vector() || !(ty.is_int() || ty.is_float()) || ty.bits() > 64 {
            return Err(refuse(step, "an atomic variable is a number of up to 64 bits"));
        }
        let stated = [Ordering::SeqCst, Ordering::AcqRel, Ordering::Acquire, Ordering::Release];
        let mut stated = stated.into_iter().zip(["seq_cst", "acq_rel", "acquire", "release"]);
        let ordering = stated.find(|(_, name)| says(op, "memory_order", name)).map_or(Ordering::Relaxed, |it| it.0);
        let scope = if self.context.gpu.is_some() { Scope::Device } else { Scope::System };
        let address = self.first_element(step, operands[0])?;
        Ok(Cell { address, ty, bits: stored(ty).as_int(), how: Atomicity { scope, ordering } })
    }

    fn first_element(&mut self, op: Operation, variable: mlir::Value<'d>) -> Result<Value> {
        match variable.ty().kind {
            TypeKind::Pointer(_) => Ok(self.value(variable)),
            TypeKind::MemRef(_) => {
                let element = self.element_of(op, variable)?;
                Ok(self.descriptor(variable).address(&mut self.code, &element, &[]))
            }
            _ => Err(refuse(op, "a variable is a pointer or a ranked memref")),
        }
    }

    fn updated(&mut self, update: Operation<'d>, old: Value) -> Result<Value> {
        let last = self.single_block(update, 0, &[old])?;
        self.code.location = update.location();
        Ok(self.value(last.operands()[0]))
    }

    /// The atomic op and its operand, if the region is one op that has one. It is read into a block that nothing reaches.
    fn simple_update(&mut self, update: Operation<'d>, cell: Cell) -> Result<Option<(CoreOp, Value)>> {
        let (current, trial) = (self.code.current(), self.code.new_block(&[cell.ty]));
        let old = self.code.enter(trial)[0];
        let new = self.updated(update, old)?;
        let is_straight = self.code.current() == trial && stored(cell.ty) == cell.ty;
        self.code.enter(current);
        let description = self.context.description;
        let (op, operands) = match &self.code.function().blocks[trial].insts[..] {
            [inst] if is_straight && inst.results[..] == [new] => (&description.ops[inst.op], inst.operands.clone()),
            _ => return Ok(None),
        };
        let operand = match operands[..] {
            [a, b] if a == old && b != old => b,
            [a, b] if b == old && a != old && op.commutative.is_some() => a,
            _ => return Ok(None),
        };
        Ok(match op.core {
            Some(CoreOp::Sub) => {
                let zero = self.code.constant(cell.ty, Datum::Int(0));
                Some((CoreOp::AtomicAdd, self.code.binary(CoreOp::Sub, zero, operand)))
            }
            op => op.and_then(CoreOp::as_atomic_update).map(|kind| (kind, operand)),
        })
    }
}
