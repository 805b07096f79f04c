//! What must come before what in one block.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdgen::Description;

use super::memory::Memory;
use super::pressure::Footprints;
use crate::ir::{Block, BlockData, Value};

/// Where the description has no processor.
const ISSUE_WIDTH: u32 = 2;

#[derive(Clone, Default)]
pub struct Node {
    /// The earlier instructions that it depends on, each with the cycles that it waits for them.
    pub needs: SmallVec<[(usize, u32); 3]>,
    /// The other readers of a value whose register it would like to overwrite. A copy is saved if they go first.
    pub outlasts: SmallVec<[usize; 2]>,
    /// The longest chain of latencies that leads to it.
    pub depth: u32,
    /// Its pipe, and for how many steps it keeps that from the next instruction.
    pub pipe: Option<(usize, u32)>,
    /// It makes no code.
    pub is_view: bool,
}

pub struct Graph {
    pub nodes: Vec<Node>,
    /// How many instructions start in one cycle.
    pub issue_width: u32,
}

/// Instructions that may pass each other, but not the barriers between which they lie.
#[derive(Default)]
struct Lane {
    barrier: Option<usize>,
    since: Vec<usize>,
}

impl Lane {
    fn join(&mut self, at: usize, node: &mut Node) {
        node.needs.extend(self.barrier.map(|barrier| (barrier, 0)));
        self.since.push(at);
    }

    fn bar(&mut self, at: usize, node: &mut Node) {
        let earlier = self.since.drain(..).chain(self.barrier.replace(at));
        node.needs.extend(earlier.filter(|&earlier| earlier != at).map(|earlier| (earlier, 0)));
    }
}

impl Graph {
    pub fn new(
        description: &Description,
        footprints: &Footprints,
        block: Block,
        data: &BlockData,
        mut memory: Memory,
    ) -> Graph {
        let (mut code, mut flags, cpu) = (Lane::default(), Lane::default(), description.cpu());
        let mut nodes: Vec<Node> = Vec::with_capacity(data.insts.len());
        for (at, inst) in data.insts.iter().enumerate() {
            let (op, mut node) = (&description.ops[inst.op], Node::default());
            for definition in inst.operands.iter().filter_map(|&operand| footprints.definition_in(block, operand)) {
                let source = &description.ops[data.insts[definition].op];
                node.needs.push((definition, if source.is_view() { 0 } else { description.latency(source) }));
            }
            match inst.is_call(description) || op.is_branch() {
                true => code.bar(at, &mut node),
                false => code.join(at, &mut node),
            }
            node.needs.extend(memory.add(at, inst).into_iter().map(|earlier| (earlier, 0)));
            node.pipe = cpu.and_then(|cpu| cpu.timing(op).map(|timing| (timing.pipe, cpu.issue_slots(timing))));
            node.is_view = cpu.is_some() && op.is_view();
            if !op.clobbers.is_empty() || inst.results.iter().any(|&result| footprints.is_flags(result)) {
                flags.bar(at, &mut node);
            } else if inst.operands.iter().any(|&operand| footprints.is_flags(operand)) {
                flags.join(at, &mut node);
            }
            node.needs.retain(|&mut (earlier, _)| earlier < at);
            let chains = node.needs.iter().map(|&(earlier, latency)| nodes[earlier].depth.saturating_add(latency));
            node.depth = chains.max().unwrap_or(0);
            nodes.push(node);
        }
        let overwriters = overwriters(description, footprints, block, data);
        for (at, inst) in data.insts.iter().enumerate() {
            for overwriter in inst.operands.iter().filter_map(|&operand| overwriters.get(&footprints.root(operand))) {
                nodes[*overwriter].outlasts.extend((*overwriter != at).then_some(at));
            }
        }
        Graph { nodes, issue_width: cpu.map_or(ISSUE_WIDTH, |cpu| cpu.issue_width) }
    }
}

/// The instruction whose result should take each value's register: one that is tied to it, or that computes its
/// successor for the next round of a loop.
fn overwriters(
    description: &Description,
    footprints: &Footprints,
    block: Block,
    data: &BlockData,
) -> FxHashMap<Value, usize> {
    let mut found = FxHashMap::default();
    for &(parameter, argument) in footprints.passed_by(block) {
        found.extend(footprints.definition_in(block, footprints.root(argument)).map(|at| (parameter, at)));
    }
    for (at, inst) in data.insts.iter().enumerate() {
        let ports = &description.ops[inst.op].signature.results;
        let tied = ports.iter().filter_map(|port| inst.operands.get(port.tied?));
        found.extend(tied.map(|&operand| (footprints.root(operand), at)));
    }
    found
}
