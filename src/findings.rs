//! What `check` and `prove` find in a description that compiles, shown at the line that states it.

use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::{Files, SimpleFiles};
use tdgen::model::Origin;
use tdgen::{Description, Diagnostics};

use crate::failure::{Result, source_text};

pub struct Finding {
    pub origin: Origin,
    pub message: String,
    pub notes: Vec<String>,
}

impl Finding {
    /// Fails with each finding as an error, if there is any.
    pub fn fail_on(description: &Description, findings: Vec<Finding>) -> Result<()> {
        if findings.is_empty() {
            return Ok(());
        }
        let (shipped, mut files) = (dialects::sources().shipped, SimpleFiles::new());
        for name in &description.files {
            let embedded = shipped.iter().find(|(path, _)| name.strip_prefix("dialects/") == Some(path));
            // A user's own copy of a shipped file is named by the same path.
            let text = source_text(name).or(embedded.map(|(_, text)| text.clone()));
            files.add(name.clone(), text.unwrap_or_default());
        }
        let errors = findings.into_iter().map(|finding| finding.diagnostic(description, &files)).collect();
        Err(Diagnostics { files, errors }.into())
    }

    fn diagnostic(self, description: &Description, files: &SimpleFiles<String, String>) -> Diagnostic<usize> {
        let (file, diagnostic) = (self.origin.file as usize, Diagnostic::error().with_notes(self.notes));
        let words = || {
            let line = files.line_range(file, self.origin.line.checked_sub(1)? as usize).ok()?;
            let text = files.source(file).ok()?.get(line.clone())?;
            Some(line.end - text.trim_start().len()..line.start + text.trim_end().len())
                .filter(|words| !words.is_empty())
        };
        match words() {
            Some(words) => diagnostic.with_message(self.message).with_label(Label::primary(file, words)),
            None => diagnostic.with_message(format!("{}: {}", description.place(self.origin), self.message)),
        }
    }
}
