//! The instructions that could compute each class of a graph, and so which ops are legal.

mod coverage;
mod forms;
mod groups;
mod lints;
mod unused;

pub use coverage::{Coverage, Use};
pub use groups::Group;
pub use lints::never_firing;
use smallvec::SmallVec;

pub use unused::never_selected;

use crate::graph::{EntryId, Graph, Id, Match, Purpose, RuleSet, Site, Source};
use crate::model::{CoreOp, Datum, Description, Op, OpId, Pattern, Term, Type, few, few_cloned};

/// One op with its operands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub op: OpId,
    pub operands: SmallVec<[Id; 3]>,
    pub immediates: SmallVec<[Datum; 1]>,
    pub results: SmallVec<[Type; 1]>,
    /// Of the ops with effects that it stands for.
    pub sites: SmallVec<[Site; 2]>,
}

/// The chosen target's patterns and rules, for the features in force.
pub struct Selector<'d> {
    pub description: &'d Description,
    pub rules: RuleSet<'d>,
    branches: Vec<EntryId>,
    /// Instructions whose meaning is their operand: they move it between register classes.
    transfers: Vec<(Type, OpId)>,
}

impl<'d> Selector<'d> {
    pub fn new(description: &'d Description) -> Selector<'d> {
        let (mut branches, mut transfers) = (Vec::new(), Vec::new());
        let rules = RuleSet::for_selection(description, |file| {
            for pattern in description.patterns.iter().filter(|pattern| description.is_available(pattern.op)) {
                let op = &description.ops[pattern.op];
                match &pattern.outputs[..] {
                    [_, ..] if op.is_branch() => branches.push(file(Source::Output(pattern, 0), &[])),
                    [Term::Value { ty, .. }] => {
                        let held = pattern.instances.iter().filter(|it| description.can_hold(&op.signature, it));
                        transfers.extend(held.filter_map(|it| Some((ty.ty(description, it)?, pattern.op))));
                    }
                    outputs => {
                        let leader = groups::leader(description, outputs);
                        for output in (leader..outputs.len()).chain(0..leader) {
                            file(Source::Output(pattern, output), purposes(op, output == leader, outputs.len()));
                        }
                    }
                }
            }
        });
        Selector { description, rules, branches, transfers }
    }

    /// Gives `take` each instruction that computes `class`, and which of its results does.
    pub fn candidates(&self, graph: &Graph<'d>, class: Id, mut take: impl FnMut(Instruction, usize)) {
        let description = self.description;
        let mut matches = Vec::with_capacity(8);
        for node in graph.useful_nodes(class) {
            let Some(op) = node.op() else { continue };
            let is_held = || description.values().is_none() || node.ty.is_none_or(|ty| description.holds(ty));
            // Workgroup memory is laid out with the registers.
            let is_offset = node.is(description, CoreOp::Address) && node.ty == Some(Type::I32);
            if self.is_final(op) && is_held() || is_offset && description.marks_spaces() {
                Instruction::of_node(graph, node).into_iter().for_each(|instruction| take(instruction, 0));
            }
            let first = matches.len();
            graph.matches_at(Purpose::Single, node, &mut matches);
            for (at, found) in matches.iter().enumerate().skip(first) {
                let Some((pattern, output)) = self.output(found) else { continue };
                let repeats = |earlier: &Match| {
                    self.output(earlier).is_some_and(|(other, at)| (other.op, at) == (pattern.op, output))
                        && (&earlier.values, &earlier.sites) == (&found.values, &found.sites)
                        && graph.particulars(earlier) == graph.particulars(found)
                };
                if !matches[..at].iter().any(repeats) {
                    self.instruction(graph, found).into_iter().for_each(|instruction| take(instruction, output));
                }
            }
        }
    }

    /// Each branch that is taken when `condition` is true.
    pub fn branches(&self, graph: &Graph<'d>, condition: Id) -> Vec<Instruction> {
        let mut matches = Vec::new();
        self.branches.iter().for_each(|&entry| graph.matches_in(entry, None, condition, &mut matches));
        matches.iter().filter_map(|found| self.instruction(graph, found)).collect()
    }

    /// The instructions that move a value of type `ty` to another register class.
    pub fn transfers(&self, ty: Type) -> impl Iterator<Item = OpId> {
        self.transfers.iter().filter(move |&&(moved, _)| moved == ty).map(|&(_, op)| op)
    }

    /// Whether `op` needs no selection: it is an instruction, or a later stage spells it out.
    fn is_final(&self, op: OpId) -> bool {
        use CoreOp::*;
        match self.description.ops[op].core {
            _ if self.description.is_given(op) => true,
            Some(core) => {
                matches!(core, Poison | Call | CallIndirect | Trap | Reserve | Slot | Alloca | StackSave | StackRestore)
                    || matches!(core, StackArguments | Assembly)
            }
            None => self.description.ops[op].asm.is_some() && self.description.is_available(op),
        }
    }

    fn output(&self, found: &Match) -> Option<(&'d Pattern, usize)> {
        if let Source::Output(pattern, output) = self.rules.source(found.entry) {
            Some((pattern, output))
        } else {
            None
        }
    }

    /// `None` unless the match has bound every operand and immediate.
    fn instruction(&self, graph: &Graph<'d>, found: &Match) -> Option<Instruction> {
        let op = self.output(found)?.0.op;
        let mut operands = SmallVec::new();
        for &operand in found.values.get(..self.description.ops[op].signature.operands.len())? {
            operands.push(operand?);
        }
        let (immediates, results) = graph.particulars(found)?;
        Some(Instruction { op, operands, immediates, results, sites: few_cloned(&found.sites) })
    }
}

/// The searches that start from this output of an instruction. The other results of a pure one may simply go unused.
fn purposes(op: &Op, leads: bool, outputs: usize) -> &'static [Purpose] {
    match (outputs, leads, op.effects.is_pure()) {
        (1, ..) | (_, false, true) => &[Purpose::Single],
        (_, true, true) => &[Purpose::Single, Purpose::Group],
        (_, true, false) => &[Purpose::Group],
        _ => &[],
    }
}

impl Instruction {
    /// The node as it stands, unless it is opaque.
    pub fn of_node(graph: &Graph, node: &crate::graph::Node) -> Option<Instruction> {
        Some(Instruction {
            op: node.op()?,
            operands: few_cloned(&node.operands),
            immediates: few_cloned(graph.immediates(node)),
            results: few(node.ty),
            sites: few(node.site),
        })
    }
}
