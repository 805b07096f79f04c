//! The functions of the C library and of the compiler's runtime that lowered programs call.

use tdgen::Description;
use tdgen::model::{CoreOp, Type};
use tdgen::semantics::{CFunction, Concrete, Fault, Routine, Values};

use super::console;
use super::memory::{Kind, Memory};
use super::world::ProgramWorld;

const I128: Type = Type::scalar(tdgen::model::Scalar::Int(128));

pub fn call(
    description: &Description,
    world: &mut ProgramWorld,
    name: &str,
    arguments: Vec<Concrete>,
    results: &[Type],
) -> Result<Values, Fault> {
    let unknown = || Fault::Unknown(format!("the interpreter has no function `{name}` with these types"));
    let lanes = arguments.iter().flat_map(|argument| &argument.lanes);
    let bits = lanes.map(|lane| lane.map_err(|poison| Fault::Poisoned("an argument of a C function", poison)));
    let bits: Vec<u128> = bits.collect::<Result<_, _>>()?;
    let single = name.strip_suffix('f').filter(|_| results == [Type::F32]);
    if let Some(op) = core_op(name).or_else(|| core_op(single?)) {
        return compute(description, world, op, &arguments, results).ok_or_else(unknown)?;
    }
    let result = match (single.and_then(CFunction::named).or_else(|| CFunction::named(name)), results) {
        (Some(function), &[ty @ (Type::F32 | Type::F64)]) => {
            let fits = arguments.len() == function.arguments() && arguments.iter().all(|argument| argument.ty == ty);
            fits.then(|| function.apply(ty, bits[0], bits[bits.len() - 1]))
        }
        _ => {
            let words: Vec<u64> = bits.iter().map(|&bits| bits as u64).collect();
            manage_memory(&mut world.memory, name, &words)?.or(console::call(world, name, &words)?).map(u128::from)
        }
    };
    let result = result.ok_or_else(unknown)?;
    Ok(results.iter().map(|&ty| Concrete::from_bits(description.underlying(ty), result)).collect())
}

fn core_op(name: &str) -> Option<CoreOp> {
    use CoreOp::*;
    Some(match name {
        "sqrt" => Sqrt,
        "fma" => Fma,
        "floor" => Floor,
        "ceil" => Ceil,
        "trunc" => Ftrunc,
        "round" => Round,
        "roundeven" => Roundeven,
        "fmin" => Fminnum,
        "fmax" => Fmaxnum,
        "fminimum" => Fminimum,
        "fmaximum" => Fmaximum,
        "__udivti3" => Udiv,
        "__divti3" => Sdiv,
        "__umodti3" => Urem,
        "__modti3" => Srem,
        "__multi3" => Mul,
        "__floattisf" | "__floattidf" | "__floattihf" => Sitofp,
        "__floatuntisf" | "__floatuntidf" | "__floatuntihf" => Uitofp,
        // Out of range they give some value, which a caller may compute and then drop.
        "__fixsfti" | "__fixdfti" | "__fixhfti" => FptosiSat,
        "__fixunssfti" | "__fixunsdfti" | "__fixunshfti" => FptouiSat,
        "__extendhfsf2" | "__extendhfdf2" => Fpext,
        "__truncsfhf2" | "__truncdfhf2" | "__truncsfbf2" | "__truncdfbf2" => Fptrunc,
        _ => return None,
    })
}

/// A function that is one op. An `i128` may come and go as two halves, the low one first.
fn compute(
    description: &Description,
    world: &mut ProgramWorld,
    op: CoreOp,
    arguments: &[Concrete],
    results: &[Type],
) -> Option<Result<Values, Fault>> {
    let halves = Type::I64.with_lanes(2);
    let join = |pair: &[Concrete; 2]| Concrete { ty: halves, lanes: pair.iter().map(|half| half.lanes[0]).collect() };
    let operands: Vec<Concrete> = match arguments.as_chunks() {
        (pairs, []) if arguments.iter().all(|half| half.ty == Type::I64) => {
            pairs.iter().map(|pair| join(pair).bitcast(I128)).collect()
        }
        _ => arguments.to_vec(),
    };
    let is_split = results == [Type::I64; 2];
    let types: Vec<Type> = operands.iter().map(|operand| operand.ty).collect();
    let routine =
        Routine::new(description, description.core(op), &types, &[], if is_split { &[I128] } else { results });
    let split =
        |whole: &Concrete| whole.bitcast(halves).lanes.iter().map(|&half| Concrete::splat(Type::I64, half)).collect();
    Some(routine.ok()?.run(world, operands).map(|values| if is_split { split(&values[0]) } else { values }))
}

/// `None` for any other function.
fn manage_memory(memory: &mut Memory, name: &str, arguments: &[u64]) -> Result<Option<u64>, Fault> {
    Ok(Some(match (name, arguments) {
        ("malloc", &[size]) | ("aligned_alloc", &[_, size]) | ("realloc", &[0, size]) => {
            memory.allocate(Kind::Heap, size)?
        }
        ("calloc", &[count, size]) => memory.allocate_with(Kind::Heap, count.saturating_mul(size), &[])?,
        ("realloc", &[old, size]) => {
            let (kept, new) = (heap_size(memory, old)?.min(size), memory.allocate(Kind::Heap, size)?);
            memory.copy(new, old, kept)?;
            memory.free(old);
            new
        }
        ("free", &[0]) => 0,
        ("free", &[address]) => {
            heap_size(memory, address)?;
            memory.free(address);
            0
        }
        ("memcpy", &[to, from, count]) if to != from && to.abs_diff(from) < count && count < 1 << 32 => {
            return Err(Fault::Undefined("the ranges of a `memcpy` overlap".into()));
        }
        ("memcpy" | "memmove", &[to, from, count]) => memory.copy(to, from, count).map(|()| to)?,
        ("memset", &[to, byte, count]) => memory.fill(to, count, byte as u8).map(|()| to)?,
        ("abort", []) => return Err(Fault::Undefined("the program aborted".into())),
        _ => return Ok(None),
    }))
}

fn heap_size(memory: &Memory, address: u64) -> Result<u64, Fault> {
    match memory.starting_at(address) {
        Some((Kind::Heap, size)) => Ok(size),
        _ => Err(Fault::Undefined("this frees memory that is not from the heap, or is already freed".into())),
    }
}
