//! An explanation as one page that loads nothing. It holds its data as JSON, which `page.js` shows as text alone.

use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;
use lowering::explain::{Explanation, Line, Row};
use lowering::{Snapshot, SnapshotClass, Stage};
use serde_json::{Value, json};

use super::{Sources, shown, text};
use crate::failure::INPUT;

/// The source lines that rows refer to. A row names each by its position here.
type Keys = IndexSet<(Arc<String>, u32)>;

/// `remarks` is shown until an instruction is chosen.
pub fn page(title: &str, remarks: &str, explanation: &Explanation, sources: &mut Sources) -> String {
    let Explanation { code, stages, graphs, .. } = explanation;
    let mut keys = Keys::new();
    let column = |(stage, rows): &(Stage, Vec<Row>)| json!({ "name": stage.to_string(), "rows": rows.iter().map(|it| row(it, &mut keys)).collect_vec() });
    let stages = stages.iter().map(column).collect_vec();
    let mut rows = Vec::new();
    for function in code.chunk_by(|a, b| a.function == b.function) {
        rows.push(json!({ "text": format!("@{}", shown(&function[0].function)), "keys": [] }));
        rows.extend(function.iter().map(|line| instruction(line, &mut keys, sources)));
    }
    let graphs = graphs.iter().map(graph).collect_vec();
    let source = source(&keys, sources);
    let data = json!({ "title": title, "remarks": remarks, "source": source, "stages": stages, "code": rows, "graphs": graphs });
    // In JSON a `<` can only be inside a string, and without one nothing can end the script element.
    let data = data.to_string().replace('<', "\\u003c");
    let (style, script) = (include_str!("page.css"), include_str!("page.js"));
    format!(include_str!("page.html"), style = style, data = data, script = script)
}

fn row(row: &Row, keys: &mut Keys) -> Value {
    let known = row.sources.iter().filter_map(|source| Some((source.file.clone()?, source.line)));
    let text = row.text.lines().map(shown).join("\n");
    json!({ "text": text, "keys": known.map(|key| keys.insert_full(key).0).unique().collect_vec() })
}

fn instruction(line: &Line, keys: &mut Keys, sources: &mut Sources) -> Value {
    let mut value = row(&line.row, keys);
    if !line.reasons.is_empty() {
        value["account"] = text::instruction(line, sources).into();
        value["classes"] = json!(line.classes);
    }
    value
}

/// All of the input, and of any other file only the lines that locations name.
fn source(keys: &Keys, sources: &mut Sources) -> Vec<Value> {
    let mut rows = Vec::new();
    for (file, named) in keys.iter().sorted().chunk_by(|(file, _)| file).into_iter() {
        let lines = sources.lines(file);
        let is_input = INPUT.get().is_some_and(|(name, _)| *name == **file);
        let all = 1..=if is_input { lines.len() as u32 } else { 0 };
        rows.push(json!({ "text": shown(file), "keys": [] }));
        for number in named.map(|&(_, line)| line).merge(all).dedup() {
            let text = (number as usize).checked_sub(1).and_then(|at| lines.get(at)).map_or("", String::as_str);
            let key = keys.get_index_of(&(file.clone(), number));
            rows.push(json!({ "text": format!("{number:>4}  {text}"), "keys": key.as_slice() }));
        }
    }
    rows
}

fn graph(graph: &Snapshot) -> Value {
    let class = |(class, &choice): (&SnapshotClass, &usize)| {
        let nodes = class.nodes.iter().map(|node| {
            json!({ "op": shown(&format!("{}{}", node.op, node.immediates)), "cost": node.cost, "children": node.children })
        });
        json!({ "type": class.ty, "choice": class.is_needed.then_some(choice), "nodes": nodes.collect_vec() })
    };
    let classes = graph.classes.iter().zip(&graph.choices).map(class).collect_vec();
    json!({ "name": format!("{} of @{}", graph.stage, shown(&graph.function)), "roots": graph.roots, "classes": classes })
}
