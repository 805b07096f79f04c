//! One launch of a SPIR-V kernel, as it passes to the child process that talks to the driver, and the answer.

use std::ffi::CString;

use serde::{Deserialize, Serialize};
use spirv::Capability;
use tdgen::model::Api;

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub api: Api,
    pub wish: Wish,
    /// Whether the user is yet to be told which device it is.
    pub is_first: bool,
    pub words: Vec<u32>,
    pub entry: String,
    /// In workgroups.
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub workgroup_bytes: u64,
    pub buffers: Vec<Vec<u8>>,
    /// OpenCL's arguments in their order. On Vulkan, the position is a buffer's binding or a scalar's offset.
    pub arguments: Vec<(u32, Passed)>,
}

#[derive(Serialize, Deserialize)]
pub enum Passed {
    /// An index into `buffers`.
    Buffer(usize),
    Bytes(Vec<u8>),
}

/// Which devices will do. Of those, a GPU is taken first.
#[derive(Clone, Serialize, Deserialize)]
pub enum Wish {
    Any,
    Gpu,
    /// A part of its name, in any case.
    Named(String),
}

/// The buffers after the launch.
pub type Answer = Result<Vec<Vec<u8>>, Refusal>;

#[derive(Serialize, Deserialize)]
pub enum Refusal {
    /// The API's library does not load.
    NoLoader,
    /// With the names of those that were not wished for.
    NoDevice(Vec<String>),
    Failed(String),
}

/// What a runner knows of a device before it takes one.
pub struct Offer<D> {
    pub device: D,
    pub name: String,
    pub is_gpu: bool,
    /// Of two GPUs, the one with memory of its own is taken.
    pub is_discrete: bool,
}

impl Job {
    pub fn capabilities(&self) -> impl Iterator<Item = Capability> {
        crate::reflect::capabilities(&self.words)
    }

    pub fn entry_name(&self) -> Result<CString, Refusal> {
        CString::new(&*self.entry).map_err(|_| Refusal::Failed("a kernel's name cannot hold a zero byte".into()))
    }

    /// Tells the user which device it is, so that a crash or a hang can be laid at its door.
    pub fn choose<D>(&self, offers: Vec<Offer<D>>) -> Result<Offer<D>, Refusal> {
        let (wished, others): (Vec<_>, Vec<_>) = offers.into_iter().partition(|offer| match &self.wish {
            Wish::Any => true,
            Wish::Gpu => offer.is_gpu,
            Wish::Named(part) => offer.name.to_lowercase().contains(&part.to_lowercase()),
        });
        let best = wished.into_iter().min_by_key(|offer| (!offer.is_gpu, !offer.is_discrete));
        let best = best.ok_or_else(|| Refusal::NoDevice(others.into_iter().map(|offer| offer.name).collect()))?;
        if self.is_first {
            crate::failure::note(format!(
                "running on {}{}",
                best.name,
                if best.is_gpu { "" } else { ", which is no GPU" }
            ));
        }
        Ok(best)
    }
}

/// Refuses the module if the device lacks any of these capabilities.
pub fn require(missing: Vec<Capability>) -> Result<(), Refusal> {
    let names = itertools::join(missing.iter().map(|capability| format!("`{capability:?}`")), ", ");
    let message = format!("the kernel needs {names}, which the device lacks. `--features` can turn a capability off");
    if missing.is_empty() { Ok(()) } else { Err(Refusal::Failed(message)) }
}

pub fn within(what: &str, needed: impl Into<u64>, limit: impl Into<u64>) -> Result<(), Refusal> {
    let (needed, limit) = (needed.into(), limit.into());
    let message = format!("the launch needs {needed} {what}, but the device allows {limit}");
    if needed <= limit { Ok(()) } else { Err(Refusal::Failed(message)) }
}
