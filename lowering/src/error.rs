//! What goes wrong, and where in the user's source.

use std::fmt;

use crate::ir::Location;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub message: String,
    pub location: Location,
    /// Further lines. One with a known location is shown with its source.
    pub notes: Vec<(String, Location)>,
}

impl Error {
    pub fn new(location: &Location, message: impl Into<String>) -> Error {
        Error { message: message.into(), location: location.clone(), notes: Vec::new() }
    }

    pub fn with_note(mut self, note: impl Into<String>) -> Error {
        self.notes.push((note.into(), Location::UNKNOWN));
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(file) = &self.location.file {
            write!(f, "{file}:{}:{}: ", self.location.line, self.location.column)?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
