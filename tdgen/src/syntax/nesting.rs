//! Follows the brackets and strings of a text without parsing it: to refuse deep nesting before the parser spends
//! time and stack on it, and to tell what a faulty text has left open.

use super::MAX_NESTING;

/// Each place is an offset. Brackets in comments and in a string's text do not count.
#[derive(Default)]
pub struct Nesting {
    /// The brackets and quotes that are open at the end, outermost first.
    pub open: Vec<(u8, usize)>,
    /// The first string that its line does not close.
    pub unclosed_string: Option<usize>,
    /// Where the last thing ends that is neither space nor comment.
    pub end_of_code: usize,
}

impl Nesting {
    /// It stops at the first bracket past the limit.
    pub fn of(text: &str) -> Nesting {
        let mut nesting = Nesting::default();
        let mut bytes = text.bytes().enumerate().peekable();
        while let Some((at, byte)) = bytes.next().filter(|_| nesting.too_deep().is_none()) {
            let string = nesting.open.last().filter(|open| open.0 == b'"').map(|open| open.1);
            let doubled = bytes.peek().is_some_and(|&(_, next)| next == byte);
            match (string.is_some(), byte) {
                (true, b'\\') => drop(bytes.next()),
                (true, b'{') if doubled => drop(bytes.next()),
                (false, b'/') if doubled => {
                    bytes.find(|&(_, byte)| byte == b'\n');
                    continue;
                }
                (true, b'\n') => {
                    nesting.unclosed_string = nesting.unclosed_string.or(string);
                    nesting.open.pop();
                }
                (true, b'"') | (false, b')' | b']' | b'}') => drop(nesting.open.pop()),
                (true, b'{') | (false, b'"' | b'(' | b'[' | b'{') => nesting.open.push((byte, at)),
                _ => {}
            }
            if !byte.is_ascii_whitespace() {
                nesting.end_of_code = at + 1;
            }
        }
        nesting
    }

    pub fn too_deep(&self) -> Option<usize> {
        self.open.get(MAX_NESTING).map(|open| open.1)
    }
}
