//! On a target without shuffles, replaces each `read_lane` by a store, a barrier, a load and another barrier.
//!
//! A workgroup is then one subgroup, and all of it must reach the op. Where that is not certain, the op is refused.

use tdgen::Description;
use tdgen::model::{AddressSpace, CoreOp, Datum, Gpu, Type};

use crate::ir::{Editor, Function, Global, Inst, Kernel, Module, Value, Visibility};
use crate::stages::structure::{self, Region, Regions, Uniformity};
use crate::{Error, Result};

pub(super) fn run(description: &Description, module: &mut Module) -> Result<()> {
    if description.gpu().is_none_or(|gpu| gpu.shuffles) {
        return Ok(());
    }
    let is_exchange = |inst: &Inst| description.is(inst.op, CoreOp::ReadLane);
    for at in 0..module.functions.len() {
        let function = &module.functions[at];
        if let Some(inst) = function.insts().find(|inst| needs_subgroups(description, inst)) {
            let message = format!("the target has no shuffles, and so no `{}`", description.op_name(inst.op));
            return Err(Error::new(&inst.location, message));
        }
        let Some(kernel) = function.kernel.filter(|_| function.insts().any(is_exchange)) else { continue };
        let nested = structure::nested_copy(description, function);
        check(&nested, &Regions::new(&nested)?.body, &Uniformity::new(description, &nested)?, false, &is_exchange)?;
        let area = area(module, function, kernel);
        let mut editor = Editor::new(description, &mut module.functions[at]);
        for block in editor.function.blocks.keys() {
            for inst in editor.open(block) {
                let is_word = is_exchange(&inst) && editor.ty(inst.results[0]) == Type::I32;
                if is_word { exchange(&mut editor, kernel, &area, &inst) } else { editor.push(inst) }
            }
        }
        module.globals.push(area);
    }
    Ok(())
}

/// The machine's own answer would speak of other subgroups than the exchanges do.
fn needs_subgroups(description: &Description, inst: &Inst) -> bool {
    use CoreOp::*;
    matches!(description.ops[inst.op].core, Some(SubgroupLane | SubgroupSize | SubgroupId | Ballot))
}

fn check(
    function: &Function,
    run: &[Region],
    uniformity: &Uniformity,
    is_partial: bool,
    is_exchange: &impl Fn(&Inst) -> bool,
) -> Result<()> {
    let inside =
        |run, fork| check(function, run, uniformity, is_partial || uniformity.diverges_at(function, fork), is_exchange);
    run.iter().try_for_each(|region| match region {
        Region::If(it) => it.arms.iter().try_for_each(|arm| inside(arm, it.head)),
        Region::Loop(it) => inside(&it.body, it.latch),
        Region::Block(block) => match function.blocks[*block].insts.iter().find(|it| is_partial && is_exchange(it)) {
            Some(inst) => Err(Error::new(&inst.location, "only some work items may reach this exchange between lanes")
                .with_note("the target has no shuffles, so a whole workgroup must exchange its values together")),
            None => Ok(()),
        },
    })
}

/// A word for each work item.
fn area(module: &Module, function: &Function, kernel: Kernel) -> Global {
    let is_taken = |name: &str| module.function(name).is_some() || module.globals.iter().any(|it| &*it.name == name);
    let mut name = format!("{}_lanes", function.name);
    while is_taken(&name) {
        name.push('_');
    }
    Global {
        name: name.into(),
        visibility: Visibility::Private,
        relocations: Vec::new(),
        linkage: Default::default(),
        size: 4 * u64::from(kernel.block_size.map_or(Gpu::MAX_WORKGROUP_SIZE, |sizes| sizes.iter().product())),
        alignment: 4,
        constant: false,
        space: AddressSpace::Workgroup,
        element: Type::I32,
        contents: Some(Vec::new()),
        location: function.location.clone(),
    }
}

fn exchange(editor: &mut Editor, kernel: Kernel, area: &Global, inst: &Inst) {
    editor.location = inst.location.clone();
    let pointer = area.space.pointer();
    let base = editor.core(CoreOp::Address, &[], &[Datum::Text(area.name.clone())], pointer);
    let (own, last) = (linear_id(editor, kernel), area.size as i128 / 4 - 1);
    // A lane that does not exist gives poison, but must not be read out of bounds.
    let lane = editor.core(CoreOp::Freeze, &[inst.operands[1]], &[], Type::I32);
    let [own, other] = [own, editor.with_constant(CoreOp::Umin, lane, last)].map(|lane| {
        let lane = editor.core(CoreOp::Zext, &[lane], &[], Type::I64);
        let offset = editor.with_constant(CoreOp::Shl, lane, 2);
        editor.core(CoreOp::Ptradd, &[base, offset], &[], pointer)
    });
    editor.effect(CoreOp::Store, &[own, inst.operands[0]]);
    editor.effect(CoreOp::Barrier, &[]);
    editor.define(inst.results[0], CoreOp::Load, &[other]);
    editor.effect(CoreOp::Barrier, &[]);
}

fn linear_id(editor: &mut Editor, kernel: Kernel) -> Value {
    let zero = editor.constant(Type::I32, 0);
    (0..3u32).rev().filter(|&axis| kernel.work_item_bound(axis as usize) > 1).fold(zero, |outer, axis| {
        let bound = kernel.work_item_bound(axis as usize);
        let id = editor.core(CoreOp::WorkItemId, &[], &[axis.into(), bound.into()], Type::I32);
        let size = match kernel.block_size {
            Some(_) => editor.constant(Type::I32, bound.into()),
            None => editor.core(CoreOp::WorkgroupSize, &[], &[axis.into()], Type::I32),
        };
        let first = editor.core(CoreOp::Mul, &[outer, size], &[], Type::I32);
        editor.core(CoreOp::Add, &[first, id], &[], Type::I32)
    })
}
