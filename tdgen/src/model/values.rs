//! What a target without registers states instead: the types of its values, and what its pointers are.

use serde::{Deserialize, Serialize};

use super::{Convention, CoreOp, Description, FeatureSet, OpId, Type};

/// Of a target that says `let types`. Its programs stay in SSA form. Each field is a `let` of the same name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Values {
    /// Each with the features that `let type_features` makes it need. A pointer among them stays a pointer.
    pub types: Vec<(Type, FeatureSet)>,
    /// A pointer is no number: it names a variable, or an element of one.
    pub logical_pointers: bool,
    /// A load is volatile if what it gives may be needed after a barrier, so that no driver repeats it there.
    pub volatile_across_barriers: bool,
    /// What the container calls the memory behind each type of pointer.
    pub storage_classes: Vec<(Type, String)>,
    /// What the container declares along with a feature.
    pub extensions: Vec<(FeatureSet, String)>,
    /// The template of a `printf`, up to its format and values. Without one, the target cannot print.
    pub printf: Option<String>,
}

impl Values {
    /// `None` for a type that the target never has.
    pub fn features_of(&self, ty: Type) -> Option<FeatureSet> {
        self.types.iter().find(|&&(held, _)| held == ty).map(|&(_, features)| features)
    }
}

impl Description {
    /// Set if the chosen target has no registers.
    pub fn values(&self) -> Option<&Values> {
        self.target()?.values.as_ref()
    }

    pub fn convention(&self) -> Option<&Convention> {
        self.target()?.convention.as_ref()
    }

    pub fn has_logical_pointers(&self) -> bool {
        self.values().is_some_and(|values| values.logical_pointers)
    }

    /// Whether a value of this type may follow `legalize`.
    pub fn holds(&self, ty: Type) -> bool {
        match self.values() {
            Some(values) => values.features_of(ty).is_some_and(|features| self.enabled.includes(features)),
            None => self.default_class(ty).is_some(),
        }
    }

    /// Whether the target has values of the types that an instruction's ports take with these type arguments.
    pub(crate) fn can_hold(&self, signature: &super::Signature, statics: &super::Statics) -> bool {
        self.values().is_none()
            || signature.ports().all(|port| port.ty.ty(self, statics).is_some_and(|ty| self.holds(ty)))
    }

    /// Whether the container of a target without registers spells the op out itself: a constant, a variable or a `printf`.
    pub fn is_given(&self, op: OpId) -> bool {
        self.values().is_some_and(|values| match self.ops[op].core {
            Some(CoreOp::Printf) => values.printf.is_some(),
            core => matches!(core, Some(CoreOp::Const | CoreOp::Address | CoreOp::ExternAddress)),
        })
    }

    /// The names of these features.
    pub fn feature_names(&self, features: FeatureSet) -> impl Iterator<Item = &str> {
        let listed = self.features.iter().enumerate().filter(move |(at, _)| features.includes(FeatureSet(1 << at)));
        listed.map(|(_, feature)| feature.name.as_str())
    }
}
