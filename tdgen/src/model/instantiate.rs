//! Spells a meaning or a rule's right side out as single ops, for an interpreter, an e-graph or a block of IR.

use smallvec::SmallVec;

use super::{Body, CoreOp, Datum, Description, Expr, OpId, Statics, Term, Type, ValueSlot, few};

/// A type or constant of the term does not exist for these arguments, such as `wider(i128)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IllTyped;

pub trait Builder {
    type Value: Clone;
    type Error: From<IllTyped>;

    /// Applies `op`. It gives a value exactly when it is given a `result` type.
    fn build(
        &mut self,
        op: OpId,
        operands: &[Self::Value],
        immediates: &[Datum],
        result: Option<Type>,
    ) -> Result<Option<Self::Value>, Self::Error>;
}

/// The variables of one use of a meaning or rule.
#[derive(Clone, Debug)]
pub struct Environment<V> {
    pub statics: Statics,
    pub values: SmallVec<[Option<V>; 4]>,
}

impl<V: Clone> Environment<V> {
    pub fn new(statics: Statics, operands: &[V]) -> Self {
        Environment { statics, values: few(operands.iter().cloned().map(Some)) }
    }

    pub fn value(&self, slot: ValueSlot) -> Option<&V> {
        self.values.get(slot.as_u32() as usize)?.as_ref()
    }

    pub fn set_value(&mut self, slot: ValueSlot, value: Option<V>) {
        let at = slot.as_u32() as usize;
        if self.values.len() <= at {
            self.values.resize(at + 1, None);
        }
        self.values[at] = value;
    }
}

impl Body {
    pub fn instantiate<B: Builder>(
        &self,
        description: &Description,
        mut environment: Environment<B::Value>,
        builder: &mut B,
    ) -> Result<SmallVec<[B::Value; 1]>, B::Error> {
        for statement in &self.statements {
            let value = statement.term.instantiate(description, &mut environment, builder)?;
            if let Some(slot) = statement.slot {
                environment.set_value(slot, value);
            }
        }
        let mut results = SmallVec::new();
        for result in &self.results {
            results.push(result.value(description, &mut environment, builder)?);
        }
        Ok(results)
    }
}

impl Term {
    #[inline]
    fn value<B: Builder>(
        &self,
        description: &Description,
        environment: &mut Environment<B::Value>,
        builder: &mut B,
    ) -> Result<B::Value, B::Error> {
        match self {
            Term::Value { slot, .. } => Ok(environment.value(*slot).ok_or(IllTyped)?.clone()),
            _ => Ok(self.instantiate(description, environment, builder)?.ok_or(IllTyped)?),
        }
    }

    pub fn instantiate<B: Builder>(
        &self,
        description: &Description,
        environment: &mut Environment<B::Value>,
        builder: &mut B,
    ) -> Result<Option<B::Value>, B::Error> {
        match self {
            Term::Value { .. } => self.value(description, environment, builder).map(Some),
            Term::Apply(application) => {
                let (mut operands, mut immediates) = (SmallVec::<[_; 3]>::new(), SmallVec::<[_; 2]>::new());
                for term in &application.operands {
                    operands.push(term.value(description, environment, builder)?);
                }
                let statics = &environment.statics;
                let ty = application.ty.as_ref().map(|ty| ty.ty(description, statics).ok_or(IllTyped)).transpose()?;
                let immediate = |expr: &Expr| match (expr.evaluate(description, statics)?, ty) {
                    (datum, Some(ty)) if description.is(application.op, CoreOp::Const) => datum.as_constant(ty),
                    (datum, _) => Some(datum),
                };
                for expr in &application.immediates {
                    immediates.push(immediate(expr).ok_or(IllTyped)?);
                }
                builder.build(application.op, &operands, &immediates, ty)
            }
            Term::Lanes { index, lane, ty } => {
                let ty = ty.ty(description, &environment.statics).ok_or(IllTyped)?;
                let mut vector = builder.build(description.core(CoreOp::Poison), &[], &[], Some(ty))?;
                for at in 0..ty.lanes {
                    environment.statics.set(*index, at.into());
                    let operands = [vector.ok_or(IllTyped)?, lane.value(description, environment, builder)?];
                    vector = builder.build(description.core(CoreOp::Insert), &operands, &[at.into()], Some(ty))?;
                }
                Ok(vector)
            }
        }
    }
}
