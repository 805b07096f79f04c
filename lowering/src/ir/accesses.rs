//! Which bytes an instruction reads and writes. For a machine's instruction this is read off its meaning.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use tdgen::Description;
use tdgen::model::{Builder, CoreOp, Datum, Environment, IllTyped, OpId, Type, few};

use super::{Function, Inst, Value};

/// A value, and a distance in bytes from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Value,
    pub offset: i64,
}

/// A plain load or store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub address: Address,
    pub ty: Type,
    pub writes: bool,
}

impl Access {
    /// The bytes that `other` touches, counted from this one's first, if the two have one base.
    pub fn span_of(self, other: Access) -> Option<std::ops::Range<i128>> {
        let start = i128::from(other.address.offset.wrapping_sub(self.address.offset));
        (self.address.base == other.address.base).then(|| start..start + other.bytes())
    }

    pub fn bytes(self) -> i128 {
        self.ty.bytes().into()
    }

    /// Whether the two surely share a byte.
    pub fn overlaps(self, other: Access) -> bool {
        self.span_of(other).is_some_and(|span| span.start < self.bytes() && span.end > 0)
    }

    /// Whether it surely touches every byte that `other` does.
    pub fn covers(self, other: Access) -> bool {
        self.span_of(other).is_some_and(|span| span.start >= 0 && span.end <= self.bytes())
    }
}

/// What is known of a value that may be part of an address.
#[derive(Clone, Copy)]
enum Term {
    Constant(i64),
    At(Address),
    Other,
}

/// Each value as a base and an offset.
pub struct Addresses<'d> {
    description: &'d Description,
    terms: SecondaryMap<Value, Option<Term>>,
}

impl<'d> Addresses<'d> {
    /// Finds most when definitions come before their uses.
    pub fn new(description: &'d Description, function: &Function) -> Self {
        let mut addresses = Addresses { description, terms: function.value_map() };
        let may_be_address =
            |&value: &Value| function.values[value].is_pointer() || function.values[value] == Type::I64;
        for inst in function.insts().filter(|inst| inst.results.iter().any(may_be_address)) {
            let terms = addresses.trace(function, inst, &mut Tracer { description, found: None });
            for (&result, &(_, term)) in inst.results.iter().zip(terms.as_deref().unwrap_or_default()) {
                if !matches!(term, Term::Other) {
                    addresses.terms[result] = Some(term);
                }
            }
        }
        addresses
    }

    pub fn of(&self, value: Value) -> Address {
        if let Some(Term::At(address)) = self.terms[value] { address } else { Address { base: value, offset: 0 } }
    }

    /// Whether it is a known `i64`.
    pub fn is_constant(&self, value: Value) -> bool {
        matches!(self.terms[value], Some(Term::Constant(_)))
    }

    pub fn is_core(&self, inst: &Inst) -> bool {
        self.description.ops[inst.op].core.is_some()
    }

    /// `None` if it may touch any memory, or does more to it than plain loads and stores do.
    #[inline]
    pub fn accesses(&self, function: &Function, inst: &Inst) -> Found {
        let effects = self.description.ops[inst.op].effects;
        if !effects.reads && !effects.is_observable() {
            return Some(SmallVec::new());
        }
        let mut tracer = Tracer { description: self.description, found: Some(SmallVec::new()) };
        self.trace(function, inst, &mut tracer)?;
        let accesses = tracer.found?;
        let is_all = |writes: bool| accesses.iter().any(|access| access.writes == writes);
        (!effects.convergent && is_all(true) == effects.writes && is_all(false) == effects.reads).then_some(accesses)
    }

    #[inline]
    fn trace(&self, function: &Function, inst: &Inst, tracer: &mut Tracer) -> Option<Results> {
        let (description, op) = (self.description, &self.description.ops[inst.op]);
        let term =
            |&base: &Value| (function.values[base], self.terms[base].unwrap_or(Term::At(Address { base, offset: 0 })));
        let operands: SmallVec<[(Type, Term); 3]> = few(inst.operands.iter().map(term));
        match op.asm.as_ref().and(op.meaning.as_ref()) {
            Some(meaning) => {
                let environment = Environment::new(function.variables_of(description, inst)?, &operands);
                meaning.instantiate(description, environment, tracer).ok()
            }
            None => {
                let ty = inst.results.first().map(|&result| function.values[result]);
                Some(few(tracer.build(inst.op, &operands, &inst.immediates, ty).ok()?))
            }
        }
    }
}

type Found = Option<SmallVec<[Access; 2]>>;
type Results = SmallVec<[(Type, Term); 1]>;

struct Tracer<'d> {
    description: &'d Description,
    found: Found,
}

impl Tracer<'_> {
    fn note(&mut self, at: Term, ty: Option<Type>, writes: bool) {
        match (&mut self.found, at, ty) {
            (Some(found), Term::At(address), Some(ty)) => found.push(Access { address, ty, writes }),
            _ => self.found = None,
        }
    }
}

impl Builder for Tracer<'_> {
    type Value = (Type, Term);
    type Error = IllTyped;

    #[inline]
    fn build(
        &mut self,
        op: OpId,
        operands: &[(Type, Term)],
        immediates: &[Datum],
        result: Option<Type>,
    ) -> Result<Option<(Type, Term)>, IllTyped> {
        use Term::*;
        let op = &self.description.ops[op];
        // A narrower sum would wrap where an offset does not.
        let is_wide = result.is_some_and(|ty| ty == Type::I64 || ty.is_pointer());
        let mut term = Other;
        match (op.core, operands, immediates) {
            (Some(CoreOp::Const), _, &[Datum::Int(value)]) if result == Some(Type::I64) => {
                term = Constant(value as i64)
            }
            (
                Some(CoreOp::Add | CoreOp::Ptradd),
                &[(_, At(at)), (_, Constant(n))] | &[(_, Constant(n)), (_, At(at))],
                _,
            ) if is_wide => {
                term = At(Address { offset: at.offset.wrapping_add(n), ..at });
            }
            (Some(CoreOp::Load), &[(_, at)], _) => self.note(at, result, false),
            (Some(CoreOp::Store), &[(_, at), (ty, _)], _) => self.note(at, Some(ty), true),
            _ if op.effects.reads || op.effects.is_observable() => self.found = None,
            _ => {}
        }
        Ok(result.map(|ty| (ty, term)))
    }
}
