//! Contractions and outer products, as products of whole shuffled vectors.
//!
//! Floats round as in upstream's default lowering: an outer product is fused, and a contraction is not.

use tdgen::model::{CoreOp, Datum, Type};

use super::reductions::{LANES_WORTH_REDUCING, combiner, positions_along, shifted};
use super::shape;
use crate::Result;
use crate::ir::Value;
use crate::mlir::{self, Operation};
use crate::stages::import::builder::{Builder, Combiner, positions, row_major_strides};
use crate::stages::import::function::Importer;
use crate::stages::import::refuse;

const QUAD: usize = 4;

/// A vector that is indexed by the iteration space of a contraction.
struct Factor {
    value: Value,
    /// Its lane for each result lane, in the first step of the reduction.
    results: Vec<i128>,
    /// How far each step of the reduction moves those lanes.
    steps: Vec<i128>,
}

struct Contraction {
    combiner: Combiner,
    factors: [Factor; 2],
    mask: Option<Factor>,
}

fn multiplication(ty: Type) -> CoreOp {
    if ty.is_float() { CoreOp::Fmul } else { CoreOp::Mul }
}

fn add_pairs(code: &mut Builder, value: Value) -> Value {
    let count = u64::from(code.ty(value).lanes / 2);
    let [even, odd] = [0, 1].map(|first| code.pick(value, &positions(first, &[count], &[2])));
    code.binary(CoreOp::Add, even, odd)
}

impl Contraction {
    /// The products of the lanes that `lanes` picks from each factor.
    fn products(&self, code: &mut Builder, lanes: impl Fn(&Factor) -> Vec<i128>) -> Value {
        let [a, b] = self.factors.each_ref().map(|factor| code.pick(factor.value, &lanes(factor)));
        let products = code.binary(multiplication(code.ty(a)), a, b);
        let mask = self.mask.as_ref().map(|mask| code.pick(mask.value, &lanes(mask)));
        code.neutralize(self.combiner, mask, products)
    }

    /// All results at once, one step after another.
    fn by_steps(&self, code: &mut Builder, start: Value) -> Value {
        (0..self.factors[0].steps.len()).fold(start, |total, step| {
            let products = self.products(code, |factor| shifted(&factor.results, factor.steps[step]));
            code.binary(self.combiner.0, total, products)
        })
    }

    /// One dot product for each result.
    fn by_results(&self, code: &mut Builder, start: Value) -> Value {
        let total = |result: usize| {
            let products = self.products(code, |factor| shifted(&factor.steps, factor.results[result]));
            code.combine_lanes(self.combiner, None, products)
        };
        let totals: Vec<Value> = (0..self.factors[0].results.len()).map(total).collect();
        let totals = code.concatenate(&totals);
        code.binary(self.combiner.0, start, totals)
    }

    /// All results at once, four steps at a time, which is what an instruction for dot products of bytes does.
    fn by_quads(&self, code: &mut Builder, start: Value) -> Value {
        (0..self.factors[0].steps.len()).step_by(QUAD).fold(start, |total, first| {
            let lanes = |factor: &Factor| {
                factor.results.iter().flat_map(|&result| shifted(&factor.steps[first..first + QUAD], result)).collect()
            };
            let products = self.products(code, lanes);
            let pairs = add_pairs(code, products);
            let quads = add_pairs(code, pairs);
            code.binary(CoreOp::Add, total, quads)
        })
    }

    fn suits_quads(&self) -> bool {
        let Factor { results, steps, .. } = &self.factors[0];
        self.combiner.0 == CoreOp::Add
            && steps.len() % QUAD == 0
            && (2..=Type::MAX_LANES as usize / QUAD).contains(&results.len())
    }

    fn suits_dot_products(&self) -> bool {
        let is_row = |factor: &Factor| factor.steps.len() >= LANES_WORTH_REDUCING && factor.steps[1] == 1;
        let fits = self.factors[0].steps.len() <= Type::MAX_LANES as usize;
        self.combiner.is_associative()
            && fits
            && (self.factors[0].results.len() == 1 || self.factors.iter().all(is_row))
    }
}

impl<'d> Importer<'_, 'd> {
    pub(super) fn contract(&mut self, op: Operation<'d>, mask: Option<Value>) -> Result<Value> {
        let (operands, ty) = (op.operands(), self.result_type(op)?);
        let [lhs, rhs, kept] = indexing_maps(op).ok_or_else(|| refuse(op, "its indexing maps are not permutations"))?;
        let rank = lhs.iter().chain(&rhs).chain(&kept).max().map_or(0, |last| last + 1);
        let mut space = vec![1; rank];
        for (axes, &operand) in [&lhs, &rhs, &kept].into_iter().zip(&operands) {
            axes.iter().zip(shape(operand)).for_each(|(&axis, length)| space[axis] = length);
        }
        let reduced: Vec<usize> = (0..rank).filter(|axis| !kept.contains(axis)).collect();
        let factor = |value, axes: &[usize]| {
            let mut strides = vec![0; rank];
            let own = row_major_strides(&axes.iter().map(|&axis| space[axis]).collect::<Vec<_>>());
            axes.iter().zip(own).for_each(|(&axis, stride)| strides[axis] = stride);
            let [results, steps] = [&kept, &reduced].map(|axes| positions_along(axes, &space, &strides));
            Factor { value, results, steps }
        };
        let combiner = combiner(op, ty)?;
        let factors = [(operands[0], &lhs), (operands[1], &rhs)].map(|(operand, axes)| {
            let value = self.value(operand);
            factor(self.code.convert(value, self.code.ty(value).with_element(ty.element)), axes)
        });
        let contraction =
            Contraction { combiner, factors, mask: mask.map(|mask| factor(mask, &Vec::from_iter(0..rank))) };

        let of_bytes = ty.bits() == 32 && operands[..2].iter().all(|&operand| self.holds_bytes(operand));
        let (start, code) = (self.value(operands[2]), &mut self.code);
        Ok(if of_bytes && contraction.suits_quads() {
            contraction.by_quads(code, start)
        } else if contraction.suits_dot_products() {
            contraction.by_results(code, start)
        } else if combiner.0 == CoreOp::Fadd && mask.is_none() && adds_accumulator_last(&lhs, &rhs, &kept, &reduced) {
            let zero = code.constant(ty, Datum::Int(0));
            let total = contraction.by_steps(code, zero);
            code.binary(CoreOp::Fadd, total, start)
        } else {
            contraction.by_steps(code, start)
        })
    }

    fn holds_bytes(&self, operand: mlir::Value<'d>) -> bool {
        let extension = operand.definition().filter(|op| matches!(op.name(), "arith.extsi" | "arith.extui"));
        let source = extension.and_then(|op| op.operands().first().copied()).unwrap_or(operand);
        self.code.ty(self.value(source)).bits() <= 8
    }

    pub(super) fn outer_product(&mut self, op: Operation<'d>, mask: Option<Value>) -> Result<Value> {
        let (operands, ty) = (self.flattened(&op.operands()), self.result_type(op)?);
        let (combiner, code) = (combiner(op, ty)?, &mut self.code);
        let shape = [operands[0], operands[1]].map(|operand| u64::from(code.ty(operand).lanes));
        let a = code.pick(operands[0], &positions(0, &shape, &[1, 0]));
        let b = code.pick(operands[1], &positions(0, &shape, &[0, 1]));
        let Some(&start) = operands.get(2) else { return Ok(code.binary(multiplication(ty), a, b)) };
        let total = if combiner.0 == CoreOp::Fadd {
            code.op(CoreOp::Fma, &[a, b, start], &[], ty)
        } else {
            let products = code.binary(multiplication(ty), a, b);
            code.binary(combiner.0, products, start)
        };
        Ok(mask.map_or(total, |mask| code.select(mask, total, start)))
    }
}

/// For each operand, the dimension of the iteration space that each of its own is.
fn indexing_maps(op: Operation) -> Option<[Vec<usize>; 3]> {
    let maps = op.attribute("indexing_maps")?.array()?.into_iter();
    let maps: Vec<Vec<usize>> =
        maps.map(|map| map.picked_dimensions()?.into_iter().collect()).collect::<Option<_>>()?;
    maps.try_into().ok()
}

/// Upstream peels the batch dimensions, then the free ones of `lhs`, then those of `rhs`. If that passes through a
/// matrix times a vector, with the reduction as the inner iterator, it sums from zero and adds the accumulator last.
fn adds_accumulator_last(lhs: &[usize], rhs: &[usize], kept: &[usize], reduced: &[usize]) -> bool {
    let is_free = |axis: &&usize| kept.contains(axis) && lhs.contains(axis) != rhs.contains(axis);
    matches!((lhs.iter().chain(rhs).rfind(is_free), reduced), (Some(last_free), [only]) if last_free < only)
}
