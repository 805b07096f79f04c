//! An extraction as it looks from outside: as plain data for another extractor, and class by class for `explain`.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tdgen::Description;
use tdgen::generate::{Notation, mlir_type};
use tdgen::graph::{Graph, Id};
use tdgen::selection::Instruction;

use super::{Extraction, Kind, Skeleton, Way};
use crate::Stage;
use crate::ir::Terminator;

/// The ways to compute the values of one function. Each class comes after all that its nodes read.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub function: Arc<str>,
    pub stage: Stage,
    pub classes: Vec<SnapshotClass>,
    pub roots: Vec<usize>,
    /// For each class. One that is past its nodes is a part of an instruction with several outputs.
    pub choices: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct SnapshotClass {
    pub(crate) id: Id,
    /// As MLIR spells it.
    pub ty: Option<String>,
    pub is_needed: bool,
    pub nodes: Vec<SnapshotNode>,
}

#[derive(Clone, Debug)]
pub struct SnapshotNode {
    pub op: String,
    /// Empty, or the op's immediates in braces.
    pub immediates: String,
    /// Weighted by the loops that it would run in.
    pub cost: u64,
    pub children: Vec<usize>,
}

impl Way {
    pub fn instruction(&self) -> Option<&Instruction> {
        if let Kind::Compute(instruction, _) = &self.kind { Some(instruction) } else { None }
    }

    /// Its op, and its immediates in braces.
    pub fn spelling(&self, description: &Description) -> (String, String) {
        match &self.kind {
            Kind::Compute(Instruction { op, immediates, .. }, _) => {
                let notation = Notation::new(description, &[], &[]);
                let listed = immediates.iter().map(|datum| notation.datum(datum)).join(", ");
                (description.op_name(*op), if listed.is_empty() { listed } else { format!("{{{listed}}}") })
            }
            Kind::Given(value) => ("given".into(), format!("{{{value}}}")),
            Kind::Same | Kind::Output(_) => ("same".into(), String::new()),
        }
    }
}

impl<'a, 'd> Extraction<'a, 'd> {
    pub fn snapshot(&self, stage: Stage) -> Snapshot {
        let description = self.graph().description();
        let ids = self.ways.order.iter().copied().filter(|&id| !self.ways_of(id).is_empty()).collect_vec();
        let positions: FxHashMap<Id, usize> = ids.iter().copied().zip(0..).collect();
        let node = |id: Id, at: usize, way: &Way| {
            let (op, immediates) = way.spelling(description);
            let children = way.classes().map(|child| positions.get(&child).copied()).collect::<Option<_>>()?;
            Some(SnapshotNode { op, immediates, cost: u64::from(way.cost) * self.weight(id, at), children })
        };
        let class = |&id: &Id| SnapshotClass {
            id,
            ty: self.ways.type_of(id).map(|ty| mlir_type(description, ty)),
            is_needed: self.is_needed(id),
            // The ways that read a group, which has no position, come last.
            nodes: self.ways_of(id).iter().enumerate().map_while(|(at, way)| node(id, at, way)).collect(),
        };
        Snapshot {
            function: self.skeleton().function.name.clone(),
            stage,
            classes: ids.iter().map(class).collect(),
            roots: self.ways.demands().filter_map(|(_, id)| positions.get(&id).copied()).unique().collect(),
            choices: ids.iter().map(|&id| self.choices[usize::from(id)].way).collect(),
        }
    }

    /// Needs each choice to be one of its class's nodes.
    pub fn adopt(&mut self, snapshot: &Snapshot, choices: &[usize]) {
        for (class, &choice) in snapshot.classes.iter().zip(choices).rev() {
            self.choose(class.id, choice);
        }
    }

    pub fn graph(&self) -> &'a Graph<'d> {
        self.ways.graph
    }

    pub fn skeleton(&self) -> &'a Skeleton<'a> {
        self.ways.skeleton
    }

    pub fn ways_of(&self, class: Id) -> &[Way] {
        &self.ways.of(class).ways
    }

    /// In a traced graph, the ways that were not considered, because another is always as good.
    pub fn outdone(&self, class: Id) -> &[Way] {
        &self.ways.of(class).outdone
    }

    /// The position of its chosen way, if the function needs the class.
    pub fn choice(&self, class: Id) -> Option<usize> {
        self.is_needed(class).then(|| self.choices[usize::from(class)].way)
    }

    /// The way that does the work, where this one only hands on what another class computes.
    pub fn behind<'w>(&'w self, mut way: &'w Way) -> &'w Way {
        while let (Kind::Same | Kind::Output(_), Some(other)) = (&way.kind, way.classes().next()) {
            way = self.chosen(other);
        }
        way
    }

    /// How much dearer the whole function would be if a needed class took another way.
    pub fn surcharge(&mut self, class: Id, way: usize) -> i128 {
        let (kept, before) = (self.choices[usize::from(class)].way, self.cost);
        self.choose(class, way);
        let after = self.cost;
        self.choose(class, kept);
        i128::from(after) - i128::from(before)
    }

    /// Each class that stands for a branch, with the class of its condition.
    pub fn branches(&self) -> impl Iterator<Item = (Id, Id)> {
        self.ways.terminators.iter().filter_map(|(block, uses)| {
            let Terminator::Branch(condition, _) = self.skeleton().function.blocks[*block].terminator else {
                return None;
            };
            let condition = self.graph().find(self.skeleton().class(condition));
            uses.first().filter(|&&branch| branch != condition).map(|&branch| (branch, condition))
        })
    }
}
