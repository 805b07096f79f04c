//! The spellings of widening, rounding, saturating and bitwise arithmetic that optimizers look for.
//!
//! Each often misses its idiom narrowly, by a constant, a sign or a predicate, since that is where a rule is wrong.

use tdgen::model::Type;

use super::{Value, Writer, name, with_bits};

impl Writer<'_> {
    pub(super) fn idiom(&mut self) -> Value {
        let ty = self.int_type();
        let ty = with_bits(ty, ty.bits().clamp(2, 64));
        match self.random.u8(..10) {
            0..=4 => self.widened(ty),
            5 => self.dot_product(ty),
            6 | 7 => self.in_one_width(ty),
            _ => self.bit_trick(ty),
        }
    }

    /// Mostly the number itself.
    fn near(&mut self, number: i128) -> i128 {
        number.wrapping_add(self.pick(&[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, -1]))
    }

    fn mostly(&mut self, truth: bool) -> bool {
        truth != self.one_in(8)
    }

    /// `stem` with the letter for signed or unsigned in place of `?`.
    fn signed(&mut self, stem: &str, is_signed: bool) -> String {
        stem.replace('?', if self.mostly(is_signed) { "s" } else { "u" })
    }

    fn extended(&mut self, ty: Type, bits: u32, is_signed: bool) -> Value {
        let (narrow, is_signed) = (self.operand(ty), self.mostly(is_signed));
        self.resize(&narrow, bits, is_signed)
    }

    /// Extends, combines, rounds, shifts, clamps and truncates, and leaves any of these out.
    fn widened(&mut self, ty: Type) -> Value {
        let (bits, is_signed) = (ty.bits(), self.one_in(2));
        let wide = self.pick(&[2 * bits, 2 * bits, 2 * bits, 4 * bits, 32.max(bits + 1), bits + 2]);
        let wide = with_bits(ty, if wide > 64 && ty.lanes > 4 { 64.max(bits + 1) } else { wide });
        let (mut value, usual_shift) = self.wide_value(ty, wide, is_signed);
        if usual_shift > 0 && !self.one_in(4) {
            let any = self.random.u32(1..wide.bits());
            let shift = self.pick(&[usual_shift, usual_shift, usual_shift, any]).min(wide.bits() - 1);
            if self.one_in(2) {
                let half = self.near(1 << (shift - 1));
                value = self.with_constant("addi", &value, half);
            }
            let op = self.signed("shr?i", is_signed);
            value = self.with_constant(&op, &value, shift.into());
        }
        let narrow = self.pick(&[bits, bits, bits, bits.div_ceil(2), wide.bits() / 2]);
        if self.one_in(2) {
            value = self.clamp(value, narrow, is_signed);
        }
        if self.one_in(4) { value } else { self.resize(&value, narrow, false) }
    }

    /// Also gives the shift that usually follows.
    fn wide_value(&mut self, ty: Type, wide: Type, is_signed: bool) -> (Value, u32) {
        let bits = ty.bits();
        let op = self.word("addi addi subi muli muli doubled accumulated distance shifted wide wide");
        let any_shift = self.random.u32(0..=bits);
        if op == "wide" {
            return (self.operand(wide), any_shift);
        }
        let a = self.extended(ty, wide.bits(), is_signed);
        let b = match self.random.u8(..6) {
            0 => self.random_constant(wide, |random| crate::testing::values::integer(random, bits) % (2 << bits)),
            1 => self.operand(wide),
            _ => self.extended(ty, wide.bits(), is_signed),
        };
        match op {
            "addi" | "subi" => (self.op(op, &[&a, &b]), self.pick(&[0, 1, 1])),
            "muli" => (self.op(op, &[&a, &b]), self.pick(&[0, bits, bits - 1, any_shift])),
            "shifted" => {
                let count = self.shift_count(&a);
                (self.op("shli", &[&a, &count]), 0)
            }
            "distance" => {
                let difference = self.op("subi", &[&a, &b]);
                (self.op("math.absi", &[&difference]), 0)
            }
            "doubled" => {
                let (product, (op, by)) = (self.op("muli", &[&a, &b]), self.pick(&[("shli", 1), ("muli", 2)]));
                (self.with_constant(op, &product, by), bits)
            }
            _ => {
                let (product, sum, op) = (self.op("muli", &[&a, &b]), self.operand(wide), self.word("addi addi subi"));
                (self.op(op, &[&sum, &product]), any_shift)
            }
        }
    }

    /// To the range of `bits` bits, with or without a sign, at one end or both.
    fn clamp(&mut self, mut value: Value, bits: u32, is_signed: bool) -> Value {
        let to_signed = is_signed && !self.one_in(3);
        let end: i128 = 1 << (bits - u32::from(to_signed));
        let mut limits = [(false, if to_signed { -end } else { 0 }), (true, end - 1)];
        self.random.shuffle(&mut limits);
        for (is_upper, limit) in limits {
            if self.mostly(is_upper || is_signed) {
                let limit = self.near(limit);
                let limit = self.constant(value.ty, limit);
                value = self.extreme(&value, &limit, is_upper, is_signed);
            }
        }
        value
    }

    /// The lesser or the greater, as an op or as a choice.
    fn extreme(&mut self, a: &Value, b: &Value, is_least: bool, is_signed: bool) -> Value {
        if self.one_in(2) {
            let op = self.signed(if is_least { "min?i" } else { "max?i" }, is_signed);
            return self.op(&op, &[a, b]);
        }
        let stem = self.word("?lt ?le ?gt ?ge");
        let predicate = self.signed(stem, is_signed);
        let holds = self.compare(&predicate, a, b);
        if stem.contains('l') == is_least { self.select(&holds, a, b) } else { self.select(&holds, b, a) }
    }

    /// Sums of neighbouring lanes, or of all, after they are extended and perhaps multiplied.
    fn dot_product(&mut self, ty: Type) -> Value {
        let (is_signed, group) = (self.one_in(2), self.pick(&[2, 2, 4]));
        let ty = with_bits(ty, self.pick(&[8, 8, 16, ty.bits().min(32)]));
        let count = ty.lanes.clamp(2, if self.latitude.is_gpu { 2 } else { 32 / group });
        let (narrow, wide) = (ty.with_lanes(count * group), self.pick(&[2, group]) * ty.bits());
        let mut terms = self.extended(narrow, wide.min(64), is_signed);
        if !self.one_in(3) {
            let other = self.extended(narrow, wide.min(64), is_signed);
            let op = self.word("muli muli subi");
            terms = self.op(op, &[&terms, &other]);
            terms = if op == "subi" { self.op("math.absi", &[&terms]) } else { terms };
        }
        let sums = terms.ty.with_lanes(count);
        match self.random.u8(..3) {
            0 => self.reduce("add", &terms),
            1 => {
                let (rows, start) = (format!("vector<{count}x{group}x{}>", sums.lane()), self.second(sums));
                let cast =
                    self.define(terms.ty, format_args!("vector.shape_cast {terms} : {} to {rows}", name(terms.ty)));
                self.define(
                    sums,
                    format_args!("vector.multi_reduction <add>, {cast}, {start} [1] : {rows} to {}", name(sums)),
                )
            }
            _ => (0..group).fold(self.second(sums), |sum, first| {
                let part = self.shuffle(&terms, &terms, (0..count).map(|at| at * group + first).collect());
                self.op("addi", &[&sum, &part])
            }),
        }
    }

    /// Saturation, means and distances, without a wider type.
    fn in_one_width(&mut self, ty: Type) -> Value {
        let ([a], b, is_signed) = (self.operands(ty), self.second(ty), self.one_in(2));
        let (top, zero) = (i128::from(ty.bits()) - 1, self.constant(ty, 0));
        match self.random.u8(..8) {
            0 => {
                let (most, least) = (self.extreme(&a, &b, false, is_signed), self.extreme(&a, &b, true, is_signed));
                self.op("subi", &[&most, &least])
            }
            1 | 2 => {
                let stem = self.word("?gt ?ge ?gt ?lt");
                let (predicate, ahead) = (self.signed(stem, is_signed), self.op("subi", &[&a, &b]));
                let other = if self.one_in(2) { zero } else { self.op("subi", &[&b, &a]) };
                let holds = self.compare(&predicate, &a, &b);
                self.select(&holds, &ahead, &other)
            }
            3 => {
                let (sum, predicate, ones) =
                    (self.op("addi", &[&a, &b]), self.word("ult ult ult ule slt"), self.near(-1));
                let (wrapped, ones) = (self.compare(predicate, &sum, &a), self.constant(ty, ones));
                self.select(&wrapped, &ones, &sum)
            }
            4 => {
                let sum = self.op("addi", &[&a, &b]);
                let changes = [&a, &b].map(|term| self.op("xori", &[term, &sum]));
                let both = self.op("andi", &[&changes[0], &changes[1]]);
                let (wrapped, sign) = (self.compare("slt", &both, &zero), self.with_constant("shrsi", &a, top));
                let most = self.near((1 << top) - 1);
                let limit = self.with_constant("xori", &sign, most);
                self.select(&wrapped, &limit, &sum)
            }
            5 => {
                let (common, join) = self.pick(&[("andi", "addi"), ("ori", "subi"), ("andi", "subi")]);
                let (common, odd) = (self.op(common, &[&a, &b]), self.op("xori", &[&a, &b]));
                let shift = self.signed("shr?i", is_signed);
                let half = self.with_constant(&shift, &odd, 1);
                self.op(join, &[&common, &half])
            }
            6 => {
                let (predicate, negated) = (self.word("slt sle sgt sge"), self.op("subi", &[&zero, &a]));
                let edge = self.near(0);
                let edge = self.constant(ty, edge);
                let holds = self.compare(predicate, &a, &edge);
                self.select(&holds, &negated, &a)
            }
            _ => {
                let bits = self.random.u32(1..ty.bits());
                self.clamp(a, bits, is_signed)
            }
        }
    }

    /// Rotations, fields, merges, and arithmetic with a shifted operand.
    fn bit_trick(&mut self, ty: Type) -> Value {
        let ([a, b], bits) = (self.operands(ty), i128::from(ty.bits()));
        let (count, join) = (self.random.i128(1..bits), self.word("ori ori addi xori"));
        match self.random.u8(..7) {
            0 => {
                let (low, rest) = (self.pick(&[&a, &a, &b]), self.near(bits - count).clamp(0, bits - 1));
                let parts = [self.with_constant("shli", &a, count), self.with_constant("shrui", low, rest)];
                self.op(join, &[&parts[0], &parts[1]])
            }
            1 => {
                let zero = self.constant(ty, 0);
                let counts =
                    [b.clone(), self.op("subi", &[&zero, &b])].map(|it| self.with_constant("andi", &it, bits - 1));
                let [there, back] = self.pick(&[["shli", "shrui"], ["shrui", "shli"]]);
                let parts = [self.op(there, &[&a, &counts[0]]), self.op(back, &[&a, &counts[1]])];
                self.op(join, &[&parts[0], &parts[1]])
            }
            2 => {
                let (first, width) = (self.word("shrui shrsi shli"), self.random.i128(1..bits));
                let (shifted, second) = (self.with_constant(first, &a, count), self.word("andi andi shrui shrsi shli"));
                let mask = self.near((1 << width) - 1) << self.pick(&[0, 0, count]).min(62);
                self.with_constant(second, &shifted, if second == "andi" { mask } else { width })
            }
            3 => {
                let mask = self.second(ty);
                let ones = self.near(-1);
                let others = self.with_constant("xori", &mask, ones);
                let parts = [self.op("andi", &[&a, &mask]), self.op("andi", &[&b, &others])];
                self.op(join, &[&parts[0], &parts[1]])
            }
            4 => {
                let mask = self.near((1 << count) - 1);
                let parts = [self.with_constant("andi", &a, mask), self.with_constant("shli", &b, count)];
                self.op(join, &[&parts[0], &parts[1]])
            }
            5 => {
                let (c, inner, outer) =
                    (self.second(ty), self.word("muli xori andi subi"), self.word("addi subi andi ori"));
                let inner = self.op(inner, &[&b, &c]);
                self.op(outer, &[&a, &inner])
            }
            _ => {
                let (shift, outer) = (self.word("shli shrui shrsi"), self.word("addi subi andi ori xori"));
                let shifted = self.with_constant(shift, &b, count);
                self.op(outer, &[&a, &shifted])
            }
        }
    }
}
