//! `rappel check --on-machine`: tests each instruction's `means` and `asm` against the machine.
//!
//! In order: `variants` chooses types and immediates, `probe` puts around each variant what it needs, `cases` draws
//! operands and asks the meaning for the results, `harness` writes one program for many probes, `splice` puts the
//! instructions into its selected code, and `report` says how the machine's results compare.

mod cases;
mod harness;
mod probe;
mod report;
mod sandbox;
mod splice;
mod variants;

use std::collections::HashSet;

use fastrand::Rng;
use indexmap::IndexMap;
use itertools::Itertools;
use tdgen::Description;
use tdgen::model::{Op, OpId};

use self::cases::Experiment;
use self::harness::Harness;
use self::probe::{Partners, Probe, Shape};
pub use self::report::Standing;
use self::report::{Report, Verdict};
use self::splice::Markers;
use super::rig::Rig;
use crate::failure::{Failure, Result};
use crate::input::change_feature;
use crate::output;

/// How many probes share a program. A GPU's are one function, whose compilation takes more than linear time.
const BATCH: usize = 1000;
const WAVE_BATCH: usize = 300;
const DRIVER_BATCH: usize = 60;
const FLAG_PROBES: usize = 8;

#[derive(clap::Args)]
#[group(requires = "is_asked", args = ["only", "sample", "seed", "features", "runner", "device"])]
pub struct OnMachine {
    /// Tests each instruction's meaning and text on the target's machine or emulator, and nothing else
    #[arg(long = "on-machine")]
    pub is_asked: bool,

    /// Tests only the instructions whose name holds one of these words
    #[arg(long, value_name = "WORD", value_delimiter = ',')]
    only: Vec<String>,

    /// Tests only so many instructions, which the seed picks
    #[arg(long, value_name = "N")]
    sample: Option<usize>,

    /// Chooses the sample, the immediates and the operands
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Turns features of the target on and off
    #[arg(long, value_name = "+A,-B", value_delimiter = ',', allow_hyphen_values = true)]
    features: Vec<String>,

    #[command(flatten)]
    rig: Rig,
}

impl OnMachine {
    pub fn run(self, mut description: Description) -> Result<()> {
        self.rig.require_machine(&description)?;
        self.features.iter().try_for_each(|change| change_feature(&mut description, change)).map_err(Failure::Usage)?;
        lowering::with_threads(0, || {
            let ops = self.instructions(&description)?;
            let report = test(&mut description, &ops, self.seed, &self.rig)?;
            output::write(None, report.text(&description).as_bytes())?;
            report.outcome()
        })?
    }

    fn instructions(&self, description: &Description) -> Result<Vec<OpId>> {
        let is_named = |id| self.only.is_empty() || self.only.iter().any(|it| description.op_name(id).contains(it));
        let is_wanted = |&(id, op): &(OpId, &Op)| op.asm.is_some() && description.is_available(id) && is_named(id);
        let mut ops = description.ops.iter().filter(is_wanted).map(|(id, _)| id).collect_vec();
        if ops.is_empty() {
            return Err(Failure::Usage("the target has no such instruction with these features".into()));
        }
        if let Some(count) = self.sample {
            Rng::with_seed(self.seed).shuffle(&mut ops);
            ops.truncate(count);
            ops.sort();
        }
        Ok(ops)
    }
}

/// What `--on-machine` would say of the instruction.
pub fn standing(mut description: Description, op: OpId, rig: &Rig) -> Result<Standing> {
    Ok(test(&mut description, &[op], 0, rig)?.standing(op))
}

fn test(description: &mut Description, ops: &[OpId], seed: u64, rig: &Rig) -> Result<Report> {
    let mut report = Report::default();
    let by_shape = plan(description, ops, seed, &mut report)?;
    let markers = Markers::add(description, by_shape.values().flatten());
    let description = &*description;
    let mut session = Session { description, rig, markers, report, has_run: false };
    let size = match description.gpu() {
        None => BATCH,
        Some(_) if description.execution_mask().is_some() => WAVE_BATCH,
        Some(_) => DRIVER_BATCH,
    };
    for (&shape, probes) in &by_shape {
        for batch in probes.chunks(size) {
            session.test(shape, batch)?;
        }
    }
    Ok(session.report)
}

fn plan(
    description: &Description,
    ops: &[OpId],
    seed: u64,
    report: &mut Report,
) -> Result<IndexMap<Shape, Vec<Probe>>> {
    let partners = Partners::new(description, &mut Rng::with_seed(seed));
    let mut by_shape = IndexMap::<Shape, Vec<Probe>>::new();
    for &op in ops {
        // An instruction gets the same operands whichever others are tested.
        let random = &mut Rng::with_seed(seed << 32 ^ u64::from(op.as_u32())).fork();
        let variants = variants::of(description, op, random);
        // The limits of a chip rule some forms out.
        if variants.is_empty() && description.ops[op].forms.original.is_none() {
            report.skip(op, "no types and immediates were found that it takes with these features");
        }
        // Which flags an instruction sees depends on the one that sets them.
        let reads_flags = variants.first().is_some_and(|it| probe::reads_flags(description, it));
        let count = if reads_flags { variants.len().max(FLAG_PROBES) } else { variants.len() };
        for variant in variants.iter().cycle().take(count) {
            match Probe::new(description, &partners, variant, random) {
                Ok(probe) => by_shape.entry(probe.shape).or_default().push(probe),
                Err(reason) => report.record(variant, Verdict::Untested(reason.into())),
            }
        }
    }
    Ok(by_shape)
}

struct Session<'a> {
    description: &'a Description,
    rig: &'a Rig,
    markers: Markers,
    report: Report,
    /// Whether the machine is known to run anything.
    has_run: bool,
}

/// Whether a failure came before the instructions under test were in the program.
enum Phase {
    Harness,
    Instructions,
}

impl Session<'_> {
    fn test(&mut self, shape: Shape, probes: &[Probe]) -> Result<()> {
        let mut experiments = Vec::new();
        for probe in probes {
            match Experiment::new(self.description, probe) {
                Some(experiment) => experiments.push(experiment),
                None => self.report.record(probe.subject(), Verdict::Untested(report::UNDEFINED.into())),
            }
        }
        self.bisect(shape, &experiments.iter().collect_vec())
    }

    /// Halves a batch that fails as a whole, until the instruction that is at fault stands alone.
    fn bisect(&mut self, shape: Shape, batch: &[&Experiment]) -> Result<()> {
        let is_open = |it: &&Experiment| !self.report.has_fault(it.probe.subject().op);
        let batch = batch.iter().copied().filter(is_open).collect_vec();
        let Some(first) = batch.first().map(|it| it.probe.subject()) else { return Ok(()) };
        let outcome = self.attempt(shape, &batch);
        if outcome.is_err() && !self.has_run {
            self.attempt(shape, &[]).map_err(|(_, failure)| failure)?;
        }
        self.has_run = true;
        match outcome {
            Ok(verdicts) => {
                batch.iter().zip(verdicts).for_each(|(it, verdict)| self.report.record(it.probe.subject(), verdict));
            }
            Err((Phase::Harness, failure)) if batch.len() == 1 => {
                let reason = format!("no program around it compiles ({})", failure.summary().replace('\n', "; "));
                self.report.record(first, Verdict::Untested(reason));
            }
            Err((Phase::Instructions, failure)) if batch.len() == 1 => {
                self.report.record(first, Verdict::Disagrees(failure.summary()));
            }
            Err(_) => batch.chunks(batch.len().div_ceil(2)).try_for_each(|half| self.bisect(shape, half))?,
        }
        Ok(())
    }

    fn attempt(&self, shape: Shape, batch: &[&Experiment]) -> Result<Vec<Verdict>, (Phase, Failure)> {
        let description = self.description;
        let (module, call, records) = Harness::write(description, &self.markers, shape, batch);
        let selected = self.markers.select(description, module).map_err(|error| (Phase::Harness, error.into()))?;
        let present: HashSet<usize> = splice::present(&selected, batch);
        let spliced = self.markers.replace(description, selected, batch).map_err(Failure::from);
        let buffers = spliced.and_then(|program| self.rig.execute(description, program, &call));
        let buffers = buffers.map_err(|failure| (Phase::Instructions, failure))?;
        let buffers = buffers.iter().map(super::rig::bytes_of).collect_vec();
        let verdict = |(at, (experiment, record)): (usize, (&&Experiment, _))| match experiment.probe.is_by_meaning
            && !present.contains(&at)
        {
            true => Verdict::Untested("its operands are logical pointers, and selection takes another".into()),
            false => report::compare(description, experiment, record, &buffers),
        };
        Ok(batch.iter().zip(&records).enumerate().map(verdict).collect())
    }
}
