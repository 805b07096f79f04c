//! `rappel fuzz`: compiles seeded random programs, and compares each with what the interpreter makes of its source.
//!
//! In order: a seed gives a `recipe`, `write` makes MLIR of it, `batch` joins many and gives them data, `trial` runs
//! them both ways, and `shrink` cuts a failure down.

mod batch;
mod recipe;
mod shrink;
mod trial;
mod write;

use std::fmt::Write;
use std::path::PathBuf;

use indicatif::ProgressBar;
use itertools::Itertools;
use lowering::Stage;
use tdgen::Description;
use tdgen::model::{Search, Type};

use self::batch::Batch;
use self::recipe::Recipe;
use self::shrink::Finding;
use self::trial::{Executor, Symptom, Trial};
use self::write::Latitude;
use super::rig::{Rig, array_of, target_of};
use crate::data::npy;
use crate::failure::{Failure, Result};
use crate::input::{change_feature, load_description};
use crate::output;

/// How many programs share a module. On a GPU they become one function, for which a driver takes more than linear
/// time, most of all where each lane of a vector is an access of its own.
const BATCH: usize = 100;
const KERNEL_BATCH: usize = 16;
const LOGICAL_BATCH: usize = 3;

/// One seed in so many is compiled with worst-choice extraction.
const WORST_CHOICE_PERIOD: u64 = 4;
const MAX_FINDINGS: usize = 8;

#[derive(clap::Args)]
pub struct Fuzz {
    /// A shipped target, or the path of a `.tdl` file
    #[arg(long, value_name = "T")]
    target: String,

    /// Turns features of the target on and off
    #[arg(long, value_name = "+A,-B", value_delimiter = ',', allow_hyphen_values = true)]
    features: Vec<String>,

    /// How many programs to try
    #[arg(long, value_name = "N", default_value_t = 1000)]
    count: u32,

    /// The seed of the first program. The others have those that follow
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u32,

    /// Where each failing program goes, with its data, in a folder of its own
    #[arg(long, value_name = "FOLDER", default_value = "findings")]
    save: PathBuf,

    #[command(flatten)]
    rig: Rig,
}

impl Fuzz {
    pub fn run(self) -> Result<()> {
        let mut description = load_description([&self.target])?;
        target_of(&description)?;
        self.features.iter().try_for_each(|change| change_feature(&mut description, change)).map_err(Failure::Usage)?;
        let has_machine = self.rig.has_machine(&description);
        let executor = if has_machine { Executor::Machine } else { Executor::Interpreter(Stage::Finalize) };
        trial::catch_panics();
        lowering::with_threads(0, || {
            let (mut findings, progress) = (0, ProgressBar::new(self.count.into()));
            for search in [Search::Cheapest, Search::Dearest] {
                description.search = search;
                findings += self.try_all(&description, executor, MAX_FINDINGS - findings, &progress)?;
            }
            progress.finish_and_clear();
            if findings > 0 {
                let rest = if findings >= MAX_FINDINGS { ", and the run stopped there" } else { "" };
                return Err(Failure::new(format!("{findings} of the programs failed{rest}")));
            }
            let how = if has_machine { "on the machine" } else { "with the final code in the interpreter" };
            output::write(None, format!("{} programs agree, {how}\n", self.count).as_bytes())
        })?
    }

    /// Tries the seeds that belong to the description's way of extraction. Gives how many fail, up to `room`.
    fn try_all(
        &self,
        description: &Description,
        executor: Executor,
        room: usize,
        progress: &ProgressBar,
    ) -> Result<usize> {
        let trial = Trial { description, latitude: Latitude::of(description), rig: &self.rig };
        let size = match description.gpu() {
            None => BATCH,
            Some(_) if description.has_logical_pointers() => LOGICAL_BATCH,
            Some(_) => KERNEL_BATCH,
        };
        let seeds = (0..self.count.into()).map(|at: u64| at + u64::from(self.seed));
        let is_worst = description.search == Search::Dearest;
        let seeds = seeds.filter(|seed| (seed + 1).is_multiple_of(WORST_CHOICE_PERIOD) == is_worst);
        let mut found = 0;
        for seeds in &seeds.chunks(size) {
            let recipes = seeds.map(Recipe::new).collect_vec();
            if found >= room {
                break;
            }
            let outcome = trial.run(&recipes, executor);
            progress.inc(recipes.len() as u64);
            let Err(fault) = outcome else { continue };
            // A machine that runs nothing is not the fault of any program.
            if fault.symptom == Symptom::Execution && fault.programs.is_empty() {
                let empty = Recipe { steps: Vec::new(), ..recipes[0] };
                trial.run(&[empty], executor).map_err(|fault| Failure::new(fault.message))?;
            }
            for finding in shrink::isolate(&trial, executor, &recipes, fault, room - found) {
                progress.suspend(|| {
                    crate::failure::note(format!("seed {} fails, and is being shrunk", finding.recipes[0].seed));
                    self.report(&trial, &shrink::shrink(&trial, executor, finding))
                })?;
                found += 1;
            }
        }
        Ok(found)
    }

    fn report(&self, trial: &Trial, Finding { recipes, fault }: &Finding) -> Result<()> {
        let seeds = recipes.iter().map(|recipe| recipe.seed).collect_vec();
        let folder = self.save.join(format!("{}-{}", target_of(trial.description)?.name, seeds[0]));
        output::make_folder(&folder)?;
        let batch = Batch::new(&trial.latitude, recipes);
        let mut command = format!("rappel run {} --target {}", folder.join(trial::FILE).display(), self.target);
        if !self.features.is_empty() {
            _ = write!(command, " --features={}", self.features.join(","));
        }
        command += if trial.description.search == Search::Dearest { " --worst-choice" } else { "" };
        output::write(Some(&folder.join(trial::FILE)), batch.text.as_bytes())?;
        for (at, bytes) in batch.arguments.iter().enumerate() {
            let path = folder.join(format!("arg{at}.npy"));
            output::write(Some(&path), &npy::write(&array_of(Type::I8, bytes)))?;
            _ = write!(command, " --arg {}", path.display());
        }
        let place = trial.first_wrong_stage(recipes).map_or("only on the machine".into(), |it| format!("at `{it}`"));
        let message = fault.message.replace('\n', "\n  ");
        let text = format!("seed {} goes wrong {place}: {message}\n  {command}\n", seeds.iter().join(", "));
        output::write(None, text.as_bytes())
    }
}
