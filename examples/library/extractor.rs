//! The usual extractor of e-graphs, which takes the cheapest tree for each class, compared with Rappel's.
//!
//! A tree pays for a value at each use, and so likes to compute one again as a part of each instruction that reads it.

use std::fmt::Write;
use std::sync::Mutex;

use rappel::melior::ir::Module;
use rappel::{Description, EGraph, Pipeline, Stage};

pub fn cheapest_trees(graph: EGraph) -> Vec<usize> {
    let (mut choices, mut costs) = (Vec::new(), Vec::<f64>::new());
    for class in 0..graph.class_count() {
        let trees =
            graph.nodes(class).map(|it| it.cost() as f64 + it.children().iter().map(|&c| costs[c]).sum::<f64>());
        let (choice, cost) = trees.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).expect("a class has a node");
        choices.push(choice);
        costs.push(cost);
    }
    choices
}

/// Each for Rappel's extractor, then for the trees.
pub struct Comparison {
    /// On the same graphs, those of `select`.
    pub costs: [u64; 2],
    pub instructions: [usize; 2],
}

pub fn compare(description: &Description, module: &Module) -> crate::Result<Comparison> {
    let costs = Mutex::new([0; 2]);
    let ours = Pipeline::new(description).extractor(|graph| {
        if graph.stage() == Stage::Select {
            let mut costs = costs.lock().unwrap();
            costs[0] += graph.cost(graph.choices()).unwrap();
            costs[1] += graph.cost(&cheapest_trees(graph)).unwrap();
        }
        graph.choices().to_vec()
    });
    let trees = Pipeline::new(description).extractor(cheapest_trees);
    let is_instruction = |line: &&str| line.starts_with('\t') && !line.starts_with("\t.");
    let instructions =
        [ours.assembly(module)?, trees.assembly(module)?].map(|it| it.lines().filter(is_instruction).count());
    let costs = *costs.lock().unwrap();
    Ok(Comparison { costs, instructions })
}

pub fn run(files: &[String]) -> crate::Result<String> {
    let (neon, context) = (Description::load(&["neon"])?, rappel::context());
    let mut table = format!("{:>10}{:>10}{:>14}{:>10}\n", "cost", "of trees", "instructions", "of trees");
    for file in files {
        let module = Module::parse(&context, &std::fs::read_to_string(file)?).ok_or("it is not MLIR")?;
        let Comparison { costs, instructions } = compare(&neon, &module)?;
        writeln!(table, "{:>10}{:>10}{:>14}{:>10}  {file}", costs[0], costs[1], instructions[0], instructions[1])?;
    }
    Ok(table)
}
