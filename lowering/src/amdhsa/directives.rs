//! The assembler's directives for a kernel's descriptor, and the metadata that the runtime reads.

use itertools::Itertools;
use tdgen::Description;
use tdgen::model::{Datum, Expr, Statics};

use super::resources::workgroup_size;
use super::{Arguments, HIDDEN, Preloaded, Preloads, Resources};
use crate::Result;
use crate::ir::Function;
use crate::stages::emit::put;

pub fn opening() -> &'static str {
    "\t.amdhsa_code_object_version 5\n"
}

/// `symbol` is the kernel's name as the assembler reads it, and `heading` stands right before the descriptor.
pub fn descriptor(description: &Description, function: &Function, symbol: &str, heading: &str) -> Result<String> {
    use Preloaded::*;
    let (used, preloads) = (Resources::of(description, function), Preloads::of(description, function));
    let mut text = String::new();
    put!(text, "\t; {used}\n\t.section .rodata\n\t.balign 64\n{heading}\t.amdhsa_kernel {symbol}");
    let mut field = |name: &str, value: u64| put!(text, "\t\t.amdhsa_{name} {value}");
    field("group_segment_fixed_size", used.workgroup_bytes);
    field("private_segment_fixed_size", used.private_bytes);
    field("kernarg_size", Arguments::of(description, function)?.segment_size().into());
    field("user_sgpr_count", preloads.user_count.into());
    preloads
        .numbers
        .iter()
        .filter(|it| it.0.is_user_register())
        .for_each(|it| field(&format!("user_sgpr_{}", it.0), 1));
    for what in [WorkgroupIdX, WorkgroupIdY, WorkgroupIdZ] {
        field(&format!("system_sgpr_{what}"), preloads.has(what).into());
    }
    if preloads.has(PrivateSegmentWavefrontOffset) {
        field(&format!("system_sgpr_{PrivateSegmentWavefrontOffset}"), 1);
    } else if used.private_bytes > 0 {
        field("enable_private_segment", 1);
    }
    field("system_vgpr_workitem_id", preloads.work_item_dimension().into());
    field("next_free_vgpr", used.vector_registers.into());
    field("next_free_sgpr", used.scalar_registers.into());
    field("float_denorm_mode_32", 3);
    let more = description.code_object().and_then(|it| it.directives).and_then(|function| {
        Expr::Call(function, vec![Expr::Literal(used.vector_registers.into())])
            .evaluate(description, &Statics::default())
    });
    more.as_ref().and_then(Datum::text).into_iter().flat_map(|it| it.lines()).for_each(|line| put!(text, "\t\t{line}"));
    put!(text, "\t.end_amdhsa_kernel\n\t.text");
    Ok(text)
}

pub fn metadata<'f>(description: &Description, kernels: impl Iterator<Item = &'f Function>) -> Result<String> {
    let kernels: String = kernels.map(|function| kernel(description, function)).try_collect()?;
    let list = if kernels.is_empty() { " []" } else { "" };
    Ok(format!(
        "\n\t.amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.kernels:{list}\n{kernels}...\n\t.end_amdgpu_metadata\n"
    ))
}

/// YAML would read `true` or `1` as no string, and the assembler would end the line at `;`.
fn string(text: &str) -> String {
    let escaped = text.chars().map(|it| match it {
        'a'..='z' | 'A'..='Z' | '0'..='9' | '_' | '.' => it.to_string(),
        _ => format!("\\U{:08x}", u32::from(it)),
    });
    format!("!str \"{}\"", escaped.collect::<String>())
}

fn kernel(description: &Description, function: &Function) -> Result<String> {
    let (used, arguments) = (Resources::of(description, function), Arguments::of(description, function)?);
    let mut text = String::new();
    put!(text, "  - .name: {}\n    .symbol: {}", string(&function.name), string(&format!("{}.kd", function.name)));
    let mut field = |name: &str, value: u64| put!(text, "    .{name}: {value}");
    field("kernarg_segment_size", arguments.segment_size().into());
    field("kernarg_segment_align", 16);
    field("group_segment_fixed_size", used.workgroup_bytes);
    field("private_segment_fixed_size", used.private_bytes);
    field("wavefront_size", description.wave_size().unwrap_or(0).into());
    field("sgpr_count", (used.scalar_registers + description.code_object().map_or(0, |it| it.special_scalars)).into());
    field("vgpr_count", used.vector_registers.into());
    field("max_flat_workgroup_size", workgroup_size(function).into());
    if let Some(size) = function.kernel.and_then(|kernel| kernel.block_size) {
        put!(text, "    .reqd_workgroup_size: {size:?}");
    }
    put!(text, "    .args:");
    let mut argument =
        |offset, size, kind: &str| put!(text, "      - {{.offset: {offset}, .size: {size}, .value_kind: {kind}}}");
    for field in &arguments.fields {
        argument(
            field.offset,
            field.size,
            if field.is_buffer { "global_buffer, .address_space: global" } else { "by_value" },
        );
    }
    let mut offset = arguments.hidden;
    for (kind, size) in HIDDEN {
        argument(offset, size, kind);
        offset += size;
    }
    Ok(text)
}
