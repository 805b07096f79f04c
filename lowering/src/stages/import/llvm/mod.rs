//! The `llvm` dialect, which is also what LLVM IR has become at the border.
//!
//! A struct or an array is its scalars and vectors, in order. An `fp128` is its bits, and a vector of pointers is one of
//! integers. Arithmetic and most intrinsics come from `bind` lines; the ops that need more are in the files here.

mod assembly;
mod atomics;
mod bulk;
mod calls;
mod constants;
mod convention;
mod globals;
mod intrinsics;
mod layout;
mod memory;
mod quad;
pub mod symbols;
mod values;
mod variadic;

pub use self::globals::import_symbol;
pub use self::layout::DataLayout;
pub use self::memory::alignment_at;
pub use self::variadic::SavedArguments;
use super::function::{Importer, Parts};
use super::refuse;
use crate::Result;
use crate::mlir::Operation;

pub const NO_EXCEPTIONS: &str = "exceptions are not supported";

impl<'d> Importer<'_, 'd> {
    pub fn llvm_op(&mut self, op: Operation<'d>) -> Result<()> {
        let results = self.llvm_results(op)?;
        self.define_results(op, &results);
        Ok(())
    }

    fn llvm_results(&mut self, op: Operation<'d>) -> Result<Parts> {
        let one = |value| Parts::from_elem(value, 1);
        Ok(match op.name().trim_start_matches("llvm.") {
            "mlir.constant" | "mlir.zero" | "mlir.undef" | "mlir.poison" => self.llvm_constant(op)?,
            "mlir.addressof" => one(self.symbol_address(op, "global_name")?),
            "dso_local_equivalent" => one(self.symbol_address(op, "function_name")?),
            "blockaddress" => one(self.block_address(op)?),
            "blocktag" => Parts::new(),
            "alloca" => one(self.llvm_alloca(op)?),
            "getelementptr" => one(self.element_pointer(op)?),
            "load" | "store" if atomics::is_atomic(op) => self.llvm_atomic(op)?,
            "load" | "store" => self.llvm_access(op)?,
            "atomicrmw" | "cmpxchg" | "fence" => self.llvm_atomic(op)?,
            "extractvalue" | "insertvalue" => self.member(op)?,
            "extractelement" | "insertelement" => one(self.lane(op)?),
            "shufflevector" => one(self.shuffle_vector(op)),
            "ptrtoint" | "inttoptr" | "addrspacecast" | "bitcast" => one(self.llvm_cast(op)?),
            "select" | "freeze" => self.part_by_part(op),
            "call" => self.llvm_call(op)?,
            "inline_asm" => self.inline_assembly(op)?,
            "landingpad" => return Err(refuse(op, NO_EXCEPTIONS)),
            name if name == "call_intrinsic" || name.starts_with("intr.") => self.intrinsic(op)?,
            name if quad::is_involved(op) => one(self.quad_op(op, name)?),
            _ => {
                let candidates = self.context.bindings.of(op.name()).ok_or_else(|| self.unknown(op))?;
                self.bound(op, candidates, false)?.ok_or_else(|| refuse(op, "no `bind` line fits its types"))?
            }
        })
    }
}

fn number(op: Operation, attribute: &str) -> Option<i128> {
    op.attribute(attribute)?.integer()
}
