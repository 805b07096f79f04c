//! The C functions that `vector.print` becomes, with the formats that it uses.

use tdgen::semantics::Fault;

use super::memory::Memory;
use super::world::ProgramWorld;

/// The significant digits of `%g`.
const DIGITS: i32 = 6;

/// `None` for any other function or format.
pub fn call(world: &mut ProgramWorld, name: &str, arguments: &[u64]) -> Result<Option<u64>, Fault> {
    let text = match (name, arguments) {
        ("putchar", &[character]) => {
            world.printed.push(character as u8);
            return Ok(Some(character & 0xff));
        }
        ("printf", &[format, ref rest @ ..]) => match (&string(&mut world.memory, format)?[..], rest) {
            (b"%ld", &[number]) => (number as i64).to_string().into_bytes(),
            (b"%lu", &[number]) => number.to_string().into_bytes(),
            (plain, _) if !plain.contains(&b'%') => plain.to_vec(),
            _ => return Ok(None),
        },
        ("strfromd", &[to, room, format, bits]) if string(&mut world.memory, format)? == b"%g" => {
            let text = general(f64::from_bits(bits), DIGITS);
            if let Some(room) = room.checked_sub(1) {
                world.memory.store(to, &text.bytes().take(room as usize).chain([0]).map(Ok).collect::<Vec<_>>())?;
            }
            return Ok(Some(text.len() as u64));
        }
        _ => return Ok(None),
    };
    world.printed.extend(&text);
    Ok(Some(text.len() as u64))
}

pub fn string(memory: &mut Memory, address: u64) -> Result<Vec<u8>, Fault> {
    let (mut text, mut byte) = (Vec::new(), [Ok(0)]);
    loop {
        memory.load(address.wrapping_add(text.len() as u64), &mut byte)?;
        match byte[0].map_err(|poison| Fault::Poisoned("a character of a string", poison))? {
            0 => return Ok(text),
            character => text.push(character),
        }
    }
}

/// As `%e` writes it, with so many digits after the point.
pub fn scientific(number: f64, precision: usize) -> String {
    let text = format!("{number:.precision$e}");
    match text.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None if number.is_nan() && number.is_sign_negative() => "-nan".into(),
        None => text.to_lowercase(),
    }
}

/// As `%g` writes it, with so many significant digits.
pub fn general(number: f64, significant: i32) -> String {
    let trimmed = |text: &str| {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }.to_owned()
    };
    let text = scientific(number, significant as usize - 1);
    let Some((digits, exponent)) = text.split_once('e') else { return text };
    match exponent.parse::<i32>().ok().filter(|exponent| (-4..significant).contains(exponent)) {
        Some(exponent) => trimmed(&format!("{number:.0$}", (significant - 1 - exponent) as usize)),
        None => format!("{}e{exponent}", trimmed(digits)),
    }
}
