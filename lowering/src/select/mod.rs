//! Rewrites legal `core` ops to the target's instructions.
//!
//! Needs every op to be legal. Leaves instructions, and the few `core` ops that later stages spell out. Each operand is
//! in the register class that its port wants, and flags are computed right where they are used.

mod flags;
mod transfers;

use tdgen::Description;
use tdgen::graph::{Budget, Graph, Id};
use tdgen::model::{Op, Port, Type};
use tdgen::selection::{Coverage, Instruction, Selector};

use crate::egraph::{Extraction, Skeleton, Way, Ways};
use crate::ir::{Function, Module};
use crate::pipeline::each_function;
use crate::{Error, Result};

/// With this, only the rules that make the function selectable run.
const NO_BUDGET: Budget = Budget { rounds: 0, nodes: 0 };

pub fn run(description: &Description, module: &mut Module) -> Result<()> {
    let selector = Selector::new(description);
    each_function(module, |function| select(&selector, function))
}

fn select(selector: &Selector, function: &mut Function) -> Result<()> {
    function.sort_blocks();
    *function = cover(selector, function, Budget::for_graph).or_else(|_| cover(selector, function, |_| NO_BUDGET))?;
    transfers::insert(selector, function)?;
    flags::recompute(selector.description, function);
    Ok(())
}

fn cover(selector: &Selector, function: &Function, budget: fn(&Graph) -> Budget) -> Result<Function> {
    let description = selector.description;
    let (skeleton, mut graph) = Skeleton::new(description, function, None);
    let limit = Coverage::MAX_NODES * graph.size();
    graph.saturate(&selector.rules, budget(&graph));
    for round in 0.. {
        let way_of = |instruction, result| way_of(&graph, instruction, result);
        let of_class =
            |class: Id| selector.candidates(&graph, class).into_iter().map(|(it, at)| way_of(it, at)).collect();
        let branches = |class: Id| selector.branches(&graph, class).into_iter().map(|it| way_of(it, 0)).collect();
        let of_branch = |class: Id| description.values().is_none().then(|| branches(class));
        let ways = Ways::new(&graph, &skeleton, of_class, of_branch);
        let Some(site) = ways.first_stuck() else {
            let Some(mut extraction) = Extraction::new(ways) else { break };
            extraction.fuse(selector, way_of);
            let Some(selected) = extraction.place() else { break };
            return Ok(selected);
        };
        // A spent budget must not block a needed lowering, so the rules go on where they are needed.
        let stuck = ways.stuck();
        if round >= Coverage::MAX_RULE_CHAIN || graph.size() > limit || !graph.rewrite_once(&selector.rules, &stuck) {
            let what = skeleton.inst_at(site).map_or("this branch".into(), |inst| function.describe(description, inst));
            return Err(Error::new(skeleton.location(site), format!("the target has no instruction for {what}")));
        }
    }
    Err(Error::new(&function.location, format!("found no order for the instructions of `{}`", function.name)))
}

fn way_of(graph: &Graph, instruction: Instruction, result: usize) -> Way {
    let description = graph.description();
    let Op { signature, cost, asm, .. } = &description.ops[instruction.op];
    let class_of = |port: Option<&Port>, ty: Option<Type>| {
        port.and_then(|port| port.class).or_else(|| description.default_class(ty?))
    };
    let register_class = class_of(signature.results.get(result), instruction.results.get(result).copied());
    // Poison takes no instruction.
    let is_free = asm.is_none() && instruction.operands.is_empty();
    let mut way = Way { register_class, ..Way::new(instruction, result, if is_free { 0 } else { *cost }) };
    for (at, (operand, wanted)) in way.operands.iter_mut().enumerate() {
        *wanted = class_of(signature.operands.get(at), graph.facts(*operand).ty);
    }
    way
}
