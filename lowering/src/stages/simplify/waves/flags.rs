//! Computes an `i1` that two arms give to their merge before the branch, where that is possible.
//!
//! A mask that arms give must be put together lane by lane, and hides from `bounds` what a loop tests.

use tdgen::Description;
use tdgen::model::{CoreOp, Type};

use super::super::loops::{Definition, Definitions};
use crate::ir::{Block, Cfg, Editor, Function, Terminator, Value};

/// How many ops deep an argument is computed again.
const MAX_DEPTH: u32 = 2;

struct Hoister<'a> {
    editor: Editor<'a>,
    cfg: Cfg,
    definitions: Definitions,
}

pub(super) fn run(description: &Description, function: &mut Function) {
    let (cfg, definitions) = (Cfg::new(function), Definitions::new(description, function));
    let mut pass = Hoister { editor: Editor::new(description, function), cfg, definitions };
    pass.editor.function.blocks.keys().for_each(|merge| _ = pass.hoist(merge));
}

impl Hoister<'_> {
    /// Each edge then passes the same value, so `branches` drops the parameter.
    fn hoist(&mut self, merge: Block) -> Option<()> {
        let &[first, second] = &self.cfg.predecessors[merge][..] else { return None };
        let head = self.cfg.immediate_dominator(merge);
        let Terminator::Branch(condition, edges) = &self.editor.function.blocks[head].terminator else { return None };
        let leads_to = |start: Block, end: Block| match end == head {
            true => start == merge,
            false => start != merge && self.cfg.predecessors[start].len() == 1 && self.cfg.dominates(start, end),
        };
        let is_order = |ends: &[Block; 2]| leads_to(edges[0].block, ends[0]) && leads_to(edges[1].block, ends[1]);
        let ends = [[first, second], [second, first]].into_iter().find(is_order).filter(|_| first != second)?;
        let condition = *condition;
        self.editor.go_to(head);
        for at in 0..self.editor.function.blocks[merge].parameters.len() {
            let [yes, no] = ends.map(|end| self.argument(end, merge, at).copied());
            let (yes, no) = yes.zip(no).filter(|&(yes, _)| self.editor.ty(yes) == Type::I1).unzip();
            if let Some((yes, no)) =
                yes.and_then(|it| self.at_head(it, MAX_DEPTH)).zip(no.and_then(|it| self.at_head(it, MAX_DEPTH)))
            {
                let chosen = self.editor.core(CoreOp::Select, &[condition, yes, no], &[], Type::I1);
                ends.into_iter().for_each(|end| _ = self.argument(end, merge, at).map(|argument| *argument = chosen));
            }
        }
        Some(())
    }

    fn argument(&mut self, from: Block, to: Block, at: usize) -> Option<&mut Value> {
        let mut edges = self.editor.function.blocks[from].terminator.edges_mut().iter_mut();
        edges.find(|edge| edge.block == to)?.arguments.get_mut(at)
    }

    fn at_head(&mut self, value: Value, depth: u32) -> Option<Value> {
        if self.cfg.dominates(self.definitions.blocks[value]?, self.editor.block) {
            return Some(value);
        }
        let Definition { op, operands, immediates } = self.definitions.insts[value].clone()?;
        (depth > 0 && self.editor.description.ops[op].effects.is_pure()).then_some(())?;
        let operands: Vec<Value> = operands.iter().map(|&it| self.at_head(it, depth - 1)).collect::<Option<_>>()?;
        let ty = self.editor.ty(value);
        let inst = self.editor.function.make_inst(op, &operands, &immediates, &[ty], &self.editor.location);
        let copy = inst.results[0];
        self.editor.push(inst);
        Some(copy)
    }
}
