//! What the places of one instruction must satisfy: classes, ties, tuples, early results and the convention.

use itertools::Itertools;
use tdgen::Description;
use tdgen::model::{CoreOp, Op, Register};

use super::fault;
use crate::Result;
use crate::ir::{CallPlaces, Function, Inst, Place};

pub fn check(description: &Description, function: &Function, inst: &Inst) -> Result<()> {
    let broken = Constraints { description, function, inst, op: &description.ops[inst.op] }.broken();
    broken.map_or(Ok(()), |rule| Err(fault(&inst.location, format!("`{}` {rule}", description.op_name(inst.op)))))
}

struct Constraints<'a> {
    description: &'a Description,
    function: &'a Function,
    inst: &'a Inst,
    op: &'a Op,
}

impl Constraints<'_> {
    fn broken(&self) -> Option<&'static str> {
        let (inst, op) = (self.inst, self.op);
        let unless = |holds: bool, rule| (!holds).then_some(rule);
        if op.core == Some(CoreOp::Move) {
            return unless(self.is_possible_move(), "must copy within one class, or between a register and the stack");
        }
        if inst.places.len() != inst.operands.len() + inst.results.len() {
            return Some("needs one place for each operand and result");
        }
        if !inst.makes_code(self.description) {
            // A view that means `freeze` has an effect only for the optimiser: a register always holds some value.
            return unless(op.effects.is_pure() || op.is_view(), "has effects, so it must run");
        }
        if inst.is_call(self.description) {
            return unless(self.follows_convention(), "does not follow the calling convention");
        }
        unless(!op.is_view(), "is a view, which takes no places")
            .or_else(|| unless(self.fits_classes(), "has a register that is reserved or of the wrong class"))
            .or_else(|| unless(self.has_consecutive_tuples(), "has a tuple whose registers are not consecutive"))
            .or_else(|| self.broken_by_results())
    }

    fn register(&self, place: Place) -> Option<&Register> {
        place.register().map(|id| &self.description.registers[id])
    }

    fn is_possible_move(&self) -> bool {
        let &[from, to] = &self.inst.places[..] else { return false };
        let is_copyable = |register: &Register| self.description.register_classes[register.class].copyable;
        match (self.register(from), self.register(to)) {
            (Some(source), Some(target)) => source.class == target.class && is_copyable(source) && !target.reserved,
            (Some(source), None) => is_copyable(source) && matches!(to, Place::Spill(_) | Place::Outgoing(_)),
            (None, Some(target)) => {
                is_copyable(target) && !target.reserved && matches!(from, Place::Spill(_) | Place::Incoming(_))
            }
            (None, None) => false,
        }
    }

    fn follows_convention(&self) -> bool {
        let (callee, rest) = self.inst.places.split_at(self.op.signature.operands.len().min(self.inst.places.len()));
        let expected = CallPlaces::of_call(self.description, self.function, self.inst);
        callee.iter().all(|&place| self.register(place).is_some_and(|register| !register.reserved))
            && expected.is_some_and(|expected| expected.parameters.iter().chain(&expected.results).eq(rest))
    }

    fn fits_classes(&self) -> bool {
        let results = if self.op.is_branch() { &[][..] } else { &self.inst.results };
        let values = self.inst.operands.iter().chain(results);
        self.op.signature.ports().zip(values).zip(&self.inst.places).all(|((port, &value), &place)| {
            let class = self.description.port_class(port, self.function.values[value]);
            self.register(place).filter(|_| place.register().is_some_and(|id| port.allows(id))).is_some_and(
                |register| {
                    let is_flags = !self.description.register_classes[register.class].copyable;
                    Some(register.class) == class && (is_flags || !register.reserved)
                },
            )
        })
    }

    fn has_consecutive_tuples(&self) -> bool {
        let (operands, results) = self.inst.places.split_at(self.inst.operands.len());
        let signature = &self.op.signature;
        let tuples = signature.operand_tuples.iter().map(|tuple| operands.get(tuple.clone()));
        tuples.chain(signature.result_tuples.iter().map(|tuple| results.get(tuple.clone()))).flatten().all(|tuple| {
            let numbers = tuple.iter().filter_map(|&place| self.register(place)).map(|register| register.number);
            numbers.tuple_windows().all(|(first, second)| first + 1 == second)
        })
    }

    fn broken_by_results(&self) -> Option<&'static str> {
        let (operands, results) = self.inst.places.split_at(self.inst.operands.len());
        for (at, (port, place)) in self.op.signature.results.iter().zip(results).enumerate() {
            if results[..at].contains(place) {
                return Some("writes two results to one register");
            }
            if port.tied.is_some_and(|tied| operands.get(tied) != Some(place)) {
                return Some("has a result that is not in the register of its tied operand");
            }
            let is_alone = port.early || port.tied.is_some() && !self.op.effects.is_pure();
            if is_alone && operands.iter().positions(|operand| operand == place).any(|at| Some(at) != port.tied) {
                return Some("writes a register before it has read it");
            }
        }
        None
    }
}
