//! A sequence has the ports that its role calls for, and touches no register that the allocator may have given away.

use crate::diagnostics::{Outcome, Place};
use crate::model::{Datum, Description, Expr, Sequence, SequenceRole, StepPort};

/// The operands, the kind of immediate and the results of a role.
fn shape_of(role: SequenceRole) -> (&'static [&'static str], Option<&'static str>, &'static [&'static str]) {
    use SequenceRole::*;
    match role {
        Copy => (&["source"], None, &["target"]),
        Spill => (&["value", "base"], Some("imm"), &[]),
        Reload => (&["base"], Some("imm"), &["value"]),
        SpillPair => (&["first", "second", "base"], Some("imm"), &[]),
        ReloadPair => (&["base"], Some("imm"), &["first", "second"]),
        Push => (&["value", "base"], Some("imm"), &["sum"]),
        Pop => (&["base"], Some("imm"), &["value", "sum"]),
        PushPair => (&["first", "second", "base"], Some("imm"), &["sum"]),
        PopPair => (&["base"], Some("imm"), &["first", "second", "sum"]),
        Offset => (&["base"], Some("imm"), &["sum"]),
        Reserve => (&["base", "size"], None, &["difference"]),
        Align => (&["address"], Some("imm"), &["aligned"]),
        Jump => (&[], Some("label"), &[]),
        Call | TailCall => (&[], Some("symbol"), &[]),
        CallIndirect | TailCallIndirect => (&["callee"], None, &[]),
        Return | Trap | Drain => (&[], None, &[]),
        Swap | SaveAnd | SaveAndNot => (&["a", "b"], None, &["c", "d"]),
        ReloadFromScratch => (&[], Some("imm"), &["value"]),
        MaskAnd | MaskAndNot | MaskOr => (&["a", "b"], None, &["mask"]),
        MaskClear => (&[], None, &["mask"]),
        BranchIfNone => (&["active"], Some("label"), &[]),
        LoadArgument => (&["base"], Some("imm"), &["words"]),
        LoadArgumentPair => (&["base"], Some("imm"), &["first", "second"]),
        ShiftDown | ReloadFromLane => (&["source"], Some("imm"), &["value"]),
        OpenScratch => (&["base", "offset"], None, &[]),
        SpillToScratch => (&["value"], Some("imm"), &[]),
        SpillToLane => (&["carrier", "value"], Some("imm"), &["carrier"]),
        Wait => (&[], Some("list"), &[]),
        Pad | Hint => (&[], Some("imm"), &[]),
    }
}

pub fn shape(sequence: &Sequence, place: &Place) -> Outcome<()> {
    let (operands, immediate, results) = shape_of(sequence.role);
    let signature = &sequence.signature;
    let kinds = signature.immediates.iter().map(|immediate| immediate.kind.name());
    if kinds.eq(immediate) && (signature.operands.len(), signature.results.len()) == (operands.len(), results.len()) {
        return Ok(());
    }
    let parameters = itertools::join(operands.iter().copied().chain(immediate), ", ");
    let message = format!("a `{}` sequence has the form ({parameters}) -> ({})", sequence.role, results.join(", "));
    Err(place.error(message).help("give it these ports, in this order; their names are free"))
}

pub fn steps(description: &Description, sequence: &Sequence, place: &Place, step_places: &[Place]) -> Outcome<()> {
    let signature = &sequence.signature;
    let mut unwritten: Vec<_> = signature.results.iter().collect();
    for (step, place) in sequence.steps.iter().zip(step_places) {
        let op = &description.ops[step.op];
        if op.asm.is_none() {
            return Err(place
                .error(format!("`{}` has no `asm`, so it is no instruction", description.op_name(step.op)))
                .help("use one of the target's own instructions"));
        }
        if let Some(port) =
            unwritten.iter().find(|port| step.operands.iter().any(|it| it.register == Expr::Variable(port.slot)))
        {
            return Err(place.error(format!("`{}` is read before it is written", port.name)));
        }
        for result in &step.results {
            if let Some(name) = not_writable(description, sequence, result) {
                let problem = place.error(format!("this overwrites `{name}`, which may hold a live value"));
                return Err(
                    problem.help("write only the sequence's results, and registers that their class has `reserved`")
                );
            }
            unwritten.retain(|port| result.register != Expr::Variable(port.slot));
        }
        // Two ports may be one register, as the base and the sum of a push are.
        let is_fixed = |port: &StepPort| matches!(port.register, Expr::Literal(_));
        for (declared, result) in op.signature.results.iter().zip(&step.results) {
            let operand = declared.tied.and_then(|at| step.operands.get(at));
            if operand.is_some_and(|it| is_fixed(it) && is_fixed(result) && it.register != result.register) {
                return Err(
                    place.error(format!("`{}` overwrites an operand, so both must be the same register", op.name))
                );
            }
        }
    }
    unwritten.first().map_or(Ok(()), |port| {
        Err(place
            .error(format!("this sequence never writes `{}`", port.name))
            .help(format!("add a step `{} = op(...);`", port.name)))
    })
}

fn not_writable<'a>(description: &'a Description, sequence: &'a Sequence, port: &StepPort) -> Option<&'a str> {
    match port.register {
        Expr::Literal(Datum::Register(id, _)) => {
            Some(&description.registers[id]).filter(|it| !it.reserved).map(|it| &*it.name)
        }
        Expr::Variable(slot) => sequence.signature.operands.iter().find(|it| it.slot == slot).map(|it| &*it.name),
        _ => None,
    }
}
