//! The `private` clause, whose copies an `omp.private` says how to make, and variables that are mapped by copy.

use super::Runners;
use super::clauses::{Clause, Clauses};
use super::recipes::{held_type, is_plain_address};
use crate::Result;
use crate::mlir::{self, Operation, TypeKind};
use crate::stages::import::function::{Importer, Parts};
use crate::stages::import::refuse;

// The regions of `omp.private`.
const INIT: usize = 0;
const COPY: usize = 1;
const DEALLOC: usize = 2;

impl<'d> Importer<'_, 'd> {
    /// Defines the arguments that stand for the private variables.
    pub(super) fn privatize(&mut self, clauses: &Clauses<'d>) -> Result<()> {
        let recipes = self.recipes(clauses.op, "private_syms")?;
        if recipes.is_empty() {
            return Ok(());
        }
        let copies = self.guarded(|importer| {
            let mut copies = Parts::new();
            for (&recipe, &variable) in recipes.iter().zip(clauses.operands(Clause::Private)) {
                copies.extend(importer.allocating(false, |importer| importer.private_copy(recipe, variable))?);
            }
            Ok(copies)
        })?;
        self.define(&clauses.arguments(Clause::Private), &copies);
        if clauses.op.attribute("private_needs_barrier").is_some() && self.omp.place.runners == Runners::Threads {
            self.code.barrier();
        }
        Ok(())
    }

    fn private_copy(&mut self, recipe: Operation<'d>, variable: mlir::Value<'d>) -> Result<Parts> {
        let (original, ty) = (self.parts(variable), variable.ty());
        let mut copy = match ty.kind {
            TypeKind::Pointer(_) => {
                self.new_variable(&self.extent(recipe, &*held_type(recipe, "type")?)?, original.len())
            }
            _ if is_plain_address(&ty) => self.new_variable(&self.extent(recipe, &ty)?, original.len()),
            TypeKind::MemRef(_) if recipe.regions()[INIT].entry().is_none() => {
                return Err(refuse(recipe, format!("only an `init` region can allocate a `{ty}`")));
            }
            _ => original.clone(),
        };
        for region in [INIT, COPY] {
            copy = self.follow(recipe, region, &[&original, &copy])?.unwrap_or(copy);
        }
        match copy.len() == original.len() {
            true => Ok(copy),
            false => Err(refuse(recipe, "what it yields does not fit the variable")),
        }
    }

    pub(super) fn release_privates(&mut self, clauses: &Clauses<'d>) -> Result<()> {
        let copies = self.recipes(clauses.op, "private_syms")?.into_iter().zip(clauses.arguments(Clause::Private));
        for (recipe, copy) in copies.filter(|(recipe, _)| recipe.regions()[DEALLOC].entry().is_some()) {
            self.guarded_effect(|importer| importer.follow(recipe, DEALLOC, &[&importer.parts(copy)]).map(drop))?;
        }
        Ok(())
    }

    /// Of the variable of an `omp.map.info`.
    pub(super) fn mapped_copy(&mut self, map: Operation<'d>) -> Result<Parts> {
        let (original, ty) = (self.parts(map.results()[0]), map.results()[0].ty());
        let contents = match ty.kind {
            TypeKind::Pointer(_) => self.contents(map, &*held_type(map, "var_type")?)?,
            _ if is_plain_address(&ty) && self.extent(map, &ty)?.bytes <= 1024 => self.contents(map, &ty)?,
            _ => return Err(refuse(map, "a memref that is captured by copy is static, and has at most 1024 bytes")),
        };
        let (values, copy) = (self.load_contents(&original, &contents), self.new_variable(&contents, original.len()));
        self.store_contents(&copy, &contents, &values);
        Ok(copy)
    }
}
