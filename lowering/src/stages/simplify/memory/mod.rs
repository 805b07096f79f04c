//! Removes loads and stores, moves them out of loops, and brings neighbours together. Not for a GPU.
//!
//! Only `load` and `store` are touched. Any other op that reads or writes memory, such as a call or a volatile or
//! atomic access, is passed only by an access to a slot whose address it cannot know.

mod dead;
mod forward;
mod neighbours;
mod pieces;
mod promote;
pub(super) mod versions;

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use tdgen::Description;
use tdgen::model::{CoreOp, Type};

use super::branches;
use crate::ir::{Access, Address, Aliases, Block, Editor, Function, Inst, Value};

/// How many levels of a nest an access may leave.
const MAX_NESTING: usize = 3;

/// What an instruction does to memory.
#[derive(Clone, Copy)]
enum Touch {
    Nothing,
    Plain(Access),
    Anything,
}

#[inline]
fn touch(aliases: &Aliases, function: &Function, inst: &Inst) -> Touch {
    match aliases.addresses.accesses(function, inst).as_deref() {
        Some([]) => Touch::Nothing,
        // A machine's own instruction is left as it is.
        Some(&[access]) if aliases.addresses.is_core(inst) => Touch::Plain(access),
        _ => Touch::Anything,
    }
}

fn spell(editor: &mut Editor, Address { base, offset }: Address) -> Value {
    let offset = (offset != 0).then(|| editor.constant(Type::I64, offset.into()));
    offset.map_or(base, |offset| editor.core(CoreOp::Ptradd, &[base, offset], &[], editor.ty(base)))
}

/// The passes on one function, which nothing else changes meanwhile, and what they have found.
pub(super) struct Memory<'a> {
    description: &'a Description,
    /// Parameters that are taken not to overlap, and the pairs of them for which that was asked.
    assumed: &'a [Value],
    relied_on: BTreeSet<(Value, Value)>,
    /// How many pairs of neighbours each block has.
    pairs: SecondaryMap<Block, u64>,
    /// Until a pass changes the function.
    aliases: Option<Aliases<'a>>,
}

impl<'a> Memory<'a> {
    pub fn new(description: &'a Description, assumed: &'a [Value]) -> Self {
        Memory { description, assumed, relied_on: BTreeSet::new(), pairs: SecondaryMap::new(), aliases: None }
    }

    /// `pass` says whether it has changed the function.
    fn with_aliases(&mut self, function: &mut Function, pass: impl FnOnce(&Aliases, &mut Editor) -> bool) -> bool {
        let aliases = self.aliases.take();
        let aliases = aliases.unwrap_or_else(|| Aliases::new(self.description, function).assuming(self.assumed));
        let has_changed = pass(&aliases, &mut Editor::new(self.description, function));
        self.relied_on.extend(aliases.take_relied_on());
        self.aliases = (!has_changed).then_some(aliases);
        has_changed
    }

    pub fn remove_redundant(&mut self, function: &mut Function) {
        if !function
            .insts()
            .any(|inst| matches!(self.description.ops[inst.op].core, Some(CoreOp::Load | CoreOp::Store)))
        {
            return;
        }
        if self.with_aliases(function, forward::run) {
            branches::settle(self.description, function);
        }
        if self.with_aliases(function, dead::run) {
            function.remove_unused(self.description);
        }
    }

    pub fn leave_loops(&mut self, function: &mut Function) {
        for _ in 0..MAX_NESTING {
            if function.blocks.len() == 1 || !self.with_aliases(function, promote::run) {
                return;
            }
            branches::settle(self.description, function);
        }
    }

    pub fn pair_up(&mut self, function: &mut Function) {
        let mut pairs = SecondaryMap::new();
        self.with_aliases(function, |aliases, editor| {
            pairs = neighbours::run(aliases, editor);
            true
        });
        self.pairs = pairs;
        function.remove_unused(self.description);
    }

    pub fn run_all(&mut self, function: &mut Function) {
        self.remove_redundant(function);
        self.leave_loops(function);
        self.pair_up(function);
    }
}
