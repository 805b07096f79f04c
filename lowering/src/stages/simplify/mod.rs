//! Improves the program before anything is fitted to registers.
//!
//! Takes any dialects, at the types as written. Leaves `core`, with arithmetic lifted to idioms, values that a loop
//! does not change moved out of it, and each address in a loop advanced by a pointer of its own.

mod addresses;
mod branches;
mod bytes;
mod costs;
mod dialect_rules;
mod dialects;
mod extensions;
mod inline;
mod launch;
mod loops;
mod memory;
mod slots;
mod spaces;
mod speculate;
mod sums;
mod thread;
mod waves;

pub use branches::run as tidy_branches;
pub use dialects::lower_dialects;
pub use loops::rotate::run as rotate_loops;
use tdgen::Description;
use tdgen::graph::{Budget, Graph, Id, Node, RuleSet};
use tdgen::model::DialectId;
use tdgen::selection::Instruction;

use self::costs::Costs;
use self::loops::{count_down, invariants, partial, peel, rotate, unroll};
use self::memory::{Memory, versions};
use crate::egraph::{Skeleton, Way, Ways};
use crate::ir::{Function, Module};
use crate::pipeline::each_function;
use crate::stages::legalize::Tables;
use crate::{Candidate, Hooks, Result, Stage};

pub fn run(tables: &Tables, module: &mut Module, hooks: &Hooks) -> Result<()> {
    let description = tables.description();
    dialects::lower_to_target(description, module, hooks)?;
    inline::run(description, module)?;
    let (mut rules, costs) = (RuleSet::portable(description), Costs::new(tables));
    rules.is_traced = hooks.journal.is_some();
    each_function(module, |function| {
        launch::run(description, function);
        branches::run(description, function);
        spaces::infer(description, function);
        if description.gpu().is_none() && function.keeps_size {
            bytes::run(description, function);
            extensions::run(description, function);
        }
        Ok(())
    })?;
    spaces::settle_constants(description, module);
    each_function(module, |function| {
        match (description.gpu(), description.execution_mask()) {
            (None, _) => prepare_for_cpu(description, function),
            (_, None) => {
                unroll::run(description, function);
                slots::promote(description, function);
                addresses::run(description, function);
            }
            (_, Some(_)) => {
                slots::promote(description, function);
                waves::straighten(description, function);
                unroll::run(description, function);
                slots::promote(description, function);
                waves::shorten(description, function);
            }
        }
        rewrite(&rules, function, hooks, |function, graph, node| costs.of_node(function, graph, node));
        branches::run(description, function);
        match (description.gpu(), description.execution_mask()) {
            (None, _) => finish_for_cpu(description, function),
            (_, None) => {}
            (_, Some(_)) => waves::merge_accesses(description, function),
        }
        function.unaliased.clear();
        Ok(())
    })?;
    // A rule or an idiom of a user's dialect may have brought its ops back.
    match description.dialects.keys().any(|dialect| description.is_above_core(dialect)) {
        true => dialects::lower_to_target(description, module, hooks),
        false => Ok(()),
    }
}

/// The e-graph alone, with the rules of one dialect. An op above `core` costs what its meaning does.
pub fn apply_rules(description: &Description, module: &mut Module, dialect: DialectId, hooks: &Hooks) -> Result<()> {
    let tables = Tables::new(description);
    let (rules, costs) = (RuleSet::of(description, |rule| rule.dialect == dialect), Costs::new(&tables));
    let by_meaning = dialect_rules::costs(description);
    let cost_model = |it: &Candidate| {
        let cost = if description.is_above_core(description.ops[it.op].dialect) { by_meaning[it.op] } else { it.cost };
        hooks.cost_model.map_or(cost, |model| model(&Candidate { cost, ..it.clone() }))
    };
    let hooks = &Hooks { cost_model: Some(&cost_model), ..*hooks };
    each_function(module, |function| {
        rewrite(&rules, function, hooks, |function, graph, node| costs.of_node(function, graph, node));
        Ok(())
    })
}

/// What lets the e-graph see more.
fn prepare_for_cpu(description: &Description, function: &mut Function) {
    slots::hoist(description, function);
    slots::promote(description, function);
    if function.blocks.len() > 1 && !function.keeps_size {
        speculate::run(description, function);
        thread::run(description, function);
        rotate::run(description, function);
        thread::run(description, function);
        invariants::run(description, function);
        peel::run(description, function);
        unroll::run(description, function);
        slots::promote(description, function);
    }
    addresses::run(description, function);
    Memory::new(description, &[]).remove_redundant(function);
    count_down::run(description, function);
}

/// What needs equal addresses to be one value, and loops to have their final size.
fn finish_for_cpu(description: &Description, function: &mut Function) {
    let mut memory = Memory::new(description, &[]);
    memory.remove_redundant(function);
    if function.keeps_size || function.blocks.len() == 1 || description.cpu().is_none() {
        return memory.pair_up(function);
    }
    memory.leave_loops(function);
    let rolled = function.clone();
    partial::run(description, function);
    versions::run(description, function, rolled);
    count_down::run(description, function);
}

/// If the cheapest form cannot be put in order, the function is right as it is.
fn rewrite(rules: &RuleSet, function: &mut Function, hooks: &Hooks, cost: impl Fn(&Function, &Graph, &Node) -> u32) {
    let (skeleton, mut graph) = Skeleton::new(rules, function, true);
    graph.saturate(Budget::for_graph(&graph));
    let of_class = |class: Id, ways: &mut Vec<Way>| {
        for node in graph.useful_nodes(class) {
            let way = Instruction::of_node(&graph, node).map(|it| Way::new(it, 0, cost(function, &graph, node)));
            ways.extend(way.map(|way| hooks.priced(Stage::Simplify, &graph, way)));
        }
    };
    let extraction = hooks.extract(Stage::Simplify, Ways::new(&graph, &skeleton, of_class, |_| None));
    if let Some(rewritten) = extraction.and_then(|extraction| hooks.place(Stage::Simplify, extraction)) {
        *function = rewritten;
    }
}
