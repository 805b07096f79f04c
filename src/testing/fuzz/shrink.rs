//! Finds the programs that make a batch fail, and takes away every step that a failure does not need.

use lowering::Stage;

use super::recipe::Recipe;
use super::trial::{Executor, Fault, Trial};

/// How many simpler programs are tried. Each costs a machine an assembler and a linker, or a driver's start.
const TRIES: usize = 400;
const TRIES_ON_MACHINE: usize = 40;

pub struct Finding {
    /// One, unless they fail only together.
    pub recipes: Vec<Recipe>,
    pub fault: Fault,
}

/// Up to `room` parts of a batch that has this fault, each of which fails by itself.
pub fn isolate(trial: &Trial, executor: Executor, recipes: &[Recipe], fault: Fault, room: usize) -> Vec<Finding> {
    let mut found = Vec::new();
    if recipes.len() > 1 {
        let suspects = fault.programs.iter().map(|&at| &recipes[at..=at]);
        for (is_half, part) in
            suspects.map(|it| (false, it)).chain(recipes.chunks(recipes.len().div_ceil(2)).map(|it| (true, it)))
        {
            let is_explained = is_half && !fault.programs.is_empty() && !found.is_empty();
            if found.len() < room
                && !is_explained
                && let Err(fault) = trial.run(part, executor)
            {
                found.extend(isolate(trial, executor, part, fault, room - found.len()));
            }
        }
    }
    if found.is_empty() { vec![Finding { recipes: recipes.to_vec(), fault }] } else { found }
}

pub fn shrink(trial: &Trial, executor: Executor, mut finding: Finding) -> Finding {
    let quick = Executor::Interpreter(Stage::Finalize);
    let is_seen_quickly = trial.run(&finding.recipes, quick).is_err();
    let (executor, mut tries) = if is_seen_quickly { (quick, TRIES) } else { (executor, TRIES_ON_MACHINE) };
    loop {
        let mut has_shrunk = false;
        for program in 0..finding.recipes.len() {
            for step in (0..finding.recipes[program].len()).rev() {
                for simpler in finding.recipes[program].simpler_at(step) {
                    let Some(left) = tries.checked_sub(1) else { return finding };
                    let mut recipes = finding.recipes.clone();
                    (recipes[program], tries) = (simpler, left);
                    if let Some(fault) =
                        trial.run(&recipes, executor).err().filter(|it| it.symptom == finding.fault.symptom)
                    {
                        (finding, has_shrunk) = (Finding { recipes, fault }, true);
                        break;
                    }
                }
            }
        }
        if !has_shrunk {
            return finding;
        }
    }
}
