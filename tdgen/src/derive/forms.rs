//! Gives an op one form for each way to supply its operands, so that later stages see only plain instructions.
//!
//! A form's name ends in a letter for each operand with a source: the initial of its registers, or `k` for a constant.

use cranelift_entity::EntityRef;
use itertools::Itertools;

use crate::model::{
    Application, Builtin, CoreOp, Datum, Description, Expr, Form, FunctionId, Immediate, ImmediateKind, Op, OpId,
    Parameter, Port, Signature, Supply, Term, ValueSlot,
};

pub(super) fn add(description: &mut Description) {
    for id in description.ops.keys() {
        for operands in supplies(&description.ops[id]) {
            let form = form(description, id, &operands);
            let op = description.ops.push(form);
            description.ops[id].forms.others.push(Form { op, operands });
        }
    }
    for id in description.ops.keys() {
        let Some(inverse) = description.ops[id].inverse.filter(|_| !description.ops[id].forms.others.is_empty()) else {
            continue;
        };
        for form in description.ops[id].forms.others.clone() {
            let alike = description.ops[inverse].forms.others.iter().find(|other| other.operands == form.operands);
            description.ops[form.op].inverse = alike.map(|other| other.op);
        }
    }
}

/// An upper bound, which is quick to find.
pub(crate) fn count(signature: &Signature) -> usize {
    signature.operands.iter().map(|port| choices(port).len()).fold(1, usize::saturating_mul)
}

pub(crate) fn names(description: &Description, op: &Op) -> Vec<String> {
    supplies(op).iter().map(|supplies| name(description, op, supplies)).collect()
}

fn choices(port: &Port) -> Vec<Supply> {
    let others = port.source.iter().flat_map(|source| {
        let constant = source.inline.or(source.literal).map(|_| Supply::Constant);
        source.classes.iter().skip(1).copied().map(Supply::Class).chain(constant)
    });
    std::iter::once(Supply::Usual).chain(others).collect()
}

/// Of two operands that may be exchanged, the first is the less usual. Constants alone are folded instead.
fn supplies(op: &Op) -> Vec<Vec<Supply>> {
    let ranked = op.signature.operands.iter().map(|port| choices(port).into_iter().enumerate().collect_vec());
    let is_wanted = |ranked: &Vec<(usize, Supply)>| {
        let is_foldable = ranked.iter().all(|&(_, supply)| supply == Supply::Constant) && op.effects.is_pure();
        ranked.iter().any(|&(rank, _)| rank > 0)
            && !is_foldable
            && op.commutative.is_none_or(|(a, b)| ranked[a].0 >= ranked[b].0)
    };
    ranked.multi_cartesian_product().filter(is_wanted).map(|it| it.into_iter().map(|it| it.1).collect()).collect()
}

fn form(description: &Description, id: OpId, supplies: &[Supply]) -> Op {
    let original = &description.ops[id];
    let mut op = Op { name: name(description, original, supplies), commutative: None, ..original.clone() };
    op.forms = crate::model::Forms { original: Some(id), ..Default::default() };
    op.signature.guards.extend(limits(original, supplies));
    let kept = |at: usize| supplies[..at].iter().filter(|&&supply| supply != Supply::Constant).count();
    let signature = &mut op.signature;
    signature.operands.clear();
    for (at, (port, &supply)) in original.signature.operands.iter().zip(supplies).enumerate() {
        let parameter = match supply {
            Supply::Constant => {
                let kind = ImmediateKind::Int(None);
                signature.immediates.push(Immediate { name: port.name.clone(), slot: port.slot, kind });
                op.asm.iter_mut().for_each(|asm| spell_constant(asm, port));
                Parameter::Immediate(signature.immediates.len() - 1)
            }
            _ => {
                let class = if let Supply::Class(class) = supply { Some(class) } else { port.class };
                signature.operands.push(Port { class, source: None, ..port.clone() });
                Parameter::Operand(kept(at))
            }
        };
        let written = original.signature.order.iter().position(|&it| it == Parameter::Operand(at));
        written.into_iter().for_each(|written| signature.order[written] = parameter);
    }
    signature.results.iter_mut().for_each(|result| result.tied = result.tied.map(kept));
    signature.operand_tuples.iter_mut().for_each(|tuple| *tuple = kept(tuple.start)..kept(tuple.end));
    let operand = |slot: ValueSlot, ty: &Expr| {
        Some(match supplies.get(slot.index())? {
            Supply::Constant => Term::Apply(Application {
                op: description.core(CoreOp::Const),
                operands: Vec::new(),
                immediates: vec![Expr::Variable(original.signature.operands[slot.index()].slot)],
                ty: Some(ty.clone()),
            }),
            _ => Term::Value { slot: ValueSlot::new(kept(slot.index())), ty: ty.clone() },
        })
    };
    if let Some(meaning) = op.meaning.as_deref_mut() {
        let statements = meaning.statements.iter_mut().map(|statement| &mut statement.term);
        statements.chain(&mut meaning.results).for_each(|term| replace_operands(term, &operand));
    }
    op
}

fn name(description: &Description, op: &Op, supplies: &[Supply]) -> String {
    let letter = |(port, supply): (&Port, &Supply)| {
        let class = match (supply, port.source.as_ref()?) {
            (Supply::Constant, _) => return Some('k'),
            (Supply::Class(class), _) => *class,
            (Supply::Usual, source) => *source.classes.first()?,
        };
        description.initial(class)
    };
    format!("{}_{}", op.name, op.signature.operands.iter().zip(supplies).filter_map(letter).collect::<String>())
}

fn int(value: usize) -> Expr {
    Expr::Literal(Datum::Int(value as i128))
}

fn of_constant(function: Option<FunctionId>, port: &Port) -> Option<Expr> {
    Some(Expr::Call(function?, vec![port.ty.clone(), Expr::Variable(port.slot)]))
}

/// Each constant is one that its source takes, and the op's limits are kept.
fn limits(op: &Op, supplies: &[Supply]) -> Vec<Expr> {
    let choose = |condition, yes, no| Expr::If(Box::new([condition, yes, no]));
    let sum = |a, b| Expr::Builtin(Builtin::Add, vec![a, b]);
    let (mut guards, mut literals) = (Vec::new(), int(0));
    for (port, _) in op.signature.operands.iter().zip(supplies).filter(|(_, supply)| **supply == Supply::Constant) {
        let Some(source) = &port.source else { continue };
        let [inline, literal] = [source.inline, source.literal].map(|it| of_constant(it, port).unwrap_or(int(0)));
        guards.push(choose(inline.clone(), int(1), literal));
        literals = sum(literals, choose(inline, int(0), int(1)));
    }
    let registers = supplies.iter().filter(|supply| matches!(supply, Supply::Class(_))).count();
    let counted = [(sum(literals.clone(), int(registers)), &op.forms.bus), (literals, &op.forms.literals)];
    let at_most =
        |(count, limit): (Expr, &Option<Expr>)| Some(Expr::Builtin(Builtin::LessOrEqual, vec![count, limit.clone()?]));
    guards.into_iter().chain(counted.into_iter().filter_map(at_most)).collect()
}

fn spell_constant(text: &mut Expr, port: &Port) {
    match text {
        Expr::Variable(slot) if *slot == port.slot => {
            if let Some(spelled) = of_constant(port.source.as_ref().and_then(|source| source.spelling), port) {
                *text = spelled;
            }
        }
        Expr::Builtin(_, parts) | Expr::Call(_, parts) | Expr::Text(parts) => {
            parts.iter_mut().for_each(|part| spell_constant(part, port));
        }
        Expr::If(parts) => parts.iter_mut().for_each(|part| spell_constant(part, port)),
        _ => {}
    }
}

fn replace_operands(term: &mut Term, operand: &impl Fn(ValueSlot, &Expr) -> Option<Term>) {
    match term {
        Term::Value { slot, ty } => operand(*slot, ty).into_iter().for_each(|replacement| *term = replacement),
        Term::Apply(application) => application.operands.iter_mut().for_each(|it| replace_operands(it, operand)),
        Term::Lanes { lane, .. } => replace_operands(lane, operand),
    }
}
