//! The options that name a program and its description, and how they are loaded.
//!
//! A printed stage says which stage, target and features it is of. Options may repeat that, but not contradict it.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use itertools::Itertools;
use lowering::text::{self, Header};
use lowering::{Program, STAGES, Stage};
use tdgen::model::{FeatureSet, Search};
use tdgen::{Description, Root};

use crate::failure::{self, Failure, INPUT, Result};
use crate::files_read::{self, Recorded};

const MAX_INPUT_BYTES: u64 = 1 << 30;

#[derive(clap::Args)]
pub struct Input {
    /// MLIR or LLVM IR, as text or in binary, or a printed stage; `-` is standard input
    #[arg(value_name = "IN")]
    path: PathBuf,

    /// Loads a further dialect that the program uses
    #[arg(long = "dialect", value_name = "FILE.tdl")]
    dialects: Vec<String>,

    /// How many functions to compile at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(clap::Args, Default)]
pub struct Machine {
    /// A shipped target, or the path of a `.tdl` file
    #[arg(long, value_name = "T")]
    target: Option<String>,

    /// Turns features of the target on and off
    #[arg(long, value_name = "+A,-B", value_delimiter = ',', allow_hyphen_values = true)]
    features: Vec<String>,

    /// The processor whose timing guides the choice and order of instructions [default: the target's first]
    #[arg(long, value_name = "NAME")]
    cpu: Option<String>,

    /// Takes the input as this stage left it
    #[arg(long, value_name = "STAGE", value_parser = stage_parser(Stage::Finalize))]
    start_after: Option<Stage>,

    /// For tests: takes the dearest form of each value, so that costs cannot hide a wrong rule
    #[arg(long)]
    worst_choice: bool,

    /// For benchmarks: applies the rules in one pass, and keeps the first choice of each form
    #[arg(long, conflicts_with = "worst_choice")]
    greedy: bool,
}

/// Takes the names of the stages up to `last`.
pub fn stage_parser(last: Stage) -> impl TypedValueParser<Value = Stage> {
    let names = STAGES.into_iter().filter(|&stage| stage <= last).map(<&str>::from).collect_vec();
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Stage>())
}

impl Input {
    /// Loads the program, and gives it to `work` on the threads that the stages run on.
    pub fn load_for(
        &self,
        machine: &Machine,
        last: Stage,
        work: impl FnOnce(&Description, Program) -> Result<()> + Send,
    ) -> Result<()> {
        self.read_for(|name, bytes| {
            let (description, stage) = self.describe(machine, last, Header::read(name, bytes)?.as_ref())?;
            let program = match stage {
                Some(stage) => text::read(&description, name, bytes, stage)?,
                None => Program::import(&description, name, bytes)?,
            };
            let outcome = work(&description, program);
            // The process ends next, and freeing it would take a tenth of a small compile.
            std::mem::forget(description);
            outcome
        })
    }

    /// The same for the input's name and bytes.
    pub fn read_for(&self, work: impl FnOnce(&str, &[u8]) -> Result<()> + Send) -> Result<()> {
        lowering::with_threads(self.threads.unwrap_or(0).into(), || {
            self.read().and_then(|(name, bytes)| work(name, bytes))
        })?
    }

    /// The description that takes a program as far as `last`, and the stage that the program has passed.
    pub fn describe(
        &self,
        machine: &Machine,
        last: Stage,
        header: Option<&Header>,
    ) -> Result<(Description, Option<Stage>)> {
        let stage = machine.stage(header)?;
        let description = machine.describe(header, &self.dialects)?;
        if last.max(stage.unwrap_or(last)) > Stage::Simplify && description.target().is_none() {
            let targets = dialects::target_names().join(", ");
            return Err(Failure::Usage(format!("this needs `--target`: one of {targets}, or a `.tdl` file")));
        }
        Ok((description, stage))
    }

    fn read(&self) -> Result<&'static (String, Vec<u8>)> {
        let name = if self.path == Path::new("-") { "<stdin>".into() } else { self.path.display().to_string() };
        let bytes = read_file(&self.path)?;
        Ok(INPUT.get_or_init(|| (name, bytes)))
    }
}

/// `-` is standard input.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        let too_long = || io::Error::other("it is longer than 1 GiB");
        let source: Box<dyn Read> = match path == "-" {
            true => Box::new(io::stdin()),
            false if path.metadata()?.len() > MAX_INPUT_BYTES => return Err(too_long()),
            false => Box::new(File::open(path)?),
        };
        let mut bytes = Vec::new();
        if source.take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_INPUT_BYTES {
            return Err(too_long());
        }
        Ok(bytes)
    };
    files_read::record(path);
    read().map_err(|why| Failure::new(format!("cannot read {}: {why}", path.display())))
}

/// Runs the stages up to the one that `--stop-after` names.
pub fn advance(description: &Description, program: &mut Program, last: Stage) -> Result<()> {
    if last < program.stage {
        return Err(Failure::Usage(format!("cannot stop after `{last}`: the input has passed `{}`", program.stage)));
    }
    Ok(program.advance(description, last)?)
}

/// One description of shipped dialects or targets, and of files.
pub fn load_description<'a>(arguments: impl IntoIterator<Item = &'a String>) -> Result<Description> {
    let roots = arguments.into_iter().map(|argument| Root::from_argument(argument)).collect_vec();
    match roots.iter().find(|root| matches!(root, Root::Shipped(name) if !is_shipped(name))) {
        Some(Root::Shipped(name)) => {
            let known = shipped_names().unique().join(", ");
            Err(Failure::Usage(format!("`{name}` is not shipped with Rappel: name one of {known}, or a `.tdl` file")))
        }
        _ => Ok(dialects::load_from(&roots, || Recorded(dialects::sources())).inspect(warn_of_endless_rules)?),
    }
}

/// A loop may make many of one line.
fn warn_of_endless_rules(description: &Description) {
    let rules = description.endless_rules.iter().map(|&at| &description.rules[at]);
    for rule in rules.dedup_by(|a, b| a.origin == b.origin) {
        failure::warn(format_args!(
            "{}: `{}` makes new terms without end, which spends the budget of the other rules; bound it with `when`",
            description.place(rule.origin),
            rule.name
        ));
    }
}

fn shipped_names() -> impl Iterator<Item = String> {
    let sources = dialects::sources();
    let dialects = tdgen::shipped_dialects(&sources).into_iter().map(str::to_owned).collect_vec();
    dialects.into_iter().chain(dialects::target_names().map(str::to_owned))
}

fn is_shipped(name: &str) -> bool {
    dialects::target_names().any(|target| target == name) || shipped_names().any(|shipped| shipped == name)
}

impl Machine {
    fn stage(&self, header: Option<&Header>) -> Result<Option<Stage>> {
        match (header.map(|header| header.stage), self.start_after) {
            (Some(printed), Some(asked)) if printed != asked => {
                Err(Failure::new(format!("the input was printed after `{printed}`, not after `{asked}`")))
            }
            (printed, asked) => Ok(printed.or(asked)),
        }
    }

    fn describe(&self, header: Option<&Header>, dialects: &[String]) -> Result<Description> {
        let printed = header.and_then(|header| header.target.as_ref());
        // Input never names a file to load, because a description names programs to run.
        let target =
            self.target.as_ref().or(printed.filter(|name| dialects::target_names().any(|known| known == *name)));
        let mut description = load_description(target.into_iter().chain(dialects))?;
        description.search = match (self.worst_choice, self.greedy) {
            (true, _) => Search::Dearest,
            (_, true) => Search::Greedy,
            _ => Search::Cheapest,
        };
        let loaded = description.target().map(|target| target.name.clone());
        if let (Some(target), None) = (target, &loaded) {
            return Err(Failure::Usage(format!("`{target}` describes no target")));
        }
        let is_bound = header.is_some_and(Header::is_bound);
        match (printed, &loaded) {
            (Some(printed), None) if is_bound => {
                return Err(Failure::Usage(format!("the input is for `{printed}`: name its file with `--target`")));
            }
            (Some(printed), Some(loaded)) if is_bound && printed != loaded => {
                return Err(Failure::new(format!("the input is for the target `{printed}`, not for `{loaded}`")));
            }
            _ => {}
        }
        if let Some(features) =
            header.and_then(|header| header.features.as_ref()).filter(|_| printed == loaded.as_ref())
        {
            let bits: Vec<u128> =
                features.iter().map(|name| feature(&description, name)).try_collect().map_err(Failure::new)?;
            description.enabled = FeatureSet(bits.into_iter().fold(0, |all, bit| all | bit));
        }
        let before = description.enabled;
        self.features.iter().try_for_each(|change| change_feature(&mut description, change)).map_err(Failure::Usage)?;
        if is_bound && printed.is_some() && description.enabled != before {
            return Err(Failure::new("the input was printed with other features than `--features` gives"));
        }
        self.cpu.iter().try_for_each(|name| choose_cpu(&mut description, name)).map_err(Failure::Usage)?;
        Ok(description)
    }
}

/// Any processor runs what was printed for another, so the choice may change between stages.
pub fn choose_cpu(description: &mut Description, name: &str) -> Result<(), String> {
    let spelled = |name: &str| name.replace('_', "-");
    let Some(chosen) = description.target_cpus().find(|cpu| spelled(&cpu.name) == spelled(name)) else {
        return Err(match description.target_cpus().map(|cpu| spelled(&cpu.name)).join(", ") {
            known if known.is_empty() => "`--cpu` needs a target that describes its processors".into(),
            known => format!("there is no processor `{name}`; the target has: {known}"),
        });
    };
    let all = description.cpus.iter().fold(0, |all, cpu| all | cpu.feature.0);
    description.enabled.0 = description.enabled.0 & !all | chosen.feature.0;
    Ok(())
}

pub fn change_feature(description: &mut Description, change: &str) -> Result<(), String> {
    let before = description.enabled;
    match change.split_at_checked(1) {
        Some(("+", name)) => description.enabled.0 |= feature(description, name)?,
        Some(("-", name)) => description.enabled.0 &= !feature(description, name)?,
        _ => return Err(format!("write `+{change}` to turn a feature on, or `-{change}` to turn it off")),
    }
    match description.target().filter(|target| (before.0 ^ description.enabled.0) & target.fixed_features.0 != 0) {
        Some(target) => Err(format!("`{change}` changes a feature that is fixed on `{}`", target.name)),
        None => Ok(()),
    }
}

/// The feature's bit.
fn feature(description: &Description, name: &str) -> Result<u128, String> {
    let names = || description.features.iter().map(|feature| feature.name.as_str());
    let unknown = || format!("there is no feature `{name}`; the description has: {}", names().join(", "));
    names().position(|known| known == name).map(|at| 1 << at).ok_or_else(unknown)
}
