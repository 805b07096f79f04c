//! The types at which a claim is proved: every member of a finite set, and some of an open one.

use itertools::{Itertools, iproduct};
use rustc_hash::FxHashSet;
use tdgen::Description;
use tdgen::model::{
    Action, AddressSpace, Application, Builtin, CoreOp, Datum, Expr, FunctionId, OpId, Scalar, Signature, Slot,
    Statics, Term, Type, TypeFamily, TypeSet,
};

use super::{Reading, Subject};

const FLOATS: [Scalar; 4] = [Scalar::F16, Scalar::BF16, Scalar::F32, Scalar::F64];
const USUAL_WIDTHS: [u8; 7] = [1, 8, 13, 16, 32, 64, 128];
/// How many partial choices of types are tried for one claim.
const MAX_TRIES: usize = 3_000_000;

/// Which members of the open sets `int`, `float` and `any` are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Types {
    Usual,
    /// Also lane counts that are odd or large.
    MoreLanes,
    EveryWidth,
}

/// What of a claim decides its types and its formulas.
#[derive(Default)]
pub struct Shape<'d> {
    pub slots: Vec<Slot>,
    /// The guards that need only types.
    tests: Vec<&'d Expr>,
    uses: Vec<&'d Application>,
    signature: Option<&'d Signature>,
    listed: Vec<Type>,
    /// Its formula for one lane is the same at every lane count.
    pub is_lanewise: bool,
    /// Whether it applies depends on the target.
    pub asks_target: bool,
    pub asks_features: bool,
    /// So do its formulas.
    pub computes_by_target: bool,
}

/// The functions and meanings that some expressions and terms reach, and the builtins in all of them.
struct Reach<'d> {
    description: &'d Description,
    builtins: FxHashSet<Builtin>,
    functions: FxHashSet<FunctionId>,
    ops: FxHashSet<OpId>,
    types: Vec<Type>,
}

impl<'d> Reach<'d> {
    fn new(description: &'d Description) -> Self {
        let (builtins, functions, ops, types) = Default::default();
        Reach { description, builtins, functions, ops, types }
    }

    fn expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Builtin(builtin, _) => _ = self.builtins.insert(*builtin),
            Expr::Call(function, _) if self.functions.insert(*function) => {
                self.expr(&self.description.functions[*function].body)
            }
            Expr::Literal(Datum::Type(ty)) => self.types.push(*ty),
            Expr::In(_, set) => self.set(set),
            _ => {}
        }
        expr.children().for_each(|child| self.expr(child));
    }

    fn set(&mut self, set: &TypeSet) {
        self.types.extend(
            set.0.iter().filter_map(|family| if let TypeFamily::Exactly(ty) = *family { Some(ty) } else { None }),
        );
    }

    fn op(&mut self, op: OpId) {
        self.ops.insert(op);
        self.description.ops[op].signature.type_parameters.iter().for_each(|parameter| self.set(&parameter.set));
    }

    fn term(&mut self, term: &Term) {
        term.walk(&mut |term| {
            term.ty().into_iter().for_each(|ty| self.expr(ty));
            match term {
                Term::Apply(application) => {
                    self.op(application.op);
                    application.immediates.iter().for_each(|immediate| self.expr(immediate));
                }
                Term::Lanes { .. } => _ = self.builtins.insert(Builtin::Lanes),
                Term::Value { .. } => {}
            }
        });
    }

    fn has(&self, builtins: &[Builtin]) -> bool {
        builtins.iter().any(|builtin| self.builtins.contains(builtin))
    }
}

fn asks_facts(expr: &Expr) -> bool {
    matches!(expr, Expr::Fact(..)) || expr.children().any(asks_facts)
}

impl<'d> Reading<'d> {
    pub fn shape(&self) -> Shape<'d> {
        let (description, mut shape) = (self.description, Shape::default());
        let (mut computed, mut tested) = (Reach::new(description), Reach::new(description));
        let mut guards: Vec<&Expr> = Vec::new();
        if let Some((stated_in, op)) = self.source_op() {
            let signature = &stated_in.ops[op].signature;
            (shape.slots, shape.signature) =
                (signature.type_parameters.iter().map(|it| it.slot).collect(), Some(signature));
            signature.type_parameters.iter().for_each(|parameter| tested.set(&parameter.set));
            if std::ptr::eq(stated_in, description) {
                computed.op(op);
            }
        }
        match self.subject {
            Subject::Rule(at) => {
                let rewrite = &description.rules[at].rewrite;
                find_slots(&rewrite.pattern, &mut shape);
                rewrite.replacement.terms().chain([&rewrite.pattern]).for_each(|term| computed.term(term));
                guards.extend(&rewrite.guards);
            }
            Subject::Row(at) => {
                let row = &description.legalize[at];
                guards.extend(&row.guard);
                match &row.action {
                    Action::Replace(body) => body.terms().for_each(|term| computed.term(term)),
                    Action::Promote(_) => _ = computed.builtins.insert(Builtin::Container),
                    _ => {}
                }
            }
            Subject::Binding(at) => {
                let binding = &description.bindings[at];
                binding.replacement.terms().for_each(|term| computed.term(term));
                binding.guards.iter().for_each(|guard| computed.expr(guard));
            }
            _ => {}
        }
        for guard in guards {
            let needs_only_types =
                !asks_facts(guard) && guard.free_slots().iter().all(|slot| shape.slots.contains(slot));
            shape.tests.extend(needs_only_types.then_some(guard));
            if needs_only_types { &mut tested } else { &mut computed }.expr(guard);
        }
        let is_lanewise = |&op: &OpId| {
            description.ops[op].lanewise || matches!(description.ops[op].core, Some(CoreOp::Const | CoreOp::Poison))
        };
        let of_target = [Builtin::Container, Builtin::Parts, Builtin::Has, Builtin::WaveSize];
        shape.is_lanewise = computed.ops.iter().all(is_lanewise)
            && self.source_op().is_none_or(|(stated_in, op)| stated_in.ops[op].lanewise)
            && !computed.has(&[Builtin::Lanes, Builtin::Size, Builtin::Bytes, Builtin::WithLanes, Builtin::Parts]);
        shape.computes_by_target = computed.has(&of_target);
        shape.asks_target = shape.computes_by_target || tested.has(&of_target);
        shape.asks_features = computed.has(&[Builtin::Has]) || tested.has(&[Builtin::Has]);
        shape.listed = [computed.types, tested.types].concat();
        shape
    }

    /// Each choice of the shape's type variables, and whether that is all of them.
    pub fn choices(&self, shape: &Shape, types: Types) -> (Vec<Statics>, bool) {
        if let Subject::Pattern(at) | Subject::Values(at) = self.subject {
            return (self.description.patterns[at].instances.to_vec(), true);
        }
        let universe = universe(self.description, shape, types);
        let stated_in = self.source_op().map_or(self.description, |(stated_in, _)| stated_in);
        let mut choices = vec![Statics::default()];
        for (at, &slot) in shape.slots.iter().enumerate() {
            // What this variable is the last to settle.
            let is_due = |exprs: &mut dyn Iterator<Item = &Expr>| {
                let slots = exprs.flat_map(Expr::free_slots).collect_vec();
                slots.contains(&slot) && slots.iter().all(|slot| shape.slots[..=at].contains(slot))
            };
            let tests = shape.tests.iter().filter(|test| is_due(&mut [**test].into_iter())).collect_vec();
            let uses = shape
                .uses
                .iter()
                .filter(|it| is_due(&mut it.operands.iter().filter_map(Term::ty).chain(&it.ty)))
                .collect_vec();
            let is_possible = |statics: &Statics| {
                shape.signature.is_none_or(|signature| may_take(stated_in, signature, statics))
                    && uses.iter().all(|it| types_of_use(self.description, it, statics).is_some())
                    && tests.iter().all(|test| test.holds(self.description, statics))
            };
            let with = |(statics, &ty): (&Statics, &Type)| {
                let mut statics = statics.clone();
                statics.set(slot, Datum::Type(ty));
                statics
            };
            if choices.len() * universe.len() > MAX_TRIES {
                return (Vec::new(), false);
            }
            choices = iproduct!(&choices, &universe).map(with).filter(is_possible).collect();
        }
        (choices, true)
    }
}

fn find_slots<'d>(term: &'d Term, shape: &mut Shape<'d>) {
    if let Term::Apply(application) = term {
        application.operands.iter().for_each(|operand| find_slots(operand, shape));
        shape.uses.push(application);
    }
    if let Some(&Expr::Variable(slot)) =
        term.ty().filter(|ty| !shape.slots.iter().any(|&slot| **ty == Expr::Variable(slot)))
    {
        shape.slots.push(slot);
    }
}

/// False if the type arguments that are chosen so far rule the op out.
fn may_take(description: &Description, signature: &Signature, statics: &Statics) -> bool {
    let mut parameters = signature.type_parameters.iter();
    parameters.all(|it| statics.get(it.slot).and_then(Datum::ty).is_none_or(|ty| it.set.contains(ty)))
        && signature.may_admit(description, statics)
}

/// The op's own type arguments, if it exists at the types of this use.
pub fn types_of_use(description: &Description, used: &Application, statics: &Statics) -> Option<Statics> {
    let operands: Vec<Type> =
        used.operands.iter().map(|it| it.ty()?.ty(description, statics)).collect::<Option<_>>()?;
    let results: Vec<Type> = used.ty.iter().map(|ty| ty.ty(description, statics)).collect::<Option<_>>()?;
    let signature = &description.ops[used.op].signature;
    signature.bind_types(description, &operands, &results).filter(|own| signature.may_admit(description, own))
}

/// Small types come first, so that a refutation is easy to read and is found before the budget runs out.
fn universe(description: &Description, shape: &Shape, types: Types) -> Vec<Type> {
    let widths = if types == Types::EveryWidth { (1..=128).collect() } else { USUAL_WIDTHS.to_vec() };
    let lanes: &[u32] = match types {
        Types::MoreLanes => &[1, 2, 3, 4, 8, 16, 32],
        _ if shape.is_lanewise && shape.asks_target => &[1, 2, 4, 16, 32],
        _ => &[1, 2, 4],
    };
    let numbers = iproduct!(widths.into_iter().map(Scalar::Int).chain(FLOATS), lanes)
        .map(|(element, &lanes)| Type { element, lanes });
    let pointers = (0..=u8::MAX).filter_map(AddressSpace::from_repr).map(AddressSpace::pointer);
    let held = description.register_types().filter(|_| shape.asks_target);
    let custom = description.types.iter().flat_map(|(id, def)| {
        let arguments =
            def.parameters.iter().map(|&(_, low, high)| i128::from(low)..=high.into()).multi_cartesian_product();
        arguments.filter_map(move |arguments| description.custom_type(id, &arguments)).take(256)
    });
    let all = numbers.chain(pointers).chain(held).chain(custom).chain(shape.listed.iter().copied());
    all.sorted_by_key(|ty| (ty.bits(), ty.lanes, ty.element)).dedup().collect()
}
