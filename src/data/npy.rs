//! Arrays in NumPy's `.npy` files. NumPy has no `bf16`, which is written as `f32`, and no integer beyond 64 bits,
//! which is written as 16 raw bytes.

use itertools::Itertools;
use lowering::invoke::Array;
use npyz::{DType, Endianness, NpyHeader, TypeChar};
use tdgen::model::{Scalar, Type};
use tdgen::semantics::convert_float;

use super::literal;

/// Takes any integers that fit `lane`, or any floats, which it rounds.
pub fn read(mut bytes: &[u8], lane: Type) -> Result<Array, String> {
    let header = NpyHeader::from_reader(&mut bytes).map_err(|why| format!("it is no `.npy` file: {why}"))?;
    let unfit = || format!("its elements are {}, which are not `{lane}`", header.dtype().descr());
    let DType::Plain(format) = header.dtype() else { return Err(unfit()) };
    let width = format.size_field() as usize;
    let stored = match (format.type_char(), width) {
        (TypeChar::Float, 2) => Some(Type::scalar(Scalar::F16)),
        (TypeChar::Float, 4) => Some(Type::F32),
        (TypeChar::Float, 8) => Some(Type::F64),
        (TypeChar::Bool | TypeChar::Int | TypeChar::Uint | TypeChar::RawData, 1..=16) => Type::int(8 * width as u32),
        _ => None,
    };
    let stored = stored.filter(|stored| stored.is_float() == lane.is_float()).ok_or_else(unfit)?;
    let shape = header.shape().to_vec();
    let len = Array::len_of(&shape).ok_or_else(|| format!("it has more than {} elements", Array::MAX_LEN))?;
    if bytes.len() < len * width {
        return Err("it ends before its last element".into());
    }
    let element = |index: usize| {
        let mut word = [0; 16];
        word[..width].copy_from_slice(&bytes[position(&header, index as u64) * width..][..width]);
        if format.endianness() == Endianness::Big {
            word[..width].reverse();
        }
        let is_signed = matches!(format.type_char(), TypeChar::Int | TypeChar::RawData);
        convert(u128::from_le_bytes(word), stored, is_signed, lane)
    };
    Ok(Array { lane, bits: (0..len).map(element).try_collect()?, shape })
}

/// Where the file holds the element with this row-major index.
fn position(header: &NpyHeader, mut index: u64) -> usize {
    let along = |(&size, &stride): (&u64, &u64)| {
        let step = index % size * stride;
        index /= size;
        step
    };
    header.shape().iter().zip(header.strides()).rev().map(along).sum::<u64>() as usize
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
    let mut bytes = [&b"\x93NUMPY\x02\x00"[..], &(length as u32).to_le_bytes(), header.as_bytes()].concat();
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
