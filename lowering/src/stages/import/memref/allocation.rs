//! Memory on the heap and on the stack. What is allocated here is already aligned, so its two pointers are equal, and
//! a memref that was passed as one pointer can still be freed.

use rustc_hash::FxHashSet;
use tdgen::model::{AddressSpace, CoreOp, Type};

use super::{Descriptor, product, stated_fields};
use crate::Result;
use crate::ir::Value;
use crate::mlir::{self, Operation, TypeKind};
use crate::stages::import::builder::{MAX_ALIGNMENT, MAX_SLOT_BYTES};
use crate::stages::import::function::Importer;
use crate::stages::import::refuse;
use crate::stages::import::types::{Element, stored};

const MALLOC_ALIGNMENT: u64 = 16;
/// Stack memory with more views than this is taken to outlive its iteration.
const MAX_VIEWS: usize = 1000;

/// What `op` asks for, and at least what its elements would have in C.
pub fn alignment(op: Operation, element: &Element) -> Result<u64> {
    let asked = op.attribute("alignment").and_then(|alignment| alignment.integer()).unwrap_or(1).max(1);
    match u64::try_from(asked) {
        Ok(asked @ ..=MAX_ALIGNMENT) if asked.is_power_of_two() => {
            Ok(asked.max(element.row_bytes.min(MALLOC_ALIGNMENT)))
        }
        _ => Err(refuse(op, format!("an alignment is a power of two up to {MAX_ALIGNMENT}"))),
    }
}

impl<'d> Importer<'_, 'd> {
    pub(super) fn allocate(&mut self, op: Operation<'d>) -> Result<()> {
        let (result, groups) = (op.results()[0], op.operand_groups());
        let space = match self.context.space(&result.ty()) {
            Ok(AddressSpace::Workgroup) => AddressSpace::Workgroup,
            _ if op.name() == "memref.alloca" => AddressSpace::Private,
            _ => AddressSpace::Global,
        };
        self.allocate_in(space, op, result, [&groups[0], &groups[1]])
    }

    pub fn attribution(&mut self, function: Operation<'d>, memref: mlir::Value<'d>, space: AddressSpace) -> Result<()> {
        if stated_fields(memref).contains(&None) {
            return Err(refuse(function, "an attribution needs a static shape and layout"));
        }
        self.allocate_in(space, function, memref, [&[], &[]])
    }

    /// Private memory is the stack, and global memory the heap.
    fn allocate_in(
        &mut self,
        space: AddressSpace,
        op: Operation<'d>,
        result: mlir::Value<'d>,
        [sizes, symbols]: [&[mlir::Value<'d>]; 2],
    ) -> Result<()> {
        let element = self.element_of(op, result)?;
        let sizes = self.sizes(result, sizes);
        let null = self.code.constant(Type::PTR, false.into());
        let mut descriptor = Descriptor::dense(&mut self.code, null, null, sizes);
        let count = self.apply_layout(result, symbols, &mut descriptor);
        let (bytes, alignment) = (self.code.scale(count, element.bytes), alignment(op, &element)?);
        let memory = match (space, self.code.known(bytes)) {
            (AddressSpace::Workgroup, Some(bytes @ 0..=MAX_SLOT_BYTES)) => {
                self.workgroup_memory(stored(element.ty).lane(), bytes as u64, alignment)
            }
            (AddressSpace::Workgroup, _) => {
                return Err(refuse(op, format!("workgroup memory needs a static size up to {MAX_SLOT_BYTES} bytes")));
            }
            (AddressSpace::Private, Some(0..=MAX_SLOT_BYTES) | None) => self.stack_memory(result, bytes, alignment),
            (AddressSpace::Private, _) => {
                return Err(refuse(op, format!("the stack holds at most {MAX_SLOT_BYTES} bytes in one piece")));
            }
            _ => self.heap_memory(op, bytes, alignment)?,
        };
        let pointer = self.part_types(op, &[result])?[0];
        if self.context.gpu.is_some() && pointer != Type::PTR && pointer != space.pointer() {
            return Err(refuse(op, format!("it makes {space} memory, and `{}` lies elsewhere", result.ty())));
        }
        let memory = self.code.cast_pointer(memory, pointer);
        (descriptor.allocated, descriptor.aligned) = (memory, memory);
        self.define_from_all_parts(result, &descriptor.all_parts());
        Ok(())
    }

    /// Gives a dense `descriptor` the layout of `memref`, and counts the elements up to its last.
    fn apply_layout(&mut self, memref: mlir::Value, symbols: &[mlir::Value<'d>], descriptor: &mut Descriptor) -> Value {
        let ty = memref.ty();
        let TypeKind::MemRef(mlir::MemRefType {
            layout: Some(layout @ mlir::MemRefLayout { is_identity: false, .. }),
            ..
        }) = &ty.kind
        else {
            return product(&mut self.code, &descriptor.sizes);
        };
        let mut symbols = self.flattened(symbols).into_iter();
        let fields = std::iter::once(&mut descriptor.offset).chain(&mut descriptor.strides);
        for (field, stated) in fields.zip(std::iter::once(&layout.offset).chain(&layout.strides)) {
            *field = stated.map(|number| self.code.index(number)).or_else(|| symbols.next()).unwrap_or(*field);
        }
        let (zero, one) = (self.code.index(0), self.code.index(1));
        let mut count = self.code.add(descriptor.offset, one);
        for (&size, &stride) in descriptor.sizes.iter().zip(&descriptor.strides) {
            let last = self.code.binary(CoreOp::Sub, size, one);
            let reach = self.code.mul(last, stride);
            let reach = self.code.binary(CoreOp::Smax, reach, zero);
            count = self.code.add(count, reach);
        }
        count
    }

    pub(super) fn heap_memory(&mut self, op: Operation, bytes: Value, alignment: u64) -> Result<Value> {
        if alignment <= MALLOC_ALIGNMENT {
            return Ok(self.call_library(op, "malloc", &[bytes], &[Type::PTR])?[0]);
        }
        let [alignment, slack, whole] = [i128::from(alignment), i128::from(alignment) - 1, -i128::from(alignment)]
            .map(|number| self.code.index(number));
        let bytes = self.code.add(bytes, slack);
        let bytes = self.code.binary(CoreOp::And, bytes, whole);
        Ok(self.call_library(op, "aligned_alloc", &[alignment, bytes], &[Type::PTR])?[0])
    }

    /// Memory for `owner` that lasts until the function returns.
    pub(super) fn stack_memory(&mut self, owner: mlir::Value, bytes: Value, alignment: u64) -> Value {
        match self.code.known(bytes) {
            Some(bytes) if !(self.repeats && may_outlive_iteration(owner)) => self.code.slot(bytes as u64, alignment),
            _ => self.code.alloca(bytes, alignment),
        }
    }

    pub(super) fn reallocate(&mut self, op: Operation<'d>) -> Result<()> {
        let (operands, result) = (op.operands(), op.results()[0]);
        let (old, element) = (self.descriptor(operands[0]), self.element_of(op, result)?);
        let sizes = self.sizes(result, &operands[1..]);
        let bytes = self.code.scale(sizes[0], element.bytes);
        let memory = self.heap_memory(op, bytes, alignment(op, &element)?)?;
        let kept = self.code.binary(CoreOp::Smin, sizes[0], old.sizes[0]);
        let kept = self.code.scale(kept, element.bytes);
        self.copy_bytes(op, old.aligned, memory, kept)?;
        self.call_library(op, "free", &[old.allocated], &[])?;
        let new = Descriptor::dense(&mut self.code, memory, memory, sizes);
        self.define_from_all_parts(result, &new.all_parts());
        Ok(())
    }

    pub(super) fn alloca_scope(&mut self, op: Operation<'d>) -> Result<()> {
        let (saved, allocas) =
            (self.code.op(CoreOp::StackSave, &[], &[], self.code.stack_pointer()), self.code.allocas);
        let results = self.inline_region(op)?;
        if self.code.allocas > allocas {
            self.code.effect(CoreOp::StackRestore, &[saved]);
        }
        self.define_results(op, &results);
        Ok(())
    }
}

/// Whether a view of `memref` could still be in use when its definition runs again.
fn may_outlive_iteration(memref: mlir::Value) -> bool {
    let (mut pending, mut seen) = (vec![memref], FxHashSet::from_iter([memref]));
    while let Some(view) = pending.pop() {
        for user in view.users() {
            let giver = match (user.name(), user.parent()) {
                ("scf.yield", Some(parent)) if !matches!(parent.name(), "scf.for" | "scf.while") => parent,
                ("scf.yield" | "scf.condition" | "scf.reduce" | "cf.br" | "cf.cond_br" | "cf.switch", _) => {
                    return true;
                }
                ("memref.extract_aligned_pointer_as_index" | "memref.alloca_scope.return", _) => return true,
                ("memref.store", _) if user.operands()[0] == view => return true,
                _ => user,
            };
            let is_view = |result: &mlir::Value| {
                matches!(result.ty().kind, TypeKind::MemRef(_) | TypeKind::UnrankedMemRef { .. })
            };
            pending.extend(giver.results().into_iter().filter(|result| is_view(result) && seen.insert(*result)));
        }
        if seen.len() > MAX_VIEWS {
            return true;
        }
    }
    false
}
