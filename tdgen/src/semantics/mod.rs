//! What ops compute: the interpreter and the constant folder that meanings give.
//!
//! A [`Routine`] is one use of an op, spelt out as primitives. It runs in a [`World`], which the caller supplies.

mod atomic;
mod float;
mod integer;
mod library;
mod primitive;
mod routine;
#[cfg(test)]
mod tests;
mod value;

pub use float::convert as convert_float;
pub use library::CFunction;
pub use primitive::compute_lane;
pub use routine::{Routine, Values};
pub use value::{Byte, Concrete, Lane, Poison};

use crate::Description;
use crate::model::{AddressSpace, Atomicity, CoreOp, Datum, OpId, Type};

/// Why an op gave no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Poison reached a place where it is undefined behaviour. The text names the place, as in "a divisor".
    Poisoned(&'static str, Poison),
    /// Any other undefined behaviour, or a trap.
    Undefined(String),
    /// Nothing says what the op does here.
    Unknown(String),
}

/// All that an op can touch beyond its operands.
pub trait World {
    /// Marks the poison that the running op makes.
    fn poison(&self) -> Poison;

    fn load(&mut self, address: u64, bytes: &mut [Byte]) -> Result<(), Fault>;

    fn store(&mut self, address: u64, bytes: &[Byte]) -> Result<(), Fault>;

    /// The loads and stores up to the next call make one atomic access, or are plain again.
    fn atomically(&mut self, _how: Option<Atomicity>) {}

    /// What an address that counts from the start of this space's memory needs added, to mean the same as any other.
    fn aperture(&self, _space: AddressSpace) -> u64 {
        0
    }

    /// What follows is done by this lane of the running wave.
    fn enter_lane(&mut self, _lane: u32) {}

    /// Runs a primitive that concerns symbols, the stack, calls or the launch of a kernel.
    fn perform(
        &mut self,
        op: CoreOp,
        operands: &[&Concrete],
        immediates: &[Datum],
        result: Option<Type>,
    ) -> Result<Option<Concrete>, Fault>;
}

/// The world of a pure computation: it has no memory and no symbols.
pub struct Nowhere;

impl World for Nowhere {
    fn poison(&self) -> Poison {
        Poison(0)
    }

    fn load(&mut self, _: u64, _: &mut [Byte]) -> Result<(), Fault> {
        Err(Fault::Unknown("there is no memory to read".into()))
    }

    fn store(&mut self, _: u64, _: &[Byte]) -> Result<(), Fault> {
        Err(Fault::Unknown("there is no memory to write".into()))
    }

    fn perform(
        &mut self,
        op: CoreOp,
        _: &[&Concrete],
        _: &[Datum],
        _: Option<Type>,
    ) -> Result<Option<Concrete>, Fault> {
        Err(Fault::Unknown(format!("`{op}` needs a running program")))
    }
}

/// The constant that `op` gives on constant operands, as [`Datum::as_constant`] spells it.
///
/// `None` if a lane is poison, if the op is undefined here or touches memory or symbols, or if the bits are the
/// machine's to choose: those of a library function, and of a computed NaN.
pub fn fold(
    description: &Description,
    op: OpId,
    operands: &[(Type, &Datum)],
    immediates: &[Datum],
    result: Type,
) -> Option<Datum> {
    if description.representation(result).is_some() {
        return None;
    }
    // Most of what is folded is a primitive on two integers whose lanes are all equal, which needs no routine.
    if let (Some(core), None, &[(ty, &Datum::Int(a)), (other, &Datum::Int(b))]) =
        (description.ops[op].core, &description.ops[op].meaning, operands)
        && ty.is_int()
        && ty == other
        && let Some(bits) = integer::binary(core, ty, ty.unsigned(a), ty.unsigned(b))
    {
        return Some(Datum::Int(result.signed(bits as i128)));
    }
    let values = operands.iter().map(|&(ty, datum)| Concrete::constant(ty, datum)).collect::<Option<Vec<_>>>()?;
    let types: Vec<Type> = operands.iter().map(|&(ty, _)| ty).collect();
    let routine = Routine::new(description, op, &types, immediates, &[result]).ok()?;
    routine.run_exactly(values)?.first()?.to_datum()
}
