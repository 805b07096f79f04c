//! Spells each address as a base, an offset and a constant. Where it can, the offset has 32 bits and is not negative.
//!
//! That holds if the ranges say so. It also holds for any access to a small object of known size, since the access
//! would otherwise be out of bounds.

use std::collections::BTreeMap;

use cranelift_entity::EntitySet;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use tdgen::Description;
use tdgen::model::{AddressSpace, CoreOp, Type};

use super::super::loops::Definitions;
use super::super::sums::{MAX_OPS, Sum, Terms};
use super::bounds::Bounds;
use crate::ir::{Argument, Block, Cfg, Editor, Function, Value};

/// In bytes. An element's padding may double what a buffer takes.
const SMALL: u64 = 1 << 29;

struct Offsets<'a> {
    editor: Editor<'a>,
    cfg: Cfg,
    definitions: Definitions,
    bounds: &'a Bounds,
    small: EntitySet<Value>,
    /// For the block at hand: a constant that an earlier access has shown to keep these terms within their object.
    anchors: FxHashMap<(Value, Terms), i64>,
}

pub(super) fn run(description: &Description, function: &mut Function, bounds: &Bounds) {
    let (cfg, definitions) = (Cfg::new(function), Definitions::new(description, function));
    let (small, anchors) = (small_objects(description, function), FxHashMap::default());
    let mut pass = Offsets { editor: Editor::new(description, function), cfg, definitions, bounds, small, anchors };
    for block in pass.editor.function.blocks.keys() {
        pass.anchors.clear();
        for mut inst in pass.editor.open(block) {
            if description.ops[inst.op].core.is_some_and(CoreOp::is_access)
                && pass.editor.ty(inst.operands[0]).is_pointer()
            {
                pass.editor.location = inst.location.clone();
                inst.operands[0] = pass.respell(inst.operands[0]);
            }
            pass.editor.push(inst);
        }
    }
}

/// The pointers to the start of one.
fn small_objects(description: &Description, function: &Function) -> EntitySet<Value> {
    let mut small = EntitySet::new();
    let mut parameters = function.blocks[Block::ENTRY].parameters.iter();
    for argument in function.source_arguments.iter().filter(|_| function.kernel.is_some()) {
        let first = match argument {
            Argument::Value(_) | Argument::Buffer { .. } => parameters.next(),
            Argument::Descriptor { shape, .. } => parameters.nth(2 + 2 * shape.len()),
            Argument::Opaque => break,
        };
        if let (Argument::Buffer { element, shape }, Some(&pointer)) = (argument, first)
            && shape.iter().fold(u64::from(element.bytes().max(1)), |bytes, &size| bytes.saturating_mul(size)) <= SMALL
        {
            small.insert(pointer);
        }
    }
    let objects =
        function.insts().filter(|inst| matches!(description.ops[inst.op].core, Some(CoreOp::Slot | CoreOp::Address)));
    let short = objects.map(|inst| inst.results[0]).filter(|&pointer| description.is_short(function.values[pointer]));
    short.for_each(|pointer| _ = small.insert(pointer));
    small
}

impl Offsets<'_> {
    fn respell(&mut self, address: Value) -> Value {
        let (mut base, mut steps) = (address, Vec::new());
        while let Some(step) = self.definitions.insts[base].as_ref().filter(|_| steps.len() < MAX_OPS as usize)
            && self.editor.description.is(step.op, CoreOp::Ptradd)
        {
            base = step.operands[0];
            steps.push(step.operands[1]);
        }
        let mut sum = Sum { is_short: self.small.contains(base), ..Sum::of_constant(0) };
        steps.into_iter().for_each(|step| sum.add(&self.editor, &self.definitions, step, 1));
        if sum.is_short {
            sum.constant = (sum.constant as i32).into();
            sum.terms.values_mut().for_each(|factor| *factor = (*factor as i32).into());
        }
        sum.terms.retain(|_, factor| *factor != 0);
        let (ty, included) = self.plan(base, &sum);
        let mut address = base;
        if let Some(offset) = self.spell(&sum.terms, included, ty) {
            let offset =
                if ty == Type::I32 { self.editor.core(CoreOp::Zext, &[offset], &[], Type::I64) } else { offset };
            address = self.editor.core(CoreOp::Ptradd, &[address, offset], &[], self.editor.ty(base));
        }
        let rest = sum.constant.wrapping_sub(included);
        let rest = self.editor.constant(Type::I64, if sum.is_short { (rest as i32).into() } else { rest.into() });
        self.editor.core(CoreOp::Ptradd, &[address, rest], &[], self.editor.ty(base))
    }

    /// The type of the offset, and how much of the constant it includes.
    fn plan(&mut self, base: Value, sum: &Sum) -> (Type, i64) {
        // An access through a generic pointer finds its memory before it adds the constant.
        let is_generic = self.editor.ty(base) == AddressSpace::Generic.pointer();
        match self
            .extent(&sum.terms)
            .filter(|&(low, high)| low > i32::MIN.into() && high - low.min(0) <= i32::MAX.into())
        {
            Some((low, _)) if low >= 0 && (!sum.is_short || sum.constant >= 0) => (Type::I32, 0),
            _ if sum.is_short => (Type::I32, *self.anchors.entry((base, sum.terms.clone())).or_insert(sum.constant)),
            Some((low, _)) if !is_generic => (Type::I32, -low as i64),
            _ => (Type::I64, if is_generic { sum.constant } else { 0 }),
        }
    }

    fn extent(&self, terms: &Terms) -> Option<(i128, i128)> {
        terms.iter().try_fold((0_i128, 0_i128), |(low, high), (&value, &factor)| {
            let range = self.bounds[value]?;
            let (a, b) = (range.low * i128::from(factor), range.high * i128::from(factor));
            Some((low.checked_add(a.min(b))?, high.checked_add(a.max(b))?))
        })
    }

    /// The terms that change least often come first, so that their part of the sum can leave the loops.
    fn spell(&mut self, terms: &Terms, constant: i64, ty: Type) -> Option<Value> {
        let depth = |value: Value| self.definitions.blocks[value].map_or(0, |block| self.cfg.loop_depth(block));
        let mut groups = BTreeMap::<u32, Vec<(Value, i64)>>::new();
        terms.iter().for_each(|(&value, &factor)| groups.entry(depth(value)).or_default().push((value, factor)));
        let mut total = (constant != 0).then(|| self.editor.constant(ty, constant.into()));
        for group in groups.into_values() {
            // Buffers of different elements then share the sum of their indices.
            let shift = group.iter().map(|(_, factor)| factor.trailing_zeros()).min().unwrap_or(0);
            let is_negative = group.iter().all(|&(_, factor)| factor < 0 && factor != i64::MIN) && total.is_some();
            let mut index = None;
            for (value, factor) in group.into_iter().sorted_by_key(|&(_, factor)| factor.unsigned_abs()) {
                let value = if self.editor.ty(value) == ty {
                    value
                } else {
                    self.editor.core(CoreOp::Trunc, &[value], &[], ty)
                };
                let factor = (if is_negative { -factor } else { factor }) >> shift;
                let scaled = self.editor.with_constant(CoreOp::Mul, value, factor.into());
                index = Some(self.combine(CoreOp::Add, index, scaled));
            }
            let scaled = self.editor.with_constant(CoreOp::Mul, index?, 1 << shift);
            total = Some(self.combine(if is_negative { CoreOp::Sub } else { CoreOp::Add }, total, scaled));
        }
        total
    }

    fn combine(&mut self, op: CoreOp, earlier: Option<Value>, value: Value) -> Value {
        earlier.map_or(value, |earlier| self.editor.core(op, &[earlier, value], &[], self.editor.ty(value)))
    }
}
