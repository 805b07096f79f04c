//! The `reduction` clause: a private copy of each item, and their merging by the lowering of `gpu.all_reduce`.
//!
//! What moves between work items is an item's state. That is its scalars, if they are known and few. Any other item
//! lies in the workspace and is combined there, and its state only says whose copy holds the total so far.

use tdgen::model::{CoreOp, Gpu, Type};

use super::clauses::{Clause, Clauses};
use super::recipes::{Contents, held_type, is_plain_address, yields};
use super::{Runners, Share};
use crate::Result;
use crate::ir::Value;
use crate::mlir::{self, Operation};
use crate::stages::import::function::{Importer, Parts, integers};
use crate::stages::import::gpu::Combine;
use crate::stages::import::refuse;

// The regions of `omp.declare_reduction`.
const ALLOC: usize = 0;
const INIT: usize = 1;
const COMBINER: usize = 2;
const CLEANUP: usize = 4;

/// A larger item that is passed by reference stays where it is.
const MAX_MOVED_BYTES: u64 = 256;

#[derive(Clone)]
pub struct Item<'d> {
    recipe: Operation<'d>,
    form: Form,
    /// The variable that gets the total.
    original: Parts,
    /// Empty until it is made.
    pub(super) copy: Parts,
    /// Where the area that holds the copy starts in the workspace.
    start: Value,
}

#[derive(Clone)]
enum Form {
    /// The recipe's regions take and yield values.
    Values(Contents),
    /// They take variables, whose contents move.
    Moved(Contents),
    /// They take variables, which stay. A public one is combined by other work items.
    InPlace { is_public: bool },
}

impl Item<'_> {
    /// The same item, whose total goes to this one's copy.
    pub(super) fn merging_into_copy(&self) -> Self {
        let form = if let Form::Values(_) = self.form { self.form.clone() } else { Form::InPlace { is_public: false } };
        Item { form, original: self.copy.clone(), ..self.clone() }
    }

    fn state_types(&self) -> Vec<Type> {
        match &self.form {
            Form::Values(contents) | Form::Moved(contents) => contents.leaves.iter().map(|leaf| leaf.1).collect(),
            Form::InPlace { .. } => vec![Type::I32],
        }
    }

    fn is_in_place(&self) -> bool {
        matches!(self.form, Form::InPlace { .. })
    }
}

/// Each item with its share of the state of all.
fn split<'i, 'd>(items: &'i [Item<'d>], mut state: &'i [Value]) -> impl Iterator<Item = (&'i Item<'d>, &'i [Value])> {
    items.iter().map(move |item| {
        let (own, rest) = state.split_at(item.state_types().len());
        state = rest;
        (item, own)
    })
}

/// The allocation that is the whole private copy, if the recipe allocates nothing else.
fn sole_allocation(recipe: Operation) -> Option<Operation> {
    let (regions, mut allocations) = (recipe.regions(), Vec::new());
    for op in [ALLOC, INIT].into_iter().flat_map(|at| regions[at].blocks()).flat_map(mlir::Block::operations) {
        op.walk(&mut |op| {
            allocations.extend((op.name().contains("alloc") || op.name().ends_with("call")).then_some(op))
        });
    }
    let &[allocation] = &allocations[..] else { return None };
    let memory =
        *allocation.results().first().filter(|_| matches!(allocation.name(), "llvm.alloca" | "memref.alloc"))?;
    let gives = |region: usize, value| yields(regions[region]).all(|last| last.operands()[..] == [value]);
    let given = regions[INIT].entry()?.arguments().get(1).copied();
    (gives(ALLOC, memory) && gives(INIT, given.unwrap_or(memory))).then_some(allocation)
}

impl<'d> Importer<'_, 'd> {
    pub(super) fn items(&mut self, clauses: &Clauses<'d>) -> Result<Vec<Item<'d>>> {
        let (op, start) = (clauses.op, self.code.word(0));
        let is_public = match op.name() {
            "omp.teams" => self.omp.league.is_some_and(|league| league.op == op),
            name => name != "omp.simd" && self.omp.place.runners == Runners::Threads,
        };
        let (recipes, by_reference) = (self.recipes(op, "reduction_syms")?, integers(op, "reduction_byref"));
        let item = |(at, (recipe, &variable)): (usize, (Operation<'d>, &mlir::Value<'d>))| {
            let form = match by_reference.get(at).is_some_and(|&flag| flag != 0) {
                true => self.moved(recipe).filter(|_| is_public).map_or(Form::InPlace { is_public }, Form::Moved),
                false if is_plain_address(&variable.ty()) && recipe.regions()[ALLOC].entry().is_none() => {
                    Form::Values(self.contents(recipe, &*held_type(recipe, "type")?)?)
                }
                false => return Err(refuse(op, "this item of its reduction must be `byref`")),
            };
            Ok(Item { recipe, form, original: self.parts(variable), copy: Parts::new(), start })
        };
        recipes.into_iter().zip(clauses.operands(Clause::Reduction)).enumerate().map(item).collect()
    }

    /// The contents of an item that is passed by reference, if they can move.
    fn moved(&self, recipe: Operation<'d>) -> Option<Contents> {
        let allocation = sole_allocation(recipe)?;
        let ty = match allocation.operands().first() {
            None => Some(allocation.results()[0].ty()).filter(|ty| is_plain_address(ty))?,
            Some(count) => {
                let count = count.definition()?.attribute("value")?.integer()?;
                allocation.attribute("elem_type").filter(|_| count == 1)?.held_type()?
            }
        };
        self.extent(recipe, &ty).ok().filter(|extent| extent.bytes <= MAX_MOVED_BYTES)?;
        self.contents(recipe, &ty).ok().filter(|contents| contents.leaves.iter().all(|leaf| !leaf.1.is_pointer()))
    }

    pub(super) fn copy_items(&mut self, items: &mut [Item<'d>]) -> Result<()> {
        if items.is_empty() {
            return Ok(());
        }
        let mut copies = self.guarded(|importer| {
            let mut copies = Parts::new();
            for item in items.iter() {
                let is_public = matches!(item.form, Form::InPlace { is_public: true });
                copies.extend(importer.allocating(is_public, |importer| importer.neutral_copy(item))?);
            }
            Ok(copies)
        })?;
        let start = self.area_start(self.omp.place.area);
        items
            .iter_mut()
            .for_each(|item| (item.copy, item.start) = (copies.drain(..item.original.len()).collect(), start));
        Ok(())
    }

    fn neutral_copy(&mut self, item: &Item<'d>) -> Result<Parts> {
        let Item { recipe, original, .. } = item;
        let Form::Values(contents) = &item.form else {
            let memory = self.follow(*recipe, ALLOC, &[original])?.unwrap_or_default();
            let copy = self.follow(*recipe, INIT, &[original, &memory])?.filter(|copy| copy.len() == original.len());
            return copy.ok_or_else(|| refuse(*recipe, "what it yields does not fit the variable"));
        };
        let mold = recipe.regions()[INIT].entry().and_then(|entry| entry.arguments().first().copied());
        let before = match mold.is_some_and(|mold| mold.users().next().is_some()) {
            true => self.load_contents(original, contents),
            false => contents.leaves.iter().map(|leaf| self.code.poison(leaf.1)).collect(),
        };
        let neutral = self.follow(*recipe, INIT, &[&before])?.unwrap_or_default();
        let copy = self.new_variable(contents, original.len());
        self.store_contents(&copy, contents, &neutral);
        Ok(copy)
    }

    pub(super) fn state_types(&self, items: &[Item]) -> Vec<Type> {
        items.iter().flat_map(Item::state_types).collect()
    }

    /// Of this work item's own copies.
    pub(super) fn state(&mut self, items: &[Item]) -> Parts {
        let of_item = |item: &Item| match &item.form {
            Form::Values(contents) | Form::Moved(contents) => self.load_contents(&item.copy, contents),
            Form::InPlace { .. } => Parts::from_elem(item.start, 1),
        };
        items.iter().flat_map(of_item).collect()
    }

    /// A variable that holds `state`.
    fn variable_of(&mut self, item: &Item, state: &[Value]) -> Parts {
        if let Form::Values(contents) | Form::Moved(contents) = &item.form {
            let variable = self.new_variable(contents, item.copy.len());
            self.store_contents(&variable, contents, state);
            return variable;
        }
        if state[0] == item.start {
            return item.copy.clone();
        }
        let distance = self.code.binary(CoreOp::Sub, state[0], item.start);
        let distance = self.code.convert(distance, Type::I64);
        let moved =
            |&part: &Value| if self.code.ty(part).is_pointer() { self.code.offset(part, distance) } else { part };
        item.copy.iter().map(moved).collect()
    }

    /// The state of both together. It overwrites the copies of `low` that stay in place.
    pub fn combine_items(&mut self, items: &[Item<'d>], low: &[Value], high: &[Value]) -> Result<Parts> {
        let mut both = Parts::new();
        for ((item, low), (_, high)) in split(items, low).zip(split(items, high)) {
            if let Form::Values(_) = item.form {
                both.extend(self.follow(item.recipe, COMBINER, &[low, high])?.unwrap_or_default());
                continue;
            }
            let [into, from] = [low, high].map(|state| self.variable_of(item, state));
            self.follow(item.recipe, COMBINER, &[&into, &from])?;
            both.extend(match &item.form {
                Form::Moved(contents) => self.load_contents(&into, contents),
                _ => low.into(),
            });
        }
        Ok(both)
    }

    fn merge_into_originals(&mut self, items: &[Item<'d>], state: &[Value]) -> Result<()> {
        for (item, state) in split(items, state) {
            if let Form::Values(contents) = &item.form {
                let before = self.load_contents(&item.original, contents);
                let after = self.follow(item.recipe, COMBINER, &[&before, state])?.unwrap_or_default();
                self.store_contents(&item.original, contents, &after);
            } else {
                let from = self.variable_of(item, state);
                self.follow(item.recipe, COMBINER, &[&item.original, &from])?;
            }
        }
        Ok(())
    }

    /// Where no one else has the same originals at the same time.
    pub(super) fn merge_alone(&mut self, items: &[Item<'d>]) -> Result<()> {
        if items.is_empty() {
            return Ok(());
        }
        self.guarded_effect(|importer| {
            let state = importer.state(items);
            importer.merge_into_originals(items, &state)
        })
    }

    pub(super) fn merge_threads(&mut self, items: &[Item<'d>]) -> Result<()> {
        if items.is_empty() {
            return Ok(());
        }
        let state = self.guarded(|importer| Ok(importer.state(items)))?;
        self.merge_states(items, &state)
    }

    /// Combines the state of each thread, and the first thread merges the total into the originals.
    pub(super) fn merge_states(&mut self, items: &[Item<'d>], state: &[Value]) -> Result<()> {
        let (Some(gpu), Some(Share { count, .. })) = (self.context.gpu, self.omp.place.thread) else { return Ok(()) };
        let (mut merged, mut total) = (Vec::new(), Parts::new());
        for is_in_place in [false, true] {
            let alike = || split(items, state).filter(|(item, _)| item.is_in_place() == is_in_place);
            let (items, state): (Vec<Item>, Parts) =
                (alike().map(|it| it.0.clone()).collect(), alike().flat_map(|it| it.1).copied().collect());
            if !state.is_empty() {
                let gpu = Gpu { shuffles: gpu.shuffles && !is_in_place, ..gpu };
                let combine = Combine::Items { items: &items, is_in_place };
                let alone = super::Place { runners: Runners::Alone, ..self.omp.place };
                total.extend(self.at(alone, |importer| importer.reduce_workgroup(gpu, combine, count, state))?);
            }
            merged.extend(items);
        }
        self.code.barrier();
        self.in_first_thread(|importer| importer.merge_into_originals(&merged, &total))?;
        self.code.barrier();
        Ok(())
    }

    pub(super) fn release_items(&mut self, items: &[Item<'d>]) -> Result<()> {
        for item in items.iter().filter(|item| item.recipe.regions()[CLEANUP].entry().is_some()) {
            self.guarded_effect(|importer| {
                let copy = match &item.form {
                    Form::Values(contents) => importer.load_contents(&item.copy, contents),
                    _ => item.copy.clone(),
                };
                importer.follow(item.recipe, CLEANUP, &[&copy]).map(drop)
            })?;
        }
        Ok(())
    }
}
