//! Workgroup and private memory once their objects have constant addresses, which count from the start of a segment.
//!
//! Such an address becomes a generic one under the high word of its segment's aperture, as on the machine.

use tdgen::model::AddressSpace;
use tdgen::semantics::Fault;

use crate::amdhsa::Resources;
use crate::eval::memory::{Kind, Memory};

const WORKGROUP_APERTURE: u64 = 0xffff_fff0 << 32;
const PRIVATE_APERTURE: u64 = 0xffff_fff1 << 32;

#[derive(Default)]
pub struct Segments {
    workgroup: Option<u64>,
    /// For each work item.
    private: Vec<u64>,
}

impl Segments {
    pub fn new(memory: &mut Memory, reserved: &Resources, work_items: u32) -> Result<Segments, Fault> {
        let workgroup = (reserved.workgroup_bytes > 0)
            .then(|| memory.allocate(Kind::Workgroup("LDS".into()), reserved.workgroup_bytes));
        let items = (0..work_items).filter(|_| reserved.private_bytes > 0);
        let private = items.map(|_| memory.allocate(Kind::Stack, reserved.private_bytes)).collect::<Result<_, _>>()?;
        Ok(Segments { workgroup: workgroup.transpose()?, private })
    }

    /// What is added to an address in `space` to make it generic.
    pub fn aperture(&self, space: AddressSpace) -> u64 {
        match space {
            AddressSpace::Workgroup if self.workgroup.is_some() => WORKGROUP_APERTURE,
            AddressSpace::Private if !self.private.is_empty() => PRIVATE_APERTURE,
            _ => 0,
        }
    }

    /// Where a generic address of this work item lies in the interpreter's memory.
    pub fn resolve(&self, address: u64, item: u32) -> u64 {
        let offset = address & u64::from(u32::MAX);
        let start = match address - offset {
            WORKGROUP_APERTURE => self.workgroup,
            PRIVATE_APERTURE => self.private.get(item as usize).copied(),
            _ => None,
        };
        start.map_or(address, |start| start + offset)
    }
}
