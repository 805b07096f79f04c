//! Lets a load or store also advance its pointer, in place of an addition.
//!
//! The later readers of the old pointer then read the new one, with their offsets changed to match. Two instructions
//! are known to do the same when their meanings unfold to the same terms, so no description has to pair them up.

use std::sync::{Mutex, PoisonError};

use cranelift_entity::{EntitySet, SecondaryMap};
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use tdgen::Description;
use tdgen::model::{Builder, CoreOp, Datum, Environment, IllTyped, Op, OpId, Type, few, few_cloned};

use crate::ir::{Addresses, Block, Function, Inst, Value};

/// Of one pointer.
const MAX_READERS: usize = 64;
/// How many additions are tried for one access.
const MAX_TRIES: usize = 3;

/// A numbered term plus a constant, or a constant alone.
type Term = (Option<usize>, i64);

#[derive(PartialEq, Eq, Hash)]
enum Node {
    /// An operand, by its position.
    Given(usize),
    Apply(OpId, SmallVec<[Term; 3]>, SmallVec<[Datum; 1]>, Option<Type>),
}

#[derive(Default)]
struct Unfolded {
    results: SmallVec<[Term; 1]>,
    effects: Vec<Term>,
}

struct Unfolder<'a> {
    description: &'a Description,
    nodes: IndexSet<Node, FxBuildHasher>,
    effects: Vec<Term>,
}

/// An access: its op, immediates and types, where its pointer is, and how far that is to move.
type Question = (OpId, SmallVec<[Datum; 1]>, SmallVec<[Type; 3]>, usize, i64);

pub(super) struct Forms {
    /// The ops that access memory and overwrite an operand with their last result.
    ops: Vec<OpId>,
    /// The op and the immediates that also advance the pointer.
    answers: Mutex<FxHashMap<Question, Option<Form>>>,
    /// Whether an instruction does the same from the advanced pointer.
    rebasings: Mutex<FxHashMap<Question, bool>>,
}

type Form = (OpId, SmallVec<[Datum; 1]>);

impl Forms {
    pub fn new(description: &Description) -> Forms {
        let advances = |&(id, op): &(OpId, &Op)| {
            let is_tied = op.signature.results.last().is_some_and(|port| port.tied.is_some());
            is_tied && (op.effects.reads || op.effects.writes) && op.meaning.is_some() && description.is_available(id)
        };
        let ops = description.ops.iter().filter(advances).map(|(id, _)| id).collect();
        Forms { ops, answers: Mutex::default(), rebasings: Mutex::default() }
    }
}

struct Advancer<'a> {
    description: &'a Description,
    function: &'a Function,
    addresses: Addresses<'a>,
    advancing: &'a Forms,
    /// Where each value is defined, unless a terminator reads it.
    homes: SecondaryMap<Value, Option<Block>>,
    /// The bases from which something is loaded.
    loaded: EntitySet<Value>,
    /// Those of all blocks, in order. An addition that has been absorbed is `None`.
    insts: Vec<(Block, Option<Inst>)>,
    /// The positions that read each value, in order.
    readers: SecondaryMap<Value, SmallVec<[usize; 2]>>,
    /// The positions of each block's additions to each base.
    additions: FxHashMap<(Block, Value), Vec<usize>>,
}

/// Needs blocks in reverse postorder.
pub(super) fn run(description: &Description, advancing: &Forms, function: &mut Function) {
    if advancing.ops.is_empty() || description.gpu().is_some() {
        return;
    }
    let (addresses, mut homes) = (Addresses::new(description, function), function.value_map());
    let mut insts = Vec::with_capacity(function.insts().count());
    for (block, data) in &mut function.blocks {
        data.definitions().for_each(|value| homes[value] = Some(block));
        data.terminator.uses().for_each(|value| homes[value] = None);
        insts.extend(data.insts.drain(..).map(|inst| (block, Some(inst))));
    }
    let (loaded, readers, additions) = Default::default();
    let mut pass = Advancer { description, function, addresses, advancing, homes, loaded, insts, readers, additions };
    (0..pass.insts.len()).for_each(|at| pass.note(at));
    (0..pass.insts.len()).for_each(|at| _ = pass.advance(at));
    for (block, inst) in pass.insts {
        function.blocks[block].insts.extend(inst);
    }
}

impl Advancer<'_> {
    fn note(&mut self, at: usize) {
        let (block, Some(inst)) = &self.insts[at] else { return };
        for &operand in &inst.operands {
            self.readers[operand].push(at);
            if self.description.ops[inst.op].effects.reads {
                self.loaded.insert(self.addresses.of(operand).base);
            }
        }
        if let Some(sum) = self.sum_at(at) {
            self.additions.entry((*block, self.addresses.of(sum).base)).or_default().push(at);
        }
    }

    /// The result of the instruction, if it only adds a constant.
    fn sum_at(&self, at: usize) -> Option<Value> {
        let inst = self.insts[at].1.as_ref().filter(|inst| self.description.ops[inst.op].effects.is_pure())?;
        let ([_], [_], &[sum]) = (&inst.operands[..], &inst.immediates[..], &inst.results[..]) else { return None };
        (self.addresses.of(sum).base != sum).then_some(sum)
    }

    fn advance(&mut self, at: usize) -> Option<()> {
        let (block, access) = (self.insts[at].0, self.insts[at].1.as_ref()?);
        let effects = Some(self.description.ops[access.op].effects).filter(|it| it.reads || it.writes)?;
        let pointer = access.operands.iter().copied().rfind(|&it| self.function.values[it] == Type::I64)?;
        let (from, readers) = (self.addresses.of(pointer), &self.readers[pointer]);
        let later = &readers[readers.partition_point(|&it| it <= at)..];
        // A load would have to wait for whatever the store waits for.
        let holds_up_loads = effects.writes && self.loaded.contains(from.base);
        let is_read_once = access.operands.iter().filter(|&&it| it == pointer).count() == 1;
        // Defined in this block, the pointer is read elsewhere only after this access.
        (self.homes[pointer] == Some(block) && later.len() <= MAX_READERS && !holds_up_loads && is_read_once)
            .then_some(())?;

        let nearby = self.additions.get(&(block, from.base)).into_iter().flatten().take(MAX_READERS);
        let additions = nearby.chain(later.iter().filter(|&&it| self.insts[it].0 != block));
        let additions = additions.filter_map(|&addition| Some((addition, self.sum_at(addition)?)));
        let is_unread = |&(_, sum): &(usize, Value)| self.readers[sum].first().is_none_or(|&it| it > at);
        let (addition, sum, changed) = additions.filter(is_unread).take(MAX_TRIES).find_map(|(addition, sum)| {
            let step = self.addresses.of(sum).offset.wrapping_sub(from.offset);
            let mut changed = vec![(at, self.advancing_form(access, pointer, sum, step)?)];
            for &reader in later.iter().filter(|&&it| it != addition) {
                let Some(inst) = &self.insts[reader].1 else { continue };
                changed.push((reader, self.rebased(inst, pointer, sum, step)?));
            }
            Some((addition, sum, changed))
        })?;
        self.insts[addition].1 = None;
        self.homes[sum] = self.homes[sum].and(Some(block));
        self.readers[sum].extend(changed[1..].iter().map(|it| it.0));
        self.readers[sum].sort_unstable();
        changed.into_iter().for_each(|(at, inst)| self.insts[at].1 = Some(inst));
        Some(())
    }

    /// An instruction that does what `access` does, and also gives `sum`, which is `pointer + step`.
    fn advancing_form(&self, access: &Inst, pointer: Value, sum: Value, step: i64) -> Option<Inst> {
        let position = access.operands.iter().position(|&it| it == pointer)?;
        let results: SmallVec<[Value; 1]> = access.results.iter().copied().chain([sum]).collect();
        let mut answers = self.advancing.answers.lock().unwrap_or_else(PoisonError::into_inner);
        let answer = answers.entry(self.question(access, position, step));
        let (op, immediates) = answer.or_insert_with(|| self.find_form(access, position, &results, step)).clone()?;
        Some(Inst { op, immediates, results, ..access.clone() })
    }

    fn question(&self, inst: &Inst, position: usize, step: i64) -> Question {
        let types = few(inst.operands.iter().chain(&inst.results).map(|&it| self.function.values[it]));
        (inst.op, few_cloned(&inst.immediates), types, position, step)
    }

    fn find_form(&self, access: &Inst, position: usize, results: &[Value], step: i64) -> Option<Form> {
        let mut unfolder = Unfolder::new(self.description);
        let operands = unfolder.given(&access.operands);
        let mut wanted = unfolder.unfold(self.function, access, &operands)?;
        wanted.results.push((operands[position].0, step));
        let (own, kept) = (&self.description.ops[access.op], access.immediates.len().saturating_sub(1));
        let with_step = access.immediates[..kept].iter().cloned().chain([Datum::Int(step.into())]).collect();
        let choices = [with_step, access.immediates.clone(), access.immediates[..kept].into()];
        let (operand_types, result_types) = (self.function.types(&access.operands), self.function.types(results));
        let is_alike = |&&id: &&OpId| {
            let (signature, results) = (&self.description.ops[id].signature, access.results.len());
            let ports = signature.operands.iter().chain(signature.results.iter().take(results));
            (signature.operands.len(), signature.results.len()) == (operands.len(), results + 1)
                && signature.results[results].tied == Some(position)
                && self.description.ops[id].effects == own.effects
                && ports.zip(own.signature.ports()).all(|(a, b)| a.class == b.class)
                && signature.bind_types(self.description, &operand_types, &result_types).is_some()
        };
        let forms = self.advancing.ops.iter().filter(is_alike).flat_map(|&op| choices.iter().map(move |it| (op, it)));
        let forms = forms.filter(|(op, it)| self.description.ops[*op].signature.immediates.len() == it.len());
        forms
            .map(|(op, immediates)| Inst {
                op,
                immediates: immediates.clone(),
                results: results.into(),
                ..access.clone()
            })
            .find(|form| unfolder.unfold(self.function, form, &operands).is_some_and(|it| it.equals(&wanted)))
            .map(|form| (form.op, form.immediates))
    }

    /// `reader`, with `sum` for `pointer`.
    fn rebased(&self, reader: &Inst, pointer: Value, sum: Value, step: i64) -> Option<Inst> {
        let is_tied = self.description.ops[reader.op].signature.results.iter().any(|port| port.tied.is_some());
        let mut inst = reader.clone();
        let offset = inst.immediates.last_mut().filter(|_| !is_tied)?;
        *offset = Datum::Int(offset.int()?.checked_sub(step.into())?);
        let position = reader.operands.iter().positions(|&it| it == pointer).exactly_one().ok()?;
        inst.operands[position] = sum;
        let does_the_same = || {
            let mut unfolder = Unfolder::new(self.description);
            let mut operands = unfolder.given(&reader.operands);
            let wanted = unfolder.unfold(self.function, reader, &operands)?;
            operands[position].1 = step;
            Some(unfolder.unfold(self.function, &inst, &operands)?.equals(&wanted))
        };
        let mut answers = self.advancing.rebasings.lock().unwrap_or_else(PoisonError::into_inner);
        let answer =
            *answers.entry(self.question(reader, position, step)).or_insert_with(|| does_the_same() == Some(true));
        answer.then_some(inst)
    }
}

impl Unfolded {
    fn equals(&self, other: &Unfolded) -> bool {
        self.results == other.results && self.effects == other.effects
    }
}

impl<'a> Unfolder<'a> {
    fn new(description: &'a Description) -> Self {
        Unfolder { description, nodes: IndexSet::default(), effects: Vec::new() }
    }

    fn given(&mut self, values: &[Value]) -> SmallVec<[Term; 3]> {
        (0..values.len()).map(|at| (Some(self.nodes.insert_full(Node::Given(at)).0), 0)).collect()
    }

    /// `None` also if the instruction is not well formed.
    fn unfold(&mut self, function: &Function, inst: &Inst, operands: &[Term]) -> Option<Unfolded> {
        let description = self.description;
        let environment = Environment::new(function.bind(description, inst)?, operands);
        self.effects.clear();
        let results = description.ops[inst.op].meaning.as_ref()?.instantiate(description, environment, self).ok()?;
        Some(Unfolded { results, effects: std::mem::take(&mut self.effects) })
    }
}

impl Builder for Unfolder<'_> {
    type Value = Term;
    type Error = IllTyped;

    fn build(
        &mut self,
        op: OpId,
        operands: &[Term],
        immediates: &[Datum],
        result: Option<Type>,
    ) -> Result<Option<Term>, IllTyped> {
        let data = &self.description.ops[op];
        let term = match (data.core.filter(|_| result == Some(Type::I64)), operands, immediates) {
            (Some(CoreOp::Const), _, &[Datum::Int(value)]) => (None, value as i64),
            (Some(CoreOp::Add), &[(base, a), (None, b)], _) => (base, a.wrapping_add(b)),
            _ => (
                Some(
                    self.nodes
                        .insert_full(Node::Apply(op, operands.into(), immediates.iter().cloned().collect(), result))
                        .0,
                ),
                0,
            ),
        };
        self.effects.extend((!data.effects.is_pure()).then_some(term));
        Ok(result.map(|_| term))
    }
}
