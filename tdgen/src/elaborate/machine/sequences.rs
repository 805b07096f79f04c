//! Defines a sequence: each step is one instruction, over the sequence's ports and reserved registers.
//!
//! A register has no type of its own. It is read as its port's type, or as it was last written, unless the op says otherwise.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use strum::VariantNames;

use crate::check::{Claim, Demand, Role, Use};
use crate::diagnostics::{Outcome, Place, Problem, Span, counted};
use crate::elaborate::Elaborator;
use crate::elaborate::fold::conjuncts;
use crate::elaborate::infer::TypeVariable;
use crate::elaborate::lower::Requirements;
use crate::elaborate::operators::Argument;
use crate::elaborate::scope::Env;
use crate::elaborate::value::{Kind, Value};
use crate::model::{Datum, Expr, OpId, Port, RegisterClassId, Sequence, SequenceRole, Step, StepPort};
use crate::syntax::ast::{self, Annotation, ExprKind};

/// A register as a step names it.
struct Named {
    register: Expr,
    /// From `register: T`.
    stated: Option<Expr>,
    /// Its port's type, or the one it was last written as.
    usual: Option<Expr>,
    /// The type and class that tell which class it is in.
    home: (Expr, Option<RegisterClassId>),
    span: Span,
}

#[derive(Default)]
struct Progress {
    /// The type that each register was last written as.
    written: FxHashMap<Expr, Expr>,
    requirements: Requirements,
}

impl Elaborator<'_> {
    pub fn define_sequence(&mut self, env: &Env, written: &ast::Sequence) -> Outcome<()> {
        let name = self.identifier(env, &written.name)?;
        let role: SequenceRole = name.text.parse().map_err(|_| {
            let problem = env.error(name.span, format!("unknown sequence `{}`", name.text));
            let known = format!("the engine asks for {}", SequenceRole::VARIANTS.join(", "));
            problem.suggest(&name.text, SequenceRole::VARIANTS.iter().copied()).note(known)
        })?;
        let (mut signature, _) = self.signature(env, &written.signature)?;
        let mut env = env.clone();
        self.open_signature(&signature, name.span).into_iter().for_each(|(name, value)| env.bind(&name, value));
        for guard in &written.guards {
            let guard = self.condition(&env, guard, &signature)?;
            signature.guards.extend(conjuncts(guard));
        }
        (self.unit.ports_are_registers, self.unit.own_ops_first) = (true, true);
        let mut progress = Progress::default();
        let steps = written.steps.iter().map(|step| self.step(&env, step, &mut progress)).collect_vec();
        let steps = steps.into_iter().map(|step| self.report(step)).collect_vec();
        let steps = steps.into_iter().collect::<Option<_>>().ok_or(Problem::SILENT)?;

        let claim = Claim::over(&signature, self.unit.static_names(), progress.requirements.all);
        self.subjects.claims.push(Claim { role: Role::Sequence, ..claim });
        let places = written.steps.iter().map(|step| env.place(step.instruction.span)).collect();
        self.subjects.sequences.push((env.place(name.span), places));
        self.description.sequences.push(Sequence { role, signature, steps, origin: self.origin(name.span) });
        Ok(())
    }

    fn step(&mut self, env: &Env, step: &ast::Step, progress: &mut Progress) -> Outcome<Step> {
        let place = env.place(step.instruction.span);
        let ExprKind::Call { callee, ty, arguments } = &*step.instruction.kind else {
            return Err(place.error("expected an instruction, such as `d = op(a, b);`"));
        };
        let op = match self.callees(env, callee)?.0 {
            Value::Op(op) => op,
            other => return Err(self.expected("an op", &other, &env.place(callee.span))),
        };
        if let ExprKind::Path(path) = &*callee.kind {
            self.sight(env, path, &Value::Op(op));
        }
        let [operands, immediates] = self.sort_arguments(op, arguments, &place)?;
        let results = self.step_results(op, &step.results, &place)?;
        let registers: Vec<Named> =
            operands.iter().chain(&results).map(|expr| self.named(env, expr, progress)).try_collect()?;
        let immediates: Vec<Argument> = immediates.into_iter().map(|expr| self.argument(env, expr)).try_collect()?;
        let known = immediates.iter().enumerate().map(|(at, given)| self.immediate(op, at, given)).try_collect()?;

        let instance = self.instance(op, known);
        if let Some(ty) = ty {
            let stated = self.static_expr(env, ty, Kind::Type)?;
            let subject = instance.results.first().filter(|_| !results.is_empty()).or(instance.parameters.first());
            subject.inspect(|&&subject| self.unit.solver.decide(subject, stated));
        }
        let variables = [instance.operands, instance.results].concat();
        let mut types = self.step_types(&registers, &variables, &place)?;
        let result_types = types.split_off(operands.len().min(types.len()));

        let signature = &self.description.ops[op].signature;
        if signature.variadic || signature.repeated > 0 || !signature.regions.is_empty() {
            return Err(place.error("a variadic op is no instruction"));
        }
        let all_types = || types.iter().chain(&result_types);
        for ((named, port), ty) in registers.iter().zip(signature.ports()).zip(all_types()) {
            progress.requirements.add(class_demand(named, port, ty), &env.place(named.span));
        }
        let mut spans = registers[..operands.len()].iter().map(|named| named.span).collect_vec();
        spans.extend(immediates.iter().map(|(_, place)| place.span));
        let constant = |(value, place): &Argument| self.typed_constant(value, result_types.first(), place);
        let immediates: Vec<Expr> = immediates.iter().map(constant).try_collect()?;

        let ports = registers.into_iter().zip(all_types());
        let mut ports = ports.map(|(named, ty)| StepPort { register: named.register, ty: ty.clone() }).collect_vec();
        let results = ports.split_off(operands.len());
        progress.written.extend(results.iter().map(|port| (port.register.clone(), port.ty.clone())));
        let used = Use { op, operands: types, immediates: immediates.clone(), results: result_types, spans };
        progress.requirements.add(Demand::Use(used), &place);
        Ok(Step { op, operands: ports, immediates, results })
    }

    /// The registers before the `=`. A branch's `i1` is in none.
    fn step_results<'a>(&self, op: OpId, written: &'a [ast::Expr], place: &Place) -> Outcome<Vec<&'a ast::Expr>> {
        let parts = |expr: &'a ast::Expr| match &*expr.kind {
            ExprKind::Tuple(parts) | ExprKind::List(parts) => parts,
            _ => std::slice::from_ref(expr),
        };
        let results = written.iter().flat_map(parts).collect_vec();
        let op = &self.description.ops[op];
        let wanted = if op.is_branch() { 0 } else { op.signature.results.len() };
        if results.len() != wanted {
            let given = counted(results.len(), "register");
            return Err(place.error(format!(
                "`{}` has {}, but this step names {given} for them",
                op.name,
                counted(wanted, "result")
            )));
        }
        Ok(results)
    }

    fn named(&mut self, env: &Env, expr: &ast::Expr, progress: &Progress) -> Outcome<Named> {
        let (expr, stated) = match &*expr.kind {
            ExprKind::Annotated(register, Annotation::Plain(ty)) => {
                (register, Some(self.static_expr(env, ty, Kind::Type)?))
            }
            _ => (expr, None),
        };
        let (value, place) = self.argument(env, expr)?;
        let register = self.static_of(&value, Kind::Register, &place)?;
        let (usual, home) = match &value {
            Value::Port(port) => (Some(port.ty.clone()), (port.ty.clone(), port.class)),
            Value::Register(id) => {
                let home =
                    (Expr::Literal(Datum::Type(self.widest_type(*id))), Some(self.description.registers[*id].class));
                (progress.written.get(&register).cloned(), home)
            }
            _ => return Err(place.error("expected a port or a register's name")),
        };
        Ok(Named { register, stated, usual, home, span: expr.span })
    }

    fn step_types(&mut self, registers: &[Named], variables: &[TypeVariable], place: &Place) -> Outcome<Vec<Expr>> {
        let stated = registers.iter().map(|named| named.stated.as_ref());
        let from_ports =
            registers.iter().map(|named| named.usual.as_ref().filter(|_| matches!(named.register, Expr::Variable(_))));
        let usual = registers.iter().map(|named| named.usual.as_ref());
        let widest = registers.iter().map(|named| Some(&named.home.0));
        for hints in [stated.collect_vec(), from_ports.collect(), usual.collect(), widest.collect()] {
            // A port whose type follows from another's, as `element(T)` does, gives no hint until that one has had its turn.
            for derived in [false, true] {
                for (hint, &variable) in hints.iter().zip(variables) {
                    if let Some(hint) = hint.filter(|_| derived || !self.unit.solver.is_derived(variable)) {
                        self.unit.solver.decide(variable, hint.clone());
                        self.propagate(place)?;
                    }
                }
            }
        }
        self.solve(place)?;
        let stated = registers.iter().map(|named| named.stated.as_ref()).chain(std::iter::repeat(None));
        let known =
            |(&variable, stated): (&TypeVariable, Option<&Expr>)| stated.or(self.unit.solver.known(variable)).cloned();
        let types: Option<_> = variables.iter().zip(stated).map(known).collect();
        types.ok_or_else(|| place.error("cannot infer the types of this step").help("state them, as in `op<T>(a: T)`"))
    }
}

fn class_demand(named: &Named, port: &Port, ty: &Expr) -> Demand {
    Demand::Class { found: named.home.clone(), wanted: (ty.clone(), port.class) }
}
