//! What must be known of a function's ops before they are read: where work items meet, and what teams can disturb.

use crate::mlir::{Operation, Value};

/// The first `omp.teams` of a kernel, if nothing but sequential code leads to it.
#[derive(Clone, Copy)]
pub struct League<'d> {
    pub op: Operation<'d>,
    /// Whether neither it nor the code before it writes what another team could read. Each workgroup may then run
    /// that code for itself.
    pub is_quiet: bool,
    /// Whether nothing follows it.
    pub is_last: bool,
}

/// Whether the document of `op` may hold any op of `omp`. It costs no walk.
pub fn is_loaded(op: Operation) -> bool {
    op.may_meet("omp.parallel")
}

pub fn holds<'d>(function: Operation<'d>, wanted: impl Fn(Operation<'d>) -> bool) -> bool {
    let mut found = false;
    function.walk(&mut |op| found |= wanted(op));
    found
}

pub fn uses_openmp(function: Operation) -> bool {
    is_loaded(function) && holds(function, |op| op.dialect() == "omp")
}

pub fn is_recipe(op: Operation) -> bool {
    matches!(op.name(), "omp.private" | "omp.declare_reduction")
}

/// Whether sequential code needs the other work items for `op`.
pub fn forks(op: Operation) -> bool {
    matches!(op.name(), "omp.parallel" | "omp.teams") || op.children().any(forks)
}

/// Whether the threads of the parallel region around `op` meet in it.
pub fn meets(op: Operation) -> bool {
    match op.name() {
        "omp.wsloop" | "omp.single" | "omp.barrier" => true,
        "omp.parallel" => false,
        _ => op.children().any(meets),
    }
}

pub fn league(function: Operation) -> Option<League> {
    let (mut holder, mut is_quiet, mut is_last) = (function, true, true);
    loop {
        let mut ops = holder.regions()[0].entry()?.operations();
        let op = ops.find(|&op| {
            let is_found = forks(op);
            is_quiet &= is_found || writes_only_own(op, function);
            is_found
        })?;
        is_last &= ops.next().is_some_and(|next| matches!(next.name(), "omp.terminator" | "func.return"));
        match op.name() {
            "omp.teams" => {
                let is_quiet = is_quiet && op.children().all(|inner| writes_only_own(inner, op));
                return Some(League { op, is_quiet, is_last });
            }
            "omp.target" if holder == function => holder = op,
            _ => return None,
        }
    }
}

/// Whether `op` writes only stack memory and private copies that `owner` has made. An unknown op may write anything.
fn writes_only_own<'d>(op: Operation<'d>, owner: Operation<'d>) -> bool {
    let (name, operands) = (op.name(), op.operands());
    let is_volatile = op.attribute("volatile_").or(op.attribute("rappel.volatile")).is_some();
    let is_harmless = match (op.dialect(), name) {
        (_, "llvm.store" | "memref.store" | "vector.store") => is_own(operands[1], owner),
        ("omp", "omp.parallel" | "omp.wsloop" | "omp.simd") => {
            super::clauses::reduced(op).into_iter().all(|variable| is_own(variable, owner))
        }
        ("omp", _) => !name.starts_with("omp.atomic"),
        ("arith" | "math" | "index" | "ub" | "scf" | "cf", _) => true,
        (_, "llvm.br" | "llvm.cond_br" | "llvm.switch") => true,
        ("llvm" | "memref" | "vector", _) => {
            let may_write = ["call", "invoke", "atomic", "cmpxchg", "asm"].iter().any(|word| name.contains(word));
            !op.results().is_empty() && !may_write
        }
        _ => false,
    };
    is_harmless && !is_volatile && op.children().all(|inner| writes_only_own(inner, owner))
}

fn is_own<'d>(mut address: Value<'d>, owner: Operation<'d>) -> bool {
    let is_view = |op: &Operation| matches!(op.name(), "llvm.getelementptr" | "llvm.addrspacecast" | "memref.subview");
    while let Some(view) = address.definition().filter(is_view) {
        address = view.operands()[0];
    }
    let maker = match address.definition() {
        Some(op) => Some(op).filter(|op| matches!(op.name(), "llvm.alloca" | "memref.alloca")),
        None => address.entered().filter(|op| op.dialect() == "omp" && op.name() != "omp.target"),
    };
    std::iter::successors(maker, |op| op.parent()).any(|op| op == owner)
}

/// The argument of the region of an `omp.atomic.update`.
pub fn updated_value(op: Operation) -> Option<Value> {
    op.regions().first()?.entry()?.arguments().first().copied()
}

/// Whether it changes 64 bits of its own stack memory atomically.
pub fn has_wide_atomics<'d>(function: Operation<'d>) -> bool {
    holds(function, |op| {
        let value = match op.name() {
            "omp.atomic.update" => updated_value(op),
            "omp.atomic.write" | "llvm.atomicrmw" | "llvm.cmpxchg" => Some(op.operands()[1]),
            _ => None,
        };
        let is_wide = |value: Value| ["i64", "f64", "index"].contains(&&*value.ty().to_string());
        value.is_some_and(is_wide) && is_own(op.operands()[0], function)
    })
}
