//! The sets of features at which coverage is checked, so that each feature that is not fixed is tried on and off.

use itertools::Itertools;
use tdgen::Description;
use tdgen::model::{Builtin, Datum, Expr, FeatureSet, Type};

pub(super) struct FeatureSets {
    /// Without any feature that only adds instructions and rules. What it covers stays covered with any of those.
    pub weakest: Description,
    /// The target's own, and the weakest with each other feature changed in turn. Each with whether a guard asks for that.
    pub others: Vec<(Description, bool)>,
}

impl FeatureSets {
    pub fn of(description: &Description) -> FeatureSets {
        let (own, asked) = (description.enabled.0, asked_for(description));
        let typed = description.values().into_iter().flat_map(|values| &values.types);
        let typed = typed.filter(|it| !Type::is_pointer(it.0)).fold(0, |all, it| all | it.1.0);
        let free = description.target().map(|target| description.free_features(target).collect_vec());
        let (singly, together): (Vec<u128>, Vec<u128>) =
            free.into_iter().flatten().partition(|bit| (asked | typed) & bit != 0);
        let weakest = own & !together.into_iter().sum::<u128>();
        let other = |bit: u128| (with_features(description, weakest ^ bit), asked & bit != 0);
        let unchanged = (own != weakest).then(|| (description.clone(), false));
        let others = unchanged.into_iter().chain(singly.into_iter().map(other)).collect();
        FeatureSets { weakest: with_features(description, weakest), others }
    }
}

pub(super) fn with_features(description: &Description, features: u128) -> Description {
    Description { enabled: FeatureSet(features), ..description.clone() }
}

/// The features that a guard, or a function that it calls, tests with `has`.
fn asked_for(description: &Description) -> u128 {
    let of_ops = description.ops.values().flat_map(|op| &op.signature.guards);
    let of_rules = description.rules.iter().flat_map(|rule| &rule.rewrite.guards);
    let of_rows = description.legalize.iter().flat_map(|row| &row.guard);
    let mut pending: Vec<&Expr> = of_ops.chain(of_rules).chain(of_rows).collect();
    let (mut asked, mut called) = (0, rustc_hash::FxHashSet::default());
    while let Some(expr) = pending.pop() {
        match expr {
            Expr::Builtin(Builtin::Has, feature) => match feature[..] {
                [Expr::Literal(Datum::Int(at @ 0..128))] => asked |= 1 << at,
                _ => return u128::MAX,
            },
            Expr::Call(function, _) if called.insert(*function) => pending.push(&description.functions[*function].body),
            _ => {}
        }
        pending.extend(expr.children());
    }
    asked
}
