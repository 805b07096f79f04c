//! How types, constants, names and places are written in MLIR.

use itertools::Itertools;
use tdgen::Description;
use tdgen::generate::mlir_type;
use tdgen::model::{Datum, Type};
use tdgen::semantics::convert_float;

use crate::ir::{Argument, Place};

pub fn types(description: &Description, types: &[Type]) -> String {
    types.iter().map(|&ty| mlir_type(description, ty)).join(", ")
}

pub fn function_type(parameters: &str, results: &str, result_count: usize) -> String {
    if result_count == 1 { format!("({parameters}) -> {results}") } else { format!("({parameters}) -> ({results})") }
}

pub fn argument(description: &Description, argument: &Argument) -> String {
    fn extent<T: ToString>(extent: &Option<T>) -> String {
        extent.as_ref().map_or("?".into(), T::to_string)
    }
    let is_number = |ty: &Type| ty.is_int() || ty.is_float();
    match argument {
        Argument::Value(ty) => mlir_type(description, *ty),
        Argument::Buffer { element, shape } if is_number(element) => {
            let shape = shape.iter().map(|size| format!("{size}x")).join("");
            format!("memref<{shape}{}>", mlir_type(description, *element))
        }
        Argument::Descriptor { element, shape, strides, offset } if is_number(element) => {
            let shape = shape.iter().map(|size| extent(size) + "x").join("");
            let layout = format!("strided<[{}], offset: {}>", strides.iter().map(extent).join(", "), extent(offset));
            format!("memref<{shape}{}, {layout}>", mlir_type(description, *element))
        }
        _ => "none".into(),
    }
}

pub fn string(text: &str) -> String {
    let byte = |byte: u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("\"{}\"", text.bytes().map(byte).join(""))
}

pub fn symbol(name: &str) -> String {
    let is_bare = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_$.".contains(c));
    if is_bare { format!("@{name}") } else { format!("@{}", string(name)) }
}

pub fn integer(value: i128) -> String {
    if i64::try_from(value).is_ok() { value.to_string() } else { format!("{value} : i128") }
}

pub fn list(items: impl IntoIterator<Item = i128>) -> String {
    format!("[{}]", items.into_iter().map(integer).join(", "))
}

pub fn constant(description: &Description, ty: Type, datum: &Datum) -> String {
    let lanes = match datum.list() {
        Some(lanes) => format!("[{}]", lanes.iter().map(|&bits| lane(ty, bits)).join(", ")),
        None => lane(ty, datum.int().unwrap_or_default()),
    };
    match ty {
        _ if ty.is_vector() => format!("dense<{lanes}> : {}", mlir_type(description, ty)),
        _ if ty == Type::I1 || !(ty.is_int() || ty.is_float()) => lanes,
        _ => format!("{lanes} : {ty}"),
    }
}

fn lane(ty: Type, bits: i128) -> String {
    match ty.lane() {
        Type::I1 => (bits != 0).to_string(),
        ty if ty.is_float() => decimal(ty, ty.unsigned(bits)).unwrap_or_else(|| format!("0x{:X}", ty.unsigned(bits))),
        _ => bits.to_string(),
    }
}

/// A short number that gives these bits when it is read as MLIR reads one: as an `f64`, which is then rounded.
fn decimal(ty: Type, bits: u128) -> Option<String> {
    let text = match ty {
        Type::F64 => format!("{:?}", f64::from_bits(bits as u64)),
        _ => format!("{:?}", f32::from_bits(convert_float(ty, Type::F32, bits) as u32)),
    };
    let number = text.parse::<f64>().ok().filter(|number| number.is_finite())?;
    let text = if text.contains('.') { text } else { text.replace('e', ".0e") };
    (convert_float(Type::F64, ty, number.to_bits().into()) == bits).then_some(text)
}

/// The first `read` places, an arrow, and those that are written.
pub fn places(description: &Description, places: &[Place], read: usize) -> String {
    let place = |place: &Place| match *place {
        Place::Register(register) => description.registers[register].name.clone(),
        Place::Spill(slot) => format!("spill({slot})"),
        Place::Incoming(offset) => format!("incoming({offset})"),
        Place::Outgoing(offset) => format!("outgoing({offset})"),
        Place::Nowhere => "_".into(),
    };
    let (read, written) = places.split_at(read.min(places.len()));
    let [read, written] = [read, written].map(|places| places.iter().map(place).join(", "));
    string(if written.is_empty() { read } else { format!("{read} -> {written}") }.trim_start())
}

/// Any place but a register.
pub fn parse_place(text: &str) -> Option<Place> {
    /// Far beyond any real frame, and small enough that a frame's size cannot overflow.
    const LIMIT: u32 = 1 << 24;
    if text == "_" {
        return Some(Place::Nowhere);
    }
    let (kind, number) = text.strip_suffix(')')?.split_once('(')?;
    let number = number.parse().ok().filter(|&number| number < LIMIT)?;
    match kind {
        "spill" => Some(Place::Spill(number)),
        "incoming" => Some(Place::Incoming(number)),
        "outgoing" => Some(Place::Outgoing(number)),
        _ => None,
    }
}
