//! Rewrites legal `core` ops to the target's instructions.
//!
//! Needs every op to be legal. Leaves instructions, and the few `core` ops that later stages spell out. Each operand is
//! in the register class that its port wants, and flags are computed right where they are used.

mod advance;
mod flags;
mod segments;
mod transfers;
mod units;

use std::sync::OnceLock;

use tdgen::graph::{Budget, Graph, Id};
use tdgen::model::{Op, Port, Type};
use tdgen::selection::{Coverage, Instruction, Selector};

use self::units::{Units, Untouched};
use crate::egraph::{Banks, Skeleton, Structures, Way, Ways};
use crate::ir::{Function, Module};
use crate::pipeline::each_function;
use crate::{Error, Hooks, Result, Stage};

/// With this, only the rules that make the function selectable run.
const NO_BUDGET: Budget = Budget { rounds: 0, nodes: 0 };

/// What all the functions of a module share.
struct Target<'a, 'd> {
    selector: &'a Selector<'d>,
    hooks: &'a Hooks<'a>,
    structures: Structures,
    advancing: advance::Forms,
    /// Of each op, once it has been asked for.
    costs: Vec<OnceLock<u32>>,
}

pub fn run(selector: &Selector, module: &mut Module, hooks: &Hooks) -> Result<()> {
    let description = selector.description;
    if description.code_object().is_some() {
        segments::lay_out(description, module)?;
    }
    let (advancing, costs) = (advance::Forms::new(description), vec![OnceLock::new(); description.ops.len()]);
    let target = Target { selector, hooks, structures: Structures::default(), advancing, costs };
    each_function(module, |function| select(&target, function))
}

fn select(target: &Target, function: &mut Function) -> Result<()> {
    let selector = target.selector;
    function.sort_blocks();
    let units = Units::new(selector.description, function)?;
    let cover = |budget| cover(target, function, &units, budget);
    *function = cover(Budget::for_graph).or_else(|_| cover(|_| NO_BUDGET))?;
    transfers::insert(selector, function, &units.homes)?;
    flags::recompute(selector.description, function);
    advance::run(selector.description, &target.advancing, function);
    Ok(())
}

fn cover(target: &Target, function: &Function, units: &Units, budget: fn(&Graph) -> Budget) -> Result<Function> {
    let (Target { selector, hooks, .. }, description) = (target, target.selector.description);
    let (skeleton, mut graph) = Skeleton::new(&selector.rules, function, false);
    let untouched = Untouched::new(description, &skeleton);
    let limit = Coverage::MAX_NODES * graph.node_count();
    graph.saturate(budget(&graph));
    for round in 0.. {
        let way_of = |instruction, result| target.way_of(&graph, instruction, result);
        let uniform = units.uniform_classes(&graph, &skeleton);
        let mut is_read = vec![false; graph.size()];
        let read = function.blocks.values().flat_map(|block| block.uses());
        read.for_each(|value| is_read[usize::from(graph.find(skeleton.class(value)))] = true);
        let is_uniform = |class: Id| uniform[usize::from(graph.find(class))];
        let forms = |instruction: Instruction, take: &mut dyn FnMut(Instruction)| {
            if untouched.allows(description, &skeleton, &instruction) {
                selector.forms(&graph, instruction, &is_uniform, take);
            }
        };
        let of_class = |class: Id, ways: &mut Vec<Way>| {
            selector.candidates(&graph, class, |instruction, at| {
                // An instruction that is there for its effect stands for an op with a result only if nothing reads that.
                if !instruction.results.is_empty() || !is_read[usize::from(class)] {
                    forms(instruction, &mut |form| ways.push(way_of(form, at)));
                }
            });
        };
        let branches = |class: Id| {
            let fits =
                |it: &Instruction| !(is_uniform(class) && description.is_divergent_branch(&description.ops[it.op]));
            let mut ways = Vec::new();
            for branch in selector.branches(&graph, class).into_iter().filter(fits) {
                forms(branch, &mut |form| ways.push(way_of(form, 0)));
            }
            ways
        };
        let of_branch = |class: Id| description.values().is_none().then(|| branches(class));
        let ways = Ways::new(&graph, &skeleton, of_class, of_branch);
        let Some(site) = ways.first_stuck() else {
            let ways = ways.with_banks(Banks::new(selector, units.homes.clone()), is_uniform);
            let Some(mut extraction) = hooks.extract(Stage::Select, ways) else { break };
            extraction.avoid_copies();
            extraction.fuse(selector, &target.structures, forms, way_of);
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

impl Target<'_, '_> {
    fn way_of(&self, graph: &Graph, instruction: Instruction, result: usize) -> Way {
        let description = graph.description();
        let op @ Op { signature, asm, .. } = &description.ops[instruction.op];
        let class_of = |port: Option<&Port>, ty: Option<Type>| description.class_at(port, ty?);
        let register_class = class_of(signature.results.get(result), instruction.results.get(result).copied());
        // Poison takes no instruction.
        let is_free = asm.is_none() && instruction.operands.is_empty();
        let cost = self.costs[instruction.op.as_u32() as usize].get_or_init(|| description.cost(op));
        let mut way = Way::new(instruction, result, if is_free { 0 } else { *cost });
        way.register_class = register_class;
        for (at, (operand, wanted)) in way.operands.iter_mut().enumerate() {
            *wanted = class_of(signature.operands.get(at), graph.facts(*operand).ty);
        }
        self.hooks.priced(Stage::Select, graph, way)
    }
}
