//! Finds the ops of `core` that a target cannot compute at some type, before a program does.
//!
//! Each op is put through `legalize` alone, at each type that registers hold and at one of each sort that they do not.
//! An op is legal only where selection succeeds on it, so what passes here can also be selected.

use itertools::{Itertools, iproduct};
use rayon::prelude::*;
use tdgen::Description;
use tdgen::model::{AddressSpace, CoreOp, Datum, Op, OpId, RuleKind, Scalar, Statics, Term, Type};
use tdgen::selection::Use;

use super::legalizer::Tables;
use crate::ir::{BlockData, Editor, Function, Location, Signature, Visibility};

/// Widths that fill a register, that need a wider one, and that need several.
const WIDTHS: [u8; 8] = [1, 8, 13, 16, 32, 64, 100, 128];
const FLOATS: [Scalar; 4] = [Scalar::F16, Scalar::BF16, Scalar::F32, Scalar::F64];
/// No register has this many lanes, so some are left over.
const ODD_LANES: u32 = 5;

/// How many rows may fail for one use. A search that leads nowhere would otherwise take seconds.
const MAX_FAILURES: u32 = 500;

/// Needs a target. Gives the first use of each op that cannot be made legal, and how many uses there are in all.
pub fn gaps(description: &Description) -> (Vec<Use>, usize) {
    let tables = |reached| {
        let mut tables = Tables::new(description);
        (tables.reached, tables.max_failures) = (reached, MAX_FAILURES);
        tables
    };
    let (quick, exact, types) = (tables(Some(Default::default())), tables(None), types(description));
    let ops = description.ops.iter().filter(|&(id, op)| reaches_legalize(description, id, op));
    let uses = ops.map(|(id, _)| uses(description, id, &types)).collect_vec();
    // The quick way forgets which results are constants, which some ops need to know.
    let is_gap = |used: &&Use| !can_legalize(&quick, used) && !can_legalize(&exact, used);
    (uses.par_iter().filter_map(|uses| uses.iter().find(is_gap).cloned()).collect(), uses.iter().map(Vec::len).sum())
}

/// A target without any register for floats is taken to be for integers only.
fn types(description: &Description) -> Vec<Type> {
    let has_floats = description.register_types().any(Type::is_float);
    let elements = WIDTHS.map(Scalar::Int).into_iter().chain(FLOATS.into_iter().filter(|_| has_floats));
    let others = iproduct!(elements, [1, ODD_LANES]).map(|(element, lanes)| Type { element, lanes });
    let is_number = |ty: &Type| (ty.is_int() || ty.is_float()) && description.layout(*ty).is_some();
    description.register_types().chain(others).filter(is_number).unique().collect()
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

fn can_legalize(tables: &Tables, used: &Use) -> bool {
    let mut function = Function::new("".into(), Visibility::Private, Signature::default(), Location::UNKNOWN);
    function.blocks.push(BlockData::default());
    let mut editor = Editor::new(tables.description(), &mut function);
    let operands = used.operands.iter().map(|&(ty, _)| editor.core(CoreOp::Poison, &[], &[], ty)).collect_vec();
    let inst =
        editor.function.make_inst(used.op, &operands, &used.immediates, used.result.as_slice(), &Location::UNKNOWN);
    editor.push(inst);
    super::legalize(tables, &Default::default(), &mut function, &Default::default()).is_ok()
}
