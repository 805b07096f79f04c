//! Imports the ops that the description speaks of: upstream ops with `bind` lines, and its dialects' own ops.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdgen::Description;
use tdgen::model::{Binding, Datum, Environment, Expr, IllTyped, OpId, Statics, Type};

use super::function::Importer;
use super::refuse;
use super::types::Types;
use crate::Result;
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
        let (operand_types, result_types) = self.plain_types(op)?;
        let fit = |binding: &&Binding| self.fit(binding, op, &operand_types, &result_types);
        let no_fit = || refuse(op, "no `bind` line fits its types and attributes");
        let (binding, statics) = candidates.iter().find_map(|it| Some((it, fit(it)?))).ok_or_else(no_fit)?;
        let environment = Environment::new(statics, &self.flattened(&op.operands()));
        let results = binding.replacement.instantiate(self.context.description, environment, &mut self.code);
        self.define_results(op, &results.map_err(|IllTyped| no_fit())?);
        Ok(())
    }

    fn fit(&self, binding: &Binding, op: Operation, operands: &[Type], results: &[Type]) -> Option<Statics> {
        let description = self.context.description;
        let result_types: SmallVec<[&Expr; 2]> =
            binding.replacement.results.iter().map(|term| term.ty()).collect::<Option<_>>()?;
        if binding.operands.len() != operands.len() || result_types.len() != results.len() {
            return None;
        }
        let typed = || binding.operands.iter().zip(operands).chain(result_types.iter().copied().zip(results));
        let mut statics = Statics::default();
        for (expr, &ty) in typed() {
            if let Expr::Variable(slot) = expr {
                statics.unify(*slot, Datum::Type(ty)).then_some(())?;
            }
        }
        for (name, slot) in &binding.attributes {
            statics.set(*slot, Datum::Int(self.context.bindings.number(op.attribute(name))?));
        }
        let fits = binding.guards.iter().all(|guard| guard.holds(description, &statics))
            && typed().all(|(expr, &ty)| expr.ty(description, &statics) == Some(ty));
        fits.then_some(statics)
    }

    pub fn described_op(&mut self, op: Operation<'d>, id: OpId) -> Result<()> {
        let (operand_types, result_types) = self.plain_types(op)?;
        let immediates = self.context.described.immediates(op, id, &operand_types, &result_types)?;
        let results = self.code.push(id, &self.flattened(&op.operands()), &immediates, &result_types);
        self.define_results(op, &results);
        Ok(())
    }

    /// The types of the operands and of the results, which must each be one value.
    fn plain_types(&self, op: Operation) -> Result<(Types, Types)> {
        let types = |values: &[mlir::Value]| -> Result<Types> {
            values.iter().map(|value| self.context.described.ty(&value.ty()).map_err(|why| refuse(op, why))).collect()
        };
        Ok((types(&op.operands())?, types(&op.results())?))
    }
}
