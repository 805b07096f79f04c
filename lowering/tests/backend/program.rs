//! Makes random programs of `probe.tdl`'s instructions, as `select` could have left them.
//!
//! The control flow is arbitrary, and often irreducible. A program ends because each jump backwards burns fuel.
//! Every function takes the address of a buffer first, and leaves there what it has computed.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rappel_lowering::ir::{Block, Cfg, Edge, Function, Location, Module, Signature, Terminator, Value, Visibility};
use tdgen::Description;
use tdgen::model::{CoreOp, Datum, OpId, Scalar, Statics, Type};

pub const BUFFER_BYTES: usize = 256;

const LANES: Type = Type { element: Scalar::Int(64), lanes: 2 };
const SHORT_LANES: Type = Type { element: Scalar::Int(32), lanes: 2 };
const TYPES: [Type; 6] = [Type::I64, Type::I64, Type::I32, LANES, LANES, SHORT_LANES];

const ARITHMETIC: [&str; 17] = [
    "add",
    "add",
    "madd",
    "tied",
    "soon",
    "low",
    "add_word",
    "widen",
    "splat",
    "add_lanes",
    "low_lanes",
    "add_short",
    "widen_lanes",
    "pair",
    "triple",
    "mix",
    "mix",
];

pub fn op_named(description: &Description, name: &str) -> OpId {
    let name = format!("probe.{name}");
    description.ops.keys().find(|&op| description.op_name(op) == name).unwrap()
}

/// Adds `case{seed}`, which takes only the buffer, and the functions that it calls.
pub fn add_case(description: &Description, module: &mut Module, seed: u64) {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut callees = Vec::new();
    for number in 0..2 {
        let mut types =
            |most| (0..random.random_range(0..=most)).map(|_| *TYPES.choose(&mut random).unwrap()).collect();
        let (parameters, results): (Vec<_>, _) = (types(24), types(2));
        let signature = Signature { parameters: [vec![Type::I64], parameters].concat(), results, passing: Vec::new() };
        callees.push(Maker::make(description, &mut random, format!("callee{seed}_{number}"), signature, &[], 3));
    }
    let signature = Signature { parameters: vec![Type::I64], ..Signature::default() };
    let calls = random.random_range(0..=2);
    module.functions.push(Maker::make(
        description,
        &mut random,
        format!("case{seed}"),
        signature,
        &callees[..calls],
        12,
    ));
    module.functions.extend(callees);
}

struct Maker<'a> {
    description: &'a Description,
    random: &'a mut ChaCha8Rng,
    callees: &'a [Function],
    function: Function,
    block: Block,
    /// The values that may be used here. No address is among them, so that no result depends on one.
    scope: Vec<Value>,
    /// The buffer, and slots whose first 32 bytes are written.
    addresses: Vec<Value>,
}

impl<'a> Maker<'a> {
    fn make(
        description: &'a Description,
        random: &'a mut ChaCha8Rng,
        name: String,
        signature: Signature,
        callees: &'a [Function],
        most_blocks: u32,
    ) -> Function {
        let mut function = Function::new(name.into(), Visibility::Public, signature.clone(), Location::UNKNOWN);
        function.add_block(&signature.parameters);
        let (block, scope, addresses) = (Block::ENTRY, Vec::new(), Vec::new());
        let mut maker = Maker { description, random, callees, function, block, scope, addresses };
        maker.draw_edges(most_blocks);
        let cfg = Cfg::new(&maker.function);
        let mut scopes = vec![(Vec::new(), Vec::new()); maker.function.blocks.len()];
        for &block in &cfg.order {
            (maker.scope, maker.addresses) = scopes[cfg.immediate_dominator(block).as_u32() as usize].clone();
            maker.fill(block);
            scopes[block.as_u32() as usize] = (maker.scope.clone(), maker.addresses.clone());
        }
        maker.function.sort_blocks();
        maker.function.renumber_values();
        maker.function
    }

    /// A block's first parameter is the fuel. Only a branch's second edge may lead backwards.
    fn draw_edges(&mut self, most_blocks: u32) {
        let last = self.random.random_range(1..=most_blocks);
        for _ in 0..last {
            let count = if self.random.random_bool(0.3) { 0 } else { self.random.random_range(0..12) };
            let types = (0..count).map(|_| *TYPES.choose(self.random).unwrap());
            self.function.add_block(&[Type::I64].into_iter().chain(types).collect::<Vec<_>>());
        }
        for number in 0..=last {
            let edge = |number| Edge::to(Block::from_u32(number));
            let other = edge(self.random.random_range(1..=last));
            self.function.blocks[Block::from_u32(number)].terminator = match self.random.random_range(0..12) {
                _ if number == last => Terminator::Return(Vec::new()),
                0 if number > 2 => Terminator::Return(Vec::new()),
                0..4 => Terminator::Jump(edge(self.random.random_range(number + 1..=last.min(number + 2)))),
                _ => Terminator::Branch(Value::from_u32(0), [edge(number + 1), other]),
            };
        }
    }

    fn fill(&mut self, block: Block) {
        self.block = block;
        let parameters = self.function.blocks[block].parameters.clone();
        self.scope.extend(&parameters[1..]);
        let mut fuel = parameters[0];
        if block == Block::ENTRY {
            self.addresses.push(parameters[0]);
            fuel = self.apply("small", &[], &[6])[0];
            self.define("load_both", &[parameters[0]], &[]);
            let lanes = self.define("load_tuple", &[parameters[0]], &[]);
            self.define("low_lanes", &lanes[..1], &[]);
            let word = self.pick(Type::I64);
            self.define("low", &[word], &[]);
        }
        let most = *[0, 4, 12, 60].choose(self.random).unwrap();
        (0..self.random.random_range(0..=most)).for_each(|_| self.statement());
        let mut terminator = std::mem::take(&mut self.function.blocks[block].terminator);
        match &mut terminator {
            Terminator::Branch(condition, [_, other]) if other.block <= block => {
                fuel = self.apply("addi", &[fuel], &[-1])[0];
                *condition = self.branch(Some(fuel));
            }
            Terminator::Branch(condition, _) => *condition = self.branch(None),
            Terminator::Return(values) => {
                self.record();
                *values = self.pick_all(&self.function.signature.results.clone());
            }
            _ => {}
        }
        for edge in terminator.edges_mut() {
            let types = self.function.types(&self.function.blocks[edge.block].parameters[1..]);
            edge.arguments = [vec![fuel], self.pick_all(&types)].concat();
        }
        self.function.blocks[block].terminator = terminator;
    }

    /// Taken when the fuel is spent, or else at random.
    fn branch(&mut self, fuel: Option<Value>) -> Value {
        let value = fuel.unwrap_or_else(|| self.pick(Type::I64));
        if self.random.random() {
            return self.apply("if_negative", &[value], &[0])[0];
        }
        let zero = self.apply("small", &[], &[0])[0];
        let flags = self.apply("compare", &[value, zero], &[])[0];
        self.apply("if_less", &[flags], &[0])[0]
    }

    fn statement(&mut self) {
        let (address, number) = (*self.addresses.choose(self.random).unwrap(), self.random.random_range(0..0xffff));
        let [a, b, lanes] = [Type::I64, Type::I64, LANES].map(|ty| self.pick(ty));
        match self.random.random_range(0..36) {
            0 => _ = self.define("small", &[], &[number % 4]),
            1 => _ = self.define("large", &[], &[number]),
            2 => _ = self.define("pooled", &[], &[number % 3 - 7]),
            3 => _ = self.define("lane", &[lanes], &[number % 2]),
            4 => _ = self.define("insert", &[lanes, a], &[number % 2]),
            5 => _ = self.define("load", &[address], &[number % 4 * 8]),
            6 => _ = self.define(if number % 2 == 0 { "load_both" } else { "load_tuple" }, &[address], &[]),
            7 => _ = self.apply("store", &[self.addresses[0], a], &[number % 32 * 8]),
            8 => {
                let next = self.apply("store_next", &[address, a], &[])[0];
                let loaded = self.apply("load_next", &[next], &[])[0];
                self.scope.push(loaded);
            }
            9 | 10 => {
                let flags = self.apply("compare", &[a, b], &[])[0];
                for _ in 0..2 {
                    let operands = [flags, self.pick(Type::I64), self.pick(Type::I64)];
                    self.define("choose", &operands, &[]);
                }
            }
            11 => {
                let blank = self.push(self.description.core(CoreOp::Poison), &[], &[], &[LANES])[0];
                let half = self.apply("insert", &[blank, a], &[0])[0];
                self.define("insert", &[half, b], &[1]);
            }
            12 if number % 3 == 0 => self.stack_memory(lanes, number),
            13 if !self.callees.is_empty() => self.call(),
            _ => {
                let name = ARITHMETIC.choose(self.random).unwrap();
                let signature = &self.description.ops[op_named(self.description, name)].signature;
                let types = signature.operands.iter().map(|port| port.ty.ty(self.description, &Statics::default()));
                let operands = self.pick_all(&types.flatten().collect::<Vec<_>>());
                self.define(name, &operands, &[]);
            }
        }
    }

    fn stack_memory(&mut self, contents: Value, number: i128) {
        let (size, alignment) = (*[32, 32, 600, 70_000].choose(self.random).unwrap(), Datum::Int(1 << (number % 8)));
        let address = if number % 5 == 0 {
            let size = self.apply("small", &[], &[40]);
            self.push(self.description.core(CoreOp::Alloca), &size, &[alignment], &[Type::I64])[0]
        } else {
            self.push(self.description.core(CoreOp::Slot), &[], &[Datum::Int(size), alignment], &[Type::I64])[0]
        };
        self.apply("store_lanes", &[address, contents], &[0]);
        self.apply("store_lanes", &[address, contents], &[16]);
        self.addresses.push(address);
    }

    fn call(&mut self) {
        let callee = self.callees.choose(self.random).unwrap();
        let arguments = [vec![self.addresses[0]], self.pick_all(&callee.signature.parameters[1..])].concat();
        let immediates = [Datum::Text(callee.name.clone()), Datum::List([].into())];
        let results =
            self.push(self.description.core(CoreOp::Call), &arguments, &immediates, &callee.signature.results);
        self.scope.extend(results);
    }

    /// Adds values from all over the function to the buffer, which keeps them live until here.
    fn record(&mut self) {
        let buffer = self.addresses[0];
        for _ in 0..self.random.random_range(2..40) {
            let (offset, value) = (self.random.random_range(0..15) * 16, *self.scope.choose(self.random).unwrap());
            let words = match self.function.values[value] {
                Type::I64 => vec![value],
                Type::I32 => self.apply("widen", &[value], &[]),
                ty => {
                    let lanes = if ty == LANES { value } else { self.apply("widen_lanes", &[value], &[])[0] };
                    (0..2).map(|lane| self.apply("lane", &[lanes], &[lane])[0]).collect()
                }
            };
            for (word, offset) in words.into_iter().zip([offset, offset + 8]) {
                let old = self.apply("load", &[buffer], &[offset])[0];
                let sum = self.apply("add", &[old, word], &[])[0];
                self.apply("store", &[buffer, sum], &[offset]);
            }
        }
    }

    /// A recent value as often as any.
    fn pick(&mut self, ty: Type) -> Value {
        let fitting: Vec<_> = self.scope.iter().rev().filter(|&&value| self.function.values[value] == ty).collect();
        let among = if self.random.random() { fitting.len().min(3) } else { fitting.len() };
        **fitting[..among].choose(self.random).unwrap()
    }

    fn pick_all(&mut self, types: &[Type]) -> Vec<Value> {
        types.iter().map(|&ty| self.pick(ty)).collect()
    }

    fn define(&mut self, name: &str, operands: &[Value], immediates: &[i128]) -> Vec<Value> {
        let results = self.apply(name, operands, immediates);
        self.scope.extend(&results);
        results
    }

    fn apply(&mut self, name: &str, operands: &[Value], immediates: &[i128]) -> Vec<Value> {
        let op = op_named(self.description, name);
        let ports = self.description.ops[op].signature.results.iter();
        let types: Vec<_> = ports.map(|port| port.ty.ty(self.description, &Statics::default()).unwrap()).collect();
        self.push(op, operands, &immediates.iter().copied().map(Datum::Int).collect::<Vec<_>>(), &types)
    }

    fn push(&mut self, op: OpId, operands: &[Value], immediates: &[Datum], results: &[Type]) -> Vec<Value> {
        let inst = self.function.make_inst(op, operands, immediates, results, &Location::UNKNOWN);
        let results = inst.results.to_vec();
        self.function.blocks[self.block].insts.push(inst);
        results
    }
}
