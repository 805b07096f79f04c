//! Sequences: how a target does what the engine needs once registers are allocated.

use serde::{Deserialize, Serialize};

use super::{Expr, OpId, Origin, Signature};

/// What a sequence is for. Its spelling is the sequence's name.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::Display,
    strum::VariantNames,
)]
#[strum(serialize_all = "snake_case")]
pub enum SequenceRole {
    /// `(source: T) -> (target: T)`, within one class.
    Copy,
    /// `(value: T, base: pointer, offset: imm)`
    Spill,
    /// `(base: pointer, offset: imm) -> (value: T)`
    Reload,
    /// `(first: T, second: T, base: pointer, offset: imm)`, side by side. Optional, as are the next five.
    SpillPair,
    /// `(base: pointer, offset: imm) -> (first: T, second: T)`
    ReloadPair,
    /// `(value: T, base: pointer, offset: imm) -> (sum: pointer)`: moves `base`, and then stores there.
    Push,
    /// `(base: pointer, offset: imm) -> (value: T, sum: pointer)`: loads at `base`, and then moves it.
    Pop,
    /// `(first: T, second: T, base: pointer, offset: imm) -> (sum: pointer)`
    PushPair,
    /// `(base: pointer, offset: imm) -> (first: T, second: T, sum: pointer)`
    PopPair,
    /// `(base: pointer, offset: imm) -> (sum: pointer)`. Either may be the stack pointer.
    Offset,
    /// `(base: pointer, size: T) -> (difference: pointer)`, for `alloca`. The base is the stack pointer.
    Reserve,
    /// `(address: pointer, alignment: imm) -> (aligned: pointer)`, rounded down.
    Align,
    /// `(target: label)`
    Jump,
    /// `(callee: symbol)`
    Call,
    /// `(callee: pointer)`
    CallIndirect,
    /// `(callee: symbol)`: a jump to a function. Optional, as is the next.
    TailCall,
    /// `(callee: pointer)`
    TailCallIndirect,
    /// `()`
    Return,
    /// `()`
    Trap,
    /// `(a: T, b: T) -> (b: T, a: T)`. This and the rest serve a target with an execution mask.
    Swap,
    /// `(a: mask, b: mask) -> (d: mask)`, as are the next two. Any may be the execution mask.
    MaskAnd,
    MaskAndNot,
    MaskOr,
    /// `() -> (d: mask)`
    MaskClear,
    /// `(active: mask, c: mask) -> (saved: mask, kept: mask)`, as is the next: narrows the execution mask.
    SaveAnd,
    SaveAndNot,
    /// `(active: mask, target: label)`, which ends in a conditional branch.
    BranchIfNone,
    /// `(base: pointer, offset: imm) -> (words: T)`
    LoadArgument,
    /// `(base: pointer, offset: imm) -> (first: T, second: T)`, in consecutive registers.
    LoadArgumentPair,
    /// `(word: T, bits: imm) -> (d: T)`, for an argument inside a word.
    ShiftDown,
    /// `(base: pointer, offset: T)`, once before scratch memory is used.
    OpenScratch,
    /// `(value: T, offset: imm)`
    SpillToScratch,
    /// `(offset: imm) -> (value: T)`
    ReloadFromScratch,
    /// `(carrier: T, value: T, lane: imm) -> (carrier: T)`, whatever the execution mask.
    SpillToLane,
    /// `(carrier: T, lane: imm) -> (value: T)`
    ReloadFromLane,
    /// `(counts: list)`: until each of the target's counters, in their order, has fallen so far.
    Wait,
    /// `(count: imm)`: as long as that many instructions.
    Pad,
    /// `()`: ends every hazard that states what is `counted`.
    Drain,
    /// `(code: imm)`: tells the hardware what the next instruction will wait for.
    Hint,
}

/// Of the sequences for a role, the first whose signature admits the use is taken.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sequence {
    pub role: SequenceRole,
    pub signature: Signature,
    pub steps: Vec<Step>,
    pub origin: Origin,
}

/// `results = op(arguments);`
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub op: OpId,
    pub operands: Vec<StepPort>,
    pub immediates: Vec<Expr>,
    pub results: Vec<StepPort>,
}

/// A port of the sequence, or a reserved register that serves as a temporary.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StepPort {
    /// Gives a `Datum::Register`, whose type does not matter.
    pub register: Expr,
    pub ty: Expr,
}
