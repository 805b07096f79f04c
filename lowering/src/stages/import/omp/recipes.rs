//! What `omp.private` and `omp.declare_reduction` have in common: regions that are written out where they are used,
//! and variables, which are pointers or memrefs.

use tdgen::model::Type;

use super::Place;
use crate::Result;
use crate::ir::Value;
use crate::mlir::{self, Operation, Region, TypeKind};
use crate::stages::import::function::{Importer, Parts};
use crate::stages::import::llvm::alignment_at;
use crate::stages::import::refuse;
use crate::stages::import::types::buffer_shape;

const MAX_BYTES: u64 = 0x7fff_ffff;

/// The memory of a variable.
#[derive(Clone, Default)]
pub(super) struct Contents {
    pub bytes: u64,
    alignment: u64,
    /// The offset and the type of each scalar or vector. Empty unless it was asked for.
    pub leaves: Vec<(u64, Type)>,
}

pub(super) fn held_type(op: Operation, attribute: &str) -> Result<std::rc::Rc<mlir::Type>> {
    op.attribute(attribute).and_then(|ty| ty.held_type()).ok_or_else(|| refuse(op, format!("it has no `{attribute}`")))
}

/// Whether a value of this type is nothing but an address.
pub(super) fn is_plain_address(ty: &mlir::Type) -> bool {
    match &ty.kind {
        TypeKind::MemRef(memref) => buffer_shape(memref).is_some(),
        kind => matches!(kind, TypeKind::Pointer(_)),
    }
}

pub(super) fn yields(region: Region) -> impl Iterator<Item = Operation> {
    region.blocks().filter_map(|block| block.operations().last()).filter(|op| op.name() == "omp.yield")
}

impl<'d> Importer<'_, 'd> {
    /// Those that the attribute of `op` names.
    pub(super) fn recipes(&self, op: Operation<'d>, attribute: &str) -> Result<Vec<Operation<'d>>> {
        let names = op.attribute(attribute).and_then(|names| names.array()).unwrap_or_default();
        let found: Option<_> = names.iter().map(|name| self.symbols.recipes.get(name.text()?).copied()).collect();
        found.ok_or_else(|| refuse(op, format!("`{attribute}` names what this module does not declare")))
    }

    /// Gives what the region yields, or `None` if it is empty. It takes as many of `arguments` as it has.
    pub(super) fn follow(
        &mut self,
        recipe: Operation<'d>,
        region: usize,
        arguments: &[&[Value]],
    ) -> Result<Option<Parts>> {
        let region = recipe.regions()[region];
        let Some(entry) = region.entry() else { return Ok(None) };
        for (argument, parts) in entry.arguments().into_iter().zip(arguments) {
            if self.part_types(recipe, &[argument])?.len() != parts.len() {
                return Err(refuse(recipe, "the arguments of its region do not fit the variable"));
            }
            self.define(&[argument], parts);
        }
        let (location, repeats) = (self.code.location.clone(), std::mem::replace(&mut self.repeats, false));
        let given = self.at(Place { is_recipe: true, ..self.omp.place }, |importer| match yields(region).next() {
            Some(_) if region.blocks().count() == 1 => {
                let last = importer.block_body(entry)?;
                Ok(importer.flattened(&last.operands()))
            }
            Some(last) => {
                let exit = importer.code.new_block(&importer.part_types(last, &last.operands())?);
                importer.region(region, Some(exit))?;
                Ok(importer.code.enter(exit))
            }
            None => Err(refuse(recipe, "one of its regions never ends")),
        })?;
        (self.code.location, self.repeats) = (location, repeats);
        Ok(Some(given))
    }

    /// Runs `work`, which makes a private copy. On a GPU, what it allocates at a run-time size goes to the workspace,
    /// and with `is_public` so does all the rest.
    pub(super) fn allocating(
        &mut self,
        is_public: bool,
        work: impl FnOnce(&mut Self) -> Result<Parts>,
    ) -> Result<Parts> {
        let (first, repeats) = (self.code.go_on(), std::mem::replace(&mut self.repeats, false));
        let copy = work(self)?;
        if self.omp.workspace.is_some() {
            self.relocate(first, self.omp.place.area, false, |_| is_public);
        }
        self.repeats = repeats;
        Ok(copy)
    }

    /// Of a value of type `ty`, or of the elements of a static memref.
    pub(super) fn extent(&self, op: Operation, ty: &mlir::Type) -> Result<Contents> {
        let (bytes, alignment) = match &ty.kind {
            TypeKind::MemRef(memref) if let Some(shape) = buffer_shape(memref) => {
                let element = self.context.element(&memref.element).map_err(|why| refuse(op, why))?;
                (shape.into_iter().fold(element.bytes, u64::saturating_mul), element.row_bytes)
            }
            _ => self
                .context
                .layout
                .shape(ty)
                .map(|shape| (shape.size, shape.alignment))
                .map_err(|why| refuse(op, why))?,
        };
        match bytes {
            ..=MAX_BYTES => Ok(Contents { bytes, alignment: alignment.min(16), leaves: Vec::new() }),
            _ => Err(refuse(op, format!("a private copy has at most {MAX_BYTES} bytes"))),
        }
    }

    /// The same, with the leaves.
    pub(super) fn contents(&self, op: Operation, ty: &mlir::Type) -> Result<Contents> {
        let extent = self.extent(op, ty)?;
        let (element, step) = match &ty.kind {
            TypeKind::MemRef(memref) => (&*memref.element, self.extent(op, &memref.element)?.bytes),
            _ => (ty, extent.bytes),
        };
        let each = self.context.leaves(element).map_err(|why| refuse(op, why))?;
        let starts = (0..extent.bytes).step_by(step.max(1) as usize);
        let leaves = starts.flat_map(|start| each.iter().map(move |leaf| (start + leaf.offset, leaf.ty))).collect();
        Ok(Contents { leaves, ..extent })
    }

    /// A variable on the stack, in so many parts as stand for one of its type.
    pub(super) fn new_variable(&mut self, contents: &Contents, parts: usize) -> Parts {
        let slot = self.code.slot(contents.bytes, contents.alignment);
        Parts::from_elem(self.code.cast_pointer(slot, Type::PTR), parts)
    }

    /// Needs a variable that is a plain address.
    pub(super) fn load_contents(&mut self, variable: &[Value], contents: &Contents) -> Parts {
        let load = |&(offset, ty): &(u64, Type)| {
            let address = self.code.at(variable[variable.len() - 1], offset);
            self.code.load_exactly(address, ty, alignment_at(contents.alignment, offset))
        };
        contents.leaves.iter().map(load).collect()
    }

    pub(super) fn store_contents(&mut self, variable: &[Value], contents: &Contents, values: &[Value]) {
        for (&(offset, _), &value) in contents.leaves.iter().zip(values) {
            let address = self.code.at(variable[variable.len() - 1], offset);
            self.code.store_exactly(address, value, alignment_at(contents.alignment, offset));
        }
    }
}
