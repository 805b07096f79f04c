//! The ops that build vectors and masks, or move lanes without changing them.

use tdgen::model::{CoreOp, Type};

use super::shape;
use crate::Result;
use crate::ir::Value;
use crate::mlir::{self, Operation};
use crate::stages::import::builder::{positions, row_major_strides};
use crate::stages::import::function::{Importer, integers};
use crate::stages::import::refuse;

impl<'d> Importer<'_, 'd> {
    pub(super) fn shape_op(&mut self, op: Operation<'d>) -> Result<Vec<Value>> {
        let Some(&result) = op.results().first() else { return Err(self.unknown(op)) };
        let (sources, ty) = (op.operands(), self.result_type(op)?);
        let operands = self.flattened(&sources);
        let lanes = u64::from(ty.lanes);
        let code = &mut self.code;
        Ok(vec![match op.name() {
            "vector.shape_cast" => operands[0],
            "vector.from_elements" => code.concatenate(&operands),
            "vector.to_elements" => {
                return Ok((0..code.ty(operands[0]).lanes).map(|at| code.slice(operands[0], at, 1)).collect());
            }
            "vector.step" => code.constant(ty, (0..lanes.into()).collect()),
            "vector.broadcast" => code.pick(operands[0], &broadcast_picks(&shape(sources[0]), &shape(result))),
            "vector.transpose" => {
                let strides = row_major_strides(&shape(sources[0]));
                let strides: Vec<u64> =
                    integers(op, "permutation").iter().map(|&axis| strides[axis as usize]).collect();
                code.pick(operands[0], &positions(0, &shape(result), &strides))
            }
            "vector.interleave" => {
                code.shuffle(operands[0], operands[1], &positions(0, &[lanes / 2, 2], &[1, lanes / 2]))
            }
            "vector.deinterleave" => {
                return Ok([0, 1].map(|first| code.pick(operands[0], &positions(first, &[lanes], &[2]))).into());
            }
            "vector.shuffle" => {
                let rows = integers(op, "mask");
                let width = i128::from(lanes) / rows.len() as i128;
                let picks = rows.iter().flat_map(|&row| (0..width).map(move |at| (row * width + at).max(-1)));
                code.shuffle(operands[0], operands[1], &picks.collect::<Vec<_>>())
            }
            "vector.extract_strided_slice" => code.pick(operands[0], &slice_places(op, sources[0], result)),
            "vector.insert_strided_slice" => {
                code.replace(operands[1], operands[0], &slice_places(op, sources[1], sources[0]))
            }
            "vector.extract" => self.extract(op, ty)?,
            "vector.insert" => self.insert(op)?,
            "vector.create_mask" => self.box_mask(ty, &shape(result), &operands),
            "vector.constant_mask" => {
                let bounds = self.mixed_indices(op, "mask_dim_sizes", &[]);
                self.box_mask(ty, &shape(result), &bounds)
            }
            _ => return Err(self.unknown(op)),
        }])
    }

    fn box_mask(&mut self, ty: Type, shape: &[u64], bounds: &[Value]) -> Value {
        let shape = if shape.is_empty() { &[1] } else { shape };
        if let Some(bounds) = bounds.iter().map(|&bound| self.code.known(bound)).collect::<Option<Vec<_>>>() {
            let strides = row_major_strides(shape);
            let is_inside =
                |at: u64| (0..shape.len()).all(|axis| i128::from(at / strides[axis] % shape[axis]) < bounds[axis]);
            return self.code.constant(ty, (0..ty.lanes.into()).map(|at| i128::from(is_inside(at))).collect());
        }
        let all = self.code.constant(ty, true.into());
        bounds.iter().enumerate().fold(all, |mask, (axis, &bound)| {
            let below = self.code.mask_below(shape, axis, bound);
            self.code.binary(CoreOp::And, mask, below)
        })
    }

    fn extract(&mut self, op: Operation<'d>, ty: Type) -> Result<Value> {
        let operands = op.operands();
        let source = self.value(operands[0]);
        let rows = self.code.ty(source).lanes / ty.lanes;
        let Some(row) = self.row(op, operands[0], &operands[1..])? else { return Ok(self.code.poison(ty)) };
        Ok(match self.code.known(row) {
            Some(row) => self.code.slice(source, row as u32 * ty.lanes, ty.lanes),
            None if rows > 1 && !ty.is_vector() => self.code.op(CoreOp::ExtractAt, &[source, row], &[], ty),
            None => {
                let first = self.code.slice(source, 0, ty.lanes);
                (1..rows).fold(first, |found, at| {
                    let (candidate, at) = (self.code.slice(source, at * ty.lanes, ty.lanes), self.code.index(at));
                    let is_asked = self.code.compare(CoreOp::Eq, row, at);
                    self.code.select(is_asked, candidate, found)
                })
            }
        })
    }

    fn insert(&mut self, op: Operation<'d>) -> Result<Value> {
        let operands = op.operands();
        let (piece, into) = (self.value(operands[0]), self.value(operands[1]));
        let (width, ty) = (self.code.ty(piece).lanes, self.code.ty(into));
        let Some(row) = self.row(op, operands[1], &operands[2..])? else { return Ok(self.code.poison(ty)) };
        Ok(match self.code.known(row) {
            Some(row) => {
                self.code.replace(into, piece, &positions(row as u64 * u64::from(width), &[width.into()], &[1]))
            }
            None if width == 1 && ty.is_vector() => self.code.op(CoreOp::InsertAt, &[into, piece, row], &[], ty),
            None => {
                let replace_if_asked = |at: u32| {
                    let (old, at) = (self.code.slice(into, at * width, width), self.code.index(at));
                    let is_asked = self.code.compare(CoreOp::Eq, row, at);
                    self.code.select(is_asked, piece, old)
                };
                let rows: Vec<Value> = (0..ty.lanes / width).map(replace_if_asked).collect();
                self.code.concatenate(&rows)
            }
        })
    }

    /// Which of the equal pieces of `vector` the position of `op` names. `None` if it is known to name none.
    fn row(&mut self, op: Operation<'d>, vector: mlir::Value, dynamic: &[mlir::Value<'d>]) -> Result<Option<Value>> {
        let (position, shape) = (self.mixed_indices(op, "static_position", dynamic), shape(vector));
        if position.len() > shape.len() {
            return Err(refuse(op, "its position is longer than the vector's rank"));
        }
        let mut row = self.code.index(0);
        for (coordinate, length) in position.into_iter().zip(shape) {
            if self.code.known(coordinate).is_some_and(|known| !(0..length.into()).contains(&known)) {
                return Ok(None);
            }
            let outer = self.code.scale(row, length);
            row = self.code.add(outer, coordinate);
        }
        Ok(Some(row))
    }
}

fn broadcast_picks(from: &[u64], to: &[u64]) -> Vec<i128> {
    let own = from.iter().zip(row_major_strides(from)).map(|(&length, stride)| if length == 1 { 0 } else { stride });
    positions(0, to, &std::iter::repeat_n(0, to.len() - from.len()).chain(own).collect::<Vec<_>>())
}

/// Where the lanes of `slice` lie in `whole`, whose last dimensions it spans.
fn slice_places(op: Operation, whole: mlir::Value, slice: mlir::Value) -> Vec<i128> {
    let (strides, slice) = (row_major_strides(&shape(whole)), shape(slice));
    let first = integers(op, "offsets").iter().zip(&strides).map(|(&offset, stride)| offset as u64 * stride).sum();
    positions(first, &slice, &strides[strides.len() - slice.len()..])
}
