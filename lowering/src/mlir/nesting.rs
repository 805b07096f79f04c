//! Refuses text that is nested deeply enough to overflow the stack of MLIR's recursive parser.

const MAX_DEPTH: usize = 1000;

/// The line, column and message of the first place that is too deep.
pub(super) fn check(text: &[u8]) -> Result<(), (u32, u32, String)> {
    let mut depth = 0usize;
    for (row, line) in text.split(|&byte| byte == b'\n').enumerate() {
        let mut at = 0;
        while let Some(rest) = line.get(at..).filter(|rest| !rest.is_empty()) {
            let mut length = 1;
            let mut negations = 0;
            match rest {
                [b'/', b'/', ..] => break,
                [b'"', string @ ..] => length += string_length(string),
                [b'-', b'>', ..] | [b'<' | b'>', b'=', ..] => length = 2,
                [b'-', ..] => {
                    length = rest.iter().take_while(|byte| b"- \t".contains(byte)).count();
                    negations = rest[..length].iter().filter(|&&byte| byte == b'-').count();
                }
                [b'(' | b'[' | b'{' | b'<', ..] => depth += 1,
                [b')' | b']' | b'}' | b'>', ..] => depth = depth.saturating_sub(1),
                _ => {}
            }
            if depth + negations > MAX_DEPTH {
                return Err((row as u32 + 1, at as u32 + 1, format!("the input is nested more than {MAX_DEPTH} deep")));
            }
            at += length;
        }
    }
    Ok(())
}

/// Up to and including the closing quote.
fn string_length(string: &[u8]) -> usize {
    let mut at = 0;
    while let Some(&byte) = string.get(at) {
        at += if byte == b'\\' { 2 } else { 1 };
        if byte == b'"' {
            break;
        }
    }
    at
}
