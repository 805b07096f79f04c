// Operands repeat any number of times, in a program and in a meaning.
// RUN: rappel gen irdl %S/inputs/flow.tdl -o %t.irdl.mlir
// RUN: mlir-opt --irdl-file=%t.irdl.mlir %s | rappel eval - --dialect %S/inputs/flow.tdl --arg 10 --arg -3 --arg 5 | FileCheck %s

// CHECK:      arg2: i32 = 22
// CHECK-NEXT: result0: i32 = -3
// CHECK-NEXT: result1: i32 = 1234
// CHECK-NEXT: result2: i32 = -3
func.func @kernel(%a: i32, %b: i32, %cell: memref<i32>) -> (i32, i32, i32) {
  %cubic = "flow.cubic"(%a) : (i32) -> i32
  %low, %high = "flow.extremes"(%a, %a, %cubic, %b, %a) : (i32, i32, i32, i32, i32) -> (i32, i32)
  %untouched = "flow.horner"(%b, %a) : (i32, i32) -> i32
  "flow.accumulate"(%cell, %a, %b, %a) : (memref<i32>, i32, i32, i32) -> ()
  return %low, %high, %untouched : i32, i32, i32
}
