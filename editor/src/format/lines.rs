//! Parts the tokens into lines: where the author did, and at both ends of a block that takes several.

use tdgen::authoring::{Role, Token};

/// Also the width of a tab.
pub const INDENT: usize = 2;

pub struct Line<'a> {
    pub follows_blank: bool,
    /// Never empty.
    pub pieces: Vec<Piece<'a>>,
}

#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub role: Role,
    pub text: &'a str,
    /// In characters.
    pub column: usize,
}

impl Piece<'_> {
    pub fn end(&self) -> usize {
        self.column + self.text.chars().count()
    }
}

/// Each piece has the column that it was written at.
pub fn split<'a>(text: &'a str, tokens: &[Token]) -> Vec<Line<'a>> {
    let gaps: Vec<&str> = (tokens.iter().scan(0, |end, it| Some(std::mem::replace(end, it.range.end)..it.range.start)))
        .map(|gap| &text[gap])
        .collect();
    let newlines = newlines(tokens, &gaps);
    let mut lines: Vec<Line> = Vec::new();
    let mut end = 0;
    for ((token, gap), newlines) in tokens.iter().zip(gaps).zip(newlines) {
        let (start, spaces) = gap.rsplit_once('\n').map_or((end, gap), |(_, spaces)| (0, spaces));
        let column = start + spaces.len() + spaces.matches('\t').count() * (INDENT - 1);
        let piece = Piece { role: token.role, text: &text[token.range.clone()], column };
        end = piece.end();
        match lines.last_mut() {
            Some(line) if newlines == 0 => line.pieces.push(piece),
            last => {
                let follows_blank = newlines > 1 && last.is_some();
                lines.push(Line { follows_blank, pieces: vec![piece] });
            }
        }
    }
    lines
}

/// How many go before each token.
fn newlines(tokens: &[Token], gaps: &[&str]) -> Vec<usize> {
    let mut newlines: Vec<usize> = gaps.iter().map(|gap| gap.matches('\n').count()).collect();
    let mut open = Vec::new();
    let mut last_break = 0;
    for (at, token) in tokens.iter().enumerate() {
        last_break = if newlines[at] > 0 { at } else { last_break };
        if token.role == Role::OpenBrace {
            open.push(at);
        } else if let Some(opener) = open.pop_if(|_| token.role == Role::CloseBrace).filter(|&it| it < last_break) {
            let has_remark = tokens[opener + 1].role == Role::Comment && newlines[opener + 1] == 0;
            newlines[opener + 1 + usize::from(has_remark)] = 1;
            newlines[at] = 1;
        }
    }
    newlines
}

pub fn join(lines: &[Line]) -> String {
    let mut text = String::new();
    for line in lines {
        text.extend(line.follows_blank.then_some('\n'));
        let mut end = 0;
        for piece in &line.pieces {
            text.extend(std::iter::repeat_n(' ', piece.column - end));
            text.push_str(piece.text);
            end = piece.end();
        }
        text.push('\n');
    }
    text
}
