//! On a target whose vectors have no `i1` lanes, gives each mask lanes of all ones or all zeros, of a width that suits it.
//!
//! A comparison decides the width, and whatever combines masks follows it. An op that is not known here keeps its `i1`
//! lanes, which is slower but always right.

use cranelift_entity::SecondaryMap;
use tdgen::Description;
use tdgen::model::{CoreOp, Datum, Type};

use crate::ir::{Block, Editor, Function, Inst, Value};

/// For a mask that nothing gives a width.
const DEFAULT_BITS: u32 = 8;

pub(super) fn widen(description: &Description, function: &mut Function) {
    let lacks_masks =
        description.register_types().any(Type::is_vector) && !description.register_types().any(Type::is_mask);
    if !lacks_masks || description.execution_mask().is_some() || !function.values.values().any(|ty| ty.is_mask()) {
        return;
    }
    let bits = choose_widths(description, function);
    let mut wide = SecondaryMap::new();
    for parameter in function.blocks.values().skip(1).flat_map(|block| block.parameters.clone()).collect::<Vec<_>>() {
        let ty = function.values[parameter];
        wide[parameter] =
            ty.is_mask().then(|| function.values.push(with_bits(ty, bits[parameter].unwrap_or(DEFAULT_BITS))));
    }
    let parameters: Vec<Vec<Value>> = function.blocks.values().map(|block| block.parameters.clone()).collect();
    let mut masks = Masks { editor: Editor::new(description, function), bits, wide, constants: SecondaryMap::new() };
    for block in (0..parameters.len() as u32).map(Block::from_u32) {
        masks.block(block, &parameters);
    }
    function.remove_unused(description);
}

fn with_bits(ty: Type, bits: u32) -> Type {
    ty.with_int_bits(bits).unwrap_or(ty)
}

fn mask_comparison(op: CoreOp) -> Option<CoreOp> {
    use CoreOp::*;
    Some(match op {
        Eq | Ne => MaskEq,
        Ult => MaskUlt,
        Ule => MaskUle,
        Slt => MaskSlt,
        Sle => MaskSle,
        Feq => MaskFeq,
        Flt => MaskFlt,
        Fle => MaskFle,
        _ => return None,
    })
}

/// The second round carries widths around loops.
fn choose_widths(description: &Description, function: &Function) -> SecondaryMap<Value, Option<u32>> {
    let mut bits = SecondaryMap::<Value, Option<u32>>::new();
    for block in function.blocks.values().chain(function.blocks.values()) {
        for inst in &block.insts {
            let [result] = inst.results[..] else { continue };
            let own = |&operand: &Value| {
                Some(function.values[operand]).filter(|ty| ty.is_vector() && ty.bits() > 1).map(Type::bits)
            };
            if function.values[result].is_mask() && description.ops[inst.op].core != Some(CoreOp::Bitcast) {
                bits[result] = inst.operands.iter().filter_map(|operand| own(operand).or(bits[*operand])).min();
            }
        }
        for edge in block.terminator.edges() {
            for (&parameter, &argument) in function.blocks[edge.block].parameters.iter().zip(&edge.arguments) {
                bits[parameter] = bits[parameter].or(bits[argument]);
            }
        }
    }
    bits
}

struct Masks<'a> {
    editor: Editor<'a>,
    bits: SecondaryMap<Value, Option<u32>>,
    /// The wide form of a mask. The narrow one stays defined, and is dropped if nothing uses it.
    wide: SecondaryMap<Value, Option<Value>>,
    constants: SecondaryMap<Value, Option<Datum>>,
}

impl Masks<'_> {
    fn block(&mut self, block: Block, parameters: &[Vec<Value>]) {
        let insts = self.editor.open(block);
        for (at, &parameter) in parameters[block.as_u32() as usize].iter().enumerate() {
            if let Some(wide) = self.wide[parameter] {
                self.editor.function.blocks[block].parameters[at] = wide;
                self.editor.define(parameter, CoreOp::Trunc, &[wide]);
            }
        }
        for inst in insts {
            self.editor.location = inst.location.clone();
            match (self.rewrite(&inst), &inst.results[..]) {
                (Some(value), &[result]) if self.editor.ty(result).is_mask() => {
                    self.wide[result] = Some(value);
                    self.editor.define(result, CoreOp::Trunc, &[value]);
                }
                (Some(value), &[result]) => self.editor.define(result, CoreOp::Bitcast, &[value]),
                _ => self.editor.push(inst),
            }
        }
        let mut terminator = std::mem::take(&mut self.editor.function.blocks[block].terminator);
        for edge in terminator.edges_mut() {
            for (argument, &parameter) in edge.arguments.iter_mut().zip(&parameters[edge.block.as_u32() as usize]) {
                if let Some(wide) = self.wide[parameter] {
                    *argument = self.at_width(*argument, self.editor.ty(wide).bits());
                }
            }
        }
        self.editor.function.blocks[block].terminator = terminator;
    }

    /// `mask`, a vector or one `i1`, in lanes of `bits`.
    fn at_width(&mut self, mask: Value, bits: u32) -> Value {
        let ty = with_bits(self.editor.ty(mask), bits);
        if let Some(constant) = self.constants[mask].clone() {
            return self.editor.core(CoreOp::Const, &[], &[constant], ty);
        }
        let known = self.wide[mask].unwrap_or(mask);
        match self.editor.ty(known).bits().cmp(&bits) {
            std::cmp::Ordering::Less => self.editor.core(CoreOp::Sext, &[known], &[], ty),
            std::cmp::Ordering::Equal => known,
            std::cmp::Ordering::Greater => self.editor.core(CoreOp::Trunc, &[known], &[], ty),
        }
    }

    fn as_ints(&mut self, value: Value, bits: u32) -> Value {
        match self.editor.ty(value) {
            ty if ty.bits() == 1 => self.at_width(value, bits),
            ty => self.editor.core(CoreOp::Bitcast, &[value], &[], ty.as_int()),
        }
    }

    /// What the instruction's result becomes: a mask's wide form, or the bits of any other value.
    fn rewrite(&mut self, inst: &Inst) -> Option<Value> {
        use CoreOp::*;
        let (op, &[result]) = (self.editor.description.ops[inst.op].core?, &inst.results[..]) else { return None };
        let (ty, operands) = (self.editor.ty(result), &inst.operands[..]);
        let from_mask = operands.first().is_some_and(|&first| self.editor.ty(first).is_mask());
        let width_of = |mask: Value| self.bits[mask].unwrap_or(DEFAULT_BITS);
        let bits = if ty.is_mask() { width_of(result) } else { operands.first().map_or(0, |&first| width_of(first)) };
        let wide = with_bits(ty, bits);
        Some(match (op, operands) {
            _ if !ty.is_mask() && !from_mask => return None,
            (Const, []) => {
                self.constants[result] = inst.immediates.first().cloned();
                return None;
            }
            (Select, &[condition, yes, no]) => {
                let bits = if ty.is_mask() { bits } else { ty.bits() };
                let (op, condition) =
                    if from_mask { (Blend, self.at_width(condition, bits)) } else { (Select, condition) };
                let operands = [condition, self.as_ints(yes, bits), self.as_ints(no, bits)];
                self.editor.core(op, &operands, &[], with_bits(ty, bits))
            }
            (And | Or | Xor | Shuffle | Splat | Insert, _) => {
                let operands: Vec<Value> = operands.iter().map(|&operand| self.at_width(operand, bits)).collect();
                let moved = self.editor.core(op, &operands, &inst.immediates, wide);
                // A shuffle may pick a single lane.
                if ty.is_mask() { moved } else { self.editor.core(Trunc, &[moved], &[], ty) }
            }
            (Sext, &[mask]) => self.at_width(mask, ty.bits()),
            (Zext, &[mask]) => {
                let ones = self.at_width(mask, ty.bits());
                self.editor.with_constant(And, ones, 1)
            }
            (Trunc, &[value]) => {
                let (bit, one) = (self.editor.with_constant(And, value, 1), self.editor.constant(wide, 1));
                self.editor.core(MaskEq, &[bit, one], &[], wide)
            }
            (Extract | ReduceAnd | ReduceOr | ReduceXor, &[mask]) => {
                let across = [(ReduceAnd, ReduceUmin), (ReduceOr, ReduceUmax), (ReduceXor, ReduceAdd)];
                let op = across.into_iter().find(|&(narrow, _)| narrow == op).map_or(op, |(_, wide)| wide);
                let mask = self.at_width(mask, bits);
                let lane = self.editor.core(op, &[mask], &inst.immediates, wide);
                self.editor.core(Trunc, &[lane], &[], ty)
            }
            (Bitcast, &[mask]) if from_mask && !ty.is_mask() => self.pack(mask)?,
            (Bitcast, &[packed]) if !from_mask => self.unpack(packed, ty)?,
            (_, &[a, b]) if !from_mask => {
                let compared = self.editor.core(mask_comparison(op)?, &[a, b], &[], wide);
                if op == Ne { self.editor.with_constant(Xor, compared, -1) } else { compared }
            }
            _ => return None,
        })
    }

    fn bit_of_each_lane(&mut self, ty: Type) -> Value {
        let bits: Datum = (0..ty.lanes).map(|lane| ty.signed(1 << (lane % 8))).collect();
        self.editor.core(CoreOp::Const, &[], &[bits], ty)
    }

    /// One bit for each lane, in bytes: each lane keeps its own bit, and neighbours are added until eight are one.
    fn pack(&mut self, mask: Value) -> Option<Value> {
        if let Some(word) = self.pack_by_sum(mask) {
            return Some(word);
        }
        let lanes = Some(self.editor.ty(mask).lanes).filter(|lanes| lanes % 8 == 0)?;
        let bytes = self.at_width(mask, 8);
        let weights = self.bit_of_each_lane(Type::I8.with_lanes(lanes));
        let mut sums = self.editor.core(CoreOp::And, &[bytes, weights], &[], Type::I8.with_lanes(lanes));
        for count in [lanes / 2, lanes / 4, lanes / 8] {
            let ty = Type::I8.with_lanes(count);
            let halves = [0, 1].map(|first| {
                let picks = (0..i128::from(count)).map(|lane| 2 * lane + first).collect();
                self.editor.core(CoreOp::Shuffle, &[sums, sums], &[picks], ty)
            });
            sums = self.editor.core(CoreOp::Add, &halves, &[], ty);
        }
        Some(sums)
    }

    /// If a lane has a bit for every lane, one sum does it.
    fn pack_by_sum(&mut self, mask: Value) -> Option<Value> {
        let (lanes, bits) = (self.editor.ty(mask).lanes, self.bits[mask].unwrap_or(DEFAULT_BITS));
        let (wide, packed) = (with_bits(self.editor.ty(mask), bits), Type::I1.with_int_bits(lanes)?);
        (lanes <= bits).then_some(())?;
        let weights = (0..lanes).map(|lane| wide.signed(1 << lane)).collect();
        let operands = [self.at_width(mask, bits), self.editor.core(CoreOp::Const, &[], &[weights], wide)];
        let own_bits = self.editor.core(CoreOp::And, &operands, &[], wide);
        let sum = self.editor.core(CoreOp::ReduceAdd, &[own_bits], &[], wide.lane());
        Some(if lanes < bits { self.editor.core(CoreOp::Trunc, &[sum], &[], packed) } else { sum })
    }

    fn unpack(&mut self, packed: Value, mask: Type) -> Option<Value> {
        let ty = Type::I8.with_lanes(Some(mask.lanes).filter(|lanes| lanes % 8 == 0)?);
        let bytes = self.editor.core(CoreOp::Bitcast, &[packed], &[], ty.with_lanes(ty.lanes / 8));
        let picks = (0..i128::from(ty.lanes)).map(|lane| lane / 8).collect();
        let spread = self.editor.core(CoreOp::Shuffle, &[bytes, bytes], &[picks], ty);
        let weights = self.bit_of_each_lane(ty);
        let bits = self.editor.core(CoreOp::And, &[spread, weights], &[], ty);
        Some(self.editor.core(CoreOp::MaskEq, &[bits, weights], &[], ty))
    }
}
