//! Run-time values: lanes of bits, each of which may be poison, and how they lie in bytes.

use smallvec::{SmallVec, smallvec};

use super::Fault;
use crate::model::{Datum, Type};

/// Carries a mark of the world's choosing, so that a message can say where it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Poison(pub u32);

/// The bits above the lane's width are zero.
pub type Lane = Result<u128, Poison>;

pub type Byte = Result<u8, Poison>;

/// A value of a dialect's own type is held as what represents it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Concrete {
    pub ty: Type,
    pub lanes: SmallVec<[Lane; 1]>,
}

impl Concrete {
    pub fn splat(ty: Type, lane: Lane) -> Concrete {
        Concrete { ty, lanes: smallvec![lane; ty.lanes as usize] }
    }

    /// Keeps the bits that fit, in every lane.
    pub fn from_bits(ty: Type, bits: u128) -> Concrete {
        Concrete::splat(ty, Ok(ty.unsigned(bits as i128)))
    }

    pub fn constant(ty: Type, datum: &Datum) -> Option<Concrete> {
        let lanes = (0..ty.lanes as usize).map(|at| Some(Ok(ty.unsigned(datum.lane(at)?))));
        Some(Concrete { ty, lanes: lanes.collect::<Option<_>>()? })
    }

    /// `None` if any lane is poison.
    pub fn to_datum(&self) -> Option<Datum> {
        let lanes: Option<Datum> = self.lanes.iter().map(|lane| Some(lane.ok()? as i128)).collect();
        lanes?.as_constant(self.ty)
    }

    /// The bits of a scalar that may not be poison, because it is used as `role`.
    pub fn defined(&self, role: &'static str) -> Result<u128, Fault> {
        self.lanes[0].map_err(|poison| Fault::Poisoned(role, poison))
    }

    /// The same bits as another type of the same size, with lane 0 lowest.
    pub fn bitcast(&self, ty: Type) -> Concrete {
        let (from, to) = (self.ty.bits(), ty.bits());
        let lane = |start: u32| {
            let (mut bits, mut filled) = (0, 0);
            while filled < to {
                let (source, offset) = ((start + filled) / from, (start + filled) % from);
                bits |= self.lanes.get(source as usize).map_or(Ok(0), |lane| *lane)? >> offset << filled;
                filled += from - offset;
            }
            Ok(ty.unsigned(bits as i128))
        };
        Concrete { ty, lanes: (0..ty.lanes).map(|at| lane(at * to)).collect() }
    }

    /// Little-endian. Bits that only fill up the last byte are zero.
    pub fn to_bytes(&self) -> SmallVec<[Byte; 16]> {
        let bytes = self.bitcast(Type::I8.with_lanes(self.ty.bytes()));
        bytes.lanes.iter().map(|lane| lane.map(|bits| bits as u8)).collect()
    }

    pub fn from_bytes(ty: Type, bytes: &[Byte]) -> Concrete {
        let lanes = bytes.iter().map(|byte| byte.map(u128::from)).collect();
        Concrete { ty: Type::I8.with_lanes(bytes.len() as u32), lanes }.bitcast(ty)
    }
}
