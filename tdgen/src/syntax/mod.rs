//! Reads the text of one file into its items, and reports each place where it does not follow the grammar.

mod advice;
pub mod ast;
mod bodies;
mod explain;
mod expressions;
mod items;
mod nesting;
mod tokens;
mod tree;

pub(crate) use items::doc_above;
use smallvec::SmallVec;
pub(crate) use tokens::tokens;
pub use tokens::{Role, Token};
pub use tree::Tree;
use tree::{Pair, Refusal};

use crate::diagnostics::{Problem, Span};

/// How deep brackets and blocks may nest.
const MAX_NESTING: usize = 100;

#[derive(pest_derive::Parser)]
#[grammar = "syntax/grammar.pest"]
struct Grammar;

/// The items that parse, and an error for each that does not.
pub fn read(file: usize, tree: &Tree) -> (Vec<ast::Item>, Vec<Problem>) {
    let mut reader = Reader { file, text: &tree.text, depth: 0, problems: Vec::new() };
    match &tree.refusal {
        Some(Refusal::TooDeep(at)) => reader.too_deep(Span::new(file, *at, at + 1)),
        Some(Refusal::Error(error)) => reader.explain_error(error, Rule::file, 0),
        None => {}
    }
    (tree.root().map(|root| reader.items(root)).unwrap_or_default(), reader.problems)
}

/// Turns pairs into items. A method gives `None` once it has reported why.
struct Reader<'a> {
    file: usize,
    text: &'a str,
    depth: usize,
    problems: Vec<Problem>,
}

impl Reader<'_> {
    fn span(&self, pair: Pair) -> Span {
        let start = pair.start();
        Span::new(self.file, start, start + pair.text().trim_end().len())
    }

    fn word(&self, pair: Pair) -> ast::Word {
        ast::Word { text: pair.text().trim_end().into(), span: self.span(pair) }
    }

    fn words(&self, pair: Pair) -> Vec<ast::Word> {
        Parts::of(pair).all(Rule::word).map(|word| self.word(word)).collect()
    }

    fn too_deep(&mut self, span: Span) {
        self.problems.push(Problem::new(span, format!("this is nested more than {MAX_NESTING} deep")));
    }

    fn nested<T>(&mut self, span: Span, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth > MAX_NESTING {
            self.too_deep(span);
            return None;
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Reads the next `rule` among the parts, if there is one.
    fn optional<T>(
        &mut self,
        parts: &mut Parts,
        rule: Rule,
        read: fn(&mut Self, Pair) -> Option<T>,
    ) -> Option<Option<T>> {
        parts.take(rule).map_or(Some(None), |pair| read(self, pair).map(Some))
    }

    fn each<T>(&mut self, pair: Pair, rule: Rule, read: fn(&mut Self, Pair) -> Option<T>) -> Option<Vec<T>> {
        Parts::of(pair).all(rule).map(|pair| read(self, pair)).collect()
    }
}

/// The children of a pair, to be taken by their rule. What nobody takes is punctuation.
struct Parts<'a>(SmallVec<[Pair<'a>; 8]>);

impl<'a> Parts<'a> {
    fn of(pair: Pair<'a>) -> Self {
        Parts(pair.children().collect())
    }

    fn take(&mut self, rule: Rule) -> Option<Pair<'a>> {
        let at = self.0.iter().position(|pair| pair.rule() == rule)?;
        Some(self.0.remove(at))
    }

    fn all(self, rule: Rule) -> impl Iterator<Item = Pair<'a>> {
        self.0.into_iter().filter(move |pair| pair.rule() == rule)
    }
}
