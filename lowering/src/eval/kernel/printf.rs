//! Formats numbers as C's `printf` does: flags, a width and a precision, with `d i u o x X c f F e E g G`.

use tdgen::model::Type;
use tdgen::semantics::{Concrete, Fault, convert_float};

use crate::eval::console::{general, scientific};

/// Of a width or a precision.
const MAX_DIGITS: usize = 4096;

struct Conversion<'t> {
    flags: &'t str,
    width: usize,
    precision: Option<usize>,
    /// `h`, `hh`, `l` and the like.
    length: &'t str,
    letter: char,
}

pub fn format(mut text: &[u8], operands: &[&Concrete]) -> Result<Vec<u8>, Fault> {
    let (mut printed, mut operands) = (Vec::new(), operands.iter());
    while let Some(start) = text.iter().position(|&byte| byte == b'%') {
        printed.extend(&text[..start]);
        let is_inside = |byte: &&u8| b"-+ .0123456789hlzjt".contains(byte);
        let end = (start + 2 + text[start + 1..].iter().take_while(is_inside).count()).min(text.len());
        let spelling = String::from_utf8_lossy(&text[start + 1..end]);
        text = &text[end..];
        if spelling == "%" {
            printed.push(b'%');
            continue;
        }
        let operand = operands.next().ok_or_else(|| Fault::Undefined(format!("no value is left for `%{spelling}`")))?;
        let bits = operand.defined("a printed value")?;
        let number = Conversion::parse(&spelling).and_then(|conversion| conversion.apply(operand.ty, bits));
        let unknown = || Fault::Unknown(format!("the interpreter cannot print an `{}` as `%{spelling}`", operand.ty));
        printed.extend(number.ok_or_else(unknown)?.chars().map(|character| character as u8));
    }
    Ok([&printed, text].concat())
}

impl<'t> Conversion<'t> {
    fn parse(mut text: &'t str) -> Option<Self> {
        let mut take = |set: &str| {
            let taken;
            (taken, text) = text.split_at(text.len() - text.trim_start_matches(|c| set.contains(c)).len());
            taken
        };
        let (flags, width, dot, precision, length) =
            (take("-+ 0"), take("0123456789"), take("."), take("0123456789"), take("hlzjt"));
        let number = |digits: &str| format!("0{digits}").parse().ok().filter(|&number| number <= MAX_DIGITS);
        let precision = if dot.is_empty() { None } else { Some(number(precision)?) };
        Some(Conversion { flags, width: number(width)?, precision, length, letter: text.parse().ok()? })
    }

    fn apply(&self, ty: Type, bits: u128) -> Option<String> {
        let (is_negative, mut digits) = if ty.is_float() { self.float(ty, bits) } else { self.integer(ty, bits) }?;
        if self.letter.is_ascii_uppercase() {
            digits.make_ascii_uppercase();
        }
        let asked = ["+", " "].into_iter().find(|&sign| self.flags.contains(sign) && !"uoxXc".contains(self.letter));
        let (sign, width) = (if is_negative { "-" } else { asked.unwrap_or_default() }, self.width);
        let takes_zeros = if ty.is_float() { digits.starts_with(char::is_numeric) } else { self.precision.is_none() };
        Some(match self.flags {
            flags if flags.contains('-') => format!("{:<width$}", format!("{sign}{digits}")),
            flags if flags.contains('0') && takes_zeros => {
                format!("{sign}{digits:0>0$}", width.saturating_sub(sign.len()))
            }
            _ => format!("{:>width$}", format!("{sign}{digits}")),
        })
    }

    fn integer(&self, ty: Type, bits: u128) -> Option<(bool, String)> {
        let ty = Type::int(match self.length {
            "hh" => 8,
            "h" => 16,
            "" => 32,
            _ => ty.bits(),
        })?;
        let (signed, unsigned) = (ty.signed(bits as i128), ty.unsigned(bits as i128));
        let digits = match self.letter {
            'c' => return Some((false, char::from(bits as u8).into())),
            'd' | 'i' | 'u' | 'o' | 'x' | 'X' if unsigned == 0 => String::new(),
            'd' | 'i' => signed.unsigned_abs().to_string(),
            'u' => unsigned.to_string(),
            'o' => format!("{unsigned:o}"),
            'x' | 'X' => format!("{unsigned:x}"),
            _ => return None,
        };
        Some(("di".contains(self.letter) && signed < 0, format!("{digits:0>0$}", self.precision.unwrap_or(1))))
    }

    fn float(&self, ty: Type, bits: u128) -> Option<(bool, String)> {
        let number = f64::from_bits(convert_float(ty, Type::F64, bits) as u64);
        let (size, precision) = (number.abs(), self.precision.unwrap_or(6));
        let digits = match self.letter.to_ascii_lowercase() {
            'f' => format!("{size:.precision$}").to_lowercase(),
            'e' => scientific(size, precision),
            'g' => general(size, precision.max(1) as i32),
            _ => return None,
        };
        Some((number.is_sign_negative(), digits))
    }
}
