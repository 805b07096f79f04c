//! Makes terms, folding constants and bringing the moving of bits to one form. Most claims end here, with both sides
//! the same term.

use super::{Binary, Formula, Id, Kind, ones};

impl Formula {
    /// A term of any kind but a variable.
    pub fn apply(&mut self, kind: &Kind, width: u32, operands: &[Id]) -> Id {
        match (kind, operands) {
            (&Kind::Binary(op), &[a, b]) => self.binary(op, a, b),
            (Kind::Choose, &[condition, yes, no]) => self.choose(condition, yes, no),
            (&Kind::Extract(low), &[a]) => self.extract(a, low, width),
            (Kind::Concat, &[high, low]) => self.concat(high, low),
            (Kind::SignExtend, &[a]) => self.signed_at(a, width),
            _ => self.folded(kind.clone(), width, operands),
        }
    }

    fn folded(&mut self, kind: Kind, width: u32, operands: &[Id]) -> Id {
        // The last bits of a library function are not the same everywhere.
        if matches!(kind, Kind::Library(..)) || operands.iter().any(|&operand| self.value(operand).is_none()) {
            return self.intern(kind, width, operands);
        }
        let value = self.compute(&kind, width, operands, |operand| self.value(operand).unwrap_or(0));
        self.constant(width, value)
    }

    pub fn binary(&mut self, op: Binary, a: Id, b: Id) -> Id {
        use Binary::*;
        let is_exchanged = matches!(op, Add | Mul | Umulh | And | Or | Xor | Eq)
            && (self.value(a).is_some(), a) > (self.value(b).is_some(), b);
        let (a, b) = if is_exchanged { (b, a) } else { (a, b) };
        let width = if matches!(op, Eq | Ult | Slt) { 1 } else { self.width(a) };
        let simpler = match (self.value(a), self.value(b)) {
            (Some(_), Some(_)) => None,
            (_, Some(constant)) => self.by_constant(op, a, constant),
            _ if a == b && matches!(op, And | Or) => Some(a),
            _ if a == b && matches!(op, Sub | Xor | Eq | Ult | Slt) => Some(self.constant(width, (op == Eq).into())),
            _ if matches!(op, And | Or) && (self.complement(a) == Some(b) || self.complement(b) == Some(a)) => {
                Some(self.constant(width, if op == Or { u128::MAX } else { 0 }))
            }
            _ => None,
        };
        simpler.or_else(|| self.in_pieces(op, a, b)).unwrap_or_else(|| self.folded(Kind::Binary(op), width, &[a, b]))
    }

    /// `op(a, constant)`
    pub fn with(&mut self, op: Binary, a: Id, constant: u128) -> Id {
        let constant = self.constant(self.width(a), constant);
        self.binary(op, a, constant)
    }

    fn by_constant(&mut self, op: Binary, a: Id, constant: u128) -> Option<Id> {
        use Binary::*;
        let width = self.width(a);
        let (is_ones, amount) = (constant == ones(width), constant.min(width.into()) as u32);
        Some(match op {
            Add | Sub | Or | Xor | Shl | Lshr | Ashr if constant == 0 => a,
            Mul | Umulh | And if constant == 0 => self.constant(width, 0),
            Ult if constant == 0 => self.truth(false),
            Ult if constant > self.ceiling(a) => self.truth(true),
            Slt if constant == 0 => self.sign(a),
            And if is_ones => a,
            Or if is_ones => self.constant(width, constant),
            Xor if is_ones => self.complement(a)?,
            Eq if width == 1 => self.with(Xor, a, constant ^ 1),
            Sub => self.with(Add, a, constant.wrapping_neg()),
            Mul if constant.is_power_of_two() => self.with(Shl, a, constant.ilog2().into()),
            Udiv if constant.is_power_of_two() => self.with(Lshr, a, constant.ilog2().into()),
            Urem if constant.is_power_of_two() => self.with(And, a, constant - 1),
            Shl | Lshr if amount == width => self.constant(width, 0),
            Shl => {
                let (kept, zeros) = (self.extract(a, 0, width - amount), self.constant(amount, 0));
                self.concat(kept, zeros)
            }
            Lshr | Ashr => {
                let amount = amount.min(width - 1);
                let kept = self.extract(a, amount, width - amount);
                self.resized(kept, width, op == Ashr)
            }
            And if (constant + 1).is_power_of_two() => {
                let kept = self.extract(a, 0, constant.trailing_ones());
                self.unsigned_at(kept, width)
            }
            _ => return None,
        })
    }

    /// No value of `a` is greater.
    fn ceiling(&self, a: Id) -> u128 {
        match (&self[a].kind, &self[a].operands[..]) {
            (Kind::Concat, &[high, low]) if self.value(high) == Some(0) => ones(self.width(low)),
            _ => ones(self.width(a)),
        }
    }

    /// Logic on a word that is partly constant is done piece by piece, which turns shifts and `or`s into `concat`.
    fn in_pieces(&mut self, op: Binary, a: Id, b: Id) -> Option<Id> {
        matches!(op, Binary::And | Binary::Or | Binary::Xor).then_some(())?;
        let has_constant =
            |&id: &Id| self[id].kind == Kind::Concat && self[id].operands.iter().any(|&it| self.value(it).is_some());
        let cut = self.width(self[[a, b].into_iter().find(has_constant)?].operands[1]);
        let [high, low] = [(cut, self.width(a) - cut), (0, cut)].map(|(low, width)| {
            let (a, b) = (self.extract(a, low, width), self.extract(b, low, width));
            self.binary(op, a, b)
        });
        Some(self.concat(high, low))
    }

    /// What `id` is the `not` of.
    pub fn complement(&self, id: Id) -> Option<Id> {
        let node = &self[id];
        (node.kind == Kind::Binary(Binary::Xor) && self.value(node.operands[1]) == Some(ones(node.width)))
            .then(|| node.operands[0])
    }

    pub fn not(&mut self, a: Id) -> Id {
        self.with(Binary::Xor, a, u128::MAX)
    }

    pub fn and(&mut self, a: Id, b: Id) -> Id {
        self.binary(Binary::And, a, b)
    }

    pub fn or(&mut self, a: Id, b: Id) -> Id {
        self.binary(Binary::Or, a, b)
    }

    pub fn and_not(&mut self, a: Id, b: Id) -> Id {
        let b = self.not(b);
        self.and(a, b)
    }

    pub fn implies(&mut self, a: Id, b: Id) -> Id {
        let a = self.not(a);
        self.or(a, b)
    }

    pub fn all(&mut self, truths: impl IntoIterator<Item = Id>) -> Id {
        let start = self.truth(true);
        truths.into_iter().fold(start, |all, truth| self.and(all, truth))
    }

    pub fn any(&mut self, truths: impl IntoIterator<Item = Id>) -> Id {
        let start = self.truth(false);
        truths.into_iter().fold(start, |any, truth| self.or(any, truth))
    }

    pub fn differ(&mut self, a: Id, b: Id) -> Id {
        let equal = self.binary(Binary::Eq, a, b);
        self.not(equal)
    }

    pub fn negate(&mut self, a: Id) -> Id {
        let zero = self.constant(self.width(a), 0);
        self.binary(Binary::Sub, zero, a)
    }

    pub fn sign(&mut self, a: Id) -> Id {
        self.extract(a, self.width(a) - 1, 1)
    }

    /// Whether `a`, read as unsigned, is less than a bound that need not fit its width.
    pub fn is_below(&mut self, a: Id, bound: u128) -> Id {
        if bound > ones(self.width(a)) { self.truth(true) } else { self.with(Binary::Ult, a, bound) }
    }

    pub fn choose(&mut self, condition: Id, yes: Id, no: Id) -> Id {
        match (self.value(condition), self.complement(condition)) {
            (Some(0), _) => no,
            (Some(_), _) => yes,
            _ if yes == no => yes,
            (_, Some(opposite)) => self.choose(opposite, no, yes),
            _ => match (self.width(yes), self.value(yes), self.value(no)) {
                (1, Some(0), _) => self.and_not(no, condition),
                (1, Some(_), _) => self.or(condition, no),
                (1, _, Some(0)) => self.and(condition, yes),
                (1, _, Some(_)) => self.implies(condition, yes),
                (width, ..) => self.intern(Kind::Choose, width, &[condition, yes, no]),
            },
        }
    }

    pub fn extract(&mut self, a: Id, low: u32, width: u32) -> Id {
        if width == self.width(a) {
            return a;
        }
        if let Some(&known) = self.extracted.get(&(a, low, width)) {
            return known;
        }
        let bits = self.extract_anew(a, low, width);
        self.extracted.insert((a, low, width), bits);
        bits
    }

    fn extract_anew(&mut self, a: Id, low: u32, width: u32) -> Id {
        let node = self[a].clone();
        match (node.kind, &node.operands[..]) {
            (Kind::Extract(start), &[whole]) => self.extract(whole, start + low, width),
            (Kind::Concat, &[upper, lower]) => match self.width(lower) {
                cut if low >= cut => self.extract(upper, low - cut, width),
                cut if low + width <= cut => self.extract(lower, low, width),
                cut => {
                    let (upper, lower) =
                        (self.extract(upper, 0, low + width - cut), self.extract(lower, low, cut - low));
                    self.concat(upper, lower)
                }
            },
            (Kind::SignExtend, &[narrow]) => {
                let low = low.min(self.width(narrow) - 1);
                let kept = self.extract(narrow, low, width.min(self.width(narrow) - low));
                self.signed_at(kept, width)
            }
            (Kind::Binary(op @ (Binary::And | Binary::Or | Binary::Xor)), &[a, b]) => {
                let (a, b) = (self.extract(a, low, width), self.extract(b, low, width));
                self.binary(op, a, b)
            }
            _ => self.folded(Kind::Extract(low), width, &[a]),
        }
    }

    pub fn concat(&mut self, high: Id, low: Id) -> Id {
        let width = self.width(high) + self.width(low);
        let (upper, lower) = (self[high].clone(), self[low].clone());
        match (upper.kind, lower.kind) {
            (Kind::Extract(from), Kind::Extract(start))
                if upper.operands == lower.operands && from == start + lower.width =>
            {
                self.extract(lower.operands[0], start, width)
            }
            (Kind::Constant(_), Kind::Concat) if self.value(lower.operands[0]).is_some() => {
                let constant = self.concat(high, lower.operands[0]);
                self.concat(constant, lower.operands[1])
            }
            (Kind::Concat, Kind::Constant(_)) if self.value(upper.operands[1]).is_some() => {
                let constant = self.concat(upper.operands[1], low);
                self.concat(upper.operands[0], constant)
            }
            _ => self.folded(Kind::Concat, width, &[high, low]),
        }
    }

    /// Cut, or extended with zeros.
    pub fn unsigned_at(&mut self, a: Id, width: u32) -> Id {
        if width <= self.width(a) {
            return self.extract(a, 0, width);
        }
        let zeros = self.constant(width - self.width(a), 0);
        self.concat(zeros, a)
    }

    /// Cut, or extended with its sign.
    pub fn signed_at(&mut self, a: Id, width: u32) -> Id {
        match self[a].kind {
            _ if width <= self.width(a) => self.extract(a, 0, width),
            Kind::SignExtend => self.signed_at(self[a].operands[0], width),
            Kind::Concat if self.value(self[a].operands[0]) == Some(0) => self.unsigned_at(a, width),
            _ => self.folded(Kind::SignExtend, width, &[a]),
        }
    }

    pub fn resized(&mut self, a: Id, width: u32, is_signed: bool) -> Id {
        if is_signed { self.signed_at(a, width) } else { self.unsigned_at(a, width) }
    }
}
