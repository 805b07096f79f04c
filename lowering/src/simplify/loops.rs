//! Loops with one way in and one way round, and the counters that they advance.

use cranelift_entity::SecondaryMap;
use tdgen::Description;
use tdgen::model::CoreOp;

use crate::ir::{Block, Cfg, Constants, Edge, Function, Inst, LoopId, Value};

#[derive(Clone, Copy)]
pub(super) struct SimpleLoop {
    pub id: LoopId,
    pub header: Block,
    /// The block outside that leads to the header, and the one inside that does.
    pub entry: Block,
    pub latch: Block,
}

/// A parameter of the header that grows by a constant each time round.
#[derive(Clone, Copy)]
pub(super) struct Counter {
    pub value: Value,
    pub start: Value,
    pub step: i128,
}

/// Where each value is defined, and which are constants.
pub(super) struct Definitions {
    pub blocks: SecondaryMap<Value, Option<Block>>,
    pub insts: SecondaryMap<Value, Option<Inst>>,
    pub constants: Constants,
}

impl Definitions {
    pub fn new(description: &Description, function: &Function) -> Definitions {
        let constants = Constants::new(description, function);
        let mut definitions = Definitions { blocks: SecondaryMap::new(), insts: SecondaryMap::new(), constants };
        for (block, data) in &function.blocks {
            data.definitions().for_each(|value| definitions.blocks[value] = Some(block));
            for inst in data.insts.iter().filter(|inst| inst.results.len() == 1) {
                definitions.insts[inst.results[0]] = Some(inst.clone());
            }
        }
        definitions
    }
}

impl SimpleLoop {
    pub fn new(cfg: &Cfg, id: LoopId) -> Option<SimpleLoop> {
        let header = cfg.loops[id].header;
        let [entry, latch] = cfg.predecessors[header][..] else { return None };
        (!cfg.is_in_loop(entry, id)).then_some(SimpleLoop { id, header, entry, latch })
    }

    pub fn edge_from<'f>(&self, function: &'f Function, block: Block) -> Option<&'f Edge> {
        function.blocks[block].terminator.edges().iter().find(|edge| edge.block == self.header)
    }

    pub fn counters(&self, description: &Description, function: &Function, definitions: &Definitions) -> Vec<Counter> {
        let counter = |(at, &value): (usize, &Value)| {
            let next = definitions.insts[self.edge_from(function, self.latch)?.arguments[at]].as_ref()?;
            let step = match next.operands[..] {
                [own, step] | [step, own] if own == value && description.is(next.op, CoreOp::Add) => {
                    definitions.constants.get(step)?
                }
                _ => return None,
            };
            Some(Counter { value, start: self.edge_from(function, self.entry)?.arguments[at], step })
        };
        function.blocks[self.header].parameters.iter().enumerate().filter_map(counter).collect()
    }
}
