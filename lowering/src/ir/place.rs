//! Where values lie once registers are allocated, and how such a program runs.
//!
//! # After `allocate`
//!
//! The program is still in SSA form, which says what it should compute. The places say what it does compute: an
//! instruction reads each operand from its place and writes each result to its place, and the values give only types.
//!
//! - A value lies in the low bits of its place. A write leaves the other bits arbitrary, but not poison.
//! - `move` copies between two places, of which at least one is a register. Only it and calls name a stack place.
//! - Block parameters and edge arguments do nothing: moves before the jump have put each where it is wanted.
//! - Parameters, results and the operands of calls are where [`CallPlaces`] says. A call keeps what the convention
//!   preserves, and the caller's spill slots; the callee saves nothing itself.
//! - An instruction for which [`Inst::makes_code`] is false is skipped: views, `poison`, and constants that are
//!   computed again nearer to their uses.
//! - `slot` has become `frame_slot`.
//!
//! # After `finalize`
//!
//! The stack pointer is real, and prologues, epilogues and moves are the target's own instructions. The only ops left
//! of `core` are the calls, `assembly`, `trap`, `placeholder` and the `unwind_` directives. Only the entry block has parameters,
//! and each operand is a `placeholder`. A call's stack arguments lie at their offsets from the stack pointer.
//! Blocks are in the order of their code, and a jump to the next block takes no instruction.
//! A call right before a return is a jump, and its callee returns for both.

use smallvec::SmallVec;
use tdgen::Description;
use tdgen::model::{CoreOp, Layout, RegisterId, Type};

use super::{Function, Inst, Passing, Signature};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    Register(RegisterId),
    /// A numbered slot of the function's frame, as wide as the widest move that names it.
    Spill(u32),
    /// A parameter on the stack, by its offset in bytes.
    Incoming(u32),
    /// An argument of the next call. The callee knows it as `Incoming` at the same offset.
    Outgoing(u32),
    /// For a branch's `i1`, and for the values of an instruction that makes no code.
    Nowhere,
}

impl Place {
    pub fn register(self) -> Option<RegisterId> {
        if let Place::Register(register) = self { Some(register) } else { None }
    }
}

impl Inst {
    /// Whether an instruction with places does anything when it runs.
    pub fn makes_code(&self, description: &Description) -> bool {
        let op = &description.ops[self.op];
        match op.core {
            Some(CoreOp::UnwindFrame | CoreOp::UnwindSaved | CoreOp::UnwindRestored) => false,
            _ => self.places.is_empty() || self.places.iter().any(|&place| place != Place::Nowhere) || op.is_branch(),
        }
    }

    /// Inline assembly counts as one, with a convention of its own.
    pub fn is_call(&self, description: &Description) -> bool {
        matches!(description.ops[self.op].core, Some(CoreOp::Call | CoreOp::CallIndirect | CoreOp::Assembly))
    }
}

impl Passing {
    /// What the last immediate of a call lists.
    pub fn decode(codes: &[i128]) -> Option<Vec<Passing>> {
        codes.iter().map(|&code| Passing::from_repr(code.try_into().ok()?)).collect()
    }
}

impl Signature {
    /// Appends a parameter as the registers that hold it. `passing` must have a code for each parameter so far.
    pub fn push_parts(&mut self, ty: Type, layout: Layout, stated: Passing) {
        let is_pair = layout.parts == 2 * ty.lanes && stated == Passing::Plain;
        for part in 0..layout.parts {
            self.parameters.push(layout.part);
            self.passing.push(if is_pair && part % 2 == 0 { Passing::PairStart } else { stated });
        }
    }

    /// Leaves `passing` empty if it says nothing.
    pub fn trim_passing(&mut self) {
        if self.passing.iter().all(|&passing| passing == Passing::Plain) {
            self.passing.clear();
        }
    }
}

/// Where the target's convention puts the parameters and results of a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallPlaces {
    pub parameters: SmallVec<[Place; 8]>,
    pub results: SmallVec<[Place; 2]>,
}

impl CallPlaces {
    /// As the callee sees them. `None` without a target, for a type that no register holds, or for too many results.
    pub fn new(description: &Description, signature: &Signature) -> Option<CallPlaces> {
        let convention = description.convention()?;
        let mut registers = Supply::new(description, &convention.arguments);
        let mut stack: u32 = 0;
        let mut parameters = SmallVec::new();
        for (at, &ty) in signature.parameters.iter().enumerate() {
            let passing = signature.passing.get(at).copied().unwrap_or(Passing::Plain);
            let register = match (passing, convention.result_area) {
                (Passing::ResultArea, Some(register)) => Some(register),
                (Passing::Stacked, _) => None,
                _ => registers.take(ty, passing == Passing::PairStart && convention.aligned_pairs)?,
            };
            parameters.push(register.map_or_else(
                || {
                    let size = ty.bytes().next_power_of_two().max(convention.stack_slot);
                    let alignment = if passing == Passing::PairStart { 2 * size } else { size };
                    let offset = stack.next_multiple_of(alignment.min(convention.stack_alignment).max(1));
                    stack = offset + size;
                    Place::Incoming(offset)
                },
                Place::Register,
            ));
        }
        let mut registers = Supply::new(description, &convention.results);
        let results = signature.results.iter().map(|&ty| registers.take(ty, false)?.map(Place::Register));
        Some(CallPlaces { parameters, results: results.collect::<Option<_>>()? })
    }

    /// As a caller sees them. The callee of a `call_indirect` is no parameter.
    pub fn of_call(description: &Description, function: &Function, call: &Inst) -> Option<CallPlaces> {
        let arguments = call.operands.get(description.ops[call.op].signature.operands.len()..)?;
        let codes = call.immediates.last()?.list()?;
        if description.is(call.op, CoreOp::Assembly) {
            let register = |&code: &i128| description.registers.keys().nth(code.try_into().ok()?);
            let places: Vec<Place> =
                codes.iter().map(|code| register(code).map(Place::Register)).collect::<Option<_>>()?;
            let (parameters, results) = places.split_at_checked(arguments.len())?;
            let places = CallPlaces { parameters: parameters.into(), results: results.into() };
            return (results.len() == call.results.len()).then_some(places);
        }
        let signature = Signature {
            parameters: function.types(arguments).to_vec(),
            results: function.types(&call.results).to_vec(),
            passing: Passing::decode(codes)?,
        };
        let mut places = CallPlaces::new(description, &signature)?;
        for place in &mut places.parameters {
            if let Place::Incoming(offset) = *place {
                *place = Place::Outgoing(offset);
            }
        }
        Some(places)
    }
}

/// Hands out a convention's registers, in order within each class.
struct Supply<'a> {
    description: &'a Description,
    registers: &'a [RegisterId],
    taken: SmallVec<[usize; 4]>,
}

impl<'a> Supply<'a> {
    fn new(description: &'a Description, registers: &'a [RegisterId]) -> Self {
        Supply { description, registers, taken: SmallVec::from_elem(0, description.register_classes.len()) }
    }

    /// `Some(None)` when the type's class has none left. A pair starts at an even register, and is never parted.
    fn take(&mut self, ty: Type, starts_pair: bool) -> Option<Option<RegisterId>> {
        let class = self.description.default_class(ty)?;
        let nth = |n| self.registers.iter().filter(|&&id| self.description.registers[id].class == class).nth(n);
        let taken = &mut self.taken[class.as_u32() as usize];
        if starts_pair {
            *taken = taken.next_multiple_of(2);
            *taken += usize::from(nth(*taken + 1).is_none());
        }
        *taken += 1;
        Some(nth(*taken - 1).copied())
    }
}
