//! The text of each instruction of a finalized program, with the op that it comes from.
//!
//! Assembly is what `emit` writes, told apart by a line table with a line for each op. SPIR-V is shown as its ops.

use itertools::Itertools;
use tdgen::Description;
use tdgen::model::{Container, OpId};

use super::journal::tag;
use crate::ir::{Function, Location, Module};
use crate::stages::emit;
use crate::{Program, Result};

pub struct Listed<'m> {
    pub function: &'m Function,
    /// One line or more.
    pub text: String,
    pub maker: Maker<'m>,
}

#[derive(Clone, Copy)]
pub enum Maker<'m> {
    Op(OpId, &'m Location),
    Terminator(&'m Location),
    Label,
}

pub fn of<'m>(description: &Description, program: &'m Program) -> Result<Vec<Listed<'m>>> {
    // Its errors must have the program's own locations.
    emit::assembly(description, &program.module)?;
    match description.target().is_some_and(|target| target.container == Container::Spirv) {
        true => Ok(ops(description, &program.module)),
        false => assembly(description, &program.module),
    }
}

fn ops<'m>(description: &Description, module: &'m Module) -> Vec<Listed<'m>> {
    let insts = module.functions.iter().flat_map(|function| function.insts().map(move |inst| (function, inst)));
    let listed = insts.map(|(function, inst)| {
        let results = if inst.results.is_empty() { String::new() } else { inst.results.iter().join(", ") + " = " };
        let text = format!("{results}{}({})", description.op_name(inst.op), inst.operands.iter().join(", "));
        Listed { function, text, maker: Maker::Op(inst.op, &inst.location) }
    });
    listed.collect()
}

fn assembly<'m>(description: &Description, module: &'m Module) -> Result<Vec<Listed<'m>>> {
    let mut makers = Vec::new();
    for (function, block) in module.functions.iter().flat_map(|it| it.blocks.values().map(move |block| (it, block))) {
        makers.extend(block.insts.iter().map(|inst| (function, Maker::Op(inst.op, &inst.location))));
        makers.push((function, Maker::Terminator(&block.location)));
    }
    let mut numbered = Module { has_line_table: true, ..module.clone() };
    let blocks = numbered.functions.iter_mut().flat_map(|function| function.blocks.values_mut());
    let locations = blocks.flat_map(|it| it.insts.iter_mut().map(|inst| &mut inst.location).chain([&mut it.location]));
    locations.enumerate().for_each(|(at, location)| *location = tag(at, None));

    let (mut listed, mut current, mut is_fresh) = (Vec::<Listed>::new(), None, false);
    for line in emit::assembly(description, &numbered)?.lines() {
        if let Some(position) = line.strip_prefix("\t.loc 1 ") {
            let number = position.split(' ').next().and_then(|number| number.parse::<usize>().ok()?.checked_sub(1));
            (current, is_fresh) = (number.and_then(|number| makers.get(number)), true);
        }
        current = current.filter(|_| !line.starts_with("\t.size "));
        let Some(&(function, maker)) = current else { continue };
        match (line.strip_prefix('\t'), listed.last_mut()) {
            (Some(directive), _) if directive.starts_with('.') => continue,
            (Some(text), Some(last)) if !is_fresh => last.text.extend(["\n", text]),
            (Some(text), _) => listed.push(Listed { function, text: text.into(), maker }),
            (None, _) if line.ends_with("_end:") => {}
            (None, _) => listed.push(Listed { function, text: line.into(), maker: Maker::Label }),
        }
        is_fresh = false;
    }
    Ok(listed)
}
