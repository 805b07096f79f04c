//! Evaluates an expression as far as it can be: to a known value, a static expression, or a term.

use std::rc::Rc;

use itertools::Itertools;

use super::scope::Env;
use super::value::{Kind, Value};
use super::{Elaborator, advice};
use crate::diagnostics::{Outcome, Place, Problem};
use crate::model::{Datum, Expr};
use crate::syntax::ast::{self, ExprKind, Piece, Template, Word};

/// Of expressions inside expressions, through the fragments that they use.
const MAX_DEPTH: usize = 1000;

impl Elaborator<'_> {
    pub(super) fn evaluate(&mut self, env: &Env, expr: &ast::Expr) -> Outcome<Value> {
        self.spend(1, || env.place(expr.span))?;
        if self.depth >= MAX_DEPTH {
            return Err(env.error(expr.span, format!("this expression is more than {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        let value = self.evaluate_kind(env, expr);
        self.depth -= 1;
        value.and_then(|value| if matches!(value, Value::Faulty) { Err(Problem::SILENT) } else { Ok(value) })
    }

    fn evaluate_kind(&mut self, env: &Env, expr: &ast::Expr) -> Outcome<Value> {
        let place = || env.place(expr.span);
        match &*expr.kind {
            ExprKind::Int(value) => Ok(Value::int(*value)),
            ExprKind::Float(text) => Ok(Value::Float(text.clone())),
            ExprKind::Text(template) => self.text(env, template),
            ExprKind::Path(path) => {
                let value = self.resolve_path(env, path).and_then(|name| self.look_up(env, &name))?;
                self.sight(env, path, &value);
                self.refuse_namesake(env, path, &value)?;
                Ok(value)
            }
            ExprKind::Unary(operator, operand) => self
                .unary(env, *operator, operand, &place())
                .map_err(|it| advice::on_bang(it, *operator, operand, &place())),
            ExprKind::Binary(operator, left, right) => self.binary(env, *operator, [left, right], &place()),
            ExprKind::If(parts) => self.conditional(env, parts, &place()),
            ExprKind::List(items) => items.iter().map(|item| self.evaluate(env, item)).try_collect().map(Value::List),
            ExprKind::Tuple(items) => items.iter().map(|item| self.evaluate(env, item)).try_collect().map(Value::Tuple),
            ExprKind::For { item, binder, source } => self.comprehension(env, item, binder, source, expr.span),
            ExprKind::Call { callee, ty, arguments } => self.call(env, callee, ty.as_ref(), arguments, expr.span),
            ExprKind::Annotated(value, annotation) => self.annotated(env, value, annotation),
        }
    }

    pub(super) fn known_condition(&mut self, env: &Env, condition: &ast::Expr) -> Outcome<bool> {
        let value = self.evaluate(env, condition)?;
        self.known_bool(&value, &env.place(condition.span))
    }

    fn conditional(
        &mut self,
        env: &Env,
        [condition, then, otherwise]: &[ast::Expr; 3],
        place: &Place,
    ) -> Outcome<Value> {
        let condition = match self.static_expr(env, condition, Kind::Int)? {
            Expr::Literal(truth) => return self.evaluate(env, if truth == Datum::Int(0) { otherwise } else { then }),
            condition => condition,
        };
        let first = self.evaluate(env, then)?;
        if self.is_term(&first) {
            let problem = place.error("a choice between terms needs a condition that is known now");
            return Err(problem.help("use `select`, or one definition for each case"));
        }
        let (then, kind) = self.static_with_kind(&first, Kind::Unknown, &env.place(then.span))?;
        // A constant is an integer or a list, so the two may be mixed.
        let is_constant = matches!(kind, Kind::Int | Kind::List);
        let second = self.evaluate(env, otherwise)?;
        let wanted = if is_constant && !matches!(second, Value::Static(_, Kind::Text | Kind::Type)) {
            Kind::Unknown
        } else {
            kind
        };
        let (otherwise, other_kind) = self.static_with_kind(&second, wanted, &env.place(otherwise.span))?;
        let kind = if kind == other_kind { kind } else { Kind::Unknown };
        self.folded(Expr::If(Box::new([condition, then, otherwise])), kind, place)
    }

    pub(super) fn text(&mut self, env: &Env, template: &Template) -> Outcome<Value> {
        let mut pieces = Vec::new();
        for piece in &template.pieces {
            match piece {
                Piece::Text(text) => push_piece(&mut pieces, Expr::Literal(Datum::Text((**text).into()))),
                Piece::Hole(expr) => {
                    let outside = env.in_pattern.then(|| Env { in_pattern: false, ..env.clone() });
                    let value = self.evaluate(outside.as_ref().unwrap_or(env), expr)?;
                    let place = env.place(expr.span);
                    let piece = match self.name_of(&value) {
                        Some(name) => Expr::Literal(Datum::Text(name.into())),
                        None => self.static_of(&value, Kind::Unknown, &place)?,
                    };
                    // The whole is folded below, so a piece that would stay as it is need not be now.
                    let stays = matches!(piece, Expr::Variable(_) | Expr::Literal(Datum::Text(_)));
                    push_piece(&mut pieces, if stays { piece } else { self.fold(Expr::Text(vec![piece]), &place)? });
                }
            }
        }
        self.folded(Expr::Text(pieces), Kind::Text, &env.place(template.span))
    }

    pub(super) fn known_string(&mut self, env: &Env, template: &Template) -> Outcome<String> {
        let value = self.text(env, template)?;
        self.known_text(&value, &env.place(template.span))
    }

    /// A name with its holes filled.
    pub(super) fn identifier(&mut self, env: &Env, template: &Template) -> Outcome<Word> {
        if let Some(text) = template.plain() {
            return Ok(Word { text: text.clone(), span: template.span });
        }
        let text: Rc<str> = self.known_string(env, template)?.into();
        if text.is_empty() || !text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            let problem = env.error(template.span, format!("{text:?} cannot be a name"));
            return Err(problem.note("a name is made of letters, digits and `_`"));
        }
        Ok(Word { text, span: template.span })
    }
}

/// Keeps a string flat, with known neighbours joined.
fn push_piece(pieces: &mut Vec<Expr>, piece: Expr) {
    match (pieces.last_mut(), piece) {
        (_, Expr::Text(inner)) => inner.into_iter().for_each(|piece| push_piece(pieces, piece)),
        (Some(Expr::Literal(Datum::Text(last))), Expr::Literal(Datum::Text(next))) if last.len() < 1024 => {
            *last = [&**last, &*next].concat().into();
        }
        (_, piece) => pieces.push(piece),
    }
}
