//! Runs the upstream passes that only restate ops in simpler ones, each only where its ops are.
//!
//! Leaves no tensor, `linalg` or `affine` op that upstream can lower. Whatever remains is refused when it is read.

use crate::Result;
use crate::mlir::{Document, Operation, Type, TypeKind};

const BUFFERIZE: &str = "one-shot-bufferize{bufferize-function-boundaries allow-unknown-ops \
    allow-return-allocs-from-loops function-boundary-type-conversion=identity-layout-map buffer-alignment=16}";

/// What one function holds.
#[derive(Clone, Copy, Default)]
struct Contents {
    tensors: bool,
    linalg: bool,
    affine: bool,
    /// `bufferization.clone` or `bufferization.dealloc`.
    buffer_ownership: bool,
    /// Something that upstream's deallocation would reject, or whose memory it would wrongly take for its own.
    manages_memory: bool,
}

pub fn restate(document: &mut Document) -> Result<()> {
    let mut functions = survey(document);
    if functions.iter().any(|function| function.tensors) {
        bufferize(document, &functions)?;
        functions = survey(document);
    }
    if functions.iter().any(|function| function.buffer_ownership) {
        document.run_passes("bufferization-lower-deallocations,convert-bufferization-to-memref")?;
        functions = survey(document);
    }
    run_where(document, &functions, "convert-linalg-to-loops", |function| function.linalg)?;
    run_where(document, &functions, "lower-affine", |function| function.linalg || function.affine)
}

fn bufferize(document: &mut Document, functions: &[Contents]) -> Result<()> {
    run_where(document, functions, "convert-elementwise-to-linalg", |function| function.tensors)?;
    document.run_passes(BUFFERIZE)?;
    // Functions hand their buffers to each other, so either all of them keep track of who owns one, or none does.
    if !functions.iter().any(|function| function.tensors && function.manages_memory) {
        let passes = "promote-buffers-to-stack,ownership-based-buffer-deallocation,canonicalize,\
            buffer-deallocation-simplification,canonicalize";
        run_where(document, functions, passes, |function| function.tensors)?;
    }
    Ok(())
}

fn run_where(
    document: &mut Document,
    functions: &[Contents],
    passes: &str,
    needed: fn(&Contents) -> bool,
) -> Result<()> {
    let mut functions = functions.iter();
    document.run_passes_on_functions(passes, |_| functions.next().is_some_and(needed))
}

fn survey(document: &Document) -> Vec<Contents> {
    let functions = document.root().symbols().into_iter().filter(|op| op.name() == "func.func");
    functions.map(Contents::of).collect()
}

impl Contents {
    fn of(function: Operation) -> Contents {
        let mut contents = Contents::default();
        function.walk(&mut |op| contents.add(op));
        contents
    }

    fn add(&mut self, op: Operation) {
        match op.dialect() {
            "arith" | "math" | "index" | "scf" | "vector" | "ub" | "func" | "memref" => {}
            "tensor" | "bufferization" => self.tensors = true,
            "linalg" => self.linalg = true,
            "affine" => self.affine = true,
            _ => self.manages_memory |= op.name() != "cf.assert",
        }
        match op.name() {
            "bufferization.clone" | "bufferization.dealloc" => {
                (self.buffer_ownership, self.manages_memory) = (true, true)
            }
            "memref.alloc"
            | "memref.dealloc"
            | "memref.realloc"
            | "bufferization.dealloc_tensor"
            | "vector.print"
            | "memref.dma_start"
            | "memref.dma_wait"
            | "memref.prefetch" => self.manages_memory = true,
            "func.call" | "func.call_indirect" => {
                self.manages_memory |= op.results().iter().any(|r| is_memref(&r.ty()))
            }
            "func.func" => self.add_signature(op),
            _ => {}
        }
        self.tensors |= op.results().iter().any(|result| is_tensor(&result.ty()));
    }

    fn add_signature(&mut self, function: Operation) {
        let ty = function.attribute("function_type").and_then(|ty| ty.held_type());
        if let Some(TypeKind::Function { inputs, results }) = ty.as_deref().map(|ty| &ty.kind) {
            self.tensors |= inputs.iter().chain(results).any(|ty| is_tensor(ty));
            self.manages_memory |= results.iter().any(|ty| is_memref(ty));
        }
    }
}

fn is_tensor(ty: &Type) -> bool {
    matches!(ty.kind, TypeKind::Tensor { .. } | TypeKind::UnrankedTensor)
}

fn is_memref(ty: &Type) -> bool {
    matches!(ty.kind, TypeKind::MemRef(_) | TypeKind::UnrankedMemRef { .. })
}
