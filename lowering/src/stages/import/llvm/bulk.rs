//! `memcpy`, `memmove` and `memset`: a few accesses if the length is short and known, else the C library or a loop.

use tdgen::model::{CoreOp, Datum, Type};

use super::memory::{integer, pieces};
use crate::Result;
use crate::ir::Value;
use crate::mlir::Operation;
use crate::stages::import::builder::{Builder, Range};
use crate::stages::import::function::Importer;

const INLINE_BYTES: i128 = 128;
const WIDEST_BYTES: u32 = 16;

/// What is written to `to`: the memory at `from`, or that byte.
#[derive(Clone, Copy)]
struct Bulk {
    to: Value,
    from: Value,
    /// What both addresses are aligned to.
    alignment: u32,
}

impl<'d> Importer<'_, 'd> {
    /// `name` is that of the C function.
    pub(super) fn bulk(&mut self, op: Operation<'d>, name: &'static str, may_call: bool) -> Result<()> {
        let operands = self.flattened(&op.operands());
        let length = match operands.get(2) {
            Some(&length) => self.code.resize(length, Type::I64),
            None => self.code.index(super::number(op, "len").unwrap_or(0)),
        };
        let stated = op.attribute("arg_attrs").and_then(|all| all.array()).unwrap_or_default();
        let alignment = |at: usize| u32::try_from(stated.get(at)?.entry("llvm.align")?.integer()?).ok();
        let alignment = (0..if name == "memset" { 1 } else { 2 }).map(alignment).min().flatten();
        let bulk = Bulk {
            to: operands[0],
            from: operands[1],
            alignment: alignment.filter(|it| it.is_power_of_two()).unwrap_or(1),
        };
        self.code.is_volatile = super::number(op, "isVolatile") == Some(1);
        match self.code.known(length) {
            Some(total @ 0..=INLINE_BYTES) => self.code.short_bulk(bulk, total as u32),
            _ if may_call && self.context.gpu.is_none() => {
                let from = if name == "memset" { self.code.resize(bulk.from, Type::I32) } else { bulk.from };
                self.call_library(op, name, &[bulk.to, from, length], &[Type::PTR])?;
            }
            _ => self.code.bulk_loop(bulk, length, name == "memmove"),
        }
        self.code.is_volatile = false;
        Ok(())
    }
}

impl Builder<'_> {
    /// Copies between memory that does not overlap.
    pub(super) fn copy_object(&mut self, to: Value, from: Value, bytes: u64, alignment: u64) {
        let (bulk, length) = (Bulk { to, from, alignment: alignment as u32 }, self.index(bytes));
        if i128::from(bytes) <= INLINE_BYTES {
            self.short_bulk(bulk, bytes as u32)
        } else {
            self.bulk_loop(bulk, length, false)
        }
    }

    fn piece_type(&self, bytes: u32, alignment: u32) -> Type {
        let lane = match bytes {
            _ if self.on_gpu => bytes.min(alignment).min(4),
            ..=8 => bytes,
            _ => 1,
        };
        integer(8 * lane).with_lanes(bytes / lane)
    }

    fn fetch(&mut self, bulk: Bulk, offset: Value, ty: Type) -> Value {
        if self.ty(bulk.from).is_pointer() {
            let address = self.offset(bulk.from, offset);
            return self.load(address, ty);
        }
        let (byte, ones) =
            (self.resize(bulk.from, ty.lane()), self.constant(ty.lane(), Datum::Int(0x0101_0101_0101_0101)));
        let lane = self.mul(byte, ones);
        self.repeat(lane, ty.lanes)
    }

    /// Everything is read before anything is written, so the two places may overlap.
    fn short_bulk(&mut self, bulk: Bulk, total: u32) {
        let mut plan: Vec<(u32, u32)> = pieces(total, WIDEST_BYTES).collect();
        // One access that reaches back over bytes that are done already takes the place of several short ones.
        let tail = plan.iter().skip(1).position(|piece| piece.1 < WIDEST_BYTES).map(|at| at + 1);
        if let Some(tail) = tail.filter(|&tail| plan.len() - tail > 1 && !self.on_gpu && !self.is_volatile) {
            let bytes = (total - plan[tail].0).next_power_of_two();
            plan.splice(tail.., [(total - bytes, bytes)]);
        }
        let fetch = |(offset, bytes)| {
            let offset = self.index(offset);
            (offset, self.fetch(bulk, offset, self.piece_type(bytes, bulk.alignment)))
        };
        for (offset, value) in plan.into_iter().map(fetch).collect::<Vec<_>>() {
            let address = self.offset(bulk.to, offset);
            self.store(address, value);
        }
    }

    fn bulk_loop(&mut self, bulk: Bulk, length: Value, may_overlap: bool) {
        let divisor = self.known(length).map_or(1, |length| 1 << (length | i128::from(WIDEST_BYTES)).trailing_zeros());
        let (ty, step) = (self.piece_type(divisor, bulk.alignment), self.index(divisor));
        let spaces = [bulk.to, bulk.from].map(|address| self.ty(address));
        let backward = (may_overlap && (spaces[0] == spaces[1] || spaces.contains(&Type::PTR))).then(|| {
            let common = if spaces[0] == spaces[1] { spaces[0] } else { Type::PTR };
            let [to, from] = [bulk.to, bulk.from].map(|address| self.cast_pointer(address, common));
            (self.compare(CoreOp::Ult, from, to), self.binary(CoreOp::Sub, length, step))
        });
        let range = Range { step, unsigned: true, ..self.range_to(length) };
        let open = self.open_loop(range, &[]);
        let offset = backward.map_or(open.counter, |(is_backward, last)| {
            let mirrored = self.binary(CoreOp::Sub, last, open.counter);
            self.select(is_backward, mirrored, open.counter)
        });
        let (value, address) = (self.fetch(bulk, offset, ty), self.offset(bulk.to, offset));
        self.store(address, value);
        self.close_loop(open, &[]);
    }
}
