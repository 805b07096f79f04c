//! A query in SMT-LIB's theories of bit-vectors and floats. Term `i` is named `n{i}`, and is a `Bool` if it has one bit.

use std::fmt::Write;

use itertools::Itertools;
use tdgen::model::{CoreOp, Scalar, Type};

use crate::formula::{Binary, Formula, Id, Kind, Node, Query};

/// The terms are bound by `let`: z3 walks the whole of a term again at each `define-fun`, which no budget counts.
pub fn script(query: &Query) -> String {
    let (formula, (declarations, bindings, truths)) = (&query.formula, Default::default());
    let mut printer = Printer { formula, declarations, bindings, truths, has_bits: vec![false; formula.len()] };
    formula.nodes().for_each(|(id, node)| printer.define(id, node));
    let calls = formula.nodes().filter(|(_, node)| matches!(node.kind, Kind::Library(..))).collect_vec();
    for ((a, first), (b, second)) in calls.into_iter().tuple_combinations().filter(|(a, b)| a.1.kind == b.1.kind) {
        let same = first.operands.iter().zip(&second.operands).map(|(&a, &b)| printer.equal(a, b)).join(" ");
        let alike = printer.equal(a, b);
        printer.truths.push(format!("(=> (and {same}) {alike})"));
    }
    let Printer { declarations, bindings, truths, .. } = printer;
    let truths = truths.into_iter().chain(query.conditions().map(name)).join(" ");
    format!("{declarations}(assert\n{}(and {truths}){})\n", bindings.concat(), ")".repeat(bindings.len()))
}

pub fn name(id: Id) -> String {
    format!("n{}", id.index())
}

fn sort(width: u32) -> String {
    if width == 1 { "Bool".into() } else { format!("(_ BitVec {width})") }
}

/// The bits of the exponent and of the significand.
fn format_of(ty: Type) -> &'static str {
    match ty.element {
        Scalar::F16 => "5 11",
        Scalar::BF16 => "8 8",
        Scalar::F32 => "8 24",
        _ => "11 53",
    }
}

struct Printer<'a> {
    formula: &'a Formula,
    declarations: String,
    /// Each opens a `let`.
    bindings: Vec<String>,
    truths: Vec<String>,
    /// A computed float is `f{i}`, and gets its bits only if something reads them.
    has_bits: Vec<bool>,
}

impl Printer<'_> {
    fn define(&mut self, id: Id, node: &Node) {
        let (name, width, operands) = (name(id), node.width, &node.operands[..]);
        let term = match node.kind {
            Kind::Variable(..) | Kind::Library(..) => {
                _ = writeln!(self.declarations, "(declare-const {name} {})", sort(width));
                return;
            }
            Kind::Float(op, from, to) if to.is_float() => {
                let term = self.float(op, from, to, operands);
                self.bindings.push(format!("(let ((f{} {term}))\n", id.index()));
                return;
            }
            Kind::Float(op, from, to) => self.float(op, from, to, operands),
            Kind::Constant(value) if width == 1 => (value == 1).to_string(),
            Kind::Constant(value) => format!("(_ bv{value} {width})"),
            Kind::Binary(op) => self.binary(op, operands[0], operands[1]),
            Kind::Choose => format!("(ite {})", operands.iter().map(|&operand| self.plain(operand)).join(" ")),
            Kind::Extract(low) => {
                of_bits(width, format!("((_ extract {} {low}) {})", low + width - 1, self.bits(operands[0])))
            }
            Kind::Concat => format!("(concat {} {})", self.bits(operands[0]), self.bits(operands[1])),
            Kind::SignExtend => {
                format!("((_ sign_extend {}) {})", width - self.formula.width(operands[0]), self.bits(operands[0]))
            }
        };
        self.bindings.push(format!("(let (({name} {term}))\n"));
    }

    /// In its own sort. A NaN gets the bits of any NaN.
    fn plain(&mut self, id: Id) -> String {
        let name = name(id);
        if let Kind::Float(_, _, ty) = self.formula[id].kind
            && ty.is_float()
            && !std::mem::replace(&mut self.has_bits[id.index()], true)
        {
            _ = writeln!(self.declarations, "(declare-const {name} {})", sort(ty.bits()));
            self.truths.push(format!("(= f{} ((_ to_fp {}) {name}))", id.index(), format_of(ty)));
        }
        name
    }

    fn bits(&mut self, id: Id) -> String {
        if self.formula.width(id) == 1 { format!("(ite {} #b1 #b0)", name(id)) } else { self.plain(id) }
    }

    fn number(&mut self, id: Id, ty: Type) -> String {
        match self.formula[id].kind {
            Kind::Float(_, _, computed) if computed == ty => format!("f{}", id.index()),
            _ => format!("((_ to_fp {}) {})", format_of(ty), self.plain(id)),
        }
    }

    fn equal(&mut self, a: Id, b: Id) -> String {
        format!("(= {} {})", self.plain(a), self.plain(b))
    }

    fn binary(&mut self, op: Binary, a: Id, b: Id) -> String {
        let (width, word) = (self.formula.width(a), format!("{op:?}").to_lowercase());
        match op {
            Binary::Eq => self.equal(a, b),
            Binary::And | Binary::Or | Binary::Xor if width == 1 => format!("({word} {} {})", name(a), name(b)),
            Binary::Ult | Binary::Slt => format!("(bv{word} {} {})", self.bits(a), self.bits(b)),
            Binary::Umulh => {
                let [a, b] = [a, b].map(|factor| format!("((_ zero_extend {width}) {})", self.bits(factor)));
                format!("((_ extract {} {width}) (bvmul {a} {b}))", 2 * width - 1)
            }
            _ => of_bits(width, format!("(bv{word} {} {})", self.bits(a), self.bits(b))),
        }
    }

    fn float(&mut self, op: CoreOp, from: Type, to: Type, operands: &[Id]) -> String {
        use CoreOp::*;
        if !from.is_float() {
            let (extension, conversion) = if op == Sitofp { ("sign", "to_fp") } else { ("zero", "to_fp_unsigned") };
            // z3 takes no integer of a single bit.
            let integer = format!("((_ {extension}_extend 2) {})", self.bits(operands[0]));
            return format!("((_ {conversion} {}) RNE {integer})", format_of(to));
        }
        let numbers = operands.iter().map(|&operand| self.number(operand, from)).collect_vec();
        let (a, b, all) = (&numbers[0], &numbers[numbers.len() - 1], numbers.join(" "));
        let head = match op {
            Fadd => "fp.add RNE",
            Fmul => "fp.mul RNE",
            Fdiv => "fp.div RNE",
            Fma => "fp.fma RNE",
            Sqrt => "fp.sqrt RNE",
            Floor => "fp.roundToIntegral RTN",
            Ceil => "fp.roundToIntegral RTP",
            Ftrunc => "fp.roundToIntegral RTZ",
            Round => "fp.roundToIntegral RNA",
            Roundeven => "fp.roundToIntegral RNE",
            Feq => "fp.eq",
            Flt => "fp.lt",
            Fle => "fp.leq",
            Fpext | Fptrunc => return format!("((_ to_fp {}) RNE {a})", format_of(to)),
            Fptosi | Fptoui => {
                let (width, sign) = (to.bits(), if op == Fptosi { "s" } else { "u" });
                return of_bits(
                    width,
                    format!("((_ extract {} 0) ((_ fp.to_{sign}bv {}) RTZ {a}))", width - 1, width + 2),
                );
            }
            _ => {
                let is_less = format!("(or (fp.lt {a} {b}) (and (fp.eq {a} {b}) (fp.isNegative {a})))");
                let (if_less, otherwise) = if matches!(op, Fminimum | Fminnum) { (a, b) } else { (b, a) };
                let (for_a, for_b) = if matches!(op, Fminimum | Fmaximum) { (a, b) } else { (b, a) };
                return format!(
                    "(ite (fp.isNaN {a}) {for_a} (ite (fp.isNaN {b}) {for_b} (ite {is_less} {if_less} {otherwise})))"
                );
            }
        };
        format!("({head} {all})")
    }
}

fn of_bits(width: u32, bits: String) -> String {
    if width == 1 { format!("(= {bits} #b1)") } else { bits }
}
