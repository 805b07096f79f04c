//! The first steps of a kernel: it takes what is preloaded, opens its scratch memory, and loads its arguments.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use tdgen::model::{SequenceRole, Type};

use super::Classes;
use super::code::{Action, Code, Port, Step};
use crate::amdhsa::{Arguments, Preloaded, Preloads};
use crate::ir::{Block, Function, Inst, Location, Value};
use crate::{Error, Result};

/// The most words that one load fetches, in a pair of values.
const WIDEST_LOAD: u32 = 8;

struct Entry<'c, 'a> {
    code: &'c mut Code<'a>,
    location: &'c Location,
    steps: Vec<Step>,
    held: IndexMap<Preloaded, Port>,
}

pub fn steps(code: &mut Code, function: &Function, classes: &Classes, opens_scratch: bool) -> Result<Vec<Step>> {
    let description = code.description;
    let arguments = Arguments::of(description, function)?;
    let used: BTreeSet<Value> = function.blocks.values().flat_map(|block| block.uses()).collect();
    let parameters = function.blocks[Block::ENTRY].parameters.iter().copied().zip(arguments.parameters.iter().copied());
    let parameters: Vec<(Value, u32)> = parameters.filter(|&(value, _)| used.contains(&value)).collect();

    let mut asked = Preloaded::all_in(description, function)?;
    // Packed ids are all in one register, which the op with the most of them stands for.
    asked.sort_by_key(|&(what, _)| Reverse(what));
    if let Some(widest) = asked.iter().map(|it| it.0).find(|what| what.is_packed()) {
        asked.iter_mut().filter(|it| it.0.is_packed()).for_each(|it| it.0 = widest);
    }
    let mut wanted: BTreeSet<Preloaded> = asked.iter().map(|&(what, _)| what).collect();
    if !parameters.is_empty() || wanted.contains(&Preloaded::HiddenArguments) {
        wanted.insert(Preloaded::KernargSegmentPtr);
    }
    if opens_scratch && description.sequences.iter().any(|it| it.role == SequenceRole::OpenScratch) {
        wanted.extend(Preloaded::FOR_SCRATCH.into_iter().filter(|it| it.op(description).is_some()));
    }
    let mut entry = Entry { code, location: &function.location, steps: Vec::new(), held: IndexMap::new() };
    entry.take(&Preloads::new(description, wanted), &asked)?;
    entry.open_scratch();
    entry.find_hidden_arguments(asked.iter().any(|it| it.0 == Preloaded::HiddenArguments), arguments.hidden);
    for (what, value) in asked.into_iter().map(|(what, inst)| (what, inst.results[0])) {
        let held = entry.held.get(&what).filter(|&&port| Some(entry.code.class(port)) == classes[value]);
        let held =
            held.ok_or_else(|| Error::new(&function.location, format!("`{what}` is in the wrong register class")))?;
        entry.code.values[value] = Some(Port { ty: function.values[value], ..*held });
    }
    entry.load_arguments(function, classes, &parameters)?;
    Ok(entry.steps)
}

impl Entry<'_, '_> {
    fn take(&mut self, preloads: &Preloads, asked: &[(Preloaded, &Inst)]) -> Result<()> {
        let description = self.code.description;
        let mut copies = Vec::new();
        for &(what, number) in &preloads.numbers {
            let missing = || Error::new(self.location, format!("the target has no op that is preloaded with `{what}`"));
            let (op, class, ty) = what.op(description).ok_or_else(missing)?;
            let register = *description.register_classes[class].members.get(number as usize).ok_or_else(missing)?;
            let (there, own) = (self.code.pinned(register, ty), self.code.variable(class, ty));
            let own_inst = asked.iter().find(|it| it.0 == what).map(|it| (it.1.op, it.1.immediates.clone()));
            let (op, immediates) = own_inst.unwrap_or((op, Default::default()));
            self.steps.push(Step { immediates, ..Step::new(Action::Op(op), &[], &[there], self.location) });
            copies.extend(there.units().zip(own.units()));
            self.held.insert(what, own);
        }
        self.steps.push(self.code.define_by_copy(copies, self.location));
        Ok(())
    }

    fn open_scratch(&mut self) {
        if let [Some(&base), Some(&offset)] = Preloaded::FOR_SCRATCH.map(|what| self.held.get(&what)) {
            self.steps.push(Step::sequence(SequenceRole::OpenScratch, &[base, offset], &[], self.location));
        }
    }

    fn find_hidden_arguments(&mut self, are_used: bool, offset: u32) {
        if let Some(&base) = self.held.get(&Preloaded::KernargSegmentPtr).filter(|_| are_used) {
            let sum = self.code.variable(self.code.class(base), base.ty);
            self.steps.push(Step::sequence(SequenceRole::Offset, &[base], &[sum], self.location).with(offset));
            self.held.insert(Preloaded::HiddenArguments, sum);
        }
    }

    fn load_arguments(&mut self, function: &Function, classes: &Classes, parameters: &[(Value, u32)]) -> Result<()> {
        let Some(&base) = self.held.get(&Preloaded::KernargSegmentPtr) else { return Ok(()) };
        let words = |&(value, offset): &(Value, u32)| offset / 4..(offset + function.values[value].bytes()).div_ceil(4);
        let loaded = self.load_words(base, parameters.iter().flat_map(words).collect());
        for parameter @ &(value, offset) in parameters {
            let ty = function.values[value];
            let mut sources: Vec<Port> = words(parameter).map(|word| loaded[&word]).collect();
            if offset % 4 != 0 {
                let shifted = self.code.variable(self.code.class(base), Type::I32);
                let step = Step::sequence(SequenceRole::ShiftDown, &sources, &[shifted], self.location);
                self.steps.push(step.with(offset % 4 * 8));
                sources = vec![shifted];
            }
            let class = classes[value].filter(|&class| class == self.code.class(base));
            let unheld = || Error::new(self.location, format!("no scalar register holds an argument of type `{ty}`"));
            let own = self.code.variable(class.ok_or_else(unheld)?, ty);
            self.code.values[value] = Some(own);
            self.steps
                .push(self.code.define_by_copy(sources.iter().map(|it| it.first).zip(own.units()), self.location));
        }
        Ok(())
    }

    /// Each load takes the fewest words, a power of two, that cover those wanted within its reach.
    fn load_words(&mut self, base: Port, wanted: BTreeSet<u32>) -> BTreeMap<u32, Port> {
        let mut loaded = BTreeMap::new();
        for &first in &wanted {
            if loaded.contains_key(&first) {
                continue;
            }
            let last = wanted.range(first..first + WIDEST_LOAD).next_back().unwrap_or(&first);
            let count = (last - first + 1).next_power_of_two();
            let ty = Type::I32.with_lanes(count.min(WIDEST_LOAD / 2));
            let whole = self.code.variable_of_span(self.code.class(base), count, ty);
            let results: Vec<Port> = (0..count / ty.lanes).map(|at| whole.part(at * ty.lanes, ty.lanes, ty)).collect();
            let role = if results.len() == 1 { SequenceRole::LoadArgument } else { SequenceRole::LoadArgumentPair };
            self.steps.push(Step::sequence(role, &[base], &results, self.location).with(first * 4));
            loaded.extend((0..count).map(|at| (first + at, whole.part(at, 1, Type::I32))));
        }
        loaded
    }
}
