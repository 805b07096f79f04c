//! The operators. On integers, types and strings they become static expressions; on sets, registers and lists of
//! other things they are worked out now.

use std::rc::Rc;

use super::fold::{both, kinds, one_of};
use super::scope::Env;
use super::value::{Kind, Set, Value, int};
use super::{Elaborator, advice};
use crate::diagnostics::{Outcome, Place};
use crate::model::{Builtin, Datum, Expr};
use crate::syntax::ast::{self, Binary, ExprKind, Unary};

/// A value, with where it was written.
pub type Argument = (Value, Place);

impl Elaborator<'_> {
    pub(super) fn argument(&mut self, env: &Env, expr: &ast::Expr) -> Outcome<Argument> {
        Ok((self.evaluate(env, expr)?, env.place(expr.span)))
    }

    pub(super) fn unary(&mut self, env: &Env, operator: Unary, operand: &ast::Expr, place: &Place) -> Outcome<Value> {
        let (value, operand_place) = self.argument(env, operand)?;
        if let (Unary::Negate, Value::Float(text)) = (operator, &value) {
            return Ok(Value::Float(text.strip_prefix('-').map_or_else(|| format!("-{text}").into(), Rc::from)));
        }
        let operand = self.static_of(&value, Kind::Int, &operand_place)?;
        let expr = match operator {
            Unary::Negate => Expr::Builtin(Builtin::Subtract, vec![int(0), operand]),
            Unary::Complement => Expr::Builtin(Builtin::Xor, vec![operand, int(-1)]),
            Unary::Not => Expr::Builtin(Builtin::Equal, vec![operand, int(0)]),
        };
        self.folded(expr, Kind::Int, place)
    }

    pub(super) fn binary(
        &mut self,
        env: &Env,
        operator: Binary,
        sides: [&ast::Expr; 2],
        place: &Place,
    ) -> Outcome<Value> {
        let builtin = match operator {
            Binary::And | Binary::Or => return self.logical(env, operator == Binary::And, sides, place),
            Binary::In => return self.membership(env, sides, place),
            Binary::InclusiveRange => Builtin::Range,
            Binary::Builtin(builtin) => builtin,
        };
        let (left, mut right) = (self.argument(env, sides[0])?, self.argument(env, sides[1])?);
        let is_set = |value: &Value| matches!(value, Value::Set(_) | Value::TypeDef(_) | Value::Static(_, Kind::Type));
        let is_list = |value: &Value| matches!(value, Value::List(_) | Value::Register(_));
        match builtin {
            Builtin::Or if is_set(&left.0) || is_set(&right.0) => {
                let members = Value::List(Rc::new([left.0, right.0]));
                return Ok(Value::Set(Rc::new(self.set_of(&members, place)?)));
            }
            Builtin::Range if is_list(&left.0) => {
                return self.register_range(&left, &right, operator == Binary::InclusiveRange);
            }
            Builtin::Add if is_list(&left.0) || is_list(&right.0) => {
                if let Some(joined) = self.joined(&left.0, &right.0, place)? {
                    return Ok(joined);
                }
            }
            Builtin::Index => {
                if let Value::List(items) | Value::Tuple(items) = &left.0 {
                    return self.element(items, &right, place);
                }
            }
            Builtin::Equal | Builtin::NotEqual => {
                if let Some(equal) = same_definition(&left.0, &right.0) {
                    return Ok(Value::known((equal == (builtin == Builtin::Equal)).into()));
                }
            }
            Builtin::Range if operator == Binary::InclusiveRange => {
                right.0 = self.builtin(Builtin::Add, &[right.clone(), (Value::int(1), place.clone())], place)?;
            }
            _ => {}
        }
        let on_values = self.unit.allows_terms && [&left, &right].iter().any(|side| self.is_term(&side.0));
        let result = self.builtin(builtin, &[left, right], place);
        result.map_err(|problem| if on_values { advice::on_operator(problem, builtin) } else { problem })
    }

    pub(super) fn builtin(&mut self, builtin: Builtin, arguments: &[Argument], place: &Place) -> Outcome<Value> {
        let (parameters, mut result) = kinds(builtin);
        let mut exprs = Vec::new();
        let mut shared = Kind::Unknown;
        let sides_agree = matches!(builtin, Builtin::Add | Builtin::Equal | Builtin::NotEqual);
        for ((value, place), &wanted) in arguments.iter().zip(parameters) {
            let (expr, kind) = self.static_with_kind(value, if sides_agree { shared } else { wanted }, place)?;
            let is_numeric = matches!(kind, Kind::Int | Kind::List | Kind::Unknown);
            match builtin {
                Builtin::Add if matches!(kind, Kind::Type | Kind::Register) => {
                    return Err(self.expected("an integer, a list or a string", value, place));
                }
                Builtin::Index | Builtin::IsSplat if !is_numeric => return Err(self.expected("a list", value, place)),
                _ => exprs.push(expr),
            }
            shared = if kind == Kind::Unknown { shared } else { kind };
        }
        if builtin == Builtin::Add {
            result = shared;
        }
        self.folded(Expr::Builtin(builtin, exprs), result, place)
    }

    fn logical(&mut self, env: &Env, is_and: bool, [left, right]: [&ast::Expr; 2], place: &Place) -> Outcome<Value> {
        let left = self.static_expr(env, left, Kind::Int)?;
        if matches!(&left, Expr::Literal(truth) if (*truth == Datum::Int(0)) == is_and) {
            return Ok(Value::known((!is_and).into()));
        }
        let right = self.static_expr(env, right, Kind::Int)?;
        let expr = match left {
            Expr::Literal(_) => right,
            _ if is_and => both(left, right),
            _ => one_of(left, right),
        };
        self.folded(expr, Kind::Int, place)
    }

    /// The inclusive bounds, if the expression is written as a range.
    pub(super) fn range_bounds(&mut self, env: &Env, range: &ast::Expr) -> Outcome<Option<(Expr, Expr)>> {
        let ExprKind::Binary(operator @ (Binary::InclusiveRange | Binary::Builtin(Builtin::Range)), low, high) =
            &*range.kind
        else {
            return Ok(None);
        };
        let (low, mut high) = (self.static_expr(env, low, Kind::Int)?, self.static_expr(env, high, Kind::Int)?);
        if *operator != Binary::InclusiveRange {
            high = self.fold(Expr::Builtin(Builtin::Subtract, vec![high, int(1)]), &env.place(range.span))?;
        }
        Ok(Some((low, high)))
    }

    fn membership(&mut self, env: &Env, [member, collection]: [&ast::Expr; 2], place: &Place) -> Outcome<Value> {
        let member = self.argument(env, member)?;
        if let Some((low, high)) = self.range_bounds(env, collection)? {
            let member = self.static_of(&member.0, Kind::Int, &member.1)?;
            let above = self.fold(Expr::Builtin(Builtin::GreaterOrEqual, vec![member.clone(), low]), place)?;
            let below = self.fold(Expr::Builtin(Builtin::LessOrEqual, vec![member, high]), place)?;
            return self.folded(both(above, below), Kind::Int, place);
        }
        let (collection, collection_place) = self.argument(env, collection)?;
        let test = match &collection {
            Value::List(items) => {
                let mut test = int(0);
                for item in items.iter().rev() {
                    let equal = match same_definition(&member.0, item) {
                        Some(equal) => Value::known(equal.into()),
                        None => {
                            self.builtin(Builtin::Equal, &[member.clone(), (item.clone(), place.clone())], place)?
                        }
                    };
                    let equal = self.static_of(&equal, Kind::Int, place)?;
                    test = self.fold(one_of(equal, test), place)?;
                }
                test
            }
            Value::Static(list, Kind::List | Kind::Unknown) => {
                let member = self.static_of(&member.0, Kind::Int, &member.1)?;
                if let (Expr::Literal(Datum::List(items)), Expr::Literal(Datum::Int(member))) = (list, &member) {
                    return Ok(Value::known(items.contains(member).into()));
                }
                let variable = self.unit.new_static(&"element".into(), Kind::Int, place.span);
                let item = Box::new(Expr::Builtin(Builtin::Equal, vec![Expr::Variable(variable), member]));
                Expr::Builtin(Builtin::Any, vec![Expr::For { variable, source: Box::new(list.clone()), item }])
            }
            _ => {
                let set = self.set_of(&collection, &collection_place)?;
                let ty = self.static_of(&member.0, Kind::Type, &member.1)?;
                self.in_set(ty, set, place)?
            }
        };
        self.folded(test, Kind::Int, place)
    }

    pub(super) fn in_set(&mut self, ty: Expr, set: Set, place: &Place) -> Outcome<Expr> {
        let mut test = self.fold(Expr::In(Box::new(ty.clone()), set.families), place)?;
        for member in set.dependent {
            test = self.fold(one_of(test, Expr::Builtin(Builtin::Equal, vec![ty.clone(), member])), place)?;
        }
        Ok(test)
    }
}

/// Whether two named things are one, if both are such things.
fn same_definition(left: &Value, right: &Value) -> Option<bool> {
    Some(match (left, right) {
        (Value::Op(left), Value::Op(right)) => left == right,
        (Value::Fragment(left), Value::Fragment(right)) => Rc::ptr_eq(left, right),
        (Value::Op(_), Value::Fragment(_)) | (Value::Fragment(_), Value::Op(_)) => false,
        (Value::Feature(left), Value::Feature(right)) => left == right,
        (Value::Register(left), Value::Register(right)) => left == right,
        (Value::Set(left), Value::Set(right)) => left.families == right.families && left.dependent == right.dependent,
        _ => return None,
    })
}
