//! Gives each variable consecutive, aligned registers, and keeps their count low.
//!
//! Variables that a copy joins are first laid over each other in *bundles*, wherever no register would then have to
//! hold two different things. Each bundle takes the lowest numbers that are free. If some find none, the least used
//! go beyond the end of their file, which `rewrite` keeps in memory or in lanes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use cranelift_entity::{EntityRef, SecondaryMap};
use tdgen::Description;
use tdgen::model::RegisterClassId;

use super::code::{Action, Code, Port, Unit, Variable};
use super::ranges::{Range, Ranges};
use crate::amdhsa;
use crate::ir::Function;
use crate::{Error, Result};

/// A wider bundle saves too few copies for the holes that it leaves.
const MAX_BUNDLE: i64 = 16;

/// The number of the first spilled unit. No class has that many registers.
pub const FIRST_SPILLED: u32 = 1 << 24;

#[derive(Clone, Default)]
pub struct Spills {
    /// How many units are spilled.
    pub count: u32,
    /// Registers that no variable has, through which they pass.
    pub temporaries: std::ops::Range<u32>,
    /// For a file that the wave shares: the `per_lane` registers in whose lanes they lie.
    pub carriers: Vec<tdgen::model::RegisterId>,
}

pub struct Assignment {
    numbers: SecondaryMap<Variable, u32>,
    pub spills: SecondaryMap<RegisterClassId, Spills>,
}

impl Assignment {
    pub fn number(&self, code: &Code, unit: Unit) -> u32 {
        self.numbers[code.units[unit].variable] + code.offset(unit)
    }

    pub fn spills_to_memory(&self, description: &Description) -> bool {
        self.spills.iter().any(|(file, spills)| description.register_classes[file].per_lane && spills.count > 0)
    }
}

/// What one register holds over time, by the start of each range.
#[derive(Clone, Default)]
struct Track(BTreeMap<u32, Range>);

impl Track {
    fn overlapping(&self, range: Range) -> impl Iterator<Item = Range> {
        self.0.range(..range.end).rev().map(|(_, &it)| it).take_while(move |it| it.end > range.start)
    }

    fn admits(&self, other: &Track) -> bool {
        let (long, short) = if self.0.len() >= other.0.len() { (self, other) } else { (other, self) };
        short.0.values().all(|&range| long.overlapping(range).all(|it| it.origin == range.origin))
    }

    fn add(&mut self, mut range: Range) {
        while let Some(old) = { self.overlapping(range).next() } {
            self.0.remove(&old.start);
            (range.start, range.end) = (range.start.min(old.start), range.end.max(old.end));
        }
        self.0.insert(range.start, range);
    }
}

/// Variables at fixed distances from each other. The bundle of a whole file counts from its first register.
#[derive(Clone, Default)]
struct Bundle {
    members: Vec<Variable>,
    tracks: BTreeMap<i64, Track>,
    /// Its position 0 needs a number that leaves the second when divided by the first.
    alignment: (i64, i64),
    weight: u64,
}

impl Bundle {
    fn extent(&self) -> std::ops::Range<i64> {
        let end = |entry: Option<(&i64, _)>| entry.map_or(0, |(&at, _)| at);
        end(self.tracks.first_key_value())..end(self.tracks.last_key_value()) + 1
    }

    /// The alignment that both need, with `other` at position `shift`. `None` if they cannot lie so.
    fn admits(&self, other: &Bundle, shift: i64) -> Option<(i64, i64)> {
        let theirs = (other.alignment.0, (other.alignment.1 - shift).rem_euclid(other.alignment.0));
        let (loose, strict) = (self.alignment.min(theirs), self.alignment.max(theirs));
        let is_free = |(at, track)| self.tracks.get(&(at + shift)).is_none_or(|own| own.admits(track));
        (strict.1 % loose.0 == loose.1 && other.tracks.iter().map(|(&at, it)| (at, it)).all(is_free)).then_some(strict)
    }

    fn start(&self) -> Option<u32> {
        self.tracks.values().filter_map(|track| track.0.keys().next().copied()).min()
    }
}

/// Assigns one register file.
struct Assigner<'c, 'a> {
    code: &'c Code<'a>,
    file: RegisterClassId,
    /// The registers from here on are not to be had, unless a variable is pinned to one.
    limit: u32,
    /// The first is the file's own.
    bundles: Vec<Bundle>,
    homes: SecondaryMap<Variable, (usize, i64)>,
}

const FILE: usize = 0;

pub fn run(code: &Code, function: &Function, ranges: &Ranges) -> Result<Assignment> {
    let description = code.description;
    let mut assignment = Assignment { numbers: SecondaryMap::new(), spills: SecondaryMap::new() };
    let files = description.register_classes.iter().filter(|(_, class)| class.copyable && class.masks_in.is_none());
    let (per_lane, shared): (Vec<_>, Vec<_>) = files.partition(|(_, class)| class.per_lane);
    let lanes = description.wave_size().unwrap_or(1);
    let crowded = || Error::new(&function.location, format!("`{}` needs more registers than there are", function.name));
    for &(file, _) in &shared {
        let limit = amdhsa::register_limit(description, function, file);
        assign_file(code, ranges, file, limit, &mut assignment).ok_or_else(crowded)?;
    }
    for (at, &(file, class)) in per_lane.iter().enumerate() {
        let carried = shared.iter().filter(|_| at == 0);
        let counts: Vec<_> = carried.map(|&(id, _)| (id, assignment.spills[id].count.div_ceil(lanes))).collect();
        let limit = amdhsa::register_limit(description, function, file).checked_sub(counts.iter().map(|it| it.1).sum());
        let used = limit.and_then(|limit| assign_file(code, ranges, file, limit, &mut assignment));
        let mut free = class.members.iter().copied().skip(used.ok_or_else(crowded)? as usize);
        counts
            .into_iter()
            .for_each(|(id, n)| assignment.spills[id].carriers = free.by_ref().take(n as usize).collect());
    }
    for (variable, data) in code.variables.iter().filter(|(_, data)| data.is_state) {
        assignment.numbers[variable] = data.pinned.unwrap_or(0);
    }
    Ok(assignment)
}

/// Gives how many registers it took.
fn assign_file(code: &Code, ranges: &Ranges, file: RegisterClassId, limit: u32, into: &mut Assignment) -> Option<u32> {
    let mut assigner = Assigner::new(code, ranges, file, limit)?;
    if !assigner.place(false) {
        let temporaries = limit.checked_sub(most_named(code, file))? / MAX_ALIGNMENT * MAX_ALIGNMENT..limit;
        assigner = Assigner::new(code, ranges, file, temporaries.start)?;
        assigner.place(true);
        let count = (assigner.bundles[FILE].extent().end - i64::from(FIRST_SPILLED)).max(0) as u32;
        into.spills[file] = Spills { count, temporaries, carriers: Vec::new() };
    }
    for &variable in &assigner.bundles[FILE].members {
        into.numbers[variable] = assigner.homes[variable].1 as u32;
    }
    let highest = assigner.bundles[FILE].tracks.range(..i64::from(limit)).next_back().map_or(0, |it| *it.0 as u32 + 1);
    Some(highest.max(into.spills[file].temporaries.end))
}

/// Each spilled variable of a step gets temporaries of its own, in a piece that starts at a multiple of this.
pub const MAX_ALIGNMENT: u32 = 4;

/// How many temporaries any step can need.
fn most_named(code: &Code, file: RegisterClassId) -> u32 {
    let steps = code.legs.values().flat_map(|leg| &leg.steps);
    let size = |port: &Port| code.data(port.first).span.next_multiple_of(MAX_ALIGNMENT);
    let named = steps.filter(|step| !matches!(step.action, Action::Copy | Action::Forget)).map(|step| {
        let ports = step.operands.iter().chain(&step.results);
        ports.filter(|port| code.file(port.first) == file && !code.data(port.first).is_state).map(size).sum()
    });
    named.max().unwrap_or(0).max(MAX_ALIGNMENT)
}

impl<'c, 'a> Assigner<'c, 'a> {
    fn new(code: &'c Code<'a>, ranges: &Ranges, file: RegisterClassId, limit: u32) -> Option<Self> {
        // No other alignment is stricter than the file's, whose position 0 is register 0.
        let bundles = vec![Bundle { alignment: (1 << 32, 0), ..Bundle::default() }];
        let mut assigner = Assigner { code, file, limit, bundles, homes: SecondaryMap::new() };
        for (variable, data) in code.variables.iter().filter(|(_, it)| !it.is_state && code.file(it.first) == file) {
            let mut tracks = BTreeMap::<i64, Track>::new();
            for at in 0..data.span {
                let track = tracks.entry(at.into()).or_default();
                ranges[Unit::new(data.first.index() + at as usize)].iter().for_each(|&range| track.add(range));
            }
            let alignment = (code.description.alignment(file, data.span).into(), 0);
            assigner.homes[variable] = (assigner.bundles.len(), 0);
            assigner.bundles.push(Bundle { members: vec![variable], tracks, alignment, weight: 0 });
            if data.pinned.is_some_and(|it| !assigner.lay_over(FILE, assigner.bundles.len() - 1, it.into())) {
                return None;
            }
        }
        assigner.coalesce();
        Some(assigner)
    }

    fn is_own(&self, unit: Unit) -> bool {
        self.code.file(unit) == self.file && !self.code.data(unit).is_state
    }

    fn home(&self, unit: Unit) -> (usize, i64) {
        let (bundle, position) = self.homes[self.code.units[unit].variable];
        (bundle, position + i64::from(self.code.offset(unit)))
    }

    fn coalesce(&mut self) {
        let mut copies = Vec::new();
        for leg in self.code.legs.values() {
            for step in leg.steps.iter().filter(|step| step.action != Action::Forget) {
                if step.action == Action::Copy {
                    copies.extend(step.pairs().filter(|it| self.is_own(it.1)).map(|pair| (leg.weight, pair)));
                    continue;
                }
                for unit in step.reads().chain(step.writes()) {
                    let bundle = self.is_own(unit).then(|| self.home(unit).0);
                    bundle.into_iter().for_each(|bundle| self.bundles[bundle].weight += leg.weight);
                }
            }
        }
        copies.sort_by_key(|&(weight, _)| Reverse(weight));
        for (_, (from, to)) in copies {
            let mut homes = [self.home(from), self.home(to)];
            homes.sort_by_key(|&(bundle, _)| (bundle != FILE, Reverse(self.bundles[bundle].members.len())));
            let [(large, there), (small, here)] = homes;
            let (own, theirs, shift) = (self.bundles[large].extent(), self.bundles[small].extent(), there - here);
            let fits = match large {
                FILE => small != FILE && self.may_take(small, shift),
                _ => own.end.max(theirs.end + shift) - own.start.min(theirs.start + shift) <= MAX_BUNDLE,
            };
            if large != small && fits {
                self.lay_over(large, small, shift);
            }
        }
    }

    /// Whether the members of a bundle may have the registers from `first` on.
    fn may_take(&self, bundle: usize, first: i64) -> bool {
        let (description, extent) = (self.code.description, self.bundles[bundle].extent());
        if first + extent.start >= 0 && first + extent.end <= self.limit.into() {
            return true;
        }
        // Beyond the limit there may be a register that only masks can have.
        let is_free = |&variable: &Variable| {
            let class = &description.register_classes[self.code.variables[variable].class];
            let number = usize::try_from(first + self.homes[variable].1).ok().filter(|_| class.masks_in.is_some());
            let file = &description.register_classes[self.file].members;
            let is_special = |number: usize| file.get(number).is_some_and(|&it| description.registers[it].reserved);
            let register = number.filter(|&it| is_special(it)).and_then(|it| class.members.get(it));
            register.is_some_and(|&register| !description.registers[register].reserved)
        };
        self.bundles[bundle].members.iter().all(is_free)
    }

    fn lay_over(&mut self, large: usize, small: usize, shift: i64) -> bool {
        let Some(alignment) = self.bundles[large].admits(&self.bundles[small], shift) else { return false };
        let Bundle { members, tracks, weight, .. } = std::mem::take(&mut self.bundles[small]);
        members.iter().for_each(|&member| self.homes[member] = (large, self.homes[member].1 + shift));
        let bundle = &mut self.bundles[large];
        (bundle.alignment, bundle.weight) = (alignment, bundle.weight + weight);
        bundle.members.extend(members);
        for (at, track) in tracks {
            let own = bundle.tracks.entry(at + shift).or_default();
            track.0.into_values().for_each(|range| own.add(range));
        }
        true
    }

    /// Lays every bundle over the file. False if one finds no room.
    fn place(&mut self, may_spill: bool) -> bool {
        let mut order: Vec<usize> = (FILE + 1..self.bundles.len()).collect();
        order.retain(|&at| !self.bundles[at].members.is_empty());
        order.sort_by_cached_key(|&at| {
            let bundle = &self.bundles[at];
            let length: u64 =
                bundle.tracks.values().flat_map(|it| it.0.values()).map(|it| u64::from(it.end - it.start)).sum();
            let density = if may_spill { (u128::from(bundle.weight) << 16) / u128::from(length.max(1)) } else { 0 };
            (Reverse(density), Reverse(bundle.tracks.len().min(MAX_ALIGNMENT as usize)), bundle.start())
        });
        let mut next_spilled = i64::from(FIRST_SPILLED);
        order.into_iter().all(|at| {
            let (extent, limit) = (self.bundles[at].extent(), i64::from(self.limit));
            if (-extent.start..=limit - extent.end).any(|first| self.lay_over(FILE, at, first)) {
                return true;
            }
            self.bundles[at].alignment = (1, 0);
            // Only the latest spills are tried for room to share, so that many take linear time.
            let lowest = (next_spilled - limit).max(FIRST_SPILLED.into());
            let found = (lowest..).take_while(|_| may_spill).find(|&it| self.lay_over(FILE, at, it - extent.start));
            next_spilled = next_spilled.max(found.unwrap_or(0));
            found.is_some()
        })
    }
}
