//! The `import` stage: turns upstream MLIR into a module of `core` ops, and of the ops of the description's dialects.
//!
//! Upstream passes first restate tensors, `linalg` and `affine` in simpler ops. Then each function is read in one walk.
//! It leaves an `index` as an `i64`, a vector of any rank as one flat row-major vector, and a memref as the separate
//! values of its descriptor. The entry block has no predecessor, every block is reachable, and little is optimised.

mod bindings;
mod branches;
mod builder;
mod calls;
mod described;
mod function;
mod globals;
mod gpu;
mod llvm;
mod memref;
mod omp;
mod powers;
mod print;
mod regions;
mod structured;
mod symbols;
mod types;
mod upstream;
mod vector;

use rustc_hash::FxHashSet;
use tdgen::Description;
use tdgen::model::Gpu;

use self::bindings::Bindings;
use self::function::Importer;
use self::globals::MAX_INITIALIZED_BYTES;
use self::symbols::Symbols;
use crate::ir::{Mark, Module};
use crate::mlir::{self, Described, Operation};
use crate::{Activity, Result, Stage};

/// Reads MLIR text or bytecode. Messages call the input `name`.
pub fn import(description: &Description, name: &str, bytes: &[u8]) -> Result<Module> {
    mlir::read(name, bytes, |document| import_document(description, document))
}

/// Imports a document that is already parsed. Upstream passes may change it.
pub fn import_document(description: &Description, document: &mut mlir::Document) -> Result<Module> {
    gpu::module::outline(description, document)?;
    omp::prepare(description, document)?;
    upstream::restate(document)?;
    import_module(description, document.root())
}

/// What is the same for every function.
struct Context<'a> {
    description: &'a Description,
    described: Described<'a>,
    bindings: Bindings<'a>,
    layout: llvm::DataLayout,
    /// Set when kernels are imported, and nothing else.
    gpu: Option<Gpu>,
}

fn import_module(description: &Description, root: Operation) -> Result<Module> {
    let mut ops = root.symbols();
    let recipes = ops.extract_if(.., |op| omp::survey::is_recipe(*op));
    let recipes = recipes.filter_map(|op| Some((op.attribute("sym_name")?.text()?, op))).collect();
    let gpu = gpu::module::device(description, &ops);
    if gpu.is_some() {
        ops = gpu::module::device_code(root, &ops, &recipes)?;
    }
    let (described, bindings) = (Described::new(description), Bindings::new(description));
    let context = Context { description, described, bindings, layout: llvm::DataLayout::of(root)?, gpu };
    let mut symbols = Symbols::collect(&context, &ops)?;
    symbols.recipes = recipes;
    let lines = root.attribute("llvm.module_asm").and_then(|lines| lines.array()).unwrap_or_default();
    let assembly = lines.iter().filter_map(|line| line.text().map(str::to_owned)).collect();
    let has_line_table = gpu.is_none() && ops.iter().any(|op| op.name() == "llvm.func" && op.has_debug_scope());
    let (mut module, mut retained) = (Module { assembly, has_line_table, ..Module::default() }, FxHashSet::default());
    let mut initialized = 0;
    for op in ops {
        let known = module.globals.len();
        if op.is_function() {
            let _activity = Activity::of(Stage::Import).enter_function(&symbols::name_of(op)?.into());
            module.functions.push(Importer::import(&context, &mut symbols, op).map_err(|error| within(op, error))?);
        } else if op.dialect() == "llvm" {
            retained.extend(llvm::import_symbol(&context, &mut symbols, op, &mut module)?);
        } else {
            module.globals.push(globals::import(&context, symbols.referred(op, "sym_name")?)?);
        }
        initialized += module.globals[known..].iter().flat_map(|it| &it.contents).map(Vec::len).sum::<usize>() as u64;
        if initialized > MAX_INITIALIZED_BYTES {
            return Err(refuse(op, format!("a module's globals have at most {MAX_INITIALIZED_BYTES} bytes of data")));
        }
    }
    let kept = module.functions.iter_mut().filter(|function| retained.contains(&function.name));
    kept.for_each(|function| function.linkage.marks.push(Mark::Retained));
    symbols.add_made_to(&mut module);
    Ok(module)
}

/// Bitcode has no lines, and no constant of LLVM IR has one. An error about them names its function.
fn within(function: Operation, error: crate::Error) -> crate::Error {
    match symbols::name_of(function) {
        Ok(name) if error.location.file.is_none() => {
            crate::Error { location: function.location(), ..error }.with_note(format!("in the function `{name}`"))
        }
        _ => error,
    }
}

/// The refusal of `op`, for a reason that is a clause of its own.
fn refuse(op: Operation, reason: impl std::fmt::Display) -> crate::Error {
    op.error(format!("cannot lower `{}`: {reason}", op.name()))
}
