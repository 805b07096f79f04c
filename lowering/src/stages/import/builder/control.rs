//! Blocks, branches, counted loops and switches.

use tdgen::model::{CoreOp, Datum, Type};

use super::{Builder, Parts};
use crate::ir::{Block, Edge, Terminator, Value};

/// A block and its arguments.
type Target<'v> = (Block, &'v [Value]);
type Case = (i128, Block, Parts);

/// Up to this many cases are tested one by one, and more are halved.
const LINEAR_CASES: usize = 3;

/// Cases are sparse if there is at most one for so many values.
const SPARSE: i128 = 4;

/// From `start` up to, but without, `end`.
#[derive(Clone, Copy)]
pub struct Range {
    pub start: Value,
    pub end: Value,
    pub step: Value,
    pub unsigned: bool,
}

/// A loop whose body is being built.
pub struct OpenLoop {
    pub counter: Value,
    pub carried: Parts,
    range: Range,
    body: Block,
    exit: Block,
}

/// Makes all work items take each branch as the first does. The others may not have its condition.
#[derive(Clone, Copy)]
pub struct Poll {
    /// Where in workgroup memory it tells them.
    pub word: Value,
}

impl Range {
    fn less(self) -> CoreOp {
        if self.unsigned { CoreOp::Ult } else { CoreOp::Slt }
    }
}

fn edge((block, arguments): Target) -> Edge {
    Edge { block, arguments: arguments.to_vec() }
}

impl Builder<'_> {
    pub fn new_block(&mut self, parameters: &[Type]) -> Block {
        self.function.add_block(parameters)
    }

    /// Goes on in `block`, and gives its parameters.
    pub fn enter(&mut self, block: Block) -> Parts {
        self.block = block;
        Parts::from_slice(&self.function.blocks[block].parameters)
    }

    pub fn current(&self) -> Block {
        self.block
    }

    /// Jumps to a new block, and goes on there.
    pub fn go_on(&mut self) -> Block {
        let next = self.new_block(&[]);
        self.jump(next, &[]);
        self.enter(next);
        next
    }

    /// Unless there is one just before.
    pub fn barrier(&mut self) {
        if self.function.blocks[self.block].insts.last().is_none_or(|it| !self.description.is(it.op, CoreOp::Barrier)) {
            self.effect(CoreOp::Barrier, &[]);
        }
    }

    fn polled(&mut self, condition: Value) -> Value {
        let Some(poll) = self.poll.take_if(|_| self.known[condition].is_none()) else { return condition };
        let (is_first, word) = (self.is_first_work_item(), self.resize(condition, Type::I32));
        let tell = |code: &mut Self| {
            code.store(poll.word, word);
            None
        };
        self.either(is_first, tell, |_| None);
        self.barrier();
        let word = self.load(poll.word, Type::I32);
        self.barrier();
        self.poll = Some(poll);
        self.convert(word, Type::I1)
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        let block = &mut self.function.blocks[self.block];
        (block.terminator, block.location) = (terminator, self.location.clone());
    }

    pub fn jump(&mut self, block: Block, arguments: &[Value]) {
        self.terminate(Terminator::Jump(edge((block, arguments))));
    }

    pub fn branch(&mut self, condition: Value, yes: Target, no: Target) {
        let condition = self.polled(condition);
        self.terminate(match self.known(condition) {
            Some(0) => Terminator::Jump(edge(no)),
            Some(_) => Terminator::Jump(edge(yes)),
            None => Terminator::Branch(condition, [edge(yes), edge(no)]),
        });
    }

    /// Runs one of two pieces of code, which give values of the same types.
    pub fn either(
        &mut self,
        condition: Value,
        yes: impl FnOnce(&mut Self) -> Option<Value>,
        no: impl FnOnce(&mut Self) -> Option<Value>,
    ) -> Option<Value> {
        if let Some(known) = self.known(condition) {
            return if known != 0 { yes(self) } else { no(self) };
        }
        let (yes_block, no_block) = (self.new_block(&[]), self.new_block(&[]));
        self.branch(condition, (yes_block, &[]), (no_block, &[]));
        self.enter(yes_block);
        let result = yes(self);
        let join = self.new_block(&self.function.types(result.as_slice()));
        self.jump(join, result.as_slice());
        self.enter(no_block);
        let result = no(self);
        self.jump(join, result.as_slice());
        self.enter(join).first().copied()
    }

    /// `values`, or what `update` makes of them if the condition holds.
    pub fn update_if(
        &mut self,
        condition: Value,
        values: &[Value],
        update: impl FnOnce(&mut Self, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let (head, arm) = (self.block, self.new_block(&[]));
        self.enter(arm);
        let mut updated = update(self, values);
        let changed = (0..values.len()).filter(|&at| updated[at] != values[at]);
        let (changed, old, new): (Vec<usize>, Vec<Value>, Vec<Value>) =
            changed.map(|at| (at, values[at], updated[at])).collect();
        let join = self.new_block(&self.function.types(&old));
        self.jump(join, &new);
        self.enter(head);
        self.branch(condition, (arm, &[]), (join, &old));
        changed.into_iter().zip(self.enter(join)).for_each(|(at, parameter)| updated[at] = parameter);
        updated
    }

    /// The indices from zero up to `end`.
    pub fn range_to(&mut self, end: Value) -> Range {
        Range { start: self.index(0), end, step: self.index(1), unsigned: false }
    }

    /// The loop is tested before it is entered and at the end of its body, so one iteration takes one branch.
    pub fn open_loop(&mut self, range: Range, initial: &[Value]) -> OpenLoop {
        let arguments = [&[range.start], initial].concat();
        let types = self.function.types(&arguments);
        let (body, exit) = (self.new_block(&types), self.new_block(&types[1..]));
        let runs = self.compare(range.less(), range.start, range.end);
        self.branch(runs, (body, &arguments), (exit, initial));
        let parameters = self.enter(body);
        OpenLoop { counter: parameters[0], carried: parameters[1..].into(), range, body, exit }
    }

    /// Gives the carried values after the last iteration.
    pub fn close_loop(&mut self, open: OpenLoop, carried: &[Value]) -> Parts {
        let next = self.add(open.counter, open.range.step);
        let goes_on = self.compare(open.range.less(), next, open.range.end);
        self.branch(goes_on, (open.body, &[&[next], carried].concat()), (open.exit, carried));
        self.enter(open.exit)
    }

    /// Of two cases with one key, the first is taken.
    pub fn switch(&mut self, key: Value, mut cases: Vec<Case>, default: Target) {
        let ty = self.ty(key);
        cases.iter_mut().for_each(|case| case.0 = ty.signed(case.0));
        cases.sort_by_key(|case| case.0);
        cases.dedup_by_key(|case| case.0);
        cases.retain(|case| (case.1, &case.2[..]) != default);
        self.filter(key, &cases, default);
        let runs: Vec<&[Case]> = cases.chunk_by(|a, b| a.0 + 1 == b.0 && a.1 == b.1 && a.2 == b.2).collect();
        self.search(key, &runs, default);
    }

    /// Where the cases are few of the values in a short range, one bit test sends the others to the default.
    fn filter(&mut self, key: Value, cases: &[Case], default: Target) {
        let ([first, .., last], ty) = (cases, self.ty(key)) else { return };
        let low = if first.0 >= 0 && last.0 < 64 { 0 } else { first.0 };
        let is_sparse = last.0.checked_sub(low).is_some_and(|span| span < 64 && span >= SPARSE * cases.len() as i128);
        if !is_sparse
            || cases.len() <= LINEAR_CASES
            || !(8..=64).contains(&ty.bits())
            || self.on_gpu
            || self.function.keeps_size
        {
            return;
        }
        let [low_key, limit] = [low, 64].map(|it| self.constant(ty, Datum::Int(it)));
        let index = self.binary(CoreOp::Sub, key, low_key);
        let (is_near, [near, wanted]) =
            (self.compare(CoreOp::Ult, index, limit), [(); 2].map(|()| self.new_block(&[])));
        self.branch(is_near, (near, &[]), default);
        self.enter(near);
        let index = if ty == Type::I64 { index } else { self.op(CoreOp::Zext, &[index], &[], Type::I64) };
        let members = self.index(cases.iter().fold(0_i128, |bits, case| bits | 1 << (case.0 - low)));
        let shifted = self.binary(CoreOp::Lshr, members, index);
        let is_member = self.convert(shifted, Type::I1);
        self.branch(is_member, (wanted, &[]), default);
        self.enter(wanted);
    }

    /// Each run holds neighbouring keys with one target.
    fn search(&mut self, key: Value, runs: &[&[Case]], default: Target) {
        let ty = self.ty(key);
        if runs.len() > LINEAR_CASES {
            let (low, high) = runs.split_at(runs.len() / 2);
            let bound = self.constant(ty, Datum::Int(high[0][0].0));
            let (is_low, blocks) = (self.compare(CoreOp::Slt, key, bound), [self.new_block(&[]), self.new_block(&[])]);
            self.branch(is_low, (blocks[0], &[]), (blocks[1], &[]));
            for (block, half) in blocks.into_iter().zip([low, high]) {
                self.enter(block);
                self.search(key, half, default);
            }
            return;
        }
        for run in runs {
            let (first, next) = (self.constant(ty, Datum::Int(run[0].0)), self.new_block(&[]));
            let matches = if run.len() == 1 {
                self.compare(CoreOp::Eq, key, first)
            } else {
                let index = self.binary(CoreOp::Sub, key, first);
                let last = self.constant(ty, Datum::Int(run.len() as i128 - 1));
                self.compare(CoreOp::Ule, index, last)
            };
            self.branch(matches, (run[0].1, &run[0].2), (next, &[]));
            self.enter(next);
        }
        self.jump(default.0, default.1);
    }
}
