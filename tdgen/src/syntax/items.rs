//! Reads the items of a file or block, each with the `///` lines above it.

use std::rc::Rc;

use itertools::Itertools;

use super::ast::{self, Item, ItemKind};
use super::{Pair, Parts, Reader, Rule};
use crate::diagnostics::Problem;
use crate::model::RuleKind;

impl Reader<'_> {
    pub(super) fn items(&mut self, pair: Pair) -> Vec<Item> {
        let mut items = Vec::new();
        for pair in pair.children() {
            match pair.rule() {
                Rule::item => items.extend(pair.children().next().and_then(|pair| self.item(pair))),
                Rule::bad_item => self.explain(pair, Rule::item),
                // After another error it is most likely what recovery left over.
                Rule::stray_brace if self.problems.is_empty() => {
                    self.problems.push(Problem::new(self.span(pair), "this `}` closes nothing").help("remove it"));
                }
                _ => {}
            }
        }
        items
    }

    fn item(&mut self, pair: Pair) -> Option<Item> {
        let rule = pair.rule();
        let parts = Parts::of(pair);
        let span = self.span(*parts.0.first()?);
        let kind = self.nested(span, |reader| reader.item_kind(rule, parts))?;
        Some(Item { kind, doc: doc_above(&self.text[..span.range().start]), span })
    }

    fn item_kind(&mut self, rule: Rule, mut parts: Parts) -> Option<ItemKind> {
        let parts = &mut parts;
        Some(match rule {
            Rule::dialect => ItemKind::Dialect(self.word(parts.take(Rule::word)?)),
            Rule::import => match parts.take(Rule::word) {
                Some(name) => ItemKind::ImportShipped(self.word(name)),
                None => ItemKind::ImportFile(self.template(parts.take(Rule::string)?)?),
            },
            Rule::include => match parts.take(Rule::word) {
                Some(name) => ItemKind::IncludeShipped(self.word(name)),
                None => ItemKind::Include(self.template(parts.take(Rule::string)?)?),
            },
            Rule::let_item => match parts.take(Rule::items) {
                Some(items) => {
                    let assignments = std::iter::from_fn(|| parts.take(Rule::assignment));
                    let assignments = assignments.map(|pair| self.assignment(pair)).collect::<Option<_>>()?;
                    ItemKind::LetIn(assignments, self.items(items))
                }
                None => ItemKind::Let(self.assignment(parts.take(Rule::assignment)?)?),
            },
            Rule::typeset => ItemKind::Typeset(self.assignment(parts.take(Rule::assignment)?)?),
            Rule::function => ItemKind::Function(self.function(parts)?),
            Rule::fragment => ItemKind::Fragment(Rc::new(self.function(parts)?)),
            Rule::feature => ItemKind::Feature(self.name(parts)?),
            Rule::type_def => ItemKind::Type {
                name: self.name(parts)?,
                parameters: self.optional(parts, Rule::ports, Self::ports)?.unwrap_or_default(),
                represents: self.expr(parts.take(Rule::expr)?)?,
            },
            Rule::attribute => ItemKind::Attribute {
                name: self.name(parts)?,
                cases: std::iter::from_fn(|| parts.take(Rule::word)).map(|case| self.word(case)).collect(),
            },
            Rule::class => ItemKind::Class(Rc::new(ast::Class {
                name: self.word(parts.take(Rule::word)?),
                parameters: self.template_parameters(parts)?,
                parents: self.parents(parts)?,
                body: self.body(parts)?,
            })),
            Rule::multiclass => ItemKind::Multiclass(Rc::new(ast::Multiclass {
                name: self.word(parts.take(Rule::word)?),
                parameters: self.template_parameters(parts)?,
                items: self.items(parts.take(Rule::items)?),
            })),
            Rule::defm => ItemKind::Defm {
                prefix: self.optional(parts, Rule::name, Self::template)?,
                parents: self.parents(parts)?,
            },
            Rule::foreach => ItemKind::Foreach {
                binder: self.binder(parts)?,
                source: self.expr(parts.take(Rule::expr)?)?,
                items: self.items(parts.take(Rule::items)?),
            },
            Rule::if_item => self.conditional_items(parts)?,
            Rule::def => ItemKind::Def(ast::Def {
                name: self.name(parts)?,
                signature: self.signature(parts.take(Rule::signature)?)?,
                parents: self.parents(parts)?,
                body: self.body(parts)?,
            }),
            Rule::rewrite => ItemKind::Rule(self.rule(parts)?),
            Rule::legalize => ItemKind::Legalize { ops: self.exprs(parts.take(Rule::exprs)?)?, rows: self.rows(parts) },
            Rule::bind => ItemKind::Bind(self.bind(parts)?),
            Rule::registers => {
                ItemKind::Registers { members: self.exprs(parts.take(Rule::exprs)?)?, record: self.record(parts)? }
            }
            Rule::source => {
                ItemKind::Source { members: self.exprs(parts.take(Rule::exprs)?)?, record: self.record(parts)? }
            }
            Rule::convention => ItemKind::Convention(self.record(parts)?),
            Rule::counter => ItemKind::Counter(self.record(parts)?),
            Rule::cpu => ItemKind::Cpu(self.record(parts)?),
            Rule::hazard => ItemKind::Hazard(self.record(parts)?),
            Rule::target => ItemKind::Target(self.record(parts)?),
            Rule::override_item => match parts.take(Rule::exprs) {
                Some(ops) => ItemKind::OverrideOps { ops: self.exprs(ops)?, body: self.body(parts)? },
                None => ItemKind::OverrideTarget(self.record(parts)?),
            },
            _ => ItemKind::Sequence(self.sequence(parts)?),
        })
    }

    pub(super) fn name(&mut self, parts: &mut Parts) -> Option<ast::Template> {
        self.template(parts.take(Rule::name)?)
    }

    fn assignment(&mut self, pair: Pair) -> Option<ast::Assignment> {
        let mut parts = Parts::of(pair);
        Some(ast::Assignment { name: self.name(&mut parts)?, value: self.expr(parts.take(Rule::expr)?)? })
    }

    fn function(&mut self, parts: &mut Parts) -> Option<ast::Function> {
        let parameters = self.words(parts.take(Rule::words)?);
        Some(ast::Function { name: self.name(parts)?, parameters, body: self.expr(parts.take(Rule::expr)?)? })
    }

    fn conditional_items(&mut self, parts: &mut Parts) -> Option<ItemKind> {
        let condition = self.expr(parts.take(Rule::expr)?)?;
        let then = self.items(parts.take(Rule::items)?);
        let otherwise = match self.optional(parts, Rule::if_item, Self::item)? {
            Some(item) => vec![item],
            None => parts.take(Rule::items).map(|items| self.items(items)).unwrap_or_default(),
        };
        Some(ItemKind::If { condition, then, otherwise })
    }

    fn template_parameters(&mut self, parts: &mut Parts) -> Option<Vec<ast::TemplateParameter>> {
        let Some(pair) = parts.take(Rule::template) else { return Some(Vec::new()) };
        self.each(pair, Rule::template_parameter, |reader, pair| {
            let mut parts = Parts::of(pair);
            Some(ast::TemplateParameter {
                kind: reader.word(parts.take(Rule::word)?),
                name: reader.word(parts.take(Rule::word)?),
                default: reader.optional(&mut parts, Rule::angle_expr, Self::expr)?,
            })
        })
    }

    fn parents(&mut self, parts: &mut Parts) -> Option<Vec<ast::Parent>> {
        let Some(pair) = parts.take(Rule::parents) else { return Some(Vec::new()) };
        self.each(pair, Rule::parent, |reader, pair| {
            let path = reader.path(pair.children().next()?)?;
            let arguments = reader.each(pair, Rule::template_argument, |reader, pair| {
                let name = Parts::of(pair).take(Rule::word).map(|name| reader.word(name));
                Some((name, reader.inner_expr(pair)?))
            })?;
            Some(ast::Parent { path, arguments })
        })
    }

    fn rule(&mut self, parts: &mut Parts) -> Option<ast::Rule> {
        let requires = |reader: &mut Self, pair: Pair| reader.exprs(Parts::of(pair).take(Rule::exprs)?);
        let (replacement, guard) = self.replacement(parts.take(Rule::replacement)?)?;
        Some(ast::Rule {
            kind: if parts.take(Rule::kw_refine).is_some() { RuleKind::Refine } else { RuleKind::Equal },
            name: self.name(parts)?,
            type_parameters: self.type_parameters(parts)?,
            requires: self.optional(parts, Rule::requires, requires)?.unwrap_or_default(),
            pattern: self.expr(parts.take(Rule::expr)?)?,
            replacement,
            guard,
        })
    }

    fn bind(&mut self, parts: &mut Parts) -> Option<ast::Bind> {
        let (replacement, guard) = self.replacement(parts.take(Rule::replacement)?)?;
        Some(ast::Bind {
            upstream: self.template(parts.take(Rule::string)?)?,
            type_parameters: self.type_parameters(parts)?,
            parameters: self.ports(parts.take(Rule::ports)?)?,
            results: self.optional(parts, Rule::expr, Self::expr)?,
            replacement,
            guard,
        })
    }

    fn record(&mut self, parts: &mut Parts) -> Option<ast::Record> {
        Some(ast::Record { name: self.name(parts)?, body: self.body(parts)? })
    }
}

/// The `///` lines that `before` ends with, if the item after it starts its line.
pub fn doc_above(before: &str) -> String {
    let Some(above) = before.trim_end_matches([' ', '\t']).strip_suffix('\n') else { return String::new() };
    let lines: Vec<&str> = above.rsplit('\n').map_while(|line| line.trim().strip_prefix("///")).collect();
    lines.iter().rev().map(|line| line.strip_prefix(' ').unwrap_or(line)).join("\n")
}
