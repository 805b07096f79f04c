//! Keeps a stack slot in SSA values when it is only loaded and stored, at known offsets, in pieces that do not overlap.

use std::collections::BTreeMap;

use cranelift_entity::{EntitySet, SecondaryMap};
use indexmap::IndexMap;
use itertools::Itertools;
use tdgen::Description;
use tdgen::model::{CoreOp, Type};

use super::branches;
use crate::ir::{Block, Constants, Editor, Function, Inst, Value};

/// Every block first gets a parameter for every piece, so their product is bounded.
const MAX_PARAMETERS: usize = 50_000;

/// A slot, and an offset in it.
type Piece = (Value, i128);

pub(super) fn promote(description: &Description, function: &mut Function) {
    let pointers = pointers(description, function);
    let pieces = pieces(description, function, &pointers);
    if pieces.is_empty() || pieces.len() * function.blocks.len() > MAX_PARAMETERS {
        return;
    }
    let mut editor = Editor::new(description, function);
    for block in editor.function.blocks.keys() {
        let insts = editor.open(block);
        let mut first_value = |&ty: &Type| match block {
            Block::ENTRY => editor.core(CoreOp::Poison, &[], &[], ty),
            _ => {
                let parameter = editor.function.values.push(ty);
                editor.function.blocks[block].parameters.push(parameter);
                parameter
            }
        };
        let mut held: Vec<Value> = pieces.values().map(&mut first_value).collect();
        for inst in insts {
            let piece =
                accessed(description, editor.function, &inst).and_then(|(at, _)| pieces.get_index_of(&pointers[at]?));
            match (piece, &inst.results[..]) {
                (Some(piece), &[loaded]) => editor.define(loaded, CoreOp::Bitcast, &[held[piece]]),
                (Some(piece), _) => held[piece] = inst.operands[1],
                (None, _) => editor.push(inst),
            }
        }
        editor.function.blocks[block].terminator.edges_mut().iter_mut().for_each(|edge| edge.arguments.extend(&held));
    }
    branches::run(description, function);
}

/// Moves each slot to the entry, since the copies of a block must share it.
pub(super) fn hoist(description: &Description, function: &mut Function) {
    let is_slot = |inst: &mut Inst| description.is(inst.op, CoreOp::Slot);
    let mut slots = Vec::new();
    function.blocks.values_mut().for_each(|block| slots.extend(block.insts.extract_if(.., is_slot)));
    function.blocks[Block::ENTRY].insts.splice(0..0, slots);
}

/// The address and type of a load or store.
fn accessed(description: &Description, function: &Function, inst: &Inst) -> Option<(Value, Type)> {
    match description.ops[inst.op].core? {
        CoreOp::Load => Some((inst.operands[0], function.values[inst.results[0]])),
        CoreOp::Store => Some((inst.operands[0], function.values[inst.operands[1]])),
        _ => None,
    }
}

fn pointers(description: &Description, function: &Function) -> SecondaryMap<Value, Option<Piece>> {
    let constants = Constants::new(description, function);
    let mut pointers = SecondaryMap::new();
    for inst in function.insts() {
        match (description.ops[inst.op].core, &inst.operands[..]) {
            (Some(CoreOp::Slot), []) => pointers[inst.results[0]] = Some((inst.results[0], 0)),
            (Some(CoreOp::Ptradd), &[base, step]) => {
                pointers[inst.results[0]] =
                    pointers[base].zip(constants.get(step)).map(|((slot, at), step)| (slot, at + step));
            }
            _ => {}
        }
    }
    pointers
}

fn pieces(
    description: &Description,
    function: &Function,
    pointers: &SecondaryMap<Value, Option<Piece>>,
) -> IndexMap<Piece, Type> {
    let mut types = BTreeMap::new();
    let mut in_memory = EntitySet::new();
    for inst in function.insts() {
        let access = accessed(description, function, inst);
        if let Some((piece, ty)) = access.and_then(|(address, ty)| Some((pointers[address]?, ty)))
            && *types.entry(piece).or_insert(ty) != ty
        {
            in_memory.insert(piece.0);
        }
        let is_followed = access.is_some() || inst.results.first().is_some_and(|&result| pointers[result].is_some());
        let escaping = inst.operands.iter().skip(usize::from(is_followed));
        escaping.filter_map(|&value| pointers[value]).for_each(|(slot, _)| _ = in_memory.insert(slot));
    }
    let passed_on = function.blocks.values().flat_map(|block| block.terminator.uses());
    passed_on.filter_map(|value| pointers[value]).for_each(|(slot, _)| _ = in_memory.insert(slot));
    for ((&(slot, start), ty), (&(other, next), _)) in types.iter().tuple_windows() {
        if slot == other && start + i128::from(ty.bytes()) > next {
            in_memory.insert(slot);
        }
    }
    types.into_iter().filter(|&((slot, _), _)| !in_memory.contains(slot)).collect()
}
