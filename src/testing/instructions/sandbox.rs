//! The world in which a meaning runs for a probe: one small piece of memory, and a launch along x.

use std::cell::Cell;
use std::ops::Range;

use tdgen::Description;
use tdgen::model::{AddressSpace, CoreOp, Datum, Type};
use tdgen::semantics::{Byte, Concrete, Fault, Poison, World};

use super::probe::Shape;

/// Where the memory lies.
pub const ORIGIN: u64 = 1 << 20;

pub struct Sandbox {
    /// Without any, every access succeeds.
    pub memory: Option<Vec<Byte>>,
    /// From the first to the last byte that was accessed.
    pub touched: Option<Range<u64>>,
    /// The space that the meaning made a pointer into.
    pub space: Cell<Option<AddressSpace>>,
    pub has_asked_for_ids: bool,
    pub group: u32,
    lane: u32,
    shape: Shape,
    wave_size: Option<u32>,
}

impl Sandbox {
    pub fn new(description: &Description, shape: Shape, memory: Option<&[u8]>) -> Sandbox {
        Sandbox {
            memory: memory.map(|bytes| bytes.iter().copied().map(Ok).collect()),
            touched: None,
            space: Cell::new(None),
            has_asked_for_ids: false,
            group: 0,
            lane: 0,
            shape,
            wave_size: description.wave_size(),
        }
    }

    fn access(&mut self, address: u64, count: usize) -> Result<Option<&mut [Byte]>, Fault> {
        let outside = || Fault::Undefined("the access is out of bounds".into());
        let end = address.checked_add(count as u64).ok_or_else(outside)?;
        let before = self.touched.take().unwrap_or(address..end);
        self.touched = Some(before.start.min(address)..before.end.max(end));
        let Some(memory) = &mut self.memory else { return Ok(None) };
        let start = address.checked_sub(ORIGIN).ok_or_else(outside)? as usize;
        memory.get_mut(start..).and_then(|rest| rest.get_mut(..count)).map(Some).ok_or_else(outside)
    }
}

impl World for Sandbox {
    fn poison(&self) -> Poison {
        Poison(0)
    }

    fn load(&mut self, address: u64, bytes: &mut [Byte]) -> Result<(), Fault> {
        self.access(address, bytes.len())?.into_iter().for_each(|held| bytes.copy_from_slice(held));
        Ok(())
    }

    fn store(&mut self, address: u64, bytes: &[Byte]) -> Result<(), Fault> {
        self.access(address, bytes.len())?.into_iter().for_each(|held| held.copy_from_slice(bytes));
        Ok(())
    }

    fn aperture(&self, space: AddressSpace) -> u64 {
        self.space.set(Some(space));
        0
    }

    fn enter_lane(&mut self, lane: u32) {
        self.lane = lane;
    }

    fn perform(
        &mut self,
        op: CoreOp,
        _: &[&Concrete],
        immediates: &[Datum],
        result: Option<Type>,
    ) -> Result<Option<Concrete>, Fault> {
        let immediate = |at: usize| immediates.get(at).and_then(Datum::int).unwrap_or(0);
        let along_x = |x: u32, other: u32| if immediate(0) == 0 { x } else { other };
        let id = |x: u32| Some(along_x(x, 0)).filter(|&id| i128::from(id) < immediate(1));
        let answer = match op {
            CoreOp::Barrier | CoreOp::Fence => return Ok(None),
            CoreOp::Address | CoreOp::ExternAddress => {
                return Ok(result.map(|ty| Concrete::from_bits(ty, ORIGIN.into())));
            }
            CoreOp::WorkItemId => id(self.lane),
            CoreOp::WorkgroupId => id(self.group),
            CoreOp::WorkgroupSize => Some(along_x(self.shape.lanes, 1)),
            CoreOp::WorkgroupCount => Some(along_x(self.shape.groups, 1)),
            CoreOp::SubgroupLane => Some(self.lane),
            CoreOp::SubgroupId => Some(0),
            CoreOp::SubgroupSize => self.wave_size,
            _ => return Err(Fault::Unknown(format!("`{op}` needs a running program"))),
        };
        self.has_asked_for_ids = true;
        Ok(result.map(|ty| Concrete::splat(ty, answer.map(u128::from).ok_or(Poison(0)))))
    }
}
