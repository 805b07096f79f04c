//! Finds the ops of `core` that a target cannot compute at some type, before a program does.
//!
//! Each op is put through `legalize` alone, at each type that registers hold and at one of each sort that they do not.
//! An op is legal only where selection succeeds on it, so what passes here can also be selected.
//! With other features, only those uses are asked again whose way the change can touch.

use std::sync::OnceLock;

use itertools::{Itertools, iproduct};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use tdgen::Description;
use tdgen::model::{AddressSpace, CoreOp, Datum, FeatureSet, Op, OpId, RuleKind, Scalar, Statics, Term, Type};
use tdgen::selection::Use;

use super::feature_sets::{FeatureSets, with_features};
use super::legalizer::Tables;
use crate::ir::{Block, BlockData, Editor, Function, Location, Signature, Terminator, Visibility};

/// Widths that fill a register, that need a wider one, and that need several.
const WIDTHS: [u8; 8] = [1, 8, 13, 16, 32, 64, 100, 128];
const FLOATS: [Scalar; 4] = [Scalar::F16, Scalar::BF16, Scalar::F32, Scalar::F64];
/// No register has this many lanes, so some are left over.
const ODD_LANES: u32 = 5;

/// How many rows may fail for one use. A search that leads nowhere would otherwise take seconds.
const MAX_FAILURES: u32 = 500;

pub struct Gap {
    pub used: Use,
    /// As close to the target's own as they can be.
    pub features: FeatureSet,
}

/// Needs a target. Gives the first use of each op that cannot be made legal, and how many uses there are in all.
pub fn gaps(description: &Description) -> (Vec<Gap>, usize) {
    let FeatureSets { weakest, others } = FeatureSets::of(description);
    let base = Trial::new(&weakest, description);
    let all_types = others.iter().flat_map(|(other, _)| types(other));
    let all_types = base.types.iter().copied().chain(all_types).unique().collect_vec();
    let ops = description.ops.iter().filter(|&(id, op)| reaches_legalize(description, id, op)).collect_vec();
    let uses: Vec<_> = ops.par_iter().map(|&(id, _)| uses(description, id, &all_types)).collect();
    let (ways, mut found): (Vec<Ways>, Vec<_>) = uses.par_iter().map(|uses| base.ways(uses)).unzip();
    let again = |(other, is_asked_for): &(Description, bool)| {
        Trial::new(other, description).gaps_beyond(&base, &uses, &ways, *is_asked_for)
    };
    for more in others.par_iter().map(again).collect::<Vec<_>>() {
        found.iter_mut().zip(more).for_each(|(first, other)| *first = first.take().or(other));
    }
    let found = found.into_par_iter().flatten().map(|gap| gap.closest_to(description));
    (found.collect(), uses.iter().map(Vec::len).sum())
}

/// For each use that is known to be covered, the types of the values on its way.
type Ways = Vec<Option<Vec<Type>>>;

/// The target with one set of features.
struct Trial<'d> {
    quick: Tables<'d>,
    exact: OnceLock<Tables<'d>>,
    types: Vec<Type>,
    /// The widths at which other features than the target's own have taken all atomics away.
    not_atomic: Vec<u32>,
}

impl<'d> Trial<'d> {
    fn new(description: &'d Description, own: &Description) -> Self {
        let mut quick = tables(description);
        quick.reached = Some(Default::default());
        let exchanges = uses(description, description.core(CoreOp::CompareExchange), &[Type::I32, Type::I64]);
        let is_lost = |used: &&Use| description.enabled != own.enabled && legalized(&quick, used).is_none();
        let not_atomic = exchanges.iter().filter(is_lost).filter_map(|used| Some(used.result?.bits())).collect();
        Trial { quick, exact: OnceLock::new(), types: types(description), not_atomic }
    }

    fn has(&self, used: &Use) -> bool {
        let is_tried = |ty: Type| self.types.contains(&ty);
        let is_listed = |ty: Type| is_tried(ty) || !ty.is_float() && self.quick.description().layout(ty).is_some();
        let is_atomic = self.quick.description().ops[used.op].core.is_some_and(CoreOp::is_atomic);
        let is_lost = is_atomic && types_of(used).skip(1).any(|ty| self.not_atomic.contains(&ty.bits()));
        types_of(used).all(is_listed) && types_of(used).any(is_tried) && !is_lost
    }

    fn way(&self, used: &Use) -> Result<Vec<Type>, Box<Gap>> {
        let description = self.quick.description();
        // The quick way forgets which results are constants, which some ops need to know.
        let way =
            legalized(&self.quick, used).or_else(|| legalized(self.exact.get_or_init(|| tables(description)), used));
        way.ok_or_else(|| Box::new(Gap { used: used.clone(), features: description.enabled }))
    }

    /// Stops at the first gap.
    fn ways(&self, uses: &[Use]) -> (Ways, Option<Gap>) {
        let mut gap = None;
        let way =
            |used| (gap.is_none() && self.has(used)).then(|| self.way(used).map_err(|it| gap = Some(*it)).ok())?;
        (uses.iter().map(way).collect(), gap)
    }

    /// The first gap of each op, among the uses whose `ways` in `base` may not be open here. With `asks_all`, among all.
    fn gaps_beyond(&self, base: &Trial, uses: &[Vec<Use>], ways: &[Ways], asks_all: bool) -> Vec<Option<Gap>> {
        let (here, there) = (self.quick.description(), base.quick.description());
        let moved = self.types.iter().chain(&base.types).copied().filter(|&ty| here.layout(ty) != there.layout(ty));
        let moved: FxHashSet<Type> = moved.collect();
        let lost: FxHashSet<Type> = there.register_types().filter(|&ty| !here.holds(ty)).collect();
        let is_in_doubt = |(used, way): &(&Use, &Option<Vec<Type>>)| {
            let is_lost = way.as_ref().is_none_or(|way| way.iter().any(|ty| lost.contains(ty)));
            (asks_all || is_lost || types_of(used).any(|ty| moved.contains(&ty))) && self.has(used)
        };
        let first_gap = |(uses, ways): (&Vec<Use>, &Ways)| {
            uses.iter().zip(ways).filter(is_in_doubt).find_map(|(used, _)| self.way(used).err().map(|gap| *gap))
        };
        uses.par_iter().zip(ways).map(first_gap).collect()
    }
}

impl Gap {
    /// Takes back each change of a feature that is not to blame.
    fn closest_to(mut self, own: &Description) -> Gap {
        for bit in (0..own.features.len()).map(|at| 1 << at) {
            if (self.features.0 ^ own.enabled.0) & bit != 0 {
                let closer = with_features(own, self.features.0 ^ bit);
                if legalized(&tables(&closer), &self.used).is_none() {
                    self.features = closer.enabled;
                }
            }
        }
        self
    }
}

fn tables(description: &Description) -> Tables<'_> {
    let mut tables = Tables::new(description);
    tables.max_failures = MAX_FAILURES;
    tables
}

fn types_of(used: &Use) -> impl Iterator<Item = Type> {
    used.operands.iter().map(|it| it.0).chain(used.result)
}

/// A target need not compute in floats that are wider than any in its registers.
fn types(description: &Description) -> Vec<Type> {
    let widest = description.register_types().filter(|ty| ty.is_float()).map(Type::bits).max();
    let floats = FLOATS.into_iter().filter(|&it| Some(Type::scalar(it).bits()) <= widest);
    let elements = WIDTHS.map(Scalar::Int).into_iter().chain(floats);
    let others = iproduct!(elements, [1, ODD_LANES]).map(|(element, lanes)| Type { element, lanes });
    let is_number = |ty: &Type| (ty.is_int() || ty.is_float()) && description.layout(*ty).is_some();
    description.register_types().chain(others).filter(is_number).unique().collect()
}

/// Each once.
pub(super) fn types_from(function: &Function, first_value: usize) -> Vec<Type> {
    let mut types = Vec::new();
    for &ty in function.values.values().skip(first_value) {
        types.extend((!types.contains(&ty)).then_some(ty));
    }
    types
}

/// Whether it computes on numbers, and `simplify` may leave it in a program.
fn reaches_legalize(description: &Description, id: OpId, op: &Op) -> bool {
    use CoreOp::*;
    let is_always_refined = description.rules.iter().any(|rule| {
        let is_bare = |it: &Term| matches!(it, Term::Value { .. });
        rule.kind == RuleKind::Refine
            && !description.is_machine(rule.dialect)
            && rule.rewrite.guards.is_empty()
            && rule
                .rewrite
                .pattern
                .application()
                .is_some_and(|it| it.op == id && it.operands.iter().all(is_bare) && it.operands.iter().all_unique())
    });
    let computes = match op.core {
        // Only the tables use these, on what they have made sure of.
        Some(LowHalf | HighHalf | JoinHalves) => false,
        Some(Const | Bitcast | Splat | Extract | Insert | ExtractAt | InsertAt | Shuffle) => true,
        // A logical pointer cannot be made up.
        Some(core) if core.is_access() => !description.has_logical_pointers(),
        core => op.lanewise || core.and_then(CoreOp::reduced).is_some(),
    };
    op.dialect == description.ops[description.core(Const)].dialect && computes && !is_always_refined
}

fn uses(description: &Description, op: OpId, types: &[Type]) -> Vec<Use> {
    let (signature, core) = (&description.ops[op].signature, description.ops[op].core);
    let address = [if description.gpu().is_some() { AddressSpace::Global.pointer() } else { Type::PTR }];
    let choices = signature.type_parameters.iter().enumerate().map(|(at, parameter)| {
        let candidates = match core {
            Some(core) if at == 1 && core.is_access() => &address,
            Some(CoreOp::ExtractAt | CoreOp::InsertAt) if at == 1 => &[Type::I32, Type::I64][..],
            _ => types,
        };
        candidates.iter().filter(|&&ty| parameter.set.contains(ty)).map(|&ty| (parameter.slot, ty)).collect_vec()
    });
    let with = |chosen: Vec<_>| {
        let mut statics = Statics::default();
        chosen.into_iter().for_each(|(slot, ty)| statics.set(slot, Datum::Type(ty)));
        Use::sample(description, op, &statics)
    };
    choices.multi_cartesian_product().filter_map(with).collect()
}

/// The types of the values on the way, unless there is no way.
fn legalized(tables: &Tables, used: &Use) -> Option<Vec<Type>> {
    let mut function = Function::new("".into(), Visibility::Private, Signature::default(), Location::UNKNOWN);
    function.blocks.push(BlockData::default());
    let mut editor = Editor::new(tables.description(), &mut function);
    let operands = used.operands.iter().map(|&(ty, _)| editor.core(CoreOp::Poison, &[], &[], ty)).collect_vec();
    let inst =
        editor.function.make_inst(used.op, &operands, &used.immediates, used.result.as_slice(), &Location::UNKNOWN);
    // An op whose result is unused would be dropped.
    let returned = Terminator::Return(inst.results.to_vec());
    editor.push(inst);
    function.blocks[Block::ENTRY].terminator = returned;
    super::legalize(tables, &Default::default(), &mut function, &Default::default())
        .ok()
        .map(|_| types_from(&function, 0))
}
