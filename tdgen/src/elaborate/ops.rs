//! Defines an op: its signature, then what its classes, its own body and the `let ... in`s around it say.

use std::rc::Rc;

use super::Elaborator;
use super::definitions::distinct;
use super::fields::Field;
use super::fold::conjuncts;
use super::names::{Name, Space};
use super::scope::Env;
use super::signature::operand_named;
use super::unit::Unit;
use super::value::{Kind, Value, int};
use crate::check::{Claim, OpSubject};
use crate::diagnostics::{Outcome, Place, Problem};
use crate::model::{Datum, Effects, Expr, FeatureSet, Op, OpId, Signature};
use crate::syntax::ast::{self, Entry, EntryKind, Word};

/// The expression of a `let inverse`, not yet evaluated.
#[derive(Clone)]
pub struct Inverse {
    pub env: Env,
    pub op: ast::Expr,
}

/// A `means`, and the conditions on types and immediates under which it counts.
struct Case {
    guards: Vec<Expr>,
    env: Env,
    block: Rc<ast::Block>,
}

/// An op while its body is read. Of each single thing, the last one stated counts.
struct Building {
    op: Op,
    /// The type parameters, immediates and ports, which a class's body sees too.
    names: Vec<(Rc<str>, Value)>,
    means: Vec<Case>,
    primitive: Option<Place>,
    effects: Option<Effects>,
    inverse: Option<Inverse>,
    subject: OpSubject,
}

impl Elaborator<'_> {
    pub(super) fn define_op(&mut self, env: &Env, def: &ast::Def, doc: &str) -> Outcome<()> {
        let own_name = self.identifier(env, &def.name)?;
        let name = Word { text: format!("{}{}", env.prefix, own_name.text).into(), ..own_name };
        let (signature, defaults) = match self.signature(env, &def.signature) {
            Ok(signature) => signature,
            Err(problem) => return self.define_outcome(Space::Op, env, &name, Err(problem)),
        };
        let problems_before = self.problems.len();
        let mut building = self.begin_op(env, &name, def, signature);
        building.op.doc = if doc.is_empty() { env.doc.to_string() } else { doc.to_owned() };
        let mut inner = env.clone();
        building.names.iter().for_each(|(name, value)| inner.bind(name, value.clone()));

        (self.unit.in_def, self.unit.ports_are_registers) = (true, true);
        let mut sound = self.inherit(&inner, &def.parents, &def.body, &mut building);
        env.overrides.iter().for_each(|field| building.set(field.clone()));
        self.unit.ports_are_registers = false;
        let meaning = self.meaning(&mut building);
        sound &= self.report(meaning).is_some() && self.problems.len() == problems_before;

        building.op.uniform = building.op.uniform.or(self.diverges(&building.op).then_some(false));

        let id = self.description.ops.next_key();
        self.define(Space::Op, &name.text, &env.place(name.span), Value::Op(id))?;
        self.description.ops.push(building.op);
        self.type_defaults[id] = defaults;
        self.inverses.extend(building.inverse.map(|inverse| (id, inverse)));
        self.subjects.ops.extend(sound.then_some((id, building.subject)));
        Ok(())
    }

    fn begin_op(&mut self, env: &Env, name: &Word, def: &ast::Def, signature: Signature) -> Building {
        let names = self.open_signature(&signature, name.span);
        let written = def.signature.parameters.ports.iter().chain(&def.signature.results.ports);
        let ports = written.map(|port| (port.name.text.to_string(), port.name.span)).collect();
        let op = Op {
            dialect: self.current,
            name: name.text.to_string(),
            doc: String::new(),
            origin: self.origin(name.span),
            signature,
            core: name.text.parse().ok().filter(|_| self.in_core()),
            meaning: None,
            cases: Vec::new(),
            library: None,
            asm: None,
            commutative: None,
            effects: Effects::default(),
            lanewise: false,
            idiom: false,
            uniform: None,
            tolerance: Default::default(),
            optional: false,
            forms: Default::default(),
            requires: FeatureSet::default(),
            cost: Op::USUAL_COST,
            latency: 1,
            size: 4,
            reach: None,
            inverse: None,
            kinds: Default::default(),
            clobbers: Vec::new(),
            offset: 0,
            preloaded: None,
        };
        let subject = OpSubject { place: env.place(name.span), ports, asm: None, meaning: Vec::new() };
        Building { op, names, means: Vec::new(), primitive: None, effects: None, inverse: None, subject }
    }

    pub(super) fn in_core(&self) -> bool {
        self.current.as_u32() == 0
    }

    /// Takes in some classes and then a body. False if any of it was faulty.
    fn inherit(&mut self, env: &Env, parents: &[ast::Parent], body: &[Entry], building: &mut Building) -> bool {
        let mut sound = true;
        for parent in parents {
            let inherited = self.inherit_class(env, parent, building);
            sound &= self.report(inherited) == Some(true);
        }
        let stated: Vec<Word> = body.iter().filter_map(stated_once).collect();
        sound &= self.report(distinct(env, &stated)).is_some();
        self.entries(env, body, building) && sound
    }

    fn inherit_class(&mut self, env: &Env, parent: &ast::Parent, building: &mut Building) -> Outcome<bool> {
        self.spend(1 + building.names.len(), || env.place(parent.path.span))?;
        let class = match self.template(env, parent, "class")? {
            Value::Class(class) => class,
            other => return Err(self.expected("a class", &other, &env.place(parent.path.span))),
        };
        let definition = &class.definition;
        let mut inner = env.enter(&class.env, &definition.name.text, parent.path.span)?;
        building.names.iter().for_each(|(name, value)| inner.bind(name, value.clone()));
        self.bind_arguments(env, &mut inner, &definition.parameters, parent)?;
        Ok(self.inherit(&inner, &definition.parents, &definition.body, building))
    }

    fn entries(&mut self, env: &Env, entries: &[Entry], building: &mut Building) -> bool {
        let mut sound = true;
        for entry in entries {
            let taken = self.entry(env, entry, building);
            sound &= self.report(taken).is_some();
        }
        sound
    }

    fn entry(&mut self, env: &Env, entry: &Entry, building: &mut Building) -> Outcome<()> {
        self.spend(1, || env.place(entry.span))?;
        let signature = &mut building.op.signature;
        match &entry.kind {
            EntryKind::Means(_) => building.means = self.cases(env, entry, &building.op.signature, &[])?,
            EntryKind::Asm(text) => {
                let template = match self.static_expr(env, text, Kind::Text)? {
                    Expr::Literal(Datum::Text(text)) if text.is_empty() => Expr::Text(Vec::new()),
                    pieces @ Expr::Text(_) => pieces,
                    piece => Expr::Text(vec![piece]),
                };
                building.op.asm = Some(template.into());
                building.subject.asm = Some(env.place(text.span));
            }
            EntryKind::Where(condition) => {
                let condition = self.condition(env, condition, signature)?;
                signature.guards.extend(conjuncts(condition));
            }
            EntryKind::Commutative(a, b) => {
                let (first, second) = (operand_named(env, signature, a)?, operand_named(env, signature, b)?);
                if first == second || signature.operands[first].ty != signature.operands[second].ty {
                    return Err(
                        env.error(a.span.to(b.span), "only two different operands of one type can be exchanged")
                    );
                }
                building.op.commutative = Some((first, second));
            }
            EntryKind::Primitive if self.in_core() => building.primitive = Some(env.place(entry.span)),
            EntryKind::Primitive => {
                return Err(env
                    .error(entry.span, "only `core` has primitives")
                    .help("say what the op computes with `means`"));
            }
            EntryKind::Field(name, value) => building.set(self.op_field(env, name, value)?),
            EntryKind::If { condition, then, otherwise } => {
                let (value, place) = self.argument(env, condition)?;
                if matches!(&value, Value::Static(it, _) if !it.free_slots().is_empty()) && holds_means(then) {
                    building.means = self.cases(env, entry, &building.op.signature, &[])?;
                    return Ok(());
                }
                let taken = if self.known_bool(&value, &place)? { then } else { otherwise };
                return if self.entries(env, taken, building) { Ok(()) } else { Err(Problem::SILENT) };
            }
        }
        Ok(())
    }

    /// A `means` is one case. An `if` on types or immediates has those of its two sides.
    fn cases(&mut self, env: &Env, entry: &Entry, signature: &Signature, guards: &[Expr]) -> Outcome<Vec<Case>> {
        let misshapen = || {
            let problem = env.error(entry.span, "an `if` on types or immediates can only choose the meaning");
            problem.help("give it an `else`, and each side one `means` or one further `if`")
        };
        match &entry.kind {
            EntryKind::Means(block) => Ok(vec![Case { guards: guards.into(), env: env.clone(), block: block.clone() }]),
            EntryKind::If { condition, then, otherwise } => {
                let ([then], [otherwise]) = (&then[..], &otherwise[..]) else { return Err(misshapen()) };
                let holds = self.condition(env, condition, signature)?;
                let fails = Expr::If(Box::new([holds.clone(), int(0), int(1)]));
                let mut cases = self.cases(env, then, signature, &[guards, &[holds]].concat())?;
                cases.extend(self.cases(env, otherwise, signature, &[guards, &[fails]].concat())?);
                Ok(cases)
            }
            _ => Err(misshapen()),
        }
    }

    fn meaning(&mut self, building: &mut Building) -> Outcome<()> {
        let op = &mut building.op;
        op.effects = building.effects.unwrap_or_default();
        match (&building.primitive, &building.means[..], &building.subject.asm) {
            (Some(place), [_, ..], _) => return Err(place.error("a primitive has no `means`")),
            (Some(place), [], _) if op.core.is_none() => {
                return Err(place.error(format!("no primitive named `{}` is built in", op.name)));
            }
            (_, means, Some(place)) if means.len() > 1 || !op.signature.regions.is_empty() => {
                let problem = place.error("an instruction has one meaning, and no regions");
                return Err(problem.help("write one `def` for each case"));
            }
            _ => {}
        }
        let results: Vec<Expr> = op.signature.results.iter().map(|result| result.ty.clone()).collect();
        for Case { guards, env, block } in &building.means {
            let (body, requirements) = self.typed_body(env, block, &results, &format!("`{}`", op.name))?;
            let registers = |expr: &Expr| op.signature.ports().any(|port| expr.mentions(port.slot));
            if body.applications().iter().any(|used| used.immediates.iter().chain(&used.ty).any(registers)) {
                return Err(env.error(block.span, "a meaning cannot depend on a port's register"));
            }
            if building.effects.is_none() {
                let used = body.applications().into_iter().map(|used| self.description.ops[used.op].effects);
                op.effects = used.fold(op.effects, union);
            }
            let mut claim = Claim::over(&op.signature, self.unit.static_names(), requirements);
            claim.guards.extend(guards.iter().cloned());
            building.subject.meaning.push(claim);
            match guards.is_empty() {
                true => op.meaning = Some(body.into()),
                false => op.cases.push((guards.clone(), body)),
            }
        }
        Ok(())
    }

    /// Whether lanes with equal operands may get different results, for all that the effects and the meaning say.
    fn diverges(&self, op: &Op) -> bool {
        let mut used = op.meanings().flat_map(|body| body.applications());
        op.effects.is_observable() || used.any(|used| self.description.ops[used.op].uniform == Some(false))
    }

    pub(super) fn resolve_inverses(&mut self) {
        for (op, inverse) in std::mem::take(&mut self.inverses) {
            self.unit = Unit { own_ops_first: true, ..Unit::default() };
            let other = self.inverse(&inverse);
            self.description.ops[op].inverse = self.report(other);
        }
    }

    fn inverse(&mut self, Inverse { env, op }: &Inverse) -> Outcome<OpId> {
        let (mut value, place) = self.argument(env, op)?;
        // A loop cannot list an op that it has yet to define, so a string may name it.
        if let Some(Datum::Text(text)) = value.datum() {
            let name = Name { dialect: Some(self.current), word: Word { text: (**text).into(), span: op.span } };
            value = self.global(env, Space::Op, &name).ok_or_else(|| self.unknown(env, &name, "op", &[Space::Op]))?;
        }
        if let Value::Op(op) = value { Ok(op) } else { Err(self.expected("an op", &value, &place)) }
    }
}

impl Building {
    fn set(&mut self, field: Field) {
        let op = &mut self.op;
        match field {
            Field::Cost(cost) => op.cost = cost,
            Field::Latency(latency) => op.latency = latency,
            Field::Size(size) => op.size = size,
            Field::Reach(reach) => op.reach = Some(reach),
            Field::Requires(features) => op.requires.0 |= features.0,
            Field::Effects(effects) => self.effects = Some(effects),
            Field::Inverse(inverse) => self.inverse = Some(inverse),
            Field::Kinds(kinds) => op.kinds.0 |= kinds.0,
            Field::Clobbers(classes) => op.clobbers = classes,
            Field::Offset(offset) => op.offset = offset,
            Field::Preloaded(name) => op.preloaded = Some(name),
            Field::Lanewise(lanewise) => op.lanewise = lanewise,
            Field::Uniform(uniform) => op.uniform = Some(uniform),
            Field::Ulps(ulps) => op.tolerance.ulps = Some(ulps),
            Field::Flushes(flushes) => op.tolerance.flushes = Some(flushes),
            Field::OperandsUpTo(limit) => op.tolerance.operands_up_to = Some(limit),
            Field::Idiom(idiom) => op.idiom = idiom,
            Field::Optional(optional) => op.optional = optional,
            Field::Bus(limit) => op.forms.bus = Some(limit),
            Field::Literals(limit) => op.forms.literals = Some(limit),
            Field::Library(name) => op.library = Some(name),
        }
    }
}

fn holds_means(entries: &[Entry]) -> bool {
    entries.iter().any(|entry| match &entry.kind {
        EntryKind::If { then, .. } => holds_means(then),
        kind => matches!(kind, EntryKind::Means(_)),
    })
}

/// The word for an entry that one body may hold only once.
fn stated_once(entry: &Entry) -> Option<Word> {
    let text = match &entry.kind {
        EntryKind::Field(name, _) => return Some(name.clone()),
        EntryKind::Means(_) => "means",
        EntryKind::Asm(_) => "asm",
        EntryKind::Commutative(..) => "commutative",
        _ => return None,
    };
    Some(Word { text: text.into(), span: entry.span })
}

fn union(a: Effects, b: Effects) -> Effects {
    Effects {
        reads: a.reads || b.reads,
        writes: a.writes || b.writes,
        traps: a.traps || b.traps,
        allocates: a.allocates || b.allocates,
        convergent: a.convergent || b.convergent,
    }
}
