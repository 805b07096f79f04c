//! The driver: from the text of some dialects to one `Description`.

use codespan_reporting::diagnostic::Diagnostic;
use codespan_reporting::files::SimpleFiles;

use crate::{Description, Diagnostics, Root, Sources};

/// Compiles `core`, then each root with what it imports. The chosen target is the first that a root defines.
pub fn compile(_roots: &[Root], _sources: &dyn Sources) -> Result<Description, Diagnostics> {
    let _ = crate::sources::MAX_FILE_SIZE;
    let error = Diagnostic::error().with_message("the parser is not written yet");
    Err(Diagnostics { files: SimpleFiles::new(), errors: vec![error] })
}
