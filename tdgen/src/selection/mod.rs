//! The instructions that could compute each class of a graph, and so which ops are legal.

mod coverage;
mod forms;
mod groups;
mod lints;
mod unused;

pub use coverage::{Coverage, Use};
pub use groups::Group;
pub use lints::never_firing;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use unused::never_selected;

use crate::graph::{Graph, Id, Match, Matcher, RuleSet, Site};
use crate::model::{CoreOp, Datum, Description, ImmediateKind, OpId, Pattern, Statics, Term, Type};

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

/// One output of a pattern, at one choice of types.
#[derive(Clone, Copy)]
struct Entry<'d> {
    pattern: &'d Pattern,
    statics: &'d Statics,
    output: usize,
}

/// Patterns by the op and type at their root.
type Index<'d> = FxHashMap<(OpId, Option<Type>), Vec<Entry<'d>>>;

/// The chosen target's patterns and rules, for the features in force.
pub struct Selector<'d> {
    pub description: &'d Description,
    pub rules: RuleSet<'d>,
    single: Index<'d>,
    grouped: Index<'d>,
    branches: Vec<Entry<'d>>,
    /// Instructions whose meaning is their operand: they move it between register classes.
    transfers: Vec<Entry<'d>>,
}

impl<'d> Selector<'d> {
    pub fn new(description: &'d Description) -> Selector<'d> {
        let (single, grouped, branches, transfers) = Default::default();
        let rules = RuleSet::for_selection(description);
        let mut selector = Selector { description, rules, single, grouped, branches, transfers };
        for pattern in description.patterns.iter().filter(|pattern| description.is_available(pattern.op)) {
            let ports = || description.ops[pattern.op].signature.ports();
            let is_held = |statics: &&Statics| {
                ports().all(|port| port.ty.ty(description, statics).is_some_and(|ty| description.holds(ty)))
            };
            for statics in pattern.instances.iter().filter(|it| description.values().is_none() || is_held(it)) {
                (0..pattern.outputs.len()).for_each(|output| selector.file(Entry { pattern, statics, output }));
            }
        }
        selector
    }

    fn file(&mut self, entry: Entry<'d>) {
        let op = &self.description.ops[entry.pattern.op];
        let is_alone = entry.pattern.outputs.len() == 1;
        match &entry.pattern.outputs[entry.output] {
            _ if op.is_branch() => self.branches.push(entry),
            Term::Value { .. } if is_alone => self.transfers.push(entry),
            Term::Apply(root) => {
                let key = (root.op, root.ty.as_ref().and_then(|ty| ty.ty(self.description, entry.statics)));
                // The other results of a pure instruction may simply go unused.
                if is_alone || op.effects.is_pure() {
                    self.single.entry(key).or_default().push(entry);
                }
                if !is_alone && entry.output == 0 {
                    self.grouped.entry(key).or_default().push(entry);
                }
            }
            _ => {}
        }
    }

    /// Each instruction that computes `class`, and which of its results does.
    pub fn candidates(&self, graph: &Graph<'d>, class: Id) -> Vec<(Instruction, usize)> {
        let mut candidates = Vec::new();
        let is_constant = graph.facts(class).constant.is_some();
        for node in graph.nodes(class) {
            let Some(op) = node.op().filter(|_| !is_constant || node.is(self.description, CoreOp::Const)) else {
                continue;
            };
            let is_held = self.description.values().is_none() || node.ty.is_none_or(|ty| self.description.holds(ty));
            // Workgroup memory is laid out with the registers.
            let is_offset = node.is(self.description, CoreOp::Address) && node.ty == Some(Type::I32);
            if self.is_final(op) && is_held || is_offset && self.description.marks_spaces() {
                candidates.extend(Instruction::of_node(graph, node).map(|instruction| (instruction, 0)));
            }
            for entry in self.single.get(&(op, node.ty)).into_iter().flatten() {
                let Term::Apply(root) = &entry.pattern.outputs[entry.output] else { continue };
                for found in self.matcher(graph, entry, Match::new(entry.statics.clone())).at_node(root, node, class) {
                    let candidate = self.instruction(entry, found).map(|instruction| (instruction, entry.output));
                    candidates.extend(candidate.filter(|candidate| !candidates.contains(candidate)));
                }
            }
        }
        candidates
    }

    /// Each branch that is taken when `condition` is true.
    pub fn branches(&self, graph: &Graph<'d>, condition: Id) -> Vec<Instruction> {
        let matches = |entry| {
            let Entry { pattern, statics, .. } = entry;
            let found =
                self.matcher(graph, &entry, Match::new(statics.clone())).in_class(&pattern.outputs[0], condition);
            found.into_iter().filter_map(move |found| self.instruction(&entry, found))
        };
        self.branches.iter().copied().flat_map(matches).collect()
    }

    /// The instructions that move a value of type `ty` to another register class.
    pub fn transfers(&self, ty: Type) -> impl Iterator<Item = OpId> {
        let type_of = |entry: &Entry| entry.pattern.outputs[0].ty()?.ty(self.description, entry.statics);
        self.transfers.iter().filter(move |entry| type_of(entry) == Some(ty)).map(|entry| entry.pattern.op)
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

    fn matcher<'a>(&'a self, graph: &'a Graph<'d>, entry: &Entry<'d>, start: Match) -> Matcher<'a, 'd> {
        Matcher::new(graph, start, Some(&self.description.ops[entry.pattern.op].signature))
    }

    /// `None` unless the match has bound every operand and immediate.
    fn instruction(&self, entry: &Entry, Match { mut environment, sites }: Match) -> Option<Instruction> {
        let (description, op) = (self.description, entry.pattern.op);
        let signature = &description.ops[op].signature;
        for label in signature.immediates.iter().filter(|immediate| matches!(immediate.kind, ImmediateKind::Label)) {
            environment.statics.set(label.slot, Datum::Int(0));
        }
        let statics = &environment.statics;
        signature.admits(description, statics).then_some(())?;
        Some(Instruction {
            op,
            operands: environment.values.get(..signature.operands.len())?.iter().copied().collect::<Option<_>>()?,
            immediates: signature.immediates.iter().map(|it| statics.get(it.slot).cloned()).collect::<Option<_>>()?,
            results: signature.results.iter().map(|port| port.ty.ty(description, statics)).collect::<Option<_>>()?,
            sites,
        })
    }
}

impl Instruction {
    /// The node as it stands, unless it is opaque.
    pub fn of_node(graph: &Graph, node: &crate::graph::Node) -> Option<Instruction> {
        Some(Instruction {
            op: node.op()?,
            operands: node.operands.clone(),
            immediates: graph.immediates(node).into(),
            results: node.ty.into_iter().collect(),
            sites: node.site.into_iter().collect(),
        })
    }
}
