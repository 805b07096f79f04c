//! Hover, go to definition, and formatting. Where there is nothing to say, the answer is `null`.

use std::path::Path;

use serde_json::{Value, json};
use tdgen::authoring::{Inspection, MAX_FILE_SIZE, inspect};
use tdgen::{Root, Sources};

use super::position::Range;
use super::{DocumentParameters, Server};

impl Server {
    pub(super) fn hover(&mut self, parameters: &DocumentParameters) -> Option<Value> {
        let (text, found) = self.inspect(parameters).filter(|(_, found)| !found.markdown.is_empty())?;
        let contents = json!({ "kind": "markdown", "value": found.markdown });
        Some(json!({ "contents": contents, "range": Range::of(&text, &found.range) }))
    }

    pub(super) fn definition(&mut self, parameters: &DocumentParameters) -> Option<Value> {
        let (_, found) = self.inspect(parameters).filter(|(_, found)| !found.definitions.is_empty())?;
        let locations = found.definitions.iter().filter_map(|definition| {
            Some(json!({ "uri": self.uri_of(&definition.file)?, "range": Range::of(&definition.text, &definition.range) }))
        });
        Some(locations.collect())
    }

    /// A file with a syntax error stays as it is, and its diagnostics say why.
    pub(super) fn formatting(&mut self, parameters: &DocumentParameters) -> Option<Value> {
        let uri = &parameters.text_document.uri;
        let text = String::from_utf8(self.workspace.read(&self.workspace.path(uri), MAX_FILE_SIZE + 1).ok()?).ok()?;
        let formatted = crate::format(uri, text.as_bytes()).ok()?;
        let edit =
            (formatted != text).then(|| json!({ "range": Range::of(&text, &(0..text.len())), "newText": formatted }));
        Some(edit.into_iter().collect())
    }

    fn inspect(&self, parameters: &DocumentParameters) -> Option<(String, Inspection)> {
        let path = self.workspace.path(&parameters.text_document.uri);
        let text = self.workspace.text(&path)?;
        let root = Root::File(self.workspace.root_of(&path));
        let found = inspect(&root, &self.workspace, &path, parameters.position?.offset(&text))?;
        Some((text, found))
    }

    /// Of a file as the front end names it. Roots are given to that by absolute paths, so any other is shipped.
    pub(super) fn uri_of(&mut self, name: &str) -> Option<String> {
        let path = Path::new(name);
        let path = if path.is_absolute() { path.to_owned() } else { self.shipped.path(path)? };
        Some(self.workspace.uri(&path))
    }
}
