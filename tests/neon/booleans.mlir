// C reads a whole byte of a `bool`, so the bits above an `i1` must be zero.
// RUN: split-file %s %t
// RUN: rappel compile %t/odd.mlir --target neon -o %t/odd.o
// RUN: aarch64-linux-gnu-gcc -static -O2 %t/main.c %t/odd.o -o %t/main
// RUN: qemu-aarch64 %t/main | FileCheck %s
// CHECK: passed 1, returned 1
// CHECK: passed 0, returned 0

//--- odd.mlir
func.func private @note(i1)
func.func @is_odd(%n: i32) -> i1 {
  %odd = arith.trunci %n : i32 to i1
  call @note(%odd) : (i1) -> ()
  return %odd : i1
}

//--- main.c
#include <stdio.h>
unsigned char is_odd(int);
void note(unsigned char odd) { printf("passed %d, ", odd); }
int main(void) {
  printf("returned %d\n", is_odd(7));
  printf("returned %d\n", is_odd(6));
}
