//! On a target that runs waves, says what may be held once for the wave, and so what its scalar unit may compute.
//!
//! Needs a structured function. On any other target nothing is shared, and each parameter is in its type's class.

use cranelift_entity::{EntitySet, SecondaryMap};
use tdgen::Description;
use tdgen::graph::{Graph, Head, Id, Node, Site};
use tdgen::model::{AddressSpace, CoreOp, RegisterClassId};
use tdgen::selection::Instruction;

use crate::Result;
use crate::egraph::Skeleton;
use crate::ir::{Block, Function, Inst, Value, argument_class};
use crate::stages::structure::Uniformity;

pub(super) type Homes = SecondaryMap<Value, Option<RegisterClassId>>;

pub(super) struct Units {
    uniformity: Option<Uniformity>,
    /// The register class of each block parameter.
    pub homes: Homes,
}

impl Units {
    pub fn new(description: &Description, function: &Function) -> Result<Units> {
        let parameters = || function.blocks.values().skip(1).flat_map(|block| block.parameters.iter().copied());
        // A float that a loop carries is computed lane by lane, so it would be moved twice in each round.
        let by_lane = parameters().filter(|&value| function.values[value].is_float());
        let uniformity = description.execution_mask().map(|_| Uniformity::assuming(description, function, by_lane));
        let uniformity = uniformity.transpose()?;
        let fed = uniformity.as_ref().map(|_| fed_values(description, function)).unwrap_or_default();
        let mut homes = Homes::new();
        for (block, data) in &function.blocks {
            for &value in &data.parameters {
                let ty = function.values[value];
                homes[value] = match uniformity.as_ref().filter(|_| fed.contains(value)) {
                    Some(it) if block == Block::ENTRY || it.is_uniform(value) => argument_class(description, ty),
                    Some(_) => description.classes_of(ty).find(|&class| description.varies_by_lane(class)),
                    None => description.default_class(ty),
                };
            }
        }
        Ok(Units { uniformity, homes })
    }

    /// For each class of the graph, whether all active lanes agree on it.
    pub fn uniform_classes(&self, graph: &Graph, skeleton: &Skeleton) -> Vec<bool> {
        let mut uniform = vec![false; graph.size()];
        let Some(uniformity) = &self.uniformity else { return uniform };
        let known = skeleton.values.iter().filter(|&(value, _)| uniformity.is_uniform(value));
        known.filter_map(|(_, it)| *it).for_each(|(class, _)| uniform[usize::from(graph.find(class))] = true);
        let mut pending: Vec<Id> = graph.classes().collect();
        while let Some(class) = pending.pop() {
            let follows = |node: &Node| match node.head {
                Head::Op(op) if node.site.is_none() => graph.description().ops[op]
                    .uniform
                    .unwrap_or_else(|| node.operands.iter().all(|&it| uniform[usize::from(graph.find(it))])),
                _ => false,
            };
            if !uniform[usize::from(class)] && graph.nodes(class).iter().any(follows) {
                uniform[usize::from(class)] = true;
                pending.extend(graph.users(class));
            }
        }
        uniform
    }
}

/// The values that can be something other than poison. No argument tells the class of any other parameter.
fn fed_values(description: &Description, function: &Function) -> EntitySet<Value> {
    let mut receivers = SecondaryMap::<Value, Vec<Value>>::new();
    for edge in function.blocks.values().flat_map(|block| block.terminator.edges()) {
        let passed = edge.arguments.iter().zip(&function.blocks[edge.block].parameters);
        passed.for_each(|(&argument, &parameter)| receivers[argument].push(parameter));
    }
    let computed = function.insts().filter(|inst| !description.is(inst.op, CoreOp::Poison));
    let computed = computed.flat_map(|inst| &inst.results);
    let mut pending: Vec<Value> = computed.chain(&function.blocks[Block::ENTRY].parameters).copied().collect();
    let mut fed = EntitySet::new();
    while let Some(value) = pending.pop() {
        if fed.insert(value) {
            pending.extend(&receivers[value]);
        }
    }
    fed
}

/// A load for the whole wave goes through a cache of its own, which does not see what lanes have stored.
pub(super) struct Untouched {
    /// For each block, the first site in it that a store to global memory may have come before.
    stale_from: SecondaryMap<Block, Option<Site>>,
}

impl Untouched {
    pub fn new(description: &Description, skeleton: &Skeleton) -> Untouched {
        let (function, sites) = (skeleton.function, &skeleton.sites);
        let mut stale_from = SecondaryMap::new();
        let mut pending = Vec::new();
        for &block in sites.cfg.order.iter().filter(|_| description.execution_mask().is_some()) {
            let data = &function.blocks[block];
            if let Some(at) = data.insts.iter().position(|inst| may_change_global(description, function, inst)) {
                stale_from[block] = Some(Site(sites.start(block).0 + 1 + at as u32));
                pending.extend(data.terminator.edges().iter().map(|edge| edge.block));
            }
        }
        while let Some(block) = pending.pop() {
            let start = Some(sites.start(block));
            if std::mem::replace(&mut stale_from[block], start) != start {
                pending.extend(function.blocks[block].terminator.edges().iter().map(|edge| edge.block));
            }
        }
        Untouched { stale_from }
    }

    pub fn allows(&self, description: &Description, skeleton: &Skeleton, instruction: &Instruction) -> bool {
        let op = &description.ops[instruction.op];
        let class = op.signature.results.first().and_then(|port| port.class);
        let is_fresh = |&site: &Site| {
            let address = skeleton.inst_at(site).and_then(|inst| inst.operands.first());
            address.is_some_and(|&it| skeleton.function.values[it] == AddressSpace::Constant.pointer())
                || self.stale_from[skeleton.sites.block(site)].is_none_or(|stale| site < stale)
        };
        !(op.effects.reads && class.is_some_and(|it| description.is_shared(it)))
            || instruction.sites.iter().all(is_fresh)
    }
}

/// What another workgroup stores can only be seen after an atomic access or a fence, which count too.
fn may_change_global(description: &Description, function: &Function, inst: &Inst) -> bool {
    let op = &description.ops[inst.op];
    let space = inst.operands.first().and_then(|&address| AddressSpace::of(function.values[address]));
    let is_nearby =
        op.core == Some(CoreOp::Store) && matches!(space, Some(AddressSpace::Workgroup | AddressSpace::Private));
    op.effects.writes
        && !is_nearby
        && !matches!(op.core, Some(CoreOp::Barrier | CoreOp::SoleWaveBarrier | CoreOp::Reserve))
}
