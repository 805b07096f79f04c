//! Reads the same bits as another type: changes of width within a container, halves of wide integers, and bitcasts.

use tdgen::model::{CoreOp, Type};

use super::legalizer::{Legalizer, Outcome, Parts, Stuck};

impl Legalizer<'_, '_> {
    /// The same low bits in lanes of another width or kind. Any new bits are arbitrary.
    pub fn convert(&mut self, value: &Parts, ty: Type) -> Outcome {
        if value.ty == ty || self.layout(value.ty)? == self.layout(ty)? {
            return Ok(value.relabelled(ty));
        }
        let (op, result) = match value.ty.bits().cmp(&ty.bits()) {
            std::cmp::Ordering::Equal => (CoreOp::Bitcast, ty),
            _ if value.ty.is_float() => (CoreOp::Bitcast, value.ty.as_int()),
            std::cmp::Ordering::Less => (CoreOp::Zext, ty.as_int()),
            std::cmp::Ordering::Greater => (CoreOp::Trunc, ty.as_int()),
        };
        let converted = self.core(op, std::slice::from_ref(value), &[], result)?;
        self.convert(&converted, ty)
    }

    /// An extension or truncation from or to lanes that do not fill their containers. `None` if both do.
    pub fn resize_in_containers(&mut self, op: CoreOp, value: &Parts, ty: Type) -> Option<Outcome> {
        let (from, to) = (self.layout(value.ty).ok()?.container, self.layout(ty).ok()?.container);
        (from != value.ty || to != ty).then(|| {
            let mut held = value.relabelled(from);
            let spare = i128::from(from.bits() - value.ty.bits());
            if op == CoreOp::Zext && spare > 0 {
                held = self.with_constant(CoreOp::And, held, value.ty.unsigned(-1) as i128)?;
            } else if op == CoreOp::Sext && spare > 0 {
                held = self.with_constant(CoreOp::Shl, held, spare)?;
                held = self.with_constant(CoreOp::Ashr, held, spare)?;
            }
            Ok(if from == to { held } else { self.core(op, &[held], &[], to)? }.relabelled(ty))
        })
    }

    /// `None` unless the wide side is a scalar that fills several registers.
    pub fn halves(&mut self, op: CoreOp, operands: &[Parts], result: Type) -> Option<Outcome> {
        let wide = if op == CoreOp::JoinHalves { result } else { operands.first()?.ty };
        let layout = self.layout(wide).ok().filter(|it| it.container == wide && it.parts > 1 && !wide.is_vector())?;
        let values = operands.iter().flat_map(|operand| operand.values.iter().copied());
        let half = layout.parts as usize / 2;
        let values = match op {
            CoreOp::LowHalf => values.take(half).collect(),
            CoreOp::HighHalf => values.skip(half).collect(),
            _ => values.collect(),
        };
        Some(Ok(Parts { ty: result, values }))
    }

    /// One bit of the quotient at a time, for a wide integer on a target without a library.
    pub fn long_division(&mut self, dividend: &Parts, divisor: &Parts) -> Outcome {
        use CoreOp::*;
        let ty = dividend.ty;
        // The quotient's bits enter at the bottom as the dividend's leave at the top.
        let (mut bits, mut rest) = (dividend.clone(), self.constant(ty, 0_u32.into())?);
        for _ in 0..ty.bits() {
            let next = self.with_constant(Lshr, bits.clone(), (ty.bits() - 1).into())?;
            rest = self.with_constant(Shl, rest, 1)?;
            rest = self.core(Or, &[rest, next], &[], ty)?;
            let fits = self.core(Ule, &[divisor.clone(), rest.clone()], &[], Type::I1)?;
            let less = self.core(Sub, &[rest.clone(), divisor.clone()], &[], ty)?;
            rest = self.core(Select, &[fits.clone(), less, rest], &[], ty)?;
            let digits = [self.with_constant(Shl, bits, 1)?, self.core(Zext, &[fits], &[], ty)?];
            bits = self.core(Or, &digits, &[], ty)?;
        }
        Ok(bits)
    }

    pub fn bitcast(&mut self, value: &Parts, ty: Type) -> Outcome {
        if value.ty.lanes == ty.lanes && self.layout(value.ty)? == self.layout(ty)? {
            return Ok(value.relabelled(ty));
        }
        self.attempt(|legalizer| legalizer.bitcast_registers(value, ty))
            .or_else(|_| self.attempt(|legalizer| legalizer.bitcast_lanes(value, ty)))
            .or_else(|_| self.through_memory(value, ty))
    }

    /// Where the lanes of both types lie side by side in their registers, each register is cast on its own.
    fn bitcast_registers(&mut self, value: &Parts, ty: Type) -> Outcome {
        let (from, to) = (self.layout(value.ty)?, self.layout(ty)?);
        if from.container.bits() != value.ty.bits() || to.container.bits() != ty.bits() {
            return Err(Stuck);
        }
        let cast = |it: &mut Self, register: Parts, ty: Type| it.core(CoreOp::Bitcast, &[register], &[], ty);
        if from.part.size() == to.part.size() {
            return self.part_by_part(ty, |it, part, at| cast(it, it.whole(*value.values.get(at).ok_or(Stuck)?), part));
        }
        // One side is held in scalars: it is the lanes of a vector that has the other side's registers.
        let (vector, scalar) = if from.part.size() > to.part.size() { (from, to) } else { (to, from) };
        if !vector.part.is_vector() || scalar.part.is_vector() {
            return Err(Stuck);
        }
        let pieces = scalar.part.with_lanes(scalar.parts);
        let register = scalar.part.with_lanes(vector.part.size() / scalar.part.size());
        let padded = register.with_lanes(register.lanes * vector.parts);
        if vector == from {
            let registers = self.part_by_part(padded, |it, part, at| cast(it, it.whole(value.values[at]), part))?;
            self.part_by_part(ty, |it, _, at| it.slice(&registers, at as u32, 1))
        } else {
            let scalars: Vec<Parts> = value.values.iter().map(|&scalar| self.whole(scalar)).collect();
            let joined = self.concatenate(&scalars, pieces)?;
            let registers = self.slice(&joined, 0, padded.lanes)?;
            self.part_by_part(ty, |it, part, at| cast(it, it.whole(*registers.values.get(at).ok_or(Stuck)?), part))
        }
    }

    /// Builds each lane of the result from the lanes that it overlaps, with shifts.
    fn bitcast_lanes(&mut self, value: &Parts, ty: Type) -> Outcome {
        let (from, to) = (value.ty.lane().as_int(), ty.lane().as_int());
        let mut lanes = Vec::new();
        for start in (0..ty.lanes).map(|lane| lane * to.bits()) {
            let mut lane: Option<Parts> = None;
            for source in start / from.bits()..(start + to.bits()).div_ceil(from.bits()) {
                let piece = self.slice(value, source, 1)?;
                let mut piece = self.convert(&piece, from)?;
                let offset = i128::from(source * from.bits()) - i128::from(start);
                if offset < 0 {
                    piece = self.with_constant(CoreOp::Lshr, piece, -offset)?;
                }
                piece = match from.bits() < to.bits() {
                    true => self.core(CoreOp::Zext, &[piece], &[], to)?,
                    false => self.convert(&piece, to)?,
                };
                if offset > 0 {
                    piece = self.with_constant(CoreOp::Shl, piece, offset)?;
                }
                lane = Some(match lane {
                    Some(lower) => self.core(CoreOp::Or, &[lower, piece], &[], to)?,
                    None => piece,
                });
            }
            lanes.push(self.convert(&lane.ok_or(Stuck)?, ty.lane())?);
        }
        self.concatenate(&lanes, ty)
    }
}
