//! Intrinsics and OpenCL's built-in functions. Most are looked up among the `bind` lines by name.

use tdgen::model::{CoreOp, Type};

use super::{number, quad};
use crate::Result;
use crate::ir::Value;
use crate::mlir::{self, Operation, TypeKind};
use crate::stages::import::builder::{Axis, Combiner, Direction, Tile};
use crate::stages::import::function::{Importer, Parts};
use crate::stages::import::refuse;
use crate::stages::import::types::stored;

/// They only inform an optimizer, or ask for what may be left out.
const HINTS: [&str; 13] = [
    "assume",
    "dbg.declare",
    "dbg.label",
    "dbg.value",
    "donothing",
    "experimental.noalias.scope.decl",
    "fake.use",
    "invariant.end",
    "lifetime.end",
    "lifetime.start",
    "sideeffect",
    "vaend",
    "var.annotation",
];

/// The operands of a call, without those of its bundles.
pub fn arguments(op: Operation) -> Vec<mlir::Value> {
    op.operand_groups().into_iter().next().unwrap_or_else(|| op.operands().into_vec())
}

/// The name, and then the same with one type suffix less each time.
fn stems(name: &str) -> impl Iterator<Item = &str> {
    let is_type = |word: &str| {
        let rest = ["nxv", "v", "i", "f", "bf", "p", "a"].iter().find_map(|prefix| word.strip_prefix(prefix));
        rest.is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit())) || word.starts_with("sl_")
    };
    std::iter::successors(Some(name), move |name| name.rsplit_once('.').filter(|cut| is_type(cut.1)).map(|cut| cut.0))
}

/// The function's own name, and whether its first parameter is made of unsigned integers. `_Z3minDv4_jS_` is such a `min`.
fn demangle(symbol: &str) -> Option<(&str, bool)> {
    let (name, mut parameters) = counted_name(symbol.strip_prefix("_Z")?)?;
    loop {
        // Before the lanes come a pointer, its qualifiers such as `U8CLglobal`, and the length of a vector.
        parameters = match parameters.split_at_checked(1) {
            Some(("P" | "K" | "V" | "r", rest)) => rest,
            Some(("U", rest)) => counted_name(rest)?.1,
            _ if parameters.starts_with("Dv") => parameters.split_once('_')?.1,
            _ => return Some((name, parameters.starts_with(['h', 't', 'j', 'm']))),
        };
    }
}

/// A name that follows its length, and the rest.
fn counted_name(text: &str) -> Option<(&str, &str)> {
    let (length, rest) = text.split_at(text.find(|first: char| !first.is_ascii_digit())?);
    rest.split_at_checked(length.parse().ok()?)
}

/// The name of a conversion without what the types of its call say: `convert_uchar4_sat` is `convert_uint_sat`.
fn conversion(name: &str) -> Option<String> {
    let rest = name.strip_prefix("convert_")?;
    let (ty, modes) = rest.split_at(rest.find('_').unwrap_or(rest.len()));
    let is_float = ["half", "float", "double"].iter().any(|float| ty.starts_with(float));
    Some(format!(
        "convert_{}{modes}",
        if is_float {
            "float"
        } else if ty.starts_with('u') {
            "uint"
        } else {
            "int"
        }
    ))
}

/// An exponent that goes to a C function must be an `int`. A narrower one is extended, but not beside an `fp128`.
fn fits_library(op: Operation, stem: &str) -> bool {
    let is_quad = || quad::is_involved(op);
    let is_passed = stem == "ldexp" || stem == "powi" && is_quad();
    let Some(exponent) = op.operands().get(1).filter(|_| is_passed).map(|exponent| exponent.ty()) else { return true };
    let lane = if let TypeKind::Vector { element, .. } = &exponent.kind { element } else { &exponent };
    matches!(lane.kind, TypeKind::Integer(bits) if bits == 32 || bits < 32 && !is_quad())
}

impl<'d> Importer<'_, 'd> {
    pub(super) fn intrinsic(&mut self, op: Operation<'d>) -> Result<Parts> {
        let called = op.attribute("intrin").and_then(|name| name.text());
        let own = op.name().trim_start_matches("llvm.intr.");
        let stem = called.and_then(|name| stems(name).last()).map_or(own, |name| name.trim_start_matches("llvm."));
        if HINTS.contains(&stem) {
            return Ok(Parts::new());
        } else if !fits_library(op, stem) {
            return Err(refuse(op, "the C library takes its exponent as an `i32`"));
        } else if quad::is_involved(op) {
            return self.quad_intrinsic(op, stem);
        }
        let names = stems(called.unwrap_or(op.name()));
        let lists: Vec<_> = names.filter_map(|name| self.context.bindings.of(name)).collect();
        for candidates in &lists {
            if let Some(results) = self.bound(op, candidates, true)? {
                return Ok(results);
            }
        }
        let special = if called.is_none() { self.special_intrinsic(op, stem)? } else { None };
        special.ok_or_else(|| {
            let reason = if lists.is_empty() { "no `bind` line names it" } else { "no `bind` line fits its operands" };
            op.error(format!("cannot lower `{}`: {reason}", called.unwrap_or(op.name())))
        })
    }

    /// `None` if no `bind` line has the name.
    pub(super) fn built_in(&mut self, call: Operation<'d>, symbol: &str) -> Result<Option<Parts>> {
        let Some((name, is_unsigned)) = demangle(symbol) else { return Ok(None) };
        let name = conversion(name).unwrap_or_else(|| name.to_owned());
        let unsigned = is_unsigned.then(|| self.context.bindings.of(&format!("opencl.{name}.unsigned"))).flatten();
        let Some(candidates) = unsigned.or_else(|| self.context.bindings.of(&format!("opencl.{name}"))) else {
            return Ok(None);
        };
        let unfit =
            || call.error(format!("cannot lower the built-in function `{name}`: no `bind` line fits its operands"));
        self.bound(call, candidates, true)?.ok_or_else(unfit).map(Some)
    }

    /// Those that need control flow, the frame or the C library.
    fn special_intrinsic(&mut self, op: Operation<'d>, name: &str) -> Result<Option<Parts>> {
        let operands = self.flattened(&op.operands());
        let done = |()| None;
        let result = match name {
            "memcpy" | "memcpy.inline" => self.bulk(op, "memcpy", name == "memcpy").map(done)?,
            "memset" | "memset.inline" => self.bulk(op, "memset", name == "memset").map(done)?,
            "memmove" => self.bulk(op, "memmove", true).map(done)?,
            "vastart" => self.start_list(op).map(done)?,
            "vacopy" => self.copy_list(op).map(done)?,
            "stacksave" => Some(self.code.op(CoreOp::StackSave, &[], &[], self.result_type(op)?)),
            "invariant.start" => Some(self.code.poison(self.result_type(op)?)),
            "powi" => {
                let exponents = self.code.repeat(operands[1], self.code.ty(operands[0]).lanes);
                Some(self.code.float_power(operands[0], exponents))
            }
            "exp10" | "ldexp" | "frexp" => return self.math_function(op, name).map(Some),
            "vector.extract" | "vector.insert" => Some(self.subvector(op, &operands)?),
            _ if let Some(kind) = name.strip_prefix("vector.reduce.f") => {
                Some(self.float_reduction(op, kind, &operands)?)
            }
            _ if let Some(kind) = name.strip_prefix("masked.") => self.masked(op, kind, &operands)?,
            _ => return Ok(None),
        };
        Ok(Some(result.into_iter().collect()))
    }

    /// Calls the C function for each lane. `frexp` gives its second result through memory.
    fn math_function(&mut self, op: Operation<'d>, name: &str) -> Result<Parts> {
        let (operands, types) = (self.flattened(&op.operands()), self.part_types(op, &op.results())?);
        let wide = if types[0].bits() == 64 { Type::F64 } else { Type::F32 };
        let function = format!("{name}{}", if wide == Type::F32 { "f" } else { "" });
        let place = (types.len() > 1).then(|| self.code.slot(4, 4));
        let mut results = vec![Vec::new(); types.len()];
        for at in 0..types[0].lanes {
            let lane = |(&operand, ty)| {
                let lane = self.code.slice(operand, at.min(self.code.ty(operand).lanes - 1), 1);
                self.code.convert(lane, ty)
            };
            let arguments: Vec<Value> = operands.iter().zip([wide, Type::I32]).map(lane).chain(place).collect();
            let mut lanes = self.call_library(op, &function, &arguments, &[wide])?;
            lanes.extend(place.map(|place| self.code.load(place, Type::I32)));
            for ((all, lane), ty) in results.iter_mut().zip(lanes).zip(&types) {
                all.push(self.code.convert(lane, ty.lane()));
            }
        }
        Ok(results.iter().map(|lanes| self.code.concatenate(lanes)).collect())
    }

    fn subvector(&mut self, op: Operation<'d>, operands: &[Value]) -> Result<Value> {
        let (whole, piece) = (operands[0], operands.get(1).copied());
        let lanes = piece.map_or(self.result_type(op)?, |piece| self.code.ty(piece)).lanes;
        let first = number(op, "pos").unwrap_or(0);
        if first < 0 || first + i128::from(lanes) > self.code.ty(whole).lanes.into() {
            return Err(refuse(op, "its lanes lie outside the vector"));
        }
        let places: Vec<i128> = (first..first + i128::from(lanes)).collect();
        Ok(match piece {
            Some(piece) => self.code.replace(whole, piece, &places),
            None => self.code.pick(whole, &places),
        })
    }

    fn float_reduction(&mut self, op: Operation<'d>, kind: &str, operands: &[Value]) -> Result<Value> {
        let name = match kind {
            "min" | "max" => format!("{kind}numf"),
            "minimum" | "maximum" => format!("{kind}f"),
            _ => kind.to_owned(),
        };
        let combiner = Combiner::named(&name, self.result_type(op)?).ok_or_else(|| self.unknown(op))?;
        let start = (operands.len() == 2).then(|| operands[0]);
        Ok(self.code.combine_lanes(combiner, start, operands[operands.len() - 1]))
    }

    fn masked(&mut self, op: Operation<'d>, kind: &str, operands: &[Value]) -> Result<Option<Value>> {
        let (direction, data, place, mask) = match (op.results().is_empty(), operands) {
            (true, &[data, place, mask]) => (Direction::Write, data, place, mask),
            (false, &[place, mask, data]) => (Direction::Read, data, place, mask),
            (false, &[place, mask]) => (Direction::Read, self.code.poison(self.result_type(op)?), place, mask),
            _ => return Err(self.unknown(op)),
        };
        let ty = self.code.ty(data);
        if stored(ty) != ty || self.context.gpu.is_some() && !self.code.ty(place).is_pointer() {
            return Err(refuse(op, "its lanes or its addresses are not supported"));
        }
        let stride = self.code.index(ty.lane().bytes());
        Ok(match kind {
            "load" | "store" => {
                let tile =
                    Tile { base: place, axes: vec![Axis { length: ty.lanes, stride, bound: None }], mask: Some(mask) };
                self.code.access_tile(direction, &tile, data)
            }
            "gather" | "scatter" => self.code.access_lanes(direction, mask, data, |code, at| {
                let address = code.slice(place, at, 1);
                code.bitcast(address, Type::PTR)
            }),
            _ => self.code.access_compressed(direction, place, stride, mask, data),
        })
    }
}
