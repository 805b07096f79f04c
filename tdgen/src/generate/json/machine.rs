//! The records of register classes, targets, processors and sequences.

use serde::Serialize;

use super::ops::Signature;
use super::{Notation, Origin, Writer};
use crate::model::{self, StepPort};

#[derive(Serialize)]
pub struct Machine {
    register_classes: Vec<RegisterClass>,
    targets: Vec<Target>,
    cpus: Vec<Cpu>,
    sequences: Vec<Sequence>,
}

#[derive(Serialize)]
struct RegisterClass {
    name: String,
    registers: Vec<String>,
    reserved: Vec<String>,
    types: Vec<String>,
    copyable: bool,
    origin: Origin,
}

#[derive(Serialize)]
struct Target {
    name: String,
    dialect: String,
    features: Vec<String>,
    pointer: String,
    convention: Option<Convention>,
    origin: Origin,
}

#[derive(Serialize)]
struct Convention {
    name: String,
    arguments: Vec<String>,
    results: Vec<String>,
    preserved: Vec<String>,
    preserved_low: Vec<String>,
    preserved_low_bits: u32,
    stack_pointer: String,
    frame_pointer: String,
    return_address: String,
    stack_alignment: u32,
    stack_slot: u32,
}

#[derive(Serialize)]
struct Cpu {
    name: String,
    dialect: String,
    issue_width: u32,
    pipes: Vec<Pipe>,
    timings: Vec<Timing>,
}

#[derive(Serialize)]
struct Pipe {
    name: String,
    count: u32,
}

#[derive(Serialize)]
struct Timing {
    kinds: Vec<String>,
    latency: u32,
    pipe: String,
    busy: u32,
}

#[derive(Serialize)]
struct Sequence {
    role: String,
    #[serde(flatten)]
    signature: Signature,
    steps: Vec<Step>,
    origin: Origin,
}

#[derive(Serialize)]
struct Step {
    op: String,
    operands: Vec<String>,
    immediates: Vec<String>,
    results: Vec<String>,
}

impl Writer<'_> {
    pub(super) fn machine(self) -> Machine {
        Machine {
            register_classes: self.0.register_classes.values().map(|it| self.register_class(it)).collect(),
            targets: self.0.targets.iter().map(|it| self.target(it)).collect(),
            cpus: self.0.cpus.iter().map(|it| self.cpu(it)).collect(),
            sequences: self.0.sequences.iter().map(|it| self.sequence(it)).collect(),
        }
    }

    fn register_class(self, class: &model::RegisterClass) -> RegisterClass {
        let reserved = class.members.iter().filter(|&&id| self.0.registers[id].reserved);
        RegisterClass {
            name: class.name.clone(),
            registers: self.registers(&class.members),
            reserved: reserved.map(|&id| self.register(id)).collect(),
            types: class.types.iter().map(|&ty| self.0.type_name(ty)).collect(),
            copyable: class.copyable,
            origin: self.origin(class.origin),
        }
    }

    fn target(self, target: &model::Target) -> Target {
        let convention = |it: &model::Convention| Convention {
            name: it.name.clone(),
            arguments: self.registers(&it.arguments),
            results: self.registers(&it.results),
            preserved: self.registers(&it.preserved),
            preserved_low: self.registers(&it.preserved_low),
            preserved_low_bits: it.preserved_low_bits,
            stack_pointer: self.register(it.stack_pointer),
            frame_pointer: self.register(it.frame_pointer),
            return_address: self.register(it.return_address),
            stack_alignment: it.stack_alignment,
            stack_slot: it.stack_slot,
        };
        Target {
            name: target.name.clone(),
            dialect: self.dialect(target.dialect),
            features: self.features(target.features),
            pointer: self.0.type_name(target.pointer),
            convention: target.convention.as_ref().map(convention),
            origin: self.origin(target.origin),
        }
    }

    fn cpu(self, cpu: &model::Cpu) -> Cpu {
        let timing = |&(kinds, model::Timing { latency, pipe, busy }): &_| Timing {
            kinds: self.kinds(kinds),
            latency,
            pipe: cpu.pipes[pipe].name.clone(),
            busy,
        };
        Cpu {
            name: cpu.name.clone(),
            dialect: self.dialect(cpu.dialect),
            issue_width: cpu.issue_width,
            pipes: cpu.pipes.iter().map(|pipe| Pipe { name: pipe.name.clone(), count: pipe.count }).collect(),
            timings: cpu.timings.iter().map(timing).collect(),
        }
    }

    fn sequence(self, sequence: &model::Sequence) -> Sequence {
        let notation = Notation::of_signature(self.0, &sequence.signature);
        let registers = |ports: &[StepPort]| ports.iter().map(|port| notation.expr(&port.register)).collect();
        let step = |step: &model::Step| Step {
            op: self.0.op_name(step.op),
            operands: registers(&step.operands),
            immediates: notation.exprs(&step.immediates),
            results: registers(&step.results),
        };
        Sequence {
            role: sequence.role.to_string(),
            signature: self.signature(&sequence.signature),
            steps: sequence.steps.iter().map(step).collect(),
            origin: self.origin(sequence.origin),
        }
    }
}
