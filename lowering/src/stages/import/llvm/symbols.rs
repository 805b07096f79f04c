//! What the attributes of a function or a global say: who sees it, how it is linked, and how it is called.

use std::rc::Rc;

use tdgen::model::{AddressSpace, Type};

use super::convention::{Form, Plan, Port};
use super::number;
use super::variadic::{Areas, NOT_DESCRIBED};
use crate::Result;
use crate::ir::{Argument, Linkage, Mark};
use crate::mlir::{self, Attribute, Operation, TypeKind};
use crate::stages::import::symbols::{Interface, is_defined};
use crate::stages::import::types::stored;
use crate::stages::import::{Context, gpu, refuse};

const KERNEL_CONVENTIONS: [&str; 3] = ["amdgpu_kernelcc", "spir_kernelcc", "ptx_kernelcc"];
/// Those that may be treated as C's: the others are either the same, or used only within a module.
const CONVENTIONS: [&str; 6] = ["", "ccc", "fastcc", "coldcc", "spir_funccc", "ptx_devicecc"];

pub fn is_kernel(op: Operation) -> bool {
    op.name() == "llvm.func"
        && (KERNEL_CONVENTIONS.contains(&&*op.keyword("CConv")) || op.attribute("rocdl.kernel").is_some())
}

/// Whether the op is among a module's symbols without being one.
pub fn is_nameless(op: Operation) -> bool {
    let kind = op.name().trim_start_matches("llvm.");
    matches!(kind, "comdat" | "module_flags" | "linker_options" | "mlir.global_ctors" | "mlir.global_dtors")
}

pub fn is_private(op: Operation) -> bool {
    matches!(&*op.keyword("linkage"), "private" | "internal")
}

/// Whether its body or value is only a copy of one that another module defines.
pub fn is_copy(op: Operation) -> bool {
    op.keyword("linkage") == "available_externally"
}

/// Whether the definition here is the one that the linked program uses, or one in the same file.
pub fn is_bound_locally(op: Operation) -> bool {
    op.attribute("dso_local").is_some() || number(op, "visibility_") == Some(1)
}

/// Whether a function has one of LLVM's attributes for which MLIR has none.
pub(super) fn has_passed_through(function: Operation, name: &str) -> bool {
    let all = function.attribute("passthrough").and_then(Attribute::array).unwrap_or_default();
    all.iter().any(|attribute| attribute.text() == Some(name))
}

pub fn is_thread_local(op: Operation) -> bool {
    op.attribute("thread_local_").is_some()
}

pub fn linkage(op: Operation) -> Linkage {
    let kind = op.keyword("linkage");
    let marks = [
        (Mark::Weak, matches!(&*kind, "weak" | "weak_odr" | "linkonce" | "linkonce_odr" | "extern_weak")),
        (Mark::Common, kind == "common"),
        (Mark::Hidden, number(op, "visibility_") == Some(1)),
        (Mark::Protected, number(op, "visibility_") == Some(2)),
        (Mark::ThreadLocal, is_thread_local(op)),
        (Mark::Alias, op.name() == "llvm.mlir.alias"),
    ];
    let alignment = number(op, "alignment").and_then(|it| u32::try_from(it).ok()).filter(|it| it.is_power_of_two());
    Linkage {
        marks: marks.into_iter().filter_map(|(mark, holds)| holds.then_some(mark)).collect(),
        section: op.attribute("section").and_then(|name| name.text()).filter(|_| is_defined(op)).map(Into::into),
        alignment: alignment.filter(|_| op.is_function()).map_or(0, u64::from),
    }
}

/// Another definition may take its place, or it looks at its own frame.
pub fn forbids_inlining(function: Operation) -> bool {
    let is_variadic = matches!(
        type_of(function).as_deref().map(|ty| &ty.kind),
        Some(TypeKind::LlvmFunction { is_variadic: true, .. })
    );
    is_variadic || matches!(&*function.keyword("linkage"), "weak" | "linkonce")
}

/// Where a global lies. On a GPU that is never the generic space.
pub fn space(context: &Context, op: Operation) -> Result<AddressSpace> {
    let stated = number(op, "addr_space").unwrap_or(0) as u32;
    match context.llvm_space(stated).map_err(|why| refuse(op, why))? {
        AddressSpace::Generic | AddressSpace::Private if context.gpu.is_some() => {
            Ok(if op.attribute("constant").is_some() { AddressSpace::Constant } else { AddressSpace::Global })
        }
        space => Ok(space),
    }
}

fn type_of(function: Operation) -> Option<Rc<mlir::Type>> {
    function.attribute("function_type")?.held_type()
}

/// Pairs each type with its dictionary, if there are any.
pub(super) fn ports<'d>(
    types: impl Iterator<Item = Rc<mlir::Type>>,
    attributes: Option<Attribute<'d>>,
) -> Vec<Port<'d>> {
    let dictionaries = attributes.and_then(Attribute::array).unwrap_or_default();
    types.enumerate().map(|(at, ty)| (ty, dictionaries.get(at).copied())).collect()
}

/// Also gives where the unnamed arguments arrive, if the function reads them.
pub(super) fn plan_of(context: &Context, function: Operation) -> Result<(Plan, Option<Areas>)> {
    let ty = type_of(function);
    let Some(TypeKind::LlvmFunction { inputs, results, is_variadic }) = ty.as_deref().map(|ty| &ty.kind) else {
        return Err(refuse(function, "it has no function type"));
    };
    let arguments = ports(inputs.iter().cloned(), function.attribute("arg_attrs"));
    let result = ports(results.iter().cloned(), function.attribute("res_attrs")).pop();
    let mut plan = context.plan(&arguments, result.as_ref()).map_err(|why| refuse(function, why))?;
    let is_object = |port: &Port| port.1.is_some_and(|it| it.entry("llvm.byref").or(it.entry("llvm.byval")).is_some());
    if is_kernel(function) && arguments.iter().any(is_object) {
        return Err(refuse(function, "a kernel cannot take a struct by value"));
    }
    let reads_unnamed = *is_variadic && function.children().any(|op| op.name() == "llvm.intr.vastart");
    let areas =
        reads_unnamed.then(|| plan.take_unnamed(context.description).ok_or_else(|| refuse(function, NOT_DESCRIBED)));
    plan.signature.trim_passing();
    Ok((plan, areas.transpose()?))
}

/// A pointer to so many bytes that are `dereferenceable` can be given data, of the widest scalar that it is used for.
fn buffer(context: &Context, function: Operation, at: usize) -> Option<Argument> {
    let attributes = *function.attribute("arg_attrs")?.array()?.get(at)?;
    let is_plain = ["llvm.byval", "llvm.sret"].iter().all(|name| attributes.entry(name).is_none());
    let bytes = u64::try_from(attributes.entry("llvm.dereferenceable").filter(|_| is_plain)?.integer()?).ok()?;
    let pointer = *function.regions().first()?.entry()?.arguments().get(at)?;
    let accessed = |user: Operation| match user.name() {
        "llvm.getelementptr" => user.attribute("elem_type")?.held_type(),
        "llvm.load" | "llvm.atomicrmw" => Some(user.results()[0].ty()),
        "llvm.store" => Some(user.operands()[0].ty()),
        _ => None,
    };
    let lanes = pointer.users().filter_map(|user| context.described.ty(&*accessed(user)?).ok()).map(Type::lane);
    let element = lanes.filter(|&lane| stored(lane) == lane && !lane.is_pointer()).max().unwrap_or(Type::I8);
    Some(Argument::Buffer { element, shape: vec![bytes.div_ceil(element.bytes().max(1).into())] })
}

pub fn interface(context: &Context, function: Operation) -> Result<Interface> {
    let convention = function.keyword("CConv");
    if is_kernel(function) && context.gpu.is_none() {
        return Err(refuse(function, gpu::module::NO_KERNELS));
    } else if !is_kernel(function) && !CONVENTIONS.contains(&&*convention) {
        return Err(refuse(function, format!("the calling convention `{convention}` is not supported")));
    }
    if has_passed_through(function, "naked") {
        return Err(refuse(function, "a naked function is not supported"));
    }
    let plan = match plan_of(context, function) {
        // Each call states its own types, and is refused for them.
        Err(_) if !is_defined(function) => Plan::default(),
        planned => planned?.0,
    };
    // LLVM widens the lanes of such a result, so the two sides of a call would disagree.
    let is_short = |ty: &Type| ty.is_vector() && ty.is_int() && ty.size() < Type::I64.size();
    if context.gpu.is_none() && !is_private(function) && plan.signature.results.iter().any(is_short) {
        return Err(refuse(function, "only a local function can return an integer vector of less than 64 bits"));
    }
    let source = |passage: &super::convention::Passage| match (passage.form, &passage.passed[..]) {
        (Form::Parts | Form::Extended(_), &[ty]) if passage.padding.is_empty() => Argument::Value(ty),
        _ => Argument::Opaque,
    };
    let argument = |(at, passage)| buffer(context, function, at).unwrap_or_else(|| source(passage));
    let mut interface = Interface {
        source_arguments: plan.arguments.iter().enumerate().map(argument).collect(),
        source_results: plan.result.iter().map(source).collect(),
        kernel: context.gpu.map_or(Ok(None), |_| gpu::module::kernel(function))?,
        ..Interface::default()
    };
    interface.signature = plan.signature;
    if interface.kernel.is_some() {
        interface.receive_from_host().map_err(|why| refuse(function, why))?;
    }
    Ok(interface)
}
