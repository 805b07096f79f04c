// Each kind of undefined behaviour stops the interpreter at its source line.

// RUN: fails 1 rappel eval %s --entry divide --arg 1 --arg 0 | FileCheck %s --check-prefix ZERO
// ZERO: error: division by zero
// ZERO-NEXT: faults.mlir:[[#@LINE+4]]:
// RUN: fails 1 rappel eval %s --entry divide --arg -128 --arg -1 | FileCheck %s --check-prefix OVERFLOW
// OVERFLOW: error: dividing -128 by -1 overflows `i8`
func.func @divide(%a: i8, %b: i8) -> i8 {
  %quotient = arith.divsi %a, %b : i8
  return %quotient : i8
}

// RUN: rappel eval %s --entry read --arg 7 --arg 3 | FileCheck %s --check-prefix INSIDE
// INSIDE: result0: i32 = 7
// RUN: fails 1 rappel eval %s --entry read --arg 7 --arg 4 | FileCheck %s --check-prefix AFTER
// RUN: fails 1 rappel eval %s --entry read --arg 7 --arg 4 --target neon --stop-after finalize | FileCheck %s --check-prefix AFTER
// AFTER: error: out of bounds: a read of 4 bytes at offset 16 of argument 0, which has 16
// AFTER-NEXT: faults.mlir:[[#@LINE+4]]:
// RUN: fails 1 rappel eval %s --entry read --arg 7 --arg -1 | FileCheck %s --check-prefix BEFORE
// BEFORE: at offset -4 of argument 0
func.func @read(%buffer: memref<4xi32>, %at: index) -> i32 {
  %value = memref.load %buffer[%at] : memref<4xi32>
  return %value : i32
}

// RUN: fails 1 rappel eval %s --entry branch --arg 32 | FileCheck %s --check-prefix BRANCH
// BRANCH: error: poison is used as the condition of a branch
// BRANCH: arith.shli
// BRANCH-NEXT: it comes from this `core.shl`
func.func @branch(%count: i32) -> i32 {
  %shifted = arith.shli %count, %count : i32
  %cell = memref.alloca() : memref<i32>
  memref.store %shifted, %cell[] : memref<i32>
  %loaded = memref.load %cell[] : memref<i32>
  %same = arith.cmpi eq, %loaded, %count : i32
  cf.cond_br %same, ^yes, ^no
^yes:
  return %count : i32
^no:
  return %loaded : i32
}

// Poison is in single lanes, and does no harm in one that is not chosen.
// RUN: rappel eval %s --entry lanes --arg '[1, 8]' --arg '[1, 0]' | FileCheck %s --check-prefix UNCHOSEN
// UNCHOSEN: result0: 2xi8 = [2, 8]
// RUN: fails 1 rappel eval %s --entry lanes --arg '[1, 8]' --arg 1 | FileCheck %s --check-prefix CHOSEN
// CHOSEN: error: in `result0`: poison is used as an output
func.func @lanes(%counts: vector<2xi8>, %mask: vector<2xi1>) -> vector<2xi8> {
  %shifted = arith.shli %counts, %counts : vector<2xi8>
  %chosen = arith.select %mask, %shifted, %counts : vector<2xi1>, vector<2xi8>
  return %chosen : vector<2xi8>
}

// RUN: fails 1 rappel eval %s --entry unwritten | FileCheck %s --check-prefix UNWRITTEN
// UNWRITTEN: error: in `arg0[0]`: poison is used as an output
// UNWRITTEN: it comes from memory that nothing has written
func.func @unwritten(%buffer: memref<4xi32>) {
  %fresh = memref.alloc() : memref<4xi32>
  memref.copy %fresh, %buffer : memref<4xi32> to memref<4xi32>
  return
}

// RUN: fails 1 rappel eval %s --entry freed | FileCheck %s --check-prefix FREED
// FREED: error: a write of 4 bytes of heap memory after it was freed
func.func @freed(%value: i32) {
  %cell = memref.alloc() : memref<i32>
  memref.dealloc %cell : memref<i32>
  memref.store %value, %cell[] : memref<i32>
  return
}

// RUN: fails 1 rappel eval %s --entry dangling | FileCheck %s --check-prefix DANGLING
// DANGLING: of stack memory after it was freed
func.func @dangling(%value: i32) -> memref<i32> {
  %cell = memref.alloca() : memref<i32>
  memref.store %value, %cell[] : memref<i32>
  return %cell : memref<i32>
}

// RUN: fails 1 rappel eval %s --entry constant | FileCheck %s --check-prefix CONSTANT
// CONSTANT: error: a write to the constant `seven`
memref.global "private" constant @seven : memref<i32> = dense<7>
func.func @constant(%value: i32) {
  %cell = memref.get_global @seven : memref<i32>
  memref.store %value, %cell[] : memref<i32>
  return
}

// RUN: fails 1 rappel eval %s --entry spin --steps 1000 | FileCheck %s --check-prefix SPIN
// SPIN: error: the program has not ended after 1000 steps
func.func @spin() {
  cf.br ^again
^again:
  cf.br ^again
}

// RUN: fails 1 rappel eval %s --entry recurse | FileCheck %s --check-prefix DEEP
// DEEP: error: calls are nested more than 10000 deep
func.func @recurse() {
  call @recurse() : () -> ()
  return
}

// RUN: fails 1 rappel eval %s --entry outside | FileCheck %s --check-prefix OUTSIDE
// OUTSIDE: error: the interpreter has no function `elsewhere`
func.func private @elsewhere()
func.func @outside() {
  call @elsewhere() : () -> ()
  return
}
