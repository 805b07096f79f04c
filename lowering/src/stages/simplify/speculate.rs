//! Computes the short, pure arms of a branch whether or not they are taken, and chooses between their results.
//!
//! A wave whose lanes disagree runs both arms anyway, and pays for the changes of its mask as well. A CPU
//! gains less, so only the shortest arms go there, and the choices count too.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use tdgen::Description;
use tdgen::model::{CoreOp, Type};

use super::branches;
use super::loops::size_of;
use crate::ir::{Block, Edge, Editor, Function, Inst, Terminator, Value};

/// Of what one branch gives way to, in registers' worth of results.
const MAX_SIZE: u32 = 32;
const MAX_SIZE_ON_CPU: u32 = 4;
const MAX_ROUNDS: usize = 8;
/// How many blocks one arm may pass through.
const MAX_BLOCKS: usize = 4;

struct Speculator<'a> {
    editor: Editor<'a>,
    /// How many edges enter each block. It is never too low.
    entries: SecondaryMap<Block, u32>,
    /// The blocks with a value that another block reads.
    exporting: EntitySet<Block>,
}

pub(super) fn run(description: &Description, function: &mut Function) {
    for _ in 0..MAX_ROUNDS {
        let entries = function.entry_counts();
        let (blocks, exporting) = (function.blocks.keys().rev(), exporting(function));
        let mut pass = Speculator { editor: Editor::new(description, function), entries, exporting };
        if blocks.filter(|&block| pass.simplify(block).is_some()).count() == 0 {
            return;
        }
        branches::run(description, function);
    }
}

fn exporting(function: &Function) -> EntitySet<Block> {
    let mut homes = SecondaryMap::<Value, Option<Block>>::new();
    function.blocks.iter().for_each(|(block, data)| data.definitions().for_each(|value| homes[value] = Some(block)));
    let mut exporting = EntitySet::new();
    for (block, data) in &function.blocks {
        data.uses()
            .filter_map(|value| homes[value])
            .filter(|&home| home != block)
            .for_each(|it| _ = exporting.insert(it));
    }
    exporting
}

impl Speculator<'_> {
    fn simplify(&mut self, head: Block) -> Option<()> {
        let Terminator::Branch(condition, edges) = self.editor.function.blocks[head].terminator.clone() else {
            return None;
        };
        self.editor.go_to(head);
        let sides = 0..if self.has_waves() { 2 } else { 0 };
        let terminator = (self.close_diamond(head, condition, &edges))
            .or_else(|| sides.into_iter().find_map(|side| self.absorb(head, condition, &edges, side)))?;
        terminator.edges().iter().for_each(|edge| self.entries[edge.block] += 1);
        edges.iter().for_each(|edge| self.entries[edge.block] -= 1);
        self.editor.function.blocks[head].terminator = terminator;
        Some(())
    }

    fn has_waves(&self) -> bool {
        self.editor.description.execution_mask().is_some()
    }

    /// `None` unless the block may run where it did not.
    fn size(&self, block: Block) -> Option<u32> {
        let description = self.editor.description;
        let size = |inst: &Inst| {
            let op = &description.ops[inst.op];
            let is_slow = op.library.is_some() || matches!(op.core, Some(CoreOp::Fdiv | CoreOp::Sqrt));
            let registers = match self.has_waves() {
                true => inst.results.iter().map(|&result| self.editor.ty(result).bytes().div_ceil(4)).sum(),
                false => size_of(description, self.editor.function, inst) as u32,
            };
            (op.effects.is_pure() && !is_slow).then_some(if inst.operands.is_empty() { 0 } else { registers })
        };
        self.editor.function.blocks[block].insts.iter().map(size).sum()
    }

    /// The blocks that `edge` leads through by forward jumps, each with the size of those before it.
    fn path(&self, head: Block, edge: &Edge) -> Vec<(Block, u32)> {
        let mut path = vec![(edge.block, 0)];
        while let Some(&(block, size)) = path.last().filter(|_| path.len() <= MAX_BLOCKS)
            && let Terminator::Jump(next) = &self.editor.function.blocks[block].terminator
            && block > head
            && !self.exporting.contains(block)
            && let Some(own) = self.size(block)
        {
            path.push((next.block, size + own));
        }
        path
    }

    /// Both arms reach one block.
    fn close_diamond(&mut self, head: Block, condition: Value, edges: &[Edge; 2]) -> Option<Terminator> {
        let [yes, no] = [0, 1].map(|side| self.path(head, &edges[side]));
        let meeting = |&(block, size): &(Block, u32)| Some((block, size + no.iter().find(|it| it.0 == block)?.1));
        let (merge, size) = yes.iter().find_map(meeting)?;
        let fits = match self.has_waves() {
            true => size <= MAX_SIZE,
            false => size + self.choices(merge, [(&edges[0], &yes), (&edges[1], &no)])? <= MAX_SIZE_ON_CPU,
        };
        fits.then_some(())?;
        let [yes, no] = [0, 1].map(|side| self.copy_until(edges[side].clone(), merge));
        Some(Terminator::Jump(self.choose(condition, &yes, &no)))
    }

    /// How many scalars the two arms pass differently. `None` if a vector is among them.
    fn choices(&self, merge: Block, arms: [(&Edge, &Vec<(Block, u32)>); 2]) -> Option<u32> {
        let [yes, no] = arms.map(|(first, path)| {
            let onward = path.iter().flat_map(|it| self.editor.function.blocks[it.0].terminator.edges());
            std::iter::once(first).chain(onward).find(|edge| edge.block == merge)
        });
        let differing = yes?.arguments.iter().zip(&no?.arguments).filter(|(a, b)| a != b);
        differing.map(|(&value, _)| (!self.editor.ty(value).is_vector()).then_some(1)).sum()
    }

    fn copy_until(&mut self, mut edge: Edge, merge: Block) -> Edge {
        while edge.block != merge {
            let mut copy = self.editor.function.blocks[edge.block].clone();
            let mut renamed: FxHashMap<Value, Value> = copy.parameters.iter().copied().zip(edge.arguments).collect();
            for &result in copy.insts.iter().flat_map(|inst| &inst.results) {
                renamed.insert(result, self.editor.function.values.push(self.editor.ty(result)));
            }
            copy.rename_values(|value| *renamed.get(&value).unwrap_or(&value));
            copy.insts.into_iter().for_each(|inst| self.editor.push(inst));
            edge = copy.terminator.edges()[0].clone();
        }
        edge
    }

    fn choose(&mut self, condition: Value, yes: &Edge, no: &Edge) -> Edge {
        let choose = |(&a, &b): (&Value, &Value)| {
            if a == b { a } else { self.editor.core(CoreOp::Select, &[condition, a, b], &[], self.editor.ty(a)) }
        };
        Edge { block: yes.block, arguments: yes.arguments.iter().zip(&no.arguments).map(choose).collect() }
    }

    /// The arm on one `side` joins the head: if it goes round a loop, or branches to where the other side goes.
    fn absorb(&mut self, head: Block, condition: Value, edges: &[Edge; 2], side: usize) -> Option<Terminator> {
        let (arm, other) = (edges[side].block, &edges[1 - side]);
        (arm > head && self.entries[arm] == 1 && edges[side].arguments.is_empty() && self.size(arm)? <= MAX_SIZE)
            .then_some(())?;
        let next = self.editor.function.blocks[arm].terminator.clone();
        let shared = next.edges().iter().position(|edge| edge.block == other.block);
        let goes_round = matches!(&next, Terminator::Jump(edge) if edge.block <= head);
        (goes_round || shared.is_some() && next.edges().len() == 2).then_some(())?;
        std::mem::take(&mut self.editor.function.blocks[arm]).insts.into_iter().for_each(|inst| self.editor.push(inst));
        next.edges().iter().for_each(|edge| self.entries[edge.block] -= 1);
        self.exporting.insert(head);
        let (Terminator::Branch(second, far), Some(shared)) = (&next, shared) else {
            let mut edges = edges.clone();
            edges[side] = next.edges()[0].clone();
            return Some(Terminator::Branch(condition, edges));
        };
        let [entered, onward] = [(condition, side == 0), (*second, shared == 1)]
            .map(|(value, is_so)| if is_so { value } else { self.editor.with_constant(CoreOp::Xor, value, -1) });
        let never = self.editor.constant(Type::I1, 0);
        let both = self.editor.core(CoreOp::Select, &[entered, onward, never], &[], Type::I1);
        Some(Terminator::Branch(both, [far[1 - shared].clone(), self.choose(entered, &far[shared], other)]))
    }
}
