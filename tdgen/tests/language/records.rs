//! The records of `gen json`. Their keys are a promise, so a change to this snapshot may only add some.

use itertools::Itertools;
use rappel_tdgen::generate;
use serde_json::Value;

use crate::compile_text;

fn own_records(text: &str) -> String {
    let records = serde_json::to_value(generate::json(&compile_text(text).unwrap())).unwrap();
    let of_core = serde_json::to_value(generate::json(&compile_text("dialect none;").unwrap())).unwrap();
    let lines = records.as_object().unwrap().iter().flat_map(|(key, value)| match value {
        Value::Array(all) => {
            let own = all.iter().filter(|record| !of_core[key].as_array().unwrap().contains(record));
            own.map(|record| format!("{key}: {record}")).collect_vec()
        }
        _ => vec![format!("{key}: {value}")],
    });
    lines.format("\n").to_string()
}

#[test]
fn of_a_target() {
    insta::assert_snapshot!(own_records(include_str!("records/target.tdl")));
}

#[test]
fn of_a_dialect() {
    insta::assert_snapshot!(own_records(include_str!("records/dialect.tdl")));
}
