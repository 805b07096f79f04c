//! Moves work across the divergent exit of a loop. A lane that has left keeps its `per_lane` registers for nothing,
//! while its bit of a mask must be carried through every further round.
//!
//! Needs a latch for each loop, and the blocks in reverse postorder.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use tdgen::Description;

use super::Classes;
use super::prepare::ends_divergently;
use crate::ir::{Block, Cfg, Function, Inst, LoopId, Value};

/// How deep a mask's expression may be to be computed again.
const MAX_DEPTH: u32 = 3;

pub fn run(description: &Description, function: &mut Function, classes: &mut Classes) {
    let cfg = Cfg::new(function);
    let mut definitions = FxHashMap::default();
    for (block, data) in &function.blocks {
        definitions.extend(data.parameters.iter().map(|&value| (value, (block, None))));
        for inst in &data.insts {
            definitions.extend(inst.results.iter().map(|&value| (value, (block, Some(inst.clone())))));
        }
    }
    let mut mover = Mover { description, function, classes, cfg: &cfg, definitions, replaced: SecondaryMap::new() };
    cfg.order.iter().for_each(|&block| mover.compute_masks_after_loop(block));
    let replaced = mover.replaced;
    function.forward_uses(&replaced);
    function.remove_unused(description);
    let uses = function.use_counts();
    for &block in &cfg.order {
        if let (&[from], [back]) = (&cfg.predecessors[block][..], function.blocks[block].terminator.edges())
            && back.block <= block
            && ends_divergently(description, &function.blocks[from])
        {
            step_after_exit(description, function, classes, &uses, [from, block]);
        }
    }
}

/// Whether the instruction may stand later: it has no effect, and touches no flags as a port.
fn is_movable(description: &Description, classes: &Classes, inst: &Inst) -> bool {
    let is_flags = |&value: &Value| classes[value].is_none_or(|class| !description.register_classes[class].copyable);
    description.ops[inst.op].effects.is_pure() && !inst.operands.iter().chain(&inst.results).any(is_flags)
}

struct Mover<'a> {
    description: &'a Description,
    function: &'a mut Function,
    classes: &'a mut Classes,
    cfg: &'a Cfg,
    definitions: FxHashMap<Value, (Block, Option<Inst>)>,
    replaced: SecondaryMap<Value, Option<Value>>,
}

impl Mover<'_> {
    fn is_mask(&self, value: Value) -> bool {
        self.classes[value].is_some_and(|class| self.description.register_classes[class].masks_in.is_some())
    }

    fn compute_masks_after_loop(&mut self, exit: Block) {
        let &[from] = &self.cfg.predecessors[exit][..] else { return };
        let Some(left) = self.cfg.loops_around(from).take_while(|&id| !self.cfg.is_in_loop(exit, id)).last() else {
            return;
        };
        let edges = self.function.blocks[from].terminator.edges().iter().filter(|edge| edge.block == exit);
        let arguments: Vec<Value> = edges.flat_map(|edge| edge.arguments.clone()).collect();
        let mut insts = Vec::new();
        for (parameter, argument) in self.function.blocks[exit].parameters.clone().into_iter().zip(arguments) {
            if self.is_mask(parameter) {
                self.replaced[parameter] = self.again(argument, left, MAX_DEPTH, &mut insts);
            }
        }
        self.function.blocks[exit].insts.splice(0..0, insts);
    }

    /// What stands for `value` after the loop. Adds the instructions that compute it.
    fn again(&mut self, value: Value, left: LoopId, depth: u32, insts: &mut Vec<Inst>) -> Option<Value> {
        let (home, inst) = self.definitions.get(&value)?.clone();
        let is_per_lane = self.classes[value].is_some_and(|class| self.description.register_classes[class].per_lane);
        if is_per_lane || !self.cfg.is_in_loop(home, left) {
            return Some(value);
        }
        let mut inst = inst.filter(|inst| depth > 0 && inst.results.len() == 1 && self.is_mask(value))?;
        if !is_movable(self.description, self.classes, &inst) {
            return None;
        }
        for operand in &mut inst.operands {
            *operand = self.again(*operand, left, depth - 1, insts)?;
        }
        let copy = self.function.values.push(self.function.values[value]);
        self.classes[copy] = self.classes[value];
        insts.push(Inst { results: [copy].into(), ..inst });
        Some(copy)
    }
}

/// If the lanes that leave keep a variable's old value, the others compute the new one afterward, in its place.
fn step_after_exit(
    description: &Description,
    function: &mut Function,
    classes: &Classes,
    uses: &SecondaryMap<Value, u32>,
    [from, latch]: [Block; 2],
) {
    let back = function.blocks[latch].terminator.edges()[0].clone();
    let carried = function.blocks[back.block].parameters.iter().zip(&back.arguments);
    let kept: FxHashSet<Value> = function.blocks[from].terminator.uses().collect();
    let mut moved_uses = FxHashMap::<Value, u32>::default();
    carried.filter(|(old, _)| kept.contains(old)).for_each(|(_, &new)| *moved_uses.entry(new).or_default() += 1);
    let (mut staying, mut moving) = (Vec::new(), Vec::new());
    for inst in std::mem::take(&mut function.blocks[from].insts).into_iter().rev() {
        let only_steps = inst.results.iter().all(|&it| moved_uses.get(&it) == Some(&uses[it]));
        if only_steps && !inst.results.is_empty() && is_movable(description, classes, &inst) {
            inst.operands.iter().for_each(|&operand| *moved_uses.entry(operand).or_default() += 1);
            moving.push(inst);
        } else {
            staying.push(inst);
        }
    }
    function.blocks[from].insts.extend(staying.into_iter().rev());
    function.blocks[latch].insts.splice(0..0, moving.into_iter().rev());
}
