//! Some type represents a dialect's own, at both ends of each parameter's range.

use crate::diagnostics::{Outcome, Place};
use crate::model::{Description, TypeDefId};

pub fn check(description: &Description, id: TypeDefId, place: &Place) -> Outcome<()> {
    match description.sample_instances(id).find(|&ty| description.representation(ty).is_none()) {
        Some(ty) => Err(place.error(format!("no type represents `{}`", description.type_name(ty)))),
        None => Ok(()),
    }
}
