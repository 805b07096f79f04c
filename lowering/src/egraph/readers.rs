//! Which ways read each class, and which classes read each other in a cycle. All ways are numbered in one run.

use std::ops::Range;

use tdgen::graph::Id;

use super::ways::Class;

pub(super) struct Readers {
    /// For each class and one more, the number of its first way.
    first_way: Vec<u32>,
    /// For each way, its class.
    owners: Vec<Id>,
    /// For each way and one more, where its operands start in `operands`.
    first_operand: Vec<u32>,
    operands: Vec<Id>,
    /// For each class and one more, where its readers start in `readers`.
    first_reader: Vec<u32>,
    readers: Vec<u32>,
}

fn run(starts: &[u32], at: usize) -> Range<usize> {
    starts[at] as usize..starts[at + 1] as usize
}

impl Readers {
    pub fn new(classes: &[Class]) -> Readers {
        let room = 2 * classes.len();
        let (mut first_way, mut first_operand) = (Vec::with_capacity(room), Vec::with_capacity(room));
        let (mut owners, mut operands) = (Vec::with_capacity(room), Vec::with_capacity(2 * room));
        for (class, Class { ways, .. }) in classes.iter().enumerate() {
            first_way.push(owners.len() as u32);
            for way in ways {
                owners.push(Id::from(class));
                first_operand.push(operands.len() as u32);
                operands.extend(way.classes());
            }
        }
        first_way.push(owners.len() as u32);
        first_operand.push(operands.len() as u32);

        // Each run is filled from its end.
        let mut first_reader = vec![0; classes.len() + 1];
        operands.iter().for_each(|&operand| first_reader[usize::from(operand)] += 1);
        (1..first_reader.len()).for_each(|class| first_reader[class] += first_reader[class - 1]);
        let mut readers = vec![0; operands.len()];
        for way in (0..owners.len()).rev() {
            for &operand in &operands[run(&first_operand, way)] {
                first_reader[usize::from(operand)] -= 1;
                readers[first_reader[usize::from(operand)] as usize] = way as u32;
            }
        }
        Readers { first_way, owners, first_operand, operands, first_reader, readers }
    }

    /// The ways that read a class, once for each time that they do.
    pub fn of(&self, class: Id) -> impl Iterator<Item = usize> {
        self.readers[run(&self.first_reader, class.into())].iter().map(|&way| way as usize)
    }

    pub fn ways_of(&self, class: Id) -> Range<usize> {
        run(&self.first_way, class.into())
    }

    /// The class of a way, and its position there.
    pub fn place(&self, way: usize) -> (Id, usize) {
        (self.owners[way], way - self.ways_of(self.owners[way]).start)
    }

    /// For each way.
    pub fn operand_counts(&self) -> Vec<u32> {
        self.first_operand.windows(2).map(|pair| pair[1] - pair[0]).collect()
    }

    /// Numbers the strongly connected components, so that a class reads none with a lower number than its own.
    pub fn components(&self) -> Vec<u32> {
        let count = self.first_way.len() - 1;
        let (mut seen, mut finished) = (vec![false; count], Vec::with_capacity(count));
        let mut pending: Vec<(Id, bool)> = (0..count).map(|class| (class.into(), false)).collect();
        while let Some((class, operands_done)) = pending.pop() {
            if operands_done {
                finished.push(class);
            } else if !std::mem::replace(&mut seen[usize::from(class)], true) {
                let Range { start, end } = self.ways_of(class);
                let read = &self.operands[self.first_operand[start] as usize..self.first_operand[end] as usize];
                pending.push((class, true));
                pending.extend(read.iter().map(|&operand| (operand, false)));
            }
        }
        let (mut components, mut pending) = (vec![u32::MAX; count], Vec::new());
        for (root, number) in finished.into_iter().rev().zip(0..) {
            pending.push(root);
            while let Some(class) = pending.pop() {
                if components[usize::from(class)] == u32::MAX {
                    components[usize::from(class)] = number;
                    pending.extend(self.of(class).map(|way| self.owners[way]));
                }
            }
        }
        components
    }
}
