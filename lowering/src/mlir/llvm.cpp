// Reads LLVM IR, as text or bitcode, and gives it to MLIR's importer. Errors go to the context's handler.

#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/IR/Diagnostics.h"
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

#include <cerrno>
#include <csignal>
#include <mutex>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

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
  // The warnings that `false` turns off say that instructions are dropped which are not.
  auto imported = mlir::translateLLVMIRToModule(std::move(module), context, false, true, false);
  if (imported && isText)
    locateSymbols(*imported, bytes);
  return imported;
}

// Damaged bitcode can make the reader crash, spin, or ask for any amount of memory.
void limitChild(size_t inputBytes) {
  rlim_t seconds = 10 + inputBytes / 50'000, memory = (rlim_t(4) << 30) + 1000 * rlim_t(inputBytes);
  size_t pages[6] = {};
  if (FILE *usage = fopen("/proc/self/statm", "r"))
    if (fscanf(usage, "%zu %zu %zu %zu %zu %zu", pages, pages + 1, pages + 2, pages + 3, pages + 4, pages + 5) == 6) {
      rlimit data = {memory + pages[5] * getpagesize(), memory + pages[5] * getpagesize()};
      setrlimit(RLIMIT_DATA, &data);
    }
  rlimit none = {0, 0}, time = {seconds, seconds};
  setrlimit(RLIMIT_CORE, &none);
  setrlimit(RLIMIT_CPU, &time);
  close(STDERR_FILENO);
}

enum Outcome { Converted = 40, Refused = 41 };

// Writes MLIR bytecode, or the first error.
[[noreturn]] void convertInChild(mlir::MLIRContext *context, llvm::StringRef bytes, int output) {
  llvm::raw_fd_ostream stream(output, false);
  mlir::ScopedDiagnosticHandler handler(context, [&](mlir::Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error) {
      stream << diagnostic.str();
      stream.flush();
      _exit(Refused);
    }
  });
  limitChild(bytes.size());
  auto module = translate(context, bytes, false);
  bool isWritten = module && mlir::succeeded(mlir::writeBytecodeToFile(*module, stream));
  stream.flush();
  _exit(isWritten ? Converted : 1);
}

} // namespace

extern "C" MlirModule rappelImportLlvmText(MlirContext context, MlirStringRef text) {
  prepare(unwrap(context));
  return wrap(translate(unwrap(context), unwrap(text), true).release());
}

// Gives `receive` the module as MLIR bytecode, unless it reports an error.
extern "C" void rappelConvertBitcode(MlirContext wrapped, MlirStringRef bytes, MlirStringCallback receive, void *data) {
  mlir::MLIRContext *context = unwrap(wrapped);
  prepare(context);
  int ends[2];
  pid_t child = pipe(ends) == 0 ? fork() : -1;
  if (child < 0) {
    mlir::emitError(mlir::UnknownLoc::get(context)) << "cannot start the process that reads bitcode";
    return;
  }
  if (child == 0)
    convertInChild(context, unwrap(bytes), ends[1]);
  close(ends[1]);
  std::string answer;
  char piece[1 << 16];
  for (ssize_t count; (count = read(ends[0], piece, sizeof piece)) > 0 || (count < 0 && errno == EINTR);)
    answer.append(piece, std::max<ssize_t>(count, 0));
  close(ends[0]);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  int outcome = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
  if (outcome == Converted)
    receive(wrap(llvm::StringRef(answer)), data);
  else
    mlir::emitError(mlir::UnknownLoc::get(context))
        << "cannot read the bitcode: " << (outcome == Refused ? answer : "it is damaged");
}
