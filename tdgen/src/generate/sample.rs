//! An instruction's text for some registers and immediates that it takes, to show a reader how it looks.

use itertools::Itertools;

use crate::model::{Datum, Description, Immediate, ImmediateKind, Op, Statics};

const INTEGERS: [i128; 10] = [1, 2, 4, 8, 16, 32, 0, -1, 255, 4096];
/// How many choices of immediates are tried.
const TRIES: usize = 200;

/// `None` if the op has no text, or takes none of the immediates that are tried.
pub(super) fn sample_assembly(description: &Description, op: &Op, types: &Statics) -> Option<String> {
    let (asm, signature) = (op.asm.as_ref()?, &op.signature);
    let statics = with_registers(description, op, types.clone())?;
    let choices = signature.immediates.iter().map(|immediate| candidates(description, immediate, types));
    choices.multi_cartesian_product().take(TRIES).find_map(|choice| {
        let mut statics = statics.clone();
        signature.immediates.iter().zip(choice).for_each(|(immediate, datum)| statics.set(immediate.slot, datum));
        signature.admits(description, &statics).then_some(())?;
        for pooled in signature.immediates.iter().filter(|it| matches!(it.kind, ImmediateKind::Pool)) {
            statics.set(pooled.slot, Datum::Text(pooled.name.as_str().into()));
        }
        Some(asm.evaluate(description, &statics)?.text()?.to_string())
    })
}

fn candidates(description: &Description, immediate: &Immediate, types: &Statics) -> Vec<Datum> {
    match immediate.kind {
        ImmediateKind::Symbol | ImmediateKind::Label => vec![Datum::Text(immediate.name.as_str().into())],
        ImmediateKind::List => [2, 4, 8, 16].map(|length| (0..length).collect()).into(),
        _ => match immediate.bounds(description, types) {
            Some(bounds) => {
                INTEGERS.into_iter().filter(|it| bounds.contains(it)).chain([*bounds.start()]).map(Datum::Int).collect()
            }
            None => INTEGERS.map(Datum::Int).into(),
        },
    }
}

/// Each port takes the next free registers of its class, results first.
fn with_registers(description: &Description, op: &Op, mut statics: Statics) -> Option<Statics> {
    let signature = &op.signature;
    let results = signature.results.iter().filter(|result| result.tied.is_none() && !op.is_branch());
    let mut next = vec![0_u32; description.register_classes.len()];
    for port in results.chain(&signature.operands) {
        let ty = port.ty.ty(description, &statics)?;
        let Some(class) = description.port_class(port, ty) else {
            statics.set(port.slot, Datum::Text(format!("%{}", port.name).into()));
            continue;
        };
        let (span, next) = (description.span(class, ty), &mut next[description.register_file(class).as_u32() as usize]);
        let members = &description.register_classes[class].members;
        let is_free = |id: &_| {
            let register = &description.registers[*id];
            let is_aligned = register.number.is_multiple_of(description.alignment(class, span));
            register.number >= *next && is_aligned && !register.reserved && port.allows(*id)
        };
        let free = port.fixed.is_none().then(|| members.iter().copied().find(is_free)).flatten();
        free.into_iter().for_each(|register| *next = description.registers[register].number.saturating_add(span));
        statics.set(port.slot, Datum::Register(free.or(port.fixed).or(members.first().copied())?, ty));
    }
    for result in &signature.results {
        if let Some(Datum::Register(register, _)) = result.tied.and_then(|at| statics.get(signature.operands[at].slot))
        {
            let datum = Datum::Register(*register, result.ty.ty(description, &statics)?);
            statics.set(result.slot, datum);
        }
    }
    Some(statics)
}
