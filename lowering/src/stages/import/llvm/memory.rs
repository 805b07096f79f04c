//! Stack memory, addresses of members, and loads and stores that touch exactly the bytes that LLVM's do.

use tdgen::model::{CoreOp, Datum, Type};

use super::number;
use crate::Result;
use crate::ir::Value;
use crate::mlir::{Operation, TypeKind};
use crate::stages::import::builder::{Builder, MAX_ALIGNMENT, MAX_SLOT_BYTES};
use crate::stages::import::function::{Importer, Parts, integers};
use crate::stages::import::types::stored;
use crate::stages::import::{Context, refuse};

/// Among the indices of a `getelementptr`: the next operand gives this one.
const DYNAMIC: i128 = i32::MIN as i128;

/// The offset of a `getelementptr`: a constant, and some operands with the bytes that each step of theirs takes.
pub struct Steps {
    pub bytes: i128,
    pub scaled: Vec<(usize, u64)>,
}

impl Context<'_> {
    pub(super) fn steps(&self, op: Operation) -> Result<Steps, String> {
        let whole = op.attribute("elem_type").and_then(|ty| ty.held_type()).ok_or("it has no element type")?;
        let (mut ty, mut steps) = (&*whole, Steps { bytes: 0, scaled: Vec::new() });
        for (depth, index) in integers(op, "rawConstantIndices").into_iter().enumerate() {
            ty = match &ty.kind {
                _ if depth == 0 => ty,
                TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => element,
                _ => {
                    let member = self.layout.member(ty, index)?;
                    (ty, steps.bytes) = (member.ty, steps.bytes + i128::from(member.offset));
                    continue;
                }
            };
            let stride = self.layout.shape(ty)?.size;
            match index {
                DYNAMIC => steps.scaled.push((steps.scaled.len() + 1, stride)),
                _ => steps.bytes = Type::I64.signed(steps.bytes + index * i128::from(stride)),
            }
        }
        Ok(steps)
    }
}

/// What the op states, or else `natural`.
pub fn alignment(op: Operation, natural: u64) -> Result<u64> {
    let stated = number(op, "alignment").filter(|&stated| stated != 0).map_or(natural, |stated| stated as u64);
    let is_valid = stated.is_power_of_two() && stated <= MAX_ALIGNMENT;
    is_valid
        .then_some(stated)
        .ok_or_else(|| refuse(op, format!("an alignment is a power of two up to {MAX_ALIGNMENT}")))
}

/// Of what lies `offset` bytes after something with this alignment.
pub fn alignment_at(alignment: u64, offset: u64) -> u64 {
    1 << (alignment | offset).trailing_zeros()
}

impl<'d> Importer<'_, 'd> {
    pub(super) fn llvm_alloca(&mut self, op: Operation<'d>) -> Result<Value> {
        let ty = op.attribute("elem_type").and_then(|ty| ty.held_type()).ok_or_else(|| refuse(op, "it has no type"))?;
        let shape = self.context.layout.shape(&ty).map_err(|why| refuse(op, why))?;
        let count = self.code.resize(self.value(op.operands()[0]), Type::I64);
        let (bytes, alignment) = (self.code.scale(count, shape.size), alignment(op, shape.alignment)?);
        let memory = match self.code.known(bytes) {
            Some(bytes @ 0..=MAX_SLOT_BYTES) if !self.repeats => self.code.slot(bytes as u64, alignment),
            _ => self.code.alloca(bytes, alignment),
        };
        Ok(self.code.cast_pointer(memory, self.result_type(op)?))
    }

    pub(super) fn element_pointer(&mut self, op: Operation<'d>) -> Result<Value> {
        let Steps { mut bytes, scaled } = self.context.steps(op).map_err(|why| refuse(op, why))?;
        let (operands, ty) = (self.flattened(&op.operands()), self.result_type(op)?);
        let code = &mut self.code;
        let offsets = ty.as_int();
        let step = |code: &mut Builder, address, bytes| match ty.is_pointer() {
            true => code.offset(address, bytes),
            false => code.add(address, bytes),
        };
        let mut address = operands[0];
        if !ty.is_pointer() {
            address = code.bitcast(address, code.ty(address).as_int());
            address = code.repeat(address, ty.lanes);
        }
        for (at, stride) in scaled {
            let index = code.convert(operands[at], offsets.with_lanes(code.ty(operands[at]).lanes));
            if let Some(index) = code.known(index) {
                bytes = Type::I64.signed(bytes + index * i128::from(stride));
                continue;
            }
            let (index, stride) = (code.repeat(index, ty.lanes), code.constant(offsets, Datum::Int(stride.into())));
            let distance = code.mul(index, stride);
            address = step(code, address, distance);
        }
        // The constant comes last, where an access can take it in.
        let bytes = code.constant(offsets, Datum::Int(bytes));
        Ok(step(code, address, bytes))
    }

    pub(super) fn llvm_access(&mut self, op: Operation<'d>) -> Result<Parts> {
        let operands = op.operands();
        let (address, value) = match operands[..] {
            [value, address] => (self.value(address), Some(value)),
            _ => (self.value(operands[0]), None),
        };
        let ty = value.unwrap_or_else(|| op.results()[0]).ty();
        let leaves = self.context.leaves(&ty).map_err(|why| refuse(op, why))?;
        let alignment = alignment(op, self.context.layout.shape(&ty).map_err(|why| refuse(op, why))?.alignment)?;
        if leaves.iter().any(|leaf| stored(leaf.ty) != leaf.ty && leaf.ty.size() > Type::MAX_BITS) {
            return Err(refuse(op, format!("lanes of an odd width may fill at most {} bits", Type::MAX_BITS)));
        }
        let (parts, mut loaded) = (value.map(|value| self.parts(value)), Parts::new());
        self.code.is_volatile = op.attribute("volatile_").is_some();
        for (at, leaf) in leaves.iter().enumerate() {
            let (address, alignment) = (self.code.at(address, leaf.offset), alignment_at(alignment, leaf.offset));
            match &parts {
                Some(parts) => self.code.store_exactly(address, parts[at], alignment),
                None => loaded.push(self.code.load_exactly(address, leaf.ty, alignment)),
            }
        }
        self.code.is_volatile = false;
        Ok(loaded)
    }
}

/// The integer of at most `Type::MAX_BITS` bits that has so many.
pub fn integer(bits: u32) -> Type {
    Type::int(bits).unwrap_or(Type::I64)
}

/// The offset and the bytes of each piece, when none may have more than `widest`.
pub fn pieces(total: u32, widest: u32) -> impl Iterator<Item = (u32, u32)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let bytes = (1 << (total - done).checked_ilog2()?).min(widest);
        done += bytes;
        Some((done - bytes, bytes))
    })
}

impl Builder<'_> {
    /// A GPU needs each lane aligned, so there a loose access has the lanes that its alignment allows.
    fn loose_type(&self, ty: Type, alignment: u64) -> Option<Type> {
        let is_loose = self.on_gpu && alignment < ty.lane().bytes().into() && !self.description.is_short(ty);
        is_loose.then(|| integer(8 * alignment as u32).with_lanes(ty.bytes() / alignment as u32))
    }

    pub fn load_exactly(&mut self, address: Value, ty: Type, alignment: u64) -> Value {
        if stored(ty) == ty {
            let held = self.load(address, self.loose_type(ty, alignment).unwrap_or(ty));
            return self.bitcast(held, ty);
        }
        let whole = integer((8 * ty.bytes()).next_power_of_two());
        let mut bits = None;
        for (offset, bytes) in pieces(ty.bytes(), 16) {
            let address = self.at(address, offset.into());
            let piece = self.load_exactly(address, integer(8 * bytes), alignment_at(alignment, offset.into()));
            let piece = self.resize(piece, whole);
            bits = Some(bits.map_or(piece, |lower| {
                let shifted = self.shift(CoreOp::Shl, piece, 8 * offset);
                self.binary(CoreOp::Or, lower, shifted)
            }));
        }
        let bits = bits.unwrap_or_else(|| self.poison(whole));
        let bits = self.resize(bits, integer(ty.size()));
        self.bitcast(bits, ty)
    }

    pub fn store_exactly(&mut self, address: Value, value: Value, alignment: u64) {
        let ty = self.ty(value);
        if stored(ty) == ty {
            let held = self.bitcast(value, self.loose_type(ty, alignment).unwrap_or(ty));
            return self.store(address, held);
        }
        let bits = self.bitcast(value, integer(ty.size()));
        let bits = self.resize(bits, integer((8 * ty.bytes()).next_power_of_two()));
        for (offset, bytes) in pieces(ty.bytes(), 16) {
            let (address, piece) = (self.at(address, offset.into()), self.shift(CoreOp::Lshr, bits, 8 * offset));
            let piece = self.resize(piece, integer(8 * bytes));
            self.store_exactly(address, piece, alignment_at(alignment, offset.into()));
        }
    }
}
