//! Spells one access as accesses to elements: several for a wide lane, and part of one for a narrow lane.
//!
//! Needs an address that is aligned to a lane. A pointer that may point into several variables is branched on.

use tdgen::model::{AddressSpace, Atomicity, CoreOp, Datum, Ordering, Scope, Type};

use super::variables::{Variable, accessed_type};
use super::{Pointer, Tracer};
use crate::Result;
use crate::ir::{Edge, Inst, Terminator, Value};

impl Tracer<'_> {
    pub(super) fn access(&mut self, op: CoreOp, address: Pointer, inst: &Inst) -> Result<()> {
        let targets = self.variables.targets[inst.operands[0]].clone();
        let Some((&last, others)) = targets.split_last() else {
            // Only null gets here, so the access never runs.
            inst.results.iter().for_each(|&result| self.editor.define(result, CoreOp::Poison, &[]));
            return Ok(());
        };
        if others.is_empty() {
            let loaded = self.access_variable(op, last, address, inst)?;
            inst.results
                .iter()
                .zip(loaded)
                .for_each(|(&result, it)| self.editor.define(result, CoreOp::Bitcast, &[it]));
            return Ok(());
        }
        let after = self.editor.function.add_block(&[]);
        self.editor.function.blocks[after].parameters = inst.results.to_vec();
        for &number in &targets {
            let mut next = after;
            if number != last {
                let operands = [address.variable, self.editor.constant(Type::I32, number as i128)];
                let is_this = self.editor.core(CoreOp::Eq, &operands, &[], Type::I1);
                let arms = [(); 2].map(|()| self.editor.function.add_block(&[]));
                self.end_block(Terminator::Branch(is_this, arms.map(Edge::to)));
                [self.editor.block, next] = arms;
            }
            let arguments = self.access_variable(op, number, address, inst)?.into_iter().collect();
            self.end_block(Terminator::Jump(Edge { block: after, arguments }));
            self.editor.block = next;
        }
        Ok(())
    }

    fn end_block(&mut self, terminator: Terminator) {
        let block = &mut self.editor.function.blocks[self.editor.block];
        (block.terminator, block.location) = (terminator, self.editor.location.clone());
    }

    fn access_variable(&mut self, op: CoreOp, number: usize, address: Pointer, inst: &Inst) -> Result<Option<Value>> {
        let variable = &self.variables.all[number].clone();
        let Some(ty) = accessed_type(self.editor.function, inst) else { return Ok(None) };
        let shift = ty.lane().bytes().min(variable.element.bytes()).ilog2();
        let offset = self.rescaled(address, shift);
        let lane_at = |it: &mut Self, lane: u32| Pointer {
            offset: it.plus(offset, (lane * ty.lane().bytes()) >> shift),
            shift,
            ..address
        };
        match op {
            _ if variable.element.is_float() && ty.bits() < variable.element.bits() => {
                Err(self.refuse("a variable with atomic floats cannot be accessed in smaller pieces"))
            }
            _ if op.is_volatile() && ty.bits() < variable.element.bits() => {
                Err(self.refuse("a volatile access cannot be narrower than the elements of its variable"))
            }
            CoreOp::Load | CoreOp::VolatileLoad => Ok(Some(self.gather(ty, |it, lane| {
                let address = lane_at(it, lane);
                it.load_lane(op, variable, address, ty.lane())
            }))),
            CoreOp::Store | CoreOp::VolatileStore => {
                for lane in 0..ty.lanes {
                    let (address, value) = (lane_at(self, lane), self.lane(inst.operands[1], lane));
                    self.store_lane(op, variable, address, value);
                }
                Ok(None)
            }
            // A type that the target cannot load is reported with the op that needs it.
            _ if ty == variable.element || !self.editor.description.holds(ty) => {
                let mut operands = inst.operands.clone();
                operands[0] = self.element(variable, offset);
                Ok(self.effect(op, &operands, &inst.immediates, inst.results.first().map(|_| ty)))
            }
            _ => Err(self.refuse("the atomic accesses to one variable must have one type, of 32 or 64 bits")),
        }
    }

    fn load_lane(&mut self, op: CoreOp, variable: &Variable, address: Pointer, lane: Type) -> Value {
        let element = variable.element;
        let bits = if lane.bits() >= element.bits() {
            self.gather(element.with_lanes(lane.bits() / element.bits()), |it, piece| {
                let index = it.plus(address.offset, piece);
                let pointer = it.element(variable, index);
                it.editor.core(op, &[pointer], &[], element)
            })
        } else {
            let (pointer, position) = self.element_around(variable, address);
            let word = match variable.is_contended {
                true => self.editor.core(CoreOp::AtomicLoad, &[pointer], &relaxed(variable), element),
                false => self.editor.core(CoreOp::Load, &[pointer], &[], element),
            };
            let low = self.editor.core(CoreOp::Lshr, &[word, position], &[], element);
            self.editor.core(CoreOp::Trunc, &[low], &[], lane.as_int())
        };
        self.bitcast(bits, lane)
    }

    fn store_lane(&mut self, op: CoreOp, variable: &Variable, address: Pointer, value: Value) {
        let (lane, element) = (self.editor.ty(value), variable.element);
        if lane.bits() < element.bits() {
            return self.store_part(variable, address, value);
        }
        let count = lane.bits() / element.bits();
        let pieces = self.bitcast(value, element.with_lanes(count));
        for piece in 0..count {
            let (index, piece) = (self.plus(address.offset, piece), self.lane(pieces, piece));
            let pointer = self.element(variable, index);
            self.effect(op, &[pointer, piece], &[], None);
        }
    }

    /// Clears the lane's bits and sets them anew. No one may read the lane in between, so two atomics do no harm.
    fn store_part(&mut self, variable: &Variable, address: Pointer, value: Value) {
        let (lane, word) = (self.editor.ty(value).as_int(), variable.element);
        let (pointer, position) = self.element_around(variable, address);
        let lanes = [self.editor.constant(lane, -1), self.bitcast(value, lane)];
        let [ones, bits] = lanes.map(|lane| {
            let wide = self.editor.core(CoreOp::Zext, &[lane], &[], word);
            self.editor.core(CoreOp::Shl, &[wide, position], &[], word)
        });
        let others = self.editor.with_constant(CoreOp::Xor, ones, -1);
        let bits = self.editor.core(CoreOp::Freeze, &[bits], &[], word);
        if variable.is_contended {
            self.effect(CoreOp::AtomicAnd, &[pointer, others], &relaxed(variable), Some(word));
            self.effect(CoreOp::AtomicOr, &[pointer, bits], &relaxed(variable), Some(word));
            return;
        }
        let old = self.editor.core(CoreOp::Load, &[pointer], &[], word);
        let old = self.editor.core(CoreOp::Freeze, &[old], &[], word);
        let kept = self.editor.core(CoreOp::And, &[old, others], &[], word);
        let new = self.editor.core(CoreOp::Or, &[kept, bits], &[], word);
        self.effect(CoreOp::Store, &[pointer, new], &[], None);
    }

    /// The element that holds a narrow lane, and the lane's lowest bit in it.
    fn element_around(&mut self, variable: &Variable, address: Pointer) -> (Value, Value) {
        let word = variable.element;
        let index = self.rescaled(address, word.bytes().ilog2());
        let bits = self.editor.with_constant(CoreOp::Shl, address.offset, (address.shift + 3).into());
        let position = self.editor.with_constant(CoreOp::And, bits, (word.bits() - 1).into());
        let position =
            if word == Type::I32 { position } else { self.editor.core(CoreOp::Zext, &[position], &[], word) };
        (self.element(variable, index), position)
    }

    fn element(&mut self, variable: &Variable, index: Value) -> Value {
        let immediates = [variable.element.bytes().into(), variable.element.is_float().into()];
        self.editor.core(CoreOp::ArrayElement, &[variable.value, index], &immediates, variable.space.pointer())
    }

    fn effect(&mut self, op: CoreOp, operands: &[Value], immediates: &[Datum], result: Option<Type>) -> Option<Value> {
        let (op, location) = (self.editor.description.core(op), &self.editor.location);
        let inst = self.editor.function.make_inst(op, operands, immediates, result.as_slice(), location);
        let result = inst.results.first().copied();
        self.editor.push(inst);
        result
    }

    fn gather(&mut self, ty: Type, mut make_lane: impl FnMut(&mut Self, u32) -> Value) -> Value {
        if !ty.is_vector() {
            return make_lane(self, 0);
        }
        let empty = self.editor.core(CoreOp::Poison, &[], &[], ty);
        (0..ty.lanes).fold(empty, |vector, at| {
            let lane = make_lane(self, at);
            self.editor.core(CoreOp::Insert, &[vector, lane], &[at.into()], ty)
        })
    }

    fn lane(&mut self, value: Value, at: u32) -> Value {
        let ty = self.editor.ty(value);
        if ty.is_vector() { self.editor.core(CoreOp::Extract, &[value], &[at.into()], ty.lane()) } else { value }
    }

    fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        if self.editor.ty(value) == ty { value } else { self.editor.core(CoreOp::Bitcast, &[value], &[], ty) }
    }

    fn plus(&mut self, index: Value, count: u32) -> Value {
        if count == 0 { index } else { self.editor.with_constant(CoreOp::Add, index, count.into()) }
    }
}

fn relaxed(variable: &Variable) -> [Datum; 2] {
    let scope = if variable.space == AddressSpace::Workgroup { Scope::Workgroup } else { Scope::Device };
    Atomicity { scope, ordering: Ordering::Relaxed }.immediates()
}
