//! Draws the operands of a probe, and asks the meanings what it gives. Operands at which they are undefined are drawn again.

use fastrand::Rng;
use itertools::Itertools;
use tdgen::Description;
use tdgen::model::Type;
use tdgen::semantics::{Byte, Concrete, World};

use super::probe::{Arena, GUARD, Probe, Reading};
use super::sandbox::{ORIGIN, Sandbox};
use crate::testing::values::{self, Tolerance, one_in};

const TRIES: usize = 100;
/// How many of them may go into finding results without poison.
const PICKY_TRIES: usize = 6;

#[derive(Clone)]
pub struct Case {
    /// An arena's `base` is counted from the start of the memory.
    pub inputs: Vec<Concrete>,
    pub outputs: Vec<Concrete>,
    pub memory_before: Vec<u8>,
    pub memory_after: Vec<Byte>,
}

pub struct Experiment<'a> {
    pub probe: &'a Probe,
    pub cases: Vec<Case>,
    /// The meaning was poison or undefined for some operands, at which the machine can show nothing.
    pub is_partial: bool,
}

/// What a constant global holds.
pub fn global_bytes(size: u64) -> Vec<u8> {
    let mut random = Rng::with_seed(0);
    (0..size).map(|_| random.u8(1..)).collect()
}

impl<'a> Experiment<'a> {
    /// `None` if no operands are found at which the meaning is defined.
    pub fn new(description: &Description, probe: &'a Probe) -> Option<Self> {
        let tolerance = probe.tolerance(description);
        let random = Rng::with_seed(probe.seed);
        let mut drawer = Drawer { description, probe, tolerance, random, drawn: 0, is_partial: false };
        let groups = (0..probe.cases / probe.shape.lanes).map(|group| drawer.group(group));
        let cases = groups.collect::<Option<Vec<_>>>()?.concat();
        let has_poison = cases.iter().flat_map(|it| &it.outputs).flat_map(|it| &it.lanes).any(Result::is_err)
            || cases.iter().flat_map(|it| &it.memory_after).any(Result::is_err);
        Some(Experiment { probe, cases, is_partial: drawer.is_partial || has_poison })
    }
}

struct Drawer<'a> {
    description: &'a Description,
    probe: &'a Probe,
    tolerance: Tolerance,
    random: Rng,
    /// How many sets of inputs it has drawn.
    drawn: usize,
    is_partial: bool,
}

impl Drawer<'_> {
    fn group(&mut self, group: u32) -> Option<Vec<Case>> {
        let lanes = self.probe.shape.lanes as usize;
        let mut inputs = (0..lanes).map(|_| self.inputs()).collect_vec();
        let is_poison = |case: &Case| case.outputs.first().is_some_and(|it| it.lanes.iter().all(Result::is_err));
        for attempt in 0..TRIES {
            for input in (0..self.probe.inputs).filter(|&at| self.probe.is_uniform(self.description, at)) {
                (1..lanes).for_each(|lane| inputs[lane][input] = inputs[0][input].clone());
            }
            let is_bad = match self.evaluate(group, &inputs) {
                Some(cases) if attempt >= PICKY_TRIES || !cases.iter().any(is_poison) => return Some(cases),
                Some(cases) => cases.iter().map(is_poison).collect_vec(),
                None => inputs
                    .iter()
                    .map(|own| lanes == 1 || self.evaluate(group, std::slice::from_ref(own)).is_none())
                    .collect(),
            };
            self.is_partial = true;
            inputs.iter_mut().zip(is_bad).filter(|(_, is_bad)| *is_bad).for_each(|(own, _)| *own = self.inputs());
        }
        None
    }

    /// A probe with an arena has one lane.
    fn evaluate(&mut self, group: u32, inputs: &[Vec<Concrete>]) -> Option<Vec<Case>> {
        let (probe, mut inputs) = (self.probe, inputs.to_vec());
        let memory_before = probe.arena.map(|arena| self.memory(arena, &inputs[0])).unwrap_or_default();
        let base = probe.arena.and_then(|arena| arena.base);
        if let Some(base) = base {
            let start = match probe.reach(self.description, &inputs[0], base, ORIGIN) {
                Some((address, touched, _)) => address.wrapping_sub(touched.start),
                None => self.random.u64(..GUARD),
            };
            inputs[0][base] = Concrete::from_bits(inputs[0][base].ty, start.wrapping_add(ORIGIN + GUARD).into());
        }
        let mut sandbox = Sandbox::new(self.description, probe.shape, Some(&memory_before));
        sandbox.group = group;
        let values = probe.run(&mut sandbox, inputs).ok()?;
        let case = |mut values: Vec<Concrete>| {
            let outputs = probe.outputs.iter().map(|&(value, reading)| read(&mut sandbox, &values[value], reading));
            let outputs = outputs.collect::<Option<_>>()?;
            values.truncate(probe.inputs);
            base.into_iter().for_each(|base| values[base] = offset(&values[base]));
            let (memory_before, memory_after) = (memory_before.clone(), sandbox.memory.clone()?);
            Some(Case { inputs: values, outputs, memory_before, memory_after })
        };
        values.into_iter().map(case).collect()
    }

    /// Some of it repeats an input, so that a compare-exchange finds what it expects.
    fn memory(&mut self, arena: Arena, inputs: &[Concrete]) -> Vec<u8> {
        if arena.is_global {
            return global_bytes(arena.size);
        }
        let data = self.probe.values.iter().rev().map(|it| it.ty).find(|ty| ty.is_float()).unwrap_or(Type::I32).lane();
        let lanes = (0..arena.size / u64::from(data.bytes())).map(|_| self.lane(data).to_le_bytes());
        let mut bytes = lanes.flat_map(|lane| lane.into_iter().take(data.bytes() as usize)).collect_vec();
        let other = (0..inputs.len()).filter(|&at| Some(at) != arena.base).collect_vec();
        if let Some(&at) = self.random.choice(&other).filter(|_| one_in(&mut self.random, 2)) {
            bytes[GUARD as usize..]
                .iter_mut()
                .zip(inputs[at].to_bytes())
                .for_each(|(to, from)| *to = from.unwrap_or(0));
        }
        bytes
    }

    fn inputs(&mut self) -> Vec<Concrete> {
        let mut inputs: Vec<Concrete> = Vec::new();
        for ty in self.probe.values[..self.probe.inputs].iter().map(|it| it.ty) {
            let earlier = inputs.iter().rfind(|it| it.ty == ty).map(|it| it.lanes.clone());
            let mood = self.random.u8(..8);
            let mut lane = |at: usize| match &earlier {
                _ if let Some(edge) = self.edge(ty, inputs.len(), at) => Ok(edge),
                Some(earlier) if one_in(&mut self.random, 8) => earlier[at],
                // Counts and indices, which only mean something if they are small.
                _ if mood == 0 && ty.is_int() => Ok(ty.unsigned(self.random.i128(0..i128::from(ty.bits().min(32))))),
                _ if mood == 1 && ty.is_int() => Ok(ty.unsigned(self.random.i128(1..4))),
                _ => Ok(self.lane(ty)),
            };
            inputs.push(Concrete { ty, lanes: (0..ty.lanes as usize).map(&mut lane).collect() });
        }
        self.drawn += 1;
        inputs
    }

    /// The first lanes that are drawn pair the commonest edges in every way, so that none is left to chance.
    /// They take no more than half of the cases.
    fn edge(&self, ty: Type, input: usize, lane: usize) -> Option<u128> {
        const EDGES: usize = 5;
        let (turn, least) = (self.drawn * ty.lanes as usize + lane, 1 << (ty.bits() - 1));
        let is_early = turn < EDGES * EDGES && 2 * self.drawn < self.probe.cases as usize;
        (is_early && self.tolerance.operands_up_to.is_none()).then_some(())?;
        let edges: [u128; EDGES] = match ty.is_float() {
            true => [0.0, -0.0, 1.0, f64::INFINITY, f64::NAN].map(|number| values::from_f64(ty, number)),
            false => [0, 1, ty.unsigned(-1), least, least - 1],
        };
        Some(edges[(turn + input * (turn / EDGES)) % EDGES])
    }

    /// One of which the instruction's tolerance speaks.
    fn lane(&mut self, ty: Type) -> u128 {
        let Tolerance { flushes, operands_up_to, .. } = self.tolerance;
        loop {
            let bits = values::lane(&mut self.random, ty);
            let is_within = |limit: u32| !ty.is_float() || values::to_f64(ty, bits).abs() <= f64::from(limit);
            if operands_up_to.is_none_or(is_within) && !(flushes && values::is_denormal(ty, bits)) {
                return bits;
            }
        }
    }
}

fn offset(address: &Concrete) -> Concrete {
    let ty = address.ty.as_int();
    Concrete::splat(ty, address.lanes[0].map(|bits| ty.unsigned(bits as i128 - i128::from(ORIGIN))))
}

fn read(sandbox: &mut Sandbox, value: &Concrete, reading: Reading) -> Option<Concrete> {
    Some(match reading {
        Reading::Plain => value.clone(),
        Reading::Offset => offset(value),
        Reading::Pointee => {
            let mut byte = [Ok(0)];
            sandbox.load(value.lanes[0].ok()? as u64, &mut byte).ok()?;
            Concrete::from_bytes(Type::I8, &byte)
        }
    })
}
