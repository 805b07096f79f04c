//! Moves scalar arithmetic out of the loops that do not change its operands.
//!
//! The e-graph does so for all pure values, but the passes before it must already see what is invariant.

use cranelift_entity::SecondaryMap;
use tdgen::Description;

use crate::ir::{Block, Cfg, Function, Inst, Value};

pub(in super::super) fn run(description: &Description, function: &mut Function) {
    let cfg = Cfg::new(function);
    let mut homes = SecondaryMap::<Value, Block>::with_default(Block::ENTRY);
    for &block in cfg.order.iter().filter(|_| !cfg.loops.is_empty()) {
        function.blocks[block].parameters.iter().for_each(|&parameter| homes[parameter] = block);
        for inst in std::mem::take(&mut function.blocks[block].insts) {
            let is_movable = |inst: &Inst| {
                let mut types = inst.results.iter().map(|&result| function.values[result]);
                description.ops[inst.op].effects.is_pure() && types.all(|ty| !ty.is_vector() && !ty.is_float())
            };
            let keeps_operands =
                |&id: &_| is_movable(&inst) && inst.operands.iter().all(|&it| !cfg.is_in_loop(homes[it], id));
            let outermost = cfg.loops_around(block).take_while(keeps_operands).last();
            let home = outermost.map_or(block, |id| cfg.immediate_dominator(cfg.loops[id].header));
            inst.results.iter().for_each(|&result| homes[result] = home);
            function.blocks[home].insts.push(inst);
        }
    }
}
