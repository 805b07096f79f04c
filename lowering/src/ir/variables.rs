//! Lets a pass copy blocks without renaming their values, or assign to a value anew, and then makes SSA of the result.
//!
//! In between, a value with several definitions is a variable: a use reads whichever ran last.

use std::collections::VecDeque;
use std::mem;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdgen::Description;
use tdgen::model::CoreOp;

use super::{Block, BlockData, Edge, Function, Terminator, Value};

struct Renamer<'a> {
    description: &'a Description,
    function: &'a mut Function,
    /// The block and the position of each edge that enters a block.
    entries: SecondaryMap<Block, SmallVec<[(Block, usize); 2]>>,
    /// What a variable holds at each end of a block.
    at_start: FxHashMap<(Block, Value), Value>,
    at_end: FxHashMap<(Block, Value), Value>,
    /// The new parameters that have no arguments yet, in the order in which they were made.
    unfed: VecDeque<(Block, Value)>,
}

impl Function {
    /// Puts a new block on an edge. The arguments move to the new block's own edge.
    pub fn split_edge(&mut self, from: Block, at: usize) -> Block {
        let between = Edge::to(self.blocks.next_key());
        let from = &mut self.blocks[from];
        let terminator = Terminator::Jump(mem::replace(&mut from.terminator.edges_mut()[at], between));
        let location = from.location.clone();
        self.blocks.push(BlockData { terminator, location, ..BlockData::default() })
    }

    /// Makes the edges of `from` that lead to `old` lead to `new`.
    pub fn redirect(&mut self, from: Block, old: Block, new: Block) {
        let edges = self.blocks[from].terminator.edges_mut().iter_mut();
        edges.filter(|edge| edge.block == old).for_each(|edge| edge.block = new);
    }

    /// Gives each definition of a variable a value of its own, with parameters where they meet. Sorts the blocks.
    pub fn restore_ssa(&mut self, description: &Description) {
        self.sort_blocks();
        let mut definitions = self.value_map::<u32>();
        self.blocks.values().flat_map(BlockData::definitions).for_each(|value| definitions[value] += 1);
        let is_variable = |value: Value| definitions[value] > 1;
        let (entries, at_start, at_end, unfed) = Default::default();
        let mut renamer = Renamer { description, function: self, entries, at_start, at_end, unfed };
        for block in renamer.function.blocks.keys() {
            renamer.rename_within(block, is_variable);
        }
        let mut renamed = Vec::new();
        for block in renamer.function.blocks.keys() {
            let inherited: Vec<Value> = renamer.function.blocks[block].uses().filter(|&it| is_variable(it)).collect();
            renamed.extend(inherited.into_iter().map(|variable| renamer.on_entry(block, variable)));
        }
        let mut renamed = renamed.into_iter();
        renamer.function.replace_uses(|value| if is_variable(value) { renamed.next().unwrap_or(value) } else { value });
        renamer.feed_parameters();
    }
}

impl Renamer<'_> {
    /// Leaves a variable's name only where the block reads it before it defines it.
    fn rename_within(&mut self, block: Block, is_variable: impl Fn(Value) -> bool) {
        let Function { blocks, values, .. } = &mut *self.function;
        let mut define = |value: &mut Value, held: &mut FxHashMap<_, _>| {
            if is_variable(*value) {
                let fresh = values.push(values[*value]);
                held.insert((block, mem::replace(value, fresh)), fresh);
            }
        };
        let read = |value: &mut Value, held: &FxHashMap<_, Value>| {
            if is_variable(*value) {
                *value = *held.get(&(block, *value)).unwrap_or(value);
            }
        };
        let data = &mut blocks[block];
        data.parameters.iter_mut().for_each(|value| define(value, &mut self.at_end));
        for inst in &mut data.insts {
            inst.operands.iter_mut().for_each(|value| read(value, &self.at_end));
            inst.results.iter_mut().for_each(|value| define(value, &mut self.at_end));
        }
        data.terminator.uses_mut().for_each(|value| read(value, &self.at_end));
        for (at, edge) in data.terminator.edges().iter().enumerate() {
            self.entries[edge.block].push((block, at));
        }
    }

    fn on_entry(&mut self, mut block: Block, variable: Value) -> Value {
        let mut passed = Vec::new();
        let value = loop {
            if let Some(&known) = self.at_start.get(&(block, variable)) {
                break known;
            }
            passed.push(block);
            match self.entries[block][..] {
                [(from, _)] if let Some(&known) = self.at_end.get(&(from, variable)) => break known,
                [(from, _)] => block = from,
                _ => break self.make_up(block, variable),
            }
        };
        self.at_start.extend(passed.into_iter().map(|block| ((block, variable), value)));
        value
    }

    /// A new parameter, or poison at the function's entry.
    fn make_up(&mut self, block: Block, variable: Value) -> Value {
        let (ty, function) = (self.function.values[variable], &mut *self.function);
        if block == Block::ENTRY {
            let inst =
                function.make_inst(self.description.core(CoreOp::Poison), &[], &[], &[ty], &function.location.clone());
            function.blocks[block].insts.insert(0, inst);
            return function.blocks[block].insts[0].results[0];
        }
        let parameter = function.values.push(ty);
        function.blocks[block].parameters.push(parameter);
        self.unfed.push_back((block, variable));
        parameter
    }

    fn feed_parameters(&mut self) {
        while let Some((block, variable)) = self.unfed.pop_front() {
            for (from, at) in self.entries[block].clone() {
                let argument = self.at_end.get(&(from, variable)).copied();
                let argument = argument.unwrap_or_else(|| self.on_entry(from, variable));
                self.function.blocks[from].terminator.edges_mut()[at].arguments.push(argument);
            }
        }
    }
}
