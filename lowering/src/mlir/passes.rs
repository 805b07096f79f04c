//! Runs the passes that a user names or writes. The module is verified after each.

use melior::Context;
use melior::ir::Module;
use melior::pass::PassManager;
use melior::utility::register_all_passes;
use mlir_sys::*;

use super::Document;
use super::text::{printed, string_ref};
use crate::Result;

/// A pass that is written in Rust.
pub type Edit<'a> = dyn for<'c> Fn(&'c Context, &mut Module<'c>) -> Result<()> + Send + Sync + 'a;

/// Whether upstream knows `passes`, which are spelled as in `builtin.module(passes)`. An error is upstream's message.
pub fn check_passes(passes: &str) -> Result<(), String> {
    manager(&Context::new_with_threading(false), passes).map(drop)
}

fn manager<'c>(context: &'c Context, passes: &str) -> Result<PassManager<'c>, String> {
    register_all_passes();
    let mut succeeded = false;
    unsafe {
        let raw = mlirPassManagerCreateOnOperation(context.to_raw(), string_ref(b"builtin.module"));
        let manager = PassManager::from_raw(raw);
        let message = printed(|callback, text| {
            let (nested, passes) = (mlirPassManagerGetAsOpPassManager(raw), string_ref(passes.as_bytes()));
            succeeded = mlirOpPassManagerAddPipeline(nested, passes, callback, text).value != 0;
        });
        let first = message.lines().next().unwrap_or("its options are wrong");
        if succeeded { Ok(manager) } else { Err(first.split_once("error: ").map_or(first, |cut| cut.1).to_owned()) }
    }
}

impl Document<'_> {
    pub fn run_named_passes(&mut self, passes: &str) -> Result<()> {
        let manager = manager(self.context, passes).map_err(|why| self.root().error(why))?;
        let succeeded = unsafe { mlirPassManagerRunOnOp(manager.to_raw(), self.root().raw) }.value != 0;
        self.reports.verdict(succeeded, &format!("upstream's `{passes}` failed"))
    }

    pub fn edit(&mut self, edit: &Edit) -> Result<()> {
        // An op of a dialect that is not loaded would be built as an unknown one.
        self.context.load_all_available_dialects();
        edit(self.context, &mut self.module)?;
        self.reports.verdict(unsafe { mlirOperationVerify(self.root().raw) }, "the module does not verify")
    }
}
