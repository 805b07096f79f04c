//! Builds the wave's control flow along `routes`, with the steps that change the execution mask and those that pass
//! arguments to blocks.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use tdgen::model::SequenceRole::{self, *};

use super::code::{Code, Leg, LegData, Port, Role, Step};
use super::order::Order;
use super::prepare::ends_divergently;
use super::routes::{Arrival, Join, Lanes, Routes, Waiting, onward, take};
use crate::ir::{Block, Edge, Function, Location, Terminator, Value};

/// How many rounds a loop is taken to run, as a power of two, and the depth beyond which that no longer counts.
const LOG_ROUNDS: u32 = 3;
const MAX_DEPTH: u32 = 10;

struct Linearizer<'c, 'a> {
    code: &'c mut Code<'a>,
    function: &'c Function,
    order: &'c Order,
    routes: &'c Routes,
    /// The gate, if there is one, and the body.
    legs: SecondaryMap<Block, [Option<Leg>; 2]>,
    /// The lanes at the end of each block that a gate looks back to.
    saved: SecondaryMap<Block, Option<Port>>,
    steps: Vec<Step>,
    location: &'c Location,
}

pub fn run(code: &mut Code, function: &Function, order: &Order, routes: &Routes) {
    let (legs, saved, steps) = Default::default();
    let mut linearizer = Linearizer { code, function, order, routes, legs, saved, steps, location: &function.location };
    function.blocks.keys().for_each(|block| linearizer.declare(block));
    for (block, data) in &function.blocks {
        linearizer.location = &data.location;
        linearizer.gate(block);
        linearizer.body(block);
    }
}

impl Linearizer<'_, '_> {
    fn add_leg(&mut self, role: Role, block: Block, waiting: Waiting) -> Leg {
        let weight = 1 << (LOG_ROUNDS * self.order.cfg.loop_depth(block).min(MAX_DEPTH));
        let (steps, next) = Default::default();
        self.code.legs.push(LegData { role, block, steps, next, waiting_at_end: waiting.clone(), waiting, weight })
    }

    fn declare(&mut self, block: Block) {
        let route = &self.routes.of[block];
        let gate = route.has_gate.then(|| self.add_leg(Role::Gate, block, self.routes.waiting_after_gate(block)));
        self.legs[block] = [gate, Some(self.add_leg(Role::Body, block, route.waiting_in_body.clone()))];
        match self.routes.join(block) {
            Some(Join::Restore(from) | Join::Side(from)) if self.saved[from].is_none() => {
                self.saved[from] = Some(self.code.mask());
            }
            Some(Join::Gather) => {
                let mask = self.code.mask();
                self.code.data_mut(mask).is_gathered = true;
                self.code.gathered[block] = Some(mask);
            }
            _ => {}
        }
    }

    fn push(&mut self, role: SequenceRole, operands: &[Port], result: Port) {
        self.steps.push(Step::sequence(role, operands, &[result], self.location));
    }

    fn finish(&mut self, leg: Leg, next: &[Leg]) {
        let data = &mut self.code.legs[leg];
        (data.steps, data.next) = (std::mem::take(&mut self.steps), next.into());
    }

    /// The mask that a divergent branch tests, and how it picks out the lanes that go to `target`.
    fn side(&self, head: Block, target: Block) -> Option<(Port, SequenceRole)> {
        let data = &self.function.blocks[head];
        let condition = self.code.values[*data.insts.last()?.operands.first()?]?;
        Some((condition, if data.terminator.edges()[0].block == target { MaskAnd } else { MaskAndNot }))
    }

    fn gate(&mut self, block: Block) {
        let [Some(gate), _] = self.legs[block] else { return };
        let active = self.code.execution_mask;
        match (self.routes.join(block), self.code.gathered[block]) {
            (Some(Join::Restore(twin)), _) => {
                self.saved[twin].into_iter().for_each(|it| self.push(Copy, &[it], active))
            }
            (Some(Join::Side(head)), _) => {
                if let Some((saved, (condition, pick))) = self.saved[head].zip(self.side(head, block)) {
                    self.push(pick, &[saved, condition], active);
                }
            }
            (_, Some(mask)) if self.routes.of[block].is_walked_into => self.push(MaskOr, &[active, mask], active),
            (_, Some(mask)) => self.push(Copy, &[mask], active),
            _ => {}
        }
        let waiting = self.routes.waiting_after_gate(block);
        let enter = Arrival { block, at_gate: false, waiting: waiting.clone(), lanes: Lanes::Some };
        self.go_unless_empty(gate, &waiting, enter, self.routes.skip(block));
    }

    fn go_unless_empty(&mut self, from: Leg, waiting: &Waiting, to: Arrival, otherwise: Option<Arrival>) {
        if otherwise.is_some() {
            let test = Step::sequence(BranchIfNone, &[self.code.execution_mask], &[], self.location);
            self.steps.push(test.with(0));
        }
        let next: SmallVec<[Leg; 2]> =
            otherwise.into_iter().chain([to]).map(|it| self.link(from, waiting, None, it)).collect();
        self.finish(from, &next);
    }

    fn body(&mut self, block: Block) {
        let [_, Some(body)] = self.legs[block] else { return };
        let (data, active) = (&self.function.blocks[block], self.code.execution_mask);
        let (waiting, lanes) = (&self.routes.of[block].waiting_in_body, self.routes.lanes_in_body(block));
        self.steps = std::mem::take(&mut self.code.bodies[block]);
        if ends_divergently(self.code.description, data) {
            self.pass(block, data.terminator.edges());
            return self.diverge(block, body);
        }
        let branch = matches!(data.terminator, Terminator::Branch(..)).then(|| self.steps.pop()).flatten();
        self.pass(block, data.terminator.edges());
        self.saved[block].into_iter().for_each(|saved| self.push(Copy, &[active], saved));
        self.steps.extend(branch);
        match data.terminator.edges() {
            [back] if back.block <= block => {
                let leave = onward(waiting.clone(), lanes).filter(|_| lanes == Lanes::PerhapsNone);
                self.go_unless_empty(body, waiting, take(block, back.block, waiting.clone(), lanes), leave);
            }
            edges => {
                let follow = |edge: &Edge| {
                    self.link(body, waiting, Some(edge.block), take(block, edge.block, waiting.clone(), lanes))
                };
                let next: SmallVec<[Leg; 2]> = edges.iter().map(follow).collect();
                self.finish(body, &next);
            }
        }
    }

    /// The lanes for the later target wait, and the wave follows the others.
    fn diverge(&mut self, block: Block, body: Leg) {
        let (edges, active) = (self.function.blocks[block].terminator.edges(), self.code.execution_mask);
        let (near, far) = (edges[0].block.min(edges[1].block), edges[0].block.max(edges[1].block));
        let Some(((condition, stay), (_, leave))) = self.side(block, near).zip(self.side(block, far)) else { return };
        let mut waiting = self.routes.of[block].waiting_in_body.clone();
        match (self.code.gathered[far], waiting.insert(far)) {
            (Some(mask), true) => self.push(leave, &[active, condition], mask),
            (Some(mask), false) => {
                let leaving = self.code.mask();
                self.push(leave, &[active, condition], leaving);
                self.push(MaskOr, &[mask, leaving], mask);
            }
            (None, _) => {}
        }
        match self.saved[block] {
            Some(saved) => {
                let role = if stay == MaskAnd { SaveAnd } else { SaveAndNot };
                self.steps.push(Step::sequence(role, &[active, condition], &[saved, active], self.location));
            }
            None => self.push(stay, &[active, condition], active),
        }
        self.code.legs[body].waiting_at_end.insert(far);
        let next = self.link(body, &waiting, Some(near), take(block, near, waiting.clone(), Lanes::PerhapsNone));
        self.finish(body, &[next]);
    }

    /// A leg for one edge of the wave. The active lanes are bound for `target`, and wait for it if the wave is not.
    fn link(&mut self, from: Leg, waiting: &Waiting, target: Option<Block>, to: Arrival) -> Leg {
        let (outer, active) = (std::mem::take(&mut self.steps), self.code.execution_mask);
        let route = &self.routes.of[to.block];
        let parked = target.filter(|&target| target != to.block);
        match parked.and_then(|it| Some((self.code.gathered[it]?, waiting.contains(&it)))) {
            Some((mask, true)) => self.push(MaskOr, &[mask, active], mask),
            Some((mask, false)) => self.push(Copy, &[active], mask),
            None => {}
        }
        let expected = if to.at_gate { &route.waiting_at_gate } else { &route.waiting_in_body };
        for &unawaited in expected.difference(&to.waiting) {
            self.code.gathered[unawaited].into_iter().for_each(|mask| self.push(MaskClear, &[], mask));
        }
        if to.lanes == Lanes::Stale && route.is_walked_into && self.code.gathered[to.block].is_some() {
            self.push(MaskClear, &[], active);
        }
        let mut through = to.waiting;
        through.insert(to.block);
        let link = self.add_leg(Role::Link, to.block, through);
        self.code.legs[link].waiting_at_end.extend(expected);
        self.code.legs[link].weight = self.code.legs[link].weight.min(self.code.legs[from].weight);
        let next = self.legs[to.block][usize::from(!to.at_gate)];
        self.finish(link, next.as_slice());
        self.steps = outer;
        link
    }

    /// All active lanes write the inlets of every edge. Those that take another write again on their own way there.
    fn pass(&mut self, block: Block, edges: &[Edge]) {
        let mut copies = Vec::new();
        for edge in edges {
            let others_wait = self.routes.of[block].waiting_in_body.contains(&edge.block);
            for (at, (&argument, &parameter)) in
                edge.arguments.iter().zip(&self.function.blocks[edge.block].parameters).enumerate()
            {
                let Some((from, inlet)) = self.code.values[argument].zip(self.code.inlets[parameter]) else { continue };
                let is_mask = self.code.class(inlet) == self.code.class(self.code.execution_mask);
                if self.code.units[from.first].is_undefined && from.units().all(|it| self.code.units[it].is_undefined) {
                    copies.extend(inlet.units().map(|unit| (from.first, unit)));
                } else if is_mask && others_wait {
                    self.merge(inlet, argument, from, self.baseline(block, edge.block, at));
                } else {
                    copies.extend(from.units().zip(inlet.units()));
                }
            }
        }
        self.steps.extend(self.code.overwrite(copies, self.location));
    }

    /// What the lanes of `from` are known to have written to parameter `at` of `to` so far.
    fn baseline(&self, from: Block, to: Block, at: usize) -> Option<Value> {
        let Some(Join::Restore(head)) = self.routes.join(to).filter(|&join| join != Join::Restore(from)) else {
            return None;
        };
        let only_jumps = |&block: &Block| block == head || self.function.blocks[block].terminator.edges().len() == 1;
        let edge = self.function.blocks[head].terminator.edges().iter().find(|edge| edge.block == to)?;
        self.order.cfg.predecessors[to].iter().all(only_jumps).then(|| edge.arguments[at])
    }

    /// Sets the bits of the active lanes, and keeps those of the lanes that wait.
    fn merge(&mut self, inlet: Port, argument: Value, bits: Port, baseline: Option<Value>) {
        let active = self.code.execution_mask;
        self.code.data_mut(inlet).is_gathered = true;
        let (new, old) = (self.code.truths[argument], baseline.and_then(|value| self.code.truths[value]));
        let is_unset =
            baseline.and_then(|it| self.code.values[it]).is_some_and(|it| self.code.units[it.first].is_undefined);
        match (new, old) {
            _ if !is_unset && (baseline == Some(argument) || new.is_some() && new == old) => {}
            (Some(truth), _) => self.push(if truth { MaskOr } else { MaskAndNot }, &[inlet, active], inlet),
            (None, _) => {
                let changed = self.code.mask();
                let (pick, apply) = if old == Some(true) { (MaskAndNot, MaskAndNot) } else { (MaskAnd, MaskOr) };
                self.push(pick, &[active, bits], changed);
                if old.is_none() {
                    self.push(MaskAndNot, &[inlet, active], inlet);
                }
                self.push(apply, &[inlet, changed], inlet);
            }
        }
    }
}
