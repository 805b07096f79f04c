//! A target that is loaded after the chosen one is its guest: it lends its ops, meanings and bindings, but no machine.

use cranelift_entity::EntityRef;

use crate::check::{Role, Subjects};
use crate::elaborate::Elaborator;
use crate::model::{Description, Port};

/// How long the tables that make a machine were, once the chosen target was loaded.
#[derive(Clone, Copy)]
pub struct Host {
    dialects: usize,
    targets: usize,
    registers: usize,
    classes: usize,
    sequences: usize,
    counters: usize,
    hazards: usize,
    claims: usize,
}

impl Host {
    pub fn of(description: &Description, subjects: &Subjects) -> Option<Host> {
        (!description.targets.is_empty()).then_some(Host {
            dialects: description.dialects.len(),
            targets: description.targets.len(),
            registers: description.registers.len(),
            classes: description.register_classes.len(),
            sequences: description.sequences.len(),
            counters: description.counters.len(),
            hazards: description.hazards.len(),
            claims: subjects.claims.len(),
        })
    }
}

impl Elaborator<'_> {
    /// The guests' `target` records stay, since they keep the rules of those dialects out of force.
    pub fn strip_guests(&mut self, host: Host) {
        let (description, subjects) = (&mut self.description, &mut self.subjects);
        if description.targets.len() == host.targets || description.chosen_target >= host.targets {
            return;
        }
        description.registers = description.registers.values().take(host.registers).cloned().collect();
        description.register_classes = description.register_classes.values().take(host.classes).cloned().collect();
        description.sequences.truncate(host.sequences);
        description.counters.truncate(host.counters);
        description.hazards.truncate(host.hazards);
        subjects.classes.retain(|(class, _)| class.index() < host.classes);
        let later = subjects.claims.split_off(host.claims);
        subjects.claims.extend(later.into_iter().filter(|claim| claim.role != Role::Sequence));
        subjects.targets.truncate(host.targets);
        for (id, subject) in &mut subjects.ops {
            let dialect = description.ops[*id].dialect;
            if dialect.index() < host.dialects || !description.is_machine(dialect) {
                continue;
            }
            let op = &mut description.ops[*id];
            (op.asm, op.preloaded, subject.asm) = (None, None, None);
            op.clobbers.clear();
            for port in op.signature.operands.iter_mut().chain(&mut op.signature.results) {
                *port = Port { class: None, fixed: None, within: Vec::new(), source: None, ..port.clone() };
            }
        }
    }
}
