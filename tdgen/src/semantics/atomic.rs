//! The atomic accesses of `core`. Nothing else runs while an op does, so each is a load and perhaps a store.

use super::{Concrete, Fault, World, primitive};
use crate::model::{Atomicity, CoreOp, Datum, Type};

pub fn apply(
    world: &mut dyn World,
    op: CoreOp,
    operands: &[&Concrete],
    immediates: &[Datum],
    result: Option<Type>,
) -> Result<Option<Concrete>, Fault> {
    let bytes = result.or(operands.get(1).map(|value| value.ty)).map_or(1, Type::bytes);
    if !operands[0].defined("an address")?.is_multiple_of(bytes.into()) {
        return Err(Fault::Undefined(format!("an atomic access of {bytes} bytes is not aligned")));
    }
    world.atomically(Atomicity::of(immediates));
    let old = access(world, op, operands, result);
    world.atomically(None);
    old
}

fn access(
    world: &mut dyn World,
    op: CoreOp,
    operands: &[&Concrete],
    result: Option<Type>,
) -> Result<Option<Concrete>, Fault> {
    let address = operands[0];
    let old = result.map(|ty| primitive::load(world, address, ty)).transpose()?;
    let new = match (op.atomic_update(), &old, &operands[1..]) {
        (Some(update), Some(old), &[value]) => primitive::apply(world, update, &[old, value], &[], result)?,
        (_, Some(old), &[expected, value]) => {
            let matches = old.defined("the memory of an atomic operation")? == expected.defined("an expected value")?;
            matches.then(|| value.clone())
        }
        (_, _, values) => values.first().map(|&value| value.clone()),
    };
    new.map_or(Ok(()), |new| primitive::store(world, address, &new))?;
    Ok(old)
}
