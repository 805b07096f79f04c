//! What follows from the ops without being written: the rules that lift idioms, the selection patterns, and the forms
//! of an op whose operands have sources.

mod forms;
mod idioms;
mod normal_form;
mod patterns;

pub(crate) use forms::{count as count_forms, names as form_names};
pub(crate) use normal_form::graph_of;

use crate::Description;

pub(crate) fn derive(description: &mut Description) {
    let lifting = idioms::rules(description);
    description.rules.extend(lifting);
    *description.patterns = patterns::patterns(description);
    forms::add(description);
}
