// Any name stays a name, though it look like a register, a label, a comment or a directive.
// RUN: rappel compile %s --target neon -o %t.o && llvm-nm %t.o | FileCheck %s
// RUN: rappel compile %s --target neon -o %t.s && aarch64-linux-gnu-as %t.s -o %t.o && llvm-nm %t.o | FileCheck %s
// TARGET: neon, examples/riscv/riscv.tdl
// CALL: --entry x0

// CHECK-DAG: T x0
// CHECK-DAG: T 1f
// CHECK-DAG: T a; b // c
// CHECK-DAG: D sp
// CHECK-DAG: W .L2_end
// CHECK-DAG: T "; .byte 0 \
// CHECK-DAG: T a@plt

memref.global @sp : memref<i32> = dense<5>

func.func @"\"; .byte 0 \\"() -> i32 attributes {no_inline} {
  %global = memref.get_global @sp : memref<i32>
  %value = memref.load %global[] : memref<i32>
  return %value : i32
}
func.func private @".L0_end"() -> i32 attributes {no_inline} {
  %value = call @"\"; .byte 0 \\"() : () -> i32
  return %value : i32
}
func.func @"a; b // c"() -> i32 attributes {no_inline} {
  %value = call @".L0_end"() : () -> i32
  return %value : i32
}
func.func @"1f"() -> i32 attributes {no_inline} {
  %value = call @"a; b // c"() : () -> i32
  return %value : i32
}
func.func @".L2_end"() -> i32 attributes {no_inline} {
  %value = call @"1f"() : () -> i32
  return %value : i32
}
func.func private @"line\0Abreak"() -> i32 attributes {no_inline} {
  %value = call @".L2_end"() : () -> i32
  return %value : i32
}
func.func @"a@plt"() -> i32 attributes {no_inline} {
  %value = call @"line\0Abreak"() : () -> i32
  return %value : i32
}
func.func @x0() -> i32 {
  %value = call @"a@plt"() : () -> i32
  return %value : i32
}
