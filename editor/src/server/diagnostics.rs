//! Compiles the dialect of every open file, and publishes each error in the file that it points into.

use std::collections::BTreeMap;
use std::path::Path;

use codespan_reporting::diagnostic::{Diagnostic, Label, Severity};
use itertools::Itertools;
use lsp_server::Notification;
use serde_json::{Value, json};
use tdgen::{Diagnostics, Root, authoring};

use super::Server;
use super::position::Range;

impl Server {
    /// Nothing, unless something has changed.
    pub(super) fn diagnose(&mut self) -> Vec<Notification> {
        if !std::mem::take(&mut self.is_stale) {
            return Vec::new();
        }
        let open = self.workspace.open.values().map(|file| file.uri.clone());
        let mut by_uri: BTreeMap<String, Vec<Value>> =
            open.chain(std::mem::take(&mut self.reported)).map(|uri| (uri, Vec::new())).collect();
        for root in self.workspace.open.keys().map(|path| self.workspace.root_of(path)).unique().collect_vec() {
            let Some(errors) = authoring::errors(&Root::File(root.clone()), &self.workspace) else { continue };
            for error in &errors.errors {
                let (uri, diagnostic) = self.diagnostic(&root, &errors, error);
                self.reported.insert(uri.clone());
                // Two dialects may import the same faulty one.
                let listed = by_uri.entry(uri).or_default();
                listed.extend((!listed.contains(&diagnostic)).then_some(diagnostic));
            }
        }
        let publish = |(uri, diagnostics): (String, _)| {
            let version = self.workspace.open.get(&self.workspace.path(&uri)).and_then(|file| file.version);
            let mut parameters = json!({ "uri": uri, "diagnostics": diagnostics });
            version.into_iter().for_each(|version| parameters["version"] = version.into());
            Notification::new("textDocument/publishDiagnostics".to_owned(), parameters)
        };
        by_uri.into_iter().map(publish).collect()
    }

    /// One without a place goes to the top of the root.
    fn diagnostic(&mut self, root: &Path, errors: &Diagnostics, error: &Diagnostic<usize>) -> (String, Value) {
        const ERROR: u8 = 1;
        const INFORMATION: u8 = 3;
        let mut place = |label: &Label<usize>| {
            let file = errors.files.get(label.file_id).ok()?;
            Some((self.uri_of(file.name())?, Range::of(file.source(), &label.range)))
        };
        let related = error.labels.iter().skip(1).filter_map(|label| {
            let (uri, range) = place(label)?;
            Some(json!({ "location": { "uri": uri, "range": range }, "message": label.message }))
        });
        let related = related.collect_vec();
        let own = error.labels.first().and_then(place);
        let (uri, range) = own.unwrap_or_else(|| (self.workspace.uri(root), Range::of("", &(0..0))));
        let diagnostic = json!({
            "range": range,
            "severity": if error.severity == Severity::Error { ERROR } else { INFORMATION },
            "source": "rappel",
            "message": std::iter::once(&error.message).chain(&error.notes).join("\n"),
            "relatedInformation": related,
        });
        (uri, diagnostic)
    }
}
