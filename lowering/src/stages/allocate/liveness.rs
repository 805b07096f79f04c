//! Where each variable is live, when it is next used, and how many are live in each loop.
//!
//! Needs the blocks in nested order, so that a loop is one range of positions. A block's parameters are defined at
//! its start. Each instruction, and then the terminator, takes two positions: it reads at one and writes at the next.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use tdgen::Description;
use tdgen::model::RegisterClassId;

use super::ranges::Position;
use super::variables::{Variables, is_alias};
use crate::ir::{Block, Cfg, Function, Inst, LoopId, Terminator, Value};

/// The distance from one instruction to the next.
pub const STEP: Position = 2;

/// What leaving a loop adds to the distance of a use. It outweighs any distance inside one.
pub const BEYOND_LOOP: u64 = 1 << 32;

#[derive(Clone, Copy)]
pub struct Point {
    pub block: Block,
    pub position: Position,
}

#[derive(Clone, Default)]
pub struct LoopSummary {
    pub span: Range<Position>,
    /// The variables that it reads and does not define.
    pub invariants: Vec<Value>,
    /// For each class, how many of the variables that it reads or defines are live at once.
    pub pressure: SecondaryMap<RegisterClassId, u32>,
}

pub struct Liveness {
    pub spans: SecondaryMap<Block, Range<Position>>,
    pub definitions: SecondaryMap<Value, Point>,
    /// In the order of the code, as are the ranges and the calls.
    pub uses: SecondaryMap<Value, SmallVec<[Point; 2]>>,
    pub ranges: SecondaryMap<Value, SmallVec<[Range<Position>; 2]>>,
    pub loops: SecondaryMap<LoopId, LoopSummary>,
    /// A guess at how often each block runs.
    pub weights: SecondaryMap<Block, u64>,
    calls: Vec<Position>,
}

impl Liveness {
    pub fn new(description: &Description, function: &Function, cfg: &Cfg, variables: &Variables) -> Liveness {
        let mut liveness = Liveness {
            spans: SecondaryMap::new(),
            definitions: SecondaryMap::with_default(Point { block: Block::ENTRY, position: 0 }),
            uses: function.value_map(),
            ranges: function.value_map(),
            loops: SecondaryMap::new(),
            weights: SecondaryMap::new(),
            calls: Vec::new(),
        };
        liveness.definitions.resize(function.values.len());
        let mut position = 0;
        for (block, data) in &function.blocks {
            let start = position;
            data.parameters.iter().for_each(|&value| liveness.definitions[value] = Point { block, position });
            for inst in &data.insts {
                position += STEP;
                liveness.note(description, variables, inst, Point { block, position });
            }
            position += STEP;
            for variable in data.terminator.uses().filter_map(|value| variables.copied(value)) {
                liveness.note_use(variable, Point { block, position }, 1);
            }
            position += STEP;
            liveness.spans[block] = start..position;
            let is_cold = data.terminator == Terminator::Unreachable;
            liveness.weights[block] = if is_cold { 1 } else { 8 << (3 * cfg.loop_depth(block).min(8)) };
        }
        let mut marks = Marks::default();
        for variable in function.values.keys().filter(|&value| variables.is_variable(value)) {
            liveness.complete_ranges(cfg, variable, &mut marks);
        }
        if !cfg.loops.is_empty() {
            liveness.summarize_loops(function, cfg, variables);
            description.register_classes.keys().for_each(|class| liveness.measure(function, cfg, variables, class));
        }
        liveness
    }

    pub fn is_live(&self, variable: Value, position: Position) -> bool {
        let ranges = &self.ranges[variable];
        ranges.get(ranges.partition_point(|range| range.end <= position)).is_some_and(|range| range.start <= position)
    }

    /// Whether the variable is live at the block's start, and is not one of its parameters.
    pub fn flows_into(&self, variable: Value, block: Block) -> bool {
        self.definitions[variable].block != block && self.is_live(variable, self.spans[block].start)
    }

    pub fn has_call(&self, span: &Range<Position>) -> bool {
        self.calls.get(self.calls.partition_point(|&call| call < span.start)).is_some_and(|&call| call < span.end)
    }

    pub fn crosses_call(&self, variable: Value) -> bool {
        self.ranges[variable].iter().any(|range| self.has_call(&(range.start..range.end.saturating_sub(STEP))))
    }

    pub fn use_from(&self, variable: Value, position: Position) -> Option<Position> {
        let uses = &self.uses[variable];
        uses.get(uses.partition_point(|point| point.position < position)).map(|point| point.position)
    }

    /// How far away the next use is. With `around`, one in the next round of a loop counts too.
    pub fn distance(&self, cfg: &Cfg, variable: Value, from: Point, around: bool) -> u64 {
        let next = self.use_from(variable, from.position);
        let mut left = 0;
        for span in cfg.loops_around(from.block).map(|id| &self.loops[id].span) {
            if next.is_some_and(|next| next < span.end) {
                break;
            }
            if around
                && self.definitions[variable].position < span.start
                && let Some(first) = self.use_from(variable, span.start).filter(|&first| first < span.end)
            {
                return left + u64::from(span.end - from.position) + u64::from(first - span.start);
            }
            left += BEYOND_LOOP;
        }
        left + next.map_or(BEYOND_LOOP, |next| u64::from(next - from.position))
    }

    fn note(&mut self, description: &Description, variables: &Variables, inst: &Inst, point: Point) {
        let op = &description.ops[inst.op];
        if is_alias(op) {
            return;
        }
        let is_call = inst.is_call(description);
        if is_call {
            self.calls.push(point.position);
        }
        // A tied or early result takes its register before the other operands are read.
        let written_early = op.signature.results.iter().any(|port| port.early || port.tied.is_some());
        for (at, &operand) in inst.operands.iter().enumerate() {
            let is_copied = is_call || op.signature.results.iter().any(|port| port.tied == Some(at));
            if let Some(variable) = if is_copied { variables.copied(operand) } else { variables.of(operand) } {
                self.note_use(variable, point, if written_early && !is_copied { STEP } else { 1 });
            }
        }
        for &result in &inst.results {
            self.definitions[result] = Point { position: point.position + 1, ..point };
        }
    }

    /// Makes the variable live from its definition, or the start of the block, until `length` after the use.
    fn note_use(&mut self, variable: Value, point: Point, length: Position) {
        let end = point.position + length;
        let same_block = self.uses[variable].last().is_some_and(|last| last.block == point.block);
        let definition = self.definitions[variable];
        let block_start = self.spans.values().next_back().map_or(0, |span| span.end);
        match self.ranges[variable].last_mut() {
            Some(last) if same_block => last.end = last.end.max(end),
            _ => self.ranges[variable].push(definition.position.max(block_start)..end),
        }
        self.uses[variable].push(point);
    }

    /// Adds the blocks that lie between the definition and the uses.
    fn complete_ranges(&mut self, cfg: &Cfg, variable: Value, marks: &mut Marks) {
        let definition = self.definitions[variable];
        let ranges = &mut self.ranges[variable];
        let mut pending: Vec<Block> = Vec::new();
        let mut enter = |block: Block, pending: &mut Vec<Block>| {
            if block != definition.block && marks.live_in[block].replace(variable) != Some(variable) {
                pending.extend(&cfg.predecessors[block]);
            }
        };
        self.uses[variable].iter().for_each(|point| enter(point.block, &mut pending));
        while let Some(block) = pending.pop() {
            if marks.live_out[block].replace(variable) != Some(variable) {
                let span = &self.spans[block];
                ranges.push(if block == definition.block { definition.position } else { span.start }..span.end);
                enter(block, &mut pending);
            }
        }
        if ranges.is_empty() {
            ranges.push(definition.position..definition.position + 1);
        }
        ranges.sort_unstable_by_key(|range| range.start);
        ranges.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            kept.end = if touches { kept.end.max(next.end) } else { kept.end };
            touches
        });
        ranges.shrink_to_fit();
    }

    fn summarize_loops(&mut self, function: &Function, cfg: &Cfg, variables: &Variables) {
        for (block, span) in self.spans.iter() {
            if let Some(id) = cfg.innermost_loop(block) {
                self.loops[id].span = self.spans[cfg.loops[id].header].start..span.end;
            }
        }
        for (id, data) in &cfg.loops {
            if let Some(parent) = data.parent {
                self.loops[parent].span.end = self.loops[parent].span.end.max(self.loops[id].span.end);
            }
        }
        for variable in function.values.keys().filter(|&value| variables.is_variable(value)) {
            for point in &self.uses[variable] {
                for id in cfg.loops_around(point.block) {
                    let summary = &mut self.loops[id];
                    let is_inside = self.definitions[variable].position >= summary.span.start;
                    if is_inside || summary.invariants.last() == Some(&variable) {
                        break;
                    }
                    summary.invariants.push(variable);
                }
            }
        }
    }

    fn measure(&mut self, function: &Function, cfg: &Cfg, variables: &Variables, class: RegisterClassId) {
        let in_class = |value: &Value| variables.is_variable(*value) && variables[*value].class == class;
        let mut live = vec![0_i32; self.spans.values().next_back().map_or(0, |span| span.end) as usize + 1];
        for range in function.values.keys().filter(in_class).flat_map(|variable| &self.ranges[variable]) {
            live[range.start as usize] += 1;
            live[range.end as usize] -= 1;
        }
        (1..live.len()).for_each(|at| live[at] += live[at - 1]);
        let mut peaks = SecondaryMap::<LoopId, i32>::new();
        for (block, span) in self.spans.iter() {
            if let Some(id) = cfg.innermost_loop(block) {
                peaks[id] = span.clone().map(|at| live[at as usize]).fold(peaks[id], i32::max);
            }
        }
        for (id, data) in &cfg.loops {
            if let Some(parent) = data.parent {
                peaks[parent] = peaks[parent].max(peaks[id]);
            }
            let summary = &mut self.loops[id];
            let own = function.blocks[data.header].parameters.iter().chain(&summary.invariants).copied();
            let passing_through = live[summary.span.start as usize] - own.filter(in_class).count() as i32;
            summary.pressure[class] = (peaks[id] - passing_through).max(0) as u32;
        }
    }
}

/// The last variable that was found live at each block's start and end.
#[derive(Default)]
struct Marks {
    live_in: SecondaryMap<Block, Option<Value>>,
    live_out: SecondaryMap<Block, Option<Value>>,
}
