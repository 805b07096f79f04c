//! Refuses, in one pass over the bytes, text that is damaged or that would crash or stall the parsers of MLIR and LLVM.

use rustc_hash::FxHashMap;
use tdgen::model::Type;

/// Both parsers recurse.
const MAX_DEPTH: usize = 1000;
/// An affine expression takes quadratic time in its operators, and a number in its digits.
const MAX_OPERATORS: usize = 1000;
const MAX_DIGITS: usize = 5000;
/// The parsers of some ops make room for every lane.
const MAX_PARSED_LANES: u64 = 1 << 24;
/// A few aliases that each use the last one twice would fill any memory.
const MAX_ALIAS_BYTES: usize = 1 << 22;
/// Locations and LLVM's metadata share their parts far beyond that in real programs, and nothing writes them out.
const METADATA: [&[u8]; 2] = [b"loc(", b"#llvm."];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    Mlir,
    Llvm,
}

/// What an alias, or a named struct of LLVM IR, comes to once the aliases in it are written out.
#[derive(Clone, Copy, Default)]
struct Extent {
    depth: usize,
    bytes: usize,
}

struct Screen<'t> {
    language: Language,
    /// An attribute may hold data, which takes no more room written out than it does in the input.
    input_bytes: usize,
    open: Vec<u8>,
    /// Since the last `,`, `:` or `=`.
    operators: usize,
    aliases: FxHashMap<&'t [u8], Extent>,
    /// The alias that is being defined, up to the end of the line that closes its brackets.
    defining: Option<(&'t [u8], Extent)>,
}

/// The line, column and message of the first fault.
pub(super) fn check(text: &[u8], language: Language) -> Result<(), (u32, u32, String)> {
    let fault = |at: usize, why: String| {
        let mut lines = text[..at].rsplit(|&byte| byte == b'\n');
        let column = lines.next().map_or(0, <[u8]>::len);
        (lines.count() as u32 + 1, column as u32 + 1, why)
    };
    if text.starts_with(b"\xff\xfe") || text.starts_with(b"\xfe\xff") {
        return Err(fault(0, "the input is UTF-16 or UTF-32: save it as UTF-8".into()));
    } else if text.contains(&0) {
        let at = text.iter().take_while(|&&byte| byte != 0).count();
        return Err(fault(at, "the input holds a NUL byte, so it is damaged or no text".into()));
    }
    let (open, aliases) = Default::default();
    let mut screen = Screen { language, input_bytes: text.len(), open, operators: 0, aliases, defining: None };
    let mut at = 0;
    while at < text.len() {
        at += screen.token(&text[at..]).map_err(|why| fault(at, why))?;
    }
    Ok(())
}

impl<'t> Screen<'t> {
    /// Takes the token that starts `rest`, and gives its length.
    fn token(&mut self, rest: &'t [u8]) -> Result<usize, String> {
        let is_mlir = self.language == Language::Mlir;
        let span = |belongs: fn(&u8) -> bool| 1 + rest[1..].iter().take_while(|byte| belongs(byte)).count();
        let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$');
        let length = match rest {
            [b' ' | b'\t' | b'\r', ..] => return Ok(span(|&byte| byte == b' ')),
            [b'\n', ..] => return Ok(self.end_line()),
            [b';', ..] if !is_mlir => return Ok(span(|byte| !b"\r\n".contains(byte))),
            [b'/', b'/', ..] => return Ok(span(|byte| !b"\r\n".contains(byte))),
            [b'"', string @ ..] => 1 + string_length(string, is_mlir),
            [b'-', b'>', ..] | [b'<', b'=', ..] => 2,
            [b'+' | b'-' | b'*', ..] if is_mlir => self.operator().map(|()| 1)?,
            [b',' | b':' | b'=', ..] => {
                self.operators = 0;
                1
            }
            [b'(' | b'[' | b'{' | b'<', ..] => self.enter(rest[0]).map(|()| 1)?,
            [b')' | b']' | b'}' | b'>', ..] => self.leave(rest[0]),
            [b'0', b'x', ..] if is_mlir => self.number(&rest[..span(is_letter)])?,
            [b'0'..=b'9', ..] => self.number(&rest[..span(u8::is_ascii_digit)]).and_then(|it| self.lanes(rest, it))?,
            [b'!' | b'#', ..] if is_mlir => self.alias(rest, span(is_letter), b"=")?,
            [b'%', ..] if !is_mlir && (self.open.is_empty() || self.defining.is_some()) => {
                self.alias(rest, span(is_letter), b"= type")?
            }
            [b'a'..=b'z' | b'A'..=b'Z' | b'%' | b'@' | b'#' | b'^' | b'_', ..] => match &rest[..span(is_letter)] {
                word @ (b"mod" | b"floordiv" | b"ceildiv") => self.operator().map(|()| word.len())?,
                word @ b"vector" => shape(&rest[word.len()..]).map(|()| word.len())?,
                b"array" if rest.starts_with(b"array<index") => {
                    return Err("a dense array holds integers or floats: write `i64` for `index`".into());
                }
                word => word.len(),
            },
            [byte, ..] if byte.is_ascii_control() => {
                return Err(format!("the input holds the control character {byte:#04x} outside a string or comment"));
            }
            _ => 1,
        };
        self.grow(Extent { depth: 0, bytes: length }).map(|()| length)
    }

    fn end_line(&mut self) -> usize {
        if self.open.is_empty() {
            self.aliases.extend(self.defining.take());
        }
        1
    }

    fn operator(&mut self) -> Result<(), String> {
        self.operators += 1;
        match self.operators > MAX_OPERATORS {
            true => Err(format!("an expression has at most {MAX_OPERATORS} operators")),
            false => Ok(()),
        }
    }

    fn enter(&mut self, bracket: u8) -> Result<(), String> {
        self.open.push(bracket);
        self.grow(Extent::default())
    }

    /// A `>` may also be a comparison.
    fn leave(&mut self, bracket: u8) -> usize {
        self.open.pop_if(|&mut last| bracket != b'>' || last == b'<');
        1
    }

    fn number(&self, digits: &[u8]) -> Result<usize, String> {
        match digits.len() > MAX_DIGITS {
            true => Err(format!("a number has at most {MAX_DIGITS} digits")),
            false => Ok(digits.len()),
        }
    }

    /// LLVM's parser writes out each lane of a `splat`.
    fn lanes(&self, rest: &[u8], digits: usize) -> Result<usize, String> {
        let (number, after) = rest.split_at(digits);
        let is_count = self.language == Language::Llvm
            && self.open.last() == Some(&b'<')
            && after.trim_ascii_start().starts_with(b"x ");
        match is_count && !String::from_utf8_lossy(number).parse().is_ok_and(|lanes: u32| lanes <= Type::MAX_LANES) {
            true => Err(too_many_lanes()),
            false => Ok(digits),
        }
    }

    /// The name is being defined if `mark` follows it.
    fn alias(&mut self, rest: &'t [u8], length: usize, mark: &[u8]) -> Result<usize, String> {
        let (name, after) = rest.split_at(length);
        if let Some(&used) = self.aliases.get(name) {
            self.grow(used)?;
        } else if let Some(value) = after.trim_ascii_start().strip_prefix(mark).filter(|_| self.open.is_empty()) {
            let is_counted = !METADATA.iter().any(|start| value.trim_ascii_start().starts_with(start));
            self.aliases.extend(self.defining.take());
            self.defining = is_counted.then_some((name, Extent::default()));
        }
        Ok(length)
    }

    /// Counts `part`, which stands inside the open brackets.
    fn grow(&mut self, part: Extent) -> Result<(), String> {
        let depth = self.open.len() + part.depth;
        if depth > MAX_DEPTH {
            return Err(format!("the input is nested more than {MAX_DEPTH} deep"));
        }
        let Some((name, whole)) = &mut self.defining else { return Ok(()) };
        *whole = Extent { depth: whole.depth.max(depth), bytes: whole.bytes + part.bytes };
        let most = MAX_ALIAS_BYTES >> 20;
        match name.starts_with(b"#") {
            true if whole.bytes > MAX_ALIAS_BYTES + self.input_bytes => {
                Err(format!("an attribute is at most {most} MiB longer than the input, with its aliases written out"))
            }
            false if whole.bytes > MAX_ALIAS_BYTES => {
                Err(format!("a type has at most {most} MiB of text, with its aliases written out"))
            }
            _ => Ok(()),
        }
    }
}

/// Takes what follows the word `vector`. A type that is only somewhat too long is left to the op that uses it.
fn shape(after: &[u8]) -> Result<(), String> {
    let inside = after.strip_prefix(b"<").unwrap_or_default();
    let sizes = &inside[..inside.iter().take_while(|&&byte| byte.is_ascii_digit() || byte == b'x').count()];
    let append = |number: u64, digit: &u8| number.saturating_mul(10).saturating_add((digit - b'0').into());
    let sizes = sizes.split(|&byte| byte == b'x').map(|digits| digits.iter().fold(0, append).max(1));
    if sizes.fold(1, u64::saturating_mul) > MAX_PARSED_LANES { Err(too_many_lanes()) } else { Ok(()) }
}

fn too_many_lanes() -> String {
    format!("vectors have at most {} lanes", Type::MAX_LANES)
}

/// Up to and including the closing quote, which only MLIR can escape.
fn string_length(string: &[u8], has_escapes: bool) -> usize {
    let mut at = 0;
    while let Some(&byte) = string.get(at) {
        at += if byte == b'\\' && has_escapes { 2 } else { 1 };
        if byte == b'"' {
            break;
        }
    }
    at
}
