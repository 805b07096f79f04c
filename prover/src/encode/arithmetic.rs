//! The primitives that compute one lane from the same lane of each operand.

use tdgen::model::{CoreOp, Type};
use tdgen::semantics::convert_float;

use super::Lane;
use crate::formula::{Binary, Formula, Id, Kind, ones};

impl Formula {
    /// `None` for any other op. A division is taken to be defined.
    pub(super) fn lane(&mut self, op: CoreOp, from: Type, to: Type, lanes: &[Lane]) -> Option<Lane> {
        use CoreOp::*;
        let operands: Vec<Id> = lanes.iter().map(|lane| lane.bits).collect();
        let is_defined = match (op, &operands[..]) {
            (Shl | Lshr | Ashr, &[_, amount]) => self.is_below(amount, from.bits().into()),
            (Fptosi | Fptoui, &[a]) => self.fits_integer(op == Fptosi, from, to, a),
            _ => self.truth(true),
        };
        let bits = match from.is_float() || to.is_float() {
            true => self.on_floats(op, from, to, &operands)?,
            false => self.on_integers(op, to.bits(), &operands)?,
        };
        let made = self.not(is_defined);
        Some(Lane { bits, poison: self.any(lanes.iter().map(|lane| lane.poison).chain([made])) })
    }

    fn on_integers(&mut self, op: CoreOp, width: u32, operands: &[Id]) -> Option<Id> {
        use CoreOp::*;
        let (a, b) = (*operands.first()?, *operands.last()?);
        let direct = match op {
            Add | Ptradd => Binary::Add,
            Sub => Binary::Sub,
            Mul => Binary::Mul,
            Udiv => Binary::Udiv,
            Urem => Binary::Urem,
            And => Binary::And,
            Or => Binary::Or,
            Xor => Binary::Xor,
            Shl => Binary::Shl,
            Lshr => Binary::Lshr,
            Ashr => Binary::Ashr,
            Eq => Binary::Eq,
            Ult => Binary::Ult,
            Slt => Binary::Slt,
            _ => return self.spelled_out(op, width, a, b),
        };
        Some(self.binary(direct, a, b))
    }

    fn spelled_out(&mut self, op: CoreOp, width: u32, a: Id, b: Id) -> Option<Id> {
        use CoreOp::*;
        let bits = match op {
            Umulh | Smulh => self.high_product(a, b, op == Smulh),
            Sdiv | Srem => {
                let (a_sign, b_sign) = (self.sign(a), self.sign(b));
                let (a, b) = (self.negated_if(a_sign, a), self.negated_if(b_sign, b));
                let (unsigned, is_negative) = match op {
                    Sdiv => (self.binary(Binary::Udiv, a, b), self.binary(Binary::Xor, a_sign, b_sign)),
                    _ => (self.binary(Binary::Urem, a, b), a_sign),
                };
                self.negated_if(is_negative, unsigned)
            }
            Ne => self.differ(a, b),
            Ule | Sle => {
                let is_greater = self.binary(if op == Ule { Binary::Ult } else { Binary::Slt }, b, a);
                self.not(is_greater)
            }
            Umin | Umax | Smin | Smax => {
                let is_less = self.binary(if matches!(op, Umin | Umax) { Binary::Ult } else { Binary::Slt }, a, b);
                if matches!(op, Umin | Smin) { self.choose(is_less, a, b) } else { self.choose(is_less, b, a) }
            }
            Ctlz | Cttz => self.count_zeros(a, op == Ctlz),
            Ctpop => self.count_ones(a),
            Zext | Sext | Trunc => a,
            _ => return None,
        };
        Some(self.resized(bits, width, op == Sext))
    }

    /// Whether dividing these lanes is undefined behaviour.
    pub(super) fn is_bad_division(&mut self, op: CoreOp, a: Lane, b: Lane) -> Id {
        let mut faults = vec![b.poison, self.with(Binary::Eq, b.bits, 0)];
        if matches!(op, CoreOp::Sdiv | CoreOp::Srem) {
            let is_least = self.with(Binary::Eq, a.bits, 1 << (self.width(a.bits) - 1));
            let (is_least, by_minus_one) = (self.and_not(is_least, a.poison), self.with(Binary::Eq, b.bits, u128::MAX));
            faults.push(self.and(is_least, by_minus_one));
        }
        self.any(faults)
    }

    pub fn negated_if(&mut self, condition: Id, a: Id) -> Id {
        let negated = self.negate(a);
        self.choose(condition, negated, a)
    }

    pub(super) fn high_product(&mut self, a: Id, b: Id, is_signed: bool) -> Id {
        let width = self.width(a);
        if 2 * width <= Type::MAX_BITS {
            let (a, b) = (self.resized(a, 2 * width, is_signed), self.resized(b, 2 * width, is_signed));
            let product = self.binary(Binary::Mul, a, b);
            return self.extract(product, width, width);
        }
        // Reading a negative factor as unsigned adds the other factor to the upper half.
        let unsigned = self.binary(Binary::Umulh, a, b);
        [(a, b), (b, a)].into_iter().filter(|_| is_signed).fold(unsigned, |product, (factor, other)| {
            let mask = self.with(Binary::Ashr, factor, (width - 1).into());
            let excess = self.and(mask, other);
            self.binary(Binary::Sub, product, excess)
        })
    }

    fn halves(&mut self, a: Id) -> (Id, Id) {
        let (width, cut) = (self.width(a), self.width(a) / 2);
        (self.extract(a, cut, width - cut), self.extract(a, 0, cut))
    }

    /// In 8 bits. Counting by halves gives a solver the same terms that the tables for wide integers do.
    pub(super) fn count_ones(&mut self, a: Id) -> Id {
        let width = self.width(a);
        if width == 1 {
            return self.unsigned_at(a, 8);
        }
        let (high, low) = self.halves(a);
        let [high, low] = [high, low].map(|half| {
            let count = self.count_ones(half);
            self.unsigned_at(count, width.ilog2() + 1)
        });
        let sum = self.binary(Binary::Add, high, low);
        self.unsigned_at(sum, 8)
    }

    /// In 8 bits.
    pub fn count_zeros(&mut self, a: Id, leading: bool) -> Id {
        if self.width(a) == 1 {
            let is_zero = self.not(a);
            return self.unsigned_at(is_zero, 8);
        }
        let (high, low) = self.halves(a);
        let (first, second) = if leading { (high, low) } else { (low, high) };
        let (in_first, in_second) = (self.count_zeros(first, leading), self.count_zeros(second, leading));
        let (is_empty, in_both) =
            (self.with(Binary::Eq, first, 0), self.with(Binary::Add, in_second, self.width(first).into()));
        self.choose(is_empty, in_both, in_first)
    }

    fn on_floats(&mut self, op: CoreOp, from: Type, to: Type, operands: &[Id]) -> Option<Id> {
        use CoreOp::*;
        let mut operands = operands.to_vec();
        let op = match op {
            FptosiSat | FptouiSat => return Some(self.saturated(op == FptosiSat, from, to, *operands.first()?)),
            Fsub => {
                operands[1] = self.with(Binary::Xor, operands[1], 1 << (from.bits() - 1));
                Fadd
            }
            Fadd | Fmul | Fdiv | Fma | Sqrt | Floor | Ceil | Ftrunc | Round | Roundeven | Fminimum | Fmaximum
            | Fminnum | Fmaxnum | Feq | Flt | Fle | Fpext | Fptrunc | Sitofp | Uitofp | Fptosi | Fptoui => op,
            _ => return None,
        };
        if matches!(op, Fadd | Fmul | Fma | Feq | Fminimum | Fmaximum | Fminnum | Fmaxnum) {
            operands[..2].sort();
        }
        Some(self.float(op, from, to, &operands))
    }

    pub fn float(&mut self, op: CoreOp, from: Type, to: Type, operands: &[Id]) -> Id {
        self.apply(&Kind::Float(op, from, to), to.bits(), operands)
    }

    pub fn is_nan(&mut self, ty: Type, a: Id) -> Id {
        let is_number = self.float(CoreOp::Feq, ty, Type::I1, &[a, a]);
        self.not(is_number)
    }

    pub fn float_constant(&mut self, ty: Type, number: f64) -> Id {
        self.constant(ty.bits(), convert_float(Type::F64, ty, number.to_bits().into()))
    }

    pub fn fits_integer(&mut self, is_signed: bool, from: Type, to: Type, a: Id) -> Id {
        let limit = 2_f64.powi((to.bits() - u32::from(is_signed)) as i32);
        let lowest = if is_signed { -limit } else { 0.0 };
        let [lowest, below, limit, minus_infinity] =
            [lowest, lowest - 1.0, limit, f64::NEG_INFINITY].map(|it| self.float_constant(from, it));
        // Where the format has no `lowest - 1`, it has nothing in between either. A bound may be an infinity.
        let is_above = (if below == lowest { CoreOp::Fle } else { CoreOp::Flt }, below, a);
        let tests = [is_above, (CoreOp::Flt, a, limit), (CoreOp::Flt, minus_infinity, a)];
        let passed = tests.map(|(op, a, b)| self.float(op, from, Type::I1, &[a, b]));
        self.all(passed)
    }

    fn saturated(&mut self, is_signed: bool, from: Type, to: Type, a: Id) -> Id {
        let greatest = ones(to.bits() - u32::from(is_signed));
        let [zero, least, greatest] =
            [0, if is_signed { !greatest } else { 0 }, greatest].map(|it| self.constant(to.bits(), it));
        let origin = self.float_constant(from, 0.0);
        let (is_negative, is_nan) = (self.float(CoreOp::Flt, from, Type::I1, &[a, origin]), self.is_nan(from, a));
        let bound = self.choose(is_negative, least, greatest);
        let outside = self.choose(is_nan, zero, bound);
        let inside = self.float(if is_signed { CoreOp::Fptosi } else { CoreOp::Fptoui }, from, to, &[a]);
        let fits = self.fits_integer(is_signed, from, to, a);
        self.choose(fits, inside, outside)
    }
}
