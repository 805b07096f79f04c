//! Whether two accesses may touch one byte. Needs blocks in reverse postorder, and one thread's view of memory.
//!
//! Accesses with one base are compared by their offsets. Others are apart if their pointers come from objects that
//! are: slots, the module's own globals, and parameters that are unaliased. Any two other parameters may overlap.

use std::cell::RefCell;
use std::collections::BTreeSet;

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use tdgen::Description;
use tdgen::model::CoreOp;

use super::{Access, Addresses, Block, Function, Inst, Value};

/// Each round carries an object round one more level of loops.
const MAX_ROUNDS: usize = 12;

/// What a pointer points into. Each is named by the first value that points to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Object {
    Slot(Value),
    Global(Value),
    Parameter(Value),
    Unknown,
}

pub struct Aliases<'d> {
    pub addresses: Addresses<'d>,
    objects: SecondaryMap<Value, Option<Object>>,
    unaliased: Vec<Value>,
    /// The slots and unaliased parameters to which an `Unknown` pointer may point.
    escaped: EntitySet<Value>,
    /// Parameters that are taken not to overlap each other, and the pairs for which that decided an answer.
    assumed: Vec<Value>,
    relied_on: RefCell<BTreeSet<(Value, Value)>>,
}

impl<'d> Aliases<'d> {
    pub fn new(description: &'d Description, function: &Function) -> Self {
        let parameters = &function.blocks[Block::ENTRY].parameters;
        let unaliased = function.unaliased.iter().filter_map(|&at| parameters.get(at).copied()).collect();
        let (objects, (escaped, assumed, relied_on)) = (function.value_map(), Default::default());
        let addresses = Addresses::new(description, function);
        let mut aliases = Aliases { addresses, objects, unaliased, escaped, assumed, relied_on };
        parameters.iter().for_each(|&it| aliases.objects[it] = Some(Object::Parameter(it)));
        if !(0..MAX_ROUNDS).any(|_| !aliases.find_objects(description, function)) {
            let passed = function.blocks.values().skip(1).flat_map(|block| &block.parameters);
            passed.for_each(|&parameter| aliases.objects[parameter] = Some(Object::Unknown));
            aliases.find_objects(description, function);
        }
        if !aliases.unaliased.is_empty() || function.insts().any(|inst| description.is(inst.op, CoreOp::Slot)) {
            aliases.find_escapes(description, function);
        }
        aliases
    }

    /// Takes these parameters not to overlap each other.
    pub fn assuming(self, assumed: &[Value]) -> Self {
        Aliases { assumed: assumed.to_vec(), ..self }
    }

    /// The pairs of assumed parameters that `may_overlap` has told apart.
    pub fn take_relied_on(&self) -> BTreeSet<(Value, Value)> {
        self.relied_on.take()
    }

    pub fn object(&self, pointer: Value) -> Object {
        self.objects[pointer].unwrap_or(Object::Unknown)
    }

    /// Whether the access is to a slot that only this function's plain loads and stores reach.
    pub fn is_private(&self, access: Access) -> bool {
        matches!(self.object(access.address.base), Object::Slot(slot) if !self.escaped.contains(slot))
    }

    /// Whether the order of the two may matter.
    pub fn conflict(&self, a: Access, b: Access) -> bool {
        (a.writes || b.writes) && self.may_overlap(a, b)
    }

    fn may_overlap(&self, a: Access, b: Access) -> bool {
        use Object::*;
        if a.address.base == b.address.base {
            return a.overlaps(b);
        }
        match (self.object(a.address.base), self.object(b.address.base)) {
            (a, b) if a == b => true,
            (Slot(own), Unknown) | (Unknown, Slot(own)) => self.escaped.contains(own),
            (Slot(_), _) | (_, Slot(_)) | (Global(_), Global(_)) => false,
            (Parameter(own), other) | (other, Parameter(own)) if self.unaliased.contains(&own) => {
                other == Unknown && self.escaped.contains(own)
            }
            (Parameter(a), Parameter(b)) if self.assumed.contains(&a) && self.assumed.contains(&b) => {
                self.relied_on.borrow_mut().insert((a.min(b), a.max(b)));
                false
            }
            _ => true,
        }
    }

    /// One pass, which takes a parameter to be what its arguments were so far. Returns whether one changed too late.
    fn find_objects(&mut self, description: &Description, function: &Function) -> bool {
        let (mut globals, mut changed) = (FxHashMap::default(), false);
        for (block, data) in &function.blocks {
            for inst in &data.insts {
                for &result in &inst.results {
                    self.objects[result] = Some(match description.ops[inst.op].core {
                        Some(CoreOp::Slot) => Object::Slot(result),
                        Some(CoreOp::Address) => Object::Global(*globals.entry(&inst.immediates).or_insert(result)),
                        Some(CoreOp::Ptradd) => self.object(inst.operands[0]),
                        _ => Object::Unknown,
                    });
                }
            }
            for edge in data.terminator.edges() {
                for (&parameter, &argument) in function.blocks[edge.block].parameters.iter().zip(&edge.arguments) {
                    let (old, passed) = (self.objects[parameter], self.object(argument));
                    let is_kept = function.values[parameter].is_pointer() && old.is_none_or(|old| old == passed);
                    self.objects[parameter] = Some(if is_kept { passed } else { Object::Unknown });
                    changed |= edge.block <= block && self.objects[parameter] != old;
                }
            }
        }
        changed
    }

    fn find_escapes(&mut self, description: &Description, function: &Function) {
        let followed = |inst: &Inst| match description.ops[inst.op].core {
            Some(CoreOp::Load | CoreOp::Store | CoreOp::Ptradd) => 1,
            _ => 0,
        };
        let mut lost: Vec<Value> =
            function.insts().flat_map(|inst| &inst.operands[followed(inst)..]).copied().collect();
        for edge in function.blocks.values().flat_map(|block| block.terminator.edges()) {
            let passed = function.blocks[edge.block].parameters.iter().zip(&edge.arguments);
            lost.extend(passed.filter(|&(&parameter, _)| self.object(parameter) == Object::Unknown).map(|it| it.1));
        }
        for value in lost {
            if let Object::Slot(own) | Object::Parameter(own) = self.object(value) {
                self.escaped.insert(own);
            }
        }
    }
}
