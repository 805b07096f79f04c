//! Which registers hold what when a kernel starts. Only what it asks for is there, packed in a fixed order.

use std::collections::BTreeSet;

use tdgen::Description;
use tdgen::model::{OpId, RegisterClassId, Statics, Type};

use crate::ir::{Function, Inst};
use crate::{Error, Result};

/// In the order of their registers. A variant's spelling is what an op's `let preloaded` says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::EnumString, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Preloaded {
    DispatchPtr,
    QueuePtr,
    KernargSegmentPtr,
    FlatScratchInit,
    WorkgroupIdX,
    WorkgroupIdY,
    WorkgroupIdZ,
    PrivateSegmentWavefrontOffset,
    WorkitemIdX,
    WorkitemIdY,
    WorkitemIdZ,
    WorkitemIdsX,
    WorkitemIdsXy,
    WorkitemIdsXyz,
    /// In no register: it lies at a distance from the arguments.
    HiddenArguments,
}

use Preloaded::*;

impl Preloaded {
    pub const FOR_SCRATCH: [Preloaded; 2] = [FlatScratchInit, PrivateSegmentWavefrontOffset];

    pub fn of(description: &Description, op: OpId) -> Option<Preloaded> {
        description.ops[op].preloaded.as_ref()?.parse().ok()
    }

    /// Each instruction that takes a value from a preloaded register.
    pub fn all_in<'f>(description: &Description, function: &'f Function) -> Result<Vec<(Preloaded, &'f Inst)>> {
        let insts = function.insts().filter_map(|inst| Some((inst, description.ops[inst.op].preloaded.as_ref()?)));
        let read = insts.map(|(inst, name)| match (name.parse(), &inst.results[..]) {
            (Ok(what), &[_]) => Ok((what, inst)),
            _ => Err(Error::new(&inst.location, format!("a code object preloads no value named `{name}`"))),
        });
        read.collect()
    }

    /// The first op that stands for it, with the class and type of its result.
    pub fn op(self, description: &Description) -> Option<(OpId, RegisterClassId, Type)> {
        let mut ops = description.ops.keys().filter(|&op| Preloaded::of(description, op) == Some(self));
        let op = ops.find(|&op| description.is_available(op))?;
        let port = description.ops[op].signature.results.first()?;
        let ty = port.ty.ty(description, &Statics::default())?;
        Some((op, description.port_class(port, ty)?, ty))
    }

    pub fn is_user_register(self) -> bool {
        self <= FlatScratchInit
    }

    pub fn is_packed(self) -> bool {
        matches!(self, WorkitemIdsX | WorkitemIdsXy | WorkitemIdsXyz)
    }

    /// For an id of a work item, the last dimension that it covers.
    pub fn work_item_dimension(self) -> Option<u32> {
        match self {
            WorkitemIdX | WorkitemIdsX => Some(0),
            WorkitemIdY | WorkitemIdsXy => Some(1),
            WorkitemIdZ | WorkitemIdsXyz => Some(2),
            _ => None,
        }
    }
}

pub struct Preloads {
    /// The number of the first register of each.
    pub numbers: Vec<(Preloaded, u32)>,
    /// The registers before the ids of the workgroup.
    pub user_count: u32,
    /// All scalar registers that the hardware sets.
    pub scalar_count: u32,
}

impl Preloads {
    pub fn new(description: &Description, wanted: BTreeSet<Preloaded>) -> Preloads {
        let (user, rest): (Vec<_>, Vec<_>) = wanted.into_iter().partition(|it| it.is_user_register());
        let (system, rest): (Vec<_>, Vec<_>) = rest.into_iter().partition(|&it| it <= PrivateSegmentWavefrontOffset);
        let least = description.code_object().map_or(0, |it| it.least_preloaded);
        let user_count = (2 * user.len() as u32).max(least.saturating_sub(system.len() as u32));
        let scalar_count = user_count + system.len() as u32;
        let ids =
            rest.into_iter().filter_map(|it| Some((it, if it.is_packed() { 0 } else { it.work_item_dimension()? })));
        let scalars = user.into_iter().zip((0..).step_by(2)).chain(system.into_iter().zip(user_count..));
        let numbers = scalars.chain(ids).collect();
        Preloads { numbers, user_count, scalar_count }
    }

    /// Of an allocated function.
    pub fn of(description: &Description, function: &Function) -> Preloads {
        Preloads::new(description, function.insts().filter_map(|inst| Preloaded::of(description, inst.op)).collect())
    }

    pub fn has(&self, what: Preloaded) -> bool {
        self.numbers.iter().any(|&(held, _)| held == what)
    }

    /// The last dimension whose id each work item is given.
    pub fn work_item_dimension(&self) -> u32 {
        self.numbers.iter().filter_map(|(what, _)| what.work_item_dimension()).max().unwrap_or(0)
    }
}
