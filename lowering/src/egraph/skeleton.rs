//! Puts a function's values into a graph, and keeps what the graph cannot hold: the order of effects, and the CFG.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdgen::Description;
use tdgen::graph::{Graph, Id, RuleSet, Site};
use tdgen::model::{CoreOp, Type, few};

use super::sites::Sites;
use crate::ir::{Function, Inst, Location, Value};

pub struct Skeleton<'f> {
    pub function: &'f Function,
    pub sites: Sites,
    /// The instructions that must run, in order.
    pub roots: Vec<(Site, Id)>,
    /// Each value's class, and where the function defines it.
    pub values: SecondaryMap<Value, Option<(Id, Site)>>,
    /// For each id that the function itself made, the site that made it.
    origins: Vec<Site>,
}

/// The loads that a block can answer without looking at memory again, by address and type.
type KnownMemory = FxHashMap<(Id, Type), Id>;

impl<'f> Skeleton<'f> {
    /// If it `refines`, a value that a `refine` rule matches is replaced before its users see it.
    pub fn new<'d>(rules: &RuleSet<'d>, function: &'f Function, refines: bool) -> (Skeleton<'f>, Graph<'d>) {
        let (description, mut graph) = (rules.description(), Graph::new(rules, 2 * function.values.len()));
        let sites = Sites::new(description, function);
        let order = sites.cfg.order.clone();
        let mut skeleton =
            Skeleton { function, sites, roots: Vec::new(), values: function.value_map(), origins: Vec::new() };
        for block in order {
            let start = skeleton.sites.start(block);
            skeleton.add_opaque(&mut graph, &function.blocks[block].parameters, start);
            let mut memory = KnownMemory::default();
            for (inst, site) in function.blocks[block].insts.iter().zip(start.0 + 1..) {
                skeleton.add_inst(&mut graph, inst, Site(site), &mut memory, refines);
                skeleton.origins.resize(graph.size(), Site(site));
            }
        }
        (skeleton, graph)
    }

    fn add_opaque(&mut self, graph: &mut Graph, values: &[Value], site: Site) {
        for &value in values {
            self.values[value] =
                Some((graph.add_opaque(value.as_u32(), self.function.values[value], Some(site)), site));
        }
        self.origins.resize(graph.size(), site);
    }

    fn add_inst(&mut self, graph: &mut Graph, inst: &Inst, site: Site, memory: &mut KnownMemory, refines: bool) {
        let op = &graph.description().ops[inst.op];
        let operands: SmallVec<[Id; 3]> = few(inst.operands.iter().map(|&value| graph.find(self.class(value))));
        let result = Skeleton::sole_result(graph.description(), inst);
        let ty = result.map(|value| self.function.values[value]);
        let pinned = Some(site).filter(|_| !op.effects.is_pure() || result.is_none());
        let mut add = || graph.add(inst.op, &operands, &inst.immediates, ty, pinned);
        let mut class = match (op.core, ty) {
            (Some(CoreOp::Load), Some(ty)) => *memory.entry((operands[0], ty)).or_insert_with(add),
            _ => add(),
        };
        if op.effects.is_observable() {
            memory.clear();
        }
        if op.core == Some(CoreOp::Store) {
            memory.insert((operands[0], self.function.values[inst.operands[1]]), operands[1]);
        }
        if op.effects.is_observable() || result.is_none() {
            self.roots.push((site, class));
        } else if refines && let Some(refined) = graph.refined(class) {
            class = refined;
        }
        match result {
            Some(value) => self.values[value] = Some((class, site)),
            None => self.add_opaque(graph, &inst.results, site),
        }
    }

    /// The result that is the instruction's own class. Any others are opaque.
    fn sole_result(description: &Description, inst: &Inst) -> Option<Value> {
        match inst.results[..] {
            [value] if !description.ops[inst.op].signature.variadic => Some(value),
            _ => None,
        }
    }

    /// Needs a value that is defined in a reachable block, as every used one is.
    pub fn class(&self, value: Value) -> Id {
        self.values[value].map_or(Id::from(0), |(class, _)| class)
    }

    pub fn inst_at(&self, site: Site) -> Option<&'f Inst> {
        let block = self.sites.block(site);
        let at = (site.0 - self.sites.start(block).0).checked_sub(1)?;
        self.function.blocks[block].insts.get(at as usize)
    }

    /// The results at `site` that the graph knows only as opaque values.
    pub fn opaque_results(&self, description: &Description, site: Site) -> &'f [Value] {
        self.inst_at(site)
            .filter(|inst| Skeleton::sole_result(description, inst).is_none())
            .map_or(&[], |it| &it.results)
    }

    /// Where the function first computed the class, unless a rule made it.
    pub fn origin(&self, graph: &Graph, class: Id) -> Option<Site> {
        (usize::from(class) < graph.size()).then(|| self.origins.get(usize::from(graph.facts(class).age)).copied())?
    }

    /// The site that made this very id, unless saturation did.
    pub fn maker(&self, id: Id) -> Option<Site> {
        self.origins.get(usize::from(id)).copied()
    }

    pub fn location(&self, site: Site) -> &'f Location {
        self.inst_at(site).map_or(&self.function.blocks[self.sites.block(site)].location, |inst| &inst.location)
    }
}
