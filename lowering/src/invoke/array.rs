//! Arrays of numbers, and how they lie in memory behind a memref.

use tdgen::model::Type;

use crate::ir::Argument;

/// The most bytes behind one argument.
const MAX_BYTES: i128 = 1 << 28;

/// Scalars in row-major order. One with an empty shape is a single number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Array {
    pub lane: Type,
    pub shape: Vec<u64>,
    /// Each is zero above the lane's width.
    pub bits: Vec<u128>,
}

/// Where a memref's elements lie, counted in elements from its address.
pub(super) struct View {
    pub offset: i64,
    pub sizes: Vec<u64>,
    pub strides: Vec<i64>,
}

/// `ty` with lanes that fill a power of two of bytes.
pub(super) fn stored(ty: Type) -> Type {
    ty.with_int_bits(ty.bits().next_power_of_two().max(8)).filter(|_| ty.is_int()).unwrap_or(ty)
}

pub(super) fn element_bytes(element: Type) -> usize {
    stored(element).bytes().next_power_of_two() as usize
}

impl Array {
    pub const MAX_LEN: u64 = 1 << 26;

    /// How many numbers a shape holds, unless they are more than `MAX_LEN`.
    pub fn len_of(shape: &[u64]) -> Option<usize> {
        let len = shape.iter().fold(1u64, |len, &size| len.saturating_mul(size));
        (len <= Array::MAX_LEN && shape.iter().all(|&size| size <= Array::MAX_LEN)).then_some(len as usize)
    }

    pub(super) fn scatter(&self, element: Type, view: &View) -> Result<Vec<u8>, &'static str> {
        let (step, lane_bytes) = (element_bytes(element), element_bytes(self.lane));
        let reach = |(&size, &stride): (&u64, &i64)| i128::from(size.saturating_sub(1)) * i128::from(stride);
        let reaches = || view.sizes.iter().zip(&view.strides).map(reach);
        let first = i128::from(view.offset) + reaches().filter(|&reach| reach < 0).sum::<i128>();
        let end = i128::from(view.offset) + reaches().filter(|&reach| reach > 0).sum::<i128>() + 1;
        match self.bits.is_empty() {
            true => return Ok(Vec::new()),
            false if first < 0 => return Err("its strides reach before its address"),
            false if end > MAX_BYTES / step as i128 => return Err("it takes more than 256 MiB"),
            false => {}
        }
        let mut bytes = vec![0; end as usize * step];
        let positions = view.positions().ok_or("it has too many elements")?;
        for (position, lanes) in positions.zip(self.bits.chunks(element.lanes as usize)) {
            for (place, lane) in bytes[position as usize * step..].chunks_mut(lane_bytes).zip(lanes) {
                place.copy_from_slice(&lane.to_le_bytes()[..lane_bytes]);
            }
        }
        Ok(bytes)
    }

    pub(super) fn gather(element: Type, mut shape: Vec<u64>, bytes: &[u8]) -> Option<Array> {
        let lane = element.lane();
        let number =
            |bytes: &[u8]| lane.unsigned(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | i128::from(byte)));
        let lanes =
            |element_bytes| <[u8]>::chunks(element_bytes, self::element_bytes(lane)).take(element.lanes as usize);
        let bits: Vec<u128> = bytes.chunks(element_bytes(element)).flat_map(lanes).map(number).collect();
        shape.extend(element.is_vector().then_some(u64::from(element.lanes)));
        (Array::len_of(&shape)? == bits.len()).then_some(Array { lane, shape, bits })
    }
}

impl View {
    /// The strides and offset that the type states, and the tightest for those that it leaves open.
    pub fn of(argument: &Argument, sizes: &[u64]) -> Result<View, &'static str> {
        let (stated, offset) = match argument {
            Argument::Descriptor { strides, offset, .. } => (&strides[..], offset.unwrap_or(0)),
            _ => (&[][..], 0),
        };
        let (mut strides, mut span) = (vec![0; sizes.len()], 1i64);
        for (axis, &size) in sizes.iter().enumerate().rev() {
            strides[axis] = stated.get(axis).copied().flatten().unwrap_or(span);
            let reach = i64::try_from(size).ok().and_then(|size| strides[axis].checked_mul(size)?.checked_abs());
            span = span.max(reach.ok_or("its strides overflow")?);
        }
        Ok(View { offset, sizes: sizes.to_vec(), strides })
    }

    /// Those of a descriptor, after its addresses.
    pub fn words(&self) -> Vec<i64> {
        let sizes = self.sizes.iter().map(|&size| size as i64);
        [self.offset].into_iter().chain(sizes).chain(self.strides.iter().copied()).collect()
    }

    /// In row-major order.
    pub fn positions(&self) -> Option<impl Iterator<Item = i64> + use<>> {
        let (offset, axes): (_, Vec<_>) = (self.offset, self.sizes.iter().copied().zip(self.strides.clone()).collect());
        Some((0..Array::len_of(&self.sizes)? as u64).map(move |mut index| {
            axes.iter().rev().fold(offset, |position, &(size, stride)| {
                let along = (index % size) as i64;
                index /= size;
                position.wrapping_add(along.wrapping_mul(stride))
            })
        }))
    }
}
