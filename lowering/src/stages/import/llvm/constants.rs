//! Reads the attribute of a constant of any type, for a function's code and for a global's contents.

use tdgen::model::{Datum, Type};

use super::layout::member_count;
use crate::Result;
use crate::ir::Value;
use crate::mlir::{self, Attribute, Operation};
use crate::stages::import::function::{Importer, Parts};
use crate::stages::import::{Context, refuse};

/// Takes the offset, the type and the value of each leaf in turn.
pub type Sink<'s> = dyn FnMut(u64, Type, Datum) + 's;

impl Context<'_> {
    pub fn read_constant(&self, value: Attribute, ty: &mlir::Type, offset: u64, sink: &mut Sink) -> Result<(), String> {
        let unfit = || format!("its value is missing, or does not fit `{ty}`");
        if let Some((items, count)) = value.array().zip(member_count(ty)) {
            (items.len() as u64 == count).then_some(()).ok_or_else(unfit)?;
            return items.into_iter().zip(0..).try_for_each(|(item, index)| {
                let member = self.layout.member(ty, index)?;
                self.read_constant(item, member.ty, offset + member.offset, sink)
            });
        }
        if let Some(bytes) = value.string() {
            self.deal(&mut bytes.iter().map(|&byte| byte.into()), ty, offset, sink)
        } else if let Some(elements) = value.elements() {
            self.deal(&mut elements.iter(), ty, offset, sink)
        } else if let Some(bits) = value.integer().or_else(|| value.float_bits()) {
            self.deal(&mut std::iter::repeat(bits), ty, offset, sink)
        } else if is_blank(value) {
            self.deal(&mut std::iter::repeat(0), ty, offset, sink)
        } else {
            Err(unfit())
        }
    }

    /// Gives each lane of `ty` the next of `lanes`.
    fn deal(
        &self,
        lanes: &mut dyn Iterator<Item = i128>,
        ty: &mlir::Type,
        offset: u64,
        sink: &mut Sink,
    ) -> Result<(), String> {
        if let Some(count) = member_count(ty) {
            let count = if self.layout.shape(ty)?.leaves == 0 { 0 } else { count };
            return (0..count).try_for_each(|index| {
                let member = self.layout.member(ty, index.into())?;
                self.deal(lanes, member.ty, offset + member.offset, sink)
            });
        }
        let leaf = self.leaf_type(ty)?;
        let datum = if leaf.is_vector() {
            Some(lanes.take(leaf.lanes as usize).collect())
        } else {
            lanes.next().map(Datum::Int)
        };
        let datum = datum.and_then(|datum| datum.as_constant(leaf));
        sink(offset, leaf, datum.ok_or_else(|| format!("its value has too few elements for `{ty}`"))?);
        Ok(())
    }
}

/// Whether all its bytes are zero, or may be.
pub fn is_blank(value: Attribute) -> bool {
    match value.elements() {
        Some(elements) => elements.splat() == Some(0),
        None if value.string().is_some() || value.array().is_some() => false,
        None => {
            ["0 : ", "#llvm.zero", "#llvm.undef", "#llvm.poison"].iter().any(|it| value.to_string().starts_with(it))
        }
    }
}

/// The address of a label is only ever compared, or jumped to within its function. So it is a small number.
pub fn label_number(op: Operation, attribute: &str) -> Option<i128> {
    let text = op.attribute(attribute)?.to_string();
    Some(i128::from(text.rsplit_once("id = ")?.1.trim_end_matches('>').parse::<u32>().ok()?) + 1)
}

impl<'d> Importer<'_, 'd> {
    /// `undef` is zero: unlike poison, it may be masked away.
    pub(super) fn llvm_constant(&mut self, op: Operation<'d>) -> Result<Parts> {
        let Some(value) = op.attribute("value") else {
            let types = self.part_types(op, &op.results())?;
            let is_poison = op.name() == "llvm.mlir.poison";
            let blank = |&ty| if is_poison { self.code.poison(ty) } else { self.code.constant(ty, Datum::Int(0)) };
            return Ok(types.iter().map(blank).collect());
        };
        let mut parts = Parts::new();
        let mut sink = |_, ty, datum| parts.push(self.code.constant(ty, datum));
        self.context.read_constant(value, &op.results()[0].ty(), 0, &mut sink).map_err(|why| refuse(op, why))?;
        Ok(parts)
    }

    pub(super) fn block_address(&mut self, op: Operation<'d>) -> Result<Value> {
        let number = label_number(op, "block_addr").ok_or_else(|| refuse(op, "it names no label"))?;
        Ok(self.code.constant(self.result_type(op)?, Datum::Int(number)))
    }

    /// An `indirectbr`, as a switch over the numbers of its labels.
    pub fn computed_jump(&mut self, op: Operation<'d>, targets: &[crate::ir::Block]) {
        let mut operands = op.operands().into_iter();
        let address = operands.next().map(|address| self.code.bitcast(self.value(address), Type::I64));
        let counts = crate::stages::import::function::integers(op, "indbr_operand_segments");
        let mut cases = Vec::new();
        for ((successor, &target), count) in op.successors().into_iter().zip(targets).zip(counts) {
            let arguments = self.flattened(&operands.by_ref().take(count as usize).collect::<Vec<_>>());
            let tag = successor.operations().find(|op| op.name() == "llvm.blocktag");
            cases.extend(tag.and_then(|tag| Some((label_number(tag, "tag")?, target, arguments))));
        }
        match (address, cases.pop()) {
            (Some(address), Some((_, last, arguments))) => self.code.switch(address, cases, (last, &arguments)),
            _ => self.code.terminate(crate::ir::Terminator::Unreachable),
        }
    }
}
