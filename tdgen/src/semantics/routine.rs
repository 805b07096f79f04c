//! Spells one use of an op out as primitives, through its meaning, so that it can be run many times.

use smallvec::SmallVec;

use super::{CFunction, Concrete, Fault, Nowhere, Poison, World, float, primitive};
use crate::Description;
use crate::model::{Builder, CoreOp, Datum, Environment, IllTyped, OpId, Type};

pub type Values = SmallVec<[Concrete; 1]>;

/// Values are numbered: the operands first, then the result of each step that has one.
#[derive(Clone, Debug)]
pub struct Routine {
    steps: Vec<Step>,
    results: SmallVec<[usize; 1]>,
}

#[derive(Clone, Debug)]
struct Step {
    action: Action,
    operands: SmallVec<[usize; 3]>,
    immediates: SmallVec<[Datum; 1]>,
    result: Option<Type>,
}

#[derive(Clone, Copy, Debug)]
enum Action {
    Primitive(CoreOp),
    Library(CFunction),
}

impl From<IllTyped> for Fault {
    fn from(_: IllTyped) -> Fault {
        Fault::Unknown("the op's meaning does not exist for these types and immediates".into())
    }
}

impl Routine {
    pub fn new(
        description: &Description,
        op: OpId,
        operands: &[Type],
        immediates: &[Datum],
        results: &[Type],
    ) -> Result<Routine, Fault> {
        let mut speller = Speller { description, types: operands.to_vec(), steps: Vec::new() };
        let results = speller.spell(op, &Vec::from_iter(0..operands.len()), immediates, results)?;
        Ok(Routine { steps: speller.steps, results })
    }

    /// Needs operands of the types that the routine was made for.
    pub fn run(&self, world: &mut dyn World, mut values: Vec<Concrete>) -> Result<Values, Fault> {
        values.reserve(self.steps.len());
        for step in &self.steps {
            values.extend(step.run(world, &values)?);
        }
        Ok(self.results.iter().map(|&result| values[result].clone()).collect())
    }

    /// Runs each step in all the active `lanes` of a wave before the next, so that they can exchange values.
    /// Takes the operands of each of these lanes, which are in rising order, and gives its results.
    pub fn run_in_lockstep(
        &self,
        world: &mut dyn World,
        lanes: &[u32],
        mut values: Vec<Vec<Concrete>>,
    ) -> Result<Vec<Values>, Fault> {
        for step in &self.steps {
            for (at, &lane) in lanes.iter().enumerate() {
                world.enter_lane(lane);
                let result = match step.across_lanes(world.poison(), lanes, &values, at) {
                    None => step.run(world, &values[at])?,
                    exchanged => exchanged,
                };
                values[at].extend(result);
            }
        }
        Ok(values.iter().map(|own| self.results.iter().map(|&result| own[result].clone()).collect()).collect())
    }

    /// The results, if they are the same on every machine.
    pub(super) fn run_exactly(&self, mut values: Vec<Concrete>) -> Option<Values> {
        for step in &self.steps {
            let Action::Primitive(op) = step.action else { return None };
            let value = step.run(&mut Nowhere, &values).ok()??;
            let has_nan = || value.lanes.iter().flatten().any(|&lane| float::is_nan(value.ty, lane));
            if primitive::is_float_arithmetic(op) && has_nan() {
                return None;
            }
            values.push(value);
        }
        Some(self.results.iter().map(|&result| values[result].clone()).collect())
    }
}

impl Step {
    /// The result in the active lane at position `at`, if this step looks at other lanes.
    fn across_lanes(&self, poison: Poison, lanes: &[u32], values: &[Vec<Concrete>], at: usize) -> Option<Concrete> {
        let ty = self.result?;
        match (self.action, &self.operands[..]) {
            (Action::Primitive(CoreOp::ReadLane), &[value, lane]) => {
                let position = |lane| lanes.binary_search(&(lane as u32)).map_err(|_| poison);
                let source = values[at][lane].lanes[0].and_then(position);
                Some(source.map_or_else(|poison| Concrete::splat(ty, Err(poison)), |at| values[at][value].clone()))
            }
            (Action::Primitive(CoreOp::Ballot), &[condition]) => {
                let votes = lanes.iter().zip(values).filter(|&(&lane, _)| lane < ty.bits());
                let bits = votes.map(|(&lane, own)| own[condition].lanes[0].map(|vote| vote << lane));
                Some(Concrete::splat(ty, bits.sum()))
            }
            _ => None,
        }
    }

    fn run(&self, world: &mut dyn World, values: &[Concrete]) -> Result<Option<Concrete>, Fault> {
        let operands: SmallVec<[&Concrete; 3]> = self.operands.iter().map(|&operand| &values[operand]).collect();
        match self.action {
            Action::Primitive(op) => primitive::apply(world, op, &operands, &self.immediates, self.result),
            Action::Library(function) => Ok(self.result.map(|ty| {
                primitive::lanewise(&operands, ty, world.poison(), |[a, b, _]| Some(function.apply(ty, a, b)))
            })),
        }
    }
}

struct Speller<'a> {
    description: &'a Description,
    types: Vec<Type>,
    steps: Vec<Step>,
}

impl Speller<'_> {
    fn spell(
        &mut self,
        id: OpId,
        operands: &[usize],
        immediates: &[Datum],
        results: &[Type],
    ) -> Result<SmallVec<[usize; 1]>, Fault> {
        let description = self.description;
        let op = &description.ops[id];
        let types: SmallVec<[Type; 3]> = operands.iter().map(|&operand| self.types[operand]).collect();
        let statics = op.signature.bind(description, &types, immediates, results).ok_or(IllTyped)?;
        if let Some(meaning) = op.meaning_at(description, &statics) {
            return meaning.instantiate(description, Environment::new(statics, operands), self);
        }
        let result = results.first().copied();
        let is_uniform = result.is_some_and(|ty| ty.is_float() && types.iter().all(|&operand| operand == ty));
        let library = op.library.as_deref().and_then(CFunction::named);
        let action = match (op.core, library) {
            (Some(core), _) => Action::Primitive(core),
            (_, Some(function)) if is_uniform && function.arguments() == types.len() => Action::Library(function),
            _ => return Err(Fault::Unknown(format!("`{}` has no meaning to run", description.op_name(id)))),
        };
        let held = result.map(|ty| description.underlying(ty));
        self.steps.push(Step { action, operands: operands.into(), immediates: immediates.into(), result: held });
        self.types.extend(result);
        Ok(result.map(|_| self.types.len() - 1).into_iter().collect())
    }
}

impl Builder for Speller<'_> {
    type Value = usize;
    type Error = Fault;

    fn build(
        &mut self,
        op: OpId,
        operands: &[usize],
        immediates: &[Datum],
        result: Option<Type>,
    ) -> Result<Option<usize>, Fault> {
        Ok(self.spell(op, operands, immediates, result.as_slice())?.pop())
    }
}

impl Description {
    /// What represents `ty` in the end. That is `ty` itself unless it is a dialect's own.
    pub fn underlying(&self, ty: Type) -> Type {
        std::iter::successors(Some(ty), |&ty| self.representation(ty)).last().unwrap_or(ty)
    }
}
