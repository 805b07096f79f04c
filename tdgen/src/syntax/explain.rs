//! Says why some text does not parse: what was expected there, in the author's terms, and what was found.

use itertools::Itertools;
use pest::Parser;
use pest::error::{Error, ErrorVariant, InputLocation};

use super::advice::Context;
use super::nesting::Nesting;
use super::{Grammar, Pair, Reader, Rule};
use crate::diagnostics::{MAX_ERRORS, Problem, Span, either};

const ITEM_KEYWORDS: &str = "def dialect import include let typeset fn fragment feature type class multiclass defm \
    foreach if rule refine legalize bind registers source convention target counter hazard cpu sequence \
    attribute override";
const ENTRY_KEYWORDS: &str = "means asm where commutative primitive let if";
const ESCAPES: &str = "a string writes a brace as `{{` or `}}`, and knows `\\n`, `\\t`, `\\\"` and `\\\\`";

impl Reader<'_> {
    /// Reports text that recovery skipped, by parsing it again as the `rule` that it should have been.
    pub(super) fn explain(&mut self, skipped: Pair, rule: Rule) {
        if self.problems.len() > MAX_ERRORS {
            return;
        }
        let start = skipped.start();
        let rest = &self.text[start..];
        let first = first_token(rest);
        let (keywords, expected) = match rule {
            Rule::item => (ITEM_KEYWORDS, "an item, such as `def` or `rule`"),
            Rule::entry => (ENTRY_KEYWORDS, "`means`, `asm`, `where`, `commutative`, `primitive`, `let`, `if` or `}`"),
            _ => ("", ""),
        };
        if !keywords.is_empty() && !keywords.split(' ').contains(&first) {
            let problem = Problem::new(self.token_at(start), format!("expected {expected}, found {}", quoted(first)));
            return self.problems.push(match self.context(rule, start, start).habit() {
                Some(advice) => problem.help(advice),
                None => problem
                    .suggest(first, keywords.split(' '))
                    .or_help(format_args!("start it with one of {}", keywords.split_whitespace().format(", "))),
            });
        }
        match Grammar::parse(rule, rest) {
            Err(error) => self.explain_error(&error, rule, start),
            Ok(_) => self.problems.push(Problem::new(self.span(skipped), "this cannot stand here")),
        }
    }

    /// Reports why the text from `start` on is not what was `sought`.
    pub(super) fn explain_error(&mut self, error: &Error<Rule>, sought: Rule, start: usize) {
        let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
        let at = start + at;
        let ErrorVariant::ParsingError { positives, .. } = &error.variant else {
            return self.too_deep(self.token_at(at));
        };
        let context = self.context(sought, start, at);
        let problem = self.left_unfinished(&context, positives, start).unwrap_or_else(|| {
            let message = format!("expected {}, found {}", expectation(positives), quoted(context.found));
            let advice = match positives.contains(&Rule::close_quote) {
                true => Some(ESCAPES.to_owned()),
                false => context.habit().map(str::to_owned).or_else(|| context.form()),
            };
            advice.into_iter().fold(Problem::new(self.token_at(at), message), Problem::help)
        });
        self.problems.push(problem);
    }

    /// Where the parser stopped only after the fault, this points back at it.
    fn left_unfinished(&self, context: &Context, wanted: &[Rule], start: usize) -> Option<Problem> {
        let at = start + context.before.len();
        let nesting = Nesting::of(context.before);
        let one = |offset: usize| Span::new(self.file, start + offset, start + offset + 1);
        let open_string = nesting.open.last().filter(|open| open.0 == b'"' && context.found.trim().is_empty());
        if let Some(quote) = nesting.unclosed_string.or(open_string.map(|open| open.1)) {
            return Some(Problem::new(one(quote), "this string is never closed").help("end it with `\"` on this line"));
        }
        let code = context.before.get(..nesting.end_of_code)?;
        if let Some(word) = in_without_block(code).filter(|_| context.first == "let" || context.first == "foreach") {
            let problem = Problem::new(self.token_at(start + word), "expected `{` after `in`");
            return Some(problem.help("put the items in braces, even a single one: `let cost = 20 in { ... }`"));
        }
        let starts_anew = context.found.is_empty() || ITEM_KEYWORDS.split(' ').contains(&context.found);
        let on_later_line = context.found.is_empty() || context.before[code.len()..].contains('\n');
        if wanted.contains(&Rule::semicolon) && on_later_line && context.habit().is_none() {
            let end = Span::new(self.file, start + code.len(), start + code.len());
            return Some(Problem::new(end, "expected `;` at the end of this line").help("add `;`"));
        }
        let &(bracket, opened) = nesting.open.last()?;
        let (closer, closing) = match bracket {
            b'(' => (')', Rule::close_paren),
            b'[' => (']', Rule::close_bracket),
            _ => ('}', Rule::close_brace),
        };
        let is_past_it = starts_anew && on_later_line || bracket != b'{' && ["=>", "->", ";"].contains(&context.found);
        (is_past_it && (wanted.contains(&closing) || context.found.is_empty())).then(|| {
            Problem::new(one(opened), format!("this `{}` is never closed", char::from(bracket)))
                .also(self.token_at(at), "it is still open here")
                .help(format_args!("add the missing `{closer}`"))
        })
    }

    fn context(&self, sought: Rule, start: usize, at: usize) -> Context<'_> {
        let (before, rest) = (&self.text[start..at], &self.text[at..]);
        Context { statement: sought, first: first_token(&self.text[start..]), before, found: first_token(rest), rest }
    }

    fn token_at(&self, at: usize) -> Span {
        Span::new(self.file, at, at + first_token(&self.text[at..]).trim_end_matches('\n').len())
    }
}

/// The offset of the `in`, if the code ends in that and a keyword, which the parser has read as a test of membership.
fn in_without_block(code: &str) -> Option<usize> {
    let (before, keyword) = code.rsplit_once(char::is_whitespace)?;
    let before = before.get(..Nesting::of(before).end_of_code)?.strip_suffix("in")?;
    (before.ends_with(char::is_whitespace) && ITEM_KEYWORDS.split(' ').contains(&keyword)).then_some(before.len())
}

fn first_token(text: &str) -> &str {
    let word = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len());
    if text.starts_with("->") || text.starts_with("=>") {
        return &text[..2];
    }
    &text[..if word > 0 { word } else { text.chars().next().map_or(0, char::len_utf8) }]
}

fn quoted(token: &str) -> String {
    match token {
        "" => "the end of the file".to_owned(),
        "\n" => "the end of the line".to_owned(),
        "\"" => "a string".to_owned(),
        "'" | "\\" => format!("`{token}`"),
        _ => format!("`{}`", token.chars().take(40).collect::<String>().escape_debug()),
    }
}

fn expectation(rules: &[Rule]) -> String {
    let wants = |rule| rules.contains(&rule);
    if wants(Rule::close_quote) {
        return "the string's closing `\"`".to_owned();
    }
    // Whatever could only prolong an expression goes without saying.
    let after_expression = wants(Rule::product);
    let wants_expression = rules.iter().any(|&rule| describe(rule).as_deref() == Some("an expression"));
    let goes_without_saying = |rule: &Rule| match rule {
        Rule::open_paren | Rule::open_bracket | Rule::colon if after_expression => {
            *rule != Rule::colon || wants(Rule::close_paren)
        }
        Rule::open_paren | Rule::open_bracket | Rule::kw_if | Rule::kw_imm | Rule::string | Rule::name | Rule::word => {
            wants_expression
        }
        _ => false,
    };
    let described = rules.iter().filter(|rule| !goes_without_saying(rule)).filter_map(|&rule| describe(rule));
    let described: Vec<String> = described.unique().collect();
    if described.is_empty() { "something else".to_owned() } else { either(&described) }
}

fn describe(rule: Rule) -> Option<String> {
    use Rule::*;
    let text = match rule {
        semicolon | last_semicolon => "`;`",
        comma => "`,`",
        colon | parents => "`:`",
        equals => "`=`",
        arrow => "`->`",
        fat_arrow | replacement => "`=>`",
        open_paren | words | ports | signature => "`(`",
        close_paren => "`)`",
        open_bracket => "`[`",
        close_bracket => "`]`",
        open_brace | items | body => "`{`",
        close_brace => "`}`",
        open_angle | template | type_parameters => "`<`",
        close_angle => "`>`",
        word | name | assignment | port | parent | type_parameter | tie | template_parameter => "a name",
        string => "a string",
        row => "a row, such as `split;`",
        expr | exprs | angle_expr | argument | annotation | statement | step | template_argument | integer => {
            "an expression"
        }
        kw_early | kw_region => return None,
        _ => return format!("{rule:?}").strip_prefix("kw_").map(|keyword| format!("`{keyword}`")),
    };
    Some(text.to_owned())
}
