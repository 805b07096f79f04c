//! Which of a block's instructions must keep their order because of what they do to memory.

use tdgen::Description;

use crate::ir::{Access, Aliases, Function, Inst};

/// How many accesses may be passed. The next one waits for them all.
const MAX_OPEN: usize = 96;

pub struct Memory<'a> {
    description: &'a Description,
    function: &'a Function,
    /// Without it, nothing passes a write.
    aliases: Option<&'a Aliases<'a>>,
    /// The last instruction that nothing may pass, and those since that read or may trap.
    barrier: Option<usize>,
    since: Vec<usize>,
    /// What each of those accesses. `None` is a read of anything.
    accesses: Vec<(usize, Option<Access>)>,
}

impl<'a> Memory<'a> {
    pub fn new(description: &'a Description, function: &'a Function, aliases: Option<&'a Aliases<'a>>) -> Self {
        Memory { description, function, aliases, barrier: None, since: Vec::new(), accesses: Vec::new() }
    }

    /// The earlier instructions that the one at `at` must follow.
    pub fn add(&mut self, at: usize, inst: &Inst) -> Vec<usize> {
        let effects = self.description.ops[inst.op].effects;
        if !effects.is_observable() && !effects.reads && !effects.traps {
            return Vec::new();
        }
        let known = self.aliases.and_then(|aliases| Some((aliases, aliases.addresses.accesses(self.function, inst)?)));
        let is_full = self.aliases.is_some() && self.accesses.len() >= MAX_OPEN;
        if is_full || effects.is_observable() && known.is_none() {
            self.accesses.clear();
            return self.since.drain(..).chain(self.barrier.replace(at)).collect();
        }
        let conflicts = |earlier: Option<Access>| match (earlier, &known) {
            (Some(earlier), Some((aliases, own))) => own.iter().any(|&it| aliases.conflict(earlier, it)),
            (Some(earlier), None) => earlier.writes,
            (None, _) => effects.writes,
        };
        let earlier = self.accesses.iter().filter(|it| conflicts(it.1)).map(|it| it.0).chain(self.barrier).collect();
        match known {
            Some((_, own)) => self.accesses.extend(own.into_iter().map(|access| (at, Some(access)))),
            None => self.accesses.extend(self.aliases.map(|_| (at, None))),
        }
        self.since.push(at);
        earlier
    }
}
