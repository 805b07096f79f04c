//! Expressions over types, immediates and text: guards, computed constants, dependent types and `asm` templates.
//!
//! Evaluation is partial. An overflow or a type that does not exist gives `None`, and what asked does not apply.

use std::cell::Cell;
use std::fmt::Write;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Builtin, Datum, Description, Type, TypeDefId, TypeSet, ValueSlot, index};

/// How many list elements and characters one evaluation may make or walk, so that nested loops end soon.
const MAX_ELEMENTS: usize = 1 << 21;
/// What spelling one register takes of that. It is more than the spelling itself may use.
const SPELLING_COST: usize = 1 << 12;

index!(
    /// A compile-time variable of one op, rule, sequence or function.
    Slot
);
index!(FunctionId);

/// `fn name(a, b) = expr;` The arguments are in the first slots. It calls only earlier functions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    pub parameters: Vec<String>,
    pub body: Expr,
}

/// What the analyses have proved of every lane of a value. A guard should only ask that a fact be strong enough.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::Display,
    strum::VariantNames,
)]
#[strum(serialize_all = "snake_case")]
pub enum Fact {
    SignedLow,
    SignedHigh,
    UnsignedHigh,
    KnownZeros,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Expr {
    Literal(Datum),
    Variable(Slot),
    Builtin(Builtin, Vec<Expr>),
    Call(FunctionId, Vec<Expr>),
    /// Condition, then, else. Also `&&` and `||`, which evaluate only what they need.
    If(Box<[Expr; 3]>),
    List(Vec<Expr>),
    /// `[item for variable in source]`
    For {
        variable: Slot,
        source: Box<Expr>,
        item: Box<Expr>,
    },
    /// A string's pieces. A register is written as its class spells it.
    Text(Vec<Expr>),
    In(Box<Expr>, TypeSet),
    Custom(TypeDefId, Vec<Expr>),
    Fact(Fact, ValueSlot),
}

/// The compile-time variables bound so far.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Statics(SmallVec<[Option<Datum>; 4]>);

impl Statics {
    pub fn get(&self, slot: Slot) -> Option<&Datum> {
        self.0.get(slot.as_u32() as usize)?.as_ref()
    }

    pub fn set(&mut self, slot: Slot, datum: Datum) {
        let at = slot.as_u32() as usize;
        if self.0.len() <= at {
            self.0.resize(at + 1, None);
        }
        self.0[at] = Some(datum);
    }

    pub fn unset(&mut self, slot: Slot) {
        if let Some(entry) = self.0.get_mut(slot.as_u32() as usize) {
            *entry = None;
        }
    }

    /// Binds `slot`, or checks that it is bound to the same already.
    pub fn unify(&mut self, slot: Slot, datum: Datum) -> bool {
        match self.get(slot) {
            Some(bound) => *bound == datum,
            None => {
                self.set(slot, datum);
                true
            }
        }
    }
}

impl FromIterator<Datum> for Statics {
    fn from_iter<I: IntoIterator<Item = Datum>>(data: I) -> Statics {
        Statics(data.into_iter().map(Some).collect())
    }
}

impl Expr {
    pub fn evaluate(&self, description: &Description, statics: &Statics) -> Option<Datum> {
        self.evaluate_with(description, statics, &|_, _| None)
    }

    pub fn ty(&self, description: &Description, statics: &Statics) -> Option<Type> {
        self.evaluate(description, statics)?.ty()
    }

    pub fn holds(&self, description: &Description, statics: &Statics) -> bool {
        self.evaluate(description, statics).is_some_and(|truth| truth != Datum::Int(0))
    }

    /// Evaluates with `facts` answering what is known of the matched values.
    pub fn evaluate_with(
        &self,
        description: &Description,
        statics: &Statics,
        facts: &dyn Fn(Fact, ValueSlot) -> Option<i128>,
    ) -> Option<Datum> {
        self.evaluate_within(description, statics, facts, &Cell::new(MAX_ELEMENTS))
    }

    fn evaluate_within(
        &self,
        description: &Description,
        statics: &Statics,
        facts: &dyn Fn(Fact, ValueSlot) -> Option<i128>,
        room: &Cell<usize>,
    ) -> Option<Datum> {
        let evaluate = |expr: &Expr| expr.evaluate_within(description, statics, facts, room);
        let all = |exprs: &[Expr]| exprs.iter().map(evaluate).collect::<Option<SmallVec<[Datum; 3]>>>();
        match self {
            Expr::Literal(datum) => Some(datum.clone()),
            Expr::Variable(slot) => statics.get(*slot).cloned(),
            Expr::Builtin(builtin, arguments) => {
                // Matching spends most of its time here, so the usual counts need no list.
                let result = match &arguments[..] {
                    [a] => builtin.apply(description, &[evaluate(a)?]),
                    [a, b] => builtin.apply(description, &[evaluate(a)?, evaluate(b)?]),
                    _ => builtin.apply(description, &all(arguments)?),
                };
                charge(result?, room)
            }
            Expr::Call(function, arguments) => {
                let mut bound = Statics::default();
                for argument in arguments {
                    bound.0.push(Some(evaluate(argument)?));
                }
                description.functions[*function].body.evaluate_within(description, &bound, &|_, _| None, room)
            }
            Expr::If(parts) => evaluate(&parts[if evaluate(&parts[0])?.int()? != 0 { 1 } else { 2 }]),
            Expr::List(items) => items.iter().map(|item| evaluate(item)?.int()).collect(),
            Expr::For { variable, source, item } => {
                let mut inner = statics.clone();
                let each = |&element: &i128| {
                    inner.set(*variable, Datum::Int(element));
                    item.evaluate_within(description, &inner, facts, room)?.int()
                };
                charge(evaluate(source)?, room)?.list()?.iter().map(each).collect()
            }
            Expr::Text(pieces) => {
                let mut text = String::new();
                for piece in pieces {
                    description.write_datum(&mut text, &evaluate(piece)?, room)?;
                }
                charge(Datum::Text(text.into()), room)
            }
            Expr::In(ty, set) => Some(set.contains(evaluate(ty)?.ty()?).into()),
            Expr::Custom(def, arguments) => {
                let arguments: Option<Vec<i128>> = all(arguments)?.iter().map(Datum::int).collect();
                description.custom_type(*def, &arguments?).map(Datum::Type)
            }
            Expr::Fact(fact, value) => facts(*fact, *value).map(Datum::Int),
        }
    }

    /// Whether this is a list whose items each agree with those of `actual`.
    /// A comprehension is evaluated only as far as the first that does not.
    pub fn agrees_with(
        &self,
        description: &Description,
        statics: &Statics,
        actual: &[i128],
        agrees: impl Fn(i128, i128) -> bool,
    ) -> Option<bool> {
        let (source, each) = match self {
            Expr::For { variable, source, item } => (&**source, Some((*variable, item))),
            whole => (whole, None),
        };
        let source = source.evaluate(description, statics)?;
        let mut inner = statics.clone();
        for (&element, &actual) in source.list()?.iter().zip(actual) {
            let item = each.map_or(Some(element), |(variable, item)| {
                inner.set(variable, Datum::Int(element));
                item.evaluate(description, &inner)?.int()
            });
            if !agrees(item?, actual) {
                return Some(false);
            }
        }
        Some(source.list()?.len() == actual.len())
    }

    /// The expressions directly inside this one.
    pub fn children(&self) -> impl Iterator<Item = &Expr> {
        let (first, second, rest): (Option<&Expr>, Option<&Expr>, &[Expr]) = match self {
            Expr::Literal(_) | Expr::Variable(_) | Expr::Fact(..) => (None, None, &[]),
            Expr::Builtin(_, all) | Expr::Call(_, all) | Expr::List(all) | Expr::Text(all) | Expr::Custom(_, all) => {
                (None, None, all)
            }
            Expr::If(parts) => (None, None, &parts[..]),
            Expr::For { source, item, .. } => (Some(source), Some(item), &[]),
            Expr::In(ty, _) => (Some(ty), None, &[]),
        };
        first.into_iter().chain(second).chain(rest)
    }

    /// The variables that evaluation may read from its caller, with repeats.
    pub fn free_slots(&self) -> Vec<Slot> {
        match self {
            Expr::Variable(slot) => vec![*slot],
            Expr::For { variable, source, item } => source
                .free_slots()
                .into_iter()
                .chain(item.free_slots().into_iter().filter(|slot| slot != variable))
                .collect(),
            _ => self.children().flat_map(Expr::free_slots).collect(),
        }
    }

    pub fn mentions(&self, slot: Slot) -> bool {
        *self == Expr::Variable(slot) || self.children().any(|child| child.mentions(slot))
    }
}

fn charge(datum: Datum, room: &Cell<usize>) -> Option<Datum> {
    let length = match &datum {
        Datum::List(items) => items.len(),
        Datum::Text(text) => text.len(),
        _ => return Some(datum),
    };
    room.set(room.get().checked_sub(length)?);
    Some(datum)
}

impl Description {
    fn call(
        &self,
        function: FunctionId,
        arguments: impl IntoIterator<Item = Datum>,
        room: &Cell<usize>,
    ) -> Option<Datum> {
        self.functions[function].body.evaluate_within(self, &arguments.into_iter().collect(), &|_, _| None, room)
    }

    fn write_datum(&self, text: &mut String, datum: &Datum, room: &Cell<usize>) -> Option<()> {
        match datum {
            Datum::Int(value) => write!(text, "{value}").ok()?,
            Datum::List(items) => text.push_str(&itertools::join(items.iter(), ", ")),
            Datum::Text(piece) => text.push_str(piece),
            Datum::Type(ty) => text.push_str(&self.type_name(*ty)),
            Datum::Register(register, _) => {
                let register = &self.registers[*register];
                match self.register_classes[register.class].spelling {
                    Some(spelling) => {
                        // A spelling that writes its own register would never end.
                        room.set(room.get().checked_sub(SPELLING_COST)?);
                        let nested = Cell::new(room.get().min(SPELLING_COST - 1));
                        text.push_str(self.call(spelling, [datum.clone()], &nested)?.text()?);
                    }
                    None => text.push_str(&register.name),
                }
            }
        }
        Some(())
    }
}
