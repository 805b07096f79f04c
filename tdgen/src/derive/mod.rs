//! What follows from the meanings without being written: the rules that lift idioms, and the selection patterns.

mod forms;
mod idioms;
mod normal_form;
mod patterns;

pub(crate) use normal_form::graph_of;

use crate::Description;

pub(crate) fn derive(description: &mut Description) {
    let lifting = idioms::rules(description);
    description.rules.extend(lifting);
    *description.patterns = patterns::patterns(description);
    forms::add(description);
}
