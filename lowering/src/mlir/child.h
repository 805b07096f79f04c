// Reads binary input in a child process, because damage can make a reader crash, spin, or ask for any amount of memory.
// The parent sees only bytecode that the child has written from a verified module.

#pragma once

#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"

#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <optional>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace child {

using Reader = llvm::function_ref<mlir::OwningOpRef<mlir::ModuleOp>()>;

enum Outcome { Converted = 40, Refused = 41 };

inline void confine(size_t inputBytes) {
  rlim_t seconds = 3 + inputBytes / 50'000, memory = (rlim_t(1) << 30) + 1000 * rlim_t(inputBytes);
  size_t pages[6] = {};
  if (FILE *usage = fopen("/proc/self/statm", "r"))
    if (fscanf(usage, "%zu %zu %zu %zu %zu %zu", pages, pages + 1, pages + 2, pages + 3, pages + 4, pages + 5) == 6) {
      rlimit data = {memory + pages[5] * getpagesize(), memory + pages[5] * getpagesize()};
      setrlimit(RLIMIT_DATA, &data);
    }
  rlimit none = {0, 0}, time = {seconds, seconds};
  setrlimit(RLIMIT_CORE, &none);
  setrlimit(RLIMIT_CPU, &time);
  // A crash here is the input's fault, and none for the parent's handlers to report.
  for (int crash : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP})
    signal(crash, SIG_DFL);
  close(STDERR_FILENO);
}

// Writes MLIR bytecode, or the first error.
[[noreturn]] inline void serve(mlir::MLIRContext *context, Reader read, int output) {
  llvm::raw_fd_ostream stream(output, false);
  mlir::ScopedDiagnosticHandler handler(context, [&](mlir::Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() != mlir::DiagnosticSeverity::Error)
      return;
    if (auto place = diagnostic.getLocation()->findInstanceOf<mlir::FileLineColLoc>(); place && place.getLine())
      stream << place.getFilename().getValue() << ':' << place.getLine() << ':' << place.getColumn() << ": ";
    stream << diagnostic.str();
    stream.flush();
    _exit(Refused);
  });
  auto module = read();
  bool isWritten = module && mlir::succeeded(mlir::writeBytecodeToFile(*module, stream));
  stream.flush();
  _exit(isWritten ? Converted : 1);
}

inline std::string readToEnd(int input) {
  std::string bytes;
  char piece[1 << 16];
  for (ssize_t count; (count = read(input, piece, sizeof piece)) > 0 || (count < 0 && errno == EINTR);)
    bytes.append(piece, std::max<ssize_t>(count, 0));
  return bytes;
}

// The bytecode of what `read` gives, unless this reports an error. Messages call the input `kind`.
inline std::optional<std::string> convert(mlir::MLIRContext *context, const char *kind, size_t inputBytes, Reader read) {
  auto fail = [&](std::string why) {
    mlir::emitError(mlir::UnknownLoc::get(context)) << "cannot read the " << kind << ": " << why;
    return std::nullopt;
  };
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return fail("no pipe can be made");
  pid_t process = fork();
  if (process == 0) {
    confine(inputBytes);
    serve(context, read, ends[1]);
  }
  close(ends[1]);
  std::string answer = readToEnd(ends[0]);
  close(ends[0]);
  if (process < 0)
    return fail("no process can be started");
  int status = 0;
  while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
  }
  int outcome = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
  if (outcome == Converted)
    return answer;
  return fail(outcome == Refused ? answer : "it is damaged, or past the limits on its time and memory");
}

} // namespace child
