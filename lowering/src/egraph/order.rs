//! Puts the classes in order, and cuts their ways down to those that make no cycle and read only what is available.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use tdgen::graph::Id;

use super::readers::Readers;
use super::ways::{Class, Ways};

/// How far the sorting has come with one class.
#[derive(Clone)]
struct Progress {
    /// How many of its ways still wait for an operand.
    waiting: u32,
    /// The cost of the cheapest chain of ways that reaches it.
    chain: u64,
    is_done: bool,
}

/// Of a class that would have to give up some ways: what reaching it costs if that is safe, and its age.
type Bid = (Option<Reverse<u64>>, Reverse<Id>, Id);

#[derive(Default)]
struct Queue {
    ready: BinaryHeap<(Reverse<Id>, Id)>,
    /// Most bids are overtaken before a cycle has to be broken, so they are only ranked then.
    bids: Vec<Bid>,
    ranked: BinaryHeap<(u32, Bid)>,
    components: Option<Vec<u32>>,
}

impl Ways<'_, '_> {
    /// A class takes its turn once all its ways are ready. In a cycle, the class that is cheapest to reach gives up
    /// those that are not. One that only waits for a cycle gives up nothing.
    pub(super) fn sort(&mut self) {
        let mut readers = Readers::new(&self.classes);
        if self.drop_impossible(&readers) {
            readers = Readers::new(&self.classes);
        }
        let mut missing = readers.operand_counts();
        let start = |class: &Class| Progress { waiting: class.ways.len() as u32, chain: u64::MAX, is_done: false };
        let (mut progress, mut queue): (Vec<_>, _) = (self.classes.iter().map(start).collect(), Queue::default());
        for way in (0..missing.len()).filter(|&way| missing[way] == 0) {
            self.offer(readers.place(way), &mut progress, &mut queue);
        }
        while let Some(class) = queue.next(&readers, &progress) {
            if std::mem::replace(&mut progress[usize::from(class)].is_done, true) {
                continue;
            }
            self.keep_available(class, &missing[readers.ways_of(class)]);
            self.at(class).rank = self.order.len();
            self.order.push(class);
            for way in readers.of(class) {
                missing[way] -= 1;
                if missing[way] == 0 && !progress[usize::from(readers.place(way).0)].is_done {
                    self.offer(readers.place(way), &mut progress, &mut queue);
                }
            }
        }
    }

    /// Returns whether there was a way that reads what nothing computes.
    fn drop_impossible(&mut self, readers: &Readers) -> bool {
        let (mut missing, mut is_possible) = (readers.operand_counts(), vec![false; self.classes.len()]);
        let mut pending: Vec<usize> = (0..missing.len()).filter(|&way| missing[way] == 0).collect();
        while let Some(way) = pending.pop() {
            let (class, _) = readers.place(way);
            if !std::mem::replace(&mut is_possible[usize::from(class)], true) {
                for reader in readers.of(class) {
                    missing[reader] -= 1;
                    pending.extend((missing[reader] == 0).then_some(reader));
                }
            }
        }
        for way in (0..missing.len()).rev().filter(|&way| missing[way] > 0) {
            let (class, at) = readers.place(way);
            self.at(class).ways.remove(at);
        }
        missing.iter().any(|&count| count > 0)
    }

    /// Notes that the operands of a way are all done.
    fn offer(&self, (class, at): (Id, usize), progress: &mut [Progress], queue: &mut Queue) {
        let way = &self.of(class).ways[at];
        let chain = way.classes().map(|it| progress[usize::from(it)].chain).max().unwrap_or(0) + u64::from(way.cost);
        let (own, age) = (&mut progress[usize::from(class)], self.age(class));
        (own.chain, own.waiting) = (own.chain.min(chain), own.waiting - 1);
        if own.waiting == 0 {
            return queue.ready.push((Reverse(age), class));
        }
        // One of the function's own values waits for a way like the one that it came with, which is available.
        let is_safe = self.of(class).due.is_none() || way.classes().all(|it| self.age(it) < age);
        queue.bids.push((is_safe.then_some(Reverse(own.chain)), Reverse(age), class));
    }

    fn age(&self, class: Id) -> Id {
        if usize::from(class) < self.graph.size() { self.graph.facts(class).age } else { class }
    }

    /// A rule that drops an operand leaves ways that mention values which do not exist wherever the class is needed.
    fn keep_available(&mut self, class: Id, missing: &[u32]) {
        let sites = &self.skeleton.sites;
        let mut times = smallvec::SmallVec::<[_; 8]>::new();
        for (way, &missing) in self.of(class).ways.iter().zip(missing) {
            times.push(if missing == 0 { self.ready(way) } else { None });
        }
        let earliest = || times.iter().flatten().copied().reduce(|a, b| sites.common(a, b));
        let due = self.of(class).due.or_else(earliest);
        let (mut times, Class { ways, ready, .. }) = (times.into_iter(), self.at(class));
        ways.retain(|_| {
            let time = times.next().flatten().filter(|&time| due.is_some_and(|due| sites.dominates(time, due)));
            time.map(|time| ready.push(time)).is_some()
        });
    }
}

impl Queue {
    fn next(&mut self, readers: &Readers, progress: &[Progress]) -> Option<Id> {
        if let Some((_, class)) = self.ready.pop() {
            return Some(class);
        }
        for bid in self.bids.drain(..).filter(|&(.., class)| !progress[usize::from(class)].is_done) {
            let components = self.components.get_or_insert_with(|| readers.components());
            self.ranked.push((components[usize::from(bid.2)], bid));
        }
        self.ranked.pop().map(|(_, (.., class))| class)
    }
}
