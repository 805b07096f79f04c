//! Names must be ones that MLIR can load from IRDL, and that tell the ops apart.

use rustc_hash::FxHashMap;

use super::{OpSubject, Subjects};
use crate::derive::form_names;
use crate::diagnostics::{Outcome, Place, Problem};
use crate::model::{Description, Op, TypeDef};

/// MLIR 22's own dialects. Loading another under one of these names hides it or aborts.
const UPSTREAM: &str = "acc affine amdgpu amx arith arm_neon arm_sme arm_sve async bufferization builtin cf complex dlti \
    emitc func gpu index irdl linalg llvm math memref ml_program mpi nvgpu nvvm omp pdl pdl_interp ptr \
    quant rocdl scf shape shard smt sparse_tensor spirv tensor test test_dyn test_irdl_to_cpp tosa \
    transform ub vector wasmssa x86vector xegpu xevm";

pub fn is_upstream(name: &str) -> bool {
    UPSTREAM.split(' ').any(|upstream| upstream == name)
}

pub fn dialect_name(name: &str, place: &Place) -> Outcome<()> {
    if is_upstream(name) {
        let problem = place.error(format!("MLIR already has a dialect named `{name}`"));
        return Err(problem.help(format_args!("choose another name, such as `my_{name}`")));
    }
    loadable(name, "a dialect", place)
}

pub fn loadable(name: &str, what: &str, place: &Place) -> Outcome<()> {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
    if name.chars().all(allowed) && !name.starts_with(|c: char| c.is_ascii_digit() || c == '_') {
        return Ok(());
    }
    let problem = place.error(format!("`{name}` cannot name {what} in MLIR"));
    let problem = problem.note("such a name starts with a lowercase letter, and goes on with those, digits and `_`");
    Err(match name.trim_start_matches(|c: char| !c.is_ascii_alphabetic()) {
        "" => problem.help("put a letter before it"),
        rest => problem.help(format_args!("name it `{}`", rest.to_lowercase())),
    })
}

pub fn op(op: &Op, subject: &OpSubject) -> Outcome<()> {
    loadable(&op.name, "an op", &subject.place)?;
    op.signature
        .ports()
        .try_for_each(|port| loadable(&port.name, "an operand or a result", &subject.port_place(&port.name)))
}

/// No op has the name that a form of another will get.
pub fn forms(description: &Description, subjects: &Subjects) -> Vec<Problem> {
    let by_name: FxHashMap<_, _> = description.ops.iter().map(|(id, op)| ((op.dialect, &*op.name), id)).collect();
    let clashes = description.ops.iter().filter_map(|(id, op)| {
        let stem = op.name.rsplit_once('_')?.0;
        let other = *by_name.get(&(op.dialect, stem))?;
        form_names(description, &description.ops[other]).contains(&op.name).then_some(())?;
        let (_, subject) = subjects.ops.iter().rfind(|(it, _)| [id, other].contains(it))?;
        let problem = subject.place.error(format!("`{}` is also the name of a form of `{stem}`", op.name));
        Some(problem.help("rename one of the two ops"))
    });
    clashes.collect()
}

pub fn custom_type(def: &TypeDef, place: &Place) -> Outcome<()> {
    loadable(&def.name, "a type", place)?;
    def.parameters.iter().try_for_each(|(name, ..)| loadable(name, "a type's parameter", place))
}
