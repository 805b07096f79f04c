//! Chooses the types and immediates at which an instruction is tested: every type, and immediates by trial.

use fastrand::Rng;
use itertools::Itertools;
use tdgen::Description;
use tdgen::model::{CoreOp, Datum, Expr, Immediate, ImmediateKind, Op, OpId, Port, RegisterClassId, Statics, Type};
use tdgen::semantics::{Concrete, Nowhere, Routine};

use crate::testing::values::{self, one_in, pick};

/// What a `symbol` immediate names: a constant global.
pub const SYMBOL: &str = "probed";

/// How many choices of immediates are wanted of an instruction, at all its types together.
const FOR_AN_OP: usize = 16;
const TRIES: usize = 600;
/// Further tries, for immediates that must fit each other.
const FIELD_TRIES: usize = 3_000;

/// A value's type, and where it lies on a target with registers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Held {
    pub ty: Type,
    pub class: Option<RegisterClassId>,
}

#[derive(Clone)]
pub struct Variant {
    pub op: OpId,
    pub statics: Statics,
    pub operands: Vec<Held>,
    pub immediates: Vec<Datum>,
    pub results: Vec<Held>,
}

pub fn types(held: &[Held]) -> Vec<Type> {
    held.iter().map(|it| it.ty).collect()
}

pub fn of(description: &Description, id: OpId, random: &mut Rng) -> Vec<Variant> {
    let op = &description.ops[id];
    let instances = op.signature.instances(description).into_iter().flatten();
    let mut bare = instances.filter_map(|statics| bare(description, id, statics)).collect_vec();
    if op.forms.original.is_some() {
        // A form differs from its op only in where an operand comes from, so two of its variants will do.
        random.shuffle(&mut bare);
        return bare.iter().flat_map(|it| with_immediates(description, it, 2, random)).take(2).collect();
    }
    let wanted = (FOR_AN_OP / bare.len().max(1)).max(if description.gpu().is_some() { 1 } else { 2 });
    bare.iter().flat_map(|it| with_immediates(description, it, wanted, random)).collect()
}

/// Without its immediates. `None` if a feature that is off holds one of its types.
fn bare(description: &Description, op: OpId, statics: Statics) -> Option<Variant> {
    let held = |port: &Port| {
        let ty = port.ty.ty(description, &statics).filter(|&ty| description.holds(ty))?;
        Some(Held { ty, class: description.port_class(port, ty) })
    };
    let signature = &description.ops[op].signature;
    let operands = signature.operands.iter().map(held).collect::<Option<_>>()?;
    let results = signature.results.iter().map(held).collect::<Option<_>>()?;
    Some(Variant { op, statics, operands, immediates: Vec::new(), results })
}

fn with_immediates(description: &Description, bare: &Variant, wanted: usize, random: &mut Rng) -> Vec<Variant> {
    let op = &description.ops[bare.op];
    let immediates = &op.signature.immediates;
    let constant_types = immediates.iter().map(|it| constant_type(description, op, it, &bare.statics)).collect_vec();
    let (mut found, mut repeats) = (Vec::<Variant>::new(), 0);
    for attempt in 0..TRIES + if immediates.len() > 1 { FIELD_TRIES } else { 0 } {
        // A few repeats in a row show that there are no more.
        if found.len() >= wanted || repeats > 2 * found.len() + 4 {
            break;
        }
        let mut variant = bare.clone();
        let field = bare.results.first().filter(|_| attempt >= TRIES).map(|result| field(random, result.ty));
        for (immediate, &ty) in immediates.iter().zip(&constant_types) {
            let end = Some(if wanted > 2 { attempt } else { random.usize(..8) }).filter(|&end| end < 2);
            let datum = match field {
                Some(field) if matches!(immediate.kind, ImmediateKind::Int(_)) => Datum::Int(pick(random, &field)),
                _ => draw(description, immediate, &variant, ty, end, random).unwrap_or(Datum::Int(0)),
            };
            variant.statics.set(immediate.slot, datum.clone());
            variant.immediates.push(datum);
        }
        if found.iter().any(|it| it.immediates == variant.immediates) {
            repeats += 1;
        } else if op.signature.admits(description, &variant.statics) && !is_pointless(description, &variant) {
            repeats = 0;
            found.push(variant);
        }
    }
    found
}

/// Whether its immediates make every result poison, as a shift by too much does.
fn is_pointless(description: &Description, variant: &Variant) -> bool {
    let Variant { op, operands, immediates, results, .. } = variant;
    let ones = operands.iter().map(|it| Concrete::from_bits(it.ty, 1)).collect();
    let given =
        || Routine::new(description, *op, &types(operands), immediates, &types(results))?.run(&mut Nowhere, ones);
    !immediates.is_empty()
        && !results.is_empty()
        && given().is_ok_and(|values| values.iter().flat_map(|it| &it.lanes).all(Result::is_err))
}

/// The type of the constant that the meaning makes of an immediate. Selection gives it no value beyond that type.
fn constant_type(description: &Description, op: &Op, immediate: &Immediate, statics: &Statics) -> Option<Type> {
    let applications = op.meaning.as_ref()?.applications();
    let is_it = [Expr::Variable(immediate.slot)];
    let constant = applications.iter().find(|it| description.is(it.op, CoreOp::Const) && it.immediates == is_it)?;
    constant.ty.as_ref()?.ty(description, statics)
}

/// `end` asks for the lower bound, or the upper.
fn draw(
    description: &Description,
    immediate: &Immediate,
    variant: &Variant,
    constant_type: Option<Type>,
    end: Option<usize>,
    random: &mut Rng,
) -> Option<Datum> {
    Some(match &immediate.kind {
        ImmediateKind::Int(Some(_)) => {
            let bounds = immediate.bounds(description, &variant.statics).filter(|it| !it.is_empty())?;
            let within = random.i128(bounds.clone());
            let (zeros, near) = (random.u32(..5), encodable(random, Type::I32));
            let choices = [*bounds.start(), *bounds.end(), within >> zeros << zeros, near];
            let choice = end.or_else(|| one_in(random, 3).then(|| random.usize(2..4)));
            Datum::Int(choice.map(|at| choices[at]).filter(|it| bounds.contains(it)).unwrap_or(within))
        }
        ImmediateKind::Int(None) => Datum::Int(encodable(random, constant_type.unwrap_or(Type::I64))),
        ImmediateKind::Constant | ImmediateKind::Pool => {
            let ty = variant.results.first()?.ty;
            let count = if one_in(random, 3) { ty.lanes } else { 1 };
            let lanes = (0..count).map(|_| encodable(random, ty)).collect_vec();
            lanes.into_iter().cycle().take(ty.lanes as usize).collect::<Datum>().as_constant(ty)?
        }
        ImmediateKind::List => {
            let sources: u32 = variant.operands.iter().map(|it| it.ty.lanes).sum();
            (0..variant.results.first()?.ty.lanes).map(|_| random.i128(-1..i128::from(sources.max(1)))).collect()
        }
        ImmediateKind::Symbol => Datum::Text(SYMBOL.into()),
        ImmediateKind::Label => Datum::Int(0),
    })
}

/// The numbers by which an instruction may name one run of bits: where it lies, and its masks.
fn field(random: &mut Rng, ty: Type) -> [i128; 6] {
    let bits = ty.bits().clamp(2, 64);
    let start = random.u32(..bits - 1);
    let length = random.u32(1..=bits - start);
    let low = (1_i128 << length) - 1;
    [start.into(), length.into(), low, !low, low << start, !(low << start)].map(|it| ty.signed(it))
}

/// A lane of the shapes that instruction sets have room for, read as signed.
fn encodable(random: &mut Rng, ty: Type) -> i128 {
    let bits = ty.bits();
    let repeated = |piece: i128, width: u32| (0..bits).step_by(width as usize).fold(0, |all, at| all | piece << at);
    let value = match random.u8(..9) {
        0 => random.i128(-20..=70),
        1 => {
            let width = pick(random, &[5, 8, 12, 16]);
            random.i128(0..1 << width) << pick(random, &[0, 0, 1, 2, 3, 4, 8, 12, 16, 24, 32, 48]).min(bits - 1)
        }
        2 => {
            let width = pick(random, &[2, 4, 8, 16, 32, 64]);
            let (run, by) = ((1_i128 << random.u32(1..width)) - 1, random.u32(..width));
            repeated((run << by | run >> (width - by)) & ((1 << width) - 1), width)
        }
        3 => repeated(random.i128(0..256), 8),
        4 => (0..bits).step_by(8).fold(0, |all, at| all | if random.bool() { 0xff << at } else { 0 }),
        5 if ty.is_float() => {
            let fraction = if random.bool() { 1.0 } else { f64::from(random.u8(16..32)) / 16.0 };
            let number = fraction * 2.0_f64.powi(random.i32(-3..5));
            return ty.signed(values::from_f64(ty, if random.bool() { -number } else { number }) as i128);
        }
        5 => (random.i128(0..256) << 8 | 0xff) << pick(random, &[0, 8]) | 0xff,
        6 => (1 << random.u32(..bits.min(126))) - random.i128(0..2),
        _ => return ty.signed(values::lane(random, ty) as i128),
    };
    let value = ty.signed(pick(random, &[value, value, !value, value.wrapping_neg()]));
    let is_nan = ty.is_float() && values::to_f64(ty, ty.unsigned(value)).is_nan();
    if is_nan { ty.signed(value | values::from_f64(ty, f64::NAN) as i128 & !(-1 << (bits - 1))) } else { value }
}
