//! Finds the instructions that sort lanes on their way between memory and several registers.
//!
//! `legalize` cuts such an access into a tree of shuffles whose shape depends on how the program was spelled. So no
//! pattern is matched here: each lane is followed through the shuffles, and compared with where a meaning sends it.

use std::cmp::Reverse;
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use smallvec::SmallVec;
use tdgen::graph::{Graph, Id, Node, Site};
use tdgen::model::{CoreOp, Type};
use tdgen::selection::Instruction;

use super::structures::{Structure, Structures};

/// How many shuffles a lane is followed through.
const MAX_SHUFFLES: usize = 12;

/// How many users of an address are tried as the advanced pointer.
const MAX_USERS: usize = 32;

/// An instruction, and the class of each of its results and effects. A result that nothing reads has none.
pub(super) struct Found {
    pub instruction: Instruction,
    pub outputs: SmallVec<[Option<Id>; 4]>,
}

/// A load or store of the program.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Access {
    address: Id,
    base: Id,
    offset: i128,
    bytes: i128,
    site: Site,
}

/// What one run of memory is sorted into.
#[derive(Default)]
struct Members {
    classes: SmallVec<[(usize, Id); 4]>,
    loads: Vec<Access>,
}

pub(super) struct Strided<'a, 'd> {
    graph: &'a Graph<'d>,
    /// The most registers first, and of those the ones that move the pointer.
    structures: Vec<Arc<Structure>>,
}

impl<'a, 'd> Strided<'a, 'd> {
    /// Knows the instructions for the types that some of `classes` shuffle.
    pub fn new(graph: &'a Graph<'d>, known: &Structures, classes: &[Id]) -> Self {
        let mut strided = Strided { graph, structures: Vec::new() };
        let shuffled = classes.iter().filter_map(|&class| strided.node(class, CoreOp::Shuffle)?.ty);
        let lanes = shuffled.map(Type::lane).dedup().unique();
        strided.structures = lanes.flat_map(|lane| known.of(graph.description(), lane)).collect();
        strided.structures.sort_by_key(|it| Reverse(it.preference()));
        strided
    }

    /// The loads that would give some of `classes`, the best first.
    pub fn loads(&self, classes: &[Id]) -> Vec<Found> {
        let mut runs = IndexMap::<(usize, Id, i128), Members>::new();
        for &class in classes.iter().take_while(|_| !self.structures.is_empty()) {
            let Some(ty) = self.node(class, CoreOp::Shuffle).and_then(|node| node.ty) else { continue };
            let lanes = (0..ty.lanes as usize).map(|lane| self.loaded(class, lane, ty));
            let Some(lanes) = lanes.collect::<Option<Vec<(Access, i128)>>>() else { continue };
            let fitting = self.structures.iter().enumerate().filter(|(_, it)| !it.is_store && it.register == ty);
            for (at, structure) in fitting {
                for (member, positions) in structure.positions.chunks(lanes.len()).enumerate() {
                    let start = |(&(load, offset), &position): (&(Access, i128), &usize)| {
                        (load.base, offset - structure.bytes(position))
                    };
                    if let Ok((base, start)) = lanes.iter().zip(positions).map(start).all_equal_value() {
                        let run = runs.entry((at, base, start)).or_default();
                        run.classes.push((member, class));
                        run.loads.extend(lanes.iter().map(|&(load, _)| load).dedup());
                    }
                }
            }
        }
        runs.sort_by_key(|&(at, _, start), _| Reverse((self.structures[at].preference(), start)));
        runs.iter().filter_map(|(&(at, _, start), run)| self.load(&self.structures[at], start, run)).collect()
    }

    fn load(&self, structure: &Structure, start: i128, run: &Members) -> Option<Found> {
        // The instruction may touch no byte that the program does not.
        let loads = run.loads.iter().sorted_by_key(|load| load.offset);
        let end = loads.fold(start, |end, it| if it.offset <= end { end.max(it.offset + it.bytes) } else { end });
        (end >= start + structure.bytes(structure.positions.len())).then_some(())?;
        let first = run.loads.iter().find(|load| load.offset == start)?;
        let member = |at: usize| run.classes.iter().find(|&&(member, _)| member == at).map(|&(_, class)| class);
        let mut found = self.found(structure, &[], first, &run.loads)?;
        found.outputs.insert_many(0, (0..structure.registers()).map(member));
        Some(found)
    }

    /// The stores that would stand for `leader` and for those of `nearby` that follow it in memory, the best first.
    pub fn stores(&self, leader: Id, nearby: &[Id]) -> Vec<Found> {
        let stored = |class: Id| {
            let node = self.node(class, CoreOp::Store).filter(|_| !self.structures.is_empty())?;
            let ty = self.node(node.operands[1], CoreOp::Shuffle).and_then(|shuffle| shuffle.ty);
            let ty = ty.or(self.graph.facts(node.operands[1]).ty.filter(|_| class != leader))?;
            Some((class, self.access(node, ty)?, node.operands[1], ty))
        };
        let Some(first) = stored(leader) else { return Vec::new() };
        let others: Vec<_> = nearby.iter().filter_map(|&class| stored(class)).collect();
        let run = std::iter::successors(Some(first), |&(_, last, _, ty)| {
            let follows = |it: Access| it.base == last.base && it.offset == last.offset + last.bytes;
            others.iter().copied().find(|&(_, access, _, other)| follows(access) && other.lane() == ty.lane())
        });
        let run: Vec<(Id, Access, Id, Type)> = run.collect();
        let lanes = run.iter().flat_map(|&(_, _, value, ty)| (0..ty.lanes as usize).map(move |lane| (value, lane)));
        let lanes: Vec<(Id, usize)> = lanes.collect();
        let store = |structure: &Structure| {
            let end = first.1.offset + structure.bytes(structure.positions.len());
            let covered = &run[..=run.iter().position(|(_, it, ..)| it.offset + it.bytes == end)?];
            let members = structure.positions.chunks(structure.register.lanes as usize);
            let operands = members.map(|positions| self.register(structure.register, positions, &lanes));
            let accesses: Vec<Access> = covered.iter().map(|&(_, access, ..)| access).collect();
            let mut found = self.found(structure, &operands.collect::<Option<Vec<Id>>>()?, &first.1, &accesses)?;
            found.outputs.extend(covered.iter().map(|&(class, ..)| Some(class)));
            Some(found)
        };
        let fitting = self.structures.iter().filter(|it| it.is_store && it.register.lane() == first.3.lane());
        fitting.filter_map(|structure| store(structure)).collect()
    }

    /// A class of type `ty` whose lanes, in order, end up at these positions among `stored`.
    fn register(&self, ty: Type, positions: &[usize], stored: &[(Id, usize)]) -> Option<Id> {
        let passes = |class: Id, lane: usize| self.path(stored[positions[lane]]).contains(&(class, lane));
        let classes = self.path(stored[positions[0]]).map(|(class, _)| class);
        classes
            .filter(|&class| self.graph.facts(class).ty == Some(ty))
            .find(|&class| (0..positions.len()).all(|lane| passes(class, lane)))
    }

    /// The instruction. Its one output so far is the advanced pointer, if it has that.
    fn found(&self, structure: &Structure, registers: &[Id], first: &Access, covered: &[Access]) -> Option<Found> {
        let advanced = |step: i128| {
            let users = [first.address, first.base].into_iter().flat_map(|it| self.graph.users(it).take(MAX_USERS));
            users.into_iter().find(|&user| self.graph.base_and_offset(user) == (first.base, first.offset + step))
        };
        let instruction = Instruction {
            op: structure.op,
            operands: registers.iter().copied().chain([first.address]).collect(),
            immediates: SmallVec::new(),
            results: structure.results.clone(),
            sites: covered.iter().map(|access| access.site).unique().collect(),
        };
        let outputs = structure.step.into_iter().map(|step| advanced(step).map(Some)).collect::<Option<_>>()?;
        Some(Found { instruction, outputs })
    }

    /// The load that a lane comes from, and the lane's offset from that load's base.
    fn loaded(&self, class: Id, lane: usize, ty: Type) -> Option<(Access, i128)> {
        let (node, lane) =
            self.path((class, lane)).find_map(|(class, lane)| Some((self.node(class, CoreOp::Load)?, lane)))?;
        let access = self.access(node, node.ty?)?;
        Some((access, access.offset + lane as i128 * i128::from(ty.lane().bytes())))
    }

    /// A lane, and each that shuffles took it from.
    fn path(&self, (class, lane): (Id, usize)) -> impl Iterator<Item = (Id, usize)> {
        let earlier = |&(class, lane): &(Id, usize)| {
            // A class may also hold a shuffle of itself.
            let is_older = |&operand: &Id| self.graph.facts(operand).age < self.graph.facts(class).age;
            let node = self.nodes(class, CoreOp::Shuffle).find(|node| node.operands.iter().all(is_older))?;
            let pick = usize::try_from(self.graph.immediates(node).first()?.lane(lane)?).ok()?;
            let lanes = self.graph.facts(node.operands[0]).ty?.lanes as usize;
            Some((self.graph.find(node.operands[pick / lanes]), pick % lanes))
        };
        std::iter::successors(Some((self.graph.find(class), lane)), earlier).take(MAX_SHUFFLES)
    }

    fn access(&self, node: &Node, ty: Type) -> Option<Access> {
        let address = self.graph.find(node.operands[0]);
        let (base, offset) = self.graph.base_and_offset(address);
        Some(Access { address, base, offset, bytes: ty.bytes().into(), site: node.site? })
    }

    fn node(&self, class: Id, op: CoreOp) -> Option<&'a Node> {
        self.nodes(class, op).next()
    }

    fn nodes(&self, class: Id, op: CoreOp) -> impl Iterator<Item = &'a Node> {
        self.graph.nodes(class).iter().filter(move |node| node.is(self.graph.description(), op))
    }
}
