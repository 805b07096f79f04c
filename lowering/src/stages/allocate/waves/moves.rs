//! Orders the moves of a parallel copy within one file, so that none overwrites what another has yet to read.

use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Copy { from: u32, to: u32 },
    Swap(u32, u32),
}

/// `pairs` are sources with their targets. Two that share a target hold the same bits.
pub fn in_order(pairs: impl IntoIterator<Item = (u32, u32)>) -> Vec<Move> {
    let mut sources = BTreeMap::new();
    for (from, to) in pairs {
        if from == to || !sources.contains_key(&to) {
            sources.insert(to, from);
        }
    }
    sources.retain(|to, from| to != from);
    let mut readers = BTreeMap::<u32, usize>::new();
    sources.values().for_each(|&from| *readers.entry(from).or_default() += 1);
    let mut ready: Vec<u32> = sources.keys().rev().copied().filter(|to| !readers.contains_key(to)).collect();
    let mut moves = Vec::new();
    while let Some(to) = ready.pop() {
        let Some(from) = sources.remove(&to) else { continue };
        moves.push(Move::Copy { from, to });
        if readers.get_mut(&from).is_some_and(|count| std::mem::replace(count, *count - 1) == 1) {
            ready.push(from);
        }
    }
    // Only cycles are left. Each swap finishes one target, and passes the first one's bits on.
    while let Some((first, mut from)) = sources.pop_first() {
        let mut to = first;
        while from != first {
            moves.push(Move::Swap(to, from));
            to = from;
            from = sources.remove(&to).unwrap_or(first);
        }
    }
    moves
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn every_copy_among_four_registers_is_kept() {
        for sources in (0..4).map(|_| 0..4_u32).multi_cartesian_product() {
            let mut registers = [0, 1, 2, 3];
            for step in in_order(sources.iter().copied().zip(0..)) {
                match step {
                    Move::Copy { from, to } => registers[to as usize] = registers[from as usize],
                    Move::Swap(a, b) => registers.swap(a as usize, b as usize),
                }
            }
            assert_eq!(registers[..], sources);
        }
    }
}
