//! Evaluates expressions.
//!
//! Evaluation is partial. An overflow or a type that does not exist gives `None`, and what asked does not apply.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::fmt::Write;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Builtin, Datum, Description, Expr, Fact, FunctionId, RegisterId, Slot, Statics, Type, ValueSlot};

/// How many calls, list elements and characters one evaluation may take, so that nested loops end soon.
pub(crate) const MAX_ELEMENTS: usize = 1 << 21;
/// What spelling one register takes of that. It is more than the spelling itself may use.
const SPELLING_COST: usize = 1 << 12;

/// Answers what is known of the matched values.
type Facts<'a> = &'a dyn Fn(Fact, ValueSlot) -> Option<i128>;

/// The texts of the registers that have been written so far.
#[derive(Default)]
pub struct Spellings(RefCell<FxHashMap<(RegisterId, Type), String>>);

impl Expr {
    #[inline]
    pub fn evaluate(&self, description: &Description, statics: &Statics) -> Option<Datum> {
        match self {
            Expr::Literal(datum) => Some(datum.clone()),
            Expr::Variable(slot) => statics.get(*slot).cloned(),
            _ => self.evaluate_with(description, statics, &|_, _| None),
        }
    }

    pub fn evaluate_with(&self, description: &Description, statics: &Statics, facts: Facts) -> Option<Datum> {
        Evaluator::new(description, facts).datum(self, &Scope::Slots(&statics.0))
    }

    #[inline]
    pub fn ty(&self, description: &Description, statics: &Statics) -> Option<Type> {
        match self {
            Expr::Literal(datum) => datum.ty(),
            Expr::Variable(slot) => statics.get(*slot)?.ty(),
            _ => self.evaluate_with(description, statics, &|_, _| None)?.ty(),
        }
    }

    /// Appends the text that it comes to. `None` if it comes to anything else.
    pub fn append_to(
        &self,
        text: &mut String,
        description: &Description,
        statics: &Statics,
        spellings: &Spellings,
    ) -> Option<()> {
        Evaluator { spellings: Some(spellings), ..Evaluator::new(description, &|_, _| None) }.append(
            text,
            self,
            &Scope::Slots(&statics.0),
        )
    }

    pub fn holds(&self, description: &Description, statics: &Statics) -> bool {
        self.decide(description, statics, &|_, _| None) == Some(true)
    }

    /// Whether a guard holds. It may say that it does not as soon as no value of what is unbound could make it.
    pub fn decide(&self, description: &Description, statics: &Statics, facts: Facts) -> Option<bool> {
        Evaluator::new(description, facts).decide(self, &Scope::Slots(&statics.0))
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
        let mut actual = actual.iter();
        let mut visit = |item| actual.next().is_some_and(|&actual| agrees(item, actual));
        let all = Evaluator::new(description, &|_, _| None).each(self, &Scope::Slots(&statics.0), &mut visit)?;
        Some(all && actual.next().is_none())
    }
}

enum Scope<'a> {
    Slots(&'a [Option<Datum>]),
    /// The variable of a comprehension, and the scope around it.
    Element(Slot, Datum, &'a Scope<'a>),
}

impl Scope<'_> {
    #[inline]
    fn get(&self, slot: Slot) -> Option<&Datum> {
        let mut scope = self;
        loop {
            match scope {
                Scope::Slots(slots) => return slots.get(slot.as_u32() as usize)?.as_ref(),
                Scope::Element(variable, element, _) if *variable == slot => return Some(element),
                Scope::Element(.., outer) => scope = outer,
            }
        }
    }
}

/// Most expressions are arithmetic, so integers have a path of their own that builds no `Datum`.
struct Evaluator<'a> {
    description: &'a Description,
    facts: Facts<'a>,
    room: Cell<usize>,
    spellings: Option<&'a Spellings>,
}

impl<'a> Evaluator<'a> {
    fn new(description: &'a Description, facts: Facts<'a>) -> Self {
        Evaluator { description, facts, room: Cell::new(MAX_ELEMENTS), spellings: None }
    }

    #[inline(always)]
    fn int(&self, expr: &Expr, scope: &Scope) -> Option<i128> {
        match expr {
            Expr::Literal(datum) => datum.int(),
            Expr::Variable(slot) => scope.get(*slot)?.int(),
            _ => self.computed_int(expr, scope),
        }
    }

    /// The cases that own no `Datum`, and so need no large frame.
    fn computed_int(&self, expr: &Expr, scope: &Scope) -> Option<i128> {
        match expr {
            Expr::Builtin(builtin, arguments) => match (builtin, &arguments[..]) {
                (_, [a, b]) if builtin.is_arithmetic() => {
                    builtin.on_two_integers(self.int(a, scope)?, self.int(b, scope)?)
                }
                (Builtin::Bits, &[Expr::Variable(ty)]) => Some(scope.get(ty)?.ty()?.bits().into()),
                (Builtin::Lanes, &[Expr::Variable(ty)]) => Some(scope.get(ty)?.ty()?.lanes.into()),
                (Builtin::Size, &[Expr::Variable(ty)]) => Some(scope.get(ty)?.ty()?.size().into()),
                (Builtin::Index, &[Expr::Variable(list), ref at]) => {
                    scope.get(list)?.lane(self.int(at, scope)?.try_into().ok()?)
                }
                _ => self.other_int(expr, scope),
            },
            Expr::If(parts) => self.int(self.branch(parts, scope)?, scope),
            _ => self.other_int(expr, scope),
        }
    }

    #[inline(never)]
    fn other_int(&self, expr: &Expr, scope: &Scope) -> Option<i128> {
        match expr {
            Expr::Builtin(builtin, arguments) => match (builtin, &arguments[..]) {
                (Builtin::Len, [list]) => self.borrowed(list, scope)?.list()?.len().try_into().ok(),
                (Builtin::Equal, [a, b]) => Some((self.borrowed(a, scope)? == self.borrowed(b, scope)?).into()),
                (Builtin::Index, [list, at]) => self.borrowed(list, scope)?.lane(self.int(at, scope)?.try_into().ok()?),
                _ => self.apply(*builtin, arguments, scope)?.int(),
            },
            Expr::Call(function, arguments) => self.call(*function, arguments, scope, |body, it| self.int(body, it)),
            Expr::Fact(fact, value) => (self.facts)(*fact, *value),
            _ => self.datum(expr, scope)?.int(),
        }
    }

    #[inline(always)]
    fn borrowed<'s>(&self, expr: &'s Expr, scope: &'s Scope) -> Option<Cow<'s, Datum>> {
        match expr {
            Expr::Literal(datum) => Some(Cow::Borrowed(datum)),
            Expr::Variable(slot) => scope.get(*slot).map(Cow::Borrowed),
            _ => self.datum(expr, scope).map(Cow::Owned),
        }
    }

    #[inline(always)]
    fn owned(&self, expr: &Expr, scope: &Scope) -> Option<Datum> {
        match expr {
            Expr::Variable(slot) => scope.get(*slot).cloned(),
            Expr::Builtin(builtin, _) if builtin.is_arithmetic() && *builtin != Builtin::Add => {
                self.computed_int(expr, scope).map(Datum::Int)
            }
            _ => self.datum(expr, scope),
        }
    }

    fn datum(&self, expr: &Expr, scope: &Scope) -> Option<Datum> {
        match expr {
            Expr::Literal(datum) => Some(datum.clone()),
            Expr::Variable(slot) => scope.get(*slot).cloned(),
            Expr::Builtin(Builtin::Add, arguments) => self.apply(Builtin::Add, arguments, scope),
            Expr::Builtin(Builtin::Bits | Builtin::Lanes | Builtin::Len | Builtin::Equal | Builtin::Index, _)
            | Expr::Fact(..) => self.computed_int(expr, scope).map(Datum::Int),
            Expr::Builtin(builtin, _) if builtin.is_arithmetic() => self.computed_int(expr, scope).map(Datum::Int),
            Expr::Builtin(builtin, arguments) => self.apply(*builtin, arguments, scope),
            Expr::Call(function, arguments) => self.call(*function, arguments, scope, |body, it| self.datum(body, it)),
            Expr::If(parts) => self.datum(self.branch(parts, scope)?, scope),
            Expr::List(items) => items.iter().map(|item| self.int(item, scope)).collect(),
            Expr::For { .. } => {
                let mut items = SmallVec::<[i128; 16]>::new();
                self.each(expr, scope, &mut |item| {
                    items.push(item);
                    true
                })?;
                Some(Datum::List(items[..].into()))
            }
            Expr::Text(_) => {
                let mut text = String::with_capacity(64);
                self.append(&mut text, expr, scope)?;
                Some(Datum::Text(text.into()))
            }
            Expr::In(ty, set) => Some(set.contains(self.borrowed(ty, scope)?.ty()?).into()),
            Expr::Custom(def, arguments) => {
                let argument = |it| Some(Datum::clone(&*self.borrowed(it, scope)?));
                let arguments: Option<Vec<Datum>> = arguments.iter().map(argument).collect();
                self.description.type_with(*def, &arguments?).map(Datum::Type)
            }
        }
    }

    fn decide(&self, guard: &Expr, scope: &Scope) -> Option<bool> {
        match guard {
            Expr::Builtin(Builtin::All, list) if list.len() == 1 => self.each(&list[0], scope, &mut |item| item != 0),
            Expr::If(parts) if matches!(parts[2], Expr::Literal(Datum::Int(0))) => {
                Some(self.decide(&parts[0], scope)? && self.decide(&parts[1], scope)?)
            }
            Expr::Call(function, arguments) => self.call(*function, arguments, scope, |body, it| self.decide(body, it)),
            _ => Some(self.int(guard, scope)? != 0),
        }
    }

    /// Gives `visit` the items of a list for as long as it answers true, and says whether it always did.
    fn each(&self, list: &Expr, scope: &Scope, visit: &mut dyn FnMut(i128) -> bool) -> Option<bool> {
        match list {
            Expr::For { variable, source, item } => {
                let mut has_value = true;
                let all = self.each(source, scope, &mut |element| {
                    let item = self.int(item, &Scope::Element(*variable, Datum::Int(element), scope));
                    has_value = item.is_some();
                    item.is_some_and(&mut *visit)
                });
                all.filter(|_| has_value)
            }
            Expr::Builtin(Builtin::Range, bounds) if let [start, end] = &bounds[..] => {
                let mut range = self.int(start, scope)?..self.int(end, scope)?;
                let length = range.end.checked_sub(range.start).filter(|&length| length <= Builtin::MAX_RANGE)?;
                self.charge(length.max(0) as usize)?;
                Some(range.all(visit))
            }
            Expr::Call(function, arguments) => {
                self.call(*function, arguments, scope, |it, at| self.each(it, at, visit))
            }
            _ => {
                let list = self.borrowed(list, scope)?;
                self.charge(list.list()?.len())?;
                Some(list.list()?.iter().copied().all(visit))
            }
        }
    }

    fn branch<'e>(&self, [condition, then, otherwise]: &'e [Expr; 3], scope: &Scope) -> Option<&'e Expr> {
        Some(if self.int(condition, scope)? != 0 { then } else { otherwise })
    }

    fn apply(&self, builtin: Builtin, arguments: &[Expr], scope: &Scope) -> Option<Datum> {
        let value = |expr| self.owned(expr, scope);
        let result = match arguments {
            [] => builtin.apply(self.description, &[]),
            [a] => builtin.apply(self.description, std::slice::from_ref(&*self.borrowed(a, scope)?)),
            [a, b] => builtin.apply(self.description, &[value(a)?, value(b)?]),
            _ => None,
        };
        self.charged(result?)
    }

    fn call<T>(
        &self,
        function: FunctionId,
        arguments: &[Expr],
        scope: &Scope,
        run: impl FnOnce(&Expr, &Scope) -> Option<T>,
    ) -> Option<T> {
        self.charge(1)?;
        let body = &self.description.functions[function].body;
        let value = |expr| self.owned(expr, scope).map(Some);
        match arguments {
            [a] => run(body, &Scope::Slots(&[value(a)?])),
            [a, b] => run(body, &Scope::Slots(&[value(a)?, value(b)?])),
            [a, b, c] => run(body, &Scope::Slots(&[value(a)?, value(b)?, value(c)?])),
            [a, b, c, d] => run(body, &Scope::Slots(&[value(a)?, value(b)?, value(c)?, value(d)?])),
            _ => run(body, &Scope::Slots(&arguments.iter().map(value).collect::<Option<SmallVec<[_; 4]>>>()?)),
        }
    }

    /// Writes a text out piece by piece, so that the texts inside it are never built.
    fn append(&self, text: &mut String, expr: &Expr, scope: &Scope) -> Option<()> {
        self.append_with(text, expr, scope, false)
    }

    /// A piece of a text may be any value.
    fn append_with(&self, text: &mut String, expr: &Expr, scope: &Scope, is_piece: bool) -> Option<()> {
        match expr {
            Expr::Text(pieces) => pieces.iter().try_for_each(|piece| match piece {
                Expr::Literal(Datum::Text(piece)) => self.charge(piece.len()).map(|()| text.push_str(piece)),
                _ => self.append_with(text, piece, scope, true),
            }),
            Expr::If(parts) => self.append_with(text, self.branch(parts, scope)?, scope, is_piece),
            Expr::Call(function, arguments) => {
                self.call(*function, arguments, scope, |body, it| self.append_with(text, body, it, is_piece))
            }
            _ => {
                let (start, datum) = (text.len(), self.borrowed(expr, scope)?);
                (is_piece || datum.text().is_some()).then(|| self.write(text, &datum))??;
                self.charge(text.len() - start)
            }
        }
    }

    fn write(&self, text: &mut String, datum: &Datum) -> Option<()> {
        let description = self.description;
        match datum {
            Datum::Int(value) if let Ok(short) = i64::try_from(*value) => {
                text.push_str(itoa::Buffer::new().format(short))
            }
            Datum::Int(value) => write!(text, "{value}").ok()?,
            Datum::List(items) => text.push_str(&itertools::join(items.iter(), ", ")),
            Datum::Text(piece) => text.push_str(piece),
            Datum::Type(ty) => text.push_str(&description.type_name(*ty)),
            &Datum::Register(register, ty) => self.spell(text, register, ty)?,
        }
        Some(())
    }

    fn spell(&self, text: &mut String, id: RegisterId, ty: Type) -> Option<()> {
        let register = &self.description.registers[id];
        let Some(spelling) = self.description.register_classes[register.class].spelling else {
            text.push_str(&register.name);
            return Some(());
        };
        // A spelling that writes its own register would never end.
        self.charge(SPELLING_COST)?;
        if self.spellings.is_some_and(|it| it.0.borrow().get(&(id, ty)).map(|known| text.push_str(known)).is_some()) {
            return Some(());
        }
        let (start, room) = (text.len(), Cell::new(self.room.get().min(SPELLING_COST - 1)));
        let scope = Scope::Slots(&[Some(Datum::Register(id, ty))]);
        Evaluator { room, ..*self }.append(text, &self.description.functions[spelling].body, &scope)?;
        self.spellings.into_iter().for_each(|it| _ = it.0.borrow_mut().insert((id, ty), text[start..].to_owned()));
        Some(())
    }

    fn charge(&self, amount: usize) -> Option<()> {
        self.room.get().checked_sub(amount).map(|left| self.room.set(left))
    }

    #[inline]
    fn charged(&self, datum: Datum) -> Option<Datum> {
        match &datum {
            Datum::List(items) => self.charge(items.len())?,
            Datum::Text(text) => self.charge(text.len())?,
            _ => {}
        }
        Some(datum)
    }
}
