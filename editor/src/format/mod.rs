//! Formats a `.tdl` file. It changes only the space between tokens, and checks that those stay the same.
//!
//! The author decides where lines break and what is aligned. In order: `lines` keeps the breaks and gives a long
//! block lines of its own, `indent` finds where each line starts, and `columns` sets the spaces within it.

mod columns;
mod indent;
mod lines;

use codespan_reporting::diagnostic::Diagnostic;
use codespan_reporting::files::SimpleFiles;
use tdgen::Diagnostics;
use tdgen::authoring::{Token, decode, tokens};

const BOM: &str = "\u{feff}";

/// The formatted text of the file `name`. A byte-order mark stays, and every line ends as the first does.
pub fn format(name: &str, bytes: &[u8]) -> Result<String, Diagnostics> {
    let text = decode(bytes).map_err(|why| refusal(format!("cannot read `{name}`: {why}")))?;
    let written = tokens(name, &text)?;
    let mut lines = lines::split(&text, &written);
    columns::settle(&mut lines);
    let formatted = lines::join(&lines);
    if formatted != text
        && !tokens(name, &formatted).is_ok_and(|it| spelled(&formatted, &it).eq(spelled(&text, &written)))
    {
        return Err(refusal(format!("`{name}` cannot be formatted without a change to its meaning")));
    }
    let bom = if bytes.starts_with(BOM.as_bytes()) { BOM } else { "" };
    let has_crlf = bytes.split_inclusive(|&byte| byte == b'\n').next().is_some_and(|line| line.ends_with(b"\r\n"));
    Ok(format!("{bom}{}", if has_crlf { formatted.replace('\n', "\r\n") } else { formatted }))
}

fn spelled<'a>(text: &'a str, tokens: &'a [Token]) -> impl Iterator<Item = (tdgen::authoring::Role, &'a str)> {
    tokens.iter().map(|token| (token.role, &text[token.range.clone()]))
}

fn refusal(message: String) -> Diagnostics {
    Diagnostics { files: SimpleFiles::new(), errors: vec![Diagnostic::error().with_message(message)] }
}
