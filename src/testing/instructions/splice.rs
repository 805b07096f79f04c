//! Puts the instructions under test into a harness, once that is selected.
//!
//! No rule, cost or constant folder may come between a probe and the machine. So the harness holds markers in its
//! place: made-up instructions without a meaning, which take its inputs and give its outputs in the classes that it wants.

use std::collections::{HashMap, HashSet};

use lowering::ir::{Function, Inst, Location, Module, Value};
use lowering::{Program, Result, Stage};
use tdgen::Description;
use tdgen::model::{CoreOp, Datum, Effects, Expr, Immediate, ImmediateKind, Op, OpId, Port, Signature, Slot, Type};

use super::cases::Experiment;
use super::probe::Probe;
use super::variants::{Held, types};

/// A marker's one immediate is the number of its probe in the batch.
#[derive(Default)]
pub struct Markers {
    sinks: HashMap<Vec<Held>, OpId>,
    sources: HashMap<Held, OpId>,
    /// They are the last ops of the description.
    first: usize,
    /// The description with markers that name no shared class, since an op that wants uniform operands is never legal.
    unbound: Description,
}

/// What the harness gives the ops that stand for a probe.
pub fn location_of(number: usize) -> Location {
    Location { line: number as u32 + 1, ..Location::UNKNOWN }
}

fn marker(description: &mut Description, operands: &[Held], results: &[Held]) -> OpId {
    let slot = Slot::from_u32(0);
    let port = |held: &Held| Port {
        name: "value".into(),
        slot: Slot::from_u32(1),
        ty: Expr::Literal(Datum::Type(held.ty)),
        class: held.class,
        fixed: None,
        within: Vec::new(),
        source: None,
        tied: None,
        early: false,
    };
    let signature = Signature {
        operands: operands.iter().map(port).collect(),
        immediates: vec![Immediate { name: "probe".into(), slot, kind: ImmediateKind::Int(None) }],
        results: results.iter().map(port).collect(),
        ..Signature::default()
    };
    let plain = &description.ops[description.core(CoreOp::Trap)];
    let op = Op {
        dialect: description.target().map_or(plain.dialect, |target| target.dialect),
        name: "marker".into(),
        signature,
        core: None,
        asm: Some(Expr::Text(vec![Expr::Variable(slot)]).into()),
        effects: Effects { writes: true, ..Effects::default() },
        uniform: Some(results.iter().filter_map(|it| it.class).any(|class| description.is_shared(class))),
        ..plain.clone()
    };
    description.ops.push(op)
}

/// A branch gives its condition in no register, so the harness branches on one like its operand.
fn outputs(description: &Description, probe: &Probe) -> Vec<Held> {
    let subject = probe.subject();
    let condition = subject.operands.first().filter(|it| it.ty == Type::I1 && description.ops[subject.op].is_branch());
    probe.outputs.iter().map(|&(value, _)| condition.copied().unwrap_or(probe.values[value])).collect()
}

impl Markers {
    /// Also keeps `finalize` from putting a branch's inverse in its place.
    pub fn add<'a>(description: &mut Description, probes: impl Iterator<Item = &'a Probe>) -> Markers {
        description.ops.values_mut().for_each(|op| op.inverse = None);
        let mut markers = Markers { first: description.ops.len(), ..Markers::default() };
        for probe in probes.filter(|probe| !probe.is_by_meaning) {
            let inputs = &probe.values[..probe.inputs];
            markers.sinks.entry(inputs.to_vec()).or_insert_with(|| marker(description, inputs, &[]));
            for held in outputs(description, probe) {
                markers.sources.entry(held).or_insert_with(|| marker(description, &[], &[held]));
            }
        }
        markers.unbound = description.clone();
        let signatures = markers.unbound.ops.values_mut().skip(markers.first).map(|op| &mut op.signature);
        for port in signatures.flat_map(|it| it.operands.iter_mut().chain(&mut it.results)) {
            let ty = port.ty.ty(description, &Default::default());
            port.class = ty.and_then(|ty| description.classes_of(ty).find(|&class| !description.is_shared(class)));
        }
        markers
    }

    /// The harness skips `simplify`, which could only blur what it says.
    pub fn select(&self, description: &Description, module: Module) -> Result<Module> {
        let mut program = Program::new(description, module, Stage::Simplify)?;
        program.advance(&self.unbound, Stage::Legalize)?;
        program.advance(description, Stage::Select)?;
        Ok(program.module)
    }

    pub fn sink(&self, probe: &Probe) -> OpId {
        self.sinks[&probe.values[..probe.inputs]]
    }

    pub fn sources(&self, description: &Description, probe: &Probe) -> Vec<(OpId, Type)> {
        outputs(description, probe).iter().map(|held| (self.sources[held], held.ty)).collect()
    }

    fn probe_of(&self, inst: &Inst) -> Option<usize> {
        (inst.op.as_u32() as usize >= self.first).then(|| inst.immediates[0].int())?.map(|number| number as usize)
    }

    pub fn replace(&self, description: &Description, mut module: Module, batch: &[&Experiment]) -> Result<Program> {
        for function in module.functions.iter_mut().filter(|function| !function.is_declaration()) {
            let mut given = HashMap::<usize, Vec<Value>>::new();
            for (number, inst) in function.insts().filter_map(|inst| Some((self.probe_of(inst)?, inst))) {
                given.entry(number).or_default().extend(&inst.results);
            }
            for block in function.blocks.keys() {
                let (mut insts, mut ending) = (Vec::new(), Vec::new());
                for inst in std::mem::take(&mut function.blocks[block].insts) {
                    match self.probe_of(&inst) {
                        None => insts.push(inst),
                        Some(_) if !inst.results.is_empty() => {}
                        Some(number) => {
                            let probe = batch[number].probe;
                            let is_branch = description.ops[probe.subject().op].is_branch();
                            let steps = steps(function, probe, &inst, &given[&number]);
                            if is_branch { &mut ending } else { &mut insts }.extend(steps);
                        }
                    }
                }
                if let Some(branch) = ending.last_mut() {
                    branch.results = insts.pop().map(|stand_in| stand_in.results).unwrap_or_default();
                }
                insts.append(&mut ending);
                function.blocks[block].insts = insts;
            }
            function.remove_unused(description);
        }
        Program::new(description, module, Stage::Select)
    }
}

fn steps(function: &mut Function, probe: &Probe, sink: &Inst, outputs: &[Value]) -> Vec<Inst> {
    let mut values = sink.operands.to_vec();
    for (at, held) in probe.values.iter().enumerate().skip(probe.inputs) {
        let output = probe.outputs.iter().position(|&(value, _)| value == at).and_then(|at| outputs.get(at));
        values.push(output.copied().unwrap_or_else(|| function.values.push(held.ty)));
    }
    let inst = |step: &super::probe::Step| Inst {
        op: step.variant.op,
        operands: step.operands.iter().map(|&at| values[at]).collect(),
        immediates: step.variant.immediates[..].into(),
        results: values[step.results.clone()].into(),
        ..sink.clone()
    };
    probe.steps.iter().map(inst).collect()
}

/// The probes whose very instruction selection has put in their place.
pub fn present(module: &Module, batch: &[&Experiment]) -> HashSet<usize> {
    let own = |function: &Function, inst: &Inst| {
        let number = inst.location.line.checked_sub(1)? as usize;
        let wanted = batch.get(number)?.probe.subject();
        let has_types = |values: &[Value], held: &[Held]| function.types(values)[..] == types(held);
        let is_alike = has_types(&inst.operands, &wanted.operands) && has_types(&inst.results, &wanted.results);
        (inst.op == wanted.op && inst.immediates[..] == wanted.immediates && is_alike).then_some(number)
    };
    module.functions.iter().flat_map(|function| function.insts().filter_map(move |inst| own(function, inst))).collect()
}
