//! Proves that an allocated function computes what its SSA form says. It reads only the IR, and shares no logic
//! with the allocator.
//!
//! Each operand is a claim that its place holds its value. The claim is followed backwards, through moves and
//! block parameters and along every path, to whatever last wrote the place. That must be the value's definition.

mod constraints;

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use tdgen::Description;
use tdgen::model::{Convention, CoreOp};

use crate::ir::{Block, CallPlaces, Cfg, Edge, Function, Inst, Location, Place, Terminator, Value};
use crate::{Error, Result};

/// The low `bits` of some place must be those of `value`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Claim {
    value: Value,
    bits: u32,
}

type Claims = BTreeMap<Place, SmallVec<[Claim; 1]>>;

pub fn check(description: &Description, function: &Function) -> Result<()> {
    if function.is_declaration() {
        return Ok(());
    }
    let unfit = || fault(&function.location, "the convention cannot pass the function's values");
    let boundary = CallPlaces::new(description, &function.signature).ok_or_else(unfit)?;
    let convention = description.convention().ok_or_else(unfit)?;
    check_places(description, function)?;
    let cfg = Cfg::new(function);
    let parameters = function.blocks.iter().flat_map(|(block, data)| {
        data.parameters.iter().enumerate().map(move |(at, &parameter)| (parameter, (block, at)))
    });
    let mut checker = Checker {
        description,
        function,
        convention,
        boundary,
        cfg: &cfg,
        ranks: cfg.order.iter().copied().zip(0..).collect(),
        meanings: meanings(description, function, &cfg),
        parameters: parameters.collect(),
        pending: BTreeMap::new(),
        raised: FxHashSet::default(),
    };
    for (rank, &block) in cfg.order.iter().enumerate().rev() {
        let claims = checker.pending.remove(&rank).unwrap_or_default();
        checker.follow(block, claims, true)?;
    }
    // What is left came over back edges.
    while let Some((rank, claims)) = checker.pending.pop_last() {
        checker.follow(cfg.order[rank], claims, false)?;
    }
    Ok(())
}

/// Checks each instruction's places on their own.
pub fn check_places(description: &Description, function: &Function) -> Result<()> {
    function.insts().try_for_each(|inst| constraints::check(description, function, inst))
}

fn fault(location: &Location, message: impl std::fmt::Display) -> Error {
    Error::new(location, format!("the register allocation is wrong: {message}"))
}

/// What a use of each value needs: nothing for poison, the viewed value for a view, and the first of equal constants.
fn meanings(description: &Description, function: &Function, cfg: &Cfg) -> SecondaryMap<Value, Option<Claim>> {
    let mut meanings = function.value_map();
    function.values.iter().for_each(|(value, ty)| meanings[value] = Some(Claim { value, bits: ty.size() }));
    let mut constants = FxHashMap::default();
    for inst in cfg.order.iter().flat_map(|&block| &function.blocks[block].insts) {
        let (op, &[result]) = (&description.ops[inst.op], &inst.results[..]) else { continue };
        let ty = function.values[result];
        meanings[result] = match inst.operands[..] {
            [] if op.core == Some(CoreOp::Poison) => None,
            [] if op.effects.is_pure() => *constants.entry((inst.op, &inst.immediates, ty)).or_insert(meanings[result]),
            [viewed] if op.is_view() => meanings[viewed].map(|it: Claim| Claim { bits: it.bits.min(ty.size()), ..it }),
            _ => continue,
        };
    }
    meanings
}

struct Checker<'a> {
    description: &'a Description,
    function: &'a Function,
    convention: &'a Convention,
    boundary: CallPlaces,
    cfg: &'a Cfg,
    /// In reverse postorder.
    ranks: FxHashMap<Block, usize>,
    meanings: SecondaryMap<Value, Option<Claim>>,
    parameters: FxHashMap<Value, (Block, usize)>,
    /// Claims on the ends of blocks that are yet to be followed, by the block's rank.
    pending: BTreeMap<usize, Claims>,
    /// Every claim that has reached the start of a block where paths meet.
    raised: FxHashSet<(Block, Place, Claim)>,
}

fn add(claims: &mut Claims, place: Place, claim: Claim) {
    let known = claims.entry(place).or_default();
    if !known.contains(&claim) {
        known.push(claim);
    }
}

impl Checker<'_> {
    /// Follows claims from the end of a block to its predecessors. The first visit adds the block's own.
    fn follow(&mut self, block: Block, mut claims: Claims, is_first: bool) -> Result<()> {
        let data = &self.function.blocks[block];
        if let (Terminator::Return(values), true) = (&data.terminator, is_first) {
            self.claim_all(&mut claims, values, &self.boundary.results);
        }
        for inst in data.insts.iter().rev().filter(|inst| inst.makes_code(self.description)) {
            self.step_back(inst, &mut claims)?;
            if is_first {
                self.claim_all(&mut claims, &inst.operands, &inst.places);
            }
        }
        if block != Block::ENTRY {
            self.raise(block, claims);
            return Ok(());
        }
        let location = &self.function.location;
        self.discharge(&mut claims, &data.parameters, &self.boundary.parameters, location)?;
        claims.keys().next().map_or(Ok(()), |&place| Err(self.lost(location, place, "is never written")))
    }

    /// Hands the claims on a block's start to each predecessor.
    fn raise(&mut self, block: Block, claims: Claims) {
        let predecessors = &self.cfg.predecessors[block];
        let each = claims.into_iter().flat_map(|(place, all)| all.into_iter().map(move |claim| (place, claim)));
        let is_new = |&(place, claim): &(_, _)| predecessors.len() == 1 || self.raised.insert((block, place, claim));
        let claims: Vec<_> = each.filter(is_new).collect();
        for from in predecessors {
            for edge in self.function.blocks[*from].terminator.edges().iter().filter(|edge| edge.block == block) {
                for &(place, claim) in &claims {
                    if let Some(claim) = self.before(edge, claim) {
                        add(self.pending.entry(self.ranks[from]).or_default(), place, claim);
                    }
                }
            }
        }
    }

    /// A claim on a parameter is one on its argument.
    fn before(&self, edge: &Edge, claim: Claim) -> Option<Claim> {
        let Some(&(_, at)) = self.parameters.get(&claim.value).filter(|(block, _)| *block == edge.block) else {
            return Some(claim);
        };
        let argument = self.meanings[*edge.arguments.get(at)?]?;
        Some(Claim { bits: argument.bits.min(claim.bits), ..argument })
    }

    fn claim_all(&self, claims: &mut Claims, values: &[Value], places: &[Place]) {
        for (&value, &place) in values.iter().zip(places) {
            self.meanings[value].into_iter().for_each(|claim| add(claims, place, claim));
        }
    }

    fn step_back(&self, inst: &Inst, claims: &mut Claims) -> Result<()> {
        if let (true, &[from, to]) = (self.description.is(inst.op, CoreOp::Move), &inst.places[..]) {
            let bits = inst.immediates.first().and_then(|bits| bits.int()).unwrap_or(0);
            for claim in claims.remove(&to).unwrap_or_default() {
                if i128::from(claim.bits) > bits {
                    return Err(self.lost(&inst.location, to, "gets too few bits from a move"));
                }
                add(claims, from, claim);
            }
            return Ok(());
        }
        self.discharge(claims, &inst.results, &inst.places[inst.operands.len()..], &inst.location)?;
        if inst.is_call(self.description) {
            let exposed = claims.range(..Place::Spill(0)).chain(claims.range(Place::Outgoing(0)..));
            for (&place, all) in exposed {
                if all.iter().any(|claim| claim.bits > self.kept_by_calls(place)) {
                    return Err(self.lost(&inst.location, place, "does not survive a call"));
                }
            }
        }
        Ok(())
    }

    fn kept_by_calls(&self, place: Place) -> u32 {
        match place {
            Place::Register(register) if self.convention.preserved.contains(&register) => u32::MAX,
            Place::Register(register) if self.convention.preserved_low.contains(&register) => {
                self.convention.preserved_low_bits
            }
            _ => 0,
        }
    }

    /// Settles the claims on places that are given these values.
    fn discharge(&self, claims: &mut Claims, values: &[Value], places: &[Place], location: &Location) -> Result<()> {
        for (&value, &place) in values.iter().zip(places) {
            let written = self.meanings[value].map(|meaning| meaning.value);
            if claims.remove(&place).is_some_and(|all| all.iter().any(|claim| Some(claim.value) != written)) {
                return Err(self.lost(location, place, "is given another value than the one that is read from it"));
            }
        }
        Ok(())
    }

    fn lost(&self, location: &Location, place: Place, how: &str) -> Error {
        match place {
            Place::Register(register) => {
                fault(location, format!("`{}` {how}", self.description.registers[register].name))
            }
            Place::Spill(number) => fault(location, format!("spill slot {number} {how}")),
            Place::Incoming(at) | Place::Outgoing(at) => fault(location, format!("the stack argument at {at} {how}")),
            Place::Nowhere => fault(location, "an operand has no place"),
        }
    }
}
