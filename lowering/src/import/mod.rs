//! The `import` stage: turns upstream MLIR into a module of `core` ops, and of the ops of the description's dialects.
//!
//! Upstream passes first restate tensors, `linalg` and `affine` in simpler ops. Then each function is read in one walk.
//! It leaves an `index` as an `i64`, a vector of any rank as one flat row-major vector, and a memref as the separate
//! values of its descriptor. The entry block has no predecessor, every block is reachable, and little is optimised.

mod bindings;
mod branches;
mod builder;
mod calls;
mod function;
mod globals;
mod gpu;
mod memref;
mod powers;
mod print;
mod structured;
mod symbols;
mod types;
mod upstream;
mod vector;

use tdgen::Description;
use tdgen::model::Gpu;

use self::bindings::Bindings;
use self::function::Importer;
use self::symbols::Symbols;
use crate::Result;
use crate::ir::Module;
use crate::mlir::{self, Described, Operation};

/// Reads MLIR text or bytecode. Messages call the input `name`.
pub fn import(description: &Description, name: &str, bytes: &[u8]) -> Result<Module> {
    mlir::read(name, bytes, |document| import_document(description, document))
}

/// Imports a document that is already parsed. Upstream passes may change it.
pub fn import_document(description: &Description, document: &mut mlir::Document) -> Result<Module> {
    gpu::module::outline(description, document)?;
    upstream::restate(document)?;
    import_module(description, document.root())
}

/// What is the same for every function.
struct Context<'a> {
    description: &'a Description,
    described: Described<'a>,
    bindings: Bindings<'a>,
    /// Set when kernels are imported, and nothing else.
    gpu: Option<Gpu>,
}

fn import_module(description: &Description, root: Operation) -> Result<Module> {
    let mut ops = root.symbols();
    let gpu = gpu::module::device(description, &ops);
    if gpu.is_some() {
        ops = gpu::module::device_code(root, &ops)?;
    }
    let (described, bindings) = (Described::new(description), Bindings::new(description));
    let context = Context { description, described, bindings, gpu };
    let mut symbols = Symbols::collect(&context, &ops)?;
    let mut module = Module::default();
    for op in ops {
        if op.is_function() {
            module.functions.push(Importer::import(&context, &mut symbols, op)?);
        } else {
            module.globals.push(globals::import(&context, symbols.referred(op, "sym_name")?)?);
        }
    }
    symbols.add_made_to(&mut module);
    Ok(module)
}

/// The refusal of `op`, for a reason that is a clause of its own.
fn refuse(op: Operation, reason: impl std::fmt::Display) -> crate::Error {
    op.error(format!("cannot lower `{}`: {reason}", op.name()))
}
