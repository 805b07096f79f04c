//! Loads and stores of any size, which touch no byte beyond the value, and what can only be done through memory.

use tdgen::model::{AddressSpace, CoreOp, Layout, Type};

use super::legalizer::{Legalizer, Outcome, Parts, Stuck};

impl Legalizer<'_, '_> {
    pub fn offset(&mut self, address: &Parts, bytes: u32) -> Outcome {
        let number = address.relabelled(self.without_pointer(address.ty));
        let moved = match bytes {
            0 => number,
            _ if number.ty.is_pointer() => {
                let step = self.constant(Type::I64, bytes.into())?;
                self.core(CoreOp::Ptradd, &[number, step], &[], address.ty)?
            }
            _ => self.with_constant(CoreOp::Add, number, bytes.into())?,
        };
        Ok(self.with_space(moved.relabelled(address.ty)))
    }

    pub fn load_at(&mut self, address: &Parts, bytes: u32, ty: Type) -> Outcome {
        self.load_piece(CoreOp::Load, address, bytes, ty)
    }

    fn load_piece(&mut self, op: CoreOp, address: &Parts, bytes: u32, ty: Type) -> Outcome {
        let address = self.offset(address, bytes)?;
        self.core(op, &[address], &[], ty)
    }

    pub fn store_at(&mut self, address: &Parts, bytes: u32, value: Parts) -> Outcome<()> {
        self.store_piece(CoreOp::Store, address, bytes, value)
    }

    fn store_piece(&mut self, op: CoreOp, address: &Parts, bytes: u32, value: Parts) -> Outcome<()> {
        let address = self.offset(address, bytes)?;
        self.apply(self.description.core(op), &[address, value], &[], None).map(|_| ())
    }

    pub fn slot(&mut self, bytes: u32) -> Outcome {
        let alignment = self.description.convention().ok_or(Stuck)?.stack_alignment;
        let ty = self.without_pointer(AddressSpace::Private.pointer());
        self.core(CoreOp::Slot, &[], &[bytes.into(), alignment.into()], ty)
    }

    /// `op` is the kind of load, which each piece keeps.
    pub fn load(&mut self, op: CoreOp, address: &Parts, ty: Type) -> Outcome {
        let Layout { container, part, .. } = self.layout(ty)?;
        if ty.is_float() && (container != ty || part == ty) {
            let bits = self.load_piece(op, address, 0, ty.as_int())?;
            return self.convert(&bits, ty);
        }
        if container != ty || part == ty {
            let lane = |at: u32| self.load_piece(op, address, at * ty.lane().bytes(), ty.lane());
            return (0..ty.lanes).map(lane).collect::<Outcome<Vec<_>>>().and_then(|lanes| self.concatenate(&lanes, ty));
        }
        self.part_by_part(ty, |legalizer, _, at| {
            let start = at as u32 * part.bytes();
            match ty.bytes() - start {
                left if left >= part.bytes() => legalizer.load_piece(op, address, start, part),
                left => legalizer.load_partly(op, address, start, left, part),
            }
        })
    }

    /// The first `bytes` of a register, in ever smaller pieces.
    fn load_partly(&mut self, op: CoreOp, address: &Parts, start: u32, bytes: u32, part: Type) -> Outcome {
        if let Some(short) = self.shorter_register(bytes, part) {
            let loaded = self.load_piece(op, address, start, short)?;
            return self.slice(&loaded, 0, part.lanes);
        }
        let mut register: Option<Parts> = None;
        for (offset, lanes) in self.pieces(bytes, part)? {
            let piece = self.load_piece(op, address, start + offset, lanes.lane())?;
            let before = match register {
                Some(register) => self.core(CoreOp::Bitcast, &[register], &[], lanes)?,
                None => self.poison(lanes)?,
            };
            register =
                Some(self.core(CoreOp::Insert, &[before, piece], &[(offset * 8 / lanes.bits()).into()], lanes)?);
        }
        self.core(CoreOp::Bitcast, &[register.ok_or(Stuck)?], &[], part)
    }

    /// The vector of just so many bytes of `part`, if registers hold that too.
    fn shorter_register(&mut self, bytes: u32, part: Type) -> Option<Type> {
        let short = Some(bytes / part.lane().bytes()).filter(|&lanes| lanes > 1).map(|lanes| part.with_lanes(lanes));
        short.filter(|&short| self.description.gpu().is_none() && self.is_register_type(short))
    }

    /// The offset of each piece of the first `bytes` of a register, and the vector type that has it as a lane.
    fn pieces(&mut self, bytes: u32, part: Type) -> Outcome<Vec<(u32, Type)>> {
        let (mut pieces, mut offset) = (Vec::new(), 0);
        while offset < bytes {
            let widths = (part.bits().ilog2()..=((bytes - offset) * 8).ilog2()).rev().map(|power| 1 << power);
            let mut vectors = widths.filter_map(|bits| Some(part.with_int_bits(bits)?.with_lanes(part.size() / bits)));
            // On a GPU an access is aligned to its lanes, which wider ones would not be.
            let may_widen = self.description.gpu().is_none();
            let lanes = vectors.find(|&lanes| may_widen && self.is_register_type(lanes)).unwrap_or(part);
            pieces.push((offset, lanes));
            offset += lanes.lane().bytes();
        }
        Ok(pieces)
    }

    pub fn store(&mut self, op: CoreOp, address: &Parts, value: &Parts) -> Outcome<()> {
        let (ty, Layout { container, part, .. }) = (value.ty, self.layout(value.ty)?);
        if ty.is_float() && (container != ty || part == ty) {
            let bits = self.convert(value, ty.as_int())?;
            return self.store_piece(op, address, 0, bits);
        }
        if container != ty || part == ty {
            return (0..ty.lanes).try_for_each(|at| {
                let lane = self.slice(value, at, 1)?;
                self.store_piece(op, address, at * ty.lane().bytes(), lane)
            });
        }
        for (&register, start) in value.values.iter().zip((0..).step_by(part.bytes() as usize)) {
            if ty.bytes() - start >= part.bytes() {
                self.store_piece(op, address, start, self.whole(register))?;
                continue;
            }
            if let Some(short) = self.shorter_register(ty.bytes() - start, part) {
                let rest = self.slice(&self.whole(register), 0, short.lanes)?;
                return self.store_piece(op, address, start, rest);
            }
            for (offset, lanes) in self.pieces(ty.bytes() - start, part)? {
                let register = self.core(CoreOp::Bitcast, &[self.whole(register)], &[], lanes)?;
                let piece = self.slice(&register, offset * 8 / lanes.bits(), 1)?;
                self.store_piece(op, address, start + offset, piece)?;
            }
        }
        Ok(())
    }

    pub fn through_memory(&mut self, value: &Parts, ty: Type) -> Outcome {
        let slot = self.slot(ty.bytes())?;
        self.store_at(&slot, 0, value.clone())?;
        self.load_at(&slot, 0, ty)
    }

    /// Reads a lane, or gives the vector with that lane replaced. A lane out of range stays within the slot.
    pub fn access_in_memory(&mut self, vector: &Parts, lane: &Parts, replacement: Option<&Parts>) -> Outcome {
        let held = storable(self.layout(vector.ty)?.container)?;
        let slot = self.slot(held.bytes())?;
        let in_memory = self.convert(vector, held)?;
        self.store_at(&slot, 0, in_memory)?;
        let lane = match lane.ty.bits() < slot.ty.bits() {
            true => self.core(CoreOp::Zext, std::slice::from_ref(lane), &[], slot.ty)?,
            false => self.convert(lane, slot.ty)?,
        };
        let lane = self.core(CoreOp::Freeze, &[lane], &[], slot.ty)?;
        let lane = self.with_constant(CoreOp::Umin, lane, (held.lanes - 1).into())?;
        let offset = self.with_constant(CoreOp::Shl, lane, held.lane().bytes().ilog2().into())?;
        let address = self.core(CoreOp::Add, &[slot.clone(), offset], &[], slot.ty)?;
        let Some(replacement) = replacement else {
            let scalar = self.load_at(&address, 0, held.lane())?;
            return self.convert(&scalar, vector.ty.lane());
        };
        let scalar = self.convert(replacement, held.lane())?;
        self.store_at(&address, 0, scalar)?;
        let changed = self.load_at(&slot, 0, held)?;
        self.convert(&changed, vector.ty)
    }
}

/// The narrowest type with the same lanes that can lie in memory.
pub(super) fn storable(ty: Type) -> Outcome<Type> {
    if ty.is_int() { ty.with_int_bits(ty.bits().next_power_of_two().max(8)).ok_or(Stuck) } else { Ok(ty) }
}
