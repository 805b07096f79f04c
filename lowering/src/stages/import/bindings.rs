//! Imports the upstream ops that the description has `bind` lines for.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdgen::Description;
use tdgen::model::{Binding, Datum, Environment, Expr, Statics, Type};

use super::function::{Importer, Parts};
use super::refuse;
use super::types::Types;
use crate::Result;
use crate::ir::Value;
use crate::mlir::{self, Attribute, Operation};

/// Upstream's numbers for the enums whose attributes the C API can only print.
const OVERFLOW_FLAGS: [&str; 3] = ["none", "nsw", "nuw"];
const INDEX_PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];

pub struct Bindings<'a> {
    by_name: FxHashMap<&'a str, Vec<&'a Binding>>,
    /// Printing an attribute is slow, so each is read once.
    enums: RefCell<FxHashMap<usize, Option<i128>>>,
}

impl<'a> Bindings<'a> {
    pub fn new(description: &'a Description) -> Self {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for binding in &description.bindings {
            by_name.entry(&*binding.upstream).or_default().push(binding);
        }
        Bindings { by_name, enums: RefCell::default() }
    }

    pub fn of(&self, name: &str) -> Option<&[&'a Binding]> {
        self.by_name.get(name).map(Vec::as_slice)
    }

    fn number(&self, attribute: Option<Attribute>) -> Option<i128> {
        let Some(attribute) = attribute else { return Some(0) };
        let read_enum = || {
            let code = |word: &String| {
                let position = |words: &[&str]| words.iter().position(|known| known == word);
                position(&OVERFLOW_FLAGS).or_else(|| position(&INDEX_PREDICATES))
            };
            attribute.keywords().iter().try_fold(0, |all, word| Some(all | code(word)? as i128))
        };
        let number = attribute.integer().or(attribute.is_unit().then_some(1));
        number.or_else(|| *self.enums.borrow_mut().entry(attribute.identity()).or_insert_with(read_enum))
    }
}

impl<'d> Importer<'_, 'd> {
    pub fn bound_op(&mut self, op: Operation<'d>, candidates: &[&Binding]) -> Result<()> {
        self.plain_types(op, &op.operands())?;
        self.plain_types(op, &op.results())?;
        let results = self.bound(op, candidates, false)?;
        self.define_results(op, &results.ok_or_else(|| refuse(op, "no `bind` line fits its types and attributes"))?);
        Ok(())
    }

    /// The results by the first binding that fits. In a call, an `imm` that is no attribute is a constant operand.
    pub fn bound(&mut self, op: Operation<'d>, candidates: &[&Binding], is_call: bool) -> Result<Option<Parts>> {
        let (given, results) = (self.flattened(&op.operands()), self.part_types(op, &op.results())?);
        let fit = |binding: &Binding| {
            let (statics, operands) = self.immediates(binding, op, &given, is_call)?;
            Some(Environment::new(self.fit(binding, statics, &self.code.types(&operands), &results)?, &operands))
        };
        let Some((binding, environment)) = candidates.iter().find_map(|it| Some((it, fit(it)?))) else {
            return Ok(None);
        };
        let results = binding.replacement.instantiate(self.context.description, environment, &mut self.code);
        Ok(results.ok().map(|results| Parts::from_slice(&results)))
    }

    /// Also gives the operands that are left.
    fn immediates(&self, binding: &Binding, op: Operation, given: &[Value], is_call: bool) -> Option<(Statics, Parts)> {
        let (mut statics, mut operands) = (Statics::default(), Parts::from_slice(given));
        for ((name, slot), &position) in binding.attributes.iter().zip(&binding.attribute_positions).rev() {
            let number = match op.attribute(name) {
                None if is_call => {
                    let operand = (position < operands.len()).then(|| operands.remove(position))?;
                    let number = self.code.known(operand)?;
                    if self.code.ty(operand).bits() == 1 { number & 1 } else { number }
                }
                attribute => self.context.bindings.number(attribute)?,
            };
            statics.set(*slot, Datum::Int(number));
        }
        Some((statics, operands))
    }

    fn fit(&self, binding: &Binding, mut statics: Statics, operands: &[Type], results: &[Type]) -> Option<Statics> {
        let description = self.context.description;
        let result_types: SmallVec<[&Expr; 2]> =
            binding.replacement.results.iter().map(|term| term.ty()).collect::<Option<_>>()?;
        if binding.operands.len() != operands.len() || result_types.len() != results.len() {
            return None;
        }
        let typed = || binding.operands.iter().zip(operands).chain(result_types.iter().copied().zip(results));
        for (expr, &ty) in typed() {
            if let Expr::Variable(slot) = expr {
                statics.unify(*slot, Datum::Type(ty)).then_some(())?;
            }
        }
        let fits = binding.guards.iter().all(|guard| guard.holds(description, &statics))
            && typed().all(|(expr, &ty)| expr.ty(description, &statics) == Some(ty));
        fits.then_some(statics)
    }

    /// The types of `values`, which must each be one value.
    pub fn plain_types(&self, op: Operation, values: &[mlir::Value]) -> Result<Types> {
        values.iter().map(|value| self.context.leaf_type(&value.ty()).map_err(|why| refuse(op, why))).collect()
    }
}
