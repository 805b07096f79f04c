//! The ops of `core` that the engine and the interpreter know by name. `dialects/core/` defines and explains each.

use serde::{Deserialize, Serialize};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::Display,
    strum::EnumIter,
)]
#[strum(serialize_all = "snake_case")]
pub enum CoreOp {
    // values.tdl
    Const,
    Poison,
    Freeze,
    Select,
    Bitcast,
    Wrap,
    Unwrap,
    // integer.tdl
    Add,
    Sub,
    Mul,
    Umulh,
    Smulh,
    Udiv,
    Sdiv,
    Urem,
    Srem,
    And,
    Or,
    Xor,
    Shl,
    Lshr,
    Ashr,
    Ctlz,
    Cttz,
    Ctpop,
    Eq,
    Ne,
    Ult,
    Ule,
    Slt,
    Sle,
    Zext,
    Sext,
    Trunc,
    Umin,
    Umax,
    Smin,
    Smax,
    Abs,
    LowHalf,
    HighHalf,
    JoinHalves,
    // reversals.tdl
    ByteSwap,
    // float.tdl
    Fadd,
    Fsub,
    Fmul,
    Fdiv,
    Fma,
    Sqrt,
    Floor,
    Ceil,
    Ftrunc,
    Round,
    Roundeven,
    Fminimum,
    Fmaximum,
    Fminnum,
    Fmaxnum,
    Feq,
    Flt,
    Fle,
    Fpext,
    Fptrunc,
    Sitofp,
    Uitofp,
    Fptosi,
    Fptoui,
    FptosiSat,
    FptouiSat,
    // vector.tdl
    Splat,
    Extract,
    Insert,
    ExtractAt,
    InsertAt,
    Shuffle,
    ReduceAdd,
    ReduceMul,
    ReduceAnd,
    ReduceOr,
    ReduceXor,
    ReduceUmin,
    ReduceUmax,
    ReduceSmin,
    ReduceSmax,
    Blend,
    MaskEq,
    MaskUlt,
    MaskUle,
    MaskSlt,
    MaskSle,
    MaskFeq,
    MaskFlt,
    MaskFle,
    // memory.tdl
    Address,
    ExternAddress,
    ThreadAddress,
    StackArguments,
    Slot,
    Alloca,
    StackSave,
    StackRestore,
    Ptradd,
    ArrayElement,
    Load,
    Store,
    VolatileLoad,
    VolatileStore,
    Call,
    CallIndirect,
    Assembly,
    Trap,
    // regions.tdl
    RegionCall,
    RegionEach,
    RegionLoop,
    RegionIf,
    Yield,
    // atomics.tdl
    AtomicLoad,
    AtomicStore,
    CompareExchange,
    AtomicExchange,
    AtomicAdd,
    AtomicAnd,
    AtomicOr,
    AtomicXor,
    AtomicUmin,
    AtomicUmax,
    AtomicSmin,
    AtomicSmax,
    AtomicFadd,
    AtomicFminnum,
    AtomicFmaxnum,
    Fence,
    // gpu.tdl
    SpaceCast,
    PointerTo,
    WorkItemId,
    SoleWorkItemId,
    WorkgroupId,
    WorkgroupSize,
    WorkgroupCount,
    SubgroupLane,
    SubgroupSize,
    SubgroupId,
    Barrier,
    SoleWaveBarrier,
    ReadLane,
    Ballot,
    Printf,
    // machine.tdl
    Move,
    FrameSlot,
    Placeholder,
    UnwindFrame,
    UnwindSaved,
    UnwindRestored,
    Reserve,
}

impl CoreOp {
    /// The op that an atomic update applies to what memory holds.
    pub fn atomic_update(self) -> Option<CoreOp> {
        use CoreOp::*;
        Some(match self {
            AtomicAdd => Add,
            AtomicAnd => And,
            AtomicOr => Or,
            AtomicXor => Xor,
            AtomicUmin => Umin,
            AtomicUmax => Umax,
            AtomicSmin => Smin,
            AtomicSmax => Smax,
            AtomicFadd => Fadd,
            AtomicFminnum => Fminnum,
            AtomicFmaxnum => Fmaxnum,
            _ => return None,
        })
    }

    /// The atomic update that applies this op.
    pub fn as_atomic_update(self) -> Option<CoreOp> {
        <CoreOp as strum::IntoEnumIterator>::iter().find(|update| update.atomic_update() == Some(self))
    }

    /// Whether its first operand is the address of memory that it reads or writes.
    pub fn is_access(self) -> bool {
        matches!(self, CoreOp::Load | CoreOp::Store) || self.is_volatile() || self.is_atomic()
    }

    pub fn is_volatile(self) -> bool {
        matches!(self, CoreOp::VolatileLoad | CoreOp::VolatileStore)
    }

    /// Whether it accesses the memory at its first operand atomically.
    pub fn is_atomic(self) -> bool {
        use CoreOp::*;
        matches!(self, AtomicLoad | AtomicStore | CompareExchange | AtomicExchange) || self.atomic_update().is_some()
    }

    /// The op that a reduction applies between lanes.
    pub fn reduced(self) -> Option<CoreOp> {
        use CoreOp::*;
        Some(match self {
            ReduceAdd => Add,
            ReduceMul => Mul,
            ReduceAnd => And,
            ReduceOr => Or,
            ReduceXor => Xor,
            ReduceUmin => Umin,
            ReduceUmax => Umax,
            ReduceSmin => Smin,
            ReduceSmax => Smax,
            _ => return None,
        })
    }
}
