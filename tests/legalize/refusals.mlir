// An op that a target cannot compute is named, at the user's own line.
// RUN: fails 1 rappel compile %s --target examples/riscv/tutorial/3_branches.tdl -o %t.s | FileCheck %s
// RUN: test ! -e %t.s

func.func @quotient(%a: i64, %b: i64) -> i64 {
  // CHECK:      error: the target cannot compute `core.udiv` from `i64, i64` to `i64`
  // CHECK-NEXT: refusals.mlir:[[@LINE+1]]
  %quotient = arith.divui %a, %b : i64
  return %quotient : i64
}
