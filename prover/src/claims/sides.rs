//! Encodes the two sides of a claim at one choice of types: what a program holds, and what may take its place.

use itertools::Itertools;
use tdgen::Description;
use tdgen::model::{
    Action, Binding, CoreOp, Datum, Expr, Extension, LegalizeRow, Op, OpId, Rule, RuleKind, Statics, Term, Type,
};

use super::Subject;
use super::immediates::Immediates;
use super::instance::{Instance, Shown};
use super::types::Shape;
use crate::encode::{Encoder, Int, Outcome, Scope, Static, Stop, Value};
use crate::formula::{Binary, Role};

/// A claim, with one target and its features in force.
pub struct Reading<'d> {
    pub description: &'d Description,
    pub subject: Subject,
    /// States what upstream's ops mean.
    pub upstream: &'d Description,
    /// Which of the statements of a binding's op it is held against.
    pub statement: usize,
}

/// An op on operands and immediates that may be anything.
struct Use {
    op: OpId,
    operands: Vec<Value>,
    immediates: Vec<Static>,
    results: Vec<Type>,
    scope: Scope,
}

impl<'d> Reading<'d> {
    /// The op that the claim is about, unless it is a rule's, and the description that defines it.
    pub fn source_op(&self) -> Option<(&'d Description, OpId)> {
        let description = self.description;
        match self.subject {
            Subject::Rule(_) => None,
            Subject::Pattern(at) | Subject::Values(at) => Some((description, description.patterns[at].op)),
            Subject::Commutes(op) | Subject::Optional(op) => Some((description, op)),
            Subject::Row(at) => Some((description, description.legalize[at].op)),
            Subject::Binding(at) => {
                let name = format!("mlir_{}", description.bindings[at].upstream.replace('.', "_"));
                let states =
                    |op: &Op| op.name.strip_prefix(&name).is_some_and(|it| it.is_empty() || it.starts_with("__"));
                let within = [description, self.upstream].into_iter().find(|it| it.ops.values().any(states))?;
                Some((within, within.ops.iter().filter(|(_, op)| states(op)).nth(self.statement)?.0))
            }
        }
    }

    /// Whether it is a row that cuts or fills the lanes of an op that does not allow it. A table may list any op.
    pub fn is_idle(&self) -> bool {
        let Subject::Row(at) = self.subject else { return false };
        let row = &self.description.legalize[at];
        let op = &self.description.ops[row.op];
        matches!(row.action, Action::Widen | Action::Split | Action::Scalarize) && (!op.lanewise || op.effects.traps)
    }

    pub fn instance(&self, shape: &Shape, types: &Statics, immediates: &Immediates) -> Outcome<Instance> {
        let source_op = self.source_op();
        let mut encoder = Encoder::new(source_op.map_or(self.description, |(stated_in, _)| stated_in));
        let mut scope = Scope::of(types, shape.slots.iter().copied(), &[]);
        for (slot, domain) in immediates {
            scope.set(*slot, encoder.immediate(domain));
        }
        match (self.subject, source_op) {
            (Subject::Rule(at), _) => of_rule(encoder, &self.description.rules[at], scope),
            (_, Some((_, op))) => self.of_op(encoder, op, scope),
            _ => Err(Stop::NoValue),
        }
    }

    fn of_op(&self, mut encoder: Encoder<'d>, op: OpId, mut scope: Scope) -> Outcome<Instance> {
        let (description, signature) = (self.description, &encoder.description.ops[op].signature);
        let types: Vec<Type> = signature.ports().map(|port| encoder.ty(&port.ty, &scope)).try_collect()?;
        let (operands, results) = types.split_at(signature.operands.len());
        let operands = operands.iter().map(|&ty| encoder.input(ty)).collect_vec();
        if let Subject::Values(_) = self.subject {
            let lanes = operands.iter().flat_map(|operand| &operand.lanes);
            encoder.assumptions.extend(lanes.map(|lane| encoder.formula.not(lane.poison)));
        }
        scope.set_operands(&operands);
        let immediates = signature.immediates.iter().filter_map(|it| scope.get(it.slot).cloned()).collect();
        let used = Use { op, operands, immediates, results: results.into(), scope };
        let names = signature.operands.iter().map(|port| port.name.clone()).collect_vec();
        let (shown, attributes) = (Shown::new(&signature.static_names(), &names, &used.scope), &signature.immediates);

        let results = encoder.apply(op, &used.operands, &used.immediates, &used.results)?;
        let source = encoder.end_side(results);
        encoder.description = description;
        let results = match self.subject {
            Subject::Row(at) => encoder.row(&description.legalize[at], used)?,
            Subject::Binding(at) => {
                let names = attributes.iter().map(|it| it.name.as_str()).collect_vec();
                encoder.binding(at, &names, &used)?
            }
            Subject::Pattern(at) | Subject::Values(at) => {
                let outputs = description.patterns[at].outputs.iter();
                outputs.filter_map(|output| encoder.term(output, &mut used.scope.clone()).transpose()).try_collect()?
            }
            Subject::Commutes(_) => {
                let ((a, b), mut operands) = (description.ops[op].commutative.ok_or(Stop::NoValue)?, used.operands);
                operands.swap(a, b);
                encoder.apply(op, &operands, &used.immediates, &used.results)?
            }
            _ => {
                for immediate in &used.immediates {
                    let is_zero = encoder.are_equal(immediate, &Static::Known(Datum::Int(0)))?;
                    encoder.require(is_zero)?;
                }
                used.operands.into_iter().take(1).collect()
            }
        };
        let target = encoder.end_side(results);
        let is_equality = !matches!(self.subject, Subject::Row(_) | Subject::Binding(_));
        Instance::new(encoder, source, target, is_equality, shown)
    }
}

fn of_rule(mut encoder: Encoder, rule: &Rule, mut scope: Scope) -> Outcome<Instance> {
    let (rewrite, mut matched) = (&rule.rewrite, Vec::new());
    rewrite
        .pattern
        .walk(&mut |term| matched.extend(if let Term::Value { slot, ty } = term { Some((*slot, ty)) } else { None }));
    for (slot, ty) in matched.into_iter().unique_by(|(slot, _)| *slot) {
        let ty = encoder.ty(ty, &scope)?;
        scope.set_value(slot, encoder.input(ty));
    }
    rewrite.guards.iter().try_for_each(|guard| encoder.guard(guard, &scope))?;
    let shown = Shown::new(&rewrite.static_names, &rewrite.value_names, &scope);
    let result = encoder.term(&rewrite.pattern, &mut scope)?;
    let source = encoder.end_side(result.into_iter().collect());
    let results = encoder.body(&rewrite.replacement, scope)?;
    let target = encoder.end_side(results);
    Instance::new(encoder, source, target, rule.kind == RuleKind::Equal, shown)
}

impl Encoder<'_> {
    /// A binding is taken only where none before it is.
    fn binding(&mut self, at: usize, attributes: &[&str], used: &Use) -> Outcome<Vec<Value>> {
        let (earlier, binding) = (&self.description.bindings[..at], &self.description.bindings[at]);
        let scope = self.fit(binding, attributes, used)?;
        for other in
            earlier.iter().filter(|it| it.upstream == binding.upstream && it.operands.len() == binding.operands.len())
        {
            let before = self.assumptions.len();
            let fits = self.fit(other, attributes, used).is_ok();
            let conditions = self.assumptions.split_off(before);
            let (fits, holds) = (self.formula.truth(fits), self.formula.all(conditions));
            let is_taken = self.formula.and(fits, holds);
            let is_passed = self.formula.not(is_taken);
            self.require(is_passed)?;
        }
        self.body(&binding.replacement, scope)
    }

    /// What the statement of the upstream op has no immediate for is a constant operand, or else is absent and so 0.
    fn fit(&mut self, binding: &Binding, attributes: &[&str], used: &Use) -> Outcome<Scope> {
        let (mut scope, mut operands) = (Scope::default(), used.operands.clone());
        for ((name, slot), &position) in binding.attributes.iter().zip(&binding.attribute_positions).rev() {
            let value = match attributes.iter().position(|it| *it == name.to_lowercase()) {
                Some(at) => used.immediates[at].clone(),
                None if operands.len() > binding.operands.len().max(position) => {
                    let lanes = operands.remove(position).lanes;
                    for lane in &lanes {
                        let is_same = self.formula.binary(Binary::Eq, lane.bits, lanes[0].bits);
                        self.assumptions.push(self.formula.and_not(is_same, lane.poison));
                    }
                    Static::Int(Int::signed(&self.formula, lanes[0].bits))
                }
                None => Static::Known(Datum::Int(0)),
            };
            scope.set(*slot, value);
        }
        let results: Vec<&Expr> = binding.replacement.results.iter().filter_map(Term::ty).collect();
        if binding.operands.len() != operands.len() || results.len() != used.results.len() {
            return Err(Stop::NoValue);
        }
        let types = operands.iter().map(|operand| operand.ty).chain(used.results.iter().copied());
        let typed = binding.operands.iter().chain(results).zip(types).collect_vec();
        scope.set_operands(&operands);
        for &(expr, ty) in &typed {
            if let Expr::Variable(slot) = expr {
                scope.set(*slot, Static::Known(Datum::Type(ty)));
            }
        }
        for (expr, ty) in typed {
            (self.ty(expr, &scope)? == ty).then_some(()).ok_or(Stop::NoValue)?;
        }
        binding.guards.iter().try_for_each(|guard| self.guard(guard, &scope))?;
        Ok(scope)
    }

    /// What the legalizer does for the row, without regard to which ops are legal.
    fn row(&mut self, row: &LegalizeRow, used: Use) -> Outcome<Vec<Value>> {
        row.guard.iter().try_for_each(|guard| self.guard(guard, &used.scope))?;
        let op = &self.description.ops[row.op];
        let lanes = used.results.first().map_or(1, |ty| ty.lanes);
        match &row.action {
            Action::Replace(body) => self.body(body, used.scope),
            Action::Expand if op.meaning.is_some() || op.library.is_some() => {
                self.apply(row.op, &used.operands, &used.immediates, &used.results)
            }
            Action::Call(_) => {
                Err(Stop::Unsupported("it calls a function that the description does not define".into()))
            }
            Action::Promote(extension) => self.promoted(*extension, &used).map(|value| vec![value]),
            Action::Widen if op.lanewise && !op.effects.traps && lanes > 1 => self.in_steps(&used, 2 * lanes),
            Action::Split if op.lanewise && lanes > 1 => self.in_steps(&used, lanes / 2),
            Action::Scalarize if op.lanewise && lanes > 1 => self.in_steps(&used, 1),
            _ => Err(Stop::NoValue),
        }
    }

    /// The op on `step` lanes at a time. Lanes past the end are poison, and a scalar operand goes to all.
    fn in_steps(&mut self, used: &Use, step: u32) -> Outcome<Vec<Value>> {
        let (ty, mut lanes) = (used.results[0], Vec::new());
        for start in (0..ty.lanes).step_by(step as usize) {
            let count = if step > ty.lanes { step } else { step.min(ty.lanes - start) };
            let slice = |operand: &Value| {
                let padding = std::iter::repeat(self.formula.poison(operand.ty.bits().max(1)));
                let lanes = operand.lanes.iter().copied().chain(padding).skip(start as usize).take(count as usize);
                if operand.ty.is_vector() {
                    Value { ty: operand.ty.with_lanes(count), lanes: lanes.collect() }
                } else {
                    operand.clone()
                }
            };
            let operands = used.operands.iter().map(slice).collect_vec();
            lanes.extend(self.apply(used.op, &operands, &used.immediates, &[ty.with_lanes(count)])?.remove(0).lanes);
        }
        lanes.truncate(ty.lanes as usize);
        Ok(vec![Value { ty, lanes }])
    }

    fn promoted(&mut self, extension: Extension, used: &Use) -> Outcome<Value> {
        let signature = &self.description.ops[used.op].signature;
        let parameter = Expr::Variable(signature.type_parameters.first().ok_or(Stop::NoValue)?.slot);
        let narrow = self.ty(&parameter, &used.scope)?;
        // A pointer may be held in fewer bits than it has.
        let wide = self.description.promoted(narrow, extension).filter(|wide| wide.bits() > narrow.bits());
        let wide = wide.ok_or(Stop::NoValue)?;
        let mut scope = used.scope.clone();
        scope.set(signature.type_parameters[0].slot, Static::Known(Datum::Type(wide)));
        let extend = |(port, operand): (&tdgen::model::Port, &Value)| match extension {
            _ if port.ty != parameter => Ok(operand.clone()),
            Extension::Zext => self.core(CoreOp::Zext, operand, wide),
            Extension::Sext => self.core(CoreOp::Sext, operand, wide),
            Extension::Fpext => self.core(CoreOp::Fpext, operand, wide),
            Extension::Any => {
                let mut value = Value { ty: wide, ..operand.clone() };
                for lane in &mut value.lanes {
                    let upper = self.formula.variable(wide.bits() - operand.ty.bits(), Role::Input);
                    lane.bits = self.formula.concat(upper, lane.bits);
                }
                Ok(value)
            }
        };
        let operands: Vec<Value> = signature.operands.iter().zip(&used.operands).map(extend).try_collect()?;
        let result = self.ty(&signature.results.first().ok_or(Stop::NoValue)?.ty, &scope)?;
        let (computed, wanted) =
            (self.apply(used.op, &operands, &used.immediates, &[result])?.remove(0), used.results[0]);
        match wanted {
            _ if wanted == result => Ok(computed),
            _ => self.core(if wanted.is_float() { CoreOp::Fptrunc } else { CoreOp::Trunc }, &computed, wanted),
        }
    }
}
