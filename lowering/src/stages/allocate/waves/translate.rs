//! Turns each block's instructions into steps. Regroupings, ties, tuples and fixed registers all become copies, most
//! of which `assign` then makes needless.

use smallvec::SmallVec;
use tdgen::Description;
use tdgen::model::{self, CoreOp, RegisterClassId, Regrouping, Type};
use tdgen::semantics::fold;

use super::Classes;
use super::code::{Action, Code, Port, Step, Unit};
use super::entry;
use crate::ir::{Block, Function, Inst, Location, Value};
use crate::{Error, Result};

struct Translator<'a, 'f> {
    code: Code<'a>,
    function: &'f Function,
    classes: &'f Classes,
    steps: Vec<Step>,
}

pub fn run<'a>(
    description: &'a Description,
    function: &Function,
    classes: &Classes,
    opens_scratch: bool,
) -> Result<Code<'a>> {
    let mask = description.execution_mask().ok_or_else(|| Error::new(&function.location, "the target has no waves"))?;
    let mut code = Code::new(description, mask);
    let steps = entry::steps(&mut code, function, classes, opens_scratch)?;
    let mut translator = Translator { code, function, classes, steps };
    for (block, data) in &function.blocks {
        if block != Block::ENTRY {
            translator.receive(&data.parameters, &data.location)?;
        }
        data.insts.iter().try_for_each(|inst| translator.inst(inst))?;
        translator.code.bodies[block] = std::mem::take(&mut translator.steps);
    }
    function.blocks.values().try_for_each(|data| translator.check_edges(data))?;
    Ok(translator.code)
}

fn pairs(from: Port, to: Port) -> impl Iterator<Item = (Unit, Unit)> {
    from.units().zip(to.units())
}

impl Translator<'_, '_> {
    fn class(&self, value: Value, location: &Location) -> Result<RegisterClassId> {
        let unheld = || Error::new(location, format!("no register holds `{}`", self.function.values[value]));
        self.classes[value].ok_or_else(unheld)
    }

    fn define(&mut self, value: Value, location: &Location) -> Result<Port> {
        let port = self.code.variable(self.class(value, location)?, self.function.values[value]);
        Ok(*self.code.values[value].insert(port))
    }

    fn undefined(&mut self, class: RegisterClassId, ty: Type) -> Port {
        let port = self.code.variable(class, ty);
        port.units().for_each(|unit| self.code.units[unit].is_undefined = true);
        port
    }

    fn is_undefined(&self, port: Port) -> bool {
        port.units().all(|unit| self.code.units[unit].is_undefined)
    }

    fn receive(&mut self, parameters: &[Value], location: &Location) -> Result<()> {
        let mut copies = Vec::new();
        for &parameter in parameters {
            let own = self.define(parameter, location)?;
            if self.code.data(own.first).is_state {
                return Err(Error::new(location, "flags cannot be passed to a block"));
            }
            let inlet = self.code.variable(self.code.class(own), own.ty);
            self.code.inlets[parameter] = Some(inlet);
            copies.extend(pairs(inlet, own));
        }
        self.steps.push(self.code.define_by_copy(copies, location));
        Ok(())
    }

    fn check_edges(&self, data: &crate::ir::BlockData) -> Result<()> {
        let edges = data.terminator.edges().iter();
        let mut passed = edges.flat_map(|edge| edge.arguments.iter().zip(&self.function.blocks[edge.block].parameters));
        let agrees = |(&argument, &parameter): (&Value, &Value)| {
            self.classes[argument] == self.classes[parameter]
                || self.code.values[argument].is_some_and(|port| self.is_undefined(port))
        };
        let message = "the arguments of a block parameter must all be in one register class";
        if passed.all(agrees) { Ok(()) } else { Err(Error::new(&data.location, message)) }
    }

    fn operand(&mut self, inst: &Inst, at: usize, port: &model::Port) -> Result<Port> {
        let description = self.code.description;
        let wrong = || {
            let message =
                format!("`{}` of `{}` is in the wrong register class", port.name, description.op_name(inst.op));
            Error::new(&inst.location, message)
        };
        let held = self.code.values[inst.operands[at]].ok_or_else(wrong)?;
        match description.port_class(port, held.ty) {
            Some(wanted) if wanted == self.code.class(held) => Ok(held),
            Some(wanted) if self.is_undefined(held) => Ok(self.undefined(wanted, held.ty)),
            _ => Err(wrong()),
        }
    }

    fn inst(&mut self, inst: &Inst) -> Result<()> {
        let (description, location) = (self.code.description, &inst.location);
        let op = &description.ops[inst.op];
        match (op.core, &inst.results[..]) {
            _ if op.preloaded.is_some() => {}
            (Some(CoreOp::Poison), &[result]) => {
                let port = self.undefined(self.class(result, location)?, self.function.values[result]);
                self.code.values[result] = Some(port);
            }
            (None | Some(CoreOp::Trap | CoreOp::Reserve), _) => {
                let ports = op.signature.operands.iter().enumerate();
                let operands: SmallVec<_> =
                    ports.map(|(at, port)| self.operand(inst, at, port)).collect::<Result<_>>()?;
                let first = operands.first().map(|&it: &Port| (self.code.class(it), it.ty));
                match first.and_then(|first| description.regrouping(op, first, &inst.immediates)) {
                    Some(_) if op.is_branch() => {}
                    Some(regrouping) => self.regroup(inst, regrouping, &operands)?,
                    None => self.instruction(inst, operands)?,
                }
            }
            _ => {
                let message = format!("a kernel for this target cannot hold `{}`", description.op_name(inst.op));
                return Err(Error::new(location, message));
            }
        }
        Ok(())
    }

    fn regroup(&mut self, inst: &Inst, regrouping: Regrouping, operands: &[Port]) -> Result<()> {
        let result = self.define(inst.results[0], &inst.location)?;
        let mut sources: Vec<Unit> = operands[0].units().collect();
        match regrouping {
            Regrouping::Part(offset) => drop(sources.drain(..sources.len().min(offset as usize))),
            Regrouping::Join => sources.extend(operands[1..].iter().flat_map(|port| port.units())),
            Regrouping::Replace(offset) => {
                sources.iter_mut().skip(offset as usize).zip(operands[1].units()).for_each(|(old, new)| *old = new);
            }
        }
        if self.code.data(result.first).is_state {
            return Ok(());
        }
        result.units().skip(sources.len()).for_each(|unit| self.code.units[unit].is_undefined = true);
        self.steps.push(self.code.define_by_copy(sources.into_iter().zip(result.units()), &inst.location));
        Ok(())
    }

    /// One variable for the ports, which the step then names in their place.
    fn tuple(&mut self, ports: &[Port]) -> Vec<Port> {
        let span = ports.iter().map(|port| port.span).sum();
        let whole = self.code.variable_of_span(self.code.class(ports[0]), span, ports[0].ty);
        let part = |offset: &mut u32, port: &Port| {
            *offset += port.span;
            Some(whole.part(*offset - port.span, port.span, port.ty))
        };
        ports.iter().scan(0, part).collect()
    }

    /// The variables that an instruction must name instead of `ports`, which are its values'.
    fn stand_ins(&mut self, ports: &[Port], declared: &[model::Port], tuples: &[std::ops::Range<usize>]) -> Vec<Port> {
        let mut named = ports.to_vec();
        for tuple in tuples.iter().filter(|tuple| !tuple.is_empty()) {
            named.splice(tuple.clone(), self.tuple(&ports[tuple.clone()]));
        }
        for (port, declared) in named.iter_mut().zip(declared) {
            if let Some(register) = declared.fixed.filter(|_| !self.code.data(port.first).is_state) {
                *port = self.code.pinned(register, port.ty);
            }
        }
        named
    }

    fn instruction(&mut self, inst: &Inst, operands: SmallVec<[Port; 3]>) -> Result<()> {
        let (description, location) = (self.code.description, &inst.location);
        let op = &description.ops[inst.op];
        let signature = &op.signature;
        let values = if op.is_branch() { &[][..] } else { &inst.results };
        let results: Vec<Port> = values.iter().map(|&value| self.define(value, location)).collect::<Result<_>>()?;
        let mut read = self.stand_ins(&operands, &signature.operands, &signature.operand_tuples);
        let written = self.stand_ins(&results, &signature.results, &signature.result_tuples);
        for (declared, &result) in signature.results.iter().zip(&written) {
            if let Some(at) = declared.tied {
                read[at] = result.part(0, result.span.min(read[at].span), read[at].ty);
            }
        }
        let differing = |from: &[Port], to: &[Port]| {
            let moved = from.iter().zip(to).filter(|(from, to)| from != to);
            moved.flat_map(|(&from, &to)| pairs(from, to)).collect::<Vec<_>>()
        };
        let before = differing(&operands, &read);
        if !before.is_empty() {
            self.steps.extend(self.code.overwrite(before, location));
        }
        let step = Step::new(Action::Op(inst.op), &read, &written, location);
        self.steps.push(Step { immediates: inst.immediates.clone(), ..step });
        let after = differing(&written, &results);
        if !after.is_empty() {
            self.steps.push(self.code.define_by_copy(after, location));
        }
        if let (&[result], true) = (values, operands.is_empty() && results.iter().all(|it| it.ty == Type::I1)) {
            let known = fold(description, inst.op, &[], &inst.immediates, Type::I1);
            self.code.truths[result] = known.and_then(|it| it.int()).map(|it| it != 0);
        }
        Ok(())
    }
}
