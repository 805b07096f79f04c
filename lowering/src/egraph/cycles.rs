//! Finds the classes that read each other in a cycle.

use tdgen::graph::Id;

use super::ways::{Class, Way};

/// Numbers the strongly connected components, so that a class reads none with a lower number than its own.
pub(super) fn components(classes: &[Class], readers: &[Vec<(Id, usize)>]) -> Vec<usize> {
    let (mut seen, mut finished) = (vec![false; classes.len()], Vec::with_capacity(classes.len()));
    let mut pending: Vec<(usize, bool)> = (0..classes.len()).map(|class| (class, false)).collect();
    while let Some((class, operands_done)) = pending.pop() {
        if operands_done {
            finished.push(class);
        } else if !std::mem::replace(&mut seen[class], true) {
            pending.push((class, true));
            pending.extend(classes[class].ways.iter().flat_map(Way::classes).map(|operand| (operand.into(), false)));
        }
    }
    let mut components = vec![usize::MAX; classes.len()];
    for (number, root) in finished.into_iter().rev().enumerate() {
        let mut pending = vec![root];
        while let Some(class) = pending.pop() {
            if components[class] == usize::MAX {
                components[class] = number;
                pending.extend(readers[class].iter().map(|&(reader, _)| usize::from(reader)));
            }
        }
    }
    components
}
