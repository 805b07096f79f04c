//! One question for the solver, cut out of a formula. Its terms are numbered afresh, so that the same question about
//! another lane, type or rule is the same query.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Binary, Formula, Id, Kind, Node, Role};

/// Can the goal and all the assumptions hold together?
#[derive(Clone, Debug)]
pub struct Query {
    pub formula: Formula,
    pub goal: Id,
    pub assumptions: Vec<Id>,
    /// Each variable, with the one that it stands for in the formula that the query was cut from.
    pub variables: Vec<(Id, Id)>,
}

impl Query {
    pub fn new(source: &Formula, goal: Id, assumptions: &[Id]) -> Query {
        let (mut formula, mut variables) = (Formula::default(), Vec::new());
        let (mut copies, mut seen) = (FxHashMap::<Id, Id>::default(), FxHashSet::default());
        for id in std::iter::once(&goal).chain(assumptions).flat_map(|&root| source.cone(root, &mut seen)) {
            let Node { kind, width, operands } = &source[id];
            let copy = match *kind {
                Kind::Variable(_, role) => formula.variable(*width, role),
                _ => formula.intern(kind.clone(), *width, &operands.iter().map(|it| copies[it]).collect_vec()),
            };
            variables.extend(source.role(id).map(|_| (copy, id)));
            copies.insert(id, copy);
        }
        Query {
            formula,
            goal: copies[&goal],
            assumptions: assumptions.iter().map(|it| copies[it]).collect(),
            variables,
        }
    }

    /// The case in which a variable has this value.
    pub fn given(&self, variable: Id, value: u128) -> Query {
        let mut formula = self.formula.clone();
        let mut copies = Vec::<Id>::new();
        for (id, Node { kind, width, operands }) in self.formula.nodes() {
            copies.push(match kind {
                _ if id == variable => formula.constant(*width, value),
                Kind::Variable(..) | Kind::Constant(_) => id,
                _ => formula.apply(kind, *width, &operands.iter().map(|it| copies[it.index()]).collect_vec()),
            });
        }
        let assumed = formula.all(self.assumptions.iter().map(|it| copies[it.index()]));
        Query::new(&formula, copies[self.goal.index()], &formula.flatten(Binary::And, assumed))
    }

    /// The values of its variables, at their places in the formula of `length` terms that it was cut from.
    pub fn in_source(&self, values: &[u128], length: usize) -> Vec<u128> {
        let mut outer = vec![0; length];
        self.variables.iter().for_each(|&(own, source)| outer[source.index()] = values[own.index()]);
        outer
    }

    /// Can the assumptions hold at all?
    pub fn of_assumptions(source: &Formula, assumptions: &[Id]) -> Query {
        let mut formula = source.clone();
        let anything = formula.truth(true);
        Query::new(&formula, anything, assumptions)
    }

    /// Lanes that are only chosen among and compared need just enough bits to be all different, and not zero.
    /// The result has a solution exactly if this has one, though not the same.
    fn narrowed(self) -> Query {
        let old = &self.formula;
        let inputs = old.nodes().filter(|&(id, _)| old.role(id) == Some(Role::Input)).collect_vec();
        let (Some(wide), narrow) = (inputs.first().map(|it| it.1.width), inputs.len().max(2).ilog2() + 1) else {
            return self;
        };
        let is_only_moved = |(_, node): (Id, &Node)| match node.kind {
            Kind::Variable(..) | Kind::Constant(0) | Kind::Choose | Kind::Binary(Binary::Eq) => true,
            _ => node.width != wide && node.operands.iter().all(|&operand| old.width(operand) != wide),
        };
        let is_input =
            |(id, node): (Id, &Node)| node.width != wide || old.role(id).is_none_or(|role| role == Role::Input);
        if wide <= narrow || !old.nodes().all(|it| is_only_moved(it) && is_input(it)) {
            return self;
        }
        let (mut formula, mut copies) = (Formula::default(), Vec::<Id>::new());
        for (_, node) in old.nodes() {
            let operands = node.operands.iter().map(|it| copies[it.index()]).collect_vec();
            copies.push(formula.intern(
                node.kind.clone(),
                if node.width == wide { narrow } else { node.width },
                &operands,
            ));
        }
        Query::new(
            &formula,
            copies[self.goal.index()],
            &self.assumptions.iter().map(|it| copies[it.index()]).collect_vec(),
        )
    }

    pub fn conditions(&self) -> impl Iterator<Item = Id> {
        std::iter::once(self.goal).chain(self.assumptions.iter().copied())
    }

    /// Of all its variables together.
    pub fn bits(&self) -> u32 {
        self.variables.iter().map(|&(variable, _)| self.formula.width(variable)).sum()
    }
}

/// Finds the assumptions that bear on a goal. Leaving the others out can lose a proof, but never gives a false one.
pub struct Slicer<'a> {
    formula: &'a Formula,
    /// Each with its variables.
    assumptions: Vec<(Id, Vec<Id>)>,
}

impl<'a> Slicer<'a> {
    pub fn new(formula: &'a Formula, assumptions: &[Id]) -> Self {
        Slicer { formula, assumptions: assumptions.iter().map(|&it| (it, formula.variables_in(it))).collect() }
    }

    /// Keeps those that are tied to the goal by shared variables, and speak of no lane that it does not.
    pub fn around(&self, goal: Id) -> Query {
        let mut reached: FxHashSet<Id> = self.formula.variables_in(goal).into_iter().collect();
        let is_other_lane = |id: &Id| self.formula.role(*id) == Some(Role::Input) && !reached.contains(id);
        let mut waiting = self.assumptions.iter().filter(|(_, used)| !used.iter().any(is_other_lane)).collect_vec();
        let mut kept = Vec::new();
        while let Some(at) = waiting.iter().position(|(_, used)| used.iter().any(|it| reached.contains(it))) {
            let (assumption, used) = waiting.remove(at);
            reached.extend(used);
            kept.push(*assumption);
        }
        Query::new(self.formula, goal, &kept).narrowed()
    }
}
