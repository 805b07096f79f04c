//! Some type represents a dialect's own, at both ends of each parameter's range.

use itertools::Itertools;

use crate::diagnostics::{Outcome, Place};
use crate::model::{Description, TypeDefId};

pub fn check(description: &Description, id: TypeDefId, place: &Place) -> Outcome<()> {
    let ends = description.types[id].parameters.iter().map(|&(_, low, high)| [i128::from(low), high.into()]);
    let mut types = ends.multi_cartesian_product().filter_map(|arguments| description.custom_type(id, &arguments));
    match types.find(|&ty| description.representation(ty).is_none()) {
        Some(ty) => Err(place.error(format!("no type represents `{}`", description.type_name(ty)))),
        None => Ok(()),
    }
}
