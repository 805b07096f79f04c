//! `rappel mutate`: tests the checks themselves, by changing one thing in a rule or a meaning and seeing who notices.

use itertools::Itertools;
use prover::{Contexts, Mutant, Prover, Verdict};
use rayon::prelude::*;
use tdgen::Description;

use super::prove::Solving;
use crate::failure::{Failure, Result};
use crate::input::load_description;
use crate::output;
use crate::testing::instructions::{Standing, standing};
use crate::testing::rig::Rig;

#[derive(clap::Args)]
pub struct Mutate {
    /// A shipped target, or the path of a `.tdl` file
    #[arg(value_name = "T")]
    target: String,

    /// How many mutants to make
    #[arg(long, value_name = "N", default_value_t = 200)]
    sample: usize,

    /// Chooses the mutants
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    solving: Solving,

    #[command(flatten)]
    rig: Rig,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Refuted,
    Disagrees,
    /// Its meaning can no longer be compared at some operands or immediates, so `--on-machine` lists it.
    Listed,
    /// It is proved: a rule that holds too, or a meaning that is the same.
    Right,
    Survives,
}

impl Mutate {
    pub fn run(self) -> Result<()> {
        let description = load_description([&self.target])?;
        self.rig.require_machine(&description)?;
        let prover = self.solving.prover()?;
        let fates: Result<Vec<_>> = self.solving.in_parallel(|| {
            let mutants = prover::mutants(&description, self.seed).take(self.sample).enumerate().par_bridge();
            let line =
                |it: &Mutant| format!("{}: `{}` with {}", description.place(it.claim.origin), it.claim.name, it.change);
            mutants.map(|(at, mutant)| Ok((at, line(&mutant), self.fate(&prover, &description, mutant)?))).collect()
        })?;
        let fates = fates?.into_iter().sorted_by_key(|it| it.0).collect_vec();
        let with = |wanted| fates.iter().filter(move |it| it.2 == wanted);
        let mut report: String = with(Fate::Survives).map(|(_, line, _)| format!("{line} survives\n")).collect();
        let [refuted, disagree, listed, right, survive] =
            [Fate::Refuted, Fate::Disagrees, Fate::Listed, Fate::Right, Fate::Survives].map(|it| with(it).count());
        report += &format!(
            "of {} mutants, `prove` catches {refuted}, the machine catches {disagree}, {listed} are listed as not compared, \
             {right} are proved right, and {survive} survive\n",
            fates.len()
        );
        output::write(None, report.as_bytes())?;
        if survive == 0 { Ok(()) } else { Err(Failure::new("a mutant is neither caught nor proved right")) }
    }

    fn fate(&self, prover: &Prover, original: &Description, mutant: Mutant) -> Result<Fate> {
        let verdict = || {
            prover
                .judge(&Contexts::new(&mutant.description, &[]), &mutant.claim)
                .map_err(|why| Failure::new(why.to_string()))
        };
        Ok(match mutant.instruction {
            Some(op) => match standing(mutant.description.clone(), op, &self.rig)? {
                Standing::Disagrees => Fate::Disagrees,
                _ if verdict()? == Verdict::Proved => Fate::Right,
                changed if changed > standing(original.clone(), op, &self.rig)? => Fate::Listed,
                _ => Fate::Survives,
            },
            None => match verdict()? {
                Verdict::Refuted(_) | Verdict::NeverApplies => Fate::Refuted,
                // One that applies nowhere holds.
                Verdict::Proved | Verdict::NotForTarget => Fate::Right,
                Verdict::Tested(_) | Verdict::Unchecked(_) => Fate::Survives,
            },
        })
    }
}
