//! Makes a loop that tests at the top test at the bottom, with a copy of the test before it.
//!
//! What the header computed becomes parameters of the two blocks that it leads to.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use tdgen::Description;

use crate::ir::{Block, Cfg, Function, Terminator, Value};

/// Of the header, in instructions.
const MAX_SIZE: usize = 32;
/// Each round takes loops that do not lie in one another.
const MAX_ROUNDS: usize = 3;

pub(super) fn run(description: &Description, function: &mut Function) {
    for _ in 0..MAX_ROUNDS {
        let cfg = Cfg::new(function);
        let mut readers = SecondaryMap::<Value, Vec<Block>>::new();
        function.blocks.iter().for_each(|(block, data)| data.uses().for_each(|value| readers[value].push(block)));
        let mut touched = EntitySet::new();
        let headers: Vec<Block> = cfg.loops.values().map(|it| it.header).collect();
        let rotated =
            headers.into_iter().filter(|&it| rotate(description, function, &cfg, &readers, &mut touched, it).is_some());
        if rotated.count() == 0 {
            return;
        }
        function.sort_blocks();
    }
}

fn rotate(
    description: &Description,
    function: &mut Function,
    cfg: &Cfg,
    readers: &SecondaryMap<Value, Vec<Block>>,
    touched: &mut EntitySet<Block>,
    header: Block,
) -> Option<()> {
    let (data, id) = (&function.blocks[header], cfg.innermost_loop(header)?);
    let (&[entry, latch], Terminator::Branch(_, edges)) = (&cfg.predecessors[header][..], &data.terminator) else {
        return None;
    };
    let sides = [edges[0].block, edges[1].block];
    let can_copy =
        data.insts.iter().map(|inst| description.ops[inst.op].effects).all(|it| !it.convergent && !it.allocates);
    let fits =
        can_copy && data.insts.len() <= MAX_SIZE && matches!(function.blocks[latch].terminator, Terminator::Jump(_));
    (fits && !cfg.is_in_loop(entry, id) && sides.iter().any(|&side| !cfg.is_in_loop(side, id))).then_some(())?;

    let values: Vec<Value> =
        data.definitions().filter(|&it| readers[it].iter().any(|&reader| reader != header)).collect();
    let mut far: Vec<Block> = values.iter().flat_map(|&it| &readers[it]).copied().filter(|&it| it != header).collect();
    far.sort_unstable();
    far.dedup();
    let side_of =
        |block: Block| sides.iter().position(|&side| cfg.predecessors[side].len() == 1 && cfg.dominates(side, block));
    let far: Vec<(Block, usize)> =
        far.into_iter().map(|block| Some((block, side_of(block)?))).collect::<Option<_>>()?;
    let affected = || far.iter().map(|it| it.0).chain([header, entry, latch]).chain(sides);
    affected().all(|block| !touched.contains(block)).then_some(())?;
    affected().for_each(|block| _ = touched.insert(block));

    for side in (0..2).filter(|&side| far.iter().any(|it| it.1 == side)) {
        let renamed = fresh(function, values.iter().copied());
        function.blocks[sides[side]].parameters.extend(values.iter().map(|value| renamed[value]));
        function.blocks[header].terminator.edges_mut()[side].arguments.extend(&values);
        for &(block, _) in far.iter().filter(|it| it.1 == side) {
            function.blocks[block].uses_mut().for_each(|value| *value = *renamed.get(value).unwrap_or(value));
        }
    }
    let mut copy = function.blocks[header].clone();
    let renamed = fresh(function, copy.definitions());
    copy.rename_values(|value| *renamed.get(&value).unwrap_or(&value));
    function.blocks[latch].terminator.edges_mut()[0].block = function.blocks.push(copy);
    Some(())
}

fn fresh(function: &mut Function, values: impl Iterator<Item = Value>) -> FxHashMap<Value, Value> {
    values.map(|value| (value, function.values.push(function.values[value]))).collect()
}
