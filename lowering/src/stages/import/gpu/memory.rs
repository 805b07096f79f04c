//! Address spaces, the attributions of a `gpu.func`, and the globals that stand for a function's workgroup memory.

use tdgen::model::{AddressSpace, CoreOp, Datum, Type};

use crate::Result;
use crate::ir::{Global, Location, Value, Visibility};
use crate::mlir::{self, Operation, TypeKind};
use crate::stages::import::Context;
use crate::stages::import::function::Importer;

/// Enough for the widest access.
const WORKGROUP_ALIGNMENT: u64 = 16;

impl Context<'_> {
    /// Where a memref of this type lies. A target without kernels has only one space.
    pub fn space(&self, ty: &mlir::Type) -> Result<AddressSpace, String> {
        use AddressSpace::*;
        let (TypeKind::MemRef(mlir::MemRefType { space: Some(space), .. }), Some(_)) = (&ty.kind, self.gpu) else {
            return Ok(Generic);
        };
        let known = match space.as_str() {
            "#gpu.address_space<global>" => Some(Global),
            "#gpu.address_space<workgroup>" => Some(Workgroup),
            "#gpu.address_space<private>" => Some(Private),
            number => number.parse().ok().and_then(AddressSpace::from_repr),
        };
        known.ok_or_else(|| format!("the memory space `{space}` is not supported"))
    }
}

impl<'d> Importer<'_, 'd> {
    /// Gives memory to the arguments of a function's entry that follow its parameters.
    pub fn attributions(&mut self, op: Operation<'d>, attributions: &[mlir::Value<'d>]) -> Result<()> {
        self.part_types(op, attributions)?;
        let shared = op.attribute("workgroup_attributions").and_then(|count| count.integer()).unwrap_or(0);
        for (&memref, at) in attributions.iter().zip(0..) {
            self.name_after(memref);
            self.attribution(op, memref, if at < shared { AddressSpace::Workgroup } else { AddressSpace::Private })?;
        }
        Ok(())
    }

    /// A global of zeros that only this function knows. `Symbols::add_global` makes its name unique.
    pub(super) fn own_global(&self, purpose: &str, space: AddressSpace, element: Type, size: u64) -> Global {
        Global {
            name: format!("{}_{purpose}", self.code.name()).into(),
            visibility: Visibility::Private,
            size,
            alignment: if space == AddressSpace::Workgroup { WORKGROUP_ALIGNMENT } else { element.bytes().into() },
            constant: false,
            space,
            element,
            contents: Some(Vec::new()),
            relocations: Vec::new(),
            linkage: Default::default(),
            location: Location { name: None, ..self.code.location.clone() },
        }
    }

    pub fn workgroup_memory(&mut self, element: Type, bytes: u64, alignment: u64) -> Value {
        let mut global = self.own_global("shared", AddressSpace::Workgroup, element, bytes);
        (global.alignment, global.location) = (global.alignment.max(alignment), self.code.location.clone());
        let name = Datum::Text(self.symbols.add_global(global).name.clone());
        self.code.op(CoreOp::Address, &[], &[name], AddressSpace::Workgroup.pointer())
    }

    /// At least `words` of `i32` in workgroup memory. It is always the same memory, so each use ends in a barrier.
    pub fn exchange_area(&mut self, words: u64) -> Value {
        let name = self.exchange_area.take().unwrap_or_else(|| {
            let global = self.own_global("exchange", AddressSpace::Workgroup, Type::I32, 0);
            self.symbols.add_global(global).name.clone()
        });
        self.symbols.grow_global(&name, 4 * words);
        self.exchange_area = Some(name.clone());
        self.code.op(CoreOp::Address, &[], &[Datum::Text(name)], AddressSpace::Workgroup.pointer())
    }
}
