//! Turns the chosen ways back into a function.
//!
//! A floating value goes to the block that is in the fewest loops, and of those the closest to its users.
//! Within a block, values keep the order that the function gave them.

use smallvec::SmallVec;
use tdgen::graph::{Id, Site};
use tdgen::model::{Type, few};

use super::extract::Extraction;
use super::sites::Sites;
use super::ways::Kind;
use crate::ir::{Block, BlockData, Function, Inst, Location, Value};

#[derive(Clone, Copy)]
struct Spot {
    /// The first site at which its operands exist.
    ready: Site,
    block: Option<Block>,
}

struct Emitter<'a, 'd> {
    extraction: &'a Extraction<'a, 'd>,
    function: Function,
    on_inst: &'a mut dyn FnMut(Block, Id),
    /// The values of each class that is emitted: its own, or each result of a group.
    emitted: Vec<Option<SmallVec<[Value; 1]>>>,
}

impl Extraction<'_, '_> {
    /// `None` if some choice reads a value that does not exist where it is needed.
    /// `on_inst` is told the class of each instruction as it is appended to its block.
    pub fn place(&self, mut on_inst: impl FnMut(Block, Id)) -> Option<Function> {
        self.is_timely().then_some(())?;
        let skeleton = self.ways.skeleton;
        let order = self.postorder();
        let spots = self.spots(&order);
        let mut turns: Vec<(Site, Id)> = Vec::with_capacity(order.len());
        for &class in &order {
            let Spot { ready, block } = spots[usize::from(class)];
            let (start, end) = (skeleton.sites.start(block?), skeleton.sites.end(block?));
            // A constant, or something that a rule made, waits until its first user asks for it.
            let origin = skeleton.origin(self.ways.graph, class).filter(|_| !self.chosen(class).operands.is_empty());
            let turn = origin.filter(|origin| (start.max(ready)..end).contains(origin)).unwrap_or(end);
            turns.push((self.chosen(class).site.unwrap_or(turn), class));
        }
        let is_branch = |class: Id| self.chosen(class).site.is_some_and(|site| skeleton.inst_at(site).is_none());
        turns.sort_by_key(|&(site, class)| (site, is_branch(class)));

        let with_room =
            |block: &BlockData| BlockData { insts: Vec::with_capacity(block.insts.len()), ..block.without_insts() };
        let blocks = skeleton.function.blocks.values().map(with_room).collect();
        let function = Function { blocks, ..skeleton.function.without_blocks() };
        let emitted = vec![None; self.choices.len()];
        let mut emitter = Emitter { extraction: self, function, on_inst: &mut on_inst, emitted };
        for (site, class) in turns {
            emitter.emit(class, skeleton.sites.block(site), skeleton.location(site));
        }
        for (block, classes) in &self.ways.terminators {
            for (value, &class) in emitter.function.blocks[*block].terminator.uses_mut().zip(classes) {
                *value = *emitter.emitted[usize::from(class)].as_ref()?.first()?;
            }
        }
        Some(emitter.function)
    }

    /// The needed classes, each after those that it reads.
    fn postorder(&self) -> Vec<Id> {
        let mut seen = vec![false; self.choices.len()];
        let mut order = Vec::new();
        let mut pending = Vec::new();
        for (_, demanded) in self.ways.demands() {
            pending.push((demanded, false));
            while let Some((class, operands_done)) = pending.pop() {
                if operands_done {
                    order.push(class);
                } else if !std::mem::replace(&mut seen[usize::from(class)], true) {
                    pending.push((class, true));
                    pending.extend(self.chosen(class).classes().rev().map(|operand| (operand, false)));
                }
            }
        }
        order
    }

    fn spots(&self, order: &[Id]) -> Vec<Spot> {
        let sites = &self.ways.skeleton.sites;
        let mut spots = vec![Spot { ready: Sites::ENTRY, block: None }; self.choices.len()];
        for &class in order {
            let way = self.chosen(class);
            let operands = way.classes().map(|operand| spots[usize::from(operand)].ready);
            spots[usize::from(class)].ready = operands.chain(way.site).fold(Sites::ENTRY, Site::max);
        }
        let use_in = |spot: &mut Spot, block: Block| {
            spot.block = Some(spot.block.map_or(block, |other| sites.cfg.common_dominator(other, block)));
        };
        for (site, class) in self.ways.demands() {
            use_in(&mut spots[usize::from(class)], sites.block(site));
        }
        for &class in order.iter().rev() {
            let (way, Spot { ready, block }) = (self.chosen(class), spots[usize::from(class)]);
            let earliest = sites.block(ready);
            let latest = block.filter(|_| way.site.is_none()).unwrap_or(earliest);
            let reads_mask = way.classes().any(|operand| self.is_stranded_mask(operand, &spots, latest));
            let block = self.least_nested(earliest, if reads_mask { earliest } else { latest });
            spots[usize::from(class)].block = Some(block);
            way.classes().for_each(|operand| use_in(&mut spots[usize::from(operand)], block));
        }
        spots
    }

    /// A mask that leaves a loop has to be merged in each round, which costs more than what reads it.
    fn is_stranded_mask(&self, class: Id, spots: &[Spot], reader: Block) -> bool {
        let sites = &self.ways.skeleton.sites;
        let around = || sites.cfg.innermost_loop(sites.block(spots[usize::from(class)].ready));
        self.ways.graph.description().execution_mask().is_some()
            && self.ways.type_of(class) == Some(Type::I1)
            && around().is_some_and(|around| !sites.cfg.is_in_loop(reader, around))
    }

    /// Climbs out of one loop at a time, so the length of the dominator chain does not matter.
    fn least_nested(&self, earliest: Block, latest: Block) -> Block {
        let cfg = &self.ways.skeleton.sites.cfg;
        let (mut best, mut block) = (latest, latest);
        while let Some(around) = cfg.innermost_loop(block) {
            block = cfg.immediate_dominator(cfg.loops[around].header);
            if !cfg.dominates(earliest, block) {
                break;
            }
            if cfg.loop_depth(block) < cfg.loop_depth(best) {
                best = block;
            }
        }
        best
    }
}

impl Emitter<'_, '_> {
    /// Emits `class` after whatever it reads that is not there yet.
    fn emit(&mut self, class: Id, block: Block, location: &Location) {
        let mut pending = SmallVec::<[Id; 8]>::from_slice(&[class]);
        while let Some(&class) = pending.last() {
            let is_missing = |class: &Id| self.emitted[usize::from(*class)].is_none();
            match self.extraction.chosen(class).classes().find(is_missing) {
                Some(operand) => pending.push(operand),
                None => {
                    if is_missing(&class) {
                        self.emitted[usize::from(class)] = Some(self.emit_one(class, block, location));
                    }
                    pending.pop();
                }
            }
        }
    }

    fn emit_one(&mut self, class: Id, block: Block, location: &Location) -> SmallVec<[Value; 1]> {
        let (ways, way) = (&self.extraction.ways, self.extraction.chosen(class));
        let values = |class: Id| self.emitted[usize::from(class)].as_deref().unwrap_or_default();
        let operands: SmallVec<[Value; 4]> = few(way.classes().filter_map(|operand| values(operand).first().copied()));
        let (instruction, result) = match &way.kind {
            Kind::Given(value) => return [*value].into(),
            Kind::Same => return SmallVec::from_slice(&operands),
            Kind::Output(at) => return way.classes().filter_map(|group| values(group).get(*at).copied()).collect(),
            Kind::Compute(instruction, result) => (instruction, *result),
        };
        let origin = way.site.or_else(|| ways.skeleton.origin(ways.graph, class));
        let location = origin.map_or(location, |site| ways.skeleton.location(site));
        let types: &[Type] = &instruction.results;
        let mut inst: Inst =
            self.function.make_inst(instruction.op, &operands, &instruction.immediates, types, location);
        let values = few(inst.results.iter().skip(result).copied());
        if let Some(site) = way.site.filter(|_| types.is_empty()) {
            inst.results.extend_from_slice(ways.skeleton.opaque_results(ways.graph.description(), site));
        }
        self.function.blocks[block].insts.push(inst);
        (self.on_inst)(block, class);
        values
    }
}
