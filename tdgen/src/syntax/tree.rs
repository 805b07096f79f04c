//! What the grammar makes of a text, as one flat list. Unlike pest's own pairs it can pass between threads, so files
//! are parsed side by side.

use std::ops::Range;

use pest::error::Error;
use pest::{Parser, Token};

use super::nesting::Nesting;
use super::{Grammar, Rule};

pub struct Tree {
    pub text: String,
    /// Each is followed by those inside it.
    nodes: Vec<Node>,
    pub(super) refusal: Option<Refusal>,
}

/// Why there are no nodes.
pub(super) enum Refusal {
    TooDeep(usize),
    Error(Box<Error<Rule>>),
}

struct Node {
    rule: Rule,
    bytes: Range<u32>,
    /// The first node that is not inside it.
    after: u32,
}

/// One use of a rule.
#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    tree: &'a Tree,
    at: u32,
}

impl Tree {
    pub fn of(text: String) -> Tree {
        let parsed = match Nesting::of(&text).too_deep() {
            Some(at) => Err(Refusal::TooDeep(at)),
            None => Grammar::parse(Rule::file, &text).map_err(|error| Refusal::Error(Box::new(error))),
        };
        match parsed.map(|pairs| nodes(pairs.tokens())) {
            Ok(nodes) => Tree { text, nodes, refusal: None },
            Err(refusal) => Tree { text, nodes: Vec::new(), refusal: Some(refusal) },
        }
    }

    pub(super) fn root(&self) -> Option<Pair<'_>> {
        (!self.nodes.is_empty()).then_some(Pair { tree: self, at: 0 })
    }
}

fn nodes<'a>(tokens: impl Iterator<Item = Token<'a, Rule>>) -> Vec<Node> {
    let (mut nodes, mut open) = (Vec::with_capacity(tokens.size_hint().0 / 2), Vec::new());
    for token in tokens {
        let count = nodes.len();
        match token {
            Token::Start { rule, pos } => {
                open.push(count);
                nodes.push(Node { rule, bytes: pos.pos() as u32..0, after: 0 });
            }
            Token::End { pos, .. } => {
                open.pop()
                    .into_iter()
                    .for_each(|at| (nodes[at].bytes.end, nodes[at].after) = (pos.pos() as u32, count as u32));
            }
        }
    }
    nodes
}

impl<'a> Pair<'a> {
    fn node(self) -> &'a Node {
        &self.tree.nodes[self.at as usize]
    }

    pub fn rule(self) -> Rule {
        self.node().rule
    }

    pub fn start(self) -> usize {
        self.node().bytes.start as usize
    }

    pub fn text(self) -> &'a str {
        &self.tree.text[self.start()..self.node().bytes.end as usize]
    }

    pub fn children(self) -> impl Iterator<Item = Pair<'a>> + Clone {
        let inside = move |at: u32| (at < self.node().after).then_some(Pair { at, ..self });
        std::iter::successors(inside(self.at + 1), move |child| inside(child.node().after))
    }
}
