//! Says why an op or a type cannot be made legal, and names the features that would help.

use itertools::Itertools;
use tdgen::Description;
use tdgen::model::{FeatureSet, Type};

use super::legalizer::{Legalizer, Outcome, Tables};
use crate::Error;
use crate::ir::{Function, Inst, Location};

pub(super) fn of_inst(description: &Description, function: &Function, inst: &Inst) -> Error {
    let works = |description: &Description| {
        let tables = Tables::new(description);
        let mut legalizer = Legalizer::new(&tables, function);
        let operands: Outcome<Vec<_>> = inst.operands.iter().map(|&it| legalizer.fresh(function.values[it])).collect();
        let result = inst.results.first().map(|&it| legalizer.without_pointer(function.values[it]));
        operands.and_then(|operands| legalizer.apply(inst.op, &operands, &inst.immediates, result)).is_ok()
    };
    let message = format!("the target cannot compute {}", function.describe(description, inst));
    match missing_features(description, works) {
        Some(missing) => Error::new(&inst.location, message + &missing),
        None => Error::new(&inst.location, message)
            .with_note("no instruction covers it, and no row of a `legalize` table reaches ops that are covered"),
    }
}

/// `what` names the types.
pub(super) fn of_types(description: &Description, types: &[Type], what: &str, location: &Location) -> Error {
    let works = |description: &Description| types.iter().all(|&ty| description.layout(ty).is_some());
    let missing = missing_features(description, works).unwrap_or_default();
    Error::new(location, format!("the target has no registers for {what}{missing}"))
}

/// The end of a sentence. It names features that are enough together, and of which each is needed.
fn missing_features(description: &Description, works: impl Fn(&Description) -> bool) -> Option<String> {
    let settled = description.enabled.0 | description.target()?.fixed_features.0;
    let off: Vec<u128> = (0..description.features.len()).map(|at| 1 << at).filter(|bit| settled & bit == 0).collect();
    let mut changed = description.clone();
    changed.enabled.0 |= off.iter().sum::<u128>();
    works(&changed).then_some(())?;
    for bit in off {
        changed.enabled.0 &= !bit;
        changed.enabled.0 |= if works(&changed) { 0 } else { bit };
    }
    let names = description.feature_names(FeatureSet(changed.enabled.0 & !description.enabled.0)).collect_vec();
    let plural = if names.len() > 1 { "s" } else { "" };
    (!names.is_empty()).then(|| format!(" without the feature{plural} `{}`", names.join("` and `")))
}
