//! Tells LLVM IR from MLIR, and reaches `llvm.cpp`, which turns it into the `llvm` dialect and guards binary input.

use std::ffi::c_void;

use melior::Context;
use melior::ir::Module;
use mlir_sys::*;

use super::text::{collected, string_ref};

/// The folder with the programs of the LLVM that Rappel was built with.
pub const LLVM_TOOLS: &str = env!("RAPPEL_LLVM_TOOLS");

const BITCODE_MAGICS: [&[u8]; 2] = [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"];
/// No MLIR starts with any of these.
const OPENINGS: [&str; 9] =
    [";", "@", "$", "source_filename", "target ", "define ", "declare ", "attributes ", "module asm"];

unsafe extern "C" {
    fn rappelImportLlvmText(context: MlirContext, text: MlirStringRef) -> MlirModule;
    fn rappelConvertBinary(context: MlirContext, bytes: MlirStringRef, receive: MlirStringCallback, data: *mut c_void);
}

pub(super) fn is_bitcode(bytes: &[u8]) -> bool {
    BITCODE_MAGICS.iter().any(|magic| bytes.starts_with(magic))
}

pub(super) fn is_llvm(name: &str, bytes: &[u8]) -> bool {
    let first_line = bytes.trim_ascii_start().split(|&byte| byte == b'\n').next().unwrap_or_default();
    let defines_type = first_line.starts_with(b"%") && first_line.windows(8).any(|piece| piece == b" = type ");
    let opens = |opening: &&str| first_line.starts_with(opening.as_bytes());
    name.ends_with(".ll") || is_bitcode(bytes) || defines_type || OPENINGS.iter().any(opens)
}

pub(super) fn import_text<'c>(context: &'c Context, text: &[u8]) -> Option<Module<'c>> {
    unsafe { Module::from_option_raw(rappelImportLlvmText(context.to_raw(), string_ref(text))) }
}

/// Sound bytecode, from bitcode or bytecode that may be damaged.
pub(super) fn convert_binary(context: &Context, bytes: &[u8]) -> Option<Vec<u8>> {
    let convert = |receive, data| unsafe { rappelConvertBinary(context.to_raw(), string_ref(bytes), receive, data) };
    Some(collected(convert)).filter(|bytecode| !bytecode.is_empty())
}
