//! Makes each cycle a loop. A cycle with several entries gets a new header, which is told the entry to go on to.
//!
//! No code is copied. The time is linear for each level of cycles within cycles.

use std::mem;

use cranelift_entity::{EntitySet, SecondaryMap};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tdgen::Description;
use tdgen::model::{CoreOp, Type};

use crate::ir::{Block, Cfg, Edge, Editor, Function, Terminator, Value};

pub(super) fn give_cycles_one_entry(description: &Description, function: &mut Function) {
    let cfg = Cfg::new(function);
    if is_reducible(function, &cfg) {
        return;
    }
    // The edges into an entry change only when its own cycle is dealt with, so `cfg` stays right for the rest.
    let mut parts = vec![cfg.order.clone()];
    while let Some(part) = parts.pop() {
        for cycle in cycles(function, &cfg, &part) {
            let members: FxHashSet<Block> = cycle.iter().copied().collect();
            let is_entry = |block: &Block| cfg.predecessors[*block].iter().any(|from| !members.contains(from));
            let (entries, inner): (Vec<Block>, Vec<Block>) = cycle.into_iter().partition(is_entry);
            if entries.len() > 1 {
                add_header(&mut Editor::new(description, function), &cfg, &entries);
            }
            parts.push(inner);
        }
    }
}

fn is_reducible(function: &Function, cfg: &Cfg) -> bool {
    let mut seen = EntitySet::new();
    cfg.order.iter().all(|&block| {
        seen.insert(block);
        let mut edges = function.blocks[block].terminator.edges().iter();
        edges.all(|edge| !seen.contains(edge.block) || cfg.dominates(edge.block, block))
    })
}

/// The strongly connected components of two blocks or more within `part`, by Kosaraju's two searches.
fn cycles(function: &Function, cfg: &Cfg, part: &[Block]) -> Vec<Vec<Block>> {
    let mut unseen: FxHashSet<Block> = part.iter().copied().collect();
    let mut pending: Vec<(Block, bool)> = part.iter().rev().map(|&block| (block, false)).collect();
    let mut postorder = Vec::new();
    while let Some((block, is_done)) = pending.pop() {
        if is_done {
            postorder.push(block);
        } else if unseen.remove(&block) {
            pending.push((block, true));
            pending.extend(function.blocks[block].terminator.edges().iter().map(|edge| (edge.block, false)));
        }
    }
    unseen.extend(part);
    let component = |root: Block| {
        let (mut members, mut pending) = (Vec::new(), vec![root]);
        while let Some(block) = pending.pop() {
            if unseen.remove(&block) {
                members.push(block);
                pending.extend(&cfg.predecessors[block]);
            }
        }
        members.into_iter().sorted().collect_vec()
    };
    postorder.into_iter().rev().map(component).filter(|members| members.len() > 1).collect()
}

/// The header's first parameter numbers the entry. The entries share the others, so that an edge stays short.
fn add_header(editor: &mut Editor, cfg: &Cfg, entries: &[Block]) {
    let (mut types, mut positions) = (vec![Type::I32], FxHashMap::default());
    let mut slots = SecondaryMap::<Block, Vec<usize>>::new();
    for &entry in entries {
        let mut taken = FxHashMap::<Type, usize>::default();
        for ty in editor.function.types(&editor.function.blocks[entry].parameters) {
            let nth = *taken.entry(ty).and_modify(|count| *count += 1).or_default();
            slots[entry].push(*positions.entry((ty, nth)).or_insert_with(|| {
                types.push(ty);
                types.len() - 1
            }));
        }
    }
    let header = editor.function.add_block(&types);
    let unused: Vec<Value> = types.iter().map(|&ty| editor.core(CoreOp::Poison, &[], &[], ty)).collect();
    let numbers: Vec<Value> = (0..entries.len()).map(|number| editor.constant(Type::I32, number as i128)).collect();
    for (&entry, &number) in entries.iter().zip(&numbers) {
        for &from in &cfg.predecessors[entry] {
            for edge in editor.function.blocks[from].terminator.edges_mut().iter_mut().filter(|it| it.block == entry) {
                let given = mem::replace(edge, Edge { block: header, arguments: unused.clone() }).arguments;
                edge.arguments[0] = number;
                slots[entry].iter().zip(given).for_each(|(&slot, value)| edge.arguments[slot] = value);
            }
        }
    }
    let parameters = editor.function.blocks[header].parameters.clone();
    let edge_to = |&block: &Block| Edge { block, arguments: slots[block].iter().map(|&at| parameters[at]).collect() };
    editor.location = editor.function.blocks[entries[0]].location.clone();
    dispatch(editor, header, parameters[0], &numbers, &entries.iter().map(edge_to).collect_vec());
}

/// Fills `block` with a search for the edge that has `key` as its number.
fn dispatch(editor: &mut Editor, block: Block, key: Value, numbers: &[Value], edges: &[Edge]) {
    let terminator = if let [edge] = edges {
        Terminator::Jump(edge.clone())
    } else {
        let (middle, halves) = (edges.len() / 2, [(); 2].map(|()| editor.function.add_block(&[])));
        dispatch(editor, halves[0], key, &numbers[..middle], &edges[..middle]);
        dispatch(editor, halves[1], key, &numbers[middle..], &edges[middle..]);
        editor.block = block;
        Terminator::Branch(editor.core(CoreOp::Ult, &[key, numbers[middle]], &[], Type::I1), halves.map(Edge::to))
    };
    let block = &mut editor.function.blocks[block];
    (block.terminator, block.location) = (terminator, editor.location.clone());
}
