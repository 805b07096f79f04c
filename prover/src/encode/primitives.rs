//! The pure primitives of `core` on whole values: what becomes of lanes and of poison.
//!
//! It states for a solver what `tdgen::semantics` computes, and a test holds the two together.

use itertools::Itertools;
use tdgen::model::{CoreOp, Type};

use super::{Encoder, Int, Lane, Outcome, Static, Stop, Value};
use crate::formula::{Formula, Id, Kind, Role};

impl Encoder<'_> {
    /// `None` if the op is not a pure primitive. Needs arguments that fit its signature.
    pub(super) fn compute(
        &mut self,
        op: CoreOp,
        operands: &[Value],
        immediates: &[Static],
        ty: Type,
    ) -> Outcome<Option<Vec<Lane>>> {
        use CoreOp::*;
        let count = ty.lanes as usize;
        Ok(Some(match (op, operands, immediates) {
            (Const, [], [constant]) => self.constant(constant, ty)?,
            (Poison, ..) => vec![self.formula.poison(ty.bits()); count],
            (Freeze, [a], _) => a.lanes.iter().map(|&lane| self.frozen(lane)).collect(),
            (Select, [condition, yes, no], _) => {
                let lanes = condition.lanes.iter().cycle().zip(&yes.lanes).zip(&no.lanes);
                lanes.map(|((&condition, &yes), &no)| self.formula.select(condition, yes, no)).collect()
            }
            (Bitcast | Wrap | Unwrap, [a], _) => self.formula.bitcast(&a.lanes, ty.bits()),
            (Splat, [a], _) => vec![a.lanes[0]; count],
            (Extract | Insert | ExtractAt | InsertAt, [vector, ..], _) => {
                let position = self.position(operands, immediates)?;
                match op {
                    Extract | ExtractAt => vec![self.formula.pick(&vector.lanes, position)],
                    _ => self.formula.insert(&vector.lanes, operands[1].lanes[0], position),
                }
            }
            (Shuffle, [a, b], [picks]) => {
                let (both, defined) = ([&a.lanes[..], &b.lanes[..]].concat(), self.formula.truth(false));
                self.list(picks)?.into_iter().map(|pick| self.formula.pick(&both, (pick, defined))).collect()
            }
            (_, [vector], _) if let Some(combine) = op.reduced() => {
                let step = |sum: Lane, &lane: &Lane| self.formula.lane(combine, ty, ty, &[sum, lane]);
                return Ok(vector.lanes[1..].iter().try_fold(vector.lanes[0], step).map(|lane| vec![lane]));
            }
            (_, [first, ..], _) if operands.iter().all(|operand| operand.lanes.len() == count) => {
                return Ok(self.lanewise(op, first.ty.lane(), ty.lane(), operands));
            }
            _ => return Ok(None),
        }))
    }

    fn lanewise(&mut self, op: CoreOp, from: Type, to: Type, operands: &[Value]) -> Option<Vec<Lane>> {
        self.side.computes_floats |= to.is_float();
        let lane = |at: usize| {
            let lanes = operands.iter().map(|operand| operand.lanes[at]).collect_vec();
            if matches!(op, CoreOp::Udiv | CoreOp::Sdiv | CoreOp::Urem | CoreOp::Srem) {
                self.side.undefined.push(self.formula.is_bad_division(op, lanes[0], lanes[1]));
            }
            self.formula.lane(op, from, to, &lanes)
        };
        (0..operands[0].lanes.len()).map(lane).collect()
    }

    /// Lanes narrower than `f32` are computed as `f32`.
    pub(super) fn library(&mut self, name: &str, operands: &[Value], ty: Type) -> Vec<Lane> {
        (self.side.computes_floats, self.side.calls_library) = (true, true);
        let (formula, ty) = (&mut self.formula, ty.lane());
        let computed = if ty.bits() < 32 { Type::F32 } else { ty };
        let converted = |formula: &mut Formula, op, from, to, bits| match from == to {
            true => bits,
            false => formula.float(op, from, to, &[bits]),
        };
        let lane = |at: usize| {
            let lanes = operands.iter().map(|operand| operand.lanes[at]);
            let arguments =
                lanes.clone().map(|it| converted(formula, CoreOp::Fpext, ty, computed, it.bits)).collect_vec();
            let bits = formula.apply(&Kind::Library(name.into(), computed), computed.bits(), &arguments);
            let bits = converted(formula, CoreOp::Fptrunc, computed, ty, bits);
            Lane { bits, poison: formula.any(lanes.map(|lane| lane.poison)) }
        };
        (0..operands[0].lanes.len()).map(lane).collect()
    }

    fn constant(&mut self, constant: &Static, ty: Type) -> Outcome<Vec<Lane>> {
        let lanes = if constant.is_int() { vec![self.int(constant)?; ty.lanes as usize] } else { self.list(constant)? };
        if lanes.len() != ty.lanes as usize {
            return Err(Stop::NoValue);
        }
        let poison = self.formula.truth(false);
        Ok(lanes.iter().map(|lane| Lane { bits: self.formula.signed_at(lane.bits, ty.bits()), poison }).collect())
    }

    fn frozen(&mut self, lane: Lane) -> Lane {
        let formula = &mut self.formula;
        let chosen =
            *self.frozen.entry(lane).or_insert_with(|| formula.variable(formula.width(lane.bits), Role::Input));
        Lane { bits: formula.choose(lane.poison, chosen, lane.bits), poison: formula.truth(false) }
    }

    /// The lane that an immediate or the last operand names, and whether that is poison.
    fn position(&mut self, operands: &[Value], immediates: &[Static]) -> Outcome<(Int, Id)> {
        if let [stated] = immediates {
            return Ok((self.int(stated)?, self.formula.truth(false)));
        }
        let (formula, lane) = (&mut self.formula, operands[operands.len() - 1].lanes[0]);
        // All 128 bits read as signed are negative only where they name no lane either way.
        let is_widest = formula.width(lane.bits) == Type::MAX_BITS;
        Ok((if is_widest { Int::signed(formula, lane.bits) } else { Int::unsigned(formula, lane.bits) }, lane.poison))
    }
}

impl Formula {
    pub fn poison(&mut self, width: u32) -> Lane {
        Lane { bits: self.constant(width, 0), poison: self.truth(true) }
    }

    fn select(&mut self, condition: Lane, yes: Lane, no: Lane) -> Lane {
        let chosen = self.choose(condition.bits, yes.poison, no.poison);
        Lane { bits: self.choose(condition.bits, yes.bits, no.bits), poison: self.or(condition.poison, chosen) }
    }

    fn pick(&mut self, lanes: &[Lane], (position, poison): (Int, Id)) -> Lane {
        let (outside, defined) = (self.poison(self.width(lanes[0].bits)), self.truth(false));
        let picked = (position.low.max(0)..=position.high.min(lanes.len() as i128 - 1)).fold(outside, |other, at| {
            let is_this = Lane { bits: position.is(self, at), poison: defined };
            self.select(is_this, lanes[at as usize], other)
        });
        Lane { poison: self.or(poison, picked.poison), ..picked }
    }

    fn insert(&mut self, lanes: &[Lane], inserted: Lane, (position, poison): (Int, Id)) -> Vec<Lane> {
        let exists = position.is_between(self, 0, lanes.len() as i128 - 1);
        let poison = self.implies(exists, poison);
        let lane = |(at, &old): (i128, &Lane)| {
            let is_this = Lane { bits: position.is(self, at), poison };
            self.select(is_this, inserted, old)
        };
        (0..).zip(lanes).map(lane).collect()
    }

    /// The same bits in lanes of another width.
    pub(super) fn bitcast(&mut self, lanes: &[Lane], width: u32) -> Vec<Lane> {
        let from = self.width(lanes[0].bits);
        let lane = |start: u32| {
            let mut made: Option<Lane> = None;
            for at in start / from..=(start + width - 1) / from {
                let (low, end) = (start.max(at * from), (start + width).min((at + 1) * from));
                let Lane { bits, poison } = lanes[at as usize];
                let bits = self.extract(bits, low % from, end - low);
                made = Some(match made {
                    Some(below) => Lane { bits: self.concat(bits, below.bits), poison: self.or(poison, below.poison) },
                    None => Lane { bits, poison },
                });
            }
            made
        };
        (0..from * lanes.len() as u32).step_by(width as usize).filter_map(lane).collect()
    }
}
