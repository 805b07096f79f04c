//! Appends `core` instructions to a function. It knows nothing of MLIR.
//!
//! Constants are shared, and arithmetic on known scalars is folded, so that static shapes leave no code behind.

mod control;
mod lanes;
mod masked;
mod memory;
mod reduce;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdgen::Description;
use tdgen::model::{self, Builtin, CoreOp, Datum, IllTyped, OpId, Scalar, Type};

pub use self::control::{Poll, Range};
pub use self::lanes::{positions, row_major_strides};
pub use self::masked::Direction;
pub use self::memory::{Axis, MAX_ALIGNMENT, MAX_SLOT_BYTES, Tile};
pub use self::reduce::Combiner;
use super::function::Parts;
use crate::ir::{Block, Function, Inst, Kernel, Location, Value};

pub struct Builder<'a> {
    pub description: &'a Description,
    function: Function,
    block: Block,
    /// Given to each new instruction.
    pub location: Location,
    /// The constants, which open the entry block once it is known which are used.
    prelude: Vec<Inst>,
    constants: FxHashMap<(Type, Datum), Value>,
    known: SecondaryMap<Value, Option<Datum>>,
    /// How many `alloca`s have been made.
    pub allocas: usize,
    pub poll: Option<Poll>,
    /// Whether `load` and `store` make volatile accesses.
    pub is_volatile: bool,
    /// Whether the code runs on a GPU, where memory is accessed only by its elements.
    pub on_gpu: bool,
}

impl<'a> Builder<'a> {
    /// Gives the declaration an entry block.
    pub fn new(description: &'a Description, mut function: Function, on_gpu: bool) -> Self {
        let block = function.add_block(&function.signature.parameters.clone());
        let location = function.location.clone();
        let (prelude, constants, known) = Default::default();
        Builder {
            description,
            function,
            block,
            location,
            prelude,
            constants,
            known,
            allocas: 0,
            poll: None,
            is_volatile: false,
            on_gpu,
        }
    }

    pub fn finish(mut self) -> Function {
        self.function.sort_blocks();
        let mut used = SecondaryMap::<Value, bool>::new();
        self.function.blocks.values().flat_map(|block| block.uses()).for_each(|value| used[value] = true);
        self.prelude.retain(|constant| used[constant.results[0]]);
        self.function.blocks[Block::ENTRY].insts.splice(0..0, self.prelude);
        self.function.renumber_values();
        self.function
    }

    pub fn mark_reentered(&mut self) {
        (self.function.is_reentered, self.function.no_inline) = (true, true);
    }

    /// For code that looks at what it has built, or changes it.
    pub fn function(&mut self) -> &mut Function {
        &mut self.function
    }

    pub fn name(&self) -> &str {
        &self.function.name
    }

    /// The sizes of the launch, as far as the function states them.
    pub fn launch(&self) -> Kernel {
        self.function.kernel.unwrap_or_default()
    }

    pub fn parameters(&self) -> Vec<Value> {
        self.function.blocks[Block::ENTRY].parameters.clone()
    }

    pub fn ty(&self, value: Value) -> Type {
        self.function.values[value]
    }

    pub fn types(&self, values: &[Value]) -> super::types::Types {
        values.iter().map(|&value| self.ty(value)).collect()
    }

    pub fn known_lanes(&self, value: Value) -> Option<Datum> {
        self.known[value].clone()
    }

    /// The value of a constant whose lanes are all equal.
    pub fn known(&self, value: Value) -> Option<i128> {
        self.known[value].as_ref()?.int()
    }

    pub fn push(&mut self, op: OpId, operands: &[Value], immediates: &[Datum], results: &[Type]) -> Parts {
        let inst = self.function.make_inst(op, operands, immediates, results, &self.location);
        debug_assert!(self.function.bind(self.description, &inst).is_some(), "{}", self.description.op_name(op));
        let results = Parts::from_slice(&inst.results);
        self.function.blocks[self.block].insts.push(inst);
        results
    }

    pub fn op(&mut self, op: CoreOp, operands: &[Value], immediates: &[Datum], result: Type) -> Value {
        self.push(self.description.core(op), operands, immediates, &[result])[0]
    }

    /// An op without a result.
    pub fn effect(&mut self, op: CoreOp, operands: &[Value]) {
        self.push(self.description.core(op), operands, &[], &[]);
    }

    pub fn call(&mut self, callee: &str, arguments: &[Value], results: &[Type]) -> Parts {
        let immediates = [Datum::Text(callee.into()), Datum::from_iter([])];
        self.push(self.description.core(CoreOp::Call), arguments, &immediates, results)
    }

    pub fn call_indirect(&mut self, callee: Value, arguments: &[Value], results: &[Type]) -> Parts {
        let operands = [&[callee], arguments].concat();
        self.push(self.description.core(CoreOp::CallIndirect), &operands, &[Datum::from_iter([])], results)
    }

    /// `lanes` is one integer, or one for each lane.
    pub fn constant(&mut self, ty: Type, lanes: Datum) -> Value {
        let key = (ty, lanes.as_constant(ty).unwrap_or(lanes));
        if let Some(&value) = self.constants.get(&key) {
            return value;
        }
        let op = self.description.core(CoreOp::Const);
        let inst = self.function.make_inst(op, &[], std::slice::from_ref(&key.1), &[ty], &self.location);
        let value = inst.results[0];
        self.prelude.push(inst);
        self.known[value] = Some(key.1.clone());
        self.constants.insert(key, value);
        value
    }

    pub fn index(&mut self, number: impl Into<i128>) -> Value {
        self.constant(Type::I64, Datum::Int(number.into()))
    }

    pub fn word(&mut self, number: impl Into<i128>) -> Value {
        self.constant(Type::I32, Datum::Int(number.into()))
    }

    pub fn truth(&mut self, truth: bool) -> Value {
        self.constant(Type::I1, truth.into())
    }

    pub fn one(&mut self, ty: Type) -> Value {
        let text = [Datum::Type(ty), Datum::Text("1.0".into())];
        let float = ty.is_float().then(|| Builtin::FloatBits.apply(self.description, &text)).flatten();
        self.constant(ty, float.unwrap_or(Datum::Int(1)))
    }

    pub fn poison(&mut self, ty: Type) -> Value {
        self.op(CoreOp::Poison, &[], &[], ty)
    }

    /// An op whose result has its operands' type.
    pub fn binary(&mut self, op: CoreOp, a: Value, b: Value) -> Value {
        let ty = self.ty(a);
        let folded = match (op, self.known(a), self.known(b)) {
            (CoreOp::Add, Some(a), Some(b)) => a.wrapping_add(b),
            (CoreOp::Sub, Some(a), Some(b)) => a.wrapping_sub(b),
            (CoreOp::Mul, Some(a), Some(b)) => a.wrapping_mul(b),
            (CoreOp::And, Some(a), Some(b)) => a & b,
            (CoreOp::Smin, Some(a), Some(b)) => a.min(b),
            (CoreOp::Smax, Some(a), Some(b)) => a.max(b),
            (CoreOp::Mul | CoreOp::And, Some(0), _) | (CoreOp::Mul | CoreOp::And, _, Some(0)) => 0,
            (CoreOp::Add | CoreOp::Sub, _, Some(0)) | (CoreOp::Mul, _, Some(1)) | (CoreOp::And, _, Some(-1)) => {
                return a;
            }
            (CoreOp::Add, Some(0), _) | (CoreOp::Mul, Some(1), _) | (CoreOp::And, Some(-1), _) => return b,
            _ => return self.op(op, &[a, b], &[], ty),
        };
        self.constant(ty, Datum::Int(folded))
    }

    pub fn add(&mut self, a: Value, b: Value) -> Value {
        self.binary(CoreOp::Add, a, b)
    }

    pub fn mul(&mut self, a: Value, b: Value) -> Value {
        self.binary(CoreOp::Mul, a, b)
    }

    /// An index times a constant.
    pub fn scale(&mut self, index: Value, factor: impl Into<i128>) -> Value {
        let factor = self.index(factor);
        self.mul(index, factor)
    }

    pub fn shift(&mut self, op: CoreOp, value: Value, by: u32) -> Value {
        let amount = self.constant(self.ty(value), by.into());
        if by == 0 { value } else { self.binary(op, value, amount) }
    }

    pub fn compare(&mut self, op: CoreOp, a: Value, b: Value) -> Value {
        let ty = self.ty(a);
        let mask = Type::I1.with_lanes(ty.lanes);
        let truth = match (op, self.known(a), self.known(b)) {
            (CoreOp::Eq, Some(a), Some(b)) => a == b,
            (CoreOp::Ne, Some(a), Some(b)) => a != b,
            (CoreOp::Slt, Some(a), Some(b)) => a < b,
            (CoreOp::Sle, Some(a), Some(b)) => a <= b,
            (CoreOp::Ult, Some(a), Some(b)) => ty.unsigned(a) < ty.unsigned(b),
            _ => return self.op(op, &[a, b], &[], mask),
        };
        self.constant(mask, truth.into())
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        match self.known(condition) {
            _ if yes == no => yes,
            Some(0) => no,
            Some(_) => yes,
            None => self.op(CoreOp::Select, &[condition, yes, no], &[], self.ty(yes)),
        }
    }

    /// The same number as `ty`, which has as many lanes. Integers are signed.
    pub fn convert(&mut self, value: Value, ty: Type) -> Value {
        let from = self.ty(value);
        let op = match (from.is_float(), ty.is_float(), from.bits() < ty.bits()) {
            _ if from == ty => return value,
            (false, false, _) if let Some(lanes) = self.known[value].clone() => return self.constant(ty, lanes),
            (false, false, true) => CoreOp::Sext,
            (false, false, false) => CoreOp::Trunc,
            (false, true, _) => CoreOp::Sitofp,
            (true, false, _) => CoreOp::Fptosi,
            (true, true, true) => CoreOp::Fpext,
            (true, true, false) if from.bits() > ty.bits() => CoreOp::Fptrunc,
            (true, true, false) => {
                let wide = self.convert(value, ty.with_element(Scalar::F32));
                return self.convert(wide, ty);
            }
        };
        self.op(op, &[value], &[], ty)
    }

    /// The same unsigned number at another width.
    pub fn resize(&mut self, value: Value, ty: Type) -> Value {
        let from = self.ty(value);
        match self.known(value) {
            Some(number) => self.constant(ty, Datum::Int(from.unsigned(number) as i128)),
            None if from.bits() < ty.bits() => self.op(CoreOp::Zext, &[value], &[], ty),
            None => self.convert(value, ty),
        }
    }

    pub fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        if self.ty(value) == ty { value } else { self.op(CoreOp::Bitcast, &[value], &[], ty) }
    }
}

/// Spells out the right side of a `bind` line.
impl model::Builder for Builder<'_> {
    type Value = Value;
    type Error = IllTyped;

    fn build(
        &mut self,
        op: OpId,
        operands: &[Value],
        immediates: &[Datum],
        result: Option<Type>,
    ) -> Result<Option<Value>, IllTyped> {
        let results: SmallVec<[Type; 1]> = result.into_iter().collect();
        let signature = &self.description.ops[op].signature;
        signature.bind(self.description, &self.function.types(operands), immediates, &results).ok_or(IllTyped)?;
        Ok(match (result, immediates) {
            (Some(ty), [lanes]) if self.description.is(op, CoreOp::Const) => Some(self.constant(ty, lanes.clone())),
            _ => self.push(op, operands, immediates, &results).first().copied(),
        })
    }
}
