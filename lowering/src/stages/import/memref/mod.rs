//! The ops of `memref`. A memref is its descriptor, in which each field that the type states is a constant.

mod allocation;
pub mod atomics;
mod copy;
mod stored;
mod views;

use tdgen::model::{AddressSpace, CoreOp, Type};

pub use self::allocation::alignment;
use super::builder::Builder;
use super::function::{Importer, Parts};
use super::types::{Element, fields};
use crate::Result;
use crate::ir::Value;
use crate::mlir::{self, Operation, TypeKind};

#[derive(Clone)]
pub struct Descriptor {
    /// What `free` is given.
    pub allocated: Value,
    pub aligned: Value,
    /// The offset and the strides count elements.
    pub offset: Value,
    pub sizes: Vec<Value>,
    pub strides: Vec<Value>,
}

impl Descriptor {
    /// In the order in which a call passes them.
    pub fn all_parts(&self) -> Parts {
        [&[self.allocated, self.aligned, self.offset], &self.sizes[..], &self.strides].concat().into()
    }

    fn from_all_parts(parts: &[Value]) -> Descriptor {
        let (sizes, strides) = parts[3..].split_at((parts.len() - 3) / 2);
        let (sizes, strides) = (sizes.to_vec(), strides.to_vec());
        Descriptor { allocated: parts[0], aligned: parts[1], offset: parts[2], sizes, strides }
    }

    /// Row-major, with no gaps.
    fn dense(code: &mut Builder, allocated: Value, aligned: Value, sizes: Vec<Value>) -> Descriptor {
        let unit = code.index(1);
        Descriptor { allocated, aligned, offset: code.index(0), strides: nested_strides(code, &sizes, unit), sizes }
    }

    /// One term at a time, with the constant last, so that a loop can hoist the outer ones.
    pub fn address(&self, code: &mut Builder, element: &Element, indices: &[Value]) -> Value {
        let unit = code.index(1);
        let (mut address, mut constant) = (self.aligned, code.index(0));
        for (&index, &stride) in std::iter::once((&self.offset, &unit)).chain(indices.iter().zip(&self.strides)) {
            let stride = code.scale(stride, element.bytes);
            let bytes = code.mul(index, stride);
            match code.known(bytes) {
                Some(_) => constant = code.add(constant, bytes),
                None => address = code.offset(address, bytes),
            }
        }
        code.offset(address, constant)
    }
}

/// The strides of dimensions that lie inside each other, when the last has the stride `innermost`.
fn nested_strides(code: &mut Builder, sizes: &[Value], innermost: Value) -> Vec<Value> {
    let mut strides = vec![innermost; sizes.len()];
    for axis in (1..sizes.len()).rev() {
        strides[axis - 1] = code.mul(strides[axis], sizes[axis]);
    }
    strides
}

fn product(code: &mut Builder, factors: &[Value]) -> Value {
    let one = code.index(1);
    factors.iter().fold(one, |product, &factor| code.mul(product, factor))
}

/// What the type of a ranked memref states of its offset, sizes and strides.
fn stated_fields(memref: mlir::Value) -> Vec<Option<i64>> {
    match &memref.ty().kind {
        TypeKind::MemRef(memref) => memref.layout.iter().flat_map(|layout| fields(memref, layout)).collect(),
        _ => Vec::new(),
    }
}

fn rank(memref: mlir::Value) -> usize {
    stated_fields(memref).len() / 2
}

fn is_unranked(memref: mlir::Value) -> bool {
    matches!(memref.ty().kind, TypeKind::UnrankedMemRef { .. })
}

impl<'d> Importer<'_, 'd> {
    pub fn memref_op(&mut self, op: Operation<'d>) -> Result<()> {
        let operands = op.operands();
        match op.name() {
            "memref.load" | "memref.store" if atomics::is_marked_atomic(op) => self.atomic(op)?,
            "memref.load" => {
                let (address, element) = self.element_address(op, &operands)?;
                if element.ty.is_pointer() {
                    self.load_memref(address, op.results()[0]);
                } else {
                    let value = self.code.load_element(address, &element);
                    self.define_results(op, &[value]);
                }
            }
            "memref.store" => {
                let (address, element) = self.element_address(op, &operands[1..])?;
                if element.ty.is_pointer() {
                    self.store_memref(address, operands[0]);
                } else {
                    self.code.store_element(address, &element, self.value(operands[0]));
                }
            }
            "memref.get_global" => {
                let address = self.symbol_address(op, "name")?;
                self.define_results(op, &[address; 2]);
            }
            "memref.alloc" | "memref.alloca" => self.allocate(op)?,
            "memref.realloc" => self.reallocate(op)?,
            "memref.dealloc" if self.context.space(&operands[0].ty()) == Ok(AddressSpace::Workgroup) => {}
            "memref.dealloc" => {
                let [allocated, _] = self.pointers(operands[0]);
                self.call_library(op, "free", &[allocated], &[])?;
            }
            "memref.alloca_scope" => self.alloca_scope(op)?,
            "memref.copy" => self.copy(op)?,
            "memref.dma_start" => self.dma_start(op)?,
            "memref.atomic_rmw" | "memref.generic_atomic_rmw" => self.atomic(op)?,
            // A transfer is complete once it has started.
            "memref.prefetch" | "memref.dma_wait" => {}
            "memref.assume_alignment" | "memref.distinct_objects" | "memref.memory_space_cast" => {
                let parts = self.flattened(&operands).into_iter().zip(self.part_types(op, &op.results())?);
                let parts: Parts = parts.map(|(part, ty)| self.code.cast_pointer(part, ty)).collect();
                self.define_results(op, &parts);
            }
            "memref.dim" | "memref.rank" | "memref.extract_aligned_pointer_as_index" => {
                let answer = self.query(op, operands[0]);
                self.define_results(op, &[answer]);
            }
            "memref.extract_strided_metadata" => {
                let parts = self.descriptor(operands[0]).all_parts();
                self.define_results(op, &parts);
            }
            _ => self.view_op(op)?,
        }
        Ok(())
    }

    fn query(&mut self, op: Operation<'d>, memref: mlir::Value<'d>) -> Value {
        match (op.name(), is_unranked(memref)) {
            ("memref.rank", true) => self.parts(memref)[0],
            ("memref.rank", false) => self.code.index(rank(memref) as u64),
            ("memref.dim", true) => self.unranked_size(memref, self.value(op.operands()[1])),
            ("memref.dim", false) => {
                let axis = self.value(op.operands()[1]);
                let mut size = self.code.index(0);
                for (candidate, at) in self.descriptor(memref).sizes.into_iter().zip(0u32..) {
                    let at = self.code.index(at);
                    let is_asked = self.code.compare(CoreOp::Eq, axis, at);
                    size = self.code.select(is_asked, candidate, size);
                }
                size
            }
            _ => {
                let [_, aligned] = self.pointers(memref);
                self.code.bitcast(aligned, Type::I64)
            }
        }
    }

    /// Of a ranked memref.
    pub fn descriptor(&mut self, memref: mlir::Value<'d>) -> Descriptor {
        let parts = self.parts(memref);
        let mut dynamic = parts[2..].iter().copied();
        let fields = stated_fields(memref).into_iter();
        let fields = fields.filter_map(|field| field.map(|number| self.code.index(number)).or_else(|| dynamic.next()));
        Descriptor::from_all_parts(&parts[..2].iter().copied().chain(fields).collect::<Parts>())
    }

    /// Defines a ranked memref from its whole descriptor.
    pub fn define_from_all_parts(&mut self, memref: mlir::Value<'d>, parts: &[Value]) {
        let dynamic = parts[2..].iter().zip(stated_fields(memref)).filter(|(_, stated)| stated.is_none());
        let kept: Parts = parts[..2].iter().chain(dynamic.map(|(part, _)| part)).copied().collect();
        self.define(&[memref], &kept);
    }

    pub fn element_of(&self, op: Operation, memref: mlir::Value) -> Result<Element> {
        let element = match &memref.ty().kind {
            TypeKind::MemRef(memref) => self.context.element(&memref.element),
            TypeKind::UnrankedMemRef { element } => self.context.element(element),
            _ => Err(format!("`{}` is not a memref", memref.ty())),
        };
        element.map_err(|reason| super::refuse(op, reason))
    }

    /// `place` is a ranked memref followed by its indices, and then by anything.
    pub fn element_address(&mut self, op: Operation, place: &[mlir::Value<'d>]) -> Result<(Value, Element)> {
        let (element, descriptor) = (self.element_of(op, place[0])?, self.descriptor(place[0]));
        let indices = self.flattened(&place[1..=descriptor.sizes.len()]);
        Ok((descriptor.address(&mut self.code, &element, &indices), element))
    }
}
