//! Positions as the protocol counts them: in lines, which `\n`, `\r\n` or `\r` ends, and in UTF-16 code units.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Position {
    line: usize,
    character: usize,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Range {
    start: Position,
    end: Position,
}

/// The offset of each line's start.
fn line_starts(text: &str) -> impl Iterator<Item = usize> {
    let ends = text.match_indices(['\n', '\r']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
    std::iter::once(0).chain(ends.map(|(at, _)| at + 1))
}

impl Position {
    fn of(text: &str, offset: usize) -> Position {
        let (line, start) =
            line_starts(text).take_while(|&start| start <= offset).enumerate().last().unwrap_or_default();
        Position { line, character: text.get(start..offset).map_or(0, |before| before.encode_utf16().count()) }
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub fn offset(self, text: &str) -> usize {
        let Some(start) = line_starts(text).nth(self.line) else { return text.len() };
        let mut units = 0;
        let before = text[start..].chars().take_while(|&c| {
            units += c.len_utf16();
            units <= self.character && c != '\n' && c != '\r'
        });
        start + before.map(char::len_utf8).sum::<usize>()
    }
}

impl Range {
    pub fn of(text: &str, bytes: &std::ops::Range<usize>) -> Range {
        Range { start: Position::of(text, bytes.start), end: Position::of(text, bytes.end) }
    }

    pub fn bytes(self, text: &str) -> std::ops::Range<usize> {
        let start = self.start.offset(text);
        start..self.end.offset(text).max(start)
    }
}
