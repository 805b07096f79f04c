// A line table is kept, and input without one gets none.
// RUN: clang --target=aarch64-linux-gnu -O1 -g -c -emit-llvm %s -o %t.bc
// RUN: rappel compile %t.bc --target neon -o %t.o
// RUN: llvm-objdump -dl %t.o | FileCheck %s
// RUN: clang --target=aarch64-linux-gnu -O1 -S -emit-llvm %s -o - | rappel compile - --target neon | not grep '\.loc'

void report(int);

int divide(int a, int b) {
  // CHECK: lines.c:[[@LINE+2]]
  // CHECK-NEXT: sdiv
  int quotient = a / b;
  // CHECK: lines.c:[[@LINE+2]]
  // CHECK: bl
  report(quotient);
  return b;
}
