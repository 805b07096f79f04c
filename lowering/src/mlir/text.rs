//! Strings on their way into and out of the C API. MLIR's are bytes, which may be empty or not UTF-8.

use std::ffi::c_void;

use mlir_sys::{MlirStringCallback, MlirStringRef};

pub(super) fn string_ref(bytes: &[u8]) -> MlirStringRef {
    MlirStringRef { data: bytes.as_ptr().cast(), length: bytes.len() }
}

/// # Safety
/// The string must live for `'a`.
pub(super) unsafe fn bytes<'a>(string: MlirStringRef) -> &'a [u8] {
    if string.length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(string.data.cast(), string.length) } }
}

/// Collects what one of the C API's printers writes.
pub(super) fn printed(print: impl FnOnce(MlirStringCallback, *mut c_void)) -> String {
    String::from_utf8_lossy(&collected(print)).into_owned()
}

pub(super) fn collected(print: impl FnOnce(MlirStringCallback, *mut c_void)) -> Vec<u8> {
    unsafe extern "C" fn append(piece: MlirStringRef, text: *mut c_void) {
        unsafe { (*text.cast::<Vec<u8>>()).extend_from_slice(bytes(piece)) }
    }
    let mut text = Vec::<u8>::new();
    print(Some(append), (&raw mut text).cast());
    text
}
