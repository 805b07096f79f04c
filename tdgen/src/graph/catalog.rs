//! The patterns that graphs are searched for, by the op at their root, and what earlier graphs have learned of them.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use super::automaton::Automaton;
use super::labels::Labels;
use super::node::Ops;
use super::shape::{Shape, needed_ops};
use crate::model::{Description, OpId, Pattern, Rule, Term, index};

/// Past this many states and labels, a thread forgets them all and starts again.
const MAX_REMEMBERED: usize = 200_000;

index!(EntryId);

/// What a search is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    Rewrite,
    /// An instruction for one class.
    Single,
    /// An instruction for several.
    Group,
}

#[derive(Clone, Copy)]
pub(crate) enum Source<'d> {
    Rule(&'d Rule),
    /// One output of an instruction.
    Output(&'d Pattern, usize),
}

impl<'d> Source<'d> {
    pub(super) fn term(self) -> &'d Term {
        match self {
            Source::Rule(rule) => &rule.rewrite.pattern,
            Source::Output(pattern, output) => &pattern.outputs[output],
        }
    }
}

pub(super) struct Entry<'d> {
    pub source: Source<'d>,
    /// The ops that it needs just below its root.
    pub below: Ops,
    /// Most entries are never tried on a program.
    shape: OnceLock<Shape<'d>>,
}

pub(super) struct Catalog<'d> {
    pub description: &'d Description,
    pub entries: PrimaryMap<EntryId, Entry<'d>>,
    by_root: FxHashMap<(Purpose, OpId), Vec<EntryId>>,
    /// Whether a rule may only make vectors that one register holds, since no instruction computes any other.
    pub keeps_to_registers: bool,
    /// One for each graph that has been alive at the same time.
    memories: Mutex<Vec<(Labels, Automaton<'d>)>>,
}

impl<'d> Catalog<'d> {
    pub fn rooted_at(&self, purpose: Purpose, op: OpId) -> &[EntryId] {
        self.by_root.get(&(purpose, op)).map_or(&[], |entries| entries)
    }

    #[inline]
    pub fn shape(&self, entry: EntryId) -> &Shape<'d> {
        let Entry { source, shape, .. } = &self.entries[entry];
        shape.get_or_init(|| Shape::new(self.description, *source))
    }

    pub fn borrow_memory(&self) -> (Labels, Automaton<'d>) {
        self.memories.lock().unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_default()
    }

    pub fn return_memory(&self, labels: Labels, automaton: Automaton<'d>) {
        if labels.len() + automaton.len() <= MAX_REMEMBERED {
            self.memories.lock().unwrap_or_else(PoisonError::into_inner).push((labels, automaton));
        }
    }
}

/// Some of a description's rules. Graphs that share one get faster.
pub struct RuleSet<'d> {
    pub(super) catalog: Arc<Catalog<'d>>,
    /// Whether a graph records each firing.
    pub is_traced: bool,
}

impl<'d> RuleSet<'d> {
    /// The rules that name no machine.
    pub fn portable(description: &'d Description) -> Self {
        RuleSet::of(description, |rule| !description.is_machine(rule.dialect))
    }

    pub fn of(description: &'d Description, keep: impl Fn(&Rule) -> bool) -> Self {
        RuleSet { catalog: Arc::new(Catalog::of_rules(description, keep)), is_traced: false }
    }

    /// The portable rules, the chosen target's, and the patterns that `file` adds.
    pub(crate) fn for_selection(description: &'d Description, file: impl FnOnce(&mut Filer<'_, 'd>)) -> Self {
        let mut catalog = Catalog::of_rules(description, |rule| description.is_in_force(rule.dialect));
        catalog.keeps_to_registers = true;
        file(&mut |source, purposes| catalog.add(source, purposes));
        RuleSet { catalog: Arc::new(catalog), is_traced: false }
    }

    pub fn description(&self) -> &'d Description {
        self.catalog.description
    }

    pub(crate) fn source(&self, entry: EntryId) -> Source<'d> {
        self.catalog.entries[entry].source
    }
}

/// Adds an entry, which is found by its root in searches for these purposes.
type Filer<'a, 'd> = dyn FnMut(Source<'d>, &[Purpose]) -> EntryId + 'a;

impl<'d> Catalog<'d> {
    fn of_rules(description: &'d Description, keep: impl Fn(&Rule) -> bool) -> Self {
        let (entries, by_root, memories) = Default::default();
        let mut catalog = Catalog { description, entries, by_root, keeps_to_registers: false, memories };
        for rule in description.rules.iter().filter(|rule| description.enabled.includes(rule.requires) && keep(rule)) {
            catalog.add(Source::Rule(rule), &[Purpose::Rewrite]);
        }
        catalog
    }

    fn add(&mut self, source: Source<'d>, purposes: &[Purpose]) -> EntryId {
        let (entry, mut below) = (self.entries.next_key(), Ops::NONE);
        if let Some(root) = source.term().application() {
            needed_ops(self.description, root).for_each(|needed| below |= needed);
            purposes.iter().for_each(|&purpose| self.by_root.entry((purpose, root.op)).or_default().push(entry));
        }
        self.entries.push(Entry { source, below, shape: OnceLock::new() })
    }
}
