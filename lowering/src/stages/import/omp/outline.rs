//! Makes a kernel of each `omp.target` in host code, under the name of the function around it.
//!
//! The kernel takes the values that the op uses, in their order, but for constants and maps, which it has itself.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::Result;
use crate::mlir::{Document, Operation, Value};
use crate::stages::import::gpu::module::is_kernel;
use crate::stages::import::symbols::name_of;
use crate::text::spelling;

/// Unless the op states `known_block_size`.
const BLOCK_SIZE: &str = "array<i32: 256, 1, 1>";

pub fn target_regions(document: &Document) -> Result<()> {
    let symbols = document.root().symbols();
    let mut taken: FxHashSet<String> = symbols.iter().filter_map(|&op| name_of(op).ok().map(str::to_owned)).collect();
    for host in symbols.into_iter().filter(|&op| op.is_function() && !is_kernel(op)) {
        let mut regions = Vec::new();
        host.walk(&mut |op| regions.extend((op.name() == "omp.target").then_some(op)));
        let Some((&first, others)) = regions.split_first() else { continue };
        let stem = name_of(host)?;
        outline(document, host, first, stem)?;
        let mut names = (1..).map(|number| format!("{stem}_{number}")).filter(|name| taken.insert(name.clone()));
        others.iter().zip(&mut names).try_for_each(|(&region, name)| outline(document, host, region, &name))?;
    }
    Ok(())
}

fn outline<'d>(document: &'d Document, host: Operation<'d>, region: Operation<'d>, name: &str) -> Result<()> {
    let mut used = IndexMap::new();
    region.operands().into_iter().for_each(|operand| collect(operand, &mut used));
    let passed: Vec<Value> = used.iter().filter(|(_, copied)| copied.is_none()).map(|(&value, _)| value).collect();
    let parameters = passed.iter().enumerate().map(|(at, value)| format!("%{at}: {}", value.ty())).join(", ");
    let block_size = region.attribute("known_block_size").map_or(BLOCK_SIZE.into(), |sizes| sizes.to_string());
    let grid_size = region.attribute("known_grid_size").map(|sizes| format!(", known_grid_size = {sizes}"));
    let limits = ["rappel.team_slots", "rappel.item_bytes"].into_iter();
    let limits = limits.filter_map(|name| Some(format!(", {name} = {}", region.attribute(name)?)));
    let more: String = grid_size.into_iter().chain(limits).collect();
    let name = spelling::string(name);
    let text =
        format!("func.func @{name}({parameters}) attributes {{known_block_size = {block_size}{more}}} {{ return }}");
    let kernel = document.add_after(host, &text, region)?;
    let Some((entry, end)) = kernel.regions()[0].entry().zip(kernel.children().next()) else { return Ok(()) };

    let mut own: IndexMap<Value, Value> = passed.into_iter().zip(entry.arguments()).collect();
    own.iter().for_each(|(&value, &argument)| argument.locate_at(value));
    for (&value, copied) in &used {
        let Some(copy) = copied.map(|op| op.copy_before(end)) else { continue };
        copy.replace_operands(|operand| own.get(&operand).copied());
        own.insert(value, copy.results()[0]);
    }
    region.move_before(end);
    region.replace_operands(|operand| own.get(&operand).copied());
    Ok(())
}

/// Lists `value` after what it needs, with the op that the kernel copies for it, if there is one.
fn collect<'d>(value: Value<'d>, used: &mut IndexMap<Value<'d>, Option<Operation<'d>>>) {
    let is_copied = |op: &Operation| op.name() == "omp.map.info" || op.name().ends_with(".constant");
    let copied = value.definition().filter(is_copied);
    if let Some(&variable) = copied.map(Operation::operands).unwrap_or_default().first() {
        collect(variable, used);
    }
    used.entry(value).or_insert(copied);
}
