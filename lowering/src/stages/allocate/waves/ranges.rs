//! Finds where each unit is live, and what it holds there. Also drops the copies that nothing reads.
//!
//! Step `n` reads at point `2n` and writes at point `2n + 1`.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use super::code::{Action, Code, Leg, LegData, Role, Step, Unit};
use super::routes::Waiting;
use crate::ir::{Block, Function};

#[derive(Clone, Copy, Debug)]
pub struct Range {
    pub start: u32,
    pub end: u32,
    /// Two ranges with the same one hold the same bits.
    pub origin: Unit,
}

pub type Ranges = SecondaryMap<Unit, Vec<Range>>;
type LiveIn = SecondaryMap<Block, FxHashSet<Unit>>;

pub fn find(code: &mut Code, function: &Function) -> Ranges {
    let live_in = logical_liveness(code, function);
    let mut kept = SecondaryMap::<Block, Vec<Unit>>::new();
    for block in function.blocks.keys() {
        let shared = live_in[block].iter().copied().filter(|&unit| !code.is_per_lane(unit));
        kept[block] = shared.chain(code.gathered[block].into_iter().flat_map(|mask| mask.units())).collect();
    }
    let kept_for = |waiting: &Waiting| waiting.iter().flat_map(|&block| &kept[block]).copied().collect::<Vec<_>>();
    let (mut ranges, mut start) = (Ranges::new(), 0);
    for leg in code.legs.keys() {
        let data = &code.legs[leg];
        let mut live = kept_for(&data.waiting_at_end);
        match data.role {
            Role::Gate => live.extend(&live_in[data.block]),
            Role::Body => live.extend(successors(function, data.block).flat_map(|next| &live_in[next])),
            Role::Link => {}
        }
        let (held, length) = (kept_for(&data.waiting).into_iter().collect(), 2 * data.steps.len() as u32 + 2);
        let open = live.into_iter().map(|unit| (unit, start + length)).collect();
        Scan { ranges: &mut ranges, open, held }.leg(code, leg, start);
        start += length;
    }
    ranges
}

fn successors(function: &Function, block: Block) -> impl Iterator<Item = Block> {
    function.blocks[block].terminator.edges().iter().map(|edge| edge.block)
}

/// What a lane needs when it reaches each block's gate.
fn logical_liveness(code: &Code, function: &Function) -> LiveIn {
    let (mut live_in, mut written) = (LiveIn::new(), LiveIn::new());
    for LegData { block, steps, .. } in code.legs.values().filter(|leg| leg.role != Role::Link) {
        for step in steps {
            let is_use = |&unit: &Unit| !code.data(unit).is_gathered || step.action == Action::Copy;
            let uses = step.reads().filter(|&unit| code.is_tracked(unit)).filter(is_use);
            live_in[*block].extend(uses.filter(|unit| !written[*block].contains(unit)));
            written[*block].extend(step.writes());
        }
    }
    let mut predecessors = SecondaryMap::<Block, Vec<Block>>::new();
    for block in function.blocks.keys() {
        successors(function, block).for_each(|next| predecessors[next].push(block));
    }
    let mut pending: Vec<(Block, Unit)> =
        live_in.iter().flat_map(|(block, units)| units.iter().map(move |&unit| (block, unit))).collect();
    while let Some((block, unit)) = pending.pop() {
        for &earlier in &predecessors[block] {
            if !written[earlier].contains(&unit) && live_in[earlier].insert(unit) {
                pending.push((earlier, unit));
            }
        }
    }
    live_in
}

/// Walks one leg backward.
struct Scan<'r> {
    ranges: &'r mut Ranges,
    /// Where the range of each live unit ends.
    open: BTreeMap<Unit, u32>,
    /// These stay live above a write, for the lanes that wait.
    held: FxHashSet<Unit>,
}

impl Scan<'_> {
    fn leg(&mut self, code: &mut Code, leg: Leg, start: u32) {
        let mut steps = std::mem::take(&mut code.legs[leg].steps);
        for (at, step) in steps.iter_mut().enumerate().rev() {
            if step.action == Action::Copy {
                *step = Step::copy(step.pairs().filter(|(_, to)| self.open.contains_key(to)), &step.location);
            }
            self.step(code, step, start + 2 * at as u32 + 1);
        }
        for (&unit, &end) in &self.open {
            self.ranges[unit].push(Range { start, end, origin: code.units[unit].origin });
        }
        code.legs[leg].steps = steps;
    }

    fn step(&mut self, code: &Code, step: &Step, reads_at: u32) {
        for (at, port) in step.results.iter().enumerate() {
            let is_early = matches!(step.action, Action::Op(op)
                if code.description.ops[op].signature.results[at].early);
            let start = reads_at + u32::from(!is_early);
            for unit in port.units().filter(|&unit| code.is_tracked(unit)) {
                let is_held = self.held.contains(&unit);
                match step.action {
                    Action::Forget if is_held => {}
                    // Lanes that have not come this way yet keep nothing in it, but the wave's others may.
                    Action::Forget => drop(self.open.remove(&unit)),
                    _ => {
                        let source = if step.action == Action::Copy { step.operands[at].first } else { unit };
                        let end = self.open.remove(&unit).unwrap_or(reads_at + 2);
                        self.ranges[unit].push(Range { start, end, origin: code.units[source].origin });
                        self.open.extend(is_held.then_some((unit, start)));
                    }
                }
            }
        }
        for unit in step.reads().filter(|&unit| code.is_tracked(unit)) {
            self.open.entry(unit).or_insert(reads_at + 1);
        }
    }
}
