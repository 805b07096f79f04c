//! Turns any control flow into nested ifs and loops, for a target that says `let structured = true`.
//!
//! Needs legal ops. Adds only `const`, `poison` and `xor` at `i1`, `const` and `ult` at `i32`, and a `select` where it
//! is legal. `regions.rs` states the shapes that it leaves, and `uniformity.rs` which values the lanes of a wave share.
//!
//! In order: `tidy`, `irreducible`, the rotation of loops, `tidy` again, and `nest`, which does the main work.

mod irreducible;
mod nest;
mod pending;
mod regions;
mod scopes;
mod speculate;
mod tidy;
mod uniformity;

pub(crate) use regions::check;
pub use regions::{If, Loop, Region, Regions};
use tdgen::Description;
use tdgen::selection::Coverage;
pub use uniformity::Uniformity;

use crate::Result;
use crate::ir::{Function, Module};
use crate::pipeline::each_function;

pub(crate) fn is_wanted(description: &Description) -> bool {
    description.target().is_some_and(|target| target.structured)
}

pub(crate) fn run(coverage: &Coverage, module: &mut Module) -> Result<()> {
    let description = coverage.selector.description;
    if !is_wanted(description) {
        return Ok(());
    }
    each_function(module, |function| {
        restructure(description, coverage, function);
        Ok(())
    })
}

/// For an earlier stage that asks what is uniform.
pub(crate) fn nested_copy(description: &Description, function: &Function) -> Function {
    let mut copy = function.clone();
    restructure(description, &Coverage::new(description), &mut copy);
    copy
}

fn restructure(description: &Description, coverage: &Coverage, function: &mut Function) {
    tidy::run(description, function);
    irreducible::give_cycles_one_entry(description, function);
    crate::stages::simplify::rotate_loops(description, function);
    tidy::run(description, function);
    *function = nest::run(coverage, function);
    function.sort_blocks();
    function.remove_unused(description);
}
