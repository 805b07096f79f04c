//! Moves lanes between vectors of any length. A move of whole registers costs nothing.

use itertools::Itertools;
use tdgen::model::{CoreOp, Datum, Layout, Type};

use super::legalizer::{Legalizer, Outcome, Parts, Stuck};
use crate::ir::Value;

/// How far back a lane is followed.
const MAX_MOVES: usize = 64;

/// A lane of some value, or poison.
type Pick<'p> = Option<(&'p Parts, u32)>;

/// A lane of a register, or poison.
pub(super) type Lane = Option<(Value, u32)>;

impl Legalizer<'_, '_> {
    pub fn slice(&mut self, vector: &Parts, start: u32, count: u32) -> Outcome {
        let ty = vector.ty.with_lanes(count);
        let Layout { part, parts, .. } = self.layout(ty)?;
        if self.lies_in(vector, part) && start.is_multiple_of(part.lanes) && start + count <= vector.ty.lanes {
            return Ok(Parts { ty, values: vector.values[(start / part.lanes) as usize..][..parts as usize].into() });
        }
        let picks: Vec<Pick> =
            (start..start + count).map(|lane| (lane < vector.ty.lanes).then_some((vector, lane))).collect();
        self.gather(&picks, ty)
    }

    pub fn concatenate(&mut self, pieces: &[Parts], ty: Type) -> Outcome {
        let part = self.layout(ty)?.part;
        let is_whole = |piece: &Parts| self.lies_in(piece, part) && piece.ty.lanes.is_multiple_of(part.lanes);
        if pieces.iter().all(is_whole) && pieces.iter().map(|piece| piece.ty.lanes).sum::<u32>() == ty.lanes {
            return Ok(Parts { ty, values: pieces.iter().flat_map(|piece| piece.values.iter().copied()).collect() });
        }
        let picks: Vec<Pick> =
            pieces.iter().flat_map(|piece| (0..piece.ty.lanes).map(move |at| Some((piece, at)))).collect();
        self.gather(&picks, ty)
    }

    pub fn shuffle(&mut self, a: &Parts, b: &Parts, picks: &[i128], ty: Type) -> Outcome {
        let lanes = a.ty.lanes;
        let pick = |&pick: &i128| u32::try_from(pick).ok().map(|pick| (if pick < lanes { a } else { b }, pick % lanes));
        self.gather(&picks.iter().map(pick).collect::<Vec<_>>(), ty)
    }

    fn lies_in(&self, vector: &Parts, part: Type) -> bool {
        part.is_vector() && self.function.values[vector.values[0]] == part
    }

    fn gather(&mut self, picks: &[Pick], ty: Type) -> Outcome {
        let Layout { part, .. } = self.layout(ty)?;
        if !part.is_vector() {
            let mut values = smallvec::SmallVec::new();
            for &pick in picks {
                values.extend(self.lane(pick, ty.lane())?.values);
            }
            return Ok(Parts { ty, values });
        }
        let mut chunks = picks.chunks(part.lanes as usize);
        self.part_by_part(ty, |legalizer, _, _| {
            let picks = chunks.next().ok_or(Stuck)?;
            let lane =
                |pick: &Pick| pick.map(|(source, lane)| legalizer.register_lane(source, lane).ok_or(Stuck)).transpose();
            let lanes: Outcome<Vec<Lane>> = picks.iter().map(lane).collect();
            let shuffled = legalizer.attempt(|legalizer| legalizer.shuffle_registers(&lanes?, part));
            shuffled.or_else(|_| legalizer.insert_each(picks, part))
        })
    }

    fn lane(&mut self, pick: Pick, element: Type) -> Outcome {
        match pick {
            Some((scalar, _)) if !scalar.ty.is_vector() => Ok(scalar.clone()),
            Some((vector, lane)) => self.core(CoreOp::Extract, std::slice::from_ref(vector), &[lane.into()], element),
            None => self.poison(element),
        }
    }

    /// The scalar that was put in a lane, so that ops which are computed lane by lane pass no vectors between them.
    pub fn known_lane(&self, vector: &Parts, lane: u32) -> Option<Parts> {
        let (mut register, mut lane) = self.register_lane(vector, lane)?;
        for _ in 0..MAX_MOVES {
            (register, lane) = match self.inserted.get(&register) {
                Some(&(_, scalar, at)) if at == lane => {
                    return Some(self.whole(scalar)).filter(|it| it.ty == vector.ty.lane());
                }
                Some(&(before, ..)) => (before, lane),
                None => self.lane_sources.get(&register)?[lane as usize]?,
            };
        }
        None
    }

    /// `None` if the source does not lie in vector registers.
    fn register_lane(&self, source: &Parts, lane: u32) -> Lane {
        let held = Some(self.function.values[source.values[0]].lanes).filter(|&held| held > 1)?;
        Some((source.values[(lane / held) as usize], lane % held))
    }

    fn insert_each(&mut self, picks: &[Pick], part: Type) -> Outcome {
        let mut vector = self.poison(part)?;
        for (at, &(source, lane)) in picks.iter().enumerate().filter_map(|(at, pick)| Some((at as u32, pick.as_ref()?)))
        {
            let scalar = self.lane(Some((source, lane)), source.ty.lane())?;
            let scalar = self.convert(&scalar, part.lane())?;
            vector = self.core(CoreOp::Insert, &[vector, scalar], &[at.into()], part)?;
        }
        Ok(vector)
    }

    /// One register of type `part` from lanes of any number of others, two at a time.
    fn shuffle_registers(&mut self, lanes: &[Lane], part: Type) -> Outcome {
        let earlier = |&lane: &Lane| {
            lane.and_then(|(value, at)| self.lane_sources.get(&value).map_or(lane, |it| it[at as usize]))
        };
        let earlier: Vec<Lane> = lanes.iter().map(earlier).collect();
        if let Some(same) = self.in_place(lanes, part).or_else(|| self.in_place(&earlier, part)) {
            return Ok(self.whole(same));
        }
        let sources: Vec<Value> = lanes.iter().flatten().map(|&(value, _)| value).unique().collect();
        let (a, b) = match sources[..] {
            [] => return self.poison(part),
            [a] => (a, a),
            [a, b] if self.function.values[a] == self.function.values[b] => (a, b),
            [_, _, _, ..] if let Some(woven) = self.weave(lanes, sources.len(), part) => return woven,
            _ => return self.shuffle_halves(lanes, &sources, part),
        };
        let second = self.function.values[a].lanes;
        let pick = |at: usize| match lanes.get(at).copied().flatten() {
            Some((value, lane)) => i128::from(if value == a { lane } else { second + lane }),
            None => -1,
        };
        let picks: Datum = (0..part.lanes as usize).map(pick).collect();
        let shuffled = self.core(CoreOp::Shuffle, &[self.whole(a), self.whole(b)], &[picks], part)?;
        let sources = lanes.iter().copied().pad_using(part.lanes as usize, |_| None).collect();
        self.lane_sources.entry(shuffled.values[0]).or_insert(sources);
        Ok(shuffled)
    }

    fn shuffle_halves(&mut self, lanes: &[Lane], sources: &[Value], part: Type) -> Outcome {
        let mut merged: Vec<Lane> = lanes.to_vec();
        // In one order for every register of a result, so that one table of consecutive registers can serve them all.
        let sources: Vec<Value> = sources.iter().copied().sorted().collect();
        for half in sources.chunks(sources.len().div_ceil(2)) {
            if matches!(half, &[only] if self.function.values[only] == part) {
                continue;
            }
            let own: Vec<Lane> = lanes.iter().map(|lane| lane.filter(|(value, _)| half.contains(value))).collect();
            let register = self.shuffle_registers(&own, part)?.values[0];
            own.iter().positions(Option::is_some).for_each(|at| merged[at] = Some((register, at as u32)));
        }
        self.shuffle_registers(&merged, part)
    }

    /// The register that already has each of these lanes in its place.
    pub fn in_place(&self, lanes: &[Lane], part: Type) -> Option<Value> {
        let (value, _) = lanes.iter().find_map(|&lane| lane)?;
        let stays = |(at, lane): (usize, &Lane)| lane.is_none_or(|lane| lane == (value, at as u32));
        (self.function.values[value] == part && lanes.iter().enumerate().all(stays)).then_some(value)
    }

    pub fn splat(&mut self, scalar: &Parts, ty: Type) -> Outcome {
        let Layout { part, parts, .. } = self.layout(ty)?;
        if part == ty || !part.is_vector() {
            return self.gather(&vec![Some((scalar, 0)); ty.lanes as usize], ty);
        }
        let scalar = self.convert(scalar, part.lane())?;
        Ok(Parts { ty, values: self.core(CoreOp::Splat, &[scalar], &[], part)?.values.repeat(parts as usize).into() })
    }

    pub fn extract(&mut self, vector: &Parts, lane: u32) -> Outcome {
        let Some((register, at)) = self.register_lane(vector, lane) else {
            let width = vector.values.len() / vector.ty.lanes as usize;
            return Ok(Parts { ty: vector.ty.lane(), values: vector.values[lane as usize * width..][..width].into() });
        };
        let register = self.whole(register);
        if register.ty == vector.ty {
            let lane = self.constant(Type::I32, lane.into())?;
            return self.access_in_memory(vector, &lane, None);
        }
        let held = register.ty.lane();
        let scalar = self.core(CoreOp::Extract, &[register], &[at.into()], held)?;
        self.convert(&scalar, vector.ty.lane())
    }

    pub fn insert(&mut self, vector: &Parts, scalar: &Parts, lane: u32) -> Outcome {
        let mut inserted = vector.clone();
        let Some((register, at)) = self.register_lane(vector, lane) else {
            let width = scalar.values.len();
            inserted.values[lane as usize * width..][..width].copy_from_slice(&scalar.values);
            return Ok(inserted);
        };
        let (register, part) = (self.whole(register), self.function.values[register]);
        if part == vector.ty {
            let lane = self.constant(Type::I32, lane.into())?;
            return self.access_in_memory(vector, &lane, Some(scalar));
        }
        let scalar = self.convert(scalar, part.lane())?;
        inserted.values[(lane / part.lanes) as usize] =
            self.core(CoreOp::Insert, &[register, scalar], &[at.into()], part)?.values[0];
        Ok(inserted)
    }

    /// Reads a lane that is known only at run time, or gives the vector with that lane replaced.
    pub fn access_by_selects(&mut self, vector: &Parts, lane: &Parts, replacement: Option<&Parts>) -> Outcome {
        let (element, mut lanes) = (vector.ty.lane(), Vec::<Parts>::new());
        for at in 0..vector.ty.lanes {
            let own = self.slice(vector, at, 1)?;
            let (yes, no) = match replacement {
                Some(replacement) => (replacement.clone(), own),
                None => (own.clone(), lanes.pop().unwrap_or(own)),
            };
            // The type of `lane` may be too narrow to name this one.
            let is_this = match lane.ty.unsigned(at.into()) == at.into() {
                true => self
                    .constant(lane.ty, at.into())
                    .and_then(|at| self.core(CoreOp::Eq, &[lane.clone(), at], &[], Type::I1))?,
                false => self.constant(Type::I1, false.into())?,
            };
            lanes.push(self.core(CoreOp::Select, &[is_this, yes, no], &[], element)?);
        }
        if replacement.is_some() { self.concatenate(&lanes, vector.ty) } else { lanes.pop().ok_or(Stuck) }
    }

    pub fn constant_by_parts(&mut self, ty: Type, value: &Datum) -> Outcome {
        let Layout { part, parts, .. } = self.layout(ty)?;
        let lane = |at: u32| value.lane(at as usize).or(value.lane(0)).unwrap_or(0);
        if part == ty && ty.is_vector() {
            let lanes = (0..ty.lanes).map(|at| self.constant(ty.lane(), Datum::Int(lane(at))));
            return lanes.collect::<Outcome<Vec<Parts>>>().and_then(|lanes| self.concatenate(&lanes, ty));
        }
        self.part_by_part(ty, |legalizer, _, at| {
            let at = at as u32;
            if part.is_vector() {
                return legalizer.constant(part, (at * part.lanes..(at + 1) * part.lanes).map(lane).collect());
            }
            let width = parts / ty.lanes;
            legalizer.constant(part, Datum::Int(lane(at / width) >> (at % width * part.bits())))
        })
    }
}
