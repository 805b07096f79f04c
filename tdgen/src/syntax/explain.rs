//! Says why some text does not parse: what was expected there, in the author's terms, and what was found.

use itertools::Itertools;
use pest::Parser;
use pest::error::{Error, ErrorVariant, InputLocation};

use super::{Grammar, Pair, Reader, Rule};
use crate::diagnostics::{MAX_ERRORS, Problem, Span, either};

const ITEM_KEYWORDS: &str = "def dialect import include let typeset fn fragment feature type class multiclass defm \
    foreach if rule refine legalize bind registers source convention target counter hazard cpu sequence \
    attribute override";
const ENTRY_KEYWORDS: &str = "means asm where commutative primitive let if";

impl Reader<'_> {
    /// Reports text that recovery skipped, by parsing it again as the `rule` that it should have been.
    pub(super) fn explain(&mut self, skipped: &Pair, rule: Rule) {
        if self.problems.len() > MAX_ERRORS {
            return;
        }
        let start = skipped.as_span().start();
        let rest = &self.text[start..];
        let first = first_token(rest);
        let (keywords, expected) = match rule {
            Rule::item => (ITEM_KEYWORDS, "an item, such as `def` or `rule`"),
            Rule::entry => (ENTRY_KEYWORDS, "`means`, `asm`, `where`, `commutative`, `primitive`, `let`, `if` or `}`"),
            _ => ("", ""),
        };
        if !keywords.is_empty() && !keywords.split(' ').contains(&first) {
            let span = Span::new(self.file, start, start + first.len());
            let problem = Problem::new(span, format!("expected {expected}, found {}", quoted(first)));
            return self.problems.push(problem.suggest(first, keywords.split(' ')));
        }
        match Grammar::parse(rule, rest) {
            Err(error) => self.explain_error(&error, start),
            Ok(_) => self.problems.push(Problem::new(self.span(skipped), "this cannot stand here")),
        }
    }

    pub(super) fn explain_error(&mut self, error: &Error<Rule>, offset: usize) {
        let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
        let at = offset + at;
        let found = first_token(&self.text[at..]);
        let span = Span::new(self.file, at, at + found.trim().len());
        let ErrorVariant::ParsingError { positives, .. } = &error.variant else { return self.too_deep(span) };
        let mut problem = Problem::new(span, format!("expected {}, found {}", expectation(positives), quoted(found)));
        let before = self.text[..at].trim_end();
        if positives.contains(&Rule::close_quote) && !found.trim().is_empty() {
            problem =
                problem.help("a string writes a brace as `{{` or `}}`, and knows `\\n`, `\\t`, `\\\"` and `\\\\`");
        } else if positives.contains(&Rule::semicolon) && self.text[before.len()..at].contains('\n') {
            problem = problem.also(Span::new(self.file, before.len(), before.len()), "a `;` may be missing here");
        }
        self.problems.push(problem);
    }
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
