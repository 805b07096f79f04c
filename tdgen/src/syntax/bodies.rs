//! Reads what stands inside an item: signatures, the bodies of ops, blocks of terms, rows and steps.

use std::rc::Rc;

use super::ast::{self, Action, Block, Entry, EntryKind, Expr};
use super::{Pair, Parts, Reader, Rule};
use crate::diagnostics::Problem;

impl Reader<'_> {
    pub(super) fn signature(&mut self, pair: Pair) -> Option<ast::Signature> {
        let mut parts = Parts::of(pair);
        Some(ast::Signature {
            type_parameters: self.type_parameters(&mut parts)?,
            parameters: self.ports(parts.take(Rule::ports)?)?,
            results: self.optional(&mut parts, Rule::ports, Self::ports)?.unwrap_or_default(),
        })
    }

    pub(super) fn type_parameters(&mut self, parts: &mut Parts) -> Option<Vec<ast::TypeParameter>> {
        let Some(pair) = parts.take(Rule::type_parameters) else { return Some(Vec::new()) };
        self.each(pair, Rule::type_parameter, |reader, pair| {
            let mut parts = Parts::of(pair);
            Some(ast::TypeParameter {
                name: reader.word(parts.take(Rule::word)?),
                set: reader.expr(parts.take(Rule::angle_expr)?)?,
                default: reader.optional(&mut parts, Rule::angle_expr, Self::expr)?,
            })
        })
    }

    pub(super) fn ports(&mut self, pair: Pair) -> Option<ast::Ports> {
        let mut all = ast::Ports::default();
        for pair in pair.children() {
            match pair.rule() {
                Rule::port => all.ports.push(self.port(pair)?),
                Rule::tuple => {
                    let start = all.ports.len();
                    all.ports.extend(self.each(pair, Rule::port, Self::port)?);
                    all.tuples.push(start..all.ports.len());
                }
                Rule::ellipsis => all.variadic = Some(self.span(pair)),
                _ => {}
            }
        }
        Some(all)
    }

    fn port(&mut self, pair: Pair) -> Option<ast::Port> {
        let mut parts = Parts::of(pair);
        Some(ast::Port {
            name: self.word(parts.take(Rule::word)?),
            annotation: self.optional(&mut parts, Rule::annotation, Self::annotation)?,
            tied: parts.take(Rule::tie).map(|tie| self.word(tie)),
            early: parts.take(Rule::kw_early).is_some(),
        })
    }

    /// The entries of the next body among the parts, if there is one.
    pub(super) fn body(&mut self, parts: &mut Parts) -> Option<Vec<Entry>> {
        let mut entries = Vec::new();
        for pair in parts.take(Rule::body).into_iter().flat_map(Pair::children) {
            match pair.rule() {
                Rule::entry => entries.extend(self.entry(pair.children().next()?)),
                Rule::bad_entry => self.explain(pair, Rule::entry),
                _ => {}
            }
        }
        Some(entries)
    }

    fn entry(&mut self, pair: Pair) -> Option<Entry> {
        let rule = pair.rule();
        let parts = &mut Parts::of(pair);
        let span = self.span(*parts.0.first()?);
        let kind = match rule {
            Rule::means => EntryKind::Means(Rc::new(self.block(parts)?)),
            Rule::asm => EntryKind::Asm(self.expr(parts.take(Rule::expr)?)?),
            Rule::condition => EntryKind::Where(self.expr(parts.take(Rule::expr)?)?),
            Rule::commutative => {
                EntryKind::Commutative(self.word(parts.take(Rule::word)?), self.word(parts.take(Rule::word)?))
            }
            Rule::primitive => EntryKind::Primitive,
            Rule::field => EntryKind::Field(self.word(parts.take(Rule::word)?), self.expr(parts.take(Rule::expr)?)?),
            _ => self.nested(span, |reader| reader.conditional_entries(parts))?,
        };
        Some(Entry { kind, span })
    }

    fn conditional_entries(&mut self, parts: &mut Parts) -> Option<EntryKind> {
        let condition = self.expr(parts.take(Rule::expr)?)?;
        let then = self.body(parts)?;
        let otherwise = match self.optional(parts, Rule::if_entry, Self::entry)? {
            Some(entry) => vec![entry],
            None => self.body(parts)?,
        };
        Some(EntryKind::If { condition, then, otherwise })
    }

    /// The block or the lone term among the parts.
    fn block(&mut self, parts: &mut Parts) -> Option<Block> {
        let Some(block) = parts.take(Rule::block) else {
            let result = self.expr(parts.take(Rule::expr)?)?;
            return Some(Block { statements: Vec::new(), span: result.span, result: Some(result) });
        };
        let span = self.span(block);
        let closed = block.children().any(|pair| pair.rule() == Rule::last_semicolon);
        let mut statements = self.each(block, Rule::statement, |reader, pair| {
            let name = Parts::of(pair).take(Rule::word).map(|name| reader.word(name));
            Some((name, reader.inner_expr(pair)?))
        })?;
        let result = statements.pop_if(|(name, _)| name.is_none() && !closed).map(|(_, term)| term);
        Some(Block { statements, result, span })
    }

    /// `=> block when guard`
    pub(super) fn replacement(&mut self, pair: Pair) -> Option<(Block, Option<Expr>)> {
        let mut parts = Parts::of(pair);
        Some((self.block(&mut parts)?, self.optional(&mut parts, Rule::guard, Self::inner_expr)?))
    }

    pub(super) fn rows(&mut self, parts: &mut Parts) -> Vec<ast::Row> {
        let mut rows = Vec::new();
        for pair in parts.0.drain(..) {
            match pair.rule() {
                Rule::row => rows.extend(self.row(pair)),
                Rule::bad_row => self.explain(pair, Rule::row),
                _ => {}
            }
        }
        rows
    }

    fn row(&mut self, pair: Pair) -> Option<ast::Row> {
        let span = self.span(pair);
        let mut parts = Parts::of(pair);
        if let Some(replacement) = parts.take(Rule::replacement) {
            let (block, guard) = self.replacement(replacement)?;
            return Some(ast::Row { action: Action::Replace(block), guard, span });
        }
        let action = match (parts.take(Rule::kw_promote), parts.take(Rule::word)) {
            (Some(_), Some(extension)) => Action::Promote(self.word(extension)),
            (None, Some(name)) => Action::Named(self.word(name)),
            (_, None) => Action::Call(self.expr(parts.take(Rule::expr)?)?),
        };
        Some(ast::Row { action, guard: self.optional(&mut parts, Rule::guard, Self::inner_expr)?, span })
    }

    pub(super) fn sequence(&mut self, parts: &mut Parts) -> Option<ast::Sequence> {
        let name = self.name(parts)?;
        let signature = self.signature(parts.take(Rule::signature)?)?;
        let mut sequence = ast::Sequence { name, signature, guards: Vec::new(), steps: Vec::new() };
        for pair in parts.0.drain(..) {
            match (pair.rule(), Parts::of(pair).take(Rule::condition)) {
                (Rule::step, Some(condition)) => sequence.guards.extend(self.inner_expr(condition)),
                (Rule::step, None) => sequence.steps.extend(self.step(pair)),
                (Rule::bad_step, _) => self.explain(pair, Rule::step),
                _ => {}
            }
        }
        Some(sequence)
    }

    fn step(&mut self, pair: Pair) -> Option<ast::Step> {
        let mut parts = Parts::of(pair);
        let mut results = self.exprs(parts.take(Rule::exprs)?)?;
        if let Some(instruction) = self.optional(&mut parts, Rule::expr, Self::expr)? {
            return Some(ast::Step { results, instruction });
        }
        let instruction = results.pop()?;
        if !results.is_empty() {
            self.problems.push(Problem::new(instruction.span, "expected `=` and an instruction after these registers"));
            return None;
        }
        Some(ast::Step { results, instruction })
    }
}
