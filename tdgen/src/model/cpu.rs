//! The timing of one processor, by the kinds of its instructions.

use serde::{Deserialize, Serialize};

use super::{Description, DialectId, FeatureSet, Kinds, Op};

/// `cpu NAME { ... }`. It is also a feature of that name, which is how a printed program records the choice.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cpu {
    pub dialect: DialectId,
    pub name: String,
    pub feature: FeatureSet,
    /// How many instructions start in one cycle.
    pub issue_width: u32,
    /// How many instructions a loop may grow to by unrolling.
    pub loop_size: u32,
    pub pipes: Vec<Pipe>,
    /// Of the rows that name one of an op's kinds, the last counts.
    pub timings: Vec<(Kinds, Timing)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pipe {
    pub name: String,
    /// How many of them work side by side.
    pub count: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Timing {
    pub latency: u32,
    /// An index into `Cpu::pipes`.
    pub pipe: usize,
    /// For how many cycles it keeps one such pipe from the next instruction.
    pub busy: u32,
}

impl Cpu {
    pub fn timing(&self, op: &Op) -> Option<Timing> {
        self.timings.iter().rfind(|(kinds, _)| kinds.meets(op.kinds)).map(|&(_, timing)| timing)
    }

    /// In the time that the op takes from its pipes, this many instructions could start.
    pub fn issue_slots(&self, timing: Timing) -> u32 {
        timing.busy.saturating_mul(self.issue_width).div_ceil(self.pipes[timing.pipe].count)
    }
}

impl Description {
    /// Those of the chosen target.
    pub fn target_cpus(&self) -> impl Iterator<Item = &Cpu> {
        self.cpus.iter().filter(|cpu| self.is_in_force(cpu.dialect))
    }

    /// The one whose feature is on, or else the first.
    pub fn cpu(&self) -> Option<&Cpu> {
        self.target_cpus().find(|cpu| self.enabled.includes(cpu.feature)).or_else(|| self.target_cpus().next())
    }

    pub fn latency(&self, op: &Op) -> u32 {
        self.cpu().and_then(|cpu| cpu.timing(op)).map_or(op.latency, |timing| timing.latency)
    }

    /// The op's own cost, and one more for each instruction whose start it would hold up.
    pub fn cost(&self, op: &Op) -> u32 {
        let slots = self.cpu().and_then(|cpu| Some(cpu.issue_slots(cpu.timing(op)?)));
        op.cost.saturating_add(slots.unwrap_or(0).saturating_sub(1))
    }
}
