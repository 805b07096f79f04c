//! Polynomials with integer coefficients over numbered unknowns, with bounds on their values.

use std::collections::BTreeMap;
use std::fmt;

use itertools::{Itertools, iproduct};
use num_bigint::{BigInt, Sign};

/// The unknowns of a product, in order.
pub type Monomial = Vec<usize>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Polynomial(pub BTreeMap<Monomial, BigInt>);

#[derive(Clone, Debug)]
pub struct Bounded {
    pub terms: Polynomial,
    pub low: BigInt,
    pub high: BigInt,
}

pub fn power(exponent: u32) -> BigInt {
    BigInt::from(1) << exponent
}

impl Polynomial {
    pub fn is_constant(&self) -> bool {
        self.0.keys().all(Vec::is_empty)
    }

    /// The position of the lowest one in its value, if no unknown can change that.
    pub fn lowest_one(&self) -> Option<u64> {
        let at = self.0.get(&Vec::new())?.trailing_zeros()?;
        self.0.iter().all(|(monomial, it)| monomial.is_empty() || it.trailing_zeros() > Some(at)).then_some(at)
    }

    fn add(&mut self, monomial: Monomial, coefficient: BigInt) {
        let sum = self.0.remove(&monomial).unwrap_or_default() + coefficient;
        if sum.sign() != Sign::NoSign {
            self.0.insert(monomial, sum);
        }
    }
}

impl Bounded {
    pub fn constant(value: impl Into<BigInt>) -> Bounded {
        let (value, mut terms) = (value.into(), Polynomial::default());
        terms.add(Vec::new(), value.clone());
        Bounded { terms, low: value.clone(), high: value }
    }

    pub fn unknown(number: usize, low: BigInt, high: BigInt) -> Bounded {
        Bounded { terms: Polynomial([(vec![number], 1.into())].into()), low, high }
    }

    pub fn value(&self) -> Option<&BigInt> {
        (self.low == self.high).then_some(&self.low)
    }

    pub fn is(&self, value: u8) -> bool {
        self.value() == Some(&value.into())
    }

    pub fn scaled(&self, factor: impl Into<BigInt>) -> Bounded {
        Bounded::constant(0).plus(factor, self)
    }

    pub fn within(self, low: BigInt, high: BigInt) -> Bounded {
        Bounded { terms: self.terms, low: low.max(self.low), high: high.min(self.high) }
    }

    /// `self + factor * other`
    pub fn plus(&self, factor: impl Into<BigInt>, other: &Bounded) -> Bounded {
        let (factor, mut terms) = (factor.into(), self.terms.clone());
        other.terms.0.iter().for_each(|(monomial, coefficient)| terms.add(monomial.clone(), coefficient * &factor));
        if terms.is_constant() {
            return Bounded::constant(terms.0.into_values().next().unwrap_or_default());
        }
        let (a, b) = (&other.low * &factor, &other.high * &factor);
        Bounded { terms, low: &self.low + (&a).min(&b), high: &self.high + a.max(b) }
    }

    /// An unknown that `is_bit` is its own square.
    pub fn times(&self, other: &Bounded, is_bit: impl Fn(usize) -> bool) -> Bounded {
        let mut terms = Polynomial::default();
        for ((a, first), (b, second)) in iproduct!(&self.terms.0, &other.terms.0) {
            terms.add(a.iter().merge(b).copied().dedup_by(|&a, &b| a == b && is_bit(a)).collect(), first * second);
        }
        let [low, _, _, high] = {
            let mut corners =
                [&self.low * &other.low, &self.low * &other.high, &self.high * &other.low, &self.high * &other.high];
            corners.sort();
            corners
        };
        Bounded { terms, low, high }
    }
}

/// An integer in SMT-LIB.
pub struct Numeral<'a>(pub &'a BigInt);

impl fmt::Display for Numeral<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0.sign() == Sign::Minus { write!(f, "(- {})", self.0.magnitude()) } else { write!(f, "{}", self.0) }
    }
}

pub fn name(monomial: &[usize]) -> String {
    if monomial.is_empty() { "1".into() } else { format!("x{}", monomial.iter().join("_")) }
}

/// In SMT-LIB, with each product as one variable.
impl fmt::Display for Bounded {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let term =
            |(monomial, coefficient): (&Monomial, &BigInt)| format!("(* {} {})", Numeral(coefficient), name(monomial));
        write!(f, "(+ 0 {})", self.terms.0.iter().map(term).join(" "))
    }
}
