//! `rappel prove`: proves a description's rules, rows and bindings against the meanings, and lists what it cannot.

use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;
use prover::{Claim, ClaimKind, Contexts, Options, Prover, Verdict};
use rayon::prelude::*;
use tdgen::Description;

use crate::failure::{Failure, Result};
use crate::findings::Finding;
use crate::input::load_description;
use crate::{output, tools};

/// The shipped dialect that states what upstream's ops mean.
const UPSTREAM: &str = "upstream";

#[derive(clap::Args)]
pub struct Prove {
    /// A shipped target or dialect, or the path of a `.tdl` file
    #[arg(value_name = "D")]
    description: String,

    /// Only the claims whose name, or `file:line`, holds one of these
    #[arg(long, value_name = "WORD", value_delimiter = ',')]
    only: Vec<String>,

    /// Only so many of them, drawn at random
    #[arg(long, value_name = "N")]
    sample: Option<usize>,

    /// Chooses the sample
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    solving: Solving,
}

#[derive(clap::Args)]
pub struct Solving {
    /// The solver's steps for one query
    #[arg(long, value_name = "STEPS", default_value_t = Options::DEFAULT_BUDGET, value_parser = clap::value_parser!(u64).range(1..1 << 32))]
    budget: u64,

    /// Proves at every integer width from 1 to 128, where a claim leaves it open
    #[arg(long)]
    every_width: bool,

    /// How many claims to work on at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Solving {
    pub fn prover(&self) -> Result<Prover> {
        let cache = tools::cache_folder().map(|folder| folder.join("proofs"));
        let options = Options { budget: self.budget, cache: cache.as_deref(), every_width: self.every_width };
        Ok(Prover::new(&options, load_description([&UPSTREAM.to_owned()])?))
    }

    pub fn in_parallel<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T> {
        Ok(lowering::with_threads(self.threads.unwrap_or(0).into(), work)?)
    }
}

impl Prove {
    pub fn run(self) -> Result<()> {
        let description = load_description([&self.description])?;
        let contexts = Contexts::new(&description, &self.with_targets(&description));
        let claims = self.chosen(&description, contexts.claims())?;
        let prover = self.solving.prover()?;

        let style = ProgressStyle::with_template("{bar:40} {pos}/{len} {wide_msg}");
        let progress = ProgressBar::new(claims.len() as u64).with_style(style.unwrap_or(ProgressStyle::default_bar()));
        let judge = |claim: &&Claim| {
            progress.set_message(claim.name.clone());
            prover.judge(&contexts, claim).inspect(|_| progress.inc(1))
        };
        let verdicts = self
            .solving
            .in_parallel(|| claims.par_iter().with_max_len(1).map(judge).collect::<std::io::Result<Vec<_>>>());
        progress.finish_and_clear();
        let judged = claims.into_iter().zip(verdicts?.map_err(|why| Failure::new(why.to_string()))?).collect_vec();
        output::write(None, report(&description, &judged).as_bytes())?;
        Finding::fail_on(&description, judged.iter().filter_map(|(claim, verdict)| error(claim, verdict)).collect())
    }

    /// Portable rules and rows may ask how registers hold a type, so they are proved for each shipped target.
    fn with_targets(&self, description: &Description) -> Vec<Description> {
        if description.target().is_some() {
            return Vec::new();
        }
        let with = |dialect: &str| match self.description.as_str() {
            "core" => dialects::shipped(dialect),
            _ => load_description([&self.description, &dialect.to_owned()]).ok(),
        };
        let machines = dialects::dialect_names().filter(|&dialect| dialect != UPSTREAM);
        machines.filter_map(with).filter(|whole| whole.target().is_some()).collect()
    }

    fn chosen<'a>(&self, description: &Description, claims: &'a [Claim]) -> Result<Vec<&'a Claim>> {
        let is_named = |claim: &&Claim| {
            let text = format!("{}: {}", description.place(claim.origin), claim.name);
            self.only.is_empty() || self.only.iter().any(|word| text.contains(word))
        };
        let named = claims.iter().filter(is_named).collect_vec();
        if named.is_empty() {
            return Err(Failure::Usage(format!(
                "no rule, row or binding has `{}` in its name",
                self.only.join("` or `")
            )));
        }
        Ok(prover::sample(named, self.sample.unwrap_or(usize::MAX), self.seed))
    }
}

fn error(claim: &Claim, verdict: &Verdict) -> Option<Finding> {
    let (message, notes) = match verdict {
        Verdict::Refuted(notes) => (format!("`{}` is wrong", claim.name), notes.clone()),
        Verdict::NeverApplies => (
            format!("`{}` can never apply", claim.name),
            vec!["its guard holds for no types and values at which its ops exist".into()],
        ),
        _ => return None,
    };
    Some(Finding { origin: claim.origin, message, notes })
}

/// What is not proved, and then the counts.
fn report(description: &Description, judged: &[(&Claim, Verdict)]) -> String {
    let open = judged.iter().filter_map(|(claim, verdict)| match verdict {
        Verdict::Tested(why) => Some((claim, "is only tested", why)),
        Verdict::Unchecked(why) => Some((claim, "is not checked", why)),
        _ => None,
    });
    let mut text: String = open
        .map(|(claim, what, why)| format!("{}: `{}` {what}: {why}\n", description.place(claim.origin), claim.name))
        .collect();
    let kinds = [
        (ClaimKind::Rule, "rules"),
        (ClaimKind::Property, "properties of ops"),
        (ClaimKind::Row, "rows"),
        (ClaimKind::Binding, "bindings"),
    ];
    for (kind, plural) in kinds {
        let words = judged.iter().filter(|(claim, _)| claim.kind == kind).filter_map(|(_, verdict)| match verdict {
            Verdict::Proved => Some("proved"),
            Verdict::Tested(_) => Some("tested"),
            Verdict::Unchecked(_) => Some("not checked"),
            Verdict::Refuted(_) | Verdict::NeverApplies => Some("wrong"),
            Verdict::NotForTarget => None,
        });
        let counts = words.counts();
        let (proved, total) = (counts.get("proved").unwrap_or(&0), counts.values().sum::<usize>());
        if let Some(tenths) = (1000 * proved).checked_div(total) {
            text += &format!("{plural}: {proved} of {total} proved ({}.{}%)", tenths / 10, tenths % 10);
            text.extend(
                ["tested", "not checked", "wrong"]
                    .iter()
                    .filter_map(|word| Some(format!(", {} {word}", counts.get(word)?))),
            );
            text += "\n";
        }
    }
    text
}
