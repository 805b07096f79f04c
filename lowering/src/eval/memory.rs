//! Memory as separate allocations, whose bytes may each be poison.
//!
//! An address is a plain integer. Allocations lie 8 GiB apart and none is reused, so a stray address still tells
//! which allocation it came from. Only the memory of a workgroup and its work items lies close together, below 2 GiB,
//! because a GPU may reach it by 32 bits.

use std::fmt;
use std::sync::Arc;

use tdgen::semantics::{Byte, Fault, Poison};

/// Marks the bytes that nothing has written.
pub const UNWRITTEN: Poison = Poison(0);

const SPACING_BITS: u32 = 33;
const NEAR_GAP: u64 = 4096;
const NEAR_END: u64 = 1 << 31;
const MAX_LIVE_BYTES: u64 = 1 << 30;

#[derive(Clone, PartialEq, Eq)]
pub enum Kind {
    /// By the one who runs the program, under this name.
    Given(String),
    Global(Arc<str>),
    Constant(Arc<str>),
    Workgroup(Arc<str>),
    /// A function or global that another module defines.
    Extern(Arc<str>),
    /// The function with this index.
    Code(usize),
    Stack,
    Heap,
}

struct Allocation {
    kind: Kind,
    /// `None` once it is freed. Zero is an unwritten byte, so that untouched pages cost nothing.
    cells: Option<Vec<u32>>,
}

#[derive(Default)]
pub struct Memory {
    allocations: Vec<Allocation>,
    live_bytes: u64,
    /// The address and the index of each allocation of the running workgroup.
    near: Vec<(u64, usize)>,
    /// Where the next goes, while a workgroup runs.
    next_near: Option<u64>,
}

fn encode(byte: Byte) -> u32 {
    byte.map_or_else(|poison| poison.0 << 1, |bits| u32::from(bits) << 1 | 1)
}

fn decode(cell: u32) -> Byte {
    if cell & 1 == 1 { Ok((cell >> 1) as u8) } else { Err(Poison(cell >> 1)) }
}

impl Memory {
    pub fn allocate(&mut self, kind: Kind, size: u64) -> Result<u64, Fault> {
        if size > MAX_LIVE_BYTES - self.live_bytes {
            return Err(Fault::Unknown(format!("{size} more bytes would pass the interpreter's limit of 1 GiB")));
        }
        let near = self.next_near.filter(|_| matches!(kind, Kind::Workgroup(_) | Kind::Stack));
        if let Some(address) = near {
            if address + size >= NEAR_END {
                return Err(Fault::Unknown("the workgroup has used up the interpreter's 2 GiB of addresses".into()));
            }
            self.near.push((address, self.allocations.len()));
            self.next_near = Some((address + size).next_multiple_of(NEAR_GAP) + NEAR_GAP);
        }
        self.live_bytes += size;
        self.allocations.push(Allocation { kind, cells: Some(vec![encode(Err(UNWRITTEN)); size as usize]) });
        Ok(near.unwrap_or((self.allocations.len() as u64) << SPACING_BITS))
    }

    /// Frees what the last workgroup had.
    pub fn start_workgroup(&mut self) {
        self.near.clone().into_iter().for_each(|(address, _)| self.free(address));
        self.near.clear();
        self.next_near = Some(2 * NEAR_GAP);
    }

    /// Zeros follow the `first` bytes.
    pub fn allocate_with(&mut self, kind: Kind, size: u64, first: &[u8]) -> Result<u64, Fault> {
        let address = self.allocate(kind, size)?;
        self.cells(address, size, "write")?.fill(encode(Ok(0)));
        self.initialize(address, first).map(|()| address)
    }

    /// Writes even to a constant.
    pub fn initialize(&mut self, address: u64, bytes: &[u8]) -> Result<(), Fault> {
        let cells = self.cells(address, bytes.len() as u64, "write")?;
        cells.iter_mut().zip(bytes).for_each(|(cell, &byte)| *cell = encode(Ok(byte)));
        Ok(())
    }

    /// The nearest allocation, and how far the address is from its start.
    fn locate(&self, address: u64) -> Option<(usize, i64)> {
        if address < NEAR_END {
            let after = self.near.partition_point(|&(start, _)| start <= address + NEAR_GAP / 2);
            let (start, index) = self.near[after.checked_sub(1)?];
            return Some((index, address.wrapping_sub(start) as i64));
        }
        let number = address.checked_add(1 << (SPACING_BITS - 1))? >> SPACING_BITS;
        let index = (number as usize).checked_sub(1).filter(|&index| index < self.allocations.len())?;
        Some((index, address.wrapping_sub(number << SPACING_BITS) as i64))
    }

    /// The kind of the nearest allocation, and the offset in it.
    pub fn kind_at(&self, address: u64) -> Option<(&Kind, i64)> {
        self.locate(address).map(|(index, offset)| (&self.allocations[index].kind, offset))
    }

    /// The kind and size of the live allocation that starts at `address`.
    pub fn starting_at(&self, address: u64) -> Option<(&Kind, u64)> {
        let allocation = &self.allocations[self.locate(address).filter(|&(_, offset)| offset == 0)?.0];
        Some((&allocation.kind, allocation.cells.as_ref()?.len() as u64))
    }

    pub fn free(&mut self, address: u64) {
        let cells = self.locate(address).and_then(|(index, _)| self.allocations[index].cells.take());
        self.live_bytes -= cells.map_or(0, |cells| cells.len() as u64);
    }

    fn cells(&mut self, address: u64, count: u64, verb: &str) -> Result<&mut [u32], Fault> {
        let access = || format!("a {verb} of {count} byte{}", if count == 1 { "" } else { "s" });
        let Some((index, offset)) = self.locate(address) else {
            return Err(Fault::Undefined(format!("{} at {address:#x}, where there is no memory", access())));
        };
        let Allocation { kind, cells } = &mut self.allocations[index];
        let Some(cells) = cells else {
            return Err(Fault::Undefined(format!("{} of {kind} after it was freed", access())));
        };
        let size = cells.len();
        let range = usize::try_from(offset).ok().and_then(|start| Some(start..start.checked_add(count as usize)?));
        range.and_then(|range| cells.get_mut(range)).ok_or_else(|| match kind {
            Kind::Extern(_) => Fault::Unknown(format!("{} of {kind}", access())),
            _ => {
                Fault::Undefined(format!("out of bounds: {} at offset {offset} of {kind}, which has {size}", access()))
            }
        })
    }

    fn writable(&mut self, address: u64, count: u64) -> Result<&mut [u32], Fault> {
        match self.locate(address).map(|(index, _)| &self.allocations[index].kind) {
            Some(kind @ Kind::Constant(_)) => Err(Fault::Undefined(format!("a write to {kind}"))),
            _ => self.cells(address, count, "write"),
        }
    }

    pub fn load(&mut self, address: u64, bytes: &mut [Byte]) -> Result<(), Fault> {
        let cells = self.cells(address, bytes.len() as u64, "read")?;
        bytes.iter_mut().zip(cells).for_each(|(byte, cell)| *byte = decode(*cell));
        Ok(())
    }

    pub fn store(&mut self, address: u64, bytes: &[Byte]) -> Result<(), Fault> {
        self.writable(address, bytes.len() as u64)?
            .iter_mut()
            .zip(bytes)
            .for_each(|(cell, &byte)| *cell = encode(byte));
        Ok(())
    }

    pub fn fill(&mut self, address: u64, count: u64, byte: u8) -> Result<(), Fault> {
        if count > 0 {
            self.writable(address, count)?.fill(encode(Ok(byte)));
        }
        Ok(())
    }

    /// The two ranges may overlap.
    pub fn copy(&mut self, to: u64, from: u64, count: u64) -> Result<(), Fault> {
        if count > 0 {
            let cells = self.cells(from, count, "read")?.to_vec();
            self.writable(to, count)?.copy_from_slice(&cells);
        }
        Ok(())
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Kind::Given(name) => f.write_str(name),
            Kind::Global(name) => write!(f, "the global `{name}`"),
            Kind::Constant(name) => write!(f, "the constant `{name}`"),
            Kind::Workgroup(name) => write!(f, "the workgroup memory `{name}`"),
            Kind::Extern(name) => write!(f, "`{name}`, which the program does not define"),
            Kind::Code(_) => f.write_str("a function's code"),
            Kind::Stack => f.write_str("stack memory"),
            Kind::Heap => f.write_str("heap memory"),
        }
    }
}
