//! Allocates registers for a target whose work items are the lanes of a wave, and gives the wave its one way through
//! the code.
//!
//! Needs what `ir::waves` describes. Leaves the target's instructions with their places, and no block parameters.
//!
//! There are two control flows. A lane follows the *logical* one, which is the function's. The wave follows the
//! *linear* one, through every block that any of its lanes needs, while the others wait. A `per_lane` register is
//! written only for the lanes that run, so it is live along the logical flow. Any other is live also wherever the wave
//! goes while a lane that needs it waits.

mod assign;
mod check;
mod code;
mod entry;
mod exits;
mod linearize;
mod moves;
mod order;
mod prepare;
mod ranges;
mod rewrite;
mod routes;
mod shortcuts;
mod translate;

use cranelift_entity::SecondaryMap;
use tdgen::Description;
use tdgen::model::RegisterClassId;

use crate::amdhsa::Resources;
use crate::ir::{Function, Value};
use crate::stages::finalize;
use crate::{Error, Result};
use order::Order;
use routes::Routes;

type Classes = SecondaryMap<Value, Option<RegisterClassId>>;

pub fn run(description: &Description, function: &mut Function) -> Result<()> {
    if function.kernel.is_none() {
        let message = format!("`{}` is no kernel, and this target compiles only kernels", function.name);
        return Err(Error::new(&function.location, message));
    }
    let mut classes = function.register_classes(description);
    shortcuts::run(description, function, &classes);
    prepare::run(description, function, &mut classes);
    exits::run(description, function, &mut classes);
    let order = Order::impose(function)?;
    let routes = Routes::new(description, function, &order, &classes);
    let attempt = |opens_scratch| {
        let mut code = translate::run(description, function, &classes, opens_scratch)?;
        linearize::run(&mut code, function, &order, &routes);
        let ranges = ranges::find(&mut code, function);
        let assignment = assign::run(&code, function, &ranges)?;
        check::run(&code, function, &assignment)?;
        Ok((code, assignment))
    };
    // Opening scratch memory takes registers of its own, so a function that turns out to spill starts again.
    let has_slots = Resources::of(description, function).private_bytes > 0;
    let (mut code, mut assignment) = attempt(has_slots)?;
    if !has_slots && assignment.spills_to_memory(description) {
        (code, assignment) = attempt(true)?;
    }
    *function = rewrite::run(&code, function, &assignment)?;
    finalize::thread_jumps(function);
    finalize::use_placeholders(description, function);
    Resources::of(description, function).check(description, function)
}
