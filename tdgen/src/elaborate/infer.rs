//! Finds a type expression for every term, by unification.
//!
//! Two expressions that meet are no error here, as `wider(T)` and `U` may agree: `check` compares them at concrete types.

use std::rc::Rc;

use cranelift_entity::PrimaryMap;
use itertools::Itertools;

use super::Elaborator;
use super::unit::NodeId;
use super::value::Kind;
use crate::diagnostics::{Outcome, Place};
use crate::model::{Builtin, Datum, Expr, OpId, Slot, index};

index!(TypeVariable);

#[derive(Default)]
pub struct Solver {
    variables: PrimaryMap<TypeVariable, State>,
    /// Each holds for certain.
    dependencies: Vec<Dependency>,
    /// Each holds if nothing else decides, innermost term first.
    defaults: Vec<Dependency>,
    /// While the types of a pattern are open, so that an unknown one is for the matcher to bind.
    pub matching: bool,
}

enum State {
    Unknown,
    SameAs(TypeVariable),
    Known(Expr),
}

/// `target` is `template`, with `arguments` for its variables.
#[derive(Clone)]
struct Dependency {
    target: TypeVariable,
    template: Expr,
    arguments: Rc<[(Slot, TypeVariable)]>,
}

/// The types of the ports in one use of an op.
pub struct Instance {
    pub parameters: Vec<TypeVariable>,
    pub operands: Vec<TypeVariable>,
    pub results: Vec<TypeVariable>,
}

impl Solver {
    pub fn variable(&mut self, known: Option<Expr>) -> TypeVariable {
        self.variables.push(known.map_or(State::Unknown, State::Known))
    }

    fn root(&self, mut variable: TypeVariable) -> TypeVariable {
        while let State::SameAs(next) = self.variables[variable] {
            variable = next;
        }
        variable
    }

    pub fn known(&self, variable: TypeVariable) -> Option<&Expr> {
        if let State::Known(expr) = &self.variables[self.root(variable)] { Some(expr) } else { None }
    }

    pub fn unify(&mut self, a: TypeVariable, b: TypeVariable) {
        // The newer joins the older where there is a choice, which keeps paths short.
        let (older, newer) = (self.root(a).min(self.root(b)), self.root(a).max(self.root(b)));
        match (&self.variables[older], &self.variables[newer]) {
            _ if older == newer => {}
            (_, State::Unknown) => self.variables[newer] = State::SameAs(older),
            (State::Unknown, _) => self.variables[older] = State::SameAs(newer),
            _ => {}
        }
    }

    /// Has no effect on a variable that is known already.
    pub fn decide(&mut self, variable: TypeVariable, expr: Expr) {
        let root = self.root(variable);
        if let state @ State::Unknown = &mut self.variables[root] {
            *state = State::Known(expr);
        }
    }

    /// Whether the variable waits for others that decide it.
    pub fn is_derived(&self, variable: TypeVariable) -> bool {
        self.dependencies.iter().any(|dependency| self.root(dependency.target) == self.root(variable))
    }

    /// Relates a vector to its lanes.
    pub fn vector_of(&mut self, lane: TypeVariable, count: Expr) -> TypeVariable {
        let (vector, count) = (self.variable(None), self.variable(Some(count)));
        let slots = [0, 1, 2].map(Slot::from_u32);
        let arguments: Rc<[_]> = slots.into_iter().zip([vector, lane, count]).collect();
        let [of_vector, of_lane, of_count] = slots.map(Expr::Variable);
        let template = Expr::Builtin(Builtin::WithLanes, vec![of_lane, of_count]);
        self.dependencies.push(Dependency { target: vector, template, arguments: arguments.clone() });
        self.dependencies.push(Dependency {
            target: lane,
            template: Expr::Builtin(Builtin::Element, vec![of_vector]),
            arguments,
        });
        vector
    }
}

impl Elaborator<'_> {
    /// Fresh variables for one use of `op`. The immediates serve defaults that mention them.
    pub(super) fn instance(&mut self, op: OpId, immediates: Vec<Option<Expr>>) -> Instance {
        let (signature, solver) = (&self.description.ops[op].signature, &mut self.unit.solver);
        let mut arguments = Vec::new();
        for parameter in &signature.type_parameters {
            let only = parameter.set.members().and_then(|members| members.into_iter().exactly_one().ok());
            arguments.push((parameter.slot, solver.variable(only.map(|ty| Expr::Literal(Datum::Type(ty))))));
        }
        let parameters = arguments.iter().map(|&(_, variable)| variable).collect();
        let slots = signature.immediates.iter().map(|immediate| immediate.slot);
        arguments.extend(slots.zip(immediates.into_iter().map(|expr| solver.variable(expr))));
        let arguments: Rc<[_]> = arguments.into();
        let argument = |slot: Slot| arguments.iter().find(|argument| argument.0 == slot).map(|argument| argument.1);
        let dependency =
            |target, template: &Expr| Dependency { target, template: template.clone(), arguments: arguments.clone() };
        let mut port_type = |ty: &Expr| match ty {
            Expr::Variable(slot) => argument(*slot).unwrap_or_else(|| solver.variable(None)),
            Expr::Literal(_) => solver.variable(Some(ty.clone())),
            _ => {
                let target = solver.variable(None);
                solver.dependencies.push(dependency(target, ty));
                target
            }
        };
        let operands = signature.operands.iter().map(|port| port_type(&port.ty)).collect();
        let results = signature.results.iter().map(|port| port_type(&port.ty)).collect();
        let defaults = self.type_defaults[op].iter();
        solver.defaults.extend(defaults.filter_map(|(slot, default)| Some(dependency(argument(*slot)?, default))));
        Instance { parameters, operands, results }
    }

    /// Settles every type that follows for certain. Outside a pattern, `wider(T)` that is known also gives `T`.
    pub(super) fn propagate(&mut self, place: &Place) -> Outcome<()> {
        loop {
            let pending = std::mem::take(&mut self.unit.solver.dependencies);
            let count = pending.len();
            self.spend(count, || place.clone())?;
            for dependency in pending {
                if !self.try_dependency(&dependency, place)? {
                    self.unit.solver.dependencies.push(dependency);
                }
            }
            let solver = &self.unit.solver;
            if solver.dependencies.len() < count {
                continue;
            }
            let inverse = solver.dependencies.iter().find_map(|dependency| inverse(solver, dependency));
            let Some((variable, expr)) = inverse.filter(|_| !solver.matching) else { return Ok(()) };
            let expr = self.substitute(&expr, &|slot| Expr::Variable(slot), place)?;
            self.unit.solver.decide(variable, expr);
        }
    }

    /// Settles all that it can, with defaults as the last resort.
    pub(super) fn solve(&mut self, place: &Place) -> Outcome<()> {
        self.propagate(place)?;
        let mut at = 0;
        while let Some(default) = self.unit.solver.defaults.get(at).cloned() {
            self.spend(1, || place.clone())?;
            at += 1;
            if self.unit.solver.known(default.target).is_some() || self.try_dependency(&default, place)? {
                self.unit.solver.defaults.remove(at - 1);
                self.propagate(place)?;
                at = 0;
            }
        }
        Ok(())
    }

    /// Gives each type among `variables` that is still unknown a slot, which matching binds.
    pub(super) fn leave_to_matcher(&mut self, variables: &[TypeVariable], place: &Place) -> Outcome<()> {
        loop {
            self.propagate(place)?;
            let solver = &self.unit.solver;
            let mut unknown = variables.iter().copied().filter(|&variable| solver.known(variable).is_none());
            let free = unknown.clone().find(|&variable| !solver.is_derived(variable));
            let Some(variable) = free.or_else(|| unknown.next()) else { return Ok(()) };
            self.spend(variables.len() * (1 + solver.dependencies.len() / 16), || place.clone())?;
            let slot = self.unit.new_static(&"".into(), Kind::Type, place.span);
            self.unit.solver.decide(variable, Expr::Variable(slot));
        }
    }

    /// For `type_of`, which needs an answer before the terms around are seen.
    pub(super) fn type_so_far(&mut self, node: NodeId, place: &Place) -> Outcome<Expr> {
        let variable = self.unit.nodes[node].ty;
        match self.unit.solver.matching {
            true => self.leave_to_matcher(variable.as_slice(), place)?,
            false => self.propagate(place)?,
        }
        let known = variable.and_then(|variable| self.unit.solver.known(variable)).cloned();
        known.ok_or_else(|| place.error("the type of this value is not known yet").help("state it, as in `op<T>(...)`"))
    }

    /// Whether the template's variables are all known, in which case the target is too.
    fn try_dependency(&mut self, dependency: &Dependency, place: &Place) -> Outcome<bool> {
        let mut known = Vec::new();
        for &(slot, variable) in dependency.arguments.iter().filter(|(slot, _)| dependency.template.mentions(*slot)) {
            let Some(expr) = self.unit.solver.known(variable) else { return Ok(false) };
            known.push((slot, expr.clone()));
        }
        if self.unit.solver.known(dependency.target).is_none() {
            let argument =
                |slot| known.iter().find(|pair| pair.0 == slot).map_or(Expr::Variable(slot), |pair| pair.1.clone());
            let expr = self.substitute(&dependency.template, &argument, place)?;
            self.unit.solver.decide(dependency.target, expr);
        }
        Ok(true)
    }

    fn substitute(&mut self, template: &Expr, argument: &dyn Fn(Slot) -> Expr, place: &Place) -> Outcome<Expr> {
        let mut all = |exprs: &[Expr]| -> Outcome<Vec<Expr>> {
            exprs.iter().map(|expr| self.substitute(expr, argument, place)).collect()
        };
        let expr = match template {
            Expr::Variable(slot) => return Ok(argument(*slot)),
            Expr::Literal(_) | Expr::Fact(..) => return Ok(template.clone()),
            Expr::Builtin(builtin, arguments) => cancelled(*builtin, all(arguments)?),
            Expr::Call(function, arguments) => Expr::Call(*function, all(arguments)?),
            Expr::Custom(def, arguments) => Expr::Custom(*def, all(arguments)?),
            Expr::List(items) => Expr::List(all(items)?),
            Expr::Text(pieces) => Expr::Text(all(pieces)?),
            Expr::In(ty, set) => Expr::In(Box::new(self.substitute(ty, argument, place)?), set.clone()),
            Expr::If(parts) => {
                let mut part = |at: usize| self.substitute(&parts[at], argument, place);
                Expr::If(Box::new([part(0)?, part(1)?, part(2)?]))
            }
            Expr::For { variable, source, item } => {
                let fresh = self.unit.new_static(&"element".into(), Kind::Int, place.span);
                let inner = |slot| if slot == *variable { Expr::Variable(fresh) } else { argument(slot) };
                let source = Box::new(self.substitute(source, argument, place)?);
                Expr::For { variable: fresh, source, item: Box::new(self.substitute(item, &inner, place)?) }
            }
        };
        self.fold(expr, place)
    }
}

/// The variable inside `wider` or `narrower`, and its type, when the outside is known.
fn inverse(solver: &Solver, dependency: &Dependency) -> Option<(TypeVariable, Expr)> {
    let (mut inside, mut outside) = (&dependency.template, solver.known(dependency.target)?.clone());
    loop {
        (inside, outside) = match inside {
            Expr::Builtin(Builtin::Wider, inner) => (&inner[0], Expr::Builtin(Builtin::Narrower, vec![outside])),
            Expr::Builtin(Builtin::Narrower, inner) => (&inner[0], Expr::Builtin(Builtin::Wider, vec![outside])),
            Expr::Variable(slot) => {
                return Some((dependency.arguments.iter().find(|pair| pair.0 == *slot)?.1, outside));
            }
            _ => return None,
        };
    }
}

/// Undoes a step that the next one takes back, so that a round trip gives the type it started from.
fn cancelled(builtin: Builtin, arguments: Vec<Expr>) -> Expr {
    use Builtin::*;
    match (builtin, &arguments[..]) {
        (Wider, [Expr::Builtin(Narrower, inner)]) | (Narrower, [Expr::Builtin(Wider, inner)]) => inner[0].clone(),
        (WithLanes, [Expr::Builtin(Element, of), Expr::Builtin(Lanes, same)]) if of == same => of[0].clone(),
        _ => Expr::Builtin(builtin, arguments),
    }
}
