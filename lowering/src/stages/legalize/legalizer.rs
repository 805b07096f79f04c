//! Applies one op to values of any type: as it is where it is legal, and otherwise by the first row that works.

use std::sync::RwLock;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdgen::model::{Builder, CoreOp, Datum, IllTyped, Layout, LegalizeRow, OpId, Statics, Type, few, few_cloned};
use tdgen::selection::{Coverage, Use};
use tdgen::{Description, semantics};

use crate::explain::TakenRow;
use crate::ir::{Function, Inst, Location, Value};

/// How many rows may fail, and how deep they may nest, for one op of the input.
const MAX_FAILURES: u32 = 200_000;
const MAX_DEPTH: usize = 64;

/// This way does not reach legal ops.
#[derive(Debug)]
pub(super) struct Stuck;

impl From<IllTyped> for Stuck {
    fn from(_: IllTyped) -> Stuck {
        Stuck
    }
}

pub(super) type Outcome<T = Parts> = Result<T, Stuck>;

/// A value of any type, as the registers that hold it.
#[derive(Debug)]
pub(super) struct Parts {
    pub ty: Type,
    pub values: SmallVec<[Value; 2]>,
}

impl Clone for Parts {
    fn clone(&self) -> Parts {
        self.relabelled(self.ty)
    }
}

impl Parts {
    /// The same registers, read as a type that lies in them the same way.
    pub fn relabelled(&self, ty: Type) -> Parts {
        Parts { ty, values: few_cloned(&self.values) }
    }
}

/// With the types of the values on the way.
type Reached = FxHashMap<(Use, bool), Vec<Type>>;

/// What all the functions of a module share, from `simplify` to `select`.
pub struct Tables<'d> {
    pub coverage: Coverage<'d>,
    rows: SecondaryMap<OpId, Vec<&'d LegalizeRow>>,
    /// Set when it matters only whether ops can be made legal: those that rows have been seen to, padded or not.
    pub(super) reached: Option<RwLock<Reached>>,
    pub(super) max_failures: u32,
}

impl<'d> Tables<'d> {
    pub fn new(description: &'d Description) -> Self {
        let mut rows = SecondaryMap::<OpId, Vec<_>>::new();
        description.rows_in_force().for_each(|row| rows[row.op].push(row));
        Tables { coverage: Coverage::new(description), rows, reached: None, max_failures: MAX_FAILURES }
    }

    pub fn description(&self) -> &'d Description {
        self.coverage.selector.description
    }

    pub fn is_legal(&self, used: &Use) -> bool {
        self.coverage.is_legal(used)
    }
}

/// An op on its way to being legal.
#[derive(Clone, Copy)]
pub(super) struct Request<'r> {
    pub op: OpId,
    pub operands: &'r [Parts],
    pub immediates: &'r [Datum],
    pub result: Option<Type>,
}

pub(super) struct Legalizer<'a, 'd> {
    pub description: &'d Description,
    tables: &'a Tables<'d>,
    pub function: Function,
    insts: Vec<Inst>,
    pub location: Location,
    pub library: Vec<Function>,
    pub constants: SecondaryMap<Value, Option<Datum>>,
    /// For a value that only moves lanes: where each lane came from.
    pub lane_sources: FxHashMap<Value, Vec<Option<(Value, u32)>>>,
    /// For the result of an `insert`: its vector, its scalar and its lane.
    pub inserted: FxHashMap<Value, (Value, Value, u32)>,
    /// Whether the op at hand has lanes that nothing reads. They may be poison, so none may be computed on its own.
    pub is_padded: bool,
    /// Kept only for `explain`.
    pub taken_rows: Option<Vec<TakenRow<'d>>>,
    layouts: FxHashMap<Type, Option<Layout>>,
    in_progress: Vec<Use>,
    failures: u32,
}

impl<'a, 'd> Legalizer<'a, 'd> {
    pub fn new(tables: &'a Tables<'d>, source: &Function) -> Self {
        Legalizer {
            description: tables.description(),
            tables,
            function: Function { values: Default::default(), ..source.without_blocks() },
            insts: Vec::new(),
            location: source.location.clone(),
            library: Vec::new(),
            constants: SecondaryMap::new(),
            lane_sources: FxHashMap::default(),
            inserted: FxHashMap::default(),
            is_padded: false,
            taken_rows: None,
            layouts: FxHashMap::default(),
            in_progress: Vec::new(),
            failures: 0,
        }
    }

    pub fn start(&mut self, location: &Location) {
        (self.location, self.failures) = (location.clone(), 0);
    }

    pub fn reserve(&mut self, insts: usize) {
        self.insts.reserve(insts);
    }

    pub fn take_insts(&mut self) -> Vec<Inst> {
        std::mem::take(&mut self.insts)
    }

    pub fn finish(self) -> (Function, Vec<Function>) {
        (self.function, self.library)
    }

    pub fn layout(&mut self, ty: Type) -> Outcome<Layout> {
        self.layouts.entry(ty).or_insert_with(|| self.description.layout(ty)).ok_or(Stuck)
    }

    pub fn is_register_type(&mut self, ty: Type) -> bool {
        self.layout(ty).is_ok_and(|layout| layout.part == ty)
    }

    pub fn without_pointer(&self, ty: Type) -> Type {
        ty.is_pointer().then(|| self.description.layout(ty)).flatten().map_or(ty, |layout| layout.container)
    }

    /// New values that nothing defines yet.
    pub fn fresh(&mut self, ty: Type) -> Outcome {
        let Layout { part, parts, .. } = self.layout(ty)?;
        Ok(Parts {
            ty: self.without_pointer(ty),
            values: (0..parts).map(|_| self.function.values.push(part)).collect(),
        })
    }

    pub fn whole(&self, value: Value) -> Parts {
        Parts { ty: self.function.values[value], values: few([value]) }
    }

    pub fn core(&mut self, op: CoreOp, operands: &[Parts], immediates: &[Datum], result: Type) -> Outcome {
        self.apply(self.description.core(op), operands, immediates, Some(result))?.ok_or(Stuck)
    }

    pub fn constant(&mut self, ty: Type, value: Datum) -> Outcome {
        self.core(CoreOp::Const, &[], &[value.as_constant(ty).ok_or(Stuck)?], ty)
    }

    pub fn poison(&mut self, ty: Type) -> Outcome {
        self.core(CoreOp::Poison, &[], &[], ty)
    }

    /// `op(a, b)` at the type of `a`.
    pub fn with_constant(&mut self, op: CoreOp, a: Parts, b: i128) -> Outcome {
        let (ty, b) = (a.ty, self.constant(a.ty, Datum::Int(b))?);
        self.core(op, &[a, b], &[], ty)
    }

    pub fn emit(
        &mut self,
        op: OpId,
        operands: &[Value],
        immediates: &[Datum],
        results: &[Type],
    ) -> SmallVec<[Value; 1]> {
        let inst = self.function.make_inst(op, operands, immediates, results, &self.location);
        let results = few_cloned(&inst.results);
        if self.description.is(op, CoreOp::Const) {
            self.constants[results[0]] = immediates.first().cloned();
        }
        if let (true, &[vector, scalar], [Datum::Int(lane)]) =
            (self.description.is(op, CoreOp::Insert), operands, immediates)
        {
            self.inserted.insert(results[0], (vector, scalar, *lane as u32));
        }
        self.insts.push(inst);
        results
    }

    pub fn apply(
        &mut self,
        op: OpId,
        operands: &[Parts],
        immediates: &[Datum],
        result: Option<Type>,
    ) -> Outcome<Option<Parts>> {
        let request = Request { op, operands, immediates, result };
        if let Some(done) = self.shortcut(request) {
            return done.map(Some);
        }
        let used = Use {
            op,
            operands: few(operands.iter().map(|it| (it.ty, None))),
            immediates: few_cloned(immediates),
            result,
        };
        let is_marked = self.is_marked(request);
        let mut types = operands.iter().skip(is_marked.into()).map(|operand| operand.ty).chain(result);
        if types.all(|ty| self.is_register_type(ty)) {
            let mut values: SmallVec<[Value; 3]> = few(operands.iter().map(|operand| operand.values[0]));
            if let Some((ty, folded)) = result.and_then(|ty| Some((ty, self.fold(op, &values, immediates, ty)?))) {
                return self.constant(ty, folded).map(Some);
            }
            if self.is_legal(&used, &values) {
                if is_marked {
                    values[0] = self.pointer_to(&operands[0]);
                }
                let results = self.emit(op, &values, immediates, result.as_slice());
                return Ok(results.first().map(|&value| self.whole(value)));
            }
        }
        if self.in_progress.len() >= MAX_DEPTH || self.in_progress.contains(&used) {
            return Err(Stuck);
        }
        self.in_progress.push(used);
        let outcome = self.by_table_once(request);
        self.in_progress.pop();
        outcome
    }

    /// For the check of coverage, an op that has been made legal before gives values that nothing defines.
    fn by_table_once(&mut self, request: Request) -> Outcome<Option<Parts>> {
        let (Some(reached), Some(used)) = (&self.tables.reached, self.in_progress.last()) else {
            return self.by_table(request);
        };
        let key = (used.clone(), self.is_padded);
        if let Ok(reached) = reached.read()
            && let Some(types) = reached.get(&key)
        {
            types.iter().for_each(|&ty| _ = self.function.values.push(ty));
            return request.result.map(|ty| self.fresh(ty)).transpose();
        }
        let before = self.function.values.len();
        let done = self.by_table(request)?;
        let is_general = request.operands.iter().flat_map(|it| &it.values).all(|&it| self.constants[it].is_none());
        if let (true, Ok(mut reached)) = (is_general, reached.write()) {
            reached.insert(key, super::coverage::types_from(&self.function, before));
        }
        Ok(done)
    }

    fn fold(&self, op: OpId, operands: &[Value], immediates: &[Datum], result: Type) -> Option<Datum> {
        let constant = |&value: &Value| Some((self.function.values[value], self.constants[value].as_ref()?));
        let constants: SmallVec<[(Type, &Datum); 3]> = few(operands.iter().map_while(constant));
        (!operands.is_empty() && constants.len() == operands.len())
            .then(|| semantics::fold(self.description, op, &constants, immediates, result))?
    }

    /// Some ops are legal only with a constant operand.
    fn is_legal(&self, used: &Use, operands: &[Value]) -> bool {
        let with_constants = || {
            let operands = operands.iter().map(|&value| (self.function.values[value], self.constants[value].clone()));
            Use { operands: operands.collect(), ..used.clone() }
        };
        self.tables.coverage.is_legal(used)
            || operands.iter().any(|&value| self.constants[value].is_some())
                && self.tables.coverage.is_legal(&with_constants())
    }

    fn by_table(&mut self, request: Request) -> Outcome<Option<Parts>> {
        let types: SmallVec<[Type; 3]> = few(request.operands.iter().map(|operand| operand.ty));
        let signature = &self.description.ops[request.op].signature;
        let statics =
            signature.bind(self.description, &types, request.immediates, request.result.as_slice()).ok_or(Stuck)?;
        for row in &self.tables.rows[request.op] {
            if row.guard.as_ref().is_none_or(|guard| guard.holds(self.description, &statics))
                && let Ok(done) = self.attempt(|legalizer| legalizer.take_row(row, request, &statics))
            {
                return Ok(done);
            }
        }
        self.take_apart(request)
    }

    fn take_row(&mut self, row: &'d LegalizeRow, request: Request, statics: &Statics) -> Outcome<Option<Parts>> {
        if let Some(taken) = &mut self.taken_rows {
            let ty = request.result.or(request.operands.last().map(|operand| operand.ty));
            taken.push(TakenRow { row, ty, location: self.location.clone() });
        }
        self.act(&row.action, request, statics)
    }

    /// Leaves no trace of a way that fails.
    pub fn attempt<T>(&mut self, way: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.failures > self.tables.max_failures {
            return Err(Stuck);
        }
        let (insts, library) = (self.insts.len(), self.library.len());
        let rows = self.taken_rows.as_ref().map_or(0, Vec::len);
        way(self).inspect_err(|_| {
            self.taken_rows.iter_mut().for_each(|taken| taken.truncate(rows));
            self.failures += u32::from(self.insts.len() > insts || self.in_progress.len() > 4);
            self.insts.truncate(insts);
            self.library.truncate(library);
        })
    }

    /// What needs no table: the layout alone says that the op is free, or is another op.
    fn shortcut(&mut self, request: Request) -> Option<Outcome> {
        use CoreOp::*;
        let result = request.result?;
        match (self.description.ops[request.op].core?, request.operands) {
            (Ptradd, [base, offset]) if !result.is_pointer() => {
                let offset = self.convert(offset, result);
                Some(offset.and_then(|offset| self.core(Add, &[base.clone(), offset], &[], result)))
            }
            (Select, [condition, yes, no]) => {
                let truth = self.constants[condition.values[0]].as_ref().filter(|_| condition.ty == Type::I1)?.int()?;
                Some(Ok(if truth & 1 == 1 { yes } else { no }.clone()))
            }
            (Bitcast | SpaceCast, [a])
                if a.ty == result && (a.ty.is_pointer() || self.description.is(request.op, Bitcast)) =>
            {
                Some(Ok(a.clone()))
            }
            (Extract, [vector]) => self.known_lane(vector, request.immediates.first()?.int()? as u32).map(Ok),
            (Bitcast, [a]) if self.description.marks_spaces() && (a.ty.is_pointer() || result.is_pointer()) => {
                Some(self.cast_pointer(a, result))
            }
            (op @ (Zext | Sext | Trunc), [a]) => self.resize_in_containers(op, a, result),
            (op @ (LowHalf | HighHalf | JoinHalves), operands) => self.halves(op, operands, result),
            _ => None,
        }
    }

    /// The last resort, for the ops that only move bits.
    fn take_apart(&mut self, request: Request) -> Outcome<Option<Parts>> {
        use CoreOp::*;
        let op = self.description.ops[request.op].core.ok_or(Stuck)?;
        if let (Store | VolatileStore, [address, value]) = (op, request.operands) {
            return self.store(op, address, value).map(|()| None);
        }
        let result = request.result.ok_or(Stuck)?;
        let has_stack = self.description.convention().is_some();
        let lane = || request.immediates.first().and_then(|lane| u32::try_from(lane.int()?).ok()).ok_or(Stuck);
        Some(match (op, request.operands, request.immediates) {
            (Const, [], [value]) => self.constant_by_parts(result, value),
            (Poison, [], []) => self.part_by_part(result, |legalizer, part, _| legalizer.poison(part)),
            (Freeze, [a], []) => {
                self.part_by_part(result, |it, part, at| it.core(Freeze, &[it.whole(a.values[at])], &[], part))
            }
            (Select, [condition, yes, no], []) if condition.ty == Type::I1 => {
                self.part_by_part(result, |it, part, at| {
                    it.core(Select, &[condition.clone(), it.whole(yes.values[at]), it.whole(no.values[at])], &[], part)
                })
            }
            (Udiv, [a, b], []) if a.values.len() > 1 && !result.is_vector() => self.long_division(a, b),
            (Bitcast, [a], []) => self.bitcast(a, result),
            (Splat, [a], []) => self.splat(a, result),
            (Extract, [vector], _) => self.extract(vector, lane()?),
            (Insert, [vector, a], _) => self.insert(vector, a, lane()?),
            (ExtractAt, [vector, lane], []) if !has_stack => self.access_by_selects(vector, lane, None),
            (InsertAt, [vector, a, lane], []) if !has_stack => self.access_by_selects(vector, lane, Some(a)),
            (ExtractAt, [vector, lane], []) => self.access_in_memory(vector, lane, None),
            (InsertAt, [vector, a, lane], []) => self.access_in_memory(vector, lane, Some(a)),
            (Shuffle, [a, b], [Datum::List(picks)]) => self.shuffle(a, b, picks, result),
            (Load | VolatileLoad, [address], []) => self.load(op, address, result),
            (_, [vector], []) => self.reduce(op, vector),
            _ => Err(Stuck),
        })
        .transpose()
    }

    /// A value whose parts are made one by one, from their type and position.
    pub fn part_by_part(&mut self, ty: Type, mut make: impl FnMut(&mut Self, Type, usize) -> Outcome) -> Outcome {
        let Layout { part, parts, .. } = self.layout(ty)?;
        let values = (0..parts as usize).map(|at| Ok(make(self, part, at)?.values[0]));
        Ok(Parts { ty, values: values.collect::<Outcome<_>>()? })
    }
}

impl Builder for Legalizer<'_, '_> {
    type Value = Parts;
    type Error = Stuck;

    fn build(
        &mut self,
        op: OpId,
        operands: &[Parts],
        immediates: &[Datum],
        result: Option<Type>,
    ) -> Outcome<Option<Parts>> {
        let types: SmallVec<[Type; 3]> = few(operands.iter().map(|operand| operand.ty));
        self.description.ops[op]
            .signature
            .bind(self.description, &types, immediates, result.as_slice())
            .ok_or(Stuck)?;
        self.apply(op, operands, immediates, result)
    }
}
