//! Products, quotients and remainders of polynomials, stated in linear arithmetic over the integers.
//!
//! Each product of unknowns is a variable, of which only bounds and a few lemmas are known. So only the answer
//! "impossible" means anything.

use std::collections::BTreeSet;
use std::fmt::{Arguments, Write};

use itertools::{Itertools, iproduct};
use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::polynomial::{Bounded, Monomial, Numeral, Polynomial, name, power};

/// A polynomial with more monomials is named instead of being multiplied out.
const MAX_MONOMIALS: usize = 48;
/// Only so many products or divisions are compared with each other.
const MAX_PAIRED: usize = 12;
const MAX_ORDERED: usize = 5;

#[derive(Default)]
pub struct System {
    /// Without it, only bounds are worked out.
    assertions: Option<String>,
    unknowns: Vec<Bounded>,
    monomials: BTreeSet<Monomial>,
    shifted: FxHashMap<(Polynomial, u32), Bounded>,
    truths: FxHashMap<String, Bounded>,
    /// The dividend, the divisor, the quotient and the remainder.
    divisions: Vec<[Bounded; 4]>,
    /// The two factors and the product.
    products: Vec<[Bounded; 3]>,
    reciprocals: Vec<Reciprocal>,
}

/// `factor * divisor` is `2^shift + excess`, and the excess is from 1 to the divisor.
#[derive(Clone)]
struct Reciprocal {
    divisor: Bounded,
    shift: u32,
    factor: Bounded,
    excess: Bounded,
}

impl System {
    pub fn with_script() -> System {
        System { assertions: Some(String::new()), ..System::default() }
    }

    pub fn assert(&mut self, truth: Arguments) {
        self.assertions.iter_mut().for_each(|text| _ = writeln!(text, "(assert {truth})"));
    }

    fn assert_bounds(&mut self, term: &Bounded) {
        if !term.terms.is_constant() {
            self.assert(format_args!("(<= {} {term} {})", Numeral(&term.low), Numeral(&term.high)));
        }
    }

    /// One with two values is a bit plus the lesser, so that products with it can be stated exactly.
    pub fn unknown(&mut self, low: BigInt, high: BigInt) -> Bounded {
        if low == high {
            return Bounded::constant(low);
        }
        let offset = if &high - &low == 1.into() { low.clone() } else { 0.into() };
        let unknown = Bounded::unknown(self.unknowns.len(), low - &offset, high - &offset);
        self.monomials.insert(vec![self.unknowns.len()]);
        self.unknowns.push(unknown.clone());
        unknown.plus(offset, &Bounded::constant(1))
    }

    fn is_bit(&self, unknown: usize) -> bool {
        self.unknowns[unknown].low == 0.into() && self.unknowns[unknown].high == 1.into()
    }

    /// 1 where the condition holds, and else 0.
    pub fn truth(&mut self, condition: Arguments) -> Bounded {
        let key = self.assertions.is_some().then(|| condition.to_string());
        if let Some(known) = key.as_ref().and_then(|key| self.truths.get(key)) {
            return known.clone();
        }
        let bit = self.unknown(0.into(), 1.into());
        self.assert(format_args!("(= (= {bit} 1) {condition})"));
        self.truths.extend(key.map(|key| (key, bit.clone())));
        bit
    }

    pub fn product(&mut self, a: &Bounded, b: &Bounded) -> Bounded {
        let [a, b] = [a, b].map(|factor| match factor.terms.0.len() > MAX_MONOMIALS {
            true => {
                let named = self.unknown(factor.low.clone(), factor.high.clone());
                self.assert(format_args!("(= {named} {factor})"));
                named
            }
            false => factor.clone(),
        });
        let product = a.times(&b, |unknown| self.is_bit(unknown));
        self.monomials.extend(product.terms.0.keys().cloned());
        self.assert_bounds(&product);
        product
    }

    /// A product of the query's own, of which more is worth saying.
    pub fn multiply(&mut self, a: Bounded, b: Bounded) -> Bounded {
        let product = self.product(&a, &b);
        // A remainder is found by multiplying the quotient back.
        for [dividend, divisor, quotient, remainder] in self.divisions.clone() {
            for (_, other) in [(&a, &b), (&b, &a)].into_iter().filter(|(factor, _)| factor.terms == divisor.terms) {
                self.assert(format_args!("(=> (= {other} {quotient}) (= (+ {product} {remainder}) {dividend}))"));
            }
        }
        let is_new = !self.products.iter().any(|[c, d, _]| c.terms == a.terms && d.terms == b.terms);
        // Beside a reciprocal, only its error matters, and more would lead the solver astray.
        let is_error = self.reciprocals.iter().any(|it| it.excess.terms == a.terms || it.excess.terms == b.terms);
        let matters = self.assertions.is_some() && (is_error || self.reciprocals.is_empty());
        if matters && is_new && a.value().is_none() && b.value().is_none() {
            self.enclose(&a, &b, &product);
            if [&a, &b].iter().any(|it| it.low < 0.into() && it.high > 0.into()) {
                self.assert(format_args!("(ite (= (< {a} 0) (< {b} 0)) (>= {product} 0) (<= {product} 0))"));
            }
            self.products.push([a, b, product.clone()]);
        }
        product
    }

    /// The planes that enclose a product over a box.
    fn enclose(&mut self, a: &Bounded, b: &Bounded, product: &Bounded) {
        if self.assertions.is_none() {
            return;
        }
        let corners =
            [(&a.low, &b.low, ">="), (&a.high, &b.high, ">="), (&a.low, &b.high, "<="), (&a.high, &b.low, "<=")];
        for (x, y, relation) in corners {
            let plane = Bounded::constant(-x * y).plus(x.clone(), b).plus(y.clone(), a);
            self.assert(format_args!("({relation} {product} {plane})"));
        }
    }

    /// A sum loses what its terms have in common, which matters for the excess of a reciprocal.
    pub fn tightened(&self, sum: Bounded) -> Bounded {
        self.reciprocals.iter().find(|it| it.excess.terms == sum.terms).map_or(sum, |it| it.excess.clone())
    }

    /// Divided by 2^`amount`, rounding down.
    pub fn shifted(&mut self, term: &Bounded, amount: u32) -> Bounded {
        let (low, high) = (&term.low >> amount, &term.high >> amount);
        if low == high || amount == 0 {
            return if low == high { Bounded::constant(low) } else { term.clone() };
        }
        let key = (term.terms.clone(), amount);
        if let Some(known) = self.shifted.get(&key) {
            return known.clone().within(low, high);
        }
        // What is a multiple of the divisor goes through as it is, so that terms that differ by one share the rest.
        let is_whole = |(_, it): &(Monomial, BigInt)| it.trailing_zeros().is_some_and(|zeros| zeros >= amount.into());
        let (whole, rest): (Vec<_>, Vec<_>) = term.terms.0.clone().into_iter().partition(is_whole);
        let quotient = if whole.is_empty() {
            let quotient = self.unknown(low, high);
            let remainder = Bounded { low: 0.into(), high: power(amount) - 1, ..term.plus(-power(amount), &quotient) };
            self.assert_bounds(&remainder);
            quotient
        } else {
            let whole = self.bounded(whole.into_iter().map(|(monomial, it)| (monomial, it >> amount)));
            let rest = self.bounded(rest);
            let quotient = self.shifted(&rest, amount).plus(1, &whole).within(low, high);
            self.assert_bounds(&quotient);
            quotient
        };
        self.shifted.insert(key, quotient.clone());
        quotient
    }

    fn bounded(&self, terms: impl IntoIterator<Item = (Monomial, BigInt)>) -> Bounded {
        terms.into_iter().fold(Bounded::constant(0), |sum, (monomial, it)| sum.plus(it, &self.monomial(&monomial)))
    }

    fn monomial(&self, unknowns: &[usize]) -> Bounded {
        unknowns
            .iter()
            .fold(Bounded::constant(1), |product, &unknown| product.times(&self.unknowns[unknown], |_| false))
    }

    pub fn modulo(&mut self, term: &Bounded, width: u32) -> Bounded {
        if term.low >= 0.into() && term.high.bits() <= width.into() {
            return term.clone();
        }
        let wraps = self.shifted(term, width);
        term.plus(-power(width), &wraps).within(0.into(), power(width) - 1)
    }

    /// The quotient and the remainder of two natural numbers of `width` bits. By zero they are 0 and the dividend.
    pub fn divide(&mut self, a: Bounded, b: Bounded, width: u32) -> [Bounded; 2] {
        if let Some([_, _, quotient, remainder]) =
            self.divisions.iter().find(|it| it[0].terms == a.terms && it[1].terms == b.terms)
        {
            return [quotient.clone(), remainder.clone()];
        }
        let is_positive = b.low > 0.into();
        let least = if is_positive { &a.low / &b.high } else { 0.into() };
        let most = &a.high / b.low.clone().max(1.into());
        let reciprocal = self.by_reciprocal(&a, &b, width).filter(|_| is_positive);
        let quotient = match &reciprocal {
            Some((error, bound, quotient)) if error.high < *bound => quotient.clone().within(least, most),
            _ => self.unknown(least, most),
        };
        let remainder = a.plus(-1, &self.product(&quotient, &b)).within(0.into(), a.high.clone());
        match (&reciprocal, a.value().filter(|it| is_positive && it.magnitude().count_ones() == 1)) {
            (Some((error, bound, same)), _) => {
                let (left, bound) = (a.plus(-1, &self.product(same, &b)), Numeral(bound));
                self.assert(format_args!(
                    "(=> (< {error} {bound}) (and (= {quotient} {same}) (= {remainder} {left})))"
                ));
            }
            (_, Some(dividend)) => {
                let (shift, factor) = (dividend.bits() as u32 - 1, quotient.plus(1, &Bounded::constant(1)));
                let excess = b.plus(-1, &remainder).within(1.into(), b.high.clone());
                self.reciprocals.push(Reciprocal { divisor: b.clone(), shift, factor, excess });
            }
            _ => _ = self.multiply(quotient.clone(), b.clone()),
        }
        self.assert(format_args!("(and (<= 0 {remainder} {a}) (<= {quotient} {a}))"));
        if is_positive {
            self.assert(format_args!("(< {remainder} {b})"));
        } else {
            self.assert(format_args!("(ite (= {b} 0) (and (= {quotient} 0) (= {remainder} {a})) (< {remainder} {b}))"));
        }
        self.divisions.push([a, b, quotient.clone(), remainder.clone()]);
        [quotient, remainder]
    }

    /// Where a reciprocal of the divisor is known: an error, a bound, and what the quotient is while the error is
    /// below that bound. With `m * d = p + e`, `n * m / p` exceeds `n / d` by `e * n / (d * p)`, so it rounds alike.
    fn by_reciprocal(&mut self, a: &Bounded, b: &Bounded, width: u32) -> Option<(Bounded, BigInt, Bounded)> {
        let (Reciprocal { shift, factor, excess, .. }, zeros) = self.reciprocals.iter().find_map(|it| {
            let zeros = b.high.bits().checked_sub(it.divisor.high.bits())? as u32;
            (a.value().is_none() && it.divisor.scaled(power(zeros)).terms == b.terms).then(|| (it.clone(), zeros))
        })?;
        let dividend = self.shifted(a, zeros);
        let error = self.multiply(excess, dividend.clone());
        // The terms are those that a machine computes: the upper half of a product, which is signed for a magnitude.
        let is_magnitude = dividend.low > 0.into() && dividend.terms.0.values().all(|it| *it < 0.into());
        let signed = dividend.scaled(if is_magnitude { -1 } else { 1 });
        let product = self.product(&signed, &factor);
        self.enclose(&signed, &factor, &product);
        let upper = self.shifted(&product, shift.min(width));
        let rounded = self.shifted(&upper, shift.saturating_sub(width));
        Some(match is_magnitude {
            true => (error, power(shift) + 1, Bounded::constant(-1).plus(-1, &rounded)),
            false => (error, power(shift), rounded),
        })
    }

    pub fn script(mut self) -> String {
        self.compare_reciprocals();
        let (mut text, mut declared) = (String::new(), BTreeSet::new());
        while let Some(monomial) = self.monomials.pop_first() {
            if monomial.is_empty() || !declared.insert(monomial.clone()) {
                continue;
            }
            let (Bounded { low, high, .. }, named) = (self.monomial(&monomial), name(&monomial));
            _ = writeln!(text, "(declare-const {named} Int)(assert (<= {} {named} {}))", Numeral(&low), Numeral(&high));
            if let Some(at) = monomial.iter().position(|&it| self.is_bit(it)).filter(|_| monomial.len() > 1) {
                let mut rest = monomial.clone();
                let bit = rest.remove(at);
                self.assert(format_args!("(= {named} (ite (= {} 1) {} 0))", name(&[bit]), name(&rest)));
                self.monomials.insert(rest);
            } else if monomial.len() > 1 && self.reciprocals.is_empty() {
                let zeros = monomial.iter().map(|&it| format!("(= {} 0)", name(&[it]))).join(" ");
                self.assert(format_args!("(= (or {zeros}) (= {named} 0))"));
            }
        }
        self.compare_products();
        self.compare_divisions();
        text + &self.assertions.unwrap_or_default()
    }

    /// A longer reciprocal is no less exact: doubling a shorter one gives an upper bound for it.
    fn compare_reciprocals(&mut self) {
        let reciprocals = self.reciprocals.clone();
        for (short, long, [a, b, product]) in iproduct!(&reciprocals, &reciprocals, self.products.clone()) {
            let are_related = short.divisor.terms == long.divisor.terms && short.shift < long.shift;
            for (excess, other) in [(&a, &b), (&b, &a)].into_iter().filter(|_| are_related) {
                if excess.terms == long.excess.terms && other.low >= 0.into() {
                    let bound = self.product(&short.excess, other).scaled(power(long.shift - short.shift));
                    self.assert(format_args!("(<= {product} {bound})"));
                }
            }
        }
    }

    fn compare_products(&mut self) {
        let products = std::mem::take(&mut self.products);
        for ([a, b, p], other) in products.iter().take(MAX_PAIRED).tuple_combinations() {
            let q = &other[2];
            for (c, d) in [(&other[0], &other[1]), (&other[1], &other[0])] {
                for (shared, same, x, y) in [(a, c, b, d), (b, d, a, c)] {
                    if shared.terms == same.terms && shared.low > 0.into() {
                        self.assert(format_args!("(and (= (<= {x} {y}) (<= {p} {q})) (= (>= {x} {y}) (>= {p} {q})))"));
                    }
                }
                if !self.reciprocals.is_empty() {
                    continue;
                }
                self.assert(format_args!("(=> (and (= {a} {c}) (= {b} {d})) (= {p} {q}))"));
                for is in ["<=", ">="].into_iter().filter(|_| products.len() <= MAX_ORDERED) {
                    let factors = format!("(and ({is} (abs {a}) (abs {c})) ({is} (abs {b}) (abs {d})))");
                    self.assert(format_args!("(=> {factors} ({is} (abs {p}) (abs {q})))"));
                }
            }
        }
    }

    fn compare_divisions(&mut self) {
        let divisions = std::mem::take(&mut self.divisions);
        let plain = divisions.iter().filter(|it| it[0].value().is_none());
        for ([a, b, q, r], [c, d, s, t]) in plain.take(MAX_PAIRED).tuple_combinations() {
            self.assert(format_args!("(=> (and (= {a} {c}) (= {b} {d})) (and (= {q} {s}) (= {r} {t})))"));
        }
    }
}
