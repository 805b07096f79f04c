//! Applies rules to the graph in rounds, until nothing changes or the budget is spent.

use cranelift_entity::SecondaryMap;

use super::{Graph, Id, Match, Matcher, Node, Site};
use crate::model::{Builder, CoreOp, Datum, Description, IllTyped, OpId, Rule, RuleKind, Type};

/// How far above a change a pattern's root may be and still be tried again.
const PATTERN_DEPTH: usize = 4;

/// Some of a description's rules, indexed by the op at the root of their patterns.
pub struct RuleSet<'d> {
    by_root: SecondaryMap<OpId, Vec<Entry<'d>>>,
    /// Whether a rule may only make vectors that one register holds, since no instruction computes any other.
    keeps_to_registers: bool,
}

#[derive(Clone)]
struct Entry<'d> {
    rule: &'d Rule,
    /// The ops that its pattern needs just below the root.
    below: OpFilter,
}

/// A set of ops that may hold too many, and so is quick to test.
#[derive(Clone, Copy, Default)]
struct OpFilter([u64; 4]);

impl OpFilter {
    fn of(ops: impl Iterator<Item = OpId>) -> OpFilter {
        let mut words = [0; 4];
        ops.for_each(|op| words[op.as_u32() as usize / 64 % 4] |= 1 << (op.as_u32() % 64));
        OpFilter(words)
    }

    fn may_include(self, other: OpFilter) -> bool {
        self.0.into_iter().zip(other.0).all(|(own, wanted)| wanted & !own == 0)
    }
}

impl<'d> RuleSet<'d> {
    /// The rules that name no machine.
    pub fn portable(description: &'d Description) -> Self {
        RuleSet::of(description, |rule| !description.is_machine(rule.dialect))
    }

    /// The portable rules and the chosen target's.
    pub fn for_selection(description: &'d Description) -> Self {
        RuleSet { keeps_to_registers: true, ..RuleSet::of(description, |rule| description.is_in_force(rule.dialect)) }
    }

    fn of(description: &'d Description, keep: impl Fn(&Rule) -> bool) -> Self {
        let mut by_root = SecondaryMap::<OpId, Vec<_>>::new();
        for rule in description.rules.iter().filter(|rule| description.enabled.includes(rule.requires) && keep(rule)) {
            if let Some(root) = rule.rewrite.pattern.application() {
                let below = root.operands.iter().filter_map(|term| Some(term.application()?.op));
                let below = OpFilter::of(below.filter(|&op| !description.ops[op].optional));
                by_root[root.op].push(Entry { rule, below });
            }
        }
        RuleSet { by_root, keeps_to_registers: false }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub rounds: u32,
    /// How many nodes the rules may add.
    pub nodes: usize,
}

impl Budget {
    /// Enough for what rules normally do to a graph of this size.
    pub fn for_graph(graph: &Graph) -> Budget {
        Budget { rounds: if graph.description().greedy { 1 } else { 32 }, nodes: 2_000 + 12 * graph.size() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Saturated,
    OutOfRounds,
    OutOfNodes,
}

struct Firing<'d> {
    rule: &'d Rule,
    class: Id,
    found: Match,
}

impl<'d> Graph<'d> {
    pub fn saturate(&mut self, rules: &RuleSet<'d>, budget: Budget) -> Stop {
        self.rebuild();
        let limit = self.size() + budget.nodes;
        let mut pending: Vec<Id> = self.classes().collect();
        for _ in 0..budget.rounds {
            let changed = self.round(rules, &pending, limit);
            if self.size() > limit {
                return Stop::OutOfNodes;
            }
            if changed.is_empty() {
                return Stop::Saturated;
            }
            pending = self.with_users(changed);
        }
        Stop::OutOfRounds
    }

    /// Applies every rule that matches one of `classes`, whatever it costs. Returns whether that changed the graph.
    pub fn rewrite_once(&mut self, rules: &RuleSet<'d>, classes: &[Id]) -> bool {
        let refinements = self.refinements.len();
        !self.round(rules, classes, usize::MAX).is_empty() || self.refinements.len() > refinements
    }

    /// What the first `refine` rule that matches gives for `class`. The caller may use it in the class's place.
    pub fn refined(&mut self, rules: &RuleSet<'d>, class: Id) -> Option<Id> {
        let firings = self.search(rules, class, Some(RuleKind::Refine));
        firings.into_iter().find_map(|firing| self.replacement(rules, firing))
    }

    /// Returns the classes that are new or have grown.
    fn round(&mut self, rules: &RuleSet<'d>, classes: &[Id], limit: usize) -> Vec<Id> {
        let firings: Vec<Firing> = classes.iter().flat_map(|&class| self.search(rules, class, None)).collect();
        let first_new = self.size();
        let mut changed = Vec::new();
        for firing in firings {
            if self.size() > limit {
                break;
            }
            let (kind, class) = (firing.rule.kind, firing.class);
            match (self.replacement(rules, firing), kind) {
                (Some(equal), RuleKind::Equal) if self.egraph.union(class, equal) => changed.push(class),
                (Some(refined), RuleKind::Refine) => _ = self.refinements.insert((self.find(class), refined)),
                _ => {}
            }
        }
        self.rebuild();
        changed.extend((first_new..self.size()).map(Id::from));
        changed
    }

    fn with_users(&self, changed: Vec<Id>) -> Vec<Id> {
        let mut marked = vec![false; self.size()];
        let mut frontier: Vec<Id> = changed.into_iter().map(|class| self.find(class)).collect();
        for _ in 0..=PATTERN_DEPTH {
            frontier.retain(|&class| !std::mem::replace(&mut marked[usize::from(class)], true));
            frontier = frontier.iter().flat_map(|&class| self.users(class)).collect();
        }
        self.classes().filter(|&class| marked[usize::from(class)]).collect()
    }

    fn search(&self, rules: &RuleSet<'d>, class: Id, only: Option<RuleKind>) -> Vec<Firing<'d>> {
        let description = self.description();
        let is_constant = self.facts(class).constant.is_some();
        let worth_rewriting = |node: &&Node| !is_constant || node.is(description, CoreOp::Const);
        let mut firings = Vec::new();
        for node in self.nodes(class).iter().filter(worth_rewriting) {
            let Some(rooted_here) = node.op().map(|op| &rules.by_root[op]).filter(|it| !it.is_empty()) else {
                continue;
            };
            let below = OpFilter::of(node.operands.iter().flat_map(|&it| self.nodes(it)).filter_map(Node::op));
            let possible = rooted_here.iter().filter(|entry| below.may_include(entry.below)).map(|entry| entry.rule);
            for rule in possible.filter(|rule| only.is_none_or(|kind| kind == rule.kind)) {
                let Some(pattern) = rule.rewrite.pattern.application() else { continue };
                let matches = Matcher::new(self, Match::new(Default::default()), None).at_node(pattern, node, class);
                let allowed = matches.into_iter().filter(|found| self.guards_hold(rule, found));
                firings.extend(allowed.map(|found| Firing { rule, class, found }));
            }
        }
        firings
    }

    fn guards_hold(&self, rule: &Rule, found: &Match) -> bool {
        let facts = |fact, value| self.facts(*found.environment.value(value)?).get(fact);
        rule.rewrite.guards.iter().all(|guard| {
            let truth = guard.evaluate_with(self.description(), &found.environment.statics, &facts);
            truth.is_some_and(|truth| truth != Datum::Int(0))
        })
    }

    fn replacement(&mut self, rules: &RuleSet, Firing { rule, class, found }: Firing) -> Option<Id> {
        let description = self.description();
        let site = match found.sites[..] {
            [site] => Some(site),
            _ => None,
        };
        let mut adder = Adder { graph: self, site, last: None, keeps_to_registers: rules.keeps_to_registers };
        let results = rule.rewrite.replacement.instantiate(description, found.environment, &mut adder).ok()?;
        let replacement = results.first().copied().or(adder.last)?;
        (self.facts(replacement).ty == self.facts(class).ty).then_some(replacement)
    }
}

/// Adds a rule's right side. One op with effects may take the place of the one that the left side matched.
struct Adder<'g, 'd> {
    graph: &'g mut Graph<'d>,
    site: Option<Site>,
    last: Option<Id>,
    keeps_to_registers: bool,
}

impl Builder for Adder<'_, '_> {
    type Value = Id;
    type Error = IllTyped;

    fn build(
        &mut self,
        op: OpId,
        operands: &[Id],
        immediates: &[Datum],
        ty: Option<Type>,
    ) -> Result<Option<Id>, IllTyped> {
        let description = self.graph.description();
        let is_spread = |ty: Type| description.layout(ty).is_some_and(|layout| layout.part != ty);
        if self.keeps_to_registers && ty.is_some_and(|ty| ty.is_vector() && !ty.is_mask() && is_spread(ty)) {
            return Err(IllTyped);
        }
        let types = operands.iter().map(|&operand| self.graph.facts(operand).ty);
        let types: smallvec::SmallVec<[Type; 3]> = types.collect::<Option<_>>().ok_or(IllTyped)?;
        description.ops[op].signature.bind(description, &types, immediates, ty.as_slice()).ok_or(IllTyped)?;
        let site = if description.ops[op].effects.is_pure() { None } else { Some(self.site.take().ok_or(IllTyped)?) };
        self.last = Some(self.graph.add(op, operands, immediates, ty, site));
        Ok(self.last.filter(|_| ty.is_some()))
    }
}
