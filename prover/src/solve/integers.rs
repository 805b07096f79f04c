//! A query in linear arithmetic over the integers, for products and quotients too wide to reason about bit by bit.
//!
//! Each term is a polynomial that equals it modulo 2^width. Products are multiplied out, and each that remains is a
//! variable. What has no such form is any number. So only the answer "impossible" means anything.

use std::collections::BTreeSet;
use std::fmt::Write;

use itertools::Itertools;
use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::polynomial::{Bounded, Monomial, Polynomial, name, numeral, power};
use crate::formula::{Binary, Formula, Id, Kind, Node, Query, ones, signed};

/// A polynomial with more monomials is named instead of being multiplied out.
const MAX_MONOMIALS: usize = 48;
/// Pairs of more products than this are not told that equal factors make them equal.
const MAX_PAIRED: usize = 12;

pub fn script(query: &Query) -> String {
    let mut translator = Translator::default();
    for (_, node) in query.formula.nodes() {
        let term = translator.term(&query.formula, node);
        translator.terms.push(term);
    }
    for condition in query.conditions() {
        let truth = translator.unsigned(&query.formula, condition);
        translator.assert(format!("(= {truth} 1)"));
    }
    translator.finish()
}

#[derive(Default)]
struct Translator {
    terms: Vec<Bounded>,
    unknowns: Vec<Bounded>,
    monomials: BTreeSet<Monomial>,
    assertions: String,
    shifted: FxHashMap<(Polynomial, u32), Bounded>,
    truths: FxHashMap<String, Bounded>,
    /// The dividend, the divisor, the quotient and the remainder.
    divisions: Vec<[Bounded; 4]>,
    /// The two factors and the product.
    products: Vec<[Bounded; 3]>,
}

impl Translator {
    fn assert(&mut self, truth: String) {
        _ = writeln!(self.assertions, "(assert {truth})");
    }

    fn assert_bounds(&mut self, term: &Bounded) {
        self.assert(format!("(<= {} {term} {})", numeral(&term.low), numeral(&term.high)));
    }

    /// One with two values is a bit plus the lesser, so that products with it can be stated exactly.
    fn unknown(&mut self, low: BigInt, high: BigInt) -> Bounded {
        if low == high {
            return Bounded::constant(low);
        }
        let offset = if &high - &low == 1.into() { low.clone() } else { 0.into() };
        let unknown = Bounded::unknown(self.unknowns.len(), low - &offset, high - &offset);
        self.monomials.insert(vec![self.unknowns.len()]);
        self.unknowns.push(unknown.clone());
        unknown.plus(offset, &Bounded::constant(1))
    }

    fn any(&mut self, width: u32) -> Bounded {
        self.unknown(0.into(), ones(width).into())
    }

    fn is_bit(&self, unknown: usize) -> bool {
        self.unknowns[unknown].low == 0.into() && self.unknowns[unknown].high == 1.into()
    }

    fn truth(&mut self, condition: String) -> Bounded {
        if let Some(known) = self.truths.get(&condition) {
            return known.clone();
        }
        let bit = self.any(1);
        self.assert(format!("(= (= {bit} 1) {condition})"));
        self.truths.insert(condition, bit.clone());
        bit
    }

    fn product(&mut self, a: &Bounded, b: &Bounded) -> Bounded {
        let [a, b] = [a, b].map(|factor| match factor.terms.0.len() > MAX_MONOMIALS {
            true => {
                let named = self.unknown(factor.low.clone(), factor.high.clone());
                self.assert(format!("(= {named} {factor})"));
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
    fn multiply(&mut self, a: Bounded, b: Bounded) -> Bounded {
        let product = self.product(&a, &b);
        if a.low != a.high && b.low != b.high {
            // The planes that enclose a product over a box.
            for (x, y, relation) in
                [(&a.low, &b.low, ">="), (&a.high, &b.high, ">="), (&a.low, &b.high, "<="), (&a.high, &b.low, "<=")]
            {
                let plane = Bounded::constant(-x * y).plus(x.clone(), &b).plus(y.clone(), &a);
                self.assert(format!("({relation} {product} {plane})"));
            }
            self.products.push([a, b, product.clone()]);
        }
        product
    }

    /// Divided by 2^`amount`, rounding down.
    fn shifted(&mut self, term: &Bounded, amount: u32) -> Bounded {
        let key = (term.terms.clone(), amount);
        if let Some(known) = self.shifted.get(&key) {
            return known.clone();
        }
        // What is a multiple of the divisor goes through as it is, so that terms that differ by one share the rest.
        let (whole, rest): (Vec<_>, Vec<_>) = term
            .terms
            .0
            .clone()
            .into_iter()
            .partition(|(_, it)| it.trailing_zeros().is_some_and(|zeros| zeros >= amount.into()));
        let (low, high) = (&term.low >> amount, &term.high >> amount);
        let quotient = if whole.is_empty() || low == high {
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

    fn modulo(&mut self, term: &Bounded, width: u32) -> Bounded {
        let wraps = self.shifted(term, width);
        term.plus(-power(width), &wraps).within(0.into(), power(width) - 1)
    }

    fn unsigned(&mut self, formula: &Formula, id: Id) -> Bounded {
        self.modulo(&self.terms[id.index()].clone(), formula.width(id))
    }

    fn signed(&mut self, formula: &Formula, id: Id) -> Bounded {
        let (width, half) = (formula.width(id), Bounded::constant(power(formula.width(id) - 1)));
        self.modulo(&self.terms[id.index()].plus(1, &half), width).plus(-1, &half)
    }

    fn term(&mut self, formula: &Formula, node: &Node) -> Bounded {
        let at = |translator: &Self, position: usize| translator.terms[node.operands[position].index()].clone();
        match (&node.kind, &node.operands[..]) {
            (&Kind::Constant(value), _) if node.width == 1 => Bounded::constant(value),
            (&Kind::Constant(value), _) => Bounded::constant(signed(node.width, value)),
            (&Kind::Binary(op), &[a, b]) => self.binary(formula, op, a, b).unwrap_or_else(|| self.any(node.width)),
            (Kind::Choose, &[condition, ..]) => {
                let (condition, yes, no) = (self.unsigned(formula, condition), at(self, 1), at(self, 2));
                let chosen = no.plus(1, &self.product(&condition, &yes.plus(-1, &no)));
                chosen.within(yes.low.min(no.low), yes.high.max(no.high))
            }
            (Kind::Extract(0), _) => at(self, 0),
            (&Kind::Extract(low), &[a]) if node.width == 1 && low + 1 == formula.width(a) => {
                // The two readings differ by 2^width times the sign.
                let difference = self.unsigned(formula, a).plus(-1, &self.signed(formula, a));
                self.shifted(&difference, low + 1).within(0.into(), 1.into())
            }
            (&Kind::Extract(low), _) => self.shifted(&at(self, 0), low),
            (Kind::Concat, &[_, low]) => self.unsigned(formula, low).plus(power(formula.width(low)), &at(self, 0)),
            (Kind::SignExtend, &[a]) => self.signed(formula, a),
            _ => self.any(node.width),
        }
    }

    fn binary(&mut self, formula: &Formula, op: Binary, a: Id, b: Id) -> Option<Bounded> {
        let (width, x, y) = (formula.width(a), self.terms[a.index()].clone(), self.terms[b.index()].clone());
        let is_mask = |id: Id| formula[id].kind == Kind::SignExtend && formula.width(formula[id].operands[0]) == 1;
        Some(match op {
            Binary::Add => x.plus(1, &y),
            Binary::Sub => x.plus(-1, &y),
            Binary::Mul => self.multiply(x, y),
            Binary::Xor if width > 1 && formula.value(b) == Some(ones(width)) => Bounded::constant(-1).plus(-1, &x),
            Binary::And | Binary::Or | Binary::Xor if width == 1 => {
                let (x, y) = (self.unsigned(formula, a), self.unsigned(formula, b));
                self.truth(format!("({} (= {x} 1) (= {y} 1))", format!("{op:?}").to_lowercase()))
            }
            Binary::And | Binary::Or | Binary::Xor if is_mask(a) || is_mask(b) => {
                let both = Bounded::constant(0).plus(-1, &self.product(&x, &y));
                if op == Binary::And { both } else { x.plus(1, &y).plus(if op == Binary::Or { -1 } else { -2 }, &both) }
            }
            Binary::Eq => {
                let difference = self.modulo(&x.plus(-1, &y), width);
                self.truth(format!("(= {difference} 0)"))
            }
            Binary::Slt => {
                let (x, y) = (self.signed(formula, a), self.signed(formula, b));
                self.truth(format!("(< {x} {y})"))
            }
            Binary::Ult | Binary::Umulh | Binary::Udiv | Binary::Urem => {
                let (x, y) = (self.unsigned(formula, a), self.unsigned(formula, b));
                match op {
                    Binary::Ult => self.truth(format!("(< {x} {y})")),
                    Binary::Umulh => {
                        let product = self.multiply(x, y);
                        self.shifted(&product, width)
                    }
                    _ => self.divide(x, y, op == Binary::Udiv, width),
                }
            }
            _ => return None,
        })
    }

    fn divide(&mut self, a: Bounded, b: Bounded, wants_quotient: bool, width: u32) -> Bounded {
        let known = self.divisions.iter().position(|it| it[0].terms == a.terms && it[1].terms == b.terms);
        if known.is_none() {
            let quotient = self.unknown(0.into(), &a.high / b.low.clone().max(1.into()));
            let remainder = a.plus(-1, &self.multiply(quotient.clone(), b.clone())).within(0.into(), a.high.clone());
            self.assert(format!("(and (<= 0 {remainder} {a}) (<= {quotient} {a}))"));
            self.assert(format!("(ite (= {b} 0) (and (= {quotient} 0) (= {remainder} {a})) (< {remainder} {b}))"));
            self.divisions.push([a, b, quotient, remainder]);
        }
        let [_, divisor, quotient, remainder] = self.divisions[known.unwrap_or(self.divisions.len() - 1)].clone();
        match wants_quotient {
            true if divisor.low > 0.into() => quotient,
            true => {
                let most = BigInt::from(ones(width));
                quotient.plus(most.clone(), &self.truth(format!("(= {divisor} 0)"))).within(0.into(), most)
            }
            false => remainder,
        }
    }

    fn finish(mut self) -> String {
        let mut text = String::new();
        let mut lemmas = String::new();
        // Longer monomials go first, since each may need a shorter one.
        while let Some(monomial) = self.monomials.iter().max_by_key(|it| it.len()).filter(|it| !it.is_empty()).cloned()
        {
            self.monomials.remove(&monomial);
            let (Bounded { low, high, .. }, named) = (self.monomial(&monomial), name(&monomial));
            _ = writeln!(text, "(declare-const {named} Int)(assert (<= {} {named} {}))", numeral(&low), numeral(&high));
            if let Some(at) = monomial.iter().position(|&it| self.is_bit(it)).filter(|_| monomial.len() > 1) {
                let mut rest = monomial.clone();
                let bit = rest.remove(at);
                _ = writeln!(lemmas, "(assert (= {named} (ite (= {} 1) {} 0)))", name(&[bit]), name(&rest));
                self.monomials.insert(rest);
            }
        }
        for ([a, b, q, r], [c, d, s, t]) in self.divisions.iter().take(MAX_PAIRED).tuple_combinations() {
            _ = writeln!(lemmas, "(assert (=> (and (= {a} {c}) (= {b} {d})) (and (= {q} {s}) (= {r} {t}))))");
        }
        for ([a, b, p], [c, d, q]) in self.products.iter().take(MAX_PAIRED).tuple_combinations() {
            let same = format!("(or (and (= {a} {c}) (= {b} {d})) (and (= {a} {d}) (= {b} {c})))");
            _ = writeln!(lemmas, "(assert (=> {same} (= {p} {q})))");
        }
        text + &lemmas + &self.assertions
    }
}
