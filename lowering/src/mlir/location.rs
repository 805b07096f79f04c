//! Finds the file, line and column in an MLIR location.

use std::cell::RefCell;
use std::sync::Arc;

use mlir_sys::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::text::bytes;
use crate::ir::Location;

pub(super) struct Locations<'t> {
    input: Arc<String>,
    /// MLIR has no name for the text that it is given. In bytecode, a nameless file is some earlier input.
    input_is_text: bool,
    /// The lines of the input, if it is text.
    lines: Vec<&'t [u8]>,
    files: RefCell<FxHashMap<usize, Arc<String>>>,
}

impl<'t> Locations<'t> {
    pub fn new(input: &str, text: Option<&'t [u8]>) -> Self {
        let lines = text.iter().flat_map(|text| text.split(|&byte| byte == b'\n')).collect();
        Locations { input: Arc::new(input.to_owned()), input_is_text: text.is_some(), lines, files: RefCell::default() }
    }

    /// MLIR drops the names of values, so it is the location's own name, or the `%name` that the location points at.
    ///
    /// # Safety
    /// The location's context must be alive.
    pub unsafe fn name(&self, location: MlirLocation) -> Option<String> {
        if unsafe { mlirLocationIsAName(location) } {
            let name = unsafe { bytes(mlirIdentifierStr(mlirLocationNameGetName(location))) };
            return Some(String::from_utf8_lossy(name).into_owned());
        }
        let Location { file, line, column } = unsafe { self.resolve(location) };
        let line = self.lines.get((line as usize).checked_sub(1)?).filter(|_| file.as_ref() == Some(&self.input))?;
        let name = line.get((column as usize).checked_sub(1)?..)?.strip_prefix(b"%")?.iter();
        let name = name.take_while(|byte| byte.is_ascii_alphanumeric() || b"$._-".contains(byte));
        Some(name.map(|&byte| char::from(byte)).collect())
    }

    pub fn in_input(&self, line: u32, column: u32) -> Location {
        Location { file: Some(self.input.clone()), line, column }
    }

    /// The first position among the names, call sites and fusions of `location`.
    ///
    /// # Safety
    /// The location's context must be alive.
    pub unsafe fn resolve(&self, location: MlirLocation) -> Location {
        let (mut next, mut pending, mut seen) = (Some(location), Vec::new(), FxHashSet::default());
        while let Some(location) = next.take().or_else(|| pending.pop()) {
            unsafe {
                if mlirLocationIsAFileLineColRange(location) {
                    return self.position(location);
                } else if seen.insert(location.ptr) {
                    pending.extend(children(location).into_iter().rev());
                }
            }
        }
        Location::UNKNOWN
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
                b"" | b"-" if self.input_is_text => self.input.clone(),
                name => Arc::new(String::from_utf8_lossy(name).into_owned()),
            };
            let file = self.files.borrow_mut().entry(name.ptr as usize).or_insert_with(file).clone();
            Location { file: Some(file), line, column }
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
