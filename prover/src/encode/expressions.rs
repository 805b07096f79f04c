//! Evaluates a description's expressions while immediates and facts are still variables.
//!
//! Types, texts and the lengths of lists are always known. Where an expression may have no value, the condition that
//! it has one is recorded.

use itertools::Itertools;
use tdgen::model::{Builtin, Datum, Expr, Fact, Slot, Statics, Type, ValueSlot};

use super::{Encoder, Int, Outcome, Stop, Value};
use crate::formula::{Id, Role, signed};

#[derive(Clone, Debug)]
pub enum Static {
    Known(Datum),
    Int(Int),
    List(Vec<Int>),
}

/// The variables of one rule or meaning.
#[derive(Clone, Default)]
pub struct Scope {
    statics: Vec<Option<Static>>,
    values: Vec<Option<Value>>,
}

fn put<T>(entries: &mut Vec<Option<T>>, at: u32, entry: T) {
    entries.resize_with(entries.len().max(at as usize + 1), || None);
    entries[at as usize] = Some(entry);
}

impl Scope {
    pub fn of(statics: &Statics, slots: impl IntoIterator<Item = Slot>, operands: &[Value]) -> Scope {
        let mut scope = Scope::default();
        scope.set_operands(operands);
        for (slot, datum) in slots.into_iter().filter_map(|slot| Some((slot, statics.get(slot)?))) {
            scope.set(slot, Static::Known(datum.clone()));
        }
        scope
    }

    pub fn get(&self, slot: Slot) -> Option<&Static> {
        self.statics.get(slot.as_u32() as usize)?.as_ref()
    }

    pub fn set(&mut self, slot: Slot, value: Static) {
        put(&mut self.statics, slot.as_u32(), value);
    }

    pub fn value(&self, slot: ValueSlot) -> Option<&Value> {
        self.values.get(slot.as_u32() as usize)?.as_ref()
    }

    pub fn set_operands(&mut self, operands: &[Value]) {
        self.values = operands.iter().cloned().map(Some).collect();
    }

    pub fn set_value(&mut self, slot: ValueSlot, value: Value) {
        put(&mut self.values, slot.as_u32(), value);
    }
}

impl Static {
    pub fn known(&self) -> Option<&Datum> {
        if let Static::Known(datum) = self { Some(datum) } else { None }
    }

    pub fn is_int(&self) -> bool {
        matches!(self, Static::Int(_) | Static::Known(Datum::Int(_)))
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Static::List(_) | Static::Known(Datum::List(_)))
    }
}

impl Encoder<'_> {
    pub fn evaluate(&mut self, expr: &Expr, scope: &Scope) -> Outcome<Static> {
        self.spend()?;
        let description = self.description;
        let each = |encoder: &mut Self, exprs: &[Expr]| -> Outcome<Vec<Static>> {
            exprs.iter().map(|expr| encoder.evaluate(expr, scope)).collect()
        };
        match expr {
            Expr::Literal(datum) => Ok(Static::Known(datum.clone())),
            Expr::Variable(slot) => scope.get(*slot).cloned().ok_or(Stop::NoValue),
            Expr::Builtin(builtin, arguments) => {
                let arguments = each(self, arguments)?;
                match arguments.iter().map(|it| it.known().cloned()).collect::<Option<Vec<_>>>() {
                    Some(known) => builtin.apply(description, &known).map(Static::Known).ok_or(Stop::NoValue),
                    None => self.builtin(*builtin, &arguments),
                }
            }
            Expr::Call(function, arguments) => {
                let inner =
                    Scope { statics: each(self, arguments)?.into_iter().map(Some).collect(), values: Vec::new() };
                self.evaluate(&description.functions[*function].body, &inner)
            }
            Expr::If(parts) => self.conditional(parts, scope),
            Expr::List(items) => {
                let items = items.iter().map(|item| self.integer(item, scope)).try_collect()?;
                Ok(self.settled_list(items))
            }
            Expr::For { variable, source, item } => {
                let (source, mut inner, mut items) = (self.evaluate(source, scope)?, scope.clone(), Vec::new());
                for element in self.list(&source)? {
                    inner.set(*variable, self.settled(element));
                    items.push(self.integer(item, &inner)?);
                }
                Ok(self.settled_list(items))
            }
            Expr::In(ty, set) => Ok(Static::Known(set.contains(self.ty(ty, scope)?).into())),
            Expr::Fact(fact, slot) => self.fact(*fact, scope.value(*slot).ok_or(Stop::NoValue)?).map(Static::Int),
            _ => {
                let mut statics = Statics::default();
                for slot in expr.free_slots() {
                    statics.set(slot, scope.get(slot).ok_or(Stop::NoValue)?.known().ok_or(Stop::NeedsValues)?.clone());
                }
                expr.evaluate(description, &statics).map(Static::Known).ok_or(Stop::NoValue)
            }
        }
    }

    pub fn ty(&mut self, expr: &Expr, scope: &Scope) -> Outcome<Type> {
        self.evaluate(expr, scope)?.known().and_then(Datum::ty).ok_or(Stop::NoValue)
    }

    pub fn integer(&mut self, expr: &Expr, scope: &Scope) -> Outcome<Int> {
        let value = self.evaluate(expr, scope)?;
        self.int(&value)
    }

    /// What follows applies only where the guard holds.
    pub fn guard(&mut self, guard: &Expr, scope: &Scope) -> Outcome<()> {
        let value = self.evaluate(guard, scope)?;
        let truth =
            if value.is_int() { self.int(&value)?.is_true(&mut self.formula) } else { self.formula.truth(true) };
        self.require(truth)
    }

    /// The op's meaning, or the case of it that the scope leads to.
    pub fn meaning<'o>(&mut self, op: &'o tdgen::model::Op, scope: &Scope) -> Outcome<Option<&'o tdgen::model::Body>> {
        'cases: for (guards, body) in &op.cases {
            for guard in guards {
                let truth = self.integer(guard, scope)?.is_true(&mut self.formula);
                match self.formula.value(truth) {
                    Some(0) => continue 'cases,
                    Some(_) => {}
                    None => {
                        return Err(Stop::Unsupported(format!("an immediate chooses the meaning of `{}`", op.name)));
                    }
                }
            }
            return Ok(Some(body));
        }
        Ok(op.meaning.as_deref())
    }

    pub fn int(&mut self, value: &Static) -> Outcome<Int> {
        match *value {
            Static::Int(int) => Ok(int),
            Static::Known(Datum::Int(value)) => Ok(Int::constant(&mut self.formula, value)),
            _ => Err(Stop::NoValue),
        }
    }

    pub fn list(&mut self, value: &Static) -> Outcome<Vec<Int>> {
        match value {
            Static::List(items) => Ok(items.clone()),
            Static::Known(Datum::List(items)) => {
                Ok(items.iter().map(|&it| Int::constant(&mut self.formula, it)).collect())
            }
            _ => Err(Stop::NoValue),
        }
    }

    fn known_int(&self, int: Int) -> Option<i128> {
        int.known().or_else(|| self.formula.value(int.bits).map(|bits| signed(self.formula.width(int.bits), bits)))
    }

    fn settled(&self, int: Int) -> Static {
        self.known_int(int).map_or(Static::Int(int), |value| Static::Known(Datum::Int(value)))
    }

    fn settled_list(&self, items: Vec<Int>) -> Static {
        items.iter().map(|&item| self.known_int(item)).collect::<Option<_>>().map_or(Static::List(items), Static::Known)
    }

    fn conditional(&mut self, [condition, yes, no]: &[Expr; 3], scope: &Scope) -> Outcome<Static> {
        let truth = self.integer(condition, scope)?.is_true(&mut self.formula);
        if let Some(known) = self.formula.value(truth) {
            return self.evaluate(if known == 1 { yes } else { no }, scope);
        }
        let untruth = self.formula.not(truth);
        match (self.branch(truth, yes, scope)?, self.branch(untruth, no, scope)?) {
            (None, None) => Err(Stop::NoValue),
            (Some(only), None) => self.require(truth).map(|()| only),
            (None, Some(only)) => self.require(untruth).map(|()| only),
            (Some(yes), Some(no)) if yes.is_int() && no.is_int() => {
                let (yes, no) = (self.int(&yes)?, self.int(&no)?);
                let chosen = Int::choose(&mut self.formula, truth, yes, no);
                Ok(self.settled(chosen))
            }
            _ => Err(Stop::NeedsValues),
        }
    }

    fn branch(&mut self, taken: Id, expr: &Expr, scope: &Scope) -> Outcome<Option<Static>> {
        let outer = self.path;
        self.path = self.formula.and(outer, taken);
        let value = self.evaluate(expr, scope);
        self.path = outer;
        if matches!(value, Err(Stop::NoValue)) { Ok(None) } else { value.map(Some) }
    }

    /// Needs an argument that is not known.
    fn builtin(&mut self, builtin: Builtin, arguments: &[Static]) -> Outcome<Static> {
        let result = match (builtin, arguments) {
            (Builtin::Equal | Builtin::NotEqual, [a, b]) => {
                let equal = self.are_equal(a, b)?;
                let truth = if builtin == Builtin::Equal { equal } else { self.formula.not(equal) };
                Int::unsigned(&mut self.formula, truth)
            }
            (Builtin::IsSplat, [constant]) => return Ok(Static::Known(constant.is_int().into())),
            (Builtin::Index, [list, at]) => self.element(list, at)?,
            (Builtin::Add, [a, b]) if a.is_list() => return Ok(Static::List([self.list(a)?, self.list(b)?].concat())),
            (_, [Static::List(items)]) => self.on_list(builtin, items)?,
            (_, &[Static::Int(a)]) => self.on_integer(builtin, a)?,
            (_, &[Static::Known(Datum::Type(ty)), Static::Int(a)]) => self.in_lane(builtin, ty, a)?,
            (_, [a, b]) => {
                let (a, b) = (self.int(a)?, self.int(b)?);
                self.on_two_integers(builtin, a, b)?
            }
            _ => return Err(Stop::NeedsValues),
        };
        Ok(self.settled(result))
    }

    pub fn are_equal(&mut self, a: &Static, b: &Static) -> Outcome<Id> {
        let (a, b) = match (a, b) {
            (Static::Known(a), Static::Known(b)) => return Ok(self.formula.truth(a == b)),
            _ if a.is_int() && b.is_int() => (vec![self.int(a)?], vec![self.int(b)?]),
            _ if a.is_list() && b.is_list() => (self.list(a)?, self.list(b)?),
            _ => return Ok(self.formula.truth(false)),
        };
        let mut truths = vec![self.formula.truth(a.len() == b.len())];
        truths.extend(a.into_iter().zip(b).map(|(a, b)| a.equals(&mut self.formula, b)));
        Ok(self.formula.all(truths))
    }

    fn element(&mut self, list: &Static, at: &Static) -> Outcome<Int> {
        let at = self.int(at)?;
        if list.is_int() {
            return self.confined(at, 0, u64::MAX.into()).and_then(|_| self.int(list));
        }
        let items = self.list(list)?;
        let at = self.confined(at, 0, items.len() as i128 - 1)?;
        let formula = &mut self.formula;
        Ok((at.low..at.high).fold(items[at.high as usize], |other, position| {
            let is_this = at.is(formula, position);
            Int::choose(formula, is_this, items[position as usize], other)
        }))
    }

    fn on_list(&mut self, builtin: Builtin, items: &[Int]) -> Outcome<Int> {
        let formula = &mut self.formula;
        let truths = items.iter().map(|item| item.is_true(formula)).collect_vec();
        let truth = match builtin {
            Builtin::Len => return Ok(Int::constant(formula, items.len() as i128)),
            Builtin::Sum => {
                let zero = Int::constant(formula, 0);
                return items.iter().try_fold(zero, |sum, &item| self.on_two_integers(Builtin::Add, sum, item));
            }
            Builtin::All => formula.all(truths),
            Builtin::Any => formula.any(truths),
            _ => return Err(Stop::NoValue),
        };
        Ok(Int::unsigned(formula, truth))
    }

    /// Any bound that is true of the lanes that are not poison, however weak: a rule may rely on no more.
    fn fact(&mut self, fact: Fact, value: &Value) -> Outcome<Int> {
        const MAX_BITS: u32 = 64;
        if !value.ty.is_int() || value.ty.bits() > MAX_BITS {
            return Err(Stop::NoValue);
        }
        let formula = &mut self.formula;
        let key = (fact, value.lanes[0].bits);
        let bits = *self.facts.entry(key).or_insert_with(|| formula.variable(value.ty.bits(), Role::Fact));
        for lane in &value.lanes {
            use crate::formula::Binary::{Slt, Ult};
            let broken = match fact {
                Fact::SignedLow => formula.binary(Slt, lane.bits, bits),
                Fact::SignedHigh => formula.binary(Slt, bits, lane.bits),
                Fact::UnsignedHigh => formula.binary(Ult, bits, lane.bits),
                Fact::KnownZeros => {
                    let shared = formula.and(bits, lane.bits);
                    Int::signed(formula, shared).is_true(formula)
                }
            };
            self.assumptions.push(formula.implies(broken, lane.poison));
        }
        let is_signed = matches!(fact, Fact::SignedLow | Fact::SignedHigh);
        Ok(if is_signed { Int::signed(formula, bits) } else { Int::unsigned(formula, bits) })
    }
}
