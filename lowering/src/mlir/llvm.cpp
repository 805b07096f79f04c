// Gives LLVM IR to MLIR's importer, and has binary input read by a child process. Errors go to the context's handler.

#include "child.h"
#include "llvm_sizes.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMIRToLLVMTranslation.h"
#include "mlir/Target/LLVMIR/Import.h"
#include "llvm/AsmParser/AsmParserContext.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

#include <mutex>

namespace {

// What MLIR calls the text that it is given.
constexpr const char *INPUT = "-";

// Gives each instruction its place in the text, in the only form that the importer reads.
void locateInstructions(llvm::Module &module, const llvm::AsmParserContext &positions) {
  llvm::DIBuilder builder(module);
  llvm::DIFile *file = builder.createFile(INPUT, "");
  auto *scope = builder.createFunction(file, "", "", file, 0, nullptr, 0);
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (auto range = positions.getInstructionLocation(&instruction))
        instruction.setDebugLoc(
            llvm::DILocation::get(module.getContext(), range->Start.Line + 1, range->Start.Col + 1, scope));
}

// The parser keeps no positions of globals, so this looks for the lines that introduce a symbol.
void locateSymbols(mlir::ModuleOp module, llvm::StringRef text) {
  llvm::StringMap<unsigned> lines;
  for (unsigned number = 1; !text.empty(); ++number) {
    llvm::StringRef line;
    std::tie(line, text) = text.split('\n');
    line = line.ltrim();
    if (!line.starts_with("@") && !line.starts_with("define ") && !line.starts_with("declare "))
      continue;
    llvm::StringRef name = line.split('@').second;
    lines.try_emplace(name.substr(0, name.consume_front("\"") ? name.find('"') : name.find_first_of(" (=")), number);
  }
  for (mlir::Operation &op : *module.getBody()) {
    auto name = op.getAttrOfType<mlir::StringAttr>("sym_name");
    if (name && !llvm::isa<mlir::FusedLoc>(op.getLoc()) && lines.count(name.getValue()))
      op.setLoc(mlir::FileLineColLoc::get(op.getContext(), INPUT, lines.lookup(name.getValue()), 1));
  }
}

void prepare(mlir::MLIRContext *context) {
  static std::once_flag once;
  std::call_once(once, [] {
    // Or else the parser aborts on invalid IR that has debug information.
    const char *arguments[] = {"rappel", "-disable-auto-upgrade-debug-info"};
    llvm::cl::ParseCommandLineOptions(2, arguments);
  });
  mlir::DialectRegistry registry;
  registry.insert<mlir::DLTIDialect>();
  mlir::registerLLVMDialectImport(registry);
  context->appendDialectRegistry(registry);
  context->getOrLoadDialect("llvm");
  context->getOrLoadDialect("dlti");
}

mlir::OwningOpRef<mlir::ModuleOp> translate(mlir::MLIRContext *context, llvm::StringRef bytes, bool isText) {
  llvm::LLVMContext owner;
  llvm::SMDiagnostic fault;
  llvm::AsmParserContext positions;
  auto buffer = llvm::MemoryBuffer::getMemBufferCopy(bytes, INPUT);
  auto module = llvm::parseIR(*buffer, fault, owner, {}, isText ? &positions : nullptr);
  if (!module) {
    unsigned line = std::max(fault.getLineNo(), 0), column = std::max(fault.getColumnNo(), 0) + 1;
    mlir::emitError(mlir::FileLineColLoc::get(context, INPUT, line, column)) << fault.getMessage().str();
    return nullptr;
  }
  Sizes sizes;
  if (std::string fault = sizes.check(*module); !fault.empty()) {
    mlir::emitError(mlir::UnknownLoc::get(context)) << fault;
    return nullptr;
  }
  std::string complaint;
  llvm::raw_string_ostream stream(complaint);
  bool hasBrokenDebugInfo = false;
  if (llvm::verifyModule(*module, &stream, &hasBrokenDebugInfo)) {
    mlir::emitError(mlir::UnknownLoc::get(context)) << "invalid LLVM IR: " << llvm::StringRef(complaint).rtrim().str();
    return nullptr;
  }
  if (hasBrokenDebugInfo || module->debug_compile_units().empty()) {
    llvm::StripDebugInfo(*module);
    if (isText)
      locateInstructions(*module, positions);
  } else {
    llvm::stripNonLineTableDebugInfo(*module);
  }
  sizes.hideLongZeros(*module);
  // The warnings that `false` turns off say that instructions are dropped which are not.
  auto imported = mlir::translateLLVMIRToModule(std::move(module), context, false, true, false);
  if (imported && isText)
    locateSymbols(*imported, bytes);
  return imported;
}

mlir::OwningOpRef<mlir::ModuleOp> readBytecode(mlir::MLIRContext *context, llvm::StringRef bytes) {
  // Resources must be as aligned in memory as in the file.
  auto copy = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(bytes.size(), "", llvm::Align(4096));
  llvm::copy(bytes, copy->getBufferStart());
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(copy), llvm::SMLoc());
  return mlir::parseSourceFile<mlir::ModuleOp>(sources, context);
}

} // namespace

extern "C" MlirModule rappelImportLlvmText(MlirContext context, MlirStringRef text) {
  prepare(unwrap(context));
  return wrap(translate(unwrap(context), unwrap(text), true).release());
}

// Gives `receive` the module as MLIR bytecode, unless it reports an error.
extern "C" void rappelConvertBinary(MlirContext wrapped, MlirStringRef input, MlirStringCallback receive, void *data) {
  mlir::MLIRContext *context = unwrap(wrapped);
  llvm::StringRef bytes = unwrap(input);
  bool isBitcode = !bytes.starts_with("ML");
  if (isBitcode)
    prepare(context);
  auto read = [&] { return isBitcode ? translate(context, bytes, false) : readBytecode(context, bytes); };
  if (auto bytecode = child::convert(context, isBitcode ? "bitcode" : "bytecode", bytes.size(), read))
    receive(wrap(llvm::StringRef(*bytecode)), data);
}
