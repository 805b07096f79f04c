//! Writes out each call whose callee takes part in the constructs around the call.
//!
//! There is no runtime to ask which team and thread a function runs in, so only its place in the code can tell.

use rustc_hash::{FxHashMap, FxHashSet};

use super::QUERIES;
use super::survey::holds;
use crate::Result;
use crate::mlir::{Document, Operation};
use crate::stages::import::gpu::module::is_kernel;
use crate::stages::import::refuse;
use crate::stages::import::symbols::{is_defined, key};

const MAX_DEPTH: u32 = 32;
/// For one function.
const MAX_CALLS: usize = 1000;

fn calls(op: Operation) -> Vec<Operation> {
    let mut found = Vec::new();
    op.walk(&mut |op| found.extend(matches!(op.name(), "func.call" | "llvm.call").then_some(op)));
    found
}

fn depends_on_place(op: Operation) -> bool {
    let callee = op.attribute("callee").and_then(|callee| callee.text());
    matches!(op.name(), "omp.teams" | "omp.distribute" | "omp.parallel" | "omp.wsloop" | "omp.single" | "omp.barrier")
        || callee.is_some_and(|callee| QUERIES.contains(&callee))
}

/// Without kernels there is one thread, so only the teams matter.
pub fn inline(document: &Document, has_kernels: bool) -> Result<()> {
    let mut functions = document.root().symbols();
    functions.retain(|&op| op.is_function() && is_defined(op));
    let named: FxHashMap<_, _> = functions.iter().filter_map(|&op| Some((key(op, "sym_name")?, op))).collect();
    let callee = |call| named.get(&key(call, "callee")?).copied();
    let mut callers = FxHashMap::<Operation, Vec<Operation>>::default();
    for &caller in &functions {
        calls(caller).into_iter().filter_map(callee).for_each(|called| callers.entry(called).or_default().push(caller));
    }
    let mut pending: Vec<Operation> = functions.iter().copied().filter(|&it| holds(it, depends_on_place)).collect();
    let mut orphans = FxHashSet::default();
    while let Some(function) = pending.pop() {
        pending.extend(orphans.insert(function).then(|| callers.remove(&function)).flatten().unwrap_or_default());
    }

    let is_root = |op: Operation| match has_kernels {
        true => op.name() == "func.func" && is_kernel(op),
        false => holds(op, |op| op.name() == "omp.teams"),
    };
    for root in functions.into_iter().filter(|&op| is_root(op)) {
        let (mut pending, mut count) = (vec![(root, 0)], 0);
        while let Some((holder, depth)) = pending.pop() {
            for (call, called) in calls(holder).into_iter().filter_map(|call| Some((call, callee(call)?))) {
                if !orphans.contains(&called) {
                    continue;
                }
                count += 1;
                check(call, called, if called == root { MAX_DEPTH } else { depth }, count)?;
                pending.push((call.replace_by_body(called), depth + 1));
            }
        }
    }
    Ok(())
}

fn check(call: Operation, called: Operation, depth: u32, count: usize) -> Result<()> {
    let attributes = called.attribute("arg_attrs").and_then(|all| all.array()).unwrap_or_default();
    let parameters = called.regions()[0].entry().map_or(0, |entry| entry.arguments().len());
    let reason = match () {
        () if depth == MAX_DEPTH || count > MAX_CALLS => {
            format!("such calls nest at most {MAX_DEPTH} deep, and a function has at most {MAX_CALLS}")
        }
        () if attributes.iter().any(|it| it.entry("llvm.byval").is_some()) || parameters != call.operands().len() => {
            "it has `byval` or variadic arguments".into()
        }
        () => return Ok(()),
    };
    Err(refuse(call, format!("its callee takes part in OpenMP's constructs, so it is inlined, but {reason}")))
}
