//! Reductions and scans. Where order matters, the accumulator comes first and the lanes follow in row-major order.

use tdgen::model::Type;

use super::shape;
use crate::Result;
use crate::ir::Value;
use crate::mlir::Operation;
use crate::stages::import::builder::{Combiner, positions, row_major_strides};
use crate::stages::import::function::{Importer, integers};
use crate::stages::import::refuse;

/// From this many neighbouring lanes for each result, reducing them across is shorter than combining slices.
pub(super) const LANES_WORTH_REDUCING: usize = 8;

pub(super) fn combiner(op: Operation, ty: Type) -> Result<Combiner> {
    let kind = op.attribute("kind").and_then(|kind| kind.keywords().pop()).unwrap_or_else(|| "add".into());
    Combiner::named(&kind, ty).ok_or_else(|| refuse(op, format!("`{kind}` does not combine values of `{}`", ty.lane())))
}

/// The positions, in a vector with these strides, of the points that vary only along `axes`.
pub(super) fn positions_along(axes: &[usize], shape: &[u64], strides: &[u64]) -> Vec<i128> {
    let along = |all: &[u64]| axes.iter().map(|&axis| all[axis]).collect::<Vec<_>>();
    positions(0, &along(shape), &along(strides))
}

pub(super) fn shifted(positions: &[i128], shift: i128) -> Vec<i128> {
    positions.iter().map(|position| position + shift).collect()
}

/// For a row-major vector: where each result's lanes start, and how far from there each of them lies.
fn kept_and_reduced(shape: &[u64], reduced: &[i128]) -> [Vec<i128>; 2] {
    let (reduced, kept): (Vec<_>, Vec<_>) = (0..shape.len()).partition(|&axis| reduced.contains(&(axis as i128)));
    [kept, reduced].map(|axes| positions_along(&axes, shape, &row_major_strides(shape)))
}

impl<'d> Importer<'_, 'd> {
    pub(super) fn reduction(&mut self, op: Operation<'d>, mask: Option<Value>) -> Result<Value> {
        let operands = self.flattened(&op.operands());
        let combiner = combiner(op, self.result_type(op)?)?;
        let source = self.code.neutralize(combiner, mask, operands[0]);
        Ok(self.code.combine_lanes(combiner, operands.get(1).copied(), source))
    }

    pub(super) fn multi_reduction(&mut self, op: Operation<'d>, mask: Option<Value>) -> Result<Value> {
        let operands = op.operands();
        let combiner = combiner(op, self.result_type(op)?)?;
        let (source, start) = (self.value(operands[0]), self.value(operands[1]));
        let source = self.code.neutralize(combiner, mask, source);
        let [kept, reduced] = kept_and_reduced(&shape(operands[0]), &integers(op, "reduction_dims"));
        let code = &mut self.code;
        let is_across = kept.len() == 1 || (reduced.len() >= LANES_WORTH_REDUCING && reduced[1] == 1);
        if combiner.is_associative() && is_across {
            let total = |&first: &i128| {
                let lanes = code.pick(source, &shifted(&reduced, first));
                code.combine_lanes(combiner, None, lanes)
            };
            let totals: Vec<Value> = kept.iter().map(total).collect();
            let totals = code.concatenate(&totals);
            return Ok(code.binary(combiner.0, start, totals));
        }
        Ok(reduced.iter().fold(start, |total, &shift| {
            let slice = code.pick(source, &shifted(&kept, shift));
            code.binary(combiner.0, total, slice)
        }))
    }

    /// The running totals, and the last of them. As upstream has it, only an exclusive scan uses the initial value.
    pub(super) fn scan(&mut self, op: Operation<'d>) -> Result<[Value; 2]> {
        let operands = op.operands();
        let combiner = combiner(op, self.result_type(op)?)?;
        let number = |name| op.attribute(name).and_then(|number| number.integer()).unwrap_or(0);
        let [kept, steps] = kept_and_reduced(&shape(operands[0]), &[number("reduction_dim")]);
        let (source, inclusive) = (self.value(operands[0]), number("inclusive") != 0);

        let mut total = if inclusive { self.code.pick(source, &kept) } else { self.value(operands[1]) };
        let mut totals = vec![total];
        for &step in if inclusive { &steps[1..] } else { &steps[..steps.len() - 1] } {
            let slice = self.code.pick(source, &shifted(&kept, step));
            total = self.code.binary(combiner.0, total, slice);
            totals.push(total);
        }
        let mut picks = vec![0; kept.len() * steps.len()];
        for (place, pick) in steps.iter().flat_map(|&step| shifted(&kept, step)).zip(0..) {
            picks[place as usize] = pick;
        }
        let stacked = self.code.concatenate(&totals);
        Ok([self.code.pick(stacked, &picks), total])
    }
}
