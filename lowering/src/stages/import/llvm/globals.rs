//! Globals, aliases and lists of constructors, with their initial values worked out to bytes and relocations.

use std::collections::BTreeMap;
use std::sync::Arc;

use tdgen::model::{AddressSpace, Datum, Type};

use super::constants::{is_blank, label_number};
use super::memory::alignment;
use super::symbols::{is_nameless, linkage};
use crate::Result;
use crate::ir::{Global, Linkage, Module, Relocation, Visibility};
use crate::mlir::{self, Operation, TypeKind};
use crate::stages::import::function::integers;
use crate::stages::import::globals::{MAX_BYTES, MAX_INITIALIZED_BYTES};
use crate::stages::import::symbols::{Symbols, is_defined, visibility};
use crate::stages::import::{Context, refuse};

const POINTER_BYTES: u8 = 8;
/// The priority of a constructor that states none.
const LAST_PRIORITY: i128 = 65535;
/// Of the ops that compute one scalar, which may share their operands without bound.
const MAX_SCALAR_OPS: u32 = 1000;

/// Adds what an op of a module defines, other than a function. Gives the symbols that it asks to be kept.
pub fn import_symbol<'d>(
    context: &Context,
    symbols: &mut Symbols<'d>,
    op: Operation<'d>,
    module: &mut Module,
) -> Result<Vec<Arc<str>>> {
    match op.name() {
        "llvm.mlir.global_ctors" => add_hooks(symbols, op, "ctors", ".init_array"),
        "llvm.mlir.global_dtors" => add_hooks(symbols, op, "dtors", ".fini_array"),
        _ if is_nameless(op) => {}
        _ => {
            let global = global(context, symbols, op)?;
            // Such as `llvm.used`: it speaks to the compiler, and is no part of the program.
            if global.linkage.section.as_deref() == Some("llvm.metadata") {
                return Ok(global.relocations.into_iter().map(|relocation| relocation.symbol).collect());
            }
            module.globals.push(global);
        }
    }
    Ok(Vec::new())
}

/// Each function gets a pointer in the section that the C runtime walks.
fn add_hooks(symbols: &mut Symbols, op: Operation, list: &str, section: &str) {
    let functions = op.attribute(list).and_then(|all| all.array()).unwrap_or_default();
    for (function, priority) in functions.iter().zip(integers(op, "priorities")) {
        let section = if priority == LAST_PRIORITY { section.into() } else { format!("{section}.{priority:05}") };
        let symbol = function.text().unwrap_or_default().into();
        symbols.add_global(Global {
            name: list.into(),
            visibility: Visibility::Private,
            size: POINTER_BYTES.into(),
            alignment: POINTER_BYTES.into(),
            constant: false,
            space: AddressSpace::Generic,
            element: Type::I8,
            contents: Some(Vec::new()),
            relocations: vec![Relocation { offset: 0, bytes: POINTER_BYTES, symbol, origin: None, addend: 0 }],
            linkage: Linkage { section: Some(section.into()), ..Linkage::default() },
            location: op.location(),
        });
    }
}

fn global<'d>(context: &Context, symbols: &Symbols<'d>, op: Operation<'d>) -> Result<Global> {
    let symbol = symbols.referred(op, "sym_name")?;
    let computed = op.children().last().and_then(|last| last.operands().first().copied());
    let ty = op.attribute("global_type").and_then(|ty| ty.held_type()).or(computed.map(|value| value.ty()));
    let ty = ty.ok_or_else(|| refuse(op, "it has no type"))?;
    let (size, natural) = match context.layout.shape(&ty) {
        Ok(shape) if shape.size > MAX_BYTES => {
            return Err(refuse(op, format!("a global has at most {MAX_BYTES} bytes")));
        }
        Ok(shape) => (shape.size, shape.alignment),
        Err(_) if !is_defined(op) => (0, 1),
        Err(why) => return Err(refuse(op, why)),
    };
    let mut image = Image { context, symbols, bytes: Vec::new(), relocations: BTreeMap::new() };
    match (op.attribute("value"), computed) {
        _ if !is_defined(op) => Ok(()),
        (Some(value), _) => image.write_attribute(value, &ty, 0),
        (None, value) => value.map_or(Ok(()), |value| image.write(value, 0)),
    }
    .map_err(|why| refuse(op, why))?;
    let is_shared = symbol.space == AddressSpace::Workgroup;
    if is_shared && (!is_defined(op) || image.bytes.iter().any(|&byte| byte != 0)) {
        return Err(refuse(op, "workgroup memory is defined in the module, and has no initial value"));
    } else if context.gpu.is_some() && !image.relocations.is_empty() {
        return Err(refuse(op, "on a GPU, an initial value cannot hold an address"));
    }
    Ok(Global {
        name: symbol.name.clone(),
        visibility: if is_shared { Visibility::Private } else { visibility(op) },
        size,
        alignment: alignment(op, natural)?,
        constant: op.attribute("constant").is_some(),
        space: symbol.space,
        element: element(context, &ty),
        contents: is_defined(op).then_some(if is_shared { Vec::new() } else { image.bytes }),
        relocations: image.relocations.into_values().collect(),
        linkage: if context.gpu.is_some() { Linkage::default() } else { linkage(op) },
        location: op.location(),
    })
}

/// The scalar that `ty` is an array of.
fn element(context: &Context, ty: &mlir::Type) -> Type {
    match &ty.kind {
        TypeKind::Array { element: inner, .. } => element(context, inner),
        _ => context
            .described
            .ty(ty)
            .map(Type::lane)
            .ok()
            .filter(|ty| [16, 32, 64].contains(&ty.bits()))
            .unwrap_or(Type::I8),
    }
}

/// A global's contents so far. An error is the reason that they are refused.
struct Image<'a, 'd> {
    context: &'a Context<'a>,
    symbols: &'a Symbols<'d>,
    bytes: Vec<u8>,
    relocations: BTreeMap<u64, Relocation>,
}

/// `symbol - origin + number`
#[derive(Default)]
struct Scalar {
    symbol: Option<Arc<str>>,
    origin: Option<Arc<str>>,
    number: i128,
}

impl<'d> Image<'_, 'd> {
    fn write_attribute(&mut self, value: mlir::Attribute, ty: &mlir::Type, offset: u64) -> Result<(), String> {
        if is_blank(value) {
            return Ok(());
        }
        self.reach(offset + self.context.layout.shape(ty)?.size)?;
        let bytes = &mut self.bytes;
        self.context
            .read_constant(value, ty, offset, &mut |offset, ty, datum| put(&mut bytes[offset as usize..], ty, &datum))
    }

    fn reach(&mut self, end: u64) -> Result<(), String> {
        if end > MAX_INITIALIZED_BYTES {
            return Err(format!("all but the first {MAX_INITIALIZED_BYTES} bytes of a global must be zero"));
        }
        self.bytes.resize(self.bytes.len().max(end as usize), 0);
        Ok(())
    }

    /// Writes over zeros. An aggregate is a chain of insertions as long as itself, so that is walked in a loop.
    fn write(&mut self, value: mlir::Value<'d>, offset: u64) -> Result<(), String> {
        let (ty, mut insertions) = (value.ty(), Vec::new());
        let mut op = definition(value)?;
        while matches!(op.name(), "llvm.insertvalue" | "llvm.insertelement") {
            insertions.push(op);
            op = definition(op.operands()[0])?;
        }
        match op.attribute("value") {
            Some(attribute) => self.write_attribute(attribute, &ty, offset)?,
            None if op.operands().is_empty()
                && matches!(op.name(), "llvm.mlir.zero" | "llvm.mlir.undef" | "llvm.mlir.poison") => {}
            None => self.write_scalar(op, offset)?,
        }
        for insertion in insertions.into_iter().rev() {
            let piece = insertion.operands()[1];
            let size = self.context.layout.shape(&piece.ty())?.size;
            let within = match insertion.operands().get(2) {
                Some(&lane) => {
                    let (vector, lane) =
                        (self.context.leaf_type(&ty)?, self.scalar(lane, &mut { MAX_SCALAR_OPS })?.number);
                    let is_placed = (0..vector.lanes.into()).contains(&lane) && u64::from(vector.bits()) == 8 * size;
                    is_placed.then(|| lane as u64 * size).ok_or("a lane of its value has no bytes of its own")?
                }
                None => self.context.layout.nested_member(&ty, &integers(insertion, "position"))?.offset,
            };
            self.clear(offset + within, offset + within + size);
            self.write(piece, offset + within)?;
        }
        Ok(())
    }

    fn clear(&mut self, start: u64, end: u64) {
        let [first, last] = [start, end].map(|at| at.min(self.bytes.len() as u64) as usize);
        self.bytes[first..last].fill(0);
        self.relocations.extract_if(start..end, |_, _| true).for_each(drop);
    }

    fn write_scalar(&mut self, op: Operation<'d>, offset: u64) -> Result<(), String> {
        let value = op.results()[0];
        let (ty, scalar) = (self.context.leaf_type(&value.ty())?, self.scalar(value, &mut { MAX_SCALAR_OPS })?);
        let bytes = self.context.layout.shape(&value.ty())?.size;
        match scalar {
            _ if ty.is_vector() => return Err("its value computes a vector".into()),
            Scalar { symbol: None, origin: None, number } => {
                self.reach(offset + bytes)?;
                let ty = if ty.is_pointer() { super::memory::integer(8 * bytes as u32) } else { ty };
                put(&mut self.bytes[offset as usize..], ty, &Datum::Int(number));
            }
            Scalar { symbol: Some(symbol), origin, number } if bytes == 4 || bytes == 8 => {
                let relocation = Relocation { offset, bytes: bytes as u8, symbol, origin, addend: number as i64 };
                self.relocations.insert(offset, relocation);
            }
            _ => return Err(NO_RELOCATION.into()),
        }
        Ok(())
    }

    fn scalar(&self, value: mlir::Value<'d>, room: &mut u32) -> Result<Scalar, String> {
        *room =
            room.checked_sub(1).ok_or_else(|| format!("a scalar of its value takes more than {MAX_SCALAR_OPS} ops"))?;
        let op = definition(value)?;
        let mut operands: Vec<Scalar> =
            op.operands().iter().map(|&it| self.scalar(it, room)).collect::<Result<_, _>>()?;
        let number = |number| Scalar { number, ..Scalar::default() };
        let ty = self.context.leaf_type(&value.ty())?;
        let scalar = match (op.name().trim_start_matches("llvm."), &mut operands[..]) {
            ("mlir.zero" | "mlir.undef" | "mlir.poison", _) => number(0),
            ("mlir.constant", _) => {
                number(op.attribute("value").and_then(|it| it.constant(ty)?.int()).ok_or(NO_RELOCATION)?)
            }
            ("blockaddress", _) => number(label_number(op, "block_addr").ok_or(NO_RELOCATION)?),
            ("mlir.addressof" | "dso_local_equivalent", _) => {
                let symbol =
                    self.symbols.referred(op, "global_name").or_else(|_| self.symbols.referred(op, "function_name"));
                Scalar { symbol: Some(symbol.map_err(|error| error.message)?.name.clone()), ..Scalar::default() }
            }
            ("inttoptr", [a]) if a.symbol.is_none() => Scalar {
                number: self.context.leaf_type(&op.operands()[0].ty())?.unsigned(a.number) as i128,
                ..std::mem::take(a)
            },
            ("ptrtoint", [a]) if ty.bits() > 64 => {
                Scalar { number: Type::I64.unsigned(a.number) as i128, ..std::mem::take(a) }
            }
            ("ptrtoint" | "inttoptr" | "bitcast" | "addrspacecast" | "trunc", [a]) => std::mem::take(a),
            ("add", [a, b]) => std::mem::take(a).plus(std::mem::take(b))?,
            ("sub", [a, b]) => {
                let negated =
                    Scalar { symbol: b.origin.take(), origin: b.symbol.take(), number: b.number.wrapping_neg() };
                std::mem::take(a).plus(negated)?
            }
            ("getelementptr", [base, indices @ ..])
                if indices.iter().all(|it| it.symbol.is_none() && it.origin.is_none()) =>
            {
                let steps = self.context.steps(op)?;
                let step = |&(at, stride): &(usize, u64)| indices[at - 1].number.wrapping_mul(stride.into());
                std::mem::take(base)
                    .plus(number(steps.scaled.iter().map(step).fold(steps.bytes, i128::wrapping_add)))?
            }
            _ => return Err(format!("its value uses `{}`, which a linker cannot compute", op.name())),
        };
        Ok(Scalar { number: ty.signed(scalar.number), ..scalar })
    }
}

const NO_RELOCATION: &str = "a linker cannot compute its value";

impl Scalar {
    fn plus(self, other: Scalar) -> Result<Scalar, String> {
        if self.symbol.is_some() && other.symbol.is_some() || self.origin.is_some() && other.origin.is_some() {
            return Err(NO_RELOCATION.into());
        }
        let number = self.number.wrapping_add(other.number);
        Ok(Scalar { symbol: self.symbol.or(other.symbol), origin: self.origin.or(other.origin), number })
    }
}

fn definition(value: mlir::Value) -> Result<Operation, String> {
    value.definition().ok_or_else(|| NO_RELOCATION.into())
}

/// Writes over zeros. Lanes follow each other bit by bit.
fn put(bytes: &mut [u8], ty: Type, value: &Datum) {
    let width = ty.bits() as usize;
    for lane in 0..ty.lanes as usize {
        let bits = ty.unsigned(value.lane(lane).unwrap_or(0));
        if width.is_multiple_of(8) {
            bytes
                .iter_mut()
                .skip(lane * width / 8)
                .zip(&bits.to_le_bytes()[..width / 8])
                .for_each(|(to, &from)| *to = from);
            continue;
        }
        for at in (0..width).filter(|at| bits >> at & 1 == 1).map(|at| lane * width + at) {
            bytes[at / 8] |= 1 << (at % 8);
        }
    }
}
