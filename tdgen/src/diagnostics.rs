//! The errors of a description, with the files that they point into.

use std::fmt;

use codespan_reporting::diagnostic::Diagnostic;
use codespan_reporting::files::SimpleFiles;
use codespan_reporting::term::{self, termcolor::Buffer};

/// Why a description was refused. It displays as `render(false)`.
pub struct Diagnostics {
    pub files: SimpleFiles<String, String>,
    pub errors: Vec<Diagnostic<usize>>,
}

impl Diagnostics {
    /// Every error with its source lines, as a terminal shows it.
    pub fn render(&self, color: bool) -> String {
        let mut buffer = if color { Buffer::ansi() } else { Buffer::no_color() };
        for error in &self.errors {
            if term::emit_to_write_style(&mut buffer, &term::Config::default(), &self.files, error).is_err() {
                return format!("error: {}\n", error.message);
            }
        }
        String::from_utf8_lossy(buffer.as_slice()).into_owned()
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Diagnostics {}
