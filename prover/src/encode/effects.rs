//! The primitives that reach beyond their operands: memory, other lanes, symbols and the launch.
//!
//! Nothing is assumed of what they do. Two sides agree if they do the same ones in the same order to the same
//! operands, and then each gets the same answers.

use tdgen::model::{AddressSpace, CoreOp, Gpu, Type};

use super::{Encoder, Int, Lane, Outcome, Static, Stop, Value};
use crate::formula::{Binary, Role};

/// No wave has more lanes.
const MAX_WAVE_SIZE: u128 = 128;

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// The op, with what is fixed about this use of it.
    pub name: String,
    /// Its operands and immediates.
    pub arguments: Vec<Lane>,
}

impl Encoder<'_> {
    pub(super) fn perform(
        &mut self,
        op: CoreOp,
        operands: &[Value],
        immediates: &[Static],
        result: Option<Type>,
    ) -> Outcome<Option<Vec<Lane>>> {
        use CoreOp::*;
        match (op, operands, result) {
            (PointerTo, [offset], Some(ty)) => Ok(Some(vec![self.pointer_to(offset.lanes[0], ty)])),
            (SpaceCast, [a], Some(ty)) if has_aperture(a.ty) || has_aperture(ty) => Err(Stop::Unsupported(
                "the bits of a pointer to a workgroup's or a work item's memory are the target's".into(),
            )),
            (SpaceCast, [a], _) => Ok(Some(a.lanes.clone())),
            (WorkItemId | WorkgroupId | WorkgroupSize | WorkgroupCount, ..) => self.of_launch(op, immediates).map(Some),
            _ => self.event(op, operands, immediates, result),
        }
    }

    /// The same variables on both sides.
    fn answer(&mut self, name: String, ty: Type) -> Vec<Lane> {
        if let Some(known) = self.answers.get(&name) {
            return known.lanes.clone();
        }
        let value = self.input(ty);
        self.answers.insert(name, value.clone());
        value.lanes
    }

    fn pointer_to(&mut self, offset: Lane, ty: Type) -> Lane {
        let mut bits = self.formula.unsigned_at(offset.bits, 64);
        if has_aperture(ty) {
            let high = self.answer(format!("the aperture of `{ty}`"), Type::I32)[0].bits;
            let low = self.formula.constant(32, 0);
            let aperture = self.formula.concat(high, low);
            bits = self.formula.binary(Binary::Add, aperture, bits);
        }
        Lane { bits, ..offset }
    }

    fn of_launch(&mut self, op: CoreOp, immediates: &[Static]) -> Outcome<Vec<Lane>> {
        let dimension = self.int(immediates.first().ok_or(Stop::NoValue)?)?;
        let (low, high) = match op {
            CoreOp::WorkItemId => (0, Gpu::MAX_WORKGROUP_SIZE - 1),
            CoreOp::WorkgroupId => (0, Gpu::MAX_GRID_SIZE - 1),
            CoreOp::WorkgroupSize => (1, Gpu::MAX_WORKGROUP_SIZE),
            _ => (1, Gpu::MAX_GRID_SIZE),
        };
        let mut bits = self.formula.constant(32, 0);
        for axis in dimension.low.max(0)..=dimension.high.min(2) {
            let (along, is_this) =
                (self.answer(format!("{op}({axis})"), Type::I32), dimension.is(&mut self.formula, axis));
            let number = Int::signed(&self.formula, along[0].bits);
            self.assumptions.push(number.is_between(&mut self.formula, low.into(), high.into()));
            bits = self.formula.choose(is_this, along[0].bits, bits);
        }
        let number = Int::signed(&self.formula, bits);
        if let Some(bound) = immediates.get(1) {
            let bound = self.int(bound)?;
            self.side.promises.push(number.is_less(&mut self.formula, bound));
        }
        Ok(vec![Lane { bits, poison: self.formula.truth(false) }])
    }

    fn event(
        &mut self,
        op: CoreOp,
        operands: &[Value],
        immediates: &[Static],
        result: Option<Type>,
    ) -> Outcome<Option<Vec<Lane>>> {
        let mut event = Event { name: op.to_string(), arguments: Vec::new() };
        for (at, operand) in operands.iter().enumerate() {
            let is_stored = op == CoreOp::Store && at == 1;
            event.arguments.extend(if is_stored {
                self.formula.bitcast(&operand.lanes, 8)
            } else {
                operand.lanes.clone()
            });
        }
        let defined = self.formula.truth(false);
        for immediate in immediates {
            match immediate {
                Static::Int(int) => {
                    event.arguments.push(Lane { bits: self.formula.signed_at(int.bits, 128), poison: defined })
                }
                Static::Known(datum) => event.name += &format!(" {datum:?}"),
                Static::List(_) => return Err(Stop::NeedsValues),
            }
        }
        if op.is_access() {
            self.side.undefined.push(event.arguments[0].poison);
        }
        let mut lost = defined;
        if let (CoreOp::ReadLane, Some(lane)) = (op, event.arguments.last_mut()) {
            let exists = self.formula.is_below(lane.bits, MAX_WAVE_SIZE);
            lost = self.formula.implies(exists, lane.poison);
            lane.poison = lost;
        }
        let held = result.map(|ty| if op == CoreOp::Load { Type::I8.with_lanes(ty.bytes()) } else { ty });
        event.name.extend(held.map(|ty| format!(" of `{ty}`")));
        let name = format!("effect {}, {}", self.record(op, event.clone()) + 1, event.name);
        let (Some(ty), Some(held)) = (result, held) else { return Ok(None) };
        let answer = self.answer(name, held);
        let lanes = self.formula.bitcast(&answer, ty.bits());
        Ok(Some(lanes.into_iter().map(|lane| Lane { poison: self.formula.or(lane.poison, lost), ..lane }).collect()))
    }

    /// Gives the event's position. A load that only loads have followed since its like is that one again.
    fn record(&mut self, op: CoreOp, event: Event) -> usize {
        let events = &mut self.side.events;
        let since = self.side.last_change;
        if let Some(at) = events[since..].iter().position(|earlier| op == CoreOp::Load && *earlier == event) {
            return since + at;
        }
        events.push(event);
        self.side.last_change = if op == CoreOp::Load { since } else { events.len() };
        events.len() - 1
    }

    /// A value that may hold anything, and be poison in any lane.
    pub fn input(&mut self, ty: Type) -> Value {
        let held = self.description.underlying(ty);
        let mut variable = |width, role| self.formula.variable(width, role);
        let lane = |_| Lane { bits: variable(held.bits(), Role::Input), poison: variable(1, Role::Poison) };
        Value { ty, lanes: (0..held.lanes).map(lane).collect() }
    }
}

fn has_aperture(ty: Type) -> bool {
    matches!(AddressSpace::of(ty), Some(AddressSpace::Workgroup | AddressSpace::Private))
}
