//! The inside of a variadic function, as the convention's `variadic_saves` describes it.
//!
//! The function gets a parameter for each argument register that its named arguments leave, and saves them on entry.

use tdgen::Description;
use tdgen::model::{CoreOp, Datum, Type};

use super::convention::{Plan, WORD_BYTES};
use crate::Result;
use crate::ir::{Passing, Value};
use crate::mlir::Operation;
use crate::stages::import::builder::Builder;
use crate::stages::import::function::Importer;
use crate::stages::import::refuse;

pub const NOT_DESCRIBED: &str = "the target does not say where variadic arguments lie";
const OFFSET_BYTES: u64 = 4;

/// Where the arguments that have no name arrive.
pub struct Areas {
    /// The type and the number of the registers of each class.
    registers: Vec<(Type, usize)>,
    stack_offset: u64,
}

/// The fields of a new `va_list`.
pub struct SavedArguments(Vec<Value>);

fn saved_types(description: &Description) -> Option<&[Type]> {
    description.convention().map(|convention| &convention.variadic_saves[..]).filter(|types| !types.is_empty())
}

impl Plan {
    pub fn take_unnamed(&mut self, description: &Description) -> Option<Areas> {
        let most = description.convention()?.arguments.len();
        let mut areas = Areas { registers: Vec::new(), stack_offset: self.stack_bytes(description) };
        for &ty in saved_types(description)? {
            let places = self.next_places(description, &vec![ty; most], Passing::Plain);
            let count = places.iter().filter_map(|place| place.register()).count();
            self.push(&vec![ty; count], Passing::Plain);
            areas.registers.push((ty, count));
        }
        Some(areas)
    }
}

impl Builder<'_> {
    pub(super) fn save_arguments(&mut self, areas: &Areas, parameters: &[Value]) -> SavedArguments {
        let stack = self.op(CoreOp::StackArguments, &[], &[], Type::PTR);
        let (mut ends, mut offsets) = (vec![self.at(stack, areas.stack_offset)], Vec::new());
        let mut parameters = parameters.iter();
        for &(ty, count) in &areas.registers {
            let each = u64::from(ty.bytes());
            // Readers align a pair by its offset from the end, so the end is aligned too.
            let (used, size) = (each * count as u64, (each * count as u64).next_multiple_of(2 * WORD_BYTES));
            let area = self.slot(size, 2 * WORD_BYTES);
            for (offset, &register) in (size - used..size).step_by(each as usize).zip(&mut parameters) {
                let address = self.at(area, offset);
                self.store(address, register);
            }
            ends.push(self.at(area, size));
            offsets.push(self.constant(Type::I32, Datum::Int(-i128::from(used))));
        }
        SavedArguments([ends, offsets].concat())
    }
}

impl<'d> Importer<'_, 'd> {
    pub(super) fn start_list(&mut self, op: Operation<'d>) -> Result<()> {
        let Some(SavedArguments(fields)) = &self.saved_arguments else {
            return Err(refuse(op, "its function is not variadic"));
        };
        let mut address = self.value(op.operands()[0]);
        for &field in fields {
            self.code.store(address, field);
            address = self.code.at(address, self.code.ty(field).bytes().into());
        }
        Ok(())
    }

    pub(super) fn copy_list(&mut self, op: Operation<'d>) -> Result<()> {
        let classes = saved_types(self.context.description).ok_or_else(|| refuse(op, NOT_DESCRIBED))?.len() as u64;
        let lists = self.flattened(&op.operands());
        self.code.copy_object(lists[0], lists[1], WORD_BYTES + classes * (WORD_BYTES + OFFSET_BYTES), WORD_BYTES);
        Ok(())
    }
}
