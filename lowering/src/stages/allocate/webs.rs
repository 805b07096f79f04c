//! Coalescing: joins the variables that want one register, or neighbouring ones, where their lives allow it.
//!
//! A web has a column for each of the consecutive registers that it takes. The variables of one column are never
//! live together, so they can share a register and a spill slot.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Problem;
use super::ranges::RangeSet;
use crate::ir::{Inst, Value};

/// Each variable with its column.
pub type Web = SmallVec<[(Value, i32); 2]>;

pub struct Webs {
    /// Every variable is in one. Columns count from 0.
    pub all: Vec<Web>,
    /// One variable stands for each column.
    pub representative: SecondaryMap<Value, Value>,
}

/// `second` wants the register `distance` after that of `first`.
struct Affinity {
    first: Value,
    second: Value,
    distance: i32,
    weight: u64,
}

pub fn coalesce(problem: &Problem) -> Webs {
    let mut affinities = affinities(problem);
    affinities.sort_by_key(|affinity| Reverse(affinity.weight));
    let widest = affinities.iter().map(|affinity| affinity.distance).max().unwrap_or(0);
    let mut joiner = Joiner { problem, widest, groups: FxHashMap::default(), seats: SecondaryMap::new() };
    affinities.iter().for_each(|affinity| joiner.join(affinity));

    let mut webs = Webs { all: Vec::new(), representative: SecondaryMap::with_default(Value::from_u32(0)) };
    for variable in problem.function.values.keys().filter(|&value| problem.variables.is_variable(value)) {
        let web: Web = match (joiner.seats[variable], joiner.groups.get(&variable)) {
            (None, _) => smallvec![(variable, 0)],
            (_, Some(group)) => group.members.iter().map(|&(member, at)| (member, at - group.span.start())).collect(),
            _ => continue,
        };
        let mut first: SmallVec<[Option<Value>; 4]> = smallvec![None; widest as usize + 1];
        for &(member, column) in &web {
            webs.representative[member] = *first[column as usize].get_or_insert(member);
        }
        webs.all.push(web);
    }
    webs
}

fn affinities(problem: &Problem) -> Vec<Affinity> {
    let Problem { function, variables, liveness, cfg, .. } = problem;
    let mut found = Vec::new();
    for (block, data) in &function.blocks {
        let weight = liveness.weights[block];
        data.insts.iter().for_each(|inst| inst_affinities(problem, inst, 2 * weight, &mut found));
        for edge in data.terminator.edges() {
            // A move on a back edge may cost a jump as well.
            let weight = weight.min(liveness.weights[edge.block]) + u64::from(cfg.dominates(edge.block, block));
            for (&argument, &parameter) in edge.arguments.iter().zip(&function.blocks[edge.block].parameters) {
                if let (Some(first), Some(second)) = (variables.copied(argument), variables.of(parameter)) {
                    found.push(Affinity { first, second, distance: 0, weight });
                }
            }
        }
    }
    found
}

fn inst_affinities(problem: &Problem, inst: &Inst, weight: u64, found: &mut Vec<Affinity>) {
    let (signature, variables) = (&problem.description.ops[inst.op].signature, problem.variables);
    for (values, tuples) in [(&inst.results[..], &signature.result_tuples), (&inst.operands, &signature.operand_tuples)]
    {
        for tuple in tuples.iter().filter_map(|tuple| values.get(tuple.clone())) {
            let mut members = (0..).zip(tuple).filter_map(|(at, &value)| Some((at, variables.of(value)?)));
            let Some((start, first)) = members.next() else { continue };
            found.extend(members.map(|(at, second)| Affinity { first, second, distance: at - start, weight }));
        }
    }
    for (port, &result) in signature.results.iter().zip(&inst.results) {
        let operand = port.tied.and_then(|at| variables.copied(*inst.operands.get(at)?));
        if let (Some(first), Some(second)) = (operand, variables.of(result)) {
            found.push(Affinity { first, second, distance: 0, weight });
        }
    }
}

/// A web that is still growing.
struct Group {
    members: Web,
    span: RangeInclusive<i32>,
    columns: FxHashMap<i32, RangeSet>,
    /// How many ranges its members have.
    size: usize,
}

struct Joiner<'a> {
    problem: &'a Problem<'a>,
    /// No web grows wider than the widest tuple.
    widest: i32,
    /// By their first members.
    groups: FxHashMap<Value, Group>,
    /// A variable's group and column.
    seats: SecondaryMap<Value, Option<(Value, i32)>>,
}

impl Joiner<'_> {
    fn seat(&mut self, variable: Value) -> (Value, i32) {
        *self.seats[variable].get_or_insert_with(|| {
            let mut group = Group { members: Web::new(), span: 0..=0, columns: FxHashMap::default(), size: 0 };
            group.add(self.problem, variable, 0);
            self.groups.insert(variable, group);
            (variable, 0)
        })
    }

    fn join(&mut self, affinity: &Affinity) {
        let ((first, first_column), (second, second_column)) = (self.seat(affinity.first), self.seat(affinity.second));
        let shift = first_column + affinity.distance - second_column;
        let (large, small, shift) = match self.groups[&first].size >= self.groups[&second].size {
            true => (first, second, shift),
            false => (second, first, -shift),
        };
        let variables = self.problem.variables;
        if large == small || variables[large].class != variables[small].class || !self.fits(large, small, shift) {
            return;
        }
        let (Some(joining), Some(group)) = (self.groups.remove(&small), self.groups.get_mut(&large)) else { return };
        for (member, column) in joining.members {
            group.add(self.problem, member, column + shift);
            self.seats[member] = Some((large, column + shift));
        }
    }

    fn fits(&self, large: Value, small: Value, shift: i32) -> bool {
        let (large, small) = (&self.groups[&large], &self.groups[&small]);
        let width =
            (small.span.end() + shift).max(*large.span.end()) - (small.span.start() + shift).min(*large.span.start());
        let interferes = |&(member, column): &(Value, i32)| {
            let taken = large.columns.get(&(column + shift));
            taken.is_some_and(|taken| taken.overlaps_any(&self.problem.liveness.ranges[member]))
        };
        width <= self.widest && !small.members.iter().any(interferes)
    }
}

impl Group {
    fn add(&mut self, problem: &Problem, variable: Value, column: i32) {
        let ranges = &problem.liveness.ranges[variable];
        self.members.push((variable, column));
        self.span = column.min(*self.span.start())..=column.max(*self.span.end());
        self.columns.entry(column).or_default().add(ranges);
        self.size += ranges.len();
    }
}
