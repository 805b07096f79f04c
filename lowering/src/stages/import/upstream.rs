//! Runs the upstream passes that only restate ops in simpler ones, each only where its ops are.
//!
//! Leaves no tensor, `linalg` or `affine` op that upstream can lower. Whatever remains is refused when it is read.

use std::ffi::CStr;

use super::refuse;
use crate::Result;
use crate::mlir::{Document, Operation, Type, TypeKind, Value};

const BUFFERIZE: &str = "one-shot-bufferize{bufferize-function-boundaries allow-unknown-ops \
    allow-return-allocs-from-loops function-boundary-type-conversion=identity-layout-map buffer-alignment=16}";

/// Upstream has no pass that takes these ops apart.
const DECOMPOSE: &CStr = cr#"module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %softmax = transform.structured.match ops{["linalg.softmax"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.decompose_interface %softmax : (!transform.any_op) -> !transform.any_op
    %pack = transform.structured.match ops{["linalg.pack"]} in %root
      : (!transform.any_op) -> !transform.op<"linalg.pack">
    transform.structured.lower_pack %pack {lowerPadLikeWithInsertSlice = false} : (!transform.op<"linalg.pack">)
      -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
    %unpack = transform.structured.match ops{["linalg.unpack"]} in %root
      : (!transform.any_op) -> !transform.op<"linalg.unpack">
    transform.structured.lower_unpack %unpack {lowerUnpadLikeWithExtractSlice = false}
      : (!transform.op<"linalg.unpack">) -> (!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">,
        !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)
    transform.yield
  }
}"#;

/// What one function holds.
#[derive(Clone, Copy, Default)]
struct Contents {
    tensors: bool,
    returns_tensors: bool,
    linalg: bool,
    /// An op that `DECOMPOSE` takes apart.
    composite: bool,
    affine: bool,
    /// It takes the memref of a global, or of a tensor, which may become one.
    globals: bool,
    /// `bufferization.clone` or `bufferization.dealloc`.
    buffer_ownership: bool,
    /// Something that upstream's deallocation would reject, or whose memory it would wrongly take for its own.
    manages_memory: bool,
}

pub fn restate(document: &mut Document) -> Result<()> {
    let mut functions = survey(document);
    refuse_stray_loads(document, &functions)?;
    if functions.iter().any(|function| function.composite) {
        decompose(document)?;
    }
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

fn decompose(document: &mut Document) -> Result<()> {
    refuse_any(document, |op| {
        let obstacle = |value: &Value| match &value.ty().kind {
            TypeKind::MemRef(_) => Some("upstream takes it apart only on tensors"),
            TypeKind::Tensor { shape, .. } if op.name() != "linalg.softmax" && shape.contains(&None) => {
                Some("upstream takes it apart only on static shapes")
            }
            TypeKind::Tensor { element, .. } if op.name() == "linalg.softmax" => {
                (!matches!(element.kind, TypeKind::Float(_))).then_some("its elements are no supported floats")
            }
            _ => None,
        };
        is_composite(op).then(|| op.operands().iter().find_map(obstacle))?
    })?;
    document.run_transform("<decomposition>", DECOMPOSE)
}

/// Refuses the first op for which there is a reason.
fn refuse_any(document: &Document, reason: impl Fn(Operation) -> Option<&'static str>) -> Result<()> {
    let mut refusal = None;
    document.root().walk(&mut |op| refusal = refusal.take().or_else(|| Some(refuse(op, reason(op)?))));
    refusal.map_or(Ok(()), Err)
}

/// Upstream folds an `affine.load` of a constant global without a look at its bounds.
fn refuse_stray_loads(document: &Document, functions: &[Contents]) -> Result<()> {
    if !functions.iter().any(Contents::may_fold_loads) {
        return Ok(());
    }
    refuse_any(document, |op| {
        let indices = (op.name() == "affine.load").then(|| op.attribute("map")?.constant_results())??;
        let uncast = |memref: &Value| memref.definition().filter(|it| it.name() == "memref.cast").is_none();
        let mut sources =
            std::iter::successors(Some(op.operands()[0]), |it| it.definition()?.operands().first().copied());
        let global = sources.find(uncast).filter(|it| it.definition().is_some_and(is_global))?.ty();
        let TypeKind::MemRef(memref) = &global.kind else { return None };
        let is_inside = |(&index, &size): (&i64, &Option<u64>)| index >= 0 && Some(index as u64) < size;
        (!indices.iter().zip(&memref.shape).all(is_inside)).then_some("its index lies outside the global")
    })
}

fn is_global(op: Operation) -> bool {
    op.name() == "memref.get_global"
}

fn is_composite(op: Operation) -> bool {
    matches!(op.name(), "linalg.softmax" | "linalg.pack" | "linalg.unpack")
}

fn bufferize(document: &mut Document, functions: &[Contents]) -> Result<()> {
    run_where(document, functions, "convert-elementwise-to-linalg", |function| function.tensors)?;
    document.run_passes(BUFFERIZE)?;
    refuse_any(document, |op| {
        let is_bridge = matches!(op.name(), "bufferization.to_tensor" | "bufferization.to_buffer");
        let has_tensors = op.operands().iter().chain(&op.results()).any(|value| is_tensor(&value.ty()));
        (has_tensors && !is_bridge).then_some("upstream cannot bufferize it")
    })?;
    // `canonicalize` would make more indices constant, so it must meet no such load.
    refuse_stray_loads(document, functions)?;
    run_where(document, functions, "lower-affine", |function| function.tensors && function.may_fold_loads())?;
    // A caller frees the tensors that it is given, which is right only if every callee keeps track of what it owns.
    if !functions.iter().any(|function| function.returns_tensors && function.manages_memory) {
        let passes = "promote-buffers-to-stack,ownership-based-buffer-deallocation,canonicalize,\
            buffer-deallocation-simplification,canonicalize";
        run_where(document, functions, passes, |function| function.tensors && !function.manages_memory)?;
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
    let functions = document.root().symbols().into_iter().filter(|op| op.is_function());
    functions.map(Contents::of).collect()
}

impl Contents {
    fn of(function: Operation) -> Contents {
        let mut contents = Contents::default();
        function.walk(&mut |op| contents.add(op));
        contents
    }

    fn may_fold_loads(&self) -> bool {
        self.affine && self.globals
    }

    fn add(&mut self, op: Operation) {
        match op.dialect() {
            "arith" | "math" | "index" | "scf" | "vector" | "ub" | "func" | "memref" => {}
            "tensor" | "bufferization" => self.tensors = true,
            "linalg" => (self.linalg, self.composite) = (true, self.composite || is_composite(op)),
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
            "memref.get_global" | "bufferization.to_buffer" => self.globals = true,
            _ => {}
        }
        self.manages_memory |= op.name() == "memref.store" && is_memref(&op.operands()[0].ty());
        self.tensors |= op.results().iter().any(|result| is_tensor(&result.ty()));
    }

    fn add_signature(&mut self, function: Operation) {
        let ty = function.attribute("function_type").and_then(|ty| ty.held_type());
        if let Some(TypeKind::Function { inputs, results }) = ty.as_deref().map(|ty| &ty.kind) {
            self.returns_tensors = results.iter().any(|ty| is_tensor(ty));
            self.tensors |= self.returns_tensors || inputs.iter().any(|ty| is_tensor(ty));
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
