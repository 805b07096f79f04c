//! Bounds and known zero bits that hold for every lane of an integer that is not poison.

use crate::model::{CoreOp, Datum, Gpu, Type};

/// Wider lanes get no range, so that no bound here can overflow.
const MAX_BITS: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    bits: u32,
    /// Read as signed.
    pub low: i128,
    pub high: i128,
    pub unsigned_high: i128,
    pub zeros: i128,
}

fn ones(bits: u32) -> i128 {
    (1 << bits) - 1
}

impl Range {
    pub fn full(ty: Type) -> Option<Range> {
        let bits = Some(ty.bits()).filter(|&bits| ty.is_int() && bits <= MAX_BITS)?;
        Some(Range { bits, low: -1 << (bits - 1), high: ones(bits - 1), unsigned_high: ones(bits), zeros: 0 })
    }

    pub fn of_constant(ty: Type, constant: &Datum) -> Option<Range> {
        let full = Range::full(ty)?;
        let exactly = |lane: i128| {
            let unsigned = lane & ones(full.bits);
            Range { low: lane, high: lane, unsigned_high: unsigned, zeros: unsigned ^ ones(full.bits), ..full }
        };
        constant.int().map(exactly).or_else(|| constant.list()?.iter().copied().map(exactly).reduce(Range::join))
    }

    /// Of an op without operands: an id or a size of a launch.
    pub fn of_source(op: Option<CoreOp>, ty: Type, immediates: &[Datum]) -> Option<Range> {
        use CoreOp::*;
        let full = Range::full(ty)?;
        let most = Gpu::MAX_WORKGROUP_SIZE.into();
        let range = match (op, immediates) {
            (Some(WorkItemId | WorkgroupId), &[_, Datum::Int(bound)]) => full.unsigned(0, bound - 1),
            (Some(SoleWorkItemId), &[Datum::Int(bound)]) => full.unsigned(0, bound - 1),
            (Some(WorkgroupSize | SubgroupSize), _) => full.unsigned(1, most),
            (Some(WorkgroupCount), _) => full.unsigned(1, Gpu::MAX_GRID_SIZE.into()),
            (Some(SubgroupLane | SubgroupId), _) => full.unsigned(0, most - 1),
            _ => full,
        };
        Some(range.tightened())
    }

    pub fn of_op(op: Option<CoreOp>, ty: Type, operands: &[Option<Range>]) -> Option<Range> {
        use CoreOp::*;
        let full = Range::full(ty)?;
        let range = match (op, operands) {
            (Some(Select), &[_, Some(a), Some(b)]) | (Some(Shuffle | Insert), &[Some(a), Some(b)]) => a.join(b),
            (Some(Splat | Extract | ReduceUmin | ReduceUmax | ReduceSmin | ReduceSmax), &[Some(a)]) => a,
            (Some(Zext), &[Some(a)]) => full.unsigned(a.unsigned_low(), a.unsigned_high).with_zeros(a.zeros),
            (Some(Sext), &[Some(a)]) => full.signed(a.low, a.high).with_zeros(a.zeros),
            (Some(Trunc), &[Some(a)]) => full.signed(a.low, a.high).unsigned(0, a.unsigned_high).with_zeros(a.zeros),
            (Some(Blend), &[Some(mask), Some(a), Some(b)]) if mask.is_mask() => a.join(b),
            (Some(Bitcast), &[Some(a)]) if a.bits == full.bits => a,
            (Some(Bitcast), &[Some(a)]) if a.bits % full.bits == 0 && a.is_mask() => full.signed(-1, 0),
            (Some(Abs), &[Some(a)]) => full.unsigned(0, a.high.max(-a.low)),
            (Some(Ctlz | Cttz | Ctpop), _) => full.unsigned(0, full.bits.into()),
            (Some(MaskEq | MaskUlt | MaskUle | MaskSlt | MaskSle | MaskFeq | MaskFlt | MaskFle), _) => {
                full.signed(-1, 0)
            }
            (Some(op), &[Some(a), Some(b)]) if a.bits == full.bits => full.of_binary(op, a, b),
            _ => full,
        };
        Some(range.tightened())
    }

    fn of_binary(self, op: CoreOp, a: Range, b: Range) -> Range {
        use CoreOp::*;
        let low_zeros = |count: u32| ones(count.min(self.bits));
        let (a_even, b_even) = (a.zeros.trailing_ones(), b.zeros.trailing_ones());
        // A larger shift gives poison.
        let shift = |amount: i128| amount.min((self.bits - 1).into()) as u32;
        let (least, most) = (shift(b.unsigned_low()), shift(b.unsigned_high));
        let exact = |zeros: i128| if least == most { zeros } else { 0 };
        let either_sign = || {
            let bound = ones(i128::BITS - a.high.max(b.high).max(!a.low.min(b.low)).leading_zeros());
            self.signed(!bound, bound)
        };
        match op {
            Add => self
                .signed(a.low + b.low, a.high + b.high)
                .unsigned(a.unsigned_low() + b.unsigned_low(), a.unsigned_high + b.unsigned_high)
                .with_zeros(low_zeros(a_even.min(b_even))),
            Sub => self
                .signed(a.low - b.high, a.high - b.low)
                .unsigned(a.unsigned_low() - b.unsigned_high, a.unsigned_high - b.unsigned_low())
                .with_zeros(low_zeros(a_even.min(b_even))),
            Mul => self
                .signed_hull([a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high])
                .unsigned(0, a.unsigned_high.saturating_mul(b.unsigned_high))
                .with_zeros(low_zeros(a_even + b_even)),
            And => either_sign().unsigned(0, a.unsigned_high.min(b.unsigned_high)).with_zeros(a.zeros | b.zeros),
            Or | Xor => either_sign().with_zeros(a.zeros & b.zeros),
            Shl => self
                .signed_hull([a.low << least, a.low << most, a.high << least, a.high << most])
                .unsigned(0, a.unsigned_high << most)
                .with_zeros(low_zeros(a_even + least) | exact(a.zeros << least)),
            Lshr => {
                self.unsigned(a.unsigned_low() >> most, a.unsigned_high >> least).with_zeros(exact(a.zeros >> least))
            }
            Ashr => self.signed_hull([a.low >> least, a.low >> most, a.high >> least, a.high >> most]),
            Udiv => self.unsigned(0, a.unsigned_high / b.unsigned_low().max(1)),
            Urem => self.unsigned(0, a.unsigned_high.min((b.unsigned_high - 1).max(0))),
            Srem if b.low > 0 => self.signed(a.low.clamp(1 - b.high, 0), a.high.clamp(0, b.high - 1)),
            Sdiv if b.low > 0 => self.signed(a.low.min(0) / b.low, a.high.max(0) / b.low),
            Umulh => self.unsigned(0, ((a.unsigned_high as u128 * b.unsigned_high as u128) >> self.bits) as i128),
            Umin => a.join(b).unsigned(0, a.unsigned_high.min(b.unsigned_high)),
            Umax => a.join(b),
            Smin => a.join(b).signed(a.low.min(b.low), a.high.min(b.high)),
            Smax => a.join(b).signed(a.low.max(b.low), a.high.max(b.high)),
            _ => self,
        }
    }

    fn is_mask(self) -> bool {
        self.low >= -1 && self.high <= 0
    }

    fn unsigned_low(self) -> i128 {
        if self.high < 0 { self.low & ones(self.bits) } else { self.low.max(0) }
    }

    /// Adds that the true result lies in `low..=high`, which says something only if it cannot have wrapped.
    fn signed(self, low: i128, high: i128) -> Range {
        let fits = low >= -1 << (self.bits - 1) && high <= ones(self.bits - 1);
        if fits { Range { low: self.low.max(low), high: self.high.min(high), ..self } } else { self }
    }

    fn signed_hull(self, corners: [i128; 4]) -> Range {
        self.signed(corners.into_iter().fold(i128::MAX, i128::min), corners.into_iter().fold(i128::MIN, i128::max))
    }

    fn unsigned(self, low: i128, high: i128) -> Range {
        let fits = low >= 0 && high <= ones(self.bits);
        if fits { Range { unsigned_high: self.unsigned_high.min(high), ..self.signed(low, high) } } else { self }
    }

    fn with_zeros(self, zeros: i128) -> Range {
        Range { zeros: self.zeros | zeros & ones(self.bits), ..self }
    }

    /// Lets each of the three views sharpen the others.
    fn tightened(self) -> Range {
        let mut range = self.unsigned(0, self.zeros ^ ones(self.bits));
        if range.low >= 0 {
            range = range.unsigned(0, range.high.max(0));
        }
        range = range.unsigned(0, range.unsigned_high);
        range.with_zeros(!ones(i128::BITS - range.unsigned_high.leading_zeros()))
    }

    /// What holds of a value that is one or the other.
    pub fn join(self, other: Range) -> Range {
        Range {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            unsigned_high: self.unsigned_high.max(other.unsigned_high),
            zeros: self.zeros & other.zeros,
            ..self
        }
    }

    /// All that the type holds.
    pub fn unbounded(self) -> Range {
        Range {
            low: -1 << (self.bits - 1),
            high: ones(self.bits - 1),
            unsigned_high: ones(self.bits),
            zeros: 0,
            ..self
        }
    }

    /// The same within signed bounds.
    pub fn between(self, low: i128, high: i128) -> Range {
        self.signed(low, high).tightened()
    }

    /// Holds both, and can grow only a few more times. The first step stops well short of wrapping around.
    pub fn widened(self, other: Range) -> Range {
        let (full, far) = (self.unbounded(), 1 << (self.bits * 3 / 4));
        let low = [self.low, -far.min(-full.low), full.low].into_iter().find(|&low| low <= other.low.min(self.low));
        let high =
            [self.high, far.min(full.high), full.high].into_iter().find(|&high| high >= other.high.max(self.high));
        if self.join(other) == self { self } else { full.between(low.unwrap_or(full.low), high.unwrap_or(full.high)) }
    }

    /// What holds of a value that is both. They contradict each other only if it is always poison.
    pub fn meet(self, other: Range) -> Range {
        self.signed(other.low, other.high).unsigned(0, other.unsigned_high).with_zeros(other.zeros).tightened()
    }
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;

    const I4: Type = Type::scalar(crate::model::Scalar::Int(4));

    fn compute(op: CoreOp, a: i128, b: i128) -> Option<i128> {
        use CoreOp::*;
        let (unsigned_a, unsigned_b) = (a & 15, b & 15);
        let shift = Some(unsigned_b).filter(|&amount| amount < 4);
        Some(I4.signed(match op {
            Add => a + b,
            Sub => a - b,
            Mul => a * b,
            And => a & b,
            Or => a | b,
            Xor => a ^ b,
            Shl => a << shift?,
            Lshr => unsigned_a >> shift?,
            Ashr => a >> shift?,
            Udiv => unsigned_a.checked_div(unsigned_b)?,
            Urem => unsigned_a.checked_rem(unsigned_b)?,
            Sdiv => a.checked_div(b)?,
            Srem => a.checked_rem(b)?,
            Umulh => (unsigned_a * unsigned_b) >> 4,
            Umin => unsigned_a.min(unsigned_b),
            Umax => unsigned_a.max(unsigned_b),
            Smin => a.min(b),
            _ => a.max(b),
        }))
    }

    #[test]
    fn the_range_of_an_op_holds_each_of_its_results() {
        use CoreOp::*;
        let pairs: Vec<[i128; 2]> = iproduct!(-8..8, -8..8).filter(|(a, b)| a <= b).map(Into::into).collect();
        let range = |pair: &[i128; 2]| Range::of_constant(I4, &pair.iter().copied().collect());
        let ops = [Add, Sub, Mul, And, Or, Xor, Shl, Lshr, Ashr, Udiv, Urem, Sdiv, Srem, Umulh, Umin, Umax, Smin, Smax];
        for (op, left, right) in iproduct!(ops, &pairs, &pairs) {
            let found = Range::of_op(Some(op), I4, &[range(left), range(right)]).unwrap();
            for result in iproduct!(left, right).filter_map(|(&a, &b)| compute(op, a, b)) {
                let holds = (found.low..=found.high).contains(&result)
                    && result & 15 <= found.unsigned_high
                    && result & found.zeros == 0;
                assert!(holds, "{op} of {left:?} and {right:?} gives {result}, outside {found:?}");
            }
        }
    }
}
