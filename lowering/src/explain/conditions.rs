//! Tests the types, constants, bounds and guards of a pattern whose ops all fit, and words the first that fails.

use itertools::Itertools;
use tdgen::Description;
use tdgen::generate::Notation;
use tdgen::graph::{Graph, Id, MAX_GUESSES, Wanted, can_guess};
use tdgen::model::{Builder, Datum, Environment, Expr, IllTyped, ImmediateKind, OpId, Rule, Signature, Statics, Type};

use super::walk::{Actual, Demand, Walk};

/// Of the values that are guessed for an instruction's immediates: all that the matcher tries for two.
const MAX_COMBINATIONS: usize = MAX_GUESSES.pow(2) as usize;

pub struct Conditions<'a, 'd> {
    pub graph: &'a Graph<'d>,
    pub notation: &'a Notation<'a>,
    pub walk: &'a Walk<'a>,
    /// An instruction's.
    pub signature: Option<&'a Signature>,
    pub guards: &'a [Expr],
}

pub struct Refusal {
    /// How many conditions held before it.
    pub passed: usize,
    pub text: String,
    /// What would have done instead, which completes the text.
    wanted: Option<String>,
}

impl Conditions<'_, '_> {
    /// `None` if all hold for one of `instances`. Otherwise the refusal that comes last.
    pub fn refusal(&self, instances: &[Statics]) -> Option<Refusal> {
        let refusals: Vec<Refusal> = instances.iter().map(|it| self.at_instance(it)).collect::<Option<_>>()?;
        let last = refusals.into_iter().max_set_by_key(|refusal| refusal.passed);
        let wanted = last.iter().filter_map(|refusal| refusal.wanted.as_ref()).unique().join(" or ");
        let none = || Refusal { passed: 0, text: "type: it exists at no type".into(), wanted: None };
        let refusal = last.into_iter().next().unwrap_or_else(none);
        Some(Refusal { text: refusal.text + &wanted, ..refusal })
    }

    fn at_instance(&self, instance: &Statics) -> Option<Refusal> {
        let mut statics = instance.clone();
        for Demand { expected, actual, .. } in &self.walk.demands {
            if let Expr::Variable(slot) = expected {
                statics.unify(*slot, actual.datum());
            }
        }
        let (types, others): (Vec<_>, Vec<_>) = self.walk.demands.iter().partition(|it| it.is_of_type());
        let first = |passed: usize, outcomes: &mut dyn Iterator<Item = Option<(String, Option<String>)>>| {
            let (at, (text, wanted)) = outcomes.enumerate().find_map(|(at, outcome)| Some((at, outcome?)))?;
            Some(Refusal { passed: passed + at, text, wanted })
        };
        let at_guess = |statics: &Statics| {
            let rest = self.out_of_bounds(statics).chain(self.guards.iter().map(|it| self.unmet_guard(it, statics)));
            let rest = rest.map(|text| Some((text?, None)));
            first(types.len(), &mut others.iter().map(|demand| self.unmet(demand, statics)).chain(rest))
        };
        first(0, &mut types.iter().map(|demand| self.unmet(demand, &statics))).or_else(|| {
            if let Some(text) = self.beyond_guessing(&statics) {
                return Some(Refusal { passed: types.len(), text, wanted: None });
            }
            let refusals: Vec<Refusal> = self.guesses(&statics).iter().map(at_guess).collect::<Option<_>>()?;
            refusals.into_iter().rev().max_by_key(|refusal| refusal.passed)
        })
    }

    fn beyond_guessing(&self, statics: &Statics) -> Option<String> {
        let immediate = self.signature?.immediates.iter().find(|immediate| {
            statics.get(immediate.slot).is_none()
                && self.walk.demands.iter().any(|demand| demand.expected.mentions(immediate.slot))
                && (matches!(immediate.kind, ImmediateKind::Int(None))
                    || immediate.bounds(self.graph.description(), statics).is_some_and(|bounds| !can_guess(&bounds)))
        })?;
        let name = &immediate.name;
        Some(format!(
            "immediate: `{name}` stands only inside an expression, so it needs bounds of at most {MAX_GUESSES} values"
        ))
    }

    /// An instruction's immediate may take any value of a small range, and may read a constant as unsigned.
    fn guesses(&self, statics: &Statics) -> Vec<Statics> {
        let mut guesses = vec![statics.clone()];
        for immediate in self.signature.iter().flat_map(|signature| &signature.immediates) {
            let unsigned = |demand: &Demand| match (&demand.actual, demand.expected) {
                (Actual::Constant(ty, Datum::Int(value)), &Expr::Variable(slot)) if slot == immediate.slot => {
                    Some(vec![*value, i128::try_from(ty.unsigned(*value)).ok()?])
                }
                _ => None,
            };
            let further = |statics: Statics| {
                let values = match statics.get(immediate.slot) {
                    Some(_) => self.walk.demands.iter().find_map(unsigned),
                    None => immediate.bounds(self.graph.description(), &statics).filter(can_guess).map(Vec::from_iter),
                };
                let Some(values) = values.filter(|values| !values.is_empty()) else { return vec![statics] };
                let with = |value: i128| {
                    let mut guess = statics.clone();
                    guess.set(immediate.slot, Datum::Int(value));
                    guess
                };
                values.into_iter().map(with).collect()
            };
            guesses = guesses.into_iter().flat_map(further).take(MAX_COMBINATIONS).collect();
        }
        guesses
    }

    fn unmet(&self, demand: &Demand, statics: &Statics) -> Option<(String, Option<String>)> {
        let (description, notation) = (self.graph.description(), self.notation);
        let expected = demand.expected.evaluate(description, statics);
        let holds = expected == Some(demand.actual.datum())
            || demand.actual.wanted().is_met(description, demand.expected, statics, self.signature.is_some())
                == Some(true);
        (!holds).then_some(())?;
        let (term, actual) = (notation.term(demand.term), notation.datum(&demand.actual.datum()));
        let text = match demand.actual {
            Actual::Type(_) => format!("type: `{term}` is {actual}, not "),
            Actual::Constant(..) => format!("constant: for `{term}` the program has {actual}, not "),
            Actual::Immediate(_) | Actual::Picks(..) => format!("immediate: `{term}` has {actual}, not "),
        };
        let missing = || format!("`{}`, which has no value here", notation.expr(demand.expected));
        Some((text, Some(expected.map_or_else(missing, |datum| notation.datum(&datum)))))
    }

    fn out_of_bounds(&self, statics: &Statics) -> impl Iterator<Item = Option<String>> {
        self.signature.iter().flat_map(|signature| &signature.immediates).map(move |immediate| {
            let (bounds, value) = (immediate.bounds(self.graph.description(), statics)?, statics.get(immediate.slot)?);
            let (name, shown) = (&immediate.name, self.notation.datum(value));
            let is_within = value.int().is_some_and(|value| bounds.contains(&value));
            (!is_within).then(|| format!("immediate: `{name}` would be {shown}, which is not in {bounds:?}"))
        })
    }

    fn unmet_guard(&self, guard: &Expr, statics: &Statics) -> Option<String> {
        if let Expr::If(parts) = guard
            && let [first, second, Expr::Literal(Datum::Int(0))] = &**parts
        {
            return self.unmet_guard(first, statics).or_else(|| self.unmet_guard(second, statics));
        }
        let facts = |fact, value| self.graph.facts(*self.walk.environment.value(value)?).get(fact);
        let evaluate = |expr: &Expr| expr.evaluate_with(self.graph.description(), statics, &facts);
        let verdict = match evaluate(guard) {
            Some(Datum::Int(0)) => "is false",
            Some(_) => return None,
            None => "has no value",
        };
        let shown =
            |part: &Expr| Some(format!("{} = {}", self.notation.expr(part), self.notation.datum(&evaluate(part)?)));
        let known = variables(guard).into_iter().filter_map(shown).unique().join(", ");
        let kind = if matches!(guard, Expr::In(..)) { "type" } else { "guard" };
        let with = if known.is_empty() { known } else { format!(", with {known}") };
        Some(format!("{kind}: `{}` {verdict}{with}", self.notation.expr(guard)))
    }
}

impl Demand<'_> {
    fn is_of_type(&self) -> bool {
        matches!(self.actual, Actual::Type(_))
    }
}

impl Actual {
    fn wanted(&self) -> Wanted {
        match self {
            Actual::Type(_) | Actual::Immediate(_) => Wanted::Equal(self.datum()),
            Actual::Constant(ty, value) => Wanted::Constant(*ty, value.clone()),
            Actual::Picks(picks, wrap) => Wanted::Picks(picks.clone(), *wrap),
        }
    }

    fn datum(&self) -> Datum {
        match self {
            Actual::Type(ty) => Datum::Type(*ty),
            Actual::Immediate(datum) | Actual::Constant(_, datum) | Actual::Picks(datum, _) => datum.clone(),
        }
    }
}

/// And the facts that it asks for.
fn variables(expr: &Expr) -> Vec<&Expr> {
    match expr {
        Expr::Variable(_) | Expr::Fact(..) => vec![expr],
        _ => expr.children().flat_map(variables).collect(),
    }
}

/// Why the right side of a rule that matched was not built.
pub fn unbuilt(graph: &Graph, rule: &Rule, matched: &Environment<Id>) -> String {
    let values = matched.values.iter().map(|class| graph.facts((*class)?).ty).collect();
    let environment = Environment { statics: matched.statics.clone(), values };
    match rule.rewrite.replacement.instantiate(graph.description(), environment, &mut Typer(graph.description())) {
        Err(Untyped(why)) => format!("type: it matches, but {why}"),
        Ok(_) => "type: it matches, but its right side has a type or an effect that cannot stand here".into(),
    }
}

struct Typer<'d>(&'d Description);

struct Untyped(String);

impl From<IllTyped> for Untyped {
    fn from(_: IllTyped) -> Untyped {
        Untyped("a type or a constant of its right side does not exist".into())
    }
}

impl Builder for Typer<'_> {
    type Value = Type;
    type Error = Untyped;

    fn build(
        &mut self,
        op: OpId,
        types: &[Type],
        immediates: &[Datum],
        ty: Option<Type>,
    ) -> Result<Option<Type>, Untyped> {
        let (description, notation) = (self.0, Notation::new(self.0, &[], &[]));
        if description.ops[op].signature.bind(description, types, immediates, ty.as_slice()).is_some() {
            return Ok(ty);
        }
        let arguments = types.iter().map(|&ty| description.type_name(ty));
        let arguments = arguments.chain(immediates.iter().map(|datum| notation.datum(datum))).join(", ");
        let result = ty.map_or("()".into(), |ty| description.type_name(ty));
        Err(Untyped(format!("`{}` has no form ({arguments}) -> {result}", description.op_name(op))))
    }
}
