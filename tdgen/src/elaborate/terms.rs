//! Builds terms whose types are still to be inferred: applications, constants, vectors, annotations and blocks.

use itertools::Itertools;

use super::Elaborator;
use super::infer::TypeVariable;
use super::names::{Name, Space};
use super::operators::Argument;
use super::scope::Env;
use super::signature::kind_of;
use super::unit::{Node, NodeId, NodeKind};
use super::value::{Kind, Value, int};
use crate::diagnostics::{Outcome, Place, counted};
use crate::model::{Builtin, CoreOp, DialectId, Expr, ImmediateKind, OpId, Parameter, Slot, ValueSlot};
use crate::syntax::ast::{self, Annotation, Word};

/// A `Body` before its types are known.
pub struct Draft {
    pub statements: Vec<(Option<ValueSlot>, NodeId)>,
    pub results: Vec<NodeId>,
    pub place: Place,
}

impl Elaborator<'_> {
    pub(super) fn is_term(&self, value: &Value) -> bool {
        match value {
            Value::Term(_) | Value::Variable(_) => true,
            Value::Port(_) => !self.unit.ports_are_registers,
            Value::Unbound(name) => !matches!(self.unit.matched.get(&name.text), Some(Value::Static(..))),
            _ => false,
        }
    }

    /// The immediate or type that a name in a pattern stands for, new unless the pattern has used the name already.
    pub(super) fn matched_static(&mut self, name: &Word, kind: Kind) -> Value {
        if !self.unit.matched.contains_key(&name.text) {
            let slot = self.unit.new_static(&name.text, kind, name.span);
            self.unit.matched.insert(name.text.clone(), self.unit.static_value(slot));
        }
        self.unit.matched[&name.text].clone()
    }

    fn node(&mut self, kind: NodeKind, ty: Option<TypeVariable>, place: &Place) -> NodeId {
        self.unit.nodes.push(Node { kind, ty, place: place.clone() })
    }

    /// The term for a value that stands where a run-time value is wanted. It has a type.
    pub(super) fn operand(&mut self, value: &Value, place: &Place) -> Outcome<NodeId> {
        let slot = match value {
            Value::Term(node) if self.unit.nodes[*node].ty.is_some() => return Ok(*node),
            Value::Term(_) => {
                return Err(place
                    .error("expected a value, but this op has no result")
                    .help("make it a statement, as in `{ store(p, a); a }`"));
            }
            Value::Variable(slot) => *slot,
            Value::Port(port) if !self.unit.ports_are_registers => {
                let advice = "make the old value an operand that the result overwrites: `(old: T) -> (d: T = old)`";
                let message = "a meaning computes its op's results, and cannot read them";
                port.operand.ok_or_else(|| place.error(message).help(advice))?
            }
            Value::Unbound(name) => {
                if !self.unit.matched.contains_key(&name.text) {
                    let slot = self.unit.new_value(&name.text, None);
                    self.unit.matched.insert(name.text.clone(), Value::Variable(slot));
                }
                return self.operand(&self.unit.matched[&name.text].clone(), place);
            }
            Value::List(lanes) if lanes.iter().any(|lane| self.is_term(lane)) => return self.vector(lanes, place),
            Value::Static(_, Kind::Int | Kind::List | Kind::Unknown) | Value::Float(_) | Value::List(_) => {
                return self.apply_core(CoreOp::Const, std::slice::from_ref(value), place);
            }
            _ => return Err(self.expected("a value", value, place)),
        };
        Ok(self.node(NodeKind::Value(slot), Some(self.unit.values[slot].ty), place))
    }

    pub(super) fn core_op(&self, op: CoreOp, place: &Place) -> Outcome<OpId> {
        let core = DialectId::from_u32(0);
        let name = Name { dialect: Some(core), word: Word { text: op.to_string().into(), span: place.span } };
        match self.global(&Env::new(core), Space::Op, &name) {
            Some(Value::Op(op)) => Ok(op),
            _ => Err(place.error(format!("this needs `core.{op}`, which is not defined yet"))),
        }
    }

    fn apply_core(&mut self, op: CoreOp, arguments: &[Value], place: &Place) -> Outcome<NodeId> {
        let arguments = arguments.iter().map(|value| (value.clone(), place.clone())).collect_vec();
        match self.apply(self.core_op(op, place)?, None, &arguments, place.clone())? {
            Value::Term(node) if self.unit.nodes[node].ty.is_some() => Ok(node),
            _ => Err(place.error(format!("`core.{op}` must have a result"))),
        }
    }

    /// `[a, b]`: lanes put one by one into poison.
    fn vector(&mut self, lanes: &[Value], place: &Place) -> Outcome<NodeId> {
        self.spend(lanes.len(), || place.clone())?;
        let mut vector = self.apply_core(CoreOp::Poison, &[], place)?;
        let element = self.unit.solver.variable(None);
        let ty = self.unit.solver.vector_of(element, int(lanes.len() as i128));
        self.unify_node(vector, ty);
        for (at, lane) in lanes.iter().enumerate() {
            let lane = self.operand(lane, place)?;
            self.unify_node(lane, element);
            let arguments = [Value::Term(vector), Value::Term(lane), Value::int(at as i128)];
            vector = self.apply_core(CoreOp::Insert, &arguments, place)?;
        }
        self.unit.lane_counts.insert(vector, lanes.len());
        Ok(vector)
    }

    pub(super) fn lanes_term(&mut self, index: Slot, lane: NodeId, count: Expr, place: Place) -> Value {
        let element = self.unit.solver.variable(None);
        self.unify_node(lane, element);
        let ty = self.unit.solver.vector_of(element, count.clone());
        Value::Term(self.node(NodeKind::Lanes { index, lane, count }, Some(ty), &place))
    }

    pub(super) fn unify_node(&mut self, node: NodeId, ty: TypeVariable) {
        self.unit.nodes[node].ty.into_iter().for_each(|own| self.unit.solver.unify(own, ty));
    }

    /// Makes `ty` the very expression that the term carries, so that a pattern binds it there.
    pub(super) fn ascribe(&mut self, node: NodeId, ty: Expr) {
        let stated = self.unit.solver.variable(Some(ty));
        self.unify_node(node, stated);
        self.unit.nodes[node].ty = Some(stated);
    }

    /// Parts the arguments of `op` into its operands and its immediates.
    pub(super) fn sort_arguments<'a, T>(
        &self,
        op: OpId,
        arguments: &'a [T],
        place: &Place,
    ) -> Outcome<[Vec<&'a T>; 2]> {
        let signature = &self.description.ops[op].signature;
        let wanted = signature.order.len();
        if arguments.len() < wanted || arguments.len() > wanted && !signature.variadic {
            let names = signature.order.iter().map(|parameter| match *parameter {
                Parameter::Operand(at) => &signature.operands[at].name,
                Parameter::Immediate(at) => &signature.immediates[at].name,
            });
            let name = self.description.op_name(op);
            let message = format!("`{name}` takes {}, but is given {}", counted(wanted, "argument"), arguments.len());
            return Err(place.error(message).help(format!("write `{name}({})`", names.format(", "))));
        }
        let mut sorted = [Vec::new(), Vec::new()];
        for (at, argument) in arguments.iter().enumerate() {
            sorted[usize::from(matches!(signature.order.get(at), Some(Parameter::Immediate(_))))].push(argument);
        }
        Ok(sorted)
    }

    /// The expression of an immediate, or `None` for a constant with floats in it, which waits for its type.
    pub(super) fn immediate(&mut self, op: OpId, at: usize, (value, place): &Argument) -> Outcome<Option<Expr>> {
        if let Some(wanted) = self.description.ops[op].signature.region(at) {
            return self.passed_region(wanted, value, place).map(Some);
        }
        let declared = &self.description.ops[op].signature.immediates[at].kind;
        let (kind, is_constant) =
            (kind_of(declared), matches!(declared, ImmediateKind::Constant | ImmediateKind::Pool));
        match value {
            Value::Float(_) if is_constant => Ok(None),
            Value::List(lanes) if is_constant && lanes.iter().any(|lane| matches!(lane, Value::Float(_))) => Ok(None),
            Value::Static(_, Kind::Text | Kind::Type) if is_constant => Err(self.expected("a constant", value, place)),
            _ => self.static_of(value, kind, place).map(Some),
        }
    }

    pub(super) fn apply(&mut self, op: OpId, ty: Option<Expr>, arguments: &[Argument], place: Place) -> Outcome<Value> {
        let name = || self.description.op_name(op);
        let signature = &self.description.ops[op].signature;
        let variadic = signature.variadic;
        if !self.unit.allows_terms {
            let problem = place.error(format!("`{}` is an op, and only a compile-time value can stand here", name()));
            return Err(problem.help(
                "to name a term, write `fragment name(a) = ...;`; to compute with numbers, use `+`, `*` and so on",
            ));
        }
        if signature.results.len() > 1 {
            return Err(place
                .error(format!("`{}` has several results, so it cannot stand in a term", name()))
                .help("write out the term of the result that you mean"));
        }
        let [operands, immediates] = self.sort_arguments(op, arguments, &place)?;
        let operands: Vec<NodeId> =
            operands.into_iter().map(|(value, place)| self.operand(value, place)).try_collect()?;
        let exprs: Vec<_> =
            immediates.iter().enumerate().map(|(at, given)| self.immediate(op, at, given)).try_collect()?;
        let resolved = |(given, expr): (&&Argument, &Option<Expr>)| {
            (expr.clone().map_or_else(|| given.0.clone(), |expr| Value::Static(expr, Kind::Unknown)), given.1.span)
        };
        let immediates = immediates.iter().zip(&exprs).map(resolved).collect();
        let instance = self.instance(op, exprs);
        let result = instance.results.first().copied();
        let node = self.node(NodeKind::Apply { op, operands: operands.clone(), immediates }, result, &place);
        match (ty, instance.parameters.first()) {
            (None, _) => {}
            (Some(ty), _) if result.is_some() || variadic => self.ascribe(node, ty),
            (Some(ty), Some(&first)) => self.unit.solver.decide(first, ty),
            (Some(_), None) => return Err(place.error("this op has neither a result nor a type parameter")),
        }
        operands.into_iter().zip(instance.operands).for_each(|(operand, port)| self.unify_node(operand, port));
        Ok(Value::Term(node))
    }

    /// `term: T`, `a: Set`, `k: imm` or `k: constant`
    pub(super) fn annotated(&mut self, env: &Env, subject: &ast::Expr, annotation: &Annotation) -> Outcome<Value> {
        let value = self.evaluate(env, subject)?;
        let place = env.blame(subject.span);
        match (self.immediate_kind(env, annotation)?, annotation) {
            (None, Annotation::Plain(ty)) => self.annotate_type(env, &value, ty, &place),
            (kind, _) => self.matched_constant(&value, kind.unwrap_or(ImmediateKind::Int(None)), &place),
        }
    }

    pub(super) fn annotate_type(&mut self, env: &Env, value: &Value, ty: &ast::Expr, place: &Place) -> Outcome<Value> {
        let node = self.operand(value, place)?;
        match (self.argument(env, ty)?, self.unit.nodes[node].ty) {
            ((set @ (Value::Set(_) | Value::TypeDef(_)), place), Some(ty)) if self.unit.solver.matching => {
                let set = self.set_of(&set, &place)?;
                if !set.dependent.is_empty() {
                    return Err(place
                        .error("this set depends on a type variable")
                        .help("test it in the `when` clause"));
                }
                self.unit.bounded.push((ty, set.families));
            }
            ((ty, place), _) => {
                let ty = self.static_of(&ty, Kind::Type, &place)?;
                self.ascribe(node, ty);
            }
        }
        Ok(Value::Term(node))
    }

    fn matched_constant(&mut self, value: &Value, kind: ImmediateKind, place: &Place) -> Outcome<Value> {
        let Value::Unbound(name) = value else {
            let problem = place.error("only a new name in a pattern can be marked as an immediate");
            return Err(problem.note(format!("this is {} already", self.describe(value))));
        };
        let matched = self.matched_static(name, kind_of(&kind));
        let variable = self.static_of(&matched, Kind::Unknown, place)?;
        if let ImmediateKind::Int(bounds) = kind {
            self.unit.guards.push(Expr::Builtin(Builtin::IsSplat, vec![variable.clone()]));
            self.unit.guards.extend(bounds.into_iter().flat_map(|(low, high)| {
                [(Builtin::GreaterOrEqual, low), (Builtin::LessOrEqual, high)]
                    .map(|(compare, bound)| Expr::Builtin(compare, vec![variable.clone(), bound]))
            }));
        }
        Ok(matched)
    }

    pub(super) fn draft(&mut self, env: &Env, block: &ast::Block) -> Outcome<Draft> {
        let mut env = env.clone();
        let mut draft = Draft { statements: Vec::new(), results: Vec::new(), place: env.place(block.span) };
        for (name, expr) in &block.statements {
            let (value, place) = self.argument(&env, expr)?;
            match (name, value) {
                (Some(name), term @ Value::Term(_)) => {
                    let node = self.operand(&term, &place)?;
                    let slot = self.unit.new_value(&name.text, None);
                    self.unify_node(node, self.unit.values[slot].ty);
                    draft.statements.push((Some(slot), node));
                    env.declare(name, Value::Variable(slot));
                }
                (Some(name), value) => env.declare(name, value),
                (None, Value::Term(node)) => draft.statements.push((None, node)),
                (None, value) => return Err(self.expected("an op that is there for its effect", &value, &place)),
            }
        }
        let Some(result) = &block.result else { return Ok(draft) };
        match self.argument(&env, result)? {
            (Value::Term(node), _) if self.unit.nodes[node].ty.is_none() => draft.statements.push((None, node)),
            (Value::Tuple(parts), place) => {
                draft.results = parts.iter().map(|part| self.operand(part, &place)).try_collect()?
            }
            (value, place) => draft.results.push(self.operand(&value, &place)?),
        }
        Ok(draft)
    }
}
