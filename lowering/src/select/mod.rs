//! Rewrites legal `core` ops to the target's instructions.
//!
//! Needs every op to be legal. Leaves instructions, and the few `core` ops that later stages spell out. Each operand is
//! in the register class that its port wants, and flags are computed right where they are used.

mod advance;
mod flags;
mod segments;
mod transfers;
mod units;

use rustc_hash::FxHashSet;
use tdgen::Description;
use tdgen::graph::{Budget, Graph, Id};
use tdgen::model::{Op, Port, Type};
use tdgen::selection::{Coverage, Instruction, Selector};

use self::units::{Units, Untouched};
use crate::egraph::{Banks, Skeleton, Way, Ways};
use crate::ir::{Function, Module};
use crate::pipeline::each_function;
use crate::{Error, Hooks, Result, Stage};

/// With this, only the rules that make the function selectable run.
const NO_BUDGET: Budget = Budget { rounds: 0, nodes: 0 };

pub fn run(description: &Description, module: &mut Module, hooks: &Hooks) -> Result<()> {
    if description.code_object().is_some() {
        segments::lay_out(description, module)?;
    }
    let mut selector = Selector::new(description);
    selector.rules.is_traced = hooks.journal.is_some();
    each_function(module, |function| select(&selector, function, hooks))
}

fn select(selector: &Selector, function: &mut Function, hooks: &Hooks) -> Result<()> {
    function.sort_blocks();
    let units = Units::new(selector.description, function)?;
    let cover = |budget| cover(selector, function, &units, budget, hooks);
    *function = cover(Budget::for_graph).or_else(|_| cover(|_| NO_BUDGET))?;
    transfers::insert(selector, function, &units.homes)?;
    flags::recompute(selector.description, function);
    advance::run(selector.description, function);
    Ok(())
}

fn cover(
    selector: &Selector,
    function: &Function,
    units: &Units,
    budget: fn(&Graph) -> Budget,
    hooks: &Hooks,
) -> Result<Function> {
    let description = selector.description;
    let (skeleton, mut graph) = Skeleton::new(&selector.rules, function, false);
    let untouched = Untouched::new(description, &skeleton);
    let limit = Coverage::MAX_NODES * graph.node_count();
    graph.saturate(budget(&graph));
    for round in 0.. {
        let way_of = |instruction, result| hooks.priced(Stage::Select, &graph, way_of(&graph, instruction, result));
        let uniform = units.uniform_classes(&graph, &skeleton);
        let read = function.blocks.values().flat_map(|block| block.uses());
        let read: FxHashSet<Id> = read.map(|value| graph.find(skeleton.class(value))).collect();
        let is_uniform = |class: Id| uniform[usize::from(graph.find(class))];
        let forms = |instruction: Instruction| match untouched.allows(description, &skeleton, &instruction) {
            true => selector.forms(&graph, instruction, &is_uniform),
            false => Vec::new(),
        };
        let ways_of = |(instruction, at)| forms(instruction).into_iter().map(move |form| way_of(form, at));
        let of_class = |class: Id| {
            // An instruction that is there for its effect stands for an op with a result only if nothing reads that.
            let suffices = |it: &Instruction| !it.results.is_empty() || !read.contains(&class);
            let mut ways = Vec::new();
            selector.candidates(&graph, class, |it, at| {
                if suffices(&it) {
                    ways.extend(ways_of((it, at)))
                }
            });
            ways
        };
        let branches = |class: Id| {
            let fits =
                |it: &Instruction| !(is_uniform(class) && description.is_divergent_branch(&description.ops[it.op]));
            selector.branches(&graph, class).into_iter().filter(fits).flat_map(|it| ways_of((it, 0))).collect()
        };
        let of_branch = |class: Id| description.values().is_none().then(|| branches(class));
        let ways = Ways::new(&graph, &skeleton, of_class, of_branch);
        let Some(site) = ways.first_stuck() else {
            let ways = ways.with_banks(Banks::new(selector, units.homes.clone()), is_uniform);
            let Some(mut extraction) = hooks.extract(Stage::Select, ways) else { break };
            extraction.avoid_copies();
            extraction.fuse(selector, forms, way_of);
            let Some(selected) = hooks.place(Stage::Select, extraction) else { break };
            return Ok(selected);
        };
        // A spent budget must not block a needed lowering, so the rules go on where they are needed.
        let stuck = ways.stuck();
        if round >= Coverage::MAX_RULE_CHAIN || graph.node_count() > limit || !graph.rewrite_once(&stuck) {
            let what = skeleton.inst_at(site).map_or("this branch".into(), |inst| function.describe(description, inst));
            return Err(Error::new(skeleton.location(site), format!("the target has no instruction for {what}")));
        }
    }
    Err(Error::new(&function.location, format!("found no order for the instructions of `{}`", function.name)))
}

fn way_of(graph: &Graph, instruction: Instruction, result: usize) -> Way {
    let description = graph.description();
    let op @ Op { signature, asm, .. } = &description.ops[instruction.op];
    let class_of = |port: Option<&Port>, ty: Option<Type>| {
        port.and_then(|port| port.class).or_else(|| description.default_class(ty?))
    };
    let register_class = class_of(signature.results.get(result), instruction.results.get(result).copied());
    // Poison takes no instruction.
    let is_free = asm.is_none() && instruction.operands.is_empty();
    let cost = if is_free { 0 } else { description.cost(op) };
    let mut way = Way { register_class, ..Way::new(instruction, result, cost) };
    for (at, (operand, wanted)) in way.operands.iter_mut().enumerate() {
        *wanted = class_of(signature.operands.get(at), graph.facts(*operand).ty);
    }
    way
}
