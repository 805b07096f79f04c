//! Finds the file, line and column in an MLIR location.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use itertools::Itertools;
use mlir_sys::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::text::bytes;
use crate::ir::Location;

pub(super) struct Locations<'t> {
    input: Arc<String>,
    /// MLIR has no name for the text that it is given. In bytecode, a nameless file is some earlier input.
    text: Option<&'t [u8]>,
    line_starts: OnceCell<Vec<usize>>,
    files: RefCell<FxHashMap<usize, Arc<String>>>,
}

impl<'t> Locations<'t> {
    pub fn new(input: &str, text: Option<&'t [u8]>) -> Self {
        Locations { input: Arc::new(input.to_owned()), text, line_starts: OnceCell::new(), files: RefCell::default() }
    }

    /// MLIR drops the names of values, so it is the location's own name, or the `%name` that the text has there.
    /// An argument's location points at its name, and a result's at the op after `%name =`.
    pub fn name(&self, location: &Location) -> Option<String> {
        let Location { file, line, column, name } = location;
        if let Some(name) = name {
            return Some(name.to_string());
        }
        let text = self.text.filter(|_| file.as_ref() == Some(&self.input))?;
        let later_starts = text.iter().positions(|&byte| byte == b'\n').map(|end| end + 1);
        let starts = self.line_starts.get_or_init(|| [0].into_iter().chain(later_starts).collect());
        let (line, next) = (*starts.get((*line as usize).checked_sub(1)?)?, starts.get(*line as usize));
        let line = &text[line..next.map_or(text.len(), |next| next - 1)];
        let (before, after) = line.split_at_checked((*column as usize).checked_sub(1)?)?;
        let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || b"$._-".contains(byte);
        let named = after.strip_prefix(b"%").or_else(|| {
            let before = before.trim_ascii_end().strip_suffix(b"=")?.trim_ascii_end();
            before[before.iter().rposition(|byte| !is_letter(byte))?..].strip_prefix(b"%")
        });
        Some(named?.iter().take_while(|byte| is_letter(byte)).map(|&byte| char::from(byte)).collect())
    }

    pub fn in_input(&self, line: u32, column: u32) -> Location {
        Location { file: Some(self.input.clone()), line, column, name: None }
    }

    /// The first position among the names, call sites and fusions of `location`.
    ///
    /// # Safety
    /// The location's context must be alive.
    pub unsafe fn resolve(&self, location: MlirLocation) -> Location {
        let name = unsafe { mlirLocationIsAName(location).then(|| mlirLocationNameGetName(location)) };
        let name = name.map(|name| Arc::new(String::from_utf8_lossy(unsafe { bytes(mlirIdentifierStr(name)) }).into()));
        let (mut next, mut pending, mut seen) = (Some(location), Vec::new(), FxHashSet::default());
        while let Some(location) = next.take().or_else(|| pending.pop()) {
            unsafe {
                if mlirLocationIsAFileLineColRange(location) {
                    return Location { name, ..self.position(location) };
                } else if seen.insert(location.ptr) {
                    pending.extend(children(location).into_iter().rev());
                }
            }
        }
        Location { name, ..Location::UNKNOWN }
    }

    unsafe fn position(&self, location: MlirLocation) -> Location {
        unsafe {
            let line = mlirLocationFileLineColRangeGetStartLine(location) as u32;
            let column = mlirLocationFileLineColRangeGetStartColumn(location) as u32;
            if line == 0 {
                return Location::UNKNOWN;
            }
            let name = mlirLocationFileLineColRangeGetFilename(location);
            let file = || match bytes(mlirIdentifierStr(name)) {
                b"" | b"-" if self.text.is_some() => self.input.clone(),
                name => Arc::new(String::from_utf8_lossy(name).into_owned()),
            };
            let file = self.files.borrow_mut().entry(name.ptr as usize).or_insert_with(file).clone();
            Location { file: Some(file), line, column, name: None }
        }
    }
}

unsafe fn children(location: MlirLocation) -> Vec<MlirLocation> {
    unsafe {
        if mlirLocationIsAName(location) {
            vec![mlirLocationNameGetChildLoc(location)]
        } else if mlirLocationIsACallSite(location) {
            vec![mlirLocationCallSiteGetCallee(location), mlirLocationCallSiteGetCaller(location)]
        } else if mlirLocationIsAFused(location) {
            let mut parts = vec![location; mlirLocationFusedGetNumLocations(location) as usize];
            mlirLocationFusedGetLocations(location, parts.as_mut_ptr());
            parts
        } else {
            Vec::new()
        }
    }
}
