//! Spells each address as a base, a sum of scaled values and a constant, so that neighbouring accesses share all but
//! the constant. Where the sum follows a loop's counter, a pointer of its own is advanced instead.

use cranelift_entity::SecondaryMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use tdgen::Description;
use tdgen::model::{CoreOp, Type};

use super::loops::{Counter, Definitions, SimpleLoop};
use super::sums::{Sum, Terms};
use crate::ir::{Block, Cfg, Editor, Function, LoopId, Value};

/// How many pointers one loop may carry.
const MAX_POINTERS: usize = 10;

/// An address without its constant.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Varying {
    base: Value,
    terms: Terms,
}

struct Carried {
    simple: SimpleLoop,
    counters: Vec<Counter>,
    /// Each pointer, and the constant that it includes.
    pointers: FxHashMap<Varying, (Value, i64)>,
}

struct Addresses<'a> {
    editor: Editor<'a>,
    cfg: Cfg,
    definitions: Definitions,
    loops: SecondaryMap<LoopId, Option<usize>>,
    carried: Vec<Carried>,
    /// What goes at the end of a block once all blocks are rebuilt: a pointer's first value, or its next.
    pending: Vec<(Block, Block, Varying, i64)>,
    /// What the present block has added to each address: a value and its factor.
    spelled: FxHashMap<(Value, Value, i64), Value>,
}

pub(super) fn run(description: &Description, function: &mut Function) {
    let (cfg, definitions) = (Cfg::new(function), Definitions::new(description, function));
    let (mut loops, mut carried) = (SecondaryMap::new(), Vec::new());
    for simple in cfg.loops.keys().filter_map(|id| SimpleLoop::new(&cfg, id)) {
        loops[simple.id] = Some(carried.len());
        carried.push(Carried {
            simple,
            counters: simple.counters(description, function, &definitions),
            pointers: FxHashMap::default(),
        });
    }
    let (editor, (pending, spelled)) = (Editor::new(description, function), Default::default());
    let mut pass = Addresses { editor, cfg, definitions, loops, carried, pending, spelled };
    for block in pass.editor.function.blocks.keys() {
        pass.spelled.clear();
        for mut inst in pass.editor.open(block) {
            let is_access = matches!(description.ops[inst.op].core, Some(CoreOp::Load | CoreOp::Store));
            if is_access && pass.editor.ty(inst.operands[0]).is_pointer() {
                pass.editor.location = inst.location.clone();
                inst.operands[0] = pass.respell(inst.operands[0], block);
            }
            pass.editor.push(inst);
        }
    }
    for (block, header, sum, constant) in std::mem::take(&mut pass.pending) {
        pass.editor.go_to(block);
        pass.spelled.clear();
        let pointer = pass.spell(&sum, constant);
        let edges = pass.editor.function.blocks[block].terminator.edges_mut();
        edges.iter_mut().filter(|edge| edge.block == header).for_each(|edge| edge.arguments.push(pointer));
    }
    function.remove_unused(description);
}

impl Addresses<'_> {
    fn respell(&mut self, address: Value, block: Block) -> Value {
        let (mut base, mut offset) = (address, Sum::of_constant(0));
        while let Some(step) = self.definitions.insts[base].as_ref()
            && self.editor.description.is(step.op, CoreOp::Ptradd)
            && offset.room > 0
        {
            offset.room -= 1;
            base = step.operands[0];
            offset.add(&self.editor, &self.definitions, step.operands[1], 1);
        }
        offset.terms.retain(|_, factor| *factor != 0);
        let (sum, constant) = (Varying { base, terms: offset.terms }, offset.constant);
        match self.carried_pointer(&sum, constant, block) {
            Some((pointer, included)) => {
                self.spell(&Varying { base: pointer, terms: Terms::new() }, constant.wrapping_sub(included))
            }
            None => self.spell(&sum, constant),
        }
    }

    /// The pointer that the innermost loop carries for `sum`, if all of it but the counters is invariant.
    fn carried_pointer(&mut self, sum: &Varying, constant: i64, block: Block) -> Option<(Value, i64)> {
        let carried = &self.carried[self.loops[self.cfg.innermost_loop(block)?]?];
        if let Some(&known) = carried.pointers.get(sum) {
            return Some(known);
        }
        let SimpleLoop { id, header, entry, latch } = carried.simple;
        let is_invariant = |value: Value| self.definitions.is_invariant(&self.cfg, id, value);
        let (mut first, mut step) = (Sum::of_constant(constant), 0_i64);
        for (&value, &factor) in &sum.terms {
            let counter = carried.counters.iter().find(|counter| counter.value == value);
            step = step.wrapping_add(counter.map_or(0, |counter| factor.wrapping_mul(counter.step as i64)));
            let at_entry = counter.map(|counter| counter.start).or(is_invariant(value).then_some(value))?;
            first.add(&self.editor, &self.definitions, at_entry, factor);
        }
        (step != 0 && is_invariant(sum.base) && carried.pointers.len() < MAX_POINTERS).then_some(())?;
        let pointer = self.editor.function.values.push(self.editor.ty(sum.base));
        self.editor.function.blocks[header].parameters.push(pointer);
        self.pending.extend([
            (entry, header, Varying { base: sum.base, terms: first.terms }, first.constant),
            (latch, header, Varying { base: pointer, terms: Terms::new() }, step),
        ]);
        self.carried[self.loops[id]?].pointers.insert(sum.clone(), (pointer, constant));
        Some((pointer, constant))
    }

    /// The terms that change least often come first, so that their part of the sum can leave the loops.
    fn spell(&mut self, sum: &Varying, constant: i64) -> Value {
        let depth = |value: Value| self.definitions.blocks[value].map_or(0, |block| self.cfg.loop_depth(block));
        let terms = sum.terms.iter().sorted_by_key(|&(&value, _)| depth(value));
        let (mut address, ty) = (sum.base, self.editor.ty(sum.base));
        for (&value, &factor) in terms {
            let editor = &mut self.editor;
            address = *self.spelled.entry((address, value, factor)).or_insert_with(|| {
                let offset = if factor == 1 { value } else { editor.with_constant(CoreOp::Mul, value, factor.into()) };
                editor.core(CoreOp::Ptradd, &[address, offset], &[], ty)
            });
        }
        let offset = (constant != 0).then(|| self.editor.constant(Type::I64, constant.into()));
        offset.map_or(address, |offset| self.editor.core(CoreOp::Ptradd, &[address, offset], &[], ty))
    }
}
