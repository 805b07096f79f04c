//! Finds two accesses to one byte by different work items, of which one writes and which nothing orders.
//!
//! A barrier orders the accesses of a workgroup. So does a release with an acquire that reads from it, and these form a
//! graph that is searched only when nothing simpler orders a pair. A byte remembers two reads and two writes, so a race
//! can be missed, but none is made up. The scope of a fence is not looked at.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tdgen::model::{Atomicity, Scope};
use tdgen::semantics::Poison;

const PAGE_BYTES: u64 = 16;
/// Workgroup memory lies below this address, which the next workgroup uses again.
const NEAR: u64 = 1 << 32;

#[derive(Clone, Copy)]
pub struct Access {
    pub group: u64,
    pub item: u32,
    /// How many barriers its workgroup had passed.
    phase: u32,
    /// How many events there had been.
    time: usize,
    /// Set if it is atomic.
    pub scope: Option<Scope>,
    pub mark: Poison,
}

pub struct Race {
    pub earlier: Access,
    pub wrote: bool,
}

/// The reads, and then the writes.
type History = [[Option<Rc<Access>>; 2]; 2];

/// An event, and through it all those before it.
type Past = Option<usize>;

struct Event {
    /// A release publishes what this work item did before, and what its workgroup did before its last barrier.
    release: Option<Access>,
    after: [Past; 2],
}

#[derive(Clone, Copy, Default)]
struct Item {
    acquired: Past,
    /// What its relaxed reads have seen, for a fence to acquire.
    seen: Past,
    /// What its last fence released, for its relaxed writes to publish.
    fenced: Past,
}

#[derive(Default)]
pub struct Races {
    wave_size: u32,
    /// How many workgroups have started.
    groups: u64,
    phase: u32,
    items: Vec<Item>,
    events: Vec<Event>,
    /// By page, and for an atomic by address: first of workgroup memory, then of all other.
    histories: [FxHashMap<u64, Box<[History; PAGE_BYTES as usize]>>; 2],
    published: [FxHashMap<u64, (Access, Past)>; 2],
}

impl Races {
    pub fn new(work_items: u32, wave_size: u32) -> Races {
        Races { wave_size, items: vec![Item::default(); work_items as usize], ..Races::default() }
    }

    pub fn start_workgroup(&mut self) {
        (self.groups, self.phase) = (self.groups + 1, 0);
        self.items.fill(Item::default());
        self.histories[0].clear();
        self.published[0].clear();
    }

    pub fn workgroup(&self) -> u64 {
        self.groups.saturating_sub(1)
    }

    pub fn pass_barrier(&mut self) {
        self.phase += 1;
        let mut pasts: Vec<Past> = self.items.iter().map(|item| item.acquired).collect();
        pasts.dedup();
        let all = pasts.into_iter().fold(None, |all, past| self.join(all, past));
        self.items.iter_mut().for_each(|item| item.acquired = all);
    }

    pub fn fence(&mut self, item: u32, how: Atomicity) {
        let Item { acquired, seen, .. } = self.items[item as usize];
        if how.acquires() {
            self.items[item as usize].acquired = self.join(acquired, seen);
        }
        if how.releases() {
            self.items[item as usize].fenced = self.release(self.now(item, None, Poison(0)));
        }
    }

    pub fn access(
        &mut self,
        item: u32,
        address: u64,
        bytes: usize,
        writes: bool,
        how: Option<Atomicity>,
        mark: Poison,
    ) -> Option<Race> {
        let (access, memory) = (Rc::new(self.now(item, how, mark)), usize::from(address >= NEAR));
        if let Some(how) = how {
            self.synchronize(*access, address, writes, how);
        }
        let mut ordered: Option<Rc<Access>> = None;
        for address in (address..).take(bytes) {
            let (page, at) = (address / PAGE_BYTES, (address % PAGE_BYTES) as usize);
            let history = self.histories[memory].entry(page).or_default()[at].clone();
            for (wrote, earlier) in
                [(true, &history[1]), (false, &history[0])].into_iter().take(1 + usize::from(writes))
            {
                for earlier in earlier.iter().flatten() {
                    if !ordered.as_ref().is_some_and(|it| Rc::ptr_eq(it, earlier)) && self.conflict(earlier, &access) {
                        return Some(Race { earlier: **earlier, wrote });
                    }
                    ordered = Some(earlier.clone());
                }
            }
            remember(&mut self.histories[memory].entry(page).or_default()[at], &access, writes);
        }
        None
    }

    fn now(&self, item: u32, how: Option<Atomicity>, mark: Poison) -> Access {
        let (group, phase, time) = (self.workgroup(), self.phase, self.events.len());
        Access { group, item, phase, time, scope: how.map(|how| how.scope), mark }
    }

    fn synchronize(&mut self, access: Access, address: u64, writes: bool, how: Atomicity) {
        let (item, memory) = (access.item as usize, usize::from(address >= NEAR));
        let last = self.published[memory].get(&address).filter(|(writer, _)| self.share_scope(writer, &access));
        let held = last.and_then(|&(_, past)| past);
        if writes {
            let own = if how.releases() { self.release(access) } else { self.items[item].fenced };
            let all = self.join(held, own);
            self.published[memory].insert(address, (access, all));
        } else if how.acquires() {
            self.items[item].acquired = self.join(self.items[item].acquired, held);
        } else {
            self.items[item].seen = self.join(self.items[item].seen, held);
        }
    }

    fn release(&mut self, by: Access) -> Past {
        self.events.push(Event { release: Some(by), after: [self.items[by.item as usize].acquired, None] });
        Some(self.events.len() - 1)
    }

    fn join(&mut self, a: Past, b: Past) -> Past {
        if a.is_none() || b.is_none() || a == b {
            return a.or(b);
        }
        self.events.push(Event { release: None, after: [a, b] });
        Some(self.events.len() - 1)
    }

    fn conflict(&self, earlier: &Access, later: &Access) -> bool {
        !precedes(earlier, later) && !self.share_scope(earlier, later) && !self.was_acquired(earlier, later)
    }

    /// Whether both are atomic, and each for the other's work item.
    fn share_scope(&self, earlier: &Access, later: &Access) -> bool {
        let needed = match earlier.group == later.group {
            true if earlier.item == later.item => Scope::WorkItem,
            true if earlier.item / self.wave_size == later.item / self.wave_size => Scope::Subgroup,
            true => Scope::Workgroup,
            false => Scope::Device,
        };
        earlier.scope.min(later.scope) >= Some(needed)
    }

    fn was_acquired(&self, earlier: &Access, later: &Access) -> bool {
        let (mut pending, mut seen) = (vec![self.items[later.item as usize].acquired], FxHashSet::default());
        while let Some(past) = pending.pop() {
            let Some(at) = past.filter(|&at| at >= earlier.time && seen.insert(at)) else { continue };
            if self.events[at].release.is_some_and(|release| precedes(earlier, &release)) {
                return true;
            }
            pending.extend(self.events[at].after);
        }
        false
    }
}

/// By the order of one work item, or by a barrier.
fn precedes(earlier: &Access, later: &Access) -> bool {
    earlier.group == later.group && (earlier.item == later.item || earlier.phase < later.phase)
}

fn remember(history: &mut History, access: &Rc<Access>, writes: bool) {
    if writes && access.scope.is_none() {
        *history = History::default();
    }
    let kept = &mut history[usize::from(writes)];
    let is_spare =
        |old: &Option<Rc<Access>>| old.as_ref().is_none_or(|old| precedes(old, access) && old.scope >= access.scope);
    kept[usize::from(!is_spare(&kept[0]))] = Some(access.clone());
}
