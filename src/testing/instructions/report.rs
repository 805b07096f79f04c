//! Compares what the machine gave with what the meanings give, and sums the verdicts up for each instruction.

use std::collections::BTreeMap;
use std::fmt::Write;

use indexmap::IndexMap;
use itertools::Itertools;
use tdgen::Description;
use tdgen::model::{OpId, Type};
use tdgen::semantics::{Byte, Concrete};

use super::cases::{Case, Experiment};
use super::harness::Record;
use super::probe::{GUARD, Probe};
use super::variants::Variant;
use crate::data::literal;
use crate::failure::{Failure, Result};
use crate::testing::values::agree;

pub const UNDEFINED: &str = "its meaning is undefined or poison for all the operands that were tried";

pub enum Verdict {
    Agrees,
    /// Wherever the meaning is neither poison nor undefined, which it is for some operands.
    AgreesInPart,
    Disagrees(String),
    Untested(String),
}

pub fn compare(description: &Description, experiment: &Experiment, record: &Record, buffers: &[Vec<u8>]) -> Verdict {
    let Experiment { probe, cases, is_partial } = experiment;
    let tolerance = probe.tolerance(description);
    let as_value = |ty, bytes: &[u8]| Concrete::from_bytes(ty, &bytes.iter().copied().map(Ok).collect_vec());
    let fits = |meant: &Concrete, given: &Concrete| {
        let mut lanes = meant.lanes.iter().zip(&given.lanes).filter_map(|(meant, given)| meant.ok().zip(given.ok()));
        lanes.all(|(lane, given)| agree(meant.ty, lane, given, tolerance))
    };
    for (at, case) in cases.iter().enumerate() {
        for ((meant, column), &(value, _)) in case.outputs.iter().zip(&record.outputs).zip(&probe.outputs) {
            let given = as_value(column.ty, column.cell(buffers, at));
            if !fits(meant, &given) {
                let given = Concrete { ty: meant.ty, ..given };
                return difference(description, probe, case, &name_of(description, probe, value), meant, &given);
            }
        }
        let Some(column) = record.memory else { continue };
        // An atomic update of a float may leave any NaN.
        let lane = probe.values.iter().map(|it| it.ty.lane()).find(|ty| ty.is_float()).unwrap_or(Type::I8);
        let ty = lane.with_lanes(column.ty.size() / lane.bits());
        let (meant, given) = (Concrete::from_bytes(ty, &case.memory_after), as_value(ty, column.cell(buffers, at)));
        if !fits(&meant, &given) {
            return difference(description, probe, case, "memory", &meant, &given);
        }
    }
    let is_defined =
        |case: &Case| case.outputs.is_empty() || case.outputs.iter().flat_map(|it| &it.lanes).any(Result::is_ok);
    match cases.iter().any(is_defined) {
        true if *is_partial => Verdict::AgreesInPart,
        true => Verdict::Agrees,
        false => Verdict::Untested(UNDEFINED.into()),
    }
}

fn show(value: &Concrete) -> String {
    let lane = |lane: &Result<u128, _>| lane.map_or("poison".into(), |bits| literal::show(value.ty.lane(), bits));
    let lanes = value.lanes.iter().map(lane).join(", ");
    if value.ty.is_vector() { format!("[{lanes}]") } else { lanes }
}

/// A port of another instruction than the one under test is named with that instruction.
fn name_of(description: &Description, probe: &Probe, value: usize) -> String {
    let name = |step: &super::probe::Step| {
        let signature = &description.ops[step.variant.op].signature;
        let at = step.operands.iter().copied().chain(step.results.clone()).position(|it| it == value)?;
        let port = &signature.ports().nth(at)?.name;
        let is_own = std::ptr::eq(&step.variant, probe.subject());
        Some(if is_own { port.clone() } else { format!("{port} of {}", spell(description, &step.variant)) })
    };
    probe.steps.iter().find_map(name).unwrap_or_default()
}

fn difference(
    description: &Description,
    probe: &Probe,
    case: &Case,
    what: &str,
    meant: &Concrete,
    given: &Concrete,
) -> Verdict {
    let mut text = String::new();
    for (at, input) in case.inputs.iter().enumerate() {
        let base = if probe.arena.is_some_and(|arena| arena.base == Some(at)) { "memory + " } else { "" };
        _ = writeln!(text, "{} = {base}{}", name_of(description, probe, at), show(input));
    }
    if probe.arena.is_some() {
        let bytes: Vec<Byte> = case.memory_before.iter().copied().map(Ok).collect();
        let bytes = show(&Concrete::from_bytes(Type::I8.with_lanes(bytes.len() as u32), &bytes));
        _ = writeln!(text, "memory = {bytes}, meant to be accessed from byte {GUARD}");
    }
    _ = write!(text, "by the meaning, {what} = {}\non the machine, {what} = {}", show(meant), show(given));
    Verdict::Disagrees(text)
}

fn type_arguments(description: &Description, variant: &Variant) -> String {
    let parameters = description.ops[variant.op].signature.type_parameters.iter();
    let types = parameters.filter_map(|it| variant.statics.get(it.slot)?.ty()).join(", ");
    if types.is_empty() { types } else { format!("<{types}>") }
}

/// As in "`neon.shrn<v8i8>` with n = 3".
fn spell(description: &Description, variant: &Variant) -> String {
    let datum = |datum: &tdgen::model::Datum| match (datum.int(), datum.list(), datum.text()) {
        (Some(number), ..) => number.to_string(),
        (_, Some(list), _) => format!("{list:?}"),
        (.., text) => text.map(|text| text.to_string()).unwrap_or_default(),
    };
    let immediates = description.ops[variant.op].signature.immediates.iter().zip(&variant.immediates);
    let immediates = immediates.map(|(immediate, value)| format!("{} = {}", immediate.name, datum(value))).join(", ");
    let with = if immediates.is_empty() { "" } else { " with " };
    format!("`{}{}`{with}{immediates}", description.op_name(variant.op), type_arguments(description, variant))
}

#[derive(Default)]
struct Tally {
    fault: Option<(Variant, String)>,
    /// For each choice of types, a variant and why it is untested, until another with those types agrees.
    by_types: IndexMap<Vec<Type>, Option<(Variant, String)>>,
    /// Why it has no variant.
    skipped: Option<&'static str>,
    is_partial: bool,
}

impl Tally {
    fn is_untested(&self) -> bool {
        self.skipped.is_some() || self.by_types.values().any(Option::is_some)
    }
}

/// What the report says of one instruction, from the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Agrees,
    AgreesInPart,
    Untested,
    Disagrees,
}

#[derive(Default)]
pub struct Report {
    ops: BTreeMap<OpId, Tally>,
    agreeing_variants: usize,
}

impl Report {
    pub fn skip(&mut self, op: OpId, reason: &'static str) {
        self.ops.entry(op).or_default().skipped = Some(reason);
    }

    pub fn record(&mut self, variant: &Variant, verdict: Verdict) {
        let tally = self.ops.entry(variant.op).or_default();
        let types = variant.operands.iter().chain(&variant.results).map(|it| it.ty).collect();
        match verdict {
            Verdict::Agrees | Verdict::AgreesInPart => {
                tally.is_partial |= matches!(verdict, Verdict::AgreesInPart);
                self.agreeing_variants += 1;
                tally.by_types.insert(types, None);
            }
            Verdict::Disagrees(text) => _ = tally.fault.get_or_insert((variant.clone(), text)),
            Verdict::Untested(reason) => {
                tally.is_partial = true;
                tally.by_types.entry(types).or_insert(Some((variant.clone(), reason)));
            }
        }
    }

    pub fn has_fault(&self, op: OpId) -> bool {
        self.ops.get(&op).is_some_and(|tally| tally.fault.is_some())
    }

    pub fn standing(&self, op: OpId) -> Standing {
        match self.ops.get(&op) {
            _ if self.has_fault(op) => Standing::Disagrees,
            Some(tally) if !tally.is_untested() && tally.is_partial => Standing::AgreesInPart,
            Some(tally) if !tally.is_untested() => Standing::Agrees,
            _ => Standing::Untested,
        }
    }

    fn faults(&self) -> usize {
        self.ops.keys().filter(|&&op| self.has_fault(op)).count()
    }

    pub fn text(&self, description: &Description) -> String {
        let (mut text, mut by_reason, mut untested) = (String::new(), IndexMap::<&str, Vec<String>>::new(), 0);
        for (&id, tally) in &self.ops {
            let op = &description.ops[id];
            if let Some((variant, how)) = &tally.fault {
                let (place, how) = (description.place(op.origin), how.replace('\n', "\n  "));
                _ = writeln!(text, "{place}: {} disagrees with the machine\n  {how}", spell(description, variant));
                continue;
            }
            let gaps = tally.by_types.values().flatten().collect_vec();
            untested += usize::from(tally.is_untested());
            tally.skipped.into_iter().for_each(|reason| by_reason.entry(reason).or_default().push(op.name.clone()));
            for (variant, reason) in &gaps {
                let is_whole = gaps.len() == tally.by_types.len();
                let types = if is_whole { String::new() } else { type_arguments(description, variant) };
                by_reason.entry(reason).or_default().push(format!("{}{types}", op.name));
            }
        }
        for (reason, names) in by_reason {
            _ = writeln!(text, "not tested, because {reason}: {}", names.iter().dedup().join(", "));
        }
        let partial = self.ops.keys().filter(|&&op| self.standing(op) == Standing::AgreesInPart);
        let partial = partial.map(|&op| &description.ops[op].name).join(", ");
        if !partial.is_empty() {
            _ = writeln!(
                text,
                "not compared at some operands or immediates, as where its meaning is poison: {partial}"
            );
        }
        let (all, faults) = (self.ops.len(), self.faults());
        let (agreeing, variants) = (all - faults - untested, self.agreeing_variants);
        text + &format!(
            "of {all} instructions, {agreeing} agree, {faults} disagree and {untested} are not tested at some type; \
             {variants} choices of types and immediates agree\n"
        )
    }

    pub fn outcome(&self) -> Result<()> {
        match self.faults() {
            0 => Ok(()),
            1 => Err(Failure::new("an instruction disagrees with the machine")),
            count => Err(Failure::new(format!("{count} instructions disagree with the machine"))),
        }
    }
}
