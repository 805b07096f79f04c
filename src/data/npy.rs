//! Arrays in NumPy's `.npy` files. NumPy has no `bf16`, which is written as `f32`, and no integer beyond 64 bits,
//! which is written as 16 raw bytes.

use itertools::Itertools;
use lowering::invoke::Array;
use tdgen::model::{Scalar, Type};
use tdgen::semantics::convert_float;

use super::literal;

const MAGIC: &[u8] = b"\x93NUMPY";

struct Header<'a> {
    /// As in `<i4`: the byte order, the kind, and the bytes of an element.
    format: &'a str,
    is_column_major: bool,
    shape: Vec<u64>,
}

/// Takes any integers that fit `lane`, or any floats, which it rounds.
pub fn read(mut bytes: &[u8], lane: Type) -> Result<Array, String> {
    let header = Header::take(&mut bytes).ok_or("it is no `.npy` file of numbers")?;
    let stored = header.element().filter(|stored| stored.is_float() == lane.is_float());
    let stored = stored.ok_or_else(|| format!("its elements are '{}', which are not `{lane}`", header.format))?;
    let width = stored.bytes() as usize;
    let len = Array::len_of(&header.shape).ok_or_else(|| format!("it has more than {} elements", Array::MAX_LEN))?;
    if bytes.len() < len * width {
        return Err("it ends before its last element".into());
    }
    let element = |index: usize| {
        let mut word = [0; 16];
        word[..width].copy_from_slice(&bytes[header.position(index) * width..][..width]);
        if header.format.starts_with('>') {
            word[..width].reverse();
        }
        convert(u128::from_le_bytes(word), stored, header.format.contains(['i', 'V']), lane)
    };
    Ok(Array { lane, bits: (0..len).map(element).try_collect()?, shape: header.shape })
}

impl<'a> Header<'a> {
    /// It is a Python dictionary, but one of a fixed form. A general parser of those can take exponential time.
    fn take(bytes: &mut &'a [u8]) -> Option<Header<'a>> {
        let version = *bytes.split_off(..8)?.strip_prefix(MAGIC)?.first()?;
        let length = bytes.split_off(..if version == 1 { 2 } else { 4 })?;
        let length = length.iter().rev().fold(0, |length, &byte| length << 8 | usize::from(byte));
        let text = str::from_utf8(bytes.split_off(..length)?).ok()?;
        let value = |key: &str| Some(text.split_once(key)?.1.split_once(':')?.1.trim_start());
        let sizes = value("shape")?.strip_prefix('(')?.split_once(')')?.0.split(',').map(str::trim);
        Some(Header {
            format: value("descr")?.strip_prefix(['\'', '"'])?.split(['\'', '"']).next()?,
            is_column_major: value("fortran_order")?.starts_with("True"),
            shape: sizes.filter(|size| !size.is_empty()).map(|size| size.parse().ok()).collect::<Option<_>>()?,
        })
    }

    fn element(&self) -> Option<Type> {
        match self.format.strip_prefix(['<', '>', '|', '='])?.split_at_checked(1)? {
            ("f", "2") => Some(Type::scalar(Scalar::F16)),
            ("f", "4") => Some(Type::F32),
            ("f", "8") => Some(Type::F64),
            ("b" | "i" | "u" | "V", width) => Type::int(8 * u32::from(width.parse::<u8>().ok()?)),
            _ => None,
        }
    }

    /// Where the file holds the element with this row-major index.
    fn position(&self, mut index: usize) -> usize {
        if !self.is_column_major {
            return index;
        }
        self.shape.iter().rev().fold(0, |position, &size| {
            let along = index % size as usize;
            index /= size as usize;
            position * size as usize + along
        })
    }
}

fn convert(bits: u128, stored: Type, is_signed: bool, lane: Type) -> Result<u128, String> {
    let signed = stored.signed(bits as i128);
    match stored {
        _ if stored == lane => Some(bits),
        _ if stored.is_float() => Some(convert_float(stored, lane, bits)),
        _ if is_signed => literal::fit(signed < 0, signed.unsigned_abs(), lane),
        _ => literal::fit(false, bits, lane),
    }
    .ok_or_else(|| format!("{} does not fit `{lane}`", if is_signed { signed } else { bits as i128 }))
}

pub fn write(array: &Array) -> Vec<u8> {
    let lane = array.lane;
    let (kind, width) = match lane.element {
        Scalar::Int(1) => ("|b", 1),
        Scalar::Int(65..) => ("|V", 16),
        Scalar::Int(_) => ("<i", lane.bytes().next_power_of_two()),
        Scalar::BF16 => ("<f", 4),
        _ => ("<f", lane.bytes()),
    };
    let shape = array.shape.iter().map(|size| format!("{size},")).join(" ");
    let header = format!("{{'descr': '{kind}{width}', 'fortran_order': False, 'shape': ({shape}), }}");
    // With the 12 bytes before it, the header fills a multiple of 64.
    let length = (header.len() + 13).next_multiple_of(64) - 12;
    let header = format!("{header:0$}\n", length - 1);
    let mut bytes = [MAGIC, &[2, 0], &(length as u32).to_le_bytes(), header.as_bytes()].concat();
    for &bits in &array.bits {
        let stored = match lane.element {
            Scalar::BF16 => bits << 16,
            Scalar::Int(2..) => lane.signed(bits as i128) as u128,
            _ => bits,
        };
        bytes.extend(&stored.to_le_bytes()[..width as usize]);
    }
    bytes
}
