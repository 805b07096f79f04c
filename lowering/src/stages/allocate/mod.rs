//! Gives every value its registers, and inserts the moves, spills and reloads between them.
//!
//! Needs machine instructions whose operands are in their ports' classes. Leaves what `ir::place` describes.
//!
//! The work is split so that quality and success do not depend on each other. `webs` and `homes` look at the whole
//! function and suggest a register for each value. `walk` then goes through the code once, follows the suggestions
//! where it can, and moves or evicts values where it cannot, so it succeeds whatever they are.

mod check;
mod forward;
mod homes;
mod liveness;
mod moves;
mod prepare;
mod prune;
mod ranges;
mod registers;
mod rewrite;
mod variables;
mod walk;
mod waves;
mod webs;

use tdgen::Description;

pub use check::check;
pub(crate) use check::check_places;
use liveness::Liveness;
use registers::RegisterFile;
use variables::Variables;

use crate::ir::{CallPlaces, Cfg, Function, Inst};
use crate::{Error, Result};

/// What is known of the function before any register is chosen.
struct Problem<'a> {
    description: &'a Description,
    function: &'a Function,
    cfg: &'a Cfg,
    registers: &'a RegisterFile<'a>,
    variables: &'a Variables,
    liveness: &'a Liveness,
    /// Where the function's own parameters and results lie.
    boundary: &'a CallPlaces,
}

pub fn run(description: &Description, function: &mut Function) -> Result<()> {
    if function.is_declaration() {
        return Ok(());
    }
    if description.execution_mask().is_some() {
        return waves::run(description, function);
    }
    let unfit = || Error::new(&function.location, "the target's convention cannot pass this function's values");
    let boundary = &CallPlaces::new(description, &function.signature).ok_or_else(unfit)?;
    let registers = &RegisterFile::new(description).ok_or_else(unfit)?;
    prepare::separate_returns(function);
    function.reorder_blocks(&Cfg::new(function).nested_order());
    prepare::number_slots(description, function);

    let cfg = &Cfg::new(function);
    let variables = &Variables::new(description, function, boundary)?;
    let liveness = &Liveness::new(description, function, cfg, variables);
    let problem = Problem { description, function, cfg, registers, variables, liveness, boundary };
    let webs = webs::coalesce(&problem);
    let homes = homes::choose(&problem, &webs);
    let plan = walk::plan(&problem, &webs, homes)?;
    let spills = rewrite::Spills::decide(&problem, &webs, &plan);

    rewrite::apply(description, function, variables, plan, &spills);
    forward::forward_copies(description, function);
    prune::remove_dead_writes(description, function, variables, boundary);
    check(description, function).map_err(Error::blame_rappel)
}

impl Problem<'_> {
    fn call_places(&self, call: &Inst) -> Result<CallPlaces> {
        CallPlaces::of_call(self.description, self.function, call)
            .ok_or_else(|| Error::new(&call.location, "the target's convention cannot pass this call's values"))
    }
}
