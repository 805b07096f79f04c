//! Running steps on a melior module. The module crosses the border as text, so the caller's context is never shared.

use std::fmt;
use std::sync::OnceLock;

use itertools::Itertools;
use lowering::ir::Location;
use lowering::steps::{self, Outcome, Run, Source, Step};
use lowering::text::{self, Header};
use lowering::{Hooks, Program, Snapshot};
use melior::Context;
use melior::ir::Module;
use melior::ir::operation::{OperationLike, OperationPrintingFlags};
use tdgen::model::Container;

use super::{Candidate, Description, EGraph, Error, Stage};

type CostModel<'a> = dyn Fn(Candidate) -> u32 + Send + Sync + 'a;
type Extractor<'a> = dyn Fn(EGraph) -> Vec<usize> + Send + Sync + 'a;

/// Steps to run in order: stages, rule sets, upstream passes and passes of your own.
///
/// Functions compile in parallel, so what is given to it may be called from several threads at once, and in any order.
#[must_use]
pub struct Pipeline<'a> {
    description: &'a tdgen::Description,
    steps: Vec<Step<'a>>,
    cost_model: Option<Box<CostModel<'a>>>,
    extractor: Option<Box<Extractor<'a>>>,
}

impl<'a> Pipeline<'a> {
    /// One without steps.
    pub fn new(description: &'a Description) -> Self {
        Pipeline { description: &description.0, steps: Vec::new(), cost_model: None, extractor: None }
    }

    /// Appends the stages that remain, up to and including this one.
    pub fn stage(mut self, last: Stage) -> Self {
        self.steps.push(Step::Stage(last.inner()));
        self
    }

    /// Appends steps as `rappel opt --pipeline` spells them, such as `"func.func(cse),rules{dialect=mine},simplify"`.
    ///
    /// `emit` is not among them: it is [`assembly`](Self::assembly) or [`spirv`](Self::spirv).
    pub fn steps(mut self, text: &str) -> Result<Self, Error> {
        let parsed = steps::parse(text).map_err(Error)?;
        if parsed.iter().any(|step| matches!(step, Step::Stage(lowering::Stage::Emit))) {
            return Err(Error("`emit` leaves no module: call `assembly` or `spirv` in its place".into()));
        }
        self.steps.extend(parsed);
        Ok(self)
    }

    /// Appends a pass, which messages call `name`.
    ///
    /// It gets the module as the steps before it left it, in a context of the pipeline's own. After a stage that is the
    /// stage's printed form, and what the pass leaves is verified to be one too.
    pub fn pass(
        mut self,
        name: &str,
        pass: impl for<'c> Fn(&'c Context, &mut Module<'c>) -> Result<(), Box<dyn std::error::Error>> + Send + Sync + 'a,
    ) -> Self {
        self.steps.push(Step::own(name, move |context, module| {
            pass(context, module).map_err(|why| lowering::Error::new(&Location::UNKNOWN, why.to_string()))
        }));
        self
    }

    /// Replaces the cost of each op that an e-graph could choose. A cost above 1,000,000 counts as that.
    ///
    /// Costs only choose among forms: an op without an alternative is taken at any price.
    pub fn cost_model(mut self, model: impl Fn(Candidate) -> u32 + Send + Sync + 'a) -> Self {
        self.cost_model = Some(Box::new(model));
        self
    }

    /// Replaces the extractor. It gives, for each class, the position of the node that is to compute it.
    ///
    /// In `select`, instructions with several outputs are then tried against that choice, as they are against Rappel's.
    pub fn extractor(mut self, extractor: impl Fn(EGraph) -> Vec<usize> + Send + Sync + 'a) -> Self {
        self.extractor = Some(Box::new(extractor));
        self
    }

    /// Runs the steps on a copy of `module`, which may be what an earlier run gave.
    ///
    /// The result is made in `context`, which must be like [`context`](crate::context)'s.
    pub fn run<'c>(&self, context: &'c Context, module: &Module) -> Result<Module<'c>, Error> {
        let text = self.execute(module, None, |outcome| match outcome {
            Outcome::Upstream(text) => Ok(text),
            Outcome::Program(program) => Ok(text::print(self.description, &program)),
        })?;
        let unfit = || Error("the context cannot hold the result: take one from `rappel::context`".into());
        Module::parse(context, &text).ok_or_else(unfit)
    }

    /// Runs the steps and then all the stages that remain. For a SPIR-V target it gives the module's text.
    pub fn assembly(&self, module: &Module) -> Result<String, Error> {
        self.compile(module, |program| program.assembly(self.description))
    }

    /// Runs the steps and then all the stages that remain, for a SPIR-V target, and gives the module's words.
    pub fn spirv(&self, module: &Module) -> Result<Vec<u32>, Error> {
        if self.description.target().is_none_or(|target| target.container != Container::Spirv) {
            return Err(Error("`spirv` needs a target that writes SPIR-V".into()));
        }
        self.compile(module, |mut program| Ok(program.spirv(self.description)?.words()))
    }

    fn compile<T: Send>(
        &self,
        module: &Module,
        emit: impl FnOnce(Program) -> lowering::Result<T> + Send,
    ) -> Result<T, Error> {
        self.execute(module, Some(&Step::Stage(lowering::Stage::Emit)), |outcome| match outcome {
            Outcome::Program(program) => emit(program),
            Outcome::Upstream(_) => unreachable!("a stage imports the module"),
        })
    }

    fn execute<T: Send>(
        &self,
        module: &Module,
        last: Option<&Step>,
        finish: impl FnOnce(Outcome) -> lowering::Result<T> + Send,
    ) -> Result<T, Error> {
        let (name, text) = ("<printed module>", printed(module)?);
        let misfit = OnceLock::new();
        let cost_model = self.cost_model.as_ref().map(|model| move |it: &lowering::Candidate| model(Candidate(it)));
        let extractor = self.extractor.as_ref().map(|extractor| {
            |graph: &Snapshot| checked(extractor.as_ref(), EGraph(graph)).map_err(|error| misfit.set(error)).ok()
        });
        let cost_model = cost_model.as_ref().map(|it| it as &lowering::CostModel);
        let hooks = Hooks { cost_model, extractor: extractor.as_ref().map(|it| it as _), journal: None };
        let steps = self.steps.iter().chain(last).collect();
        let run = Run { description: self.description, hooks, steps, keeps_locations: true };
        let work = || {
            let header = Header::read(name, text.as_bytes()).map_err(Error::of)?;
            header.iter().try_for_each(|header| self.check_fit(header))?;
            let source = Source { name, bytes: text.as_bytes(), stage: header.map(|header| header.stage) };
            run.check(source.stage).map_err(Error)?;
            run.on(source, &mut |_, _| {}).and_then(finish).map_err(Error::of)
        };
        let outcome = lowering::with_threads(0, work).map_err(Error::of)?;
        misfit.get().cloned().map_or(outcome, Err)
    }

    fn check_fit(&self, header: &Header) -> Result<(), Error> {
        let Some(printed) = header.target.as_ref().filter(|_| header.is_bound()) else { return Ok(()) };
        let enabled = || self.description.enabled_features().sorted();
        if self.description.target().is_none_or(|target| target.name != *printed) {
            Err(Error(format!("the module is for the target `{printed}`, which is not the description's")))
        } else if header.features.as_ref().is_some_and(|features| !features.iter().sorted().eq(enabled())) {
            Err(Error(
                "the module was made with other features, or for another processor, than the description has".into(),
            ))
        } else {
            Ok(())
        }
    }
}

impl fmt::Debug for Pipeline<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let steps = self.steps.iter().map(Step::name).collect_vec();
        f.debug_struct("Pipeline").field("steps", &steps).finish_non_exhaustive()
    }
}

/// In generic form, which also a module that does not verify has.
fn printed(module: &Module) -> Result<String, Error> {
    let flags = OperationPrintingFlags::new().enable_debug_info(true, false).print_generic_operation_form();
    let text = module.as_operation().to_string_with_flags(flags).map_err(|why| Error(why.to_string()))?;
    // What melior parses has no file name, and would be taken for a place in this very text.
    Ok(text.replace("loc(\"-\":", "loc(\"<module>\":"))
}

fn checked(extractor: &Extractor, graph: EGraph) -> Result<Vec<usize>, Error> {
    let choices = extractor(graph);
    let misfit = || Error(format!("the extractor must choose a node for each class of `{}`", graph.function()));
    graph.cost(&choices).map(|_| choices).ok_or_else(misfit)
}
