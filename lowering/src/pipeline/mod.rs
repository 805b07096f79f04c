//! The stages in their order, and what happens between two of them.
//!
//! Each stage leaves a normal form, the one that printing and reading the program would give. So the next stage
//! cannot tell whether the program came from memory or from a file.

pub(crate) mod activity;
pub(crate) mod hooks;
pub mod steps;

use rayon::prelude::*;
use tdgen::Description;
use tdgen::model::DialectId;

use crate::ir::{Cfg, Function, Location, Module};
use crate::pipeline::activity::Activity;
use crate::stages::{allocate, emit, finalize, import, legalize, schedule, select, simplify, structure};
use crate::verify::verify;
use crate::{Error, Hooks, Result};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::EnumString, strum::Display, strum::IntoStaticStr,
)]
#[strum(serialize_all = "snake_case")]
pub enum Stage {
    Import,
    Simplify,
    Legalize,
    Structure,
    Select,
    Schedule,
    Allocate,
    Finalize,
    Emit,
}

use Stage::*;

pub const STAGES: [Stage; 9] = [Import, Simplify, Legalize, Structure, Select, Schedule, Allocate, Finalize, Emit];

impl Stage {
    /// The last stage up to this one that can have changed the program: without registers, none after `select` does.
    pub(crate) fn form(self, description: &Description) -> Stage {
        if description.values().is_some() { self.min(Select) } else { self }
    }
}

/// A well-formed module, and the last stage that it has passed.
#[derive(Clone, Debug)]
pub struct Program {
    pub module: Module,
    pub stage: Stage,
}

impl Program {
    /// Reads upstream MLIR, as text or bytecode. Messages call it `name`.
    pub fn import(description: &Description, name: &str, bytes: &[u8]) -> Result<Program> {
        Program::new(description, import::import(description, name, bytes)?, Import)
    }

    /// Takes a module from outside, once it is checked to be one that `stage` could have left.
    pub fn new(description: &Description, module: Module, stage: Stage) -> Result<Program> {
        let _activity = Activity::enter_stage(Import);
        let mut program = Program { module, stage };
        program.normalize(description);
        verify(description, &program.module, stage)?;
        Ok(program)
    }

    /// Runs the stages that remain, up to and including `last`. Only `assembly` runs `emit`.
    pub fn advance(&mut self, description: &Description, last: Stage) -> Result<()> {
        self.advance_with(description, last, &Hooks::default())
    }

    pub fn advance_with(&mut self, description: &Description, last: Stage, hooks: &Hooks) -> Result<()> {
        let done = self.stage;
        if done >= last.min(Finalize) {
            return Ok(());
        }
        let mut tables = legalize::Tables::new(description);
        tables.coverage.selector.rules.is_traced = hooks.journal.is_some();
        for stage in STAGES.into_iter().filter(|&stage| done < stage && stage <= last.min(Finalize)) {
            run(&tables, &mut self.module, stage, hooks)?;
            self.finish(description, stage)?;
        }
        Ok(())
    }

    /// Runs all the stages that remain.
    pub fn assembly(mut self, description: &Description) -> Result<String> {
        self.advance(description, Finalize)?;
        emit::assembly(description, &self.module)
    }

    /// Runs all the stages that remain, for a target whose container is SPIR-V. `assembly` gives the text of the same.
    pub fn spirv(&mut self, description: &Description) -> Result<emit::spirv::Spirv> {
        self.advance(description, Finalize)?;
        emit::spirv::Spirv::new(description, &self.module)
    }

    /// Replaces the ops and types of the dialects above `to` by their meanings.
    pub fn lower(&mut self, description: &Description, to: DialectId) -> Result<()> {
        simplify::lower_dialects(description, &mut self.module, to)?;
        self.finish(description, self.stage)
    }

    /// Rewrites it by the rules of one dialect alone.
    pub fn apply_rules(&mut self, description: &Description, dialect: DialectId, hooks: &Hooks) -> Result<()> {
        simplify::apply_rules(description, &mut self.module, dialect, hooks)?;
        self.finish(description, self.stage)
    }

    fn finish(&mut self, description: &Description, stage: Stage) -> Result<()> {
        let _activity = Activity::enter_stage(stage);
        self.stage = stage;
        self.normalize(description);
        if cfg!(debug_assertions) {
            verify(description, &self.module, stage).map_err(Error::blame_rappel)?;
        }
        Ok(())
    }

    fn normalize(&mut self, description: &Description) {
        let stage = self.stage.form(description);
        self.module.functions.par_iter_mut().filter(|function| !function.is_declaration()).for_each(|function| {
            let mut order = Cfg::reverse_postorder(function);
            if stage >= Allocate {
                order.sort();
            }
            function.reorder_blocks(&order);
            function.renumber_values();
        });
        for contents in self.module.globals.iter_mut().filter_map(|global| global.contents.as_mut()) {
            contents.truncate(contents.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
        }
    }
}

fn run(tables: &legalize::Tables, module: &mut Module, stage: Stage, hooks: &Hooks) -> Result<()> {
    let description = tables.description();
    if stage > Simplify && description.target().is_none() {
        return Err(Error::new(&Location::UNKNOWN, format!("`{stage}` needs a target")));
    }
    let _activity = Activity::enter_stage(stage);
    match stage {
        _ if stage.form(description) != stage => Ok(()),
        Simplify => simplify::run(tables, module, hooks),
        Legalize => legalize::run(tables, module, hooks),
        Structure => structure::run(&tables.coverage, module),
        Select => select::run(&tables.coverage.selector, module, hooks),
        Schedule => each_function(module, |function| schedule::run(description, function)),
        Allocate => each_function(module, |function| allocate::run(description, function)),
        Finalize => each_function(module, |function| finalize::run(description, function)),
        Import | Emit => Ok(()),
    }
}

/// Runs `pass` on each function with a body, in parallel. The error is that of the first function that has one.
pub(crate) fn each_function(module: &mut Module, pass: impl Fn(&mut Function) -> Result<()> + Sync) -> Result<()> {
    let defined = module.functions.par_iter_mut().filter(|function| !function.is_declaration());
    let activity = Activity::current();
    let pass = |function: &mut Function| {
        let _activity = activity.enter_function(&function.name);
        pass(function)
    };
    defined.map(pass).find_first(Result::is_err).unwrap_or(Ok(()))
}
