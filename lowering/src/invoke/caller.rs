//! Writes the caller in `core`: it loads the arguments from their regions, calls, and records the outputs.

use tdgen::Description;
use tdgen::model::{CoreOp, Datum, Type};

use super::CALLER;
use super::array::{View, stored};
use crate::ir::{Argument, Block, Function, Signature, Terminator, Value, Visibility};

pub(super) struct Builder<'a> {
    description: &'a Description,
    callee: &'a Function,
    caller: Function,
    arguments: Vec<Value>,
    /// Each buffer among the arguments, with its region.
    buffers: Vec<(usize, Vec<i64>)>,
}

impl<'a> Builder<'a> {
    pub fn new(description: &'a Description, callee: &'a Function) -> Self {
        let signature = Signature { parameters: vec![Type::PTR], ..Signature::default() };
        let mut caller = Function::new(CALLER.into(), Visibility::Public, signature, callee.location.clone());
        let entry = caller.add_block(&[Type::PTR]);
        caller.blocks[entry].terminator = Terminator::Return(Vec::new());
        caller.blocks[entry].location = callee.location.clone();
        Builder { description, callee, caller, arguments: Vec::new(), buffers: Vec::new() }
    }

    pub fn pass(&mut self, argument: &Argument, region: usize, view: &View) {
        let address = self.region(region);
        let values = match argument {
            Argument::Value(ty) => vec![self.load(address, *ty)],
            Argument::Descriptor { .. } => [vec![address; 2], self.constants(&view.words())].concat(),
            _ => vec![address],
        };
        self.arguments.extend(values);
        self.buffers.extend((!matches!(argument, Argument::Value(_))).then(|| (region, view.words())));
    }

    /// The caller, and a declaration of the function under the name `symbol`.
    pub fn finish(mut self, symbol: &str) -> [Function; 2] {
        let callee = self.callee;
        let arguments = std::mem::take(&mut self.arguments);
        let results: Vec<Type> = callee.source_results.iter().flat_map(parts).collect();
        let immediates = [Datum::Text(symbol.into()), Datum::from_iter([])];
        let mut returned = self.emit(CoreOp::Call, &arguments, &immediates, &results).into_iter();
        let mut records = Vec::new();
        for (region, words) in std::mem::take(&mut self.buffers) {
            records.push(self.region(region));
            records.extend(self.constants(&words));
        }
        let first_region = callee.source_arguments.len();
        for (at, result) in callee.source_results.iter().enumerate() {
            let values: Vec<Value> = returned.by_ref().take(parts(result).len()).collect();
            records.extend(self.record(result, &values, first_region + at));
        }
        let table = self.region(first_region + callee.source_results.len());
        for (at, word) in records.into_iter().enumerate() {
            let address = self.word(table, at);
            self.emit(CoreOp::Store, &[address, word], &[], &[]);
        }
        let signature = Signature { parameters: self.caller.types(&arguments).to_vec(), results, passing: Vec::new() };
        [self.caller, Function::new(symbol.into(), Visibility::Private, signature, callee.location.clone())]
    }

    fn record(&mut self, result: &Argument, values: &[Value], region: usize) -> Vec<Value> {
        match result {
            Argument::Descriptor { .. } => values[1..].to_vec(),
            Argument::Buffer { shape, .. } => {
                // A shape so large that its strides overflow is refused when the output is read.
                let huge = View { offset: 0, sizes: shape.clone(), strides: vec![0; shape.len()] };
                [values.to_vec(), self.constants(&View::of(result, shape).unwrap_or(huge).words())].concat()
            }
            _ => {
                let address = self.region(region);
                self.store(address, values[0]);
                [vec![address], self.constants(&[0])].concat()
            }
        }
    }

    fn emit(&mut self, op: CoreOp, operands: &[Value], immediates: &[Datum], results: &[Type]) -> Vec<Value> {
        let op = self.description.core(op);
        let inst = self.caller.make_inst(op, operands, immediates, results, &self.callee.location);
        let values = inst.results.to_vec();
        self.caller.blocks[Block::ENTRY].insts.push(inst);
        values
    }

    fn apply(&mut self, op: CoreOp, operands: &[Value], ty: Type) -> Value {
        self.emit(op, operands, &[], &[ty])[0]
    }

    fn constants(&mut self, numbers: &[i64]) -> Vec<Value> {
        let datum = |number: i64| Datum::Int(number.into());
        numbers.iter().flat_map(|&number| self.emit(CoreOp::Const, &[], &[datum(number)], &[Type::I64])).collect()
    }

    /// The address of a word of a table.
    fn word(&mut self, table: Value, at: usize) -> Value {
        let offset = self.constants(&[8 * at as i64])[0];
        self.apply(CoreOp::Ptradd, &[table, offset], Type::PTR)
    }

    fn region(&mut self, at: usize) -> Value {
        let entry = self.word(self.caller.blocks[Block::ENTRY].parameters[0], at);
        self.apply(CoreOp::Load, &[entry], Type::PTR)
    }

    fn load(&mut self, address: Value, ty: Type) -> Value {
        let (inner, op) = match self.description.representation(ty) {
            Some(representation) => (representation, CoreOp::Wrap),
            None if stored(ty) != ty => (stored(ty), CoreOp::Trunc),
            None => return self.apply(CoreOp::Load, &[address], ty),
        };
        let value = self.load(address, inner);
        self.apply(op, &[value], ty)
    }

    fn store(&mut self, address: Value, value: Value) {
        let ty = self.caller.values[value];
        let (inner, op) = match self.description.representation(ty) {
            Some(representation) => (representation, CoreOp::Unwrap),
            None if stored(ty) != ty => (stored(ty), CoreOp::Zext),
            None => return drop(self.emit(CoreOp::Store, &[address, value], &[], &[])),
        };
        let value = self.apply(op, &[value], inner);
        self.store(address, value);
    }
}

/// The values that `import` makes of an argument or result.
fn parts(argument: &Argument) -> Vec<Type> {
    match argument {
        Argument::Value(ty) => vec![*ty],
        Argument::Descriptor { shape, .. } => [vec![Type::PTR; 2], vec![Type::I64; 1 + 2 * shape.len()]].concat(),
        _ => vec![Type::PTR],
    }
}
