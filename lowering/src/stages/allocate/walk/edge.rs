//! Turns the registers at the end of a block into those that its successor starts with.

use rustc_hash::FxHashMap;

use super::Walk;
use crate::ir::{Block, Edge, Place, Value};
use crate::stages::allocate::Problem;

impl Walk<'_> {
    pub(super) fn edge(&mut self, from: Block, edge: &Edge) {
        let Problem { function, cfg, liveness, variables, .. } = self.problem;
        let parameters = &function.blocks[edge.block].parameters;
        if cfg.predecessors[edge.block].len() == 1 && parameters.is_empty() {
            return;
        }
        self.resume_after(from);
        let start = &self.starts[edge.block];
        let wanted: FxHashMap<Value, Place> =
            start.iter().map(|it| (it.variable, Place::Register(it.register))).collect();

        let flowing = start.iter().filter(|resident| liveness.flows_into(resident.variable, edge.block));
        let mut moves: Vec<_> = flowing.map(|it| self.fetch(it.variable, Place::Register(it.register))).collect();
        for (&parameter, &argument) in parameters.iter().zip(&edge.arguments) {
            if variables.is_variable(parameter) && !liveness.uses[parameter].is_empty() {
                let place = wanted.get(&parameter).copied().unwrap_or(self.slot(parameter));
                moves.extend(self.deliveries(&[argument], &[place]));
            }
        }
        for resident in self.residents() {
            if liveness.flows_into(resident.variable, edge.block) && !wanted.contains_key(&resident.variable) {
                self.store(resident.variable);
            }
        }
        self.clear();
        self.shuffle(moves);
    }
}
