//! Finds brackets that nest too deep, before the parser spends time and stack on them.

use super::MAX_NESTING;

/// The offset of the first bracket past the limit. Brackets in comments and in a string's text do not count.
pub fn first_too_deep(text: &str) -> Option<usize> {
    let mut open = Vec::new();
    let mut bytes = text.bytes().enumerate().peekable();
    while let Some((at, byte)) = bytes.next() {
        let in_string = open.last() == Some(&b'"');
        let doubled = bytes.peek().is_some_and(|&(_, next)| next == byte);
        match (in_string, byte) {
            (true, b'\\') => drop(bytes.next()),
            (true, b'{') if doubled => drop(bytes.next()),
            (false, b'/') if doubled => drop(bytes.find(|&(_, byte)| byte == b'\n')),
            (true, b'"' | b'\n') | (false, b')' | b']' | b'}') => drop(open.pop()),
            (true, b'{') | (false, b'"' | b'(' | b'[' | b'{') => open.push(byte),
            _ => {}
        }
        if open.len() > MAX_NESTING {
            return Some(at);
        }
    }
    None
}
