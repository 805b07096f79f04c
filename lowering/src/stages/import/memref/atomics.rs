//! Atomic accesses. An update that `core` has no op for is a loop around `compare_exchange`.

use tdgen::model::{AddressSpace, Atomicity, CoreOp, Ordering, Scope, Type};

use crate::Result;
use crate::ir::Value;
use crate::mlir::{self, Operation};
use crate::stages::import::function::Importer;
use crate::stages::import::refuse;
use crate::stages::import::types::stored;

/// The attributes that make a load or a store atomic, and that say how an update is.
const SCOPE: &str = "rappel.scope";
const ORDERING: &str = "rappel.ordering";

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

/// One element, and how it is accessed.
#[derive(Clone, Copy)]
pub struct Cell {
    pub address: Value,
    pub ty: Type,
    /// The integer that holds it in memory.
    pub bits: Type,
    pub how: Atomicity,
}

pub(super) fn is_marked_atomic(op: Operation) -> bool {
    op.attribute(SCOPE).is_some() || op.attribute(ORDERING).is_some()
}

impl<'d> Importer<'_, 'd> {
    pub(super) fn atomic(&mut self, op: Operation<'d>) -> Result<()> {
        let operands = op.operands();
        let has_value = matches!(op.name(), "memref.store" | "memref.atomic_rmw");
        let cell = self.cell(op, &operands[usize::from(has_value)..])?;
        let old = match op.name() {
            "memref.store" => {
                let value = self.bits_of(cell, self.value(operands[0]));
                let store = self.context.description.core(CoreOp::AtomicStore);
                self.code.push(store, &[cell.address, value], &cell.how.immediates(), &[]);
                return Ok(());
            }
            "memref.load" => self.access(CoreOp::AtomicLoad, cell, &[]),
            "memref.atomic_rmw" => self.update(op, cell)?,
            _ => self.update_in_loop(cell, |importer, old| {
                let terminator = importer.single_block(op, 0, &[old])?;
                importer.code.location = op.location();
                Ok(importer.value(terminator.operands()[0]))
            })?,
        };
        let old = self.value_of(cell, old);
        self.define_results(op, &[old]);
        Ok(())
    }

    fn cell(&mut self, op: Operation<'d>, place: &[mlir::Value<'d>]) -> Result<Cell> {
        let (address, element) = self.element_address(op, place)?;
        let held = stored(element.ty);
        if held.is_vector() || !(held.is_int() || held.is_float()) || held.bits() > 64 {
            return Err(refuse(op, "an atomic element is a scalar of up to 64 bits"));
        }
        let scope = match AddressSpace::of(self.code.ty(address)) {
            _ if self.context.gpu.is_none() => Scope::System,
            Some(AddressSpace::Workgroup) => Scope::Workgroup,
            _ => Scope::Device,
        };
        let ordering = match op.name() {
            "memref.load" => Ordering::Acquire,
            "memref.store" => Ordering::Release,
            _ => Ordering::AcqRel,
        };
        let scope = stated(op, SCOPE, scope, "work_item, subgroup, workgroup, device or system")?;
        let asked = stated(op, ORDERING, ordering, "relaxed, acquire, release, acq_rel or seq_cst")?;
        if ordering != Ordering::AcqRel && ![Ordering::Relaxed, ordering, Ordering::SeqCst].contains(&asked) {
            return Err(refuse(op, "a load cannot release, and a store cannot acquire"));
        }
        Ok(Cell { address, ty: element.ty, bits: held.as_int(), how: Atomicity { scope, ordering: asked } })
    }

    pub fn access(&mut self, op: CoreOp, cell: Cell, values: &[Value]) -> Value {
        let ty = values.first().map_or(cell.bits, |&value| self.code.ty(value));
        self.code.op(op, &[&[cell.address], values].concat(), &cell.how.immediates(), ty)
    }

    pub fn bits_of(&mut self, cell: Cell, value: Value) -> Value {
        let held = self.code.widen_for_memory(value);
        self.code.bitcast(held, cell.bits)
    }

    pub fn value_of(&mut self, cell: Cell, bits: Value) -> Value {
        let held = self.code.bitcast(bits, stored(cell.ty));
        self.code.convert(held, cell.ty)
    }

    fn update(&mut self, op: Operation<'d>, cell: Cell) -> Result<Value> {
        let kind = op.attribute("kind").and_then(|kind| KINDS.get(usize::try_from(kind.integer()?).ok()?));
        let operand = self.value(op.operands()[0]);
        let Some(combine) = *kind.ok_or_else(|| refuse(op, "its kind is not supported"))? else {
            let bits = self.bits_of(cell, operand);
            return Ok(self.access(CoreOp::AtomicExchange, cell, &[bits]));
        };
        match combine.as_atomic_update().filter(|_| stored(cell.ty) == cell.ty) {
            Some(update) => Ok(self.access(update, cell, &[operand])),
            None => self.update_in_loop(cell, |importer, old| Ok(importer.code.binary(combine, old, operand))),
        }
    }

    /// Gives the bits that were replaced.
    pub fn update_in_loop(
        &mut self,
        cell: Cell,
        update: impl FnOnce(&mut Self, Value) -> Result<Value>,
    ) -> Result<Value> {
        let (attempt, exit) = (self.code.new_block(&[cell.bits]), self.code.new_block(&[]));
        let relaxed = Atomicity { ordering: Ordering::Relaxed, ..cell.how };
        let first = self.access(CoreOp::AtomicLoad, Cell { how: relaxed, ..cell }, &[]);
        self.code.jump(attempt, &[first]);

        let expected = self.code.enter(attempt)[0];
        let old = self.value_of(cell, expected);
        let new = update(self, old)?;
        let new = self.bits_of(cell, new);
        let found = self.access(CoreOp::CompareExchange, cell, &[expected, new]);
        let succeeded = self.code.compare(CoreOp::Eq, found, expected);
        self.code.branch(succeeded, (exit, &[]), (attempt, &[found]));
        self.code.enter(exit);
        Ok(expected)
    }
}

fn stated<T: std::str::FromStr>(op: Operation, attribute: &str, default: T, choices: &str) -> Result<T> {
    let Some(value) = op.attribute(attribute) else { return Ok(default) };
    let value = value.text().and_then(|text| text.parse().ok());
    value.ok_or_else(|| refuse(op, format!("`{attribute}` must be a string: {choices}")))
}
