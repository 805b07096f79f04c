//! Operands that may come from several register classes or be constants, and the forms that they give an op.

use serde::{Deserialize, Serialize};

use super::{Description, Expr, FunctionId, OpId, RegisterClassId};

/// `source NAME = VGPR, SGPR { ... }`. Each function takes a type and a constant of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    pub classes: Vec<RegisterClassId>,
    /// `let inline`: whether the constant costs the instruction nothing.
    pub inline: Option<FunctionId>,
    /// `let literal`: whether it may follow the instruction instead.
    pub literal: Option<FunctionId>,
    /// `let spelling`: its text. Without one, it is a decimal integer.
    pub spelling: Option<FunctionId>,
}

/// Where one form of an op takes one operand from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Supply {
    /// From where the op itself does.
    Usual,
    Class(RegisterClassId),
    /// From an immediate of the operand's name. These follow the op's own immediates.
    Constant,
}

/// An instruction that differs from the op that lists it only in where its operands come from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Form {
    pub op: OpId,
    pub operands: Vec<Supply>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Forms {
    /// `let bus`: how many operands may be literals, or lie outside the first class of their source.
    pub bus: Option<Expr>,
    /// `let literals`: how many may be literals.
    pub literals: Option<Expr>,
    pub others: Vec<Form>,
    /// For a form, the op that was written.
    pub original: Option<OpId>,
}

impl Description {
    /// The op as it was written, of which this one may be a form.
    pub fn written(&self, op: OpId) -> OpId {
        self.ops[op].forms.original.unwrap_or(op)
    }

    /// The letter for a class in the name of a form: that of its first register.
    pub(crate) fn initial(&self, class: RegisterClassId) -> Option<char> {
        let first = self.register_classes[class].members.first()?;
        self.registers[*first].name.chars().next().map(|initial| initial.to_ascii_lowercase())
    }
}
