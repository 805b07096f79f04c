//! What each kind of row in a `legalize` table does.

use tdgen::model::{Action, CoreOp, Datum, Environment, Expr, Extension, Op, Statics, Type};

use super::legalizer::{Legalizer, Outcome, Parts, Request, Stuck};

impl Legalizer<'_, '_> {
    pub fn act(&mut self, action: &Action, request: Request, statics: &Statics) -> Outcome<Option<Parts>> {
        let description = self.description;
        let op = &description.ops[request.op];
        let body = match (action, &op.meaning, &op.library) {
            (Action::Replace(body), ..) | (Action::Expand, Some(body), _) => body,
            (Action::Expand, None, Some(function)) => {
                let suffix =
                    [(Type::F32, "f"), (Type::F64, "")].into_iter().find(|(ty, _)| request.result == Some(*ty));
                return self.call_library(&format!("{function}{}", suffix.ok_or(Stuck)?.1), request);
            }
            (Action::Call(name), ..) => {
                let name = name.evaluate(description, statics).ok_or(Stuck)?;
                return self.call_library(name.text().ok_or(Stuck)?, request);
            }
            (Action::Promote(extension), ..) => return self.promote(op, *extension, request, statics).map(Some),
            (Action::Widen, ..) if op.lanewise && !op.effects.traps => return self.widen(request).map(Some),
            (Action::Split, ..) if op.lanewise => return self.split(request).map(Some),
            (Action::Scalarize, ..) if op.lanewise && !self.is_padded => return self.scalarize(request).map(Some),
            _ => return Err(Stuck),
        };
        Ok(body.instantiate(description, Environment::new(statics.clone(), request.operands), self)?.pop())
    }

    fn redo(&mut self, request: Request, operands: &[Parts], result: Type) -> Outcome {
        self.apply(request.op, operands, request.immediates, Some(result))?.ok_or(Stuck)
    }

    fn promote(&mut self, op: &Op, extension: Extension, request: Request, statics: &Statics) -> Outcome {
        let description = self.description;
        let slot = op.signature.type_parameters.first().ok_or(Stuck)?.slot;
        let narrow = statics.get(slot).and_then(Datum::ty).ok_or(Stuck)?;
        let wide = description.promoted(narrow, extension).ok_or(Stuck)?;
        let mut promoted = statics.clone();
        promoted.set(slot, Datum::Type(wide));
        let mut operands = Vec::new();
        for (port, operand) in op.signature.operands.iter().zip(request.operands) {
            let operand = std::slice::from_ref(operand);
            operands.push(match extension {
                _ if port.ty != Expr::Variable(slot) => operand[0].clone(),
                Extension::Any => self.convert(&operand[0], wide)?,
                Extension::Zext => self.core(CoreOp::Zext, operand, &[], wide)?,
                Extension::Sext => self.core(CoreOp::Sext, operand, &[], wide)?,
                Extension::Fpext => self.core(CoreOp::Fpext, operand, &[], wide)?,
            });
        }
        let result = op.signature.results.first().and_then(|port| port.ty.ty(description, &promoted)).ok_or(Stuck)?;
        let types: Vec<Type> = operands.iter().map(|operand| operand.ty).collect();
        op.signature.bind(description, &types, request.immediates, &[result]).ok_or(Stuck)?;
        let (computed, wanted) = (self.redo(request, &operands, result)?, request.result.ok_or(Stuck)?);
        match wanted.is_float() && wanted != result {
            true => self.core(CoreOp::Fptrunc, &[computed], &[], wanted),
            false => self.convert(&computed, wanted),
        }
    }

    /// The lanes that one register holds of each vector in the request.
    fn lanes_per_part(&mut self, request: Request) -> Outcome<Vec<u32>> {
        let vectors =
            request.operands.iter().map(|operand| operand.ty).chain(request.result).filter(|ty| ty.is_vector());
        vectors.map(|ty| Ok(self.layout(ty)?.part.lanes)).collect()
    }

    /// The op on `count` lanes from `start`. Lanes past the end are poison, and a scalar operand goes to all.
    fn on_lanes(&mut self, request: Request, start: u32, count: u32) -> Outcome {
        let slice = |it: &Parts| if it.ty.is_vector() { self.slice(it, start, count) } else { Ok(it.clone()) };
        let operands: Vec<Parts> = request.operands.iter().map(slice).collect::<Outcome<_>>()?;
        self.redo(request, &operands, request.result.ok_or(Stuck)?.with_lanes(count))
    }

    fn widen(&mut self, request: Request) -> Outcome {
        let lanes = request.result.ok_or(Stuck)?.lanes;
        let padded = self.lanes_per_part(request)?.into_iter().filter(|&held| held > lanes).min().ok_or(Stuck)?;
        let was_padded = std::mem::replace(&mut self.is_padded, true);
        let computed = self.on_lanes(request, 0, padded);
        self.is_padded = was_padded;
        self.slice(&computed?, 0, lanes)
    }

    fn split(&mut self, request: Request) -> Outcome {
        let result = request.result.ok_or(Stuck)?;
        let held = self.lanes_per_part(request)?.into_iter().min().ok_or(Stuck)?;
        let half = result.with_lanes(result.lanes / 2);
        let step = match held {
            1 => return Err(Stuck),
            _ if held < result.lanes => held,
            _ if result.lanes % 2 == 0 && half.is_vector() && self.is_register_type(half) => half.lanes,
            _ => return Err(Stuck),
        };
        self.in_steps(request, step)
    }

    fn scalarize(&mut self, request: Request) -> Outcome {
        request.result.filter(|ty| ty.is_vector()).ok_or(Stuck)?;
        self.in_steps(request, 1)
    }

    fn in_steps(&mut self, request: Request, step: u32) -> Outcome {
        let result = request.result.ok_or(Stuck)?;
        let piece = |start: u32| self.on_lanes(request, start, step.min(result.lanes - start));
        let pieces: Vec<Parts> = (0..result.lanes).step_by(step as usize).map(piece).collect::<Outcome<_>>()?;
        self.concatenate(&pieces, result)
    }

    /// Combines whole registers first, and then halves of one.
    pub fn reduce(&mut self, reduction: CoreOp, vector: &Parts) -> Outcome {
        let (op, lanes, element) = (reduction.reduced().ok_or(Stuck)?, vector.ty.lanes, vector.ty.lane());
        if lanes == 1 {
            return Ok(vector.clone());
        }
        let held = self.layout(vector.ty)?.part.lanes;
        let half = if lanes >= 2 * held { lanes / (2 * held) * held } else { lanes.next_power_of_two() / 2 };
        let low = self.slice(vector, 0, half)?;
        let (first, rest) = if lanes >= 2 * half {
            let high = self.slice(vector, half, half)?;
            (self.core(op, &[low, high], &[], vector.ty.with_lanes(half))?, 2 * half)
        } else {
            (low, half)
        };
        let first = self.core(reduction, &[first], &[], element)?;
        if rest == lanes {
            return Ok(first);
        }
        let rest = self.slice(vector, rest, lanes - rest)?;
        let rest = self.core(reduction, &[rest], &[], element)?;
        self.core(op, &[first, rest], &[], element)
    }
}
