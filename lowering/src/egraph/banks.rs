//! What extraction must know of register classes: where parameters lie, and what a move between two classes costs.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use tdgen::graph::Id;
use tdgen::model::{RegisterClassId, Type};
use tdgen::selection::Selector;

use super::ways::{Kind, Way, Ways};
use crate::ir::Value;

/// On a processor, a move to another register file is also slow.
const TRANSFER_COST: u64 = 20;

#[derive(Default)]
pub struct Banks {
    /// The class of each block parameter.
    pub(super) homes: SecondaryMap<Value, Option<RegisterClassId>>,
    transfers: FxHashMap<(Type, RegisterClassId, RegisterClassId), u32>,
}

impl Banks {
    pub fn new(selector: &Selector, homes: SecondaryMap<Value, Option<RegisterClassId>>) -> Banks {
        let description = selector.description;
        let types = description.register_types().filter(|_| description.execution_mask().is_some());
        let costed = types.flat_map(|ty| selector.transfers(ty).map(move |op| (ty, &description.ops[op])));
        let transfers = costed.filter_map(|(ty, op)| {
            let [from, to] = [op.signature.operands.first()?, op.signature.results.first()?];
            Some(((ty, description.port_class(from, ty)?, description.port_class(to, ty)?), op.cost))
        });
        Banks { homes, transfers: transfers.collect() }
    }

    pub(super) fn transfer_cost(&self, ty: Option<Type>, from: RegisterClassId, to: RegisterClassId) -> u64 {
        ty.and_then(|ty| self.transfers.get(&(ty, from, to))).map_or(TRANSFER_COST, |&cost| cost.into())
    }
}

impl Ways<'_, '_> {
    /// In a wave, a class that another stands in for gets one way for each register class that may hold it.
    pub fn with_banks(mut self, banks: Banks, is_uniform: impl Fn(Id) -> bool) -> Self {
        let (graph, description) = (self.graph, self.graph.description());
        self.banks = banks;
        for id in graph.classes().filter(|_| description.execution_mask().is_some()) {
            let Some(ty) = graph.facts(id).ty else { continue };
            let class = self.at(id);
            for (way, ready) in std::mem::take(&mut class.ways).into_iter().zip(std::mem::take(&mut class.ready)) {
                let (Kind::Same, &[(other, _)]) = (&way.kind, &way.operands[..]) else {
                    class.ways.push(way);
                    class.ready.push(ready);
                    continue;
                };
                for bank in description.classes_of(ty).filter(|&it| !description.is_shared(it) || is_uniform(other)) {
                    let register_class = Some(bank);
                    class.ways.push(Way {
                        operands: [(other, register_class)][..].into(),
                        register_class,
                        ..way.clone()
                    });
                    class.ready.push(ready);
                }
            }
        }
        self
    }

    pub(super) fn type_of(&self, class: Id) -> Option<Type> {
        (usize::from(class) < self.graph.size()).then(|| self.graph.facts(class).ty)?
    }

    /// For each of `demands`, the register class that a parameter wants it in.
    pub(super) fn demanded_classes(&self) -> impl Iterator<Item = Option<RegisterClassId>> {
        let blocks = &self.skeleton.function.blocks;
        let passed = self.terminators.iter().flat_map(move |(block, uses)| {
            let parameters = blocks[*block].terminator.edges().iter().flat_map(|edge| &blocks[edge.block].parameters);
            let own = uses.len() - parameters.clone().count();
            std::iter::repeat_n(None, own).chain(parameters.map(|&parameter| self.banks.homes[parameter]))
        });
        std::iter::repeat_n(None, self.skeleton.roots.len()).chain(passed)
    }
}
