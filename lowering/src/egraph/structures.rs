//! Reads off an instruction's meaning where it sends each lane, between memory and several registers.

use std::sync::{Arc, Mutex, PoisonError};

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdgen::Description;
use tdgen::model::{Builder, CoreOp, Datum, Environment, IllTyped, Op, OpId, Statics, Type};

/// One op at one type. Its ports are its registers, then the address; a last result may be the address moved on.
pub(super) struct Structure {
    pub op: OpId,
    pub register: Type,
    pub results: SmallVec<[Type; 1]>,
    /// For each lane of each register in turn, its position in memory.
    pub positions: Vec<usize>,
    pub is_store: bool,
    pub step: Option<i128>,
}

/// By the type of a lane, for those that have been asked for.
#[derive(Default)]
pub struct Structures(Mutex<FxHashMap<Type, Vec<Arc<Structure>>>>);

impl Structures {
    pub(super) fn of(&self, description: &Description, lane: Type) -> Vec<Arc<Structure>> {
        let is_structured = |op: &Op| {
            let tuples = op.signature.operand_tuples.len() + op.signature.result_tuples.len();
            tuples == 1 && op.signature.immediates.is_empty() && !op.effects.is_pure()
        };
        let find = || {
            let patterns = description.patterns.iter();
            let patterns =
                patterns.filter(|it| is_structured(&description.ops[it.op]) && description.is_available(it.op));
            let instances = patterns.flat_map(|pattern| pattern.instances.iter().map(|statics| (pattern.op, statics)));
            instances.filter_map(|(op, statics)| Structure::new(description, op, statics, lane)).map(Arc::new).collect()
        };
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(lane).or_insert_with(find).clone()
    }
}

impl Structure {
    /// `None` unless the meaning is one access with shuffles, of this lane type.
    fn new(description: &Description, op: OpId, statics: &Statics, lane: Type) -> Option<Structure> {
        let Op { signature, meaning, .. } = &description.ops[op];
        let is_store = signature.result_tuples.is_empty();
        let tuple = signature.operand_tuples.first().or(signature.result_tuples.first())?;
        let register = signature.ports().nth(usize::from(!is_store))?.ty.ty(description, statics)?;
        (tuple.start == 0 && register.lane() == lane).then_some(())?;

        let (width, count) = (register.lanes as usize, tuple.len());
        let numbered = |at: usize| Symbol::Lanes((at * width..(at + 1) * width).collect());
        let operands = (0..if is_store { count } else { 0 }).map(numbered).chain([Symbol::Address(0)]).collect_vec();
        (operands.len() == signature.operands.len()).then_some(())?;
        let mut tracer = Tracer { description, lane, total: width * count, stored: None };
        let environment = Environment::new(statics.clone(), &operands);
        let mut symbols = meaning.as_ref()?.instantiate(description, environment, &mut tracer).ok()?;
        let step = if let Some(&Symbol::Address(step)) = symbols.last() { Some(step) } else { None };
        symbols.truncate(symbols.len() - usize::from(step.is_some()));

        let positions: Vec<usize> = match (tracer.stored, is_store) {
            (Some(stored), true) if symbols.is_empty() => {
                (0..width * count).map(|lane| stored.iter().position(|&it| it == lane)).collect::<Option<_>>()?
            }
            (None, false) if symbols.len() == count => {
                symbols.iter().map(|it| it.lanes().filter(|it| it.len() == width)).collect::<Option<Vec<_>>>()?.concat()
            }
            _ => return None,
        };
        let results = signature.results.iter().map(|port| port.ty.ty(description, statics)).collect::<Option<_>>()?;
        Some(Structure { op, register, results, positions, is_store, step })
    }

    pub fn registers(&self) -> usize {
        self.positions.len() / self.register.lanes as usize
    }

    pub fn preference(&self) -> (usize, bool) {
        (self.registers(), self.step.is_some())
    }

    pub fn bytes(&self, lanes: usize) -> i128 {
        lanes as i128 * i128::from(self.register.lane().bytes())
    }
}

#[derive(Clone)]
enum Symbol {
    /// The address operand plus this.
    Address(i128),
    Number(i128),
    /// Positions in memory, or among the lanes of the operands.
    Lanes(Vec<usize>),
}

impl Symbol {
    fn lanes(&self) -> Option<&[usize]> {
        if let Symbol::Lanes(lanes) = self { Some(lanes) } else { None }
    }
}

/// Runs a meaning on the numbers of lanes. Each access must be of all `total` of them.
struct Tracer<'d> {
    description: &'d Description,
    lane: Type,
    total: usize,
    stored: Option<Vec<usize>>,
}

impl Builder for Tracer<'_> {
    type Value = Symbol;
    type Error = IllTyped;

    fn build(
        &mut self,
        op: OpId,
        operands: &[Symbol],
        immediates: &[Datum],
        result: Option<Type>,
    ) -> Result<Option<Symbol>, IllTyped> {
        use Symbol::*;
        Ok(Some(match (self.description.ops[op].core.ok_or(IllTyped)?, operands, immediates) {
            (CoreOp::Const, [], &[Datum::Int(number)]) => Number(number),
            (CoreOp::Add, &[Address(offset), Number(step)], []) => Address(offset + step),
            (CoreOp::Load, [Address(0)], _) if result == Some(self.lane.with_lanes(self.total as u32)) => {
                Lanes((0..self.total).collect())
            }
            (CoreOp::Store, [Address(0), Lanes(lanes)], _) if lanes.len() == self.total && self.stored.is_none() => {
                self.stored = Some(lanes.clone());
                return Ok(None);
            }
            (CoreOp::Shuffle, [Lanes(a), Lanes(b)], [Datum::List(picks)]) => {
                let pick = |&pick: &i128| a.iter().chain(b).nth(usize::try_from(pick).ok()?).copied();
                Lanes(picks.iter().map(pick).collect::<Option<_>>().ok_or(IllTyped)?)
            }
            _ => return Err(IllTyped),
        }))
    }
}
