//! What goes wrong, and where in the user's source.

use std::fmt;

use crate::Activity;
use crate::ir::Location;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub message: String,
    pub location: Location,
    /// Further lines. One with a known location is shown with its source.
    pub notes: Vec<(String, Location)>,
    /// What was being done, if the fault is Rappel's own.
    pub internal: Option<Box<Activity>>,
}

impl Error {
    pub fn new(location: &Location, message: impl Into<String>) -> Error {
        Error { message: message.into(), location: location.clone(), notes: Vec::new(), internal: None }
    }

    pub fn with_note(mut self, note: impl Into<String>) -> Error {
        self.notes.push((note.into(), Location::UNKNOWN));
        self
    }

    /// Says that no input should have led here.
    pub(crate) fn blame_rappel(self) -> Error {
        Error { internal: Some(Box::new(Activity::current())), ..self }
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
