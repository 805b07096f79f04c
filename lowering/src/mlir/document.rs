//! One parsed and verified input, with the context that owns it and the errors that MLIR reports about it.

use std::cell::RefCell;
use std::ffi::c_void;
use std::rc::Rc;

use melior::Context;
use melior::dialect::DialectRegistry;
use melior::ir::Module;
use melior::pass::PassManager;
use melior::utility::{parse_pass_pipeline, register_all_dialects, register_all_passes};
use mlir_sys::*;
use rustc_hash::FxHashMap;

use super::location::Locations;
use super::screen::{self, Language};
use super::text::{printed, string_ref};
use super::{Operation, Type, llvm};
use crate::ir::Location;
use crate::threads::on_deep_stack;
use crate::{Activity, Error, Result, Stage};

const BYTECODE_MAGIC: &[u8] = b"ML\xefR";
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

pub struct Document<'c> {
    pub(super) context: &'c Context,
    pub(super) module: Module<'c>,
    pub(super) reports: &'c Reports<'c>,
    pub(super) types: RefCell<FxHashMap<usize, Rc<Type>>>,
}

/// What the diagnostic handler writes to.
pub(super) struct Reports<'t> {
    locations: Locations<'t>,
    first_error: RefCell<Option<Error>>,
}

/// Parses and verifies `bytes`, which messages call `name`, and gives the module to `reader` on a thread with a deep
/// stack. Ops, types and attributes of dialects that MLIR does not know are accepted.
pub fn read<T: Send>(name: &str, bytes: &[u8], reader: impl FnOnce(&mut Document) -> Result<T> + Send) -> Result<T> {
    on_deep_stack(|| read_here(name, bytes, reader))?
}

fn read_here<T>(name: &str, bytes: &[u8], reader: impl FnOnce(&mut Document) -> Result<T>) -> Result<T> {
    let _activity = Activity::enter_stage(Stage::Import);
    let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    let is_text = !bytes.starts_with(BYTECODE_MAGIC) && !llvm::is_bitcode(bytes);
    // Declared before the context, so that it outlives the handler.
    let reports =
        Reports { locations: Locations::new(name, is_text.then_some(bytes)), first_error: RefCell::default() };
    let language = if llvm::is_llvm(name, bytes) { Language::Llvm } else { Language::Mlir };
    if is_text && bytes.len() < BYTECODE_MAGIC.len() && (name.ends_with(".bc") || name.ends_with(".mlirbc")) {
        return Err(Error::new(&Location::UNKNOWN, format!("{name} ends before its first word")));
    } else if is_text {
        screen::check(bytes, language)
            .map_err(|(line, column, why)| Error::new(&reports.locations.in_input(line, column), why))?;
    }
    let context = new_context(&reports);
    let parser = Activity::enter_parser();
    let module = match language {
        _ if !is_text => llvm::convert_binary(&context, bytes).and_then(|bytecode| parse(&context, &bytecode)),
        Language::Llvm => llvm::import_text(&context, bytes),
        Language::Mlir => parse(&context, bytes),
    };
    drop(parser);
    reports.verdict(module.is_some(), "the input is not MLIR")?;
    let module = module.expect("the verdict fails without a module");
    reader(&mut Document { context: &context, module, reports: &reports, types: RefCell::default() })
}

fn new_context(reports: &Reports) -> Context {
    unsafe extern "C" fn handle(diagnostic: MlirDiagnostic, reports: *mut c_void) -> MlirLogicalResult {
        unsafe { (*reports.cast::<Reports>()).record(diagnostic) };
        MlirLogicalResult { value: 1 }
    }
    let registry = DialectRegistry::new();
    register_all_dialects(&registry);
    // Without threads, errors come in source order and the handler needs no lock.
    let context = Context::new_with_registry(&registry, false);
    context.set_allow_unregistered_dialects(true);
    let reports = std::ptr::from_ref(reports).cast_mut().cast();
    unsafe { mlirContextAttachDiagnosticHandler(context.to_raw(), Some(handle), reports, None) };
    context
}

fn parse<'c>(context: &'c Context, bytes: &[u8]) -> Option<Module<'c>> {
    // The lexer reads a NUL past the end. Bytecode's resources must be as aligned in memory as in the file.
    const ALIGNMENT: usize = 4096;
    let mut buffer = vec![0u8; bytes.len() + 1 + ALIGNMENT];
    let start = buffer.as_ptr().align_offset(ALIGNMENT);
    let source = &mut buffer[start..start + bytes.len()];
    source.copy_from_slice(bytes);
    unsafe { Module::from_option_raw(mlirModuleCreateParse(context.to_raw(), string_ref(source))) }
}

impl Reports<'_> {
    unsafe fn record(&self, diagnostic: MlirDiagnostic) {
        let line = |diagnostic| unsafe {
            let message = printed(|callback, text| mlirDiagnosticPrint(diagnostic, callback, text));
            (message, self.locations.resolve(mlirDiagnosticGetLocation(diagnostic)))
        };
        let mut first = self.first_error.borrow_mut();
        unsafe {
            if first.is_none() && mlirDiagnosticGetSeverity(diagnostic) == MlirDiagnosticSeverity_MlirDiagnosticError {
                let (message, location) = line(diagnostic);
                let notes = (0..mlirDiagnosticGetNumNotes(diagnostic))
                    .map(|at| line(mlirDiagnosticGetNote(diagnostic, at)))
                    .filter(|(note, _)| !note.starts_with("see current operation"));
                *first = Some(Error { message, location, notes: notes.collect(), internal: None });
            }
        }
    }

    /// A pass can report an error and still succeed, and the reverse.
    pub(super) fn verdict(&self, succeeded: bool, silent_failure: &str) -> Result<()> {
        match self.first_error.take() {
            Some(error) => Err(error),
            None if succeeded => Ok(()),
            None => Err(Error::new(&Location::UNKNOWN, silent_failure)),
        }
    }
}

impl Document<'_> {
    /// The `builtin.module` that holds everything.
    pub fn root(&self) -> Operation<'_> {
        Operation { raw: unsafe { mlirModuleGetOperation(self.module.to_raw()) }, document: self }
    }

    /// The module in MLIR's own syntax, with or without locations.
    pub fn text(&self, locations: bool) -> String {
        unsafe {
            let flags = mlirOpPrintingFlagsCreate();
            mlirOpPrintingFlagsEnableDebugInfo(flags, locations, false);
            let text = printed(|callback, text| mlirOperationPrintWithFlags(self.root().raw, flags, callback, text));
            mlirOpPrintingFlagsDestroy(flags);
            text
        }
    }

    /// Runs upstream passes, such as `cse,canonicalize`, on the module.
    pub fn run_passes(&mut self, passes: &str) -> Result<()> {
        self.run_on(&[self.root().raw], passes)
    }

    /// Applies a module of the `transform` dialect, which messages call `name`.
    pub fn run_transform(&mut self, name: &str, script: &std::ffi::CStr) -> Result<()> {
        let (text, name) = (string_ref(script.to_bytes()), string_ref(name.as_bytes()));
        let script = unsafe { mlirOperationCreateParse(self.context.to_raw(), text, name) };
        self.reports.verdict(!script.ptr.is_null(), "the script is not MLIR")?;
        unsafe { mlirBlockInsertOwnedOperation(mlirModuleGetBody(self.module.to_raw()), 0, script) };
        let outcome = self.run_passes("transform-interpreter");
        unsafe { mlirOperationDestroy(script) };
        outcome
    }

    /// Runs upstream passes on each function for which `chosen` holds.
    pub fn run_passes_on_functions(&mut self, passes: &str, chosen: impl FnMut(&Operation) -> bool) -> Result<()> {
        let functions = self.root().symbols().into_iter().filter(|op| op.is_function());
        self.run_on(&functions.filter(chosen).map(|function| function.raw).collect::<Vec<_>>(), passes)
    }

    /// No op of `ops` may hold another.
    fn run_on(&mut self, ops: &[MlirOperation], passes: &str) -> Result<()> {
        if ops.is_empty() {
            return Ok(());
        }
        register_all_passes();
        let manager = PassManager::new(self.context);
        manager.enable_verifier(false);
        parse_pass_pipeline(manager.as_operation_pass_manager(), &format!("any({passes})"))
            .map_err(|error| Error::new(&Location::UNKNOWN, error.to_string()))?;
        ops.iter().try_for_each(|&op| {
            let succeeded = unsafe { mlirPassManagerRunOnOp(manager.to_raw(), op) }.value != 0;
            self.reports.verdict(succeeded, &format!("upstream's `{passes}` failed"))
        })
    }

    pub(super) fn locations(&self) -> &Locations<'_> {
        &self.reports.locations
    }
}
