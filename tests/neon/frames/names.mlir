// Any name stays a name, though it look like a register, a label, a comment or a directive.
// RUN: rappel compile %s --target neon -o %t.o && llvm-nm %t.o | FileCheck %s
// RUN: rappel compile %s --target neon -o %t.s && aarch64-linux-gnu-as %t.s -o %t.o && llvm-nm %t.o | FileCheck %s
// RUN: sed 's/private @".L0_end"/@".L0_end"/' %s | fails 1 rappel compile - --target neon | FileCheck %s --check-prefix PUBLIC
// CALL: --entry x0

// CHECK-DAG: T x0
// CHECK-DAG: T 1f
// CHECK-DAG: T a; b // c
// CHECK-DAG: D sp
// PUBLIC: error: an assembly file cannot give a public symbol the name ".L0_end"

memref.global @sp : memref<i32> = dense<5>

func.func private @"\"; .byte 0"() -> i32 attributes {no_inline} {
  %global = memref.get_global @sp : memref<i32>
  %value = memref.load %global[] : memref<i32>
  return %value : i32
}
func.func private @".L0_end"() -> i32 attributes {no_inline} {
  %value = call @"\"; .byte 0"() : () -> i32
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
func.func @x0() -> i32 {
  %value = call @"1f"() : () -> i32
  return %value : i32
}
