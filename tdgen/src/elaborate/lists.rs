//! Lists of anything: joining, indexing, ranges of registers, and comprehensions.

use std::rc::Rc;

use super::Elaborator;
use super::operators::Argument;
use super::scope::Env;
use super::value::{Kind, Value, int};
use crate::diagnostics::{Outcome, Place, Span, counted};
use crate::model::{Builtin, Datum, Expr, RegisterId};
use crate::syntax::ast::{self, Binder};

impl Elaborator<'_> {
    /// `None` if a side's elements are not known yet. A register stands for the list of itself.
    pub(super) fn joined(&mut self, left: &Value, right: &Value, place: &Place) -> Outcome<Option<Value>> {
        let mut elements = |value: &Value| match value {
            Value::Register(_) => Ok(Some(Rc::from([value.clone()]))),
            _ => self.known_elements(value, place),
        };
        let sides = elements(left)?.zip(elements(right)?);
        Ok(sides.map(|(left, right)| Value::List(left.iter().chain(right.iter()).cloned().collect())))
    }

    /// `+` binds tighter than `..`, so in `x0..=x7 + v0..=v7` a side is a list: the range runs between their near ends.
    pub(super) fn register_range(&mut self, left: &Argument, right: &Argument, inclusive: bool) -> Outcome<Value> {
        let (mut before, after) = (self.registers_of(&left.0, &left.1)?, self.registers_of(&right.0, &right.1)?);
        let (Some(first), Some((&last, after))) = (before.pop(), after.split_first()) else {
            return Err(left.1.error("a range needs a register at each end"));
        };
        let registers = &self.description.registers;
        if registers[first].class != registers[last].class || first > last {
            let (first, last) = (&registers[first].name, &registers[last].name);
            return Err(right.1.error(format!("`{last}` does not follow `{first}` in one register class")));
        }
        let between = (first.as_u32()..last.as_u32() + u32::from(inclusive)).map(RegisterId::from_u32);
        Ok(Value::List(before.into_iter().chain(between).chain(after.iter().copied()).map(Value::Register).collect()))
    }

    pub(super) fn element(
        &mut self,
        items: &[Value],
        (index, index_place): &Argument,
        place: &Place,
    ) -> Outcome<Value> {
        let index = self.static_of(index, Kind::Int, index_place)?;
        if let Expr::Literal(Datum::Int(at)) = index {
            let item = usize::try_from(at).ok().and_then(|at| items.get(at)).cloned();
            let length = counted(items.len(), "element");
            return item.ok_or_else(|| index_place.error(format!("there is no element {at} in a list of {length}")));
        }
        if items.iter().all(|item| matches!(item, Value::Static(_, Kind::Int))) {
            let list = self.static_of(&Value::List(items.into()), Kind::List, place)?;
            return self.folded(Expr::Builtin(Builtin::Index, vec![list, index]), Kind::Int, place);
        }
        // A list holds only integers once elaborated, so others become a chain of tests that ends without a value.
        let mut chain = Expr::Builtin(Builtin::Index, vec![Expr::List(Vec::new()), int(0)]);
        let mut kind = Kind::Unknown;
        for (at, item) in items.iter().enumerate().rev() {
            let (item, item_kind) = self.static_with_kind(item, kind, place)?;
            let here = Expr::Builtin(Builtin::Equal, vec![index.clone(), int(at as i128)]);
            (chain, kind) = (self.fold(Expr::If(Box::new([here, item, chain])), place)?, item_kind);
        }
        Ok(Value::Static(chain, kind))
    }

    pub(super) fn bind_loop(&self, env: &mut Env, binder: &Binder, element: &Value, source: Span) -> Outcome<()> {
        match (binder, element) {
            (Binder::One(name), _) => env.declare(name, element.clone()),
            (Binder::Tuple(names), Value::Tuple(parts)) if names.len() == parts.len() => {
                names.iter().zip(parts.iter()).for_each(|(name, part)| env.declare(name, part.clone()));
            }
            (Binder::Tuple(names), _) => {
                let found = match element {
                    Value::Tuple(parts) => format!("one of {}", parts.len()),
                    _ => self.describe(element).to_owned(),
                };
                return Err(env
                    .error(source, format!("expected tuples of {}, found {found}", counted(names.len(), "part")))
                    .help("give each element one value for each name of the loop"));
            }
        }
        Ok(())
    }

    pub(super) fn comprehension(
        &mut self,
        env: &Env,
        item: &ast::Expr,
        binder: &Binder,
        source: &ast::Expr,
        span: Span,
    ) -> Outcome<Value> {
        let (list, list_place) = self.argument(env, source)?;
        if let Some(elements) = self.known_elements(&list, &list_place)? {
            let mut items = Vec::new();
            for element in elements.iter() {
                let mut env = env.clone();
                self.bind_loop(&mut env, binder, element, source.span)?;
                items.push(self.evaluate(&env, item)?);
                if self.is_term(&items[0]) && lane_count(&list).is_some() {
                    return self.symbolic_comprehension(&env, item, binder, &(list, list_place), span);
                }
            }
            return Ok(Value::List(items.into()));
        }
        self.symbolic_comprehension(env, item, binder, &(list, list_place), span)
    }

    fn symbolic_comprehension(
        &mut self,
        env: &Env,
        item: &ast::Expr,
        binder: &Binder,
        (list, list_place): &Argument,
        span: Span,
    ) -> Outcome<Value> {
        let source = Box::new(self.static_of(list, Kind::List, list_place)?);
        let Binder::One(name) = binder else {
            return Err(list_place.error("expected a list of tuples, found integers"));
        };
        let variable = self.unit.new_static(&name.text, Kind::Int, name.span);
        let mut inner = env.clone();
        inner.declare(name, self.unit.static_value(variable));
        let (value, item_place) = self.argument(&inner, item)?;
        if !self.is_term(&value) {
            let item = Box::new(self.static_of(&value, Kind::Int, &item_place)?);
            return self.folded(Expr::For { variable, source, item }, Kind::List, &env.place(span));
        }
        let wrong_source = || list_place.error("the lanes of a vector are counted from 0, as in `0..lanes(T)`");
        let count = lane_count(list).ok_or_else(wrong_source)?;
        let lane = self.operand(&value, &env.blame(item.span))?;
        Ok(self.lanes_term(variable, lane, count, env.blame(span)))
    }
}

/// `n`, if the list is `0..n`.
fn lane_count(list: &Value) -> Option<Expr> {
    match list {
        Value::Static(Expr::Builtin(Builtin::Range, bounds), _) if bounds[0] == int(0) => Some(bounds[1].clone()),
        Value::Static(Expr::Literal(Datum::List(items)), _) if items.iter().copied().eq(0..items.len() as i128) => {
            Some(int(items.len() as i128))
        }
        _ => None,
    }
}
