//! Adds instructions to the end of a block, for passes that rebuild blocks as they walk them.

use tdgen::Description;
use tdgen::model::{CoreOp, Datum, Type};

use super::{Block, Function, Inst, Location, Value};

pub struct Editor<'a> {
    pub description: &'a Description,
    pub function: &'a mut Function,
    pub block: Block,
    pub location: Location,
}

impl<'a> Editor<'a> {
    pub fn new(description: &'a Description, function: &'a mut Function) -> Self {
        Editor { description, location: function.location.clone(), function, block: Block::ENTRY }
    }

    /// Moves to the end of `block`.
    pub fn go_to(&mut self, block: Block) {
        (self.block, self.location) = (block, self.function.blocks[block].location.clone());
    }

    /// Empties `block`, moves to it, and returns what it held.
    pub fn open(&mut self, block: Block) -> Vec<Inst> {
        self.go_to(block);
        let insts = &mut self.function.blocks[block].insts;
        std::mem::replace(insts, Vec::with_capacity(insts.len()))
    }

    pub fn ty(&self, value: Value) -> Type {
        self.function.values[value]
    }

    pub fn push(&mut self, inst: Inst) {
        self.function.blocks[self.block].insts.push(inst);
    }

    pub fn core(&mut self, op: CoreOp, operands: &[Value], immediates: &[Datum], ty: Type) -> Value {
        let inst = self.function.make_inst(self.description.core(op), operands, immediates, &[ty], &self.location);
        let result = inst.results[0];
        self.push(inst);
        result
    }

    /// An op without a result.
    pub fn effect(&mut self, op: CoreOp, operands: &[Value]) {
        let inst = self.function.make_inst(self.description.core(op), operands, &[], &[], &self.location);
        self.push(inst);
    }

    /// Defines a value that already has users.
    pub fn define(&mut self, value: Value, op: CoreOp, operands: &[Value]) {
        let inst = self.function.make_inst(self.description.core(op), operands, &[], &[], &self.location);
        self.push(Inst { results: [value].into(), ..inst });
    }

    pub fn constant(&mut self, ty: Type, value: i128) -> Value {
        self.core(CoreOp::Const, &[], &[Datum::Int(ty.signed(value))], ty)
    }

    /// `op(a, b)` at the type of `a`.
    pub fn with_constant(&mut self, op: CoreOp, a: Value, b: i128) -> Value {
        let b = self.constant(self.ty(a), b);
        self.core(op, &[a, b], &[], self.ty(a))
    }
}
