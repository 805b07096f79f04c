//! Places the blocks of a reducible function in nested ifs and loops, each block once.
//!
//! A block is placed as soon as all the edges into it are pending. If other edges are pending too, an if lets only
//! its own lanes in. Each edge has a flag for that, which in code that was structured is the branch's own condition.
//! The flags that no if reads are left for `remove_unused`.
//!
//! Needs no branch with one target twice.

use std::cmp::Reverse;
use std::mem;

use cranelift_entity::SecondaryMap;
use itertools::Itertools;
use tdgen::model::CoreOp;
use tdgen::selection::Coverage;

use super::pending::{Arrival, Literal, Pending, Target};
use super::scopes::{Exit, Output, Scope};
use super::speculate;
use crate::ir::{Block, Cfg, Edge, Function, Terminator, Value};

/// Beyond this, ifs follow each other rather than nest. Each level costs a mask, and a parameter for each pending edge.
const MAX_IF_DEPTH: u32 = 24;

struct Nester<'a, 'd> {
    coverage: &'a Coverage<'d>,
    source: &'a Function,
    cfg: Cfg,
    targets: SecondaryMap<Block, Target>,
    /// What stands for each parameter of a placed block that is no header, and for each poison.
    aliases: SecondaryMap<Value, Option<Value>>,
    out: Output<'a>,
}

/// The ifs and the loops around a piece of code.
#[derive(Clone, Copy, Default)]
struct Depth {
    ifs: u32,
    loops: u32,
}

struct Arm {
    scope: Scope,
    first: Block,
    last: Block,
}

/// A value after an if, and what it is at the end of each arm.
type Choice = (Value, [Literal; 2]);

pub(super) fn run(coverage: &Coverage, source: &Function) -> Function {
    let cfg = Cfg::new(source);
    let mut targets = SecondaryMap::new();
    for (&block, position) in cfg.order.iter().zip(0..) {
        let level = Reverse(cfg.loop_depth(block) - u32::from(cfg.loop_headed_by(block).is_some()));
        let entries = cfg.predecessors[block].iter().filter(|&&from| !cfg.dominates(block, from)).count() as u32;
        targets[block] = Target { level, position, entries };
    }
    let out = Output::new(coverage.selector.description, source);
    let mut nester = Nester { coverage, source, cfg, targets, aliases: SecondaryMap::new(), out };
    let pending = nester.copy(Block::ENTRY);
    let results = nester.place_ready(pending, Depth::default()).remove(Target::RETURN).map(|it| it.arguments);
    let mut out = nester.out;
    let results = out.read_all(&results.unwrap_or_default());
    out.terminate(out.block, Terminator::Return(results));
    out.finish()
}

impl Nester<'_, '_> {
    /// Places every block that only the lanes of `pending` can reach, and gives the edges that remain.
    fn place_ready(&mut self, mut pending: Pending, depth: Depth) -> Pending {
        while (depth.ifs <= MAX_IF_DEPTH || pending.len() == 1)
            && let Some((target, arrival)) = pending.take_ready(depth.loops)
        {
            let block = self.cfg.order[target.position as usize];
            pending = match pending.len() {
                0 if self.cfg.loop_headed_by(block).is_some() => self.place_loop(block, &arrival.arguments, depth),
                0 => {
                    let given = self.source.blocks[block].parameters.iter().zip(arrival.arguments);
                    given.for_each(|(&parameter, argument)| self.aliases[parameter] = Some(argument));
                    self.copy(block)
                }
                _ => self.place_if(target, arrival, pending, depth),
            };
        }
        pending.settle(self.out.truth(true));
        pending
    }

    fn value(&self, value: Value) -> Value {
        self.aliases[value].unwrap_or(value)
    }

    /// Adds the instructions of `block` to the current one, and gives its edges.
    fn copy(&mut self, block: Block) -> Pending {
        let data = &self.source.blocks[block];
        for inst in &data.insts {
            if self.out.description.is(inst.op, CoreOp::Poison) {
                self.aliases[inst.results[0]] = Some(self.out.poison(self.source.values[inst.results[0]]));
                continue;
            }
            let mut inst = inst.clone();
            inst.operands.iter_mut().for_each(|operand| *operand = self.value(*operand));
            self.out.push(inst);
        }
        self.out.location.clone_from(&data.location);
        let always = self.out.truth(true).into();
        let arrival = |values: &[Value], taken| Arrival {
            taken,
            arguments: values.iter().map(|&value| self.value(value)).collect(),
            edges: 1,
        };
        match &data.terminator {
            Terminator::Jump(edge) => Pending::one(self.targets[edge.block], arrival(&edge.arguments, always)),
            Terminator::Branch(condition, [yes, no]) => {
                let condition = Literal::from(self.value(*condition));
                let mut pending = Pending::one(self.targets[yes.block], arrival(&yes.arguments, condition));
                pending.insert(self.targets[no.block], arrival(&no.arguments, !condition));
                pending
            }
            Terminator::Return(values) => Pending::one(Target::RETURN, arrival(values, always)),
            Terminator::Unreachable => self.return_poison(),
        }
    }

    /// For lanes that never get here. Should one come all the same, after a trap, it does no more harm.
    fn return_poison(&mut self) -> Pending {
        let arguments = self.source.signature.results.iter().map(|&ty| self.out.poison(ty)).collect();
        Pending::one(Target::RETURN, Arrival { taken: self.out.truth(true).into(), arguments, edges: 1 })
    }

    fn place_loop(&mut self, source: Block, initial: &[Value], depth: Depth) -> Pending {
        let (preheader, outer) = (self.out.block, self.out.scope);
        let (header, arguments) = (self.out.function.add_block(&[]), self.out.read_all(initial));
        self.out.terminate(preheader, Terminator::Jump(Edge { block: header, arguments }));
        let (scope, first) = (self.out.open_scope(), self.out.block);
        let carried = &self.source.blocks[source].parameters;
        self.out.function.blocks[header].parameters.clone_from(carried);
        self.out.define(carried);
        self.out.terminate(header, Terminator::Jump(Edge::to(first)));

        let pending = self.copy(source);
        let mut exits = self.place_ready(pending, Depth { ifs: depth.ifs.min(MAX_IF_DEPTH), loops: depth.loops + 1 });
        let latch = if self.out.block == first {
            self.out.function.blocks[header].insts = mem::take(&mut self.out.function.blocks[first].insts);
            header
        } else {
            let latch = self.out.function.add_block(&[]);
            self.out.terminate(self.out.block, Terminator::Jump(Edge::to(latch)));
            latch
        };
        self.out.block = latch;
        let again = exits.remove(self.targets[source]).expect("a loop has an edge back to its header");
        let (condition, arguments) = (self.out.read_literal(again.taken), self.out.read_all(&again.arguments));
        let merge = self.out.function.add_block(&[]);
        self.out.terminate(latch, Terminator::Branch(condition, [Edge { block: header, arguments }, Edge::to(merge)]));
        self.out.close_scope(scope, Exit::Merge { merge, end: latch, other_end: None });
        (self.out.block, self.out.scope) = (merge, outer);
        if exits.len() == 0 { self.return_poison() } else { exits }
    }

    /// Lets the lanes of `arrival` into an arm. If the others have one target, they get the other arm.
    fn place_if(&mut self, target: Target, arrival: Arrival, mut others: Pending, depth: Depth) -> Pending {
        let condition = arrival.taken;
        let second = if others.len() == 1 { mem::take(&mut others) } else { Pending::default() };
        let (yes, mut after_yes) = self.place_arm(Pending::one(target, arrival), depth);
        let (no, mut after_no) = self.place_arm(second, depth);
        let mut choices = Vec::new();
        for target in after_yes.targets().merge(after_no.targets()).dedup().collect_vec() {
            let arrivals = [after_yes.remove(target), after_no.remove(target).or_else(|| others.remove(target))];
            others.insert(target, self.join(condition, arrivals, &mut choices));
        }
        let (head, mut arms) = (self.out.block, [yes, no]);
        if condition.negated {
            arms.reverse();
            choices.iter_mut().for_each(|(_, pair)| pair.reverse());
        }
        match self.should_speculate(&arms, &choices) {
            true => self.speculate(condition.value, &arms, &choices),
            false => self.branch(head, condition.value, &arms, &choices),
        }
        others
    }

    /// Comes back to the block and the scope that it started in.
    fn place_arm(&mut self, pending: Pending, depth: Depth) -> (Arm, Pending) {
        let start = (self.out.block, self.out.scope, self.out.location.clone());
        let (scope, first) = (self.out.open_scope(), self.out.block);
        let pending = self.place_ready(pending, Depth { ifs: depth.ifs + 1, ..depth });
        let last = self.out.block;
        (self.out.block, self.out.scope, self.out.location) = start;
        (Arm { scope, first, last }, pending)
    }

    /// The edges to one target after an if, from those at the end of each arm.
    fn join(&mut self, condition: Literal, arrivals: [Option<Arrival>; 2], choices: &mut Vec<Choice>) -> Arrival {
        let [always, never] = [true, false].map(|truth| Literal::from(self.out.truth(truth)));
        let mut choose = |out: &mut Output, pair: [Literal; 2]| {
            let value = out.function.values.push(out.function.values[pair[0].value]);
            choices.push((value, pair));
            value
        };
        let taken = match arrivals.each_ref().map(|arrival| arrival.as_ref().map_or(never, |it| it.taken)) {
            [yes, no] if yes == no => yes,
            pair if pair == [always, never] => condition,
            pair if pair == [never, always] => !condition,
            pair => choose(&mut self.out, pair).into(),
        };
        let edges = arrivals.iter().flatten().map(|arrival| arrival.edges).sum();
        let argument = |(&yes, &no): (&Value, &Value)| match () {
            () if yes == no || self.out.is_poison(no) => yes,
            () if self.out.is_poison(yes) => no,
            () => choose(&mut self.out, [yes.into(), no.into()]),
        };
        let arguments = match arrivals {
            [Some(yes), Some(no)] => yes.arguments.iter().zip(&no.arguments).map(argument).collect(),
            [yes, no] => yes.or(no).map(|arrival| arrival.arguments).unwrap_or_default(),
        };
        Arrival { taken, arguments, edges }
    }

    fn should_speculate(&self, arms: &[Arm; 2], choices: &[Choice]) -> bool {
        let function = &self.out.function;
        arms.iter().all(|arm| arm.first == arm.last)
            && speculate::is_cheap(self.out.description, arms.each_ref().map(|it| &function.blocks[it.first].insts[..]))
            && choices.iter().all(|&(value, _)| speculate::can_select(self.coverage, function.values[value]))
    }

    fn speculate(&mut self, condition: Value, arms: &[Arm; 2], choices: &[Choice]) {
        for arm in arms {
            let insts = mem::take(&mut self.out.function.blocks[arm.first].insts);
            self.out.function.blocks[self.out.block].insts.extend(insts);
            self.out.close_scope(arm.scope, Exit::Dissolved);
        }
        for &(value, pair) in choices {
            let [yes, no] = pair.map(|literal| self.out.read_literal(literal));
            self.out.compute(value, CoreOp::Select, &[condition, yes, no]);
        }
    }

    fn branch(&mut self, head: Block, condition: Value, arms: &[Arm; 2], choices: &[Choice]) {
        let is_empty = |arm: &Arm| arm.first == arm.last && self.out.function.blocks[arm.first].insts.is_empty();
        let missing = arms.iter().rposition(is_empty);
        let ends = [0, 1].map(|at| if missing == Some(at) { head } else { arms[at].last });
        let merge = self.out.function.add_block(&[]);
        let edges = [0, 1].map(|at| {
            self.out.block = ends[at];
            let arguments = choices.iter().map(|(_, pair)| self.out.read_literal(pair[at])).collect();
            let edge = Edge { block: merge, arguments };
            if ends[at] == head {
                return edge;
            }
            self.out.terminate(ends[at], Terminator::Jump(edge));
            Edge::to(arms[at].first)
        });
        let condition = self.out.read(condition);
        self.out.terminate(head, Terminator::Branch(condition, edges));
        for (at, arm) in arms.iter().enumerate() {
            self.out.close_scope(arm.scope, Exit::Merge { merge, end: ends[at], other_end: Some(ends[1 - at]) });
        }
        let results = choices.iter().map(|&(value, _)| value).collect_vec();
        self.out.define(&results);
        self.out.function.blocks[merge].parameters = results;
        self.out.block = merge;
    }
}
