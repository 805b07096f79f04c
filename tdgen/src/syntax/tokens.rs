//! The tokens of a file that parses, comments included, each with the role that the grammar gave it.

use std::ops::Range;

use super::{Pair, Rule, Tree};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub role: Role,
    /// In bytes.
    pub range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A name, a number or a string, whole with its `{holes}`.
    Word,
    Keyword,
    Comment,
    /// `(` and `[`
    Open,
    OpenAngle,
    OpenBrace,
    /// `)`, `]` and `>`
    Close,
    CloseBrace,
    Comma,
    Semicolon,
    /// The one after a name. That before a list of classes is `Infix`.
    Colon,
    Prefix,
    /// An operator, an arrow or `=`.
    Infix,
    /// `..` and `..=`
    Range,
    Ellipsis,
}

/// The tree must be free of syntax errors.
pub fn tokens(tree: &Tree) -> Vec<Token> {
    let mut tokens = Vec::new();
    tree.root().into_iter().for_each(|root| collect(&tree.text, root, Rule::file, &mut tokens));
    tokens
}

fn collect(text: &str, pair: Pair, outer: Rule, tokens: &mut Vec<Token>) {
    let (rule, own) = (pair.rule(), pair.text());
    let is_whole = matches!(rule, Rule::string | Rule::path | Rule::name);
    if !is_whole && pair.children().next().is_some() {
        return pair.children().for_each(|inner| collect(text, inner, rule, tokens));
    }
    add_unnamed(text, pair.start(), tokens);
    if !own.is_empty() {
        tokens.push(Token { role: role(rule, outer, own), range: pair.start()..pair.start() + own.len() });
    }
}

/// Adds what lies before `end` and has no rule: comments, and signs that the grammar spells out in place.
fn add_unnamed(text: &str, end: usize, tokens: &mut Vec<Token>) {
    let mut rest = &text[tokens.last().map_or(0, |last| last.range.end)..end];
    while let Some(start) = rest.find(|c: char| !c.is_ascii_whitespace()) {
        rest = &rest[start..];
        let is_comment = rest.starts_with("//");
        let length = rest.find(|c: char| if is_comment { c == '\n' } else { c.is_ascii_whitespace() });
        let (token, start) = (rest[..length.unwrap_or(rest.len())].trim_ascii_end(), end - rest.len());
        let role = match token {
            _ if is_comment => Role::Comment,
            "<" => Role::OpenAngle,
            _ => role_of_sign(token),
        };
        tokens.push(Token { role, range: start..start + token.len() });
        rest = &rest[token.len()..];
    }
}

fn role(rule: Rule, outer: Rule, text: &str) -> Role {
    match rule {
        Rule::open_angle => Role::OpenAngle,
        Rule::close_angle => Role::Close,
        Rule::unary => Role::Prefix,
        Rule::colon if outer == Rule::parents => Role::Infix,
        Rule::membership => Role::Infix,
        Rule::string | Rule::path | Rule::name | Rule::kw_region => Role::Word,
        _ if !text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_') => role_of_sign(text),
        _ if format!("{rule:?}").starts_with("kw_") => Role::Keyword,
        _ => Role::Word,
    }
}

fn role_of_sign(text: &str) -> Role {
    match text {
        "(" | "[" => Role::Open,
        ")" | "]" => Role::Close,
        "{" => Role::OpenBrace,
        "}" => Role::CloseBrace,
        "," => Role::Comma,
        ";" => Role::Semicolon,
        ":" => Role::Colon,
        ".." | "..=" => Role::Range,
        "..." => Role::Ellipsis,
        _ => Role::Infix,
    }
}
