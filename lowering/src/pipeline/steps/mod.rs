//! Pipelines that a user puts together from stages, rule sets, upstream passes and passes of their own.
//!
//! A pass on MLIR sees the input until something imports it, and after that the printed program, which is read back
//! as the stage that it was printed after.

mod parse;

use melior::Context;
use melior::ir::Module;
pub use parse::parse;
use tdgen::Description;
use tdgen::model::DialectId;

use crate::ir::Location;
use crate::mlir::{self, Document, Edit};
use crate::stages::import;
use crate::{Error, Hooks, Program, Result, STAGES, Stage, text};

pub enum Step<'a> {
    /// The stages that remain, up to this one. It is for the caller to run `emit`.
    Stage(Stage),
    /// The rules of one dialect alone.
    Rules(String),
    Upstream(String),
    Own(String, Box<Edit<'a>>),
}

#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub name: &'a str,
    pub bytes: &'a [u8],
    /// The one that it was printed after.
    pub stage: Option<Stage>,
}

pub enum Outcome {
    /// The text of a module that nothing has imported.
    Upstream(String),
    Program(Program),
}

/// Is told of parsing and of each step as it ends, with a way to print what it has left.
pub type Watcher<'w> = dyn FnMut(&str, &dyn Fn() -> String) + Send + 'w;

/// The name under which a watcher is told of parsing.
pub const PARSING: &str = "Parser";

pub struct Run<'a> {
    pub description: &'a Description,
    pub hooks: Hooks<'a>,
    pub steps: Vec<&'a Step<'a>>,
    /// Whether the text of an `Outcome::Upstream` has them.
    pub keeps_locations: bool,
}

impl<'a> Step<'a> {
    pub fn own(
        name: &str,
        edit: impl for<'c> Fn(&'c Context, &mut Module<'c>) -> Result<()> + Send + Sync + 'a,
    ) -> Self {
        Step::Own(name.into(), Box::new(edit))
    }

    pub fn name(&self) -> String {
        match self {
            Step::Stage(stage) => stage.to_string(),
            Step::Rules(dialect) => format!("rules{{dialect={dialect}}}"),
            Step::Upstream(name) | Step::Own(name, _) => name.clone(),
        }
    }

    fn works_on_mlir(&self) -> bool {
        matches!(self, Step::Upstream(_) | Step::Own(..))
    }

    fn apply(&self, document: &mut Document) -> Result<()> {
        match self {
            Step::Upstream(passes) => document.run_named_passes(passes),
            Step::Own(_, edit) => document.edit(edit),
            Step::Stage(_) | Step::Rules(_) => Ok(()),
        }
    }

    fn blame(&self, error: Error) -> Error {
        error.with_note(format!("in the step `{}` of the pipeline", self.name()))
    }
}

impl Run<'_> {
    /// Whether the steps can follow each other on a source that has passed `passed`. An error says why not.
    pub fn check(&self, mut passed: Option<Stage>) -> Result<(), String> {
        for step in &self.steps {
            let too_late = |passed: Stage| Err(format!("`{}` cannot run after `{passed}`", step.name()));
            match (step, passed) {
                (_, Some(Stage::Emit)) => return too_late(Stage::Emit),
                (Step::Stage(Stage::Simplify) | Step::Rules(_), Some(passed)) if passed > Stage::Simplify => {
                    return too_late(passed);
                }
                (Step::Stage(stage), Some(passed)) if *stage <= passed && *stage != Stage::Simplify => {
                    return too_late(passed);
                }
                (Step::Stage(stage), _) => passed = Some(*stage),
                (Step::Rules(dialect), _) => {
                    self.rule_set(dialect)?;
                    passed = passed.or(Some(Stage::Import));
                }
                (Step::Upstream(_) | Step::Own(..), _) => {}
            }
        }
        Ok(())
    }

    fn rule_set(&self, name: &str) -> Result<DialectId, String> {
        let portable = || self.description.dialects.iter().filter(|&(id, _)| !self.description.is_machine(id));
        portable().find(|(_, dialect)| dialect.name == name).map(|(id, _)| id).ok_or_else(|| {
            let known = itertools::join(portable().map(|(_, dialect)| &dialect.name), ", ");
            format!("cannot run the rules of `{name}`: the loaded dialects that are no targets are {known}")
        })
    }

    /// Needs steps that `check` accepts.
    pub fn on(&self, source: Source, watcher: &mut Watcher) -> Result<Outcome> {
        let (mut program, rest) = match source.stage {
            Some(stage) => {
                let program = text::read(self.description, source.name, source.bytes, stage)?;
                watcher(PARSING, &|| text::print(self.description, &program));
                (program, &self.steps[..])
            }
            None => {
                let (early, rest) = self.steps.split_at(self.steps.iter().take_while(|it| it.works_on_mlir()).count());
                match self.begin(source, early, !rest.is_empty(), watcher)? {
                    Outcome::Program(program) => (program, rest),
                    upstream => return Ok(upstream),
                }
            }
        };
        rest.iter().try_for_each(|step| self.step(step, &mut program, watcher))?;
        Ok(Outcome::Program(program))
    }

    fn begin(&self, source: Source, early: &[&Step], imports: bool, watcher: &mut Watcher) -> Result<Outcome> {
        let (mut module, mut upstream) = (None, String::new());
        mlir::read(source.name, source.bytes, |document| {
            watcher(PARSING, &|| document.text(false));
            for step in early {
                step.apply(document).map_err(|error| step.blame(error))?;
                watcher(&step.name(), &|| document.text(false));
            }
            match imports {
                true => module = Some(import::import_document(self.description, document)?),
                false => upstream = document.text(self.keeps_locations),
            }
            Ok(())
        })?;
        let Some(module) = module else { return Ok(Outcome::Upstream(upstream)) };
        let program = Program::new(self.description, module, Stage::Import)?;
        watcher(Stage::Import.into(), &|| text::print(self.description, &program));
        Ok(Outcome::Program(program))
    }

    fn step(&self, step: &Step, program: &mut Program, watcher: &mut Watcher) -> Result<()> {
        let description = self.description;
        match step {
            Step::Stage(last) => return self.stages(*last, program, watcher),
            Step::Rules(dialect) => {
                let dialect = self.rule_set(dialect).map_err(|why| Error::new(&Location::UNKNOWN, why))?;
                program.apply_rules(description, dialect, &self.hooks)?;
            }
            Step::Upstream(_) | Step::Own(..) => {
                let edited = text::edit(description, program, |document| step.apply(document));
                *program = edited.map_err(|error| step.blame(error))?;
            }
        }
        watcher(&step.name(), &|| text::print(description, program));
        Ok(())
    }

    fn stages(&self, last: Stage, program: &mut Program, watcher: &mut Watcher) -> Result<()> {
        // `simplify` takes whatever it leaves, so it may run again.
        let passed = if last == Stage::Simplify { Stage::Import } else { program.stage };
        program.stage = passed;
        for stage in STAGES.into_iter().filter(|&stage| passed < stage && stage <= last.min(Stage::Finalize)) {
            program.advance_with(self.description, stage, &self.hooks)?;
            watcher(stage.into(), &|| text::print(self.description, program));
        }
        Ok(())
    }
}
