//! What an op says about the machine must make sense: its ties, tuples, branch fields, register classes and text.

use itertools::Itertools;

use super::search::{Next, Search};
use super::{Claim, OpSubject};
use crate::diagnostics::Outcome;
use crate::model::{Datum, Description, Expr, ImmediateKind, Op, RegisterClassId, Signature, Statics};

/// What holds whatever the types are.
pub fn form(description: &Description, op: &Op, subject: &OpSubject) -> Outcome<()> {
    let signature = &op.signature;
    let fail = |port: &str, message: &str| Err(subject.port_place(port).error(message));
    if let Some(result) = signature.results.iter().find(|result| result.early && result.tied.is_some()) {
        return fail(&result.name, "a result cannot both overwrite an operand and be `early`");
    }
    if let Some(result) = signature.results.iter().filter(|it| it.tied.is_some()).duplicates_by(|it| it.tied).next() {
        return fail(&result.name, "another result overwrites this operand already");
    }
    if let Some((port, place)) = port_after_dollar(op).zip(subject.asm.as_ref()) {
        let problem = place.error(format!("`${port}` would be printed as it stands"));
        return Err(problem.help(format_args!("write `{{{port}}}` for the register or immediate")));
    }
    let of_kind = |is: fn(&ImmediateKind) -> bool| signature.immediates.iter().find(|immediate| is(&immediate.kind));
    let constant = of_kind(|kind| matches!(kind, ImmediateKind::Constant | ImmediateKind::Pool));
    if let Some(constant) = constant.filter(|_| signature.results.is_empty()) {
        return fail(&constant.name, "a constant has the type of the op's result, and this op has none");
    }
    let inverse = op.inverse.map(|inverse| &description.ops[inverse]);
    let gives_bit = matches!(&signature.results[..], [only] if only.ty.ty(description, &Statics::default()) == Some(crate::model::Type::I1));
    let spans_registers = description.register_classes.values().any(|class| class.width.is_some());
    let regroups = signature.operands.len() == 1 || spans_registers;
    let message = if op.only_regroups() && !(regroups && signature.results.len() == 1) {
        "an op with an empty `asm` is a view, so it needs one operand and one result"
    } else if op.reach.is_some() && of_kind(|kind| matches!(kind, ImmediateKind::Label)).is_none() {
        "only an op with a label has a `reach`"
    } else if op.is_branch() && !gives_bit {
        "a branch has one result, of type `i1`"
    } else if inverse
        .is_some_and(|inverse| !op.is_branch() || !inverse.is_branch() || inverse.signature.order != signature.order)
    {
        "an op and its `inverse` must be branches with the same operands and immediates"
    } else {
        return Ok(());
    };
    Err(subject.place.error(message))
}

/// A port that the text writes as TableGen does, and in no other way.
fn port_after_dollar(op: &Op) -> Option<&str> {
    let asm = op.asm.as_deref()?;
    let texts = std::iter::once(asm).chain(asm.children());
    let texts = texts.filter_map(|piece| if let Expr::Literal(datum) = piece { datum.text() } else { None });
    let mut words = texts.flat_map(|text| text.split('$').skip(1));
    words.find_map(|rest| {
        let word = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
        let ports = op.signature.ports().map(|port| (&port.name, port.slot));
        let mut named = ports.chain(op.signature.immediates.iter().map(|it| (&it.name, it.slot)));
        named.any(|(name, slot)| name == word && !asm.mentions(slot)).then_some(word)
    })
}

/// For an op of a target.
pub fn at_each_type(description: &Description, op: &Op, subject: &OpSubject) -> Outcome<()> {
    let Some(asm_place) = &subject.asm else { return Ok(()) };
    let claim = Claim::over(&op.signature, Vec::new(), Vec::new());
    let mut outcome = Ok(());
    Search::new(description, &claim).run(&mut |statics| {
        outcome = with_registers(description, op, subject, statics.clone()).and_then(|statics| {
            if op.asm.as_ref().is_some_and(|asm| asm.evaluate(description, &statics).is_some()) {
                return Ok(());
            }
            let shown = op.signature.type_parameters.iter().filter_map(|parameter| {
                Some(format!(
                    " with {} = {}",
                    parameter.name,
                    description.type_name(statics.get(parameter.slot)?.ty()?)
                ))
            });
            Err(asm_place.error(format!("this text has no value{}", shown.format(","))))
        });
        if outcome.is_ok() { Next::Types } else { Next::Stop }
    });
    outcome
}

/// Adds what a template sees: some register for each port, and the labels.
fn with_registers(description: &Description, op: &Op, subject: &OpSubject, mut statics: Statics) -> Outcome<Statics> {
    let signature = &op.signature;
    if description.targets.iter().any(|target| target.dialect == op.dialect && target.values.is_some()) {
        signature.ports().for_each(|port| statics.set(port.slot, Datum::Text("value".into())));
        return Ok(statics);
    }
    let mut classes = Vec::new();
    for port in signature.ports().take(if op.is_branch() { signature.operands.len() } else { usize::MAX }) {
        let place = || subject.port_place(&port.name);
        let ty = port.ty.ty(description, &statics).ok_or_else(|| place().error("this port's type does not exist"))?;
        let name = || description.type_name(ty);
        let class = description.port_class(port, ty).ok_or_else(|| {
            let problem = place().error(format!("no register class holds `{}`", name()));
            problem.help("add it to the `let types` of a class")
        })?;
        let held = &description.register_classes[class];
        if !held.types.contains(&ty) {
            let problem = place().error(format!("`{}` does not hold `{}`", held.name, name()));
            return Err(problem.help("add it to the `let types` of that class, or name another"));
        }
        held.members.first().inspect(|&&register| statics.set(port.slot, Datum::Register(register, ty)));
        classes.push(class);
    }
    shared_classes(description, signature, op.is_view(), &classes)
        .map_err(|(port, message)| subject.port_place(port).error(message))?;
    let labels = signature.immediates.iter().filter(|it| matches!(it.kind, ImmediateKind::Label | ImmediateKind::Pool));
    labels.for_each(|label| statics.set(label.slot, Datum::Text("label".into())));
    Ok(statics)
}

/// A tie, a view and a tuple each lie in one class. The error names a port.
fn shared_classes<'a>(
    description: &Description,
    signature: &'a Signature,
    is_view: bool,
    classes: &[RegisterClassId],
) -> Result<(), (&'a str, String)> {
    let operands = signature.operands.len();
    let results = signature.results.iter().enumerate();
    let ties = results.filter_map(|(at, result)| Some(vec![result.tied.or(is_view.then_some(0))?, operands + at]));
    let result_tuples = signature.result_tuples.iter().map(|tuple| tuple.start + operands..tuple.end + operands);
    let tuples =
        signature.operand_tuples.iter().cloned().chain(result_tuples).map(|tuple| (tuple.len(), tuple.collect()));
    for (registers, ports) in ties.map(|ports| (1, ports)).chain(tuples) {
        let name = ports.last().and_then(|&last| signature.ports().nth(last)).map_or("", |port| &port.name);
        match ports
            .iter()
            .filter_map(|&at| classes.get(at))
            .map(|&class| &description.register_classes[class])
            .dedup_by(|a, b| a.name == b.name)
            .collect_vec()[..]
        {
            [first, second, ..] => {
                return Err((
                    name,
                    format!("these ports must be in one class, but are in `{}` and `{}`", first.name, second.name),
                ));
            }
            [class] if class.members.len() < registers => {
                return Err((name, format!("`{}` has too few registers for this tuple", class.name)));
            }
            _ => {}
        }
    }
    Ok(())
}
