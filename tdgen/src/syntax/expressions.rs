//! Reads expressions, names and strings. Operator precedence is settled here.

use std::iter::Peekable;
use std::rc::Rc;

use super::ast::{Annotation, Binary, Binder, Expr, ExprKind, Path, Piece, Template, Unary};
use super::{Pair, Parts, Reader, Rule};
use crate::diagnostics::{Problem, Span};
use crate::model::Builtin;

/// The most operators and operands in a row, outside brackets.
const MAX_CHAIN: usize = 400;

/// How tightly an operator holds its operands.
fn strength(operator: Rule) -> u8 {
    match operator {
        Rule::conditional => 1,
        Rule::logical_or => 2,
        Rule::logical_and => 3,
        Rule::comparison | Rule::greater | Rule::membership => 4,
        Rule::range => 5,
        Rule::bit_or => 6,
        Rule::bit_xor => 7,
        Rule::bit_and => 8,
        Rule::shift => 9,
        Rule::sum => 10,
        Rule::product => 11,
        Rule::unary => 12,
        _ => 13,
    }
}

fn node(kind: ExprKind, span: Span) -> Option<Expr> {
    Some(Expr { kind: Rc::new(kind), span })
}

impl Reader<'_> {
    pub(super) fn expr(&mut self, pair: Pair) -> Option<Expr> {
        let span = self.span(pair);
        let pairs = pair.children();
        if pairs.clone().nth(MAX_CHAIN).is_some() {
            let message = format!("this expression has more than {MAX_CHAIN} operators and operands in a row");
            self.problems.push(Problem::new(span, message));
            return None;
        }
        self.nested(span, |reader| reader.held_tighter(&mut pairs.peekable(), 0))
    }

    /// An operand, with the operators after it that are stronger than `weakest`.
    fn held_tighter<'p>(&mut self, pairs: &mut Peekable<impl Iterator<Item = Pair<'p>>>, weakest: u8) -> Option<Expr> {
        let first = pairs.next()?;
        let mut left = match first.rule() {
            rule @ (Rule::unary | Rule::conditional) => {
                let operand = self.held_tighter(pairs, strength(rule))?;
                self.prefix(first, operand)?
            }
            _ => self.primary(first)?,
        };
        while let Some(operator) = pairs.next_if(|operator| strength(operator.rule()) > weakest) {
            left = match operator.rule() {
                Rule::call | Rule::index => self.postfix(left, operator)?,
                rule => infix(left, operator.text(), self.held_tighter(pairs, strength(rule))?)?,
            };
        }
        Some(left)
    }

    pub(super) fn exprs(&mut self, pair: Pair) -> Option<Vec<Expr>> {
        self.each(pair, Rule::expr, Self::expr)
    }

    fn primary(&mut self, pair: Pair) -> Option<Expr> {
        let span = self.span(pair);
        let kind = match pair.rule() {
            Rule::plain_name => {
                let name = Template { pieces: vec![Piece::Text(pair.text().into())], span };
                ExprKind::Path(Path { dialect: None, name, span })
            }
            Rule::float => ExprKind::Float(pair.text().into()),
            Rule::integer => ExprKind::Int(self.integer(pair.text(), span)?),
            Rule::string => ExprKind::Text(self.template(pair)?),
            Rule::path => ExprKind::Path(self.path(pair)?),
            Rule::group => match <[Expr; 1]>::try_from(self.each(pair, Rule::argument, Self::argument)?) {
                Ok([only]) => return Some(Expr { span, ..only }),
                Err(items) => ExprKind::Tuple(items),
            },
            _ => self.list(pair)?,
        };
        node(kind, span)
    }

    fn integer(&mut self, text: &str, span: Span) -> Option<i128> {
        let digits = text.replace('_', "");
        let (radix, digits) = match digits.split_at_checked(2) {
            Some(("0x", digits)) => (16, digits),
            Some(("0b", digits)) => (2, digits),
            _ => (10, digits.as_str()),
        };
        let report = |error: &std::num::ParseIntError| {
            let overflows = *error.kind() == std::num::IntErrorKind::PosOverflow;
            let message =
                if overflows { "this number does not fit in 128 signed bits" } else { "this is not a number" };
            self.problems.push(Problem::new(span, message));
        };
        i128::from_str_radix(digits, radix).inspect_err(report).ok()
    }

    fn list(&mut self, pair: Pair) -> Option<ExprKind> {
        let mut parts = Parts::of(pair);
        let Some(comprehension) = parts.take(Rule::comprehension) else {
            return parts.all(Rule::expr).map(|item| self.expr(item)).collect::<Option<_>>().map(ExprKind::List);
        };
        let item = self.expr(parts.take(Rule::expr)?)?;
        let mut parts = Parts::of(comprehension);
        Some(ExprKind::For { item, binder: self.binder(&mut parts)?, source: self.expr(parts.take(Rule::expr)?)? })
    }

    pub(super) fn binder(&mut self, parts: &mut Parts) -> Option<Binder> {
        Some(match parts.take(Rule::words) {
            Some(words) => Binder::Tuple(self.words(words)),
            None => Binder::One(self.word(parts.take(Rule::word)?)),
        })
    }

    fn prefix(&mut self, operator: Pair, operand: Expr) -> Option<Expr> {
        let span = self.span(operator).to(operand.span);
        let kind = match operator.text() {
            "-" => ExprKind::Unary(Unary::Negate, operand),
            "~" => ExprKind::Unary(Unary::Complement, operand),
            "!" => ExprKind::Unary(Unary::Not, operand),
            _ => {
                let [condition, then] = self.exprs(operator)?.try_into().ok()?;
                ExprKind::If([condition, then, operand])
            }
        };
        node(kind, span)
    }

    fn postfix(&mut self, operand: Expr, operator: Pair) -> Option<Expr> {
        let span = operand.span.to(self.span(operator));
        let mut parts = Parts::of(operator);
        if let Some(index) = parts.take(Rule::expr) {
            return node(ExprKind::Binary(Binary::Builtin(Builtin::Index), operand, self.expr(index)?), span);
        }
        let ty = self.optional(&mut parts, Rule::type_argument, Self::inner_expr)?;
        let arguments = parts.all(Rule::argument).map(|argument| self.argument(argument)).collect::<Option<_>>()?;
        node(ExprKind::Call { callee: operand, ty, arguments }, span)
    }

    /// The one expression inside a pair.
    pub(super) fn inner_expr(&mut self, pair: Pair) -> Option<Expr> {
        self.expr(pair.children().find(|pair| matches!(pair.rule(), Rule::expr | Rule::angle_expr))?)
    }

    fn argument(&mut self, pair: Pair) -> Option<Expr> {
        let span = self.span(pair);
        let mut parts = Parts::of(pair);
        let value = self.expr(parts.take(Rule::expr)?)?;
        match self.optional(&mut parts, Rule::annotation, Self::annotation)? {
            Some(annotation) => node(ExprKind::Annotated(value, annotation), span),
            None => Some(value),
        }
    }

    pub(super) fn annotation(&mut self, pair: Pair) -> Option<Annotation> {
        let inner = pair.children().next()?;
        match inner.rule() {
            Rule::bounded => self.inner_expr(inner).map(Annotation::Bounded),
            Rule::region => {
                let (span, parts) = (self.span(inner), &mut Parts::of(inner));
                let arguments = self.optional(parts, Rule::exprs, Self::exprs)?.unwrap_or_default();
                Some(Annotation::Region { arguments, result: self.optional(parts, Rule::expr, Self::expr)?, span })
            }
            _ => self.expr(inner).map(Annotation::Plain),
        }
    }

    pub(super) fn path(&mut self, pair: Pair) -> Option<Path> {
        let span = self.span(pair);
        let mut names = self.each(pair, Rule::name, Self::template)?;
        Some(Path { name: names.pop()?, dialect: names.pop(), span })
    }

    pub(super) fn template(&mut self, pair: Pair) -> Option<Template> {
        let span = self.span(pair);
        let mut pieces = Vec::new();
        for piece in pair.children() {
            pieces.push(match (piece.rule(), piece.text()) {
                (Rule::hole, _) => Piece::Hole(self.inner_expr(piece)?),
                (Rule::close_quote, _) => break,
                (Rule::escape, "\\n") => Piece::Text("\n".into()),
                (Rule::escape, "\\t") => Piece::Text("\t".into()),
                (Rule::escape, escape) => Piece::Text(escape[1..].into()),
                (_, text) => Piece::Text(text.into()),
            });
        }
        Some(Template { pieces, span })
    }
}

fn infix(left: Expr, operator: &str, right: Expr) -> Option<Expr> {
    let operator = match operator {
        "&&" => Binary::And,
        "||" => Binary::Or,
        "in" => Binary::In,
        "..=" => Binary::InclusiveRange,
        _ => Binary::Builtin(operator.parse().ok()?),
    };
    let span = left.span.to(right.span);
    node(ExprKind::Binary(operator, left, right), span)
}
