//! Keeps what a loop reads at a fixed address in a register, if nothing else in the loop may write it.
//!
//! It is loaded before the loop, and only if the first round would load or store it. The loop's own stores to it move
//! to the exits, if nothing else may read it and every round stores. Leaves variables and copies.

use cranelift_entity::SecondaryMap;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tdgen::model::{CoreOp, RegisterClassId, Type};

use super::{Touch, spell, touch};
use crate::ir::{Access, Address, Aliases, Block, Cfg, Editor, LoopId, Value};

/// A loop with more accesses, or more blocks, is left alone.
const MAX_ACCESSES: usize = 256;
const MAX_BLOCKS: usize = 256;

/// How many registers of each class are left for what a round computes.
const TEMPORARIES: usize = 4;

/// An instruction, by its block and its position there.
type Spot = (Block, usize);

#[derive(Clone, Default)]
struct Summary {
    /// In reverse postorder, with those of inner loops.
    blocks: Vec<Block>,
    accesses: Vec<(Spot, Access)>,
    is_opaque: bool,
}

struct Promotion {
    address: Address,
    ty: Type,
    spots: Vec<Spot>,
    sinks_stores: bool,
}

struct Promoter<'a, 'e> {
    aliases: &'a Aliases<'a>,
    editor: &'a mut Editor<'e>,
    cfg: Cfg,
    homes: SecondaryMap<Value, Option<Block>>,
    /// The variable for each access that changes, and whether a store stays.
    replaced: FxHashMap<Spot, (Value, bool)>,
    /// What goes on each edge, by its block and position: whether to store or load, where, and which variable.
    on_edges: IndexMap<Spot, Vec<(bool, Address, Value)>>,
}

/// Returns whether it changed anything.
pub(super) fn run(aliases: &Aliases, editor: &mut Editor) -> bool {
    let (cfg, mut homes) = (Cfg::new(editor.function), editor.function.value_map());
    let mut summaries = SecondaryMap::<LoopId, Summary>::new();
    for &block in &cfg.order {
        let data = &editor.function.blocks[block];
        data.definitions().for_each(|value| homes[value] = Some(block));
        for id in cfg.loops_around(block) {
            let summary = &mut summaries[id];
            if summary.is_opaque {
                break;
            }
            summary.blocks.push(block);
            for (at, inst) in data.insts.iter().enumerate() {
                match touch(aliases, editor.function, inst) {
                    Touch::Nothing => {}
                    Touch::Plain(access) => summary.accesses.push(((block, at), access)),
                    Touch::Anything => summary.is_opaque = true,
                }
            }
            summary.is_opaque |= summary.accesses.len() > MAX_ACCESSES || summary.blocks.len() > MAX_BLOCKS;
        }
    }
    // An outer loop has heard nothing more of an inner one that is opaque.
    for (id, around) in cfg.loops.iter().filter_map(|(id, it)| Some((id, it.parent?))) {
        summaries[around].is_opaque |= summaries[id].is_opaque;
    }
    let (replaced, on_edges) = Default::default();
    let mut promoter = Promoter { aliases, editor, cfg, homes, replaced, on_edges };
    summaries
        .iter()
        .filter(|(_, it)| !it.is_opaque && !it.blocks.is_empty())
        .for_each(|(id, it)| promoter.plan(id, it));
    promoter.apply()
}

impl Promoter<'_, '_> {
    fn edges(&self, block: Block) -> impl Iterator<Item = (Spot, Block)> {
        let edges = self.editor.function.blocks[block].terminator.edges().iter().enumerate();
        edges.map(move |(at, edge)| ((block, at), edge.block))
    }

    fn is_invariant(&self, id: LoopId, value: Value) -> bool {
        self.homes[value].is_some_and(|home| !self.cfg.is_in_loop(home, id))
    }

    fn plan(&mut self, id: LoopId, summary: &Summary) {
        let (cfg, header) = (&self.cfg, self.cfg.loops[id].header);
        let outside = cfg.predecessors[header].iter().filter(|&&from| !cfg.is_in_loop(from, id));
        let Ok((entry, _)) = outside.flat_map(|&from| self.edges(from)).filter(|it| it.1 == header).exactly_one()
        else {
            return;
        };
        let edges = || summary.blocks.iter().flat_map(|&block| self.edges(block));
        let exits: Vec<Spot> = edges().filter(|it| !cfg.is_in_loop(it.1, id)).map(|it| it.0).collect();
        // A block surely runs if it comes before each edge that goes back or out.
        let turns = edges().filter(|&((from, _), to)| to <= from || !cfg.is_in_loop(to, id)).map(|((from, _), _)| from);
        let Some(sure) = turns.reduce(|a, b| cfg.common_dominator(a, b)) else { return };

        let mut room = self.room(id, summary);
        for Promotion { address, ty, spots, sinks_stores } in self.promotions(id, summary, sure) {
            let Some((class, count)) = self.registers(ty).filter(|&(class, count)| count <= room[class]) else {
                continue;
            };
            room[class] -= count;
            let variable = self.editor.function.values.push(ty);
            self.replaced.extend(spots.into_iter().map(|spot| (spot, (variable, !sinks_stores))));
            self.on_edges.entry(entry).or_default().push((false, address, variable));
            for &exit in exits.iter().filter(|_| sinks_stores) {
                self.on_edges.entry(exit).or_default().push((true, address, variable));
            }
        }
    }

    /// Those that save a store come first.
    fn promotions(&self, id: LoopId, summary: &Summary, sure: Block) -> Vec<Promotion> {
        let is_own = |block: Block| self.cfg.innermost_loop(block) == Some(id);
        let loads = summary.accesses.iter().filter(|&&((block, _), it)| is_own(block) && !it.writes);
        let places: IndexSet<Access> =
            loads.map(|it| it.1).filter(|it| self.is_invariant(id, it.address.base)).collect();
        let promotion = |load: Access| {
            let is_member =
                |&&((block, _), it): &&(Spot, Access)| is_own(block) && Access { writes: false, ..it } == load;
            let (members, others): (Vec<&(Spot, Access)>, Vec<_>) = summary.accesses.iter().partition(is_member);
            let surely_run = || members.iter().filter(|it| self.cfg.dominates(it.0.0, sure));
            let conflicts = |own: Access| others.iter().any(|it| self.aliases.conflict(own, it.1));
            (surely_run().next().is_some() && !conflicts(load)).then(|| Promotion {
                address: load.address,
                ty: load.ty,
                spots: members.iter().map(|it| it.0).collect(),
                sinks_stores: surely_run().any(|it| it.1.writes) && !conflicts(Access { writes: true, ..load }),
            })
        };
        places.into_iter().filter_map(promotion).sorted_by_key(|it| !it.sinks_stores).collect()
    }

    fn registers(&self, ty: Type) -> Option<(RegisterClassId, usize)> {
        let layout = self.editor.description.layout(ty)?;
        Some((self.editor.description.default_class(layout.part)?, layout.parts as usize))
    }

    /// The registers that are not yet taken by what lives through the whole loop.
    fn room(&self, id: LoopId, summary: &Summary) -> SecondaryMap<RegisterClassId, usize> {
        let (description, function) = (self.editor.description, &*self.editor.function);
        let mut room = SecondaryMap::new();
        for (class, data) in &description.register_classes {
            let is_saved = |id| {
                description.convention().is_some_and(|it| it.preserved.contains(id) || it.preserved_low.contains(id))
            };
            let usable = data.members.iter().filter(|&id| !description.registers[*id].reserved && !is_saved(id));
            room[class] = usable.count().saturating_sub(TEMPORARIES);
        }
        let read = summary.blocks.iter().flat_map(|&block| function.blocks[block].uses());
        let read = read.filter(|&value| self.is_invariant(id, value) && !self.aliases.addresses.is_constant(value));
        let carried = function.blocks[self.cfg.loops[id].header].parameters.iter().copied();
        let held: FxHashSet<Value> = read.map(|value| self.aliases.addresses.of(value).base).chain(carried).collect();
        for (class, count) in held.into_iter().filter_map(|value| self.registers(function.values[value])) {
            room[class] = room[class].saturating_sub(count);
        }
        room
    }

    fn apply(self) -> bool {
        let Promoter { editor, cfg, replaced, on_edges, .. } = self;
        for &block in cfg.order.iter().filter(|_| !replaced.is_empty()) {
            for (at, inst) in editor.open(block).into_iter().enumerate() {
                match (replaced.get(&(block, at)), &inst.results[..]) {
                    (None, _) => editor.push(inst),
                    (Some(&(variable, _)), &[loaded]) => editor.define(loaded, CoreOp::Bitcast, &[variable]),
                    (Some(&(variable, stays)), _) => {
                        editor.define(variable, CoreOp::Bitcast, &[inst.operands[1]]);
                        stays.then_some(inst).into_iter().for_each(|inst| editor.push(inst));
                    }
                }
            }
        }
        for ((from, at), accesses) in on_edges {
            let block = editor.function.split_edge(from, at);
            editor.go_to(block);
            // An edge may leave one loop and enter the next.
            for (writes, address, variable) in accesses.into_iter().sorted_by_key(|&(writes, ..)| !writes) {
                let address = spell(editor, address);
                match writes {
                    true => editor.effect(CoreOp::Store, &[address, variable]),
                    false => editor.define(variable, CoreOp::Load, &[address]),
                }
            }
        }
        !replaced.is_empty()
    }
}
