//! Replaces several chosen instructions by one with several outputs, where that is cheaper and the order allows it.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use tdgen::graph::{Graph, Id, Site};
use tdgen::selection::{Group, Instruction, Selector};

use super::extract::Extraction;
use super::sites::Sites;
use super::strided::{Found, Strided};
use super::structures::Structures;
use super::ways::{Kind, Way};

/// How many accesses before and after one are tried as its partners.
const NEIGHBOURS: usize = 4;

/// Who reads a class, as far as overwriting its register is concerned.
#[derive(Clone, Copy, Default)]
struct Readers {
    floating: usize,
    last_pinned: Option<Site>,
    is_loaded_from: bool,
}

/// For each class, a site that dominates all that need it.
struct Deadlines {
    sites: Vec<Option<Site>>,
    undo: Vec<(Id, Option<Site>)>,
}

/// The operands and results that must lie in consecutive registers.
fn tuple_members<'a>(graph: &'a Graph, instruction: &'a Instruction, results: &'a [Id]) -> impl Iterator<Item = Id> {
    let signature = &graph.description().ops[instruction.op].signature;
    let operands = signature.operand_tuples.iter().filter_map(|tuple| instruction.operands.get(tuple.clone()));
    let results = signature.result_tuples.iter().filter_map(|tuple| results.get(tuple.clone()));
    operands.chain(results).flatten().map(|&it| if usize::from(it) < graph.size() { graph.find(it) } else { it })
}

impl<'d> Extraction<'_, 'd> {
    pub fn fuse(
        &mut self,
        selector: &Selector<'d>,
        structures: &Structures,
        forms: impl Fn(Instruction, &mut dyn FnMut(Instruction)),
        way_of: impl Fn(Instruction, usize) -> Way,
    ) {
        let graph = self.ways.graph;
        let needed = self.ways.order.iter().copied().filter(|&it| usize::from(it) < graph.size() && self.is_needed(it));
        let (mut pinned, floating): (Vec<Id>, Vec<Id>) = needed.partition(|&class| self.chosen(class).site.is_some());
        pinned.retain(|&class| matches!(self.chosen(class).kind, Kind::Compute(..)));
        pinned.sort_by_key(|&class| self.chosen(class).site);
        let Some(mut deadlines) = self.deadlines() else { return };
        let readers = self.readers();
        let around = |at: usize| &pinned[at.saturating_sub(NEIGHBOURS)..pinned.len().min(at + NEIGHBOURS + 1)];
        let mut in_tuples = FxHashSet::default();
        for &class in &floating {
            if let Kind::Compute(instruction, _) = &self.chosen(class).kind {
                in_tuples.extend(tuple_members(graph, instruction, &[]));
            }
        }
        let strided = Strided::new(graph, structures, &floating);
        let stores = pinned.iter().enumerate().flat_map(|(at, &class)| strided.stores(class, around(at)));
        for found in strided.loads(&floating).into_iter().chain(stores) {
            let Some(group) = self.strided_group(found, &mut deadlines) else { continue };
            if self.try_group(&group, &way_of, &readers, &mut deadlines) {
                in_tuples.extend(tuple_members(graph, &group.instruction, &group.outputs));
            }
        }
        // A floating leader may absorb loads, so it goes before they pair up.
        let leaders = floating.iter().map(|&class| (class, &[][..]));
        for (class, neighbours) in leaders.chain(pinned.iter().enumerate().map(|(at, &class)| (class, around(at)))) {
            let is_free = |class: Id| self.is_needed(class) && matches!(self.chosen(class).kind, Kind::Compute(..));
            if !is_free(class) || !selector.may_lead_group(graph, class) {
                continue;
            }
            let siblings = graph.nodes(class).iter().filter_map(|node| node.operands.first());
            let siblings = siblings.flat_map(|&operand| graph.users(operand).take(2 * NEIGHBOURS));
            // Where the leader absorbs a load, its partners may not have absorbed theirs.
            let absorbs = graph.nodes(class).iter().all(|node| node.site.is_none());
            let absorbing = neighbours.iter().filter(|_| absorbs).flat_map(|&load| graph.users(load).take(2));
            let nearby: Vec<Id> = neighbours.iter().copied().chain(siblings).chain(absorbing).collect();
            let mut groups = Vec::new();
            for Group { instruction, outputs } in selector.groups(graph, class, &nearby, is_free) {
                forms(instruction, &mut |instruction| groups.push(Group { instruction, outputs: outputs.clone() }));
            }
            let moves = |group: &Group| self.moves_for(&way_of(group.instruction.clone(), 0));
            let size = |group: &Group| (group.outputs.len(), group.instruction.sites.len());
            groups.sort_by_cached_key(|group| (std::cmp::Reverse(size(group)), moves(group)));
            for group in groups {
                // A value that must lie in two runs of registers needs a copy, which undoes the gain.
                let members = || tuple_members(graph, &group.instruction, &group.outputs);
                let needs_copies = !members().all_unique() || members().any(|member| in_tuples.contains(&member));
                if !needs_copies && self.try_group(&group, &way_of, &readers, &mut deadlines) {
                    in_tuples.extend(members());
                    break;
                }
            }
        }
    }

    /// `None` if an output is no longer needed, or is another group's. A result that nothing reads gets a class.
    fn strided_group(&mut self, Found { instruction, outputs }: Found, deadlines: &mut Deadlines) -> Option<Group> {
        let is_free = |&class: &Id| self.is_needed(class) && !matches!(self.chosen(class).kind, Kind::Output(_));
        outputs.iter().flatten().all(is_free).then_some(())?;
        let mut unread = || {
            deadlines.sites.push(None);
            self.add_class(Way::free(Kind::Same, None, None), Sites::ENTRY)
        };
        Some(Group { instruction, outputs: outputs.into_iter().map(|it| it.unwrap_or_else(&mut unread)).collect() })
    }

    fn try_group(
        &mut self,
        group: &Group,
        way_of: &impl Fn(Instruction, usize) -> Way,
        readers: &[Readers],
        deadlines: &mut Deadlines,
    ) -> bool {
        let Some((way, ready)) = self.group_way(group, way_of, readers) else { return false };
        let site = way.site;
        let shared = self.add_class(way, ready);
        deadlines.sites.push(None);
        let cost = self.cost;
        let before: Vec<usize> = group.outputs.iter().map(|&output| self.choices[usize::from(output)].way).collect();
        for (at, &output) in group.outputs.iter().enumerate() {
            let is_result = at < group.instruction.results.len();
            let register_class = is_result.then(|| way_of(group.instruction.clone(), at).register_class).flatten();
            let class = self.ways.at(output);
            class.ways.push(Way { register_class, ..Way::free(Kind::Output(at), Some(shared), None) });
            class.ready.push(ready);
            let way = class.ways.len() - 1;
            self.choose(output, way);
        }
        deadlines.undo.clear();
        let is_better = self.cost < cost && self.is_in_time(group, shared, site, deadlines);
        if !is_better {
            deadlines.undo.drain(..).rev().for_each(|(class, site)| deadlines.sites[usize::from(class)] = site);
            for (&output, way) in group.outputs.iter().zip(before) {
                self.choose(output, way);
                self.ways.at(output).ways.pop();
                self.ways.at(output).ready.pop();
            }
        }
        is_better
    }

    /// Reads happen at the first of their sites, so that each result is there in time, and writes at the last.
    fn group_way(
        &self,
        group: &Group,
        way_of: &impl Fn(Instruction, usize) -> Way,
        readers: &[Readers],
    ) -> Option<(Way, Site)> {
        let (sites, covered) = (&self.ways.skeleton.sites, &group.instruction.sites);
        let mut way = way_of(group.instruction.clone(), 0);
        let is_output = |site: Site| group.outputs.iter().any(|&output| self.chosen(output).site == Some(site));
        let mut writes = covered.iter().filter(|&&site| sites.is_observable(site)).peekable();
        if !covered.is_empty() {
            let (first, last) = sites.span(covered)?;
            way.site = Some(if writes.peek().is_some() { last } else { first });
        }
        writes.all(|&site| is_output(site)).then_some(())?;
        let first_output = group.outputs.iter().map(|&output| self.ways.of(output).rank).min()?;
        let is_sound = |operand: Id| match way.site {
            Some(_) => !group.outputs.contains(&operand),
            None => self.ways.of(operand).rank < first_output,
        };
        way.classes().all(is_sound).then_some(())?;
        let ready = self.ways.ready(&way)?;
        let signature = &self.ways.graph.description().ops[group.instruction.op].signature;
        let mut overwritten = signature.results.iter().filter_map(|result| Some(way.operands[result.tied?].0));
        overwritten.all(|operand| self.dies_in(group, operand, ready, readers)).then_some((way, ready))
    }

    /// Whether the group could overwrite `operand` without a copy, which would undo its gain.
    fn dies_in(&self, group: &Group, operand: Id, site: Site, readers: &[Readers]) -> bool {
        let sites = &self.ways.skeleton.sites;
        let Readers { floating, last_pinned, is_loaded_from } = readers[usize::from(operand)];
        let absorbed = group.outputs.iter().map(|&output| self.chosen(output));
        let absorbed = absorbed.filter(|way| way.site.is_none() && way.classes().contains(&operand)).count();
        let is_covered = |last: Site| last <= site || group.instruction.sites.contains(&last);
        let in_same_loop = |&ready: &Site| sites.loop_depth(ready) == sites.loop_depth(site);
        // The next load would have to wait for whatever this store waits for.
        let holds_up_loads = is_loaded_from && group.instruction.sites.iter().any(|&it| sites.is_observable(it));
        floating <= absorbed
            && !holds_up_loads
            && last_pinned.is_none_or(is_covered)
            && self.ways.of(operand).ready.iter().all(in_same_loop)
    }

    fn readers(&self) -> Vec<Readers> {
        let mut readers = vec![Readers::default(); self.choices.len()];
        let chosen = self.ways.order.iter().filter(|&&class| self.is_needed(class)).map(|&class| self.chosen(class));
        let reads = chosen.flat_map(|way| way.classes().map(|operand| (way.site, operand)));
        for (site, class) in reads.chain(self.ways.demands().map(|(site, class)| (Some(site), class))) {
            let readers = &mut readers[usize::from(class)];
            readers.floating += usize::from(site.is_none());
            readers.last_pinned = readers.last_pinned.max(site);
            let inst = site.and_then(|site| self.ways.skeleton.inst_at(site));
            readers.is_loaded_from |= inst.is_some_and(|it| self.ways.graph.description().ops[it.op].effects.reads);
        }
        readers
    }

    fn is_in_time(&self, group: &Group, shared: Id, site: Option<Site>, deadlines: &mut Deadlines) -> bool {
        let results = &group.outputs[..group.instruction.results.len()];
        let due = |deadlines: &Deadlines, result: &Id| deadlines.sites[usize::from(*result)];
        let mut needs: Vec<Site> = results.iter().filter_map(|result| due(deadlines, result)).collect();
        needs.extend(site);
        let before_its_users = |deadlines: &Deadlines| {
            site.is_none() || results.iter().all(|it| due(deadlines, it).is_none_or(|due| Some(due) > site))
        };
        needs.into_iter().all(|need| self.require(shared, need, deadlines)) && before_its_users(deadlines)
    }

    /// Whether every needed class can be computed before it is needed.
    pub(super) fn is_timely(&self) -> bool {
        self.deadlines().is_some()
    }

    fn deadlines(&self) -> Option<Deadlines> {
        let mut deadlines = Deadlines { sites: vec![None; self.choices.len()], undo: Vec::new() };
        let mut demands = self.ways.demands().sorted();
        demands.all(|(site, class)| self.require(class, site, &mut deadlines)).then_some(deadlines)
    }

    /// Records that `class` is needed at `site`, and says whether all that it reads is there by then.
    fn require(&self, class: Id, site: Site, deadlines: &mut Deadlines) -> bool {
        let sites = &self.ways.skeleton.sites;
        let mut pending = SmallVec::<[(Id, Site); 16]>::from_slice(&[(class, site)]);
        while let Some((class, site)) = pending.pop() {
            let (way, old) = (self.chosen(class), deadlines.sites[usize::from(class)]);
            let new = old.map_or(site, |old| sites.common(old, site));
            if old == Some(new) {
                continue;
            }
            deadlines.undo.push((class, old));
            deadlines.sites[usize::from(class)] = Some(new);
            let is_effect = matches!(way.kind, Kind::Output(_)) && self.ways.graph.facts(class).ty.is_none();
            match way.site {
                Some(pinned) if !sites.dominates(pinned, new) => return false,
                // A write that joined a later one happens with it.
                None if is_effect => pending.extend(way.classes().filter_map(|it| Some((it, self.chosen(it).site?)))),
                _ => pending.extend(way.classes().map(|operand| (operand, way.site.unwrap_or(new)))),
            }
        }
        true
    }
}
