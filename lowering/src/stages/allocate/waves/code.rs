//! The program that the allocator works on: the wave's blocks, whose steps name variables that may be written often.
//!
//! A variable is a run of *units*, each of one register. Liveness and copies are by unit.

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;
use tdgen::Description;
use tdgen::model::{Datum, OpId, RegisterClassId, RegisterId, SequenceRole, Type};

use super::routes::Waiting;
use crate::ir::{Block, Location, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable(u32);
entity_impl!(Variable);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Unit(u32);
entity_impl!(Unit);

/// A block of the linear control flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Leg(u32);
entity_impl!(Leg);

pub struct VariableData {
    pub class: RegisterClassId,
    pub first: Unit,
    pub span: u32,
    /// The number of its first register, if it has no choice.
    pub pinned: Option<u32>,
    /// It is flags or the execution mask, which nothing competes for.
    pub is_state: bool,
    /// Each write sets only the bits of some lanes, so reading it for that is no use of its value.
    pub is_gathered: bool,
}

pub struct UnitData {
    pub variable: Variable,
    /// The unit that it is a copy of, or itself. Two with the same origin may share a register.
    pub origin: Unit,
    pub is_undefined: bool,
}

/// Some units of one variable, read as a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Port {
    pub first: Unit,
    pub span: u32,
    pub ty: Type,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Op(OpId),
    Sequence(SequenceRole),
    /// Each operand, a single unit, to its result, all at once.
    Copy,
    /// The results may hold anything.
    Forget,
}

#[derive(Clone)]
pub struct Step {
    pub action: Action,
    pub operands: SmallVec<[Port; 3]>,
    pub immediates: SmallVec<[Datum; 1]>,
    pub results: SmallVec<[Port; 1]>,
    pub location: Location,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Gate,
    Body,
    /// It lies on an edge, and touches only masks of lanes that wait.
    Link,
}

pub struct LegData {
    pub role: Role,
    pub block: Block,
    pub steps: Vec<Step>,
    /// With two, the last step is a branch that takes the first. With none, the wave ends.
    pub next: SmallVec<[Leg; 2]>,
    /// The blocks that lanes may wait for all through it, and those that they may wait for at its end.
    pub waiting: Waiting,
    pub waiting_at_end: Waiting,
    /// How often it is taken to run.
    pub weight: u64,
}

pub struct Code<'a> {
    pub description: &'a Description,
    pub variables: PrimaryMap<Variable, VariableData>,
    pub units: PrimaryMap<Unit, UnitData>,
    pub execution_mask: Port,
    pub values: SecondaryMap<Value, Option<Port>>,
    /// For a block parameter, the variable that each edge writes. The block's first step copies it.
    pub inlets: SecondaryMap<Value, Option<Port>>,
    /// The masks that are constants.
    pub truths: SecondaryMap<Value, Option<bool>>,
    /// The steps of each block, until `linearize` moves them into `legs`.
    pub bodies: SecondaryMap<Block, Vec<Step>>,
    pub legs: PrimaryMap<Leg, LegData>,
    /// The mask in which the lanes that wait for a block are gathered.
    pub gathered: SecondaryMap<Block, Option<Port>>,
}

impl Port {
    pub fn units(self) -> impl DoubleEndedIterator<Item = Unit> + Clone {
        (self.first.0..self.first.0 + self.span).map(Unit)
    }

    pub fn part(self, offset: u32, span: u32, ty: Type) -> Port {
        Port { first: Unit(self.first.0 + offset), span, ty }
    }
}

impl Step {
    pub fn new(action: Action, operands: &[Port], results: &[Port], location: &Location) -> Step {
        let immediates = SmallVec::new();
        Step { action, operands: operands.into(), immediates, results: results.into(), location: location.clone() }
    }

    pub fn sequence(role: SequenceRole, operands: &[Port], results: &[Port], location: &Location) -> Step {
        Step::new(Action::Sequence(role), operands, results, location)
    }

    pub fn with(self, immediate: impl Into<i128>) -> Step {
        Step { immediates: [Datum::Int(immediate.into())].into(), ..self }
    }

    pub fn copy(pairs: impl IntoIterator<Item = (Unit, Unit)>, location: &Location) -> Step {
        let port = |first| Port { first, span: 1, ty: Type::I32 };
        let (operands, results) = pairs.into_iter().map(|(from, to)| (port(from), port(to))).unzip();
        Step { operands, results, ..Step::new(Action::Copy, &[], &[], location) }
    }

    /// Of a copy: each source with its target.
    pub fn pairs(&self) -> impl Iterator<Item = (Unit, Unit)> {
        self.operands.iter().zip(&self.results).map(|(from, to)| (from.first, to.first))
    }

    pub fn reads(&self) -> impl Iterator<Item = Unit> {
        self.operands.iter().flat_map(|port| port.units())
    }

    pub fn writes(&self) -> impl Iterator<Item = Unit> {
        self.results.iter().flat_map(|port| port.units())
    }
}

impl<'a> Code<'a> {
    pub fn new(description: &'a Description, execution_mask: RegisterId) -> Code<'a> {
        let (variables, units, values, inlets, truths, bodies, legs, gathered) = Default::default();
        let mask = Port { first: Unit(0), span: 0, ty: Type::I1 };
        let mut code = Code {
            description,
            variables,
            units,
            execution_mask: mask,
            values,
            inlets,
            truths,
            bodies,
            legs,
            gathered,
        };
        code.execution_mask = code.pinned(execution_mask, Type::I1);
        code.data_mut(code.execution_mask).is_state = true;
        code
    }

    pub fn variable(&mut self, class: RegisterClassId, ty: Type) -> Port {
        self.variable_of_span(class, self.description.span(class, ty), ty)
    }

    pub fn variable_of_span(&mut self, class: RegisterClassId, span: u32, ty: Type) -> Port {
        let (first, is_state) = (self.units.next_key(), !self.description.register_classes[class].copyable);
        let pinned = is_state.then_some(0);
        let variable = self.variables.push(VariableData { class, first, span, pinned, is_state, is_gathered: false });
        let port = Port { first, span, ty };
        self.units.extend(port.units().map(|origin| UnitData { variable, origin, is_undefined: false }));
        port
    }

    pub fn pinned(&mut self, register: RegisterId, ty: Type) -> Port {
        let register = &self.description.registers[register];
        let port = self.variable(register.class, ty);
        self.data_mut(port).pinned = Some(register.number);
        port
    }

    pub fn mask(&mut self) -> Port {
        self.variable(self.class(self.execution_mask), Type::I1)
    }

    pub fn data(&self, unit: Unit) -> &VariableData {
        &self.variables[self.units[unit].variable]
    }

    pub fn data_mut(&mut self, port: Port) -> &mut VariableData {
        &mut self.variables[self.units[port.first].variable]
    }

    pub fn class(&self, port: Port) -> RegisterClassId {
        self.data(port.first).class
    }

    pub fn file(&self, unit: Unit) -> RegisterClassId {
        self.description.register_file(self.data(unit).class)
    }

    /// Which of its variable's units this is.
    pub fn offset(&self, unit: Unit) -> u32 {
        (unit.index() - self.data(unit).first.index()) as u32
    }

    pub fn is_per_lane(&self, unit: Unit) -> bool {
        self.description.register_classes[self.data(unit).class].per_lane
    }

    /// Whether the unit needs a register to itself while it is live.
    pub fn is_tracked(&self, unit: Unit) -> bool {
        !self.data(unit).is_state && !self.units[unit].is_undefined
    }

    /// A copy into units that nothing else writes, so that they stay equal to their sources.
    pub fn define_by_copy(&mut self, pairs: impl IntoIterator<Item = (Unit, Unit)>, location: &Location) -> Step {
        let mut copied = Vec::new();
        for (from, to) in pairs {
            let UnitData { origin, is_undefined, .. } = self.units[from];
            (self.units[to].origin, self.units[to].is_undefined) = (origin, is_undefined);
            copied.extend((!is_undefined).then_some((from, to)));
        }
        Step::copy(copied, location)
    }

    /// A copy into units that are written elsewhere too.
    pub fn overwrite(&self, pairs: impl IntoIterator<Item = (Unit, Unit)>, location: &Location) -> [Step; 2] {
        let (undefined, copied): (Vec<_>, Vec<_>) = pairs.into_iter().partition(|it| self.units[it.0].is_undefined);
        let forgotten = Step::copy(undefined, location).results;
        [Step::copy(copied, location), Step::new(Action::Forget, &[], &forgotten, location)]
    }
}
