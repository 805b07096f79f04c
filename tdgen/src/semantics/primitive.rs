//! The primitives of `core` on whole values: what becomes of poison, of lanes, and of memory.
//!
//! Needs operands and immediates that fit the op's signature.

use smallvec::{SmallVec, smallvec};

use super::{Byte, Concrete, Fault, Lane, Poison, World, atomic, float, integer};
use crate::model::{AddressSpace, CoreOp, Datum, Type};

pub fn apply(
    world: &mut dyn World,
    op: CoreOp,
    operands: &[&Concrete],
    immediates: &[Datum],
    result: Option<Type>,
) -> Result<Option<Concrete>, Fault> {
    use CoreOp::*;
    match (op, operands, result) {
        (Load | VolatileLoad, [address], Some(ty)) => load(world, address, ty).map(Some),
        (Store | VolatileStore, [address, value], _) => store(world, address, value).map(|()| None),
        (_, [_, ..], _) if op.is_atomic() => atomic::apply(world, op, operands, immediates, result),
        (WorkItemId | WorkgroupId | WorkgroupSize | WorkgroupCount | SubgroupLane | SubgroupSize | SubgroupId, ..)
        | (Barrier | Fence | ReadLane | Ballot | Printf, ..) => world.perform(op, operands, immediates, result),
        (PointerTo, [offset], Some(ty)) => {
            let aperture = u128::from(AddressSpace::of(ty).map_or(0, |space| world.aperture(space)));
            Ok(Some(Concrete::splat(ty, offset.lanes[0].map(|offset| aperture + offset))))
        }
        (Reserve, ..) => Ok(None),
        (Trap, ..) => Err(Fault::Undefined("the program trapped".into())),
        (Address | ExternAddress | Slot | FrameSlot | Alloca | StackSave | StackRestore | Call | CallIndirect, ..) => {
            world.perform(op, operands, immediates, result)
        }
        (ThreadAddress | StackArguments, ..) => world.perform(op, operands, immediates, result),
        (Udiv | Sdiv | Urem | Srem, [a, b], _) => divide(op, a, b).map(Some),
        _ => match result.and_then(|ty| compute(op, operands, immediates, ty, world.poison())) {
            None => Err(Fault::Unknown(format!("`{op}` has no built-in meaning for these operands"))),
            value => Ok(value),
        },
    }
}

/// Whether the op computes a float, rather than moves one.
pub fn is_float_arithmetic(op: CoreOp) -> bool {
    use CoreOp::*;
    matches!(op, Fadd | Fsub | Fmul | Fdiv | Fma | Sqrt | Floor | Ceil | Ftrunc | Round | Roundeven)
        || matches!(op, Fminimum | Fmaximum | Fminnum | Fmaxnum | Fpext | Fptrunc)
}

/// Applies `compute` to each lane of up to three operands. It gives `None` for poison.
pub fn lanewise(
    operands: &[&Concrete],
    ty: Type,
    poison: Poison,
    compute: impl Fn([u128; 3]) -> Option<u128>,
) -> Concrete {
    let lane = |at: usize| {
        let mut inputs = [0; 3];
        for (input, operand) in inputs.iter_mut().zip(operands) {
            *input = operand.lanes[at]?;
        }
        Ok(ty.unsigned(compute(inputs).ok_or(poison)? as i128))
    };
    Concrete { ty, lanes: (0..ty.lanes as usize).map(lane).collect() }
}

pub fn load(world: &mut dyn World, address: &Concrete, ty: Type) -> Result<Concrete, Fault> {
    let mut bytes: SmallVec<[Byte; 16]> = smallvec![Ok(0); ty.bytes() as usize];
    world.load(address.defined("an address")? as u64, &mut bytes)?;
    Ok(Concrete::from_bytes(ty, &bytes))
}

pub fn store(world: &mut dyn World, address: &Concrete, value: &Concrete) -> Result<(), Fault> {
    world.store(address.defined("an address")? as u64, &value.to_bytes())
}

fn divide(op: CoreOp, a: &Concrete, b: &Concrete) -> Result<Concrete, Fault> {
    let ty = a.ty;
    let lane = |(&a, &b): (&Lane, &Lane)| -> Result<Lane, Fault> {
        let b = b.map_err(|poison| Fault::Poisoned("a divisor", poison))?;
        let quotient = integer::divide(op, ty, a.unwrap_or(0), b)?;
        Ok(a.map(|_| ty.unsigned(quotient as i128)))
    };
    Ok(Concrete { ty, lanes: a.lanes.iter().zip(&b.lanes).map(lane).collect::<Result<_, _>>()? })
}

fn compute(op: CoreOp, operands: &[&Concrete], immediates: &[Datum], ty: Type, poison: Poison) -> Option<Concrete> {
    use CoreOp::*;
    let from_lanes = |lanes| Concrete { ty, lanes };
    let stated_lane = || Some(Ok(immediates.first()?.int()? as u128));
    Some(match (op, operands) {
        (Const, []) => Concrete::constant(ty, immediates.first()?)?,
        (Poison, []) => Concrete::splat(ty, Err(poison)),
        (Freeze, [a]) => from_lanes(a.lanes.iter().map(|lane| lane.or(Ok(0))).collect()),
        (Select, [condition, yes, no]) => {
            let lane =
                |at| if condition.lanes[at % condition.lanes.len()]? != 0 { yes.lanes[at] } else { no.lanes[at] };
            from_lanes((0..yes.lanes.len()).map(lane).collect())
        }
        (Bitcast | Wrap | Unwrap | SpaceCast, [a]) => a.bitcast(ty),
        (Splat, [a]) => Concrete::splat(ty, a.lanes[0]),
        (Extract, [v]) => extract(v, stated_lane()?, poison),
        (ExtractAt, [v, lane]) => extract(v, lane.lanes[0], poison),
        (Insert, [v, a]) => insert(v, a, stated_lane()?, poison),
        (InsertAt, [v, a, lane]) => insert(v, a, lane.lanes[0], poison),
        (Shuffle, [a, b]) => {
            let pick = |&pick: &i128| match usize::try_from(pick) {
                Ok(at) => a.lanes.get(at).or_else(|| b.lanes.get(at - a.lanes.len())).copied(),
                Err(_) => Some(Err(poison)),
            };
            from_lanes(immediates.first()?.list()?.iter().map(pick).collect::<Option<_>>()?)
        }
        (_, [v]) if let Some(combine) = op.reduced() => {
            let step = |a: Lane, b: Lane| Ok(ty.unsigned(integer::binary(combine, ty, a?, b?).ok_or(poison)? as i128));
            Concrete::splat(ty, v.lanes.iter().copied().reduce(step)?)
        }
        (_, [first, ..]) => lanewise(operands, ty, poison, |inputs| compute_lane(op, first.ty, ty, inputs)),
        _ => return None,
    })
}

/// A lanewise primitive that cannot trap, from lanes of type `from` to one of type `to`. `None` is poison.
pub fn compute_lane(op: CoreOp, from: Type, to: Type, inputs: [u128; 3]) -> Option<u128> {
    use CoreOp::*;
    let [a, b, _] = inputs;
    match op {
        Fpext | Fptrunc => Some(float::convert(from, to, a)),
        Sitofp | Uitofp => Some(float::from_integer(op, from, to, a)),
        Fptosi | Fptoui | FptosiSat | FptouiSat => float::to_integer(op, from, to, a),
        _ if from.is_float() => float::arithmetic(op, from, inputs),
        _ => integer::unary(op, from, a).or_else(|| integer::binary(op, from, a, b)),
    }
}

fn position(v: &Concrete, lane: Lane, poison: Poison) -> Result<usize, Poison> {
    usize::try_from(lane?).ok().filter(|&at| at < v.lanes.len()).ok_or(poison)
}

fn extract(v: &Concrete, lane: Lane, poison: Poison) -> Concrete {
    Concrete::splat(v.ty.lane(), position(v, lane, poison).and_then(|at| v.lanes[at]))
}

fn insert(v: &Concrete, a: &Concrete, lane: Lane, poison: Poison) -> Concrete {
    match position(v, lane, poison) {
        Ok(at) => {
            let mut changed = v.clone();
            changed.lanes[at] = a.lanes[0];
            changed
        }
        Err(poison) => Concrete::splat(v.ty, Err(poison)),
    }
}
