//! Finds the kernels of a module, and the functions and globals that they need. The rest is host code.

use rustc_hash::{FxHashMap, FxHashSet};
use tdgen::Description;
use tdgen::model::Gpu;

use crate::Result;
use crate::ir::{Kernel, Visibility};
use crate::mlir::{Document, Operation};
use crate::stages::import::symbols::{Recipes, is_defined, key, visibility};
use crate::stages::import::{llvm, refuse};

pub const NO_KERNELS: &str = "the target runs no kernels";

/// Turns each `gpu.launch` into a kernel of its own.
pub fn outline(description: &Description, document: &mut Document) -> Result<()> {
    let mut launches = false;
    if description.target().is_none() || description.gpu().is_some() {
        document.root().walk(&mut |op| launches |= op.name() == "gpu.launch");
    }
    if launches { document.run_passes("gpu-launch-sink-index-computations,gpu-kernel-outlining") } else { Ok(()) }
}

/// What the module is imported for. Without a target, kernels are imported for any GPU.
pub fn device(description: &Description, symbols: &[Operation]) -> Option<Gpu> {
    let any = Gpu { wave_size: None, shuffles: true, calls: true, runner: None };
    let is_open = || description.target().is_none() && symbols.iter().any(|&op| is_kernel(op));
    description.gpu().or_else(|| is_open().then_some(any))
}

pub fn is_kernel(op: Operation) -> bool {
    let is_marked = op.attribute("gpu.kernel").is_some() || llvm::symbols::is_kernel(op);
    let is_sized = || visibility(op) == Visibility::Public && stated(op, "known_block_size").is_some();
    op.is_function() && is_defined(op) && (is_marked || op.name() == "func.func" && is_sized())
}

fn stated(op: Operation, name: &str) -> Option<Option<Vec<i128>>> {
    op.attribute(name).or_else(|| op.attribute(&format!("gpu.{name}"))).map(|sizes| sizes.integers())
}

pub fn kernel(op: Operation) -> Result<Option<Kernel>> {
    let sizes = |name: &str| {
        let fitting = |sizes: Vec<i128>| sizes.into_iter().map(|size| size.try_into().ok()).collect::<Option<Vec<_>>>();
        let read = |sizes: Option<Vec<i128>>| <[u32; 3]>::try_from(fitting(sizes?)?).ok();
        let refusal = || refuse(op, format!("`{name}` must be three positive numbers"));
        stated(op, name).map(|sizes| read(sizes).ok_or_else(refusal)).transpose()
    };
    if !is_kernel(op) {
        return Ok(None);
    }
    let kernel = Kernel {
        block_size: sizes("known_block_size")?.or(sizes("reqd_work_group_size")?),
        grid_size: sizes("known_grid_size")?,
        has_workspace: op.name() == "func.func" && crate::stages::import::omp::survey::uses_openmp(op),
    };
    kernel.check().map_err(|reason| refuse(op, reason))?;
    Ok(Some(kernel))
}

/// The kernels and all that they name, directly or not, in their order.
pub fn device_code<'d>(
    root: Operation<'d>,
    symbols: &[Operation<'d>],
    recipes: &Recipes<'d>,
) -> Result<Vec<Operation<'d>>> {
    let named: FxHashMap<_, _> = symbols.iter().filter_map(|&op| Some((key(op, "sym_name")?, op))).collect();
    let mut pending: Vec<Operation> = symbols.iter().copied().filter(|&op| is_kernel(op)).collect();
    if pending.is_empty() {
        let help = "a kernel is a `gpu.func` marked `kernel`, the body of a `gpu.launch` or an `omp.target`, or a \
                    public `func.func` with `known_block_size`";
        return Err(symbols.first().unwrap_or(&root).error("the module has no kernel").with_note(help));
    }
    let mut needed: FxHashSet<Operation> = pending.iter().copied().collect();
    while let Some(function) = pending.pop() {
        function.walk(&mut |op| {
            let mentioned = ["callee", "name", "value", "format", "global_name"]
                .into_iter()
                .filter_map(|it| named.get(&key(op, it)?));
            let listed = ["private_syms", "reduction_syms"].into_iter().filter(|_| op.dialect() == "omp");
            let listed = listed.filter_map(|it| op.attribute(it)?.array()).flatten();
            let mentioned = mentioned.chain(listed.filter_map(|name| recipes.get(name.text()?)));
            pending.extend(mentioned.filter(|&&symbol| needed.insert(symbol)));
        });
    }
    Ok(symbols.iter().copied().filter(|op| needed.contains(op)).collect())
}
