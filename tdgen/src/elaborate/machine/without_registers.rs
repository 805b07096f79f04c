//! The fields of a target without registers.

use crate::diagnostics::{Outcome, Place};
use crate::elaborate::Elaborator;
use crate::elaborate::fields::{Reader, Record};
use crate::elaborate::value::Value;
use crate::model::{FeatureSet, Values};

impl<'e> Elaborator<'e> {
    /// `None` unless the target says `let types`.
    pub(super) fn values(&mut self, record: &mut Record) -> Option<Values> {
        let types = self.optional(record, "types", Self::finite_types)?;
        let needs: Reader<'e, _> = |it, value, place| it.pairs(value, place, Self::finite_types, Self::features);
        let classes: Reader<'e, _> = |it, value, place| it.pairs(value, place, Self::known_type, Self::known_text);
        let extensions: Reader<'e, _> = |it, value, place| it.pairs(value, place, Self::features, Self::known_text);
        let needs = self.optional(record, "type_features", needs).unwrap_or_default();
        let with_features = |ty| {
            let applying = needs.iter().filter(|(types, _)| types.contains(&ty));
            (ty, FeatureSet(applying.fold(0, |all, (_, features)| all | features.0)))
        };
        Some(Values {
            types: types.into_iter().map(with_features).collect(),
            logical_pointers: self.optional(record, "logical_pointers", Self::known_bool).unwrap_or(false),
            volatile_across_barriers: self
                .optional(record, "volatile_across_barriers", Self::known_bool)
                .unwrap_or(false),
            storage_classes: self.optional(record, "storage_classes", classes).unwrap_or_default(),
            extensions: self.optional(record, "extensions", extensions).unwrap_or_default(),
            printf: self.optional(record, "printf", Self::known_text),
        })
    }

    fn pairs<A, B>(
        &mut self,
        value: &Value,
        place: &Place,
        first: Reader<'e, A>,
        second: Reader<'e, B>,
    ) -> Outcome<Vec<(A, B)>> {
        let elements = self.elements(value, place)?;
        let pair = |element: &Value| match element {
            Value::Tuple(pair) if pair.len() == 2 => {
                Ok((first(self, &pair[0], place)?, second(self, &pair[1], place)?))
            }
            _ => Err(self.expected("a pair", element, place)),
        };
        elements.iter().map(pair).collect()
    }
}
