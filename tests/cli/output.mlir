// A failed run leaves the output as it was, and no other file beside it.
// RUN: mkdir %t && echo old > %t/out.s
// RUN: echo 'func.func @f( {' | fails 1 rappel compile - --target neon -o %t/out.s | FileCheck %s --check-prefix SYNTAX
// RUN: test "$(cat %t/out.s) $(ls -A %t)" = 'old out.s'
// SYNTAX: <stdin>:1:14
// SYNTAX: 1 │ func.func @f( {

// A file, standard input and a CRLF file with a BOM give the same text, whatever the threads.
// RUN: rappel compile %s --target neon --threads 1 -o %t/out.s
// RUN: rappel compile - --target neon --threads 7 < %s | cmp - %t/out.s
// RUN: (printf '\xef\xbb\xbf'; sed 's/$/\r/' %s) | rappel compile - --target neon | cmp - %t/out.s

// RUN: rappel compile %s --target neon -o %t/out.o && llvm-nm %t/out.o | FileCheck %s --check-prefix OBJECT
// OBJECT: T first
// OBJECT: T second

// A link and a pipe are written through.
// RUN: ln -s real.s %t/link.s && touch %t/real.s && rappel compile %s --target neon -o %t/link.s && cmp %t/real.s %t/out.s
// RUN: rappel compile %s --target neon -o /dev/stdout | cmp - %t/out.s
// RUN: ln -s new.s %t/dangling.s && rappel compile %s --target neon -o %t/dangling.s && cmp %t/new.s %t/out.s
// RUN: echo first > %t/log && rappel compile %s --target neon -o /dev/fd/3 3>> %t/log && tail -n +2 %t/log | cmp - %t/out.s
// RUN: rappel compile %s --target neon -o /dev/null && test -c /dev/null

// A file keeps its permissions, and a new one gets the usual ones.
// RUN: chmod 640 %t/out.s && rappel compile %s --target neon -o %t/out.s && test "$(stat -c %%a %t/out.s)" = 640
// RUN: umask 027 && rappel compile %s --target neon -o %t/fresh.s && test "$(stat -c %%a %t/fresh.s)" = 640

// A disk that fills up while the file is written leaves the old one, and nothing beside it.
// RUN: mkdir %t/small && echo old > %t/small/out.mlir
// RUN: (ulimit -f 1; fails 1 rappel gen irdl core -o %t/small/out.mlir) | FileCheck %s --check-prefix LARGE
// RUN: test "$(cat %t/small/out.mlir) $(ls -A %t/small)" = 'old out.mlir'
// LARGE: error: cannot write {{.*}}out.mlir: File too large
// RUN: fails 1 rappel compile %s --target neon -o %t/none/out.s | FileCheck %s --check-prefix FOLDER
// FOLDER: error: cannot write {{.*}}none/out.s: No such file

// A closed pipe is no fault, and nor is an error stream that takes nothing.
// RUN: rappel compile tests/gpu/ids.mlir --target gfx900 --resources -o /dev/null 2> /dev/full
// RUN: rappel gen irdl neon | head -c 1 > /dev/null
// RUN: fails 1 rappel gen irdl core -o /dev/full | FileCheck %s --check-prefix FULL
// FULL: error: cannot write /dev/full: No space left

// RUN: fails 1 env PATH=%t "$(command -v rappel)" run %s --target neon --entry first | FileCheck %s --check-prefix TOOL
// TOOL: error: `aarch64-linux-gnu-gcc` is not installed, or not on PATH

func.func @first(%a: i64) -> i64 {
  %square = arith.muli %a, %a : i64
  return %square : i64
}
func.func @second(%a: i64) -> i64 {
  %twice = arith.addi %a, %a : i64
  return %twice : i64
}
