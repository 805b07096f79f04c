//! An explanation in the forms that `rappel explain` writes: text, a page, and e-graphs as JSON.

pub mod html;
pub mod text;

use std::collections::HashMap;

use lowering::Snapshot;
use lowering::ir::Location;
use serde_json::{Map, json};

use crate::failure::source_text;

/// In characters.
const MAX_SHOWN_LINE: usize = 400;

/// The lines of the files that locations name.
#[derive(Default)]
pub struct Sources(HashMap<String, Vec<String>>);

impl Sources {
    /// Empty if the file cannot be read.
    fn lines(&mut self, file: &str) -> &[String] {
        let read = || source_text(file).unwrap_or_default().lines().map(shown).collect();
        self.0.entry(file.into()).or_insert_with(read)
    }

    fn line(&mut self, location: &Location) -> Option<&str> {
        Some(self.lines(location.file.as_ref()?).get((location.line as usize).checked_sub(1)?)?)
    }
}

/// Cut short, and without the characters that command a terminal.
fn shown(text: &str) -> String {
    let mut characters = text.chars().map(|it| if it.is_control() && it != '\t' { '?' } else { it });
    let start: String = characters.by_ref().take(MAX_SHOWN_LINE).collect();
    start + characters.next().map_or("", |_| "...")
}

/// In the format of the crate `egraph-serialize`, where a child is any node of the class that is meant.
pub fn egraph_json(graph: &Snapshot) -> String {
    let (mut nodes, mut class_data) = (Map::new(), Map::new());
    for (number, class) in graph.classes.iter().enumerate() {
        for (at, node) in class.nodes.iter().enumerate() {
            let children: Vec<String> = node.children.iter().map(|child| format!("{child}.0")).collect();
            let (op, eclass) = (format!("{}{}", node.op, node.immediates), number.to_string());
            let node = json!({ "op": op, "children": children, "eclass": eclass, "cost": node.cost as f64 });
            nodes.insert(format!("{number}.{at}"), node);
        }
        class_data.extend(class.ty.as_ref().map(|ty| (number.to_string(), json!({ "type": ty }))));
    }
    let roots: Vec<String> = graph.roots.iter().map(usize::to_string).collect();
    format!("{:#}\n", json!({ "nodes": nodes, "root_eclasses": roots, "class_data": class_data }))
}
