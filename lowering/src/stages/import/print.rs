//! `vector.print`, through the C library and in the format of upstream's runtime.

use tdgen::model::{CoreOp, Datum, Type};

use super::function::Importer;
use crate::Result;
use crate::ir::Value;
use crate::mlir::{Operation, TypeKind};

/// Room for any number in `%g`.
const NUMBER_BYTES: u64 = 32;

impl<'d> Importer<'_, 'd> {
    pub fn print(&mut self, op: Operation<'d>) -> Result<()> {
        if let Some(text) = op.attribute("stringLiteral").and_then(|text| text.string()) {
            return self.print_text(op, text);
        }
        if let Some(&source) = op.operands().first() {
            let ty = source.ty();
            let (shape, lane) = match &ty.kind {
                TypeKind::Vector { shape, element } if shape.is_empty() => (&[1][..], element),
                TypeKind::Vector { shape, element } => (&shape[..], element),
                _ => (&[][..], &ty),
            };
            let lane_type = self.context.described.ty(lane).map_err(|reason| super::refuse(op, reason))?;
            if lane_type.bits() > 64 || !(lane_type.is_int() || lane_type.is_float()) {
                return Err(super::refuse(op, "only numbers of up to 64 bits can be printed"));
            }
            let unsigned =
                matches!(lane.kind, TypeKind::Index | TypeKind::Integer(1)) || lane.to_string().starts_with('u');
            self.print_lanes(op, self.value(source), shape, unsigned)?;
        }
        let punctuation = op.attribute("punctuation").and_then(|mark| mark.keywords().pop());
        let text = match punctuation.as_deref() {
            Some("no_punctuation") => "",
            Some("comma") => ", ",
            Some("open") => "( ",
            Some("close") => " )",
            _ => "\n",
        };
        self.print_text(op, text.as_bytes())
    }

    fn print_lanes(&mut self, op: Operation, value: Value, shape: &[u64], unsigned: bool) -> Result<()> {
        let Some((&rows, inner)) = shape.split_first() else { return self.print_number(op, value, unsigned) };
        let lanes = self.code.ty(value).lanes / rows as u32;
        for row in 0..rows as u32 {
            self.print_text(op, if row == 0 { b"( " } else { b", " })?;
            let slice = self.code.slice(value, row * lanes, lanes);
            self.print_lanes(op, slice, inner, unsigned)?;
        }
        self.print_text(op, b" )")
    }

    /// `printf` is always given one integer, so that the module declares it once.
    fn print_number(&mut self, op: Operation, value: Value, unsigned: bool) -> Result<()> {
        let ty = self.code.ty(value);
        let arguments = if ty.is_float() {
            let (text, size) = (self.code.slot(NUMBER_BYTES, 1), self.code.index(NUMBER_BYTES));
            let arguments = [text, size, self.c_string(b"%g\0\0"), self.code.convert(value, Type::F64)];
            self.call_library(op, "strfromd", &arguments, &[Type::I32])?;
            [text, size]
        } else if unsigned && ty != Type::I64 {
            [self.c_string(b"%lu\0"), self.code.op(CoreOp::Zext, &[value], &[], Type::I64)]
        } else {
            [self.c_string(if unsigned { b"%lu\0" } else { b"%ld\0" }), self.code.convert(value, Type::I64)]
        };
        self.call_library(op, "printf", &arguments, &[Type::I32]).map(drop)
    }

    fn c_string(&mut self, text: &[u8; 4]) -> Value {
        let (slot, word) = (self.code.slot(4, 4), self.code.constant(Type::I32, u32::from_le_bytes(*text).into()));
        self.code.effect(CoreOp::Store, &[slot, word]);
        slot
    }

    fn print_text(&mut self, op: Operation, text: &[u8]) -> Result<()> {
        text.iter().try_for_each(|&byte| {
            let character = self.code.constant(Type::I32, Datum::Int(byte.into()));
            self.call_library(op, "putchar", &[character], &[Type::I32]).map(drop)
        })
    }
}
