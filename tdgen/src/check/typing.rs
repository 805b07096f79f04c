//! Meanings, rules, rows, bindings and sequences must be well typed, and give each op immediates that it takes.
//!
//! A meaning must hold wherever its op exists. The others simply do not apply where an op that they use does not exist,
//! which is an error only at a type that they list, or at every type.

use itertools::Itertools;

use super::claim::{Claim, Demand, Requirement, Role, Use};
use super::faults::{self, Depth, Fault};
use super::search::{Next, Search};
use crate::diagnostics::{Outcome, Place, Problem, either};
use crate::model::{Datum, Description, Expr, ImmediateKind, Statics, TypeFamily, TypeSet};

struct Finding<'a> {
    requirement: &'a Requirement,
    fault: Fault,
    statics: Statics,
}

pub fn check(description: &Description, claim: &Claim) -> Outcome<()> {
    let is_closed = |given: &&Requirement| given.demand.exprs().0.iter().all(|ty| ty.free_slots().is_empty());
    if let Some(finding) =
        findings(description, claim.given.iter().filter(is_closed), &Statics::default(), Depth::Types).next()
    {
        return Err(finding.advised(description, claim).note("so this pattern matches nothing"));
    }
    let mut search = Search::new(description, claim);
    let is_finite = search.is_finite;
    let tries_immediates = !matches!(claim.role, Role::Row | Role::Sequence);
    let varied = claim.required.iter().any(|requirement| has_limits(description, &requirement.demand));
    let (mut error, mut first_excuse, mut applies) = (None, None, false);
    let complete = search.run(&mut |statics| {
        for depth in [Depth::Types, Depth::Immediates].into_iter().take(1 + usize::from(tries_immediates)) {
            let concerned = claim.required.iter().filter(|it| depth == Depth::Types || !it.demand.exprs().1.is_empty());
            let found = findings(description, concerned, statics, depth);
            let (errors, mut excuses): (Vec<_>, Vec<_>) =
                found.partition(|it| is_error(it.fault, claim.role, is_finite));
            if depth == Depth::Types && !excuses.is_empty() {
                first_excuse.get_or_insert(excuses.swap_remove(0));
                return Next::Types;
            }
            applies = true;
            error = errors.into_iter().next().filter(|_| excuses.is_empty());
            if error.is_some() {
                return Next::Stop;
            }
        }
        if varied && tries_immediates { Next::Immediates } else { Next::Types }
    });
    let never = first_excuse.filter(|it| complete && !applies && !matches!(it.fault, Fault::NoSuchType));
    match (error, never) {
        (Some(error), _) if claim.role == Role::Rule && !is_finite && matches!(error.fault, Fault::Mismatch { .. }) => {
            Err(error
                .problem(description, claim)
                .help("tie the types on the left, as in `op<T>(a: T)`, or with `when`"))
        }
        (Some(error), _) => Err(error.advised(description, claim)),
        (None, Some(excuse)) => {
            Err(excuse.advised(description, claim).note("no other type that was tried fits either"))
        }
        (None, None) => Ok(()),
    }
}

fn is_error(fault: Fault, role: Role, is_finite: bool) -> bool {
    match fault {
        Fault::NoSuchType => role == Role::Meaning && is_finite,
        // The upstream op's verifier relates its types, which a binding need not repeat.
        Fault::Mismatch { .. } if role == Role::Binding => is_finite,
        Fault::OutsideSet { .. } | Fault::TypeGuard => role == Role::Meaning || is_finite && role != Role::Row,
        Fault::Mismatch { .. } | Fault::Class { .. } | Fault::OutOfBounds { .. } | Fault::WrongSort { .. } => true,
        Fault::ImmediateGuard => role == Role::Meaning,
        Fault::NoValue => false,
    }
}

/// Whether other values of the claim's immediates could break the demand.
fn has_limits(description: &Description, demand: &Demand) -> bool {
    let Demand::Use(used) = demand else { return false };
    let signature = &description.ops[used.op].signature;
    let mut immediates = signature.immediates.iter().zip(&used.immediates);
    immediates.any(|(declared, expr)| {
        matches!(declared.kind, ImmediateKind::Int(Some(_)) | ImmediateKind::List) && !matches!(expr, Expr::Literal(_))
    })
}

/// Inside a comprehension, the first lane and the last are tried.
fn findings<'a>(
    description: &Description,
    requirements: impl Iterator<Item = &'a Requirement>,
    statics: &Statics,
    depth: Depth,
) -> impl Iterator<Item = Finding<'a>> {
    requirements.filter_map(move |requirement| {
        let at = |statics: &Statics| {
            let fault = faults::test(description, &requirement.demand, statics, depth).err()?;
            Some(Finding { requirement, fault, statics: statics.clone() })
        };
        if requirement.lanes.is_empty() {
            return at(statics);
        }
        [false, true].into_iter().find_map(|last| {
            let mut statics = statics.clone();
            for (index, ty) in &requirement.lanes {
                let lanes = ty.ty(description, &statics)?.lanes;
                statics.set(*index, Datum::from(if last { lanes - 1 } else { 0 }));
            }
            at(&statics)
        })
    })
}

impl Finding<'_> {
    fn advised(&self, description: &Description, claim: &Claim) -> Problem {
        let advice = super::remedy::of(description, self.fault, &self.requirement.demand, claim.role);
        self.problem(description, claim).or_help(advice)
    }

    fn problem(&self, description: &Description, claim: &Claim) -> Problem {
        let place = &self.requirement.place;
        let name = |ty| description.type_name(ty);
        let problem = match (self.fault, &self.requirement.demand) {
            (Fault::Mismatch { port: None, found, wanted }, _) => {
                place.error(format!("expected a value of type `{}`, found `{}`", name(wanted), name(found)))
            }
            (Fault::Class { found, wanted }, _) => {
                let [found, wanted] = [found, wanted].map(|class| &description.register_classes[class].name);
                place.error(format!("expected a register of `{wanted}`, found one of `{found}`"))
            }
            (Fault::NoSuchType, _) | (_, Demand::Type { .. } | Demand::Class { .. }) => {
                place.error("a type here does not exist")
            }
            (_, Demand::Use(used)) => self.use_problem(description, claim, used),
        };
        let shown = claim.names.iter().enumerate().filter(|(_, name)| !name.is_empty()).filter_map(|(slot, name)| {
            let value = Expr::Text(vec![Expr::Variable(crate::model::Slot::from_u32(slot as u32))]);
            Some(format!("{name} = {}", value.evaluate(description, &self.statics)?.text()?))
        });
        match shown.collect_vec().join(", ") {
            shown if shown.is_empty() => problem,
            shown => problem.note(format!("with {shown}")),
        }
    }

    fn use_problem(&self, description: &Description, claim: &Claim, used: &Use) -> Problem {
        let (op, place) = (&description.ops[used.op], &self.requirement.place);
        let (signature, op_name) = (&op.signature, &op.name);
        let name = |ty| description.type_name(ty);
        let argument = |at: usize| Place { span: used.spans.get(at).copied().unwrap_or(place.span), ..place.clone() };
        let types =
            |exprs: &[Expr]| exprs.iter().filter_map(|ty| ty.ty(description, &self.statics)).map(name).join(", ");
        match self.fault {
            Fault::OutsideSet { parameter, ty } => {
                let parameter = &signature.type_parameters[parameter];
                let problem = place.error(format!("`{op_name}` does not exist for `{}`", name(ty)));
                problem.note(format!("its `{}` is {}", parameter.name, set_text(description, &parameter.set)))
            }
            Fault::Mismatch { port: Some(at), found, wanted } => {
                let port = signature.ports().nth(at).map_or("", |port| &port.name);
                let place = if at < signature.operands.len() { argument(at) } else { place.clone() };
                place.error(format!("`{port}` of `{op_name}` has type `{}` here, not `{}`", name(wanted), name(found)))
            }
            Fault::OutOfBounds { immediate, value, low, high } => {
                let giver = if claim.role == Role::Meaning { "meaning" } else { "rule" };
                let port = &signature.immediates[immediate].name;
                let message =
                    format!("`{op_name}` takes `{port}` from {low} to {high}, but this {giver} can give it {value}");
                let problem = argument(used.operands.len() + immediate).error(message).label(format!("may be {value}"));
                let Expr::Variable(slot) = used.immediates[immediate] else { return problem };
                let keyword = if claim.role == Role::Meaning { "where" } else { "when" };
                let bound = if value < low { format!(">= {low}") } else { format!("<= {high}") };
                problem.help(format!("add `{keyword} {} {bound}`", claim.names[slot.as_u32() as usize]))
            }
            Fault::WrongSort { immediate } => {
                let wanted = match signature.immediates[immediate].kind {
                    ImmediateKind::Int(_) => "an integer".to_owned(),
                    ImmediateKind::List => "a list".to_owned(),
                    ImmediateKind::Symbol | ImmediateKind::Label => "a symbol".to_owned(),
                    ImmediateKind::Constant | ImmediateKind::Pool => {
                        format!("a constant of type `{}`", types(&used.results))
                    }
                };
                argument(used.operands.len() + immediate).error(format!("this is not {wanted}"))
            }
            _ => {
                let problem = place.error(format!("this breaks a `where` of `{op_name}`"));
                let origin = format!("{}:{}", description.files[op.origin.file as usize], op.origin.line);
                problem
                    .label(format!("used as ({}) -> ({})", types(&used.operands), types(&used.results)))
                    .note(format!("see {origin}"))
            }
        }
    }
}

fn set_text(description: &Description, set: &TypeSet) -> String {
    let family = |family: &TypeFamily| match *family {
        TypeFamily::Exactly(ty) => description.type_name(ty),
        TypeFamily::Int => "any integer".to_owned(),
        TypeFamily::Float => "any float".to_owned(),
        TypeFamily::Pointer => "any pointer".to_owned(),
        TypeFamily::Custom(def) => format!("any {}", description.types[def].name),
        TypeFamily::Any => "any type".to_owned(),
    };
    either(&set.0.iter().map(family).collect_vec())
}
