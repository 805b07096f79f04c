//! Spells the target's sequences out as instructions on physical registers.

use smallvec::SmallVec;
use tdgen::Description;
use tdgen::model::{
    Datum, Expr, OpId, RegisterClassId, RegisterId, Sequence, SequenceRole, Spellings, Statics, StepPort, Type, few,
};

use crate::ir::{Function, Inst, Location, Place};
use crate::{Error, Result};

/// A register, and the type that it is read or written as.
pub type Typed = (RegisterId, Type);

#[derive(Clone, Debug)]
pub struct Instruction {
    pub op: OpId,
    pub operands: SmallVec<[Typed; 3]>,
    pub immediates: SmallVec<[Datum; 1]>,
    pub results: SmallVec<[Typed; 1]>,
}

/// What the engine asks of a sequence.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub role: SequenceRole,
    pub operands: &'a [Typed],
    pub immediates: &'a [Datum],
    pub results: &'a [Typed],
}

impl<'a> Request<'a> {
    pub fn new(role: SequenceRole, operands: &'a [Typed], immediates: &'a [Datum], results: &'a [Typed]) -> Self {
        Request { role, operands, immediates, results }
    }

    /// The instructions of each sequence that fits, in the description's order.
    pub fn expansions(self, description: &'a Description) -> impl Iterator<Item = Vec<Instruction>> {
        let sequences = description.sequences.iter().filter(move |sequence| sequence.role == self.role);
        sequences.filter_map(move |sequence| self.apply(description, sequence))
    }

    pub fn expand(self, description: &'a Description) -> Option<Vec<Instruction>> {
        self.expansions(description).next()
    }

    /// The first expansion, as instructions of `function`.
    pub fn insts(
        self,
        description: &'a Description,
        function: &mut Function,
        location: &Location,
    ) -> Result<Vec<Inst>> {
        let steps = self.expand(description).ok_or_else(|| self.missing(description, location))?;
        Ok(steps.into_iter().map(|step| step.into_inst(description, function, location)).collect())
    }

    pub fn missing(self, description: &Description, location: &Location) -> Error {
        let ports = self.operands.iter().chain(self.results);
        let ports = ports.map(|&(register, ty)| format!("{}: {ty}", description.registers[register].name));
        let arguments =
            itertools::join(ports.chain(self.immediates.iter().filter_map(Datum::int).map(|it| it.to_string())), ", ");
        Error::new(location, format!("the target has no `{}` sequence for ({arguments})", self.role))
    }

    fn apply(self, description: &Description, sequence: &Sequence) -> Option<Vec<Instruction>> {
        let signature = &sequence.signature;
        let mut statics = signature.bind(description, &types(self.operands), self.immediates, &types(self.results))?;
        for (port, &(register, ty)) in signature.ports().zip(self.operands.iter().chain(self.results)) {
            if description.port_class(port, ty)? != description.registers[register].class {
                return None;
            }
            statics.set(port.slot, Datum::Register(register, ty));
        }
        let evaluate = |expr: &Expr| expr.evaluate(description, &statics);
        let port = |port: &StepPort| match evaluate(&port.register)? {
            Datum::Register(register, _) => Some((register, evaluate(&port.ty)?.ty()?)),
            _ => None,
        };
        let steps = sequence.steps.iter().map(|step| {
            let instruction = Instruction {
                op: step.op,
                operands: step.operands.iter().map(port).collect::<Option<_>>()?,
                immediates: step.immediates.iter().map(evaluate).collect::<Option<_>>()?,
                results: step.results.iter().map(port).collect::<Option<_>>()?,
            };
            instruction.is_admitted(description).then_some(instruction)
        });
        steps.collect()
    }
}

impl Instruction {
    fn is_admitted(&self, description: &Description) -> bool {
        let (op, operands, mut results) = (&description.ops[self.op], types(&self.operands), types(&self.results));
        results.extend(op.is_branch().then_some(Type::I1));
        description.enabled.includes(op.requires)
            && op.signature.bind(description, &operands, &self.immediates, &results).is_some()
    }

    /// Its operands are values that nothing defines, which only give their types.
    pub fn into_inst(self, description: &Description, function: &mut Function, location: &Location) -> Inst {
        let operands: SmallVec<[_; 3]> = self.operands.iter().map(|&(_, ty)| function.values.push(ty)).collect();
        let mut inst = function.make_inst(self.op, &operands, &self.immediates, &types(&self.results), location);
        inst.places.extend(self.operands.iter().chain(&self.results).map(|&(register, _)| Place::Register(register)));
        if description.ops[self.op].is_branch() {
            inst.results.push(function.values.push(Type::I1));
            inst.places.push(Place::Nowhere);
        }
        inst
    }

    /// Appends the op's template, filled in.
    pub fn append_to(&self, text: &mut String, description: &Description, spellings: &Spellings) -> Option<()> {
        let op = &description.ops[self.op];
        let mut statics = Statics::default();
        for (port, &(register, ty)) in op.signature.ports().zip(self.operands.iter().chain(&self.results)) {
            if let Expr::Variable(slot) = port.ty {
                statics.set(slot, Datum::Type(ty));
            }
            statics.set(port.slot, Datum::Register(register, ty));
        }
        for (immediate, datum) in op.signature.immediates.iter().zip(&self.immediates) {
            statics.set(immediate.slot, datum.clone());
        }
        op.asm.as_ref()?.append_to(text, description, &statics, spellings)
    }
}

fn types(registers: &[Typed]) -> SmallVec<[Type; 3]> {
    few(registers.iter().map(|&(_, ty)| ty))
}

/// The types, narrowest first, that the `spill` sequences move in each class. Any value moves as one of them.
pub struct Carriers(Vec<(RegisterClassId, Type)>);

impl Carriers {
    pub fn new(description: &Description) -> Carriers {
        let mut carriers = Vec::new();
        for sequence in description.sequences.iter().filter(|sequence| sequence.role == SequenceRole::Spill) {
            let Some(value) = sequence.signature.operands.first() else { continue };
            let instances = sequence.signature.instances(description).unwrap_or_default();
            let types = instances.iter().filter_map(|statics| value.ty.ty(description, statics));
            carriers.extend(types.filter_map(|ty| Some((description.port_class(value, ty)?, ty))));
        }
        carriers.sort_by_key(|(_, ty)| ty.size());
        Carriers(carriers)
    }

    pub fn of(&self, class: RegisterClassId, bits: u32) -> Option<Type> {
        self.0.iter().find(|&&(holder, ty)| holder == class && ty.size() >= bits).map(|&(_, ty)| ty)
    }
}
