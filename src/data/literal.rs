//! Arrays as text: nested lists of numbers, which `--arg` takes and which outputs are printed as.

use itertools::Itertools;
use lowering::invoke::Array;
use tdgen::Description;
use tdgen::model::{Builtin, Datum, Type};
use tdgen::semantics::convert_float;

const LINE_WIDTH: usize = 120;

/// As in `4x?xi8`.
pub fn type_of(lane: Type, shape: &[Option<u64>]) -> String {
    shape.iter().map(|size| size.map_or("?x".into(), |size| format!("{size}x"))).join("") + &lane.to_string()
}

/// An integer fits if it does as a signed or as an unsigned one. A float may be given by its bits, as in `0x7fc00000`.
pub fn number(text: &str, lane: Type) -> Result<u128, String> {
    let (negative, digits) = text.strip_prefix('-').map_or((false, text), |digits| (true, digits));
    let magnitude = match digits.strip_prefix("0x") {
        Some(digits) => u128::from_str_radix(digits, 16).ok(),
        None if lane.is_float() => return float(text, lane).ok_or_else(|| format!("`{text}` is no number")),
        None => digits.parse().ok().or_else(|| digits.parse::<bool>().ok().map(u128::from)),
    };
    let magnitude = magnitude.ok_or_else(|| format!("`{text}` is no integer"))?;
    fit(negative, magnitude, lane).ok_or_else(|| format!("{text} does not fit `{lane}`"))
}

pub fn fit(negative: bool, magnitude: u128, lane: Type) -> Option<u128> {
    let limit = if negative { 1 << (lane.bits() - 1) } else { lane.unsigned(-1) };
    let bits = if negative { magnitude.wrapping_neg() } else { magnitude };
    (magnitude <= limit).then(|| lane.unsigned(bits as i128))
}

fn float(text: &str, lane: Type) -> Option<u128> {
    let number: f64 = text.parse().ok()?;
    if !number.is_finite() || number == 0.0 {
        return Some(convert_float(Type::F64, lane, number.to_bits().into()));
    }
    // Through an `f64`, a narrower type would be rounded twice.
    let bits = Builtin::FloatBits.apply(&Description::default(), &[Datum::Type(lane), Datum::Text(text.into())])?;
    Some(bits.int()? as u128)
}

pub fn parse(text: &str, lane: Type) -> Result<Array, String> {
    let ragged = || "its lists are not nested evenly".to_owned();
    let spaced = text.replace('[', " [ ").replace(']', " ] ").replace(',', " ");
    let rank = spaced.split_whitespace().take_while(|&word| word == "[").count();
    let (mut shape, mut open, mut bits) = (vec![None; rank], Vec::<u64>::new(), Vec::new());
    for word in spaced.split_whitespace() {
        match (word, open.len()) {
            (_, 0) if shape[0].is_some() => return Err(ragged()),
            ("[", depth) if depth < rank => open.push(0),
            ("]", depth @ 1..) if *shape[depth - 1].get_or_insert(open[depth - 1]) == open[depth - 1] => _ = open.pop(),
            (_, depth) if depth == rank && !["[", "]"].contains(&word) => bits.push(number(word, lane)?),
            _ => return Err(ragged()),
        }
        if let Some(count) = open.last_mut().filter(|_| word != "[") {
            *count += 1;
        }
    }
    Ok(Array { lane, shape: shape.into_iter().collect::<Option<_>>().ok_or_else(ragged)?, bits })
}

/// `name: type = value`, with a line or more for each row.
pub fn print(name: &str, array: &Array) -> String {
    let shape = array.shape.iter().copied().map(Some).collect_vec();
    let head = format!("{name}: {} =", type_of(array.lane, &shape));
    let words = array.bits.iter().map(|&bits| show(array.lane, bits)).collect_vec();
    let rank = array.shape.len();
    let line = format!("{head} {}{}{}", "[".repeat(rank), words.join(", "), "]".repeat(rank));
    if rank == 0 || words.is_empty() || (rank == 1 && line.len() <= LINE_WIDTH) {
        return line + "\n";
    }
    // How many numbers each list holds, from the innermost out.
    let spans = array.shape.iter().rev().scan(1, |span, &size| Some(*span * size as usize).inspect(|&all| *span = all));
    let spans = spans.collect_vec();
    let lists_at = |at: usize| spans.iter().filter(|&&span| at.is_multiple_of(span)).count();
    let (mut text, mut line) = (String::new(), head);
    for (at, word) in words.iter().enumerate() {
        let comma = if at + 1 < words.len() { "," } else { "" };
        let item = format!("{}{word}{}{comma}", "[".repeat(lists_at(at)), "]".repeat(lists_at(at + 1)));
        if lists_at(at) > 0 || line.len() + 1 + item.len() > LINE_WIDTH {
            text += &std::mem::replace(&mut line, " ".repeat(1 + rank - lists_at(at)));
            text.push('\n');
        }
        line.extend([" ", &item]);
    }
    text + &line + "\n"
}

/// Integers are signed, but for `i1`. Every NaN is `nan`, because its other bits are the machine's to choose.
pub fn show(lane: Type, bits: u128) -> String {
    match lane {
        Type::I1 => bits.to_string(),
        Type::F64 => format!("{:?}", f64::from_bits(bits as u64)).to_lowercase(),
        _ if lane.is_float() => {
            format!("{:?}", f32::from_bits(convert_float(lane, Type::F32, bits) as u32)).to_lowercase()
        }
        _ => lane.signed(bits as i128).to_string(),
    }
}
