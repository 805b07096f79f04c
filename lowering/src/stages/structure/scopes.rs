//! Builds the structured function's blocks, and brings each value out of the arms and loops in which it was made.
//!
//! A value gets its parameters at their merges only when something after them reads it.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use tdgen::Description;
use tdgen::model::{CoreOp, Datum, Type};

use super::pending::Literal;
use crate::ir::{Block, Function, Inst, Location, Terminator, Value};

/// The function's body, an arm or a loop.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Scope(u32);
entity_impl!(Scope);

/// How values leave a scope that is finished.
#[derive(Clone, Copy)]
pub(super) enum Exit {
    /// It turned out to be plain code of the scope around it.
    Dissolved,
    /// By the edge from `end`. The other arm of an if has an edge too, which passes poison.
    Merge { merge: Block, end: Block, other_end: Option<Block> },
}

pub(super) struct Output<'d> {
    pub description: &'d Description,
    pub function: Function,
    /// Where code is being added.
    pub block: Block,
    pub scope: Scope,
    pub location: Location,
    /// Each scope's parent, and its exit once it is finished.
    scopes: PrimaryMap<Scope, (Scope, Option<Exit>)>,
    /// The outermost stand-in that each value has so far, and its scope. Constants have no entry.
    latest: SecondaryMap<Value, Option<(Value, Scope)>>,
    /// Truth values, and poison as `None`.
    constants: FxHashMap<(Type, Option<bool>), Value>,
    prelude: Vec<Inst>,
}

impl<'d> Output<'d> {
    pub fn new(description: &'d Description, source: &Function) -> Self {
        let mut function = source.without_blocks();
        let block = function.add_block(&[]);
        function.blocks[block].parameters.clone_from(&source.blocks[Block::ENTRY].parameters);
        let mut scopes = PrimaryMap::new();
        let scope = scopes.push((Scope::default(), None));
        let (latest, constants, prelude) = Default::default();
        let location = source.location.clone();
        Output { description, function, block, scope, location, scopes, latest, constants, prelude }
    }

    pub fn finish(mut self) -> Function {
        self.function.blocks[Block::ENTRY].insts.splice(0..0, self.prelude);
        self.function
    }

    pub fn truth(&mut self, truth: bool) -> Value {
        self.constant(Type::I1, Some(truth))
    }

    pub fn poison(&mut self, ty: Type) -> Value {
        self.constant(ty, None)
    }

    pub fn is_poison(&self, value: Value) -> bool {
        self.constants.get(&(self.function.values[value], None)) == Some(&value)
    }

    fn constant(&mut self, ty: Type, truth: Option<bool>) -> Value {
        *self.constants.entry((ty, truth)).or_insert_with(|| {
            let op = self.description.core(if truth.is_some() { CoreOp::Const } else { CoreOp::Poison });
            let bits = truth.map(|truth| Datum::Int(ty.signed(truth.into())));
            let inst = self.function.make_inst(op, &[], bits.as_slice(), &[ty], &self.location);
            let value = inst.results[0];
            self.prelude.push(inst);
            value
        })
    }

    /// Starts a scope within the current one, in a new block.
    pub fn open_scope(&mut self) -> Scope {
        self.block = self.function.add_block(&[]);
        self.scope = self.scopes.push((self.scope, None));
        self.scope
    }

    pub fn close_scope(&mut self, scope: Scope, exit: Exit) {
        self.scopes[scope].1 = Some(exit);
    }

    pub fn define(&mut self, values: &[Value]) {
        values.iter().for_each(|&value| self.latest[value] = Some((value, self.scope)));
    }

    pub fn push(&mut self, mut inst: Inst) {
        inst.operands.iter_mut().for_each(|operand| *operand = self.read(*operand));
        self.define(&inst.results);
        self.function.blocks[self.block].insts.push(inst);
    }

    /// Adds an op that defines `result`.
    pub fn compute(&mut self, result: Value, op: CoreOp, operands: &[Value]) {
        let inst = self.function.make_inst(self.description.core(op), operands, &[], &[], &self.location);
        self.push(Inst { results: [result].into(), ..inst });
    }

    pub fn terminate(&mut self, block: Block, terminator: Terminator) {
        let block = &mut self.function.blocks[block];
        (block.terminator, block.location) = (terminator, self.location.clone());
    }

    /// What stands for `value` in the scopes that are still open.
    pub fn read(&mut self, value: Value) -> Value {
        let Some((mut held, mut scope)) = self.latest[value] else { return value };
        while let (parent, Some(exit)) = self.scopes[scope] {
            if let Exit::Merge { merge, end, other_end } = exit {
                let ty = self.function.values[value];
                self.pass(end, merge, held);
                if let Some(other_end) = other_end {
                    let poison = self.poison(ty);
                    self.pass(other_end, merge, poison);
                }
                held = self.function.values.push(ty);
                self.function.blocks[merge].parameters.push(held);
            }
            scope = parent;
        }
        self.latest[value] = Some((held, scope));
        held
    }

    pub fn read_all(&mut self, values: &[Value]) -> Vec<Value> {
        values.iter().map(|&value| self.read(value)).collect()
    }

    pub fn read_literal(&mut self, Literal { value, negated }: Literal) -> Value {
        if !negated {
            return self.read(value);
        }
        let (opposite, truth) = (self.function.values.push(Type::I1), self.truth(true));
        self.compute(opposite, CoreOp::Xor, &[value, truth]);
        opposite
    }

    fn pass(&mut self, from: Block, to: Block, value: Value) {
        let edges = self.function.blocks[from].terminator.edges_mut().iter_mut();
        edges.filter(|edge| edge.block == to).for_each(|edge| edge.arguments.push(value));
    }
}
